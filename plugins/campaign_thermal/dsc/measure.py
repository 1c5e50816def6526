"""`campaign record ID --dsc FILE`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Reading
from campaign_thermal.dsc.analysis import DscAnalysis, Leg, analyse
from campaign_thermal.dsc.baseline import BASELINES
from campaign_thermal.read_options import from_record, parse_limits, record_segment, record_word
from campaign_thermal.readers import read_run

TG_POINTS = {"dsc_midpoint": "midpoint_c", "dsc_onset": "onset_c", "dsc_inflection": "inflection_c"}


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """One specimen a file."""
    reading = from_record(options)
    baseline = record_word(options, "baseline", BASELINES) or "conversion"
    limits, segment = parse_limits(options.get("limits")), record_segment(options)
    blank = None
    if "blank" in options:
        blank = read_run(Path(options["blank"]), "dsc", reading.for_another_sample())
    readings = []
    for path in paths:
        analysis = analyse(read_run(path, "dsc", reading), segment, baseline, limits, blank)
        for method in methods:
            if method in TG_POINTS:
                value, unit, leg = _tg(analysis, method), "°C", analysis.glass_leg
                details: dict[str, object] = {}
            else:
                value, unit, leg = analysis.enthalpy_j_g(), "J/g", analysis.cure_leg
                details = {"baseline": baseline, "limits": limits, "blank": options.get("blank")}
            assert leg is not None
            details |= {
                "segment": leg.curve.segment.number,
                "heating_rate_k_min": round(leg.curve.segment.rate_k_min or 0, 2),
                "mass_mg": analysis.run.mass_mg,
            }
            notes = [*analysis.reading_notes, *leg.notes]
            if method in TG_POINTS:
                notes += _other_heatings(analysis, leg)
            readings.append(Reading(method, round(value, 2), unit, [path], details, notes))
    return readings


def _other_heatings(analysis: DscAnalysis, used: Leg) -> list[str]:
    heatings = [leg for leg in analysis.legs if leg.curve.segment.kind == "heating"]
    others = [
        f"segment {leg.curve.segment.number} shows "
        + (f"a midpoint of {leg.glass.midpoint_c:.1f} °C" if leg.glass else "none")
        for leg in heatings
        if leg is not used and (leg.glass or leg.exotherm)
    ]
    note = f"Tg is from segment {used.curve.segment.number}; {', '.join(others)} (see --segment)."
    return [note] if others else []


def _tg(analysis: DscAnalysis, method: str) -> float:
    if analysis.glass_leg is None:
        raise CampaignError(
            "No glass transition was found.",
            "Look at it with `campaign analyze dsc --plot FILE`; the scan needs a straight "
            "stretch on both sides of Tg.",
            analysis.run.label,
        )
    return getattr(analysis.glass_leg.glass, TG_POINTS[method])
