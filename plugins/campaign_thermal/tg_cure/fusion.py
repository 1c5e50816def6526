"""One Tg curve from measured and simulated points: DiBenedetto plus a Gaussian-process residual.

The residual is pinned to zero at both ends. λ and the MD noise are chosen by leaving out one cure
level at a time. The band is the expected error of that curve under a model in which λ, the ends,
the MD offset, both noises and the residual's size are all uncertain.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import isotonic_regression

from campaign.plugin.scoring import r_squared
from campaign_thermal.bounds import LAMBDA_BOUNDS
from campaign_thermal.run import Floats
from campaign_thermal.tg_cure.dibenedetto import DiBenedetto
from campaign_thermal.tg_cure.points import (
    MD_OFFSET_SD_K,
    End,
    LeastSquaresFit,
    Points,
    fit_dibenedetto,
)

CURVE_ALPHA = np.round(np.linspace(0, 1, 101), 2)
_KERNEL_LENGTH = 0.3  # in conversion
_RESIDUAL_SHARES = (0.005, 0.015, 0.04, 0.1)  # the residual's size, as a share of Tg∞ - Tg0
_NOISE_FACTORS = (0.5, 0.7, 1.0, 1.4, 2.0)
_LOG_LAMBDA_SD, _UNKNOWN_END_SD_K = 1.0, 100.0
_CURVATURE_WEIGHT = 0.002  # a half wave 1 K high then costs as much as 0.014 K of error


@dataclass(frozen=True, eq=False)
class FusedCurve:
    """Tg against cure with its 95 % band, and the figures of the fit.

    The noises are standard deviations of one point. `md_offset_k` is how far the MD points lie
    above the curve, and every R² is taken with that offset removed. The MD fields are None without
    MD points, and an R² is None for fewer than three different values.
    """

    trend: DiBenedetto  # with the cross-validated λ
    least_squares_lambda: float
    lambda_interval: tuple[float, float]
    lab_noise_k: float
    md_noise_k: float | None
    md_offset_k: float | None
    cv_rmse_k: float  # the error at a cure level that is left out of the fit
    r2: float | None  # of `trend`, over all points
    r2_measured: float | None
    r2_md: float | None
    tg_c: Floats  # these three at CURVE_ALPHA
    low_c: Floats
    high_c: Floats


@dataclass(frozen=True, eq=False)
class _Levels:
    """Repeats at one conversion, averaged: leaving out only one of them would test nothing."""

    points: Points
    repeats: Floats

    @classmethod
    def of(cls, points: Points) -> _Levels:
        """Average the points of each source that share a conversion."""
        # Levels are 0.005 wide, and MD points never share one with measured points.
        keys = np.round(points.alpha * 200) + 1000 * points.is_md
        _, first, group, repeats = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        alpha, tg_c, error_k = (
            np.bincount(group, values) / repeats
            for values in (points.alpha, points.tg_c, points.error_k)
        )
        return cls(Points(alpha, tg_c, points.is_md[first], error_k), repeats.astype(float))

    def noise(self, lab_k: float, md_k: float) -> Floats:
        """The covariance of the levels' errors, with the offset that all MD points share."""
        offset = MD_OFFSET_SD_K**2 * np.outer(self.points.is_md, self.points.is_md)
        return np.diag(self.points.variance(lab_k, md_k) / self.repeats) + offset


def pinned_kernel(a: Floats, b: Floats) -> Floats:
    """The Matérn 5/2 covariance between conversions, given a residual of zero at α = 0 and 1.

    The result has the shape (len(a), len(b)).
    """

    def matern(x: Floats, y: Floats) -> Floats:
        r = math.sqrt(5) * np.abs(x[:, np.newaxis] - y) / _KERNEL_LENGTH
        return np.asarray((1 + r + r**2 / 3) * np.exp(-r))

    ends = np.array([0.0, 1.0])
    return matern(a, b) - matern(a, ends) @ np.linalg.solve(matern(ends, ends), matern(ends, b))


def _residual_kernel(trend: DiBenedetto, a: Floats, b: Floats) -> Floats:
    """The pinned kernel, less the one shape that λ can take: otherwise any λ would fit as well."""
    bend = trend.gradient(CURVE_ALPHA)[:, 2]
    left, right, both = (pinned_kernel(x, CURVE_ALPHA) @ bend for x in (a, b, CURVE_ALPHA))
    return np.asarray(pinned_kernel(a, b) - np.outer(left, right) / (bend @ both))


def fuse(points: Points, ends: tuple[End, End]) -> FusedCurve:
    """Fit one rising curve to measured and MD points. `ends` are Tg0 and Tg∞.

    The Gaussian process, and the choice of λ by cross-validation with a penalty on curvature,
    follow the paper that docs/papers.md names.
    """
    if np.any(points.alpha_error):
        points = points.with_errors_in_tg(fit_dibenedetto(points, ends).curve)
    first_fit, levels = fit_dibenedetto(points, ends), _Levels.of(points)
    trend, md_k, size_k, cv_rmse_k = _cross_validate(levels, first_fit)
    alpha, is_md = levels.points.alpha, levels.points.is_md
    within = size_k**2 * _residual_kernel(first_fit.curve, alpha, alpha)
    across = size_k**2 * _residual_kernel(first_fit.curve, CURVE_ALPHA, alpha)
    covariance = within + levels.noise(first_fit.lab_noise_k, md_k)
    weights = np.linalg.solve(covariance, levels.points.tg_c - trend.tg_c(alpha))
    mean = trend.tg_c(CURVE_ALPHA) + across @ weights
    mean = np.clip(isotonic_regression(mean).x, trend.tg0_c, trend.tg_inf_c)
    mean[[0, -1]] = trend.tg0_c, trend.tg_inf_c

    margins = 1.96 * _expected_error(levels, replace(first_fit, curve=trend), ends, mean)
    band, spread = margins[:-1], math.exp(margins[-1])
    offset_k = float(MD_OFFSET_SD_K**2 * weights[is_md].sum())
    adjusted_c, trend_c = points.tg_c - offset_k * points.is_md, trend.tg_c(points.alpha)
    return FusedCurve(
        trend=trend,
        least_squares_lambda=first_fit.curve.lambda_,
        lambda_interval=(trend.lambda_ / spread, trend.lambda_ * spread),
        lab_noise_k=first_fit.lab_noise_k,
        md_noise_k=md_k if is_md.any() else None,
        md_offset_k=offset_k if is_md.any() else None,
        cv_rmse_k=cv_rmse_k,
        r2=_r2(adjusted_c, trend_c),
        r2_measured=_r2(adjusted_c[~points.is_md], trend_c[~points.is_md]),
        r2_md=_r2(adjusted_c[points.is_md], trend_c[points.is_md]),
        tg_c=mean,
        low_c=mean - band,
        high_c=mean + band,
    )


def _r2(tg_c: Floats, predicted_c: Floats) -> float | None:
    """R², or None if fewer than three different values leave it no meaning."""
    return r_squared(tg_c, predicted_c) if len(np.unique(tg_c)) > 2 else None


def _cross_validate(
    levels: _Levels, first_fit: LeastSquaresFit
) -> tuple[DiBenedetto, float, float, float]:
    """The trend, MD noise and residual size with the least RMSE plus curvature; and that RMSE.

    Errors are weighted by each source's own scatter, or the noisy MD points would choose λ.
    """
    alpha, span_k = levels.points.alpha, first_fit.curve.tg_inf_c - first_fit.curve.tg0_c
    lambdas = np.clip(first_fit.curve.lambda_ * np.geomspace(2 / 3, 3 / 2, 161), *LAMBDA_BOUNDS)
    trends = [replace(first_fit.curve, lambda_=float(value)) for value in lambdas]
    residuals = np.array([levels.points.tg_c - trend.tg_c(alpha) for trend in trends])
    variances = levels.points.variance(first_fit.lab_noise_k, first_fit.md_noise_k)
    importance = levels.repeats / variances
    across = _residual_kernel(first_fit.curve, CURVE_ALPHA, alpha)
    bends = np.diff(across, 2, axis=0) / CURVE_ALPHA[1] ** 2
    kernel = _residual_kernel(first_fit.curve, alpha, alpha)

    choices = []
    for factor, share in itertools.product(_NOISE_FACTORS[1:-1], _RESIDUAL_SHARES):
        md_k, size_k = factor * first_fit.md_noise_k, share * span_k
        inverse = np.linalg.inv(size_k**2 * kernel + levels.noise(first_fit.lab_noise_k, md_k))
        weights = residuals @ inverse
        left_out = weights / np.diag(inverse)  # each level's error when the others predict it
        rmse = np.sqrt(np.average(left_out**2, axis=1, weights=importance))
        curvature = np.sqrt(np.mean((size_k**2 * weights @ bends.T) ** 2, axis=1))
        score = rmse + _CURVATURE_WEIGHT * curvature
        best = int(np.argmin(score))
        choices.append((float(score[best]), trends[best], md_k, size_k, float(rmse[best])))
    return min(choices, key=lambda choice: choice[0])[1:]


def _expected_error(
    levels: _Levels, fit: LeastSquaresFit, ends: tuple[End, End], mean: Floats
) -> Floats:
    """The expected error of `mean` at CURVE_ALPHA, and then of ln λ, over all hyperparameters."""
    trend, alpha = fit.curve, levels.points.alpha
    residual = levels.points.tg_c - trend.tg_c(alpha)
    # A measured end is among the points, so it too starts from a vague prior.
    sds = [0.0 if math.isinf(end.repeats) else _UNKNOWN_END_SD_K for end in ends]
    prior = np.array([*sds, _LOG_LAMBDA_SD])
    at_points = trend.gradient(alpha) * prior
    at_targets = np.vstack([trend.gradient(CURVE_ALPHA), [0, 0, 1]]) * prior
    at = np.append(CURVE_ALPHA, 0.0)  # λ's row sits where the residual is pinned
    within, across = _residual_kernel(trend, alpha, alpha), _residual_kernel(trend, at, alpha)
    own = np.diag(_residual_kernel(trend, at, at))
    shift = np.append(mean - trend.tg_c(CURVE_ALPHA), 0.0)

    log_weights, squares = [], []
    for lab, md, share in itertools.product(_NOISE_FACTORS, _NOISE_FACTORS, _RESIDUAL_SHARES):
        size = (share * (trend.tg_inf_c - trend.tg0_c)) ** 2
        noise = levels.noise(lab * fit.lab_noise_k, md * fit.md_noise_k)
        covariance = size * within + at_points @ at_points.T + noise
        cross = size * across + at_targets @ at_points.T
        solved = np.linalg.solve(covariance, np.column_stack([residual, cross.T]))
        variance = size * own + (at_targets**2).sum(axis=1) - (cross * solved[:, 1:].T).sum(axis=1)
        squares.append(np.maximum(variance, 0) + (cross @ solved[:, 0] - shift) ** 2)
        log_weights.append(-(residual @ solved[:, 0] + np.linalg.slogdet(covariance)[1]) / 2)
    weights = np.exp(np.array(log_weights) - max(log_weights))
    return np.asarray(np.sqrt(np.average(squares, axis=0, weights=weights)))
