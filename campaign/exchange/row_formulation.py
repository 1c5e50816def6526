"""The formulation in one row of a table, once it is known what the columns stand for.

Each part is read by itself, in whatever its columns are in. Where that is not the part's own
measure, the row's masses are worked out and read again, which is how an index is computed.
"""

import math
from dataclasses import dataclass

from campaign.composition import Recipe
from campaign.composition.composition import shares_of
from campaign.domain import ABSENT, Inputs, Measure, Portion, numeric
from campaign.errors import CampaignError
from campaign.exchange.part_columns import MASSES, AmountUnit, PartColumns
from campaign.exchange.table_parts import TableParts, intended_total
from campaign.exchange.typed import checked_amount, normalised

MOST_ROUNDING = 0.005
"""A fraction of an input's scale. Rounder numbers, such as a share of 0.2, count as exact."""


@dataclass(frozen=True)
class Formulation:
    """The run that one row of a table describes."""

    inputs: Inputs
    grams: dict[str, float]
    """The masses of those materials that the table gives in grams."""
    masses: dict[str, float]
    """All its masses for 100 of the base, if its inputs follow from them by the lots."""
    rounding: dict[str, float]
    """How far each input may be off because the table's numbers are rounded."""


def row_formulation(parts: TableParts, row: int) -> Formulation:
    """The shares, choices and amounts of the row at this position, without process settings.

    Raises CampaignError, without the row's place, if they are no formulation of the space.
    """
    space = parts.space
    portions, measures, left_open = [], [], []
    for found in parts.columns:
        part, shares = found.part, _shares(found, row)
        is_nil = (found.has_composition and not shares) or (found.totals and not found.totals[row])
        if found is parts.base and is_nil:
            raise CampaignError("The formulation is empty.", f"Give an amount of {part.name}.")
        if stated := _amount(parts, found, row, shares):
            amount, measure = stated
        else:
            left_open.append(part.amount_name)
            amount = part.typical.amount if shares or not found.has_composition else 0.0
            measure = part.measure
        if amount and not shares and found.has_composition:
            raise CampaignError(f"{part.name} has an amount, and no material.", "Fill it in.")
        if parts.partial and not found.has_composition:
            left_open += part.composition_inputs
        portions.append(Portion(shares, amount))
        measures.append(measure)
    masses = {}
    is_premixed = parts.base.part.grams_per_share and parts.base.unit in MASSES and not left_open
    if is_premixed or measures != [part.measure for part in space.parts]:
        if left_open:
            raise parts.reading.missing_column_error(left_open[0])
        recipe = Recipe.exact(space, portions, measures)
        if recipe is None or any(math.isnan(each.amount) for each in recipe.portions):
            raise CampaignError(
                "These amounts give no batch with an index.",
                "Check that both sides are there, with equivalent weights, and that the weight "
                "per cents stay below 100.",
            )
        portions = recipe.portions
        if is_premixed or space.indexed:
            masses = {name: float(f"{grams:.12g}") for name, grams in recipe.grams.items()}
    inputs = {n: value for n, value in space.inputs_of(portions).items() if n not in left_open}
    return Formulation(inputs, _grams(parts, row, portions), masses, _rounding(parts, row, inputs))


def _shares(found: PartColumns, row: int) -> dict[str, float]:
    part = found.part
    if found.choices:
        return {} if found.choices[row] == ABSENT else {found.choices[row]: 1.0}
    if not found.materials:
        return {} if part.composition_inputs else dict.fromkeys(part.ingredients, 1.0)
    shares = normalised({name: values[row] for name, values in found.materials.items()})
    if part.is_choice and len(shares) > 1:
        raise CampaignError(
            f"This row has {' and '.join(shares)}, and {part.name} is one of them.",
            "Mend the row, or make the part a blend with 'of:' in place of 'choose:'.",
        )
    return shares_of(part, shares) if found.unit in (*MASSES, AmountUnit.MASS_PERCENT) else shares


def _amount(
    parts: TableParts, found: PartColumns, row: int, shares: dict[str, float]
) -> tuple[float, Measure] | None:
    """A part's amount and what it is in; None if a partial table leaves it open."""
    part = found.part
    if found.amounts and found.measure:
        amount = checked_amount(part.amount_name, found.measure, found.amounts[row])
        return amount, found.measure
    if parts.partial and part.is_varied:
        return None
    # The table does not say, so the campaign file must leave only one answer.
    material = next(iter(shares), "")
    dose = part.ingredients[material].dose if material in part.ingredients else part.doses[0]
    if dose.earlier is not None:
        return dose.earlier, part.measure
    if part.optional and not (shares and part.composition_inputs):
        return 0.0, part.measure
    if dose.span[0] < dose.span[1]:
        raise parts.reading.missing_column_error(part.amount_name)
    return dose.span[0] if shares or found is parts.base or parts.partial else 0.0, part.measure


def _grams(parts: TableParts, row: int, portions: list[Portion]) -> dict[str, float]:
    grams: dict[str, float] = {}
    for found, portion in zip(parts.columns, portions, strict=True):
        if found.unit == AmountUnit.GRAMS and found.totals:
            by_material = {name: values[row] for name, values in found.materials.items()}
            grams |= by_material or dict.fromkeys(portion.shares, found.totals[row])
    return grams


def _rounding(parts: TableParts, row: int, inputs: Inputs) -> dict[str, float]:
    """How far each share and amount of the row may be off, given the digits that it shows."""

    def total_of(found: PartColumns) -> float:
        return found.totals[row] if found.totals else 0

    def relative(found: PartColumns) -> float:
        total = total_of(found)
        return min(found.rounding / total, MOST_ROUNDING) if total else 0.0

    rounding = {}
    for found in parts.columns:
        part, total = found.part, total_of(found)
        if part.is_blend and total:
            # Normalising adds the error of the sum: known for shares, and for masses kept under
            # one last digit, so that a neighbour on a grid is another formulation.
            are_masses = found.unit in MASSES or parts.summed
            sum_error = abs(total / intended_total([total]) - 1)
            for name in part.ingredients:
                from_sum = (
                    0.9 * relative(found) if are_masses else numeric(inputs[name]) * sum_error
                )
                rounding[name] = relative(found) + from_sum
        if part.amount_name in inputs and found in parts.summed:
            of_sums = sum(
                relative(each) * max(len(each.materials), 1) for each in (found, parts.base)
            )
            rounding[part.amount_name] = 2 * of_sums * numeric(inputs[part.amount_name])
        elif part.amount_name in inputs:
            rounding[part.amount_name] = min(found.amount_rounding, 5 * MOST_ROUNDING * part.width)
    return rounding
