"""From a run to the curves of its legs, and from limits in °C or minutes to times."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.curve import LEAST_ROWS, Curve
from campaign_thermal.dsc.direction import infer_direction
from campaign_thermal.run import Direction, Floats, Run, Segment
from campaign_thermal.shapes import noise_of


def curves_of(
    run: Run, blank: Run | None = None
) -> tuple[list[Curve], Direction | None, list[str]]:
    """Each leg exotherm up, the direction in the file (None if nothing shows it), and notes."""
    if run.time_s is None or run.temperature_c is None:
        raise CampaignError("A DSC run needs a time and a temperature.", place=run.label)
    per_mass = run.heat_flow_w_g is not None
    heat_flow = run.heat_flow_w_g if per_mass else run.heat_flow_mw
    if heat_flow is None:
        raise CampaignError("The file has no heat flow column.", place=run.label)
    notes = list(run.notes)
    if len(spikes := _spikes(heat_flow)):
        heat_flow = heat_flow.copy()
        heat_flow[spikes] = (heat_flow[spikes - 1] + heat_flow[spikes + 1]) / 2
        notes.append(f"Isolated spikes of the heat flow were left out ({len(spikes)}).")
    curves = [
        Curve(
            leg,
            run.time_s[leg.rows],
            run.temperature_c[leg.rows],
            heat_flow[leg.rows],
            per_mass,
            is_followed=leg.stop < len(heat_flow),
        )
        for leg in run.segments
    ]
    if not any(curve.is_analysable for curve in curves):
        raise CampaignError(
            "The file has too few rows to analyse.", "Export the whole run.", run.label
        )
    if blank is not None:
        curves = [_without_blank(curve, run, blank) for curve in curves]
    direction = run.exotherm
    try:
        if direction is None and (inferred := infer_direction(curves)):
            direction, reason = inferred
            notes.append(
                f"The file does not say which way exotherms point. Read as exotherm {direction}: "
                f"{reason}. If that is wrong, set --exotherm."
            )
    except CampaignError as error:
        raise error.at(run.label) from error
    return [c.flipped() if direction == "down" else c for c in curves], direction, notes


def _spikes(y: Floats) -> np.ndarray:
    """Single rows that stand far off a steady signal: a knock on the bench, or a damaged number."""
    if len(y) < LEAST_ROWS:
        return np.empty(0, dtype=int)
    step = np.diff(y)
    into, out_of = step[1:-2], step[2:-1]
    usual = np.maximum(np.abs(step[:-3]), np.abs(step[3:])) + 2 * noise_of(y)
    least = 10 * usual + 0.05 * np.ptp(np.quantile(y, [0.01, 0.99]))
    return 2 + np.flatnonzero((into * out_of < 0) & (np.minimum(abs(into), abs(out_of)) > least))


def _without_blank(curve: Curve, run: Run, blank: Run) -> Curve:
    signal = _blank_signal(run, blank)
    leg = curve.segment
    matches = [other for other in blank.segments if _same_programme(leg, other)]
    if not matches or blank.time_s is None or blank.temperature_c is None:
        raise CampaignError(
            f"The blank has no leg like segment {leg.number} ({leg.kind}, {leg.start_c:.0f} to "
            f"{leg.end_c:.0f} °C) of {run.label}.",
            "Run the blank with the same temperature programme.",
            blank.label,
        )
    other = min(matches, key=lambda other: abs(other.number - leg.number))
    if leg.kind == "isothermal":
        own, theirs = (time_s - time_s[0] for time_s in (curve.time_s, blank.time_s[other.rows]))
    else:
        sign = 1 if leg.kind == "heating" else -1
        own = sign * curve.temperature_c
        theirs = np.maximum.accumulate(sign * blank.temperature_c[other.rows])
    return replace(curve, heat_flow=curve.heat_flow - np.interp(own, theirs, signal[other.rows]))


def _blank_signal(run: Run, blank: Run) -> Floats:
    """The blank's heat flow in the run's unit and sign. Empty pans have no mass of their own."""
    sign = -1 if run.exotherm and blank.exotherm and run.exotherm != blank.exotherm else 1
    if blank.heat_flow_mw is not None and (run.mass_mg or run.heat_flow_w_g is None):
        return sign * blank.heat_flow_mw / (run.mass_mg or 1)
    if blank.heat_flow_w_g is not None and run.heat_flow_w_g is not None:
        share = blank.mass_mg / run.mass_mg if blank.mass_mg and run.mass_mg else 1
        return sign * blank.heat_flow_w_g * share
    raise CampaignError(
        "One of the run and its blank is in mW and the other in W/g.",
        "Give the sample's mass with --mass.",
        blank.label,
    )


def _same_programme(leg: Segment, other: Segment) -> bool:
    margin_k = 5.0
    (low, high), (other_low, other_high) = (sorted([s.start_c, s.end_c]) for s in (leg, other))
    rate, other_rate = leg.rate_k_min or 0, other.rate_k_min or 0
    return (
        leg.kind == other.kind
        and abs(rate - other_rate) <= 0.1 * abs(rate)
        and other_low - margin_k <= low
        and high <= other_high + margin_k
    )


def select_curve(curves: Sequence[Curve], segment: int, label: str) -> Curve:
    if not 1 <= segment <= len(curves):
        raise CampaignError(
            f"There is no segment {segment}.", f"Choose from 1 to {len(curves)}.", label
        )
    return curves[segment - 1]


def limit_times(curve: Curve, limits: tuple[float, float]) -> tuple[float, float] | None:
    """Limits in °C on a ramp, or minutes into a hold, as times. None if the leg lacks them."""
    sign = -1 if curve.segment.kind == "cooling" else 1
    if curve.segment.kind == "isothermal":
        axis = (curve.time_s - curve.time_s[0]) / 60
    else:
        axis = np.maximum.accumulate(sign * curve.temperature_c)
    low, high = sorted(sign * limit for limit in limits)
    slack = 0.02 * float(np.ptp(axis))
    if not (curve.is_analysable and axis[0] - slack <= low < high <= axis[-1] + slack):
        return None
    start_s, end_s = np.interp([low, high], axis, curve.time_s)
    return float(start_s), float(end_s)
