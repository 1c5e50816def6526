"""Where a campaign stands, with no model fitted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from campaign.document import Block, Document, Grid, Note, Section
from campaign.domain import Goal, Inputs, describe_goal, directions, windows
from campaign.ledger import State
from campaign.remedies import Message, Remedy
from campaign.report.judgement import BestRun, Judge
from campaign.report.obstacle import Obstacle, lost_run, obstacle
from campaign.report.runs import Run, as_run, rank_key, run_name
from campaign.report.words import is_level, value_text, with_unit
from campaign.spec.plan import AIMED

MOST_REPEATS, MOST_INCOMPLETE, MOST_COLUMNS = 12, 24, 4


@dataclass(frozen=True)
class Extreme:
    """The run with the best, highest or lowest `value` of one outcome, as it was reported."""

    id: int
    label: str
    value: float | str | None
    inputs: Inputs
    formulation: str

    @property
    def name(self) -> str:
        """The run's ID, with the lab's label if there is one."""
        return run_name(self.id, self.label)


@dataclass(frozen=True)
class PhaseProgress:
    """How far one phase of the plan has come.

    `runs` is how many it is to have, or None for no end. `state` is 'open', 'to come', 'full' or
    'ended', the last with its reason if a stopping rule ended it.
    """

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
    """A campaign's counts, phases and leading runs at revision `rev` of its ledger.

    `units`, `best`, `best_outside`, `highest` and `lowest` are by outcome, and have the quantities
    that the goal names. The field names are keys of `status --json`.
    """

    campaign: str
    rev: int
    goal: str
    aimed: list[str]
    """What the goal raises or lowers."""
    measured: int
    """The lab's own runs with a result."""
    other_sources: int
    waiting: list[Run]
    incomplete: list[Run]
    """The runs that have some results, and await others that the goal needs."""
    failed: list[Run]
    phases: list[PhaseProgress]
    units: dict[str, str]
    best_run: BestRun | None
    blocker: str | None
    """The outcome of `obstacle`, which is None once a run has passed."""
    obstacle: Obstacle | None
    lost_run: str
    """How to carry over the run that would be best but for a material that has gone; or empty."""
    best: dict[str, Extreme]
    """The best run's values, where it meets the goal's other limits.

    One of several aims, or an outcome outside the goal, has the run that is best for it alone.
    """
    best_outside: dict[str, Extreme]
    """Where a run that today's bounds rule out did better still."""
    highest: dict[str, Extreme]
    lowest: dict[str, Extreme]
    doubted: dict[str, list[int]]
    """By outcome, the IDs of results that look mistyped, which count for none of the above."""
    repeats: list[list[Run]]
    """The runs of each formulation that was made more than once."""


def _phases(state: State) -> list[PhaseProgress]:
    settings, found = state.settings, []
    current = next((i for i in state.open_phases if state.runs_left(i)), None)
    for position, (name, phase) in enumerate(zip(settings.phase_names, settings.plan, strict=True)):
        statuses = [run.status for run in state.runs_of(position)]
        counts = {each: statuses.count(each) for each in ("measured", "waiting", "failed")}
        if name in state.ended:
            stage = f"ended: {state.ended[name]}" if phase.until else "ended"
        elif position == current:
            stage = "open"
        else:
            stage = "to come" if state.runs_left(position) else "full"
        aims = phase.goal or (settings.goal if phase.strategy in AIMED else {})
        goal = describe_goal(aims)
        found.append(PhaseProgress(name, phase.strategy, goal, phase.runs, state=stage, **counts))
    return found


def status(name: str, state: State, runs: Sequence[Run] = ()) -> Status:
    """Work out where the campaign called `name` stands. `runs` are as for a Judge."""
    return judged_status(name, Judge(state, runs))


def judged_status(name: str, judge: Judge) -> Status:
    """As `status`, for a caller that has further questions for the judge."""
    state, settings, goal = judge.state, judge.settings, judge.settings.main_goal
    runs, names = judge.runs, list(dict.fromkeys([*settings.outcomes, *goal]))
    by_id = {run.id: run for run in runs}

    def extreme(run: Run, outcome: str) -> Extreme:
        return Extreme(run.id, run.label, run.reported(outcome), run.inputs, run.formulation)

    def extremes(aim: str) -> dict[str, Extreme]:
        tested = {outcome: [run for run in runs if judge.has(run, outcome)] for outcome in names}
        return {
            outcome: extreme(min(each, key=lambda run: rank_key(run, outcome, aim)), outcome)
            for outcome, each in tested.items()
            if each
        }

    def leaders(is_outside_too: bool) -> dict[str, Extreme]:
        found, limits = {}, windows(goal)
        for outcome in names:
            own: Goal = goal if outcome in limits else {**limits, outcome: goal.get(outcome, "max")}
            run = judge.best(own, is_outside_too=is_outside_too)
            others = {other: window for other, window in limits.items() if other != outcome}
            if run and judge.has(run, outcome) and run.meets(others):
                found[outcome] = extreme(run, outcome)
        return found

    best, blocked = leaders(False), obstacle(state, judge, goal)
    of_all = {} if all(run.is_allowed for run in runs) else leaders(True)
    return Status(
        campaign=name,
        rev=state.rev,
        goal=describe_goal(goal),
        aimed=list(directions(goal)),
        measured=len(runs),
        other_sources=len(state.measured()) - len(runs) + sum(each.count for each in state.sources),
        waiting=[as_run(state, run) for run in state.with_status("waiting")],
        incomplete=[run for run in runs if run.awaited],
        failed=[as_run(state, run) for run in state.with_status("failed")],
        phases=_phases(state),
        units={each: settings.unit(each) for each in names},
        best_run=judge.best_run(goal),
        blocker=blocked.outcome if blocked else None,
        obstacle=blocked,
        lost_run=lost_run(state, judge, goal) if of_all else "",
        best=best,
        best_outside={
            n: r
            for n, r in of_all.items()
            if not by_id[r.id].is_allowed and (n not in best or r.value != best[n].value)
        },
        highest=extremes("max"),
        lowest=extremes("min"),
        doubted={n: sorted(ids) for n in names if (ids := judge.results(n).doubted)},
        repeats=[[by_id[id] for id in group] for group in judge.repeats],
    )


def outside_lines(now: Status, names: Iterable[str]) -> Iterator[str]:
    """For each of these outcomes, name a run that beat the best but is no longer allowed."""
    for name in names:
        if run := now.best_outside.get(name):
            yield (
                f"Run {run.name} gave {name} {with_unit(run.value, now.units[name])}, "
                "but it lies outside today's bounds."
            )


def _repeats_grid(now: Status) -> Grid:
    names = [n for n in now.highest if n not in now.repeats[0][0].quantities][:MOST_COLUMNS]
    rows = [
        [
            ", ".join(run.name for run in group),
            *(", ".join(value_text(run.reported(name)) for run in group) for name in names),
            group[0].formulation,
        ]
        for group in now.repeats[-MOST_REPEATS:]
    ]
    cut = Message(f"The last {MOST_REPEATS}. For all, ", Remedy("json"), ".")
    caption = cut if len(now.repeats) > MOST_REPEATS else ""
    return Grid(["Repeats", *names, "Formulation"], rows, caption)


def counts_line(now: Status) -> str:
    """Give the revision, the counts of runs and the goal in one line."""
    partly = f" ({len(now.incomplete)} in part)" if now.incomplete else ""
    counts = (
        f"{now.measured} measured{partly}, {len(now.waiting)} waiting, {len(now.failed)} failed"
    )
    others = f", {now.other_sources} from other sources" if now.other_sources else ""
    goal = f" Goal: {now.goal}." if now.goal else ""
    return f"Revision {now.rev}: {counts}{others}.{goal}"


def phases_grid(now: Status) -> Grid:
    """Tabulate the plan's phases, with the runs that each has had."""
    rows = [
        [
            phase.name,
            phase.strategy,
            phase.goal,
            f"{phase.measured}/{phase.runs}" if phase.runs else str(phase.measured),
            str(phase.waiting or ""),
            str(phase.failed or ""),
            phase.state,
        ]
        for phase in now.phases
    ]
    return Grid(["Phase", "Strategy", "Goal", "Measured", "Waiting", "Failed", "State"], rows)


def _extreme_rows(now: Status) -> Iterator[list[str]]:
    for name in now.highest:
        if is_level(now.highest[name].value):
            continue
        leaders = {"Highest": now.highest[name], "Lowest": now.lowest[name]}
        best = now.best.get(name)
        if best and name in now.aimed and best not in leaders.values():
            leaders = {"Best": best, **leaders}
        for word, run in leaders.items():
            yield [
                f"{word} {name}",
                with_unit(run.value, now.units[name]),
                run.name,
                run.formulation,
            ]


def progress_blocks(now: Status, *, brief: bool = False) -> list[Block]:
    """Show the phases, each outcome's extremes, the repeats, and the waiting and failed runs.

    `brief` leaves out the extremes.
    """
    blocks: list[Block] = [phases_grid(now)]
    if not brief and (extremes := list(_extreme_rows(now))):
        blocks.append(Grid(["So far", "Value", "ID", "Formulation"], extremes))
        blocks += outside_lines(now, now.aimed)
    if now.repeats:
        blocks.append(_repeats_grid(now))
    if latest := now.incomplete[-MOST_INCOMPLETE:]:
        rows = [[run.name, ", ".join(run.awaited), run.formulation] for run in latest]
        blocks.append(Grid(["In part", "Still to measure", "Formulation"], rows))
    for title, runs in (("Waiting", now.waiting), ("Failed", now.failed)):
        if runs:
            rows = [[run.name, run.formulation, "; ".join(run.notes)] for run in runs]
            blocks.append(Grid([title, "Formulation", "Notes"], rows))
    return blocks


def standing_blocks(best: BestRun | None, blocked: Obstacle | None, lost: str = "") -> list[Block]:
    """Name the best run or the nearest miss, and say what stands in the way."""
    blocks: list[Block] = [*filter(None, [best.words if best else "", lost])]
    return [*blocks, Note(blocked.words)] if blocked else blocks


def status_document(now: Status) -> Document:
    """Lay out what `campaign status` prints."""
    blocks = [*progress_blocks(now), *standing_blocks(now.best_run, now.obstacle, now.lost_run)]
    return Document(now.campaign, [Section("", blocks)], counts_line(now))
