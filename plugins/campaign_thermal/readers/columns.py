"""Choose a block's column for each signal, and read it as numbers in the signal's own unit."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy, choices_hint
from campaign.plugin.tables import (
    GAPS,
    Cell,
    cell_text,
    decimal_mark,
    name_key,
    parse_number,
    split_unit,
)
from campaign_thermal.readers.blocks import Block, is_number
from campaign_thermal.readers.names import NAMES
from campaign_thermal.readers.signals import (
    BY_UNIT_ALONE,
    GAP,
    UNITS,
    Heading,
    recognise,
    unit_at_end,
    unit_key,
)
from campaign_thermal.run import Floats

SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
MISSING = GAPS | SPREADSHEET_ERRORS | {"---", "inf", "-inf", "invalid", "invalid point"}
CLOCK = re.compile(r"\s*(\d{1,4}):(\d\d):(\d\d(?:[.,]\d+)?)\s*")
LARGEST = 1e18
CHOSEN_BY_USER = -1
AXES = ("time", "temperature")
CLOCK_RANK = 5  # a time of day is coarser than a column of seconds


@dataclass(frozen=True)
class Column:
    """A block's column that holds a known signal. `index` counts from 0."""

    index: int
    header: str
    heading: Heading
    suffix: str = ""  # the unit, where it is typed after every number


def assignments(option: str, typed: Sequence[str]) -> dict[str, str]:
    """The values of the `option` 'column' or 'unit', typed like 'time=min', by signal.

    Commas may part several in one text. Raises CampaignError for any other form, and for a signal
    that does not exist.
    """
    signals = {name_key(signal): signal for signal in NAMES}
    chosen = {}
    for text in (each for line in typed for each in re.split(r",\s*(?=\w+ ?=|$)", line) if each):
        name, _, value = text.partition("=")
        if not value.strip():
            example = "temperature=2" if option == "column" else "time=min"
            hint = Message(Remedy(option, example=example), ".")
            raise CampaignError(f"'{text[:40]}' is not SIGNAL=VALUE.", hint, field=option)
        if name_key(name) not in signals:
            hint = Message(choices_hint(name, NAMES))
            raise CampaignError(f"'{name[:40]}' is not a signal.", hint, field=option)
        chosen[signals[name_key(name)]] = value.strip()
    return chosen


def columns_of(block: Block, named: Mapping[str, str]) -> list[Column]:
    """Every column that holds a known signal.

    `named` maps signals to the header or position that the user gave. Such a column replaces any
    other for its signal.
    """
    chosen = [column for item in named.items() if (column := _named_column(block, *item))]
    taken = {column.index for column in chosen}
    sample = replace(block, rows=block.rows[:: len(block.rows) // 50 + 1])
    found: list[Column] = []
    since_gap = 0
    for index in _own_indices(block.headers, min(taken, default=None)):
        header, cells = block.headers[index], sample.cells(index)
        has_numbers = any(map(is_number, cells))
        if not header and not has_numbers:
            since_gap = len(found)
        heading = recognise(header)
        if not heading or heading.signal in named or index in taken:
            continue
        # After an empty column, a signal under another name starts the user's own side table.
        before = {c.header for c in found[:since_gap] if c.heading.signal == heading.signal}
        if before and header not in before:
            return chosen + found[:since_gap]
        if heading.signal == "time" and CLOCK.fullmatch(cell_text(cells[0])):
            found.append(Column(index, header, Heading("time", "s", CLOCK_RANK)))
        elif (suffix := split_unit(cell_text(cells[0]))[1]) and _is_unit_of(heading, suffix):
            found.append(Column(index, header, replace(heading, unit=suffix), suffix))
        elif has_numbers or any(map(is_number, block.cells(index))):
            found.append(Column(index, header, heading))
    return chosen + found


def _is_unit_of(heading: Heading, unit: str) -> bool:
    key = unit_key(unit)
    return key in UNITS[heading.signal] and (not heading.unit or unit_key(heading.unit) == key)


def _own_indices(headers: Sequence[str], named: int | None) -> list[int]:
    """The columns to consider: all, or with samples side by side only one sample's.

    That sample is the one with the `named` column. Columns that the samples share are included.
    """
    if named is None or named >= len(headers):
        return list(range(len(headers)))
    own: dict[str, int] = {}
    group: set[str] = set()
    for index, header in enumerate(headers):
        if header and header in group:
            if index > named:
                break
            group = set()
        group.add(header)
        own[header] = index
    return sorted(own.values())


def _named_column(block: Block, signal: str, name: str) -> Column | None:
    """The column that `--column SIGNAL=NAME` means, by header or position; None if absent."""
    headers = block.headers + [""] * (len(block.sheet.rows[block.rows[0]]) - len(block.headers))
    matches = [i for i, header in enumerate(headers) if name_key(header) == name_key(name)]
    if name.isdecimal():
        matches = [i for i in range(len(headers)) if str(i + 1) == name]
    matches = matches or [
        i
        for i, header in enumerate(headers)
        if name_key(name) in (name_key(header[: gap.start()]) for gap in GAP.finditer(header))
    ]
    if not matches:
        return None
    header = headers[matches[0]]
    return Column(matches[0], header, Heading(signal, unit_at_end(header, signal), CHOSEN_BY_USER))


def one_each(block: Block, columns: Sequence[Column], wanted: Collection[str]) -> dict[str, Column]:
    """The best column for each wanted signal that the block has.

    Raises CampaignError if two columns are equally good and differ.
    """
    best: dict[str, Column] = {}
    rivals = []
    for column in sorted(columns, key=lambda column: _preference(column.heading)):
        if column.heading.signal not in wanted:
            continue
        rival = best.setdefault(column.heading.signal, column)
        if (
            rival is not column
            and _preference(rival.heading) == _preference(column.heading)
            and unit_key(rival.heading.unit) == unit_key(column.heading.unit)
            and block.cells(rival.index) != block.cells(column.index)
            and not axis_columns(block, rival)
        ):
            rivals.append((rival, column))
    if rivals:
        # Naming a sample's measured signal also settles its time and temperature.
        one, other = min(rivals, key=lambda pair: pair[0].heading.signal in AXES)
        signal = one.heading.signal
        raise CampaignError(
            f"Columns {one.index + 1} ('{one.header[:40]}') and {other.index + 1} "
            f"('{other.header[:40]}') could both be the {signal.replace('_', ' ')}.",
            Message("To name one, ", Remedy("column", example=f"{signal}={one.index + 1}"), "."),
            block.sheet.path,
            "column",
        )
    # A furnace's temperature is a better guess at the sample's than an unknown column in °C.
    guessed = "temperature" not in best or best["temperature"].heading.rank >= BY_UNIT_ALONE
    if guessed and "program" in best:
        best["temperature"] = best.pop("program")
    return best


def axis_columns(block: Block, column: Column) -> list[Column]:
    """All columns headed like this time or temperature, if there are several and each leads a
    signal of its own; else none.
    """
    if column.heading.signal not in AXES:
        return []
    headings = [recognise(header) for header in block.headers]
    starts = [index for index, heading in enumerate(headings) if heading == column.heading]
    led = (headings[start:stop] for start, stop in pairwise([*starts, len(headings)]))
    if len(starts) < 2 or not all(any(h and h.signal not in AXES for h in each) for each in led):
        return []
    return [replace(column, index=index, header=block.headers[index]) for index in starts]


def _preference(heading: Heading) -> tuple[int, bool]:
    """A sort key: the more trusted name first, and then the one that states a unit."""
    return heading.rank, not heading.unit


def numbers_of(block: Block, columns: Collection[Column]) -> dict[int, Floats]:
    """Each column's numbers by its index, shape (rows,), with NaN where a cell has no value.

    They are in the file's unit. A cell that is no number raises CampaignError, which names its row.
    """
    cells = {column.index: block.cells(column.index) for column in columns}
    for column in (column for column in columns if column.suffix):
        cells[column.index] = [
            cell_text(c).removesuffix(column.suffix) for c in cells[column.index]
        ]
    step = len(block.rows) // 100 + 1
    mark = decimal_mark(cell for column in cells.values() for cell in column[::step])
    return {index: _numbers(block, column, mark) for index, column in cells.items()}


def _numbers(block: Block, cells: list[Cell], mark: str | None) -> Floats:
    """One column as numbers: all at once if it is clean, else cell by cell."""
    plain: Sequence[Cell] = cells
    if mark == ",":  # a point is then suspect, and is left for the careful path to judge
        plain = "\n".join(map(str, cells)).replace(".", "?").replace(",", ".").split("\n")
    try:
        values = np.array([math.nan if cell == "" else float(cell) for cell in plain])
    except ValueError:
        values = np.empty(0)
    if len(values) != len(cells):
        values = np.array([_number(block, i, cell, mark) for i, cell in enumerate(cells)])
    values[np.abs(values) > LARGEST] = math.nan  # instruments write overflows as huge numbers
    return values


def _number(block: Block, position: int, cell: Cell, mark: str | None) -> float:
    if cell_text(cell).casefold().strip("*") in MISSING:  # Anton Paar fills a gap with stars
        return math.nan
    if clock := CLOCK.fullmatch(cell_text(cell)):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    try:
        return parse_number(cell, mark)
    except CampaignError as error:
        hint = "Export the file from the instrument again, without saving it from a spreadsheet."
        mangled = is_number(cell) and cell_text(cell).count(".") > 1
        raise CampaignError(
            error.cause, hint if mangled else error.hint, block.place(position)
        ) from error
