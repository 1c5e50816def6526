"""One leg of a DSC run, ready to analyse: blank subtracted, exotherm up, start-up marked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from campaign_thermal.run import Floats, Segment
from campaign_thermal.shapes import evenly, first, noise_after, noise_of, smooth

OUTLINE_POINTS = 1200
START_UP_S = {"heating": 180.0, "cooling": 180.0, "isothermal": 30.0}  # the longest transient
JOLT_S = 20.0  # a transient is at its steepest this soon after the programme changes
TURN_K = 2.0
LEAST_ROWS = 12
TYPICAL_MASS_MG = 10.0


@dataclass(frozen=True, eq=False)
class Outline:
    """The settled part of a curve on an even time grid: what features are searched in."""

    time_s: Floats
    temperature_c: Floats
    heat_flow: Floats
    noise: float
    wander: float  # the white noise whose local means would scatter as much; features must beat it


@dataclass(frozen=True, eq=False)
class Curve:
    segment: Segment
    time_s: Floats
    temperature_c: Floats
    heat_flow: Floats  # exotherm up
    per_mass: bool  # True: W/g, and heats are in J/g. False: mW and mJ, as no mass is known.
    is_followed: bool = False  # by another leg, whose transient begins in this one's last rows

    def flipped(self) -> "Curve":
        return replace(self, heat_flow=-self.heat_flow)

    @property
    def scale(self) -> float:
        """Brings a threshold per gram to this curve's unit. It never enters a reported value."""
        return 1.0 if self.per_mass else TYPICAL_MASS_MG

    @property
    def per_j_gk(self) -> float:
        """The heat flow that a heat capacity of 1 J/(g K) gives on this ramp."""
        return abs(self.segment.rate_k_min or 0) / 60 * self.scale

    @property
    def row_k(self) -> float:
        """The kelvin between two points of the outline."""
        time_s = self.outline.time_s
        return abs(self.segment.rate_k_min or 0) / 60 * float(time_s[1] - time_s[0])

    @property
    def is_analysable(self) -> bool:
        return len(self.time_s) >= LEAST_ROWS and self.time_s[-1] > self.time_s[0]

    @cached_property
    def settled(self) -> int:
        """The first row after the transient that follows every change of heating rate."""
        if not self.is_analysable:
            return 0
        row = settling_row(self.time_s, self.heat_flow, START_UP_S[self.segment.kind])
        return row if replace(self, time_s=self.time_s[row:]).is_analysable else 0

    @cached_property
    def steady(self) -> slice:
        """The settled rows, up to where the next leg makes itself felt."""
        stop = len(self.time_s)
        if self.is_followed and self.is_analysable:
            rate_k_s = abs(self.segment.rate_k_min or 0) / 60
            turn_s = TURN_K / rate_k_s if rate_k_s else JOLT_S
            turning = max(2, stop - int(np.searchsorted(self.time_s, self.time_s[-1] - turn_s)))
            stop -= min(turning, (stop - self.settled) // 20)
        return slice(self.settled, stop)

    @cached_property
    def outline(self) -> Outline:
        rows = self.steady
        time_s, heat_flow = evenly(self.time_s[rows], self.heat_flow[rows], OUTLINE_POINTS)
        _, temperature_c = evenly(self.time_s[rows], self.temperature_c[rows], OUTLINE_POINTS)
        # Instruments filter their signal, which hides noise from neighbouring rows.
        noise = max(noise_of(heat_flow[::step]) for step in (1, 2, len(time_s) // 400 + 1))
        size = len(time_s) // 170 + 1
        means = heat_flow[: len(time_s) // size * size].reshape(-1, size).mean(axis=1)
        wander = max(noise, size**0.5 * noise_of(means))
        # Far more wander than noise is the shape of a quiet curve, which limits must follow.
        return Outline(time_s, temperature_c, heat_flow, min(wander, 3 * noise), wander)


def settling_row(time_s: Floats, heat_flow: Floats, longest_s: float) -> int:
    """Where a steep swing at the very start has died away; 0 if there is none."""
    longest_s = min(longest_s, float(np.ptp(time_s)) / 4)
    rows = slice(0, max(LEAST_ROWS, int(np.searchsorted(time_s, time_s[0] + 2 * longest_s))))
    if time_s[rows][-1] == time_s[0]:
        return 0
    x, y = evenly(time_s[rows], heat_flow[rows], 240)
    slope = np.gradient(smooth(y, 1.0))
    later = slope[len(slope) // 2 :]
    trend = np.median(later)
    ahead = max(3, len(x) // 16)
    if abs(trend) > 3 * _largest_ahead(np.abs(slope), ahead)[: len(x) // 2].min():
        trend = 0.0  # it is steeper later on: that is the foot of a peak, not the baseline
    swing = np.abs(slope - trend)
    jolt = int(swing[: max(2, np.searchsorted(x, x[0] + JOLT_S))].argmax())
    scatter = noise_after(noise_of(y), 1.0)
    coming = _largest_ahead(swing, ahead)[jolt : len(x) // 2 + 1]
    if not len(coming) or swing[jolt] < 6 * scatter:
        return 0
    is_hold = longest_s <= START_UP_S["isothermal"]  # where the cure itself may start at once
    if coming.min() > swing[jolt] * (0.05 if is_hold else 0.25):
        return 0
    calm = first(coming <= max(1.5 * coming.min(), 0.002 * swing[jolt]), 0)
    return int(np.searchsorted(time_s, x[jolt + calm]))


def _largest_ahead(swing: Floats, rows: int) -> Floats:
    """Looking ahead, the turning point of a hump is not taken for calm."""
    return np.lib.stride_tricks.sliding_window_view(swing, rows).max(axis=1)
