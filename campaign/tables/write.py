"""Tables out, with text kept as text in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from campaign.errors import CampaignError
from campaign.files import write_file
from campaign.terminal import warn

Rows = Iterable[Sequence[Any]]
EXCEL_CELL_CHARACTERS = 32_767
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


def _workbook(header: Sequence[str], rows: Rows) -> tuple[bytes, list[str]]:
    """The content of an .xlsx file, and the places of the cells whose text was cut."""
    from xlsxwriter import Workbook

    content, cut = io.BytesIO(), []
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for r, row in enumerate([header, *rows]):
            for c, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(r, c, fitted := _fitted_to_a_cell(cell))
                    if fitted != cell:
                        cut.append(f"{header[c]} in row {r + 1}")
                elif not _is_gap(cell):
                    sheet.write(r, c, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return content.getvalue(), cut


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write .csv, .tsv or .xlsx, by the file's ending. None and NaN are empty cells.

    Text that is too long for an Excel cell is cut, with a mark in the cell and a warning.
    """
    kind = path.suffix.lower()
    if kind == ".xlsx":
        content, cut = _workbook(header, rows)
        write_file(path, content)
        if cut:
            more = f" and {len(cut) - 5} more" if len(cut) > 5 else ""
            warn(
                f"{path.name}: an Excel cell holds {EXCEL_CELL_CHARACTERS:,} characters, so these "
                f"were cut: {', '.join(cut[:5])}{more}. A .csv file keeps them whole."
            )
    elif kind in (".csv", ".tsv"):
        text = csv_text(header, rows, "," if kind == ".csv" else "\t")
        # Excel takes a file for UTF-8 only if it starts with the mark.
        write_file(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    else:
        raise CampaignError("A table cannot be saved so.", "End it in .csv, .tsv or .xlsx.", path)
