"""One exotherm over its baseline: heat, conversion, and the onset, peak and end."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.coherence import EXOTHERM, out_of_order
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.run import Floats
from campaign_thermal.shapes import evenly, integral, noise_of, smooth, smoothing_for, summit


@dataclass(frozen=True, eq=False)
class Exotherm:
    """One exotherm. Its arrays cover `rows` of the curve, and its times are on the curve's clock.

    `baseline` is in the curve's unit of heat flow. `conversion` runs from 0 to 1, and `rate_per_s`
    is its derivative. Onset and end are where the tangents of the flanks meet the baseline. Their
    temperatures, and the peak's, are the furthest that the sample had reached by then.
    """

    rows: slice
    baseline: Floats
    conversion: Floats
    rate_per_s: Floats
    heat: float  # J/g if the curve is per mass, otherwise mJ
    onset_s: float
    peak_s: float
    end_s: float
    onset_c: float
    peak_c: float
    end_c: float
    starts_on_baseline: bool = True  # False: the reaction was under way when the leg began
    ends_on_baseline: bool = True  # False: it was not over when the leg ended
    heat_error: float = 0.0  # a rough standard error, from how uneven a ramp's baseline is

    @property
    def is_complete(self) -> bool:
        """Whether the leg holds the whole peak, so that `heat` is all of its heat."""
        return self.starts_on_baseline and self.ends_on_baseline


def integrate(
    curve: Curve, limits_s: Span, under: Floats | float, kind: str = "conversion"
) -> Exotherm | None:
    """The exotherm above a baseline between two times; None if it has no heat or too few rows.

    `under` is the baseline's heat flow: one level, or a value for each point of the curve's
    outline. With the `kind` "straight", the chord between its values at the limits is used.
    """
    start = int(np.searchsorted(curve.time_s, limits_s[0]))
    rows = slice(start, int(np.searchsorted(curve.time_s, limits_s[1], "right")))
    time_s, grid_s = curve.time_s[rows], curve.outline.time_s
    if len(time_s) < 5 or time_s[0] == time_s[-1]:
        return None
    baseline = np.interp(time_s, grid_s, np.broadcast_to(under, grid_s.shape))
    if kind == "straight":
        baseline = np.interp(time_s, time_s[[0, -1]], baseline[[0, -1]])
    excess = curve.heat_flow[rows] - baseline
    released = integral(time_s, excess)  # over time, since self-heating can turn temperature back
    if (heat := float(released[-1])) <= 0:
        return None
    x, rough = evenly(time_s, excess, 4000)
    finer = (grid_s[1] - grid_s[0]) / (x[1] - x[0])
    width = (rough > rough.max() / 2).sum() / finer
    y = smooth(rough, finer * smoothing_for(curve.outline.noise, rough.max(), width))
    top, slope = int(y.argmax()), np.gradient(y, x)
    peak_s, _ = summit(x, y, top, min(3 * noise_of(rough), 0.2 * y[top]))
    rise, fall = int(slope[: top + 1].argmax()), top + int(slope[top:].argmin())
    onset_s = np.clip(x[rise] - y[rise] / max(slope[rise], 1e-30), x[0], peak_s)
    end_s = np.clip(x[fall] - y[fall] / min(slope[fall], -1e-30), peak_s, x[-1])
    points_s = (onset_s, peak_s, end_s)
    celsius = curve.temperature_c[rows]
    points_c = np.interp(points_s, time_s, curve.reached(celsius)).tolist()
    sign = -1 if curve.segment.kind == "cooling" else 1
    for points in (points_s, np.multiply(sign, points_c)):
        if out_of_order(EXOTHERM, dict(zip(EXOTHERM[0], points, strict=True))):
            return None
    return Exotherm(rows, baseline, released / heat, excess / heat, heat, *points_s, *points_c)
