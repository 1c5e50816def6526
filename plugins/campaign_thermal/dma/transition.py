"""The glass transition of one temperature sweep at one frequency."""

from dataclasses import dataclass

import numpy as np

from campaign.plugin import Message
from campaign_thermal.coherence import SOFTENING, out_of_order
from campaign_thermal.dma.flow import LIQUID, flows_at, shoulder_before
from campaign_thermal.dma.storage import inflection_c, softening, stiffening, tangents
from campaign_thermal.dma.trace import LEAST_POINTS, Trace, rows_around
from campaign_thermal.read_options import around
from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, Peak, noise_of, smooth

# Relaxations below Tg are low and wide. A composite's Tg may be as low, but it is narrow.
LOW_TAN_DELTA = 0.1
WIDE_K = 45.0
NARROWEST_K = 4.0  # at half height; no polymer relaxes in less
LEAST_SOFTENING = 1.1  # storage modulus before a peak over that after it
MAJOR_SOFTENING = 5.0  # no relaxation below Tg softens a polymer so much
# Between two peaks the modulus should only fall. A rubbery plateau drifts, so it needs more.
STIFFENING_BETWEEN_PEAKS = 1.1
STIFFENING_OF_RUBBER = 1.5
DISTINCT_SHARE = 0.15  # of its height: a peak with less prominence is a ripple on another's flank
RIVAL_SHARE = 0.5  # of the highest peak's height
SECOND_PEAK_SHARE = 0.1


@dataclass(frozen=True)
class Transition:
    """A sweep's glass transition, by the peaks of tan δ and of E″ and by the fall of E′.

    `tan_delta` is the height of the peak. A value is None where the file lacks the modulus that it
    needs, or the curve does not show it.
    """

    tan_delta_c: float
    tan_delta: float
    loss_peak_c: float | None
    onset_c: float | None
    inflection_c: float | None
    tangents: tuple[Line, Line] | None  # log10 storage modulus against °C: glassy, steepest
    second_peak_c: float | None
    spikes: int  # points left out
    cured_on_by: float | None  # the factor by which cure in the instrument raised the modulus
    softens_again: bool  # in a later transition, so what follows this one is no rubber
    log_storage: Trace | None
    is_shoulder: bool  # of a higher tan δ, in flow
    left_out: tuple[str, ...]  # points that contradicted the others


@dataclass(frozen=True)
class NoTransition:
    """Why a sweep gives no Tg, as a clause to follow "No Tg:"."""

    reason: str


def find_transition(
    temperature_c: Floats,
    tan_delta: Floats,
    storage: Floats | None,
    loss: Floats | None,
    window_c: tuple[float, float] | None = None,
) -> Transition | NoTransition:
    """The first peak of tan δ at which the specimen leaves the glass, or why there is none.

    Where the storage modulus singles out no peak, it is the highest, unless an earlier one rivals
    it. The arrays have shape (rows,), in any order, and the moduli may have any unit. Only peaks
    inside `window_c` can be Tg. Where the highest tan δ lies in flow, a shoulder below it is Tg.
    """
    order = np.argsort(temperature_c, kind="stable")
    temperature_c, tan_delta = temperature_c[order], tan_delta[order]
    damping = Trace.of(temperature_c, tan_delta)
    if damping is None:
        return NoTransition(f"the sweep has fewer than {LEAST_POINTS} usable points")
    log_storage = None
    if storage is not None:
        positive = np.where(storage > 0, storage, np.nan)
        log_storage = Trace.of(temperature_c, np.log10(positive)[order])
    peaks = damping.peaks()
    reasons = {peak: _spike_reason(damping, peak, temperature_c, tan_delta) for peak in peaks}
    spiky = {peak: reason for peak, reason in reasons.items() if reason}
    possible = [peak for peak in peaks if _could_be_tg(damping, peak, log_storage)]
    possible.sort(key=lambda peak: -damping.y[peak.top])
    clean = [peak for peak in possible if peak not in spiky]
    low_c, high_c = window_c or (-np.inf, np.inf)
    possible = [peak for peak in possible if low_c <= damping.x[peak.top] <= high_c]
    candidates = _highest_and_earlier(damping, [peak for peak in possible if peak in clean])
    decisive = next(
        (p for p in candidates if _leaves_the_glass(damping, p, clean, log_storage)), None
    )
    main = decisive or (candidates[-1] if candidates else None)
    top = main.top if main else int(damping.y.argmax())
    top = min([top, *(peak.left for peak in spiky if damping.y[peak.top] > 1)])
    shoulder = shoulder_before(damping, log_storage, top)
    if shoulder and not low_c <= shoulder[1] <= high_c:
        shoulder = None
    if shoulder:
        main, peak_c = shoulder
        height = float(np.interp(peak_c, damping.x, damping.y))
    else:
        # A specimen may break, slip or melt once it is soft, which takes nothing from a Tg before.
        suspect = next(iter(possible or peaks), None)
        if window_c and not possible:
            span = f"from {low_c:g} to {high_c:g} °C"
            return NoTransition(f"tan δ has no peak {span} that softens the specimen")
        if suspect and suspect in spiky and not (decisive and decisive.top < suspect.top):
            return NoTransition(spiky[suspect])
        if not (decisive or window_c) and (edge := _edge_reason(damping, main)):
            return NoTransition(edge)
        if main is None:
            return NoTransition(_no_peak_reason(damping, peaks, temperature_c, tan_delta))
        if doubt := _rival_reason(damping, main, candidates):
            return NoTransition(doubt)
        peak_c, height = damping.summit_of(main)
        if not window_c and flows_at(damping, log_storage, main.top, LIQUID):
            reason = f"the peak of tan δ at {peak_c:.0f} °C lies in flow. To take it even so, "
            return NoTransition(Message(reason, around(peak_c)))

    if shoulder:  # which may itself be a faint peak
        peaks = [peak for peak in peaks if not main.left <= peak.top <= main.right]
    others = (p for p in peaks if p != main and p.prominence >= SECOND_PEAK_SHARE * main.prominence)
    second = next((p for p in others if p.width >= max(4, main.width / 3) and p not in spiky), None)
    low_c, high_c = damping.x[[main.left, main.right]]
    lines = tangents(log_storage, low_c, high_c) if log_storage else None
    loss_trace = Trace.of(temperature_c, None if loss is None else loss[order])
    points = {
        "start of the scan": float(damping.x[0]),
        "onset": lines[0].meets(lines[1]) if lines else None,
        "inflection": inflection_c(log_storage, low_c, high_c) if log_storage else None,
        "loss peak": _loss_peak(loss_trace, low_c, high_c),
        "tan δ peak": peak_c,
    }
    wrong = {name for pair in out_of_order(SOFTENING, points) for name in pair}
    left_out = tuple(name for name in ("onset", "inflection", "loss peak") if name in wrong)
    points |= dict.fromkeys(left_out)
    return Transition(
        tan_delta_c=peak_c,
        tan_delta=height,
        loss_peak_c=points["loss peak"],
        onset_c=points["onset"],
        inflection_c=points["inflection"],
        tangents=lines,
        second_peak_c=damping.summit_of(second)[0] if second else None,
        spikes=damping.spikes,
        cured_on_by=_cured_on_by(damping, main, clean, log_storage),
        softens_again=_next_peak(damping, main, clean) is not None,
        log_storage=log_storage,
        is_shoulder=shoulder is not None,
        left_out=left_out,
    )


def _is_distinct(damping: Trace, peak: Peak) -> bool:
    return bool(peak.prominence >= DISTINCT_SHARE * damping.y[peak.top])


def _highest_and_earlier(damping: Trace, by_height: list[Peak]) -> list[Peak]:
    """The highest peak and the notable ones before it, in order of temperature."""
    if not by_height:
        return []
    highest = by_height[0]
    notable = [
        p for p in by_height if damping.y[p.top] >= SECOND_PEAK_SHARE * damping.y[highest.top]
    ]
    earlier = [peak for peak in notable if peak.top < highest.top and _is_distinct(damping, peak)]
    return [*sorted(earlier, key=lambda peak: peak.top), highest]


def _next_peak(damping: Trace, peak: Peak, clean: list[Peak]) -> Peak | None:
    """The first distinct peak after this one that is not small beside it."""
    least = SECOND_PEAK_SHARE * peak.prominence
    later = [p for p in clean if p.top > peak.top and p.prominence >= least]
    return min((p for p in later if _is_distinct(damping, p)), key=lambda p: p.top, default=None)


def _softening(damping: Trace, peak: Peak, log_storage: Trace) -> float:
    return softening(log_storage, *damping.x[rows_around(peak)][[0, -1]])


def _cured_on_by(
    damping: Trace, peak: Peak, clean: list[Peak], log_storage: Trace | None
) -> float | None:
    """The factor by which the modulus rises after a peak; None if too little to mean cure."""
    if log_storage is None:
        return None
    following = _next_peak(damping, peak, clean)
    end_c = damping.x[following.top if following else -1]
    factor = stiffening(log_storage, damping.x[peak.top], end_c)
    least = STIFFENING_BETWEEN_PEAKS if following else STIFFENING_OF_RUBBER
    return factor if factor >= least else None


def _leaves_the_glass(
    damping: Trace, peak: Peak, clean: list[Peak], log_storage: Trace | None
) -> bool:
    """Whether the modulus collapses at a peak, or rises after it: a glass cannot cure on."""
    if log_storage is None:
        return False
    collapses = _softening(damping, peak, log_storage) >= MAJOR_SOFTENING
    return collapses or _cured_on_by(damping, peak, clean, log_storage) is not None


def _rival_reason(damping: Trace, main: Peak, candidates: list[Peak]) -> str | None:
    """Why an earlier peak of like height leaves Tg in doubt; None if there is no such peak."""
    least = RIVAL_SHARE * damping.y[main.top]
    rivals = [peak for peak in candidates if peak.top < main.top and damping.y[peak.top] >= least]
    if not rivals:
        return None
    first_c, main_c = (damping.summit_of(peak)[0] for peak in (rivals[0], main))
    return Message(
        f"tan δ has two peaks of like height, at {first_c:.1f} and {main_c:.1f} °C. The first is "
        "the Tg of an under-cured specimen, but may be that of a second phase. To choose, ",
        around(first_c),
        " or ",
        around(main_c),
    )


def _could_be_tg(damping: Trace, peak: Peak, log_storage: Trace | None) -> bool:
    """Whether a peak is high or narrow enough for a Tg, and the specimen softens across it."""
    width_k = damping.x[peak.right] - damping.x[peak.left]
    height = damping.y[peak.top]
    if height < LOW_TAN_DELTA and (width_k > WIDE_K or peak.prominence < height / 3):
        return False
    if width_k < NARROWEST_K or not 2 <= peak.top < len(damping.y) - 2:
        return False
    if log_storage is None:
        return peak.width > 2
    # A peak of a single point is believed only if the modulus collapses with it.
    least = LEAST_SOFTENING if peak.width > 2 else MAJOR_SOFTENING
    return _softening(damping, peak, log_storage) >= least


def _spike_reason(
    damping: Trace, peak: Peak, temperature_c: Floats, tan_delta: Floats
) -> str | None:
    """Why a maximum is a spike; None for a clean peak."""
    low_c, high_c = damping.x[rows_around(peak)][[0, -1]]
    least_k = max(3 * NARROWEST_K, 10 * (damping.x[1] - damping.x[0]))
    low_c, high_c = min(low_c, high_c - least_k), max(high_c, low_c + least_k)
    measured = tan_delta[(temperature_c >= low_c) & (temperature_c <= high_c)]
    negative = (measured < -0.2 * peak.prominence).sum()
    y = damping.smoothed_for(peak)[0][(damping.x >= low_c) & (damping.x <= high_c)]
    # One clean peak goes up once and down once.
    height = max(damping.y[peak.top] - max(y.min(), 0), peak.prominence)
    if negative < max(2, 0.05 * len(measured)) and np.abs(np.diff(y)).sum() < 2.2 * 2 * height:
        return None
    return (
        f"tan δ jumps between {np.nanmin(measured):.2g} and {np.nanmax(measured):.2g} from "
        f"{low_c:.0f} to {high_c:.0f} °C, which is a spike and not a peak; the specimen may have "
        "slipped or become too soft to measure"
    )


def _edge_reason(damping: Trace, main: Peak | None) -> str | None:
    """Why the true peak may lie outside the scan; None unless tan δ is highest at an end."""
    y = smooth(damping.y, len(damping.y) / 200)
    edge = 0 if y[0] > y[-1] else -1
    scatter = noise_of(damping.y)
    if main and y[edge] <= y[main.top]:
        return None
    if y[edge] < max(y.max() - 0.1 * np.ptp(y) - scatter, 1.5 * y.min() + 5 * scatter):
        return None
    where, remedy = ("starts", "lower") if edge == 0 else ("ends", "higher")
    return (
        f"tan δ is highest at the edge of the scan, where it {where} at {damping.x[edge]:.0f} °C, "
        f"so the peak may lie at a {remedy} temperature, or the file is cut short"
    )


def _no_peak_reason(
    damping: Trace, peaks: list[Peak], temperature_c: Floats, tan_delta: Floats
) -> str:
    span = f"from {damping.x[0]:.0f} to {damping.x[-1]:.0f} °C"
    if np.nanmax(tan_delta) > 2 * abs(damping.y.max()):
        spike_c = temperature_c[np.nanargmax(tan_delta)]
        return f"{span} tan δ has only a spike, at {spike_c:.1f} °C"
    if peaks:
        return (
            f"the peak of tan δ at {damping.x[peaks[0].top]:.0f} °C is too weak, or softens the "
            "specimen too little, to be the glass transition"
        )
    return f"tan δ has no peak {span}"


def _loss_peak(loss: Trace | None, low_c: float, high_c: float) -> float | None:
    """The °C of the loss-modulus peak that belongs to the tan δ peak from `low_c` to `high_c`.

    It lies a little below that of tan δ. Peaks further down are other relaxations.
    """
    if loss is None:
        return None
    lowest_c = low_c - max(20.0, 2 * (high_c - low_c))
    near = (peak for peak in loss.peaks() if lowest_c <= loss.x[peak.top] <= high_c)
    peak = next(near, None)
    return loss.summit_of(peak)[0] if peak else None
