"""Which legs of a DSC run may hold a cure, and their exotherms."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.baseline import bridge, under_peak
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.events import events_of
from campaign_thermal.dsc.exotherm import Exotherm, integrate
from campaign_thermal.dsc.hold import hold_exotherm
from campaign_thermal.dsc.terms import Term, total
from campaign_thermal.run import Run
from campaign_thermal.settings import BaselineKind
from campaign_thermal.shapes import smooth

CUT_OFF = 0.04  # of a peak's height, where the scan ends


def exotherms_by_leg(
    run: Run,
    curves: Sequence[Curve],
    segment: int | None,
    baseline: BaselineKind,
    limits: Span | None,
) -> list[tuple[Curve, list[Exotherm]]]:
    """Each of the run's `curves`, or only that of `segment`, with its exotherms, the largest first.

    `limits` fix where to integrate: °C on a ramp, minutes into a hold. Raises CampaignError if
    there is no such segment, or no leg covers the limits.
    """
    # Heat released on cooling, or in the hold that follows, is crystallisation or lag.
    cooled = {later for cooling, later in pairwise(curves) if cooling.segment.kind == "cooling"}
    holds = [curve for curve in curves if not curve.rate_k_s and curve not in cooled]
    searched = [curve for curve in curves if curve.segment.kind == "heating" or curve in holds]
    if segment is not None:
        curves = searched = [curves[run.segment_numbered(segment).number - 1]]
    if limits is None:
        return [(c, find_exotherms(c, baseline) if c in searched else []) for c in curves]
    # Limits mean °C on a ramp and minutes in a hold, so they apply to one kind of leg only.
    covering = [curve for curve in searched if curve.covers(limits)]
    if not (chosen := [curve for curve in covering if curve.is_ramp] or covering):
        cause = f"No leg of the run covers the limits {limits[0]:g} to {limits[1]:g}."
        raise CampaignError(
            cause, "Give °C for a ramp, or minutes into a hold.", run.label, "limits"
        )
    between = {
        curve: _exotherm_between(curve, curve.times_at(limits), baseline) for curve in chosen
    }
    return [(c, [exotherm] if (exotherm := between.get(c)) else []) for c in curves]


def find_exotherms(curve: Curve, baseline: BaselineKind = "conversion") -> list[Exotherm]:
    """Every cure of a leg that is beyond doubt, the one with most heat first."""
    if curve.is_cropped_peak:
        found = [integrate(curve, (curve.time_s[0], curve.time_s[-1]), 0.0)]
    elif curve.is_ramp:
        cures = (event for event in events_of(curve) if event.name == "cure" and not event.doubt)
        found = [_exotherm_of_peak(curve, cure.terms, baseline) for cure in cures]
    else:
        found = [hold_exotherm(curve)] if curve.is_analysable and not curve.per_j_gk else []
    return sorted(filter(None, found), key=lambda each: -each.heat)


def _exotherm_of_peak(curve: Curve, own: Sequence[Term], kind: BaselineKind) -> Exotherm | None:
    """Integrate the peak that the terms `own` make up, between limits found from the curve."""
    trace, terms = deconvolve(curve).trace, deconvolve(curve).best.terms
    under, is_uneven, inside = under_peak(curve, own)
    low, high = trace.x[[inside.start - 1, inside.stop]]
    near = (low - 30 < trace.x) & (trace.x < high + 30)
    x = trace.x[near]
    y = trace.baseline(terms)[near] + total((term for term in terms if term.kind == "jump"), x)
    error = np.std(y - np.polynomial.Polynomial.fit(x, y, 2)(x)) * (high - low)
    peak = total(own, trace.x)
    starts, ends = (peak[[0, -1]] < CUT_OFF * peak.max()).tolist()
    start_s, end_s = np.interp([low, high], curve.travel_k, curve.outline.time_s)
    under = np.interp(curve.travel_k, trace.x, under) * curve.per_j_gk
    found = integrate(curve, (start_s, end_s), under, kind)
    if found is None:
        return None
    heat_error = error * curve.scale if is_uneven else 0
    return replace(found, heat_error=heat_error, starts_on_baseline=starts, ends_on_baseline=ends)


def _exotherm_between(curve: Curve, limits_s: Span, kind: BaselineKind) -> Exotherm | None:
    """Integrate between the user's limits, whatever the curve shows there."""
    time_s, heat_flow = curve.outline.time_s, curve.outline.heat_flow
    if not curve.is_ramp:
        level = np.interp(limits_s[1], time_s, smooth(heat_flow, len(time_s) / 120))
        return integrate(curve, limits_s, level)
    trace, ends = deconvolve(curve).trace, np.interp(limits_s, time_s, curve.travel_k)
    start, end = np.rint((ends - trace.x[0]) / trace.cell_k).clip(0, len(trace.x) - 1).astype(int)
    steps = [t for t in deconvolve(curve).best.terms if t.kind == "step" and t.centre < ends[0]]
    under, _ = bridge(
        trace, total(steps, trace.x), np.zeros_like(trace.x), slice(start + 1, end), None
    )
    under = np.interp(curve.travel_k, trace.x, under) * curve.per_j_gk
    return integrate(curve, limits_s, under, kind)
