"""Copies of photos and other files, kept in a folder beside the ledger."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from campaign import limits
from campaign.errors import CampaignError
from campaign.files import read_bytes, replace_file, writing
from campaign.ledger import Event
from campaign.ledger import events as ev

COPY_PATH = re.compile(r"[^/\\:]+\.attachments/[0-9a-f]{12}-[\w.-]+")


@dataclass(frozen=True)
class Attachment:
    """A file that is about to be attached to a run: its name, with no folder, and its bytes."""

    name: str
    content: bytes

    @classmethod
    def read(cls, path: Path) -> "Attachment":
        """Read a file. Raises CampaignError if it is missing or too large to attach."""
        if path.is_file() and path.stat().st_size > limits.ATTACHMENT_BYTES:
            raise CampaignError(
                f"An attachment is limited to {limits.ATTACHMENT_BYTES // 10**6} MB.",
                "Attach a smaller copy, or say where the file is with --note.",
                path,
            )
        return cls(path.name, read_bytes(path, limits.ATTACHMENT_BYTES))

    def event(self, id: int, campaign: str) -> ev.Attached:
        """Make the ledger's event that attaches this to run `id` of the named campaign.

        The copy's path starts with a hash of its content, so that no other file can replace it.
        """
        digest, stem = hashlib.sha256(self.content).hexdigest(), re.sub(r"[^\w.-]", "_", self.name)
        path = f"{campaign}.attachments/{digest[:12]}-{stem[-60:]}".rstrip(".")
        return ev.Attached(id=id, name=self.name, sha256=digest, path=path)


def keep_copy(folder: Path, event: ev.Attached, content: bytes) -> None:
    """Write an attachment's copy at the event's path, under the ledger's `folder`."""
    copy = folder / event.path
    with writing(copy):
        copy.parent.mkdir(exist_ok=True)
    replace_file(copy, content)


def fetch_copies(events: Iterable[Event], theirs: Path, ours: Path) -> list[str]:
    """Copy the files that these events attach, from `theirs` to `ours` (ledgers' folders).

    Returns the paths of those that are missing there, or whose content does not match the event.
    """
    missing = []
    for event in (each for each in events if isinstance(each, ev.Attached)):
        if not COPY_PATH.fullmatch(event.path) or (ours / event.path).is_file():
            continue
        source = theirs / event.path
        content = read_bytes(source, limits.ATTACHMENT_BYTES) if source.is_file() else b""
        if hashlib.sha256(content).hexdigest() == event.sha256:
            keep_copy(ours, event, content)
        else:
            missing.append(event.path)
    return missing
