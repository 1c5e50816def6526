"""A campaign file with edits that are not saved yet."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from campaign import limits
from campaign.api.checking import checked_settings
from campaign.composition import Recipe
from campaign.errors import CampaignError
from campaign.files import read_bytes, read_text
from campaign.ledger import State
from campaign.spec import Settings
from campaign.spec.entries import Entry, get, key_as_written, put
from campaign.spec.values import lower_case
from campaign.web.services.editing import listings as known
from campaign.web.services.editing.listings import NAME, ORDER, Listing, Row, Rows
from campaign.web.services.editing.splice import spliced
from campaign.web.services.shared import SharedCampaign
from campaign.web.services.visitors import Stale
from campaign.yaml_file import Keys, YamlFile

SKELETON = """\
# Edit this file on the bench page or in any text editor. Lines that start with # are comments.

seed: 1   # the same seed and the same results give the same suggestions
"""
IN_AN_EDITOR = "Make this change in a text editor."


def _cell(listing: Listing, row: int | None = None, column: str = "") -> str:
    """A refusal's `field` for a cell: LISTING.ROW.COLUMN, or the listing if no row is known."""
    return listing.name if row is None else f"{listing.name}.{row}.{column}"


class _Place(str):
    """A place in a message, such as 'lab.yaml, line 7', that also has the keys that lead there."""

    keys: Keys


class _TracedFile(YamlFile):
    """A file whose refusals can be traced to a cell, though one line may hold several."""

    def place(self, *keys: str | int) -> str:
        place = _Place(super().place(*keys))
        place.keys = keys
        return place


def sample_recipe(settings: Settings) -> Recipe | None:
    """Make a batch from the middle of every range, for the user to check the file by.

    None if there is nothing to weigh, or the grams cannot be worked out.
    """
    space = settings.space
    exact = Recipe.exact(space, [part.typical for part in space.parts])
    return exact.rounded(settings.bench) if exact else None


def _named_paths(data: Entry) -> set[str]:
    """Collect every setting that names a file, since a form must not add one."""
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
        raise CampaignError(
            "This is no number.", "Write 1, 2, 3.", field=_cell(listing, index, ORDER)
        ) from None


def _rows_to_write(listing: Listing, rows: Sequence[Row]) -> list[tuple[int, Row]]:
    """List the rows that become entries, in order, each with its index in the form."""
    kept = [
        (index, row)
        for index, row in enumerate(rows)
        if not row.is_removed and (row.key or row.cells != listing.blank)
    ]
    # A row that was given another's number goes before it, if it came from further down.
    return sorted(kept, key=lambda each: (_position(listing, *each), -each[0]))


def _edited_entry(listing: Listing, index: int, row: Row, written: Any, before: Row | None) -> Any:
    """Write only the cells that were changed, so that the others keep their spelling."""
    entry, is_changed = listing.as_mapping(written), False
    for group in listing.groups:
        names = [column.name for column in group.columns]
        if not before or any(row.cells[name] != before.cells[name] for name in names):
            try:
                group.write(entry, row.cells)
            except ValueError as error:
                raise CampaignError(str(error), field=_cell(listing, index, names[-1])) from None
            is_changed = True
    if not is_changed:
        return written
    return entry["aim"] if listing.shorthand == "aim" else entry


def _write_rows(listing: Listing, rows: Sequence[Row], data: Entry) -> None:
    """Change the file's `data` in place, so that this listing has these rows."""
    written, before = listing.entries_in(data), {row.key: row for row in listing.rows(data)}
    entries: Entry = {}
    for index, row in _rows_to_write(listing, rows):
        old = before.get(row.key)
        name = row.cells.get(NAME, str(len(entries)))
        if old and old.cells.get(NAME) == name:
            name = row.key  # with the file's own spacing
        if not name or name in entries:
            cause = f"'{name}' is listed twice." if name else "This row has no name."
            raise CampaignError(
                cause, "Give each row its own name.", field=_cell(listing, index, NAME)
            )
        entries[name] = _edited_entry(listing, index, row, written.get(row.key), old)
    if list(entries.items()) == list(written.items()):
        return
    value: Any = entries if listing.shape == "named" else list(entries.values())
    parent = data
    for key in listing.keys[:-1]:
        if not isinstance(get(parent, key), dict):
            parent[key_as_written(parent, key)] = {}
        parent = get(parent, key)
    put(parent, listing.keys[-1], value[0] if listing.shape == "record" and value else value)


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): each for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    return names.get(value, value)


def _follow_renames(listing: Listing, rows: Sequence[Row], data: Entry) -> None:
    """Give a renamed material or outcome its new name wherever else the file has it."""
    names = {row.key: row.cells[NAME] for row in rows if row.key and row.cells.get(NAME)}
    if listing in (known.MATERIALS, known.COMPONENTS):
        users = [
            *known.PARTS.entries_in(data).values(),
            *known.CONSTRAINTS.entries_in(data).values(),
        ]
    elif listing is known.OUTCOMES:
        phases = list(known.PHASES.entries_in(data).values())
        users = [data, *phases, *(get(phase, "until") for phase in phases)]
    else:
        return
    for user in users:
        for key in ("of", "choose", "sum", "goal", "reached", "error_below"):
            if value := get(user, key):
                put(user, key, _renamed(value, names))


def _differences(listing: Listing, seen: Sequence[Row], now: Sequence[Row]) -> Iterator[str]:
    """Describe each change from the rows that were `seen` to those that the file has `now`."""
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
    """The campaign file at `path`, as it is or as it would be after an edit.

    `text` is its YAML, and `data` is what that holds, with every value as text. In the methods,
    `seen` are the rows that the form started with, and `typed` are those that it sent back.
    """

    path: Path
    text: str
    data: Entry

    @classmethod
    def read(cls, path: Path) -> "Draft":
        """Read the file as it is. Raises CampaignError if the forms cannot show it."""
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
        """Draft and check a new file from the rows of the listings `OF_A_NEW_CAMPAIGN`.

        Nothing is written. A refusal's `field` is its cell, if it has one.
        """
        listings, data = known.OF_A_NEW_CAMPAIGN, dict[str, Any](seed="1")
        for listing in listings:
            _write_rows(listing, [replace(row, key="") for row in rows[listing.name]], data)
        if not (known.PARTS.entries_in(data) or known.VARIABLES.entries_in(data)):
            raise CampaignError(
                "Nothing is mixed or set yet.", "Add a part.", field=_cell(known.PARTS)
            )
        if known.PARTS.entries_in(data):
            data["space"] = {"kind": "formulation", **data["space"]}
        draft = cls(path, SKELETON, {"seed": "1"})._with_data(data)
        return draft, draft.settings(None, listings, rows)

    @property
    def pages(self) -> dict[str, list[Listing]]:
        """The listings that suit this file, by the title of their page."""
        return known.pages(self.data)

    @property
    def shelf(self) -> str | None:
        """The file that the materials come from, if they are not listed here."""
        return shelf if isinstance(shelf := get(self.data, "materials"), str) else None

    def rows(self, listings: Sequence[Listing]) -> dict[str, list[Row]]:
        """Return the rows of these listings, by each listing's name."""
        return {listing.name: listing.rows(self.data) for listing in listings}

    def rebased(self, listings: Sequence[Listing], seen: Rows, typed: Rows) -> Rows:
        """Put the user's edits on top of the file's rows, after somebody else changed it."""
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
        """Return the draft with the typed rows. Raises Stale if the seen ones have changed."""
        now, data = self.rows(listings), copy.deepcopy(self.data)
        for listing in listings:
            before, after = seen.get(listing.name, ()), now[listing.name]
            if changes := list(_differences(listing, before, after)):
                raise Stale(changes)
            if {row.key for row in typed[listing.name]} - {""} != {row.key for row in after}:
                raise Stale([f"{listing.title}: its rows are not those of the file"])
            _write_rows(listing, typed[listing.name], data)
        for listing in listings:
            _follow_renames(listing, typed[listing.name], data)
        return self._with_data(data)

    def _with_data(self, data: Entry) -> "Draft":
        """Splice `data` into the text, and check that the result reads back as `data`."""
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

    def settings(
        self,
        logged: State | None,
        listings: Sequence[Listing],
        typed: Rows,
        confirmed: bool = False,
    ) -> Settings:
        """Check the draft as any edit of the file is checked, and return its settings.

        `logged` is the ledger's state, or None before the first run. A refusal's `field` is its
        cell, if it belongs to one of these listings.
        """
        try:
            return checked_settings(_TracedFile.parse(self.text, self.path), logged, confirmed)
        except CampaignError as error:
            keys = [str(key) for key in getattr(error.place, "keys", ())]
            if not keys:
                raise
            for listing in sorted(listings, key=lambda each: -len(each.keys)):
                depth = len(listing.keys)
                if list(map(lower_case, keys[:depth])) == list(map(lower_case, listing.keys)):
                    cell = _cell_at(listing, typed[listing.name], keys[depth:])
                    raise CampaignError(error.cause, error.hint, field=cell) from None
            raise CampaignError(error.cause, error.hint) from None

    @classmethod
    def save(
        cls,
        lab: SharedCampaign,
        listings: Sequence[Listing],
        seen: Rows,
        typed: Rows,
        confirmed: bool = False,
    ) -> None:
        """Make the edit in the campaign's file as it is now, under the ledger's lock.

        If it is refused, or raises Stale, nothing is written. `confirmed` vouches for a large
        change of an equivalent weight.
        """

        def compose(logged: State | None) -> str:
            content = read_bytes(lab.path, limits.YAML_BYTES)
            draft = cls.read(lab.path).edited(listings, seen, typed)
            draft.settings(logged, listings, typed, confirmed)
            if read_bytes(lab.path, limits.YAML_BYTES) != content:
                raise Stale(["The file was saved in an editor just now."])
            return draft.text.replace("\n", "\r\n") if b"\r\n" in content else draft.text

        lab.files.rewrite(compose)


def _cell_at(listing: Listing, rows: Sequence[Row], keys: list[str]) -> str:
    """Find the cell that `keys` lead to from the listing, as far as it is known."""
    written = _rows_to_write(listing, rows)
    index_of = {row.cells.get(NAME, str(i)): index for i, (index, row) in enumerate(written)}
    if listing.shape == "record":
        keys = ["0", *keys]
    row = index_of.get(keys[0] if keys else "")
    setting = lower_case(keys[1]) if len(keys) > 1 else None
    columns = (each.name for each in listing.columns if setting in (each.name, *each.keys))
    return _cell(listing, row, next(columns, ""))
