"""A Gaussian process of one outcome on one scale."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from campaign.models.base import MOST_RESULTS, Doubt, Prediction, Results
from campaign.models.calibration import widening
from campaign.models.censoring import log_chance_between, pseudo_observations
from campaign.models.encoding import Encoder
from campaign.models.kernel import NOISE, FormulationKernel
from campaign.models.posterior import Posterior, fit_hyperparameters
from campaign.models.scales import RatingScale, Scale
from campaign.models.source_models import SourceFeatures, SourceModel, SourceWeight
from campaign.spaces.space import Space

JITTER = 1e-4
MOST_FOR_HYPERPARAMETERS = 250
MOST_WITH_INTERVALS = 900  # each round of their stand-ins inverts the whole covariance
PROPAGATION_ROUNDS, DAMPING = 4, 0.7
WILD = 12  # standard deviations: between two fits, such a result is not learnt from
# The weight that a source gets in advance, as if it correlated so with this lab.
INITIAL_SOURCE_WEIGHT, LOG_ODDS_OF_TRUST = 0.7, 0.5
SOURCE_DEGREES = 2  # results' worth of a source's word on how much the outcome varies
FEWEST_TO_AGREE, FEWEST_TO_DISMISS = 6, 12


class GaussianProcess:
    """A GP fitted to one outcome's results on one `scale`.

    Limits and ratings enter through `censoring.pseudo_observations`. Other sources' predictions
    enter as a prior mean and as linear terms of the kernel. `for_search` takes the weaker trend
    that is used to choose runs.

    Inside, a value on the scale is standardised: its prior mean is taken off, and it is divided by
    `spread`.
    """

    def __init__(
        self,
        space: Space,
        results: Results,
        scale: Scale,
        source_models: Sequence[SourceModel] = (),
        for_search: bool = False,
    ) -> None:
        self.space, self.scale, self.is_rating = space, scale, isinstance(scale, RatingScale)
        is_exact = not (self.is_rating or results.signs.any())
        self.results = results = results.thinned(MOST_RESULTS if is_exact else MOST_WITH_INTERVALS)
        self.kernel = FormulationKernel(
            Encoder(space, results), results.rows, len(source_models), for_search
        )
        self.source_features = SourceFeatures(source_models, results.rows, scale.needs_positive)
        latent, specimens = scale.latent(results.y), results.specimen_variance(scale)
        self.centre = 0.0 if self.is_rating else float(latent.mean())
        # Equal results say nothing of the spread; a hundredth of their size keeps intervals open.
        is_flat = np.ptp(latent) <= 1e-12 * abs(self.centre)
        variance = 0.0 if is_flat else latent.var(ddof=1)
        if self.is_rating:
            variance = 1.0
        size = abs(float(results.y[0] * scale.slope(results.y)[0]))
        self.spread = math.sqrt(max(variance, specimens)) or size / (100 if is_exact else 3) or 1
        if source_models and not self.is_rating:
            # A few results, all chosen to be good, understate how much the outcome varies.
            theirs = min(
                np.median(self.source_features.spreads), (1 + 40 / len(results)) * self.spread
            )
            theirs = (
                np.median(self.source_features.spreads) if is_flat else max(theirs, self.spread)
            )
            weights = len(results) - 1, SOURCE_DEGREES
            self.spread = math.sqrt(np.average([self.spread**2, theirs**2], weights=weights))
        self.specimen_variance = specimens / self.spread**2
        self.usual_specimens = float(np.median(results.specimens))
        self.batch_variance = NOISE.median
        self.initial_weights = np.zeros(len(source_models))
        if source_models:
            self.initial_weights = self._trust(results.thinned(MOST_FOR_HYPERPARAMETERS))
        if not is_flat:
            self._fit(results.thinned(MOST_FOR_HYPERPARAMETERS), 1 if is_exact else 2)
        # The hyperparameters are estimates too, and the more of them per result, the less sure.
        self.sd_inflation = math.sqrt(1 + min(len(self.kernel.logs) / len(results), 2))
        self.posterior, _, self._added_variance = self._conditioned(results)
        self.widening: float | None = None
        """The factor on intervals, once `calibrated` has set it. Until then `sd_inflation` is
        used."""
        self.doubts: list[Doubt] = []
        """The results that look mistyped, and that it was fitted without."""

    def features(self, rows: np.ndarray) -> Any:
        """The rows as the tensor (rows, columns) that the kernel takes."""
        return self.kernel.features(rows, self.source_features(rows))

    def _level(self, rows: np.ndarray) -> np.ndarray:
        """The prior mean, on the scale."""
        return self.centre + self.spread * (self.source_features(rows) @ self.initial_weights)

    def _standardised(self, results: Results) -> np.ndarray:
        return (self.scale.latent(results.y) - self._level(results.rows)) / self.spread

    def _ends(self, results: Results) -> list[np.ndarray]:
        return [
            (end - self._level(results.rows)) / self.spread for end in self.scale.intervals(results)
        ]

    def _trust(self, results: Results) -> np.ndarray:
        """The weight that each source's prediction has in the prior mean.

        A source was named because it should be alike, so it has a weight unless the results are
        clearly likelier without.
        """
        x, y = self.features(results.rows), self._standardised(results)
        from_sources = self.source_features(results.rows)
        noise = self.batch_variance + self._known_noise(results.specimens)
        without, *each = (
            Posterior(self.kernel, x, y - INITIAL_SOURCE_WEIGHT * column, noise).log_evidence
            for column in [0 * y, *from_sources.T]
        )
        is_trusted = np.array(each) + LOG_ODDS_OF_TRUST > without
        return INITIAL_SOURCE_WEIGHT * is_trusted / max(is_trusted.sum(), 1)

    @property
    def source_weights(self) -> list[SourceWeight]:
        """How far each other source agrees with this lab, as the results show it."""
        source_features, found = self.source_features, []
        weights, sds = self.posterior.coefficients(
            source_features(self.results.rows), self.kernel.source_variances
        )
        for i, source_model in enumerate(source_features.source_models):
            weight, per_unit = (
                weights[i] + self.initial_weights[i],
                self.spread / source_features.spreads[i],
            )
            agreement = "unrelated" if len(self.results) >= FEWEST_TO_DISMISS else "untested"
            if len(self.results) >= FEWEST_TO_AGREE and abs(weight) > max(2 * sds[i], 0.15):
                agreement = "agrees" if weight > 0 else "reversed"
            found.append(
                SourceWeight(
                    source_model.name,
                    source_model.count,
                    weight * per_unit,
                    sds[i] * per_unit,
                    agreement,
                )
            )
        return found

    def _known_noise(self, specimens: Any) -> Any:
        return JITTER + self.specimen_variance / specimens

    def _conditioned(self, results: Results) -> tuple[Posterior, np.ndarray, np.ndarray]:
        """The posterior; and each result's value and added variance, or those of its stand-in."""
        x, (low, high) = self.features(results.rows), self._ends(results)
        noise = self.batch_variance + self._known_noise(results.specimens)
        y, is_open = self._standardised(results), low < high
        added_variance = np.where(is_open, 0.5, 0.0)
        posterior = Posterior(self.kernel, x, y, noise + added_variance)
        if not is_open.any():
            return posterior, y, added_variance
        for _ in range(PROPAGATION_ROUNDS):
            mean, variance = (each[is_open] for each in posterior.left_out())
            others = np.maximum(variance - added_variance[is_open], noise[is_open])
            value, vague = pseudo_observations(mean, others, low[is_open], high[is_open])
            weights = DAMPING / vague, (1 - DAMPING) / added_variance[is_open]
            y[is_open] = (weights[0] * value + weights[1] * y[is_open]) / sum(weights)
            added_variance[is_open] = 1 / sum(weights)
            posterior = Posterior(self.kernel, x, y, noise + added_variance)
        return posterior, y, added_variance

    def _fit(self, results: Results, rounds: int) -> None:
        """Stand-ins and hyperparameters depend on one another, so they are found in turn."""
        x, known = self.features(results.rows), self._known_noise(results.specimens)
        y, added_variance = self._standardised(results), 0.0
        for _ in range(rounds):
            if rounds > 1:
                _, y, added_variance = self._conditioned(results)  # type: ignore[assignment]
            self.batch_variance = fit_hyperparameters(
                self.kernel, x, y, known + added_variance, NOISE
            )

    @property
    def noise_sd(self) -> float:
        """The standard deviation between repeats of one formulation, on the model's scale."""
        return self.spread * math.sqrt(
            self.batch_variance + self._known_noise(self.usual_specimens)
        )

    def in_unit(self, step: float) -> float:
        """A step on the model's scale in the outcome's unit, taken from the median result."""
        return self.scale.change(self.scale.latent(self.results.y), step)

    @cached_property
    def left_out(self) -> Prediction:
        """Each of `self.results` as predicted from all the others."""
        mean, variance = self.posterior.left_out()
        sd = self.spread * np.sqrt(np.maximum(variance - self._added_variance, JITTER))
        return Prediction(self._level(self.results.rows) + self.spread * mean, sd, sd, self.scale)

    def misses(self, results: Results, prediction: Prediction) -> np.ndarray:
        """How many standard deviations each result lies from its prediction.

        It is 0 where the prediction lies within a limit such as >240, or within a rating's level.
        """
        low, high = self.scale.intervals(results)
        return (
            np.maximum(low - prediction.latent, prediction.latent - high).clip(0)
            / prediction.sd_measured
        )

    @property
    def log_density(self) -> float:
        """The leave-one-out log density of the results in the outcome's unit, up to a constant.

        It decides between scales. The density is Student's t with 5 degrees of freedom, so that no
        one result decides.
        """
        results, left_out = self.results, self.left_out
        low, high = ((end - left_out.latent) / left_out.sd for end in self.scale.intervals(results))
        exact = low == high
        densities = (
            -3 * np.log1p(low[exact] ** 2 / 5)
            + np.log(self.scale.slope(results.y) / left_out.sd)[exact]
        )
        return float(densities.sum() + log_chance_between(low[~exact], high[~exact]).sum())

    def calibrated(self, doubts: list[Doubt]) -> "GaussianProcess":
        """A copy that carries `doubts`, with intervals widened to match its leave-one-out
        errors."""
        wider = copy.copy(self)
        wider.doubts = doubts
        if not self.is_rating:
            misses = self.misses(self.results, self.left_out)[self.results.signs == 0]
            wider.widening = widening(misses)
        return wider

    def _observed(self, x: Any, y: np.ndarray, noise: np.ndarray) -> "GaussianProcess":
        more = copy.copy(self)
        more.posterior = self.posterior.with_results(x, y, self.batch_variance + noise)
        return more

    def with_pending(self, rows: np.ndarray) -> "GaussianProcess":
        """A copy that also knows these waiting runs, as if each came out as predicted."""
        if not len(rows):
            return self
        x = self.features(rows)
        return self._observed(
            x, self.posterior.predict(x)[0], self._known_noise(np.ones(len(rows)))
        )

    def predict_in_sequence(self, later: Results) -> Prediction:
        """Predict each of the `later` results from this model's and the later ones before it.

        The hyperparameters stay as they are, which makes it much quicker than a fit for each.
        """
        x, (low, high) = self.features(later.rows), self._ends(later)
        noise = self._known_noise(later.specimens)
        mean, variance = self.posterior.predict(x)
        variance += self.batch_variance + noise
        y, added_variance = pseudo_observations(mean, variance, low, high)
        y, added_variance = (
            np.where(low == high, low, y),
            np.where(low == high, 0.0, added_variance),
        )
        is_wild = np.abs(y - mean) > WILD * np.sqrt(variance + added_variance)
        y, added_variance = np.where(is_wild, mean, y), np.where(is_wild, 1e3, added_variance)
        steps = self._observed(x, y, noise + added_variance).posterior.one_step_ahead()
        mean, variance = (each[-len(later) :] for each in steps)
        return self._prediction(
            later.rows, mean, (variance - added_variance - noise - self.batch_variance).clip(1e-12)
        )

    @cached_property
    def _unobserved_sd(self) -> float:
        """How much the observed variables move a result, for a run that has none yet."""
        rows = self.results.rows[-MOST_FOR_HYPERPARAMETERS:]
        return float(np.std(self.latent(rows) - self.latent(self.space.unobserved(rows))))

    def _prediction(self, rows: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> Prediction:
        sd = self.spread * self.sd_inflation * np.sqrt(variance)
        measured = np.hypot(sd, self.noise_sd)
        if self.widening:
            measured = self.widening * np.hypot(sd / self.sd_inflation, self.noise_sd)
        if self.space.observed:
            measured = np.hypot(measured, self._unobserved_sd * self.space.is_unobserved(rows))
        return Prediction(self._level(rows) + self.spread * mean, sd, measured, self.scale)

    def latent(self, rows: np.ndarray) -> np.ndarray:
        """The predicted mean (rows,) on the model's scale. It is quicker than `predict`."""
        return self._level(rows) + self.spread * self.posterior.mean(self.features(rows))

    def predict(self, rows: np.ndarray) -> Prediction:
        """The prediction for each of the (rows, inputs), with its uncertainty."""
        return self._prediction(rows, *self.posterior.predict(self.features(rows)))

    def joint(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean (rows,) and covariance (rows, rows) of the true values, on the scale."""
        mean, covariance = self.posterior.joint(self.features(rows))
        variance_unit = (self.spread * self.sd_inflation) ** 2
        return self._level(rows) + self.spread * mean, variance_unit * covariance
