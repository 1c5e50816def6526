"""One ramp or isotherm, as the kinetic methods need it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics.law import CureLaw
from campaign_thermal.kinetics.smoothing import SmoothCurve, fit_spline
from campaign_thermal.run import Floats

# An isotherm that gives less of the full heat than this may have vitrified on the way.
COMPLETE_CURE = 0.97
# Of the conversion that such a hold reaches, the part that diffusion has not yet slowed.
_CHEMICAL_SHARE = 0.75
_SAME_RATE = 0.1  # heating rates within this share of each other are repeats
_SAME_HOLD_K = 2.0


@dataclass(frozen=True)
class Landmarks:
    """The peak of a run's reaction, with its time from the start of the ramp or hold.

    Onset and end are where the flanks' steepest tangents meet the baseline. They are None for a
    hold, and where a flank gives no tangent.
    """

    peak_c: float
    peak_s: float
    onset_c: float | None
    end_c: float | None


@dataclass(frozen=True, eq=False)
class CureRun:
    """One ramp or hold, from the moment at which the sample was uncured.

    Every array has the shape (rows,). A run from a conversion table has no `heat_flow`.
    """

    name: str
    time_s: Floats
    temperature_k: Floats
    conversion: Floats
    rate_per_s: Floats
    heating_rate_k_min: float | None  # None for an isotherm
    rows: slice  # the part that shows the reaction, with some baseline on either side

    # A calorimeter's run: its signal, exotherm up, and the heat that stands for α = 1.
    heat_flow: Floats | None = None
    full_heat: float = 1.0
    per_mass: bool = False  # W/g and J/g, or else mW and mJ
    baseline_is_given: bool = False  # by the user, so no fit may move it
    ends_on_baseline: bool = True
    later_heat: float | None = None  # what the same sample released after this hold
    drawn_landmarks: Landmarks | None = None  # as `analyze dsc` gives them, until a fit does better

    rate_is_given: bool = False  # a table with its own column of rates

    @property
    def is_ramp(self) -> bool:
        """Whether the run is a heating ramp, and not an isotherm."""
        return self.heating_rate_k_min is not None

    @property
    def start_s(self) -> float:
        """When the ramp or hold began. Earlier rows stand for the heating up to a hold."""
        return max(float(self.time_s[0]), 0.0)

    @property
    def final_conversion(self) -> float:
        """The conversion at the end of the run."""
        return float(np.median(self.conversion[self.rows][-5:]))

    @property
    def is_partial_hold(self) -> bool:
        """Whether this is an isotherm that ends short of full cure."""
        return not self.is_ramp and self.final_conversion < COMPLETE_CURE

    @property
    def chemical_rows(self) -> slice:
        """The rows in which chemistry alone sets the rate."""
        if not self.is_partial_hold:
            return self.rows
        early = self.conversion[self.rows] <= _CHEMICAL_SHARE * self.final_conversion
        return slice(self.rows.start, self.rows.start + max(int(early.sum()), 4))

    @property
    def enthalpy_j_g(self) -> float | None:
        """A ramp's heat of full cure, or the heat that a hold released; None with no mass."""
        if not self.per_mass:
            return None
        return self.full_heat * (1.0 if self.is_ramp else self.final_conversion)

    @property
    def hold_c(self) -> float:
        """The median temperature; meaningful for an isotherm."""
        return float(np.median(self.temperature_k[self.rows])) - ZERO_C_K

    @property
    def programme(self) -> str:
        """The heating rate or the hold as a label, such as "10 K/min" or "120 °C"."""
        if self.heating_rate_k_min is None:
            return f"{self.hold_c:.0f} °C"
        return f"{self.heating_rate_k_min:.3g} K/min"

    @property
    def starts_cured(self) -> bool:
        """Whether this is a table that leaves out the beginning of the cure."""
        return self.heat_flow is None and bool(self.conversion[0] > 0.002)

    def predicted_conversion(self, law: CureLaw) -> Floats:
        """The conversion that a law predicts at each row, along the run's temperatures."""
        start = float(self.conversion[0]) if self.starts_cured else law.alpha0
        return replace(law, alpha0=start).conversion_along(self.time_s, self.temperature_k)

    @cached_property
    def curve(self) -> SmoothCurve:
        """The reaction's rows, smoothed."""
        signals = (self.time_s, self.temperature_k, self.conversion, self.rate_per_s)
        return fit_spline(*(signal[self.rows] for signal in signals))


def programmes(runs: Sequence[CureRun]) -> list[int]:
    """For each run, the index of the first run with the same heating rate or hold."""
    labels: list[int] = []
    for index, run in enumerate(runs):
        same = (label for label in labels if _same_programme(runs[label], run))
        labels.append(next(same, index))
    return labels


def count_programmes(runs: Sequence[CureRun]) -> int:
    """How many different heating rates and holds the runs have."""
    return len(set(programmes(runs)))


def _same_programme(first: CureRun, second: CureRun) -> bool:
    if first.heating_rate_k_min is not None and second.heating_rate_k_min is not None:
        return abs(second.heating_rate_k_min / first.heating_rate_k_min - 1) < _SAME_RATE
    return first.is_ramp == second.is_ramp and abs(first.hold_c - second.hold_c) < _SAME_HOLD_K
