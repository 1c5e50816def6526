"""Degree of cure from the heat that a sample still releases."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign_thermal.dsc import priors
from campaign_thermal.dsc.analysis import DscAnalysis, analyse
from campaign_thermal.dsc.prepare import ASK_FOR_MASS
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run
from campaign_thermal.settings import BaselineKind

SAME_TOP_K = 20.0  # heatings that end so near each other are repeats of one scan
MOST_ERROR = 0.02  # of the total heat


@dataclass(frozen=True)
class DegreeOfCure:
    """A degree of cure from 0 to 1, which is 1 - residual heat / total heat.

    `note` says it in a sentence. Where the run cannot show it, `value` is None and `note` says why.
    """

    note: str
    value: float | None = None
    residual_j_g: float | None = None
    tg_c: float | None = None  # of the sample at that degree of cure


def degree_of_cure(analysis: DscAnalysis, total_j_g: float) -> DegreeOfCure:
    """The sample's degree of cure, given the heat `total_j_g` of the uncured resin.

    The residual heat is that of the first scan to reach the run's top temperature, between one
    cooling and the next. So in a partial cure (hold, cool, reheat) the hold only prepares the
    sample. Raises CampaignError if the mass is not known.
    """
    if not analysis.per_mass:
        cause = "The degree of cure needs the mass."
        raise CampaignError(cause, ASK_FOR_MASS, analysis.run.label, "mass")
    top_c = max(leg.curve.segment.end_c for leg in analysis.legs)
    stretches = groupby(analysis.legs, lambda leg: leg.curve.segment.kind == "cooling")
    scans = (list(legs) for _, legs in stretches)
    legs = next(
        scan for scan in scans if max(leg.curve.segment.end_c for leg in scan) >= top_c - SAME_TOP_K
    )
    tg_c = next((leg.glass.midpoint_c for leg in legs if leg.glass), None)
    residual = sum(exotherm.heat for leg in legs for exotherm in leg.exotherms)
    doubts = [doubt for leg in legs for doubt in leg.heat_doubts(MOST_ERROR * total_j_g)]
    if residual > 1.05 * total_j_g:
        doubts.append(f"{residual:.0f} J/g is more than the total of {total_j_g:.0f}")
    if not residual and (
        tg_c is None or min(top_c, priors.DECOMPOSITION_C) < tg_c + priors.RESIDUAL_CURE_PAST_TG_K
    ):
        doubts.append("no residual heat was seen, but neither was a scan well past Tg")
    if doubts:
        return DegreeOfCure(f"No degree of cure: {doubts[0]}.")
    if not residual:
        note = f"Degree of cure 100%, as far as DSC can tell: no heat is seen up to {top_c:.0f} °C."
        return DegreeOfCure(note, 1.0, 0.0, tg_c)
    value = max(0.0, 1 - residual / total_j_g)
    left = f"{residual:.1f} of {total_j_g:.1f} J/g left, up to {top_c:.0f} °C"
    return DegreeOfCure(f"Degree of cure {value:.1%} ({left}).", value, residual, tg_c)


def total_heat_j_g(
    given: float | Path, options: ReadOptions, kind: BaselineKind = "conversion"
) -> float:
    """The heat of full cure in J/g, `given` as a number or as the uncured resin's export.

    An export is analysed with this `kind` of baseline. Raises CampaignError if it gives no
    enthalpy.
    """
    if not isinstance(given, Path):
        return given
    uncured = analyse(read_run(given, "dsc", options.for_another_sample()), None, kind)
    if not uncured.per_mass:
        raise lacks_mass(given)
    return uncured.enthalpy_j_g()


def lacks_mass(path: Path) -> CampaignError:
    """The error for an export of the uncured resin whose heat is needed, but has no mass."""
    alone = Remedy("mass", example="MG", command="analyze dsc FILE")
    hint = Message("For its enthalpy, ", alone, ". Then give that as ", Field("total-heat"), ".")
    return CampaignError("The uncured resin's export states no sample mass.", hint, path)
