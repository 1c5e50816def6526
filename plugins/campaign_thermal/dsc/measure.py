"""`campaign record ID --dsc FILE`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from campaign.plugin import CampaignError, Message
from campaign.plugin.analyses import read_inputs
from campaign.plugin.protocols import Reading
from campaign_thermal.dsc.analysis import ASK_TO_PLOT, DscAnalysis
from campaign_thermal.dsc.findings import analyser
from campaign_thermal.dsc.inputs import DscInputs
from campaign_thermal.dsc.leg import LegAnalysis
from campaign_thermal.readers import read_run

POINTS = {"dsc_midpoint": "midpoint_c", "dsc_onset": "onset_c", "dsc_inflection": "inflection_c"}


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """A reading by each method from each file, which is one specimen.

    Raises CampaignError if a value is missing or in doubt, with the option that would settle it.
    """
    inputs = read_inputs(DscInputs, options, {"files": paths})
    analyse, segment, window = analyser(inputs), inputs.segment, inputs.window
    blank = options.get("blank")
    integration = {"baseline": inputs.baseline, "limits": inputs.limits, "blank": blank}
    readings = []
    for path in paths:
        analysis = analyse(read_run(path, "dsc", inputs.reading))
        for method in methods:
            details: dict[str, object]
            if method == "dsc_enthalpy":
                value, unit, leg = analysis.enthalpy_j_g(), "J/g", analysis.cure_leg
                details, others = dict(integration), []
            else:
                leg = _glass_leg(analysis, method, segment)
                value, unit = getattr(leg.glass, POINTS.get(method, "midpoint_c")), "°C"
                if value is None:
                    cause = f"This Tg has no value by {method}."
                    raise CampaignError(cause, Message.joined(leg.notes), analysis.run.label)
                details, others = {"window": window}, _tg_by_other_methods(analysis, leg)
            assert leg is not None
            details["segment"] = leg.curve.segment.number
            details["mass_mg"] = analysis.run.mass_mg
            details["heating_rate_k_min"] = round(leg.curve.segment.rate_k_min or 0, 2)
            notes = [*analysis.reading_notes, *leg.notes, *others]
            readings.append(Reading(method, round(value, 2), unit, [path], details, notes))
    return readings


def _tg_by_other_methods(analysis: DscAnalysis, used: LegAnalysis | None) -> list[str]:
    return [
        f"By {name}, segment {leg.curve.segment.number} shows a midpoint of {tg.midpoint_c:.1f} °C."
        for name, leg in analysis.glass_legs.items()
        if (tg := leg.glass) and leg is not used
    ]


def _glass_leg(analysis: DscAnalysis, method: str, segment: int | None) -> LegAnalysis:
    # A heating chosen by its number is the only one analysed, and so counts as the first.
    is_first = method in POINTS or (segment and method == "dsc_second_heating")
    if leg := analysis.glass_legs.get("dsc_midpoint" if is_first else method):
        return leg
    hints: list[str] = [*analysis.notes_settled_by("window")[:3]]
    if others := _tg_by_other_methods(analysis, None):
        hints += [*others, "To record that, give the outcome that method."]
    cause = f"No glass transition was found by {method}."
    raise CampaignError(cause, Message.joined([*hints, ASK_TO_PLOT]), analysis.run.label)
