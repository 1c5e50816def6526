"""The chance that more runs bring a useful gain."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from campaign.domain import Goal, Window, directions, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.strategies.optimize import Improvement
from campaign.strategies.search import (
    Score,
    UsedUp,
    hill_climb,
    scored_pool,
    unmade,
    with_safeguards,
)

RUNS = 10
CONTENDERS, DRAWS = 300, 4000
LEADERS = 20  # the made runs that may truly be the best
USEFUL_SHARE = 0.1  # of a standard deviation


@dataclass(frozen=True)
class Outlook:
    """The `chance` that so many more `runs` bring a `useful_gain`, in the outcome's unit."""

    direction: str
    runs: int
    useful_gain: float
    chance: float


def outlooks(fitted: FittedCampaign, outcome: str, goal: Goal) -> list[Outlook]:
    """The outlook for each direction in which the goal pushes an outcome or a quantity."""
    way = directions(goal)[outcome]
    ways = ("max", "min") if way == "extremes" else (way,)
    return [_outlook(fitted, outcome, each, goal) for each in ways]


def exact_aims(fitted: FittedCampaign, goal: Goal) -> list[str]:
    """The quantities that the goal raises or lowers, if it does that to no outcome; else none."""
    return [] if fitted.settings.modelled(directions(goal)) else list(directions(goal))


def _outlook(fitted: FittedCampaign, outcome: str, direction: str, goal: Goal) -> Outlook:
    """The chance that one of ten well-chosen runs truly beats the best so far by a useful margin.

    The run must also work, and truly meet the goal's limits. `outcome` may be a quantity, which is
    exact: then only those two things are in doubt. From joint draws of the GPs, half of which
    choose the runs, and the other half judge them.
    """
    limits = {
        name: w
        for name, w in windows(goal).items()
        if name not in fitted.results or fitted.has_gp(name)
    }
    aim = Improvement(fitted, {**limits, outcome: "max" if direction == "max" else "min"})
    sign, rng = aim.signs[outcome], np.random.default_rng(0)
    margin = _useful_gain(fitted, outcome, sign)
    made = aim.made[aim.within & (np.arange(len(aim.made)) < len(fitted.succeeded))]
    leaders = made[np.argsort(-aim.expected(made)[0][:, 0])[:LEADERS]] if len(made) else made
    is_saving = outcome not in fitted.results and len(leaders) > 0
    rows = _contenders(fitted, _chance_of_saving(aim, leaders, margin) if is_saving else aim, rng)
    if not len(rows) or not len(leaders):
        return Outlook(direction, RUNS, margin, float(len(rows) > 0))
    draws = sign * _values(fitted, outcome, np.vstack([leaders, rows]), rng)
    to_beat = draws[:, : len(leaders)].max(axis=1, keepdims=True) + margin * (1 - 1e-9)
    wins = draws[:, len(leaders) :] > to_beat
    for name, window in limits.items():
        wins &= _is_within(_values(fitted, name, rows, rng), window)
    wins &= rng.random(wins.shape) < fitted.chance_of_working(rows)
    return Outlook(direction, RUNS, margin, _chance_of_a_win(wins))


def _useful_gain(fitted: FittedCampaign, outcome: str, sign: int) -> float:
    """The smallest change that counts, in the outcome's unit. `sign` is 1 to raise it."""
    if outcome not in fitted.results:
        return float(f"{USEFUL_SHARE * fitted.spread(outcome):.2g}")
    gp, declared = fitted.gp(outcome), fitted.settings.outcomes[outcome]
    if declared.levels:
        return 1
    best = gp.scale.latent(np.array([sign * (sign * gp.results.y).max()]))
    least = sign * max(gp.noise_sd, USEFUL_SHARE * gp.spread)
    return declared.useful_gain or float(f"{abs(gp.scale.change(best, least)):.2g}")


def _chance_of_saving(aim: Improvement, leaders: np.ndarray, margin: float) -> Score:
    """Scores rows that beat the leaders' cost by the margin by their chance of meeting the limits.

    Expected improvement would prefer a long shot at a large saving.
    """
    to_beat = aim.expected(leaders)[0].max() + margin

    def score(rows: np.ndarray) -> np.ndarray:
        is_saving = aim.expected(rows)[0][:, 0] >= to_beat
        return np.where(is_saving, aim.limits.log_chance(rows), -np.inf)

    return score


def _contenders(fitted: FittedCampaign, score: Score, rng: np.random.Generator) -> np.ndarray:
    """The waiting runs, and the new rows that score highest."""
    careful, waiting = with_safeguards(fitted, score), fitted.waiting[:CONTENDERS]
    try:
        pool, scores = scored_pool(fitted, careful, None, rng)
    except UsedUp:
        return waiting
    rows = [waiting, pool[:CONTENDERS]]
    if fitted.space.all_rows is None:
        # A pool alone misses a gain that lies in a thin strip along a limit.
        rows.append(hill_climb(fitted.space, pool, scores, careful, rng, partial(unmade, fitted)))
    return np.vstack(rows)


def _values(
    fitted: FittedCampaign, outcome: str, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Joint draws (DRAWS, rows) of the true values, in the outcome's unit."""
    if outcome not in fitted.results:
        return np.broadcast_to(fitted.whole_space.quantity(outcome, rows), (DRAWS, len(rows)))
    gp = fitted.gp(outcome)
    mean, covariance = gp.joint(rows)
    draws = rng.multivariate_normal(mean, covariance, DRAWS, method="eigh", check_valid="ignore")
    return gp.scale.value(draws)


def _is_within(values: np.ndarray, window: Window) -> np.ndarray:
    return (window.low <= values) & (values <= window.high)


def _chance_of_a_win(wins: np.ndarray) -> float:
    """The share of draws in which one of the RUNS best rows wins. `wins` is (DRAWS, rows)."""
    choosing, judging = wins[: DRAWS // 2], wins[DRAWS // 2 :]
    chosen = []
    for _ in range(RUNS):
        chosen.append(int(choosing.sum(axis=0).argmax()))
        choosing = choosing[~choosing[:, chosen[-1]]]
    return float(judging[:, chosen].any(axis=1).mean())
