"""From results to a validated model and its predictions."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from typing import Any, Literal

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.jobs import run_jobs
from campaign.plugin.output import progress
from campaign.plugin.tables import name_key
from campaign_tg.dataset import LEAST_PAIRS, Dataset, Idea
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.paper import PaperEnsemble
from campaign_tg.ensemble.ranking import rank_descriptors
from campaign_tg.ensemble.rows import Estimate, Fitted, Method, Rows
from campaign_tg.ensemble.validation import (
    OWN_WEIGHT,
    OWN_WEIGHT_WITH_PRIOR,
    Score,
    Validation,
    hold_out,
)
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.mixture import ROLES
from campaign_tg.predictions import Prediction, only_covered, only_pairs, unanswered
from campaign_tg.prior.model import EpoxyTgPrior, paper_code

MethodName = Literal["default", "paper"]
# Up to this many results a default fit is so quick that validation is repeated.
QUICK_RESULTS = 300
QUICK_REPEATS = 5
# From this many different pairs on, the built-in prior adds nothing to their own models.
PAIRS_WITHOUT_PRIOR = 50
# A table with this share of the prior's own papers would be counted twice, so it stands alone.
PAPERS_WITHOUT_PRIOR = 0.4
Z_95 = 1.96
ANOTHER_LAB = "\n"  # no source has this name
OFFSETS_SHOWN = 12


@dataclass(frozen=True)
class Plan:
    method: MethodName = "default"
    extra_schemes: tuple[str, ...] = ()
    repeats: int | None = None
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Member:
    model: str
    weight: float
    screened_mae: float | None = None
    tuned_mae: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    screened_r2: float | None = None
    tuned_r2: float | None = None
    held_out_mae: float | None = None
    held_out_r2: float | None = None


@dataclass(frozen=True)
class Descriptor:
    molecule: str
    name: str
    meaning: str
    k_per_sd: float
    selected: float


@dataclass(frozen=True)
class Analysis:
    """With no results, it has predictions and nothing else."""

    dataset: Dataset
    ideas: list[Idea]
    predictions: list[Prediction]
    """One for each idea."""
    method: MethodName
    uses_prior: bool
    repeats: int = 0
    validations: dict[str, Validation] = field(default_factory=dict)
    members: list[Member] = field(default_factory=list)
    offsets_k: dict[str, float] = field(default_factory=dict)
    descriptors: list[Descriptor] = field(default_factory=list)
    papers_in_prior: int = 0
    """How many of the sources the prior was fitted to, if it is used."""
    descriptors_by_loading: dict[str, list[str]] = field(default_factory=dict)
    """For the paper's pipeline: the usable descriptors of each role, highest PCA loading first."""

    @cached_property
    def scores(self) -> dict[str, Score | None]:
        return {scheme: validation.score() for scheme, validation in self.validations.items()}

    @cached_property
    def are_pairs(self) -> bool:
        """Whether all that was measured and asked is one resin with one hardener, at index 1."""
        return _are_pairs(self.dataset, self.ideas)


def _are_pairs(dataset: Dataset, ideas: list[Idea]) -> bool:
    mixtures = [*(r.mixture for r in dataset.results), *(idea.mixture for idea in ideas)]
    return all(mixture.is_pair for mixture in mixtures if mixture)


def analyze(dataset: Dataset, ideas: list[Idea], plan: Plan) -> Analysis:
    """Test the method on the results, fit it to all of them, and answer the ideas."""
    is_paper = plan.method == "paper"
    by_pairs = dataset.mixture_count >= LEAST_PAIRS and _are_pairs(
        dataset, [] if is_paper else ideas
    )
    ideas = only_pairs(ideas) if by_pairs else only_covered(ideas, dataset.results)
    if ideas and all(idea.reason for idea in ideas):
        raise CampaignError(f"Nothing can be predicted. {ideas[0].reason}", place=ideas[0].place)
    prior, describe = EpoxyTgPrior(), by_pairs or is_paper
    wanted = _wanted(ideas, dataset, describe)
    if wanted and not dataset.results:
        found = prior.predict(wanted.reactants, wanted.equivalents)
        cases = np.full(len(wanted), schemes.PRIOR_ALONE)
        predictions = _answers(ideas, Estimate(found.mean, found.sd), Z_95, cases, np.empty(0))
        return Analysis(dataset, ideas, predictions, plan.method, uses_prior=True)

    shared_papers = len(set(prior.coefficients.papers) & set(map(paper_code, dataset.sources)))
    uses_prior = not (
        is_paper
        or (by_pairs and dataset.mixture_count >= PAIRS_WITHOUT_PRIOR)
        or shared_papers >= PAPERS_WITHOUT_PRIOR * len(prior.coefficients.papers)
    )
    method = PaperEnsemble if is_paper else _default_method(prior if uses_prior else None)
    training, tg_c = _training(dataset, describe)
    if not is_paper:
        # A worker would take longer to import torch than these fits do, and double the memory.
        repeats = QUICK_REPEATS if len(training) <= QUICK_RESULTS else 1
        plan = replace(plan, repeats=plan.repeats or repeats, workers=plan.workers or 1)
    cases, tests = _cases(wanted, training)
    weight = OWN_WEIGHT_WITH_PRIOR if uses_prior and not by_pairs else OWN_WEIGHT
    validations = _validate(method, training, tg_c, _schemes(training, tests, plan), plan, weight)
    with progress("Fitting to all results", 2) as advance:
        model = method(training, tg_c)
        factor_of = {scheme: each.interval_factor() for scheme, each in validations.items()}
        factors = np.array([factor_of[test] for test in tests])
        predictions = _answers(ideas, model.predict(wanted), factors, cases, tg_c) if wanted else []
        advance(1)
        descriptors = _descriptors(training, tg_c, plan.seed) if describe else []
    return Analysis(
        dataset,
        ideas,
        predictions,
        plan.method,
        uses_prior,
        plan.repeats or 1,
        validations,
        _members(model, validations[member_test(validations)]),
        _offsets_k(model, training, dataset),
        descriptors,
        shared_papers if uses_prior else 0,
        _descriptors_by_loading(model),
    )


def _default_method(prior: EpoxyTgPrior | None) -> Method:
    # Imported here, so that the prior alone does not wait for torch.
    from campaign_tg.ensemble.default import DefaultEnsemble

    return partial(DefaultEnsemble, prior=prior)


def _label(source: str, dataset: Dataset) -> str:
    """A source as the models know it: they predict for the one called ''."""
    return "" if source == dataset.source else f"source {source}"


def _training(dataset: Dataset, describe: bool) -> tuple[Rows, np.ndarray]:
    # Sorted, so that the order of a table's rows changes no number.
    results = sorted(dataset.results, key=lambda r: (r.mixture.key, r.source, r.tg_c))
    sources = [_label(result.source, dataset) for result in results]
    rows = Rows.of([result.mixture for result in results], sources, describe=describe)
    return rows, np.array([result.tg_c for result in results])


def _wanted(ideas: list[Idea], dataset: Dataset, describe: bool) -> Rows | None:
    """The ideas that can be answered. One that names a source of the results is on its scale."""
    labels = {name_key(source): _label(source, dataset) for source in dataset.sources if source}
    usual = ANOTHER_LAB if dataset.source is None else ""
    asked = [(idea.mixture, idea.source) for idea in ideas if idea.mixture and not idea.reason]
    if not asked:
        return None
    sources = [labels.get(name_key(source), usual) for _, source in asked]
    return Rows.of([mixture for mixture, _ in asked], sources, describe=describe)


def _cases(wanted: Rows | None, training: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each wanted row's case, and the test that sizes its interval."""
    if wanted is None:
        return np.array([]), np.array([])
    cases = schemes.case_of_rows(wanted, training)
    tests = np.where(cases == schemes.MEASURED, schemes.NEW_PAIR, cases)
    if _has_many_sources(training):
        tests = np.where(np.isin(wanted.sources, training.sources), tests, schemes.NEW_SOURCE)
    return cases, tests


def _has_many_sources(training: Rows) -> bool:
    return len(set(training.sources)) >= schemes.FOLDS


def _schemes(training: Rows, tests: np.ndarray, plan: Plan) -> list[str]:
    # Two new molecules take five times the folds, so that case is tried only when it is needed.
    tried = [case for case in schemes.CASES if case != schemes.NEW_BOTH or case in set(tests)]
    if _has_many_sources(training):
        tried.append(schemes.NEW_SOURCE)
    return [*tried, *plan.extra_schemes]


def _validate(
    method: Method, rows: Rows, tg_c: np.ndarray, tried: list[str], plan: Plan, own_weight: int
) -> dict[str, Validation]:
    jobs = [
        (scheme, fold)
        for scheme in tried
        for repeat in range(1 if scheme == schemes.LEAVE_ONE_OUT else plan.repeats or 1)
        for fold in schemes.folds(rows, scheme, np.random.default_rng([plan.seed, repeat]))
    ]
    held_out = run_jobs(
        partial(hold_out, method, rows, tg_c),
        jobs,
        label="Testing on held-out results",
        workers=plan.workers,
        scheduler=plan.scheduler,
    )
    done = list(zip(jobs, held_out, strict=True))
    return {
        scheme: Validation(
            scheme, [each for job, each in done if job[0] == scheme], rows, tg_c, own_weight
        )
        for scheme in tried
    }


def _answers(
    ideas: list[Idea],
    estimate: Estimate,
    factors: np.ndarray | float,
    cases: np.ndarray,
    measured_c: np.ndarray,
) -> list[Prediction]:
    """The estimate's rows are the ideas that have no reason. `factors` are in its sd."""
    lowest_c, highest_c = (measured_c.min(), measured_c.max()) if len(measured_c) else (-inf, inf)
    predictions = list(map(unanswered, ideas))
    answered = [row for row, idea in enumerate(ideas) if not idea.reason]
    for row, case, tg_c, half_k in zip(
        answered, cases, estimate.tg_c, factors * estimate.sd_k, strict=True
    ):
        predictions[row] = replace(
            predictions[row],
            tg_c=round(float(tg_c), 2),
            low=round(float(tg_c - half_k), 2),
            high=round(float(tg_c + half_k), 2),
            case=str(case),
            outside_range=not lowest_c <= tg_c <= highest_c,
        )
    return predictions


def member_test(validations: dict[str, Validation]) -> str:
    """Name the test that scores each of the paper's models alone: its 70/30 split, if run."""
    return schemes.HOLDOUT if schemes.HOLDOUT in validations else schemes.NEW_PAIR


def _members(model: Fitted, validation: Validation) -> list[Member]:
    if not isinstance(model, PaperEnsemble):
        return [Member(name, weight) for name, weight in model.weights.items()]
    tuned = {trial.model: trial for trial in model.tuned}
    members = []
    for trial in model.screened:
        mae_k, r2 = validation.member_score(trial.model)
        member = Member(
            trial.model,
            weight=model.weights.get(trial.model, 0.0),
            screened_mae=trial.mae_k,
            screened_r2=trial.r2,
            held_out_mae=mae_k,
            held_out_r2=r2,
        )
        if best := tuned.get(trial.model):
            member = replace(member, tuned_mae=best.mae_k, tuned_r2=best.r2, settings=best.settings)
        members.append(member)
    return members


def _descriptors_by_loading(model: Fitted) -> dict[str, list[str]]:
    if not isinstance(model, PaperEnsemble):
        return {}
    names = list(MordredFeaturizer().descriptor_meanings())
    return {
        role: [names[column] for column in columns]
        for role, columns in zip(ROLES, model.selection.columns(), strict=True)
    }


def _offsets_k(model: Fitted, training: Rows, dataset: Dataset) -> dict[str, float]:
    """How much higher the largest other sources read, on average over their own mixtures."""

    def offset_k(label: str) -> float:
        theirs = training.take(np.flatnonzero(training.sources == label))
        ours = replace(theirs, sources=np.full(len(theirs), ""))
        return float(np.mean(model.predict(theirs).tg_c - model.predict(ours).tg_c))

    others = [source for source, _ in dataset.sources.most_common() if source != dataset.source]
    return {source: offset_k(_label(source, dataset)) for source in others[:OFFSETS_SHOWN]}


def _descriptors(training: Rows, tg_c: np.ndarray, seed: int) -> list[Descriptor]:
    meanings = list(MordredFeaturizer().descriptor_meanings().items())
    return [
        Descriptor(each.role, *meanings[each.column], each.k_per_sd, each.selected)
        for each in rank_descriptors(training, tg_c, np.random.default_rng(seed))
    ]
