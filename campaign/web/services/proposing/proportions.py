"""Limits that keep the hardener in step with the resin, where no equivalent weight is known.

A sheet's recipes were all dosed near one index, so they show roughly what the weights must be. For
any such weights, the sheet's lowest and highest index are each one linear limit on the amounts.
Those are added one at a time, for the weights under which the ranges would stray furthest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Array = NDArray[np.float64]
MOST_LIMITS = 10
TOLERATED = 0.025
"""How far beyond the sheet's range the index may be, as a fraction of it."""
ROOM = 0.005
"""Each limit lies this fraction beyond the sheet's recipes, so that a balance can meet it."""
LIKELY_WEIGHTS, TRIAL_RECIPES = 200, 2000
USUAL_SPREAD = 0.05
"""The usual standard deviation of a sheet's log index."""
BLEND_SD, ADDITIVE_SD = 0.5, 2.0
"""The prior standard deviations of a log equivalent weight. Water is far from any polyol."""


@dataclass(frozen=True)
class Proportion:
    """`hardener` @ hardeners' phr is at least, or at most, `demand` @ the other phr."""

    hardener: Array
    demand: Array
    is_least: bool


def _likely_weights(
    hardeners: Array, others: Array, prior_sd: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draws of each material's equivalents per gram, up to one factor: the best fit first."""
    count, spread = hardeners.shape[1], USUAL_SPREAD

    def log_index(logs: Array) -> Array:
        ratios = np.log(hardeners @ np.exp(logs[:count]) / (others @ np.exp(logs[count:])))
        return np.asarray(ratios - ratios.mean())

    for _ in range(3):
        fit = least_squares(
            lambda logs, sd=spread: np.r_[log_index(logs) / sd, logs / prior_sd], 0 * prior_sd
        )
        # A few recipes fit almost any weights, so the usual spread counts as one more of them.
        spare = max(len(hardeners) - len(prior_sd) + 1, 0)
        spread = float(np.sqrt(((log_index(fit.x) ** 2).sum() + USUAL_SPREAD**2) / (spare + 1)))
    covariance = np.linalg.inv(fit.jac.T @ fit.jac)
    draws = np.exp([fit.x, *rng.multivariate_normal(fit.x, covariance, LIKELY_WEIGHTS)])
    return draws[:, :count], draws[:, count:]


def proportions(hardeners: Array, base: Array, additives: Array, spans: Array) -> list[Proportion]:
    """The limits that keep a campaign with this sheet's ranges near the sheet's index.

    The arguments have a row for each recipe, and a column of phr for each material that reacts.
    `spans` has the least and the most hardener in all that the campaign allows with each recipe's
    hardeners. A limit's `demand` is for the base and then the additives. Every recipe meets them.
    """
    rng, others = np.random.default_rng(0), np.c_[base, additives]
    prior_sd = np.repeat(
        [BLEND_SD, ADDITIVE_SD], [hardeners.shape[1] + base.shape[1], additives.shape[1]]
    )
    supply, demand = _likely_weights(hardeners, others, prior_sd, rng)
    in_sheet = (hardeners @ supply.T) / (others @ demand.T)
    ends = np.array([in_sheet.min(0) * (1 - ROOM), in_sheet.max(0) * (1 + ROOM)])

    # A trial recipe takes each of its parts from another row of the sheet.
    rows = rng.integers(len(base), size=(2 + additives.shape[1], TRIAL_RECIPES))
    blends = hardeners[rows[0]] / hardeners[rows[0]].sum(1, keepdims=True)
    trials = np.c_[base[rows[1]], np.take_along_axis(additives, rows[2:].T, 0)]
    least, most = ends[:, None] * (trials @ demand.T) / (blends @ supply.T)
    low, high = spans[rows[0]].T
    found: list[Proportion] = []
    while len(found) < MOST_LIMITS and (left := low <= high).any():
        strays = np.array([least / low[:, None], high[:, None] / most])[:, left].max(1) - 1
        # The best fit's two limits come first. The least likely tenth of the weights is let go.
        is_fit_kept = strays[:, 0].max() <= ROOM
        levels = np.quantile(strays, 0.9, 1, method="lower") if is_fit_kept else strays[:, 0]
        if is_fit_kept and levels.max() <= TOLERATED:
            break
        end = int(levels.argmax())
        draw = int(np.abs(strays[end] - levels[end]).argmin())
        found.append(Proportion(supply[draw], ends[end, draw] * demand[draw], not end))
        if end:
            high = np.minimum(high, most[:, draw])
        else:
            low = np.maximum(low, least[:, draw])
    return found
