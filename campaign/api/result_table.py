"""A table of results, read into rows that are checked but not yet compared with the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from campaign import limits
from campaign.api.recording import Entry, plausible
from campaign.errors import CampaignError
from campaign.spaces.from_table import (
    Amounts,
    TableReading,
    check_renamed,
    expected_names,
    read_inputs,
)
from campaign.spaces.inputs import Inputs
from campaign.spec import Settings
from campaign.tables import Column, read_table

MOST_SPECIMENS = 20


@dataclass
class Row:
    place: str
    id: int | None
    inputs: Inputs | None
    entries: list[Entry]
    status: str
    source: str
    note: str


@dataclass
class ResultTable:
    rows: list[Row]
    columns: dict[str, str]
    """Each header that was used, and what it was read as."""
    ignored: list[str]
    notes: list[str]
    is_export: bool


def _specimen_columns(reading: TableReading, name: str, unit: str) -> list[Column]:
    """`tg`, or else `tg_1`, `tg_2` and so on."""
    if column := reading.column(name, unit=unit):
        return [column]
    numbered = [reading.column(f"{name} {i}", unit=unit) for i in range(1, MOST_SPECIMENS + 1)]
    return [column for column in numbered if column]


def _entries(settings: Settings, reading: TableReading, columns: dict[str, list[Column]]) -> list:
    table = reading.table
    entries: list[list[Entry]] = [[] for _ in range(len(table))]
    for name, found in columns.items():
        outcome = settings.outcomes[name]
        cells = zip(*(table.numbers(column, outcome.unit) for column in found), strict=True)
        for position, values in enumerate(cells):
            with table.blaming(position):
                specimens = [plausible(settings, name, v) for v in values if v is not None]
            if specimens:
                entries[position].append(Entry(name, specimens, outcome.method))
    return entries


def read_results(
    settings: Settings,
    path: Path,
    amounts: Amounts | None = None,
    renamed: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> ResultTable:
    names = [*expected_names(settings.space), *settings.outcomes, "id", "source", "note"]
    renamed = check_renamed(renamed or {}, names)
    table = read_table(path, [*names, *renamed.values()], sheet)
    if not 0 < len(table) <= limits.IMPORT_ROWS:
        raise CampaignError(
            f"The table has {len(table):,} rows; the limit is 1 to {limits.IMPORT_ROWS:,}.",
            "Check that it is the right file.",
            path,
        )
    reading = TableReading(table, renamed)
    outcomes = {n: _specimen_columns(reading, n, o.unit) for n, o in settings.outcomes.items()}
    ids, strategy = reading.column("id"), reading.column("strategy")
    has_inputs = any(table.find_all(renamed.get(n, n)) for n in expected_names(settings.space))
    inputs: list = [None] * len(table)
    if has_inputs or not ids:
        inputs = read_inputs(settings.space, reading, amounts)

    def texts(*names: str) -> list[str]:
        column = reading.column(*names)
        return table.texts(column) if column else [""] * len(table)

    statuses, sources = texts("status"), texts("source")
    notes = texts("note", "notes", "comment", "comments", "remarks")
    if not any(outcomes.values()):
        raise reading.missing(next(iter(outcomes)))
    reading.notes += [f"There is no column for {name}." for name, c in outcomes.items() if not c]
    numbers = [int(t) if t.isdecimal() and len(t) < 16 else None for t in texts("id")]
    rows = [
        Row(
            table.place(i),
            numbers[i],
            inputs[i],
            entries,
            statuses[i].lower(),
            sources[i],
            notes[i],
        )
        for i, entries in enumerate(_entries(settings, reading, outcomes))
    ]
    columns = {table.header[index]: name for index, name in sorted(reading.used.items())}
    return ResultTable(rows, columns, reading.ignored, reading.notes, bool(ids and strategy))
