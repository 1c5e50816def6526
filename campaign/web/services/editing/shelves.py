"""A shelf of materials that campaigns share, as the entries that forms edit."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from campaign.errors import CampaignError
from campaign.files import YAML_ENDINGS, listed_path
from campaign.remedies import Message, Remedy
from campaign.spec.data_sheet import named_figures
from campaign.spec.entries import Entry, get, key_as_written, named
from campaign.spec.shelf import read_shelf, unused
from campaign.web.services.editing.documents import Document, as_written

NEW_SHELF = "*"
"""What a form sends for a shelf that is to be made. No file has that name."""
MOST_SHOWN = 60  # materials, beyond those in use


def path_from(folder: Path, listed: str) -> Path:
    """The `listed_path`, with no '..' in it, so that it can be compared with another."""
    return Path(os.path.normpath(listed_path(folder, listed)))


def as_listed(folder: Path, path: Path) -> str:
    """What a campaign file in this folder writes for a path: the reverse of `path_from`."""
    return Path(os.path.relpath(path, folder)).as_posix()


def seen_from(folder: Path, entries: Entry, own_folder: Path) -> Entry:
    """The entries of a file in `own_folder`, with their structure files' paths from `folder`."""
    found = dict(entries)
    for name, entry in entries.items() if folder != own_folder else ():
        if listed := get(entry, "structure"):
            moved = as_listed(folder, path_from(own_folder, listed))
            found[name] = entry | {key_as_written(entry, "structure"): moved}
    return found


def with_references(shelf: Entry, names: Iterable[str]) -> set[str]:
    """These materials, with all that they contain or are like."""
    found = list(dict.fromkeys(names))
    for name in found:  # which grows on the way
        entry = shelf.get(name)
        others = [get(entry, "like"), *named_figures(get(entry, "contains") or {})]
        found += [other for other in others if other and other not in found]
    return set(found)


def read_entries(path: Path, wanted: Collection[str] | None = None) -> tuple[Entry, list[str]]:
    """The entries of a shelf of any kind, and sentences on what is not read of it.

    Of a spreadsheet, those that are not `wanted` may be left empty. Raises CampaignError.
    """
    if path.suffix.lower() in YAML_ENDINGS:
        data = Document.read(path).data
        return named(data, "materials") if get(data, "materials") else dict(data), []
    shelf = read_shelf(path, wanted or (), ())
    read = shelf.entries(shelf.names if wanted is None else wanted)
    for name in shelf.names[:MOST_SHOWN]:
        with suppress(CampaignError):  # a row that is not in use may be wrong
            read |= shelf.entries([name])
    dumps = {
        n: each.spec.model_dump(mode="json", exclude_defaults=True) for n, each in read.items()
    }
    notes = [*shelf.notes, unused(shelf, read)]
    return {name: as_written(dumps.get(name, {})) for name in shelf.names}, list(
        filter(None, notes)
    )


@dataclass(frozen=True)
class Shelf:
    """The shelf at `path`, with its `entries`. Only one that has a `document` can be edited."""

    path: Path
    entries: Entry
    document: Document | None = None

    @classmethod
    def open(cls, path: Path, root: Path, used: Collection[str]) -> Self:
        """Read a shelf. Forms edit it if it is YAML, and lies within the folder `root`.

        One that cannot be read is empty; checking the campaign says why.
        """
        with suppress(CampaignError, ValueError):
            entries, _ = read_entries(path, used)
            is_ours = path.suffix.lower() in YAML_ENDINGS and path.resolve().is_relative_to(root)
            return cls(path, entries, Document.read(path) if is_ours else None)
        return cls(path, {})

    def holding(self, entries: Entry) -> Document:
        """Its document with these entries. Raises CampaignError if forms cannot edit it."""
        if not self.document:
            raise CampaignError(
                f"The materials are kept in {self.path.name}, which this page does not change.",
                Message(
                    "Change it there. Or, to edit a copy of it here, ",
                    Remedy("shelf", NEW_SHELF),
                    ".",
                ),
            )
        if not entries:
            raise CampaignError("A shared shelf needs at least one material.", "List one.")
        data = self.document.data
        if data and not get(data, "materials"):
            return self.document.with_data(entries)
        return self.document.with_data(data | {key_as_written(data, "materials"): entries})
