"""A listing: the entries under one key of the campaign file, as the rows of a form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from campaign.errors import CampaignError
from campaign.spec.entries import Entry, at, named, put_at
from campaign.spec.values import lower_case
from campaign.web.services.editing.cells import AIM_COLUMNS, aim_cells, aim_of, with_implied_levels
from campaign.web.services.editing.columns import Cells, Column, Group, blank_cells

# The columns for a row's name and position. No setting's name starts with #.
NAME, ORDER = "#name", "#order"
MOST_READ_IN = 300


@dataclass(frozen=True)
class Row:
    """One row of a listing. `key` is its entry's name or position in the file; '' if it is new."""

    key: str
    cells: Cells
    is_removed: bool = False


Rows = Mapping[str, Sequence[Row]]
"""The rows of several listings, by each listing's name."""


def _differ(one: Row, other: Row, columns: Sequence[Column]) -> bool:
    return any(one.cells[column.name] != other.cells[column.name] for column in columns)


@dataclass(frozen=True)
class Listing:
    """The rows that edit the entries which `keys` lead to in the campaign file.

    By its `shape`, these are a mapping by name, a list, or a single 'record'. `groups` are its
    columns, and `noun` is what one row is called. If it `is_ordered`, rows can be renumbered.
    """

    title: str
    keys: tuple[str, ...]
    groups: Sequence[Group]
    shape: Literal["named", "list", "record"] = "named"
    noun: str = ""
    help: str = ""
    names: Column = field(default=Column(NAME, "Name"))
    declares: str = ""
    """The kind of name that it declares, as `Renames` has it. A changed name is then followed."""
    expand: Callable[[Any], Entry] | None = None
    """The mapping that is meant where the file has an entry as a bare value."""
    is_bare: bool = False
    """Whether every entry is just the value of its one column."""
    has_aims: bool = False
    """Whether each row also has its name's aim in the goal."""
    leaves: frozenset[str] = frozenset()
    """The names of entries that it neither shows nor changes."""
    is_ordered: bool = False
    is_folded: bool = False
    """Whether it is folded away while it is empty or long."""
    alias: str = ""

    @property
    def name(self) -> str:
        """Its name in a form's fields: the last of its keys, unless it has an `alias`."""
        return self.alias or self.keys[-1]

    @cached_property
    def columns(self) -> list[Column]:
        """All its columns in order, with those for name, aim and position if it has them."""
        order = Column(ORDER, "Position", "number", help="Change it to move this.", is_further=True)
        return [
            *[self.names] * (self.shape == "named"),
            *(column for group in self.groups for column in group.columns),
            *AIM_COLUMNS * self.has_aims,
            *[order] * self.is_ordered,
        ]

    @cached_property
    def blank(self) -> Row:
        """A new, untouched row."""
        return Row("", blank_cells(self.columns))

    @property
    def has_further(self) -> bool:
        """Whether any of its columns is folded away."""
        return any(column.is_further for column in self.columns)

    def folded_away(self, row: Row) -> list[str]:
        """What a row states in those columns, in a few words each."""
        further = (each for each in self.columns if each.is_further and each.name != ORDER)
        return [c.stated(row.cells[c.name]) for c in further if _differ(row, self.blank, [c])]

    def entries_in(self, data: Entry) -> Entry:
        """Return its entries as the file's `data` has them, by their rows' keys."""
        if self.shape == "named":
            return named(data, *self.keys)
        value = at(data, *self.keys)
        if self.shape == "record":
            return {"0": value}
        return {
            str(i): each
            for i, each in enumerate([value] if isinstance(value, str) else value or ())
        }

    @property
    def _bare_key(self) -> str:
        return self.groups[0].columns[0].name if self.groups else ""

    def _as_mapping(self, written: Any) -> Entry:
        if written and not isinstance(written, dict):
            return self.expand(written) if self.expand else {self._bare_key: written}
        return dict(written or {})

    def rows(self, data: Entry) -> list[Row]:
        """Turn its entries in the file's `data` into rows of text."""
        found, goal = [], named(data, "goal")
        for position, (key, written) in enumerate(self.entries_in(data).items(), 1):
            if key in self.leaves:
                continue
            cells = {NAME: key, ORDER: str(position)}
            cells |= aim_cells(goal.get(key)) if self.has_aims else {}
            for group in self.groups:
                cells |= group.read(self._as_mapping(written))
            tidy = {
                c.name: cells[c.name] if c.lines else c.tidy(cells[c.name]) for c in self.columns
            }
            found.append(Row(key, tidy))
        return found

    def with_entries(self, data: Entry, entries: Entry) -> list[Row]:
        """Its rows, with what these further `entries` state put over them, or else after them."""
        if len(entries) > MOST_READ_IN:
            cause = f"A form takes up to {MOST_READ_IN} materials at once."
            raise CampaignError(
                cause, "Put it in the folder with 'shelf' in its name, and pick it there."
            )
        more: Entry = {}
        put_at(more, self.keys, entries)
        rows = {row.key: row for row in self.rows(data)}
        try:
            further = self.rows(more)
        except (ValueError, TypeError, AttributeError):
            raise CampaignError("This is no list of materials.", "Choose another file.") from None
        for row in further:
            old = rows.get(row.key, self.blank)
            stated = {n: cell for n, cell in row.cells.items() if cell != self.blank.cells[n]}
            rows[row.key] = Row(old.key, old.cells | stated)
        return list(rows.values())

    def cell(self, row: int | None = None, column: str = "") -> str:
        """A refusal's `field` for a cell: LISTING.ROW.COLUMN, or the listing if no row is known."""
        return self.name if row is None else f"{self.name}.{row}.{column}"

    @contextmanager
    def _at_cell(self, row: int, column: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise CampaignError(str(error), field=self.cell(row, column)) from None

    def _kept(self, rows: Sequence[Row]) -> list[tuple[int, Row]]:
        """List the rows that become entries, in order, each with its index in the form."""
        positions = {}
        for index, row in enumerate(rows):
            if not (row.is_removed or row == self.blank):
                if not (typed := row.cells.get(ORDER) or str(index + 1)).isdecimal():
                    field = self.cell(index, ORDER)
                    raise CampaignError("This is no position.", "Write 1, 2 or 3.", field=field)
                # A row that was given another's number goes on the far side of that one.
                moved = int(typed[:9]) - index - 1
                positions[index] = (index + moved, (moved > 0) - (moved < 0))
        return [(index, rows[index]) for index in sorted(positions, key=positions.__getitem__)]

    def _entry(self, index: int, row: Row, written: Any, before: Row) -> Any:
        """Write only the cells that were changed, so that the others keep their spelling."""
        entry, is_new = self._as_mapping(written), not before.key
        for column in (each for each in self.columns if each.is_path):
            if row.cells[column.name] not in (*column.choices, before.cells[column.name]):
                cause, field = "That file is not in this folder.", self.cell(index, column.name)
                raise CampaignError(cause, "Pick one from the list.", field=field)
        for group in self.groups:
            names = [column.name for column in group.columns]
            if is_new or _differ(row, before, group.columns):
                with self._at_cell(index, "" if len(names) > 2 else names[-1]):
                    group.write(entry, row.cells)
        if self.is_bare:
            return entry.get(self._bare_key, "")
        return written if not is_new and entry == self._as_mapping(written) else entry

    def _name(self, index: int, row: Row, before: Row, taken: set[str]) -> str:
        name = row.key if row.cells[NAME] == before.cells[NAME] else row.cells[NAME]
        if not name or (name != row.key and name in taken):
            cause = f"The name '{name}' is in use." if name else "This row has no name."
            raise CampaignError(cause, "Give each row its own name.", field=self.cell(index, NAME))
        taken.add(name)
        return name

    def write(self, rows: Sequence[Row], data: Entry) -> dict[str, str]:
        """Change the file's `data` in place to have these rows, and return new names by the old.

        What it `declares` keeps its old name, for a Renaming to change everywhere at once. Raises
        CampaignError, whose `field` is the cell.
        """
        written, shown = self.entries_in(data), {row.key: row for row in self.rows(data)}
        kept, goal = self._kept(rows), named(data, "goal")
        taken, sent, renames = set(written), {row.key for row in rows}, dict[str, str]()
        entries = {
            k: each for k, each in written.items() if self.shape == "named" and k not in sent
        }
        has_unshown = bool(entries)
        for index, row in kept:
            before, key = shown.get(row.key, self.blank), str(len(entries))
            if self.shape == "named":
                name = self._name(index, row, before, taken)
                key = (self.declares and row.key) or name
                renames |= {key: name} if key != name else {}
            row = Row(row.key, with_implied_levels(row.cells))
            entries[key] = self._entry(index, row, written.get(row.key), before)
            if self.has_aims and (key != row.key or _differ(row, before, AIM_COLUMNS)):
                edited = (each.name for each in AIM_COLUMNS if _differ(row, before, [each]))
                with self._at_cell(index, next(edited, "way")):
                    goal[key] = aim_of(row.cells)
                    if not (goal[key] or self.groups):
                        raise ValueError("Give it a limit or an aim, or remove it.")
        if has_unshown:
            entries = {key: entries[key] for key in written if key in entries} | entries
        if self.keys != ("goal",) and list(entries.items()) != list(written.items()):
            put_at(data, self.keys, self._value(entries))
        if self.has_aims:
            gone = written.keys() - entries.keys()
            put_at(
                data,
                ["goal"],
                {name: aim for name, aim in goal.items() if aim and name not in gone},
            )
        return renames

    def _value(self, entries: Entry) -> Any:
        values = list(entries.values())
        if self.shape == "named":
            return entries
        return next(iter(values), None) if self.shape == "record" else list(filter(None, values))

    def cell_at(self, rows: Sequence[Row], keys: Sequence[str]) -> str | None:
        """Find the cell of these rows that `keys` lead to from the top of the file.

        It is the listing itself if no row is known, and None if they lead elsewhere.
        """
        index_of = {
            r.cells.get(NAME, str(i)): index for i, (index, r) in enumerate(self._kept(rows))
        }
        if self.has_aims and keys[0] == "goal" and keys[1:]:
            return self.cell(index_of[keys[1]], "low") if keys[1] in index_of else None
        if tuple(map(lower_case, keys[: len(self.keys)])) != self.keys:
            return None
        key, setting, *_ = [*["0"] * (self.shape == "record"), *keys[len(self.keys) :], "", ""]
        found = [c.name for c in self.columns if lower_case(setting) in (c.name, *c.keys)]
        if self.shape == "record" and self.keys == ("space",) and not found:
            return None
        return self.cell(index_of.get(key), next(iter(found), ""))

    def differences(self, seen: Sequence[Row], now: Sequence[Row]) -> Iterator[str]:
        """Describe each change from the rows that were `seen` to those that the file has `now`."""
        before, after = ({row.key: row.cells for row in rows} for rows in (seen, now))
        for key in before | after:
            name = f"{self.title}, {key}" if self.shape == "named" else self.title
            if key not in before or key not in after:
                yield f"{name}: {'added' if key in after else 'removed'}"
                continue
            for column in self.columns:
                if (old := before[key].get(column.name)) != (new := after[key][column.name]):
                    how = "changed" if column.lines else f"went from '{old}' to '{new}'"
                    yield f"{name}: {column.title} {how}"

    def rebased(self, data: Entry, seen: Sequence[Row], typed: Sequence[Row]) -> list[Row]:
        """Put the user's edits on top of the file's rows, after it has changed under the form.

        A new row that the file has by now, as after Back, is taken for that row.
        """
        rows = {row.key: row for row in self.rows(data)}
        before, added = {row.key: row.cells for row in seen}, []
        for own in typed:
            name = own.cells.get(NAME, "")
            key = own.key if own.key in rows or name in before else name
            if key in rows:
                was = before.get(own.key, {ORDER: ""})
                edits = {n: cell for n, cell in own.cells.items() if cell != was.get(n)}
                rows[key] = Row(key, rows[key].cells | edits, own.is_removed)
            elif not own.key and all(
                own.cells | {ORDER: ""} != row.cells | {ORDER: ""} for row in rows.values()
            ):
                added.append(own)
        return [*rows.values(), *added]
