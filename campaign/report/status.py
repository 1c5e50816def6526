"""Where a campaign stands, with no model fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

from campaign.document import Block, Document, Grid, Section, number
from campaign.domain import Experiment, Inputs, Recipe, Window, describe_goal, windows
from campaign.ledger import State


@dataclass(frozen=True)
class Run:
    id: int
    label: str
    """The lab's own name for the sample, or empty."""
    origin: str
    inputs: Inputs
    formulation: str
    values: dict[str, float]
    cost: float | None
    agent_cost: float | None
    notes: list[str]
    lots: dict[str, str]

    @property
    def name(self) -> str:
        return f"{self.id} ({self.label})" if self.label else str(self.id)

    def value(self, name: str) -> float | None:
        return self.cost if name == "cost" else self.values.get(name)

    def within(self, limits: dict[str, Window]) -> bool:
        return all((v := self.value(n)) is not None and w.contains(v) for n, w in limits.items())


@dataclass(frozen=True)
class Extreme:
    id: int
    label: str
    value: float
    inputs: Inputs
    formulation: str

    @property
    def name(self) -> str:
        return f"{self.id} ({self.label})" if self.label else str(self.id)


@dataclass(frozen=True)
class PhaseProgress:
    name: str
    strategy: str
    goal: str
    runs: int | None
    measured: int
    waiting: int
    failed: int
    state: str


@dataclass(frozen=True)
class Status:
    campaign: str
    rev: int
    goal: str
    measured: int
    """The lab's own experiments with a result."""
    other_sources: int
    waiting: list[Run]
    failed: list[Run]
    phases: list[PhaseProgress]
    units: dict[str, str]
    best: dict[str, Extreme]
    """By the goal and within its limits; the highest where the goal does not say."""
    highest: dict[str, Extreme]
    lowest: dict[str, Extreme]


def as_run(state: State, run: Experiment) -> Run:
    space, inputs = state.settings.space, state.inputs(run)
    recipe = Recipe.of(space, inputs)
    costs = (recipe.cost, recipe.agent_cost) if recipe else (None, None)
    lots = {}
    if run.strategy != "imported" and run.weigh_g:
        lots = Recipe(state.space_with_lots_of(run), run.weighed_g or run.weigh_g).lots
    formerly = [f"was {run.former_id} in another copy"] if run.former_id else []
    about = run.id, run.label, run.origin, inputs, space.describe(inputs), run.values
    return Run(*about, *costs, [*formerly, *run.notes], lots)


def _phases(state: State) -> list[PhaseProgress]:
    settings, found = state.settings, []
    current = next((i for i in state.open_phases if state.room(i)), None)
    for position, (name, phase) in enumerate(zip(settings.phase_names, settings.plan, strict=True)):
        statuses = [run.status for run in state.runs_of(position)]
        counts = {each: statuses.count(each) for each in ("measured", "waiting", "failed")}
        stage = "open" if position == current else "to come" if state.room(position) else "full"
        if name in state.ended:
            stage = f"ended: {state.ended[name]}" if phase.until else "ended"
        aims = phase.goal or (settings.goal if phase.strategy in ("optimize", "steer") else {})
        goal = describe_goal(aims)
        found.append(PhaseProgress(name, phase.strategy, goal, phase.runs, state=stage, **counts))
    return found


def _shortfall(value: float, aim: object) -> float:
    if isinstance(aim, Window):
        if abs(aim.high - aim.low) < float("inf"):
            return abs(value - (aim.low + aim.high) / 2)
        aim = "min" if aim.high < float("inf") else "max"
    return value if aim == "min" else -value


def _extreme(runs: Sequence[Run], name: str, aim: object) -> dict[str, Extreme]:
    values = [(run, value) for run in runs if (value := run.value(name)) is not None]
    if not values:
        return {}
    run, value = min(values, key=lambda each: _shortfall(each[1], aim))
    return {name: Extreme(run.id, run.label, value, run.inputs, run.formulation)}


def status(name: str, state: State) -> Status:
    settings, goal = state.settings, state.settings.main_goal
    runs = [as_run(state, run) for run in state.own()]
    names = [*settings.outcomes, *(["cost"] if "cost" in goal else [])]
    best: dict[str, Extreme] = {}
    highest: dict[str, Extreme] = {}
    lowest: dict[str, Extreme] = {}
    for each in names:
        limits = {other: window for other, window in windows(goal).items() if other != each}
        best |= _extreme([run for run in runs if run.within(limits)], each, goal.get(each))
        highest |= _extreme(runs, each, "max")
        lowest |= _extreme(runs, each, "min")
    return Status(
        campaign=name,
        rev=state.rev,
        goal=describe_goal(goal),
        measured=len(runs),
        other_sources=len(state.measured()) - len(runs),
        waiting=[as_run(state, run) for run in state.having("waiting")],
        failed=[as_run(state, run) for run in state.having("failed")],
        phases=_phases(state),
        units={each: settings.unit(each) for each in names},
        best=best,
        highest=highest,
        lowest=lowest,
    )


def amount(value: float | None, unit: str) -> str:
    return f"{number(value)} {unit}".strip()


def counts_line(now: Status) -> str:
    counts = f"{now.measured} measured, {len(now.waiting)} waiting, {len(now.failed)} failed"
    others = f", {now.other_sources} from other sources" if now.other_sources else ""
    goal = f" Goal: {now.goal}." if now.goal else ""
    return f"Revision {now.rev}: {counts}{others}.{goal}"


def progress_blocks(now: Status) -> list[Block]:
    phases = [
        [
            phase.name,
            phase.strategy,
            phase.goal,
            f"{phase.measured}/{phase.runs}" if phase.runs else str(phase.measured),
            *(str(count or "") for count in (phase.waiting, phase.failed)),
            phase.state,
        ]
        for phase in now.phases
    ]
    header = ["Phase", "Strategy", "Goal", "Measured", "Waiting", "Failed", "State"]
    blocks: list[Block] = [Grid(header, phases)]
    extremes = [
        [f"{word} {name}", amount(run.value, now.units[name]), run.name, run.formulation]
        for name in now.highest
        for word, run in (("Highest", now.highest[name]), ("Lowest", now.lowest[name]))
    ]
    if extremes:
        blocks.append(Grid(["So far", "Value", "ID", "Formulation"], extremes))
    for title, runs in (("Waiting", now.waiting), ("Failed", now.failed)):
        if runs:
            rows = [[run.name, run.formulation, "; ".join(run.notes)] for run in runs]
            blocks.append(Grid([title, "Formulation", "Notes"], rows))
    return blocks


def status_document(now: Status) -> Document:
    return Document(now.campaign, [Section("", progress_blocks(now))], counts_line(now))
