"""A calorimeter's curve, with a first baseline, as a run to fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.dsc.analysis import ASK_TO_PLOT
from campaign_thermal.dsc.cure import exotherms_by_leg
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.events import events_of
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.leg import LIMITS
from campaign_thermal.dsc.prepare import curves_of
from campaign_thermal.kinetics.cure_run import CureRun, Landmarks
from campaign_thermal.kinetics.faint_tail import with_faint_tail
from campaign_thermal.kinetics.start_up import equivalent_hold_s, without_start_up
from campaign_thermal.run import Run
from campaign_thermal.settings import BaselineKind
from campaign_thermal.shapes import integral

_MARGIN = 0.5  # of the exotherm's width: how much baseline on either side the global fit sees
_QUIET_START = 0.15  # of a scan
_LEAST_HEAT_J_G = 10.0
_NOTABLE_SHARE = 0.1  # of the largest exotherm
_FASTEST_SCAN_K_MIN = 40.0
_LATEST_CURE_ONSET_C = 250.0
_SHIFT_PER_DOUBLING_K = 14.0  # of the heating rate, for a typical activation energy


def from_exotherm(
    run: Run,
    segment: int | None,
    baseline: BaselineKind | None,
    limits: tuple[float, float] | None,
    blank: Run | None,
) -> tuple[CureRun, Sequence[str]]:
    """The first leg of a DSC run that cures, and notes on what was assumed.

    Later legs do not start from fresh resin. The arguments are those of `dsc.analysis.analyse`;
    with no `baseline` and no `limits`, the global fit may redraw the baseline.

    Raises:
        CampaignError: If there is no exotherm, or if it lies on a cooling leg.
    """
    curves, _, notes = curves_of(run, blank)
    legs = exotherms_by_leg(run, curves, segment, baseline or "conversion", limits)
    if not (legs := [(curve, found) for curve, found in legs if found]):
        raise CampaignError(
            "No cure exotherm was found.",
            Message(
                "The run must go on until the signal has levelled off; ",
                Field("exotherm"),
                " and ",
                Field("limits"),
                " may help. ",
                ASK_TO_PLOT,
            ),
            run.label,
        )
    least_heat = _NOTABLE_SHARE * max(found[0].heat for _, found in legs)
    first = next(index for index, leg in enumerate(legs) if _is_cure(*leg, least_heat))
    curve, (exotherm, *others) = legs[first]
    later = legs[first + 1 :]
    steps = [
        exotherm,
        *(each for each in others if each.heat > least_heat and _is_step(curve, each)),
    ]
    if len(steps) > 1 and (whole := _joined_exotherm(run, curves, curve, steps, baseline)):
        exotherm, others = whole, [each for each in others if each not in steps]
        notes.append(
            Message("Separate exotherms are taken as steps of one cure. To pick one, ", LIMITS, ".")
        )
    cure = _cure_run(run.label, curve, exotherm, baseline is not None or limits is not None)
    if not cure.is_ramp and limits is None:
        if not cure.ends_on_baseline:
            cure = with_faint_tail(cure)
        before = curves[: curves.index(curve)][-1:]
        heated = [each for each in before if each.segment.kind == "heating"]
        cure = without_start_up(cure, sum(equivalent_hold_s(each, cure.hold_c) for each in heated))
        if later and all(found[0].is_complete for _, found in later):
            cure = replace(cure, later_heat=sum(found[0].heat for _, found in later))
    notes += [
        Message(
            f"A second exotherm, at {other.peak_c:.0f} °C with {other.heat / exotherm.heat:.0%} of "
            "the main one's heat, is left out. If it is cure, not decomposition, ",
            LIMITS,
            " to span both.",
        )
        for other in others
        if other.heat > least_heat
    ]
    return cure, notes


def _is_step(curve: Curve, exotherm: Exotherm) -> bool:
    """Whether an exotherm beside the main one starts too low to be decomposition.

    The onset is referred to 10 K/min, so that slow and fast ramps of one resin agree.
    """
    if curve.segment.kind != "heating" or not curve.segment.rate_k_min:
        return False
    shift_k = _SHIFT_PER_DOUBLING_K * np.log2(curve.segment.rate_k_min / 10)
    return bool(exotherm.onset_c - shift_k < _LATEST_CURE_ONSET_C)


def _joined_exotherm(
    run: Run,
    curves: Sequence[Curve],
    curve: Curve,
    steps: Sequence[Exotherm],
    baseline: BaselineKind | None,
) -> Exotherm | None:
    """The steps over one baseline, since the valley between two of them is seldom free of cure."""
    covered_c = np.concatenate([curve.temperature_c[step.rows] for step in steps])
    limits = (float(covered_c.min()), float(covered_c.max()))
    ((_, found),) = exotherms_by_leg(
        run, curves, curve.segment.number, baseline or "conversion", limits
    )
    ends = all(step.ends_on_baseline for step in steps)
    return replace(found[0], ends_on_baseline=ends) if found else None


def _is_cure(curve: Curve, found: Sequence[Exotherm], least_heat: float) -> bool:
    """Whether a leg is the cure itself, and not the quick heating that leads up to a hold."""
    is_fast = (curve.segment.rate_k_min or 0) > _FASTEST_SCAN_K_MIN
    is_approach = curve.segment.kind == "heating" and (is_fast or not found[0].ends_on_baseline)
    is_largest = _NOTABLE_SHARE * found[0].heat >= least_heat
    return is_largest or (found[0].heat > least_heat and not is_approach)


def _cure_run(name: str, curve: Curve, exotherm: Exotherm, baseline_is_given: bool) -> CureRun:
    if curve.segment.kind == "cooling":
        hint = Message(Remedy("segment", example="N"), ".")
        raise CampaignError("Kinetics need a heating ramp or a hold.", hint, name, "segment")
    count = len(curve.time_s)
    start, stop, _ = exotherm.rows.indices(count)
    rate, conversion = np.zeros(count), np.zeros(count)
    rate[start:stop], conversion[start:stop] = exotherm.rate_per_s, exotherm.conversion
    conversion[stop:] = 1.0
    is_ramp = curve.segment.kind == "heating"
    margin = 0 if baseline_is_given else int(_MARGIN * (stop - start))
    # What comes before a hold's exotherm is the instrument settling, and all after it is baseline.
    first = start
    if is_ramp:
        first = min(start, max(_first_row_past_glass(curve, exotherm), start - margin))
    has_margin = is_ramp or baseline_is_given
    last = min(count, stop + margin) if has_margin else max(stop, curve.steady.stop)
    feet_c = (exotherm.onset_c, exotherm.end_c) if is_ramp else (None, None)
    return CureRun(
        name=name,
        time_s=curve.time_s,
        temperature_k=curve.temperature_c + ZERO_C_K,
        conversion=conversion,
        rate_per_s=rate,
        heating_rate_k_min=curve.segment.rate_k_min if is_ramp else None,
        rows=slice(first, last),
        heat_flow=curve.heat_flow,
        full_heat=exotherm.heat,
        per_mass=curve.per_mass,
        baseline_is_given=baseline_is_given,
        ends_on_baseline=exotherm.ends_on_baseline,
        drawn_landmarks=Landmarks(exotherm.peak_c, exotherm.peak_s - curve.time_s[0], *feet_c),
    )


def _first_row_past_glass(curve: Curve, exotherm: Exotherm) -> int:
    """The first row after the start-up and the uncured resin's Tg, which no baseline can follow."""
    steps = (
        event.terms[0]
        for event in events_of(curve)
        if event.name == "glass transition" and event.terms[0] in deconvolve(curve).best.terms
        if not exotherm.onset_c < event.at_c < exotherm.end_c
    )
    past_c = max((curve.celsius(step.centre + 2.5 * step.width) for step in steps), default=-np.inf)
    return max(curve.settled, int(np.argmax(curve.temperature_c > past_c)))


def from_cut_scan(
    run: Run, segment: int | None, blank: Run | None
) -> tuple[CureRun, Sequence[str]] | None:
    """A ramp that stops inside its exotherm, and notes; None if it shows no clear exotherm.

    Its baseline continues the straight line of its start. That is only a first guess: the run is
    kept if the global fit explains it, and else left out.
    """
    curves, _, notes = curves_of(replace(run, exotherm=run.exotherm or "up"), blank)
    ramps = [
        curve
        for curve in curves
        if curve.segment.kind == "heating" and curve.is_analysable
        if segment in (None, curve.segment.number)
    ]
    if not ramps:
        return None
    curve = ramps[0]
    time_s, rows = curve.time_s, slice(curve.settled, len(curve.time_s))
    quiet = slice(rows.start, rows.start + max(3, int(_QUIET_START * (rows.stop - rows.start))))
    excess = curve.heat_flow - np.polyval(
        np.polyfit(time_s[quiet], curve.heat_flow[quiet], 1), time_s
    )
    excess[: rows.start] = 0
    released = integral(time_s, excess)
    sign = -1 if run.exotherm is None and released[-1] < 0 else 1
    heat = sign * float(released[-1])
    if heat < _LEAST_HEAT_J_G * curve.scale or (sign * excess).max() < 10 * curve.outline.noise:
        return None
    guess = CureRun(
        name=run.label,
        time_s=time_s,
        temperature_k=curve.temperature_c + ZERO_C_K,
        conversion=sign * released / heat,
        rate_per_s=sign * excess / heat,
        heating_rate_k_min=curve.segment.rate_k_min,
        rows=rows,
        heat_flow=sign * curve.heat_flow,
        full_heat=heat,
        per_mass=curve.per_mass,
        ends_on_baseline=False,
    )
    if run.exotherm is None:
        way, other = ("up", "down") if sign > 0 else ("down", "up")
        read = f"Read as exotherm {way}, from its peak. If that is wrong, "
        notes.append(Message(read, Remedy("exotherm", other), "."))
    return guess, notes
