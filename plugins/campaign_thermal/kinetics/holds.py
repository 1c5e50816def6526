"""Isotherms that end short of full cure: was the hold too short, or did the resin vitrify?"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.law import CureLaw
from campaign_thermal.run import Floats
from campaign_thermal.shapes import integral

_STEEPNESS_BOUNDS = (5.0, 400.0)
_LEAST_ALPHA_LOST = 0.02  # of conversion: less is within the error of the chemistry itself


@dataclass(frozen=True)
class Stall:
    """How a hold slowed down as the resin vitrified.

    At its temperature, diffusion multiplies the rate by 1 / (1 + exp(`steepness` (α - `alpha_c`))).
    """

    temperature_c: float
    alpha_c: float
    steepness: float


@dataclass(frozen=True, eq=False)
class HoldFit:
    """An isotherm as a law predicts it, with a stall if it needs one."""

    stall: Stall | None
    conversion: Floats  # predicted, at each row of the run
    baseline: float  # of the heat flow; 0 where there is none to fit
    within_noise: bool


def fit_hold(run: CureRun, law: CureLaw) -> HoldFit:
    """Predict a hold from a law, with a fitted diffusion factor if its end needs one."""
    chemical = run.predicted_conversion(law)
    has_baseline = run.heat_flow is not None and not run.baseline_is_given
    signal = run.rate_per_s
    if has_baseline and run.heat_flow is not None:
        signal = run.heat_flow / run.full_heat

    late = slice(min(run.chemical_rows.stop, run.rows.stop - 4), run.rows.stop)

    def excess(conversion: Floats) -> Floats:
        return np.asarray((signal - np.gradient(conversion, run.time_s))[late])

    def residuals(conversion: Floats) -> Floats:
        left = excess(conversion)
        if has_baseline:
            left = left - left.mean()
        return left / float(run.curve.rate_per_s.max())

    def slowed(vector: Floats) -> Floats:
        # Reaching each conversion takes the chemical time, stretched by the inverse of the factor.
        factor = expit(math.exp(vector[1]) * (vector[0] - chemical)) + 1e-30
        stretched_s = run.time_s[0] + integral(run.time_s, 1 / factor)
        return np.asarray(np.interp(run.time_s, stretched_s, chemical))

    start = np.array([np.clip(run.final_conversion - 0.05, 0.02, 0.98), math.log(40.0)])
    bounds = np.column_stack([(0.01, 1.0), np.log(_STEEPNESS_BOUNDS)])
    best = least_squares(lambda v: residuals(slowed(v)), start, bounds=tuple(bounds), max_nfev=40).x
    conversion, stall = chemical, None
    with_stall, without = residuals(slowed(best)), residuals(chemical)
    noise = float(np.sum(np.diff(with_stall, 2) ** 2) / 6)
    left = float(with_stall @ with_stall)
    gain = float(without @ without) - left
    # A stall must gain five standard errors, and more than the misfit that it leaves.
    needed = gain > 25 * noise / len(without) + max(left - noise, 0.0)
    if needed and chemical[-1] - slowed(best)[-1] > _LEAST_ALPHA_LOST:
        conversion, stall = slowed(best), Stall(run.hold_c, float(best[0]), math.exp(best[1]))
    final = residuals(conversion)
    return HoldFit(
        stall=stall,
        conversion=conversion,
        baseline=float(excess(conversion).mean()) * run.full_heat if has_baseline else 0.0,
        within_noise=float(final @ final) < 1.1 * noise + len(final) * 1e-3**2,
    )
