"""A table from elsewhere, read in a space that is ours widened by what only the table has."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from campaign import limits
from campaign.domain import Inputs, Material, Measure, Observation, Part, SearchSpace, Variable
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
from campaign.exchange.part_columns import Amounts, PartColumns, part_columns
from campaign.exchange.reading import TableReading
from campaign.exchange.results import outcome_cells
from campaign.exchange.typed import SUM_SLACK, chosen_material, typed_setting
from campaign.spec import Settings
from campaign.tables import Column, header_unit

UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$|_(g|phr|wt)$")
MASS_QUANTITIES = ("mass", "parts", "mass share")
ANY_AMOUNT = Variable(0, 100)


def _unknown(reading: TableReading, name: str, known: partial) -> list[str]:
    """The texts of a column that `known` refuses."""
    if not (column := reading.column(name)):
        return []
    found = []
    for text in filter(None, dict.fromkeys(reading.table.texts(column))):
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
            if min(values) >= 0 and any(values) and not NOT_AN_INGREDIENT.search(column.header):
                found[column.header] = values
    return found


def _completing(totals: list[float], columns: Mapping[str, list[float]]) -> list[str]:
    """The columns that bring a blend's sums up to the whole."""
    import numpy as np
    from scipy.optimize import nnls

    if not columns:
        return []
    matrix = np.array(list(columns.values())).T
    for whole in (1, 100):
        rest = whole - np.array(totals)
        is_in = np.abs(nnls(matrix, rest)[0] - 1) < 0.2
        if np.abs(matrix[:, is_in].sum(axis=1) - rest).max() <= SUM_SLACK * whole:
            return [header for header, each in zip(columns, is_in, strict=True) if each]
    return []


def _with(part: Part, names: list[str]) -> Part:
    more = {name: Ingredient(Material(name), part.doses[0]) for name in names}
    return replace(part, ingredients={**part.ingredients, **more})


def _dosed_freely(part: Part) -> Part:
    """By whatever mass a row gives it, which may be none, so that no row needs an index."""
    doses = {name: replace(each, dose=ANY_AMOUNT) for name, each in part.ingredients.items()}
    measure = Measure.PHR if part.is_indexed else part.measure
    return replace(
        part,
        ingredients=doses,
        measure=measure,
        amount_name=f"{part.name}_{measure}",
        is_varied=True,
        optional=True,
    )


def _with_other_materials(found: list[PartColumns], others: dict[str, list[float]]) -> list[Part]:
    """A column joins a blend whose sums it completes, or the only part there is. Any other column
    of masses is a part of its own, since nothing says where it belongs."""
    has_masses = any(each.totals and each.unit in MASSES for each in found)
    parts = []
    for each in found:
        part, headers = each.part, []
        if part.is_blend and each.totals:
            masses = [h for h in others if quantity(header_unit(h)) in MASS_QUANTITIES]
            is_all = len(found) == 1 and each.unit in MASSES
            headers = masses if is_all else _completing(each.totals, others)
            others = {header: values for header, values in others.items() if header not in headers}
        part = _with(part, [UNIT.sub("", header) for header in headers])
        if each is found[0] or not has_masses or each.amounts:
            parts.append(part)
        elif each.totals or each.choices:
            parts.append(_dosed_freely(part) if each.totals else part)
    for header in (h for h in others if has_masses and quantity(header_unit(h)) in MASS_QUANTITIES):
        name = UNIT.sub("", header)
        parts.append(
            _dosed_freely(
                Part(name, {name: Ingredient(Material(name), ANY_AMOUNT)}, Measure.PHR, "")
            )
        )
    return parts


def _widened(space: SearchSpace, reading: TableReading, amounts: Amounts | None) -> SearchSpace:
    """With the labels, choices and members of blends that the table has and we lack."""
    variables = {}
    for name, known in space.variables.items():
        if reading.column(name, unit=known.unit):
            more = (
                _unknown(reading, name, partial(typed_setting, name, known))
                if known.is_label
                else ()
            )
            variables[name] = replace(known, values=(*known.values, *more))
    parts = [
        _with(p, _unknown(reading, p.name, partial(chosen_material, space, p)))
        if p.is_choice
        else p
        for p in space.parts
    ]
    space = replace(space, parts=tuple(parts), variables=variables)
    found = [part_columns(space, reading, part, amounts) for part in parts]
    parts = _with_other_materials(found, _unread_numbers(reading))
    amounts_named = [part.amount_name for part in parts if part.is_varied]
    shares = [name for part in parts for name in part.composition_inputs]
    return replace(space, parts=tuple(parts), inputs=(*shares, *amounts_named, *variables))


def read_foreign_table(
    settings: Settings,
    path: Path,
    amounts: Amounts | None = None,
    renamed: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> tuple[SearchSpace, list[tuple[Inputs, dict[str, Observation]]]]:
    """Read a table that may have materials, labels and variables which this campaign lacks.

    It returns the space that the table implies, and the inputs and results of each row that has a
    result. `renamed` maps an input or outcome to its header.
    """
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
