"""A DMA sweep with its picked points."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY, number
from campaign.plugin.tables import convert
from campaign_thermal.dma.analysis import DmaAnalysis
from campaign_thermal.dma.transition import Transition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def feature(found: Transition) -> str:
    """What Tg was read from: the peak of tan δ, or a shoulder."""
    return "tan δ shoulder" if found.is_shoulder else "tan δ peak"


def conditions(analysis: DmaAnalysis) -> str:
    """The frequency and the heating rate of the chosen sweep, in words."""
    sweep = analysis.chosen
    frequency = f"{sweep.frequency_hz:.3g} Hz" if sweep.frequency_hz else "frequency not stated"
    rate = f" at {abs(sweep.leg.rate_k_min):.3g} K/min" if sweep.leg.rate_k_min else ""
    return f"{frequency}, {sweep.leg.kind}{rate}"


def draw_sweep(analysis: DmaAnalysis, figure: "Figure") -> None:
    """Plot tan δ and the moduli against temperature, with every picked point."""
    axes, run, chosen = figure.subplots(), analysis.run, analysis.chosen
    assert run.temperature_c is not None and run.tan_delta is not None
    axes.set(xlabel="Temperature, °C", ylabel="tan δ")
    axes.set_title(f"{Path(run.label).name}\n{conditions(analysis)}", loc="left")
    for sweep in analysis.sweeps:
        x, y = run.temperature_c[sweep.rows], run.tan_delta[sweep.rows]
        if sweep is chosen:
            axes.plot(x, y, color=COLOURS[0], label="tan δ", zorder=3)
        else:
            axes.plot(x, y, color=GREY, linewidth=0.5, label="tan δ, other frequencies")
    found = chosen.transition
    if isinstance(found, Transition):
        label = f"{feature(found)} {found.tan_delta_c:.1f} °C"
        axes.plot(found.tan_delta_c, found.tan_delta, "v", color=COLOURS[0], label=label, zorder=4)
    panels = [axes]
    if run.storage_pa is not None and run.loss_pa is not None:
        panels.append(axes.twinx())
        x, storage, loss = (
            v[chosen.rows] for v in (run.temperature_c, run.storage_pa, run.loss_pa)
        )
        _draw_moduli(panels[1], x, storage, loss, found if isinstance(found, Transition) else None)
        moduli = chosen.moduli
        for name, level, mark in (("Glassy", moduli.glassy, "P"), ("Rubbery", moduli.rubbery, "X")):
            if level:
                label = f"{name} {number(level.modulus_mpa)} MPa"
                point = (level.temperature_c, convert(level.modulus_mpa, "MPa", "Pa"))
                panels[1].plot(*point, mark, color="black", label=label)
        panels[1].set_ylabel("Modulus, MPa" if run.modulus_unit_known else "Modulus, as exported")
        per_unit = 1e6 if run.modulus_unit_known else 1
        panels[1].yaxis.set_major_formatter(lambda value, _: f"{value / per_unit:g}")
    entries = {str(line.get_label()): line for panel in panels for line in panel.lines}
    shown = {label: line for label, line in entries.items() if not label.startswith("_")}
    axes.legend(
        shown.values(), shown.keys(), loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3
    )


def _draw_moduli(
    axes: "Axes", x: np.ndarray, storage: np.ndarray, loss: np.ndarray, found: Transition | None
) -> None:
    axes.spines["right"].set_visible(True)
    if not (storage > 0).any():
        return
    axes.set_yscale("log", nonpositive="mask")
    axes.plot(x, storage, color=COLOURS[1], label="Storage modulus")
    axes.plot(x, loss, color=COLOURS[2], label="Loss modulus")
    marks = (
        ("Loss peak", found.loss_peak_c if found else None, loss, "s", COLOURS[2]),
        ("Inflection", found.inflection_c if found else None, storage, "D", COLOURS[1]),
    )
    for name, at_c, modulus, mark, colour in marks:
        if at_c is not None:
            height = modulus[np.abs(np.where(modulus > 0, x, np.inf) - at_c).argmin()]
            axes.plot(at_c, height, mark, color=colour, label=f"{name} {at_c:.1f} °C")
    if found and found.tangents and found.onset_c is not None:
        glassy, steepest = found.tangents
        reach_k = abs(found.tan_delta_c - found.onset_c)
        for line, shares in ((glassy, [-3, 0.5]), (steepest, [-0.2, 1])):
            ends = found.onset_c + reach_k * np.array(shares)
            axes.plot(ends, 10 ** line.over(ends), "k--", linewidth=0.8, scalex=False)
        label = f"Onset {found.onset_c:.1f} °C"
        axes.plot(found.onset_c, 10 ** glassy.at(found.onset_c), "o", color=COLOURS[1], label=label)
