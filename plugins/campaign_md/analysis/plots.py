"""The picture of a fit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY, Plot
from campaign_md.analysis.glass import Fit, Transition
from campaign_md.analysis.results import SMOKE_REASON

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def scan_plot(
    name: str, fits: Sequence[Fit], found: Transition, in_g_cm3: bool, smoke: bool
) -> Plot:
    """Density and specific volume side by side, each with its two lines, and Tg's interval.

    `fits` are the replicas that gave `found`. Unless `in_g_cm3`, the densities have no unit and are
    drawn relative to the largest. A `smoke` run is labelled as having no Tg.
    """

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2, sharex=True)
        for index, fit in enumerate(fits):
            colour = COLOURS[index % len(COLOURS)]
            temperature_k = fit.scan.temperature_k
            scale = 1.0 if in_g_cm3 else float(fit.scan.density.max())
            density = fit.scan.density / scale
            for axes, values, bend, factor in (
                (left, density, fit.by_density, 1 / scale),
                (right, 1 / density, fit.by_volume, -scale),
            ):
                corners_k = np.array([temperature_k.min(), bend.break_k, temperature_k.max()])
                axes.plot(temperature_k, values, ".", color=colour, alpha=0.4, markersize=4)
                axes.plot(corners_k, factor * bend(corners_k), "-o", color=colour, markevery=[1])
        if not smoke and found.tg_k is not None:
            assert found.low is not None and found.high is not None
            axes = left if fits[0].quantity == "density" else right
            label = f"Tg {found.tg_k:.0f} K ({found.low:.0f} to {found.high:.0f})"
            axes.axvspan(found.low, found.high, color=GREY, alpha=0.2, linewidth=0)
            axes.axvline(found.tg_k, color=GREY, linewidth=0.8)
            axes.set_title(label, fontsize="medium")
        left.set_ylabel("Density (g/cm³)" if in_g_cm3 else "Relative density")
        right.set_ylabel("Specific volume (cm³/g)" if in_g_cm3 else "Relative volume")
        for axes in (left, right):
            axes.set_xlabel("Temperature (K)")
        figure.suptitle(f"{name}: no Tg" if found.declined or smoke else name, fontsize="medium")

    declined = SMOKE_REASON if smoke else found.declined
    verdict = f" No Tg: {declined}." if declined else ""
    return Plot(name, f"{name}. The large dots mark the breaks.{verdict}", draw, (6.8, 3.2))
