"""A table of results, read into rows that are checked but not yet compared with the ledger."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any, Literal

from campaign import limits
from campaign.domain import ABSENT, Inputs, Observation, SearchSpace
from campaign.domain.observation import UNMEASURABLE
from campaign.errors import CampaignError
from campaign.exchange.formulations import (
    Formulation,
    check_renamed,
    expected_names,
    open_table,
    read_formulations,
)
from campaign.exchange.outcome_columns import COUNT_WORDS, OutcomeColumns
from campaign.exchange.part_columns import Amounts
from campaign.exchange.reading import TableReading
from campaign.exchange.typed import checked_label
from campaign.files import sha256_of
from campaign.spec import Settings
from campaign.tables import Column, Table, looks_numeric, name_key

MarkedStatus = Literal["", "failed", "discarded"]
STATUSES: dict[str, Any] = {
    word: meaning
    for meaning, words in {
        "": "measured ok done complete completed pass passed success good waiting planned pending",
        "failed": "failed fail failure",
        "discarded": "discarded undone cancelled canceled",
    }.items()
    for word in words.split()
}
LABEL_HEADERS = [
    f"{thing} {kind}".strip()
    for thing in ("label", "sample", "run", "experiment")
    for kind in ("", "id", "name", "no", "number", "code", "#")
] + ["name"]
KEPT_VALUES = "Rows that are marked as failed and have values count as measured, with a note."
MOST_STRAY_NOTES = 10
NOTE_HEADERS = ("note", "notes", "comment", "comments", "remarks")


@dataclass
class Row:
    """What one row of a table says. `inputs` is None if the table has no formulations.

    `grams` and `rounding` are as in a Formulation. `place` is the row's location, for an error.
    """

    number: int
    """Its row in the file, from 1."""
    place: str
    id: str
    """The text in its ID column; a whole number is in its plainest spelling."""
    label: str
    inputs: Inputs | None
    results: dict[str, Observation]
    status: MarkedStatus
    source: str
    note: str
    grams: dict[str, float] = field(default_factory=dict)
    rounding: dict[str, float] = field(default_factory=dict)

    @property
    def whole_id(self) -> int | None:
        """Its ID as a number; None unless it is a whole number, as an experiment's is."""
        is_whole = self.id.isascii() and self.id.isdecimal() and len(self.id) < 16
        return int(self.id) if is_whole else None

    @property
    def values(self) -> dict[str, float | str]:
        """Its results by outcome, each as one mean, limit or rating."""
        return {name: result.as_value for name, result in self.results.items()}


@dataclass
class ResultTable:
    """A table of results that has been read, with the file's name, hash and sheet."""

    file: str
    sha256: str
    sheet: str
    rows: list[Row]
    blank_rows: list[int]
    """The numbers of the rows that have no result."""
    is_export: bool
    """Whether `campaign export` wrote it, as its columns id and strategy show."""
    has_given_source: bool
    """Whether the user named a source for all its rows, so that none is the lab's own run."""
    columns: dict[str, str]
    """Each header that was used, and what it was read as."""
    ignored: list[str]
    notes: list[str]
    units: dict[str, str]
    """The units that it gives for outcomes and variables that declare none."""


def grams_header(space: SearchSpace, material: str) -> str:
    """An export's column for a material's grams. A choice has one for all its materials."""
    part = space.part_of[material]
    return f"{part.name if part.is_choice else material}_g"


def _status(table: Table, position: int, text: str) -> MarkedStatus:
    if text.strip("-") and text.lower() not in STATUSES:
        raise CampaignError(
            f"The status '{text}' is unknown.",
            "Write measured, failed or discarded; or rename the column to note.",
            table.place(position),
        )
    return STATUSES.get(text.lower(), "")


def _sample_name(text: str) -> str:
    """A spreadsheet may show the number 3 as 3.00."""
    whole = re.fullmatch(r"#? ?(\d{1,15})[.,]00+|#? ?(\d{1,15})(?:[.,]0)?", text, re.ASCII)
    return checked_label(str(int(whole[1] or whole[2])) if whole else text.strip("-–—"))


def _describes_runs(settings: Settings, reading: TableReading) -> bool:
    """Whether the table seems to hold formulations, even if under other names than ours."""
    space = settings.space
    if any(n in reading.renamed or reading.table.named(n) for n in expected_names(space)):
        return True
    unread = reading.unread
    numeric = sum(any(map(looks_numeric, cells)) for cells in unread.values())
    molecules = any(name_key(column.header).startswith(("resin", "hardener")) for column in unread)
    return molecules or numeric >= min(2, len(space.inputs))


def _check_ranges(space: SearchSpace, rows: list[Row], notes: list[str]) -> None:
    """Old runs may lie outside the range. Several times above it is a slip or another unit."""
    ranges = {n: v for n, v in space.variables.items() if not v.is_label} | space.amounts
    for name, declared in ranges.items():
        low, high = declared.span
        values = [(row, value) for row in rows if (value := (row.inputs or {}).get(name))]
        outside = [(row, value) for row, value in values if not low - 1e-9 <= value <= high + 1e-9]
        for row, value in outside:
            if 0 < 5 * (high + declared.width) < value:
                raise CampaignError(
                    f"{name} = {value:g} is far above its range, {low:g} to {high:g}.",
                    "Check the value and its unit. If it is right, widen the range to import it.",
                    row.place,
                )
        if outside:
            notes.append(
                f"{name} is outside its range in {len(outside)} of the rows; all are used."
            )


def _exported_grams(space: SearchSpace, reading: TableReading) -> dict[str, Column]:
    """An export has grams and an index beside its inputs, and they must not be taken for those."""
    headers = {grams_header(space, name) for name in space.materials} - set(space.inputs)
    reading.column("index")
    found = {
        h: reading.column(f"{h}, as weighed", h, fits=lambda column: not column.unit)
        for h in headers
    }
    return {header: column for header, column in found.items() if column}


def _grams(
    space: SearchSpace, inputs: Inputs, cells: Mapping[str, float | None]
) -> dict[str, float]:
    names = [n for p in space.parts for n in ([inputs[p.name]] if p.is_choice else p.ingredients)]
    listed = (name for name in names if name != ABSENT and name in space.materials)
    found = {name: cells.get(grams_header(space, name)) for name in listed}
    return {name: grams for name, grams in found.items() if grams is not None}


def outcome_cells(settings: Settings, reading: TableReading) -> list[dict[str, Observation]]:
    """Each row's observations by outcome. Raises CampaignError if no outcome has a column."""
    outcomes, table = settings.outcomes, reading.table
    columns = [OutcomeColumns(reading, n, o, len(outcomes) == 1) for n, o in outcomes.items()]
    if not any(each.columns for each in columns):
        raise reading.missing_column_error(next(iter(outcomes)))
    reading.notes += [
        f"There is no column for {each.name}." for each in columns if not each.columns
    ]
    count = None
    if any(each.sd and not each.count for each in columns) and "n" not in settings.space.inputs:
        count = reading.column(*COUNT_WORDS)
    rows: list[dict[str, Observation]] = [{} for _ in range(len(table))]
    for each in columns:
        for row, observation in zip(rows, each.observations(count), strict=True):
            if observation:
                row[each.name] = observation
    return rows


def read_results(
    settings: Settings,
    path: Path,
    amounts: Amounts | None = None,
    renamed: Mapping[str, str] | None = None,
    sheet: str | None = None,
    source: str = "",
) -> ResultTable:
    """Read a file of results into checked rows. Raises CampaignError with the place at fault.

    `amounts` says what the materials' numbers are in. `renamed` gives the header for a name, where
    the two differ. A `source` holds for every row.
    """
    space = settings.space
    declared = [*expected_names(space), *settings.outcomes]
    scatter = [f"{name}_{end}" for name in settings.outcomes for end in ("sd", "specimens")]
    renamed = check_renamed(
        renamed or {}, [*dict.fromkeys([*declared, *scatter, "id", "label", "source", "note"])]
    )
    headers = [*settings.outcomes, "id", "label", "sample", *renamed.values()]
    words = [UNMEASURABLE, *(level for each in settings.outcomes.values() for level in each.levels)]
    table = open_table(space, path, headers, sheet, words)
    if not 0 < len(table) <= limits.IMPORT_ROWS:
        raise CampaignError(
            f"The table has {len(table):,} rows; the limit is 1 to {limits.IMPORT_ROWS:,}.",
            "Check that it is the right file.",
            path,
        )
    reading, own_names = TableReading(table, renamed), set(map(name_key, declared))

    def texts(*names: str) -> list[str]:
        free = [name for name in names if name_key(name) not in own_names]
        column = reading.column(*free, fits=lambda each: not each.unit) if free else None
        return table.texts(column) if column else [""] * len(table)

    is_export = bool(reading.column("id") and reading.column("strategy"))
    gram_columns = _exported_grams(space, reading) if is_export else {}
    results = outcome_cells(settings, reading)
    reading.notes += table.notes
    statuses = [_status(table, position, text) for position, text in enumerate(texts("status"))]
    # A run that is only planned may have no amounts yet. An export has a row for every run.
    kept = [bool(r or s == "failed" or is_export) for r, s in zip(results, statuses, strict=True)]
    blank = [table.row_number(position) for position, is_kept in enumerate(kept) if not is_kept]
    table.keep(kept)
    ids, labels = texts("id"), texts(*LABEL_HEADERS)
    sources, notes = texts("source"), texts(*NOTE_HEADERS)
    formulations: list[Formulation | None] = [None] * len(table)
    if not any(ids + labels) or is_export or _describes_runs(settings, reading):
        formulations = [*read_formulations(space, reading, amounts)]
    weighed = {header: table.numbers(column, "g") for header, column in gram_columns.items()}
    rows = []
    for i, (found, status) in enumerate(compress(zip(results, statuses, strict=True), kept)):
        row = Row(
            number=table.row_number(i),
            place=table.place(i),
            id=reading.call_for_row(i, _sample_name, ids[i]),
            label=reading.call_for_row(i, _sample_name, labels[i]),
            inputs=None,
            results=found,
            status=status,
            source=source or sources[i],
            note=notes[i],
        )
        if formulation := formulations[i]:
            row.inputs, row.rounding = formulation.inputs, formulation.rounding
            row.grams = formulation.grams or _grams(
                space, row.inputs, {h: g[i] for h, g in weighed.items()}
            )
        if status == "failed" and found and not is_export:  # a verdict on the value, not on the run
            row.status, row.note = "", "; ".join(filter(None, ["marked as failed", row.note]))
            reading.notes.append(KEPT_VALUES)
        rows.append(row)
    # What an export has of our own runs is on record already, however odd.
    reading.notes += [
        f"Row {row.number}: check {name}, whose specimens are far apart ({result.in_words()})."
        for row in rows
        for name, result in row.results.items()
        if settings.outcomes[name].has_stray_specimen(result)
    ][:MOST_STRAY_NOTES]
    _check_ranges(space, [row for row in rows if not (is_export and row.id)], reading.notes)
    return ResultTable(
        file=path.name,
        sha256=sha256_of(path),
        sheet=table.sheet.name,
        rows=rows,
        blank_rows=blank,
        is_export=is_export,
        has_given_source=bool(source),
        columns={table.header[index]: name for index, name in sorted(reading.used.items())},
        ignored=reading.ignored,
        notes=list(dict.fromkeys(reading.notes)),
        units=reading.units,
    )
