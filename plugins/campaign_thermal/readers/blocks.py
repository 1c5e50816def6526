"""Find the tables of numbers in a sheet, each with its header and the text above it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest

from campaign.plugin import CampaignError
from campaign.plugin.tables import SPREAD_WORDS, SUMMARY_WORDS, Cell, Sheet, cell_text, name_key
from campaign_thermal.readers.signals import BY_UNIT_ALONE, recognise

# Looser than a valid number, so that a mangled one is refused by its row and not skipped as text.
NUMBERISH = re.compile(r"\s*(?:[-+−–]?[.,]?\d[\d.,'\s]*(?:[eE][-+−]?\d*|-)?|\(\d+[.,][\d.,]+\))\s*")
ONLY_NUMBERS = re.compile(r"[-+\s.,]*\d[-+\d\s.,eE]*")
SUMMARY_STARTS = (*SUMMARY_WORDS, *SPREAD_WORDS, "standarddev")  # as in "Mean value"
LONGEST_NAME = 6  # words
HEADER_ROWS = 3
MOST_TABLES = 2_000
MOST_TEXT_LINES = 5_000  # kept from one stretch of text
BLANK, TEXT, NUMBERS = range(3)


@dataclass
class Block:
    """One table of numbers in a sheet, with a header for each column."""

    sheet: Sheet
    headers: list[str]
    rows: list[int]  # positions in `sheet.rows`
    text_above: list[int]  # back to the previous block, header included

    @property
    def title(self) -> str:
        """The lines of text between the previous table and this one, its header included."""
        return text_of(self.sheet, self.text_above)

    def cells(self, column: int) -> list[Cell]:
        """One column's cell in each row; an empty string where the row is too short."""
        rows = self.sheet.rows
        return [rows[i][column] if column < len(rows[i]) else "" for i in self.rows]

    def place(self, position: int) -> str:
        """The file and row, for a message, of the block's row at this position."""
        return self.sheet.place(self.rows[position])


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number or looks meant as one, even if it is mangled."""
    return not isinstance(cell, str) or bool(NUMBERISH.fullmatch(cell))


def text_of(sheet: Sheet, rows: Iterable[int]) -> str:
    """Rows as lines of text again, without their empty cells."""
    lines = (sheet.separator.join(filter(None, map(cell_text, sheet.rows[i]))) for i in rows)
    return "\n".join(line[:300] for line in lines)


def find_blocks(sheet: Sheet) -> tuple[list[Block], list[int]]:
    """A sheet's tables of numbers, and the positions of its rows of text.

    Raises CampaignError for more than `MOST_TABLES` tables.
    """
    blocks: list[Block] = []
    text: list[int] = []
    above: list[int] = []
    for kind, rows in _stretches(sheet):
        if kind == TEXT:
            above = rows[-MOST_TEXT_LINES:]
            text += above
            continue
        headers, recognised = _headers(sheet, above, len(sheet.rows[rows[0]]))
        if not recognised and blocks and _is_continued_at(blocks[-1], rows[0]):
            # A step's title is skipped; a damaged row of numbers is kept, to be refused.
            blocks[-1].rows += [i for i in above if any(map(is_number, sheet.rows[i][:2]))] + rows
        else:
            blocks.append(Block(sheet, headers, rows, above))
        if len(blocks) > MOST_TABLES:
            raise CampaignError(
                f"The file is over the limit of {MOST_TABLES:,} separate tables.",
                "Export fewer results at a time.",
                sheet.path,
            )
    for block in blocks:
        _drop_summary(block)
    return blocks, text


def _drop_summary(block: Block) -> None:
    """Remove the means and totals that a spreadsheet's user added under the table."""
    while len(block.rows) > 1:
        cells = map(cell_text, block.sheet.rows[block.rows[-1]])
        if not name_key(next(filter(None, cells), "")).startswith(SUMMARY_STARTS):
            return
        block.rows.pop()


def _stretches(sheet: Sheet) -> Iterator[tuple[int, list[int]]]:
    """Each unbroken stretch of TEXT or of NUMBERS, with its rows. Blank rows are passed over."""
    if sheet.name:
        kinds = [_kind_of_row(row) for row in sheet.rows]
    else:  # every cell is text, and one match a row is several times faster than one a cell
        whole, join = ONLY_NUMBERS.fullmatch, " ".join
        kinds = [NUMBERS if whole(join(row)) else _kind_of_row(row) for row in sheet.rows]  # type: ignore[arg-type]
    filled = (i for i, kind in enumerate(kinds) if kind != BLANK)
    return ((kind, list(rows)) for kind, rows in groupby(filled, kinds.__getitem__))


def _kind_of_row(row: list[Cell]) -> int:
    filled = [cell for cell in row if not isinstance(cell, str) or cell.strip()]
    if not filled:
        return BLANK
    numbers = sum(map(is_number, filled))
    labelled = isinstance(filled[0], str) and filled[0].rstrip().endswith(":")
    return NUMBERS if numbers >= min(2, len(filled)) and not labelled else TEXT


def _is_continued_at(block: Block, row: int) -> bool:
    """Whether this row has its numbers in the same columns as the block, and so goes on with it."""

    def shape(index: int) -> list[int]:
        return [column for column, cell in enumerate(block.sheet.rows[index]) if is_number(cell)]

    is_data = len(block.rows) > HEADER_ROWS or any(map(recognise, block.headers))
    return is_data and shape(row) in (shape(block.rows[0]), shape(block.rows[-1]))


def _headers(sheet: Sheet, above: list[int], width: int) -> tuple[list[str], bool]:
    """Each column's header, and whether two or more of them name a signal.

    The last one to three rows of text are joined down each column, in the way that names most
    signals.
    """
    best: list[str] = []
    best_score = (-1, 0)
    for count in range(1, min(HEADER_ROWS, len(above)) + 1):
        rows = [[cell_text(cell) for cell in sheet.rows[i]] for i in above[-count:]]
        if sheet.separator == " ":
            for row, words in enumerate(rows):
                rows[row] = _aligned(words, width, rows[row - 1] if row else [])
        headers = [_joined(cells) for cells in zip_longest(*rows, fillvalue="")]
        found = {h.signal: h for h in map(recognise, headers[::-1]) if h}.values()
        with_unit = sum(1 for heading in found if heading.unit)
        by_name = sum(1 for heading in found if heading.rank < BY_UNIT_ALONE)
        score = (len(found), with_unit + by_name)
        if score > best_score:
            best, best_score = headers, score
    return best, best_score[0] >= 2


def _joined(cells: Iterable[str]) -> str:
    """A column's header cells from the top down, up to the one that completes name and unit."""
    header = ""
    for cell in filter(None, cells):
        if (heading := recognise(header)) and heading.unit and heading.rank < BY_UNIT_ALONE:
            break
        header = f"{header} {cell}".strip()
    return header


def _aligned(words: list[str], width: int, above: list[str]) -> list[str]:
    """One cell for each column, from the words of a header row in a file separated by blanks.

    Blanks also split names into words, and hide empty cells. `above` is the header row before it.
    """
    words = [word for word in words[:200] if word != "#"]
    if len(words) > width:
        names = _names(words)
        return names if len(names) == width else []
    # A row of units has gaps where a column has none: each goes to the next name that it suits.
    cells, waiting = [], list(words)
    for name in above:
        heading = recognise(f"{name} {waiting[0]}") if waiting else None
        suits = heading and heading.unit and heading.rank < BY_UNIT_ALONE
        cells.append(waiting.pop(0) if suits else "")
    if len(above) == width and not waiting:
        return cells
    bare = [i for i, name in enumerate(above) if (h := recognise(name)) and h.signal == "tan_delta"]
    if len(words) + len(bare) <= width:  # some units are unknown, but tan δ has none
        words = [""] * (width - len(words) - len(bare)) + words
        for column in bare:
            words.insert(column, "")
    return [""] * (width - len(words)) + words


def _names(words: list[str]) -> list[str]:
    """Words joined into column names: the longest that is known, or else up to the next unit."""

    def known(start: int) -> int:
        stops = range(min(len(words), start + LONGEST_NAME), start, -1)
        headings = ((stop, recognise(" ".join(words[start:stop]))) for stop in stops)
        return next((stop for stop, h in headings if h and h.rank < BY_UNIT_ALONE), 0)

    names, start = [], 0
    while start < len(words):
        stop = known(start)
        if not stop:
            stop = start + 1
            while stop < len(words) and words[stop - 1][-1] not in ")]" and not known(stop):
                stop += 1
        names.append(" ".join(words[start:stop]))
        start = stop
    return names
