"""Copies of photos and other files, kept in a folder beside the ledger."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from campaign import limits
from campaign.errors import CampaignError
from campaign.files import LEDGER_ENDING, make_shared_folder, read_bytes, replace_file
from campaign.ledger import events as ev
from campaign.remedies import Field, Message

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
                Message("Attach a smaller copy, or say in ", Field("note"), " where the file is."),
                path,
                field="attach",
            )
        return cls(path.name, read_bytes(path, limits.ATTACHMENT_BYTES))

    def event(self, id: int, ledger: Path) -> ev.Attached:
        """Make the event that attaches this to run `id` of the ledger at this path.

        The copy's name starts with a hash of its content, so that no other file can replace it.
        """
        digest, stem = hashlib.sha256(self.content).hexdigest(), re.sub(r"[^\w.-]", "_", self.name)
        path = f"{_writable_folder(ledger)}/{digest[:12]}-{stem[-60:]}".rstrip(".")
        return ev.Attached(id=id, name=self.name, sha256=digest, path=path)


def _writable_folder(ledger: Path) -> str:
    """NAME.attachments; or NAME.2.attachments and so on, if that is another login's alone."""
    name, number = ledger.name.removesuffix(LEDGER_ENDING), 1
    folder = ledger.with_name(f"{name}.attachments")
    while folder.is_dir() and not os.access(folder, os.W_OK | os.X_OK):
        number += 1
        folder = ledger.with_name(f"{name}.{number}.attachments")
    return folder.name


def keep_copy(ledger: Path, event: ev.Attached, content: bytes) -> None:
    """Write an attachment's copy at the event's path, for all who may read the ledger."""
    copy = ledger.parent / event.path
    make_shared_folder(copy.parent)
    replace_file(copy, content, like=ledger)


def fetch_copy(event: ev.Attached, theirs: Path, ours: Path) -> ev.Attached | None:
    """Copy an attachment from beside their ledger to beside ours, and return its event for ours.

    None if the file is missing there, or its content does not match the event.
    """
    if not COPY_PATH.fullmatch(event.path) or (ours.parent / event.path).is_file():
        return event
    source = theirs.parent / event.path
    content = read_bytes(source, limits.ATTACHMENT_BYTES) if source.is_file() else b""
    if hashlib.sha256(content).hexdigest() != event.sha256:
        return None
    here = event.model_copy(update={"path": f"{_writable_folder(ours)}/{source.name}"})
    keep_copy(ours, here, content)
    return here
