"""The chance that more runs bring a useful gain."""

from dataclasses import dataclass

import numpy as np

from campaign.domain import Goal, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.strategies.optimize import Improvement
from campaign.strategies.search import UsedUp, scored_pool, with_safeguards

RUNS = 10
CONTENDERS, DRAWS = 300, 4000


@dataclass(frozen=True)
class Outlook:
    """The `chance` that so many more `runs` bring a `useful_gain`, in the outcome's unit."""

    direction: str
    runs: int
    useful_gain: float
    chance: float


def outlook(fitted: FittedCampaign, outcome: str, direction: str, goal: Goal) -> Outlook:
    """The chance that one of ten well-chosen runs truly beats the best so far by a useful margin.

    From joint draws of the GP: half of them choose the runs, and the other half judge them.
    """
    gp = fitted.gp(outcome)
    declared = fitted.settings.outcomes[outcome]
    best = gp.scale.latent(
        np.array([gp.results.y.max() if direction == "max" else gp.results.y.min()])
    )
    least = max(gp.noise_sd, 0.1 * gp.spread) * (1 if direction == "max" else -1)
    margin = declared.useful_gain or float(f"{abs(gp.scale.change(best, least)):.2g}")
    margin = 1 if declared.levels else margin
    limits = {
        name: w for name, w in windows(goal).items() if not fitted.outcomes_without_model([name])
    }
    aim = Improvement(fitted, {**limits, outcome: "max" if direction == "max" else "min"})
    rng = np.random.default_rng(0)
    try:
        rows, _ = scored_pool(fitted, with_safeguards(fitted, aim), None, rng)
    except UsedUp:
        rows = fitted.waiting[:0]
    rows = np.vstack([fitted.waiting[:CONTENDERS], rows[:CONTENDERS]])
    made = aim.made[aim.within & (np.arange(len(aim.made)) < len(fitted.succeeded))]
    if not len(rows) or not len(made):
        return Outlook(direction, RUNS, margin, float(len(rows) > 0))
    leaders = made[np.argsort(-aim.expected(made)[0][:, 0])[:20]]
    mean, covariance = gp.joint(np.vstack([leaders, rows]))
    draws = rng.multivariate_normal(mean, covariance, DRAWS, method="eigh", check_valid="ignore")
    draws = gp.scale.value(draws) * aim.signs[outcome]
    to_beat = draws[:, : len(leaders)].max(axis=1, keepdims=True) + margin * (1 - 1e-9)
    wins = draws[:, len(leaders) :] > to_beat
    chance_of_counting = np.exp(aim.limits.log_chance(rows)) * fitted.chance_of_working(rows)
    wins &= rng.random(wins.shape) < chance_of_counting
    choosing, judging = wins[: DRAWS // 2], wins[DRAWS // 2 :]
    chosen = []
    for _ in range(RUNS):
        chosen.append(int(choosing.sum(axis=0).argmax()))
        choosing = choosing[~choosing[:, chosen[-1]]]
    return Outlook(direction, RUNS, margin, float(judging[:, chosen].any(axis=1).mean()))
