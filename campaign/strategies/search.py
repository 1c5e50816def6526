"""Finding the best-scoring formulation among those that can be weighed and are new."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from campaign.fitted_campaign import FittedCampaign
from campaign.spaces.sampler import Sampler

Score = Callable[[np.ndarray], np.ndarray]
"""From (rows, inputs) to (rows,): the logarithm of each row's worth."""
Sieve = Callable[[np.ndarray], np.ndarray]
"""From rows to those of them that may be chosen."""

START, CHUNK = 3000, 50_000
KEPT, OFFSPRING = 12, 30
SCALES = (0.3, 0.2, 0.12, 0.08, 0.05, 0.03, 0.02, 0.01, 0.005)
CROWDED = 12  # waiting runs: further ones only fill gaps, and need a less exact search
APART_FROM_WAITING = 0.15
APART_FROM_MADE = 0.02  # closer than this is a repeat in all but name
SAFE_ENOUGH = 0.6  # the chance of working
LAST_RESORT = 1000.0
TRACE, NEXT_TO_NOTHING = 0.03, 0.1  # of a share's range; of a score


class UsedUp(Exception):
    """Every formulation in the space has been made or is waiting."""


@dataclass(frozen=True)
class Choice:
    """A chosen formulation as a row of the space, and the reason in words."""

    row: np.ndarray
    why: str


def unmade(fitted: FittedCampaign, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that differ from every run that is made or waiting."""
    space = fitted.space
    rounding = 0.5 / max(blend.steps for blend in space.blends) if space.blends else 1e-9
    return rows[
        space.distance_to_nearest(rows, np.vstack([fitted.made, fitted.waiting])) > rounding
    ]


def with_safeguards(
    fitted: FittedCampaign, score: Score, apart: float = APART_FROM_WAITING
) -> Score:
    """The score, weighted by the chance of working and with a heavy penalty for crowding.

    A row is penalised near a failed or made run, and within `apart` of a waiting one, as a fraction
    of an input's range.
    """
    space = fitted.space

    def careful(rows: np.ndarray) -> np.ndarray:
        # Hopeless rows keep their order, but stay above those that are a last resort.
        value = np.nan_to_num(score(rows), nan=-1e300, neginf=-1e300)
        value = np.where(value < -50, -50 - np.log1p(np.abs(value + 50)) / 2, value)
        shortfalls = [1 - space.distance_to_nearest(rows, fitted.waiting) / apart]
        if space.all_rows is None:
            shortfalls.append(1 - space.distance_to_nearest(rows, fitted.made) / APART_FROM_MADE)
        if fitted.has_setbacks:
            chance = fitted.chance_of_working(rows)
            value += np.log(chance.clip(1e-12))
            shortfalls.append(1 - chance / SAFE_ENOUGH)
            shortfalls.append(
                1 - space.distance_to_nearest(rows, fitted.failed) / APART_FROM_WAITING
            )
        return value - LAST_RESORT * sum((each > 0) * (1 + each) for each in shortfalls)

    return careful


def _pools(
    fitted: FittedCampaign, size: int | None, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    space = fitted.space
    if space.all_rows is not None:
        yield space.all_rows
    elif size is None:
        count = START // 4 if len(fitted.waiting) >= CROWDED else START
        start = space.sample(count, rng, edges=True)
        seeds = fitted.succeeded[space.allows(fitted.succeeded)]
        nearby = [space.near(rng.choice(seeds, count // 6), start, 0.1, rng)] if len(seeds) else []
        yield np.vstack([start, *nearby])
    else:
        for done in range(0, size, CHUNK):
            yield space.sample(min(CHUNK, size - done), rng)


def _merged(
    rows: np.ndarray, values: np.ndarray, more: np.ndarray, score: Score
) -> tuple[np.ndarray, np.ndarray]:
    rows, values = np.vstack([rows, more]), np.r_[values, score(more)]
    best = np.argsort(-values, kind="stable")[:CHUNK]
    return rows[best], values[best]


def scored_pool(
    fitted: FittedCampaign, score: Score, size: int | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """New rows and their scores, best first. Raises UsedUp if there are none.

    `size` asks for a uniform pool of that many, of which only the best are kept. By default the
    pool has the faces of the space and the surroundings of earlier runs too.
    """
    rows, values = np.empty((0, len(fitted.space.names))), np.empty(0)
    for pool in _pools(fitted, size, rng):
        if len(pool := unmade(fitted, pool)):
            rows, values = _merged(rows, values, pool, score)
    if not len(rows):
        raise UsedUp
    return rows, values


def _distinct(space: Sampler, rows: np.ndarray, apart: float) -> np.ndarray:
    """The best rows that are not crowded together, so that several peaks are climbed."""
    scaled = rows[:400] / space.widths
    free = np.ones(len(scaled), dtype=bool)
    kept: list[int] = []
    while free.any() and len(kept) < KEPT:
        kept.append(int(free.argmax()))
        free &= np.abs(scaled - scaled[kept[-1]]).max(axis=1) > apart
    return np.array(kept)


def without_traces(
    space: Sampler, row: np.ndarray, score: Score, sieve: Sieve = np.asarray
) -> np.ndarray:
    """The row without those tiny shares that hardly add to its score, and are not worth
    weighing."""
    is_trace = (row > 0) & (row < TRACE * space.widths)
    shares = (i for blend in space.free_blends for i in range(len(row))[blend.columns])
    for column in (i for i in shares if is_trace[i]):
        plainer = sieve(space.settle((row * (np.arange(len(row)) != column))[None]))
        if len(plainer) and score(plainer)[0] >= score(row[None])[0] - NEXT_TO_NOTHING:
            row = plainer[0]
    return row


def hill_climb(
    space: Sampler,
    rows: np.ndarray,
    values: np.ndarray,
    score: Score,
    rng: np.random.Generator,
    sieve: Sieve = np.asarray,
    scales: tuple[float, ...] = SCALES,
) -> np.ndarray:
    """The best row found by local search from `rows`, whose scores are `values`.

    Each round varies the best dozen distinct rows by one of the shrinking `scales`, which are
    fractions of each input's range.
    """
    order = np.argsort(-values, kind="stable")
    start, values = rows[order], values[order]
    rows = start
    for scale in scales:
        kept = _distinct(space, rows, scale / 2)
        parents = rows[np.r_[np.repeat(kept, OFFSPRING), [0] * 3 * OFFSPRING]]
        if len(children := sieve(space.near(parents, start, scale, rng))):
            rows, values = _merged(rows[kept], values[kept], children, score)
    return rows[0]


def best_row(
    fitted: FittedCampaign,
    score: Score,
    pool: int | None,
    rng: np.random.Generator,
    hints: np.ndarray | None = None,
) -> np.ndarray:
    """The new row with the highest score, under `with_safeguards`.

    It is the best of the space's list, or of a `pool` of that many draws. Otherwise a pool, with
    the `hints` added, is refined by local search.
    """
    space, careful, new = fitted.space, with_safeguards(fitted, score), partial(unmade, fitted)
    rows, values = scored_pool(fitted, careful, pool, rng)
    if pool or space.all_rows is not None:
        return rows[0]
    if hints is not None and not space.listed and len(hints := new(hints)):
        rows, values = _merged(rows, values, hints, careful)
    scales = SCALES[1:-2:2] if len(fitted.waiting) >= CROWDED else SCALES
    return without_traces(
        space, hill_climb(space, rows, values, careful, rng, new, scales), careful, new
    )
