"""From results to a validated model and its predictions."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from campaign.plugin.jobs import run_jobs
from campaign.plugin.output import progress
from campaign_tg.dataset import Dataset, Pair
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.pairs import Fitted, Method, Pairs
from campaign_tg.ensemble.paper import PaperEnsemble
from campaign_tg.ensemble.ranking import rank_descriptors
from campaign_tg.ensemble.validation import Score, Validation, hold_out
from campaign_tg.featurizer import MordredFeaturizer

MethodName = Literal["default", "paper"]
METHODS: dict[str, Method] = {"default": DefaultEnsemble, "paper": PaperEnsemble}
# Up to this many results a default fit is quicker than starting a worker, so it is also repeated.
QUICK_RESULTS = 300
QUICK_REPEATS = 5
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
class Prediction:
    resin: str
    hardener: str
    tg_c: float
    low: float
    high: float
    case: str
    outside_range: bool
    """Whether it is above or below every measured Tg."""
    resin_smiles: str
    hardener_smiles: str


@dataclass(frozen=True)
class Member:
    model: str
    weight: float
    screened_mae: float | None = None
    tuned_mae: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Descriptor:
    molecule: str
    name: str
    meaning: str
    k_per_sd: float
    selected: float


@dataclass(frozen=True)
class Analysis:
    dataset: Dataset
    asked: list[Pair]
    method: MethodName
    repeats: int
    validations: dict[str, Validation]
    scores: dict[str, Score | None]
    predictions: list[Prediction]
    members: list[Member]
    offsets_k: dict[str, float]
    descriptors: list[Descriptor]


def analyze(dataset: Dataset, asked: list[Pair], plan: Plan) -> Analysis:
    training, tg_c = _training(dataset)
    wanted = Pairs.of(
        [resin.identity for resin, _ in asked],
        [hardener.identity for _, hardener in asked],
        [ANOTHER_LAB if dataset.source is None else ""] * len(asked),
    )
    cases = schemes.case_of_rows(wanted, training) if asked else np.array([], dtype=str)
    if plan.method == "default" and len(training) <= QUICK_RESULTS:
        plan = replace(plan, repeats=plan.repeats or QUICK_REPEATS, workers=plan.workers or 1)
    # Two new molecules take five times the folds, so that case is tried only when it is asked.
    tried = [case for case in schemes.CASES if case != schemes.NEW_BOTH or case in cases]
    validations = _validate(training, tg_c, [*tried, *plan.extra_schemes], plan)
    with progress("Fitting to all results", 2) as advance:
        model = METHODS[plan.method](training, tg_c)
        predictions = _predict(model, asked, wanted, cases, validations, tg_c) if asked else []
        advance(1)
        descriptors = _descriptors(training, tg_c, plan.seed)
    return Analysis(
        dataset,
        asked,
        plan.method,
        plan.repeats or 1,
        validations,
        {scheme: validation.score() for scheme, validation in validations.items()},
        predictions,
        _members(model),
        _offsets_k(model, training, dataset),
        descriptors,
    )


def _label(source: str, dataset: Dataset) -> str:
    """A source as the models know it: they predict for the one called ''."""
    return "" if source == dataset.source else f"source {source}"


def _training(dataset: Dataset) -> tuple[Pairs, np.ndarray]:
    # Sorted, so that the order of a table's rows changes no number.
    results = sorted(dataset.results, key=lambda r: (r.resin, r.hardener, r.source, r.tg_c))
    pairs = Pairs.of(
        [result.resin for result in results],
        [result.hardener for result in results],
        [_label(result.source, dataset) for result in results],
    )
    return pairs, np.array([result.tg_c for result in results])


def _validate(
    pairs: Pairs, tg_c: np.ndarray, tried: list[str], plan: Plan
) -> dict[str, Validation]:
    jobs = [
        (scheme, fold)
        for scheme in tried
        for repeat in range(1 if scheme == schemes.LEAVE_ONE_OUT else plan.repeats or 1)
        for fold in schemes.folds(pairs, scheme, np.random.default_rng([plan.seed, repeat]))
    ]
    held_out = run_jobs(
        partial(hold_out, METHODS[plan.method], pairs, tg_c),
        jobs,
        label="Testing on held-out pairs",
        workers=plan.workers,
        scheduler=plan.scheduler,
    )
    done = list(zip(jobs, held_out, strict=True))
    return {
        scheme: Validation(scheme, [each for job, each in done if job[0] == scheme], pairs, tg_c)
        for scheme in tried
    }


def _predict(
    model: Fitted,
    asked: list[Pair],
    wanted: Pairs,
    cases: np.ndarray,
    validations: dict[str, Validation],
    measured_c: np.ndarray,
) -> list[Prediction]:
    factors = {scheme: validation.interval_factor() for scheme, validation in validations.items()}
    factors[schemes.MEASURED] = factors[schemes.NEW_PAIR]
    estimate = model.predict(wanted)
    lowest_c, highest_c = measured_c.min(), measured_c.max()
    return [
        Prediction(
            resin.label,
            hardener.label,
            tg_c=round(float(tg_c), 2),
            low=round(float(tg_c - factors[case] * sd_k), 2),
            high=round(float(tg_c + factors[case] * sd_k), 2),
            case=str(case),
            outside_range=not lowest_c <= tg_c <= highest_c,
            resin_smiles=resin.identity,
            hardener_smiles=hardener.identity,
        )
        for (resin, hardener), case, tg_c, sd_k in zip(
            asked, cases, estimate.tg_c, estimate.sd_k, strict=True
        )
    ]


def _members(model: Fitted) -> list[Member]:
    if not isinstance(model, PaperEnsemble):
        return [Member(name, weight) for name, weight in model.weights.items()]
    tuned = {trial.model: trial for trial in model.tuned}
    return [
        Member(each.model, model.weights[each.model], each.mae_k, best.mae_k, best.settings)
        if (best := tuned.get(each.model))
        else Member(each.model, 0.0, each.mae_k)
        for each in model.screened
    ]


def _offsets_k(model: Fitted, training: Pairs, dataset: Dataset) -> dict[str, float]:
    """How much higher the largest other sources read, on average over the measured pairs."""

    def mean_c(label: str) -> float:
        return float(
            model.predict(replace(training, sources=np.full(len(training), label))).tg_c.mean()
        )

    others = [source for source, _ in dataset.sources.most_common() if source != dataset.source]
    own_c = mean_c("") if others else 0.0
    return {source: mean_c(_label(source, dataset)) - own_c for source in others[:OFFSETS_SHOWN]}


def _descriptors(training: Pairs, tg_c: np.ndarray, seed: int) -> list[Descriptor]:
    meanings = list(MordredFeaturizer().descriptor_meanings().items())
    return [
        Descriptor(each.role, *meanings[each.column], each.k_per_sd, each.selected)
        for each in rank_descriptors(training, tg_c, np.random.default_rng(seed))
    ]
