"""A DMA run split by frequency, with the glass transition of each first heating."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from campaign.plugin import CampaignError, Message, Remedy
from campaign_thermal.dma.moduli import Moduli, ModuliOptions, no_moduli, read_moduli
from campaign_thermal.dma.trace import LEAST_POINTS
from campaign_thermal.dma.transition import NoTransition, Transition, find_transition
from campaign_thermal.run import Run, Segment
from campaign_thermal.segments import LEAST_RAMP_K, find_segments

SAME_FREQUENCY = 1.03  # instruments log the frequency they reached, not the one they were set
OFF_FREQUENCY = 1.2  # this factor moves Tg by about half a kelvin
LEAST_SWEEP_K = 20.0
MOST_FREQUENCIES = 200

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class DmaOptions:
    """What the user chose: which sweep stands for the specimen, and where to look on it."""

    segment: int | None = None
    frequency_hz: float = 1.0
    window_c: tuple[float, float] | None = None
    moduli: ModuliOptions = field(default_factory=ModuliOptions)


USUAL_OPTIONS = DmaOptions()


@dataclass(frozen=True, eq=False)
class Sweep:
    """The first heating at one frequency, with its results. The frequency is None if not stated."""

    frequency_hz: float | None
    rows: Rows  # of the run
    leg: Segment
    transition: Transition | NoTransition
    moduli: Moduli


@dataclass(frozen=True)
class DmaAnalysis:
    """One specimen's sweeps."""

    run: Run
    sweeps: list[Sweep]  # by rising frequency
    chosen: Sweep  # the one whose Tg stands for the specimen
    cautions: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        """The sentences to show beside the Tg: what was assumed, left out or is unusual."""
        notes, found = [*self.run.notes, *self.cautions], self.chosen.transition
        if self.chosen.leg.kind == "cooling":
            notes.append("This is a cooling scan; Tg on heating is usually a few kelvin higher.")
        if isinstance(found, Transition) and found.cured_on_by:
            notes.append(
                f"The storage modulus rises {found.cured_on_by:.1f}-fold after Tg: the specimen "
                "was under-cured and cured on in the instrument (or, if it can, crystallised). "
                "Tg is its first transition."
            )
        if isinstance(found, Transition) and found.is_shoulder:
            notes.append("Tg is a shoulder of tan δ, good to about 3 K: beyond it the resin flows.")
        if isinstance(found, Transition) and found.left_out:
            points = " or ".join(found.left_out)
            notes.append(f"No {points}: it would lie above the peak of tan δ, or below the scan.")
        if isinstance(found, Transition) and found.second_peak_c is not None:
            notes.append(f"tan δ has a second peak at {found.second_peak_c:.1f} °C.")
        if isinstance(found, Transition) and found.spikes:
            notes.append(f"Isolated spikes of tan δ were left out ({found.spikes}).")
        for sweep in self.sweeps:
            if isinstance(sweep.transition, NoTransition):
                notes.append(_refusal(sweep, sweep.transition))
        return notes

    def transition(self) -> Transition:
        """The specimen's glass transition. Raises CampaignError with the reason if it has none."""
        if isinstance(found := self.chosen.transition, NoTransition):
            raise CampaignError(_refusal(self.chosen, found), place=self.run.label)
        return found


def _refusal(sweep: Sweep, found: NoTransition) -> str:
    at = f" at {sweep.frequency_hz:.3g} Hz" if sweep.frequency_hz else ""
    return Message(f"No Tg{at}: ", found.reason, ".")


def analyse(run: Run, options: DmaOptions = USUAL_OPTIONS) -> DmaAnalysis:
    """Find Tg and the moduli at each frequency of a run.

    Raises CampaignError if the run is no temperature sweep. A sweep that merely shows no Tg is
    returned, with the reason as its `transition`.
    """
    segment, frequency_hz = options.segment, options.frequency_hz
    if run.temperature_c is None or run.tan_delta is None:
        raise CampaignError("A DMA run needs a temperature and tan δ.", place=run.label)
    if not 0 < frequency_hz < np.inf:
        raise CampaignError("The frequency must be above 0 Hz.", field="frequency")
    rows = np.arange(len(run.temperature_c))
    if segment is not None:
        rows = rows[run.segment_numbered(segment).rows]
    groups = _by_frequency(run, rows)
    sweeps = []
    for hz, own in groups:
        time_s = None if run.time_s is None else run.time_s[own]
        legs = _first_ramp(find_segments(time_s, run.temperature_c[own]))
        if legs:
            own = own[legs[0].start : legs[-1].stop]
            storage, loss = (m if m is None else m[own] for m in (run.storage_pa, run.loss_pa))
            found = find_transition(
                run.temperature_c[own], run.tan_delta[own], storage, loss, options.window_c
            )
            moduli = _moduli(run, found, options.moduli)
            sweeps.append(Sweep(hz, own, max(legs, key=_span_k), found, moduli))
    if not sweeps:
        low_c, high_c = run.temperature_c[rows].min(), run.temperature_c[rows].max()
        if high_c - low_c < LEAST_SWEEP_K:
            kind = "a frequency sweep" if len(groups) > 2 else "a measurement"
            reason = f"this is {kind} at about {(low_c + high_c) / 2:.0f} °C"
        else:
            reason = f"no frequency has {LEAST_POINTS} or more points on one ramp"
        raise CampaignError(f"No Tg: {reason}.", "Tg needs a temperature sweep.", run.label)
    chosen = min(sweeps, key=lambda s: abs(np.log((s.frequency_hz or 1) / frequency_hz)))
    cautions: list[str] = []
    if (
        chosen.frequency_hz
        and not 1 / OFF_FREQUENCY < chosen.frequency_hz / frequency_hz < OFF_FREQUENCY
    ):
        cautions.append(
            f"The nearest frequency to {frequency_hz:g} Hz is {chosen.frequency_hz:.3g} Hz; "
            "Tg rises by several kelvin a decade."
        )
    if segment is None and (later := _later_heating(run, chosen)):
        take = Remedy("segment", str(later.number))
        cautions.append(Message("This is the first heating. To take a later one, ", take, "."))
    return DmaAnalysis(run, sweeps, chosen, cautions)


def _moduli(run: Run, found: Transition | NoTransition, options: ModuliOptions) -> Moduli:
    if isinstance(found, NoTransition):
        return no_moduli("the sweep has no Tg")
    if found.log_storage is None:
        return no_moduli("the file has no storage modulus")
    if not run.modulus_unit_known:
        return no_moduli(
            Message("the file names no unit for them; ", Remedy("unit", example="storage=MPa"))
        )
    kind = options.kind or run.modulus_kind or "tensile"  # as in most DMA
    return read_moduli(found, found.log_storage, replace(options, kind=kind))


def _later_heating(run: Run, sweep: Sweep) -> Segment | None:
    """The next heating after this sweep at the same frequency, if there is one."""

    def is_heating_at_frequency(leg: Segment) -> bool:
        hz = None if run.frequency_hz is None else run.frequency_hz[leg.rows]
        has_frequency = hz is None or np.isclose(hz, sweep.frequency_hz or 0, rtol=0.03).sum() > 2
        return leg.kind == "heating" and _span_k(leg) >= LEAST_SWEEP_K and bool(has_frequency)

    later = (leg for leg in run.segments if leg.start >= sweep.rows[-1])
    return next(filter(is_heating_at_frequency, later), None)


def _by_frequency(run: Run, rows: Rows) -> list[tuple[float | None, Rows]]:
    """Each frequency in Hz with its rows, lowest first. It is None if the file states none."""
    if run.frequency_hz is None or not (run.frequency_hz[rows] > 0).any():
        return [(None, rows)]
    rows = rows[run.frequency_hz[rows] > 0]
    rows = rows[np.argsort(run.frequency_hz[rows], kind="stable")]
    hz = run.frequency_hz[rows]
    groups = np.split(rows, 1 + np.flatnonzero(hz[1:] > SAME_FREQUENCY * hz[:-1]))
    if len(groups) > MOST_FREQUENCIES:
        raise CampaignError(
            f"The run is over the limit of {MOST_FREQUENCIES} frequencies.", place=run.label
        )
    return [(float(f"{np.median(run.frequency_hz[own]):.4g}"), np.sort(own)) for own in groups]


def _span_k(leg: Segment) -> float:
    return abs(leg.end_c - leg.start_c)


def _first_ramp(legs: tuple[Segment, ...]) -> list[Segment]:
    """The first heating, through any holds on the way; if there is none, the first cooling."""
    ramps: list[list[Segment]] = []
    for leg in (leg for leg in legs if leg.kind != "isothermal"):
        last = ramps[-1][-1] if ramps else None
        sign = 1 if leg.kind == "heating" else -1
        if last and last.kind == leg.kind and sign * (leg.start_c - last.end_c) > -LEAST_RAMP_K:
            ramps[-1].append(leg)
        else:
            ramps.append([leg])
    ramps = [
        ramp
        for ramp in ramps
        if sum(map(_span_k, ramp)) >= LEAST_SWEEP_K
        and ramp[-1].stop - ramp[0].start >= LEAST_POINTS
    ]
    return min(ramps, key=lambda ramp: ramp[0].kind != "heating", default=[])
