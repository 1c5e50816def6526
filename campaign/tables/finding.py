"""Finding the table in a file: which sheet it is on, and which row is its header."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from campaign.errors import CampaignError, choices_hint
from campaign.tables.cells import Cell, Sheet, cell_text, unguarded_text
from campaign.tables.headers import name_key
from campaign.tables.numbers import looks_numeric
from campaign.tables.sheets import read_sheets
from campaign.tables.table import SAVE_AS_UTF_8, Table

HEADER_ROWS = 100
"""The header is looked for among this many filled rows."""
# No western language has three such letters in a row; another script read as Windows-1252 does.
GARBLED = re.compile(r"[^\x00-\x7f\xa0]{3}")


def _header_score(row: list[Cell], expected: set[str]) -> tuple[int, int]:
    """How many of the expected names a row has, and how many of its cells are words."""
    texts = [text for text in map(unguarded_text, row) if text]
    words = sum(not looks_numeric(text) for text in texts)
    named = {
        name_key(text[: gap.start()])
        for text in texts
        for gap in re.finditer(r"[\s_/,(\[（%°℃]|$", text[:300])
    }
    return len(named & expected), words


def _find_header(sheet: Sheet, expected: set[str]) -> tuple[int, int] | None:
    """The index of the sheet's header row, and how many expected names that has."""
    filled = (i for i, row in enumerate(sheet.rows) if any(map(cell_text, row)))
    scores = {i: _header_score(sheet.rows[i], expected) for i in islice(filled, HEADER_ROWS)}
    if not scores:
        return None
    # The first row with the most expected names, unless it is a one-cell title.
    widest = max(words for _, words in scores.values())
    index = max(scores, key=lambda i: (scores[i][0], 2 * scores[i][1] > widest))
    return index, scores[index][0]


def _check_legible(sheet: Sheet) -> None:
    if sheet.is_unicode:
        return
    for index, row in enumerate(sheet.rows):
        if found := GARBLED.search(" ".join(map(cell_text, row))):
            cause = f"The file is not in UTF-8, and some of its text is garbled ('{found[0]}')."
            raise CampaignError(cause, SAVE_AS_UTF_8, sheet.place(index))


def read_table(
    path: Path, expect: Iterable[str] = (), sheet: str | None = None, labels: Iterable[str] = ()
) -> Table:
    """The table in a CSV, TSV or Excel file. Titles above the header and empty rows are skipped.

    `expect` names columns that it may have: they show which row, and which sheet, is the header. A
    hidden sheet is read only if `sheet` names it. A row that starts with a word such as Total is
    skipped, unless that is one of `labels`. Raises CampaignError if there is no table, or several.
    """
    expected, every = set(map(name_key, expect)), read_sheets(path, hidden=True)
    if sheet is None:
        sheets = [each for each in every if not each.is_hidden]
    elif not (sheets := [each for each in every if name_key(each.name) == name_key(sheet)]):
        names = (each.name for each in every)
        raise CampaignError(f"No sheet is named '{sheet}'.", choices_hint(sheet, names), path)
    found = [(each, *header) for each in sheets if (header := _find_header(each, expected))]
    if not found:
        raise CampaignError("The table is empty.", "It needs a header row and data.", path)
    enough = min(2, max(names for *_, names in found))
    if len(likely := [entry for entry in found if entry[2] >= enough]) > 1:
        raise CampaignError(
            f"Several sheets could hold the table: {', '.join(s.name for s, *_ in likely)}.",
            "Name one at a time with --sheet, where offered, or save it as a file of its own.",
            path,
        )
    chosen, index, _ = likely[0]
    _check_legible(chosen)
    table = Table(chosen, index, labels)
    others = (each for each in every if each is not chosen and each.rows and sheet is None)
    table.other_sheets = [f"{s.name} (hidden)" if s.is_hidden else s.name for s in others]
    return table
