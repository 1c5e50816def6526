"""A campaign's state as arrays, with its models fitted on first use."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from campaign import models
from campaign.domain import Experiment, Goal, Inputs, Observation, Outcome, Prediction
from campaign.domain.prediction import Grounds
from campaign.domain.units import same_unit
from campaign.laws.grounds import grounds
from campaign.laws.literature import LITERATURE
from campaign.ledger import State
from campaign.ledger.events import SourceLogged
from campaign.models import FEWEST_RESULTS, FittedModel, Predictive, Results
from campaign.models.base import Doubt, SourceWeight
from campaign.models.feasibility import Feasibility, Mixability
from campaign.models.knowledge import Knowledge, knowledge_of
from campaign.spaces.sampler import Sampler
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

FEWEST_TO_AGREE, FEWEST_TO_DISMISS = 6, 12


def _logged_results(space: Space, source: SourceLogged, name: str, outcome: Outcome) -> Results:
    """One outcome's results from a source that the ledger has logged.

    They are no runs, so their IDs are negative. Those that a later change of unit or levels
    has left without meaning are dropped.
    """
    said, inputs = [], []
    is_alike = not (unit := source.units.get(name)) or same_unit(unit, outcome.unit)
    values = source.results.get(name, []) if is_alike else []
    for i, value in enumerate(values):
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


class FittedCampaign:
    """A campaign at one moment, as arrays, with a model of each outcome fitted on first use.

    The strategies and the report read this and not the ledger. These attributes are (runs, inputs)
    rows of the space: `succeeded`, the lab's runs that have a result, in the order of the
    runs in `own`; `failed`; `waiting`; and `made`, all that should not be suggested again.
    `results` and `unmeasurable` are by outcome.
    """

    def __init__(self, state: State, space: Sampler) -> None:
        self.settings, self.whole_space = state.settings, space
        self.space = space
        """Where runs are chosen: `whole_space`, or the part of it in which some inputs are held."""
        known = state.with_status("measured", "failed", "waiting")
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
        self.own = state.own_measured()
        self.succeeded, self.failed = rows(self.own), rows(state.with_status("failed"))
        self.waiting = rows(state.with_status("waiting"))
        self._awaited = [state.awaited(run) for run in self.own]
        changed = (run for run in state.live if run.inputs is not run.planned or run.actual)
        as_planned = space.rows([state.inputs(run, planned=True) for run in changed])
        failed_here = rows([run for run in state.with_status("failed") if not run.source])
        self.made = np.vstack([self.succeeded, failed_here, as_planned])
        self.needed = self.settings.modelled(self.settings.main_goal or self.settings.outcomes)
        """The outcomes without which a run is of no use."""
        self._kept: dict[tuple, Any] = {}

    def for_goal(self, goal: Goal, held: Inputs | None = None) -> "FittedCampaign":
        """A copy for choosing runs toward this goal, within its exact limits, with inputs held.

        It shares the models.
        """
        narrow = copy.copy(self)
        narrow.needed = self.settings.modelled(goal or self.needed)
        space = self.space.limited(self.settings.exact_limits(goal))
        narrow.space = space.holding(held) if held else space
        return narrow

    def thinned(self, most: int) -> "FittedCampaign":
        """A copy whose models are quicker, as each has at most so many results; or itself."""
        if all(len(each) <= most for each in self.results.values()):
            return self
        rough = copy.copy(self)
        rough.results = {name: each.thinned(most) for name, each in self.results.items()}
        rough._kept = {}
        return rough

    def _once(self, key: tuple, make: Callable[[], Any]) -> Any:
        """What `make` gives, made once for this state."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def _knowledge(self, outcome: str) -> Knowledge:
        if not (declared := self.settings.outcomes.get(outcome)) or declared.model != "gp":
            return Knowledge()
        return self._once(
            (outcome, Knowledge), lambda: knowledge_of(self.whole_space, self.results[outcome])
        )

    def has_law(self, outcome: str) -> bool:
        """Whether a law, a source, or for a rating a stated direction, predicts it unaided."""
        knowledge = self._knowledge(outcome)
        return bool(knowledge.scale or (knowledge and self.settings.outcomes[outcome].levels))

    def outcomes_without_model(self, goal: Iterable[str]) -> list[str]:
        """The goal's outcomes that have neither a law nor enough results for a model."""
        return [
            name
            for name in self.settings.modelled(goal)
            if len(self.results[name]) < FEWEST_RESULTS and not self.has_law(name)
        ]

    def predictable(self, goal: Goal) -> Goal:
        """The goal without its `outcomes_without_model`."""
        unknown = self.outcomes_without_model(goal)
        return {name: aim for name, aim in goal.items() if name not in unknown}

    def is_awaited(self, outcome: str) -> np.ndarray:
        """Whether each of `own` has yet to be tested for this outcome."""
        return np.array([outcome in names for names in self._awaited], dtype=bool)

    def pending(self, outcome: str) -> np.ndarray:
        """The rows whose result for this outcome is still to come: waiting, or measured in part."""
        return np.vstack([self.succeeded[self.is_awaited(outcome)], self.waiting])

    def own_count(self, outcome: str) -> int:
        """How many results of this outcome the lab itself has."""
        return int(self.results[outcome].is_own.sum())

    def source_weights(self, outcome: str) -> list[SourceWeight]:
        """How far each other source agrees with the lab on this outcome; empty if there is none."""
        knowledge = self._knowledge(outcome)
        is_published = bool(knowledge.law and LITERATURE in knowledge.law.name)
        if not (knowledge.sources or is_published):
            return []
        gp, found = self.gp(outcome), []
        weights = {each.coefficient.subject: each for each in gp.source_weights}
        weights |= {LITERATURE: gp.law_weight} if is_published and gp.law_weight else {}
        for name, each in weights.items():
            tests = len(gp.results)
            agreement = "unrelated" if tests >= FEWEST_TO_DISMISS else "untested"
            if tests >= FEWEST_TO_AGREE and abs(each.z_score) > 2:
                agreement = "agrees" if each.z_score > 0 else "reversed"
            weight, sd = (each.mean, each.sd) if tests >= FEWEST_RESULTS else (None, None)
            count = int((self.results[outcome].sources == name).sum())
            found.append(SourceWeight(name, count, weight, sd, agreement))
        return found

    def model(self, outcome: str, name: str | None = None) -> FittedModel:
        """The model called `name` of an outcome, by default the one that the campaign file names.

        A quantity is computed.
        """
        if outcome not in self.results:
            return ExactQuantity(self.whole_space, outcome)
        name = name or self.settings.outcomes[outcome].model
        return self._once(
            (outcome, name), lambda: models.fit(name, self.whole_space, self.results[outcome])
        )

    def gp(self, outcome: str) -> "GaussianProcess":
        """The outcome's GP, whatever its own model is. Ask `has_gp` first, but for a rating."""
        return cast("GaussianProcess", self.model(outcome, "gp"))

    def has_gp(self, outcome: str) -> bool:
        """Whether `gp` has results or a law to go by."""
        return not self.outcomes_without_model([outcome])

    def search_gp(self, outcome: str, sign: int) -> FittedModel:
        """The outcome's GP for choosing runs. `sign` is as in `selection.for_search`."""
        from campaign.models.selection import for_search

        return self._once((outcome, sign), lambda: for_search(self.gp(outcome), sign))

    def rests_on(self, outcome: str, rows: np.ndarray, *, together: bool = False) -> list[Grounds]:
        """What the outcome's law rests on, as by `grounds`; empty if its model has no law."""
        law = self._knowledge(outcome).law
        return grounds(law, rows, self.own_count(outcome), together=together) if law else []

    def intervals(self, outcome: str, rows: np.ndarray) -> list[Prediction]:
        """Each row's prediction and interval; with a law, also what that rests on."""
        found = self.model(outcome).predict(rows).predictions(self.settings.outcomes[outcome])
        bases = zip(found, self.rests_on(outcome, rows), strict=False)
        return [replace(each, rests_on=basis) for each, basis in bases] or found

    def predictions(self, row: np.ndarray, fewest: int) -> dict[str, Prediction]:
        """One row's prediction and interval by outcome, as `intervals` gives them.

        An outcome is left out unless it has `fewest` results, or a law.
        """
        return {
            name: self.intervals(name, row[None])[0]
            for name, results in self.results.items()
            if len(results) >= fewest or self.has_law(name)
        }

    def doubts(self, outcome: str) -> list[Doubt]:
        """The outcome's results that look mistyped, which its model leaves out."""
        is_gp = outcome in self.results and self.settings.outcomes[outcome].model == "gp"
        can_judge = is_gp and self.own_count(outcome) and self.has_gp(outcome)
        return self.gp(outcome).doubts if can_judge else []

    def spread(self, outcome: str) -> float:
        """The standard deviation of the outcome over the campaign, on its model's scale."""
        if (
            outcome in self.results
            and self.settings.outcomes[outcome].model == "gp"
            and self.has_gp(outcome)
        ):
            return self.gp(outcome).spread
        predicted = self.model(outcome).predict(self.whole_space.probe_rows).latent
        return float(np.nanstd(predicted)) or 1.0

    @property
    def has_setbacks(self) -> bool:
        """Whether a run has failed or lacks a needed outcome, or solids may make a paste."""
        setbacks = [self.failed, *(self.unmeasurable.get(name, ()) for name in self.needed)]
        return any(map(len, setbacks)) or self._has_solids

    @property
    def _has_solids(self) -> bool:
        return any(each.solids for each in self.whole_space.spec.materials.values())

    def _chance(self, key: str, good: np.ndarray, bad: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each row's chance of being good. With one kind of run only, its distance from the bad."""
        if not (len(good) and len(bad)):
            return self.space.distance_to_nearest(rows, bad)
        return self._once((key,), lambda: Feasibility(self.whole_space, good, bad))(rows)

    def chance_of_measuring(self, outcome: str, rows: np.ndarray) -> np.ndarray:
        """Each row's chance that the test for this outcome can be run on it."""
        return self._chance(outcome, self.results[outcome].rows, self.unmeasurable[outcome], rows)

    def chance_of_no_failure(self, rows: np.ndarray) -> np.ndarray:
        """Each row's chance that its chemistry does not fail."""
        return self._chance("", self.succeeded, self.failed, rows)

    def chance_of_mixing(self, rows: np.ndarray) -> np.ndarray:
        """Each row's chance that it is no paste, by the data sheets and the runs so far."""
        if not self._has_solids:
            return np.ones(len(rows))
        runs = self.whole_space, self.succeeded, self.failed
        return self._once((Mixability,), lambda: Mixability(*runs))(rows)

    def chance_of_working(self, rows: np.ndarray) -> np.ndarray:
        """Each row's chance that it does not fail and that every needed outcome can be measured."""
        each = [self.chance_of_measuring(name, rows) for name in self.needed]
        # One brittle sample defeats several tests at once, so the chances are not multiplied.
        # Nor are these two, which may both have learnt from the same pastes.
        made = np.minimum(self.chance_of_no_failure(rows), self.chance_of_mixing(rows))
        return made * np.min([np.ones(len(rows)), *each], axis=0)


class ExactQuantity:
    """A quantity, such as the cost, behind the interface of a model."""

    def __init__(self, space: Space, name: str) -> None:
        self.space, self.name = space, name

    def predict(self, rows: np.ndarray) -> Predictive:
        """Each row's value, with no uncertainty."""
        return Predictive(self.space.quantity(self.name, rows), *np.zeros((2, len(rows))))

    def with_pending(self, rows: np.ndarray) -> "ExactQuantity":
        """Itself, as waiting runs can teach it nothing."""
        return self
