"""Which run is best: by the limits first and the aims second, allowing for noise.

Every view and export takes its best run from here.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pstdev
from typing import NamedTuple

from campaign.domain import Goal, Inputs, Window, directions, windows
from campaign.ledger import State
from campaign.report.runs import Run, repeat_groups, run_name
from campaign.report.words import with_unit

FEWEST_TO_POOL, MOST_POOLED = 8, 150  # results: fewer cannot show their noise
SURE = 0.8  # the chance that a run truly passes, from which the aims decide
FACTOR_FOR_LOGS = 5  # between the results, from which their errors are taken to multiply
LEVEL = 0.5  # what a level of a rating counts for, in standard deviations


@dataclass(frozen=True)
class Miss:
    """A limit that a run misses: the result as it was reported, and the limit in words."""

    outcome: str
    value: float | str | None
    limit: str


@dataclass(frozen=True)
class BestRun:
    """The best of the runs made. If none meets every limit, it is the nearest miss.

    `values` are its results as reported, and `cost` is per kg as it was made.
    """

    id: int
    label: str
    inputs: Inputs
    formulation: str
    values: dict[str, float | str]
    cost: float | None
    passes: bool
    """Whether its results meet every limit."""
    misses: list[Miss]
    untested: list[str]
    """The limits for which it has no result, or one that is doubted."""
    by_luck: list[str]
    """The limits that it met, although the runs near it say that a repeat would not."""
    words: str
    """All that in a sentence or two."""

    @property
    def name(self) -> str:
        """The run's ID, with the lab's label if there is one."""
        return run_name(self.id, self.label)


class Estimate(NamedTuple):
    """A run's true value, on the scale that the judge uses for that outcome."""

    mean: float
    sd: float


Known = dict[str, dict[int, Estimate]]
"""Estimates by outcome and ID."""
Leader = tuple[Run, Known]


class Judge:
    """Ranks the lab's own measured `runs`, with no model fitted.

    Results that are `doubted`, as pairs of outcome and ID, count as not measured.
    """

    def __init__(
        self, state: State, runs: Sequence[Run], doubted: Collection[tuple[str, int]] = ()
    ) -> None:
        self.settings, self.runs, self.doubted = state.settings, runs, doubted
        self.repeats = repeat_groups(state, runs)
        by_id = {run.id: run for run in runs}
        self._alike = {id: [by_id[i] for i in group] for group in self.repeats for id in group}
        self._scales: dict[str, tuple[bool, float]] = {}
        self._shortfalls: dict[str, dict[int, float]] = {}
        self._leaders: dict[str, Leader | None] = {}
        self._pooled: dict[tuple, dict[int, Estimate]] = {}

    def has(self, run: Run, name: str) -> bool:
        """Whether the run has a value of this outcome or quantity that can be trusted."""
        return run.value(name) is not None and (name, run.id) not in self.doubted

    def _is_rating(self, name: str) -> bool:
        return name in self.settings.outcomes and bool(self.settings.outcomes[name].levels)

    def _scale(self, name: str) -> tuple[bool, float]:
        """Whether the values are compared as logarithms, and their standard deviation if so."""
        if name not in self._scales:
            values = [run.value(name) or 0.0 for run in self.runs if self.has(run, name)] or [0.0]
            outcome = self.settings.outcomes.get(name)
            is_log = bool(outcome and outcome.scale != "linear" and not outcome.is_temperature)
            is_log &= 0 < FACTOR_FOR_LOGS * min(values) < max(values)
            spread = pstdev(map(math.log, values) if is_log else values) or abs(values[0]) or 1.0
            self._scales[name] = (False, 1 / LEVEL) if self._is_rating(name) else (is_log, spread)
        return self._scales[name]

    def _scaled(self, name: str, value: float) -> float:
        is_log, spread = self._scale(name)
        if is_log:
            return math.log(value) / spread if value > 0 else -math.inf
        return value / spread

    def _measured(self, run: Run, name: str) -> Estimate:
        return Estimate(self._scaled(name, run.value(name) or 0.0), 0.0)

    def _estimates(self, name: str, runs: Sequence[Run]) -> dict[int, Estimate]:
        """By ID, the true values of a measured number; empty if there are too few to pool."""
        tested = [run for run in runs if name in run.numbers and self.has(run, name)]
        if len(tested) < FEWEST_TO_POOL or self._is_rating(name):
            return {}
        if (key := (name, *(run.id for run in tested))) not in self._pooled:
            from campaign.report.pooling import pooled

            values = [self._measured(run, name).mean for run in tested]
            found = zip(tested, pooled([run.inputs for run in tested], values), strict=True)
            self._pooled[key] = {r.id: Estimate(*e) for r, e in found if not r.limit_sign(name)}
        return self._pooled[key]

    def _margins(self, name: str, window: Window, value: float) -> tuple[float, float]:
        return value - self._scaled(name, window.low), self._scaled(name, window.high) - value

    def _chance(self, run: Run, name: str, window: Window, estimate: Estimate | None) -> float:
        """That a run which met the limit truly does: by its estimate, or else by its repeats."""
        if estimate and estimate.sd:
            above, below = self._margins(name, window, estimate.mean)
            error = NormalDist(0, estimate.sd)
            return error.cdf(above) - error.cdf(-below)
        alike = self._alike.get(run.id, [run])
        return fmean(each.meets({name: window}) for each in alike if self.has(each, name))

    def misses(self, run: Run, goal: Goal) -> list[str]:
        """The goal's limits that the run's trusted results do not meet."""
        limits = windows(goal).items()
        return [n for n, window in limits if self.has(run, n) and not run.meets({n: window})]

    def untested(self, run: Run, goal: Goal) -> list[str]:
        """The goal's limits for which the run has no trusted result."""
        return [name for name in windows(goal) if not self.has(run, name)]

    def shortfalls(self, goal: Goal) -> dict[int, float]:
        """By ID, how far each run is from passing; 0 if it passes.

        Each limit that it misses counts 1, and the standard deviations by which it does. One that
        it was not tested for counts as missed by one.
        """
        limits = windows(goal)
        if (key := repr(sorted(limits.items()))) not in self._shortfalls:
            self._shortfalls[key] = {
                run.id: sum(self._shortfall(run, name, window) for name, window in limits.items())
                for run in self.runs
            }
        return self._shortfalls[key]

    def _shortfall(self, run: Run, name: str, window: Window) -> float:
        if not self.has(run, name):
            return 2
        if run.meets({name: window}):
            return 0
        return 1 - min(*self._margins(name, window, self._measured(run, name).mean), 0)

    def _rank(self, run: Run, goal: Goal, known: Known) -> tuple[float, ...]:
        """A sort key for runs that are equally near to passing, the best first."""

        def value(name: str) -> float:
            return (known.get(name, {}).get(run.id) or self._measured(run, name)).mean

        met = {n: w for n, w in windows(goal).items() if self.has(run, n) and run.meets({n: w})}
        chance = math.prod(self._chances(run, met, known).values())
        signs = {name: -1 if way == "min" else 1 for name, way in directions(goal).items()}
        aims = {name: sign for name, sign in signs.items() if self.has(run, name)}
        beyond = {">": 1, "<": -1, "": 0}
        margins = [
            min(self._margins(name, window, value(name)))
            for name, window in met.items()
            if name in run.numbers and not self._is_rating(name)
        ]
        return (
            len(signs) - len(aims),
            -min(chance, SURE),
            -sum(sign * value(name) for name, sign in aims.items()),
            -sum(sign * beyond[run.limit_sign(name)] for name, sign in aims.items()),
            -round(chance, 2),
            -min(margins, default=0),
        )

    def _chances(self, run: Run, met: dict[str, Window], known: Known) -> dict[str, float]:
        return {n: self._chance(run, n, w, known.get(n, {}).get(run.id)) for n, w in met.items()}

    def _leader(self, goal: Goal, is_outside_too: bool) -> Leader | None:
        if (key := repr((sorted(goal.items()), is_outside_too))) not in self._leaders:
            self._leaders[key] = self._first(goal, is_outside_too)
        return self._leaders[key]

    def _first(self, goal: Goal, is_outside_too: bool) -> Leader | None:
        shortfalls = self.shortfalls(goal)
        allowed = (run for run in self.runs if run.is_allowed or is_outside_too)
        if not (contenders := [run for run in allowed if any(self.has(run, n) for n in goal)]):
            return None
        least = min(shortfalls[run.id] for run in contenders)
        runs, contenders = self.runs, [run for run in contenders if shortfalls[run.id] == least]
        if len(runs) > MOST_POOLED:
            from campaign.report.pooling import nearest

            first = min(contenders, key=lambda run: self._rank(run, goal, {}))
            centre = next(i for i, run in enumerate(runs) if run is first)
            runs = [runs[i] for i in nearest([run.inputs for run in runs], centre, MOST_POOLED)]
            ids = {run.id for run in runs}
            contenders = [run for run in contenders if run.id in ids]
        known = {name: self._estimates(name, runs) for name in goal}
        return min(contenders, key=lambda run: self._rank(run, goal, known)), known

    def best(self, goal: Goal, *, is_outside_too: bool = False) -> Run | None:
        """The best run for a goal, or its nearest miss; None if no run has any of its values.

        Only runs that today's bounds allow count, unless `is_outside_too`.
        """
        found = self._leader(goal, is_outside_too)
        return found[0] if found else None

    def best_run(self, goal: Goal) -> BestRun | None:
        """As `best`, with what the run misses and how to say so."""
        if not (found := self._leader(goal, False)):
            return None
        (run, known), limits = found, windows(goal)
        misses = [Miss(n, run.reported(n), str(limits[n])) for n in self.misses(run, goal)]
        untested = self.untested(run, goal)
        met = {n: w for n, w in limits.items() if n not in untested and run.meets({n: w})}
        by_luck = [n for n, chance in self._chances(run, met, known).items() if chance < 0.5]
        return BestRun(
            *(run.id, run.label, run.inputs, run.formulation, run.values, run.cost),
            passes=not (misses or untested),
            misses=misses,
            untested=untested,
            by_luck=by_luck,
            words=self._in_words(run, goal, misses, by_luck),
        )

    def _in_words(self, run: Run, goal: Goal, misses: list[Miss], by_luck: list[str]) -> str:
        def result(name: str) -> str:
            return f"{name} {with_unit(run.reported(name), self.settings.unit(name))}"

        aims = ", ".join(result(name) for name in directions(goal) if self.has(run, name))
        title = "The best run"
        if misses:
            has_passed = 0 in self.shortfalls(goal).values()
            which = "that is allowed today passes" if has_passed else "passes yet"
            title = f"No run {which}. The nearest miss"
        gave = f", with {aims}" if aims else ""
        sentences = [f"{title} is run {run.name}{gave}: {run.formulation}."]
        if misses:
            each = (f"{result(miss.outcome)}, against {miss.limit}" for miss in misses)
            sentences.append(f"It has {'; '.join(each)}.")
        if untested := self.untested(run, goal):
            sentences.append(f"It has yet to show that it meets {' and '.join(untested)}.")
        elif windows(goal) and not misses:
            sentences.append("It meets every limit.")
        if by_luck:
            sentences.append(f"It may have met {' and '.join(by_luck)} by luck: repeat it.")
        return " ".join(sentences)
