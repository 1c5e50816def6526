"""The campaign's Gaussian process: fitted by BoTorch, then read from one Cholesky factor."""

import copy
import math
import warnings
from typing import Any

import numpy as np
import torch
from botorch.models import SingleTaskGP
from botorch.optim.fit import fit_gpytorch_mll_scipy
from gpytorch.constraints import Positive
from gpytorch.likelihoods import FixedNoiseGaussianLikelihood
from gpytorch.means import ZeroMean
from gpytorch.mlls import ExactMarginalLogLikelihood
from gpytorch.priors import NormalPrior
from scipy.linalg import cholesky, solve_triangular

from campaign.models.base import Prediction, Results
from campaign.models.encoding import Encoder
from campaign.models.kernel import NOISE, FormulationKernel
from campaign.spaces.space import Space

JITTER = 1e-4
MOST_FOR_HYPERPARAMETERS = 250
MOST_RESULTS = 3000
CHUNK_CELLS = 250_000


def _thinned(results: Results, most: int) -> Results:
    """Evenly through the ranks, so that the best and the worst stay."""
    if len(results) <= most:
        return results
    ranks = np.linspace(0, len(results) - 1, most).round().astype(int)
    return results[np.sort(np.argsort(results.y, kind="stable")[ranks])]


def botorch_model(kernel: FormulationKernel, x: Any, y: np.ndarray, known: np.ndarray) -> Any:
    """The noise is the `known` specimen scatter plus a learned batch-to-batch term."""
    likelihood = FixedNoiseGaussianLikelihood(
        torch.from_numpy(known),
        learn_additional_noise=True,
        noise_constraint=Positive(transform=torch.exp, inv_transform=torch.log),
    ).double()
    batch = likelihood.second_noise_covar
    batch.initialize(raw_noise=torch.tensor([math.log(NOISE.median)]))
    batch.register_prior("prior", NormalPrior(math.log(NOISE.median), NOISE.spread), "raw_noise")
    return SingleTaskGP(
        x,
        torch.from_numpy(y)[:, None],
        likelihood=likelihood,
        covar_module=kernel,
        mean_module=ZeroMean(),
        outcome_transform=None,
    )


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
        self._x = self.kernel.features(results.rows[:0], results.sources[:0])
        self._factor, self._whitened = np.empty((0, 0)), np.empty(0)
        self._condition(results)

    def _fit(self, results: Results, flat: bool) -> float:
        if flat:
            return NOISE.median
        x = self.kernel.features(results.rows, results.sources)
        y = (results.y - self.centre) / self.scale
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of inputs outside the unit cube, and early stops
            model = botorch_model(self.kernel, x, y, self._known_noise(results.specimens))
            likelihood = ExactMarginalLogLikelihood(model.likelihood, model)
            # Far outside the priors, so they only keep a wild step from overflowing.
            bounds = {
                name: self.kernel.bounds if name.endswith("logs") else (-12.0, 3.0)
                for name, _ in likelihood.named_parameters()
            }
            options = {"maxiter": 40, "ftol": 3e-4}
            fit_gpytorch_mll_scipy(likelihood, bounds=bounds, options=options)
        return model.likelihood.second_noise.item()

    def _known_noise(self, specimens: Any) -> Any:
        return JITTER + self.specimen_variance / specimens

    @property
    def noise_sd(self) -> float:
        """Between repeats of one formulation, in the outcome's unit."""
        return self.scale * math.sqrt(self.batch_variance + self._known_noise(self.usual_specimens))

    def _covariance(self, one: Any, other: Any, diag: bool = False) -> np.ndarray:
        with torch.no_grad():
            return self.kernel.forward(one, other, diag=diag).numpy()

    def _projected(self, x: Any) -> np.ndarray:
        cross = self._covariance(x, self._x).T
        return solve_triangular(self._factor, cross, lower=True, check_finite=False)

    def _condition(self, results: Results) -> None:
        """Extend the Cholesky factor by these results."""
        x = self.kernel.features(results.rows, results.sources)
        noise = np.diag(self.batch_variance + self._known_noise(results.specimens))
        known = self._projected(x)
        corner = cholesky(self._covariance(x, x) + noise - known.T @ known, lower=True)
        surprise = (results.y - self.centre) / self.scale - known.T @ self._whitened
        self._whitened = np.r_[self._whitened, solve_triangular(corner, surprise, lower=True)]
        self._factor = np.block([[self._factor, np.zeros(known.shape)], [known.T, corner]])
        self._x = torch.cat([self._x, x])

    def knowing(self, results: Results) -> "GaussianProcess":
        """The same hyperparameters, with more results."""
        more = copy.copy(self)
        more._condition(results)
        return more

    def expecting(self, rows: np.ndarray) -> "GaussianProcess":
        return self.knowing(Results.plain(rows, self.predict(rows).mean)) if len(rows) else self

    def _own(self, rows: np.ndarray) -> Any:
        return self.kernel.features(rows, np.full(len(rows), ""))

    def predict(self, rows: np.ndarray) -> Prediction:
        mean, variance = np.empty(len(rows)), np.empty(len(rows))
        size = max(CHUNK_CELLS // len(self._x), 500)
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            known = self._projected(x := self._own(rows[part]))
            mean[part] = self._whitened @ known
            variance[part] = self._covariance(x, x, diag=True) - np.einsum("ij,ij->j", known, known)
        sd = self.scale * self.caution * np.sqrt(variance.clip(1e-12))
        return Prediction(self.centre + self.scale * mean, sd, np.hypot(sd, self.noise_sd))

    def joint(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean (rows,) and covariance (rows, rows) of the true values."""
        known = self._projected(x := self._own(rows))
        covariance = self._covariance(x, x) - known.T @ known
        return self.centre + self.scale * (self._whitened @ known), (
            self.scale * self.caution
        ) ** 2 * covariance

    def left_out(self) -> Prediction:
        """Each of `self.results` as predicted from all the others (Rasmussen and Williams, 5.4)."""
        inverse = solve_triangular(self._factor, np.eye(len(self._factor)), lower=True)
        precision = (inverse**2).sum(axis=0)
        sd = self.scale / np.sqrt(precision)
        return Prediction(
            self.results.y - self.scale * (self._whitened @ inverse) / precision, sd, sd
        )
