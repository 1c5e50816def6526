"""Which way exotherms point in a file that does not say, judged from its curves."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy
from campaign_thermal.dsc import priors
from campaign_thermal.dsc.cure import find_exotherms
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.events import events_of
from campaign_thermal.settings import Direction

LEAST_LEG_S = 45.0
LARGEST_GAP_K = 15.0  # between legs; beyond it, something was not recorded
Curves = Sequence[Curve]


def infer_direction(up: Curves, down: Curves, label: str) -> tuple[Direction, str] | None:
    """Which way exotherms point, with the evidence as a clause.

    `up` holds the curves as in the file, and `down` the same upside down. Returns None if nothing
    on them depends on the direction. Raises CampaignError, placed at `label`, if the evidence is
    weak or conflicts.
    """
    up, down = ([curve for curve in each if curve.is_analysable] for each in (up, down))
    jumps = [cp for cp in _heat_capacities(up) if abs(cp) > priors.LEAST_CP_J_GK]
    if jumps and (max(jumps) < 0 or min(jumps) > 0):
        return "up" if jumps[0] < 0 else "down", "the signal shifts the other way as heating starts"
    for_up, for_down = next(_reasons(up, down), ""), next(_reasons(down, up), "")
    if bool(for_up) != bool(for_down):
        return "up" if for_up else "down", for_up or for_down
    if not for_up and all(event.doubt for curve in (*up, *down) for event in events_of(curve)):
        return None
    cause = "The file does not say which way exotherms point, and the curve reads both ways."
    hint = Message(Remedy("exotherm", "up"), " or ", Remedy("exotherm", "down"), ".")
    raise CampaignError(cause, hint, label, "exotherm")


def _heat_capacities(curves: Curves) -> Iterator[float]:
    """The jump of the signal at each change of heating rate, as a heat capacity in J/(g K).

    Heating a sample absorbs heat, so these are negative if exotherms point up.
    """
    if (curve := curves[0]).is_ramp and curve.settled:  # from rest, where it is near zero
        level = float(np.median(curve.outline.heat_flow[:10]))
        if abs(curve.heat_flow[0]) / 0.3 < abs(level) < priors.MOST_CP_J_GK * curve.per_j_gk:
            yield level * 60 / (curve.segment.rate_k_min or 1) / curve.scale
    for earlier, later in pairwise(curves):
        change_k_s = ((later.segment.rate_k_min or 0) - (earlier.segment.rate_k_min or 0)) / 60
        is_long = min(np.ptp(earlier.time_s), np.ptp(later.time_s)) >= LEAST_LEG_S
        is_next = abs(later.temperature_c[0] - earlier.temperature_c[-1]) <= LARGEST_GAP_K
        end, start = earlier.outline.heat_flow, later.outline.heat_flow
        jump = np.median(start[: len(start) // 20 + 1]) - np.median(end[-len(end) // 20 :])
        is_clear = change_k_s and abs(jump) > 10 * later.outline.noise
        if is_clear and is_long and is_next and later.is_ramp:  # a hold may begin with a cure
            yield jump / change_k_s / later.scale


def _reasons(curves: Curves, flipped: Curves) -> Iterator[str]:
    """What speaks for the curves being exotherm up as they are."""
    for own, other in zip(curves, flipped, strict=True):
        events = [event for event in events_of(own) if not event.doubt]
        has_step = any(event.name == "glass transition" for event in events)
        if (
            has_step
            and deconvolve(other).best.cost - deconvolve(own).best.cost > priors.STRONG_EVIDENCE
        ):
            yield "it then shows a glass transition, which absorbs heat"
        largest = max((abs(event.heat) for event in events + events_of(other)), default=0)
        for event in (event for event in events if abs(event.heat) > largest / 2):
            # A melt is narrow or ends steeply, and points the way of the heat capacity under it.
            cp, width_k = -np.median(deconvolve(own).trace.y[:10]), event.rise_k + event.fall_k
            has_cp, is_wide = (
                priors.LEAST_CP_J_GK < abs(cp) < priors.MOST_CP_J_GK,
                width_k > priors.LEAST_CURE_WIDTH_K,
            )
            if event.name == "melting" and has_cp and cp > 0 and not is_wide:
                yield "its main peak is then shaped like a melt"
            is_like_cure = cp > 0 if has_cp else is_wide and event.fall_k > 0.6 * event.rise_k
            if event.name == "cure" and is_like_cure and event.heat > priors.LEAST_CURE_J_G:
                yield "its main peak is then shaped like a cure"
    if _plain_heat(curves) > 2 * _plain_heat(flipped):
        yield "it then releases heat"


def _plain_heat(curves: Curves) -> float:
    """The heat released in holds and cropped peaks.

    A peak that is cut off counts for a quarter, as it may be the side of one that points the other
    way.
    """
    found = (e for c in curves if c.is_cropped_peak or not c.is_ramp for e in find_exotherms(c))
    return sum(each.heat if each.is_complete else each.heat / 4 for each in found)
