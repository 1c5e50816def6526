"""Expected improvement: on one goal, on a Pareto front, and within limits on other outcomes."""

import numpy as np
from scipy.special import ndtr

from campaign.document import number
from campaign.domain import Goal, describe_goal, directions, windows
from campaign.models import Fitted, Results
from campaign.situation import Situation
from campaign.spec import Phase
from campaign.strategies.acquisition import (
    TINY,
    log_chance_of_limits,
    log_expected_improvement,
    log_hypervolume_gain,
)
from campaign.strategies.search import Choice, best_row

# Expected improvement looks one run ahead, and so explores too little for a campaign of dozens.
OPTIMISM = 1.2


def _tamed(results: Results, sign: int) -> np.ndarray:
    """How bad a bad result is says little about where the best lies, yet it would set the GP's
    scales. So for choosing, and only for that, the worse half is compressed to a logarithm."""
    middle = np.median(results.y)
    ahead = sign * (results.y - middle)
    # Another source's offset must stay an offset.
    if (reach := ahead.max()) <= 0 or not results.is_own.all():
        return results.y
    return middle + sign * np.where(ahead < 0, -reach * np.log1p(np.abs(ahead) / reach), ahead)


class Improvement:
    """Scores rows against the best so far; waiting runs count as coming out as expected."""

    def __init__(self, situation: Situation, goal: Goal) -> None:
        self.situation, self.limits = situation, windows(goal)
        self.signs = {name: 1 if way == "max" else -1 for name, way in directions(goal).items()}
        self.predictors: dict[str, Fitted] = {
            name: situation.model(name).expecting(situation.waiting) for name in goal
        }
        self.rankers = dict(self.predictors)
        for name, sign in self.signs.items():
            if name != "cost" and situation.settings.outcomes[name].model == "gp":
                results = situation.results[name]
                y = _tamed(results, sign) if len(self.signs) == 1 else results.y
                self.rankers[name] = situation.search_gp(name, y).expecting(situation.waiting)
        self.made, self.within = self._incumbents()
        values = self.expected(self.made)[0]
        usable = np.isfinite(values).all(axis=1)
        self.front = values[self.within & usable]
        if len(self.signs) > 1 and len(self.front):
            spread = np.ptp(values[usable], axis=0)
            self.gain = log_hypervolume_gain(self.front, values[usable].min(axis=0) - 0.1 * spread)

    def _incumbents(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows to beat, and which meet the limits: as measured, or else as predicted."""
        situation = self.situation
        rows = np.vstack([situation.succeeded, situation.waiting])
        if not len(rows):
            rows = np.vstack([results.rows for results in situation.results.values()])
        within = np.ones(len(rows), dtype=bool)
        for name, window in self.limits.items():
            values = self.predictors[name].predict(rows).mean
            for position, run in enumerate(situation.own):
                values[position] = run.values.get(name, values[position])
            within &= (window.low <= values) & (values <= window.high)
        allowed = situation.space.allows(rows)
        return rows, within & allowed if allowed.any() else within

    def expected(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Means and sds, (rows, goals), on a scale where larger is better."""
        each = [self.rankers[name].predict(rows) for name in self.signs]
        means = np.column_stack([prediction.mean for prediction in each])
        return means * list(self.signs.values()), np.column_stack([p.sd for p in each])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        value = log_chance_of_limits(self.predictors, self.limits, rows)
        if not len(self.front):
            return value
        mean, sd = self.expected(rows)
        if len(self.signs) > 1:
            return value + self.gain(mean, OPTIMISM * sd)
        return value + log_expected_improvement(mean, OPTIMISM * sd, self.front.max())[:, 0]

    def chance_of_limits(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(log_chance_of_limits(self.predictors, self.limits, rows))

    def explain(self, row: np.ndarray, goal: Goal) -> str:
        chance = self.chance_of_limits(row[None])[0]
        limits = (
            f" It has a {chance:.0%} chance of {describe_goal(self.limits)}." if self.limits else ""
        )
        if not len(self.front):
            return f"No run meets the limits yet, and this one is the likeliest to.{limits}"
        aim = describe_goal(directions(goal))
        if len(self.signs) > 1:
            return f"It should add most to the best trade-offs between {aim}.{limits}"
        ((name, sign),) = self.signs.items()
        predicted = self.predictors[name].predict(row[None])
        mean, sd = predicted.mean[0], predicted.sd_measured[0]
        if name == "cost":
            least = number(sign * self.front.max())
            return f"It costs {number(mean)}, against {least} so far.{limits}"
        # The chemist's best is the measured one, not the model's smoothed view of it.
        runs = zip(self.situation.own, self.within, strict=False)
        results = [sign * run.values[name] for run, fits in runs if fits and name in run.values]
        if not results:
            return f"It promises the most toward the {aim}.{limits}"
        beats = ndtr((sign * mean - max(results)) / max(sd, TINY))
        odds = "under 1%" if beats < 0.01 else f"about {min(beats, 0.99):.0%}"
        return (
            f"It promises the most toward the {aim}. Its chance to beat the best result so far, "
            f"{number(sign * max(results))}, is {odds}.{limits}"
        )


def optimize(situation: Situation, phase: Phase, rng: np.random.Generator) -> Choice:
    improvement = Improvement(situation, phase.goal)
    row = best_row(situation, improvement, phase.pool, rng)
    return Choice(row, improvement.explain(row, phase.goal))
