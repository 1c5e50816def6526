"""One leg of a DSC run, ready to analyse: blank subtracted, exotherm up, start-up marked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from campaign.plugin.analyses import Range
from campaign_thermal.dsc import priors
from campaign_thermal.run import Floats, Segment
from campaign_thermal.segments import LEAST_RAMP_K
from campaign_thermal.shapes import evenly, first, noise_after, noise_of, smooth

OUTLINE_POINTS = 1200
TURN_K = 2.0
DASH_S = 120.0  # a heat-up to a hold that is over so soon is all transient
SLOWED = 0.96  # of its rate: a sample that is slower has left the ramp
LEAST_ROWS = 12

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Outline:
    """The settled part of a curve on an even time grid: what features are searched in."""

    time_s: Floats
    temperature_c: Floats
    heat_flow: Floats
    noise: float


@dataclass(frozen=True, eq=False)
class Curve:
    """The signals of one leg of a DSC run, each of shape (rows,)."""

    segment: Segment
    time_s: Floats
    temperature_c: Floats
    heat_flow: Floats  # exotherm up
    per_mass: bool  # True: W/g, and heats are in J/g. False: mW and mJ, as no mass is known.
    next_leg: Segment | None = None  # whose transient begins in this one's last rows
    is_reheated: bool = False  # after a cooling, so its glass has had little time to age

    @property
    def rate_k_s(self) -> float:
        """The speed of the ramp in K/s, positive on cooling too; 0 in a hold."""
        return abs(self.segment.rate_k_min or 0) / 60

    @property
    def scale(self) -> float:
        """The factor that brings a threshold per gram to this curve's unit.

        With no mass known, it assumes a typical one. It never enters a reported value.
        """
        return 1.0 if self.per_mass else priors.TYPICAL_MASS_MG

    @property
    def per_j_gk(self) -> float:
        """The heat flow that a heat capacity of 1 J/(g K) gives on this ramp; 0 in a hold."""
        return self.rate_k_s * self.scale

    @property
    def travel_k(self) -> Floats:
        """The kelvin that the programme has moved at each point of the outline, from its first."""
        return self.rate_k_s * (self.outline.time_s - self.outline.time_s[0])

    def celsius(self, travel_k: float) -> float:
        """The temperature reached once the programme has moved `travel_k` along the outline."""
        return float(np.interp(travel_k, self.travel_k, self.reached(self.outline.temperature_c)))

    def reached(self, values: Floats) -> Floats:
        """At each row, the furthest that the values have come in the leg's direction.

        A sample that heats itself cools again, so its own temperature cannot order a peak's points.
        """
        sign = -1 if self.segment.kind == "cooling" else 1
        return sign * np.maximum.accumulate(sign * values)

    def times_at(self, span: Span) -> Span:
        """The two times in s, earlier first, at which the leg reaches the ends of a range of
        `axis`.
        """
        sign = -1 if self.segment.kind == "cooling" else 1
        times_s = np.interp(sign * np.array(span), sign * self.reached(self.axis), self.time_s)
        return float(times_s.min()), float(times_s.max())

    def covers(self, span: Span) -> bool:
        """Whether the leg passes through a range of its `axis`, to within 2 % of its own length."""
        low, high = np.quantile(self.axis, [0, 1]) + np.array([-0.02, 0.02]) * np.ptp(self.axis)
        is_in_unit = not isinstance(span, Range) or span.unit in ("", self.axis_unit)
        return self.is_analysable and is_in_unit and low <= span[0] and span[1] <= high

    @property
    def axis_unit(self) -> str:
        """The unit of its `axis`."""
        return "°C" if self.per_j_gk else "min"

    @property
    def axis(self) -> Floats:
        """What each row is plotted against: °C on a ramp, and minutes since the start in a hold."""
        return self.temperature_c if self.per_j_gk else (self.time_s - self.time_s[0]) / 60

    @property
    def is_cropped_peak(self) -> bool:
        """Whether the instrument's software took out a baseline and cropped a ramp to its peak."""
        share = np.abs(self.heat_flow) / (np.abs(self.heat_flow).max() or 1)
        ends = share[[0, -1]].max()
        near_ends = share[[len(share) // 30, -len(share) // 30]].max()
        return self.is_ramp and ends < 0.02 and near_ends < 0.2 and (share > 0.02).mean() > 0.9

    @property
    def is_dash(self) -> bool:
        """Whether this is a quick heat-up to a long hold, which shows only the furnace's lag."""
        hold, own_s = self.next_leg, float(np.ptp(self.time_s))
        is_to_hold = hold and hold.kind == "isothermal" and (hold.duration_s or 0) > 5 * own_s
        return bool(is_to_hold) and own_s < DASH_S

    @property
    def is_ramp(self) -> bool:
        """Whether this is a heating or cooling with enough rows to explain."""
        return self.is_analysable and self.per_j_gk > 0 and self.travel_k[-1] >= LEAST_RAMP_K

    @property
    def is_analysable(self) -> bool:
        """Whether the leg has at least `LEAST_ROWS` rows, and time passes in it."""
        return len(self.time_s) >= LEAST_ROWS and self.time_s[-1] > self.time_s[0]

    @cached_property
    def settled(self) -> int:
        """The first row after the transient that follows every change of heating rate."""
        if not self.is_analysable:
            return 0
        row = settling_row(self.time_s, self.heat_flow, priors.START_UP_S[self.segment.kind])
        return row if replace(self, time_s=self.time_s[row:]).is_analysable else 0

    @cached_property
    def steady(self) -> slice:
        """The settled rows, up to where the next leg makes itself felt."""
        stop = len(self.time_s)
        if self.next_leg and self.is_analysable:
            turn_s = TURN_K / self.rate_k_s if self.rate_k_s else priors.JOLT_S
            turns_at_s = self._slows_at_s(turn_s) if self.rate_k_s else self.time_s[-1]
            stop = max(int(np.searchsorted(self.time_s, turns_at_s)) + 1, self.settled + LEAST_ROWS)
            stop = min(stop, len(self.time_s))
            turning = stop - int(np.searchsorted(self.time_s, self.time_s[stop - 1] - turn_s))
            stop -= min(max(2, turning), (stop - self.settled) // 20)
        return slice(self.settled, stop)

    def _slows_at_s(self, span_s: float) -> float:
        """The last time at which the sample had kept the ramp's rate for `span_s`.

        As it eases into a hold it absorbs less heat, which looks like an exotherm.
        """
        before_c = np.interp(self.time_s - span_s, self.time_s, self.temperature_c)
        keeps_up = np.abs(self.temperature_c - before_c) >= SLOWED * self.rate_k_s * span_s
        return float(self.time_s[-1 - first(keeps_up[::-1], 0)])

    @cached_property
    def outline(self) -> Outline:
        """The steady rows, averaged to at most `OUTLINE_POINTS` even steps, with their noise."""
        rows = self.steady
        time_s, heat_flow = evenly(self.time_s[rows], self.heat_flow[rows], OUTLINE_POINTS)
        _, temperature_c = evenly(self.time_s[rows], self.temperature_c[rows], OUTLINE_POINTS)
        # Instruments filter their signal, which hides noise from neighbouring rows.
        noise = max(noise_of(heat_flow[::step]) for step in (1, 2, len(time_s) // 400 + 1))
        return Outline(time_s, temperature_c, heat_flow, noise)


def settling_row(time_s: Floats, heat_flow: Floats, longest_s: float) -> int:
    """The row at which a steep swing at the very start has died away; 0 if there is no swing.

    `longest_s` is how long such a transient can last.
    """
    longest_s = min(longest_s, float(np.ptp(time_s)) / 4)
    rows = slice(0, max(LEAST_ROWS, int(np.searchsorted(time_s, time_s[0] + 2 * longest_s))))
    if time_s[rows][-1] == time_s[0]:
        return 0
    x, y = evenly(time_s[rows], heat_flow[rows], 240)
    slope = np.gradient(smooth(y, 1.0))
    trend, ahead = np.median(slope[len(slope) // 2 :]), max(3, len(x) // 16)
    if abs(trend) > 3 * _largest_ahead(np.abs(slope), ahead)[: len(x) // 2].min():
        trend = 0.0  # it is steeper later on: that is the foot of a peak, not the baseline
    swing = np.abs(slope - trend)
    jolt = int(swing[: max(2, np.searchsorted(x, x[0] + priors.JOLT_S))].argmax())
    coming = _largest_ahead(swing, ahead)[jolt : len(x) // 2 + 1]
    if not len(coming) or swing[jolt] < 6 * noise_after(noise_of(y), 1.0):
        return 0
    is_hold = (
        longest_s <= priors.START_UP_S["isothermal"]
    )  # where the cure itself may start at once
    if coming.min() > swing[jolt] * (0.05 if is_hold else 0.25):
        return 0
    is_calm = coming <= max(1.5 * coming.min(), (0.002 if is_hold else 0.01) * swing[jolt])
    if not is_hold:  # a swing that grows again is the sample's own
        is_calm[:-1] |= (np.diff(coming) > 0) & (coming[:-1] < 0.1 * swing[jolt])
    return int(np.searchsorted(time_s, x[jolt + first(is_calm, 0)]))


def _largest_ahead(swing: Floats, rows: int) -> Floats:
    """The largest swing in the next `rows` rows, so that a hump's top is not taken for calm."""
    return np.lib.stride_tricks.sliding_window_view(swing, rows).max(axis=1)
