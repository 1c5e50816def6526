"""A DSC leg with its baselines, limits and picked points."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY, Plot
from campaign_thermal.dsc.analysis import DscAnalysis
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.leg import LegAnalysis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plots_of(analysis: DscAnalysis) -> list[Plot]:
    """A plot for each leg that shows an event.

    A run with no event gets one for each ramp, or for each leg if it has no ramp.
    """
    legs = [*analysis.legs, *analysis.reversing]
    eventful = [leg for leg in legs if leg.events or leg.exotherm]
    ramps = [leg for leg in legs if leg.curve.is_ramp]
    caption = "Heat flow, with the points that were picked."
    return [
        Plot("dsc", caption, partial(_draw, analysis, leg), (7.5, 3.6))
        for leg in eventful or ramps or legs
    ]


def _draw(analysis: DscAnalysis, leg: LegAnalysis, figure: "Figure") -> None:
    axes = figure.subplots()
    curve, segment, x = leg.curve, leg.curve.segment, leg.curve.axis
    rate = abs(segment.rate_k_min or 0)
    how = f"{segment.kind} at " + (f"{rate:.3g} K/min" if rate else f"{segment.start_c:.1f} °C")
    axes.set_title(f"{Path(analysis.run.label).name}\nSegment {segment.number}: {how}", loc="left")
    axes.set_xlabel("Temperature, °C" if rate else "Minutes into the hold")
    unit = "W/g" if curve.per_mass else "mW"
    axes.set_ylabel(f"{unit}, exotherm up" if analysis.direction else unit)
    signal = "Reversing heat flow" if leg in analysis.reversing else "Heat flow"
    shown = leg.exotherm.rows.start if leg.exotherm and not rate else curve.settled
    axes.plot(x[shown:], curve.heat_flow[shown:], color=COLOURS[0], label=signal)
    if shown:  # the transient may be far larger than the result, so it does not set the scale
        axes.set_ylim(axes.get_ylim())
        axes.plot(x[: shown + 1], curve.heat_flow[: shown + 1], ":", color=GREY, label="Start-up")
    for exotherm in leg.exotherms:
        _draw_exotherm(axes, curve, exotherm)
    if glass := leg.glass:
        celsius, *lines = glass.lines
        axes.plot(celsius, np.transpose(lines), "k--", linewidth=0.8)
        level = np.mean(lines, axis=0)[np.abs(celsius - glass.midpoint_c).argmin()]
        label = f"Tg midpoint {glass.midpoint_c:.1f} °C"
        axes.plot(glass.midpoint_c, level, "o", color=COLOURS[2], label=label)
    for event in leg.events:
        at = (event.at_c, curve.heat_flow[shown:][np.abs(x[shown:] - event.at_c).argmin()])
        name = f"{event.name}?" if event.doubt else event.name
        axes.annotate(name, at, (6, 4), textcoords="offset points", fontsize=8, rotation=30)
    axes.legend(loc="center left", bbox_to_anchor=(1.01, 0.5))


def _draw_exotherm(axes: "Axes", curve: Curve, exotherm: Exotherm) -> None:
    x, time_s, top = (each[exotherm.rows] for each in (curve.axis, curve.time_s, curve.heat_flow))
    heat, under = f"{exotherm.heat:.1f} {'J/g' if curve.per_mass else 'mJ'}", exotherm.baseline
    axes.fill_between(x, under, top, color=COLOURS[1], alpha=0.2, label=heat)
    axes.plot(x, under, "|-", markevery=[0, -1], color=COLOURS[1], label="Baseline and limits")
    points = {"Onset": exotherm.onset_s, "Peak": exotherm.peak_s, "End": exotherm.end_s}
    places = [exotherm.onset_c, exotherm.peak_c, exotherm.end_c]
    if not curve.per_j_gk:
        places = np.interp([*points.values()], time_s, x).tolist()
    marks = zip(points.items(), places, (under, top, under), ">v<", strict=True)
    for (name, at_s), at, level, marker in marks:
        label = f"{name} {at:.1f} {'°C' if curve.per_j_gk else 'min'}"
        axes.plot(at, np.interp(at_s, time_s, level), marker, color=COLOURS[1], label=label)
