"""A table from elsewhere, read in a space that is ours widened by what only the table has."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from campaign import limits
from campaign.domain import Inputs, Material, Observation, Part, SearchSpace
from campaign.domain.part import Ingredient
from campaign.domain.units import quantity
from campaign.errors import CampaignError
from campaign.exchange.formulations import (
    MASSES,
    NOT_AN_INGREDIENT,
    check_renamed,
    expected_names,
    open_table,
    read_formulations,
)
from campaign.exchange.part_columns import Amounts, part_columns
from campaign.exchange.reading import TableReading
from campaign.exchange.results import outcome_cells
from campaign.exchange.typed import SUM_SLACK, chosen, setting
from campaign.spec import Settings
from campaign.tables import Column, header_unit

UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$|_(g|phr|wt)$")


def _unknown(reading: TableReading, name: str, known: partial) -> list[str]:
    """The texts of a column that `known` refuses."""
    column, found = reading.column(name), []
    for text in filter(None, dict.fromkeys(reading.table.texts(column)) if column else ()):
        try:
            known(text)
        except CampaignError:
            found.append(text)
    return found


def _unread_numbers(reading: TableReading) -> dict[str, list[float]]:
    found = {}
    for column in reading.unread:
        with suppress(CampaignError):
            values = [
                v or 0.0 for v in reading.table.numbers(Column(column.index, column.header), "")
            ]
            if min(values) >= 0 < max(values) and not NOT_AN_INGREDIENT.search(column.header):
                found[column.header] = values
    return found


def _completing(totals: list[float], columns: Mapping[str, list[float]]) -> list[str]:
    """The columns that bring a blend's sums up to the whole."""
    import numpy as np
    from scipy.optimize import nnls

    matrix = np.array(list(columns.values())).T
    for whole in (1, 100) if columns else ():
        rest = whole - np.array(totals)
        is_in = np.abs(nnls(matrix, rest)[0] - 1) < 0.2
        if np.abs(matrix[:, is_in].sum(axis=1) - rest).max() <= SUM_SLACK * whole:
            return [header for header, each in zip(columns, is_in, strict=True) if each]
    return []


def _with(part: Part, names: list[str]) -> Part:
    more = {name: Ingredient(Material(name), part.doses[0]) for name in names}
    return replace(part, ingredients={**part.ingredients, **more})


def _widened(space: SearchSpace, reading: TableReading, amounts: Amounts | None) -> SearchSpace:
    """With the labels, choices and members of blends that the table has and we lack."""
    variables = {}
    for name, known in space.variables.items():
        if reading.column(name, unit=known.unit):
            more = _unknown(reading, name, partial(setting, name, known)) if known.is_label else ()
            variables[name] = replace(known, values=(*known.values, *more))
    parts = [
        _with(p, _unknown(reading, p.name, partial(chosen, space, p))) if p.is_choice else p
        for p in space.parts
    ]
    space = replace(space, parts=tuple(parts), variables=variables)
    found = [part_columns(space, reading, part, amounts) for part in parts]
    others = _unread_numbers(reading)
    for i, each in enumerate(found):
        if not (each.part.is_blend and each.totals):
            continue
        headers = [h for h in others if quantity(header_unit(h)) in ("mass", "parts")]
        headers = headers if each.unit in MASSES else _completing(each.totals, others)
        parts[i] = _with(each.part, [UNIT.sub("", header) for header in headers])
        others = {header: values for header, values in others.items() if header not in headers}
    shares = [name for part in parts for name in part.composition_inputs]
    inputs = (
        n
        for n in dict.fromkeys([*space.inputs, *shares])
        if n in variables or n in shares or n in space.amounts
    )
    return replace(space, parts=tuple(parts), inputs=tuple(inputs))


def read_foreign_table(
    settings: Settings,
    path: Path,
    amounts: Amounts | None = None,
    renamed: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> tuple[SearchSpace, list[tuple[Inputs, dict[str, Observation]]]]:
    """The table's space, and its rows that have a result."""
    space = settings.space
    renamed = check_renamed(renamed or {}, [*expected_names(space), *settings.outcomes])
    levels = [level for each in settings.outcomes.values() for level in each.levels]
    table = open_table(space, path, [*settings.outcomes, *renamed.values()], sheet, levels)
    if not 0 < len(table) <= limits.IMPORT_ROWS:
        raise CampaignError(
            f"The table has {len(table):,} rows; the limit is 1 to {limits.IMPORT_ROWS:,}.",
            "Check that it is the right file.",
            path,
        )
    results = outcome_cells(settings, TableReading(table, renamed))
    table.keep(list(map(bool, results)))
    if not len(table):
        return space, []
    readings = [TableReading(table, renamed) for _ in range(2)]
    for reading in readings:
        outcome_cells(settings, reading)
    theirs = _widened(space, readings[0], amounts)
    formulations = read_formulations(theirs, readings[1], amounts, partial=True)
    return theirs, [
        (each.inputs, said) for each, said in zip(formulations, filter(None, results), strict=True)
    ]
