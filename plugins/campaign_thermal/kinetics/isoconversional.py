"""Activation energy without a reaction model: against conversion, and from the peaks.

Each method gives Ea at the conversions `alpha`. A `regression` of None stands for least squares.
"Coldness" is 1/RT, in mol/kJ.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun, programmes
from campaign_thermal.kinetics.law import Histories
from campaign_thermal.kinetics.regression import Regression
from campaign_thermal.run import Floats

ALPHA_LEVELS = np.round(np.linspace(0.05, 0.95, 19), 2)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class EnergyCurve:
    """Ea at each conversion; NaN where fewer than three programmes got there."""

    alpha: Floats
    ea_kj_mol: Floats
    margin_kj_mol: Floats  # half the 95 % interval

    @property
    def core(self) -> Floats:
        """The known energies in kJ/mol from α = 0.1 to 0.9, where the baseline matters least."""
        return self.ea_kj_mol[self._in_core]

    def median(self) -> Estimate | None:
        """The median of `core` in kJ/mol; None if that is empty.

        All conversions share the same runs, so its interval is no narrower than theirs.
        """
        if not len(self.core):
            return None
        value = float(np.median(self.core))
        margin = float(np.median(self.margin_kj_mol[self._in_core]))
        return Estimate(value, value - margin, value + margin)

    @property
    def _in_core(self) -> np.typing.NDArray[np.bool_]:
        return np.isfinite(self.ea_kj_mol) & (abs(self.alpha - 0.5) < 0.4 + 1e-9)


@dataclass(frozen=True, eq=False)
class Kissinger:
    """The activation energy from the ramps' peaks."""

    ea_kj_mol: Estimate
    off_line_k: Floats  # how far each ramp's peak lies from the least-squares line


def friedman(
    runs: Sequence[CureRun], alpha: Floats = ALPHA_LEVELS, regression: Regression | None = None
) -> EnergyCurve:
    """Ea from the slope of ln dα/dt on 1/RT (Friedman 1964), for ramps and holds alike.

    Args:
        runs: One resin's runs, at three or more heating rates or holds.
        alpha: The conversions, from 0 to 1, at which to give Ea in kJ/mol.
        regression: How the line through the runs is fitted. The other methods take the same.
    """
    rates = np.array([run.curve.at(alpha, run.curve.rate_per_s) for run in runs])
    log_rates = np.log(np.where(rates > 0, rates, np.nan))
    regression = regression or Regression(programmes(runs))
    slope, margin = regression.slopes(_coldness(runs, alpha), log_rates)
    return EnergyCurve(alpha, -slope, margin)


def kas(
    runs: Sequence[CureRun], alpha: Floats = ALPHA_LEVELS, regression: Regression | None = None
) -> EnergyCurve:
    """Ea from the slope of ln β/T² on 1/RT (Kissinger-Akahira-Sunose); holds are ignored."""
    return _linear_integral(runs, alpha, regression, power=2.0, factor=1.0)


def starink(
    runs: Sequence[CureRun], alpha: Floats = ALPHA_LEVELS, regression: Regression | None = None
) -> EnergyCurve:
    """Ea as by `kas`, with Starink's (2003) closer approximation of the temperature integral."""
    return _linear_integral(runs, alpha, regression, power=1.92, factor=1.0008)


def vyazovkin(
    runs: Sequence[CureRun], alpha: Floats = ALPHA_LEVELS, regression: Regression | None = None
) -> EnergyCurve:
    """The E that makes ∫ exp(-E/RT) dt up to each conversion the same in every run.

    Vyazovkin's (1997) method, along the measured temperatures. The logarithm of the integral is
    almost linear in E, so a few Gauss-Newton steps minimise its scatter between runs.
    """
    energies = np.geomspace(5.0, 600.0, 25)
    table = np.array([log_reduced_times(run, alpha, energies) for run in runs])
    slopes = np.gradient(table, energies, axis=1, edge_order=2)
    regression, levels = regression or Regression(programmes(runs)), np.arange(len(alpha))
    energy = np.full(len(alpha), 80.0)
    for _ in range(4):
        nearest = np.abs(np.log(energies[:, np.newaxis] / energy)).argmin(axis=0)
        slope = slopes[:, nearest, levels]
        step, margin = regression.slopes(-slope, table[:, nearest, levels])
        found = energies[nearest] + step
        energy = np.clip(np.nan_to_num(found, nan=80.0), energies[0], energies[-1])
    return EnergyCurve(alpha, found, margin)


def log_reduced_times(run: CureRun, alpha: Floats, energies_kj_mol: Floats) -> Floats:
    """ln ∫ exp(-E/RT) dt from the run's start to each conversion; shape (energies, levels)."""
    curve = run.curve
    before = np.flatnonzero(run.time_s < curve.time_s[0])
    before = before[:: max(1, len(before) // 50)]
    time_s = np.concatenate([run.time_s[before], curve.time_s])
    history = Histories.of(time_s, np.concatenate([run.temperature_k[before], curve.temperature_k]))
    clocks = [history.reduced_time_s(energy)[0, len(before) :] for energy in energies_kj_mol]
    return np.log(np.array([curve.at(alpha, clock) for clock in clocks]) + 1e-300)


def kissinger(ramps: Sequence[CureRun], peaks_k: Floats, robust: bool = False) -> Kissinger | None:
    """Ea from the slope of ln β/T² on 1/RT at the ramps' peaks (Kissinger 1957).

    `peaks_k` has one temperature for each ramp. With `robust` the slope is by repeated medians.
    None if the peaks give no slope.
    """
    coldness = 1 / (GAS_CONSTANT_KJ * peaks_k)
    height = np.log(np.array([run.heating_rate_k_min for run in ramps]) / peaks_k**2)
    regression = Regression(programmes(ramps), robust)
    slopes, margins = regression.slopes(coldness[:, np.newaxis], height[:, np.newaxis])
    energy, margin = -float(slopes[0]), float(margins[0])
    if not np.isfinite(energy):
        return None
    # The heating rate is set and the peak is measured, so the misfit is the peak's.
    on_line = np.polynomial.Polynomial.fit(height, coldness, 1)(height)
    return Kissinger(
        Estimate(energy, energy - margin, energy + margin),
        peaks_k - 1 / (GAS_CONSTANT_KJ * on_line),
    )


def _linear_integral(
    runs: Sequence[CureRun],
    alpha: Floats,
    regression: Regression | None,
    power: float,
    factor: float,
) -> EnergyCurve:
    coldness = _coldness(runs, alpha)
    rates = np.array([[run.heating_rate_k_min or np.nan] for run in runs])
    regression = regression or Regression(programmes(runs))
    slope, margin = regression.slopes(coldness, np.log(rates * coldness**power))
    return EnergyCurve(alpha, -slope / factor, margin / factor)


def _coldness(runs: Sequence[CureRun], alpha: Floats) -> Floats:
    temperatures = np.array([run.curve.at(alpha, run.curve.temperature_k) for run in runs])
    return np.asarray(1 / (GAS_CONSTANT_KJ * temperatures))
