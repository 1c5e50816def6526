"""Temperature and cure through a thick part, for many schedules at once.

ρ cp ∂T/∂t = k ∂²T/∂x² + ρ ΔH ∂α/∂t. Conduction is integrated exactly in the mesh's modes, and
the reaction by Heun's method (together, Cox and Matthews' ETD2RK, 2002). Each schedule takes its
own steps, but all advance in the same array operations, so a hundred cost little more than one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from campaign.plugin import CampaignError
from campaign_thermal.cycle.part import Part
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import Leg
from campaign_thermal.run import Floats

Rows = NDArray[np.intp]

# These bound the first-order step's error; the step that is kept is of second order.
_TOLERANCE_K = 0.003
_TOLERANCE_ALPHA = 2e-4  # of the conversion, or of what is left to cure
_WIDEST_RAMP_STEP_K = 2.0
_FIRST_STEP_S = 1e-3
_MOST_STEPS = 100_000


class PartSimulator:
    """The same part under several schedules, advanced step by step.

    Row i of every array belongs to schedule i, and `temperature_c` and `conversion` have the shape
    (schedules, nodes). The part starts uncured at `start_c`, and the resin needs its enthalpy.
    `coarseness` multiplies the tolerances: 10 takes a third of the steps, and misses a sharp peak
    by a few tenths of a kelvin.
    """

    def __init__(
        self,
        resin: Resin,
        part: Part,
        schedules: Sequence[Sequence[Leg]],
        start_c: float,
        coarseness: float = 1.0,
    ) -> None:
        assert resin.enthalpy_j_g is not None
        self._resin, self._mesh, self._coarseness = resin, part.mesh, coarseness
        self._adiabatic_rise_k = resin.enthalpy_j_g / part.heat_capacity_j_gk
        self._leg_counts = np.array([len(legs) for legs in schedules])
        self._legs = np.ones((len(schedules), self._leg_counts.max(), 3))
        for row, legs in zip(self._legs, schedules, strict=True):
            row[: len(legs)] = [(leg.start_c, leg.end_c, leg.duration_s) for leg in legs]
        shape = (len(schedules), len(part.mesh.depth_mm))
        self.temperature_c = np.full(shape, float(start_c))
        self.conversion = np.full(shape, float(resin.law.alpha0))
        self.rate_per_s = resin.rate_per_s(self.conversion, self.temperature_c)
        self.oven_c = self._legs[:, 0, 0].copy()
        self.time_s = np.zeros(len(schedules))
        self.leg = np.zeros(len(schedules), dtype=int)  # the one under way
        self.running = np.ones(len(schedules), dtype=bool)  # clear a row to abandon its schedule
        self._into_leg_s = np.zeros(len(schedules))
        self._step_s = np.full(len(schedules), _FIRST_STEP_S)
        self._steps = 0

    @property
    def in_last_leg(self) -> NDArray[np.bool_]:
        """For each schedule, whether its last leg is under way or over."""
        return np.asarray(self.leg >= self._leg_counts - 1)

    def advance(self, longest_share: float = 1.0) -> Rows:
        """Try one step of each running schedule, and return the rows whose step was accurate.

        A step takes at most `longest_share` of its leg. The other rows stay, and try a shorter step
        next time. Raises CampaignError after too many steps.
        """
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise CampaignError(
                "The part's cure is too violent to follow.",
                "Check the heat of cure, the heat capacity and the thickness.",
            )
        rows = np.flatnonzero(self.running)
        start_c, end_c, duration_s = self._legs[rows, self.leg[rows]].T
        slope_k_s, left_s = (end_c - start_c) / duration_s, duration_s - self._into_leg_s[rows]
        longest_s = duration_s * np.minimum(
            longest_share, _WIDEST_RAMP_STEP_K / np.maximum(np.abs(end_c - start_c), 1e-9)
        )
        step_s = np.minimum(np.minimum(self._step_s[rows], longest_s), left_s)
        oven_c = start_c + slope_k_s * self._into_leg_s[rows]
        temperature_c, conversion, error = self._try_step(rows, oven_c, slope_k_s, step_s)
        self._step_s[rows] = step_s * np.clip(0.85 / np.sqrt(error + 1e-12), 0.1, 2.0)

        kept = error <= 1
        moved = rows[kept]
        self.temperature_c[moved], self.conversion[moved] = temperature_c[kept], conversion[kept]
        self.rate_per_s[moved] = self._resin.rate_per_s(conversion[kept], temperature_c[kept])
        self.oven_c[moved] = (oven_c + slope_k_s * step_s)[kept]
        self.time_s[moved] += step_s[kept]
        self._into_leg_s[moved] += step_s[kept]
        finished = rows[kept & (step_s >= left_s * (1 - 1e-9))]
        self.leg[finished] += 1
        self._into_leg_s[finished] = 0.0
        self._step_s[finished] = np.clip(self._step_s[finished], _FIRST_STEP_S, 1.0)
        self.running[finished] = self.leg[finished] < self._leg_counts[finished]
        return moved

    def _try_step(
        self, rows: Rows, oven_c: Floats, slope_k_s: Floats, step_s: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Temperatures and conversions a step later, and each row's error over the tolerance."""
        mesh, before = self._mesh, self.conversion[rows]
        step, oven = step_s[:, np.newaxis], oven_c[:, np.newaxis]
        oven_rise = slope_k_s[:, np.newaxis] * step
        # Of heat released evenly over the step, `steady` is left at its end; `growing` is the same
        # for a release that grows from nothing. The bound keeps both clear of 0 / 0.
        decay = np.maximum(mesh.decay_per_s * step, 1e-7)
        lost = -np.expm1(-decay)
        steady = lost / decay
        growing = (1 - steady) / decay

        first_gain = np.minimum(self.rate_per_s[rows] * step, 1 - before)
        modes = ((self.temperature_c[rows] - oven) @ mesh.to_modes) * (1 - lost)
        modes += ((self._adiabatic_rise_k * first_gain - oven_rise) @ mesh.to_modes) * steady
        first_c = modes @ mesh.from_modes + oven + oven_rise

        later_rate = self._resin.rate_per_s(before + first_gain, first_c)
        gain = np.minimum((self.rate_per_s[rows] + later_rate) / 2 * step, 1 - before)
        extra = gain - first_gain
        extra_k = ((2 * self._adiabatic_rise_k * extra) @ mesh.to_modes * growing) @ mesh.from_modes

        # An autocatalytic start grows from tiny conversions, so their relative error counts.
        allowed = _TOLERANCE_ALPHA * np.minimum(before + 1e-5, 1 - before + 0.01)
        change = np.minimum(np.abs(later_rate - self.rate_per_s[rows]) / 2 * step, 1 - before)
        error = np.maximum(change / allowed, np.abs(extra_k) / _TOLERANCE_K).max(axis=1)
        return first_c + extra_k, before + gain, error / self._coarseness


@dataclass(frozen=True, eq=False)
class PartHistory:
    """Temperature and cure through a thick part along one schedule, from face to face."""

    time_s: Floats
    oven_c: Floats
    depth_mm: Floats
    temperature_c: Floats  # (times, depths)
    conversion: Floats  # (times, depths)
    mean_rate_per_s: Floats
    leg_ends: Sequence[int]  # rows

    @property
    def centre(self) -> int:
        """The column half way through the part."""
        return len(self.depth_mm) // 2

    def peak_of(self, column: int) -> tuple[float, float]:
        """The highest temperature in °C at one depth, and its time in s, found between steps."""
        celsius = self.temperature_c[:, column]
        top = int(celsius.argmax())
        near = slice(top - 1, top + 2)
        if not 0 < top < len(celsius) - 1 or np.diff(self.time_s[near]).min() <= 0:
            return float(celsius[top]), float(self.time_s[top])
        bend, slope, _ = np.polyfit(self.time_s[near] - self.time_s[top], celsius[near], 2)
        shift_s = -slope / (2 * bend) if bend < 0 else 0.0
        return float(celsius[top]), float(self.time_s[top] + shift_s)


def simulate_part(resin: Resin, part: Part, legs: Sequence[Leg], start_c: float) -> PartHistory:
    """Follow a part that starts uncured, at `start_c` throughout. The resin needs its enthalpy."""
    ovens = PartSimulator(resin, part, [legs], start_c)
    states, leg_ends = [], []

    def keep(oven_c: float) -> None:
        fields = (ovens.temperature_c[0].copy(), ovens.conversion[0].copy())
        states.append((ovens.time_s[0], oven_c, *fields, ovens.rate_per_s[0] @ part.mesh.share))

    for index, leg in enumerate(legs):
        keep(leg.start_c)
        while ovens.leg[0] == index:
            if len(ovens.advance(longest_share=0.01)):
                keep(float(ovens.oven_c[0]))
        leg_ends.append(len(states) - 1)
    time_s, oven_c, temperature_c, conversion, rate = map(np.array, zip(*states, strict=True))
    if part.is_symmetric:
        temperature_c, conversion = (
            np.hstack([half, half[:, -2::-1]]) for half in (temperature_c, conversion)
        )
    depth_mm = np.linspace(0, part.thickness_mm, temperature_c.shape[1])
    return PartHistory(time_s, oven_c, depth_mm, temperature_c, conversion, rate, leg_ends)
