"""Straight lines through one point a run, at many conversions at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from campaign_thermal.run import Floats

LEAST_PROGRAMMES = 3


@dataclass(frozen=True)
class Regression:
    """Least squares, or with `robust` Siegel's (1982) repeated medians, which bear a stray run.

    Arrays have the shape (runs, levels), with NaN where a run never reached a level.
    """

    labels: Sequence[int]  # runs of one heating rate or hold share a label
    robust: bool = False
    least_programmes: int = LEAST_PROGRAMMES  # a level with fewer gets NaN

    def slopes(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The slope at each level, and half its 95 % interval by Student's t."""
        slope, error, freedom = self.slopes_with_errors(x, y)
        return slope, stdtrit(freedom, 0.975) * error

    def slopes_with_errors(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """The slope at each level, its standard error, and that error's degrees of freedom."""
        used = np.isfinite(x) & np.isfinite(y)
        labels = np.array(self.labels)
        distinct = np.sum([used[labels == label].any(axis=0) for label in set(self.labels)], axis=0)
        count = np.where(distinct >= self.least_programmes, used.sum(axis=0), np.nan)

        def centred(values: Floats) -> Floats:
            return np.where(used, values - np.where(used, values, 0).sum(axis=0) / count, 0)

        dx, dy = centred(x), centred(y)
        spread = (dx**2).sum(axis=0)
        spread = np.where(spread > 0, spread, np.nan)
        slope = (dx * dy).sum(axis=0) / spread
        if self.robust:
            x_gaps = x[:, np.newaxis] - x
            apart = (labels[:, np.newaxis] != labels)[..., np.newaxis] & (x_gaps != 0)
            pairs = (y[:, np.newaxis] - y) / np.where(apart, x_gaps, np.nan)
            slope = np.where(np.isfinite(slope), _median(_median(pairs)), np.nan)
        freedom = np.where(count > 2, count - 2, np.nan)
        variance = ((dy - slope * dx) ** 2).sum(axis=0) / freedom
        return slope, np.sqrt(variance / spread), freedom

    def centres(self, values: Floats) -> Floats:
        """The mean over the runs at each level, or their median if robust; NaN is skipped."""
        if self.robust:
            return _median(values)
        return np.asarray(np.ma.masked_invalid(values).mean(axis=0).filled(np.nan))


def _median(values: Floats) -> Floats:
    """Over the first axis; unlike `np.nanmedian`, silent where all are NaN."""
    return np.asarray(np.ma.median(np.ma.masked_invalid(values), axis=0).filled(np.nan))
