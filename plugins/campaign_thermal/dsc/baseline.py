"""The heat flow that a ramp would have shown had the sample not reacted."""

from collections.abc import Sequence

import numpy as np

from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.deconvolution import deconvolve
from campaign_thermal.dsc.events import events_of
from campaign_thermal.dsc.terms import Term, total
from campaign_thermal.dsc.trace import Thermogram
from campaign_thermal.run import Floats
from campaign_thermal.shapes import first, smooth

HIDDEN = 0.1  # how far off the height of a step may be, where a peak hides its end
DIP_SHARE = 0.2  # of a doubtful fall: how far above its valley the baseline is put
TAIL = 0.003  # of its height: what a peak may still add, unfitted, just beyond its limits
NOTABLE, HUMP_FOOT = 0.05, 0.1  # a hump with this share of the heat ends at this of its height
FOOT, FLAT_J_GK2 = 0.02, 1e-3  # a peak ends below this share of its height, and this slope


def under_peak(curve: Curve, own: Sequence[Term]) -> tuple[Floats, bool, slice]:
    """The baseline under the peak that the terms `own` make up, and where that peak lies.

    Returns the baseline at each point of the ramp's trace in J/(g K), whether it is uneven, and the
    slice of points that the peak spans.
    """
    trace, terms = deconvolve(curve).trace, deconvolve(curve).best.terms
    x, peak = trace.x, total(own, trace.x)
    # A wide hump beside a sharp peak is low, yet may hold much of the heat: it has its own foot.
    parts = (total([term], x) for term in own)
    heights = [part.max() for part in parts if part.sum() >= NOTABLE * peak.sum()]
    foot = min([FOOT * peak.max(), *(HUMP_FOOT * height for height in heights)])
    start, end = np.flatnonzero(peak >= foot)[[0, -1]]
    risen = first(peak >= 0.25 * peak.max(), 0)
    # A step or a dip under the peak only mends its shape, and so counts towards its heat.
    under = [t for t in terms if t.kind in ("step", "endotherm") and x[risen] < t.centre < x[end]]
    beside = [term for term in terms if term not in (*own, *under) and term.kind != "bend"]
    others = total(beside, x)
    slope = np.gradient(smooth(trace.y - others - trace.baseline(terms), 1), x)
    start -= first(slope[start::-1] < FLAT_J_GK2, start)
    end += first(slope[end:] > -FLAT_J_GK2, len(x) - 1 - end)
    # A bend that comes after the peak, as where decomposition begins, is not bridged.
    others += total((t for t in terms if t.kind == "bend" and t.centre - 2 * t.width > x[end]), x)
    steps = [t for t in beside if t.kind == "step" and t.centre <= x[risen]]
    step = max(steps, key=lambda step: step.centre, default=None)
    hidden, lift = None, np.zeros_like(x)
    if step and step.centre + 5 * step.width > x[start]:
        start, hidden = int(np.searchsorted(x, step.centre)), HIDDEN * total([step], x)
        # Where the fall may be a dip and not a step, start between the two baselines.
        if not any(step in event.terms and not event.doubt for event in events_of(curve)):
            start, hidden = start + int(trace.y[start : risen + 1].argmin()), None
            others += total([step, *own], np.minimum(x, x[start])) - total([step], x)
            lift = -DIP_SHARE * step.height * np.interp(x, x[[start, end]], [1, 0], left=0)
    inside = slice(start + 1, max(end, 1))
    baseline, is_uneven = bridge(trace, others, peak, inside, hidden)
    return baseline + lift, is_uneven, inside


def bridge(
    trace: Thermogram, others: Floats, peak: Floats, inside: slice, hidden: Floats | None
) -> tuple[Floats, bool]:
    """The baseline at `trace.x` in J/(g K), carried across the points `inside`; and if it is
    uneven.

    `others` is the sum of the terms beside the peak, and `peak` that of its own, both at `trace.x`.
    The baseline is `others`, plus the kriging estimate of a line, a bow and wander, plus a shift in
    heat capacity.

    The shift follows conversion, which depends on the baseline in turn, so the two are iterated.
    Where the peak hides the end of a step, the shift has the shape of `hidden` instead. The points
    outside decide, by their likelihood, how stiff the baseline is and whether they still hold the
    peak's tails.
    """
    x, known = trace.x, np.ones(len(trace.x), dtype=bool)
    known[inside] = False
    low, high = np.minimum.outer(x, x), np.maximum.outer(x, x)
    rough = priors.BOW_J_GK2**2 * low**2 * (3 * high - low) / 6 + (1.5 * trace.wander) ** 2 * low
    shift = np.zeros_like(x) if hidden is None else hidden
    known[: inside.start] &= shift[: inside.start] >= 0.02 * shift.min()  # nor a step's own flank
    rest = (trace.y - others - peak)[known]
    scatter = trace.noise**2 * np.eye(len(rest)) + np.outer(peak[known], peak[known])
    width_k = trace.cell_k * max(1, inside.stop - inside.start)
    for side in (x[inside.start - 1] - x[known], x[known] - x[inside.stop]):
        tail = TAIL * peak.max() * np.exp(-8 * np.abs(side) / width_k) * (side >= 0)
        scatter += np.outer(tail, tail)
    for _ in range(4 if hidden is None else 1):
        options = []
        for share in (1, 1e-3):  # of the roughness: an uneven baseline, and an even one
            prior = (1 + 1e-3 * np.outer(x, x) + share * rough + np.outer(shift, shift))[:, known]
            weights = np.linalg.solve(prior[known] + scatter, rest - rest.mean())
            cost = weights @ (rest - rest.mean()) + np.linalg.slogdet(prior[known] + scatter)[1]
            options.append((cost, others + rest.mean() + prior @ weights, share == 1))
        _, baseline, is_uneven = min(options, key=lambda option: option[0])
        released = np.where(known, 0, np.maximum(trace.y - baseline, 0))
        shift = (
            priors.CURE_CP_SHIFT_J_GK
            * (np.cumsum(released) - released / 2)
            / max(released.sum(), 1e-12)
        )
    return baseline, is_uneven
