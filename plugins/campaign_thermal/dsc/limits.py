"""Where an exotherm leaves its baseline and returns to it, and the baseline's lines there."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.curve import Outline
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
STRAIGHT_SAG = 0.002  # of its mean height, so that a sharp peak does not swallow a low tail
STRAIGHT_SLOPE = 0.08  # per width of the peak
CLEAR_OF_TANGENTS = 0.4
STILL_REACTING = 0.04  # a slope of this, per width, where the scan ends


@dataclass(frozen=True)
class Limits:
    start_s: float
    end_s: float
    before: Line  # heat flow against time
    after: Line
    smoothing_s: float  # enough to read the peak's top and flanks through the noise
    starts_on_baseline: bool = True
    ends_on_baseline: bool = True


@dataclass(frozen=True)
class _Foot:
    row: int
    level: float
    slope: float  # per row
    is_straight: bool


def ramp_limits(outline: Outline) -> list[Limits]:
    """The limits of every peak that rises from a baseline and falls back, highest first."""
    y = running_median(outline.heat_flow, 1)  # a spike is not a reaction
    rows = np.arange(len(y), dtype=float)
    sigma = max(1.0, len(y) / 300)
    coarse = smooth(y, sigma)
    trend = _trend(smooth(y, 4 * sigma))
    least = max(10 * noise_after(outline.noise, sigma), 1e-6 * float(np.abs(y).max()))
    found: list[Limits] = []
    for peak in peaks_of(coarse - trend * rows, least, most=6):
        if any(each.start_s <= outline.time_s[peak.top] <= each.end_s for each in found):
            continue
        limits = _peak_limits(outline, y, trend, peak)
        if limits and all(limits.end_s <= f.start_s or f.end_s <= limits.start_s for f in found):
            found.append(limits)
    return found


def _trend(y: Floats) -> float:
    """The baseline's slope per row: that of the straightest parts, since a peak may fill most."""
    slope = np.gradient(y)
    bend = smooth(np.abs(np.gradient(slope)), len(y) / 40)
    straightest = slope[bend <= np.quantile(bend, 0.25) + 1e-3 * bend.max()]
    if np.ptp(np.quantile(straightest, [0.2, 0.8])) > np.ptp(slope) / 2:  # both flanks, too
        return float(slope.mean())
    return float(np.median(straightest))


def _smoothing(noise: float, height: float, width: float) -> float:
    """Rows to average so that noise falls to a thousandth of the peak, but the peak survives."""
    return min((noise / (1e-3 * height)) ** 2 / 3.5, width / 10) if height > 0 else 0.0


def _peak_limits(outline: Outline, heat_flow: Floats, trend: float, peak: Peak) -> Limits | None:
    rows = np.arange(len(heat_flow), dtype=float)
    sigma = _smoothing(outline.noise, peak.prominence, peak.width)
    y = smooth(heat_flow, sigma)
    left, right = _rubber_band(y, peak.top)
    excess = y[left : right + 1] - np.linspace(y[left], y[right], right - left + 1)
    if peak.width < 4 or excess.max() <= 0:
        return None
    reach = max(2, int(max(peak.width, excess.sum() / excess.max()) / 2), len(y) // 50)
    sag = STRAIGHT_SAG * float(excess.mean()) + 3.5 * noise_after(outline.noise, sigma)
    # A long tail is straight too, but slopes; so a level stretch is preferred to any other.
    steepest = (0.5 * excess.mean() / len(excess), STRAIGHT_SLOPE * peak.prominence / (2 * reach))
    start, end = (
        _foot(y, trend, flank, contact, reach, sag, steepest)
        for flank, contact in ((max(peak.left, left), left), (min(peak.right, right), right))
    )
    if not start.row < peak.top < end.row:
        return None
    chord = (end.level - start.level) / (end.row - start.row)
    height = y[peak.top] - Line.through(start.row, start.level, chord).at(peak.top)
    if max(abs(y[0]), abs(y[-1])) < 0.02 * height and not (start.is_straight or end.is_straight):
        # Zero at both ends: the instrument's software took out a baseline and cropped the peak.
        start, end = (_Foot(row, 0.0, 0.0, True) for row in (0, len(y) - 1))
    drifting = STILL_REACTING * height / peak.width
    cut_start = start.row < reach and not start.is_straight and start.slope - chord > drifting
    cut_end = end.row >= len(y) - reach and not end.is_straight and chord - end.slope > drifting
    # The corner of a step and the crown of a bowed baseline do not stand above their own tangents.
    clearances = [
        y[peak.top] - Line.through(foot.row, foot.level, foot.slope).at(peak.top)
        for foot, is_cut in ((start, cut_start), (end, cut_end))
        if not is_cut
    ]
    level = y - trend * rows
    rebounds = [side.max() - side[0] for side in (level[start.row :: -1], level[end.row :])]
    # Nor is the level stretch between two endotherms, or between one and the end of the leg.
    start_in_dip, end_in_dip = (rebound > height / 2 for rebound in rebounds)
    no_baseline = not (start.is_straight or end.is_straight) and (
        cut_start or (start_in_dip and (end_in_dip or cut_end))
    )
    if height <= 0 or min(clearances, default=0) < CLEAR_OF_TANGENTS * height or no_baseline:
        return None
    before, after = _lines(start, end, y, sag)
    if cut_end and not cut_start:
        before = after = Line.through(start.row, start.level, start.slope)
    elif cut_start:
        before = after = Line.through(end.row, end.level, end.slope)
    step_s = float(outline.time_s[1] - outline.time_s[0])
    return Limits(
        float(outline.time_s[start.row]),
        float(outline.time_s[end.row]),
        _in_time(before, outline),
        _in_time(after, outline),
        sigma * step_s,
        not cut_start,
        not cut_end,
    )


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
    flank: int,
    contact: int,
    reach: int,
    sag: float,
    steepest: tuple[float, float],
) -> _Foot:
    """Going out from a flank: the first straight stretch, or else where the rubber band touches."""
    rows = np.arange(len(y))
    outward = rows[flank::-1] if contact < flank or flank == 0 else rows[flank:]
    level = (y - trend * rows)[outward]
    touch = abs(contact - flank)
    for slope in steepest:
        stretch = straight_stretch(level, reach, sag, slope)
        if not stretch or stretch.start > touch + reach:
            continue
        if stretch.start > touch and level[stretch.start] - level[touch] > 3 * sag:
            continue  # this stretch lies beyond a glass transition
        # The first rows that pass for straight still hold a little of the peak's tail.
        own = outward[stretch.start + reach // 2 : stretch.stop]
        line = Line.fit(own.astype(float), y[own])
        row = int(outward[stretch.start + reach])
        return _Foot(row, line.at(row), line.slope, True)
    near = rows[max(0, contact - reach // 2 - 1) : contact + reach // 2 + 2]
    return _Foot(contact, float(y[contact]), Line.fit(near.astype(float), y[near]).slope, False)


def _lines(start: _Foot, end: _Foot, y: Floats, sag: float) -> tuple[Line, Line]:
    """Tangents at the feet. One that is unknown, or would cut through the curve, is borrowed."""
    chord = (end.level - start.level) / (end.row - start.row)
    known = [foot.slope for foot in (start, end) if foot.is_straight]
    rows = np.arange(start.row, end.row + 1, dtype=float)
    inside = y[start.row : end.row + 1]
    above = np.maximum(inside - Line.through(start.row, start.level, chord).over(rows), 0)
    choices = [(slope, slope) for slope in sorted(known, key=lambda slope: abs(slope - chord))]
    if len(known) == 2 and abs(known[0] - known[1]) * len(rows) <= above.mean() / 2:
        choices.insert(0, (start.slope, end.slope))
    choices = [pair for pair in choices if abs(pair[0] - chord) * len(rows) <= 2 * above.mean()]
    share = np.cumsum(above) / max(above.sum(), np.finfo(float).tiny)
    for first_slope, last_slope in [*choices, (chord, chord)]:
        before = Line.through(start.row, start.level, first_slope)
        after = Line.through(end.row, end.level, last_slope)
        excess = inside - (1 - share) * before.over(rows) - share * after.over(rows)
        if excess.min() >= -2 * sag:
            break
    return before, after


def _in_time(line: Line, outline: Outline) -> Line:
    step_s = float(outline.time_s[1] - outline.time_s[0])
    return Line.through(float(outline.time_s[0]), line.intercept, line.slope / step_s)


def given_limits(outline: Outline, start_s: float, end_s: float, is_hold: bool) -> Limits:
    """The baseline's lines at limits that the user chose."""
    ends = np.rint(np.interp([start_s, end_s], outline.time_s, np.arange(len(outline.time_s))))
    left, right = map(int, ends)
    inside = outline.heat_flow[left : right + 1]
    excess = inside - np.linspace(inside[0], inside[-1], len(inside))
    height, width = float(excess.max()), max(4, int((excess > excess.max() / 2).sum()))
    sigma = _smoothing(outline.noise, height, width)
    y = smooth(outline.heat_flow, sigma)
    rows, reach = np.arange(len(y)), max(2, width // 2)
    sag = STRAIGHT_SAG * abs(float(excess.mean())) + 3.5 * noise_after(outline.noise, sigma)
    feet = []
    for row, outward in ((left, rows[left::-1]), (right, rows[right:])):
        stretch = straight_stretch(y[outward], reach, sag, np.inf)
        own = outward[stretch] if stretch and stretch.start <= reach else outward[:1]
        feet.append(_Foot(row, float(y[row]), Line.fit(own * 1.0, y[own]).slope, len(own) > 1))
    if is_hold or left == right:
        before = after = Line(0.0, feet[1].level)
    else:
        before, after = _lines(feet[0], feet[1], y, sag)
    smoothing_s = sigma * float(outline.time_s[1] - outline.time_s[0])
    return Limits(start_s, end_s, _in_time(before, outline), _in_time(after, outline), smoothing_s)


def hold_limits(outline: Outline, time_s: Floats, heat_flow: Floats) -> Limits | None:
    """An isotherm's exotherm over the level at which the signal ends, from the settled rows."""
    tail = slice(-max(3, len(outline.time_s) // 10), None)
    level = float(np.median(outline.heat_flow[tail]))
    rough = running_median(outline.heat_flow, 1) - level
    width = max(1, int((rough > rough.max() / 2).sum()))
    sigma = _smoothing(outline.noise, float(rough.max()), width)
    excess = smooth(rough, sigma)
    top = int(excess.argmax())
    if excess[top] <= max(10 * noise_after(outline.noise, sigma), 1e-6 * abs(level)):
        return None
    end = top + first(excess[top:] <= 0, len(excess) - top - 1)
    is_cut = False
    if end > 0.8 * len(excess):  # it falls to the last: end there, on the very last level
        ending = Line.fit(outline.time_s[tail], outline.heat_flow[tail])
        end, level = len(excess) - 1, ending.at(outline.time_s[-1])
        duration_s = float(np.ptp(outline.time_s))
        # At the final slope, another third of the run would lower the baseline this much.
        missed = -ending.slope * duration_s / 3
        scatter = 12 * outline.noise / np.sqrt(len(excess[tail]))
        is_cut = bool(missed > max(0.1 * (outline.heat_flow.mean() - level), 3 * scatter))
    # The start is found in the rows themselves: a long run's outline is too coarse for it.
    rising = slice(0, int(np.searchsorted(time_s, outline.time_s[top])) + 1)
    early = smooth(heat_flow[rising], min(10.0, sigma * len(time_s) / len(excess))) - level
    below = np.flatnonzero(early <= 0)
    start = int(below[-1]) if len(below) else 0
    step_s = float(outline.time_s[1] - outline.time_s[0])
    end_s = float(time_s[-1] if end == len(excess) - 1 else outline.time_s[end])
    # Half a minute is the least time in which a sample reaches its temperature.
    lost = early[start] * 30 > 0.05 * excess[: end + 1].sum() * step_s
    baseline = Line(0.0, level)
    return Limits(
        float(time_s[start]), end_s, baseline, baseline, sigma * step_s, not lost, not is_cut
    )
