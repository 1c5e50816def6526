"""A YAML file as text and as values, which stay in step when the values are changed."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from campaign import limits
from campaign.errors import CampaignError
from campaign.files import read_bytes, read_text, replace_file, writing
from campaign.spec.entries import Entry
from campaign.web.services.editing.splice import spliced, written_out
from campaign.web.services.visitors import Stale
from campaign.yaml_file import YamlFile

HEADING = (
    "# Edit this on the bench page or in any text editor. Lines that start with # are comments.\n\n"
)
IN_AN_EDITOR = "Make this change in a text editor."


def as_written(value: Any) -> Any:
    """Checked settings, dumped as JSON values, with every scalar as text, as a file has it."""
    if isinstance(value, dict):
        return {key: as_written(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return list(map(as_written, value))
    if isinstance(value, bool | float):
        return str(value).lower() if isinstance(value, bool) else f"{value:.12g}"
    return "null" if value is None else str(value)


@lru_cache(maxsize=200)  # a page looks into every campaign of the folder, and parsing is slow
def _values(text: str, path: Path) -> Entry:
    if not isinstance(data := YamlFile.parse(text, path).data, dict):
        raise CampaignError("This file holds no settings.", IN_AN_EDITOR, path)
    return data


@dataclass(frozen=True)
class Document:
    """The YAML `text` of the file at `path`; empty if there is none yet."""

    path: Path
    text: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file. Raises CampaignError if it cannot be read."""
        return cls(path, read_text(path, limits.YAML_BYTES))

    @property
    def data(self) -> Entry:
        """What it holds, with every scalar as text. It is shared, so copy it to change it."""
        return _values(self.text, self.path) if self.text else {}

    def with_data(self, data: Entry) -> "Document":
        """The document that holds `data`, with its comments. Raises CampaignError if none can."""
        if data == self.data and str(data) == str(self.data):  # the order counts too
            return self
        text = spliced(self.text, self.data, data) if self.text else HEADING + written_out(data)
        if len(text.encode()) > limits.YAML_BYTES:
            raise CampaignError(f"{self.path.name} would be too large.", "Leave something out.")
        try:
            is_faithful = str(_values(text, self.path)) == str(data)
        except CampaignError:
            is_faithful = False
        if not is_faithful:
            raise CampaignError(
                "This cannot be written without changing something else in the file, which may "
                "repeat the value through an alias.",
                IN_AN_EDITOR,
            )
        return Document(self.path, text)


def write_all(changes: Iterable[tuple[Document, Document]], undo: ExitStack) -> None:
    """Replace each document as it was with what it is to be, and tell `undo` how to go back.

    Raises Stale if a file is no longer as it was, and CampaignError if it cannot be written.
    """
    for before, after in (pair for pair in changes if pair[0] != pair[1]):
        path = before.path
        content = read_bytes(path, limits.YAML_BYTES) if path.exists() else b""
        if (Document.read(path) if content else Document(path)) != before:
            raise Stale([f"{path.name} was saved elsewhere just now."])
        with writing(path):
            path.parent.mkdir(exist_ok=True)
        replace_file(path, after.text.replace("\n", "\r\n") if b"\r\n" in content else after.text)
        undo.callback(replace_file, path, content) if content else undo.callback(path.unlink)
