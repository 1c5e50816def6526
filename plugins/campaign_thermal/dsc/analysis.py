"""Everything found in a DSC run, and which leg gives each result."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from campaign.plugin import CampaignError, Message, Remedy
from campaign_thermal.dsc.cure import exotherms_by_leg
from campaign_thermal.dsc.curve import Span
from campaign_thermal.dsc.leg import LIMITS, LegAnalysis
from campaign_thermal.dsc.prepare import ASK_FOR_MASS, curves_of, reversing_curves
from campaign_thermal.run import Run
from campaign_thermal.settings import BaselineKind, Direction

ASK_TO_PLOT = Message("To look at it, ", Remedy("plot", example="FILE", command="analyze dsc"), ".")
LEAST_GAP_K = 15.0  # temperatures nearer than this count as one point of the programme


@dataclass(frozen=True)
class DscAnalysis:
    """What each leg of a run shows.

    `direction` is the way exotherms point in the file; None if it does not say and nothing depends
    on it.
    """

    run: Run
    direction: Direction | None
    legs: Sequence[LegAnalysis]
    reversing: Sequence[LegAnalysis]  # the same legs in the reversing signal of a modulated run
    reading_notes: Sequence[str]

    @property
    def glass_legs(self) -> dict[str, LegAnalysis]:
        """The leg that gives Tg, for each method that finds one. The preferred method is first."""
        heatings = [leg for leg in self.legs if leg.curve.segment.kind == "heating"]
        reheatings = [
            later
            for earlier, later in pairwise(heatings)
            if earlier.curve.segment.end_c - later.curve.segment.start_c > LEAST_GAP_K
        ]
        choices = {
            "dsc_midpoint": [leg for leg in heatings if _is_first_heating(leg, heatings)],
            "dsc_reversing": self.reversing,
            "dsc_second_heating": reheatings[:1],
            "dsc_cooling": [leg for leg in self.legs if leg.curve.segment.kind == "cooling"],
        }
        found = {name: [leg for leg in legs if leg.glass] for name, legs in choices.items()}
        return {name: legs[0] for name, legs in found.items() if legs}

    @property
    def glass_leg(self) -> LegAnalysis | None:
        """The leg that gives the run's Tg by the preferred method; None if no leg has one."""
        return next(iter(self.glass_legs.values()), None)

    @property
    def cure_leg(self) -> LegAnalysis | None:
        """The leg with the largest cure exotherm; None if no leg has one."""
        curing = (leg for leg in self.legs if leg.exotherms)
        return max(curing, key=lambda leg: leg.exotherms[0].heat, default=None)

    @property
    def per_mass(self) -> bool:
        """Whether heat flow is in W/g and heat in J/g. If not, they are in mW and mJ."""
        return self.legs[0].curve.per_mass

    @property
    def notes(self) -> list[str]:
        """The sentences to show beside the results: assumptions, doubts and their remedies."""
        notes = [*self.reading_notes, *(note for leg in self.legs for note in leg.notes)]
        if (method := next(iter(self.glass_legs), "dsc_midpoint")) != "dsc_midpoint":
            notes.append(f"No first heating gives a Tg, so it is given by the method {method}.")
        if not self.per_mass and (self.glass_leg or self.cure_leg):
            notes.append("Δcp and enthalpy need the sample mass. " + ASK_FOR_MASS)
        return notes

    def notes_settled_by(self, option: str) -> list[Message]:
        """The legs' notes whose remedy is this option, such as 'window'."""
        notes = (note for leg in self.legs for note in leg.notes)
        return [note for note in notes if any(each.field == option for each in note.remedies)]

    def enthalpy_j_g(self) -> float:
        """The whole heat of the largest exotherm. Raises CampaignError if it is not known."""
        if not (leg := self.cure_leg):
            hint = Message.joined([*self.notes_settled_by("limits")[:2], ASK_TO_PLOT])
            raise CampaignError("No cure exotherm was found.", hint, self.run.label)
        unknown = f"The exotherm peaks at {leg.exotherms[0].peak_c:.1f} °C, but its enthalpy"
        if not self.per_mass:
            raise CampaignError(
                f"{unknown} needs the sample mass.", ASK_FOR_MASS, self.run.label, "mass"
            )
        if doubts := leg.heat_doubts():
            hint = Message("Measure again, or to say which part is cure, ", LIMITS, ".")
            raise CampaignError(f"{unknown} is unknown: {doubts[0]}.", hint, self.run.label)
        return leg.exotherms[0].heat


def _is_first_heating(leg: LegAnalysis, heatings: list[LegAnalysis]) -> bool:
    """Whether this heating shows a Tg that no earlier heating could have shown.

    An earlier one, such as a dash up to a hold, does not count if it missed that Tg and stopped
    short.
    """
    tg, top_c = leg.glass, leg.curve.segment.end_c - LEAST_GAP_K
    return tg is not None and not any(
        each.curve.covers((tg.onset_c or tg.midpoint_c, tg.end_c or tg.midpoint_c))
        or each.curve.segment.end_c > top_c
        for each in heatings[: heatings.index(leg)]
    )


def analyse(
    run: Run,
    segment: int | None = None,
    baseline: BaselineKind = "conversion",
    limits: Span | None = None,
    blank: Run | None = None,
    window_c: Span | None = None,
) -> DscAnalysis:
    """Find the glass transitions, exotherms and other events of every leg, or only of `segment`.

    Args:
        run: A DSC run.
        segment: The number of the one leg to analyse, from 1.
        baseline: Under an exotherm: weighted by 'conversion', or 'straight'.
        limits: Where the cure is integrated: °C on a ramp, minutes into a hold.
        blank: A run of the same programme, to subtract first.
        window_c: Where to look for Tg, in °C.

    Raises:
        CampaignError: If the run is too short, an option does not fit it, or it reads both ways up.
    """
    curves, direction, notes = curves_of(run, blank)
    found = dict(exotherms_by_leg(run, curves, segment, baseline, limits))
    legs = [
        LegAnalysis.of(curve, exotherms, window_c, [*found]) for curve, exotherms in found.items()
    ]
    reversing = [
        LegAnalysis.of(each, [], window_c) for each in reversing_curves(run, found, direction)
    ]
    return DscAnalysis(run, direction, legs, reversing, notes)
