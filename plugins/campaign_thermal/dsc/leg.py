"""What one leg of a DSC run shows, and what stands in the way of a value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign.plugin import Message, Remedy
from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.events import Event, events_of
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.glass import GlassTransition, glass_transition
from campaign_thermal.dsc.terms import total
from campaign_thermal.read_options import around
from campaign_thermal.shapes import Line, smooth

LIMITS = Remedy("limits", example="LOW..HIGH")
RIVAL_SHARE, MOST_ERROR = 0.1, 0.03  # of the largest exotherm's heat
SELF_HEATED_K = 3.0
RISING_J_GK = 0.15  # over the last 30 K


@dataclass(frozen=True, eq=False)
class LegAnalysis:
    """One leg's results.

    `exotherms`, the largest first, and `steps` are beyond doubt. `events` also holds the
    candidates.
    """

    curve: Curve
    exotherms: Sequence[Exotherm]
    steps: Sequence[GlassTransition]
    events: Sequence[Event]

    @classmethod
    def of(
        cls,
        curve: Curve,
        exotherms: Sequence[Exotherm],
        window_c: Span | None,
        others: Sequence[Curve] = (),
    ) -> "LegAnalysis":
        """The leg of a curve with these exotherms, beside the `others` of its run.

        Steps are sought in `window_c`, if given.
        """
        window = None
        if window_c and curve.is_ramp:
            low, high = np.interp(curve.times_at(window_c), curve.outline.time_s, curve.travel_k)
            window = (low, high)
        events: list[Event] = []
        steps: list[GlassTransition] = []
        for event in events_of(curve, window):
            doubt = event.doubt
            if event.name == "glass transition" and not doubt:
                step = glass_transition(curve, event.terms[0], window)
                if not window:  # else the user has said that the Tg lies here
                    if (
                        step.contradiction
                        and step.overshoot_j_g > 2 * priors.ENTHALPY_RELAXATION_J_G
                    ):
                        doubt = f"{step.contradiction}, like a melt's"
                    # An earlier dip may be ageing, so it counts only once this leg has a Tg.
                    judges = (c for c in others if steps or c.segment.start > curve.segment.start)
                    if any(_melts_near(other, event.at_c) for other in judges):
                        doubt = "another heating melts there"
                if not doubt:
                    steps.append(step)
            events.append(replace(event, doubt=doubt))
        return cls(curve, exotherms, steps, events)

    @property
    def exotherm(self) -> Exotherm | None:
        """The exotherm with most heat; None if there is none."""
        return next(iter(self.exotherms), None)

    @property
    def glass(self) -> GlassTransition | None:
        """The leg's Tg: its first step that is at least half as high as the highest, or None.

        A smaller one before it is likelier a toughener's.
        """
        least = max((each.step for each in self.steps), default=0) / 2
        return next((each for each in self.steps if each.step >= least), None)

    def heat_doubts(self, tolerance: float = 0.0, alone: bool = False) -> list[str]:
        """The reasons, as clauses, why the heat of cure is not known; empty if it is.

        An error up to `tolerance`, in the unit of the heat, does not count. Nor do other exotherms,
        if the largest is wanted `alone`.
        """
        if not (main := self.exotherm):
            cures = (event for event in self.events if event.name == "cure")
            doubts = [f"the exotherm at {e.at_c:.0f} °C is in doubt: {e.doubt}" for e in cures]
            return doubts + list(self._unseen_heat(tolerance or np.inf))
        rivals = [f"{e.peak_c:.0f}" for e in self.exotherms if e.heat > RIVAL_SHARE * main.heat]
        is_uneven = main.heat_error > max(tolerance, MOST_ERROR * main.heat)
        has_rivals = len(rivals) > 1 and not alone
        reasons = {
            "the reaction was under way at the start": not main.starts_on_baseline,
            "the exotherm is not over at the end: the run is cut short": not main.ends_on_baseline,
            "the baseline is too uneven for so small an exotherm": is_uneven,
            f"there are separate exotherms, at {' and '.join(rivals)} °C": has_rivals,
        }
        return [reason for reason, applies in reasons.items() if applies]

    def _unseen_heat(self, tolerance: float) -> Iterator[str]:
        """Signs of a cure in the baseline of a heating that has no peak."""
        if not self.curve.is_ramp or self.curve.is_dash or self.curve.segment.kind != "heating":
            return
        trace, terms = deconvolve(self.curve).trace, deconvolve(self.curve).best.terms
        x = trace.x - trace.x[-1]
        y = trace.y - total((t for t in terms if t.kind not in ("exotherm", "bend")), trace.x)
        before = (x < max(-30, x[0] / 2)) & (x > min(-80, 4 * x[-2]))
        rise = np.median(y[-3:]) - Line.fit(x[before], y[before]).at(0)
        if rise > RISING_J_GK and self.curve.segment.end_c < priors.DECOMPOSITION_C:
            yield "the signal is still rising at the end, so the scan may be cut short"
        softens = min((term.centre for term in terms if term.kind == "step"), default=0)
        y = smooth(y, 3)[trace.x >= softens]
        # A hump just past Tg is followed by a hollow, which would cancel it under a single chord.
        chords = (np.linspace(y[0], y[end - 1], end) for end in range(2, len(y) + 1))
        bulge = max(((y[: len(each)] - each).sum() for each in chords), default=0) * trace.cell_k
        if bulge > tolerance:
            yield f"the baseline bulges by {bulge:.0f} J/g, as a faint cure would make it"

    @property
    def self_heating_k(self) -> float:
        """How far the main exotherm of a ramp drove the sample ahead of its programme."""
        if not self.exotherm or not self.curve.is_ramp:
            return 0.0
        rows, rate_k_s = self.exotherm.rows, (self.curve.segment.rate_k_min or 0) / 60
        ahead = self.curve.temperature_c[rows] - rate_k_s * self.curve.time_s[rows]
        ahead = ahead - np.linspace(ahead[0], ahead[-1], len(ahead))
        return float(np.interp(self.exotherm.peak_s, self.curve.time_s[rows], ahead))

    @property
    def notes(self) -> list[Message]:
        """A sentence for each doubt and each candidate, with the option that settles it."""
        notes = [
            Message(f"{doubt}. To take a range as it is, ", LIMITS) for doubt in self.heat_doubts()
        ]
        if (ahead_k := self.self_heating_k) > SELF_HEATED_K:
            notes.append(
                Message(
                    f"the sample heated itself {ahead_k:.0f} K above the programme, which ",
                    "distorts the peak's temperatures. Use less of it, or a slower ramp",
                )
            )
        if self.glass and self.glass.contradiction:
            notes.append(Message(f"Tg has only a midpoint, as {self.glass.contradiction}"))
        for event in self.events:
            at = f"at {event.at_c:.0f} °C"
            window = around(event.at_c, 15)
            if event.name == "glass transition" and not self.glass:
                notes.append(Message(f"no Tg {at}, as {event.doubt}. If it is one, ", window))
            elif event.heat > 0 and event.name != "cure" and self.curve.segment.kind == "heating":
                notes.append(
                    Message(f"the exotherm {at} looks like {event.name}; if not, ", LIMITS)
                )
        notes += [
            Message(
                f"another step lies at {step.midpoint_c:.1f} °C. To take it, ",
                around(step.midpoint_c, 15),
            )
            for step in self.steps
            if step is not self.glass
        ]
        return [Message(f"Segment {self.curve.segment.number}: ", note, ".") for note in notes]


def _melts_near(curve: Curve, at_c: float) -> bool:
    """Whether a leg shows a melt at about this temperature, and no step."""
    events = (event for event in events_of(curve) if not event.doubt)
    near = {
        event.name
        for event in events
        if abs(event.at_c - at_c) < priors.MELT_SHIFT_K + event.rise_k
    }
    return "melting" in near and "glass transition" not in near
