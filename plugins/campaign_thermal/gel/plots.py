"""A rheometer run with its gel points."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, number
from campaign_thermal.gel.analysis import CRITERIA, Gel
from campaign_thermal.gel.conversion import GelConversion

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_criteria(gel: Gel, figure: Figure) -> None:
    """Draw a panel for each criterion into the figure, with the gel time that it finds."""
    moduli, tan_delta, viscosity = figure.subplots(1, 3, sharex=True)
    for trace, colour in zip(gel.traces, cycle(COLOURS)):
        rows = slice(None, None, len(trace.time_s) // 2000 + 1)
        label = f"{number(trace.frequency_hz)} Hz" if trace.frequency_hz else None
        for axes, values, style, name in (
            (moduli, trace.storage_pa, "-", None),
            (moduli, trace.loss_pa, "--", None),
            (viscosity, trace.viscosity_pa_s, "-", label),
        ):
            logs = np.log10(np.where(values > 0, values, np.nan))
            axes.plot(trace.time_s[rows], logs[rows], style, color=colour, lw=0.9, label=name)
        time_s, _, smooth = trace.log_tan_delta
        tan_delta.plot(time_s[rows], smooth[rows], color=colour, lw=0.9)
    for axes, name in zip((tan_delta, moduli, viscosity), CRITERIA, strict=True):
        if (moment_s := gel.times_s[name]) is not None:
            axes.axvline(moment_s, color="black", linestyle=":", linewidth=1)
        axes.set(xlabel="Time, s", title=CRITERIA[name])
    moduli.set_ylabel("log G' and G'' (dashed), Pa")
    tan_delta.set_ylabel("log tan δ")
    viscosity.set_ylabel("log viscosity, Pa s" if gel.traces[0].frequency_hz else "log viscosity")
    if gel.traces[0].frequency_hz:
        figure.legend(loc="outside lower center", ncols=6)


def draw_conversion(gel: Gel, conversion: GelConversion, figure: Figure) -> None:
    """Draw the model's conversion against time into the figure, with the gel points on it."""
    axes = figure.subplots()
    axes.plot(conversion.time_s, conversion.alpha, color="black", lw=1)
    for (name, alpha), marker in zip(conversion.by_criterion.items(), "osD", strict=True):
        if (moment_s := gel.times_s[name]) is not None and alpha is not None:
            label = f"{CRITERIA[name]}: {moment_s:.0f} s, α = {alpha:.3f}"
            axes.plot(moment_s, alpha, marker, mfc="none", ms=7, label=label)
    axes.set(xlabel="Time, s", ylabel="Conversion α", ylim=(0, 1))
    if conversion.best is not None:
        axes.legend()
