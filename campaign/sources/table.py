"""A table from elsewhere, read in a space that is ours widened by what only the table has."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from campaign.domain import Inputs, Material, Measure, Observation, Part, SearchSpace, Variable
from campaign.domain.part import Ingredient
from campaign.domain.units import quantity
from campaign.errors import CampaignError
from campaign.exchange.formulations import read_formulations
from campaign.exchange.other_columns import numeric_columns, possible_materials
from campaign.exchange.part_columns import MASSES, PartColumns, part_columns
from campaign.exchange.reading import TableReading
from campaign.exchange.results import read_outcomes
from campaign.exchange.table_parts import has_amount_as_sum, shortfalls
from campaign.exchange.typed import SUM_SLACK, chosen_material, typed_setting
from campaign.tables import Column, header_unit, split_header
from campaign.tables.header_rows import MASS_QUANTITIES

ANY_AMOUNT = Variable(0, 100)


@dataclass(frozen=True)
class ForeignTable:
    """A table's `runs`, each with its inputs and results, in the `space` that it implies.

    `left_out` has a sentence on the rows that hold a material of unknown part, if there are any.
    """

    space: SearchSpace
    runs: list[tuple[Inputs, dict[str, Observation]]]
    left_out: list[str]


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


def _completing(totals: list[float], columns: Mapping[Column, list[float]]) -> list[Column]:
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
            return list(compress(columns, is_in))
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


def _with_other_materials(
    space: SearchSpace, reading: TableReading, found: list[PartColumns]
) -> tuple[list[Part], dict[Column, list[float]]]:
    """The parts as the table has them, and the columns of materials that belong to none of them.

    A column joins a blend whose sums it completes. One of masses joins the only part there is.
    None joins where an index is derived, since its equivalent weight is not known.
    """
    has_masses = any(
        (each.totals and each.unit in MASSES) or (each.part.is_indexed and has_amount_as_sum(each))
        for each in found
    )
    is_by_mass = shortfalls(found) is None
    unknown, parts = possible_materials(space, reading, None if is_by_mass else []), []
    for each in found:
        part = each.part
        if part.is_blend and each.totals and not (is_by_mass and space.indexed):
            masses = [c for c in unknown if quantity(header_unit(c.header)) in MASS_QUANTITIES]
            is_all = len(found) == 1 and each.unit in MASSES
            joining = masses if is_all else _completing(each.totals, numeric_columns(reading))
            part = _with(part, [split_header(column.header)[0] for column in joining])
            unknown = {column: cells for column, cells in unknown.items() if column not in joining}
        if each is found[0] or not has_masses or each.amounts:
            parts.append(part)
        elif each.totals or each.choices:
            parts.append(_dosed_freely(part) if each.totals else part)
    return parts, unknown


def _widened(
    space: SearchSpace, reading: TableReading
) -> tuple[SearchSpace, dict[Column, list[float]]]:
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
    found = [part_columns(space, reading, part) for part in parts]
    parts, unknown = _with_other_materials(space, reading, found) if parts else ([], {})
    amounts_named = [part.amount_name for part in parts if part.is_varied]
    shares = [name for part in parts for name in part.composition_inputs]
    inputs = (*shares, *amounts_named, *variables)
    return replace(space, parts=tuple(parts), inputs=inputs), unknown


def read_foreign_table(space: SearchSpace, reading: TableReading) -> ForeignTable:
    """Read a table that may have materials, labels and variables which this campaign lacks.

    Nothing says what such a material does to an index, or in which part it stands, so a row that
    holds one is left out unless its blend can be read whole.
    """
    table, rows = reading.table, read_outcomes(space, reading).rows
    has_result = [bool(row.results) and row.status != "discarded" for row in rows]
    table.keep(has_result)
    if not (rows := list(compress(rows, has_result))):
        return ForeignTable(space, [], [])
    used = dict(reading.used)
    theirs, unknown = _widened(space, reading)
    reading.used = used
    is_whole = [not any(cells[i] for cells in unknown.values()) for i in range(len(rows))]
    table.keep(is_whole)
    titles = ", ".join(column.header for column in unknown)
    left_out = (
        f"Left out: {is_whole.count(False)} of its {len(rows)} rows, which have {titles}. "
        "That could be a material, and this campaign lacks it."
    )
    mixed = read_formulations(theirs, reading, partial=True)
    runs = [(m.inputs, row.results) for m, row in zip(mixed, compress(rows, is_whole), strict=True)]
    return ForeignTable(theirs, runs, [left_out] if unknown else [])
