"""A formulation with one input changed, and the constraints that this would break."""

from dataclasses import replace

from campaign.composition.allowed import broken_limits, is_allowed
from campaign.composition.recipe import Recipe
from campaign.domain import AtMost, Inputs, Limit, SearchSpace, SumLimit, numeric

Constraint = SumLimit | AtMost | Limit
INDEX_STEP, MOST_INDEX_STEPS = 0.001, 50


def input_ranges(space: SearchSpace) -> dict[str, tuple[float, float]]:
    """The least and the most that a new run may have of each numeric input that can vary."""
    found = {n: v.span for n, v in space.variables.items() if not (v.is_label or v.observed)}
    for part in space.parts:
        if part.is_blend:
            found |= part.share_ranges
        if part.is_varied:
            found[part.amount_name] = part.span
    return {name: (low, high) for name, (low, high) in found.items() if high > low}


def with_input(space: SearchSpace, inputs: Inputs, name: str, value: float) -> Inputs:
    """The inputs with this value of one. The rest of a share's blend make room in proportion."""
    changed: Inputs = {**inputs, name: value}
    if (part := space.part_of.get(name)) and part.is_blend:
        rest = {each: float(inputs[each] or 0) for each in part.ingredients if each != name}
        if not any(rest.values()):
            rest |= {each: 1.0 for each in part.offered if each != name}
        changed |= {each: (1 - value) * share / sum(rest.values()) for each, share in rest.items()}
    return changed


def broken_constraints(space: SearchSpace, inputs: Inputs) -> list[Constraint] | None:
    """Those of the file's constraints that the inputs break; None if they are out of range.

    The mix ratio is not one of them, as a search would solve for that anew.
    """
    free = replace(space, sum_limits=(), at_most=(), limits=())
    if not is_allowed(free, inputs):
        return None
    ratio = space.mix_ratio.quantity if space.mix_ratio else None
    alone: list[tuple[Constraint, SearchSpace]] = [
        *((each, replace(free, sum_limits=(each,))) for each in space.sum_limits),
        *((each, replace(free, at_most=(each,))) for each in space.at_most),
        *((each, replace(free, limits=(each,))) for each in space.limits if each.name != ratio),
    ]
    return [constraint for constraint, own in alone if not is_allowed(own, inputs)]


def onto_mix_ratio(space: SearchSpace, inputs: Inputs) -> Inputs:
    """The inputs with the index moved to where the mix ratio holds best, if they miss that.

    It moves by 0.05 at most, and stays in its range. If that is not enough, it does not move.
    """
    ratio, part = space.mix_ratio, space.indexed
    if not (ratio and part and part.is_varied and (recipe := Recipe.of(space, inputs))):
        return inputs
    held = [limit for limit in space.limits if limit.name == ratio.quantity]
    if not broken_limits(recipe, held):
        return inputs
    start, (low, high) = numeric(inputs[part.amount_name]), part.span
    found = []
    for steps in range(-MOST_INDEX_STEPS, MOST_INDEX_STEPS + 1):
        moved = inputs | {part.amount_name: (index := round(start + steps * INDEX_STEP, 6))}
        batch = Recipe.of(space, moved) if low <= index <= high else None
        if batch and not broken_limits(batch, held):
            value = held[0].of(batch)
            miss = min((abs(value / each - 1) for each in ratio.listed), default=0.0)
            found.append((round(miss, 3), abs(steps), moved))
    return min(found, key=lambda each: each[:2])[2] if found else inputs
