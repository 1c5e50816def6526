"""A grid of cells, before any row is taken for a header."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from campaign import limits
from campaign.errors import CampaignError

Cell = str | float
GAPS = {"", "-", "--", "–", "—", "/", "na", "n/a", "n.a.", "#n/a", "nan", "null", "n.d."}
"""What people write in a cell that has no value, in lower case."""
Span = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a merged range, each as (row, column) from 0."""


class Shown(float):
    """A number with the unit that its workbook shows. It is 4.5 where the screen has 4.5%."""

    unit: str

    def __new__(cls, value: float, unit: str = "") -> Self:
        """The number, which counts as `value` in arithmetic."""
        number = super().__new__(cls, value)
        number.unit = unit
        return number


class Carried(Shown):
    """A number from a merged cell that starts in a row above."""


class Uncalculated(str):
    """A formula with no stored value. Its text is its cell, such as '=C2'."""


@dataclass(frozen=True)
class Sheet:
    """The cells of one sheet. `rows[i]` is line or row i + 1 of the file.

    Rows differ in length, and cells are not stripped. A text file is one sheet with no name, and
    all its cells are strings. `separator` is what split them (" " for runs of blanks), so joining a
    row with it gives the line's text back.
    """

    path: Path
    name: str
    rows: list[list[Cell]]
    separator: str = "\t"
    is_hidden: bool = False
    is_unicode: bool = True
    """If not, it was read as Windows-1252, which garbles other scripts."""
    merged: tuple[Span, ...] = ()
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    struck: frozenset[tuple[int, int]] = frozenset()
    """The filled cells that are struck out, as (row, column) from 0."""
    is_turned: bool = False
    """Whether `rows` are the file's columns."""
    block_start: int = 0
    """How many of the file's rows lie above it, if it is a lower block of a turned sheet."""
    amounts_unit: str = ""
    """The unit of its amounts, if the file had them all under one header."""
    remarks: tuple[str, ...] = ()
    """Sentences for the user on how the file was rearranged."""

    def row_name(self, index: int) -> str:
        """What the file calls the row at `index`: 'row 3', or 'column C' if it is turned."""
        block = f" from row {self.block_start + 1}" if self.block_start else ""
        return f"column {_letters(index)}{block}" if self.is_turned else f"row {index + 1}"

    def place(self, index: int) -> str:
        """Where the row at `index` is, for an error."""
        sheet = f", sheet {self.name}" if self.name else ""
        return f"{self.path}{sheet}, {self.row_name(index)}"


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def fill_down(rows: list[list[Cell]], merged: Iterable[Span]) -> None:
    """Copy a merged cell's value into each row of numbers that it spans, in place."""
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and left < len(rows[top]):
            value = rows[top][left]
            if not isinstance(value, str):
                value = Carried(value, getattr(value, "unit", ""))
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row) and any(isinstance(cell, float) for cell in row):
                    row[left] = value


def cell_text(cell: Cell | None) -> str:
    """A `cell` as text, with no outer blanks. A number has up to 15 digits, and its unit."""
    if cell is None or isinstance(cell, str):
        return (cell or "").strip()
    unit = getattr(cell, "unit", "")
    return f"{cell:.15g}{unit}" if unit in ("", "%") else f"{cell:.15g} {unit}"


def unguarded_text(cell: Cell) -> str:
    """A CSV cell as text, without the apostrophe that keeps a spreadsheet from running it."""
    text = cell_text(cell)
    return re.sub(r"^'(?='*[-=+@])", "", text) if text[:1] == "'" else text


def too_large(path: Path) -> CampaignError:
    """The error for a table that is over the limits on rows, columns or cells."""
    return CampaignError(
        f"The table is over the limit of {limits.TABLE_ROWS:,} rows, "
        f"{limits.TABLE_COLUMNS:,} columns or {limits.WORKBOOK_CELLS:,} cells.",
        "Save only the part you need.",
        path,
    )
