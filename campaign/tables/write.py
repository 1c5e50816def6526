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

Rows = Iterable[Sequence[Any]]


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


def _workbook(header: Sequence[str], rows: Rows) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for r, row in enumerate([header, *rows]):
            for c, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(r, c, cell)
                elif not _is_gap(cell):
                    sheet.write(r, c, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return content.getvalue()


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write .csv, .tsv or .xlsx, by the file's ending. None and NaN are empty cells."""
    kind = path.suffix.lower()
    if kind == ".xlsx":
        write_file(path, _workbook(header, rows))
    elif kind in (".csv", ".tsv"):
        text = csv_text(header, rows, "," if kind == ".csv" else "\t")
        # Excel takes a file for UTF-8 only if it starts with the mark.
        write_file(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    else:
        raise CampaignError("A table cannot be saved so.", "End it in .csv, .tsv or .xlsx.", path)
