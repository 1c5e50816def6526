"""The core's Gaussian process, with a covariance that is a weighted sum of fixed terms.

Only the weights and the noise are learnt, which is quick enough to refit in every fold.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import torch

from campaign.plugin.gp import LogKernel, LogNormal, Posterior, fit_hyperparameters

Terms = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives (terms, i, j) between the training rows `i` and `j`."""
# The prior on an unknown overall level, in the unit of the terms' variances.
LEVEL_VARIANCE = 2.0
CELLS_AT_ONCE = 250_000
# Of the Student's t that a group's deviation follows, and the EM steps that find each one's scale.
GROUP_FREEDOM = 3
GROUP_STEPS = 3


class _Precomputed(LogKernel):
    """A kernel whose inputs are its own terms, which it only weights and sums.

    An input row is (training rows + 1, terms): its terms with each training row, then with itself.
    """

    def __init__(self, variances: Iterable[float], level: float) -> None:
        super().__init__([LogNormal(variance, 1.0) for variance in variances])
        self._level = level

    def forward(self, x1: Any, x2: Any, diag: bool = False, **_: Any) -> Any:
        """Return the covariance of `x1` with the training rows; with `diag`, its variance."""
        covariance = x1 @ self.logs.exp() + self._level
        return covariance[:, -1] if diag else covariance[:, : len(x2)]


def _kernel_inputs(to_training: np.ndarray, to_self: np.ndarray) -> Any:
    """Inputs for `_Precomputed`, from (terms, rows, training rows) and (terms, rows)."""
    joined = np.concatenate([to_training, to_self[..., None]], axis=-1)
    return torch.from_numpy(np.ascontiguousarray(np.moveaxis(joined, 0, -1), dtype=float))


def chunks(rows: int, columns: int) -> list[np.ndarray]:
    """Split row numbers into parts whose terms with `columns` others fit in a few tens of MB."""
    return np.array_split(np.arange(rows), 1 + rows * columns // CELLS_AT_ONCE)


class Groups(NamedTuple):
    """Rows that deviate together, such as those of one paper."""

    labels: np.ndarray
    """(rows,)."""
    own_terms: np.ndarray
    """(terms,): whether a term joins only rows of the same group."""


class SumOfTerms:
    """A Gaussian process fitted to `y`, (rows,), with a learnt variance for each term.

    Each variance has a log-normal prior of sigma 1 about the one given; `variances` and `noise`
    hold those learnt. That is cubic in the rows, so it uses only `tuning_rows`. `level` is the
    prior variance of a constant. `known_noise` is a variance that some rows have on top of the
    learnt one.

    With `groups`, a group that the others contradict has its own terms and noise scaled up, so that
    it pulls less on what they share.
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
        groups: Groups | None = None,
    ) -> None:
        known_noise = np.zeros(len(y)) + known_noise
        kernel = _Precomputed(prior_variances, level)
        tuning_terms = terms(tuning_rows, tuning_rows)
        self.noise = fit_hyperparameters(
            kernel,
            _kernel_inputs(tuning_terms, tuning_terms.diagonal(axis1=1, axis2=2)),
            y[tuning_rows],
            known_noise[tuning_rows],
            LogNormal(prior_noise, 1.0),
        )
        self.variances = kernel.logs.detach().exp().numpy()
        self._is_own_term = (
            np.zeros(len(self.variances), bool) if groups is None else groups.own_terms
        )
        # From here on the terms are summed first, so that memory does not grow with their number.
        parts = [self._sums(terms(rows, np.arange(len(y)))) for rows in chunks(len(y), len(y))]
        shared, own = np.concatenate(parts, axis=1)
        own[np.diag_indices(len(y))] += known_noise + self.noise
        self._scale_of: dict[str, float] = {}
        self._scales = np.ones(len(y))
        self.posterior = _posterior(shared + own, y, level)
        if groups is not None:
            self._scale_groups(groups.labels, shared, own, y, level)

    def _scale_groups(
        self, labels: np.ndarray, shared: np.ndarray, own: np.ndarray, y: np.ndarray, level: float
    ) -> None:
        """Scale each group's own covariance to how far it lies from what the groups share."""
        shared_inputs = _kernel_inputs(shared[None], shared.diagonal()[None])
        for _ in range(GROUP_STEPS):
            deviations = y - self.posterior.predict(shared_inputs)[0]
            for label in np.unique(labels):
                rows = np.flatnonzero(labels == label)
                size = deviations[rows] @ np.linalg.solve(own[np.ix_(rows, rows)], deviations[rows])
                scale = (GROUP_FREEDOM + size) / (GROUP_FREEDOM + len(rows))
                self._scales[rows] = self._scale_of[label] = scale
            self.posterior = _posterior(shared + own * self._scales, y, level)

    def _sums(self, terms: np.ndarray) -> np.ndarray:
        """The weighted sums of the shared terms, and of the groups' own."""
        weights = np.where([~self._is_own_term, self._is_own_term], self.variances, 0.0)
        return np.tensordot(weights, terms, 1)

    def predict(
        self, to_training: np.ndarray, to_self: np.ndarray, labels: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and variance of a new measurement, each (new rows,).

        `to_training` is (terms, new rows, training rows), and `to_self` is (terms, new rows).
        `labels` are the new rows' groups, if the training rows have any.
        """
        scales = 1.0 if labels is None else np.array([self._scale_of.get(g, 1.0) for g in labels])
        (shared, own), (shared_self, own_self) = self._sums(to_training), self._sums(to_self)
        rows = _kernel_inputs(
            (shared + own * self._scales)[None], (shared_self + own_self * scales)[None]
        )
        mean, variance = self.posterior.predict(rows)
        return mean, variance + self.noise * scales


def _posterior(covariance: np.ndarray, y: np.ndarray, level: float) -> Posterior:
    """The core's posterior for a ready `covariance`, (rows, rows), that includes the noise."""
    rows = _kernel_inputs(covariance[None], covariance.diagonal()[None])
    return Posterior(_Precomputed([1.0], level), rows, y, np.zeros(len(y)))
