"""Málek's (1992) functions y(α) and z(α), and the reaction model that their maxima point to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expn

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.run import Floats

# Below this conversion y multiplies the noise of a cold sample by a huge exp(E/RT).
_LOWEST_ALPHA = 0.02
_START_ALPHA = 0.05  # a maximum of y below this is taken to lie at α = 0
_MOST_Z_PEAK_SPREAD = 0.1  # in a single step, z peaks at the same conversion in every run
_SHAPE_LEVELS = np.linspace(0.2, 0.8, 25)


@dataclass(frozen=True, eq=False)
class MalekRun:
    """One run's functions, their maxima, and the model that these give."""

    run: CureRun
    alpha: Floats
    y: Floats  # both scaled to their maxima
    z: Floats
    alpha_p: float  # conversion at the maximum of the rate,
    alpha_m: float  # of y,
    alpha_p_inf: float  # and of z
    m: float  # of f(α) = α^m (1 - α)^n
    n: float
    a_per_s: float | None


@dataclass(frozen=True, eq=False)
class Malek:
    """The kind of reaction that the runs point to, with their mean m, n and A."""

    runs: tuple[MalekRun, ...]
    points_to: str | None  # "autocatalytic" or "nth order"; None if the runs disagree
    m: float
    n: float
    a_per_s: float | None


def temperature_integral_factor(x: ArrayLike) -> Floats:
    """π(x) = exp(x) E₂(x), exactly: the integral of exp(-E/RT) dT is T exp(-x) π(x)."""
    reduced = np.asarray(x, dtype=float)
    return np.asarray(np.exp(reduced) * expn(2, reduced))


def malek(runs: Sequence[CureRun], ea_kj_mol: float) -> Malek:
    """Málek's test on runs that each show the whole cure, at a given activation energy."""
    each = tuple(_one_run(run, ea_kj_mol) for run in runs)
    verdicts = {_verdict(run) for run in each}
    if np.ptp([run.alpha_p_inf for run in each]) > _MOST_Z_PEAK_SPREAD:
        verdicts.clear()
    factors = [run.a_per_s for run in each if run.a_per_s is not None]
    return Malek(
        runs=each,
        points_to=verdicts.pop() if len(verdicts) == 1 else None,
        m=float(np.mean([run.m for run in each])),
        n=float(np.mean([run.n for run in each])),
        a_per_s=float(np.exp(np.mean(np.log(factors)))) if factors else None,
    )


def _verdict(run: MalekRun) -> str | None:
    if run.alpha_m == 0:
        return "nth order"
    # On an isotherm y is the rate itself, so the two maxima coincide.
    return "autocatalytic" if run.alpha_m <= run.alpha_p + 0.01 else None


def _one_run(run: CureRun, ea_kj_mol: float) -> MalekRun:
    curve = run.curve
    x = ea_kj_mol / (GAS_CONSTANT_KJ * curve.temperature_k)
    y = curve.rate_per_s * np.exp(x)
    if run.is_ramp:
        z = temperature_integral_factor(x) * curve.rate_per_s * curve.temperature_k
    else:
        z = curve.rate_per_s * (curve.time_s - run.time_s[0])
    alpha_p = curve.conversion_at_maximum(curve.rate_per_s)
    alpha_m = curve.conversion_at_maximum(y, _LOWEST_ALPHA)
    alpha_m = 0.0 if alpha_m < _START_ALPHA else min(alpha_m, 0.99)

    # f peaks at α_M when m/n = α_M / (1 - α_M); n is then the slope of ln y on ln(α^(m/n) (1 - α)).
    ratio = alpha_m / (1 - alpha_m)
    heights = curve.at(_SHAPE_LEVELS, y)
    levels, heights = _SHAPE_LEVELS[heights > 0], heights[heights > 0]
    n, log_factor = np.polyfit(ratio * np.log(levels) + np.log1p(-levels), np.log(heights), 1)
    m = ratio * n
    if run.is_ramp:
        a_per_s = _factor_at_peak(run, ea_kj_mol, alpha_p, m, n)
    else:
        a_per_s = float(np.exp(log_factor))
    shown = curve.conversion >= _LOWEST_ALPHA
    return MalekRun(
        run=run,
        alpha=curve.conversion[shown],
        y=y[shown] / y[shown].max(),
        z=z[shown] / z[shown].max(),
        alpha_p=alpha_p,
        alpha_m=alpha_m,
        alpha_p_inf=curve.conversion_at_maximum(z, _LOWEST_ALPHA),
        m=float(m),
        n=float(n),
        a_per_s=a_per_s,
    )


def _factor_at_peak(
    run: CureRun, ea_kj_mol: float, alpha_p: float, m: float, n: float
) -> float | None:
    """A = -β x exp(x) / (T f'(α)) at the peak; None if f does not fall there."""
    if not 0 < alpha_p < 1 or run.heating_rate_k_min is None:
        return None
    peak_k = float(run.curve.at(alpha_p, run.curve.temperature_k))
    x = ea_kj_mol / (GAS_CONSTANT_KJ * peak_k)
    slope = alpha_p**m * (1 - alpha_p) ** n * (m / alpha_p - n / (1 - alpha_p))
    factor = -run.heating_rate_k_min / 60 * x * np.exp(x) / (peak_k * slope)
    return float(factor) if 0 < factor < np.inf else None
