"""Uniform draws, except that the first pairs are spread over the molecules."""

import numpy as np

from campaign.models.encoding import molecules
from campaign.situation import Situation
from campaign.spec import Phase
from campaign.strategies.search import Choice, UsedUp, unmade


def _new_rows(situation: Situation, count: int, rng: np.random.Generator) -> np.ndarray:
    space = situation.space
    rows = space.sample(count, rng) if space.everything is None else space.everything
    if not len(rows := unmade(situation, rows)):
        raise UsedUp
    return rows


def at_random(situation: Situation, phase: Phase, rng: np.random.Generator) -> Choice:
    rows = _new_rows(situation, 500, rng)
    return Choice(rng.choice(rows), "Drawn at random from all that the space allows.")


def covering(situation: Situation, rng: np.random.Generator) -> Choice:
    """The least used molecules, with those unlike the used ones the likeliest (as in k-means++)."""
    rows = _new_rows(situation, 3000, rng)
    used = np.vstack([situation.made, situation.waiting])[:, :2].astype(int)
    uses, unlike = np.zeros(len(rows)), np.ones(len(rows))
    for role, places in enumerate(molecules(situation.space).coordinates if len(used) else ()):
        index = rows[:, role].astype(int)
        uses += np.bincount(used[:, role], minlength=len(places))[index]
        squares = ((places[:, None] - places[np.unique(used[:, role])]) ** 2).sum(axis=2)
        unlike *= squares.min(axis=1)[index].clip(1e-3, 1)
    odds = unlike * (uses == uses.min())
    why = "Drawn at random from the molecules tried least, to cover the shelf."
    return Choice(rng.choice(rows, p=odds / odds.sum()), why)
