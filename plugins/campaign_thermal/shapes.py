"""Peaks, lines and noise of a sampled curve. Positions are row numbers.

NumPy only: importing scipy.signal takes longer than reading and analysing a large export.
"""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.run import Floats


@dataclass(frozen=True)
class Line:
    """The straight line y = intercept + slope × x."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> "Line":
        """The least-squares line through the points; level if all x are equal."""
        spread = x - x.mean()
        slope = float(spread @ y / (spread @ spread)) if spread.any() else 0.0
        return cls.through(float(x.mean()), float(y.mean()), slope)

    @classmethod
    def through(cls, x: float, y: float, slope: float) -> "Line":
        """The line with this slope that passes through the point (x, y)."""
        return cls(float(slope), float(y - slope * x))

    def at(self, x: float) -> float:
        """The line's y at one x."""
        return float(self.intercept + self.slope * x)

    def over(self, x: Floats) -> Floats:
        """The line's y at each x of an array."""
        return self.intercept + self.slope * x

    def meets(self, other: "Line") -> float:
        """The x at which two lines cross; NaN if they are parallel."""
        closing = self.slope - other.slope
        return (other.intercept - self.intercept) / closing if closing else float("nan")


@dataclass(frozen=True)
class Peak:
    """A maximum at row `top`, which stands `prominence` above the higher of its two valleys."""

    top: int
    prominence: float
    left: int  # the nearest rows on each side that are half the prominence lower
    right: int

    @property
    def width(self) -> int:
        """The width at half the prominence, in rows."""
        return self.right - self.left


def noise_of(y: Floats) -> float:
    """The standard deviation of the scatter, from differences that cancel a smooth curve."""
    if len(y) < 6:
        return 0.0
    return float(1.4826 * np.median(np.abs(np.diff(y, 3))) / np.sqrt(20))


def smooth(y: Floats, sigma: float) -> Floats:
    """A Gaussian average, `sigma` rows wide, that keeps a sloping line straight to its ends."""
    reach = min(int(3.5 * sigma), len(y) - 1)
    if reach < 1:
        return y
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    rows = np.arange(reach + 1, dtype=float)
    before = Line.fit(rows, y[: reach + 1]).over(rows[:-1] - reach)
    after = Line.fit(rows, y[-reach - 1 :]).over(rows[1:] + reach)
    return np.convolve(np.concatenate([before, y, after]), kernel / kernel.sum(), "valid")


def noise_after(noise: float, sigma: float) -> float:
    """The standard deviation of white noise that is left after `smooth` with this `sigma`."""
    return noise / max(1.0, 2 * np.sqrt(np.pi) * sigma) ** 0.5


def smoothing_for(noise: float, height: float, width: float) -> float:
    """The `sigma` for `smooth` that brings noise down to a thousandth of a peak's height.

    It is at most a tenth of the peak's `width`, so that the peak survives. Both are in rows.
    """
    return min((noise / (1e-3 * height)) ** 2 / 3.5, width / 10) if height > 0 else 0.0


def running_median(y: Floats, reach: int) -> Floats:
    """The median of each row with the `reach` rows on either side. The ends are repeated."""
    padded = np.pad(y, reach, mode="edge")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1), axis=1)


def evenly(x: Floats, y: Floats, most: int) -> tuple[Floats, Floats]:
    """The curve resampled at no more than `most` evenly spaced points, as (x, y).

    `x` must rise. Where there are more rows than points, each point is a local mean.
    """
    if len(x) <= most:
        grid = np.linspace(x[0], x[-1], len(x))
        return grid, np.interp(grid, x, y)
    edges = np.linspace(x[0], x[-1], most + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    bins = np.minimum(np.searchsorted(edges, x, "right") - 1, most - 1)
    counts = np.bincount(bins, minlength=most)
    filled = counts > 0
    x_means, y_means = (np.bincount(bins, each, most)[filled] / counts[filled] for each in (x, y))
    return centres, np.interp(centres, x_means, y_means)


def integral(x: Floats, y: Floats) -> Floats:
    """The running trapezoidal integral, from zero."""
    return np.concatenate([[0.0], np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2)])


def peaks_of(y: Floats, least: float, most: int = 12) -> list[Peak]:
    """Up to `most` interior maxima with a prominence above `least`, the most prominent first."""
    tops = 1 + np.flatnonzero((y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]))
    found = []
    for top in map(int, tops):
        leftward, rightward = y[top - 1 :: -1], y[top + 1 :]
        ground = max(
            leftward[: first(leftward >= y[top], len(y))].min(),
            rightward[: first(rightward > y[top], len(y))].min(),
        )
        prominence = float(y[top] - ground)
        if prominence > least:
            half = y[top] - prominence / 2
            left, right = first(leftward <= half, 0), first(rightward <= half, 0)
            found.append(Peak(top, prominence, top - 1 - left, top + 1 + right))
    return sorted(found, key=lambda peak: -peak.prominence)[:most]


def first(mask: np.ndarray, otherwise: int) -> int:
    """The first row at which `mask` is true, or `otherwise` if there is none."""
    return int(mask.argmax()) if mask.any() else otherwise


def summit(x: Floats, y: Floats, top: int, drop: float) -> tuple[float, float]:
    """The x and y of the peak at row `top`, interpolated between rows.

    It is the vertex of a parabola through the rows that lie within `drop` of the top, or the row
    itself if no parabola fits.
    """
    low = y < y[top] - drop
    start = min(top - 1, top - first(low[top::-1], top + 1) + 1)
    stop = max(top + 2, top + first(low[top:], len(y) - top))
    near_x, near_y = x[max(start, 0) : stop] - x[top], y[max(start, 0) : stop]
    if len(np.unique(near_x)) >= 3:
        scale = np.ptp(near_x)
        a, b, c = np.linalg.lstsq(np.vander(near_x / scale, 3), near_y)[0]
        if a < 0 and near_x.min() <= (shift := -scale * b / (2 * a)) <= near_x.max():
            return float(x[top] + shift), float(c - b * b / (4 * a))
    return float(x[top]), float(y[top])
