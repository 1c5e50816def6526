"""From a run to the curves of its legs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy
from campaign_thermal.dsc.curve import LEAST_ROWS, Curve
from campaign_thermal.dsc.direction import infer_direction
from campaign_thermal.run import Floats, Run
from campaign_thermal.settings import Direction
from campaign_thermal.shapes import noise_of

ASK_FOR_MASS = Message("Give it in mg: ", Remedy("mass", example="10.2"), ".")


def curves_of(
    run: Run, blank: Run | None = None
) -> tuple[list[Curve], Direction | None, list[str]]:
    """A curve for each segment of the run, with exotherms up, and spikes and the `blank` taken out.

    Also returns the way exotherms point in the file (None if nothing shows it), and notes for the
    user. Raises CampaignError if the run is too short or reads both ways up, or the blank does not
    match it.
    """
    per_mass = run.heat_flow_w_g is not None
    heat_flow = run.heat_flow_w_g if per_mass else run.heat_flow_mw
    if run.time_s is None or run.temperature_c is None or heat_flow is None:
        raise CampaignError("A DSC run needs time, temperature and heat flow.", place=run.label)
    notes = list(run.notes)
    if len(heat_flow) >= LEAST_ROWS and len(spikes := _spikes(heat_flow)):
        heat_flow = heat_flow.copy()
        heat_flow[spikes] = (heat_flow[spikes - 1] + heat_flow[spikes + 1]) / 2
        notes.append(f"Isolated spikes of the heat flow were left out ({len(spikes)}).")
    curves = _split(run, heat_flow, per_mass)
    if not any(curve.is_analysable for curve in curves):
        raise CampaignError("The file has too few rows.", "Export the whole run.", run.label)
    if blank is not None:
        empty = _split(blank, _blank_signal(run, blank), per_mass)
        curves = [_without_blank(curve, empty, blank.label) for curve in curves]
    direction, flipped = run.exotherm, [replace(c, heat_flow=-c.heat_flow) for c in curves]
    if direction is None and (inferred := infer_direction(curves, flipped, run.label)):
        direction, reason = inferred
        notes.append(
            Message(
                f"The file does not say which way exotherms point. Read as exotherm {direction}: "
                f"{reason}. If that is wrong, ",
                Remedy("exotherm", "up" if direction == "down" else "down"),
                ".",
            )
        )
    return flipped if direction == "down" else curves, direction, notes


def _split(run: Run, heat_flow: Floats, per_mass: bool) -> list[Curve]:
    signals = np.array([run.time_s, run.temperature_c, heat_flow])
    curves: list[Curve] = []
    for leg, following in zip(run.segments, [*run.segments[1:], None], strict=False):
        time_s, celsius, own = signals[:, leg.rows]
        is_reheated = any(curve.segment.kind == "cooling" for curve in curves)
        curves.append(Curve(leg, time_s, celsius, own, per_mass, following, is_reheated))
    return curves


def _spikes(y: Floats) -> np.ndarray:
    """Single rows that stand far off a steady signal: a knock on the bench, or a damaged number."""
    step = np.diff(y)
    into, out_of = step[1:-2], step[2:-1]
    usual = np.maximum(np.abs(step[:-3]), np.abs(step[3:])) + 2 * noise_of(y)
    least = 10 * usual + 0.05 * np.ptp(np.quantile(y, [0.01, 0.99]))
    return 2 + np.flatnonzero((into * out_of < 0) & (np.minimum(abs(into), abs(out_of)) > least))


def _without_blank(curve: Curve, blanks: Iterable[Curve], label: str) -> Curve:
    """The curve less the blank's leg of the same kind, range and rate."""
    leg, ends = curve.segment, (curve.segment.start_c, curve.segment.end_c)
    for other in sorted(blanks, key=lambda other: abs(other.segment.number - leg.number)):
        low, high = sorted([other.segment.start_c, other.segment.end_c])
        is_alike = other.segment.kind == leg.kind and low - 5 <= min(ends) <= max(ends) <= high + 5
        if is_alike and abs(other.rate_k_s - curve.rate_k_s) <= 0.1 * curve.rate_k_s:
            sign = -1 if leg.kind == "cooling" else 1
            under = np.interp(sign * curve.axis, sign * other.reached(other.axis), other.heat_flow)
            return replace(curve, heat_flow=curve.heat_flow - under)
    cause = f"The blank has no {leg.kind} leg like segment {leg.number} of the run."
    raise CampaignError(cause, "Run the blank with the same temperature programme.", label)


def _blank_signal(run: Run, blank: Run) -> Floats:
    """The blank's heat flow in the run's unit and sign. Empty pans have no mass of their own."""
    sign = -1 if run.exotherm and blank.exotherm and run.exotherm != blank.exotherm else 1
    if blank.heat_flow_mw is not None and (run.mass_mg or run.heat_flow_w_g is None):
        return sign * blank.heat_flow_mw / (run.mass_mg or 1)
    if blank.heat_flow_w_g is not None and run.heat_flow_w_g is not None:
        share = blank.mass_mg / run.mass_mg if blank.mass_mg and run.mass_mg else 1
        return sign * blank.heat_flow_w_g * share
    cause = "One of the run and its blank is in mW, the other in W/g: that needs the mass."
    raise CampaignError(cause, ASK_FOR_MASS, blank.label, "mass")


def reversing_curves(
    run: Run, curves: Iterable[Curve], direction: Direction | None
) -> Iterator[Curve]:
    """The ramps among `curves` in the reversing signal of a modulated run; none for other runs.

    `direction` is the way exotherms point in the file. Rows where that signal has a gap are left
    out.
    """
    if run.reversing is None:
        return
    for curve in curves:
        signal = run.reversing[curve.segment.rows] * (-1 if direction == "down" else 1)
        if curve.is_ramp and (rows := np.isfinite(signal)).mean() > 0.5:
            time_s, celsius = curve.time_s[rows], curve.temperature_c[rows]
            yield replace(curve, time_s=time_s, temperature_c=celsius, heat_flow=signal[rows])
