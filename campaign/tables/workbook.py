"""An Excel workbook as it is seen on screen.

Calamine gives the values, merged cells and visibility of every format, quickly. It knows nothing
of number formats or formulas, which come from openpyxl (.xlsx) and xlrd (.xls).
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from campaign import limits
from campaign.errors import CampaignError
from campaign.files import read_bytes
from campaign.tables.cells import Carried, Cell, Percent, Sheet, Uncalculated, too_large

Rows = list[list[Cell]]
FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_workbook(path: Path) -> list[Sheet]:
    """Every worksheet of an .xlsx, .xlsm or .xls file, hidden ones included.

    Cells are text or floats, or the Percent, Carried and Uncalculated kinds of those. Raises
    CampaignError if the file is damaged, protected, binary (.xlsb) or too large.
    """
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_bytes(path)
    try:
        archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file := io.BytesIO(content)) else None
        if archive and sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise CampaignError(
                f"Unpacked, the workbook is over the limit of {limits.WORKBOOK_BYTES // 10**6} MB.",
                "Save only the part you need.",
                path,
            )
        if archive and "xl/workbook.bin" in archive.namelist():
            raise CampaignError(
                "In a binary workbook, 4.5% cannot be told from 0.045.", "Save it as .xlsx.", path
            )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        listed = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        sheets = {
            s.name: workbook.get_sheet_by_name(s.name, load_merged_cells=True) for s in listed
        }
        grids = {name: _values(sheet, path) for name, sheet in sheets.items()}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of features that do not bear on values
            if archive:
                _mark_xlsx(content, archive, grids)
            else:
                _mark_xls(content, grids)
        for name, sheet in sheets.items():
            _fill_down(grids[name], sheet.merged_cell_ranges)
    except (CampaignError, KeyboardInterrupt):
        raise
    except BaseException as error:  # the library's panics are not Exceptions
        raise CampaignError(
            "This workbook is damaged, protected or not a workbook.",
            "Open it in a spreadsheet program and save it again as .xlsx or .csv.",
            path,
        ) from error
    hidden = {each.name for each in listed if each.visible != SheetVisibleEnum.Visible}
    return [Sheet(path, name, rows, is_hidden=name in hidden) for name, rows in grids.items()]


def _values(sheet: Any, path: Path) -> Rows:
    last_row, last_column = sheet.end or (0, 0)
    if last_column >= limits.TABLE_COLUMNS or last_row * last_column > limits.WORKBOOK_CELLS:
        raise too_large(path)
    # An error such as #REF! stays text, so that it is never taken for an empty cell.
    return [
        [float(v) if type(v) in (float, int) else str(getattr(v, "value", v)) for v in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]


def _shows_percent(number_format: str | None) -> bool:
    """A per cent sign in quotes, or after a backslash, is only printed and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format or "")


def _as_shown(value: Cell, number_format: str | None) -> Cell:
    is_percent = isinstance(value, float) and _shows_percent(number_format)
    return Percent(f"{100 * float(value):.15g}") if is_percent else value


def _xlsx_cells(
    content: bytes, grids: dict[str, Rows], *, stored: bool
) -> Iterator[tuple[Rows, Any]]:
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=stored)
    for name, rows in grids.items():
        workbook[name].reset_dimensions()  # some programs state them wrongly
        for row in workbook[name].iter_rows(max_row=limits.TABLE_ROWS):
            yield from ((rows, cell) for cell in row if hasattr(cell, "column"))


def _mark_xlsx(content: bytes, archive: zipfile.ZipFile, grids: dict[str, Rows]) -> None:
    """Mark the Percent and Uncalculated cells of `grids`, in place.

    That takes a slow second reading, so it is done only if there are such formats or formulas.
    """
    parts = {name: archive.read(name) for name in archive.namelist() if name.endswith(".xml")}
    styles = b"".join(xml for name, xml in parts.items() if name.endswith("styles.xml"))
    has_percent = b"%" in styles or re.search(rb'numFmtId="(9|10)"', styles)
    if not (has_percent or any(FORMULA.search(x) for n, x in parts.items() if "worksheets/" in n)):
        return
    # A program that cannot calculate stores nothing or 0, and asks Excel to do it on opening.
    never_calculated = any(RECALCULATE.search(x) for n, x in parts.items() if "workbook" in n)
    blank: dict[tuple[int, str], Any] = {}
    for rows, cell in _xlsx_cells(content, grids, stored=False):
        row = rows[cell.row - 1] if cell.row <= len(rows) else []
        value = row[cell.column - 1] if cell.column <= len(row) else ""
        if cell.data_type == "f" and (value == "" or (value == 0 and never_calculated)):
            blank[id(rows), cell.coordinate] = rows, cell
        elif value != "":
            row[cell.column - 1] = _as_shown(value, cell.number_format)
    if not blank:
        return
    for rows, cell in _xlsx_cells(content, grids, stored=True):
        if cell.data_type in ("s", "str"):  # its stored result is an empty text
            blank.pop((id(rows), cell.coordinate), None)
    for rows, cell in blank.values():
        rows += [[] for _ in range(cell.row - len(rows))]
        rows[cell.row - 1] += [""] * (cell.column - len(rows[cell.row - 1]))
        rows[cell.row - 1][cell.column - 1] = Uncalculated(f"={cell.coordinate}")


def _mark_xls(content: bytes, grids: dict[str, Rows]) -> None:
    """Mark the Percent cells of `grids`, in place."""
    from xlrd import open_workbook

    workbook = open_workbook(
        file_contents=content,
        formatting_info=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    formats = [
        getattr(workbook.format_map.get(xf.format_key), "format_str", "") for xf in workbook.xf_list
    ]
    for name, rows in grids.items():
        sheet = workbook.sheet_by_name(name)
        for r, row in enumerate(rows[: sheet.nrows]):
            for c, value in enumerate(row[: sheet.row_len(r)]):
                row[c] = _as_shown(value, formats[sheet.cell_xf_index(r, c)])


def _fill_down(rows: Rows, merged: Iterable[Any]) -> None:
    """Copy a merged cell's value into each row of numbers that it spans."""
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and left < len(rows[top]):
            value = rows[top][left]
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row) and any(isinstance(cell, float) for cell in row):
                    row[left] = value if isinstance(value, str) else Carried.of(value)
