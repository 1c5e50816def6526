"""The model's prediction over a slice of the space."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from campaign.models import Fitted, Results
from campaign.spaces.axes import Numbers
from campaign.spaces.space import Space

STEPS = 24
MOST_MOLECULES = 40


@dataclass(frozen=True)
class Slice:
    """`points` are (rows, axes), on a ternary parts of `total`. The rest is as in the best run."""

    kind: str
    axes: list[str]
    total: float
    points: np.ndarray
    predicted: np.ndarray
    best: np.ndarray


@dataclass(frozen=True)
class PairMap:
    resins: list[str]
    hardeners: list[str]
    predicted: np.ndarray
    measured: np.ndarray
    """(resins, hardeners); NaN, or null in JSON, where the pair was not measured."""


def _grid(space: Space, best: np.ndarray) -> tuple[str, list[int], np.ndarray] | None:
    even = np.linspace(0, 1, STEPS + 1)
    if space.mixture:
        room = space.share_range[1] - space.share_range[0]
        columns = [
            int(i) for i in np.argsort(-(best[space.shares] + room / 100))[:3] if room[i] > 0
        ]
        if len(columns) == 3:
            parts = [(a, b, 1 - a - b) for a, b in product(even, even) if a + b < 1 + 1e-9]
            return "ternary", columns, np.array(parts).clip(0)
        if len(columns) == 2:
            return "line", columns, np.column_stack([even, 1 - even])
    numeric = {i: a for i, a in space.axes.items() if isinstance(a, Numbers) and a.high > a.low}
    ranges = [axis.low + even * axis.width for axis in numeric.values()][:2]
    if not ranges:
        return None
    return (
        "plane" if len(ranges) == 2 else "line",
        list(numeric)[:2],
        np.array(list(product(*ranges))),
    )


def slice_around(space: Space, model: Fitted, best: np.ndarray) -> Slice | None:
    if not (grid := _grid(space, best)):
        return None
    kind, columns, points = grid
    rows, centre, total = np.tile(best, (len(points), 1)), best[columns], 1.0
    rows[:, columns] = points
    if columns[0] not in space.axes:
        # Each keeps its least share, and the map covers what is free.
        least = np.minimum(space.share_range[0][columns], centre)
        if (total := float((centre - least).sum())) < 1e-6:
            return None
        rows[:, columns], centre = least + total * points, (centre - least) / total
    predicted = model.predict(rows).mean
    if columns[0] not in space.axes:
        beyond = rows[:, columns] > np.maximum(space.share_range[1][columns], best[columns]) + 1e-9
        predicted[beyond.any(axis=1)] = np.nan
    return Slice(kind, [space.names[i] for i in columns], total, points, predicted, centre)


def pair_map(space: Space, model: Fitted, results: Results, best: np.ndarray) -> PairMap:
    """Sorted by mean prediction. A large shelf is thinned evenly through that order."""
    counts = [sum(c.available for c in shelf.values()) for shelf in space.spec.shelves.values()]
    rows = np.tile(best, (counts[0] * counts[1], 1))
    rows[:, :2] = list(product(*map(range, counts)))
    predicted = model.predict(rows).mean.reshape(counts)
    sums, runs = np.zeros((2, *counts))
    shelved = results[(results.rows[:, :2] < counts).all(axis=1)]
    cells = tuple(shelved.rows[:, :2].astype(int).T)
    np.add.at(sums, cells, shelved.y)
    np.add.at(runs, cells, 1)
    orders = [np.argsort(-predicted.mean(axis=1 - role)) for role in (0, 1)]
    shown = [
        o[np.unique(np.linspace(0, len(o) - 1, MOST_MOLECULES).round().astype(int))] for o in orders
    ]
    resins, hardeners = ([space.labels(role)[i] for i in shown[role]] for role in (0, 1))
    measured = np.where(runs > 0, sums / runs.clip(1), np.nan)
    return PairMap(resins, hardeners, predicted[np.ix_(*shown)], measured[np.ix_(*shown)])
