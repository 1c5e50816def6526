"""`campaign record ID --dma FILE`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.analyses import read_inputs
from campaign.plugin.protocols import Reading
from campaign_thermal.dma.analysis import OFF_FREQUENCY, DmaAnalysis, analyse
from campaign_thermal.dma.findings import options_of
from campaign_thermal.dma.inputs import DmaInputs
from campaign_thermal.dma.moduli import CROSSLINKS, GLASSY, RUBBERY
from campaign_thermal.readers import read_run

_MODULUS_METHODS = {
    "dma_glassy_modulus": GLASSY,
    "dma_rubbery_modulus": RUBBERY,
    "dma_crosslink_density": CROSSLINKS,
}


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """A reading by each method from each file, which is one specimen.

    Raises CampaignError if a file gives no Tg, or the specimens cannot be averaged. A modulus that
    a scan does not give is left out with a warning, so that its Tg is still stored.
    """
    inputs = read_inputs(DmaInputs, options, {"files": paths})
    specimens = {
        path: analyse(read_run(path, "dma", inputs.reading), options_of(inputs)) for path in paths
    }
    readings, gaps = [], []
    for method in methods:
        own = []
        for path in paths:
            analysis = specimens[path]
            if method not in _MODULUS_METHODS:
                own.append(_tg_reading(path, analysis, method))
            elif gap := analysis.chosen.moduli.missing.get(_MODULUS_METHODS[method]):
                gaps.append(f"{path.name}: " + gap)
            else:
                own.append(_modulus_reading(path, analysis, method))
        check_specimens(own)
        readings += own
    gaps = list(dict.fromkeys(gaps))
    if not readings:
        raise CampaignError(
            Message.joined(gaps),
            Message(
                "To look at the scan, ", Remedy("plot", example="FILE", command="analyze dma"), "."
            ),
        )
    return [replace(each, warnings=[*each.warnings, *gaps]) for each in readings]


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
        "dma_inflection": found.inflection_c,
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


def _name_of(reading: Reading) -> str:
    return reading.files[0].name if reading.files else "one on record"


def check_specimens(readings: Sequence[Reading]) -> None:
    """Raise CampaignError if these readings, all by one method, are of different frequencies.

    One with no file stands for a value on record.
    """
    stated = [(_name_of(each), hz) for each in readings if (hz := each.details.get("frequency_hz"))]
    frequencies_hz = [hz for _, hz in stated]
    if stated and max(frequencies_hz) > OFF_FREQUENCY * min(frequencies_hz):
        listed = ", ".join(f"{name} at {hz:.3g} Hz" for name, hz in stated)
        raise CampaignError(
            f"The specimens were measured at different frequencies: {listed}.",
            Message(
                "Their Tg values are not comparable. Record those at one frequency (see ",
                Field("frequency"),
                ").",
            ),
        )
