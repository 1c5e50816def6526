"""The glass transition of one temperature sweep at one frequency."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.run import Floats
from campaign_thermal.shapes import (
    Line,
    Peak,
    evenly,
    noise_after,
    noise_of,
    peaks_of,
    running_median,
    smooth,
    summit,
)

LEAST_POINTS = 7
FEW_POINTS = 6
MOST_POINTS = 1500
# Relaxations below Tg are low and wide. A composite's Tg may be as low, but it is narrow.
LOW_TAN_DELTA = 0.1
WIDE_K = 45.0
NARROWEST_K = 4.0  # at half height; no polymer relaxes in less
LEAST_SOFTENING = 1.1  # storage modulus before a peak over that after it
MAJOR_SOFTENING = 5.0  # no relaxation below Tg softens a polymer so much
SECOND_PEAK_SHARE = 0.1


@dataclass(frozen=True)
class Transition:
    tan_delta_c: float
    tan_delta: float
    loss_peak_c: float | None
    onset_c: float | None
    tangents: tuple[Line, Line] | None  # log10 storage modulus against °C: glassy, steepest
    second_peak_c: float | None
    spikes: int  # points left out


@dataclass(frozen=True)
class NoTransition:
    reason: str


@dataclass(frozen=True)
class _Trace:
    """A signal without its gaps and spikes, on an even grid of temperatures."""

    x: Floats
    y: Floats
    spikes: int

    @classmethod
    def of(cls, temperature_c: Floats, values: Floats | None) -> "_Trace | None":
        if values is None or np.isfinite(values).sum() < LEAST_POINTS:
            return None
        x, y = temperature_c[np.isfinite(values)], values[np.isfinite(values)]
        usual_step = running_median(np.abs(np.diff(y, prepend=y[1])), 4)
        allowed = 8 * usual_step + 0.02 * np.ptp(running_median(y, 3))
        spike = np.abs(y - running_median(y, 3)) > allowed
        unique_c, group = np.unique(x[~spike], return_inverse=True)
        if len(unique_c) < LEAST_POINTS:
            return None
        means = np.bincount(group, y[~spike]) / np.bincount(group)
        return cls(*evenly(unique_c, means, MOST_POINTS), int(spike.sum()))

    def peaks(self) -> list[Peak]:
        sigma = len(self.x) / 200
        scatter = noise_after(noise_of(self.y), sigma)
        least = max(8 * scatter, 0.02 * float(np.ptp(self.y)))
        return peaks_of(smooth(self.y, sigma), least, most=100)

    def smoothed_for(self, peak: Peak) -> tuple[Floats, float]:
        """The signal smoothed as far as the noise around a peak needs, and that noise."""
        noise = noise_of(self.y[_around(peak)])
        sigma = min((noise / (0.002 * peak.prominence)) ** 2 / 3.5, peak.width / 10)
        return (smooth(self.y, sigma) if peak.width > 8 else self.y), noise

    def summit_of(self, peak: Peak) -> tuple[float, float]:
        y, noise = self.smoothed_for(peak)
        top = peak.left + int(y[peak.left : peak.right + 1].argmax())
        return summit(self.x, y, top, min(25 * noise, 0.2 * peak.prominence) * (peak.width > 8))


def _around(peak: Peak) -> slice:
    return slice(max(0, peak.left - peak.width // 2), peak.right + peak.width // 2 + 1)


def find_transition(
    temperature_c: Floats, tan_delta: Floats, storage: Floats | None, loss: Floats | None
) -> Transition | NoTransition:
    """The highest peak of tan δ that softens the specimen, or why there is none."""
    order = np.argsort(temperature_c, kind="stable")
    temperature_c, tan_delta = temperature_c[order], tan_delta[order]
    damping = _Trace.of(temperature_c, tan_delta)
    if damping is None:
        return NoTransition(f"the sweep has fewer than {LEAST_POINTS} usable points")
    log_storage = None
    if storage is not None:
        log_storage = _Trace.of(
            temperature_c, np.log10(np.where(storage > 0, storage, np.nan))[order]
        )
    peaks = damping.peaks()
    glassy = [peak for peak in peaks if _is_glass_transition(damping, peak, log_storage)]
    glassy.sort(key=lambda peak: -damping.y[peak.top])
    wild = {peak: _wildness(damping, peak, temperature_c, tan_delta) for peak in peaks}
    main = next((peak for peak in glassy if not wild[peak]), None)
    # A specimen may break or slip once it is soft, which takes nothing from a clear Tg before it.
    if (suspect := next(iter(glassy or peaks), None)) and (reason := wild[suspect]):
        is_before = main and main.top < suspect.top
        if not (main and is_before and _softens_greatly(damping, main, log_storage)):
            return NoTransition(reason)
    if edge := _higher_edge(damping, main, log_storage):
        return NoTransition(edge)
    if main is None:
        return NoTransition(_why_none(damping, peaks, temperature_c, tan_delta))
    if main.width <= FEW_POINTS:  # a few wild points can line up by chance
        wider = (p for p in glassy if p.top < main.top and p.width > main.width and not wild[p])
        main = next((p for p in wider if _softens_greatly(damping, p, log_storage)), main)
    peak_c, height = damping.summit_of(main)
    others = (p for p in peaks if p != main and p.prominence >= SECOND_PEAK_SHARE * main.prominence)
    second = next((p for p in others if p.width >= max(4, main.width / 3) and not wild[p]), None)
    low_c, high_c = damping.x[[main.left, main.right]]
    tangents = _tangents(log_storage, low_c, high_c) if log_storage else None
    return Transition(
        peak_c,
        height,
        _loss_peak(_Trace.of(temperature_c, None if loss is None else loss[order]), low_c, high_c),
        tangents[0].meets(tangents[1]) if tangents else None,
        tangents,
        damping.summit_of(second)[0] if second else None,
        damping.spikes,
    )


def _softening(damping: _Trace, peak: Peak, log_storage: _Trace) -> float:
    before, after = np.interp(damping.x[_around(peak)][[0, -1]], log_storage.x, log_storage.y)
    return float(10 ** (before - after))


def _softens_greatly(damping: _Trace, peak: Peak, log_storage: _Trace | None) -> bool:
    return log_storage is not None and _softening(damping, peak, log_storage) >= MAJOR_SOFTENING


def _is_glass_transition(damping: _Trace, peak: Peak, log_storage: _Trace | None) -> bool:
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


def _wildness(damping: _Trace, peak: Peak, temperature_c: Floats, tan_delta: Floats) -> str | None:
    low_c, high_c = damping.x[_around(peak)][[0, -1]]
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


def _higher_edge(damping: _Trace, main: Peak | None, log_storage: _Trace | None) -> str | None:
    if main and _softens_greatly(damping, main, log_storage):
        return None  # a melt's tan δ rises again after Tg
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


def _why_none(damping: _Trace, peaks: list[Peak], temperature_c: Floats, tan_delta: Floats) -> str:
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


def _loss_peak(loss: _Trace | None, low_c: float, high_c: float) -> float | None:
    """The loss modulus peaks a little below tan δ; its peaks further down are other relaxations."""
    if loss is None:
        return None
    lowest_c = low_c - max(20.0, 2 * (high_c - low_c))
    near = (peak for peak in loss.peaks() if lowest_c <= loss.x[peak.top] <= high_c)
    peak = next(near, None)
    return loss.summit_of(peak)[0] if peak else None


def _tangents(log_storage: _Trace, low_c: float, high_c: float) -> tuple[Line, Line] | None:
    """The glassy line and the steepest tangent; None if the scan starts too close to the fall."""
    x, width_k = log_storage.x, high_c - low_c
    near = np.flatnonzero((x >= low_c - width_k) & (x <= high_c))
    if len(near) < 3:
        return None
    y = log_storage.y
    fall = float(np.ptp(y[near])) + 1e-300
    sigma = min((noise_of(y[near]) / (2e-4 * fall)) ** 2 / 3.5, len(near) / 25)
    y = smooth(y, sigma)
    slope = np.gradient(y, x)
    row = near[slope[near].argmin()]
    if slope[row] >= 0:
        return None
    steepest = Line.through(x[row], y[row], slope[row])
    # The glassy line is taken over one width of the fall, starting one width below its shoulder.
    span_k = max(-fall / steepest.slope, 10.0)
    shoulder_c = steepest.meets(Line(0.0, float(y[near[0]])))
    for clear_k in (span_k, span_k / 2):
        glassy = (x <= shoulder_c - clear_k) & (x >= shoulder_c - clear_k - span_k)
        if glassy.sum() >= 2 and np.ptp(x[glassy]) >= span_k / 3:
            line = Line.fit(x[glassy], log_storage.y[glassy])
            return (line, steepest) if line.slope > steepest.slope / 3 else None
    return None
