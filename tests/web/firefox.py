"""Firefox, driven through its own Marionette port, which takes WebDriver's commands as JSON."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    "network.dns.disabled": True,  # so that it reaches only the test's own server
    "network.proxy.type": 0,
}
ENTER, HOME = "\ue007", "\ue011"


class Refused(Exception):
    """Firefox could not carry out a command."""


def until(found, seconds=120):
    """What `found` gives, once that is true. Between two pages, it may be refused."""
    for _ in range(20 * seconds):
        with suppress(Refused):
            if answer := found():
                return answer
        time.sleep(0.05)
    raise TimeoutError(found())


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._received()
        self.send("NewSession")

    def _received(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._received()
        if error:
            raise Refused(error["message"])
        return answer.get("value")

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def _find(self, using, value):
        [element] = until(lambda: self.send("FindElement", using=using, value=value)).values()
        return element

    def type(self, selector, keys):
        self.send("ElementSendKeys", id=self._find("css selector", selector), text=keys)

    def press(self, words):
        """A button or a link, and then any work that it starts."""
        self.evaluate("document.body.dataset.left = 1")
        control = f"(//button|//a)[starts-with(normalize-space(), '{words}')]"
        self.send("ElementClick", id=self._find("xpath", control))
        self._find("css selector", "body:not([data-left]) main:not(:has(progress)) + footer")

    def text(self, selector="main"):
        return self.send("GetElementText", id=self._find("css selector", selector))


@contextmanager
def firefox(profile):
    """A headless Firefox with a new profile in this folder."""
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command, port = ["firefox-esr", "--headless", "--marionette"], profile / "MarionetteActivePort"
    with subprocess.Popen([*command, "--no-remote", "--profile", profile]) as process:
        try:
            address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text()))
            with socket.create_connection(address, 300) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
