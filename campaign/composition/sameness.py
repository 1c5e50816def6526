"""Whether two runs are batches of one formulation."""

import math

from campaign.composition.recipe import Recipe
from campaign.domain import Inputs, SearchSpace, numeric


def difference(space: SearchSpace, one: Inputs, other: Inputs) -> float:
    """How far apart two runs are, whatever their size; infinite if their materials differ.

    That is the largest fraction by which the ratio of two doses differs, or by which a setting
    differs against its range. What is only observed, such as the humidity, does not count.
    """
    found = [0.0]
    for name, variable in space.variables.items():
        if not variable.observed and one[name] != other[name]:
            if variable.is_label:
                return math.inf
            found.append(abs(numeric(one[name]) - numeric(other[name])) / variable.width)
    first, second = Recipe.of(space, one), Recipe.of(space, other)
    if not (first and second):
        return max(found) if space.portions(one) == space.portions(other) else math.inf
    doses = [name for name, grams in first.grams.items() if grams]
    if set(doses) != {name for name, grams in second.grams.items() if grams}:
        return math.inf
    factors = [second.grams[name] / first.grams[name] for name in doses]
    return max(*found, max(factors) / min(factors) - 1)
