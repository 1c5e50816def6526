"""The first runs of a campaign that has other people's results to go by."""

import os

import numpy as np

from campaign.domain import Goal, describe_goal, directions, windows
from campaign.situation import Situation
from campaign.strategies.limits import Limits
from campaign.strategies.random import new_rows
from campaign.strategies.search import START, Choice, best_row
from campaign.strategies.spread import least_crowded

# Where each run after the first is drawn from, as quantiles of the model's ranking. A source may
# be wrong, and only a run that it expects little of can show that.
BANDS = eval(os.environ.get("BANDS", "((0.9, 1), (0, 0.3), (0.9, 1), (0.85, 1))"))
LIKELY_ENOUGH = 0.5  # of the best chance, where a source says nothing of what is to be raised


def head_start(situation: Situation, goal: Goal, rng: np.random.Generator) -> Choice:
    """`goal` has only what the sources know of. The first run is their best; later ones spread
    out."""
    limits, ways = Limits(situation, windows(goal)), directions(goal)
    weights = {n: (1 if way == "max" else -1) / situation.spread(n) for n, way in ways.items()}

    def score(rows: np.ndarray) -> np.ndarray:
        gains = (
            weight * situation.model(name).predict(rows).latent for name, weight in weights.items()
        )
        value = sum(gains, limits.log_promise(rows))
        # A source's silence on a formulation is nothing against it.
        return np.where(
            np.isnan(value),
            np.median(np.r_[value[~np.isnan(value)]]) if not np.isnan(value).all() else 0,
            value,
        )

    aim, earlier = describe_goal(goal), len(situation.made) + len(situation.waiting)
    is_whole = bool(weights) and set(situation.needed) <= {*goal, "cost"}
    if is_whole and not earlier:
        return Choice(
            best_row(situation, score, None, rng),
            f"Results from elsewhere point to this for the {aim}.",
        )
    values = score(rows := new_rows(situation, START, rng))
    band = BANDS[min(max(earlier, 1), len(BANDS)) - 1]
    low, high = np.quantile(values, band, method="nearest")
    if not is_whole:
        low, high = min(values.max() + np.log(LIKELY_ENOUGH), np.median(values)), np.inf
    row = least_crowded(situation, rows[(low <= values) & (values <= high)], rng)
    if is_whole and band[1] < 1:
        return Choice(
            row,
            "A check on the results from elsewhere, which expect little of it. If they are wrong "
            "for this lab, it will show that.",
        )
    return Choice(
        row, f"Results from elsewhere favour it for {aim}, and it differs from the other runs."
    )
