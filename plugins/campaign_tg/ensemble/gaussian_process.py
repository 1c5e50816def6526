"""The core's Gaussian process, with a covariance that is a weighted sum of fixed terms.

Only the weights and the noise are learnt, which is quick enough to refit in every fold.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch

from campaign.plugin.gp import LogKernel, LogNormal, Posterior, fit_hyperparameters

Terms = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives (terms, i, j) between the training rows `i` and `j`."""
# The prior on an unknown overall level, in the unit of the terms' variances.
LEVEL_VARIANCE = 2.0
CELLS_AT_ONCE = 250_000


class _Precomputed(LogKernel):
    """A row is (training rows + 1, terms): its terms with each training row, then with itself."""

    def __init__(self, variances: Iterable[float], level: float) -> None:
        super().__init__([LogNormal(variance, 1.0) for variance in variances])
        self._level = level

    def forward(self, x1: Any, x2: Any, diag: bool = False, **_: Any) -> Any:
        covariance = x1 @ self.logs.exp() + self._level
        return covariance[:, -1] if diag else covariance[:, : len(x2)]


def _rows(to_training: np.ndarray, to_self: np.ndarray) -> Any:
    joined = np.concatenate([to_training, to_self[..., None]], axis=-1)
    return torch.from_numpy(np.ascontiguousarray(np.moveaxis(joined, 0, -1), dtype=float))


def chunks(rows: int, columns: int) -> list[np.ndarray]:
    """Row numbers, in parts whose terms with so many columns fit in a few tens of MB."""
    return np.array_split(np.arange(rows), 1 + rows * columns // CELLS_AT_ONCE)


class SumOfTerms:
    """Fitted to `y`. Each variance has a log-normal prior of sigma 1 about the one given.

    Learning the weights is cubic in the rows, so it uses only `tuning_rows`. `known_noise` is
    a variance that some rows have on top of the learnt one.
    """

    def __init__(
        self,
        terms: Terms,
        y: np.ndarray,
        prior_variances: Iterable[float],
        prior_noise: float,
        tuning_rows: np.ndarray,
        level: float = LEVEL_VARIANCE,
        known_noise: np.ndarray | float = 0.0,
    ) -> None:
        known_noise = np.zeros(len(y)) + known_noise
        kernel, among = _Precomputed(prior_variances, level), terms(tuning_rows, tuning_rows)
        self.noise = fit_hyperparameters(
            kernel,
            _rows(among, among.diagonal(axis1=1, axis2=2)),
            y[tuning_rows],
            known_noise[tuning_rows],
            LogNormal(prior_noise, 1.0),
        )
        self.variances = kernel.logs.detach().exp().numpy()
        # From here on the terms are summed first, so that memory does not grow with their number.
        every = np.arange(len(y))
        summed = np.vstack([self._sum(terms(rows, every)) for rows in chunks(len(y), len(y))])
        self.posterior = Posterior(
            _Precomputed([1.0], level),
            _rows(summed[None], summed.diagonal()[None]),
            y,
            known_noise + self.noise,
        )

    def _sum(self, terms: np.ndarray) -> np.ndarray:
        return np.tensordot(self.variances, terms, 1)

    def predict(self, to_training: np.ndarray, to_self: np.ndarray) -> tuple[np.ndarray, ...]:
        """The mean and variance of a measurement, from (terms, new, rows) and (terms, new)."""
        rows = _rows(self._sum(to_training)[None], self._sum(to_self)[None])
        mean, variance = self.posterior.predict(rows)
        return mean, variance + self.noise
