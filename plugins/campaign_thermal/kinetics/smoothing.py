"""A run's noisy rate as a smooth function of its conversion."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline, make_interp_spline, make_lsq_spline

from campaign_thermal.run import Floats

_KNOT_COUNTS = (5, 8, 12, 20, 40)
_ROWS_PER_KNOT = 3
_EDGE_SHARE = 0.002  # of the conversion reached: beyond it there is only baseline
_POINTS = 800


@dataclass(frozen=True, eq=False)
class SmoothCurve:
    """Dense samples of one run in order of time; conversion never falls."""

    time_s: Floats
    temperature_k: Floats
    conversion: Floats
    rate_per_s: Floats
    noise: float  # of the smoothed rate, as a share of its peak

    def at(self, alpha: ArrayLike, signal: Floats) -> Floats:
        """One of this curve's signals at each conversion; NaN where the run never was."""
        levels = np.asarray(alpha, dtype=float)
        return np.asarray(np.interp(levels, self.conversion, signal, left=np.nan, right=np.nan))

    def conversion_at_maximum(self, signal: Floats, lowest: float = 0.0) -> float:
        """The conversion, from `lowest` up, at which one of this curve's signals peaks.

        It comes from a cubic through the top of the peak: the noisier the run, the more of it.
        """
        kept = self.conversion >= lowest
        alpha, height = self.conversion[kept], signal[kept]
        top = int(np.argmax(height))
        below = np.flatnonzero(height < height[top] * (1 - min(0.2, 0.001 + 40 * self.noise)))
        start = int(below[below < top].max(initial=-1)) + 1
        stop = int(below[below > top].min(initial=len(alpha)))
        if len(np.unique(alpha[start:stop])) < 8:
            return float(alpha[top])
        cubic = np.polynomial.Polynomial.fit(alpha[start:stop], height[start:stop], 3)
        grid = np.linspace(alpha[start], alpha[stop - 1], 2001)
        return float(grid[np.argmax(cubic(grid))])


def fit_spline(
    time_s: Floats, temperature_k: Floats, conversion: Floats, rate_per_s: Floats
) -> SmoothCurve:
    """Fit a cubic spline to the rate, with knots that follow the reaction.

    The number of knots minimises the Bayesian information criterion, so clean data keep every
    detail and noisy data do not. Times must rise strictly.

    The arrays have shape (rows,), in s, K, from 0 to 1, and in 1/s.
    """
    # The mean of the two monotone envelopes: either one alone is biased by noise.
    rising = (np.maximum.accumulate(conversion) + np.minimum.accumulate(conversion[::-1])[::-1]) / 2
    span = rising[-1] - rising[0]
    first, last = np.searchsorted(
        rising, rising[0] + span * np.array([_EDGE_SHARE, 1 - _EDGE_SHARE])
    )
    rows = slice(max(0, int(first) - 2), int(last) + 2)
    time, alpha, rate = time_s[rows], rising[rows], rate_per_s[rows]

    progress = reaction_progress(time, alpha)
    dense_s = np.interp(np.linspace(0, 1, _POINTS), progress, time)
    fits = [_spline(time, rate, progress, count) for count in _KNOT_COUNTS]
    _, spline, error = min(fits, key=lambda fit: fit[0])
    smoothed = np.asarray(spline(dense_s), dtype=float)
    return SmoothCurve(
        time_s=dense_s,
        temperature_k=np.interp(dense_s, time, temperature_k[rows]),
        conversion=np.interp(dense_s, time, alpha),
        rate_per_s=smoothed,
        noise=error / float(smoothed.max()),
    )


def differentiate(time_s: Floats, conversion: Floats) -> tuple[Floats, Floats, Floats]:
    """Times, conversion and rate from a table of conversion alone.

    A noisy table is smoothed and a coarse one is filled in, so there may be more times than were
    given.
    """
    middle = conversion[np.abs(conversion - 0.5) < 0.48]
    if _is_noisy(middle):
        progress = reaction_progress(time_s, conversion)
        fits = [_spline(time_s, conversion, progress, count) for count in _KNOT_COUNTS]
        spline = min(fits, key=lambda fit: fit[0])[1]
    else:
        spline = make_interp_spline(time_s, conversion)
        steps = (len(time_s) - 1) * (_POINTS // 4 // max(len(middle), 10) + 1)
        time_s = np.interp(np.linspace(0, 1, steps + 1), np.linspace(0, 1, len(time_s)), time_s)
    return (
        time_s,
        np.asarray(spline(time_s), dtype=float),
        np.asarray(spline(time_s, 1), dtype=float),
    )


def reaction_progress(time_s: Floats, conversion: Floats) -> Floats:
    """A measure of each row's progress from 0 to 1, half by time and half by conversion.

    Even steps in it resolve both the peak and the tails.
    """
    cured = np.maximum.accumulate(conversion) - conversion[0]
    progress: Floats = (time_s - time_s[0]) / (time_s[-1] - time_s[0]) + cured / (cured[-1] or 1.0)
    return progress / float(progress[-1])


def _is_noisy(conversion: Floats) -> bool:
    """Whether the scatter rivals the steps. Less is left in the rate, for `smooth` to remove."""
    if len(conversion) <= 12:
        return False
    # Differencing shrinks a smooth curve and enlarges noise.
    third, fourth = (float(np.std(np.diff(conversion, order))) for order in (3, 4))
    return fourth > max(third, 0.5 * float(np.ptp(conversion)) / len(conversion))


def _spline(
    time_s: Floats, values: Floats, progress: Floats, knots: int
) -> tuple[float, BSpline[np.float64], float]:
    """The information criterion, the spline, and the standard error of its values."""
    count = len(time_s)
    rows = np.searchsorted(progress, np.linspace(0, 1, knots + 2)[1:-1])
    rows = np.unique(rows // _ROWS_PER_KNOT) * _ROWS_PER_KNOT
    inner = time_s[rows[(rows >= _ROWS_PER_KNOT) & (rows < count - _ROWS_PER_KNOT)]]
    degree = min(3, count - 1)
    vector = np.concatenate([[time_s[0]] * (degree + 1), inner, [time_s[-1]] * (degree + 1)])
    spline = make_lsq_spline(time_s, values, vector, k=degree, method="norm-eq")
    variance = float(np.mean((values - spline(time_s)) ** 2)) + 1e-300
    terms = len(inner) + degree + 1
    criterion = count * np.log(variance) + terms * np.log(count)
    return float(criterion), spline, float(np.sqrt(variance * terms / count))
