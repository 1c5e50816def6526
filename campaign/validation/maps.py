"""The model's prediction over a slice of the space."""

from collections.abc import Mapping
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
    """`points` and `best` are in the inputs' own units. The rest is as in the best run."""

    kind: str
    axes: list[str]
    points: np.ndarray
    """(rows, axes)"""
    predicted: np.ndarray
    best: np.ndarray
    most: np.ndarray
    """The upper bound of each axis."""


@dataclass(frozen=True)
class PairMap:
    resins: list[str]
    hardeners: list[str]
    predicted: np.ndarray
    measured: np.ndarray
    """(resins, hardeners); NaN, or null in JSON, where the pair was not measured."""


def _slice(
    space: Space,
    model: Fitted,
    best: np.ndarray,
    kind: str,
    columns: list[int],
    points: np.ndarray,
    most: np.ndarray,
) -> Slice:
    rows = np.tile(best, (len(points), 1))
    rows[:, columns] = points
    predicted = model.predict(rows).mean
    # One step past a bound is kept, so that the colours reach it.
    predicted[(points > most + np.ptp(points, axis=0) / STEPS).any(axis=1)] = np.nan
    return Slice(kind, [space.names[i] for i in columns], points, predicted, best[columns], most)


def slices_around(
    space: Space, model: Fitted, best: np.ndarray, influence: Mapping[str, float]
) -> list[Slice]:
    """Over the best run's three largest shares, and over the two most influential variables."""
    even, found = np.linspace(0, 1, STEPS + 1), []
    sizes = np.array([influence.get(name, 0.0) for name in space.names])
    if space.mixture:
        least, most = space.share_range
        order = np.lexsort((-sizes[space.shares], -best[space.shares]))
        columns = [int(i) for i in order if most[i] > least[i]][:3]
        floor = np.minimum(least[columns], best[columns])
        if len(columns) > 1 and (free := (best[columns] - floor).sum()) > 1e-6:
            parts = [p for p in product(even, repeat=len(columns)) if abs(sum(p) - 1) < 1e-9]
            kind, top = (
                "ternary" if len(columns) == 3 else "line",
                np.maximum(most, best[space.shares]),
            )
            points = floor + free * np.array(parts)
            found.append(_slice(space, model, best, kind, columns, points, top[columns]))
    numeric = {i: a for i, a in space.axes.items() if isinstance(a, Numbers) and a.high > a.low}
    if columns := sorted(numeric, key=lambda i: -sizes[i])[:2]:
        points = np.array(
            list(product(*(numeric[i].low + even * numeric[i].width for i in columns)))
        )
        kind = "plane" if len(columns) == 2 else "line"
        found.append(_slice(space, model, best, kind, columns, points, points.max(axis=0)))
    return found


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
