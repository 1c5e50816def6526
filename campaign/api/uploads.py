"""Uploaded files, which wait in the cache between a preview and its confirmation."""

import re
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from campaign.cache import Cache
from campaign.errors import CampaignError
from campaign.files import writing

KEPT_S = 24 * 3600
KEPT_BYTES = 1_000_000_000
KEY = re.compile(r"[0-9a-f]{24}")


def file_name(sent: str) -> str:
    """The sender's name for a file, without its folders and what some system cannot store."""
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", re.split(r"[/\\]", sent)[-1]).strip(". ")
    name = name.encode(errors="replace")[-150:].decode(errors="ignore") or "upload"
    return f"_{name}" if re.match(r"(?i)(con|prn|aux|nul|(com|lpt)\d)(\.|$)", name) else name


class Uploads:
    """Each upload is a folder with a random key. The old ones are deleted as new ones come."""

    def __init__(self) -> None:
        self.root = Cache("uploads").folder.absolute()
        with writing(self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def new(self) -> Path:
        """An empty folder, whose name is its key."""
        self._prune()
        with writing(folder := self.root / secrets.token_hex(12)):
            folder.mkdir(mode=0o700, parents=True)
        return folder

    def keep(self, files: Iterable[tuple[str, bytes]]) -> str:
        """Store files under their own names, and return the upload's key."""
        folder = self.new()
        for sent, content in files:
            path = first = folder / file_name(sent)
            count = 1
            while path.exists():
                path = first.with_stem(f"{first.stem} ({(count := count + 1)})")
            with writing(path):
                path.write_bytes(content)
        return folder.name

    def files(self, key: str) -> list[Path]:
        found = sorted((self.root / key).glob("*")) if KEY.fullmatch(key) else []
        if not found:
            raise CampaignError("This upload is no longer here.", "Upload the file again.")
        return found

    def discard(self, key: str) -> None:
        if KEY.fullmatch(key):
            shutil.rmtree(self.root / key, ignore_errors=True)

    def _prune(self) -> None:
        with suppress(OSError):  # another thread may be at it too
            ages = {each: time.time() - each.stat().st_mtime for each in self.root.iterdir()}
            total = 0
            for folder in sorted(ages, key=ages.__getitem__):
                total += sum(path.stat().st_size for path in folder.glob("*"))
                if ages[folder] > KEPT_S or total > KEPT_BYTES:
                    self.discard(folder.name)
