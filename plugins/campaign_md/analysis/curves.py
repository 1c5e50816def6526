"""Least-squares shapes of a property against temperature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

LEAST_POINTS_PER_LINE = 3
_BREAKS_TRIED = 600


@dataclass(frozen=True)
class Bend:
    """Two lines that meet at `break_k`; with a `width_k`, the hyperbola that they bound."""

    break_k: float
    value_at_break: float
    cold_slope: float
    hot_slope: float
    width_k: float = 0.0

    def __call__(self, temperature_k: Floats) -> Floats:
        """The fitted values."""
        line = [self.value_at_break, self.cold_slope, self.hot_slope - self.cold_slope]
        return _basis(temperature_k, self.break_k, self.width_k) @ line


def best_breaks_k(temperature_k: Floats, values: Floats) -> Floats:
    """The break of two joined lines for each row of `values`, (curves, points).

    Every candidate is tried, since the error has many local minima.
    """
    rising_k = np.sort(temperature_k)
    inner_k = rising_k[LEAST_POINTS_PER_LINE - 1], rising_k[-LEAST_POINTS_PER_LINE]
    candidates_k = np.linspace(*inner_k, _BREAKS_TRIED)
    hinges = np.maximum(temperature_k[:, None] - candidates_k, 0)
    # With the straight line projected out, the best hinge is the one most like the values.
    line, _ = np.linalg.qr(np.vander(temperature_k - temperature_k.mean(), 2))
    hinges -= line @ (line.T @ hinges)
    explained = (values @ hinges) ** 2 / np.maximum((hinges**2).sum(axis=0), 1e-9)
    return np.asarray(candidates_k[np.argmax(explained, axis=1)])


def fit_two_lines(temperature_k: Floats, values: Floats) -> Bend:
    """Two joined lines."""
    (break_k,) = best_breaks_k(temperature_k, values[None])
    return _with_best_lines(temperature_k, values, break_k, 0.0)


def fit_hyperbola(temperature_k: Floats, values: Floats, start_k: float) -> Bend:
    """A hyperbola centred within the scan, and no wider than it."""
    span_k, scale = np.ptp(temperature_k), np.ptp(values) or 1.0

    def misfit(shape: Floats) -> Floats:
        return (_with_best_lines(temperature_k, values, *shape)(temperature_k) - values) / scale

    bounds = ([temperature_k.min(), 0.0], [temperature_k.max(), span_k])
    best = least_squares(misfit, [start_k, span_k / 10], bounds=bounds, x_scale=span_k, gtol=1e-12)
    return _with_best_lines(temperature_k, values, *best.x)


def fit_polynomial(temperature_k: Floats, values: Floats, degree: int) -> Floats:
    """The fitted values of a polynomial, which has no break."""
    return np.asarray(np.polynomial.Polynomial.fit(temperature_k, values, degree)(temperature_k))


def _basis(temperature_k: Floats, break_k: float, width_k: float) -> Floats:
    above_k = temperature_k - break_k
    hinge_k = (above_k + np.hypot(above_k, width_k)) / 2
    return np.column_stack([np.ones_like(above_k), above_k, hinge_k])


def _with_best_lines(temperature_k: Floats, values: Floats, break_k: float, width_k: float) -> Bend:
    value, slope, change = np.linalg.lstsq(_basis(temperature_k, break_k, width_k), values)[0]
    return Bend(float(break_k), float(value), float(slope), float(slope + change), float(width_k))
