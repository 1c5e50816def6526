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

FURTHEST = 10  # of a source's own standard deviations: past that it is only extrapolating


class SourceModel(Protocol):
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


class ResultsSource:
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
class SourceWeight:
    """How far one source agrees with this lab. `results` is how many the source has."""

    source: str
    results: int
    weight: float | None = None
    """What this lab's outcome gains for each unit of the source's; None until the lab has results.
    """
    weight_sd: float | None = None
    agreement: str = "untested"
    """One of agrees, reversed, unrelated and untested."""


class SourceFeatures:
    """The sources' predictions as features of the lab's GP.

    Each is scaled by the source's own spread, and centred on the lab's `rows`. With `in_logs`, a
    source whose values are all positive is taken as its logarithm.
    """

    def __init__(
        self, source_models: Sequence[SourceModel], rows: np.ndarray, in_logs: bool
    ) -> None:
        self.source_models, self.in_logs = source_models, in_logs
        self.spreads = np.array(
            [Standardiser(self._latent(each, each.typical)).sd for each in source_models]
        )
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self.centres = (
            np.ma.masked_invalid(self._predicted(rows)).mean(axis=0).filled(np.nan)
            if source_models
            else 0.0
        )

    def _latent(self, source_model: SourceModel, values: np.ndarray) -> np.ndarray:
        least = source_model.typical.min()
        return np.log(np.maximum(values, least / 10)) if self.in_logs and least > 0 else values

    def _predicted(self, rows: np.ndarray) -> np.ndarray:
        if self._last is None or self._last[0] is not rows:
            each = [
                self._latent(source_model, source_model.values(rows))
                for source_model in self.source_models
            ]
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


class SourceAverage:
    """The model of a campaign that has no results of its own yet.

    It is the average of its sources' predictions, weighted by their precision.
    """

    doubts: Sequence[Doubt] = ()

    def __init__(self, source_models: Sequence[SourceModel]) -> None:
        self.source_models = source_models
        self.source_weights = [SourceWeight(each.name, each.count) for each in source_models]

    def predict(self, rows: np.ndarray) -> Prediction:
        """The prediction for each of the (rows, inputs); NaN where no source can say."""
        each = [source_model.unaided(rows) for source_model in self.source_models]
        if len(each) == 1:
            return each[0]
        # The plainest of their scales can hold them all.
        scale = next((p.scale for p in each if not p.scale.needs_positive), each[0].scale)
        means, sds = np.ma.masked_invalid([_on_scale(p, scale) for p in each]).swapaxes(0, 1)
        mean: Any = np.ma.average(means, axis=0, weights=sds**-2.0)
        variance: Any = np.ma.average(sds**2 + (means - mean) ** 2, axis=0, weights=sds**-2.0)
        sd = np.sqrt(variance.filled(np.nan))
        return Prediction(mean.filled(np.nan), sd / 2, sd, scale)

    def with_pending(self, rows: np.ndarray) -> "SourceAverage":
        """Itself: a waiting run here teaches the other sources nothing."""
        return self
