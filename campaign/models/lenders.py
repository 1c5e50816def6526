"""Models of other people's results, whose predictions a campaign's own model may borrow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from campaign.models.base import Doubt, Prediction
from campaign.models.scales import RatingScale, Scale

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess


class Lender(Protocol):
    name: str
    count: int
    """Of the results behind it; 0 if that is not known."""
    typical: np.ndarray
    """Values, as `values` gives them, that show how much the outcome varies."""

    def values(self, rows: np.ndarray) -> np.ndarray:
        """In the outcome's unit, or for a rating on its hidden scale. NaN where it cannot say."""

    def unaided(self, rows: np.ndarray) -> Prediction:
        """For a lab of which it knows nothing."""


class SourceLender:
    def __init__(self, name: str, gp: "GaussianProcess") -> None:
        self.name, self.gp, self.count = name, gp, len(gp.results)
        self.typical = gp.scale.latent(gp.results.y) if gp.is_rating else gp.results.y

    def values(self, rows: np.ndarray) -> np.ndarray:
        latent = self.gp.latent(rows)
        return latent if self.gp.is_rating else self.gp.scale.value(latent)

    def unaided(self, rows: np.ndarray) -> Prediction:
        """Another lab or method may be off by as much as results vary."""
        predicted = self.gp.predict(rows)
        return replace(predicted, sd_measured=np.hypot(predicted.sd_measured, self.gp.spread))


@dataclass(frozen=True)
class Loan:
    """How far one source agrees with this lab."""

    source: str
    results: int
    weight: float | None = None
    """What this lab's outcome gains for each unit of the source's; None before it has results."""
    weight_sd: float | None = None
    agreement: str = "untested"
    """agrees, is reversed, is unrelated, or untested."""


class Borrowing:
    """The lenders' predictions on one scale, each standardised and centred on the lab's own
    runs."""

    def __init__(
        self, lenders: Sequence[Lender], scale: Scale, own: np.ndarray, rows: np.ndarray
    ) -> None:
        self.lenders, self.scale = lenders, scale
        self.floor = own.min() / 10 if scale.needs_positive else -np.inf
        self.spreads = np.array([self._latent(each.typical).std() or 1.0 for each in lenders])
        self.centres = np.zeros(len(lenders))
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        at_own = np.ma.masked_invalid(self._predicted(rows))
        self.centres = at_own.mean(axis=0).filled(np.nan) if lenders else self.centres

    def _latent(self, values: np.ndarray) -> np.ndarray:
        return (
            values
            if isinstance(self.scale, RatingScale)
            else self.scale.latent(np.maximum(values, self.floor))
        )

    def _predicted(self, rows: np.ndarray) -> np.ndarray:
        if self._last is None or self._last[0] is not rows:
            each = [self._latent(lender.values(rows)) for lender in self.lenders]
            self._last = rows, np.array(each).reshape(len(each), len(rows)).T
        return self._last[1]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """(rows, lenders). Where a lender cannot say, it says nothing."""
        return np.nan_to_num((self._predicted(rows) - self.centres) / self.spreads)


def _on_scale(predicted: Prediction, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """Its mean and the sd of a new result, on a linear scale if that is not its own."""
    if predicted.scale.name == scale.name:
        return predicted.latent, predicted.sd_measured
    return predicted.mean, predicted.mean * predicted.sd_measured


class Borrowed:
    """The model of a campaign that has no results of its own yet: its lenders' average, in which
    the surer count for more."""

    doubts: Sequence[Doubt] = ()

    def __init__(self, lenders: Sequence[Lender]) -> None:
        self.lenders = lenders
        self.loans = [Loan(each.name, each.count) for each in lenders]

    def predict(self, rows: np.ndarray) -> Prediction:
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
        return self
