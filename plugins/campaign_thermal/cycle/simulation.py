"""Conversion along a schedule, for a part thin enough to follow the oven."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp

from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import Leg
from campaign_thermal.run import Floats

_POINTS_PER_LEG = 100
_POINTS_PER_STEP = 4


@dataclass(frozen=True, eq=False)
class History:
    """The oven's temperature and the conversion, at each time of a schedule."""

    time_s: Floats  # a time occurs twice where one leg meets the next
    temperature_c: Floats
    conversion: Floats
    leg_ends: Sequence[int]  # rows

    def time_to_s(self, alpha: float) -> float | None:
        """When a conversion is first reached, in s; None if it never is."""
        return self.first_time_s(self.conversion - alpha)

    def first_time_s(self, signal: Floats) -> float | None:
        """When a signal over `time_s` first reaches zero from below; None if it never does."""
        reached = np.flatnonzero(signal >= 0)
        if not len(reached):
            return None
        rows = [max(reached[0] - 1, 0), reached[0]]
        return float(np.interp(0, signal[rows], self.time_s[rows]))


def simulate(resin: Resin, legs: Sequence[Leg]) -> History:
    """The conversion of fresh resin along a schedule, by an adaptive Runge-Kutta solver."""
    times, temperatures, conversions = [], [], []
    elapsed_s, alpha = 0.0, resin.law.alpha0
    for leg in legs:
        time_s, conversion = cure_during(resin, leg, alpha)
        times.append(elapsed_s + time_s)
        temperatures.append(np.interp(time_s, [0, leg.duration_s], [leg.start_c, leg.end_c]))
        conversions.append(conversion)
        elapsed_s, alpha = elapsed_s + leg.duration_s, float(conversion[-1])
    ends = np.cumsum([len(time_s) for time_s in times]) - 1
    time_s, temperature_c, conversion = map(np.concatenate, (times, temperatures, conversions))
    return History(time_s, temperature_c, conversion, ends.tolist())


def cure_during(resin: Resin, leg: Leg, alpha: float) -> tuple[Floats, Floats]:
    """Follow resin that starts at the conversion `alpha` through one leg.

    Returns times in s from the leg's start, dense where the cure is fast, and the conversion at
    each.
    """
    slope_k_s = (leg.end_c - leg.start_c) / leg.duration_s

    def rate(time_s: float, state: Floats) -> Floats:
        return resin.rate_per_s(state, leg.start_c + slope_k_s * time_s)

    def is_cured(_: float, state: Floats) -> float:
        return float(state[0]) - (1 - 1e-9)

    is_cured.terminal = True  # type: ignore[attr-defined]
    time_s = np.linspace(0, leg.duration_s, _POINTS_PER_LEG)
    if is_cured(0, np.array([alpha])) > -1e-10:
        return time_s, np.full_like(time_s, alpha)
    solution = solve_ivp(
        rate,
        (0, leg.duration_s),
        [alpha],
        rtol=1e-7,
        atol=1e-14,
        max_step=5 / abs(slope_k_s) if slope_k_s else np.inf,  # or a cold start skips the reaction
        dense_output=True,
        events=is_cured,
    )
    steps = np.arange(len(solution.t))
    between = np.interp(
        np.linspace(0, steps[-1], _POINTS_PER_STEP * steps[-1] + 1), steps, solution.t
    )
    time_s = np.union1d(time_s, between)
    conversion = solution.sol(np.minimum(time_s, solution.t[-1]))[0]
    return time_s, np.maximum.accumulate(np.clip(conversion, alpha, 1.0))
