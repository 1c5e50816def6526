"""Fitting and testing the models, to work out all that a report says."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.domain import Goal, directions, windows
from campaign.errors import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.jobs import run_jobs
from campaign.ledger import State
from campaign.models import BASELINE, Results
from campaign.models.scales import Scale
from campaign.remedies import Message, Remedy
from campaign.report.advice import Advice, advise
from campaign.report.axis import Axis
from campaign.report.grounds import disagreements
from campaign.report.judgement import Judge
from campaign.report.runs import Run
from campaign.report.status import judged_status
from campaign.report.summary import (
    FEWEST_TO_JUDGE,
    Analysis,
    Bargain,
    Depth,
    Scatter,
    Summary,
    Trust,
)
from campaign.spaces.conflicts import Unreachable
from campaign.spaces.sampler import Sampler
from campaign.strategies.limits import Limits
from campaign.terminal import progress
from campaign.validation import blind, crossval, effects, lasso, maps, pareto, synergy
from campaign.validation.outlook import chance_of_gain, exact_aims, outlooks
from campaign.validation.replay import (
    FINE_SCHEDULE,
    FIRST_FIT_RESULTS,
    RefitSchedule,
    Replay,
    replay,
)
from campaign.validation.scores import clearly_smaller

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

FEWEST_RECENT = 15  # predictions, over which the expected error is averaged
MOST_BARGAINS = 5
WIDE_SPECIMENS = 6  # times the usual range of a run's specimens
CLOSE_GROWTH, COARSE_GROWTH, GROWTH_WITH_A_LAW = 1.25, 2, 4  # of the results, between two fits
MOST_REPLAYED, FEW_REPLAYED = 200, 30  # formulations, in a short report; for one limit of many


def _test_model(
    space: Sampler,
    results: Mapping[str, Results],
    repeats: int,
    job: tuple[str, str, int | RefitSchedule],
) -> Any:
    """Replay a model if the job ends in a schedule, or cross-validate it with that many folds."""
    outcome, model, test = job
    if isinstance(test, RefitSchedule):
        return replay(model, space, results[outcome], test)
    return crossval.cross_validate(model, space, results[outcome], test, repeats)


def _schedule(fitted: FittedCampaign, summary: Summary, outcome: str) -> RefitSchedule:
    """A short report refits seldom, and least for a law, whose figures are learnt between fits."""
    if summary.depth.full:
        return FINE_SCHEDULE
    growth = CLOSE_GROWTH if outcome in summary.in_sentences else COARSE_GROWTH
    if not fitted.has_law(outcome):
        return RefitSchedule(0, growth, MOST_REPLAYED)
    latest = MOST_REPLAYED if summary.in_sentences else FEW_REPLAYED
    return RefitSchedule(0, GROWTH_WITH_A_LAW, latest)


def _validate(fitted: FittedCampaign, summary: Summary) -> None:
    """Fill in each outcome's one-step-ahead replays and, in a full report, cross-validation."""
    analyses, depth = summary.outcomes, summary.depth
    if depth.repeats < 1 or min(depth.folds, default=0) < 2:
        raise CampaignError(
            "Cross-validation needs a repeat and two folds.", Message(Remedy("folds", "5"), ".")
        )
    jobs: list[tuple[str, str, int | RefitSchedule]] = []
    for outcome, results in fitted.results.items():
        chosen = depth.all_models if depth.full else ("gp",)
        splits = depth.folds if depth.full and crossval.can_split(fitted.space, results) else ()
        tests: list[int | RefitSchedule] = [_schedule(fitted, summary, outcome), *splits]
        names = dict.fromkeys([fitted.settings.outcomes[outcome].model, *chosen, BASELINE])
        jobs += [(outcome, model, folds) for model in names for folds in tests]
    work = partial(_test_model, fitted.space, fitted.results, depth.repeats)
    answers = run_jobs(
        work, jobs, label="Testing models", workers=depth.workers if depth.full else 1
    )
    for (outcome, model, folds), answer in zip(jobs, answers, strict=True):
        if isinstance(folds, RefitSchedule):
            analyses[outcome].one_step_ahead[model] = answer
        else:
            analyses[outcome].cross_validation.setdefault(model, []).append(answer)


def _trust(fitted: FittedCampaign, outcome: str, replays: dict[str, Replay]) -> Trust | None:
    """Judge an outcome's model against guessing the mean; None if it has predicted too little."""
    model = fitted.settings.outcomes[outcome].model
    own, guess, results = replays[model], replays[BASELINE], fitted.results[outcome]
    if own.n < FEWEST_TO_JUDGE:
        return None
    gp, doubted = fitted.gp(outcome), [doubt.id for doubt in fitted.doubts(outcome)]
    if doubted:  # a wrong value would spoil the mean for good, and so flatter the model
        guess = replay(BASELINE, fitted.space, results[~np.isin(results.ids, doubted)])
    if len(judged := np.intersect1d(own.ids, guess.ids)) < FEWEST_TO_JUDGE:
        return None
    is_log = gp.scale.name == "log"

    def misses(steps: Replay, in_logs: bool) -> np.ndarray:
        is_judged = np.isin(steps.ids, judged)
        predicted = steps.predicted[is_judged]
        measured = predicted - steps.errors[is_judged]
        if in_logs:
            return np.abs(gp.scale.latent(predicted) - gp.scale.latent(measured))
        return np.abs(predicted - measured)

    recent = min(len(judged), max(FEWEST_RECENT, len(judged) // 2))
    noise_miss = np.sqrt(2 / np.pi) * gp.noise_sd  # the mean of a normal error's size
    factor = None
    if is_log:
        log_miss = max(misses(own, in_logs=True)[-recent:].mean(), noise_miss)
        factor = float(np.exp(min(log_miss, 50)))
    recent_miss = misses(own, in_logs=False)[-recent:].mean()
    return Trust(
        model,
        beats_mean=clearly_smaller(misses(own, is_log), misses(guess, is_log)),
        expected_error=float(max(recent_miss, gp.in_unit(noise_miss))),
        over_last=recent,
        expected_factor=factor,
    )


def _scatter(state: State, fitted: FittedCampaign, outcome: str) -> Scatter:
    results = fitted.results[outcome]
    gp = (
        fitted.gp(outcome) if len(results) >= FIRST_FIT_RESULTS and fitted.has_gp(outcome) else None
    )
    scale = gp.scale if gp else Scale()
    observations = {run.id: run.results[outcome] for run in state.own_measured(outcome)}
    several = {
        id: np.array(s.specimens)
        for id, s in observations.items()
        if s.specimens[1:] and not s.sign
    }
    ranges = {id: np.ptp(scale.latent(specimens)) for id, specimens in several.items()}
    with_scatter = int((results.specimens[results.is_own] > 1).sum())
    usual = float(np.median([r for r in ranges.values() if r] or [0]))
    specimen_sd = None
    if with_scatter:
        specimen_sd = scale.change(scale.latent(results.y), results.specimen_variance(scale) ** 0.5)
    too_wide = [id for id, width in ranges.items() if width > WIDE_SPECIMENS * usual]
    return Scatter(
        specimen_sd,
        runs_with_specimens=with_scatter,
        widest=[(id, float(np.ptp(several[id]))) for id in too_wide],
        noise_sd=gp.in_unit(gp.noise_sd) if gp else None,
    )


def _cheapest_as_good(
    runs: list[Run], best: Run, outcome: str, direction: str, gp: "GaussianProcess"
) -> list[Bargain]:
    """List the runs that cost no more than the best and are known to be as good, within noise."""

    def price(run: Run) -> float:
        return (run.cost if best.cost is not None else run.agent_cost) or 0.0

    # A best of '>240' may lie far beyond 240, so a run just short of 240 is not near it.
    is_exact = not (gp.is_rating or best.limit_sign(outcome))
    margin = synergy.repeatability_limit(gp.noise_sd) if is_exact else 0
    worse = ">" if direction == "min" else "<"
    values = gp.scale.latent(np.array([run.numbers[outcome] for run in [best, *runs]]))
    as_good = [
        run
        for run, value in zip(runs, values[1:], strict=True)
        if abs(value - values[0]) <= margin and (run is best or run.limit_sign(outcome) != worse)
    ]
    priced = sorted((run for run in as_good if 0 < price(run) <= price(best)), key=price)
    return [Bargain(run, 1 - price(run) / price(best)) for run in priced[:MOST_BARGAINS]]


def _bargains(summary: Summary, outcome: str, gp: "GaussianProcess") -> list[Bargain]:
    limits, direction = windows(summary.aims), summary.outcomes[outcome].direction
    if not (direction and (best := summary.status.best.get(outcome))):
        return []
    runs = [r for r in summary.runs if outcome in r.numbers and r.is_allowed and r.meets(limits)]
    leader = next(run for run in summary.runs if run.id == best.id)
    return _cheapest_as_good(runs, leader, outcome, direction, gp)


def _judge(fitted: FittedCampaign, summary: Summary, outcome: str) -> None:
    """Fill in what the first page needs of an outcome's model: its doubts and the outlook."""
    analysis, gp = summary.outcomes[outcome], fitted.gp(outcome)
    analysis.scale = gp.scale.name
    if analysis.count >= FIRST_FIT_RESULTS:
        analysis.suspects = gp.doubts
    if analysis.trust and analysis.direction and np.ptp(fitted.results[outcome].y):
        analysis.outlook = outlooks(fitted, outcome, summary.aims)


def _interpret(fitted: FittedCampaign, summary: Summary, outcome: str) -> None:
    """Fill in what an outcome's fitted model shows: effects, maps and bargains."""
    space, results = fitted.space, fitted.results[outcome]
    analysis, model = summary.outcomes[outcome], fitted.model(outcome)
    gp, own = fitted.gp(outcome), results[results.is_own]
    if summary.depth.full:
        analysis.lasso = lasso.lasso_equation(space, gp)
    analysis.effect_sizes = effects.effects(gp, Axis.of(summary, outcome).wanted)
    if len(space.blends) == 1 and not gp.is_rating:
        analysis.synergy = synergy.synergies(space.blends[0], own, gp)
    best = summary.status.best_run or summary.status.best.get(outcome)
    centre = space.rows([best.inputs])[0] if best else results.rows[0]
    centre = space.unobserved(space.within_bounds(centre[None]))[0]
    analysis.pair_map = maps.pair_map(space, model, own, centre)
    if best and summary.is_detailed(outcome):
        by_size = sorted(analysis.effect_sizes, key=lambda effect: abs(effect.mean))
        influence = {each.input: abs(each.mean) for each in by_size}  # the larger of two stands
        limits = Limits(fitted, windows(fitted.predictable(summary.aims)))
        analysis.slices = maps.slices_around(space, model, limits, centre, influence)
    analysis.cheapest = _bargains(summary, outcome, gp)


def _pareto_front(judge: Judge, goal: Goal) -> list[Run]:
    """List the allowed runs within the limits that no other beats on every aim."""
    signs = {name: 1 if way == "max" else -1 for name, way in directions(goal).items()}
    complete = [
        r
        for r in judge.runs
        if r.is_allowed and all(judge.has(r, name) for name in goal) and r.meets(windows(goal))
    ]
    if len(signs) < 2 or not complete:
        return []
    values = np.array([list(map(run.value, signs)) for run in complete]) * list(signs.values())
    on_front = np.flatnonzero(pareto.pareto_front(values))
    return [complete[i] for i in sorted(on_front, key=lambda i: -values[i, 0])]


def _advice(judge: Judge, fitted: FittedCampaign) -> Advice | None:
    try:
        return advise(judge, fitted, most=1)
    except Unreachable:  # the results are still worth a report
        return None


def summarise(name: str, state: State, fitted: FittedCampaign, depth: Depth) -> Summary:
    """Fit and test every outcome's model, and gather the report of the campaign `name`.

    This is the slow part of a report, and shows its progress. A `depth` with no repeat or under two
    folds raises CampaignError.
    """
    space, goal = fitted.space, state.settings.main_goal
    runs = (judge := Judge(state)).runs
    analyses = {
        outcome: Analysis(
            int(results.is_own.sum()),
            directions(goal).get(outcome),
            unmeasurable=len(fitted.unmeasurable[outcome]),
        )
        for outcome, results in fitted.results.items()
    }
    with progress("Fitting models", len(analyses)) as advance:
        for outcome in analyses:
            fitted.doubts(outcome)
            advance(1)
    unpredicted = fitted.outcomes_without_model(goal)
    modelled = state.settings.modelled(goal)
    can_advise = unpredicted != modelled if modelled else goal and runs
    summary = Summary(
        status=judged_status(name, judge),
        settings=state.settings,
        depth=depth,
        runs=runs,
        outcomes=analyses,
        pareto_front=_pareto_front(judge, goal),
        advice=_advice(judge, fitted) if can_advise else None,
        unpredicted=unpredicted,
    )
    _validate(fitted, summary)
    with progress("Reading the models", len(analyses)) as advance:
        for outcome, analysis in analyses.items():
            analysis.trust = _trust(fitted, outcome, analysis.one_step_ahead)
            analysis.borrowed = fitted.source_weights(outcome)
            for basis in fitted.rests_on(outcome, space.probe_rows, together=True):
                analysis.rests_on, analysis.disagreements = basis, disagreements(fitted.gp(outcome))
            analysis.blind_record = blind.blind_record(state, fitted, outcome)
            analysis.scatter = _scatter(state, fitted, outcome)
            if len(fitted.results[outcome]) >= FIRST_FIT_RESULTS and fitted.has_gp(outcome):
                _judge(fitted, summary, outcome)
                if not depth.first_page:
                    _interpret(fitted, summary, outcome)
                if depth.full:
                    compared = depth.all_models
                    analysis.closing_check = blind.closing_check(state, fitted, outcome, compared)
            advance(1)
    if len(directions(goal)) > 1 and any(each.outlook for each in analyses.values()):
        return replace(summary, trade_off_chance=chance_of_gain(fitted, goal))
    exact = exact_aims(fitted, goal)
    if exact and runs and all(analyses[n].trust for n in state.settings.modelled(windows(goal))):
        return replace(summary, exact_outlook={n: outlooks(fitted, n, goal) for n in exact})
    return summary
