"""A Gaussian process of one outcome on one scale, with a law as its mean."""

import copy
import math
from functools import cached_property
from typing import Any

import numpy as np

from campaign.laws import Coefficient
from campaign.models.base import MOST_RESULTS, Doubt, Predictive, Results
from campaign.models.censoring import log_chance_between, pseudo_observations
from campaign.models.chemistry import ChemistryEncoder
from campaign.models.kernel import NOISE, FormulationKernel
from campaign.models.knowledge import Knowledge
from campaign.models.posterior import LogNormal, Posterior, fit_hyperparameters
from campaign.models.prior_mean import Estimate, PriorMean
from campaign.models.scales import RatingScale, Scale
from campaign.scoring import variance_calibration
from campaign.spaces.sampler import Sampler

JITTER = 1e-4
MOST_FOR_HYPERPARAMETERS = 250
MOST_WITH_INTERVALS = 900  # each round of expectation propagation inverts the whole covariance
PROPAGATION_ROUNDS, DAMPING = 4, 0.7
VAGUE_LEVEL = 100
USUAL_SCATTER, USUAL_SCATTER_K = 0.05, 3.0  # between batches: on a log scale; of a temperature
PRIOR_ERRORS, FURTHEST = 3, 4  # leave-one-out errors of 1 granted in advance; the most one counts
OPTIMISM, MOST_OPTIMISM = 2.5, 1.1  # times p/n, where theory has 2 for a model that is right
MOST_SEARCH_OPTIMISM = 2  # a search that took honest intervals would explore too much
WILD = 12  # standard deviations: between two fits, such a result is not learnt from


def _sample_sd(results: Results, scale: Scale) -> float:
    """The results' standard deviation on the scale; 1 for a rating, or if there are none."""
    if isinstance(scale, RatingScale) or not len(results):
        return 1.0
    latent = scale.latent(results.y)
    variance = latent.var(ddof=1) if np.ptp(latent) > 1e-12 * abs(latent.mean()) else 0.0
    # Equal results say nothing of the spread; a hundredth of their size keeps intervals open.
    size = abs(float(results.y[0] * scale.slope(results.y)[0]))
    least = size / (3 if results.signs.any() else 100)
    return math.sqrt(max(variance, results.specimen_variance(scale))) or least or 1.0


class GaussianProcess:
    """A GP fitted to one outcome's results on one `scale`. With `knowledge`, there may be none.

    Limits and ratings enter through `censoring.pseudo_observations`. `for_search` takes the weaker
    trend that is used to choose runs.

    Inside, a value on the scale is standardised: its prior mean is taken off, and it is divided by
    `unit`, the size of what the mean leaves unexplained.
    """

    def __init__(
        self,
        space: Sampler,
        results: Results,
        scale: Scale,
        knowledge: Knowledge = Knowledge(),  # noqa: B008
        for_search: bool = False,
    ) -> None:
        self.space, self.scale, self.is_rating = space, scale, isinstance(scale, RatingScale)
        is_exact = not (self.is_rating or results.signs.any())
        self.results = results = results.thinned(MOST_RESULTS if is_exact else MOST_WITH_INTERVALS)
        self.knowledge, self.unit = knowledge, _sample_sd(results, scale)
        self.for_search = for_search
        latent = scale.latent(results.y)
        is_centred = bool(knowledge.scale) or self.is_rating
        # A law's residual belongs to the whole space; any other trend, to where the results are.
        around = space.probe_rows if is_centred else results.rows
        probes = space.probe_rows if knowledge else around
        law, sources = knowledge.on(scale, self.unit, probes)
        if law and not is_centred:
            latent = latent - law.unaided(law.tensor(results.rows))[0]
        level = Coefficient("", "level", 0.0 if is_centred else float(latent.mean()), self.unit)
        self.mean = PriorMean(law, sources, level, probes)
        self.kernel = FormulationKernel(
            ChemistryEncoder(space, results), around, self.mean, for_search, self.is_rating
        )
        self._specimen_variance = results.specimen_variance(scale)
        self.usual_specimens = float(np.median(results.specimens)) if len(results) else 1.0
        if knowledge.scale and not self.is_rating:
            x = self._residual_features(probes)
            self._residual_size = math.sqrt(self.kernel.forward(x, x, diag=True).mean().item())
            self.unit = self.mean.residual_sd / self._residual_size
        self.batch_variance = self._noise_prior.median
        self._fit(results.thinned(MOST_FOR_HYPERPARAMETERS), is_exact)
        self.posterior, _, self._added_variance = self._conditioned(results)
        self.doubts: list[Doubt] = []
        """The results that look mistyped, and that it was fitted without."""

    def standardised(self, rows: np.ndarray) -> tuple[np.ndarray, Any]:
        """The rows' prior mean (rows,) on the scale, and their features for the kernel."""
        level, slopes = self.mean.linearised(self.mean.law.tensor(rows))
        return level, self.kernel.features(rows, slopes * self.mean.sds / self.unit)

    def _residual_features(self, rows: np.ndarray) -> Any:
        return self.kernel.features(rows, np.zeros((len(rows), len(self.mean.sds))))

    @property
    def _coefficient_root(self) -> np.ndarray:
        return self.mean.sds[:, None] * self.kernel.coefficient_root().detach().numpy()

    @property
    def _noise_prior(self) -> LogNormal:
        """On `batch_variance`. What a good law leaves over is mostly the scatter of repeats."""
        if not self.knowledge.law_scale:
            return NOISE
        in_kelvin = USUAL_SCATTER_K * self.results.outcome.is_temperature
        usual = USUAL_SCATTER if self.scale.needs_positive else in_kelvin
        return NOISE._replace(median=min(max((usual / self.unit) ** 2, NOISE.median), 1.0))

    def _known_noise(self, specimens: Any) -> Any:
        return JITTER + self._specimen_variance / self.unit**2 / specimens

    def _conditioned(self, results: Results) -> tuple[Posterior, np.ndarray, np.ndarray]:
        """The posterior; and each result's value on the scale and its added variance.

        For a limit or a rating, those are of its pseudo-observation.
        """
        level, x = self.standardised(results.rows)
        low, high = ((end - level) / self.unit for end in self.scale.intervals(results))
        noise = self.batch_variance + self._known_noise(results.specimens)
        y, is_open = (self.scale.latent(results.y) - level) / self.unit, low < high
        added_variance = np.where(is_open, 0.5, 0.0)
        posterior = Posterior(self.kernel, x, y, noise + added_variance)
        for _ in range(PROPAGATION_ROUNDS if is_open.any() else 0):
            mean, variance = (each[is_open] for each in posterior.left_out())
            others = np.maximum(variance - added_variance[is_open], noise[is_open])
            value, vague = pseudo_observations(mean, others, low[is_open], high[is_open])
            weights = DAMPING / vague, (1 - DAMPING) / added_variance[is_open]
            y[is_open] = (weights[0] * value + weights[1] * y[is_open]) / sum(weights)
            added_variance[is_open] = 1 / sum(weights)
            posterior = Posterior(self.kernel, x, y, noise + added_variance)
        return posterior, level + self.unit * y, added_variance

    def _fit_mean(self, results: Results, values: np.ndarray, noise: np.ndarray) -> None:
        """Fit the laws' coefficients, and then their weights and the size of their residual."""
        x, features = self.mean.law.tensor(results.rows), self._residual_features(results.rows)
        shape = self.kernel.forward(features, features).detach().numpy()
        shape, root = shape + self.batch_variance * np.eye(len(x)), self._coefficient_root
        root[0] *= VAGUE_LEVEL  # a law that is off by a constant is still as related, and as exact
        self.mean.relinearise(x, values, self.unit**2 * shape + np.diag(noise), root)
        slopes = self.mean.linearised(x)[1] @ root
        size = 1.0 if self.is_rating else self._residual_size
        others = slopes @ slopes.T + np.diag(noise)
        sd, wrong = self.mean.weigh(x, values, shape / size**2, others, is_sized=self.is_rating)
        self.unit = sd / size
        self.kernel.grow_tails(wrong)

    def _fit(self, results: Results, is_exact: bool) -> None:
        """Pseudo-observations, coefficients and hyperparameters are found in turn."""
        values, added_variance = self.scale.latent(results.y), np.zeros(len(results))
        has_law = bool(self.knowledge.scale)
        if not len(results) or (np.ptp(results.y) == 0 and (self.is_rating or not has_law)):
            return
        for _ in range(1 if is_exact and not has_law else 2):
            if not is_exact:
                _, values, added_variance = self._conditioned(results)
            noise = self.unit**2 * (self._known_noise(results.specimens) + added_variance)
            if has_law:
                self._fit_mean(results, values, noise)
            level, x = self.standardised(results.rows)
            self.batch_variance = fit_hyperparameters(
                self.kernel,
                x,
                (values - level) / self.unit,
                noise / self.unit**2,
                self._noise_prior,
            )
        if has_law:
            self._fit_mean(results, values, noise)

    @cached_property
    def _estimates(self) -> list[Estimate]:
        root, mean = self._coefficient_root, self.mean
        slopes = mean.linearised(mean.law.tensor(self.results.rows))[1] / self.unit
        shifts, sds = self.posterior.coefficients(slopes, root @ root.T)
        prior_variance, found = (root**2).sum(axis=1), mean.prior + shifts
        precision = (sds**-2.0 - 1 / prior_variance).clip(1e-12)
        z_scores = (found / sds**2 - mean.prior / prior_variance) / np.sqrt(precision)
        columns = (each.tolist() for each in (found, sds, z_scores))
        return list(map(Estimate, mean.law.coefficients, *columns))

    @property
    def coefficients(self) -> list[Estimate]:
        """The posterior of each coefficient of `knowledge.law`, in its order."""
        return [self._estimates[i] for i in self.mean.law_places]

    @property
    def law_weight(self) -> Estimate | None:
        """How far results follow a property's law: 1 in full, and 0 not at all."""
        return self._estimates[self.mean.weight_places[0]] if self.knowledge.law_scale else None

    @property
    def source_weights(self) -> list[Estimate]:
        """What this lab's outcome gains for each unit of each source's."""
        return [self._estimates[i] for i in self.mean.weight_places[self.mean.is_source]]

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the outcome over the campaign, on the scale."""
        if self.is_rating or not self.knowledge.scale:
            return self.unit
        return math.hypot(np.std(self.latent(self.space.probe_rows)), self.unit)

    @property
    def noise_sd(self) -> float:
        """The standard deviation between repeats of one formulation, on the model's scale."""
        return self.unit * math.sqrt(self.batch_variance + self._known_noise(self.usual_specimens))

    def in_unit(self, step: float) -> float:
        """A step on the model's scale in the outcome's unit, taken from the median result."""
        usual = self.scale.latent(self.results.y)
        return self.scale.change(usual if len(usual) else self.latent(self.space.probe_rows), step)

    @cached_property
    def left_out(self) -> Predictive:
        """Each of `self.results` as predicted from all the others, before any inflation."""
        mean, variance = self.posterior.left_out()
        sd = self.unit * np.sqrt(np.maximum(variance - self._added_variance, JITTER))
        level = self.mean(self.mean.law.tensor(self.results.rows)).numpy()
        return Predictive(level + self.unit * mean, sd, sd, self.scale)

    @cached_property
    def misses(self) -> np.ndarray:
        """How many standard deviations each result lies from `left_out`.

        It is 0 where the prediction lies within a limit such as >240, or within a rating's level.
        """
        (low, high), left_out = self.scale.intervals(self.results), self.left_out
        return np.maximum(low - left_out.latent, left_out.latent - high).clip(0) / left_out.sd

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

    @cached_property
    def sd_unit(self) -> float:
        """What a standard deviation of 1 in `posterior` stands for on the scale.

        This is the one place where uncertainty is adjusted. The variance is the cross-validation
        estimate (Bachoc 2013), if that is the larger. Those errors helped to choose p
        hyperparameters, so new ones are larger by some p/n, as in Akaike's final prediction error.
        """
        if self.is_rating:
            return self.unit
        per_result = len(self.kernel.logs) / max(len(self.results), 1)
        if self.for_search:
            return self.unit * math.sqrt(1 + min(per_result, MOST_SEARCH_OPTIMISM))
        errors = self.misses[self.results.signs == 0].clip(max=FURTHEST)
        optimism = min(OPTIMISM * per_result, MOST_OPTIMISM)
        factor = variance_calibration(errors, PRIOR_ERRORS)
        return self.unit * math.sqrt(max(factor * (1 + optimism), 1))

    def _observed(self, x: Any, y: np.ndarray, noise: np.ndarray) -> "GaussianProcess":
        _ = self.sd_unit, self.spread  # of the real results alone
        more = copy.copy(self)
        more.posterior = self.posterior.with_results(x, y, self.batch_variance + noise)
        return more

    def with_pending(self, rows: np.ndarray) -> "GaussianProcess":
        """A copy that also knows these waiting runs, as if each came out as predicted."""
        if not len(rows):
            return self
        x = self.standardised(rows)[1]
        return self._observed(x, self.posterior.mean(x), self._known_noise(np.ones(len(rows))))

    def predict_in_sequence(self, later: Results) -> Predictive:
        """Predict each of the `later` results from this model's and the later ones before it.

        The hyperparameters stay as they are, which makes it much quicker than a fit for each.
        """
        level, x = self.standardised(later.rows)
        low, high = ((end - level) / self.unit for end in self.scale.intervals(later))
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
        variance = (variance - added_variance - noise - self.batch_variance).clip(1e-12)
        return self._prediction(later.rows, level + self.unit * mean, variance)

    @cached_property
    def _unobserved_sd(self) -> float:
        """How much the observed variables move a result, for a run that has none yet."""
        rows = self.results.rows[-MOST_FOR_HYPERPARAMETERS:]
        moves = self.latent(rows) - self.latent(self.space.unobserved(rows))
        return float(np.std(moves)) if len(rows) else 0.0

    def measurement_sd(self, rows: np.ndarray) -> np.ndarray:
        """(rows,): how far a new measurement may lie from the true value, on the scale."""
        unobserved = self._unobserved_sd if self.space.observed else 0.0
        # A law leaves little for hyperparameters to overfit, so its estimate of the noise stands.
        noise = self.noise_sd * (1 if self.knowledge.law_scale else self.sd_unit / self.unit)
        return np.hypot(noise, unobserved * self.space.is_unobserved(rows))

    def _prediction(self, rows: np.ndarray, latent: np.ndarray, variance: np.ndarray) -> Predictive:
        sd = self.sd_unit * np.sqrt(variance)
        return Predictive(latent, sd, np.hypot(sd, self.measurement_sd(rows)), self.scale)

    def latent(self, rows: np.ndarray) -> np.ndarray:
        """The predicted mean (rows,) on the model's scale. It is quicker than `predict`."""
        level, x = self.standardised(rows)
        return level + self.unit * self.posterior.mean(x)

    def predict(self, rows: np.ndarray) -> Predictive:
        """The prediction for each of the (rows, inputs), with its uncertainty."""
        level, x = self.standardised(rows)
        mean, variance = self.posterior.predict(x)
        return self._prediction(rows, level + self.unit * mean, variance)

    def joint(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean (rows,) and covariance (rows, rows) of the true values, on the scale."""
        level, x = self.standardised(rows)
        mean, covariance = self.posterior.joint(x)
        return level + self.unit * mean, self.sd_unit**2 * covariance

    def draws(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, rows): joint draws of the true values, on the scale."""
        mean, covariance = self.joint(rows)
        covariance += JITTER**1.5 * self.sd_unit**2 * np.eye(len(rows))
        return rng.multivariate_normal(mean, covariance, count, method="cholesky")
