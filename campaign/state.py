"""Where a campaign stands: a pure replay of its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from campaign.ledger import Event
from campaign.spec import Goal, Settings
from campaign.spec.plan import parse_aim

Inputs = dict[str, Any]
Status = Literal["waiting", "measured", "failed", "discarded", "undone"]
WITHDRAWN = ("discarded", "undone")


@dataclass(slots=True)
class Result:
    specimens: list[float]
    method: str | None
    files: list[dict[str, str]]
    order: int
    """Position in the ledger of the outcome's first value; a correction keeps it."""

    @property
    def mean(self) -> float:
        return sum(self.specimens) / len(self.specimens)


@dataclass(slots=True)
class Experiment:
    id: int
    inputs: Inputs
    """What was made: the plan, or what the weighed amounts work out to."""
    origin: Event
    logged_settings: dict[str, Any]
    order: int
    status: Status = "waiting"
    results: dict[str, Result] = field(default_factory=dict)
    weighed_g: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    past_values: list[tuple[str, float]] = field(default_factory=list)
    """Every mean it has had, so that an old table is recognised after a correction."""
    past_statuses: frozenset[str] = frozenset()
    """Whether it was ever failed or discarded, for the same purpose."""
    tables: frozenset[str] = frozenset()
    """The files that its results were imported from."""

    def copy(self) -> "Experiment":
        notes, past = [*self.notes], [*self.past_values]
        return replace(self, results=dict(self.results), notes=notes, past_values=past)

    @property
    def strategy(self) -> str:
        return self.origin["strategy"]

    @property
    def phase(self) -> str | None:
        return self.origin.get("phase")

    @property
    def label(self) -> str:
        """Where it came from, in a word or two."""
        return self.source or (f"{self.phase}: {self.strategy}" if self.phase else self.strategy)

    @property
    def source(self) -> str:
        return self.origin.get("source", "")

    @property
    def goal(self) -> Goal:
        return {name: parse_aim(aim) for name, aim in self.origin.get("goal", {}).items()}

    @property
    def weigh_g(self) -> dict[str, float]:
        return self.origin.get("weigh_g", {})

    @property
    def predicted(self) -> dict[str, dict[str, float]]:
        return self.origin.get("predicted", {})

    @property
    def values(self) -> dict[str, float]:
        measured = self.results if self.status == "measured" else {}
        return {name: result.mean for name, result in measured.items()}

    @property
    def first_result(self) -> int:
        return min(result.order for result in self.results.values())


@dataclass
class State:
    settings: Settings
    rev: int = 0
    experiments: dict[int, Experiment] = field(default_factory=dict)
    ended: dict[str, str] = field(default_factory=dict)
    """Why each ended phase ended, by name."""
    events: int = 0
    logged_settings: dict[str, Any] = field(default_factory=dict)

    @property
    def next_id(self) -> int:
        return max(self.experiments, default=0) + 1

    def having(self, *statuses: str) -> list[Experiment]:
        return [run for run in self.experiments.values() if run.status in statuses]

    @property
    def live(self) -> list[Experiment]:
        return self.having("waiting", "measured", "failed")

    def measured(self, outcome: str | None = None) -> list[Experiment]:
        """Experiments with a result (for one outcome), in the order of their first results."""
        runs = [run for run in self.having("measured") if not outcome or outcome in run.results]
        return sorted(runs, key=lambda run: run.first_result)

    def own(self, outcome: str | None = None) -> list[Experiment]:
        return [run for run in self.measured(outcome) if not run.source]

    def inputs(self, run: Experiment, *, planned: bool = False) -> Inputs:
        """A run's inputs in today's space: a later component was 0, a later variable `earlier`."""
        space, given = self.settings.space, run.origin["inputs"] if planned else run.inputs
        before = {name: variable.earlier for name, variable in space.variables.items()}
        inputs = {name: given.get(name, before.get(name, 0.0)) for name in space.inputs}
        for role, names in self._names_by_smiles.items():
            inputs[role] = names.get(inputs[role], inputs[role])
        return inputs

    @cached_property
    def _names_by_smiles(self) -> dict[str, dict[str, str]]:
        """A molecule that was imported as a SMILES may have been put on the shelf since."""
        return {
            role: {c.smiles: name for name, c in reversed(shelf.items()) if c.smiles not in shelf}
            for role, shelf in self.settings.space.shelves.items()
        }

    def runs_of(self, position: int) -> list[Experiment]:
        """The runs that count toward the phase at this position of the plan."""
        names = self.settings.phase_names
        is_opening = position == 0 and self.settings.plan[0].strategy == "random"

        def counts(run: Experiment) -> bool:
            if run.origin["type"] == "added":
                return is_opening and not run.source
            if run.phase in names:
                return run.phase == names[position]
            return run.origin["position"] == position + 1  # the phase has been renamed

        return list(filter(counts, self.live))

    def room(self, position: int) -> float:
        runs = self.settings.plan[position].runs
        return max(0, runs - len(self.runs_of(position))) if runs else float("inf")

    @property
    def open_phases(self) -> list[int]:
        return [i for i, name in enumerate(self.settings.phase_names) if name not in self.ended]

    def with_settings(self, settings: Settings) -> "State":
        return replace(self, settings=settings)


def undone_revisions(events: Iterable[Event]) -> set[int]:
    return {event["undoes"] for event in events if event["type"] == "undo"}


def replay(events: list[Event], earlier: State | None = None) -> State:
    """Raises ValueError if the events contradict each other.

    `earlier` is the state after some of them. It saves replaying those, and is left unchanged.
    """
    fresh = events[earlier.events :] if earlier else events
    undone = undone_revisions(fresh)
    if earlier and undone:
        return replay(events)
    runs, ended = (dict(earlier.experiments), dict(earlier.ended)) if earlier else ({}, {})
    for id in {event.get("id", 0) for event in fresh} & runs.keys():
        runs[id] = runs[id].copy()
    logged, rev = (earlier.logged_settings, earlier.rev) if earlier else ({}, 0)
    for order, event in enumerate(fresh, len(events) - len(fresh)):
        if event["rev"] - rev not in (0, 1):
            raise ValueError(f"revision {event['rev']} follows revision {rev}")
        rev, kind = event["rev"], event["type"]
        if kind == "settings":
            logged = event["settings"]
        elif kind in ("suggested", "added"):
            if event["id"] in runs:
                raise ValueError(f"experiment {event['id']} is issued twice")
            status: Status = "undone" if rev in undone else "waiting"
            runs[event["id"]] = Experiment(
                event["id"], event["inputs"], event, logged, order, status
            )
        elif rev in undone or kind == "undo":
            continue
        elif kind == "phase_ended":
            ended[event["phase"]] = event["text"]
        elif event["id"] in runs:
            _apply(runs[event["id"]], event, order)
        else:
            raise ValueError(f"revision {rev} is about an experiment that was never issued")
    return State(Settings.model_validate(logged), rev, runs, ended, len(events), logged)


def _apply(run: Experiment, event: Event, order: int) -> None:
    kind = event["type"]
    if kind == "result":
        if run.status != "measured":
            run.status, run.results = "measured", {}
        before = run.results.get(event["outcome"])
        result = Result(event["specimens"], event["method"], event.get("files", []), order)
        if before:
            result.order = before.order
        if before and event["action"] == "add":
            result.specimens = before.specimens + result.specimens
            result.files = before.files + result.files
        run.results[event["outcome"]] = result
        run.past_values.append((event["outcome"], result.mean))
        if table := event.get("table") or run.origin.get("file"):
            run.tables |= {table}
    elif kind == "weighed":
        run.weighed_g, run.inputs = event["weighed_g"], event["inputs"]
    else:
        if kind != "note":
            run.status, run.past_statuses = kind, run.past_statuses | {kind}
        if event["text"]:
            run.notes.append(event["text"] if kind == "note" else f"{kind}: {event['text']}")
