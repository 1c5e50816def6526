"""The shortest schedule of ramps and holds that reaches a conversion within the limits.

Hotter is always faster, so the best oven is as hot as the limit on heat release allows. That limit
is lowest near the peak of the reaction and lifts as the resin is used up. The schedule is a
staircase under it: each ramp runs at the full rate, and starts as soon as it safely can.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.bounds import TEMPERATURE_BOUNDS_C
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import LONGEST_S, Leg
from campaign_thermal.cycle.simulation import cure_during
from campaign_thermal.run import Floats

_SWEEP_STEP_K = 0.25
_TRIAL_LEVELS = 7
LEAST_SAVING_PER_HOLD = 0.02  # the share of the time that one more hold must save


@dataclass(frozen=True)
class OvenLimits:
    """The limits within which a shortest schedule is sought. `holds` is the most holds."""

    start_c: float
    max_c: float
    ramp_k_min: float
    max_rate_per_s: float = math.inf  # the limit on heat release, over the enthalpy
    holds: int = 3
    max_peak_c: float = math.inf  # anywhere in a thick part


def rounded_hold(temperature_c: float, seconds: float) -> Leg:
    """A hold of at least `seconds`, rounded up to seconds, or past an hour to minutes."""
    unit_s = 60 if seconds > 3600 else 1
    return Leg(temperature_c, temperature_c, math.ceil(seconds / unit_s) * unit_s)


def shortest_schedule(resin: Resin, target: float, limits: OvenLimits) -> list[Leg]:
    """The shortest schedule found that takes a thin part to the conversion `target`.

    Raises CampaignError if none keeps the limits.
    """
    alpha = np.linspace(resin.law.alpha0, target, 2000)
    ceiling = _ceiling_c(resin, alpha, limits)
    if ceiling[0] < limits.start_c:
        raise CampaignError(
            f"Even at the starting {limits.start_c:g} °C the resin releases heat too fast.",
            f"Start at {math.floor(ceiling[0])} °C or below, or allow more heat release.",
        )

    @cache
    def plan(levels: frozenset[float]) -> list[Leg]:
        return _staircase(resin, sorted(levels), alpha, ceiling, limits)

    def total_s(levels: frozenset[float]) -> float:
        legs = plan(levels)
        too_many = sum(leg.start_c == leg.end_c for leg in legs) > limits.holds
        return math.inf if too_many else sum(leg.duration_s for leg in legs)

    # Whole degrees, unless the user's own limit is not one.
    first, last = (
        limits.max_c if value >= limits.max_c else max(math.floor(value), limits.start_c)
        for value in (float(ceiling[0]), float(ceiling[-1]))
    )
    offered = {first, *_levels_between(first, last), last}
    # One long ramp must wait until it is safe all the way, so a lower top can finish sooner.
    simplest = [frozenset(pair) for top in sorted(offered) for pair in ([top], [first, top])]
    levels = min(simplest, key=total_s)
    while True:
        best = min((levels | {level} for level in sorted(offered)), key=total_s)
        if total_s(best) >= (1 - LEAST_SAVING_PER_HOLD) * total_s(levels):
            break
        levels = best
    if total_s(levels) > LONGEST_S:
        raise CampaignError(
            f"The target is out of reach at up to {max(levels):g} °C: it would take years.",
            "Allow a higher temperature, or lower the target.",
            field="max-temperature",
        )
    return plan(levels)


def _levels_between(first_c: float, last_c: float) -> list[float]:
    # Closer together at the bottom, where a kelvin saves the most time.
    shares = np.linspace(0, 1, _TRIAL_LEVELS + 2)[1:-1] ** 1.3
    levels = np.unique(np.floor(first_c + (last_c - first_c) * shares))
    return [float(level) for level in levels if level > first_c]


def _ceiling_c(resin: Resin, alpha: Floats, limits: OvenLimits) -> Floats:
    """At each conversion, the hottest hold that keeps to the limits from there to the target."""
    low, high = (np.full_like(alpha, c) for c in (TEMPERATURE_BOUNDS_C[0], limits.max_c + 1))
    for _ in range(24):
        middle = (low + high) / 2
        safe = resin.rate_per_s(alpha, middle) <= 0.998 * limits.max_rate_per_s
        low, high = np.where(safe, middle, low), np.where(safe, high, middle)
    return np.asarray(np.minimum.accumulate(np.minimum(low, limits.max_c)[::-1])[::-1])


def _staircase(
    resin: Resin, levels: Sequence[float], alpha: Floats, ceiling: Floats, limits: OvenLimits
) -> list[Leg]:
    """The schedule that climbs through `levels` in °C, leaving each as early as is safe."""
    legs: list[Leg] = []
    now_c, cured, target = limits.start_c, float(alpha[0]), float(alpha[-1])
    rate_k_s = limits.ramp_k_min / 60

    def hold_until(goal: float) -> None:
        nonlocal cured
        if goal > cured:
            # Rounded up, since a later ramp is never less safe.
            legs.append(rounded_hold(now_c, 1.001 * _hold_s(resin, now_c, cured, goal)))
            cured = goal

    for level in levels:
        if level <= now_c:
            continue
        hold_until(min(target, _earliest_start(resin, now_c, level, alpha, ceiling, rate_k_s)))
        if cured >= target:
            return legs
        time_s, conversion = cure_during(
            resin, Leg(now_c, level, (level - now_c) / rate_k_s), cured
        )
        if conversion[-1] >= target:
            reached_c = now_c + rate_k_s * float(np.interp(target, conversion, time_s))
            level = min(level, math.ceil(reached_c * 10 + 0.1) / 10)
        is_continued = legs and legs[-1].start_c != legs[-1].end_c
        from_c = legs.pop().start_c if is_continued else now_c
        legs.append(Leg(from_c, level, (level - from_c) / rate_k_s))
        now_c, cured = level, float(conversion[-1])
    hold_until(target)
    return legs


def _earliest_start(
    resin: Resin, from_c: float, to_c: float, alpha: Floats, ceiling: Floats, rate_k_s: float
) -> float:
    """The least conversion from which a ramp stays under the ceiling, by running it backwards."""
    if to_c <= ceiling[0]:
        return 0.0
    temperatures = np.linspace(to_c, from_c, math.ceil((to_c - from_c) / _SWEEP_STEP_K) + 1)
    needed = alpha[np.minimum(np.searchsorted(ceiling, temperatures), len(alpha) - 1)]
    step_s = (temperatures[0] - temperatures[1]) / rate_k_s
    cured = float(needed[0])
    for temperature_c, least in zip(temperatures[1:], needed[1:], strict=True):
        cured = max(cured - step_s * float(resin.rate_per_s(cured, temperature_c)), float(least))
    return cured


def _hold_s(resin: Resin, temperature_c: float, start: float, goal: float) -> float:
    """The time at one temperature from the conversion `start` to `goal`."""
    first_s, last_s = resin.hold_times_s(np.full(2, temperature_c), np.array([start, goal]))
    return float(min(last_s - first_s, 100 * LONGEST_S))
