"""Where a campaign stands, with no model fitted."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from campaign.document import Block, Document, Grid, Section
from campaign.domain import Inputs, describe_goal, directions
from campaign.ledger import State
from campaign.report.runs import Run, as_run, best_of, repeats
from campaign.report.words import amount, shown

MOST_REPEATS, MOST_COLUMNS = 12, 4


@dataclass(frozen=True)
class Extreme:
    id: int
    label: str
    value: float | str | None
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
    aimed: list[str]
    """What the goal raises or lowers."""
    measured: int
    """The lab's own experiments with a result."""
    other_sources: int
    waiting: list[Run]
    failed: list[Run]
    phases: list[PhaseProgress]
    units: dict[str, str]
    best: dict[str, Extreme]
    """Of the runs that are allowed today, by the goal and within its limits; the highest where the
    goal does not say."""
    best_outside: dict[str, Extreme]
    """Where a run that today's bounds rule out did better still."""
    highest: dict[str, Extreme]
    lowest: dict[str, Extreme]
    repeats: list[list[Run]]
    """The runs of each formulation that was made more than once."""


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


def status(
    name: str, state: State, runs: Sequence[Run] = (), doubted: Collection[tuple[str, int]] = ()
) -> Status:
    """`runs` are the state's own, if they are at hand. A `doubted` (outcome, ID) is never best."""
    settings, goal = state.settings, state.settings.main_goal
    runs = runs or [as_run(state, run) for run in state.own()]
    names = [*settings.outcomes, *(["cost"] if "cost" in goal else [])]

    def extremes(among: Sequence[Run], aim: Any = None) -> dict[str, Extreme]:
        found = {
            n: best_of([r for r in among if (n, r.id) not in doubted], n, {n: aim} if aim else goal)
            for n in names
        }
        return {
            n: Extreme(r.id, r.label, r.said(n), r.inputs, r.formulation)
            for n, r in found.items()
            if r
        }

    best, by_id = extremes([run for run in runs if run.is_allowed]), {run.id: run for run in runs}
    of_all = extremes(runs)
    return Status(
        campaign=name,
        rev=state.rev,
        goal=describe_goal(goal),
        aimed=list(directions(goal)),
        measured=len(runs),
        other_sources=len(state.measured()) - len(runs) + sum(each.count for each in state.sources),
        waiting=[as_run(state, run) for run in state.having("waiting")],
        failed=[as_run(state, run) for run in state.having("failed")],
        phases=_phases(state),
        units={each: settings.unit(each) for each in names},
        best=best,
        best_outside={n: r for n, r in of_all.items() if n not in best or r.value != best[n].value},
        highest=extremes(runs, "max"),
        lowest=extremes(runs, "min"),
        repeats=[[by_id[id] for id in group] for group in repeats(state, runs)],
    )


def outside_lines(now: Status, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if run := now.best_outside.get(name):
            yield (
                f"Experiment {run.name} gave {name} {amount(run.value, now.units[name])}, "
                "but it lies outside today's bounds."
            )


def _repeats(now: Status) -> Grid:
    names = [name for name in now.highest if name != "cost"][:MOST_COLUMNS]
    rows = [
        [
            ", ".join(run.name for run in group),
            *(", ".join(shown(run.said(name)) for run in group) for name in names),
            group[0].formulation,
        ]
        for group in now.repeats[-MOST_REPEATS:]
    ]
    caption = f"The last {MOST_REPEATS}; --json has all." if now.repeats[MOST_REPEATS:] else ""
    return Grid(["Repeats", *names, "Formulation"], rows, caption)


def counts_line(now: Status) -> str:
    counts = f"{now.measured} measured, {len(now.waiting)} waiting, {len(now.failed)} failed"
    others = f", {now.other_sources} from other sources" if now.other_sources else ""
    goal = f" Goal: {now.goal}." if now.goal else ""
    return f"Revision {now.rev}: {counts}{others}.{goal}"


def progress_blocks(now: Status, *, brief: bool = False) -> list[Block]:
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
    leaders = {"Best": now.best, "Highest": now.highest, "Lowest": now.lowest}
    extremes = [
        [f"{word} {name}", amount(run.value, now.units[name]), run.name, run.formulation]
        for name in (() if brief else now.highest)
        for word, runs in leaders.items()
        if (run := runs.get(name))
        and (
            word != "Best"
            or (name in now.aimed and run not in (now.highest[name], now.lowest[name]))
        )
    ]
    if extremes:
        blocks += [
            Grid(["So far", "Value", "ID", "Formulation"], extremes),
            *outside_lines(now, now.aimed),
        ]
    if now.repeats:
        blocks.append(_repeats(now))
    for title, runs in (("Waiting", now.waiting), ("Failed", now.failed)):
        if runs:
            rows = [[run.name, run.formulation, "; ".join(run.notes)] for run in runs]
            blocks.append(Grid([title, "Formulation", "Notes"], rows))
    return blocks


def status_document(now: Status) -> Document:
    return Document(now.campaign, [Section("", progress_blocks(now))], counts_line(now))
