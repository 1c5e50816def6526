"""Tables out, with text kept as text in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from campaign.errors import CampaignError
from campaign.files import write_file
from campaign.terminal import warn

Rows = Iterable[Sequence[Any]]
EXCEL_CELL_CHARACTERS, EXCEL_ROWS = 32_767, 1_048_576
SAMPLED_ROWS = 500  # for a column's width and decimals
WIDEST_COLUMN = 45  # characters
WORDS_STYLE = {"indent": 1}  # clear of the numbers on their left
HEADER_STYLE = {"bold": True, "text_wrap": True, "bottom": 1, "bg_color": "#E8EEF4"}
_CUT_MARK = " [Cut here: an Excel cell holds no more. A CSV file has the whole text.]"


def _is_gap(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and not math.isfinite(cell))


def _guarded(cell: Any) -> Any:
    """A cell for a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(cell, str) and re.match(r"'*[-=+@]", cell.strip()):
        return "'" + cell.strip()
    return "" if _is_gap(cell) else cell


def csv_text(header: Sequence[str], rows: Rows, separator: str = ",") -> str:
    """A table as CSV text. None and NaN are empty cells, and text cannot become a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_guarded, row) for row in [header, *rows])
    return text.getvalue()


def _fitted_to_a_cell(text: str) -> str:
    """The text, cut and marked if it is too long for Excel, which counts units of UTF-16."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * EXCEL_CELL_CHARACTERS:
        return text
    room = EXCEL_CELL_CHARACTERS - len(_CUT_MARK)
    return units[: 2 * room].decode("utf-16-le", "ignore") + _CUT_MARK


@dataclass(frozen=True)
class Worksheet:
    """One sheet of a workbook, whose header and first `frozen_columns` stay in view.

    A `title` stands above the header. The numbers of a column, or with `is_turned` of a row, show
    the same decimals: those in `decimals`, by its position, or else about four digits' worth.
    """

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""
    frozen_columns: int = 0
    decimals: Mapping[int, int] = field(default_factory=dict)
    is_turned: bool = False


def _number_format(cells: Iterable[Any], decimals: int | None) -> str:
    """A format with four digits of the median and two of the least, but no needless zeros."""
    sizes = sorted(abs(c) for c in cells if isinstance(c, float | int) and c and not _is_gap(c))
    if decimals is None and sizes:
        median, least = (math.floor(math.log10(sizes[i])) for i in (len(sizes) // 2, 0))
        if not -5 < median < 9:
            return "0.000E+00"
        most = max(0, 3 - median, min(1 - least, 5 - median))
        exact = (n for n in range(most) if all(round(s, n) == round(s, most) for s in sizes))
        decimals = next(exact, most)
    return f"{0:.{decimals or 0}f}"


def _width(header: str, cells: Iterable[Any]) -> int:
    """A column's width in characters. Its header may take two lines between margins."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell or "") for cell in cells)
    widest = max(map(len, [*texts, *header.split(), header[::2]]))
    return min(max(widest + 3, 8), WIDEST_COLUMN)


def _write_sheet(workbook: Any, sheet: Worksheet) -> list[str]:
    """Add the sheet to an XlsxWriter workbook. Returns the places where a text was cut."""
    page, top, cut = workbook.add_worksheet(sheet.name), int(bool(sheet.title)), []
    style = cache(lambda code: workbook.add_format({"num_format": code, "align": "right"}))
    sample = sheet.rows[:: len(sheet.rows) // SAMPLED_ROWS + 1]
    columns = list(zip_longest(sheet.header, *sample))
    styles = [
        style(_number_format(cells, sheet.decimals.get(position)))
        for position, cells in enumerate(sheet.rows if sheet.is_turned else columns)
    ]
    has_figures = [any(isinstance(cell, float | int | date) for cell in each) for each in columns]
    for c, (header, *cells) in enumerate(columns):
        look = HEADER_STYLE | ({"align": "right"} if has_figures[c] else WORDS_STYLE)
        page.set_column(c, c, _width(header, cells))
        page.write_string(top, c, header, workbook.add_format(look))
    words = workbook.add_format(WORDS_STYLE)
    for r, row in enumerate(sheet.rows, top + 1):
        for c, cell in enumerate(row):
            if _is_gap(cell) or cell == "":
                continue
            figures = styles[r - top - 1 if sheet.is_turned else c]
            if isinstance(cell, str):
                fitted = _fitted_to_a_cell(cell)
                page.write_string(r, c, fitted, figures if has_figures[c] else words)
                if fitted != cell:
                    cut.append(f"{sheet.header[c]} in row {r + 1}")
            elif isinstance(cell, date):
                page.write_datetime(r, c, cell, style("yyyy-mm-dd"))
            elif isinstance(cell, bool):
                page.write_boolean(r, c, cell)
            else:
                page.write_number(r, c, cell, figures)
    if sheet.title:
        page.write_string(0, 0, sheet.title, workbook.add_format({"italic": True}))
    page.set_row(top, 32)
    page.freeze_panes(top + 1, sheet.frozen_columns)
    page.set_landscape()
    page.repeat_rows(top)
    return cut


def write_workbook(path: Path, sheets: Sequence[Worksheet]) -> None:
    """Write an .xlsx file. Numbers keep all their digits, whatever they show.

    Text that is too long for a cell is cut, with a mark in the cell and a warning.
    """
    from xlsxwriter import Workbook

    if max(len(sheet.rows) for sheet in sheets) > EXCEL_ROWS - 2:
        raise CampaignError("There are more rows than Excel holds.", "End it in .csv.", path)
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as workbook:
        cut = [place for sheet in sheets for place in _write_sheet(workbook, sheet)]
    write_file(path, content.getvalue())
    if cut:
        more = f" and {len(cut) - 5} more" if len(cut) > 5 else ""
        warn(
            f"{path.name}: an Excel cell holds {EXCEL_CELL_CHARACTERS:,} characters, so these "
            f"were cut: {', '.join(cut[:5])}{more}. A .csv file keeps them whole."
        )


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write a table, in which text stays text for a spreadsheet.

    Args:
        path: A .csv, .tsv or .xlsx file.
        header: A title for each column.
        rows: Their cells. None and NaN are empty.

    Raises:
        CampaignError: For another ending, or if `write_file` refuses.
    """
    kind = path.suffix.lower()
    if kind == ".xlsx":
        write_workbook(path, [Worksheet("Sheet1", header, list(rows))])
    elif kind in (".csv", ".tsv"):
        text = csv_text(header, rows, "," if kind == ".csv" else "\t")
        # Excel takes a file for UTF-8 only if it starts with the mark.
        write_file(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    else:
        raise CampaignError("A table cannot be saved so.", "End it in .csv, .tsv or .xlsx.", path)
