"""Runs whose baseline and heat come from the global fit, wherever that fit leaves only noise.

A baseline drawn between two limits cuts off the reaction's tails. The fitted one does not, but it
would also swallow the errors of a wrong model; so it is taken only where there are none to see.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.fitting import Fit, within_noise
from campaign_thermal.kinetics.holds import Stall, fit_hold
from campaign_thermal.kinetics.misfit import CurveMisfit, scaled_time, signal_terms
from campaign_thermal.run import Floats
from campaign_thermal.shapes import integral


@dataclass(frozen=True, eq=False)
class FittedRun:
    """A run beside what a law predicts for it."""

    run: CureRun
    predicted: Floats  # the model's conversion at each row
    baseline_is_fitted: bool
    stall: Stall | None


def refine(runs: Sequence[CureRun], fit: Fit) -> list[FittedRun]:
    """Each run with the fit's baseline and heat where they can be trusted, else as it was."""
    coefficients = np.tile([1.0, 0, 0, 0, 0], (len(runs), 1))
    trusted = within_noise(fit.residuals)
    if isinstance(fit.misfit, CurveMisfit):
        trusted &= ~fit.misfit.keeps_drawn_baseline
        coefficients = fit.misfit.coefficients(fit.law)
    rows = zip(runs, coefficients, trusted.tolist(), strict=True)
    return [_refine(run, fit, own, is_trusted) for run, own, is_trusted in rows]


def _refine(run: CureRun, fit: Fit, coefficients: Floats, is_trusted: bool) -> FittedRun:
    heat = float(coefficients[0]) * run.full_heat
    stall = None
    if run.is_partial_hold:
        hold = fit_hold(replace(run, full_heat=heat), fit.law)
        predicted, stall = hold.conversion, hold.stall
        is_trusted &= hold.within_noise
        baseline = np.full_like(predicted, hold.baseline)
    else:
        predicted = run.predicted_conversion(fit.law)
        terms = signal_terms(run.rate_per_s, predicted, scaled_time(run, run.time_s))
        baseline = run.full_heat * coefficients[1:] @ terms[1:]
    # A baseline that explains the signal by itself leaves no reaction to speak of.
    is_trusted &= heat > 0.3 * run.full_heat
    if run.heat_flow is None or run.baseline_is_given or not is_trusted:
        return FittedRun(run, predicted, False, stall)

    rate = np.zeros_like(predicted)
    rate[run.rows] = (run.heat_flow - baseline)[run.rows] / heat
    released = integral(run.time_s[run.rows], rate[run.rows])
    conversion = np.interp(run.time_s, run.time_s[run.rows], predicted[run.rows][0] + released)
    refined = replace(
        run, rate_per_s=rate, conversion=conversion, full_heat=heat, drawn_landmarks=None
    )
    return FittedRun(refined, predicted, True, stall)
