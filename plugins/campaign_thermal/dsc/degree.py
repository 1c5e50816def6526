"""Degree of cure from the heat that a sample still releases."""

from dataclasses import dataclass

from campaign.plugin import CampaignError
from campaign_thermal.dsc.analysis import ASK_FOR_MASS, SPAN_THE_CURE, DscAnalysis

PAST_TG_K = 30.0  # residual cure starts once the sample is above its Tg


@dataclass(frozen=True)
class Degree:
    """`value` is 1 - residual / total, or None where the run cannot show it."""

    value: float | None
    residual_j_g: float | None
    note: str


def degree_of_cure(analysis: DscAnalysis, total_j_g: float) -> Degree:
    """Of the sample as it was put in, so the exotherms of all legs count."""
    if not analysis.per_mass:
        raise CampaignError(
            "The degree of cure needs the sample mass.", ASK_FOR_MASS, analysis.run.label
        )
    exotherms = [exotherm for leg in analysis.legs for exotherm in leg.exotherms]
    residual = sum(exotherm.heat for exotherm in exotherms)
    stops_early = not exotherms and any(leg.ends_rising for leg in analysis.legs)
    if stops_early or not all(exotherm.is_complete for exotherm in exotherms):
        return Degree(None, None, "No degree of cure: the run holds only part of the exotherm.")
    if any(leg.has_rival_exotherms for leg in analysis.legs):
        return Degree(None, None, f"No degree of cure: the exotherms are separate. {SPAN_THE_CURE}")
    if residual > 1.05 * total_j_g:
        note = f"No degree of cure: {residual:.0f} J/g is more than the total of {total_j_g:.0f}."
        return Degree(None, residual, note)
    if exotherms:
        value = max(0.0, 1 - residual / total_j_g)
        note = f"Degree of cure {value:.1%} ({residual:.1f} of {total_j_g:.1f} J/g left)."
        return Degree(value, residual, note)
    leg = analysis.glass_leg
    if leg and leg.glass and leg.curve.segment.end_c >= leg.glass.midpoint_c + PAST_TG_K:
        hottest_c = leg.curve.segment.end_c
        return Degree(1.0, 0.0, f"Degree of cure 100%: no residual heat up to {hottest_c:.0f} °C.")
    note = "No degree of cure: no residual heat was seen, but neither was a scan well past Tg."
    return Degree(None, None, note)
