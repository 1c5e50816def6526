"""Everything a report says, computed once. The terminal, JSON and the page are views of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np

from campaign.domain import Goal, SearchSpace, directions, windows
from campaign.errors import CampaignError
from campaign.jobs import run_jobs
from campaign.ledger import State
from campaign.models import BASELINE, PAPER_MODELS
from campaign.report.status import Run, Status, as_run, status
from campaign.situation import Situation
from campaign.spaces.sampler import Sampler
from campaign.terminal import to_plain
from campaign.validation import blind, crossval, effects, findings, maps
from campaign.validation.outlook import Outlook, outlook
from campaign.validation.replay import FIRST, Replay, replay
from campaign.validation.scores import Score, clearly_smaller

FEWEST_TO_JUDGE = 5  # one-step-ahead predictions
RECENT = 15
LISTED = 5


@dataclass(frozen=True)
class Depth:
    full: bool
    repeats: int
    folds: Sequence[int]
    workers: int | None


@dataclass(frozen=True)
class Trust:
    model: str
    beats_mean: bool
    expected_error: float
    """The mean miss of the latest one-step-ahead predictions, and no less than the noise."""
    over_last: int


@dataclass(frozen=True)
class Scatter:
    specimen_sd: float | None
    runs_with_specimens: int
    widest: list[tuple[int, float]]
    """(ID, range of its specimens) where that is beyond the usual scatter."""
    noise_sd: float | None


@dataclass(frozen=True)
class Bargain:
    run: Run
    saving: float | None
    """Against the best run, if there is one: of the mixture's cost, or else of the agent's."""


@dataclass
class Analysis:
    """One outcome. What its results are too few for stays empty."""

    count: int
    direction: str | None
    one_step_ahead: dict[str, Replay] = field(default_factory=dict)
    cross_validation: dict[str, list[crossval.CrossValidation]] = field(default_factory=dict)
    trust: Trust | None = None
    blind_record: list[blind.BlindRecord] = field(default_factory=list)
    closing_check: dict[str, Score] = field(default_factory=dict)
    outlook: list[Outlook] = field(default_factory=list)
    lasso: effects.Lasso | None = None
    effect_sizes: list[effects.Effect] = field(default_factory=list)
    synergy: findings.Synergies | None = None
    scatter: Scatter | None = None
    suspects: list[findings.Suspect] = field(default_factory=list)
    cheapest: list[Bargain] = field(default_factory=list)
    slices: list[maps.Slice] = field(default_factory=list)
    pair_map: maps.PairMap | None = None


@dataclass(frozen=True)
class Summary:
    status: Status
    aims: Goal
    space: SearchSpace
    titles: dict[str, str]
    """Outcomes, variables and cost, each with its unit."""
    runs: list[Run]
    """The lab's own, in the order of their first results."""
    outcomes: dict[str, Analysis]
    pareto_front: list[Run]


def as_json(summary: Summary, verdict: list[str]) -> dict[str, Any]:
    """Keyed by analysis, then by outcome."""
    by_analysis = {
        each.name: {
            name: getattr(analysis, each.name) for name, analysis in summary.outcomes.items()
        }
        for each in fields(Analysis)
    }
    rest = {"runs": summary.runs, "pareto_front": summary.pareto_front}
    return to_plain({"verdict": verdict, **vars(summary.status), **by_analysis, **rest})


def _job(situation_parts: tuple, job: tuple[str, str, int | None]) -> Any:
    space, results, repeats = situation_parts
    outcome, model, folds = job
    if folds is None:
        return replay(model, space, results[outcome])
    return crossval.cross_validate(model, space, results[outcome], folds, repeats)


def _validate(situation: Situation, analyses: dict[str, Analysis], depth: Depth) -> None:
    if depth.repeats < 1 or min(depth.folds, default=0) < 2:
        raise CampaignError("Cross-validation needs a repeat and two folds.", "Try --folds 5.")
    jobs: list[tuple[str, str, int | None]] = []
    for outcome, results in situation.results.items():
        chosen = PAPER_MODELS if depth.full else ("gp", "lasso")
        splits = depth.folds if depth.full and crossval.can_split(results) else ()
        names = dict.fromkeys([situation.settings.outcomes[outcome].model, *chosen, BASELINE])
        jobs += [(outcome, model, folds) for model in names for folds in (None, *splits)]
    work = partial(_job, (situation.space, situation.results, depth.repeats))
    answers = run_jobs(
        work, jobs, label="Testing models", workers=depth.workers if depth.full else 1
    )
    for (outcome, model, folds), answer in zip(jobs, answers, strict=True):
        if folds is None:
            analyses[outcome].one_step_ahead[model] = answer
        else:
            analyses[outcome].cross_validation.setdefault(model, []).append(answer)


def _trust(situation: Situation, outcome: str, replays: dict[str, Replay]) -> Trust | None:
    model = situation.settings.outcomes[outcome].model
    errors = replays[model].errors
    if len(errors) < FEWEST_TO_JUDGE:
        return None
    recent = errors[-max(RECENT, len(errors) // 2) :]
    beats = clearly_smaller(errors, replays[BASELINE].errors)
    noise_alone = np.sqrt(2 / np.pi) * situation.gp(outcome).noise_sd
    return Trust(model, beats, float(max(np.abs(recent).mean(), noise_alone)), len(recent))


def _scatter(state: State, situation: Situation, outcome: str) -> Scatter:
    results = situation.results[outcome]
    several = {
        run.id: s for run in state.own(outcome) if len(s := run.results[outcome].specimens) > 1
    }
    ranges = {id: max(specimens) - min(specimens) for id, specimens in several.items()}
    with_scatter = int((results.specimens[results.is_own] > 1).sum())
    usual = float(np.median([r for r in ranges.values() if r] or [0]))
    return Scatter(
        results.specimen_variance**0.5 if with_scatter else None,
        with_scatter,
        [(id, width) for id, width in ranges.items() if width > 6 * usual],
        situation.gp(outcome).noise_sd if len(results) >= FIRST else None,
    )


def _cheapest(runs: list[Run], best: Run, outcome: str, within: float) -> list[Bargain]:
    def price(run: Run) -> float:
        return (run.cost if best.cost is not None else run.agent_cost) or 0.0

    as_good = [run for run in runs if abs(run.values[outcome] - best.values[outcome]) <= within]
    priced = sorted((run for run in as_good if 0 < price(run) <= price(best)), key=price)
    return [Bargain(run, 1 - price(run) / price(best)) for run in priced[:LISTED]]


def _interpret(state: State, situation: Situation, summary: Summary, outcome: str) -> None:
    space, results, analysis = (
        situation.space,
        situation.results[outcome],
        summary.outcomes[outcome],
    )
    gp, own = situation.gp(outcome), results[results.is_own]
    analysis.lasso = effects.lasso_equation(space, results)
    analysis.effect_sizes = effects.effects(space, gp)
    analysis.suspects = findings.suspects(space, gp)
    analysis.closing_check = blind.closing_check(state, situation, outcome)
    if len(space.blends) == 1:
        analysis.synergy = findings.synergies(space.blends[0], own, gp.noise_sd)
    if analysis.trust and analysis.direction and np.ptp(results.y):
        ways = ("max", "min") if analysis.direction == "extremes" else (analysis.direction,)
        analysis.outlook = [outlook(situation, outcome, way, summary.aims) for way in ways]
    best = summary.status.best.get(outcome)
    centre = space.rows([best.inputs])[0] if best else results.rows[0]
    centre = space.within_bounds(centre[None])[0]
    analysis.pair_map = maps.pair_map(space, situation.model(outcome), own, centre)
    if best:
        influence = {effect.input: abs(effect.mean) for effect in analysis.effect_sizes}
        analysis.slices = maps.slices_around(space, situation.model(outcome), centre, influence)
    runs = [r for r in summary.runs if outcome in r.values and r.within(windows(summary.aims))]
    if outcome in windows(summary.aims) and not analysis.direction:
        priced = sorted((run for run in runs if run.cost), key=lambda run: run.cost or 0)
        analysis.cheapest = [Bargain(run, None) for run in priced[:LISTED]]
    if best and analysis.direction:
        leader = next(run for run in summary.runs if run.id == best.id)
        analysis.cheapest = _cheapest(runs, leader, outcome, findings.beyond_noise(gp.noise_sd))


def _pareto_front(runs: list[Run], goal: Goal) -> list[Run]:
    signs = {name: 1 if way == "max" else -1 for name, way in directions(goal).items()}
    complete = [r for r in runs if None not in map(r.value, signs) and r.within(windows(goal))]
    if len(signs) < 2 or not complete:
        return []
    values = np.array([list(map(run.value, signs)) for run in complete]) * list(signs.values())
    on_front = np.flatnonzero(findings.pareto_front(values))
    return [complete[i] for i in sorted(on_front, key=lambda i: -values[i, 0])]


def summarise(name: str, state: State, space: Sampler, depth: Depth) -> Summary:
    situation, goal = Situation(state, space), state.settings.main_goal
    runs = [as_run(state, run) for run in state.own()]
    analyses = {
        outcome: Analysis(int(results.is_own.sum()), directions(goal).get(outcome))
        for outcome, results in situation.results.items()
    }
    titles = {
        n: state.settings.titled(n)
        for n in [*analyses, *space.spec.variables, *space.spec.amounts, "cost"]
    }
    front = _pareto_front(runs, goal)
    summary = Summary(status(name, state), goal, space.spec, titles, runs, analyses, front)
    _validate(situation, analyses, depth)
    for outcome, analysis in analyses.items():
        analysis.trust = _trust(situation, outcome, analysis.one_step_ahead)
        analysis.blind_record = blind.blind_record(state, outcome)
        analysis.scatter = _scatter(state, situation, outcome)
        if len(situation.results[outcome]) >= FIRST:
            _interpret(state, situation, summary, outcome)
    return summary
