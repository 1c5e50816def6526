"""An isotherm that is stopped while the last trace of its heat flow still fades."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.shapes import evenly, integral

_HIGHEST_TAIL = 0.06  # of the peak
_BLOCKS = 20  # of the hold, each averaged
_FLAT_START = 0.02  # of the peak: how far the signal may move early on and still be baseline


def with_faint_tail(hold: CureRun) -> CureRun:
    """The hold over its true baseline, if it ends only a little above it; otherwise unchanged.

    The first baseline is the level at which the hold ends. The true one is the level before the
    reaction, where an induction period shows it, or else the level that the tail decays to.
    """
    assert hold.heat_flow is not None
    rows = hold.rows
    if rows.stop - rows.start < 3 * _BLOCKS:
        return hold
    time_s, heat_flow = hold.time_s[rows], hold.heat_flow[rows]
    end_level = float(np.median((heat_flow - hold.rate_per_s[rows] * hold.full_heat)[-5:]))
    peak = float(hold.curve.rate_per_s.max()) * hold.full_heat

    levels = []
    early = evenly(hold.time_s, hold.heat_flow, 3 * _BLOCKS)[1][:3]
    if np.ptp(early) < _FLAT_START * peak and early.min() < end_level:
        levels.append(float(early.min()))
    first, second, third = evenly(time_s, heat_flow, _BLOCKS // 2)[1][-3:]
    if first - second > second - third > 0:
        # Aitken's extrapolation: the limit of three equally spaced points on an exponential.
        levels.append(float(third - (second - third) ** 2 / (first - 2 * second + third)))
    if not levels or end_level - levels[0] > _HIGHEST_TAIL * peak:
        return hold

    start = min(rows.start, int(np.argmax(hold.heat_flow >= levels[0])))
    if abs(hold.heat_flow[start] - levels[0]) >= _FLAT_START * peak:
        start = rows.start
    excess = np.zeros_like(hold.time_s)
    excess[start : rows.stop] = hold.heat_flow[start : rows.stop] - min(levels[0], end_level)
    released = integral(hold.time_s, excess)
    heat = float(released[-1])
    return replace(
        hold,
        conversion=released / heat,
        rate_per_s=excess / heat,
        full_heat=heat,
        rows=slice(start, rows.stop),
        ends_on_baseline=True,
    )
