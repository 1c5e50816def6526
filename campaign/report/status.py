"""Where a campaign stands, with no model fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from campaign.domain import Goal, Inputs, describe_goal, directions, windows
from campaign.ledger import State
from campaign.report.judgement import BestRun, Judge
from campaign.report.obstacle import Obstacle, lost_run, obstacle
from campaign.report.runs import Run, as_run, rank_key, run_name
from campaign.spec import Settings
from campaign.spec.plan import AIMED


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
class Tally:
    """So many runs `met` a limit, of those that were `tested` for it."""

    met: int
    tested: int


@dataclass(frozen=True)
class PhaseProgress:
    """How far one phase of the plan has come.

    `runs` is how many it is to have, or None for no end. `state` is 'open', 'to come', 'full' or
    'ended', the last with its reason if a stopping rule ended it. An opening that the laws aimed
    has the `strategy` of its runs.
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
    met: dict[str, Tally]
    """For each limit, the runs that met it."""
    settings: Settings = field(repr=False)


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
        made_by = (run.strategy for run in state.runs_of(position) if run.is_suggested)
        strategy = next(made_by, phase.strategy) if phase.spread else phase.strategy
        goal = describe_goal(aims)
        found.append(PhaseProgress(name, strategy, goal, phase.runs, state=stage, **counts))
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
        met={
            name: Tally(
                sum(judge.has(run, name) and run.meets({name: window}) for run in runs),
                len(judge.results(name).trusted),
            )
            for name, window in windows(goal).items()
        },
        settings=settings,
    )
