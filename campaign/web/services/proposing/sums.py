"""What the sums of neighbouring columns show: which make a whole, and which is a subtotal.

Each column is a list of amounts. An empty one holds none, and parts its neighbours.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from campaign import limits
from campaign.exchange.typed import SUM_SLACK

Columns = Sequence[list[float]]


def _running_totals(columns: Columns) -> Iterator[list[float]]:
    """Each row's total of the first column, of the first two, and so on."""
    adjoining = takewhile(bool, columns[: limits.COMPONENTS])
    return accumulate(
        adjoining, lambda totals, more: list(map(sum, zip(totals, more, strict=True)))
    )


def _whole(totals: list[float]) -> int:
    filled = list(filter(None, totals))
    for whole in (1, 100):
        if sum(abs(total / whole - 1) <= SUM_SLACK for total in filled) > 0.85 * len(filled):
            return whole
    return 0


def whole_of(columns: Columns) -> int:
    """1 or 100, if the columns add up to that in nearly every row that has any; else 0."""
    return _whole(list(map(sum, zip(*columns, strict=True))))


def first_whole(columns: Columns) -> range:
    """The first neighbours that add up to a whole: as many as fill the most rows most exactly."""
    for start in range(min(len(columns), limits.COMPONENTS)):
        misses = {}
        for end, totals in enumerate(_running_totals(columns[start:]), start + 1):
            if (whole := _whole(totals)) == 100 or (whole and end - start > 1):
                misses[range(start, end)] = round(sum(abs(t / whole - 1) for t in totals), 6)
        if misses:
            return min(misses, key=misses.__getitem__)
    return range(0)


def is_subtotal(columns: Columns, position: int) -> bool:
    """Whether a column varies, and is the sum of two or more that stand right before or after."""
    if len({*(own := columns[position])}) < 2 or position > limits.COMPONENTS:
        return False
    return any(
        all(math.isclose(a, b, rel_tol=0.005) for a, b in zip(own, totals, strict=True))
        for neighbours in (columns[:position][::-1], columns[position + 1 :])
        for count, totals in enumerate(_running_totals(neighbours), 1)
        if count > 1 and own not in neighbours[:count]
    )
