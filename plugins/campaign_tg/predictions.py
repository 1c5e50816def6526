"""The answer to each idea: a Tg with its interval, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign_tg.dataset import Idea, Result
from campaign_tg.ensemble.folds import MEASURED
from campaign_tg.ensemble.rows import Rows
from campaign_tg.mixture import ROLES, Mixture
from campaign_tg.prior.model import EpoxyTgPrior, forms_network

NO_NETWORK = "It has too little or too much hardener to form a network. Check the amounts."
NO_PAIR = "The paper's pipeline had only stoichiometric pairs to learn from, and this is not one."


@dataclass(frozen=True)
class Prediction:
    """In °C. A blend's names are joined by ' + ', and its SMILES by '.'."""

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


def unanswered(idea: Idea) -> Prediction:
    """What can be said of an idea before any model has run."""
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


def only_pairs(ideas: Sequence[Idea]) -> list[Idea]:
    """The same ideas, with a reason on those that are no stoichiometric pairs."""
    return [
        replace(idea, reason=NO_PAIR) if idea.mixture and not idea.mixture.is_pair else idea
        for idea in ideas
    ]


def only_covered(ideas: Sequence[Idea], results: Sequence[Result]) -> list[Idea]:
    """The same ideas, with a reason on those that neither the literature nor a result is like."""
    mixtures = [idea.mixture for idea in ideas if idea.mixture]
    if not mixtures:
        return list(ideas)
    rows, prior = Rows.of(mixtures, describe=False), EpoxyTgPrior()
    known = {identity for result in results for identity in result.mixture.molecules}
    declined = {each: prior.declines(each) for each in rows.reactants if each.smiles not in known}
    cures = dict(zip(mixtures, forms_network(rows.blends), strict=True))
    cured_anyway = _cured_against_expectation([result.mixture for result in results])

    def reason(mixture: Mixture) -> str | None:
        for each in mixture.components:
            if why := declined.get(each.reactant):
                return (
                    f"The {each.reactant.role} '{each.compound.label[:80]}' is not covered. {why}"
                )
        return None if cures[mixture] or mixture.molecules in cured_anyway else NO_NETWORK

    return [replace(idea, reason=reason(idea.mixture)) if idea.mixture else idea for idea in ideas]


def _cured_against_expectation(measured: list[Mixture]) -> set[tuple[str, ...]]:
    """The molecules of the results that have a Tg though their count says that they cannot cure."""
    if not measured:
        return set()
    cures = forms_network(Rows.of(measured, describe=False).blends)
    return {each.molecules for each, does in zip(measured, cures, strict=True) if not does}
