"""A campaign's model of one outcome."""

import copy
import math
from typing import Any

import numpy as np

from campaign.models.base import Prediction, Results
from campaign.models.encoding import Encoder
from campaign.models.kernel import NOISE, FormulationKernel
from campaign.models.posterior import Posterior, fit_hyperparameters
from campaign.spaces.space import Space

JITTER = 1e-4
MOST_FOR_HYPERPARAMETERS = 250
MOST_RESULTS = 3000


def _thinned(results: Results, most: int) -> Results:
    """Evenly through the ranks, so that the best and the worst stay."""
    if len(results) <= most:
        return results
    ranks = np.linspace(0, len(results) - 1, most).round().astype(int)
    return results[np.sort(np.argsort(results.y, kind="stable")[ranks])]


class GaussianProcess:
    def __init__(self, space: Space, results: Results, for_search: bool = False) -> None:
        self.results = results = _thinned(results, MOST_RESULTS)
        self.kernel = FormulationKernel(Encoder(space, results), results.rows, for_search)
        self.centre = float(results.y.mean())
        # Equal results say nothing of the scale; a hundredth of their size keeps intervals open.
        flat = np.ptp(results.y) <= 1e-12 * abs(self.centre)
        spread = 0.0 if flat else results.y.var(ddof=1)
        self.scale = (
            math.sqrt(max(spread, results.specimen_variance)) or abs(self.centre) / 100 or 1
        )
        self.specimen_variance = results.specimen_variance / self.scale**2
        self.usual_specimens = float(np.median(results.specimens))
        self.batch_variance = self._fit(_thinned(results, MOST_FOR_HYPERPARAMETERS), flat)
        # The hyperparameters are estimates too, and the more of them per result, the less sure.
        self.caution = math.sqrt(1 + min(len(self.kernel.logs) / len(results), 2))
        self.posterior = Posterior(self.kernel, *self._observed(results))

    def _fit(self, results: Results, flat: bool) -> float:
        if flat:
            return NOISE.median
        x = self.kernel.features(results.rows, results.sources)
        y = (results.y - self.centre) / self.scale
        return fit_hyperparameters(self.kernel, x, y, self._known_noise(results.specimens), NOISE)

    def _known_noise(self, specimens: Any) -> Any:
        return JITTER + self.specimen_variance / specimens

    @property
    def noise_sd(self) -> float:
        """Between repeats of one formulation, in the outcome's unit."""
        return self.scale * math.sqrt(self.batch_variance + self._known_noise(self.usual_specimens))

    def _observed(self, results: Results) -> tuple[Any, np.ndarray, np.ndarray]:
        x = self.kernel.features(results.rows, results.sources)
        noise = self.batch_variance + self._known_noise(results.specimens)
        return x, (results.y - self.centre) / self.scale, noise

    def knowing(self, results: Results) -> "GaussianProcess":
        """The same hyperparameters, with more results."""
        more = copy.copy(self)
        more.posterior = self.posterior.knowing(*self._observed(results))
        return more

    def expecting(self, rows: np.ndarray) -> "GaussianProcess":
        return self.knowing(Results.plain(rows, self.predict(rows).mean)) if len(rows) else self

    def _own(self, rows: np.ndarray) -> Any:
        return self.kernel.features(rows, np.full(len(rows), ""))

    def predict(self, rows: np.ndarray) -> Prediction:
        mean, variance = self.posterior.predict(self._own(rows))
        sd = self.scale * self.caution * np.sqrt(variance)
        return Prediction(self.centre + self.scale * mean, sd, np.hypot(sd, self.noise_sd))

    def joint(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean (rows,) and covariance (rows, rows) of the true values."""
        mean, covariance = self.posterior.joint(self._own(rows))
        return self.centre + self.scale * mean, (self.scale * self.caution) ** 2 * covariance

    def left_out(self) -> Prediction:
        """Each of `self.results` as predicted from all the others."""
        mean, variance = self.posterior.left_out()
        sd = self.scale * np.sqrt(variance)
        return Prediction(self.centre + self.scale * mean, sd, sd)
