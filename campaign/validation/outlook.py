"""The chance that more runs bring a useful gain: a probability of improvement, by Monte Carlo."""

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
from campaign.validation.pareto import pareto_front

RUNS = 10
CONTENDERS, DRAWS = 300, 4000
MOST_TO_CHOOSE_BY = 400  # results: the contenders are then judged by all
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
    sign = 1 if direction == "max" else -1
    chance = chance_of_gain(fitted, {**windows(goal), outcome: "max" if sign > 0 else "min"})
    return Outlook(direction, RUNS, _useful_gain(fitted, outcome, sign), chance)


def chance_of_gain(fitted: FittedCampaign, goal: Goal) -> float:
    """The chance that one of ten well-chosen runs truly beats the best so far by a useful margin.

    With several aims, it must beat each run made in one aim or another: it adds to the Pareto
    front. It must also work, and truly meet the goal's limits. A quantity is exact. From joint
    draws of the GPs, half of which choose the runs, and the other half judge them.
    """
    rough, rng = fitted.thinned(MOST_TO_CHOOSE_BY), np.random.default_rng(0)
    aim = Improvement(rough, fitted.predictable(goal))
    margins = {name: _useful_gain(fitted, name, sign) for name, sign in aim.signs.items()}
    leaders = _leaders(aim)
    is_saving = len(leaders) > 0 and len(margins) == 1 and not fitted.settings.modelled(margins)
    score = _chance_of_saving(aim, leaders, *margins.values()) if is_saving else aim
    rows = _contenders(fitted, score, rng)
    if not len(rows) or not len(leaders):
        return float(len(rows) > 0)
    every = np.vstack([leaders, rows])
    draws = np.array([sign * _values(fitted, n, every, rng) for n, sign in aim.signs.items()])
    ahead = draws[..., len(leaders) :] - np.reshape([*margins.values()], (-1, 1, 1)) * (1 - 1e-9)
    wins = np.ones((DRAWS, len(rows)), dtype=bool)
    for leader in range(len(leaders)):
        wins &= (ahead > draws[..., [leader]]).any(axis=0)
    for name, window in aim.limits.windows.items():
        wins &= _is_within(_values(fitted, name, rows, rng), window)
    wins &= rng.random(wins.shape) < fitted.chance_of_working(rows)
    return _chance_of_a_win(wins)


def _leaders(aim: Improvement) -> np.ndarray:
    """The made runs within the limits that may truly be the best, or on the Pareto front."""
    counts = aim.within & (np.arange(len(aim.made)) < len(aim.fitted.succeeded))
    made, values = aim.made[counts], aim.values[counts]
    if not len(made):
        return made
    on_front = pareto_front(values)
    order = np.lexsort((-(values / aim.spreads).sum(axis=1), ~on_front))
    return made[order[: min(max(LEADERS, on_front.sum()), CONTENDERS)]]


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
    to_beat = aim.means(leaders).max() + margin

    def score(rows: np.ndarray) -> np.ndarray:
        is_saving = aim.means(rows)[:, 0] >= to_beat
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
