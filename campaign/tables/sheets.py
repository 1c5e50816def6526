"""A file as grids of cells, before any row is taken for a header."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from campaign import limits
from campaign.errors import CampaignError
from campaign.files import read_bytes, read_text
from campaign.tables.numbers import looks_numeric

Cell = str | float
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls")
SEPARATORS = "\t;|,"
END = "\0"


class Carried(float):
    """A number from a merged cell that starts in a row above."""


@dataclass(frozen=True)
class Sheet:
    """`rows[i]` is line or row i + 1 of the file. Rows differ in length; cells are not stripped.

    A text file is one sheet with no name, and all its cells are strings. `separator` is what
    split them (" " for runs of blanks), so joining a row with it gives the line's text back.
    """

    path: Path
    name: str
    rows: list[list[Cell]]
    separator: str = "\t"

    def place(self, index: int) -> str:
        """Where `rows[index]` is, for an error."""
        sheet = f", sheet {self.name}" if self.name else ""
        return f"{self.path}{sheet}, row {index + 1}"


def cell_text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def read_sheets(path: Path) -> list[Sheet]:
    return list(_workbook(path)) if path.suffix.lower() in WORKBOOKS else [_text(path)]


def _too_large(path: Path) -> CampaignError:
    return CampaignError(
        f"The table is over the limit of {limits.TABLE_ROWS:,} rows, "
        f"{limits.TABLE_COLUMNS:,} columns or {limits.WORKBOOK_CELLS:,} cells.",
        "Save only the part you need.",
        path,
    )


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines and leaves the most digits in clean numbers."""
    filled = [line for line in lines if line and not line.isspace()]
    sample = [line[:2000] for line in filled[:: len(filled) // 150 + 1]]

    def score(rows: list[list[str]]) -> tuple[int, int]:
        split = [row for row in rows if len(row) > 1]
        return sum(len(c.strip()) for row in split for c in row if looks_numeric(c)), len(split)

    scores = {
        mark: score([next(csv.reader([line], delimiter=mark)) for line in sample])
        for mark in SEPARATORS
    }
    most_lines = max(count for _, count in scores.values())
    best = max((m for m in SEPARATORS if 2 * scores[m][1] >= most_lines), key=scores.__getitem__)
    digits = score([line.split() for line in sample])[0]
    mostly_numbers = 3 * digits > sum(len("".join(line.split())) for line in sample)
    return " " if mostly_numbers and digits > 1.1 * scores[best][0] else best


def _text(path: Path) -> Sheet:
    text = read_text(path)
    if text.count("\n") > limits.TABLE_ROWS:
        raise _too_large(path)
    lines = text.split("\n")
    separator = _separator(lines)
    if text.count(separator) > limits.WORKBOOK_CELLS and separator != " ":
        raise _too_large(path)
    if separator == " ":
        rows = [line.split(maxsplit=limits.TABLE_COLUMNS) for line in lines]
    elif '"' not in text:
        rows = [line.split(separator, limits.TABLE_COLUMNS) for line in lines]
    else:
        rows = _quoted_rows(path, lines, separator)
    if max(map(len, rows)) > limits.TABLE_COLUMNS:
        raise _too_large(path)
    return Sheet(path, "", cast(list[list[Cell]], rows), separator)


def _quoted_rows(path: Path, lines: list[str], separator: str) -> list[list[str]]:
    # A quote left open swallows the rest of the file, and with it the END mark.
    source = (line + "\n" for line in [*lines, END])
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            if row == [END]:
                return rows
            if row and END in row[-1]:
                break
            rows.append(row)
            if reader.line_num > len(rows):  # a cell with line breaks: keep rows and lines in step
                rows += [[]] * (reader.line_num - len(rows))
    except csv.Error:
        pass
    raise CampaignError(
        'A quotation mark (") opens a cell and never closes.',
        "Close it or remove it.",
        f"{path}, row {len(rows) + 1}",
    )


def _workbook(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook

    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
            if unpacked > limits.WORKBOOK_BYTES:
                raise _too_large(path)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            last_row, last_column = sheet.end or (0, 0)
            if (
                last_column >= limits.TABLE_COLUMNS
                or last_row * last_column > limits.WORKBOOK_CELLS
            ):
                raise _too_large(path)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[_cell(value) for value in row] for row in values]
            _fill_down(rows, sheet.merged_cell_ranges)
            yield Sheet(path, name, rows)
    except (CampaignError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # the library's panics are not Exceptions
        raise CampaignError(
            "This workbook is damaged, protected or not a workbook.",
            "Open it in a spreadsheet program and save it again as .xlsx or .csv.",
            path,
        ) from error


def _cell(value: Any) -> Cell:
    """An error such as #REF! stays text, so that it is never taken for an empty cell."""
    return float(value) if type(value) in (float, int) else str(getattr(value, "value", value))


def _fill_down(rows: list[list[Cell]], merged: Iterable[Any]) -> None:
    """A merged cell holds for each row of numbers that it spans."""
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and left < len(rows[top]):
            value = rows[top][left]
            for row in rows[top + 1 : bottom + 1]:
                if any(isinstance(cell, float) for cell in row):
                    row[left] = value if isinstance(value, str) else Carried(value)
