"""The figures of a kinetic analysis."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY, MARKERS
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics.analysis import Kinetics
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.malek import Malek
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.run import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHOD_NAMES = {
    "friedman": "Friedman",
    "kas": "KAS",
    "starink": "Starink",
    "vyazovkin": "Vyazovkin",
}
_ALPHA_LABEL = "Conversion α"


def draw_baselines(runs: Sequence[CureRun], figure: Figure) -> None:
    """Draw a panel for each run: its heat flow, its baseline and the area integrated."""
    for index, run in enumerate(runs):
        axes = figure.add_subplot((len(runs) + 1) // 2, min(2, len(runs)), index + 1)
        x, label = _axis(run)
        rows, heat_flow = _thin(run.rows), np.asarray(run.heat_flow)
        curing = np.flatnonzero(run.rate_per_s)
        inside = _thin(slice(max(curing[0], run.rows.start), curing[-1] + 1))
        baseline = heat_flow - run.rate_per_s * run.full_heat
        axes.plot(x[rows], heat_flow[rows], linewidth=0.8)
        axes.plot(x[inside], baseline[inside], "--", color=COLOURS[1], linewidth=1)
        axes.fill_between(x[inside], baseline[inside], heat_flow[inside], alpha=0.15, linewidth=0)
        axes.set(title=run.programme, xlabel=label, ylabel="W/g" if run.per_mass else "mW")


def draw_energies(result: Kinetics, figure: Figure) -> None:
    """Draw each method's activation energy against conversion."""
    axes = figure.subplots()
    for marker, (method, curve) in zip(MARKERS, result.energies.items(), strict=False):
        axes.plot(curve.alpha, curve.ea_kj_mol, marker=marker, ms=3, label=METHOD_NAMES[method])
        if method == "friedman":
            low, high = (curve.ea_kj_mol + side * curve.margin_kj_mol for side in (-1, 1))
            axes.fill_between(curve.alpha, low, high, alpha=0.15, linewidth=0)
    if result.kissinger:
        axes.axhline(result.kissinger.ea_kj_mol.value, color=GREY, linestyle=":", label="Kissinger")
    # A fixed span, so that a flat curve looks flat and one wild interval hides nothing.
    values = np.concatenate([curve.core for curve in result.energies.values()])
    room = 0.25 * np.abs(values).max()
    axes.set(
        xlabel=_ALPHA_LABEL, ylabel="Ea, kJ/mol", ylim=(values.min() - room, values.max() + room)
    )
    axes.legend(ncols=3)


def draw_malek(result: Malek, figure: Figure) -> None:
    """Draw Málek's y(α) and z(α) for each run."""
    left, right = figure.subplots(1, 2, sharey=True)
    for each in result.runs:
        left.plot(each.alpha, each.y, label=each.run.programme)
        right.plot(each.alpha, each.z)
    left.set(xlabel=_ALPHA_LABEL, ylabel="Share of the maximum", title="y(α)", ylim=(0, 1.05))
    right.set(xlabel=_ALPHA_LABEL, title="z(α)")
    figure.legend(loc="outside right center")


def draw_fit(runs: Sequence[FittedRun], figure: Figure) -> None:
    """Draw measured and predicted conversion and rate. The runs are all ramps or all holds."""
    left, right = figure.subplots(1, 2, sharex=True)
    for each, colour in zip(runs, cycle(COLOURS)):
        run = each.run
        x, label = _axis(run)
        rows = _thin(slice(*np.searchsorted(run.time_s, run.curve.time_s[[0, -1]])))
        predicted_rate = np.gradient(each.predicted, run.time_s)
        left.plot(x[rows], run.conversion[rows], color=colour, label=run.programme)
        right.plot(x[rows], 60 * run.rate_per_s[rows], color=colour)
        left.plot(x[rows], each.predicted[rows], "k--", linewidth=0.8)
        right.plot(x[rows], 60 * predicted_rate[rows], "k--", linewidth=0.8)
        left.set(xlabel=label, ylabel=_ALPHA_LABEL)
        right.set(xlabel=label, ylabel="dα/dt, 1/min")
    if not runs[0].run.is_ramp:
        left.set_xscale("log")
        left.set_xlim(left=min(np.ptp(each.run.curve.time_s) for each in runs) / 60 / 200)
    figure.legend(loc="outside right center")


def _axis(run: CureRun) -> tuple[Floats, str]:
    if run.is_ramp:
        return run.temperature_k - ZERO_C_K, "Temperature, °C"
    return (run.time_s - run.start_s) / 60, "Time, min"


def _thin(rows: slice) -> slice:
    """Few enough points to keep the page small."""
    return slice(rows.start, rows.stop, (rows.stop - rows.start) // 1500 + 1)
