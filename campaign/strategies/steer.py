"""Varied formulations that are likely to land in a window."""

import numpy as np

from campaign.domain import describe_goal, windows
from campaign.situation import Situation
from campaign.spec import Phase
from campaign.strategies.acquisition import log_chance_of_limits
from campaign.strategies.search import Choice, best_row, scored_pool, with_care

NEARLY_AS_LIKELY = 0.85
LIKELY = 0.5
DRAWN = 30


def steer(situation: Situation, phase: Phase, rng: np.random.Generator) -> Choice:
    limits = windows(phase.goal)
    # Waiting runs must not make their surroundings look surer, and so attract more.
    predictors = {name: situation.model(name) for name in limits}
    judges = predictors
    if phase.filter == "kernel_ridge":
        judges = {name: situation.model(name, "kernel_ridge") for name in limits}

    def score(rows: np.ndarray) -> np.ndarray:
        return log_chance_of_limits(judges, limits, rows)

    rows, values = scored_pool(situation, with_care(situation, score), phase.pool, rng)
    if values[0] < np.log(LIKELY):
        row = best_row(situation, score, phase.pool, rng)
    else:
        likely = rows[values >= values[0] + np.log(NEARLY_AS_LIKELY)]
        drawn = rng.permutation(likely)[:DRAWN]
        others = np.vstack([situation.made, situation.waiting])
        row = drawn[situation.space.gap(drawn, others).argmax()]
    chance = np.exp(log_chance_of_limits(predictors, limits, row[None])[0])
    odds = f"a {chance:.0%} chance of {describe_goal(limits)}"
    if chance < LIKELY:
        return Choice(row, f"Nothing is likely to land in the window. This one has {odds}.")
    return Choice(row, f"It has {odds}, and differs from earlier runs.")
