"""Uploaded files, which wait in the cache between a preview and its confirmation."""

import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from campaign.cache import Cache
from campaign.errors import CampaignError
from campaign.files import portable_name, writing

KEPT_S = 24 * 3600
KEPT_BYTES = 1_000_000_000
# Windows reserves these names, whatever their ending.
KEY = re.compile(r"[0-9a-f]{24}")


def file_name(sent: str) -> str:
    """Make an uploaded file's name safe on any system: no folders, and at most 150 bytes."""
    name = re.split(r"[/\\]", sent)[-1].strip(". ")
    return portable_name(name.encode(errors="replace")[-150:].decode(errors="ignore") or "upload")


class Uploads:
    """The store of uploads. Each is a folder in the cache, whose random name is its key.

    Making a new one deletes those that are over a day old, and the oldest beyond 1 GB in all.
    """

    def __init__(self) -> None:
        self.root = Cache("uploads").folder.absolute()
        with writing(self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _new_folder(self) -> Path:
        """Make an empty upload, and return its folder."""
        self._prune()
        with writing(folder := self.root / secrets.token_hex(12)):
            folder.mkdir(mode=0o700, parents=True)
        return folder

    def store(self, files: Iterable[tuple[str, bytes]]) -> str:
        """Store (name, content) pairs as one upload, and return its key."""
        folder = self._new_folder()
        for sent, content in files:
            path = first = folder / file_name(sent)
            count = 1
            while path.exists():
                count += 1
                path = first.with_stem(f"{first.stem} ({count})")
            with writing(path):
                path.write_bytes(content)
        return folder.name

    def files(self, key: str) -> list[Path]:
        """List an upload's files. Raises CampaignError if it is gone or the key is malformed."""
        found = sorted((self.root / key).glob("*")) if KEY.fullmatch(key) else []
        if not found:
            raise CampaignError("This upload is no longer here.", "Upload the file again.")
        return found

    def discard(self, key: str) -> None:
        """Delete an upload, if it is there."""
        if KEY.fullmatch(key):
            shutil.rmtree(self.root / key, ignore_errors=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Lend an empty folder, which is deleted after the `with` block."""
        folder = self._new_folder()
        try:
            yield folder
        finally:
            self.discard(folder.name)

    def _prune(self) -> None:
        with suppress(OSError):  # another thread may be at it too
            ages = {each: time.time() - each.stat().st_mtime for each in self.root.iterdir()}
            total = 0
            for folder in sorted(ages, key=ages.__getitem__):
                total += sum(path.stat().st_size for path in folder.glob("*"))
                if ages[folder] > KEPT_S or total > KEPT_BYTES:
                    self.discard(folder.name)
