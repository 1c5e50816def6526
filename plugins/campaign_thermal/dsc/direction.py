"""Which way exotherms point in a file that does not say, judged from its curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import Exotherm, find_exotherms
from campaign_thermal.dsc.glass import MOST_AGEING_J_G, GlassTransition, find_glass_transitions
from campaign_thermal.run import Direction

LEAST_CP_J_GK = 0.2
LEAST_CURE_J_G = 8.0  # more than the dip that ageing adds to a glass transition
LEAST_LEG_S = 45.0
LARGEST_GAP_K = 15.0  # between legs; beyond it, something was not recorded


@dataclass(frozen=True)
class _Features:
    """What each leg would hold, were it exotherm up."""

    legs: Sequence[tuple[Curve, list[Exotherm], list[GlassTransition]]]

    @classmethod
    def of(cls, curves: Sequence[Curve]) -> "_Features":
        found = [(curve, find_exotherms(curve)) for curve in curves]
        return cls([(curve, own, find_glass_transitions(curve, own)) for curve, own in found])

    @property
    def step_j_gk(self) -> float:
        steps = [
            glass.step * 60 / (curve.segment.rate_k_min or 1) / curve.scale
            for curve, _, steps in self.legs
            for glass in steps
        ]
        return max(steps, default=0.0)

    @property
    def heat_j_g(self) -> float:
        return max((own[0].heat / curve.scale for curve, own, _ in self.legs if own), default=0.0)

    @property
    def is_partly_cured(self) -> bool:
        """Whether a step is followed by a whole exotherm."""
        return any(
            glass.midpoint_c < exotherm.peak_c and exotherm.is_complete
            for curve, own, steps in self.legs
            for glass in steps
            for exotherm in own
            if exotherm.heat >= LEAST_CURE_J_G * curve.scale
        )

    def heat_beside(self, upside_down: "_Features") -> float:
        """The largest exotherm in J/g that is not, upside down, the dip after a glass step."""
        heats = [
            # A peak that is cut off may be only the side of one that points the other way.
            exotherm.heat / curve.scale * (1 if exotherm.ends_on_baseline else 0.25)
            for (curve, own, _), (_, _, steps) in zip(self.legs, upside_down.legs, strict=True)
            for exotherm in own
            if exotherm.heat > 2 * MOST_AGEING_J_G * curve.scale
            or not any(step.span_c[0] < exotherm.peak_c < step.span_c[1] for step in steps)
        ]
        return max(heats, default=0.0)


def infer_direction(curves: Sequence[Curve]) -> tuple[Direction, str] | None:
    """The direction and the evidence for it, from curves in the file's own sign.

    None if the curves have no feature that depends on it; an error if the evidence conflicts.
    """
    usable = [curve for curve in curves if curve.is_analysable]
    if direction := _from_heat_capacity(usable):
        return direction, "the signal shifts the other way when heating starts or speeds up"
    warm = [curve for curve in usable if curve.segment.kind != "cooling"]
    up, down = _Features.of(warm), _Features.of([curve.flipped() for curve in warm])
    if up.is_partly_cured != down.is_partly_cured:
        reading: Direction = "up" if up.is_partly_cured else "down"
        # Upside down, a full cure can pass for a step with a small peak beside it.
        own, other = (up, down) if reading == "up" else (down, up)
        if other.heat_j_g < 3 * own.heat_j_g:
            return reading, "it then shows a glass transition followed by a cure"
    heats: dict[Direction, float] = {"up": up.heat_beside(down), "down": down.heat_beside(up)}
    steps: dict[Direction, float] = {"up": up.step_j_gk, "down": down.step_j_gk}
    by_peak, by_step = _clear_winner(heats), _clear_winner(steps)
    if max(heats.values()) >= LEAST_CURE_J_G:
        # A clear step that would release heat shows that the peak is melting, or evaporation.
        disagrees = by_step not in (None, by_peak) and max(steps.values()) > LEAST_CP_J_GK / 2
        if by_peak and not disagrees:
            return by_peak, "the largest peak is taken to be the cure"
    elif by_step:
        return by_step, "the step is taken to be a glass transition, which absorbs heat"
    elif not any(steps.values()):
        return (by_peak, "the only peak is taken to be the cure") if by_peak else None
    raise CampaignError(
        "The file does not say which way exotherms point, and the curve could be read both ways.",
        "Add --exotherm up or --exotherm down.",
    )


def _clear_winner(sizes: Mapping[Direction, float]) -> Direction | None:
    winner = max(sizes, key=sizes.__getitem__)
    return winner if sizes[winner] > 2 * min(sizes.values()) else None


def _from_heat_capacity(curves: Sequence[Curve]) -> Direction | None:
    """Heating a sample absorbs heat, so the signal jumps whenever the heating rate changes."""
    jumps = []
    for earlier, later in pairwise(curves):
        change_k_s = ((later.segment.rate_k_min or 0) - (earlier.segment.rate_k_min or 0)) / 60
        if not change_k_s or min(np.ptp(earlier.time_s), np.ptp(later.time_s)) < LEAST_LEG_S:
            continue
        if abs(later.temperature_c[0] - earlier.temperature_c[-1]) > LARGEST_GAP_K:
            continue
        end, start = earlier.outline.heat_flow, later.outline.heat_flow
        jump = np.median(start[: len(start) // 20 + 1]) - np.median(end[-len(end) // 20 :])
        is_clear = abs(jump) > 10 * later.outline.noise
        # A hold may begin with a cure, which would be mistaken for the jump.
        if is_clear and later.segment.kind != "isothermal":
            jumps.append(jump / change_k_s / later.scale)
    signs = {bool(jump < 0) for jump in jumps if abs(jump) > LEAST_CP_J_GK}
    return ("up" if signs.pop() else "down") if len(signs) == 1 else None
