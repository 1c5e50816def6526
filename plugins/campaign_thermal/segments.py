"""Split a temperature record into heating, cooling and isothermal legs, from the data alone."""

import heapq
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from campaign_thermal.run import Floats, Segment, SegmentKind
from campaign_thermal.shapes import noise_of

MOST_CORNERS = 300
LEAST_RAMP_K = 6.0  # a sample lags its furnace by a few kelvin, and catches up during a hold
SELF_HEATING_K = 40.0  # how far an exotherm may push the sample off a ramp
OVERSHOOT_K = 15.0  # and off a hold
LEAST_ROWS = 5
START_UP_S = {"heating": 30.0, "cooling": 30.0, "isothermal": 55.0}  # the furnace's own lag


@dataclass
class _Leg:
    """Rows `first` to `last` inclusive, over which the temperature follows one straight line."""

    first: int
    last: int
    slope: float
    kind: SegmentKind = "isothermal"


def find_segments(time_s: Floats | None, temperature_c: Floats) -> tuple[Segment, ...]:
    """The heatings, coolings and holds of a run, in order and numbered from 1.

    Both arrays have shape (rows,). Without a time, rows are taken to be evenly spaced, and the
    segments have no rate or duration. The record is cut into straight pieces (Douglas-Peucker),
    which are then joined across self-heating and overshoot.
    """
    y = temperature_c
    if len(y) < 2:
        return ()
    x = np.arange(len(y), dtype=float) if time_s is None else time_s
    tolerance_k = max(0.4, 5 * noise_of(y))
    corners = _corners(x, y, tolerance_k)
    legs = [_Leg(a, b, _slope(x[a : b + 1], y[a : b + 1])) for a, b in pairwise(corners)]
    legs = _without_excursions(legs, x, y, 2 * tolerance_k)
    _classify(legs, y)
    legs = _joined(legs, y)
    # Too small a move is no ramp; a staircase of such moves is one.
    for leg in legs:
        if len(legs) > 1 and abs(y[leg.last] - y[leg.first]) < LEAST_RAMP_K:
            leg.kind = "isothermal"
    legs = _joined(legs, y)
    for leg in legs:
        span = slice(leg.first, leg.last + 1)
        rise_k = _slope(x[span], y[span]) * (x[leg.last] - x[leg.first])
        if leg.kind == "isothermal" and abs(rise_k) >= 2 * LEAST_RAMP_K:
            leg.kind = "heating" if rise_k > 0 else "cooling"
    legs = [leg for leg in _joined(legs, y) if leg.last - leg.first + 1 >= LEAST_ROWS] or legs[:1]
    if time_s is not None:  # reaching the starting temperature is not part of the programme
        longest_s = 0.02 * np.ptp(time_s)
        begun_s = {kind: time_s[0] + min(lag_s, longest_s) for kind, lag_s in START_UP_S.items()}
        legs = [leg for leg in legs if time_s[leg.last] > begun_s[leg.kind]] or legs
    return tuple(_segment(number, leg, time_s, y) for number, leg in enumerate(legs, 1))


def _slope(x: Floats, y: Floats) -> float:
    """A median of chords, which self-heating and the lag at the start do not move."""
    lag = max(1, len(x) // 4)
    run, rise = x[lag:] - x[:-lag], y[lag:] - y[:-lag]
    return float(np.median(rise[run > 0] / run[run > 0])) if (run > 0).any() else 0.0


def _corners(x: Floats, y: Floats, tolerance: float) -> list[int]:
    """Rows between which y is straight (Douglas-Peucker, worst misfit first)."""

    def worst(a: int, b: int) -> tuple[float, int, int, int]:
        misfit = np.abs(y[a : b + 1] - np.interp(x[a : b + 1], x[[a, b]], y[[a, b]]))
        misfit[[0, -1]] = 0
        return -float(misfit.max()), a + int(misfit.argmax()), a, b

    corners, waiting = [0, len(y) - 1], [worst(0, len(y) - 1)]
    while -waiting[0][0] > tolerance and len(corners) < MOST_CORNERS:
        _, row, a, b = heapq.heappop(waiting)
        corners.append(row)
        heapq.heappush(waiting, worst(a, row))
        heapq.heappush(waiting, worst(row, b))
    return sorted(corners)


def _without_excursions(legs: list[_Leg], x: Floats, y: Floats, tolerance: float) -> list[_Leg]:
    """Join legs between which the sample left its programme and came back to the same line."""
    joined, position = [], 0
    while position < len(legs):
        leg = legs[position]
        for later in range(position + 1, min(position + 15, len(legs))):
            other = legs[later]
            span = slice(leg.first, other.last + 1)
            if x[other.last] - x[other.first] + x[leg.last] - x[leg.first] < np.ptp(x[span]) / 2:
                continue
            off = np.abs(y[span] - np.interp(x[span], x[span][[0, -1]], y[span][[0, -1]]))
            limit = SELF_HEATING_K if np.ptp(y[span][[0, -1]]) > SELF_HEATING_K else OVERSHOOT_K
            ends = np.array([leg.last, other.first]) - leg.first
            if off.max() < limit and off[ends].max() < tolerance:
                leg, position = _Leg(leg.first, other.last, _slope(x[span], y[span])), later
        joined.append(leg)
        position += 1
    return joined


def _classify(legs: list[_Leg], y: Floats) -> None:
    """Mark the legs that move far or fast as heating or cooling, in place."""
    moves = np.array([abs(y[leg.last] - y[leg.first]) for leg in legs])
    if np.ptp(y) < LEAST_RAMP_K:
        return
    speeds = np.abs([leg.slope for leg in legs])
    usual = np.quantile(speeds, 0.5, weights=moves + 1e-9, method="inverted_cdf")
    for leg, move, speed in zip(legs, moves, speeds, strict=True):
        if move >= LEAST_RAMP_K or speed > 0.3 * usual:
            leg.kind = "heating" if y[leg.last] > y[leg.first] else "cooling"


def _joined(legs: list[_Leg], y: Floats) -> list[_Leg]:
    """Join neighbours of one kind, except two long heatings at clearly different rates."""
    joined = [legs[0]]
    for leg in legs[1:]:
        last = joined[-1]
        moves = [abs(y[each.last] - y[each.first]) for each in (last, leg)]
        slow, fast = sorted([last.slope, leg.slope])
        new_rate = leg.kind == "heating" and min(moves) > SELF_HEATING_K and fast > 1.8 * slow
        if leg.kind != last.kind or new_rate:
            joined.append(leg)
        else:
            slope = last.slope if moves[0] > moves[1] else leg.slope
            joined[-1] = _Leg(last.first, leg.last, slope, leg.kind)
    return joined


def _segment(number: int, leg: _Leg, time_s: Floats | None, y: Floats) -> Segment:
    rows = slice(leg.first, leg.last + 1)
    start_c, end_c = float(y[leg.first]), float(y[leg.last])
    rate_k_min = duration_s = None
    if time_s is not None:
        rate_k_min = 60 * _slope(time_s[rows], y[rows])
        duration_s = float(np.ptp(time_s[rows]))
    if leg.kind == "isothermal":
        start_c = end_c = float(np.median(y[rows]))
        rate_k_min = None if time_s is None else 0.0
    return Segment(number, leg.kind, rows.start, rows.stop, start_c, end_c, rate_k_min, duration_s)
