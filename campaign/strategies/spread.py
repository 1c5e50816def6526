"""An opening design that covers the space, one run at a time."""

import numpy as np

from campaign.fitted_campaign import FittedCampaign
from campaign.spaces.space import Space
from campaign.strategies.random import new_rows
from campaign.strategies.search import START, Choice, Score

POOL, MOST_COMPARED = 400, 200
SURE_TO_WORK = 0.9
WIDENING, WIDEST = 0.05, 0.3  # of the space, best first: for each run so far, and at most
CONTROL_AFTER = 2  # runs
NEAR = 0.15  # of a range: nearer than this in one input is hardly worse than this


def _level_uses(space: Space, rows: np.ndarray, made: np.ndarray) -> np.ndarray:
    """How often each row's labels have been used."""
    labelled = [column for column in space.axes if space.labels(column)]
    return (rows[:, None, labelled] == made[None, :, labelled]).sum(axis=(1, 2))


def least_crowded(fitted: FittedCampaign, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The one of these rows that best fills the gaps between earlier runs.

    It has the least used labels. Among those, it is far from earlier runs as a whole and in each
    input alone, by the maximum projection criterion (Joseph et al. 2015).
    """
    space, rows = fitted.space, rng.permutation(rows)[:POOL]
    made = np.vstack([fitted.made, fitted.waiting])[-MOST_COMPARED:]
    if fitted.has_setbacks:
        chance = fitted.chance_of_working(rows)
        rows = rows[chance >= min(np.median(chance), SURE_TO_WORK)]
    uses = _level_uses(space, rows, made)
    rows = rows[uses == uses.min()]
    numeric = [i for i in range(len(space.names)) if not (space.labels(i) or i in space.observed)]
    apart = np.abs(rows[:, None, numeric] - made[None, :, numeric]) / space.widths[numeric]
    crowding = np.exp(-2 * np.log(NEAR + apart).sum(axis=2)).sum(axis=1)
    return rows[crowding.argmin()]


def spread(fitted: FittedCampaign, rng: np.random.Generator) -> Choice:
    """Choose an opening run that fills the space."""
    why = "Chosen to cover the space, away from the other runs, so that the model has a start."
    return Choice(least_crowded(fitted, new_rows(fitted, POOL, rng), rng), why)


def spread_over_the_best(fitted: FittedCampaign, score: Score, rng: np.random.Generator) -> Choice:
    """An opening run that scores well and differs from the others.

    What is known beforehand may be wrong, and only runs that differ can show that. Where that is
    another campaign, one run is a control: results from its best region alone cannot test it.
    """
    values = score(rows := new_rows(fitted, START, rng))
    count = len(fitted.made) + len(fitted.waiting)
    if count == CONTROL_AFTER and any(not each.is_own.all() for each in fitted.results.values()):
        why = "The earlier results do not favour it. It is a control, to test if they hold here."
        return Choice(least_crowded(fitted, rows[values <= np.median(values)], rng), why)
    share = min(WIDENING * count, WIDEST)
    best = rows[values >= np.quantile(values, 1 - share, method="lower")]
    why = "What is known so far favours it, and it differs from the other runs."
    return Choice(least_crowded(fitted, best, rng), why)
