"""A DSC leg with its baselines, limits and picked points."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY
from campaign_thermal.dsc.analysis import DscAnalysis, Leg
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.glass import GlassTransition
from campaign_thermal.panels import save_panels
from campaign_thermal.run import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def save(analyses: Sequence[DscAnalysis], path: Path) -> None:
    """A panel for each leg with a result; for a run with none, its heatings or else all legs."""
    panels = []
    for analysis in analyses:
        found = [leg for leg in analysis.legs if leg.glass or leg.exotherm]
        heatings = [leg for leg in analysis.legs if leg.curve.segment.kind == "heating"]
        panels += [(analysis, leg) for leg in found or heatings or analysis.legs]
    save_panels(panels, _draw, path)


def _draw(axes: "Axes", panel: tuple[DscAnalysis, Leg]) -> None:
    analysis, leg = panel
    curve, segment = leg.curve, leg.curve.segment
    is_hold = segment.kind == "isothermal"
    x = (curve.time_s - curve.time_s[0]) / 60 if is_hold else curve.temperature_c
    how = f"{segment.start_c:.1f} °C" if is_hold else f"{abs(segment.rate_k_min or 0):.3g} K/min"
    title = f"{Path(analysis.run.label).name}\nSegment {segment.number}: {segment.kind} at {how}"
    axes.set_title(title, loc="left")
    unit = "W/g" if curve.per_mass else "mW"
    axes.set_xlabel("Minutes into the hold" if is_hold else "Temperature, °C")
    axes.set_ylabel(f"Heat flow, {unit}" + ", exotherm up" * bool(analysis.direction))
    shown = leg.exotherm.rows.start if is_hold and leg.exotherm else curve.settled
    axes.plot(x[shown:], curve.heat_flow[shown:], color=COLOURS[0], label="Heat flow")
    if shown:  # the transient may be far larger than the result, so it does not set the scale
        axes.set_ylim(axes.get_ylim())
        start_up = slice(0, shown + 1)
        axes.plot(x[start_up], curve.heat_flow[start_up], ":", color=GREY, label="Start-up")
    for exotherm in leg.exotherms:
        _draw_exotherm(axes, leg, exotherm, x)
    for glass in leg.steps:
        _draw_glass(axes, leg, glass)
    axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5))


def _draw_exotherm(axes: "Axes", leg: Leg, exotherm: Exotherm, x: Floats) -> None:
    curve, own = leg.curve, x[exotherm.rows]
    time_s, heat_flow = curve.time_s[exotherm.rows], curve.heat_flow[exotherm.rows]
    heat = f"{exotherm.heat:.1f} {'J/g' if curve.per_mass else 'mJ'}"
    axes.fill_between(own, exotherm.baseline, heat_flow, color=COLOURS[1], alpha=0.2, label=heat)
    style = {"marker": "|", "markersize": 12, "markevery": [0, -1], "linewidth": 1}
    axes.plot(own, exotherm.baseline, color=COLOURS[1], label="Baseline and limits", **style)  # type: ignore[arg-type]
    unit = "min" if curve.segment.kind == "isothermal" else "°C"
    for name, at_s, level, marker in (
        ("Onset", exotherm.onset_s, exotherm.baseline, ">"),
        ("Peak", exotherm.peak_s, heat_flow, "v"),
        ("End", exotherm.end_s, exotherm.baseline, "<"),
    ):
        at, height = np.interp(at_s, time_s, own), np.interp(at_s, time_s, level)
        axes.plot(at, height, marker, color=COLOURS[1], label=f"{name} {at:.1f} {unit}")


def _draw_glass(axes: "Axes", leg: Leg, glass: GlassTransition) -> None:
    low_c, high_c = glass.span_c
    corners = [glass.before.at(glass.onset_c), glass.after.at(glass.end_c)]
    for x, y in (
        ([low_c, glass.end_c], [glass.before.at(low_c), glass.before.at(glass.end_c)]),
        ([glass.onset_c, high_c], [glass.after.at(glass.onset_c), glass.after.at(high_c)]),
        ([glass.onset_c, glass.end_c], corners),
    ):
        axes.plot(x, y, "k--", linewidth=0.8)
    outline = leg.curve.outline
    at_inflection = outline.heat_flow[np.abs(outline.temperature_c - glass.inflection_c).argmin()]
    for name, at_c, height, marker in (
        ("onset", glass.onset_c, corners[0], "s"),
        ("midpoint", glass.midpoint_c, glass.after.at(glass.midpoint_c) + glass.step / 2, "o"),
        ("inflection", glass.inflection_c, at_inflection, "x"),
    ):
        axes.plot(at_c, height, marker, color=COLOURS[2], label=f"Tg {name} {at_c:.1f} °C")
