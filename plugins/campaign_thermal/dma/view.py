"""A DMA analysis as JSON and as a document."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from campaign.plugin.analyses import Answer
from campaign.plugin.output import Document, Grid, Note, Plot, Section, number
from campaign_thermal.dma.analysis import DmaAnalysis, Sweep
from campaign_thermal.dma.moduli import Moduli
from campaign_thermal.dma.plots import conditions, draw_sweep, feature
from campaign_thermal.dma.transition import Transition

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
            f"Tg, {feature(found)}",
            f"{found.tan_delta_c:.1f} °C",
            f"{Path(each.run.label).name}: {conditions(each)}",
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
            Note(f"Tg {found.tan_delta_c:.1f} °C ({feature(found)}, {conditions(analysis)})")
        ]
    moduli = _moduli_table(analysis.chosen.moduli)
    notes = [*analysis.notes, *_moduli_notes(analysis)]
    caption = "tan δ and the moduli, with the points that were picked."
    plot = Plot("dma", caption, partial(draw_sweep, analysis), (7.5, 4.0))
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
