"""Uniform draws, except that the first pairs are spread over the molecules."""

import numpy as np

from campaign.fitted_campaign import FittedCampaign
from campaign.models.molecules import molecule_choices
from campaign.strategies.search import Choice, UsedUp, unmade


def new_rows(fitted: FittedCampaign, count: int, rng: np.random.Generator) -> np.ndarray:
    """Allowed rows that are not made or waiting: all of a short list, or about `count` draws.

    Likely pastes are left out. Raises UsedUp if there are no rows.
    """
    space = fitted.space
    rows = space.sample(count, rng) if space.all_rows is None else space.all_rows
    if not len(rows := unmade(fitted, rows)):
        raise UsedUp
    chance = fitted.chance_of_mixing(rows)
    return rows[chance >= chance.max() / 2]


def at_random(fitted: FittedCampaign, rng: np.random.Generator) -> Choice:
    """Choose a new run uniformly from what the space allows."""
    rows = new_rows(fitted, 500, rng)
    return Choice(rng.choice(rows), "Drawn at random from all that the space allows.")


def covering(fitted: FittedCampaign, rng: np.random.Generator) -> Choice:
    """Choose a run from the least used molecules.

    Those unlike the used ones are the likeliest, as in k-means++.
    """
    rows = new_rows(fitted, 3000, rng)
    made = np.vstack([fitted.made, fitted.waiting])
    uses, unlike = np.zeros(len(rows)), np.ones(len(rows))
    for choice in molecule_choices(fitted.space):
        places = choice.coordinates
        index, used = rows[:, choice.column].astype(int), made[:, choice.column].astype(int)
        uses += np.bincount(used, minlength=len(places))[index]
        squares = ((places[:, None] - places[np.unique(used)]) ** 2).sum(axis=2)
        unlike *= squares.min(axis=1, initial=1)[index].clip(1e-3, 1)
    odds = unlike * (uses == uses.min())
    why = "Drawn at random from the molecules tried least, to cover the shelf."
    return Choice(rng.choice(rows, p=odds / odds.sum()), why)
