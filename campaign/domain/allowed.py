"""Whether a run that was made would still be allowed, give or take a steady hand."""

from campaign.domain.part import Inputs, Measure, Part, Portion
from campaign.domain.recipe import Recipe
from campaign.domain.search_space import SearchSpace, SumLimit

SLACK = 0.02  # of a bound


def _within(value: float, low: float, high: float) -> bool:
    return low - SLACK * abs(low) - 1e-9 <= value <= high + SLACK * abs(high) + 1e-9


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
            part.stated(portion.amount), *part.ingredients[next(iter(portion.shares))].dose.span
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


def is_allowed(space: SearchSpace, inputs: Inputs) -> bool:
    """By the bounds and constraints. The balance and a table of candidates play no part."""
    for name, variable in space.variables.items():
        is_offered = inputs[name] in variable.values if variable.is_label else None
        if not (
            variable.observed
            or (_within(inputs[name], *variable.span) if is_offered is None else is_offered)
        ):
            return False
    portions = space.portions(inputs)
    if not all(map(_part_is_allowed, space.parts, portions)):
        return False
    shares = {name: share for portion in portions for name, share in portion.shares.items()}
    recipe = Recipe.of(space, inputs) if space.sum_limits or space.max_cost is not None else None
    return (
        all(
            sum(any(n in shares for n in group) for group in r.groups) <= r.count
            for r in space.at_most
        )
        and all(_sum_is_allowed(limit, shares, recipe) for limit in space.sum_limits)
        and (space.max_cost is None or not recipe or _within(recipe.cost or 0, 0, space.max_cost))
    )
