"""A browser with no scripts, and the servers that it visits. All of them are on loopback."""

import io
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from html.parser import HTMLParser
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c6360606060000000050001a5f645400000000049454e44ae426082"
)


@contextmanager
def command_serving(folder, *options):
    """Run `campaign serve`, and yield the link that it prints."""
    command = [sys.executable, "-m", "campaign", "serve", folder, "--port", "0", "--json"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


@dataclass
class Form:
    action: str
    method: str
    values: dict = field(default_factory=dict)
    offered: set = field(default_factory=set)


class Page(HTMLParser):
    """`invalid` names the fields that are marked as wrong, and `tags` all that it is made of."""

    def __init__(self, url, response):
        super().__init__()
        self.url, self.status, self.headers = url, response.status, response.headers
        self.content = response.read()
        self.forms, self.invalid, self.links, self.tags, self._words = {}, [], [], [], []
        self._form = self._select = self._area = self._button = None
        self.remedies = []
        if "html" in self.headers.get("Content-Type", ""):
            self.feed(self.content.decode())

    @property
    def text(self):
        return " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        self.tags.append((tag, has))
        name, values = has.get("name"), self._form.values if self._form else {}
        if "aria-invalid" in has:
            self.invalid.append(name)
        if has.get("class") == "remedy":
            self._button = has
        elif self._form and name:
            self._form.offered.add(name)
        if tag == "a":
            self.links.append(has["href"])
        elif tag == "form":
            self._form = Form(has.get("action", self.url), has["method"].upper())
            self.forms[has.get("id")] = self._form
        elif tag == "input" and name and has.get("type") != "file":
            if has.get("type") not in ("checkbox", "radio") or "checked" in has:
                values[name] = has.get("value", "on" if "checked" in has else "")
        elif tag == "select":
            self._select = name
        elif tag == "option" and ("selected" in has or self._select not in values):
            values[self._select] = has.get("value")
        elif tag == "textarea":
            values[name], self._area = "", name

    def handle_endtag(self, tag):
        self._form, self._area = None if tag == "form" else self._form, None

    def handle_data(self, data):
        if self._button:
            self.remedies.append(self._button | {"words": data})
            self._button = None
        if self._area:
            self._form.values[self._area] += data
        self._words.append(data)


class Visitor:
    def __init__(self, link, name="Ana"):
        self.address, self.name, self.cookies = urlsplit(link).netloc, name, {}
        if query := urlsplit(link).query:
            self.open(f"/?{query}")

    def request(self, method, url, body=None, headers=None):
        connection = HTTPConnection(self.address, timeout=120)
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        connection.request(method, url, body, {"Cookie": cookies, **(headers or {})})
        page = Page(url, connection.getresponse())
        connection.close()
        flags = re.findall(r".{0,60}(?<![\w-])--[a-z]+", page.text)
        assert not flags, "a page shows an option as a flag"
        for cookie in page.headers.get_all("Set-Cookie", ()):
            name, _, value = cookie.split(";")[0].partition("=")
            self.cookies[name] = value
        return page

    def _followed(self, page):
        while page.status in (202, 303, 308):
            time.sleep(0.05 if page.status == 202 else 0)
            url = page.headers["Location"] or page.headers["Refresh"].partition("url=")[2]
            page = self.request("GET", url)
        return page

    def open(self, url):
        return self._followed(self.request("GET", url))

    def encoded(self, form, values):
        """A value is text, None for an unticked box, or a list of (name, content) for files."""
        assert values.keys() <= form.offered, f"no such fields: {values.keys() - form.offered}"
        sent = MultiDict()
        who = {"who": self.name} if "who" in form.offered else {}
        for key, value in (form.values | who | values).items():
            if isinstance(value, list):
                sent.setlist(key, [FileStorage(io.BytesIO(content), n) for n, content in value])
            elif value is not None:
                sent[key] = str(value)
        if not any(isinstance(value, list) for value in values.values()):
            return urlencode(sent), {"Content-Type": "application/x-www-form-urlencoded"}
        boundary, body = encode_multipart(sent)
        return body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}

    def send(self, page, name, values=None, headers=None):
        """Fill in a form of a page, or of the page at an address, and send it."""
        form = (self.open(page) if isinstance(page, str) else page).forms[name]
        body, own = self.encoded(form, values or {})
        if form.method == "GET":
            return self.open(f"{form.action}?{body}")
        return self._followed(self.request("POST", form.action, body, own | (headers or {})))

    def press(self, page, words):
        """Press the remedy's button that has these words in it."""
        [button] = [each for each in page.remedies if words in each["words"]]
        page.forms[button["form"]].offered.add(button["name"])
        return self.send(page, button["form"], {button["name"]: button["value"]})
