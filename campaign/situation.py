"""A campaign's state as arrays, with its models fitted on first use."""

import copy
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from campaign import models
from campaign.domain import Experiment, Goal, Inputs
from campaign.ledger import State
from campaign.models import FEWEST_RESULTS, Fitted, Prediction, Results
from campaign.models.base import Doubt
from campaign.models.feasibility import Feasibility
from campaign.spaces.sampler import Sampler
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess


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
            self.results[name] = Results.of(rows(runs), said, ids, sources, outcome)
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
        self._fitted: dict[tuple, Any] = {}

    def narrowed(self, goal: Goal, held: Inputs | None = None) -> "Situation":
        """For choosing runs toward this goal with these inputs held. The models are shared."""
        narrow = copy.copy(self)
        narrow.needed = list(goal or self.needed)
        narrow.space = self.space.holding(held) if held else self.space
        return narrow

    def lacking(self, goal: Iterable[str]) -> list[str]:
        """The goal's outcomes that have too few results for a model."""
        return [
            name for name in goal if name != "cost" and len(self.results[name]) < FEWEST_RESULTS
        ]

    def model(self, outcome: str, name: str | None = None) -> Fitted:
        """The outcome's own model, or the one named. Cost is exact."""
        if outcome == "cost":
            return ExactCost(self.whole_space)
        key = outcome, name or self.settings.outcomes[outcome].model
        if key not in self._fitted:
            self._fitted[key] = models.fit(key[1], self.whole_space, self.results[outcome])
        return self._fitted[key]

    def gp(self, outcome: str) -> "GaussianProcess":
        return cast("GaussianProcess", self.model(outcome, "gp"))

    def search_gp(self, outcome: str, sign: int) -> Fitted:
        """A GP for choosing runs. With a `sign`, it cares most for that end of the results."""
        from campaign.models.selection import for_search

        if (key := (outcome, sign)) not in self._fitted:
            self._fitted[key] = for_search(self.gp(outcome), sign)
        return self._fitted[key]

    def doubts(self, outcome: str) -> list[Doubt]:
        """The results that the outcome's own model leaves out."""
        has_gp = outcome in self.results and self.settings.outcomes[outcome].model == "gp"
        return self.gp(outcome).doubts if has_gp and not self.lacking([outcome]) else []

    def spread(self, outcome: str) -> float:
        """How much the outcome has varied, on its model's scale."""
        results = self.results.get(outcome) or next(filter(len, self.results.values()))
        if outcome != "cost" and self.settings.outcomes[outcome].model == "gp":
            return self.gp(outcome).spread
        predicted = self.model(outcome).predict(results.rows[-200:]).latent
        return float(np.nanstd(predicted)) or 1.0

    @property
    def has_setbacks(self) -> bool:
        """Whether any run has failed, or could not be measured for an outcome that is needed."""
        return any(map(len, [self.failed, *(self.unmeasurable.get(n, ()) for n in self.needed)]))

    def _chance(self, key: str, good: np.ndarray, bad: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not (len(good) and len(bad)):
            return self.space.gap(rows, bad)
        if (key,) not in self._fitted:
            self._fitted[key,] = Feasibility(self.whole_space, good, bad)
        return self._fitted[key,](rows)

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
