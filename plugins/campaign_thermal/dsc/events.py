"""From the explanations of a ramp to named events, each with its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.deconvolution import Deconvolution, Explanation, deconvolve
from campaign_thermal.dsc.terms import PEAKS, Term, overlap, total


@dataclass(frozen=True)
class Event:
    """Something that happens on a ramp, at `at_c`, and the fitted `terms` that make it up.

    `evidence` and `doubt` are clauses for the user. The doubt is empty if there is none; with one,
    the event is only a candidate.
    """

    name: str  # glass transition, cure, crystallisation, melting, endotherm or decomposition
    at_c: float
    evidence: str
    doubt: str
    terms: Sequence[Term]
    heat: float = 0.0  # of a peak, roughly: J/g released
    rise_k: float = 0.0  # of a peak: from half height to the top,
    fall_k: float = 0.0  # and on to half height


def events_of(curve: Curve, window: Span | None = None) -> list[Event]:
    """A ramp's events in the order met; none for a hold, a cropped peak or a dash to a hold.

    `window` is where to look for Tg, in kelvin travelled (see `Curve.travel_k`).
    """
    if not curve.is_ramp or curve.is_cropped_peak or (curve.is_dash and not window):
        return []
    search = deconvolve(curve, window)
    events: list[Event] = []
    for own in sorted(_humps(curve, search.best), key=lambda own: -own[0].centre):
        events += _peak_event(curve, search, own, events)
    # The steps of the best explanation come first; those of any that comes close are candidates.
    for each in sorted(search.found, key=lambda each: each.cost):
        steps = (t for t in each.terms if t.kind == "step" and -t.height >= priors.LEAST_STEP_J_GK)
        for step in sorted(steps, key=lambda step: step.width):
            is_new = not any(overlap(step, event.terms[0]) for event in events)
            is_sought = not window or window[0] <= step.centre <= window[1]
            if is_new and is_sought and each.cost < search.best.cost + priors.STRONG_EVIDENCE:
                events += _step_event(curve, search, step, each)
    return sorted(events, key=lambda event: event.terms[0].centre)


def _humps(curve: Curve, explanation: Explanation) -> list[list[Term]]:
    """Peak terms, joined where no deep valley parts them; but never a cure to a decomposition."""
    groups: list[list[Term]] = []
    peaks = (term for term in explanation.terms if term.kind in PEAKS)
    for term in sorted(peaks, key=lambda term: (term.kind, term.centre)):
        last = groups[-1] if groups and groups[-1][0].kind == term.kind else [term]
        between = np.abs(total([*last, term], np.linspace(last[-1].centre, term.centre)))
        onsets_c = [curve.celsius(each.centre - 2 * each.width) for each in (last[0], term)]
        is_parted = between.min() < 0.15 * between[[0, -1]].min()
        if term in last or is_parted or onsets_c[0] <= priors.DECOMPOSITION_C < onsets_c[1]:
            groups.append([term])
        else:
            last.append(term)
    return groups


def _peak_event(
    curve: Curve, search: Deconvolution, own: Sequence[Term], later: Sequence[Event]
) -> Iterator[Event]:
    """Name a group of peak terms, unless it is only wander or the end of the start-up.

    `later` holds the events after it, since a melt that follows shows it to be crystallisation.
    """
    x = np.linspace(0, search.trace.x[-1], 2000)
    y = np.abs(total(own, x))
    top, heat = x[y.argmax()], y.sum() * x[1]
    rises, falls = x[y >= y.max() / 2][[0, -1]]  # where it passes half its height
    is_early = 3 * top <= falls or (
        y.max() < priors.MOST_BOW_J_GK and top < search.trace.steady_from
    )
    if y.max() < priors.LEAST_PEAK_J_GK or heat < priors.LEAST_PEAK_J_G or is_early:
        return
    releases, width_k = own[0].kind == "exotherm", falls - rises
    if curve.segment.kind == "cooling":
        name, why = "crystallisation" if releases else "endotherm", "on cooling"
    elif not releases and width_k < priors.WIDEST_MELT_K and heat < priors.MOST_MELTING_J_G:
        name, why = "melting", "narrow"
    elif (
        curve.celsius(top - 1.7 * (top - rises)) > priors.DECOMPOSITION_C
    ):  # where its tangent starts
        name, why = "decomposition", f"likely, as it starts above {priors.DECOMPOSITION_C:.0f} °C"
    elif not releases:
        name, why = "endotherm", "wide or large: evaporation, or slow melting"
    elif -sum(event.heat for event in later if event.name == "melting") > 0.7 * heat:
        name, why = "crystallisation", "about as much or more melts later"
    else:
        name, why = "cure", "no melting follows to match it"
    size = f"about {heat:.0f} J/g" if curve.per_mass else "heat"
    evidence = f"{'releases' if releases else 'absorbs'} {size} over {width_k:.0f} K; {why}"
    doubt = ""
    if width_k > x[-1] / 2 or 0.3 * y.max() < y[[0, -1]].max() <= y.max() < priors.MOST_BOW_J_GK:
        doubt = "the scan shows too little baseline to tell it from a bow"
    elif search.weight(own[0].kind, top, width_k) < priors.STRONG_EVIDENCE:
        doubt = "the baseline or a step explains it about as well"
    released = heat if releases else -heat
    yield Event(name, curve.celsius(top), evidence, doubt, own, released, top - rises, falls - top)


def _step_event(
    curve: Curve, search: Deconvolution, step: Term, within: Explanation
) -> Iterator[Event]:
    """The step as an event, unless it is both a runner-up and too near an end to be believed."""
    trace, is_best = search.trace, within is search.best
    height, width = -step.height, step.width
    weight = search.weight("step", step.centre, max(4, width))
    least = priors.LEAST_STEEPNESS_J_GK2 * trace.drift * width
    x = step.centre + np.arange(-3 * width, 3 * width, priors.GLITCH_K / 4)
    y = np.interp(x, curve.travel_k, curve.outline.heat_flow)  # finer than the trace
    jolt = np.abs(y[:-4] - y[4:] - np.median(y[:-4] - y[4:])).max() - 4 * curve.outline.noise
    room_k = min(step.centre - trace.steady_from, trace.steady_to - step.centre)
    jumps = (term for term in within.terms if term.kind == "jump")
    high = (term for term in within.terms if term.kind in PEAKS and abs(term.height) > 9 * height)
    near = step.centre + width * np.linspace(-3, 6)
    own = total([step, *jumps], near)
    if height < priors.SETTLING_J_GK:
        near = np.linspace(near[0], max(near[-1], step.centre + priors.SETTLING_K))
    melts = (
        t for t in within.terms if t.kind == "endotherm" and t.width < priors.WIDEST_MELT_K / 2.4
    )
    melting = total((t for t in melts if t.centre < step.centre), step.centre - width * np.ones(1))
    doubts = {
        "the baseline or a peak explains it about as well": weight < priors.STRONG_EVIDENCE
        or not is_best,
        "it is as gentle as a bend": width > priors.WIDEST_STEP_K or height < least,
        "it is as sudden as a glitch": jolt / curve.per_j_gk > np.ptp(total([step], x)) / 2,
        "little of it lasts, as of a melt": own[0] - own[-1] < min(0.4 * np.ptp(own), 0.2),
        "it may be the foot of a much higher peak": np.abs(total(high, near)).max() > 0.3 * height,
        "it may be the tail of a melt": -melting[0] > height,
        "it is too near an end of the scan": room_k < 2.5 * width,
        "it is too high for a glass transition": curve.per_mass and height > priors.MOST_STEP_J_GK,
    }
    doubt = next((text for text, applies in doubts.items() if applies), "")
    if search.window and is_best:  # the user has said that the Tg lies here
        doubt = ""
    evidence = f"a step over {4 * width:.0f} K; weight of evidence {weight:.0f}"
    if is_best or room_k > 2.5 * width:
        yield Event("glass transition", curve.celsius(step.centre), evidence, doubt, [step])
