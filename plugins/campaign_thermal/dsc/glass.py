"""The points of a glass transition, read off the curve where an explanation has a step."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.coherence import GLASS_STEP, out_of_order
from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.terms import Term, overlap, total
from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, first, smooth


@dataclass(frozen=True, eq=False)
class GlassTransition:
    """The points of one step in heat capacity.

    A line is fitted before the step and another after it. Onset and end, in the order scanned, are
    where the steepest tangent meets them. The tangent's points are None if they contradict the
    midpoint.
    """

    onset_c: float | None
    midpoint_c: float  # half way between the two lines
    inflection_c: float | None
    end_c: float | None
    step: float  # in the curve's unit of heat flow
    delta_cp_j_gk: float | None  # None if no mass is known
    lines: Floats  # shape (3, points): °C, and the heat flow of the line before and the line after
    overshoot_j_g: float  # roughly, with any dips close by
    contradiction: str  # as a clause; empty if there is none


def glass_transition(curve: Curve, step: Term, window: Span | None) -> GlassTransition:
    """Measure a step of the ramp's best explanation. `window` is in kelvin travelled."""
    trace, terms = deconvolve(curve, window).trace, deconvolve(curve, window).best.terms
    z = np.linspace(-8, 7, 1501)  # in widths of the step: rows 500 to 1100 span ± 3
    x = np.clip(step.centre + step.width * z, trace.x[0], trace.x[-1])
    # With the other events taken out, the points follow the curve itself and not the fitted term.
    others = [t for t in terms if t.kind != "bend" and not overlap(t, step)]
    rest = smooth(trace.y - total([step, *others], trace.x), step.width / 3 / trace.cell_k)
    rest = np.interp(x, trace.x, rest)
    fitted = np.interp(x, trace.x, trace.baseline(terms))  # stands in where a side is too short
    before, after = (
        Line.fit(x[side], rest[side]).over(x)
        if np.ptp(x[side]) > 2 * step.width
        else fitted + np.mean((rest - fitted)[side])
        for side in (z < -3, z > 3)
    )
    gap = np.minimum(after + step.height - before, step.height / 2)
    progress = (total([step], x) + rest - before) / gap
    half = 500 + first(progress[500:] >= 0.5, 300)
    slope = np.gradient(smooth(progress, 20)) / (0.01 * step.width)
    steepest = 500 + int(slope[500:1100].argmax())
    onset = x[steepest] - progress[steepest] / slope[steepest]
    end = max(onset + 1 / slope[steepest], x[steepest])  # an overshoot is steepest past the line
    points = {"onset": onset, "midpoint": x[half], "inflection": x[steepest], "end": end}
    wrong = out_of_order(GLASS_STEP, points)
    onset_c, inflection_c, end_c = (
        None if wrong else curve.celsius(at) for at in (onset, x[steepest], end)
    )
    contradiction = "its {} would come after its {}".format(*wrong[0]) if wrong else ""
    lines = (np.array([before, before + gap]) + total(others, x[half : half + 1])) * curve.per_j_gk
    lines = np.vstack([np.interp(x, curve.travel_k, curve.outline.temperature_c), lines])
    height = -float(gap[half])
    delta_cp = height if curve.per_mass else None
    return GlassTransition(
        onset_c,
        curve.celsius(x[half]),
        inflection_c,
        end_c,
        height * curve.per_j_gk,
        delta_cp,
        lines,
        sum(
            t.absorbed_j_g for t in terms if abs(t.centre - step.centre) < priors.OVERSHOOT_REACH_K
        ),
        contradiction,
    )
