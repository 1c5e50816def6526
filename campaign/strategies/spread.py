"""An opening design that covers the space, one run at a time."""

import numpy as np

from campaign.situation import Situation
from campaign.spaces.space import Space
from campaign.strategies.random import new_rows
from campaign.strategies.search import Choice

POOL, MOST_COMPARED = 400, 200
NEAR = 0.15  # of a range: nearer than this in one input is hardly worse than this


def _level_uses(space: Space, rows: np.ndarray, made: np.ndarray) -> np.ndarray:
    """How often each row's labels have been used."""
    labelled = [column for column in space.axes if space.labels(column)]
    return (rows[:, None, labelled] == made[None, :, labelled]).sum(axis=(1, 2))


def least_crowded(situation: Situation, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The one of these rows that best fills the gaps between earlier runs.

    It has the least used labels. Among those, it is far from earlier runs as a whole and in each
    input alone, by the maximum projection criterion (Joseph et al. 2015).
    """
    space, rows = situation.space, rng.permutation(rows)[:POOL]
    made = np.vstack([situation.made, situation.waiting])[-MOST_COMPARED:]
    if situation.has_setbacks:
        chance = situation.chance_of_working(rows)
        rows = rows[chance >= np.median(chance)]
    uses = _level_uses(space, rows, made)
    rows = rows[uses == uses.min()]
    numeric = [i for i in range(len(space.names)) if not (space.labels(i) or i in space.observed)]
    apart = np.abs(rows[:, None, numeric] - made[None, :, numeric]) / space.widths[numeric]
    crowding = np.exp(-2 * np.log(NEAR + apart).sum(axis=2)).sum(axis=1)
    return rows[crowding.argmin()]


def spread(situation: Situation, rng: np.random.Generator) -> Choice:
    """Choose an opening run that fills the space."""
    why = "Chosen to cover the space, away from the other runs, so that the model has a start."
    return Choice(least_crowded(situation, new_rows(situation, POOL, rng), rng), why)
