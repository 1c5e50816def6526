"""Which legs of a DSC run may hold a cure, and their exotherms."""

from collections.abc import Sequence

from campaign.plugin import CampaignError
from campaign_thermal.dsc.baseline import BaselineKind
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import Exotherm, exotherm_between, find_exotherms
from campaign_thermal.dsc.prepare import limit_times, select_curve
from campaign_thermal.run import Run


def exotherms_by_leg(
    run: Run,
    curves: Sequence[Curve],
    segment: int | None,
    baseline: BaselineKind,
    limits: tuple[float, float] | None,
) -> list[tuple[Curve, list[Exotherm]]]:
    """The legs asked for, each with its exotherms, the largest first."""
    if segment is None:
        searched = _may_cure(curves)
    else:
        curves = searched = [select_curve(curves, segment, run.label)]
    if limits is None:
        return [(c, find_exotherms(c, baseline) if c in searched else []) for c in curves]
    # Limits mean °C on a ramp and minutes in a hold, so they apply to one kind of leg only.
    ramps = [c for c in searched if c.segment.kind == "heating" and limit_times(c, limits)]
    spans = {c: times for c in ramps or searched if (times := limit_times(c, limits))}
    if not spans:
        raise CampaignError(
            f"No leg of the run covers the limits {limits[0]:g} to {limits[1]:g}.",
            "Give °C for a ramp, or minutes from the start of a hold.",
            run.label,
        )
    between = {curve: exotherm_between(curve, *times, baseline) for curve, times in spans.items()}
    return [(c, [exotherm] if (exotherm := between.get(c)) else []) for c in curves]


def _may_cure(curves: Sequence[Curve]) -> list[Curve]:
    """Heat released on cooling, or in the hold that follows, is crystallisation or lag."""
    kinds = ["", *(curve.segment.kind for curve in curves)]
    return [
        curve
        for previous, curve in zip(kinds, curves, strict=False)
        if curve.segment.kind == "heating" or "cooling" not in (previous, curve.segment.kind)
    ]
