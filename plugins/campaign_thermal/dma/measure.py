"""`campaign record ID --dma FILE`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Reading
from campaign_thermal.dma.analysis import OFF_FREQUENCY, analyse
from campaign_thermal.read_options import from_record, record_number, record_segment
from campaign_thermal.readers import read_run


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """One specimen a file."""
    frequency_hz = record_number(options, "frequency")
    readings = []
    frequencies: dict[float, Path] = {}
    for path in paths:
        run = read_run(path, "dma", from_record(options))
        analysis = analyse(
            run, record_segment(options), 1 if frequency_hz is None else frequency_hz
        )
        found, sweep = analysis.transition(), analysis.chosen
        if sweep.frequency_hz:
            frequencies.setdefault(sweep.frequency_hz, path)
        values = {
            "dma_tan_delta": found.tan_delta_c,
            "dma_loss_peak": found.loss_peak_c,
            "dma_onset": found.onset_c,
        }
        rate = sweep.leg.rate_k_min
        details = {
            "frequency_hz": sweep.frequency_hz,
            "heating_rate_k_min": None if rate is None else round(rate, 2),
            "leg": sweep.leg.kind,
        }
        for method in methods:
            if (value := values[method]) is None:
                raise CampaignError(
                    f"This scan gives no Tg by {method}.",
                    "That needs the moduli, from well below the transition.",
                    run.label,
                )
            readings.append(Reading(method, round(value, 2), "°C", [path], details, analysis.notes))
    if frequencies and max(frequencies) > OFF_FREQUENCY * min(frequencies):
        listed = ", ".join(f"{path.name} at {hz:.3g} Hz" for hz, path in frequencies.items())
        raise CampaignError(
            f"The specimens were measured at different frequencies: {listed}.",
            "Their Tg values are not comparable. Record those at one frequency (see --frequency).",
        )
    return readings
