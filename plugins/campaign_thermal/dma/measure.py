"""`campaign record ID --dma FILE`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Reading
from campaign_thermal.dma.analysis import (
    OFF_FREQUENCY,
    DmaAnalysis,
    DmaOptions,
    analyse,
    parse_window,
)
from campaign_thermal.dma.geometry import ModulusKind, stated_modulus_kind
from campaign_thermal.dma.moduli import CROSSLINKS, GLASSY, RUBBERY, ModuliOptions
from campaign_thermal.read_options import from_record, record_number, record_segment, record_word
from campaign_thermal.readers import read_run

# Specimens of one material repeat within a few kelvin, and their moduli within tens of per cent.
WIDEST_TG_SPREAD_K = 15.0
WIDEST_MODULUS_RATIO = 2.5
_MODULUS_METHODS = {
    "dma_glassy_modulus": GLASSY,
    "dma_rubbery_modulus": RUBBERY,
    "dma_crosslink_density": CROSSLINKS,
}


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """One specimen a file. Specimens that cannot be averaged are refused together.

    A modulus that a scan does not give is left out with a warning, so that its Tg is still stored.
    """
    specimens = {path: _analyse(path, options) for path in paths}
    _check_frequencies(specimens)
    _check_agreement([_tg_reading(path, specimens[path], "dma_tan_delta") for path in paths])
    readings, gaps = [], []
    for method in methods:
        own = []
        for path in paths:
            analysis = specimens[path]
            if method not in _MODULUS_METHODS:
                own.append(_tg_reading(path, analysis, method))
            elif gap := analysis.chosen.moduli.missing.get(_MODULUS_METHODS[method]):
                gaps.append(f"{path.name}: {gap}")
            else:
                own.append(_modulus_reading(path, analysis, method))
        _check_agreement(own)
        readings += own
    gaps = list(dict.fromkeys(gaps))
    if not readings:
        raise CampaignError(" ".join(gaps), "Look at the scan with `campaign analyze dma --plot`.")
    return [replace(each, warnings=[*each.warnings, *gaps]) for each in readings]


def _analyse(path: Path, options: Mapping[str, str]) -> DmaAnalysis:
    run = read_run(path, "dma", from_record(options))
    frequency_hz = record_number(options, "frequency")
    moduli = ModuliOptions(
        record_word(options, "modulus", get_args(ModulusKind)) or stated_modulus_kind(path),
        record_number(options, "glassy-at"),
        record_number(options, "rubbery-at"),
    )
    chosen = DmaOptions(
        record_segment(options),
        1.0 if frequency_hz is None else frequency_hz,
        parse_window(options.get("window")),
        moduli,
    )
    return analyse(run, chosen)


def _conditions(analysis: DmaAnalysis) -> dict[str, object]:
    sweep = analysis.chosen
    rate = sweep.leg.rate_k_min
    return {
        "frequency_hz": sweep.frequency_hz,
        "heating_rate_k_min": None if rate is None else round(rate, 2),
        "leg": sweep.leg.kind,
    }


def _tg_reading(path: Path, analysis: DmaAnalysis, method: str) -> Reading:
    found = analysis.transition()
    values = {
        "dma_tan_delta": found.tan_delta_c,
        "dma_loss_peak": found.loss_peak_c,
        "dma_onset": found.onset_c,
    }
    if (value := values[method]) is None:
        raise CampaignError(
            f"This scan gives no Tg by {method}.",
            "That needs the moduli, from well below the transition.",
            analysis.run.label,
        )
    return Reading(method, round(value, 2), "°C", [path], _conditions(analysis), analysis.notes)


def _modulus_reading(path: Path, analysis: DmaAnalysis, method: str) -> Reading:
    moduli, result = analysis.chosen.moduli, _MODULUS_METHODS[method]
    level = moduli.glassy if result == GLASSY else moduli.rubbery
    assert level is not None
    value, unit = level.modulus_mpa, "MPa"
    if result == CROSSLINKS and moduli.crosslink_density_mol_m3:
        value, unit = moduli.crosslink_density_mol_m3, "mol/m³"
    details = _conditions(analysis) | {
        "temperature_c": round(level.temperature_c, 1),
        "modulus": moduli.kind,
    }
    return Reading(method, float(f"{value:.4g}"), unit, [path], details, analysis.notes)


def _check_frequencies(specimens: Mapping[Path, DmaAnalysis]) -> None:
    stated = {path: hz for path, each in specimens.items() if (hz := each.chosen.frequency_hz)}
    if stated and max(stated.values()) > OFF_FREQUENCY * min(stated.values()):
        listed = ", ".join(f"{path.name} at {hz:.3g} Hz" for path, hz in stated.items())
        raise CampaignError(
            f"The specimens were measured at different frequencies: {listed}.",
            "Their Tg values are not comparable. Record those at one frequency (see --frequency).",
        )


def _check_agreement(readings: Sequence[Reading]) -> None:
    """Refuse readings of one method whose mean would describe none of the specimens."""
    if not readings:
        return
    low, high = min(each.value for each in readings), max(each.value for each in readings)
    result = _MODULUS_METHODS.get(readings[0].method, "Tg")
    agree = (
        high - low <= WIDEST_TG_SPREAD_K if result == "Tg" else high <= WIDEST_MODULUS_RATIO * low
    )
    if not agree:
        listed = ", ".join(
            f"{each.files[0].name} {each.value:.4g} {each.unit}" for each in readings
        )
        raise CampaignError(
            f"The specimens disagree too much in {result} to be averaged: {listed}.",
            "Look at them with `campaign analyze dma --plot`, and record only those you trust.",
        )
