"""Least-squares fits to a property against temperature: two lines, a hyperbola, a polynomial."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from campaign_md.arrays import Floats

LEAST_POINTS_PER_LINE = 3
_BREAKS_TRIED = 600


@dataclass(frozen=True)
class Bend:
    """Two lines that meet at `break_k`, or the hyperbola that has them as its asymptotes.

    The slopes are per kelvin. `width_k` is how far the hyperbola rounds the corner; 0 leaves it
    sharp.
    """

    break_k: float
    value_at_break: float
    cold_slope: float
    hot_slope: float
    width_k: float = 0.0

    def __call__(self, temperature_k: Floats) -> Floats:
        """The value of the curve at each temperature."""
        line = [self.value_at_break, self.cold_slope, self.hot_slope - self.cold_slope]
        return _basis(temperature_k, self.break_k, self.width_k) @ line


def best_breaks_k(temperature_k: Floats, values: Floats) -> Floats:
    """Where two joined lines break, for each of several curves over the same temperatures.

    `values` is (curves, points) and the result is (curves,). A fine grid of breaks is searched,
    because the squared error has many local minima.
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
    """The two joined lines that fit the values best, with at least three points on each."""
    (break_k,) = best_breaks_k(temperature_k, values[None])
    return _with_best_lines(temperature_k, values, break_k, 0.0)


def fit_hyperbola(temperature_k: Floats, values: Floats, start_k: float) -> Bend:
    """The best hyperbola that is centred within the scan and no wider than it.

    The search for its centre begins at `start_k`.
    """
    span_k, scale = np.ptp(temperature_k), np.ptp(values) or 1.0

    def misfit(shape: Floats) -> Floats:
        return (_with_best_lines(temperature_k, values, *shape)(temperature_k) - values) / scale

    bounds = ([temperature_k.min(), 0.0], [temperature_k.max(), span_k])
    best = least_squares(misfit, [start_k, span_k / 10], bounds=bounds, x_scale=span_k, gtol=1e-12)
    return _with_best_lines(temperature_k, values, *best.x)


def fit_polynomial(temperature_k: Floats, values: Floats, degree: int) -> Floats:
    """The best polynomial of this degree, as its value at each temperature."""
    return np.asarray(np.polynomial.Polynomial.fit(temperature_k, values, degree)(temperature_k))


def _basis(temperature_k: Floats, break_k: float, width_k: float) -> Floats:
    above_k = temperature_k - break_k
    hinge_k = (above_k + np.hypot(above_k, width_k)) / 2
    return np.column_stack([np.ones_like(above_k), above_k, hinge_k])


def _with_best_lines(temperature_k: Floats, values: Floats, break_k: float, width_k: float) -> Bend:
    value, slope, change = np.linalg.lstsq(_basis(temperature_k, break_k, width_k), values)[0]
    return Bend(float(break_k), float(value), float(slope), float(slope + change), float(width_k))
