"""Working out a summary, once."""

from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.domain import Goal, directions, windows
from campaign.errors import CampaignError
from campaign.jobs import run_jobs
from campaign.ledger import State
from campaign.models import BASELINE, PAPER_MODELS
from campaign.models.scales import Scale
from campaign.report.runs import Run, as_run
from campaign.report.status import status
from campaign.report.summary import (
    FEWEST_TO_JUDGE,
    Analysis,
    Bargain,
    Depth,
    Scatter,
    Summary,
    Trust,
)
from campaign.situation import Situation
from campaign.spaces.sampler import Sampler
from campaign.strategies.recommend import Recommender
from campaign.terminal import progress
from campaign.validation import blind, crossval, effects, findings, maps
from campaign.validation.outlook import outlook
from campaign.validation.replay import BRISK, CLOSE, FIRST, Pace, Replay, replay
from campaign.validation.scores import clearly_smaller

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

RECENT = 15
LISTED = 5
MOST_CLOSELY_REPLAYED = 3  # outcomes


def _job(situation_parts: tuple, job: tuple[str, str, int | Pace]) -> Any:
    space, results, repeats = situation_parts
    outcome, model, folds = job
    if isinstance(folds, Pace):
        return replay(model, space, results[outcome], folds)
    return crossval.cross_validate(model, space, results[outcome], folds, repeats)


def _validate(situation: Situation, summary: Summary, depth: Depth) -> None:
    analyses = summary.outcomes
    if depth.repeats < 1 or min(depth.folds, default=0) < 2:
        raise CampaignError("Cross-validation needs a repeat and two folds.", "Try --folds 5.")
    jobs: list[tuple[str, str, int | Pace]] = []
    for outcome, results in situation.results.items():
        chosen = PAPER_MODELS if depth.full else ("gp", "lasso")
        is_close = summary.is_detailed(outcome) or len(analyses) <= MOST_CLOSELY_REPLAYED
        pace = CLOSE if is_close else BRISK
        splits = depth.folds if depth.full and crossval.can_split(results) else ()
        tests: list[int | Pace] = [pace, *splits]
        names = dict.fromkeys([situation.settings.outcomes[outcome].model, *chosen, BASELINE])
        jobs += [(outcome, model, folds) for model in names for folds in tests]
    work = partial(_job, (situation.space, situation.results, depth.repeats))
    answers = run_jobs(
        work, jobs, label="Testing models", workers=depth.workers if depth.full else 1
    )
    for (outcome, model, folds), answer in zip(jobs, answers, strict=True):
        if isinstance(folds, Pace):
            analyses[outcome].one_step_ahead[model] = answer
        else:
            analyses[outcome].cross_validation.setdefault(model, []).append(answer)


def _trust(situation: Situation, outcome: str, replays: dict[str, Replay]) -> Trust | None:
    model = situation.settings.outcomes[outcome].model
    own, guess, results = replays[model], replays[BASELINE], situation.results[outcome]
    if own.n < FEWEST_TO_JUDGE:
        return None
    gp, doubted = situation.gp(outcome), [doubt.id for doubt in situation.doubts(outcome)]
    if doubted:  # a wrong value would spoil the mean for good, and so flatter the model
        guess = replay(BASELINE, situation.space, results[~np.isin(results.ids, doubted)])
    if len(judged := np.intersect1d(own.ids, guess.ids)) < FEWEST_TO_JUDGE:
        return None
    is_log = gp.scale.name == "log"

    def misses(steps: Replay, in_logs: bool) -> np.ndarray:
        ends = np.array([steps.predicted, steps.predicted - steps.errors])[
            :, np.isin(steps.ids, judged)
        ]
        return np.abs(np.subtract(*(gp.scale.latent(ends) if in_logs else ends)))

    count, noise = min(len(judged), max(RECENT, len(judged) // 2)), np.sqrt(2 / np.pi) * gp.noise_sd
    return Trust(
        model,
        clearly_smaller(misses(own, is_log), misses(guess, is_log)),
        float(max(misses(own, False)[-count:].mean(), gp.in_unit(noise))),
        count,
        float(np.exp(min(max(misses(own, True)[-count:].mean(), noise), 50))) if is_log else None,
    )


def _scatter(state: State, situation: Situation, outcome: str) -> Scatter:
    results = situation.results[outcome]
    gp = situation.gp(outcome) if len(results) >= FIRST and situation.has_gp(outcome) else None
    scale = gp.scale if gp else Scale()
    said = {run.id: run.results[outcome] for run in state.own(outcome)}
    several = {
        id: np.array(s.specimens) for id, s in said.items() if s.specimens[1:] and not s.sign
    }
    ranges = {id: np.ptp(scale.latent(specimens)) for id, specimens in several.items()}
    with_scatter = int((results.specimens[results.is_own] > 1).sum())
    usual = float(np.median([r for r in ranges.values() if r] or [0]))
    return Scatter(
        scale.change(scale.latent(results.y), results.specimen_variance(scale) ** 0.5)
        if with_scatter
        else None,
        with_scatter,
        [(id, float(np.ptp(several[id]))) for id, width in ranges.items() if width > 6 * usual],
        gp.in_unit(gp.noise_sd) if gp else None,
    )


def _cheapest(runs: list[Run], best: Run, outcome: str, gp: "GaussianProcess") -> list[Bargain]:
    def price(run: Run) -> float:
        return (run.cost if best.cost is not None else run.agent_cost) or 0.0

    values = gp.scale.latent(np.array([run.numbers[outcome] for run in [best, *runs]]))
    within = 0 if gp.is_rating else findings.beyond_noise(gp.noise_sd)
    as_good = compress(runs, np.abs(values[1:] - values[0]) <= within)
    priced = sorted((run for run in as_good if 0 < price(run) <= price(best)), key=price)
    return [Bargain(run, 1 - price(run) / price(best)) for run in priced[:LISTED]]


def _interpret(state: State, situation: Situation, summary: Summary, outcome: str) -> None:
    space, results, analysis = (
        situation.space,
        situation.results[outcome],
        summary.outcomes[outcome],
    )
    gp, own = situation.gp(outcome), results[results.is_own]
    analysis.lasso = effects.lasso_equation(space, gp)
    analysis.effect_sizes = effects.effects(space, gp)
    analysis.suspects, analysis.scale = gp.doubts if analysis.count >= FIRST else [], gp.scale.name
    analysis.closing_check = blind.closing_check(state, situation, outcome)
    if len(space.blends) == 1 and not gp.is_rating:
        analysis.synergy = findings.synergies(space.blends[0], own, gp)
    if analysis.trust and analysis.direction and np.ptp(results.y):
        ways = ("max", "min") if analysis.direction == "extremes" else (analysis.direction,)
        analysis.outlook = [outlook(situation, outcome, way, summary.aims) for way in ways]
    best = summary.trusted.best.get(outcome)
    centre = space.rows([best.inputs])[0] if best else results.rows[0]
    centre = space.unobserved(space.within_bounds(centre[None]))[0]
    analysis.pair_map = maps.pair_map(space, situation.model(outcome), own, centre)
    if best and summary.is_detailed(outcome):
        influence = {effect.input: abs(effect.mean) for effect in analysis.effect_sizes}
        analysis.slices = maps.slices_around(space, situation.model(outcome), centre, influence)
    runs = [
        r
        for r in summary.runs
        if outcome in r.numbers and r.is_allowed and r.within(windows(summary.aims))
    ]
    if outcome in windows(summary.aims) and not analysis.direction:
        priced = sorted((run for run in runs if run.cost), key=lambda run: run.cost or 0)
        analysis.cheapest = [Bargain(run, None) for run in priced[:LISTED]]
    if best and analysis.direction:
        leader = next(run for run in summary.runs if run.id == best.id)
        analysis.cheapest = _cheapest(runs, leader, outcome, gp)


def _pareto_front(runs: list[Run], goal: Goal) -> list[Run]:
    signs = {name: 1 if way == "max" else -1 for name, way in directions(goal).items()}
    complete = [
        r
        for r in runs
        if r.is_allowed and None not in map(r.value, signs) and r.within(windows(goal))
    ]
    if len(signs) < 2 or not complete:
        return []
    values = np.array([list(map(run.value, signs)) for run in complete]) * list(signs.values())
    on_front = np.flatnonzero(findings.pareto_front(values))
    return [complete[i] for i in sorted(on_front, key=lambda i: -values[i, 0])]


def summarise(name: str, state: State, space: Sampler, depth: Depth) -> Summary:
    situation, goal = Situation(state, space), state.settings.main_goal
    runs = [as_run(state, run) for run in state.own()]
    analyses = {
        outcome: Analysis(
            int(results.is_own.sum()),
            directions(goal).get(outcome),
            unmeasurable=len(situation.unmeasurable[outcome]),
        )
        for outcome, results in situation.results.items()
    }
    titles = {
        n: state.settings.titled(n)
        for n in [*analyses, *space.spec.variables, *space.spec.amounts, "cost"]
    }
    doubted = set()
    with progress("Fitting models", len(analyses)) as advance:
        for outcome in analyses:
            doubted |= {(outcome, doubt.id) for doubt in situation.doubts(outcome)}
            advance(1)
    trusted = [run for run in runs if not any((outcome, run.id) in doubted for outcome in goal)]
    can_advise = goal and runs and all(situation.has_gp(name) for name in goal if name != "cost")
    summary = Summary(
        status=(now := status(name, state, runs)),
        trusted=status(name, state, runs, doubted) if doubted else now,
        aims=goal,
        space=space.spec,
        titles=titles,
        runs=runs,
        outcomes=analyses,
        pareto_front=_pareto_front(trusted, goal),
        recommendation=Recommender(situation, goal).recommendations(1)[0] if can_advise else None,
        declared=dict(state.settings.outcomes),
        is_full=depth.full,
    )
    _validate(situation, summary, depth)
    with progress("Reading the models", len(analyses)) as advance:
        for outcome, analysis in analyses.items():
            analysis.trust = _trust(situation, outcome, analysis.one_step_ahead)
            analysis.borrowed = situation.loans(outcome)
            analysis.blind_record = blind.blind_record(state, outcome)
            analysis.scatter = _scatter(state, situation, outcome)
            if len(situation.results[outcome]) >= FIRST and situation.has_gp(outcome):
                _interpret(state, situation, summary, outcome)
            advance(1)
    return summary
