"""The first minutes of an isotherm, in which the sample cures but the signal cannot show it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.law import TYPICAL_EA_KJ_MOL
from campaign_thermal.shapes import evenly, integral

_LONGEST_TRANSIENT_S = 180.0
_MOST_HIDDEN_SHARE = 0.15  # of the heat
_LITTLE_CURE = 0.05  # a gain in conversion over which the rate stays about the same
_JOLT_STEEPNESS = 3.0  # times the steepest signal just after; no reaction changes so fast


def equivalent_hold_s(approach: Curve, hold_c: float) -> float:
    """The time at the hold's temperature that cures about as much as heating up to it did."""
    colder = 1 / (approach.temperature_c + ZERO_C_K) - 1 / (hold_c + ZERO_C_K)
    pace = np.exp(-TYPICAL_EA_KJ_MOL / GAS_CONSTANT_KJ * np.maximum(colder, 0))
    return float(np.trapezoid(pace, approach.time_s))


def without_start_up(hold: CureRun, lead_in_s: float) -> CureRun:
    """The hold without its start-up transient, with the rate carried back to the cure's start.

    Time 0 stays the start of the hold. The heating before it counts as `lead_in_s` of negative
    time.
    """
    first = max(hold.rows.start, _settled_row(hold))
    time_s, rate = hold.time_s - hold.time_s[0], hold.rate_per_s.copy()
    gap_s = float(time_s[first]) + lead_in_s
    if gap_s == 0 or first > hold.rows.stop - 10:
        return hold
    after = slice(first, max(first + 5, _row_after(hold, first, gap_s)))
    slope, level = np.polyfit(time_s[after] - time_s[first], rate[after], 1)
    # A signal that stays on its baseline for longer than any transient is a true induction period.
    level = max(level, 0.0) if time_s[first] < 2 * _LONGEST_TRANSIENT_S else 0.0
    growth = np.clip(slope * gap_s / level, -1, 3) / gap_s if level else 0.0

    lead_s = np.linspace(-lead_in_s, 0, 10 if lead_in_s else 0, endpoint=False)
    padding, first = (len(lead_s), 0), first + len(lead_s)
    time_s, rate = np.concatenate([lead_s, time_s]), np.pad(rate, padding)
    rate[:first] = level * np.exp(growth * (time_s[:first] - time_s[first]))
    released = integral(time_s, rate)
    if (share := float(released[-1])) <= 0:
        return hold
    return replace(
        hold,
        time_s=time_s,
        temperature_k=np.pad(hold.temperature_k, padding, "edge"),
        heat_flow=np.pad(np.asarray(hold.heat_flow), padding, "edge"),
        conversion=released / share,
        rate_per_s=rate / share,
        full_heat=hold.full_heat * share,
        rows=slice(first, hold.rows.stop + len(lead_s)),
        drawn_landmarks=None,
    )


def _settled_row(hold: CureRun) -> int:
    """The first row after the instrument's start-up transient."""
    time_s = hold.time_s - hold.time_s[0]
    well_under_way_s = float(time_s[np.argmax(hold.conversion > _MOST_HIDDEN_SHARE)])
    limit_s = min(_LONGEST_TRANSIENT_S, well_under_way_s)
    rows = slice(int(np.searchsorted(time_s, 3 * limit_s)))
    if rows.stop < 12:
        return 0
    x, y = evenly(time_s[rows], np.asarray(hold.heat_flow)[rows], 90)
    steepness, early = np.abs(np.diff(y)), x[1:] <= limit_s
    jolts_s = x[1:][early & (steepness > _JOLT_STEEPNESS * steepness[~early].max())]
    last_s = float(jolts_s.max(initial=0.0))
    # The transient's tail outlasts its last steep step.
    return _row_after(hold, int(np.searchsorted(time_s, last_s)), last_s)


def _row_after(hold: CureRun, row: int, seconds: float) -> int:
    """The row that is `seconds` later, or an earlier one if the cure is fast."""
    by_clock = np.searchsorted(hold.time_s, hold.time_s[row] + seconds)
    by_cure = row + np.argmax(hold.conversion[row:] > hold.conversion[row] + _LITTLE_CURE)
    return int(min(by_clock, by_cure))
