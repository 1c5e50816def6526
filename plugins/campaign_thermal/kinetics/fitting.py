"""Robust global fits of each model to all runs at once, their intervals, and the choice of one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun, programmes
from campaign_thermal.kinetics.families import ENERGY_BOUNDS_KJ_MOL, Family
from campaign_thermal.kinetics.isoconversional import Estimate
from campaign_thermal.kinetics.law import TYPICAL_EA_KJ_MOL, RateLaw
from campaign_thermal.kinetics.misfit import CurveMisfit, Mask, Misfit, PointMisfit
from campaign_thermal.kinetics.regression import LEAST_PROGRAMMES
from campaign_thermal.run import Floats

_STARTS = 5
_SEED = 0
_MOST_STEPS = 30
_SAME_M = 0.02
_BASELINE_COVER = 1.5  # the free baselines may be right, so the interval reaches past their answer
_SMALLEST_ERROR = 1e-3  # relative misfit below which the quadrature, not the model, is being judged


@dataclass(frozen=True, eq=False)
class Fit:
    """One rate law fitted to all runs, and again without each heating rate or hold.

    The left-out fields are None with fewer than three heating rates and holds.
    """

    family: Family
    law: RateLaw
    parameters: dict[str, Estimate]
    misfit: Misfit
    residuals: Floats  # (runs, points)
    left_out_laws: tuple[RateLaw, ...] | None  # for each run, the law fitted without its programme
    left_out_residuals: Floats | None

    @property
    def score(self) -> float:
        """Mean squared relative error of the rate; in unseen programmes if there are enough."""
        unseen = self.residuals if self.left_out_residuals is None else self.left_out_residuals
        return float(np.mean((unseen**2).sum(axis=1)))


def within_noise(residuals: Floats) -> Mask:
    """For each run, whether its residuals are only noise. They have the shape (runs, points)."""
    return np.asarray(
        (residuals**2).sum(axis=1) < 2 * _noise_power(residuals) + (3 * _SMALLEST_ERROR) ** 2
    )


def reference_temperature_k(runs: Sequence[CureRun]) -> float:
    """The mean temperature at which the runs are half way through their cure."""
    return float(np.mean([_midway(run)[0] for run in runs]))


def fit_families(offered: Sequence[Family], runs: Sequence[CureRun], misfit: Misfit) -> list[Fit]:
    """Fit each family to all runs at once, and give its parameters' 95 % intervals.

    Seeded starts on the smoothed runs are refined by plain least squares, and then with a soft-L1
    loss.

    `offered` are the families, and `misfit` gives a law's residuals on the `runs`.
    """
    starts = [_minimise(family, misfit, _best_start(family, runs), None)[0] for family in offered]
    first_residuals = [
        misfit.residuals(f.law(start)) for f, start in zip(offered, starts, strict=True)
    ]
    smallest = min(first_residuals, key=lambda residuals: float(np.sum(residuals**2)))
    unexplained = ~within_noise(smallest)
    misfit = misfit.with_drawn_baselines(unexplained)
    return [_fit(f, start, runs, misfit) for f, start in zip(offered, starts, strict=True)]


def choose_fit(fits: Sequence[Fit]) -> Fit:
    """The fit that best predicts a left-out programme, or a simpler one that does about as well.

    `fits` must be in order of size, simplest first.
    """
    fits = [fit for fit in fits if not fit.family.is_at_energy_bound(fit.law)] or fits
    best = min(fits, key=lambda fit: fit.score)
    noise = float(_noise_power(best.residuals).mean())
    chance = 8 * noise / np.count_nonzero(best.misfit.weight)  # what a needless parameter can gain
    slack = chance + 0.1 * max(best.score - noise, 0.0) + _SMALLEST_ERROR**2
    close = [fit for fit in fits if fit.score <= best.score + slack]
    # Between models of one size there is no simpler one to favour.
    same_size = [fit for fit in close if len(fit.family.free) == len(close[0].family.free)]
    least = min(fit.score for fit in same_size)
    tied = [fit for fit in same_size if fit.score <= least + chance + _SMALLEST_ERROR**2]
    # Šesták-Berggren can mimic Kamal-Sourour's direct path with a lower m. It stands only where
    # that path changes nothing.
    first, last = tied[0], tied[-1]
    if abs(first.law.m - last.law.m) < _SAME_M:
        return _with_rival_intervals(first, last)
    return last


def _with_rival_intervals(fit: Fit, rival: Fit) -> Fit:
    """With intervals that also hold those of a model that does just as well."""
    parameters = {}
    for name, own in fit.parameters.items():
        other = rival.parameters.get(name, own)
        parameters[name] = Estimate(own.value, min(own.low, other.low), max(own.high, other.high))
    return replace(fit, parameters=parameters)


def _noise_power(residuals: Floats) -> Floats:
    """The part of each run's squared residuals that changes from point to point."""
    # Neighbouring bins share a row, and instruments filter their signal: so skip every other one.
    bends = residuals[:, 4:] - 2 * residuals[:, 2:-2] + residuals[:, :-4]
    return np.asarray((bends**2).sum(axis=1) / 6)


def _fit(family: Family, start: Floats, runs: Sequence[CureRun], misfit: Misfit) -> Fit:
    """The final, robust fit of one family from `start`, with its refits and intervals."""
    plain = misfit.residuals(family.law(start))
    # SciPy's default scale of 1 would leave every residual in the loss's quadratic part.
    scale = 2 * 1.4826 * float(np.median(np.abs(plain[misfit.weight > 0])))
    scale = max(scale, 0.5 * float(np.sqrt(np.mean(plain[misfit.weight > 0] ** 2))), 1e-9)
    misfit = misfit.with_outlier_weights(1 / np.sqrt(1 + (plain / scale) ** 2))
    vector, jacobian = _minimise(family, misfit, start, scale)
    residuals = misfit.residuals(family.law(vector))
    covariances = [_noise_covariance(family, jacobian, residuals, misfit, scale)]

    labels = np.array(programmes(runs))
    laws, unseen = None, None
    if len(set(labels)) >= LEAST_PROGRAMMES:
        without = {
            label: _minimise(family, misfit.only(labels != label), vector, scale)[0]
            for label in np.unique(labels)
        }
        laws = tuple(family.law(without[label]) for label in labels)
        unseen = np.array([misfit.residuals(law)[index] for index, law in enumerate(laws)])
        covariances.append(_jackknife(np.array(list(without.values()))))
    if isinstance(misfit, CurveMisfit) and misfit.keeps_drawn_baseline.any():
        # A drawn baseline errs the same way in every run, which neither of the above can see.
        # `start` was fitted with free baselines, so the move from it shows how much that matters.
        moved = _BASELINE_COVER * (vector - start)
        covariances = [each + np.outer(moved, moved) for each in covariances]
    parameters = _estimates(family, vector, covariances)
    return Fit(family, family.law(vector), parameters, misfit, residuals, laws, unseen)


def _midway(run: CureRun) -> tuple[float, float]:
    """Temperature and rate half way through what the run cured."""
    curve = run.curve
    alpha = (curve.conversion[0] + curve.conversion[-1]) / 2
    rate = max(float(curve.at(alpha, curve.rate_per_s)), 1e-12)
    return float(curve.at(alpha, curve.temperature_k)), rate


def _best_start(family: Family, runs: Sequence[CureRun]) -> Floats:
    """The best vector that a few seeded starts reach on the smoothed runs."""
    temperature_k, rate = np.array([_midway(run) for run in runs]).T
    colder = (1 / temperature_k - 1 / family.reference_k) / GAS_CONSTANT_KJ
    if family.fixed_ea_kj_mol:
        energy = family.fixed_ea_kj_mol
    elif len(runs) > 1:
        energy = -np.polyfit(colder, np.log(rate), 1)[0]
    else:
        energy = TYPICAL_EA_KJ_MOL
    energy = float(np.clip(energy, *ENERGY_BOUNDS_KJ_MOL))
    typical = float(np.exp(np.mean(np.log(rate) + energy * colder)))

    sketch, rng = PointMisfit.of_smoothed(runs), np.random.default_rng(_SEED)
    guesses = [family.guess(typical, energy, rng) for _ in range(_STARTS)]
    starts = [_minimise(family, sketch, guess, None)[0] for guess in guesses]
    best = min(starts, key=lambda start: float(np.sum(sketch.residuals(family.law(start)) ** 2)))
    if "log_k1" in family.free and "log_k2" in family.free:
        # The sketch misses the induction period and may switch k1 off, where it has no gradient.
        best[0] = max(best[0], best[1] - 6)
    return best


def _minimise(
    family: Family, misfit: Misfit, start: Floats, scale: float | None
) -> tuple[Floats, Floats]:
    """The best parameters, and the residuals' Jacobian there with the loss's weights applied."""
    result = least_squares(
        lambda vector: misfit.objective(family.law(vector)).ravel(),
        start,
        bounds=family.bounds,
        x_scale=family.scales,
        loss="linear" if scale is None else "soft_l1",
        f_scale=scale or 1.0,
        ftol=1e-3 if scale is None else 1e-5,
        xtol=1e-7,
        gtol=1e-14,
        max_nfev=_MOST_STEPS,
    )
    runs, points = misfit.weight.shape
    jacobian = np.asarray(result.jac).reshape(runs, -1, len(start))[:, :points]
    return result.x, jacobian.reshape(-1, len(start))


def _noise_covariance(
    family: Family, jacobian: Floats, residuals: Floats, misfit: Misfit, scale: float
) -> Floats:
    """1.96² times the covariance that the residuals imply, inflated if they run in streaks."""
    lagged = np.sum(residuals[:, 1:] * residuals[:, :-1]) / (np.sum(residuals**2) + 1e-300)
    autocorrelation = min(max(float(lagged), 0.0), 0.98)
    softness = 1 + (residuals / scale) ** 2
    scatter = np.sum(residuals**2 / softness) / np.sum(softness[misfit.weight > 0] ** -1.5)
    variance = float(scatter) * (1 + autocorrelation) / (1 - autocorrelation) + 1e-300
    # A parameter that the data do not touch keeps the spread of its bounds.
    low, high = family.bounds
    precision = jacobian.T @ jacobian / variance + np.diag((high - low) ** -2.0)
    return 1.96**2 * np.asarray(np.linalg.pinv(precision, rcond=1e-18, hermitian=True))


def _jackknife(vectors: Floats) -> Floats:
    """t² times the covariance between programmes, which holds what one run's noise cannot show."""
    count = len(vectors)
    spread = np.cov(vectors.T, bias=True) * (count - 1)
    return np.asarray(stdtrit(count - 1, 0.975) ** 2 * spread)


def _estimates(
    family: Family, vector: Floats, covariances: Sequence[Floats]
) -> dict[str, Estimate]:
    """Each parameter with the widest of its intervals, kept inside the fit's bounds."""
    centre = family.reported(vector)
    middle = np.array(list(centre.values()))
    moved = [list(family.reported(vector + step).values()) for step in np.eye(len(vector))]
    gradient = np.array(moved) - middle  # exact, since `reported` is linear
    variances = [np.einsum("pi,pq,qi->i", gradient, each, gradient) for each in covariances]
    margins = np.sqrt(np.abs(variances).max(axis=0))
    lowest, highest = (family.reported(bound) for bound in family.bounds)
    estimates = {}
    for (name, value), margin in zip(centre.items(), margins.tolist(), strict=True):
        with_ends = (value, max(value - margin, lowest[name]), min(value + margin, highest[name]))
        shown = map(math.exp, with_ends) if name.startswith("log_") else with_ends
        estimates[name.removeprefix("log_")] = Estimate(*shown)
    return estimates
