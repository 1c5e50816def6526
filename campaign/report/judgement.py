"""Which run is best: by the limits first and the aims second, allowing for noise.

Every view and export takes its best run from here.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from campaign.domain import Goal, Inputs, Window, directions, windows
from campaign.domain.titles import listed
from campaign.ledger import State
from campaign.report.estimates import MOST_POOLED, Estimate, Neighbours, RunValues
from campaign.report.runs import Run, as_run, repeat_groups, run_name
from campaign.report.words import first_few, with_unit

SURE = 0.8  # the chance that a run truly passes, from which the aims decide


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
    quantities: dict[str, float]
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

    @property
    def verdict(self) -> str:
        """The `words` without the formulation, for where that is shown part by part."""
        return self.words.replace(f": {self.formulation}.", ".", 1)


Known = dict[str, dict[int, Estimate]]
"""Estimates by outcome and ID."""
Leader = tuple[Run, Known]


class Judge:
    """Ranks the lab's own measured `runs`. A result that looks mistyped counts as not measured.

    It goes by the ledger alone, and by none of `models/`, so that a view which fits no model has
    the same answer as one that does. Pass the `runs` if they are at hand.
    """

    def __init__(self, state: State, runs: Sequence[Run] = ()) -> None:
        self.state, self.settings = state, state.settings
        self.runs = list(runs) or [as_run(state, run) for run in state.own_measured()]
        self.repeats = repeat_groups(state, self.runs)
        self._neighbours = Neighbours(self.runs, self.repeats)
        self._results: dict[str, RunValues] = {}
        self._shortfalls: dict[str, dict[int, float]] = {}
        self._leaders: dict[str, Leader | None] = {}

    def results(self, name: str) -> RunValues:
        """The runs' values of an outcome or a quantity."""
        if name not in self._results:
            outcome = self.settings.outcomes.get(name)
            self._results[name] = RunValues(name, outcome, self.runs, self._neighbours)
        return self._results[name]

    def has(self, run: Run, name: str) -> bool:
        """Whether the run has a value of this outcome or quantity that can be trusted."""
        return run.id in self.results(name).trusted

    def _measured(self, run: Run, name: str) -> Estimate:
        return Estimate(self.results(name).scaled(run.value(name) or 0.0), 0.0)

    def _margins(self, name: str, window: Window, value: float) -> tuple[float, float]:
        scaled = self.results(name).scaled
        return value - scaled(window.low), scaled(window.high) - value

    def _chance(self, run: Run, name: str, window: Window, estimate: Estimate | None) -> float:
        """That a run which met the limit truly does: by its estimate, or else by its repeats."""
        if estimate and estimate.sd:
            above, below = self._margins(name, window, estimate.mean)
            error = NormalDist(0, estimate.sd)
            return error.cdf(above) - error.cdf(-below)
        alike = self._neighbours.alike(run)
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
            if self.results(name).is_number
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
        runs: Sequence[Run] = self.runs
        contenders = [run for run in contenders if shortfalls[run.id] == least]
        if len(runs) > MOST_POOLED:
            first = min(contenders, key=lambda run: self._rank(run, goal, {}))
            runs = self._neighbours.around(first, runs)
            ids = {run.id for run in runs}
            contenders = [run for run in contenders if run.id in ids]
        known = {name: self.results(name).estimates(runs) for name in goal}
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
            quantities=run.quantities,
            passes=not (misses or untested),
            misses=misses,
            untested=untested,
            by_luck=by_luck,
            words=self._in_words(run, goal, misses, by_luck),
        )

    def _in_words(self, run: Run, goal: Goal, misses: list[Miss], by_luck: list[str]) -> str:
        term = self.settings.term

        def result(name: str) -> str:
            return with_unit(run.reported(name), self.settings.unit(name))

        aims = listed(f"{term(n)} {result(n)}" for n in directions(goal) if self.has(run, n))
        title = "The best run"
        if misses:
            has_passed = 0 in self.shortfalls(goal).values()
            which = "that is allowed today passes" if has_passed else "passes yet"
            title = f"No run {which}. The nearest miss"
        gave = f", with {aims}" if aims else ""
        sentences = [f"{title} is run {run.name}{gave}: {run.formulation}."]
        if misses:
            each = (f"{term(m.outcome)} ({result(m.outcome)}, needs {m.limit})" for m in misses)
            sentences.append(f"It misses {listed(each)}.")
        if untested := self.untested(run, goal):
            sentences.append(f"It has yet to show that it meets {listed(map(term, untested))}.")
        elif windows(goal) and not misses:
            sentences.append("It meets every limit.")
        if by_luck:
            sentences.append(f"It may have met {listed(map(term, by_luck))} by luck: repeat it.")
        if doubted := list(self._flattering_doubts(run, goal)):
            sentences.append(
                f"That leaves out {first_few(doubted, 3)} as a likely typing error: correct it, or "
                "repeat the run."
            )
        return " ".join(sentences)

    def _flattering_doubts(self, best: Run, goal: Goal) -> Iterator[str]:
        """The doubted results that would meet a limit or beat the best run, in words."""
        for name, aim in goal.items():
            for run in (run for run in self.runs if run.id in self.results(name).doubted):
                is_lower = run.numbers[name] < best.numbers.get(name, math.inf)
                if (
                    run.meets({name: aim})
                    if isinstance(aim, Window)
                    else is_lower == (aim == "min")
                ):
                    yield f"the {self.settings.term(name)} of run {run.name}"
