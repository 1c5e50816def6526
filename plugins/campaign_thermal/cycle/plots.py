"""The figures of a cure cycle."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY
from campaign_thermal.cycle.conduction import PartHistory
from campaign_thermal.cycle.prediction import PredictedCure, TttDiagram
from campaign_thermal.cycle.resin import Resin

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_prediction(resin: Resin, prediction: PredictedCure, figure: Figure) -> None:
    """Draw temperatures, conversion and heat release against time."""
    history, part = prediction.history, prediction.part
    size, unit = (3600, "h") if history.time_s[-1] > 6 * 3600 else (60, "min")
    time = history.time_s / size
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 2, 2))
    top.plot(time, history.temperature_c, color="black", label="Oven", zorder=1)
    if prediction.tg_c is not None:
        top.plot(time, prediction.tg_c, color=COLOURS[0], label="Lowest Tg" if part else "Tg")
    if part:
        # Dashed, so that the oven shows through a face that is held at its temperature.
        depths = (("Centre", part.centre, COLOURS[3], "-"), ("First face", 0, COLOURS[4], "--"))
        for name, column, colour, style in depths:
            top.plot(time, part.temperature_c[:, column], style, color=colour, label=name)
            middle.plot(time, part.conversion[:, column], style, color=colour)
    else:
        middle.plot(time, history.conversion)
    bottom.plot(time, prediction.rate_per_s * (resin.enthalpy_j_g or 60))
    events = (("Gel", prediction.gel_s), ("Vitrification", prediction.vitrification_s))
    for colour, (name, time_s) in zip(COLOURS[1:], events, strict=False):
        if time_s is not None:
            for axes in (top, middle, bottom):
                axes.axvline(time_s / size, color=colour, linestyle=":", label=name)
    top.set_ylabel("°C")
    top.legend(ncols=6, loc="lower left", bbox_to_anchor=(0, 1))
    middle.set(ylabel="Conversion α" if resin.glass else "α, at most", ylim=(0, 1.03))
    bottom.set(xlabel=f"Time, {unit}", ylabel="Heat, W/g" if resin.enthalpy_j_g else "dα/dt, 1/min")


def draw_profiles(part: PartHistory, figure: Figure) -> None:
    """Draw the highest temperature at each depth, and the cure through the part at four times."""
    left, right = figure.subplots(1, 2, sharex=True)
    left.plot(part.depth_mm, part.temperature_c.max(axis=0), color="black")
    left.set(xlabel="Depth, mm", ylabel="Highest temperature, °C")
    mean = np.maximum.accumulate(part.conversion.mean(axis=1))
    rows = np.searchsorted(mean, mean[-1] * np.array([0.25, 0.5, 0.75]))
    for row in dict.fromkeys([*rows.tolist(), len(mean) - 1]):
        right.plot(part.depth_mm, part.conversion[row], label=f"{part.time_s[row] / 60:.1f} min")
    right.set(xlabel="Depth, mm", ylabel="Conversion α", ylim=(0, 1.03))
    figure.legend(loc="outside right center")


def draw_diagram(diagram: TttDiagram, range_c: tuple[float, float] | None, figure: Figure) -> None:
    """Draw the TTT diagram, shaded outside `range_c`, in which the model's runs cured."""
    axes = figure.subplots()
    for level, time_s in diagram.conversion_s.items():
        axes.plot(time_s / 60, diagram.temperature_c, color=GREY, linewidth=0.7)
        if len(shown := np.flatnonzero(np.isfinite(time_s))):
            corner = (time_s[shown[-1]] / 60, diagram.temperature_c[shown[-1]])
            axes.annotate(f" {level:g}", corner, color=GREY, fontsize=7, rotation=90, ha="center")
    axes.plot([], [], color=GREY, linewidth=0.7, label="Conversion")
    lines = (("Gel", diagram.gel_s), ("Vitrification", diagram.vitrification_s))
    for colour, (name, line) in zip(COLOURS[1:], lines, strict=False):
        if line is not None:
            axes.plot(line / 60, diagram.temperature_c, color=colour, linewidth=2, label=name)
    if any(np.isfinite(time_s).any() for time_s in diagram.conversion_s.values()):
        axes.set_xscale("log")
    axes.margins(y=0.08)
    if range_c:
        low, high = axes.get_ylim()
        spans = [span for span in ((low, range_c[0]), (range_c[1], high)) if span[0] < span[1]]
        for span, label in zip(spans, ("Extrapolated", None), strict=False):
            axes.axhspan(*span, color=GREY, alpha=0.12, linewidth=0, label=label)
        axes.set_ylim(low, high)
    axes.set(xlabel="Time, min", ylabel="Temperature, °C")
    axes.legend(loc="upper right")
