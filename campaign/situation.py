"""A campaign's state as arrays, with its models fitted on first use."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from campaign import models
from campaign.domain import Experiment, Goal, Inputs, Observation, Outcome
from campaign.domain.units import same_unit
from campaign.ledger import State
from campaign.ledger.events import SourceLogged
from campaign.models import FEWEST_RESULTS, Fitted, Prediction, Results
from campaign.models.base import Doubt
from campaign.models.feasibility import Feasibility
from campaign.models.lenders import Borrowed, Loan, SourceLender
from campaign.models.priors import prior_lenders
from campaign.spaces.sampler import Sampler
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess


def _logged_results(space: Space, source: SourceLogged, name: str, outcome: Outcome) -> Results:
    """They are no experiments, so their IDs are negative. An edit since they were logged may have
    left some without meaning."""
    said, inputs = [], []
    is_alike = not (unit := source.units.get(name)) or same_unit(unit, outcome.unit)
    for i, value in enumerate(source.results.get(name, ()) if is_alike else ()):
        is_number = isinstance(value, float | int) or str(value).startswith((">", "<"))
        if value is not None and (value in outcome.levels if outcome.levels else is_number):
            said.append(Observation.of(value, bool(outcome.levels)))
            inputs.append(
                space.middle | {n: c[i] for n, c in source.inputs.items() if c[i] is not None}
            )
    shares = {
        name: 0.0
        for blend in space.blends
        for name in blend.part.ingredients
        if name not in source.inputs
    }
    rows = space.rows([each | shares for each in inputs])
    return Results.of(rows, said, list(range(-len(said), 0)), [source.name] * len(said), outcome)


class Situation:
    def __init__(self, state: State, space: Sampler) -> None:
        self.settings, self.whole_space = state.settings, space
        self.space = space
        """Where runs are chosen, which may be a part of the whole."""
        known = state.having("measured", "failed", "waiting")
        row_of = dict(
            zip((run.id for run in known), space.rows([*map(state.inputs, known)]), strict=True)
        )

        def rows(runs: Sequence[Experiment]) -> np.ndarray:
            return np.array([row_of[run.id] for run in runs]).reshape(-1, len(space.names))

        self.results: dict[str, Results] = {}
        self.unmeasurable: dict[str, np.ndarray] = {}
        for name, outcome in self.settings.outcomes.items():
            tested = state.measured(name)
            runs = [run for run in tested if not run.results[name].unmeasurable]
            ids, sources = [run.id for run in runs], [run.source for run in runs]
            said = [run.results[name] for run in runs]
            logged = [_logged_results(space, source, name, outcome) for source in state.sources]
            self.results[name] = Results.joined(
                [*logged, Results.of(rows(runs), said, ids, sources, outcome)]
            )
            self.unmeasurable[name] = rows([r for r in tested if r.results[name].unmeasurable])
        self.own = state.own()
        self.succeeded, self.failed = rows(self.own), rows(state.having("failed"))
        self.waiting = rows(state.having("waiting"))
        changed = (run for run in state.live if run.inputs is not run.planned or run.actual)
        as_planned = space.rows([state.inputs(run, planned=True) for run in changed])
        failed_here = rows([run for run in state.having("failed") if not run.source])
        self.made = np.vstack([self.succeeded, failed_here, as_planned])
        self.needed = list(self.settings.main_goal or self.settings.outcomes)
        """The outcomes without which a run is of no use."""
        self._kept: dict[tuple, Any] = {}

    def narrowed(self, goal: Goal, held: Inputs | None = None) -> "Situation":
        """For choosing runs toward this goal with these inputs held. The models are shared."""
        narrow = copy.copy(self)
        narrow.needed = list(goal or self.needed)
        narrow.space = self.space.holding(held) if held else self.space
        return narrow

    def _once(self, key: tuple, make: Callable[[], Any]) -> Any:
        """What `make` gives, made once for this state."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def lacking(self, goal: Iterable[str]) -> list[str]:
        """The goal's outcomes that have too few results for a model."""
        return [
            name
            for name in goal
            if name != "cost"
            and len(self.results[name]) < FEWEST_RESULTS
            and not self.borrows(name)
        ]

    def borrows(self, outcome: str) -> bool:
        """Whether the outcome's model has another source's results, or a prior, to go by."""
        if outcome == "cost" or (declared := self.settings.outcomes[outcome]).model != "gp":
            return False
        counts = np.unique(
            self.results[outcome].sources[~self.results[outcome].is_own], return_counts=True
        )[1]
        return bool(
            counts.max(initial=0) >= FEWEST_RESULTS or prior_lenders(self.whole_space, declared)
        )

    def own_count(self, outcome: str) -> int:
        return int(self.results[outcome].is_own.sum())

    def loans(self, outcome: str) -> list[Loan]:
        return cast("Borrowed", self.model(outcome)).loans if self.borrows(outcome) else []

    def model(self, outcome: str, name: str | None = None) -> Fitted:
        """The outcome's own model, or the one named. Cost is exact."""
        if outcome == "cost":
            return ExactCost(self.whole_space)
        name = name or self.settings.outcomes[outcome].model
        return self._once(
            (outcome, name), lambda: models.fit(name, self.whole_space, self.results[outcome])
        )

    def gp(self, outcome: str) -> "GaussianProcess":
        """With no results of the lab's own, it is the largest source's."""
        model: Any = self.model(outcome, "gp")
        return model.lenders[0].gp if isinstance(model, Borrowed) else model  # type: ignore[attr-defined]

    def has_gp(self, outcome: str) -> bool:
        """Whether `gp` has one to give: a prior alone is none."""
        if self.lacking([outcome]):
            return False
        model = self.model(outcome, "gp")
        return not isinstance(model, Borrowed) or isinstance(model.lenders[0], SourceLender)

    def search_gp(self, outcome: str, sign: int) -> Fitted:
        """A GP for choosing runs. With a `sign`, it cares most for that end of the results."""
        from campaign.models.selection import for_search

        if isinstance(model := self.model(outcome, "gp"), Borrowed):
            return model
        return self._once((outcome, sign), lambda: for_search(self.gp(outcome), sign))

    def predictions(self, row: np.ndarray, fewest: int) -> dict[str, dict[str, Any]]:
        """Of each outcome that has this many results, or a source that speaks of this run."""
        return {
            name: predicted
            for name, results in self.results.items()
            if len(results) >= fewest or self.borrows(name)
            if (predicted := self.model(name).predict(row[None]).intervals(results.outcome)[0])
        }

    def doubts(self, outcome: str) -> list[Doubt]:
        """The results that the outcome's own model leaves out."""
        has_gp = outcome in self.results and self.settings.outcomes[outcome].model == "gp"
        return (
            self.gp(outcome).doubts if has_gp and self.own_count(outcome) >= FEWEST_RESULTS else []
        )

    def spread(self, outcome: str) -> float:
        """How much the outcome has varied, on its model's scale."""
        if (
            outcome != "cost"
            and self.settings.outcomes[outcome].model == "gp"
            and self.has_gp(outcome)
        ):
            return self.gp(outcome).spread
        predicted = self.model(outcome).predict(self.whole_space.probes).latent
        return float(np.nanstd(predicted)) or 1.0

    @property
    def has_setbacks(self) -> bool:
        """Whether any run has failed, or could not be measured for an outcome that is needed."""
        return any(map(len, [self.failed, *(self.unmeasurable.get(n, ()) for n in self.needed)]))

    def _chance(self, key: str, good: np.ndarray, bad: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not (len(good) and len(bad)):
            return self.space.gap(rows, bad)
        return self._once((key,), lambda: Feasibility(self.whole_space, good, bad))(rows)

    def chance_of_measuring(self, outcome: str, rows: np.ndarray) -> np.ndarray:
        return self._chance(outcome, self.results[outcome].rows, self.unmeasurable[outcome], rows)

    def chance_of_no_failure(self, rows: np.ndarray) -> np.ndarray:
        return self._chance("", self.succeeded, self.failed, rows)

    def chance_of_working(self, rows: np.ndarray) -> np.ndarray:
        """That the run does not fail, and that all that is needed of it can be measured."""
        each = [self.chance_of_measuring(name, rows) for name in self.needed if name != "cost"]
        # One brittle sample defeats several tests at once, so the chances are not multiplied.
        return self.chance_of_no_failure(rows) * np.min([np.ones(len(rows)), *each], axis=0)


class ExactCost:
    def __init__(self, space: Space) -> None:
        self.space = space

    def predict(self, rows: np.ndarray) -> Prediction:
        return Prediction(self.space.cost(rows), np.zeros(len(rows)), np.zeros(len(rows)))

    def expecting(self, rows: np.ndarray) -> "ExactCost":
        return self
