"""Two real users in one folder: child processes that give up root for unprivileged numbers."""

import os
import select
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from campaign import Campaign
from tests.lab import MINIMAL, write

pytestmark = pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() != 0, reason="changing login needs root on POSIX"
)
ANA, BEN, LAB = 4241, 4242, 4240
LOCK = Path(".lab.ledger.json.lock")
# The interpreter may lie where only root can read, so all is imported before the login changes.
AS_A_LOGIN = """
import os, sys
from pathlib import Path
from campaign import Campaign, CampaignError
from campaign.ledger import events
original = Campaign.open("../original/lab.yaml")
original.record(2, {"tg": 90}, attach=["photo.png"], add=True)
original.merge(original.ledger_path)
os.setgroups([%d]), os.setgid(int(sys.argv[1])), os.setuid(int(sys.argv[1])), os.umask(0o022)
lab = Campaign.open("lab.yaml")
print("ready", flush=True)
for line in sys.stdin:
    try:
        exec(line)
        print("done", flush=True)
    except CampaignError as error:
        print(error, flush=True)
"""
NOTE_ON_CUE = (
    "lab.files.write(lambda view: "
    "(print('holding', flush=True), input()) and ([events.Remark(type='note', id=1, text='A')], 0))"
)


class Login:
    def __init__(self, process):
        self.process = process
        assert self.answer() == "ready"

    def answer(self):
        return self.process.stdout.readline().strip()

    def start(self, line):
        print(line, file=self.process.stdin, flush=True)

    def do(self, line):
        self.start(line)
        return self.answer()

    def is_waiting(self):
        return not select.select([self.process.stdout], [], [], 0.3)[0]


@pytest.fixture
def login():
    """Enters a folder as Ana's `cp -r` leaves it, which her group may write in."""
    with tempfile.TemporaryDirectory() as root, ExitStack() as children:
        Path(root).chmod(0o755)
        (original := Path(root, "original")).mkdir()
        os.chdir(original)
        Path("photo.png").write_bytes(b"a photo")
        (lab := write(MINIMAL + "phases: [{strategy: random}]")).next(2)
        lab.record(2, {"tg": 90}, attach=["photo.png"])
        os.chdir(shutil.copytree(original, Path(root, "copy")))
        for path in [Path(), *Path().rglob("*")]:
            os.chown(path, ANA, LAB)
            path.chmod(0o755 if path.is_dir() else 0o644)
        Path().chmod(0o775)

        def started(uid):
            command = [sys.executable, "-c", AS_A_LOGIN % LAB, str(uid)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            return Login(children.enter_context(subprocess.Popen(command, **pipes)))

        yield started


def test_each_waits_for_the_others_lock_and_nothing_is_lost(login):
    ana, ben, lock_file = login(ANA), login(BEN), LOCK.stat().st_ino
    for holder, waiter, tg in ((ben, ana, 100), (ana, ben, 101)):
        assert holder.do(NOTE_ON_CUE) == "holding"
        LOCK.chmod(0o644)  # as it stays while Ana's own program is an earlier release
        waiter.start(f"lab.record(2, {{'tg': {tg}}}, add=True)")
        assert waiter.is_waiting()
        assert (holder.do(""), waiter.answer()) == ("done", "done")
    runs = Campaign.open("lab").logged().experiments
    assert (runs[1].notes, runs[2].results["tg"].specimens) == (["A", "A"], [90, 100, 101])
    assert LOCK.stat().st_ino == lock_file


def test_the_second_login_attaches_and_merges_files(login):
    Path("scan.png").write_bytes(b"a scan")
    Path("scan.png").chmod(0o644)
    Path("lab.ledger.json").chmod(0o660)
    Path("../original/more.png").write_bytes(b"from the original")
    Campaign.open("../original/lab.yaml").record(1, attach=["../original/more.png"])
    ben = login(BEN)
    assert ben.do("lab.record(1, attach=['scan.png'])") == "done"
    assert ben.do("lab.merge(original.ledger_path)") == "done"
    assert login(ANA).do("lab.record(1, attach=['photo.png'])") == "done"
    copies = list(map(Path, Campaign.open("lab").logged().experiments[1].attachments))
    assert [copy.read_bytes() for copy in copies] == [b"a scan", b"from the original", b"a photo"]
    for path in (Path("lab.ledger.json"), *copies):
        assert (path.stat().st_gid, path.stat().st_mode & 0o777) == (LAB, 0o660)


def test_a_lock_file_that_cannot_even_be_read_is_named_and_left(login):
    LOCK.chmod(0o600)
    ben = login(BEN)
    assert f"{LOCK}: The file cannot be written" in ben.do("lab.record(1, note='B')")
    assert LOCK.stat().st_uid == ANA
    assert login(ANA).do("lab.record(1, note='A')") == "done"
    assert ben.do("lab.record(1, note='B')") == "done"
