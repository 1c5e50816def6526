"""The whole analysis: test a method on the results, fit it to all of them, and predict."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.jobs import run_jobs
from campaign.plugin.output import progress
from campaign.plugin.tables import name_key
from campaign_tg.dataset import LEAST_PAIRS, Dataset, Idea
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.rows import Estimate, Fitted, Method, Rows
from campaign_tg.ensemble.validation import (
    OWN_WEIGHT,
    OWN_WEIGHT_WITH_PRIOR,
    Score,
    Validation,
    hold_out,
)
from campaign_tg.explanation import (
    Descriptor,
    Member,
    descriptors_by_loading,
    linked_descriptors,
    paper_members,
)
from campaign_tg.predictions import Prediction, answer, decline_non_pairs, decline_uncovered
from campaign_tg.prior.model import EpoxyTgPrior, paper_code

if TYPE_CHECKING:
    from campaign_tg.ensemble.paper import PaperEnsemble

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
    """Which method to run, and how to test it."""

    method: MethodName = "default"
    extra_schemes: tuple[str, ...] = ()
    """Tests to add to the usual ones: `folds.LEAVE_ONE_OUT`, `folds.HOLDOUT` or both."""
    repeats: int | None = None
    """How many random splits to test on. None is 5 where fits are quick, and otherwise 1."""
    seed: int = 0
    workers: int | None = None
    """Local processes. None is 1 for the default method, and every core for the paper's."""
    scheduler: str | None = None
    """The address of a Dask cluster to use instead."""


@dataclass(frozen=True)
class Analysis:
    """All that `analyze` found. With no results, the fields after `uses_prior` are empty."""

    dataset: Dataset
    ideas: list[Idea]
    predictions: list[Prediction]
    """One for each idea."""
    method: MethodName
    uses_prior: bool
    repeats: int = 0
    validations: dict[str, Validation] = field(default_factory=dict)
    """The held-out predictions of each test, by its name in `folds`."""
    members: list[Member] = field(default_factory=list)
    offsets_k: dict[str, float] = field(default_factory=dict)
    """How much higher each of the largest other sources reads than the one predicted for."""
    descriptors: list[Descriptor] = field(default_factory=list)
    papers_in_prior: int = 0
    """How many of the sources the prior was fitted to, if it is used."""
    descriptors_by_loading: dict[str, list[str]] = field(default_factory=dict)
    """For the paper's pipeline: the usable descriptors of each role, highest PCA loading first."""

    @cached_property
    def scores(self) -> dict[str, Score | None]:
        """The errors of each test; None for one that there are too few molecules to run."""
        return {scheme: validation.score() for scheme, validation in self.validations.items()}

    @cached_property
    def are_pairs(self) -> bool:
        """Whether all that was measured and asked is one resin with one hardener, at index 1."""
        return _are_pairs(self.dataset, self.ideas)

    @property
    def member_test(self) -> str:
        """The test that scores each of the paper's models alone: the 70/30 split, if it was run."""
        return schemes.HOLDOUT if schemes.HOLDOUT in self.validations else schemes.NEW_PAIR


def _are_pairs(dataset: Dataset, ideas: list[Idea]) -> bool:
    mixtures = [*(r.mixture for r in dataset.results), *(idea.mixture for idea in ideas)]
    return all(mixture.is_pair for mixture in mixtures if mixture)


def analyze(dataset: Dataset, ideas: list[Idea], plan: Plan) -> Analysis:
    """Test the method on the results, fit it to all of them, and predict the ideas.

    With no results, the built-in prior answers alone. An idea that cannot be predicted gets a
    reason in place of a Tg. Raises CampaignError if that leaves none.
    """
    is_paper = plan.method == "paper"
    # The default turns to its model of blends if one idea is a blend. The paper's pipeline cannot.
    as_pairs = dataset.mixture_count >= LEAST_PAIRS and _are_pairs(
        dataset, [] if is_paper else ideas
    )
    ideas = decline_non_pairs(ideas) if as_pairs else decline_uncovered(ideas, dataset.results)
    if ideas and all(idea.reason for idea in ideas):
        raise CampaignError(f"Nothing can be predicted. {ideas[0].reason}", place=ideas[0].place)
    prior, with_descriptors = EpoxyTgPrior(), as_pairs or is_paper
    asked = _asked_rows(ideas, dataset, with_descriptors)
    if asked and not dataset.results:
        found = prior.predict(asked.reactants, asked.equivalents)
        cases = np.full(len(asked), schemes.PRIOR_ALONE)
        predictions = answer(ideas, Estimate(found.mean, found.sd), Z_95, cases, np.empty(0))
        return Analysis(dataset, ideas, predictions, plan.method, uses_prior=True)

    shared_papers = len(set(prior.coefficients.papers) & set(map(paper_code, dataset.sources)))
    uses_prior = not (
        is_paper
        or (as_pairs and dataset.mixture_count >= PAIRS_WITHOUT_PRIOR)
        or shared_papers >= PAPERS_WITHOUT_PRIOR * len(prior.coefficients.papers)
    )
    method = _method(plan.method, prior if uses_prior else None)
    training, tg_c = _training_rows(dataset, with_descriptors)
    if not is_paper:
        # A worker would take longer to import torch than these fits do, and double the memory.
        repeats = QUICK_REPEATS if len(training) <= QUICK_RESULTS else 1
        plan = replace(plan, repeats=plan.repeats or repeats, workers=plan.workers or 1)
    cases, tests = _cases_and_tests(asked, training)
    weight = OWN_WEIGHT_WITH_PRIOR if uses_prior and not as_pairs else OWN_WEIGHT
    tried = _schemes_to_try(training, tests, plan)
    validations = _validate(method, training, tg_c, tried, plan, weight)
    with progress("Fitting to all results", 2) as advance:
        model = method(training, tg_c)
        factor_of = {scheme: each.interval_factor() for scheme, each in validations.items()}
        factors = np.array([factor_of[test] for test in tests])
        predictions = answer(ideas, model.predict(asked), factors, cases, tg_c) if asked else []
        advance(1)
        descriptors = linked_descriptors(training, tg_c, plan.seed) if with_descriptors else []
    analysis = Analysis(
        dataset,
        ideas,
        predictions,
        plan.method,
        uses_prior,
        repeats=plan.repeats or 1,
        validations=validations,
        members=[Member(name, share) for name, share in model.weights.items()],
        offsets_k=_offsets_k(model, training, dataset),
        descriptors=descriptors,
        papers_in_prior=shared_papers if uses_prior else 0,
    )
    if not is_paper:
        return analysis
    pipeline = cast("PaperEnsemble", model)
    return replace(
        analysis,
        members=paper_members(pipeline, validations[analysis.member_test]),
        descriptors_by_loading=descriptors_by_loading(pipeline),
    )


def _method(name: MethodName, prior: EpoxyTgPrior | None) -> Method:
    # Imported here, so that the prior alone waits for neither scikit-learn nor torch.
    if name == "paper":
        from campaign_tg.ensemble.paper import PaperEnsemble

        return PaperEnsemble
    from campaign_tg.ensemble.default import DefaultEnsemble

    return partial(DefaultEnsemble, prior=prior)


def _source_label(source: str, dataset: Dataset) -> str:
    """A source as the models know it: they predict for the one called ''."""
    return "" if source == dataset.source else f"source {source}"


def _training_rows(dataset: Dataset, with_descriptors: bool) -> tuple[Rows, np.ndarray]:
    """The results as rows, and their Tg in °C."""
    # Sorted, so that the order of a table's rows changes no number.
    results = sorted(dataset.results, key=lambda r: (r.mixture.key, r.source, r.tg_c))
    sources = [_source_label(result.source, dataset) for result in results]
    rows = Rows.of([r.mixture for r in results], sources, with_descriptors=with_descriptors)
    return rows, np.array([result.tg_c for result in results])


def _asked_rows(ideas: list[Idea], dataset: Dataset, with_descriptors: bool) -> Rows | None:
    """The ideas that can be answered. One that names a source of the results is on its scale."""
    labels = {name_key(each): _source_label(each, dataset) for each in dataset.sources if each}
    usual = ANOTHER_LAB if dataset.source is None else ""
    asked = [(idea.mixture, idea.source) for idea in ideas if idea.mixture and not idea.reason]
    if not asked:
        return None
    sources = [labels.get(name_key(source), usual) for _, source in asked]
    return Rows.of([mixture for mixture, _ in asked], sources, with_descriptors=with_descriptors)


def _cases_and_tests(asked: Rows | None, training: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each asked row's case, and the test that sizes its interval."""
    if asked is None:
        return np.array([]), np.array([])
    cases = schemes.case_of_rows(asked, training)
    tests = np.where(cases == schemes.MEASURED, schemes.NEW_PAIR, cases)
    if _has_many_sources(training):
        tests = np.where(np.isin(asked.sources, training.sources), tests, schemes.NEW_SOURCE)
    return cases, tests


def _has_many_sources(training: Rows) -> bool:
    return len(set(training.sources)) >= schemes.FOLDS


def _schemes_to_try(training: Rows, tests: np.ndarray, plan: Plan) -> list[str]:
    # Two new molecules take five times the folds, so that case is tried only when it is needed.
    tried = [case for case in schemes.CASES if case != schemes.NEW_BOTH or case in set(tests)]
    if _has_many_sources(training):
        tried.append(schemes.NEW_SOURCE)
    return [*tried, *plan.extra_schemes]


def _validate(
    method: Method, rows: Rows, tg_c: np.ndarray, tried: list[str], plan: Plan, own_weight: int
) -> dict[str, Validation]:
    """Refit the method on every fold of each scheme, and pool its held-out predictions."""
    jobs = []
    for scheme in tried:
        # Leaving one out has nothing random in it, so a repeat would give the same folds.
        repeats = 1 if scheme == schemes.LEAVE_ONE_OUT else plan.repeats or 1
        for repeat in range(repeats):
            rng = np.random.default_rng([plan.seed, repeat])
            jobs += [(scheme, fold) for fold in schemes.folds(rows, scheme, rng)]
    held_out = run_jobs(
        partial(hold_out, method, rows, tg_c),
        jobs,
        label="Testing on held-out results",
        workers=plan.workers,
        scheduler=plan.scheduler,
    )
    validations = {}
    for scheme in tried:
        of_scheme = [each for (name, _), each in zip(jobs, held_out, strict=True) if name == scheme]
        validations[scheme] = Validation(scheme, of_scheme, rows, tg_c, own_weight)
    return validations


def _offsets_k(model: Fitted, training: Rows, dataset: Dataset) -> dict[str, float]:
    """How much higher the largest other sources read, on average over their own mixtures."""

    def offset_k(source: str) -> float:
        theirs = training.take(np.flatnonzero(training.sources == _source_label(source, dataset)))
        ours = replace(theirs, sources=np.full(len(theirs), ""))
        return float(np.mean(model.predict(theirs).tg_c - model.predict(ours).tg_c))

    others = [source for source, _ in dataset.sources.most_common() if source != dataset.source]
    return {source: offset_k(source) for source in others[:OFFSETS_SHOWN]}
