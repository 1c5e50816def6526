"""A grid of cells, before any row is taken for a header."""

import re
from dataclasses import dataclass
from pathlib import Path

from campaign import limits
from campaign.errors import CampaignError

Cell = str | float


class Percent(float):
    """A number that its workbook shows as per cent. It is 4.5 where the screen has 4.5%."""


class Carried(float):
    """A number from a merged cell that starts in a row above."""

    @staticmethod
    def of(value: float) -> "Carried":
        """The value marked as carried down. If it is a Percent, it stays one."""
        return _CarriedPercent(value) if isinstance(value, Percent) else Carried(value)


class _CarriedPercent(Carried, Percent):
    pass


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

    def place(self, index: int) -> str:
        """Where `rows[index]` is, for an error."""
        sheet = f", sheet {self.name}" if self.name else ""
        return f"{self.path}{sheet}, row {index + 1}"


def cell_text(cell: Cell) -> str:
    """A cell as text without outer blanks. A number has up to 15 digits, and a Percent its sign."""
    if isinstance(cell, str):
        return cell.strip()
    return f"{cell:.15g}%" if isinstance(cell, Percent) else f"{cell:.15g}"


def unguarded_text(cell: Cell) -> str:
    """A CSV cell as text, without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?='*[-=+@])", "", cell_text(cell))


def too_large(path: Path) -> CampaignError:
    """The error for a table that is over the limits on rows, columns or cells."""
    return CampaignError(
        f"The table is over the limit of {limits.TABLE_ROWS:,} rows, "
        f"{limits.TABLE_COLUMNS:,} columns or {limits.WORKBOOK_CELLS:,} cells.",
        "Save only the part you need.",
        path,
    )
