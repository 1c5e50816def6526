"""The points of a glass transition, read off the curve where an explanation has a step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.events import events_of
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.explain import explain
from campaign_thermal.dsc.terms import Term, overlap, total
from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, first, smooth


@dataclass(frozen=True, eq=False)
class GlassTransition:
    """The points of one step in heat capacity.

    A line is fitted before the step and another after it. Onset and end, in the order scanned, are
    where the steepest tangent meets them.
    """

    onset_c: float
    midpoint_c: float  # half way between the two lines
    inflection_c: float
    end_c: float
    step: float  # in the curve's unit of heat flow
    delta_cp_j_gk: float | None  # None if no mass is known
    lines: Floats  # shape (3, points): °C, and the heat flow of the line before and the line after
    is_clear: bool  # False: only a candidate


def find_glass_transitions(
    curve: Curve, exotherms: Sequence[Exotherm] = (), window: Span | None = None
) -> list[GlassTransition]:
    """The steps of a ramp's best explanation that lie outside the `exotherms`, in the order met.

    Doubtful ones are included. `window` is where to look, in kelvin travelled.
    """
    return [
        _measured(curve, event.terms[0], window, not event.doubt)
        for event in events_of(curve, window)
        if event.name == "glass transition" and event.terms[0] in explain(curve, window).best.terms
        if not any(each.onset_c < event.at_c < each.end_c for each in exotherms)
    ]


def _measured(curve: Curve, step: Term, window: Span | None, is_clear: bool) -> GlassTransition:
    trace, terms = explain(curve, window).trace, explain(curve, window).best.terms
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
    end = onset + 1 / slope[steepest]
    onset_c, midpoint_c, inflection_c, end_c = map(
        curve.celsius, (onset, x[half], x[steepest], end)
    )
    lines = (np.array([before, before + gap]) + total(others, x[half : half + 1])) * curve.per_j_gk
    lines = np.vstack([np.interp(x, curve.travel_k, curve.outline.temperature_c), lines])
    height = -float(gap[half])
    delta_cp = height if curve.per_mass else None
    return GlassTransition(
        onset_c, midpoint_c, inflection_c, end_c, height * curve.per_j_gk, delta_cp, lines, is_clear
    )
