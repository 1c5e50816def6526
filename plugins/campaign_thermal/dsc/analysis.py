"""Everything found in a DSC run, leg by leg."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.baseline import BaselineKind
from campaign_thermal.dsc.cure import exotherms_by_leg
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import TALLER_THAN_BOW_J_GK, Exotherm
from campaign_thermal.dsc.glass import GlassTransition, find_glass_transitions
from campaign_thermal.dsc.prepare import curves_of
from campaign_thermal.run import Direction, Run
from campaign_thermal.shapes import Line

ASK_FOR_MASS = "Give it in mg, as in --mass 10.2."
SPAN_THE_CURE = "Say which part is cure, as in --limits 60..220."
RIVAL_SHARE = 0.1


@dataclass(frozen=True)
class Leg:
    curve: Curve
    exotherms: Sequence[Exotherm]  # each the largest first
    steps: Sequence[GlassTransition]

    @property
    def exotherm(self) -> Exotherm | None:
        return next(iter(self.exotherms), None)

    @property
    def glass(self) -> GlassTransition | None:
        return next(iter(self.steps), None)

    @property
    def has_rival_exotherms(self) -> bool:
        """Whether a second peak is too large to ignore. It may be more cure, or decomposition."""
        return any(
            other.heat > RIVAL_SHARE * self.exotherms[0].heat for other in self.exotherms[1:]
        )

    @property
    def ends_rising(self) -> bool:
        """Whether a heating with no peak stops on what may be the foot of one."""
        if self.exotherm or self.curve.segment.kind != "heating" or not self.curve.is_analysable:
            return False
        x, y = self.curve.outline.temperature_c, self.curve.outline.heat_flow
        line = self.glass.after if self.glass else Line.fit(x[: len(x) // 2], y[: len(x) // 2])
        rise = np.median((y - line.over(x))[-len(x) // 30 :])
        bow = TALLER_THAN_BOW_J_GK * self.curve.per_j_gk
        return bool(rise > (self.glass.step / 2 if self.glass else bow))

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.ends_rising:
            notes.append("the signal is still rising at the end, so the scan may be cut short")
        if self.exotherm and not self.exotherm.starts_on_baseline:
            notes.append("the reaction was under way at the start, so heat may be missing")
        if self.exotherm and not self.exotherm.ends_on_baseline:
            notes.append(
                "the exotherm is not over at the end (the run or the file is cut short), "
                "so heat is missing"
            )
        if self.has_rival_exotherms:
            notes.append("there is another exotherm; if it is also cure, span both with --limits")
        notes += [f"another step lies at {other.midpoint_c:.1f} °C" for other in self.steps[1:]]
        return [f"Segment {self.curve.segment.number}: {note}." for note in notes]


@dataclass(frozen=True)
class DscAnalysis:
    run: Run
    direction: Direction | None
    legs: Sequence[Leg]
    reading_notes: Sequence[str]

    @property
    def glass_leg(self) -> Leg | None:
        """The first heating that shows a Tg: later ones show the sample after more cure."""
        return next((leg for leg in self.legs if leg.glass), None)

    @property
    def cure_leg(self) -> Leg | None:
        curing = [(leg.exotherm.heat, leg) for leg in self.legs if leg.exotherm]
        return max(curing, key=lambda pair: pair[0])[1] if curing else None

    @property
    def per_mass(self) -> bool:
        return self.legs[0].curve.per_mass

    @property
    def notes(self) -> list[str]:
        notes = [*self.reading_notes, *(note for leg in self.legs for note in leg.notes)]
        if not self.per_mass and (self.glass_leg or self.cure_leg):
            notes.append(f"Δcp and enthalpy need the sample mass. {ASK_FOR_MASS}")
        return notes

    def enthalpy_j_g(self) -> float:
        """The whole heat of the largest exotherm, or the error that says why it is unknown."""
        exotherm = self.cure_leg.exotherm if self.cure_leg else None
        if exotherm is None:
            raise CampaignError(
                "No cure exotherm was found.",
                "Look at it with `campaign analyze dsc --plot FILE`; --limits may help.",
                self.run.label,
            )
        if not self.per_mass:
            raise CampaignError(
                f"The exotherm peaks at {exotherm.peak_c:.1f} °C, but its enthalpy needs the "
                "sample mass, which the file does not state.",
                ASK_FOR_MASS,
                self.run.label,
            )
        if not exotherm.is_complete:
            raise CampaignError(
                "The run holds only part of the exotherm, so its enthalpy would be too low.",
                "Measure the whole peak, or accept a part of it with --limits.",
                self.run.label,
            )
        if self.cure_leg and self.cure_leg.has_rival_exotherms:
            peaks = " and ".join(f"{each.peak_c:.0f}" for each in self.cure_leg.exotherms)
            raise CampaignError(
                f"The run has separate exotherms, at {peaks} °C.", SPAN_THE_CURE, self.run.label
            )
        return exotherm.heat


def analyse(
    run: Run,
    segment: int | None = None,
    baseline: BaselineKind = "conversion",
    limits: tuple[float, float] | None = None,
    blank: Run | None = None,
) -> DscAnalysis:
    curves, direction, notes = curves_of(run, blank)
    legs = [
        Leg(curve, exotherms, find_glass_transitions(curve, exotherms))
        for curve, exotherms in exotherms_by_leg(run, curves, segment, baseline, limits)
    ]
    return DscAnalysis(run, direction, legs, notes)
