"""The model's prediction over a slice of the space."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from campaign.models import FittedModel, Results
from campaign.spaces.axes import Numbers
from campaign.spaces.blend import Blend
from campaign.spaces.space import Space
from campaign.strategies.limits import Limits

STEPS = 30
THIN = 0.1  # of the widest share's range: a triangle would show it as a line
MOST_MOLECULES = 40


@dataclass(frozen=True)
class Slice:
    """Predictions over a few inputs, the `axes`, with the others as in the best run.

    `kind` is line, plane or ternary. `points` and the best run's place, `best`, are in the inputs'
    own units.
    """

    kind: str
    axes: list[str]
    points: np.ndarray
    """(rows, axes)"""
    predicted: np.ndarray
    """(rows,) in the outcome's unit. NaN, or null in JSON, where the space forbids the point."""
    best: np.ndarray
    margins: dict[str, np.ndarray] = field(repr=False)
    """By limit, (rows,): how far inside it each point should lie; negative for a miss."""
    ruled_out: np.ndarray
    """(rows,): whether the point is allowed, and should miss one of the goal's limits."""


@dataclass(frozen=True)
class PairMap:
    """An outcome over resins and hardeners: `predicted` is (resins, hardeners), in its unit."""

    resins: list[str]
    hardeners: list[str]
    predicted: np.ndarray
    measured: np.ndarray
    """The same shape. NaN, or null in JSON, where the pair was not measured."""


Cut = tuple[str, list[int], np.ndarray]
"""The kind of a slice, its columns, and its points."""


def _slice(space: Space, model: FittedModel, limits: Limits, best: np.ndarray, cut: Cut) -> Slice:
    kind, columns, points = cut
    rows = np.tile(best, (len(points), 1))
    rows[:, columns] = points
    rows = space.coherent(rows)
    predicted = np.where(is_allowed := space.meets_bounds(rows), model.predict(rows).mean, np.nan)
    margins = {
        name: np.nan_to_num(np.minimum(-low, high) / limits.spreads[name]).clip(-1e3, 1e3)
        for name, low, high, _ in limits.gaps(rows)
    }
    ruled_out = is_allowed & (np.min([np.zeros(len(rows)), *margins.values()], axis=0) < 0)
    names = [space.names[i] for i in columns]
    return Slice(kind, names, points, predicted, best[columns], margins, ruled_out)


def _over_shares(space: Space, best: np.ndarray, blend: Blend, sizes: np.ndarray) -> Iterator[Cut]:
    """Over the best run's largest shares: three, or as many as a run may have."""
    (least, most), shares = space.share_range(blend), best[blend.columns]
    order = np.lexsort((-sizes[blend.columns], -shares))
    free = [int(i) for i in order if most[i] - least[i] > THIN * (most - least).max()]
    free = free[: min(3, blend.cap - int(np.count_nonzero(np.delete(shares, free[:3]))))]
    floor = np.minimum(least[free], shares[free])
    if len(free) > 1 and (room := (shares[free] - floor).sum()) > 1e-6:
        grid = [p for p in product(range(STEPS + 1), repeat=len(free)) if sum(p) == STEPS]
        columns = [blend.columns.start + i for i in free]
        kind = "ternary" if len(free) == 3 else "line"
        yield kind, columns, floor + room * np.array(grid) / STEPS


def _over_amounts(space: Space, best: np.ndarray, sizes: np.ndarray) -> Iterator[Cut]:
    """Over the two most influential amounts or process variables."""
    spans = {i: (a.low, a.high) for i, a in space.axes.items() if isinstance(a, Numbers)}
    for column, dose in space.doses.items():
        if best[column] > 0 or not dose.choice:
            spans[column] = tuple(float(end[0]) for end in dose.ends(best[None]))  # type: ignore[assignment]
    varied = [i for i, (low, high) in spans.items() if high > low]
    if columns := sorted(varied, key=lambda i: -sizes[i])[:2]:
        points = np.array(list(product(*(np.linspace(*spans[i], STEPS + 1) for i in columns))))
        yield "plane" if len(columns) == 2 else "line", columns, points


def slices_around(
    space: Space,
    model: FittedModel,
    limits: Limits,
    best: np.ndarray,
    influence: Mapping[str, float],
) -> list[Slice]:
    """Slices through the `best` row: of two blends at most, and of two amounts or settings.

    `influence` is the size of each input's effect, by name. The most influential are chosen.
    """
    sizes = np.array([influence.get(name, 0.0) for name in space.names])
    blends = sorted(space.blends, key=lambda blend: -sizes[blend.columns].max())
    cuts = [each for blend in blends for each in _over_shares(space, best, blend, sizes)]
    cuts = [*cuts[:2], *_over_amounts(space, best, sizes)]
    found = (_slice(space, model, limits, best, cut) for cut in cuts)
    # A fixed mix ratio leaves only a thread of a triangle or a plane, which would show as blank.
    fewest = {"line": 2, "ternary": STEPS + 1, "plane": 2 * (STEPS + 1)}
    return [each for each in found if np.isfinite(each.predicted).sum() > fewest[each.kind]]


def pair_map(
    space: Space, model: FittedModel, results: Results, best: np.ndarray
) -> PairMap | None:
    """The model over every resin with every hardener; None unless the space chooses both.

    Other inputs are as in the `best` row. Both axes are sorted by mean prediction, and a long list
    is thinned evenly.
    """
    parts = {part.role: part for part in space.spec.parts if part.is_choice}
    if "resin" not in parts or "hardener" not in parts:
        return None
    columns = [space.column[parts[role].name] for role in ("resin", "hardener")]
    counts = [len(parts[role].offered) for role in ("resin", "hardener")]
    rows = np.tile(best, (counts[0] * counts[1], 1))
    for column, chosen in zip(columns, np.indices(counts), strict=True):
        rows = space.with_value(rows, column, chosen.ravel())
    predicted = model.predict(rows).mean.reshape(counts)
    sums, runs = np.zeros((2, *counts))
    shelved = results[(results.rows[:, columns] < counts).all(axis=1)]
    cells = tuple(shelved.rows[:, columns].astype(int).T)
    np.add.at(sums, cells, shelved.y)
    np.add.at(runs, cells, 1)
    orders = [np.argsort(-predicted.mean(axis=1 - role)) for role in (0, 1)]
    shown = [
        o[np.unique(np.linspace(0, len(o) - 1, MOST_MOLECULES).round().astype(int))] for o in orders
    ]
    resins, hardeners = ([space.labels(columns[role])[i] for i in shown[role]] for role in (0, 1))
    measured = np.where(runs > 0, sums / runs.clip(1), np.nan)
    return PairMap(resins, hardeners, predicted[np.ix_(*shown)], measured[np.ix_(*shown)])
