"""The formulations in a table: for importing, predicting, candidates and rehearsals.

`part_columns` finds each part's columns, `table_parts` settles what their numbers stand for, and
`row_formulation` reads a row. This module adds the process variables.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from campaign import limits
from campaign.domain import Inputs, Measure, SearchSpace, Variable
from campaign.errors import CampaignError
from campaign.exchange.part_columns import ASK_AMOUNTS, MASSES, Amounts
from campaign.exchange.reading import TableReading
from campaign.exchange.row_formulation import MOST_ROUNDING, Formulation, row_formulation
from campaign.exchange.table_parts import NOT_AN_INGREDIENT, TableParts
from campaign.exchange.typed import (
    check_held,
    known_name,
    typed_setting,
)
from campaign.tables import Column, Table, read_table

__all__ = [
    "MASSES",
    "NOT_AN_INGREDIENT",
    "check_renamed",
    "expected_names",
    "open_table",
    "read_candidates",
    "read_formulations",
    "read_inputs",
]


def expected_names(space: SearchSpace) -> list[str]:
    """The names that a table's columns of materials, amounts and settings may have."""
    structures = (f"{part.name}_smiles" for part in space.parts if part.is_choice and part.role)
    return list(dict.fromkeys([*space.inputs, *space.materials, *space.amounts, *structures]))


def open_table(
    space: SearchSpace,
    path: Path,
    others: Iterable[str] = (),
    sheet: str | None = None,
    words: Iterable[str] = (),
) -> Table:
    """Read a file as a table of formulations, by `read_table`.

    `others` names further columns that it may have. `words` are values that cells may hold, so that
    a row which starts with one, such as a rating 'average', is not taken for a summary.
    """
    labels = [value for each in space.variables.values() if each.is_label for value in each.values]
    labels += [name for part in space.parts if part.is_choice for name in part.ingredients]
    return read_table(path, [*expected_names(space), *others], sheet, [*labels, *words])


def check_renamed(renamed: Mapping[str, str], names: list[str]) -> dict[str, str]:
    """The user's headers by name, with each name spelt as in `names`; else CampaignError."""
    return {known_name(name, names, "an input or outcome"): h for name, h in renamed.items()}


def _read_parts(parts: TableParts) -> list[Formulation]:
    reading = parts.reading
    found = [
        reading.call_for_row(row, row_formulation, parts, row) for row in range(len(reading.table))
    ]
    for each in parts.others:
        part = each.part
        if not (
            parts.partial
            or each.amounts
            or each.totals
            or part.optional
            or part.measure == Measure.RATIO
        ):
            value = found[0].inputs.get(part.amount_name, part.span[0])
            reading.notes.append(
                f"There is no amount of {part.name}: it is taken as {part.measure} {value:g}."
            )
    return found


def _read_settings(
    reading: TableReading, name: str, variable: Variable, column: Column
) -> list[Any]:
    """A process variable's value in each row. Only an observed one may be empty, which is None."""
    table = reading.table
    cells = table.texts(column) if variable.is_label else table.numbers(column, variable.unit)
    if not variable.observed:
        reading.check_filled(column, cells)
    return [
        None
        if cell in (None, "")
        else reading.call_for_row(row, typed_setting, name, variable, cell)
        for row, cell in enumerate(cells)
    ]


def read_formulations(
    space: SearchSpace, reading: TableReading, amounts: Amounts | None = None, partial: bool = False
) -> list[Formulation]:
    """The run that each row describes. Raises CampaignError with the row or column at fault.

    `amounts` says what the materials' numbers are in; with None, the headers and sums decide.
    With `partial`, an input that has no column is left out, and is no error.
    """
    table, settings, rounding = reading.table, {}, {}
    # The variables claim their columns first, so that none is taken for a stray ingredient.
    columns = {name: reading.column(name, unit=v.unit) for name, v in space.variables.items()}
    if space.parts and len(table):
        mixed = _read_parts(TableParts(space, reading, amounts, partial))
    else:
        mixed = [Formulation({}, {}, {})] * len(table)
    for name, variable in space.variables.items():
        if column := columns[name]:
            if not variable.is_label:
                column = reading.with_unit(name, column, variable.unit)
                shown = table.rounding(column, variable.unit)
                rounding[name] = min(shown, MOST_ROUNDING * variable.width)
            settings[name] = _read_settings(reading, name, variable, column)
        elif variable.earlier is not None and not partial:
            settings[name] = [variable.earlier] * len(table)
            reading.notes.append(
                f"There is no column for {name}: it is taken as {variable.earlier}."
            )
        elif not (partial or variable.observed):
            raise reading.missing_column_error(name)
    runs = []
    for row, each in enumerate(mixed):
        given = {name: values[row] for name, values in settings.items() if values[row] is not None}
        inputs = space.ordered(each.inputs | given)
        runs.append(Formulation(inputs, each.grams, each.rounding | rounding))
    return runs


def read_inputs(
    space: SearchSpace, reading: TableReading, amounts: Amounts | None = None, partial: bool = False
) -> list[Inputs]:
    """The inputs of each row, for a table of ideas or candidates that will not be stored.

    As `read_formulations`, but another amount of a part that the campaign fixes is refused.
    """
    if not 0 < len(reading.table) <= limits.CANDIDATES:
        raise CampaignError(
            f"The table has {len(reading.table):,} rows; the limit is 1 to {limits.CANDIDATES:,}.",
            "Check that it is the right file.",
            reading.table.path,
        )
    found = [each.inputs for each in read_formulations(space, reading, amounts, partial)]
    for row, inputs in enumerate(found):
        reading.call_for_row(row, check_held, space, inputs)
    return found


def read_candidates(space: SearchSpace, folder: Path) -> list[Inputs] | None:
    """The only formulations allowed; None if the campaign file names no table of them.

    `folder` is the campaign file's. Inputs that the table has no columns for are left out.
    """
    if space.candidates is None:
        return None
    reading = TableReading(open_table(space, folder / space.candidates.replace("\\", "/")))
    try:
        listed = read_inputs(space, reading, partial=True)
    except CampaignError as error:
        in_headers = "Mend the row, or put the unit in the headers: (g), (phr) or (%)."
        raise CampaignError(
            error.cause, error.hint.replace(ASK_AMOUNTS, in_headers), error.place
        ) from None
    if not any(listed):
        raise reading.missing_column_error(space.inputs[0])
    return listed
