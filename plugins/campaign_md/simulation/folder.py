"""A run's folder, through which the command and its jobs communicate, here or on a cluster."""

import contextlib
import json
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from campaign.plugin import CampaignError, Field, Message
from campaign.plugin.tables import read_text, write_file, writing

OUT = Field("out")
_SETTINGS_FILE = "settings.json"
_LIVE_PREFIX = ".running-"
_RUN_LOCK = ".run.lock"
_JOB_LOCK = ".job.lock"


@dataclass(frozen=True)
class RunFolder:
    """The places in the folder of a run that is going on.

    `live` is a folder that exists only while the command runs. Jobs leave their progress in it, and
    stop once it is gone.
    """

    root: Path
    live: Path

    def replica(self, replica: int) -> Path:
        """The folder in which a replica is built and cured."""
        return self.root / f"replica-{replica}"

    def level(self, replica: int, links: int) -> Path:
        """The folder in which a replica is scanned once it has `links` new bonds."""
        return self.replica(replica) / f"bonds-{links}"

    def raise_if_stopped(self) -> None:
        """Raise CampaignError if the command has ended. Dask has no way to stop a running job."""
        if not self.live.is_dir():
            raise CampaignError(
                "The run was stopped, or a worker cannot see its folder.",
                Message(
                    "On a cluster, give ", OUT, " a folder that every worker has at the same path."
                ),
                self.root,
            )

    @contextlib.contextmanager
    def claim(self, folder: Path) -> Iterator[None]:
        """Lock a job's folder while the job works in it, waiting for any other job that has it."""
        self.raise_if_stopped()
        with writing(folder), FileLock(folder / _JOB_LOCK):
            yield

    def report(self, job: str, news: str) -> None:
        """Have the command print the line of progress "job: news"."""
        with contextlib.suppress(OSError), (self.live / job).open("a", encoding="utf-8") as file:
            file.write(f"{job}: {news}\n")


@contextlib.contextmanager
def open_run(root: Path, identity: Mapping[str, object]) -> Iterator[RunFolder]:
    """Create or reopen the folder of a run, and print the progress of its jobs meanwhile.

    `identity` is the settings that saved work depends on. Raises CampaignError if the folder holds
    other files or a run with other settings, or is in use. On leaving, every job has stopped.
    """
    root = root.resolve()
    with writing(root):
        root.mkdir(parents=True, exist_ok=True)
        if not (root / _SETTINGS_FILE).exists() and any(root.glob("[!.]*")):
            raise CampaignError(
                "This folder holds other files.", Message("Give ", OUT, " a new one."), root
            )
        try:
            lock = FileLock(root / _RUN_LOCK).acquire(blocking=False)
        except Timeout:
            raise CampaignError(
                "Another run is using this folder.",
                Message("Wait for it, or give another ", OUT, "."),
                root,
            ) from None
    with lock:
        with writing(root):
            _check_settings(root, identity)
            _stop_jobs(root)  # of a command that was killed
            live = Path(tempfile.mkdtemp(prefix=_LIVE_PREFIX, dir=root))
            shutil.copymode(root, live)
        finished = threading.Event()
        relay = threading.Thread(target=_print_progress, args=(live, finished), daemon=True)
        relay.start()
        try:
            yield RunFolder(root, live)
        finally:
            finished.set()
            relay.join()
            _stop_jobs(root)


def _check_settings(root: Path, identity: Mapping[str, object]) -> None:
    path = root / _SETTINGS_FILE
    hint = Message("Give ", OUT, " a new folder, or delete this one to start again.")
    if not path.exists():
        write_file(path, json.dumps(identity, indent=2))
    try:
        saved = dict(json.loads(read_text(path)))
    except (ValueError, TypeError):
        raise CampaignError("The saved settings are damaged.", hint, path) from None
    if changed := [key for key in {**identity, **saved} if saved.get(key) != identity.get(key)]:
        cause = f"This folder holds a run with other settings ({', '.join(changed)})."
        raise CampaignError(cause, hint, root)


def _stop_jobs(root: Path) -> None:
    """Tell every job in this folder to stop, and wait for each to let go of its lock."""
    for live in root.glob(f"{_LIVE_PREFIX}*"):
        for _ in range(3):  # a job may be adding a line of progress
            shutil.rmtree(live, ignore_errors=True)
    for lock in root.rglob(_JOB_LOCK):
        with contextlib.suppress(Timeout), FileLock(lock, timeout=30):
            pass


def _print_progress(live: Path, finished: threading.Event) -> None:
    shown: dict[Path, int] = {}
    last = False
    while not last:
        last = finished.wait(1.0)
        with contextlib.suppress(OSError):
            for path in sorted(live.iterdir()):
                lines = path.read_text(encoding="utf-8").split("\n")[:-1]
                for line in lines[shown.get(path, 0) :]:
                    print(line, file=sys.stderr, flush=True)
                shown[path] = len(lines)
