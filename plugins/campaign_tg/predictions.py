"""The answer to each idea: a Tg with its interval, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from campaign_tg.dataset import Idea, MeasuredTg
from campaign_tg.ensemble.folds import MEASURED
from campaign_tg.ensemble.rows import Estimate, Rows
from campaign_tg.mixture import LABEL_IN_MESSAGE, ROLES, Mixture
from campaign_tg.prior.model import EpoxyTgPrior, forms_network

NO_NETWORK = "It has too little or too much hardener to form a network. Check the amounts."
NO_PAIR = "The paper's pipeline had only stoichiometric pairs to learn from, and this is not one."


@dataclass(frozen=True)
class Prediction:
    """The answer to one idea. Its fields are the columns of --csv, and the keys of --json.

    `low` and `high` are the ends of the 95 % interval. They and `tg_c` are in °C, and None where
    there is a `reason`. `case` is one of those in `folds`. A blend's names are joined by ' + ', and
    its SMILES by '.'.
    """

    resin: str
    hardener: str
    tg_c: float | None = None
    low: float | None = None
    high: float | None = None
    case: str | None = None
    outside_range: bool = False
    """Whether it is above or below every measured Tg."""
    resin_smiles: str = ""
    hardener_smiles: str = ""
    index: float | None = None
    """Equivalents of hardener per epoxy group; only nominal for a catalyst."""
    reason: str | None = None
    """Why there is no Tg."""
    measured_tg_c: float | None = None
    """A later measurement, where the table of ideas gives one."""


@dataclass(frozen=True)
class Comparison:
    """How predictions did against measurements that the model did not learn from."""

    count: int
    mae: float
    """The mean absolute error, in K."""
    mean_error: float
    """Predicted less measured, in K: positive where the predictions were too high."""
    coverage: float
    """The share of the measurements that lie in their 95 % intervals."""


def comparable_values_c(predictions: Sequence[Prediction]) -> np.ndarray:
    """Return (4, predictions that have a later measurement): measured, predicted, low and high.

    A mixture that is also among the results is left out, because the model has seen its Tg.
    """
    rows = [
        (each.measured_tg_c, each.tg_c, each.low, each.high)
        for each in predictions
        if each.measured_tg_c is not None and each.tg_c is not None and each.case != MEASURED
    ]
    return np.array(rows, dtype=float).reshape(-1, 4).T


def compare_with_measured(predictions: Sequence[Prediction]) -> Comparison | None:
    """Score the predictions against their later measurements. None if none can be compared."""
    measured_c, predicted_c, low_c, high_c = comparable_values_c(predictions)
    if not len(measured_c):
        return None
    errors_k = predicted_c - measured_c
    return Comparison(
        count=len(errors_k),
        mae=float(np.abs(errors_k).mean()),
        mean_error=float(errors_k.mean()),
        coverage=float(np.mean((low_c <= measured_c) & (measured_c <= high_c))),
    )


def _without_tg(idea: Idea) -> Prediction:
    """An idea's names, structures and reason, which need no model."""
    if idea.mixture is None:
        return Prediction(*idea.written, reason=idea.reason, measured_tg_c=idea.measured_tg_c)
    resins, hardeners = ([c.compound for c in idea.mixture.side(role)] for role in ROLES)
    return Prediction(
        " + ".join(each.label for each in resins),
        " + ".join(each.label for each in hardeners),
        resin_smiles=".".join(each.identity for each in resins),
        hardener_smiles=".".join(each.identity for each in hardeners),
        index=round(idea.mixture.index, 3),
        reason=idea.reason,
        measured_tg_c=idea.measured_tg_c,
    )


def answer(
    ideas: Sequence[Idea],
    estimate: Estimate,
    factors: np.ndarray | float,
    cases: np.ndarray,
    measured_c: np.ndarray,
) -> list[Prediction]:
    """Return a Prediction for each idea, in order.

    `estimate`, `factors` and `cases` have an entry for each idea that has no reason. A factor is
    half the width of the interval, in the estimate's standard deviations. `measured_c` are all the
    results, for `outside_range`; it may be empty.
    """
    lowest_c, highest_c = (measured_c.min(), measured_c.max()) if len(measured_c) else (-inf, inf)
    predictions = list(map(_without_tg, ideas))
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


def decline_non_pairs(ideas: Sequence[Idea]) -> list[Idea]:
    """Return the ideas, with a reason on each that is not a stoichiometric pair."""
    return [
        replace(idea, reason=NO_PAIR) if idea.mixture and not idea.mixture.is_pair else idea
        for idea in ideas
    ]


def decline_uncovered(ideas: Sequence[Idea], results: Sequence[MeasuredTg]) -> list[Idea]:
    """Return the ideas, with a reason on each that neither the prior nor the results cover.

    That is one with a molecule that the prior declines and no result has, or one too far from
    stoichiometry to cure, unless a result shows that those molecules do.
    """
    mixtures = [idea.mixture for idea in ideas if idea.mixture]
    if not mixtures:
        return list(ideas)
    rows, prior = Rows.of(mixtures, with_descriptors=False), EpoxyTgPrior()
    known = {identity for result in results for identity in result.mixture.molecules}
    declined = {each: prior.declines(each) for each in rows.reactants if each.smiles not in known}
    cures = dict(zip(mixtures, forms_network(rows.blends), strict=True))
    cured_anyway = _cured_against_expectation([result.mixture for result in results])

    def reason(mixture: Mixture) -> str | None:
        for each in mixture.components:
            if why := declined.get(each.reactant):
                label = each.compound.label[:LABEL_IN_MESSAGE]
                return f"The {each.reactant.role} '{label}' is not covered. {why}"
        return None if cures[mixture] or mixture.molecules in cured_anyway else NO_NETWORK

    return [replace(idea, reason=reason(idea.mixture)) if idea.mixture else idea for idea in ideas]


def _cured_against_expectation(measured: list[Mixture]) -> set[tuple[str, ...]]:
    """The molecules of each measured mixture that, by the count of its groups, should not cure."""
    if not measured:
        return set()
    cures = forms_network(Rows.of(measured, with_descriptors=False).blends)
    return {each.molecules for each, does in zip(measured, cures, strict=True) if not does}
