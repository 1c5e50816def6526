"""The order in which the points of a transition or a peak must lie.

Each DSC and DMA result passes through here before it is kept, so an answer that contradicts itself
is never shown or recorded.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

# Chains of points, each in the order in which a scan meets them.
GLASS_STEP = (("onset", "midpoint", "end"), ("onset", "inflection", "end"))
EXOTHERM = (("onset", "peak", "end"),)
# The onset is drawn on log E′ and the inflection on E′ itself, so either may come first.
SOFTENING = tuple(
    ("start of the scan", point, "tan δ peak") for point in ("onset", "inflection", "loss peak")
)
STIFFNESS = (("rubbery modulus", "glassy modulus"),)
ROUNDING = 1e-9

Chains = tuple[tuple[str, ...], ...]


def out_of_order(chains: Chains, points: Mapping[str, float | None]) -> list[tuple[str, str]]:
    """The pairs of points whose first should not exceed the second, but does or is no number.

    A point that is None was not found, and contradicts nothing.
    """
    pairs = dict.fromkeys(pair for chain in chains for pair in combinations(chain, 2))
    return [
        (earlier, later)
        for earlier, later in pairs
        if (low := points[earlier]) is not None and (high := points[later]) is not None
        if not (np.isfinite([low, high]).all() and low <= high + ROUNDING)
    ]
