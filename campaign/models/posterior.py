"""The one Gaussian process: hyperparameters by BoTorch's optimiser, then one Cholesky factor.

It knows nothing of formulations. Values are standardised, and the prior mean is 0.
"""

import copy
import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from botorch.optim.core import scipy_minimize
from gpytorch.kernels import Kernel
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

CHUNK_CELLS = 250_000
KERNEL_CELLS = 60_000  # at a time, so that the kernel's temporary arrays stay in the CPU's cache
LOG_NOISE_BOUNDS = (-12.0, 3.0)


class LogNormal(NamedTuple):
    """A prior on a positive number. `spread` is the standard deviation of its logarithm."""

    median: float
    spread: float


def matern(distance: Any) -> Any:
    """The Matérn 5/2 correlation at a `distance` in length scales, for tensors."""
    scaled = math.sqrt(5) * distance
    return (1 + scaled + scaled * scaled / 3) * torch.exp(-scaled)


class LogKernel(Kernel):
    """A GPyTorch kernel whose hyperparameters are one vector of logarithms, `logs`.

    That keeps a fit quick. A subclass gives `forward(x1, x2, diag=False)` on double tensors.
    """

    def __init__(self, priors: Sequence[LogNormal]) -> None:
        super().__init__()
        medians, self.spreads = torch.tensor(priors, dtype=torch.double).T
        self.centres = medians.log()
        self.register_parameter("logs", torch.nn.Parameter(self.centres.clone()))


class _LogEvidence(torch.autograd.Function):
    """log N(y | 0, covariance), with its gradient in closed form (Rasmussen and Williams, 5.9)."""

    @staticmethod
    def forward(context: Any, covariance: Any, y: Any) -> Any:
        """The log density of y (results,), given its covariance (results, results)."""
        factor = torch.linalg.cholesky(covariance)
        inverse = torch.cholesky_inverse(factor)
        weights = inverse @ y
        context.gradient = (torch.outer(weights, weights) - inverse) / 2
        return -(weights @ y + len(y) * math.log(2 * math.pi)) / 2 - factor.diagonal().log().sum()

    @staticmethod
    def backward(context: Any, outer: Any) -> Any:
        """The gradient with respect to the covariance. There is none for y."""
        return outer * context.gradient, None


def fit_hyperparameters(
    kernel: LogKernel, x: Any, y: np.ndarray, known_noise: np.ndarray, noise: LogNormal
) -> float:
    """Set a kernel to its most probable hyperparameters (MAP), starting from those that it has.

    Args:
        kernel: It is changed in place.
        x: (results, columns) inputs, as a tensor.
        y: (results,) values.
        known_noise: (results,) variances that are known.
        noise: The prior of a further variance, which all results share.

    Returns:
        That further variance.
    """
    log_noise = torch.tensor([math.log(noise.median)], dtype=torch.double, requires_grad=True)
    values, known = torch.from_numpy(y), torch.from_numpy(known_noise)

    def loss_and_gradients() -> tuple[Any, Any]:
        covariance = kernel.forward(x, x) + torch.diag(known + log_noise.exp())
        surprise = (((kernel.logs - kernel.centres) / kernel.spreads) ** 2).sum()
        surprise = surprise + (((log_noise - math.log(noise.median)) / noise.spread) ** 2).sum()
        loss = (surprise / 2 - _LogEvidence.apply(covariance, values)) / len(y)
        return loss, torch.autograd.grad(loss, [kernel.logs, log_noise])

    # Far outside the priors, so they only keep a wild step from overflowing.
    bounds = {
        "logs": (kernel.centres - 7 * kernel.spreads, kernel.centres + 5 * kernel.spreads),
        "noise": LOG_NOISE_BOUNDS,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of early stops
        parameters = {"logs": kernel.logs, "noise": log_noise}
        scipy_minimize(
            loss_and_gradients, parameters, bounds, options={"maxiter": 40, "ftol": 3e-4}
        )
    return math.exp(log_noise.item())


class Posterior:
    """The Gaussian process given the values `y` (results,) at `x` (results, columns).

    `noise` (results,) is each value's noise variance. The kernel's hyperparameters stay as they
    are.
    """

    def __init__(self, kernel: LogKernel, x: Any, y: np.ndarray, noise: np.ndarray) -> None:
        self.kernel, self._x, self._y = kernel, x[:0], np.empty(0)
        self._factor, self._whitened = np.empty((0, 0)), np.empty(0)
        self._extend(x, y, noise)

    def covariance(self, one: Any, other: Any, diag: bool = False) -> np.ndarray:
        """The prior covariance between the rows `one` and `other`; with `diag`, its diagonal."""
        with torch.no_grad():
            if diag or len(one) * len(other) <= CHUNK_CELLS:
                return self.kernel.forward(one, other, diag=diag).numpy()
            # By rows alone: a plugin's kernel may count on getting all of `other`.
            found, size = np.empty((len(one), len(other))), max(KERNEL_CELLS // len(other), 64)
            for i in range(0, len(one), size):
                found[i : i + size] = self.kernel.forward(one[i : i + size], other).numpy()
            return found

    def _projected(self, x: Any) -> np.ndarray:
        cross = self.covariance(x, self._x).T
        return solve_triangular(
            self._factor, cross, lower=True, overwrite_b=True, check_finite=False
        )

    def _extend(self, x: Any, y: np.ndarray, noise: np.ndarray) -> None:
        known, covariance = self._projected(x), self.covariance(x, x)
        covariance[np.diag_indices(len(y))] += noise
        if len(self._y):
            covariance -= known.T @ known
        factor = corner = cholesky(covariance.T, lower=True, overwrite_a=True)
        surprise = solve_triangular(corner, y - known.T @ self._whitened, lower=True)
        if len(self._y):
            factor = np.zeros((len(self._y) + len(y),) * 2, order="F")
            factor[: len(self._y), : len(self._y)] = self._factor
            factor[len(self._y) :] = np.hstack([known.T, corner])
        self._factor, self._whitened = factor, np.r_[self._whitened, surprise]
        self._x, self._y = torch.cat([self._x, x]), np.r_[self._y, y]

    def with_results(self, x: Any, y: np.ndarray, noise: np.ndarray) -> "Posterior":
        """A copy that also knows the values `y` at `x`, with `noise` as their variances.

        The Cholesky factor is extended, not made anew.
        """
        more = copy.copy(self)
        more._extend(x, y, noise)
        return more

    def predict(self, x: Any) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of the true value at each row of `x` (rows, columns)."""
        mean, variance = np.empty(len(x)), np.empty(len(x))
        size = max(CHUNK_CELLS // max(len(self._x), 1), 500)
        for start in range(0, len(x), size):
            part = slice(start, start + size)
            known = self._projected(x[part])
            mean[part] = self._whitened @ known
            explained = np.einsum("ij,ij->j", known, known)
            variance[part] = self.covariance(x[part], x[part], diag=True) - explained
        return mean, variance.clip(1e-12)

    def mean(self, x: Any) -> np.ndarray:
        """The mean that `predict` gives at the rows `x`, which alone is much quicker."""
        size, weights = max(CHUNK_CELLS // max(len(self._x), 1), 500), self.weights
        parts = (
            self.covariance(x[i : i + size], self._x) @ weights for i in range(0, len(x), size)
        )
        return np.concatenate([np.empty(0), *parts])

    def coefficients(
        self, features: np.ndarray, covariance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The posterior means and standard deviations (terms,) of the kernel's linear terms.

        `features` (results, terms) are what the terms multiply, and `covariance` (terms, terms) is
        their prior's.
        """
        known = solve_triangular(self._factor, features @ covariance, lower=True)
        variances = covariance.diagonal() - (known**2).sum(axis=0)
        return self._whitened @ known, np.sqrt(variances.clip(1e-12 * covariance.diagonal()))

    def moments(self, x: Any) -> tuple[Any, Any]:
        """At the rows `x`, the mean (..., rows) and covariance (..., rows, rows), as tensors."""
        cross = self.kernel.forward(self._x, x)
        known = torch.linalg.solve_triangular(torch.from_numpy(self._factor), cross, upper=False)
        mean = torch.from_numpy(self._whitened) @ known
        return mean, self.kernel.forward(x, x) - known.mT @ known

    def joint(self, x: Any) -> tuple[np.ndarray, np.ndarray]:
        """As `moments` of the rows `x`, in arrays."""
        with torch.no_grad():
            mean, covariance = self.moments(x)
        return mean.numpy(), covariance.numpy()

    def _inverse_factor(self) -> np.ndarray:
        return dtrtri(self._factor, lower=True)[0] if len(self._y) else self._factor

    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each result's mean and variance, noise included, as predicted from all the others.

        Rasmussen and Williams, section 5.4.2.
        """
        inverse = self._inverse_factor()
        precision = np.einsum("ij,ij->j", inverse, inverse)
        return self._y - (self._whitened @ inverse) / precision, 1 / precision

    def one_step_ahead(self) -> tuple[np.ndarray, np.ndarray]:
        """Each result's mean and variance, noise included, as predicted from those before it."""
        sd = self._factor.diagonal()
        return self._y - sd * self._whitened, sd**2

    @property
    def sum_of_squares(self) -> float:
        """The results' squared Mahalanobis length, which should be about their count."""
        return float(self._whitened @ self._whitened)

    @property
    def weights(self) -> np.ndarray:
        """The vector (results,) that turns a row's covariance with the results into its mean."""
        return solve_triangular(
            self._factor, self._whitened, lower=True, trans="T", check_finite=False
        )

    def groups_left_out(self, groups: np.ndarray) -> np.ndarray:
        """Each result's mean, as predicted from the results that have another label in `groups`."""
        inverse = self._inverse_factor()
        weights, mean = self.weights, self._y.copy()
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            mean[rows] -= np.linalg.solve(inverse[:, rows].T @ inverse[:, rows], weights[rows])
        return mean
