"""A campaign file with edits that are not saved yet."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from campaign import limits
from campaign.api.editing import listings as known
from campaign.api.editing.cells import Entry, get, put, spelling
from campaign.api.editing.listings import NAME, ORDER, Listing, Row, Rows
from campaign.api.editing.splice import spliced
from campaign.api.files import checked_settings
from campaign.api.shared import SharedCampaign, Stale
from campaign.domain import Recipe
from campaign.errors import CampaignError
from campaign.files import read_bytes, read_text
from campaign.ledger import State
from campaign.spec import Settings
from campaign.spec.values import lower_case
from campaign.yaml_file import Keys, YamlFile

SKELETON = """\
# Edit this file on the bench page or in any text editor. Lines that start with # are comments.

seed: 1   # the same seed and the same results give the same suggestions
"""
IN_AN_EDITOR = "Make this change in a text editor."


class CellError(CampaignError):
    """A refusal that belongs to a listing, and perhaps to a row of it (from 0) and a column."""

    def __init__(
        self, cause: str, hint: str, listing: str, row: int | None = None, column: str = ""
    ) -> None:
        super().__init__(cause, hint)
        self.listing, self.row, self.column = listing, row, column


class _Place(str):
    keys: Keys


class _TracedFile(YamlFile):
    """Its places remember their keys, since one line may hold several cells."""

    def place(self, *keys: str | int) -> str:
        place = _Place(super().place(*keys))
        place.keys = keys
        return place


def sample_sheet(settings: Settings) -> Recipe | None:
    """A batch from the middle of every range, as a check of the file. It is no suggestion."""
    space = settings.space
    exact = Recipe.exact(space, [part.typical for part in space.parts])
    return exact.rounded(settings.bench) if exact else None


def _named_paths(data: Entry) -> set[str]:
    space = get(data, "space")
    shelves = [get(data, "materials"), get(space, "resins"), get(space, "hardeners")]
    products = [each for shelf in shelves if isinstance(shelf, dict) for each in shelf.values()]
    named = [shelves[0] if isinstance(shelves[0], str) else None, get(space, "candidates")]
    named += [get(data, "learn_from"), *(get(each, "structure") for each in products)]
    return {str(each) for each in named if each}


def _position(listing: Listing, index: int, row: Row) -> float:
    try:
        return float(row.cells.get(ORDER, "").replace(",", ".") or index + 1)
    except ValueError:
        raise CellError(
            "This is no number.", "Write 1, 2, 3.", listing.name, index, ORDER
        ) from None


def _kept(listing: Listing, rows: Sequence[Row]) -> list[tuple[int, Row]]:
    """The rows that become entries, in the file's order, each with its index in the form."""
    kept = [
        (index, row)
        for index, row in enumerate(rows)
        if not row.is_removed and (row.key or row.cells != listing.blank)
    ]
    # A row that was given another's number goes before it, if it came from further down.
    return sorted(kept, key=lambda each: (_position(listing, *each), -each[0]))


def _edited_entry(listing: Listing, index: int, row: Row, written: Any, before: Row | None) -> Any:
    """Only the cells that were changed are written, so that the others keep their spelling."""
    entry, is_changed = listing.entry(written), False
    for group in listing.groups:
        names = [column.name for column in group.columns]
        if not before or any(row.cells[name] != before.cells[name] for name in names):
            try:
                group.write(entry, row.cells)
            except ValueError as error:
                raise CellError(str(error), "", listing.name, index, names[-1]) from None
            is_changed = True
    if not is_changed:
        return written
    return entry["aim"] if listing.shorthand == "aim" else entry


def _apply(listing: Listing, rows: Sequence[Row], data: Entry) -> None:
    written, before = listing.written(data), {row.key: row for row in listing.rows(data)}
    entries: Entry = {}
    for index, row in _kept(listing, rows):
        old = before.get(row.key)
        name = row.cells.get(NAME, str(len(entries)))
        name = row.key if old and old.cells.get(NAME) == name else name
        if not name or name in entries:
            cause = f"'{name}' is listed twice." if name else "This row has no name."
            raise CellError(cause, "Give each row its own name.", listing.name, index, NAME)
        entries[name] = _edited_entry(listing, index, row, written.get(row.key), old)
    if list(entries.items()) == list(written.items()):
        return
    value: Any = entries if listing.shape == "named" else list(entries.values())
    parent = data
    for key in listing.keys[:-1]:
        if not isinstance(get(parent, key), dict):
            parent[spelling(parent, key)] = {}
        parent = get(parent, key)
    put(parent, listing.keys[-1], value[0] if listing.shape == "record" and value else value)


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): each for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    return names.get(value, value)


def _follow_renames(listing: Listing, rows: Sequence[Row], data: Entry) -> None:
    """A material or an outcome gets its new name wherever else the file speaks of it."""
    names = {row.key: row.cells[NAME] for row in rows if row.key and row.cells.get(NAME)}
    if listing in (known.MATERIALS, known.COMPONENTS):
        users = [*known.PARTS.written(data).values(), *known.CONSTRAINTS.written(data).values()]
    elif listing is known.OUTCOMES:
        phases = list(known.PHASES.written(data).values())
        users = [data, *phases, *(get(phase, "until") for phase in phases)]
    else:
        return
    for user in users:
        for key in ("of", "choose", "sum", "goal", "reached", "error_below"):
            if value := get(user, key):
                put(user, key, _renamed(value, names))


def _differences(listing: Listing, seen: Sequence[Row], now: Sequence[Row]) -> Iterator[str]:
    before, after = ({row.key: row.cells for row in rows} for rows in (seen, now))
    for key in before | after:
        name = f"{listing.title}, {key}" if listing.shape == "named" else listing.title
        if key not in before or key not in after:
            yield f"{name}: {'added' if key in after else 'removed'}"
            continue
        for column in listing.columns:
            if (old := before[key].get(column.name)) != (new := after[key][column.name]):
                yield f"{name}: {column.title} went from '{old}' to '{new}'"


@dataclass(frozen=True)
class Draft:
    """`text` would be the file at `path`, and `data` is what it holds, with every value as text."""

    path: Path
    text: str
    data: Entry

    @classmethod
    def read(cls, path: Path) -> "Draft":
        text = read_text(path, limits.YAML_BYTES)
        file = YamlFile.parse(text, path)
        try:
            for listing in (each for page in known.pages(file.data).values() for each in page):
                listing.rows(file.data)
        except (ValueError, TypeError, AttributeError):
            checked_settings(file, None)  # it says what is wrong, and on which line
            raise CampaignError("The forms cannot show this file.", IN_AN_EDITOR, path) from None
        return cls(path, text, file.data)

    @classmethod
    def of_new_campaign(cls, path: Path, rows: Rows) -> tuple["Draft", Settings]:
        """From the rows of `OF_A_NEW_CAMPAIGN`."""
        listings, data = known.OF_A_NEW_CAMPAIGN, dict[str, Any](seed="1")
        for listing in listings:
            _apply(listing, [replace(row, key="") for row in rows[listing.name]], data)
        if not (known.PARTS.written(data) or known.VARIABLES.written(data)):
            raise CellError("Nothing is mixed or set yet.", "Add a part.", known.PARTS.name)
        if known.PARTS.written(data):
            data["space"] = {"kind": "formulation", **data["space"]}
        draft = cls(path, SKELETON, {"seed": "1"})._holding(data)
        return draft, draft.settings(None, listings, rows)

    @property
    def pages(self) -> dict[str, list[Listing]]:
        return known.pages(self.data)

    @property
    def shelf(self) -> str | None:
        """The file that the materials come from, if they are not listed here."""
        return shelf if isinstance(shelf := get(self.data, "materials"), str) else None

    def rows(self, listings: Sequence[Listing]) -> dict[str, list[Row]]:
        return {listing.name: listing.rows(self.data) for listing in listings}

    def rebased(self, listings: Sequence[Listing], seen: Rows, typed: Rows) -> Rows:
        """Today's rows, with what the user changed in those that they had `seen`."""
        found = self.rows(listings)
        for name, rows in found.items():
            before = {row.key: row.cells for row in seen.get(name, ())}
            mine = {row.key: row for row in typed[name] if row.key in before}
            for i, row in enumerate(rows):
                if own := mine.get(row.key):
                    edits = {k: v for k, v in own.cells.items() if v != before[row.key].get(k)}
                    rows[i] = Row(row.key, row.cells | edits, own.is_removed)
            rows += [row for row in typed[name] if not row.key]
        return found

    def edited(self, listings: Sequence[Listing], seen: Rows, typed: Rows) -> "Draft":
        """With the `typed` rows. Raises Stale if the file no longer has those that were `seen`."""
        now, data = self.rows(listings), copy.deepcopy(self.data)
        for listing in listings:
            before, after = seen.get(listing.name, ()), now[listing.name]
            if changes := list(_differences(listing, before, after)):
                raise Stale(changes)
            if {row.key for row in typed[listing.name]} - {""} != {row.key for row in after}:
                raise Stale([f"{listing.title}: its rows are not those of the file"])
            _apply(listing, typed[listing.name], data)
        for listing in listings:
            _follow_renames(listing, typed[listing.name], data)
        return self._holding(data)

    def _holding(self, data: Entry) -> "Draft":
        if _named_paths(data) - _named_paths(self.data):
            raise CampaignError("A form cannot name a file.", IN_AN_EDITOR)
        text = spliced(self.text, self.data, data)
        if len(text.encode()) > limits.YAML_BYTES:
            raise CampaignError("The campaign file would be too large.", "Leave something out.")
        try:
            is_faithful = YamlFile.parse(text, self.path).data == data
        except CampaignError:
            is_faithful = False
        if not is_faithful:
            raise CampaignError(
                "This cannot be written without changing something else in the file, which may "
                "repeat the value through an alias.",
                IN_AN_EDITOR,
            )
        return Draft(self.path, text, data)

    def settings(self, logged: State | None, listings: Sequence[Listing], typed: Rows) -> Settings:
        """Checked as any edit of the file is. A refusal names its cell, if it has one here."""
        try:
            return checked_settings(_TracedFile.parse(self.text, self.path), logged)
        except CampaignError as error:
            keys = [str(key) for key in getattr(error.place, "keys", ())]
            if not keys:
                raise
            for listing in sorted(listings, key=lambda each: -len(each.keys)):
                depth = len(listing.keys)
                if list(map(lower_case, keys[:depth])) == list(map(lower_case, listing.keys)):
                    cell = _cell(listing, typed[listing.name], keys[depth:])
                    raise CellError(error.cause, error.hint, listing.name, *cell) from None
            raise CampaignError(error.cause, error.hint) from None

    @classmethod
    def save(
        cls, lab: SharedCampaign, listings: Sequence[Listing], seen: Rows, typed: Rows
    ) -> None:
        """Make the edit in the file as it is now, unless it is refused."""

        def compose(logged: State | None) -> str:
            content = read_bytes(lab.path, limits.YAML_BYTES)
            draft = cls.read(lab.path).edited(listings, seen, typed)
            draft.settings(logged, listings, typed)
            if read_bytes(lab.path, limits.YAML_BYTES) != content:
                raise Stale(["The file was saved in an editor just now."])
            return draft.text.replace("\n", "\r\n") if b"\r\n" in content else draft.text

        lab.files.rewrite(compose)


def _cell(listing: Listing, rows: Sequence[Row], keys: list[str]) -> tuple[int | None, str]:
    """The row and the column that these keys, from the listing down, lead to."""
    kept = _kept(listing, rows)
    named = {row.cells.get(NAME, str(i)): index for i, (index, row) in enumerate(kept)}
    name, *below = ["0", *keys] if listing.shape == "record" else keys or [""]
    key = lower_case(below[0]) if below else None
    column = next((each.name for each in listing.columns if key in (each.name, *each.keys)), "")
    return named.get(name), column
