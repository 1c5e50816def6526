"""Whether a run that was made lies within today's bounds, allowing for small weighing errors."""

from typing import Any

from campaign.domain.part import Inputs, Measure, Part, Portion
from campaign.domain.recipe import Recipe
from campaign.domain.search_space import SearchSpace, SumLimit
from campaign.domain.variable import Variable

BOUND_TOLERANCE = 0.02
"""A value may pass a bound by this fraction of the bound."""


def _within(value: float, low: float, high: float) -> bool:
    return (
        low - BOUND_TOLERANCE * abs(low) - 1e-9
        <= value
        <= high + BOUND_TOLERANCE * abs(high) + 1e-9
    )


def _part_is_allowed(part: Part, portion: Portion) -> bool:
    if not portion.amount:
        return part.optional
    if portion.shares.keys() - set(part.offered):
        return False
    bounded = part.ingredients.items() if part.is_blend else ()
    return (
        all(_within(portion.shares.get(name, 0), each.least, each.most) for name, each in bounded)
        and len(portion.shares) <= (part.max_components or len(portion.shares))
        and _within(
            part.convert_if_inverted(portion.amount),
            *part.ingredients[next(iter(portion.shares))].dose.span,
        )
    )


def _sum_is_allowed(limit: SumLimit, shares: dict[str, float], recipe: Recipe | None) -> bool:
    if not limit.measure:
        total = sum(weight * shares.get(name, 0) for name, weight in limit.weights.items())
    elif recipe:
        grams = sum(weight * recipe.grams.get(name, 0) for name, weight in limit.weights.items())
        total = recipe.phr(grams) if limit.measure == Measure.PHR else 100 * grams / recipe.total_g
    else:
        return True
    return _within(total, limit.low, limit.high)


def _setting_is_allowed(variable: Variable, value: Any) -> bool:
    if variable.observed:
        return True
    if value is None:
        return False
    return value in variable.values if variable.is_label else _within(value, *variable.span)


def is_allowed(space: SearchSpace, inputs: Inputs) -> bool:
    """Whether a run meets the space's bounds, constraints and cost ceiling, each to within 2 %.

    The balance's step and a table of candidates are not checked.
    """
    if not all(_setting_is_allowed(each, inputs[name]) for name, each in space.variables.items()):
        return False
    portions = space.portions(inputs)
    if not all(map(_part_is_allowed, space.parts, portions)):
        return False
    shares = {name: share for portion in portions for name, share in portion.shares.items()}
    for rule in space.at_most:
        if sum(any(name in shares for name in group) for group in rule.groups) > rule.count:
            return False
    recipe = Recipe.of(space, inputs) if space.sum_limits or space.max_cost is not None else None
    if not all(_sum_is_allowed(limit, shares, recipe) for limit in space.sum_limits):
        return False
    return space.max_cost is None or not recipe or _within(recipe.cost or 0, 0, space.max_cost)
