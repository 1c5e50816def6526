"""The fields of a setup form, and how simple settings of the campaign file read as their text.

These only translate. Whether a value is allowed is for `spec/` to say, as for any other edit.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from campaign.spec.entries import Entry, get, put
from campaign.spec.values import lower_case, with_decimal_point
from campaign.tables.numbers import AMBIGUOUS, PLAIN

Cells = dict[str, Any]
"""One row's text by column name. A column of lines has a list of Cells."""
TICKED = "on"
FALSE = ("false", "no", "off", "0", "n", "f")


@dataclass(frozen=True)
class Column:
    """One field of every row of a listing.

    `kind` is its control: a text box, a wide one, a number, a drop-down list, a tick box, or any
    number of `lines` that have columns of their own. `choices` maps each value of a list to the
    words shown for it; a text box only suggests them. `example` is the placeholder.
    """

    name: str
    title: str
    kind: Literal["text", "wide", "number", "choice", "switch", "lines"] = "text"
    unit: str = ""
    help: str = ""
    example: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    lines: Sequence["Column"] = ()
    keys: Sequence[str] = ()
    """The file's settings that it stands for besides `name`, so that a refusal finds it."""
    blank: str = ""
    """Its text in a new row."""
    is_further: bool = False
    """Whether it is folded away until the user asks for more."""
    is_for_new_rows: bool = False
    """Whether a saved row only shows it if it is filled in."""
    listed_in: str = ""
    """The cell of the same row that lists its choices, if that is filled in."""
    is_path: bool = False
    """Whether it names a file, so that nothing but one of its choices is taken."""
    named_in: str = ""
    """The listing of the same form whose new rows join its choices."""

    @property
    def label(self) -> str:
        """Its title with its unit."""
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def in_row(self, cells: Cells) -> "Column":
        """The column as a row with these cells shows it."""
        if not (choices := split_list(cells.get(self.listed_in, ""))):
            return self
        return replace(self, kind="choice", choices=listed(choices))

    def stated(self, cell: Any) -> str:
        """What its cell says, in a few words, for when it is folded away."""
        if self.kind == "switch":
            return self.title.lower() if cell else f"not {self.title.lower()}"
        if self.lines:
            is_labelled = len(self.lines) > 2  # a lone figure needs no title
            words = (
                f"{c.title.lower()} {line[c.name]}"
                if is_labelled and c.kind == "number"
                else c.stated_value(line[c.name])
                for line in cell
                for c in self.lines
                if line[c.name]
            )
            return f"{self.title} {' '.join(words)}"
        return f"{self.title} {self.stated_value(cell)}"

    def stated_value(self, text: str) -> str:
        """A value as it is shown, with the unit unless it has one of its own."""
        shown = self.choices.get(text, text)
        return f"{shown} {self.unit}" if self.unit and shown[-1:].isdigit() else shown

    def tidy(self, text: str) -> str:
        """The text with single spaces. A chosen name keeps the file's own spacing."""
        return text if self.kind == "choice" else " ".join(text.split())


def blank_cells(columns: Sequence[Column]) -> Cells:
    """The cells of a new, untouched row or line."""
    return {column.name: [] if column.lines else column.blank for column in columns}


@dataclass(frozen=True)
class Group:
    """Columns that are translated together, because they stand for the same settings.

    `read` makes their cells from an entry. `write` changes the entry in place to match the cells,
    and raises ValueError, with a sentence for the user, if it cannot.
    """

    columns: Sequence[Column]
    read: Callable[[Entry], Cells]
    write: Callable[[Entry, Cells], None]


def plain_number(text: str) -> str:
    """A number with a decimal point for its comma. Other text stays. 1,500 raises ValueError."""
    return with_decimal_point(text) if PLAIN.fullmatch(text) else text


def split_list(text: str) -> list[str]:
    """Split at semicolons, or if there are none at ', '. So 1,4-butanediol stays whole."""
    items = text.split(";") if ";" in text else re.split(r",\s", text)
    return [item.strip() for item in items if item.strip()]


def as_cell(value: Any) -> str:
    """Any value of the file as the text of one cell."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {as_cell(each)}" for key, each in value.items())
    return "; ".join(map(as_cell, value)) if isinstance(value, list) else value or ""


def span_text(value: Any) -> str:
    """A pair of ends, which the file has as a list or a mapping, as '0 to 80'."""
    ends = list(value.values()) if isinstance(value, dict) else value
    return " to ".join(map(as_cell, ends)) if isinstance(ends, list) else as_cell(value)


def listed(names: Sequence[str], blank: str = "–") -> dict[str, str]:
    """The choices of a list of names, with an empty one first."""
    return {"": blank, **{name: name for name in names}}


def setting(
    column: Column, read: Callable[[Any], Any] = as_cell, write: Callable[[Any], Any] = str
) -> Group:
    """Make the cell of the setting that has the column's name. An empty cell removes it."""
    key = column.name
    return Group(
        [column],
        lambda entry: {key: read(get(entry, key))},
        lambda entry, cells: put(entry, key, cells[key] and write(cells[key])),
    )


def text(key: str, title: str, **about: Any) -> Group:
    """Make a cell for a setting that is free text. `about` has the rest of its Column."""
    return setting(Column(key, title, **about))


def number(key: str, title: str, unit: str = "", **about: Any) -> Group:
    """Make a cell for a numeric setting. It takes a decimal comma too."""
    return setting(Column(key, title, "number", unit, **about), write=plain_number)


def data_sheet_figure(typed: str) -> str:
    """As `plain_number`, but 12,500 stays: its unit can say what the comma means."""
    return typed if AMBIGUOUS.fullmatch(typed) else plain_number(typed)


def figure(key: str, title: str, unit: str, **about: Any) -> Group:
    """Make a cell for a figure of a data sheet, which may be a range or have its own unit."""
    return setting(Column(key, title, "number", unit, **about), span_text, data_sheet_figure)


def choice(key: str, title: str, choices: Mapping[str, str], **about: Any) -> Group:
    """Make a drop-down list for a setting. `choices` maps each value to the words shown for it."""

    def read(value: Any) -> str:
        if (written := as_cell(value)) in choices:
            return written
        return next((c for c in choices if lower_case(c) == lower_case(written)), written)

    return setting(Column(key, title, "choice", choices=choices, **about), read)


def is_on(entry: Any, key: str, *, default: bool = False) -> bool:
    """Read a true-or-false setting."""
    value = get(entry, key)
    return default if value is None else lower_case(value) not in FALSE


def switch(key: str, title: str, *, default: bool = False, **about: Any) -> Group:
    """Make a tick box for a true-or-false setting, which is left out of the file at its default."""

    def write(entry: Entry, cells: Cells) -> None:
        is_ticked = bool(cells[key])
        put(entry, key, None if is_ticked == default else str(is_ticked).lower())

    return Group(
        [Column(key, title, "switch", blank=TICKED if default else "", **about)],
        lambda entry: {key: TICKED if is_on(entry, key, default=default) else ""},
        write,
    )


def by_name(lines: Sequence[Cells]) -> dict[str, Cells]:
    """Lines by the cell `name`, without those that have none. Raises ValueError for twins."""
    found: dict[str, Cells] = {}
    for line in (each for each in lines if each["name"]):
        if found.setdefault(line["name"], line) is not line:
            raise ValueError(f"{line['name']} is listed twice. Keep one.")
    return found


def names(key: str, title: str, choices: Mapping[str, str], **about: Any) -> Group:
    """Make the lines for a setting that is a list of names, each picked from `choices`."""

    def read(value: Any) -> list[Cells]:
        return [{"name": name} for name in ([value] if isinstance(value, str) else value or ())]

    line = Column("name", title, "choice", choices={"": "–", **choices})
    column = Column(key, title, "lines", lines=[line], **about)
    return setting(column, read, lambda lines: list(by_name(lines)))
