"""A campaign's state as arrays, with its models fitted on first use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from campaign import models
from campaign.domain import Experiment
from campaign.ledger import State
from campaign.models import FEWEST_RESULTS, Fitted, Prediction, Results
from campaign.models.feasibility import Feasibility
from campaign.spaces.sampler import Sampler
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess


class Situation:
    def __init__(self, state: State, space: Sampler) -> None:
        self.space, self.settings = space, state.settings

        def rows(runs: Sequence[Experiment], planned: bool = False) -> np.ndarray:
            return space.rows([state.inputs(run, planned=planned) for run in runs])

        self.results: dict[str, Results] = {}
        for name, outcome in self.settings.outcomes.items():
            runs = state.measured(name)
            said = [run.results[name] for run in runs]
            self.results[name] = Results(
                rows(runs),
                np.array([each.mean for each in said]),
                np.array([run.id for run in runs], dtype=int),
                np.array([run.source for run in runs], dtype=str),
                np.array([each.specimen_count for each in said]),
                np.array([(e.specimen_count - 1) * (e.specimen_sd or 0.0) ** 2 for e in said]),
                outcome.unit,
            )
        self.own = state.own()
        self.succeeded, self.failed = rows(self.own), rows(state.having("failed"))
        self.waiting = rows(state.having("waiting"))
        reweighed = rows([run for run in state.live if run.inputs is not run.planned], planned=True)
        failed_here = rows([run for run in state.having("failed") if not run.source])
        self.made = np.vstack([self.succeeded, failed_here, reweighed])
        self._models: dict[tuple[str, str], Fitted] = {}

    def lacking(self, goal: Iterable[str]) -> list[str]:
        """The goal's outcomes that have too few results for a model."""
        return [
            name for name in goal if name != "cost" and len(self.results[name]) < FEWEST_RESULTS
        ]

    def model(self, outcome: str, name: str | None = None) -> Fitted:
        """The outcome's own model, or the one named. Cost is exact."""
        if outcome == "cost":
            return ExactCost(self.space)
        key = outcome, name or self.settings.outcomes[outcome].model
        if key not in self._models:
            self._models[key] = models.fit(key[1], self.space, self.results[outcome])
        return self._models[key]

    def gp(self, outcome: str) -> "GaussianProcess":
        return cast("GaussianProcess", self.model(outcome, "gp"))

    def search_gp(self, outcome: str, y: np.ndarray) -> Fitted:
        """A GP for choosing runs, of the outcome's results with these values."""
        from campaign.models.gp import GaussianProcess

        if (key := (outcome, y.tobytes().hex())) not in self._models:
            results = replace(self.results[outcome], y=y)
            self._models[key] = GaussianProcess(self.space, results, for_search=True)
        return self._models[key]

    @cached_property
    def _feasibility(self) -> Feasibility:
        return Feasibility(self.space, self.succeeded, self.failed)

    def chance_of_working(self, rows: np.ndarray) -> np.ndarray:
        if len(self.failed) and len(self.succeeded):
            return self._feasibility(rows)
        return self.space.gap(rows, self.failed)


class ExactCost:
    def __init__(self, space: Space) -> None:
        self.space = space

    def predict(self, rows: np.ndarray) -> Prediction:
        return Prediction(self.space.cost(rows), *np.zeros((2, len(rows))))

    def expecting(self, rows: np.ndarray) -> "ExactCost":
        return self
