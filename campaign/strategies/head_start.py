"""The first runs of a campaign that has other people's results to go by."""

import numpy as np

from campaign.domain import Goal, describe_goal, directions, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.strategies.limits import Limits
from campaign.strategies.random import new_rows
from campaign.strategies.search import START, Choice, best_row
from campaign.strategies.spread import least_crowded

# Each run after the first comes from so much more of the space, best first. A source may be wrong,
# and only runs that differ can show that.
WIDENING, WIDEST = 0.05, 0.3
LIKELY_ENOUGH = 0.5  # of the best chance, where a source says nothing of what is to be raised


def head_start(fitted: FittedCampaign, goal: Goal, rng: np.random.Generator) -> Choice:
    """Choose an opening run by what other sources predict.

    The first run is their best guess, and later ones spread out from it. `goal` has only the
    outcomes that they know.
    """
    limits, ways = Limits(fitted, windows(goal)), directions(goal)
    weights = {n: (1 if way == "max" else -1) / fitted.spread(n) for n, way in ways.items()}

    def score(rows: np.ndarray) -> np.ndarray:
        gains = (
            weight * fitted.model(name).predict(rows).latent for name, weight in weights.items()
        )
        value = sum(gains, limits.log_chance_or_shortfall(rows))
        # A source's silence on a formulation is nothing against it.
        is_said = ~np.isnan(value)
        return np.where(is_said, value, np.median(value[is_said]) if is_said.any() else 0)

    aim, earlier = describe_goal(goal), len(fitted.made) + len(fitted.waiting)
    is_whole = bool(weights) and set(fitted.needed) <= set(goal)
    if is_whole and not earlier:
        return Choice(
            best_row(fitted, score, None, rng),
            f"Results from elsewhere point to this for the {aim}.",
        )
    values = score(rows := new_rows(fitted, START, rng))
    bar = np.quantile(values, 1 - min(WIDENING * earlier, WIDEST), method="lower")
    if not is_whole:
        bar = min(values.max() + np.log(LIKELY_ENOUGH), np.median(values))
    why = f"Results from elsewhere favour it for {aim}, and it differs from the other runs."
    return Choice(least_crowded(fitted, rows[values >= bar], rng), why)
