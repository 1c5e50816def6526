"""Varied formulations that are likely to land in a window."""

import numpy as np

from campaign.domain import windows
from campaign.fitted_campaign import FittedCampaign
from campaign.spec import Phase
from campaign.strategies.limits import PLAUSIBLE, Limits
from campaign.strategies.search import (
    APART_FROM_MADE,
    Choice,
    best_row,
    scored_pool,
    with_safeguards,
)

NEARLY_AS_LIKELY = 0.85
LIKELY = 0.5
DRAWN = 30


def steer(fitted: FittedCampaign, phase: Phase, rng: np.random.Generator) -> Choice:
    """Choose a run that is likely to meet the goal's limits, and unlike the earlier ones.

    If none is likely to, it is the one that should come nearest.
    """
    limits = windows(phase.goal)
    # Waiting runs must not make their surroundings look surer, and so attract more.
    own = judge = Limits(fitted, limits)
    if phase.filter == "kernel_ridge":
        judge = Limits(fitted, limits, {n: fitted.model(n, "kernel_ridge") for n in limits})
    score = judge.log_chance_or_shortfall
    # A narrow window has little room, and landing in it matters more than variety.
    careful = with_safeguards(fitted, score, APART_FROM_MADE)
    rows, values = scored_pool(fitted, careful, phase.pool, rng)
    if values[0] < np.log(LIKELY):
        row = best_row(fitted, score, phase.pool, rng)
    else:
        likely = rows[values >= values[0] + np.log(NEARLY_AS_LIKELY)]
        drawn = rng.permutation(likely)[:DRAWN]
        others = np.vstack([fitted.made, fitted.waiting])
        row = drawn[fitted.space.distance_to_nearest(drawn, others).argmax()]
    chance = np.exp(own.log_chance(row[None])[0])
    odds = f"a {chance:.0%} chance of {fitted.settings.describe_goal(limits)}"
    if chance < PLAUSIBLE:
        return Choice(row, own.out_of_reach)
    if chance < LIKELY:
        return Choice(row, f"Nothing is likely to land in the window. This one has {odds}.")
    return Choice(row, f"It has {odds}, and differs from earlier runs.")
