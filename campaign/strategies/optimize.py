"""Expected improvement: on one goal, on a Pareto front, and within limits on other outcomes."""

import numpy as np
from scipy.special import ndtr

from campaign.document import number, odds
from campaign.domain import Goal, directions, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.models import FittedModel
from campaign.strategies.acquisition import TINY, HypervolumeGain, log_expected_improvement
from campaign.strategies.limits import PLAUSIBLE, Limits
from campaign.strategies.search import CROWDED, BatchSearch, Choice, best_row

# Expected improvement looks one run ahead, and so explores too little for a campaign of dozens.
OPTIMISM = 1.1
LIKELY_RATING, LONG_SHOT = 0.7, 300  # a chance; the power by which less counts against a run
WAITING_MISS = 0.3  # the chance that waiting runs miss limits that they were chosen to lie close to


class Improvement:
    """The expected improvement toward a goal.

    With several outcomes to raise or lower, that is the gain in hypervolume. It is weighted by the
    chance of meeting the goal's limits. Waiting runs count as coming out as predicted.
    """

    def __init__(self, fitted: FittedCampaign, goal: Goal) -> None:
        self.fitted, self.goal, self.waiting_count = fitted, goal, len(fitted.waiting)
        self.signs = {name: 1 if way == "max" else -1 for name, way in directions(goal).items()}
        self.ratings = {name for name, each in fitted.settings.outcomes.items() if each.levels}
        pending = fitted.pending
        # Waiting runs must not make the limits look surer around them, and so attract more.
        self.limits = Limits(fitted, windows(goal))
        self.rankers = {name: self._ranker(name).with_pending(pending(name)) for name in self.signs}
        self.unseen = fitted.waiting[:0]
        """Waiting runs that the `rankers` have yet to be told of."""
        self.made, self.within = self._incumbents()
        self.values = values = self.means(self.made)
        usable = np.isfinite(values).all(axis=1)
        usual = values[usable] if usable.any() else self.means(fitted.whole_space.probe_rows)
        self.worst = usual.min(axis=0)
        self.spreads = np.array([fitted.spread(name) for name in self.signs])
        self.front = values[self.within & usable]
        is_made = np.arange(len(values)) < len(fitted.succeeded)
        self.assured = np.vstack([values[self.within & usable & is_made], self.worst]).max(axis=0)
        """The best value of each aim among the runs that were made and met the limits."""
        if len(self.signs) > 1 and len(self.front):
            spread = np.ptp(values[usable], axis=0)
            self.gain = HypervolumeGain(self.front, values[usable].min(axis=0) - 0.1 * spread)

    def with_waiting(self) -> "Improvement":
        """This, brought up to date with the runs that have joined `fitted.waiting`."""
        rows = self.fitted.waiting[self.waiting_count :]
        if not len(rows):
            return self
        if not len(self.front):
            return Improvement(self.fitted, self.goal)
        within = np.ones(len(rows), dtype=bool)
        for name in self.limits.windows:
            within &= self.limits.is_expected_within(name, rows)
        # The front needs each run at once. In a crowd, one more hardly changes the uncertainty.
        self.unseen = np.vstack([self.unseen, rows])
        if len(self.unseen) > len(self.fitted.waiting) // CROWDED:
            self.rankers = {n: m.with_pending(self.unseen) for n, m in self.rankers.items()}
            self.unseen = rows[:0]
        points = self.means(rows)[within]
        for point in points if len(self.signs) > 1 else ():
            self.gain.add(point)
        self.front, self.waiting_count = np.vstack([self.front, points]), len(self.fitted.waiting)
        return self

    def _ranker(self, name: str) -> FittedModel:
        if name not in self.fitted.results or self.fitted.settings.outcomes[name].model != "gp":
            return self.fitted.model(name)
        return self.fitted.search_gp(name, self.signs[name] if len(self.signs) == 1 else 0)

    def _incumbents(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows to beat, and which meet the limits: as measured, or else as predicted."""
        fitted = self.fitted
        rows = np.vstack([fitted.succeeded, fitted.waiting])
        rows = fitted.space.unobserved(rows)
        within = np.ones(len(rows), dtype=bool)
        for name, window in self.limits.windows.items():
            meets = self.limits.is_expected_within(name, rows)
            doubted = {doubt.id for doubt in fitted.doubts(name)}
            for position, run in enumerate(fitted.own):
                if name in run.results and run.id not in doubted:
                    span = fitted.settings.outcomes[name].span(run.results[name])
                    meets[position] = window.contains(*span)
            within &= meets
        for position, run in enumerate(fitted.own):
            within[position] &= not any(
                run.results[n].unmeasurable for n in self.signs if n in run.results
            )
        allowed = fitted.whole_space.allows(rows)
        return rows, within & allowed if allowed.any() else within

    def means(self, rows: np.ndarray) -> np.ndarray:
        """The means of `expected` alone, which a GP of many results gives far more quickly."""
        each = [
            model.latent(rows) if hasattr(model, "latent") else model.predict(rows).latent
            for model in self.rankers.values()
        ]
        return np.column_stack(each) * list(self.signs.values())

    def expected(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The predicted means and sds, each (rows, goals), signed so that larger is better."""
        each = [self.rankers[name].predict(rows) for name in self.signs]
        means = np.column_stack([prediction.latent for prediction in each])
        return means * list(self.signs.values()), np.column_stack([p.sd for p in each])

    def lead(self, rows: np.ndarray) -> np.ndarray:
        """A mild preference, as a logarithm, for rows that should be ahead in the goal's aims."""
        ahead = np.nan_to_num((self.means(rows) - self.worst) / self.spreads).clip(0)
        return np.log1p(ahead).mean(axis=1)

    def promise(self, rows: np.ndarray) -> np.ndarray:
        """The expected aims in standard deviations, plus a score for meeting the limits."""
        aims = np.nan_to_num(self.means(rows) / self.spreads).sum(axis=1)
        return aims + self.limits.log_chance_or_shortfall(rows)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Its logarithm for each row. Until some run meets the limits, they come first."""
        if not len(self.front):
            # The limits come first. Among runs that may meet them, the goal still counts.
            promise = self.limits.log_chance_or_shortfall(rows)
            return promise + np.where(promise >= np.log(PLAUSIBLE), self.lead(rows), 0)
        (mean, sd), chances = self.expected(rows), self.limits.log_chances(rows)
        value = sum(chances.values(), np.zeros(len(rows)))
        # A failed rating does not say by how much, so long shots at it would never end.
        for name in sorted(chances.keys() & self.ratings):
            value += LONG_SHOT * np.minimum(chances[name] - np.log(LIKELY_RATING), 0)
        if len(self.signs) > 1:
            return value + self.gain(mean, OPTIMISM * sd)
        gains = log_expected_improvement(mean, OPTIMISM * sd, np.r_[self.front.max(), self.assured])
        # If the waiting runs miss the limits, it is enough to beat the runs that were made.
        if self.fitted.settings.modelled(chances) and self.front.max() > self.assured[0]:
            return value + np.logaddexp(gains[:, 0], np.log(WAITING_MISS) + gains[:, 1])
        return value + gains[:, 0]

    def explain(self, row: np.ndarray) -> str:
        """Why this row was chosen, in a sentence or two for the weigh sheet."""
        chance, wanted = np.exp(self.limits.log_chance(row[None])[0]), self.limits.windows
        settings = self.fitted.settings
        within = settings.describe_goal(wanted)
        limits = f" It has a {chance:.0%} chance of {within}." if wanted else ""
        aim = settings.describe_goal(directions(self.goal))
        if not len(self.front):
            if chance < PLAUSIBLE:
                return self.limits.out_of_reach
            if not len(self.made):
                return f"What is known so far points to this for the {aim}.{limits}"
            return (
                "No run that is allowed meets the limits yet. This one is among the likeliest "
                f"to.{limits}"
            )
        if len(self.signs) > 1:
            return f"It should add most to the best trade-offs between {aim}.{limits}"
        ((name, sign),) = self.signs.items()
        predicted = self.fitted.model(name).predict(row[None])
        if name not in self.fitted.results:
            least = number(sign * self.front.max())
            value = number(predicted.mean[0])
            return f"Its {settings.term(name)} is {value}, against {least} so far.{limits}"
        # The chemist's best is the measured one, not the model's smoothed view of it.
        results = self.fitted.results[name]
        fitting = [run.id for run, fits in zip(self.fitted.own, self.within, strict=False) if fits]
        doubted = [doubt.id for doubt in self.fitted.doubts(name)]
        values = results.y[np.isin(results.ids, np.setdiff1d(fitting, doubted))]
        if not len(values) or results.outcome.levels:
            return f"It promises the most toward the {aim}.{limits}"
        best = sign * (sign * values).max()
        ahead = sign * (predicted.latent - predicted.scale.latent(np.array([best])))[0]
        beats = ndtr(ahead / max(predicted.sd_measured[0], TINY))
        is_gamble = self.means(row[None])[0, 0] < self.front.max()
        doubt = ", because the model is unsure there" if is_gamble else ""
        return (
            f"It promises the most toward the {aim}{doubt}. Its chance to beat the best result so "
            f"far, {number(best)}, is {odds(beats)}.{limits}"
        )


class Optimizer:
    """Chooses the runs of one batch, each for the highest expected improvement toward the goal."""

    def __init__(self, fitted: FittedCampaign, goal: Goal, pool: int | None) -> None:
        self.fitted, self.pool = fitted, pool
        self.improvement, self.search = Improvement(fitted, goal), BatchSearch(fitted)
        self.has_pass = bool(self.improvement.within[: len(fitted.succeeded)].any())
        """Whether a run that was made meets the goal's limits."""

    def choose(self, rng: np.random.Generator) -> Choice:
        """The next run of the batch. The caller adds it to `fitted.waiting`."""
        if (score := self.improvement.with_waiting()) is not self.improvement:
            self.improvement, self.search = score, BatchSearch(self.fitted)
        row = (
            best_row(self.fitted, score, self.pool, rng)
            if self.pool
            else self.search.best(score, rng)
        )
        return Choice(row, score.explain(row))
