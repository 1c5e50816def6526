"""A table of results, read into rows that are checked but not yet compared with the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from campaign import limits
from campaign.api.recording import Entry, plausible
from campaign.errors import CampaignError
from campaign.spaces.amounts import Amounts
from campaign.spaces.from_table import check_renamed, expected_names, open_table, read_inputs
from campaign.spaces.inputs import Inputs
from campaign.spaces.reading import TableReading
from campaign.spec import Settings
from campaign.tables import Carried, Column, Table, looks_numeric, name_key

MOST_SPECIMENS = 20
STATUSES = {
    word: meaning
    for meaning, words in {
        "": "measured ok done complete completed pass passed success good waiting planned pending",
        "failed": "failed fail failure",
        "discarded": "discarded undone cancelled canceled",
    }.items()
    for word in words.split()
}


@dataclass
class Row:
    place: str
    id: int | None
    inputs: Inputs | None
    entries: list[Entry]
    status: str
    source: str
    note: str
    grams: dict[str, float]


@dataclass
class ResultTable:
    rows: list[Row]
    columns: dict[str, str]
    """Each header that was used, and what it was read as."""
    ignored: list[str]
    notes: list[str]
    is_export: bool
    units: dict[str, str]
    blank: int
    """Rows left out because they have no result."""


def _specimen_columns(reading: TableReading, name: str, unit: str) -> list[Column]:
    """`tg`, or else `tg_1`, `tg_2` and so on."""
    if column := reading.column(name, unit=unit):
        return [column]
    numbered = [
        reading.column(
            f"{name} {i}", f"{name} #{i}", f"{name} ({i})", f"{name} ({unit}) {i}", unit=unit
        )
        for i in range(1, MOST_SPECIMENS + 1)
    ]
    return [column for column in numbered if column]


def _values(reading: TableReading, name: str, column: Column, unit: str) -> list[float | None]:
    reading.note_unit(name, column, unit)
    try:
        values = reading.table.numbers(column, unit)
    except CampaignError as error:
        failure = " If the run failed, clear the cell and write failed in a column named status."
        hint = error.hint + failure * error.cause.endswith("not a number.")
        raise CampaignError(error.cause, hint, error.place) from None
    # A result that is merged over several rows was measured once.
    cells = reading.table.cells(column)
    return [None if isinstance(c, Carried) else v for c, v in zip(cells, values, strict=True)]


def _entries(settings: Settings, reading: TableReading, columns: dict[str, list[Column]]) -> list:
    table = reading.table
    entries: list[list[Entry]] = [[] for _ in range(len(table))]
    for name, found in columns.items():
        outcome = settings.outcomes[name]
        cells = zip(*(_values(reading, name, each, outcome.unit) for each in found), strict=True)
        for position, values in enumerate(cells):
            with table.blaming(position):
                specimens = [plausible(settings, name, v) for v in values if v is not None]
            if specimens:
                entries[position].append(Entry(name, specimens, outcome.method))
    return entries


def _status(table: Table, position: int, text: str) -> str:
    if text.strip("-") and text.lower() not in STATUSES:
        raise CampaignError(
            f"The status '{text}' is unknown.",
            "Write measured, failed or discarded; or rename the column to note.",
            table.place(position),
        )
    return STATUSES.get(text.lower(), "")


def _has_other_formulations(settings: Settings, reading: TableReading) -> bool:
    """Whether a table with IDs and none of our inputs describes runs, which are then not ours."""
    table = reading.table
    unread = [Column(i, h) for i, h in enumerate(table.header) if h in reading.ignored]
    numeric = sum(any(map(looks_numeric, table.cells(column))) for column in unread)
    molecules = any(name_key(each.header).startswith(("resin", "hardener")) for each in unread)
    return molecules or numeric >= min(2, len(settings.space.inputs))


def _check_ranges(settings: Settings, rows: list[Row], notes: list[str]) -> None:
    """Old runs may lie outside the range. Several times above it is a slip or another unit."""
    for name, variable in settings.space.variables.items():
        if variable.is_label:
            continue
        low, high = variable.span
        outside = [r for r in rows if r.inputs and not low <= r.inputs[name] <= high]
        for row in outside:
            if 0 < 5 * (high + variable.width) < (value := (row.inputs or {})[name]):
                raise CampaignError(
                    f"{name} = {value:g} is far above its range, {low:g} to {high:g}.",
                    "Check the value and its unit. If it is right, widen the range to import it.",
                    row.place,
                )
        if outside:
            notes.append(
                f"{name} is outside its range in {len(outside)} of the rows; all are used."
            )


def read_results(
    settings: Settings,
    path: Path,
    amounts: Amounts | None = None,
    renamed: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> ResultTable:
    names = [*expected_names(settings.space), *settings.outcomes, "id", "source", "note"]
    renamed = check_renamed(renamed or {}, names)
    table = open_table(settings.space, path, [*names, *renamed.values()], sheet)
    if not 0 < len(table) <= limits.IMPORT_ROWS:
        raise CampaignError(
            f"The table has {len(table):,} rows; the limit is 1 to {limits.IMPORT_ROWS:,}.",
            "Check that it is the right file.",
            path,
        )
    reading = TableReading(table, renamed)
    outcomes = {n: _specimen_columns(reading, n, o.unit) for n, o in settings.outcomes.items()}
    ids, strategy = reading.column("id"), reading.column("strategy")
    if not any(outcomes.values()):
        raise reading.missing(next(iter(outcomes)))
    reading.notes += [f"There is no column for {name}." for name, c in outcomes.items() if not c]
    if table.summary_rows:
        listed = ", ".join(map(str, table.summary_rows[:20]))
        reading.notes.append(f"Left out as sums or averages: row {listed}.")

    def texts(*names: str) -> list[str]:
        column = reading.column(*names)
        return table.texts(column) if column else [""] * len(table)

    entries = _entries(settings, reading, outcomes)
    statuses = [_status(table, i, text) for i, text in enumerate(texts("status"))]
    # A run that is only planned may have no amounts yet. An export has a row for every run.
    said = [
        bool(e or s == "failed" or (ids and strategy))
        for e, s in zip(entries, statuses, strict=True)
    ]
    table.keep(said)
    sources, notes = texts("source"), texts("note", "notes", "comment", "comments", "remarks")
    numbers = [int(t) if t.isdecimal() and len(t) < 16 else None for t in texts("id")]
    inputs: list = [None] * len(table)
    has_inputs = any(table.find_all(renamed.get(n, n)) for n in expected_names(settings.space))
    if has_inputs or not ids or strategy or _has_other_formulations(settings, reading):
        inputs = read_inputs(settings.space, reading, amounts)
    grams = reading.grams or [{}] * len(table)
    rows = [
        Row(table.place(i), numbers[i], inputs[i], found, status, sources[i], notes[i], grams[i])
        for i, (found, status) in enumerate(compress(zip(entries, statuses, strict=True), said))
    ]
    _check_ranges(settings, rows, reading.notes)
    return ResultTable(
        rows,
        {table.header[index]: name for index, name in sorted(reading.used.items())},
        reading.ignored,
        reading.notes,
        bool(ids and strategy),
        reading.units,
        said.count(False),
    )
