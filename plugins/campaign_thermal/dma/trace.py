"""One signal of a temperature sweep, cleaned for finding peaks and levels."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.run import Floats
from campaign_thermal.shapes import (
    Peak,
    evenly,
    noise_after,
    noise_of,
    peaks_of,
    running_median,
    smooth,
    summit,
)

LEAST_POINTS = 7
MOST_POINTS = 1500


@dataclass(frozen=True)
class Trace:
    """A signal `y` without its gaps and spikes, on an even grid `x` of rising °C."""

    x: Floats
    y: Floats
    spikes: int  # points left out

    @classmethod
    def of(cls, temperature_c: Floats, values: Floats | None) -> "Trace | None":
        """The trace of rows that are in order of temperature; None if too few hold a value."""
        if values is None or np.isfinite(values).sum() < LEAST_POINTS:
            return None
        x, y = temperature_c[np.isfinite(values)], values[np.isfinite(values)]
        usual_step = running_median(np.abs(np.diff(y, prepend=y[1])), 4)
        allowed = 8 * usual_step + 0.02 * np.ptp(running_median(y, 3))
        spike = np.abs(y - running_median(y, 3)) > allowed
        unique_c, group = np.unique(x[~spike], return_inverse=True)
        if len(unique_c) < LEAST_POINTS:
            return None
        means = np.bincount(group, y[~spike]) / np.bincount(group)
        return cls(*evenly(unique_c, means, MOST_POINTS), int(spike.sum()))

    def peaks(self) -> list[Peak]:
        """The maxima that stand clear of the noise, the most prominent first."""
        sigma = len(self.x) / 200
        scatter = noise_after(noise_of(self.y), sigma)
        least = max(8 * scatter, 0.02 * float(np.ptp(self.y)))
        return peaks_of(smooth(self.y, sigma), least, most=100)

    def smoothed_for(self, peak: Peak) -> tuple[Floats, float]:
        """The signal smoothed as far as the noise around a peak needs, and that noise."""
        noise = noise_of(self.y[rows_around(peak)])
        sigma = min((noise / (0.002 * peak.prominence)) ** 2 / 3.5, peak.width / 10)
        return (smooth(self.y, sigma) if peak.width > 8 else self.y), noise

    def summit_of(self, peak: Peak) -> tuple[float, float]:
        """A peak's temperature in °C and its height, interpolated between rows."""
        y, noise = self.smoothed_for(peak)
        top = peak.left + int(y[peak.left : peak.right + 1].argmax())
        drop = min(25 * noise, 0.2 * peak.prominence) if peak.width > 8 else 0.0
        return summit(self.x, y, top, drop)


def rows_around(peak: Peak) -> slice:
    """The peak's rows, with half its width more on each side."""
    return slice(max(0, peak.left - peak.width // 2), peak.right + peak.width // 2 + 1)
