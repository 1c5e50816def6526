"""A DMA analysis as JSON, as a table and as a plot."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.plugin.analyses import Answer
from campaign.plugin.output import COLOURS, GREY, Document, Grid, Note, Plot, Section, number
from campaign.plugin.tables import convert
from campaign_thermal.dma.analysis import DmaAnalysis, Sweep
from campaign_thermal.dma.moduli import Moduli
from campaign_thermal.dma.transition import Transition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLUMNS = {  # title: key, decimals
    "Frequency, Hz": ("frequency_hz", None),
    "tan δ peak, °C": ("tg_c", 1),
    "Height": ("tan_delta", 3),
    "Loss peak, °C": ("loss_peak_c", 1),
    "Onset, °C": ("onset_c", 1),
    "Inflection, °C": ("inflection_c", 1),
}


def result_of(analysis: DmaAnalysis, sweep: Sweep) -> dict[str, Any]:
    """One sweep's values under their JSON keys; None for what it does not give."""
    glassy, rubbery = sweep.moduli.glassy, sweep.moduli.rubbery
    found = sweep.transition if isinstance(sweep.transition, Transition) else None
    return {
        "file": analysis.run.source,
        "name": analysis.run.name,
        "frequency_hz": sweep.frequency_hz,
        "selected": sweep is analysis.chosen,
        "leg": sweep.leg.kind,
        "heating_rate_k_min": sweep.leg.rate_k_min,
        "tg_c": found and found.tan_delta_c,
        "tan_delta": found and found.tan_delta,
        "loss_peak_c": found and found.loss_peak_c,
        "onset_c": found and found.onset_c,
        "inflection_c": found and found.inflection_c,
        "is_shoulder": found and found.is_shoulder,
        "second_peak_c": found and found.second_peak_c,
        "under_cured": bool(found.cured_on_by) if found and found.log_storage else None,
        "modulus": sweep.moduli.kind,
        "glassy_modulus_mpa": glassy and glassy.modulus_mpa,
        "glassy_modulus_at_c": glassy and glassy.temperature_c,
        "rubbery_modulus_mpa": rubbery and rubbery.modulus_mpa,
        "rubbery_modulus_at_c": rubbery and rubbery.temperature_c,
        "crosslink_density_mol_m3": sweep.moduli.crosslink_density_mol_m3,
    }


def as_json(analyses: Sequence[DmaAnalysis]) -> dict[str, Any]:
    """What `--json` prints: a result for each frequency of each file."""
    return {
        "results": [result_of(each, sweep) for each in analyses for sweep in each.sweeps],
        "warnings": [f"{each.run.label}: " + note for each in analyses for note in each.notes],
        "moduli_notes": [
            f"{each.run.label}: " + note for each in analyses for note in _moduli_notes(each)
        ],
    }


def answers(analyses: Sequence[DmaAnalysis]) -> list[Answer]:
    """The Tg of each specimen that has one."""
    return [
        Answer(
            f"Tg, {_feature(found)}",
            f"{found.tan_delta_c:.1f} °C",
            f"{Path(each.run.label).name}: {_conditions(each)}",
        )
        for each in analyses
        if isinstance(found := each.chosen.transition, Transition)
    ]


def as_document(analyses: Sequence[DmaAnalysis]) -> Document:
    """A section for each specimen, with its Tg, tables, notes and plot."""
    return Document("DMA", [_section(analysis) for analysis in analyses])


def _section(analysis: DmaAnalysis) -> Section:
    results = [result_of(analysis, sweep) for sweep in analysis.sweeps]
    rows = [[number(result[key], digits) for key, digits in COLUMNS.values()] for result in results]
    table = Grid(list(COLUMNS), rows)
    found = analysis.chosen.transition
    verdict = []
    if isinstance(found, Transition):
        verdict = [
            Note(f"Tg {found.tan_delta_c:.1f} °C ({_feature(found)}, {_conditions(analysis)})")
        ]
    moduli = _moduli_table(analysis.chosen.moduli)
    notes = [*analysis.notes, *_moduli_notes(analysis)]
    caption = "tan δ and the moduli, with the points that were picked."
    plot = Plot("dma", caption, partial(_draw, analysis), (7.5, 4.0))
    return Section(analysis.run.label, [*verdict, table, *moduli, *notes, plot])


def _moduli_table(moduli: Moduli) -> list[Grid]:
    symbol, formula = ("G′", "G′/RT") if moduli.kind == "shear" else ("E′", "E′/3RT")
    rows = [
        [f"{name} modulus {symbol}, MPa", number(level.modulus_mpa), number(level.temperature_c, 1)]
        for name, level in (("Glassy", moduli.glassy), ("Rubbery", moduli.rubbery))
        if level
    ]
    if moduli.rubbery and (density := moduli.crosslink_density_mol_m3):
        at_c = number(moduli.rubbery.temperature_c, 1)
        rows.append([f"Crosslink density {formula}, mol/m³", number(density), at_c])
    return [Grid(["Result", "Value", "At °C"], rows)] if rows else []


def _moduli_notes(analysis: DmaAnalysis) -> list[str]:
    if isinstance(analysis.chosen.transition, Transition):
        return list(dict.fromkeys(analysis.chosen.moduli.missing.values()))
    return []


def _feature(found: Transition) -> str:
    return "tan δ shoulder" if found.is_shoulder else "tan δ peak"


def _conditions(analysis: DmaAnalysis) -> str:
    sweep = analysis.chosen
    frequency = f"{sweep.frequency_hz:.3g} Hz" if sweep.frequency_hz else "frequency not stated"
    rate = f" at {abs(sweep.leg.rate_k_min):.3g} K/min" if sweep.leg.rate_k_min else ""
    return f"{frequency}, {sweep.leg.kind}{rate}"


def _draw(analysis: DmaAnalysis, figure: "Figure") -> None:
    """Plot tan δ and the moduli against temperature, with every picked point."""
    axes, run, chosen = figure.subplots(), analysis.run, analysis.chosen
    assert run.temperature_c is not None and run.tan_delta is not None
    axes.set(xlabel="Temperature, °C", ylabel="tan δ")
    axes.set_title(f"{Path(run.label).name}\n{_conditions(analysis)}", loc="left")
    for sweep in analysis.sweeps:
        x, y = run.temperature_c[sweep.rows], run.tan_delta[sweep.rows]
        if sweep is chosen:
            axes.plot(x, y, color=COLOURS[0], label="tan δ", zorder=3)
        else:
            axes.plot(x, y, color=GREY, linewidth=0.5, label="tan δ, other frequencies")
    found = chosen.transition
    if isinstance(found, Transition):
        label = f"{_feature(found)} {found.tan_delta_c:.1f} °C"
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
