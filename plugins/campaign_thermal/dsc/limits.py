"""An exotherm's limits, and the baseline's lines there."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.curve import Outline
from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, noise_after, smooth, straight_stretch

STRAIGHT_SAG = 0.002  # of a peak's mean height, so that a sharp peak does not swallow a low tail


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
class Foot:
    row: int
    level: float
    slope: float  # per row
    is_straight: bool


def smoothing_for(noise: float, height: float, width: float) -> float:
    """Rows to average so that noise falls to a thousandth of the peak, but the peak survives."""
    return min((noise / (1e-3 * height)) ** 2 / 3.5, width / 10) if height > 0 else 0.0


def lines_at(start: Foot, end: Foot, y: Floats, sag: float) -> tuple[Line, Line]:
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


def in_time(line: Line, outline: Outline) -> Line:
    step_s = float(outline.time_s[1] - outline.time_s[0])
    return Line.through(float(outline.time_s[0]), line.intercept, line.slope / step_s)


def given_limits(outline: Outline, start_s: float, end_s: float, is_hold: bool) -> Limits:
    """The baseline's lines at limits that the user chose."""
    ends = np.rint(np.interp([start_s, end_s], outline.time_s, np.arange(len(outline.time_s))))
    left, right = map(int, ends)
    inside = outline.heat_flow[left : right + 1]
    excess = inside - np.linspace(inside[0], inside[-1], len(inside))
    height, width = float(excess.max()), max(4, int((excess > excess.max() / 2).sum()))
    sigma = smoothing_for(outline.noise, height, width)
    y = smooth(outline.heat_flow, sigma)
    rows, reach = np.arange(len(y)), max(2, width // 2)
    sag = STRAIGHT_SAG * abs(float(excess.mean())) + 3.5 * noise_after(outline.noise, sigma)
    feet = []
    for row, outward in ((left, rows[left::-1]), (right, rows[right:])):
        stretch = straight_stretch(y[outward], reach, sag, np.inf)
        own = outward[stretch] if stretch and stretch.start <= reach else outward[:1]
        feet.append(
            Foot(row, float(y[row]), Line.fit(own.astype(float), y[own]).slope, len(own) > 1)
        )
    if is_hold or left == right:
        before = after = Line(0.0, feet[1].level)
    else:
        before, after = lines_at(feet[0], feet[1], y, sag)
    smoothing_s = sigma * float(outline.time_s[1] - outline.time_s[0])
    return Limits(start_s, end_s, in_time(before, outline), in_time(after, outline), smoothing_s)
