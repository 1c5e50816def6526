"""Where the exotherms of a ramp leave their baseline and return to it."""

from dataclasses import replace

import numpy as np

from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.limits import STRAIGHT_SAG, Foot, Limits, in_time, lines_at, smoothing_for
from campaign_thermal.dsc.neighbours import Side, side_of
from campaign_thermal.run import Floats
from campaign_thermal.shapes import (
    Line,
    Peak,
    first,
    noise_after,
    peaks_of,
    running_median,
    smooth,
    straight_stretch,
)

# Shares of the peak's height.
STRAIGHT_SLOPE = 0.08  # per width of the peak
CLEAR_OF_TANGENTS = 0.4
STILL_REACTING = 0.04  # a slope of this, per width, where the scan ends

LEAST_BASELINE_K = 30.0  # a shorter straight stretch may be a shoulder in a sharp peak's tail
MOST_HEAT_MISSED = 0.02
LEAST_DIP_J_GK = 0.03
LARGEST_STEP_J_GK = 0.7  # of a glass transition


def ramp_limits(curve: Curve) -> list[Limits]:
    """The limits of every peak that rises from a baseline and falls back, highest first."""
    outline = curve.outline
    y = running_median(outline.heat_flow, 1)  # a spike is not a reaction
    sigma = max(1.0, len(y) / 300)
    trend = _trend(smooth(y, 4 * sigma))
    level = smooth(y, sigma) - trend * np.arange(len(y))
    least = max(10 * noise_after(outline.wander, sigma), 1e-6 * float(np.abs(y).max()))
    least_dip = max(least, LEAST_DIP_J_GK * curve.per_j_gk)
    found: list[Limits] = []
    for peak in peaks_of(level, least, most=6):
        taken = np.searchsorted(outline.time_s, [(f.start_s, f.end_s) for f in found]).reshape(
            -1, 2
        )
        if any(start <= peak.top <= end for start, end in taken):
            continue
        low = max((end for _, end in taken if end < peak.top), default=0)
        high = min((start for start, _ in taken if start > peak.top), default=len(y))
        left, right = (
            side_of(outward, peak, least_dip, curve.row_k)
            for outward in (level[low : peak.top + 1][::-1], level[peak.top : high + 1])
        )
        limits = _peak_limits(curve, y, trend, peak, left, right)
        if limits and not _is_step(curve, level, limits):
            found.append(limits)
            # To a neighbour, this peak's flank would look like the far side of an endotherm.
            start, end = np.searchsorted(outline.time_s, [limits.start_s, limits.end_s])
            y[start : end + 1] = np.linspace(y[start], y[end], end + 1 - start)
    return found


def _trend(y: Floats) -> float:
    """The baseline's slope per row: that of the straightest parts, since a peak may fill most."""
    slope = np.gradient(y)
    bend = smooth(np.abs(np.gradient(slope)), len(y) / 40)
    straightest = slope[bend <= np.quantile(bend, 0.25) + 1e-3 * bend.max()]
    if np.ptp(np.quantile(straightest, [0.2, 0.8])) > np.ptp(slope) / 2:  # both flanks, too
        return float(slope.mean())
    return float(np.median(straightest))


def _is_step(curve: Curve, level: Floats, limits: Limits) -> bool:
    """A low hump that ends in a cliff is an endotherm dying away, then a glass transition."""
    start, end = np.searchsorted(curve.outline.time_s, [limits.start_s, limits.end_s])
    inside = level[start : end + 1]
    slope = np.diff(smooth(inside, len(inside) / 40))
    is_low = np.ptp(inside) < LARGEST_STEP_J_GK * curve.per_j_gk
    return bool(is_low and -slope.min() > 2.5 * slope.max())


def _peak_limits(
    curve: Curve, heat_flow: Floats, trend: float, peak: Peak, left: Side, right: Side
) -> Limits | None:
    outline = curve.outline
    sigma = smoothing_for(outline.noise, peak.prominence, peak.width)
    y = smooth(heat_flow, sigma)
    if peak.width < 4 or min(left.room, right.room) < 2:
        return None
    room = slice(peak.top - left.room, peak.top + right.room + 1)
    low, high = (room.start + row for row in _rubber_band(y[room], left.room))
    excess = y[low : high + 1] - np.linspace(y[low], y[high], high - low + 1)
    if excess.max() <= 0:
        return None
    least_reach = min(int(LEAST_BASELINE_K / 3 / curve.row_k), len(y) // 20)
    reach = max(2, int(max(peak.width, excess.sum() / excess.max()) / 2), least_reach)
    sag = STRAIGHT_SAG * float(excess.mean()) + 3.5 * noise_after(outline.noise, sigma)
    # A long tail is straight too, but slopes; so a level stretch is preferred to any other.
    steepest = (0.5 * excess.mean() / len(excess), STRAIGHT_SLOPE * peak.prominence / (2 * reach))
    rows = np.arange(len(y))
    start, end = (
        _foot(y, trend, outward, contact, reach, sag, steepest)
        for outward, contact in (
            (rows[room.start : max(peak.left, low) + 1][::-1], low),
            (rows[min(peak.right, high) : room.stop], high),
        )
    )
    if not start.row < peak.top < end.row:
        return None
    if left.doubt and not start.is_straight:
        start, end = _under_valley(y, peak.top, start, end, trend, left.doubt)
    chord = (end.level - start.level) / (end.row - start.row)
    height = y[peak.top] - Line.through(start.row, start.level, chord).at(peak.top)
    if max(abs(y[0]), abs(y[-1])) < 0.02 * height and not (start.is_straight or end.is_straight):
        # Zero at both ends: the instrument's software took out a baseline and cropped the peak.
        start, end = (Foot(row, 0.0, 0.0, True) for row in (0, len(y) - 1))
    above = y - Line.through(start.row, start.level, chord).over(rows.astype(float))
    area = float(above[start.row : end.row + 1].sum())
    cut_start, cut_end = (
        not foot.is_straight
        and min(foot.row, len(y) - 1 - foot.row) < reach
        and _is_cut(above[peak.top :: way], peak.width, area / (end.row - start.row))
        for foot, way in ((start, -1), (end, 1))
    )
    # The corner of a step and the crown of a bowed baseline do not stand above their own tangents.
    clearances = [
        y[peak.top] - Line.through(foot.row, foot.level, foot.slope).at(peak.top)
        for foot, is_cut in ((start, cut_start), (end, cut_end))
        if not is_cut
    ]
    # Nor is the level stretch between two endotherms, or between one and the end of the leg.
    level = y - trend * rows
    no_baseline = all(
        not foot.is_straight and (is_cut or side.max() - side[0] > min(height, peak.prominence) / 2)
        for foot, is_cut, side in (
            (start, cut_start, level[start.row :: -1]),
            (end, cut_end, level[end.row :]),
        )
    )
    if height <= 0 or min(clearances, default=0) < CLEAR_OF_TANGENTS * height or no_baseline:
        return None
    before, after = lines_at(start, end, y, sag)
    if cut_end:
        before = after = Line.through(start.row, start.level, min(start.slope, chord))
    elif cut_start:
        before = after = Line.through(end.row, end.level, max(end.slope, chord))
    return Limits(
        float(outline.time_s[start.row]),
        float(outline.time_s[end.row]),
        in_time(before, outline),
        in_time(after, outline),
        sigma * float(outline.time_s[1] - outline.time_s[0]),
        not cut_start,
        not cut_end,
    )


def _under_valley(
    y: Floats, top: int, start: Foot, end: Foot, trend: float, doubt: float
) -> tuple[Foot, Foot]:
    """Where a fall runs into the peak, the line after the peak is carried back under both."""
    rows = np.arange(len(y), dtype=float)
    # The last of a tail makes a foot seem steeper than the baseline is.
    slope = end.slope if end.is_straight else max(end.slope, trend)
    carried = Line.through(end.row, end.level, slope).at(start.row)
    level = float(np.clip(carried, start.level - doubt, start.level + doubt))
    line = Line.through(start.row, level, (end.level - level) / (end.row - start.row))
    row = start.row + first((y >= line.over(rows))[start.row : top], 0)
    return Foot(row, line.at(row), line.slope, end.is_straight), replace(end, slope=line.slope)


def _is_cut(outward: Floats, width: int, mean_height: float) -> bool:
    """Whether a flank is still falling where the leg ends, by enough to matter to the heat."""
    span = max(2, min(width // 4, len(outward) // 2))
    rows = np.arange(span, dtype=float)
    if len(outward) < 2 * span:
        return True
    last, earlier = (-Line.fit(rows, outward[-n * span :][:span]).slope for n in (1, 2))
    if last <= STILL_REACTING * outward[0] / width:
        return False
    # Were the flank to go on decaying as it does, the baseline would lie this much lower.
    ratio = last / earlier if earlier > last else 1.0
    to_fall = last * span * ratio / (1 - ratio) if ratio < 1 else np.inf
    return bool(to_fall / 2 > MOST_HEAT_MISSED * mean_height)


def _rubber_band(y: Floats, top: int) -> tuple[int, int]:
    """Where a straight edge pushed up from below touches the curve on each side of a peak."""
    rows = np.arange(len(y))
    left, right = 0, len(y) - 1
    for _ in range(50):
        right = top + 1 + int(((y[top + 1 :] - y[left]) / (rows[top + 1 :] - left)).argmin())
        previous, left = left, int(((y[right] - y[:top]) / (right - rows[:top])).argmax())
        if left == previous:
            break
    return left, right


def _foot(
    y: Floats,
    trend: float,
    outward: np.ndarray,
    contact: int,
    reach: int,
    sag: float,
    steepest: tuple[float, float],
) -> Foot:
    """Going out from a flank: the first straight stretch, or else where the rubber band touches."""
    rows = np.arange(len(y))
    level = (y - trend * rows)[outward]
    touch = abs(contact - int(outward[0]))
    stretches = (straight_stretch(level, reach, sag, slope) for slope in steepest)
    stretch = next(filter(None, stretches), None)
    if stretch is None and len(level) < 6 * reach:  # a wide peak leaves little room beside it
        reach = max(2, reach // 2)
        stretch = straight_stretch(level, reach, sag / 2, steepest[0])
    # One that starts well past the touch, or above it, lies beyond a glass transition.
    if stretch and (
        stretch.start <= touch
        or (stretch.start <= touch + reach and level[stretch.start] - level[touch] <= 3 * sag)
    ):
        # The first rows that pass for straight still hold a little of the peak's tail.
        own = outward[stretch.start + reach // 2 : stretch.stop]
        line = Line.fit(own.astype(float), y[own])
        row = int(outward[stretch.start + reach])
        return Foot(row, line.at(row), line.slope, True)
    near = outward[max(0, touch - reach // 2 - 1) : touch + reach // 2 + 2]
    return Foot(contact, float(y[contact]), Line.fit(near.astype(float), y[near]).slope, False)
