"""Moving rows onto the limits that chance seldom meets, such as a mix ratio or an exact sum.

This is the Gauss-Newton method with affine scaling: each input takes a part of the step in
proportion to the room that it has, so bounds hold and what is left out stays out.
"""

import numpy as np

from campaign.composition.allowed import limited_value
from campaign.spaces.space import Space

ROUNDS = 8
MOST_EVALUATED = 4000  # rows for the slopes; beyond that, all rows share the slopes at their mean
NUDGE = 1e-5  # of an input's range
INSIDE = 0.003  # of a bound: rows are aimed this far inside it, so that rounding leaves them there
NARROW = 0.04  # of its value: a window this narrow is aimed at its middle
CLOSE_ENOUGH = 1e-6


def limit_values(space: Space, rows: np.ndarray) -> np.ndarray:
    """(rows, limits): the value of each thing that the space limits, before rounding."""
    batch = space.composition(rows)
    return np.column_stack(
        [np.resize(limited_value(each, batch), len(rows)) for each in space.rules.limits]
    )


def _windows(space: Space) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The limits' lower and upper bounds, and the size of each, as a fraction of which it errs."""
    bounds = np.array([(each.low, each.high) for each in space.rules.limits])
    size = np.abs(np.where(np.isfinite(bounds), bounds, 0)).max(axis=1)
    return bounds[:, 0], bounds[:, 1], np.where(size > 0, size, 1)


def excess(space: Space, rows: np.ndarray) -> np.ndarray:
    """(rows,): the sum of the fractions by which a row misses the limits."""
    if not space.rules.limits:
        return np.zeros(len(rows))
    values, (low, high, size) = limit_values(space, rows), _windows(space)
    return np.nan_to_num(np.abs(values.clip(low, high) - values) / size, nan=np.inf).sum(axis=1)


def _slopes(space: Space, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(rows or 1, limits, columns): the limited values' derivatives, by finite differences."""
    if len(rows) * len(columns) > MOST_EVALUATED:
        mean = rows[:1].copy()
        mean[:, columns] = rows[:, columns].mean(axis=0)
        rows = mean
    nudges = NUDGE * space.widths[columns]
    nudged = np.repeat(rows[:, None], len(columns) + 1, axis=1)
    nudged[:, np.arange(1, len(columns) + 1), columns] += nudges
    values = limit_values(space, nudged.reshape(-1, rows.shape[1])).reshape(*nudged.shape[:2], -1)
    return np.nan_to_num((values[:, 1:] - values[:, :1]) / nudges[:, None]).transpose(0, 2, 1)


def _step(
    space: Space, rows: np.ndarray, columns: np.ndarray, wanted: np.ndarray, is_held: np.ndarray
) -> np.ndarray:
    """The rows moved so that the limited values that are held change as `wanted`, or nearly."""
    size, (low, high) = _windows(space)[2], space.continuous_bounds(rows)
    slopes = np.zeros((len(rows), len(size), rows.shape[1]))
    slopes[:, :, columns] = _slopes(space, rows, columns) / size[:, None]
    slopes *= is_held[:, :, None]
    wanted = wanted / size
    is_rising = np.einsum("nl,nlc->nc", wanted, slopes) > 0
    room = np.where(is_rising, high - rows, rows - low).clip(0) * (high - low)
    for blend in space.free_blends:  # what one share gains, the others lose
        own, weights = slopes[:, :, blend.columns], room[:, None, blend.columns]
        total = weights.sum(axis=2, keepdims=True) + 1e-300
        own -= (own * weights).sum(axis=2, keepdims=True) / total
    weighted = slopes * room[:, None]
    normal = weighted @ slopes.transpose(0, 2, 1)
    normal += (1e-6 * normal + 1e-12) * np.eye(len(size))
    moved = rows + (np.linalg.solve(normal, wanted[:, :, None]) * weighted).sum(axis=1)
    moved = moved.clip(low, high)
    for blend in space.free_blends:
        is_in = space.has(blend.part, rows)
        moved[is_in, blend.columns] = blend.normalised(moved[is_in, blend.columns])
    return moved


def onto_limits(space: Space, rows: np.ndarray) -> np.ndarray:
    """The rows, with those that miss a limit moved toward it by their continuous inputs alone.

    Some may still miss it.
    """
    if not (space.rules.limits and len(rows)):
        return rows
    rows, (low, high, size) = space.within_bounds(rows), _windows(space)
    columns = np.flatnonzero(np.ptp(space.continuous_bounds(rows), axis=0).any(axis=0))
    margin = np.where(high - low < NARROW * size, (high - low) / 2, INSIDE * size)
    is_held, open_ = np.zeros((len(rows), len(size)), dtype=bool), np.arange(len(rows))
    for _ in range(ROUNDS if len(columns) else 0):
        values = limit_values(space, rows[open_])
        misses = np.abs(values.clip(low, high) - values) > CLOSE_ENOUGH * size
        is_held[open_] |= misses
        is_open = misses.any(axis=1) & np.isfinite(values).all(axis=1)
        open_, values = open_[is_open], values[is_open]
        if not len(open_):
            break
        wanted = (values.clip(low + margin, high - margin) - values) * is_held[open_]
        rows[open_] = _step(space, rows[open_], columns, wanted, is_held[open_])
    return rows
