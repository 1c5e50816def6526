"""Which way exotherms point in a file that does not say, judged from its curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import find_exotherms
from campaign_thermal.dsc.glass import find_glass_transitions
from campaign_thermal.run import Direction

LEAST_CP_J_GK = 0.2
LEAST_CURE_J_G = 8.0  # more than the dip that ageing adds to a glass transition
LEAST_LEG_S = 45.0


def infer_direction(curves: Sequence[Curve]) -> tuple[Direction, str] | None:
    """The direction and the evidence for it, from curves in the file's own sign.

    None if the curves have no feature that depends on it; an error if the evidence conflicts.
    """
    usable = [curve for curve in curves if curve.is_analysable]
    if direction := _from_heat_capacity(usable):
        return direction, "the signal shifts the other way when heating starts or speeds up"
    warm = [curve for curve in usable if curve.segment.kind != "cooling"]
    readings: dict[Direction, list[Curve]] = {"up": warm, "down": [c.flipped() for c in warm]}
    heats = {direction: _largest_heat(each) for direction, each in readings.items()}
    if max(heats.values()) >= LEAST_CURE_J_G:
        if by_peak := _clear_winner(heats):
            # A step that would release heat shows that the peak is melting, or evaporation.
            right, wrong = (_largest_step(readings[by_peak], sign) for sign in (1, -1))
            if wrong <= max(right, LEAST_CP_J_GK / 2):
                return by_peak, "the largest peak is taken to be the cure"
    else:
        steps = {direction: _largest_step(each, 1) for direction, each in readings.items()}
        if by_step := _clear_winner(steps):
            return by_step, "the step is taken to be a glass transition, which absorbs heat"
        if not any(steps.values()):
            by_peak = _clear_winner(heats)
            return (by_peak, "the only peak is taken to be the cure") if by_peak else None
    raise CampaignError(
        "The file does not say which way exotherms point, and the curve could be read both ways.",
        "Add --exotherm up or --exotherm down.",
    )


def _clear_winner(sizes: Mapping[Direction, float]) -> Direction | None:
    winner = max(sizes, key=sizes.__getitem__)
    return winner if sizes[winner] > 2 * min(sizes.values()) else None


def _largest_heat(curves: Sequence[Curve]) -> float:
    """In J/g, leaving out the dip after a glass transition, which upside down is a peak."""
    heats = []
    for curve in curves:
        other = curve.flipped()
        steps = find_glass_transitions(other, find_exotherms(other))
        for exotherm in find_exotherms(curve):
            if not any(step.span_c[0] < exotherm.peak_c < step.span_c[1] for step in steps):
                # A peak that is cut off may be only the side of one that points the other way.
                heats.append(
                    exotherm.heat / curve.scale * (1 if exotherm.ends_on_baseline else 0.25)
                )
    return max(heats, default=0.0)


def _largest_step(curves: Sequence[Curve], sign: int) -> float:
    """In J/(g K), outside the exotherms: towards endothermic, or for sign -1 the other way."""
    steps = []
    for curve in curves:
        exotherms = [replace(e, baseline=sign * e.baseline) for e in find_exotherms(curve)]
        for glass in find_glass_transitions(curve if sign > 0 else curve.flipped(), exotherms):
            steps.append(glass.step * 60 / (curve.segment.rate_k_min or 1) / curve.scale)
    return max(steps, default=0.0)


def _from_heat_capacity(curves: Sequence[Curve]) -> Direction | None:
    """Heating a sample absorbs heat, so the signal jumps whenever the heating rate changes."""
    jumps = []
    for earlier, later in pairwise(curves):
        change_k_s = ((later.segment.rate_k_min or 0) - (earlier.segment.rate_k_min or 0)) / 60
        if not change_k_s or min(np.ptp(earlier.time_s), np.ptp(later.time_s)) < LEAST_LEG_S:
            continue
        end, start = earlier.outline.heat_flow, later.outline.heat_flow
        jump = np.median(start[: len(start) // 20 + 1]) - np.median(end[-len(end) // 20 :])
        is_clear = abs(jump) > 10 * later.outline.noise
        # A hold may begin with a cure, which would be mistaken for the jump.
        if is_clear and later.segment.kind != "isothermal":
            jumps.append(jump / change_k_s / later.scale)
    signs = {bool(jump < 0) for jump in jumps if abs(jump) > LEAST_CP_J_GK}
    return ("up" if signs.pop() else "down") if len(signs) == 1 else None
