"""Models of other sources' results, and how their predictions reach this lab's model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from campaign.models.base import Doubt, Prediction
from campaign.models.classic import Standardiser
from campaign.models.scales import Scale

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

FURTHEST = 10  # of a lender's own standard deviations: past that it is only extrapolating


class Lender(Protocol):
    """A model of one other source: an earlier campaign, a table, or the built-in prior."""

    name: str
    count: int
    """How many results it was fitted to; 0 if that is not known."""
    typical: np.ndarray
    """A sample of what `values` gives, which shows how much the outcome varies."""

    def values(self, rows: np.ndarray) -> np.ndarray:
        """The source's expected value for each row, or NaN where it cannot say.

        It is in the outcome's unit, or for a rating on the hidden scale behind the levels.
        """

    def unaided(self, rows: np.ndarray) -> Prediction:
        """Its prediction for a lab that has no results yet, with intervals wide enough for that."""


class SourceLender:
    """The model of a source that has results of its own: a GP fitted to them."""

    def __init__(self, name: str, gp: "GaussianProcess") -> None:
        self.name, self.gp, self.count = name, gp, len(gp.results)
        self.typical = gp.scale.latent(gp.results.y) if gp.is_rating else gp.results.y

    def values(self, rows: np.ndarray) -> np.ndarray:
        """The GP's mean for each row, in the outcome's unit or on a rating's hidden scale."""
        latent = self.gp.latent(rows)
        return latent if self.gp.is_rating else self.gp.scale.value(latent)

    def unaided(self, rows: np.ndarray) -> Prediction:
        """The GP's prediction, widened: another lab or method may be off by as much as results
        vary.
        """
        predicted = self.gp.predict(rows)
        return replace(predicted, sd_measured=np.hypot(predicted.sd_measured, self.gp.spread))


@dataclass(frozen=True)
class Loan:
    """How far one source agrees with this lab. `results` is how many the source has."""

    source: str
    results: int
    weight: float | None = None
    """What this lab's outcome gains for each unit of the source's; None until the lab has results.
    """
    weight_sd: float | None = None
    agreement: str = "untested"
    """One of agrees, reversed, unrelated and untested."""


class Borrowing:
    """The sources' predictions as features of the lab's GP.

    Each is scaled by the source's own spread, and centred on the lab's `rows`. With `in_logs`, a
    source whose values are all positive is taken as its logarithm.
    """

    def __init__(self, lenders: Sequence[Lender], rows: np.ndarray, in_logs: bool) -> None:
        self.lenders, self.in_logs = lenders, in_logs
        self.spreads = np.array(
            [Standardiser(self._latent(each, each.typical)).sd for each in lenders]
        )
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self.centres = (
            np.ma.masked_invalid(self._predicted(rows)).mean(axis=0).filled(np.nan)
            if lenders
            else 0.0
        )

    def _latent(self, lender: Lender, values: np.ndarray) -> np.ndarray:
        least = lender.typical.min()
        return np.log(np.maximum(values, least / 10)) if self.in_logs and least > 0 else values

    def _predicted(self, rows: np.ndarray) -> np.ndarray:
        if self._last is None or self._last[0] is not rows:
            each = [self._latent(lender, lender.values(rows)) for lender in self.lenders]
            self._last = rows, np.array(each).reshape(len(each), len(rows)).T
        return self._last[1]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """(rows, sources), with 0 where a source cannot predict a row."""
        standardised = (self._predicted(rows) - self.centres) / self.spreads
        return np.nan_to_num(standardised).clip(-FURTHEST, FURTHEST)


def _on_scale(predicted: Prediction, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """A prediction's mean and the sd of a new result, moved from a log scale to `scale` if need
    be."""
    if predicted.scale.name == scale.name:
        return predicted.latent, predicted.sd_measured
    return predicted.mean, predicted.mean * predicted.sd_measured


class Borrowed:
    """The model of a campaign that has no results of its own yet.

    It is the average of its sources' predictions, weighted by their precision.
    """

    doubts: Sequence[Doubt] = ()

    def __init__(self, lenders: Sequence[Lender]) -> None:
        self.lenders = lenders
        self.loans = [Loan(each.name, each.count) for each in lenders]

    def predict(self, rows: np.ndarray) -> Prediction:
        """The prediction for each of the (rows, inputs); NaN where no source can say."""
        each = [lender.unaided(rows) for lender in self.lenders]
        if len(each) == 1:
            return each[0]
        # The plainest of their scales can hold them all.
        scale = next((p.scale for p in each if not p.scale.needs_positive), each[0].scale)
        means, sds = np.ma.masked_invalid([_on_scale(p, scale) for p in each]).swapaxes(0, 1)
        mean: Any = np.ma.average(means, axis=0, weights=sds**-2.0)
        variance: Any = np.ma.average(sds**2 + (means - mean) ** 2, axis=0, weights=sds**-2.0)
        sd = np.sqrt(variance.filled(np.nan))
        return Prediction(mean.filled(np.nan), sd / 2, sd, scale)

    def expecting(self, rows: np.ndarray) -> "Borrowed":
        """Itself: a waiting run here teaches the other sources nothing."""
        return self
