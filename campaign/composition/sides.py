"""The mix ratio of a two-part product, and the split of a part that goes in both sides."""

import math
from collections.abc import Sequence

from campaign.composition.columns import Column, clipped, quotient, where
from campaign.domain import MixRatio

RATIO_TOLERANCE = 0.009
"""A listed ratio holds to 1 %, whichever side it is counted from."""


def nearest_listed(listed: Sequence[float], low: Column, high: Column) -> Column:
    """The first of the listed ratios that lies from `low` to `high`, or else the nearest."""
    best, least_miss = math.nan, math.inf
    for ratio in listed:
        reached = clipped(ratio, low, high)
        miss = where(reached > ratio, reached / ratio, quotient(ratio, reached, 1e300))
        is_nearer = miss < least_miss
        best, least_miss = where(is_nearer, ratio, best), where(is_nearer, miss, least_miss)
    return best


def share_in_b(wanted: MixRatio, a: Column, b: Column, both: Column) -> Column:
    """The share of what goes in `both` sides that B takes, so that the ratio is met or nearest.

    `a` and `b` are the sides without it. All three are volumes or masses, as the ratio is.
    """
    low, high = quotient(a, b + both, math.inf), quotient(a + both, b, math.inf)
    if wanted.listed:
        ratio = nearest_listed(wanted.listed, low, high)
    else:  # the middle of what the run can have
        ratio = math.prod(clipped(end, wanted.low, wanted.high) for end in (low, high)) ** 0.5
    return clipped(quotient((a + b + both) / (ratio + 1) - b, both, 0.0), 0.0, 1.0)
