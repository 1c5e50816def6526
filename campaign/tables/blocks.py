"""Blocks of recipes that stand one under another on a sheet, each with names of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, count, pairwise

from campaign import limits
from campaign.errors import CampaignError
from campaign.tables.cells import Cell, Sheet, cell_text
from campaign.tables.header_rows import CORNER, DESCRIPTION, UNITS_TITLE
from campaign.tables.headers import name_key, names_in, split_header
from campaign.tables.numbers import looks_numeric

Key = tuple[str, int]
MOST_BLOCKS = 100
SAMPLES = re.compile(
    r"(?i)(sample|run|recipe|formula|formulation|batch|mix|trial|experiment|name|id|code)"
    r"([ _]?(id|name|no\.?|number|code|#))?"
)
"""What heads the names of the recipes."""


def _filled(cells: list[Cell]) -> list[str]:
    return list(filter(None, map(cell_text, cells)))


def _with_its_titles(rows: list[list[Cell]], head: int) -> int:
    """Where the block starts whose header is at `head`: after the empty row above its titles."""
    start = head
    while _filled(rows[start - 1]) and not any(map(looks_numeric, rows[start - 1])) and start > 1:
        start -= 1
    return head if _filled(rows[start - 1]) else start


def _in_rows(sheet: Sheet, index: int, expected: set[str]) -> list[tuple[Sheet, int]]:
    """A block begins at a row of words that has two of the table's names, and is another header."""
    known = expected | {key for text in _filled(sheet.rows[index]) for key in names_in(text)}
    heads, has_data = [index], False
    for i, row in enumerate(sheet.rows[index + 1 :], index + 1):
        if any(map(looks_numeric, row)):
            has_data = True
        elif has_data and sum(bool(names_in(text) & known) for text in _filled(row)) > 1:
            is_repeat = list(map(cell_text, row)) == list(map(cell_text, sheet.rows[heads[-1]]))
            heads, has_data = (heads, True) if is_repeat else ([*heads, i], False)
    _check_count(sheet, heads)
    starts = [0, *(_with_its_titles(sheet.rows, head) for head in heads[1:]), len(sheet.rows)]
    above: list[list[Cell]] = [[]]
    return [
        (replace(sheet, rows=above * start + sheet.rows[start:end]), head)
        for head, (start, end) in zip(heads, pairwise(starts), strict=True)
    ]


def _in_columns(sheet: Sheet, side: int) -> list[tuple[Sheet, int]]:
    """A block begins at a line that names other recipes, under which a material comes again."""
    names = [name_key(cell_text(cell)) for cell in sheet.rows[side]]
    lines = [
        [t for t in _filled(list(line)) if not _is_description(t)]
        for line in zip(*sheet.rows[side + 1 :], strict=True)
    ]
    with_numbers = [i for i, line in enumerate(lines) if any(map(looks_numeric, line))]
    longest = max(map(len, lines), default=0)
    heads = [i for i, line in enumerate(lines) if 2 * len(line) > longest][:1]
    for i in range(heads[0] + 2, len(lines)) if heads else ():
        line, corner = lines[i], split_header(cell_text(sheet.rows[side][i]))[0]
        is_corner = corner and (CORNER.fullmatch(corner) or SAMPLES.fullmatch(corner))
        is_after_gap = not lines[i - 1] and i not in with_numbers
        if not ((is_corner and names[i] == names[heads[0]]) or is_after_gap):
            continue
        following = {names[j] for j in [j for j in with_numbers if j > i][:3]} - {""}
        are_new = len(set(line)) == len(line) and set(line) - set(lines[heads[-1]])
        if are_new and following.intersection(names[heads[0] + 1 : i]):
            heads.append(i)
    _check_count(sheet, heads)
    return [
        (
            replace(
                sheet,
                rows=[row[start:end] for row in sheet.rows],
                struck=frozenset((r, c - start) for r, c in sheet.struck if start <= c < end),
                block_start=start,
            ),
            side,
        )
        for start, end in pairwise([0, *heads[1:], len(names)])
    ]


def _is_description(text: str) -> bool:
    return bool(UNITS_TITLE.fullmatch(text) or DESCRIPTION.fullmatch(split_header(text)[0]))


def _check_count(sheet: Sheet, heads: list[int]) -> None:
    if len(heads) > MOST_BLOCKS:
        cause = f"The sheet has over {MOST_BLOCKS} blocks, each with a header of its own."
        raise CampaignError(cause, "Give it one header.", sheet.path)


def blocks_of(sheet: Sheet, index: int, expected: set[str]) -> list[tuple[Sheet, int]]:
    """Each block as a sheet of its own, with its header's index. Most sheets are one block.

    `index` is that of one block's header, and `expected` has the keys of likely names.
    """
    if len(sheet.rows) > 2 * limits.IMPORT_ROWS or not expected:
        return [(sheet, index)]
    if sheet.is_turned:
        return _in_columns(sheet, index) if sheet.rows[index + 1 :] else [(sheet, index)]
    return _in_rows(sheet, _first_header(sheet, index, expected), expected)


def _first_header(sheet: Sheet, index: int, expected: set[str]) -> int:
    """The likeliest header may be that of a later block, which has a material more."""
    known = expected | {key for text in _filled(sheet.rows[index]) for key in names_in(text)}
    counts = {
        i: sum(bool(names_in(text) & known) for text in _filled(row))
        for i, row in enumerate(sheet.rows[:index])
        if not any(map(looks_numeric, row))
    }
    for i in (i for i, names in counts.items() if names > 1):
        if first_data := next((j for j in range(i, index) if j not in counts), 0):
            return max((j for j in counts if i <= j < first_data), key=counts.__getitem__)
    return index


def _own_or_last(last: str, own: str) -> str:
    return own or last


def column_keys(header: list[str]) -> list[Key]:
    """What matches a column in another block: its header or the one it continues, and its turn."""
    names = list(accumulate(map(name_key, header), _own_or_last))
    turns = defaultdict[str, Iterator[int]](count)
    return [(name, next(turns[name])) for name in names]


def with_names_column_of(own: list[Key], theirs: list[Key]) -> list[Key]:
    """The keys `theirs`, whose recipes' names join the first block's, whatever heads each."""
    ours, others = ([k for k in keys if SAMPLES.fullmatch(k[0])] for keys in (own, theirs))
    if len(ours) == len(others) == 1:
        return [ours[0] if key in others else key for key in theirs]
    return theirs


def joined_keys(own: list[Key], theirs: list[Key]) -> list[Key]:
    """The columns of two blocks. One that is new stands after its neighbour, and its specimens."""
    keys, place = list(own), 0
    for key in theirs:
        if key not in keys:
            while 0 < place < len(keys) and keys[place][0] == keys[place - 1][0]:
                place += 1
            keys.insert(place, key)
        place = keys.index(key) + 1
    return keys
