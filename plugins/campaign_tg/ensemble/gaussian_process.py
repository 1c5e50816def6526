"""A Gaussian process whose covariance is a weighted sum of fixed terms.

Only the weights are learnt. That takes milliseconds, so validation can refit in every fold;
scikit-learn's GP cannot take precomputed terms, and BoTorch would cost a second for each fit.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize

# The prior on the overall level, in the unit of the terms' variances.
LEVEL_VARIANCE = 2.0
# Learning the weights is cubic in the rows, and gains little from more than these.
ROWS_FOR_WEIGHTS = 250


class SumOfTerms:
    def __init__(
        self, terms: np.ndarray, y: np.ndarray, prior_variances: np.ndarray, prior_noise: float
    ) -> None:
        """Fit to `terms` (terms, rows, rows). Each variance has a log-normal prior of sigma 1."""
        some = np.sort(np.random.default_rng(0).permutation(len(y))[:ROWS_FOR_WEIGHTS])
        variances = _likeliest_variances(
            np.concatenate([terms[:, some[:, None], some], np.eye(len(some))[None]]),
            y[some],
            np.log([*prior_variances, prior_noise]),
        )
        self._variances, self._noise = variances[:-1], variances[-1]
        covariance = self._covariance(terms) + self._noise * np.eye(len(y))
        self._factor = np.linalg.cholesky(covariance)
        self._coefficients = cho_solve((self._factor, True), y)

    def _covariance(self, terms: np.ndarray) -> np.ndarray:
        return np.tensordot(self._variances, terms, 1) + LEVEL_VARIANCE

    def predict(self, to_training: np.ndarray, to_self: np.ndarray) -> tuple[np.ndarray, ...]:
        """The mean and variance of a measurement, from (terms, new, rows) and (terms, new)."""
        cross = self._covariance(to_training)
        explained = (solve_triangular(self._factor, cross.T, lower=True) ** 2).sum(axis=0)
        return cross @ self._coefficients, self._covariance(to_self) - explained + self._noise


def _likeliest_variances(terms: np.ndarray, y: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    def negative_log_posterior(log_variances: np.ndarray) -> tuple[float, np.ndarray]:
        variances, shift = np.exp(log_variances), log_variances - log_prior
        factor = cho_factor(np.tensordot(variances, terms, 1) + LEVEL_VARIANCE, lower=True)
        inverse = cho_solve(factor, np.eye(len(y)))
        solved = inverse @ y
        value = y @ solved / 2 + np.log(np.diag(factor[0])).sum() + shift @ shift / 2
        slope = np.tensordot(terms, inverse - np.outer(solved, solved), 2) / 2
        return value, variances * slope + shift

    bounds = [(centre - 5, centre + 5) for centre in log_prior]
    best = minimize(negative_log_posterior, log_prior, jac=True, bounds=bounds, tol=1e-5)
    return np.exp(best.x)
