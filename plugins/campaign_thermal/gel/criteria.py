"""Three criteria for the gel point. Each may find nothing."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.signal import savgol_filter

from campaign_thermal.run import Floats

LEAST_ROWS = 5
_WIDEST_WINDOW, _POLYNOMIAL_ORDER = 21, 3
_LASTING_ROWS = 3
_GLASSY_PA = 3e6
_CLEAR_DECADES = 0.03  # how far from equal the moduli must get before a crossing counts


@dataclass(frozen=True, eq=False)
class TimeSweep:
    """One frequency's rows in order of time. Moduli may be NaN, or negative in a thin liquid."""

    frequency_hz: float | None
    time_s: Floats
    storage_pa: Floats
    loss_pa: Floats
    viscosity_pa_s: Floats
    tan_delta: Floats | None = None  # only for a table without moduli

    @property
    def is_glassy(self) -> NDArray[np.bool_]:
        """Which rows show the cured resin as a glass: tan δ peaks there, but nothing gels."""
        softest_pa = np.fmin.reduce(np.abs(self.storage_pa), initial=np.inf)
        return self.storage_pa > max(_GLASSY_PA, 100 * softest_pa)

    @cached_property
    def log_tan_delta(self) -> tuple[Floats, Floats, Floats]:
        """Times with both moduli positive, and log10 tan δ there: raw, and smoothed."""
        if self.tan_delta is None:
            valid = (self.storage_pa > 0) & (self.loss_pa > 0) & ~self.is_glassy
            raw = np.log10(self.loss_pa[valid]) - np.log10(self.storage_pa[valid])
        else:
            valid = self.tan_delta > 0
            raw = np.log10(self.tan_delta[valid])
        return self.time_s[valid], raw, _smoothed(raw)


@dataclass(frozen=True)
class WinterChambon:
    """The moment at which tan δ does not depend on the frequency."""

    time_s: float
    window_s: tuple[float, float]  # the earliest and latest crossing of two frequencies
    tan_delta: float
    exponent: float  # n = 2δ/π


def crossover_s(trace: TimeSweep) -> float | None:
    """The time at which G' passes G'' for good; None if it never does.

    It counts only after a stage in which the sample was clearly a liquid, and if G' goes on to
    grow.
    """
    time_s, raw, smooth = trace.log_tan_delta
    liquid = np.flatnonzero(smooth > 0)
    if not len(liquid) or (last := int(liquid[-1])) + _LASTING_ROWS >= len(smooth):
        return None
    stage = slice(int(np.flatnonzero(smooth[:last] <= 0).max(initial=-1)) + 1, last + 1)
    if len(raw[stage]) < _LASTING_ROWS:
        return None
    was_liquid = smooth[stage].max() > max(_CLEAR_DECADES, 2 * _noise(raw[stage]))
    becomes_solid = smooth[last:].min() < -_CLEAR_DECADES
    if not (was_liquid and becomes_solid and _stiffens(trace, time_s[last])):
        return None
    # Smoothing rounds off a sharp gel, so where the rows themselves cross just once, they decide.
    crossings = np.flatnonzero(np.diff(raw > 0))
    near = crossings[np.abs(crossings - last) <= _WIDEST_WINDOW // 3]
    if len(near) == 1:
        return _zero_crossing(time_s, raw, int(near[0]))
    return _zero_crossing(time_s, smooth, last)


def winter_chambon(traces: Sequence[TimeSweep]) -> WinterChambon | None:
    """When tan δ is the same at three or more frequencies (Winter and Chambon 1986).

    In a liquid tan δ falls with frequency and in a gel it rises, so the gel point is where the
    slope of log tan δ on log frequency turns positive.
    """
    usable = [t for t in traces if t.frequency_hz and len(t.log_tan_delta[0]) >= LEAST_ROWS]
    if len({trace.frequency_hz for trace in usable}) < 3:
        return None
    spans = np.array([trace.log_tan_delta[0][[0, -1]] for trace in usable])
    time_s = np.unique(np.concatenate([trace.log_tan_delta[0] for trace in usable]))
    time_s = time_s[(time_s >= spans[:, 0].max()) & (time_s <= spans[:, 1].min())]
    if len(time_s) < LEAST_ROWS:
        return None
    usable.sort(key=lambda trace: trace.frequency_hz or 0.0)
    logs = np.array([np.interp(time_s, t.log_tan_delta[0], t.log_tan_delta[2]) for t in usable])
    decades = np.log10([trace.frequency_hz or 1.0 for trace in usable])
    tilt = np.polyfit(decades, logs, 1)[0] * np.ptp(decades)

    # The turn with the most evidence on both sides; noise in the thin liquid makes lesser ones.
    evidence = np.cumsum(-np.clip(tilt, -0.2, 0.2))
    turn = int(np.argmax(evidence))
    floor = max(_CLEAR_DECADES, 3 * max(_noise(t.log_tan_delta[1]) for t in usable) / 2)
    if turn == len(tilt) - 1 or tilt[: turn + 1].min() > -floor or tilt[turn:].max() < floor:
        return None
    if not tilt[turn] <= 0 < tilt[turn + 1]:
        return None
    gel_s = _zero_crossing(time_s, tilt, turn)
    at_gel = np.array([np.interp(gel_s, time_s, row) for row in logs])
    if np.ptp(at_gel) > 0.15 + floor:
        return None
    pairs = [_nearest_zero(time_s, a - b, gel_s) for a, b in itertools.combinations(logs, 2)]
    crossings = [gel_s, *(crossing for crossing in pairs if crossing is not None)]
    tan_delta = float(10 ** at_gel.mean())
    window = (min(crossings), max(crossings))
    return WinterChambon(gel_s, window, tan_delta, 2 * math.atan(tan_delta) / math.pi)


def viscosity_divergence_s(trace: TimeSweep) -> float | None:
    """When the liquid's viscosity, which rises as (t_gel - t)^-k, would become infinite.

    Oscillation never shows the infinity, since the curve bends over as the liquid turns elastic.
    So only the steepening part is fitted, and it must span a decade and beat an exponential.
    """
    valid = (trace.viscosity_pa_s > 0) & ~trace.is_glassy
    time_s, raw = trace.time_s[valid], np.log10(trace.viscosity_pa_s[valid])
    if len(raw) < 3 * LEAST_ROWS:
        return None
    smooth = _smoothed(raw)
    lowest = int(np.argmin(smooth))
    risen = np.flatnonzero((np.arange(len(raw)) > lowest) & (smooth > smooth[lowest] + 1))
    if not len(risen):
        return None
    steepest = int(risen[np.argmax(np.gradient(smooth, time_s)[risen])])
    last = steepest if steepest >= len(raw) - 2 else _last_below(smooth, steepest, 0.3)
    rows = slice(max(lowest, _last_below(smooth, last, 1.5)), last + 1)
    time_s, raw, span_s = time_s[rows], raw[rows], float(np.ptp(time_s[rows]))
    if len(raw) < 2 * LEAST_ROWS or np.ptp(smooth[rows]) < 1:
        return None

    def error(x: Floats) -> float:
        return float(np.var(raw - np.polynomial.Polynomial.fit(x, raw, 1)(x)))

    best = minimize_scalar(
        lambda log_gap: error(np.log(time_s[-1] + span_s * math.exp(log_gap) - time_s)),
        bounds=(-9, 1),
        method="bounded",
    )
    if best.x > math.log(0.5) or best.fun > error(time_s) / 4:
        return None
    return float(time_s[-1] + span_s * math.exp(best.x))


def _smoothed(values: Floats) -> Floats:
    """Savitzky-Golay, with the widest window that leaves little more than the noise behind."""
    widest = min(_WIDEST_WINDOW, len(values) // 2)
    for window in range(widest - 1 + widest % 2, _POLYNOMIAL_ORDER + 1, -2):
        smooth = np.asarray(savgol_filter(values, window, _POLYNOMIAL_ORDER))
        left = values - smooth
        # What a fast gel loses to a wide window runs in streaks; noise does not.
        if left[1:] @ left[:-1] <= 0.1 * (left @ left):
            return smooth
    return values


def _noise(values: Floats) -> float:
    """The standard deviation of the noise, from the median of the second differences."""
    return float(1.4826 * np.median(np.abs(np.diff(values, 2))) / math.sqrt(6))


def _stiffens(trace: TimeSweep, time_s: float) -> bool:
    """Whether G' goes on to grow: a liquid at the instrument's limit crosses without curing."""
    if trace.tan_delta is not None:
        return True
    valid = trace.storage_pa > 0
    times, storage = trace.time_s[valid], trace.storage_pa[valid]
    return bool(np.quantile(storage[times > time_s], 0.9) > 1.5 * np.interp(time_s, times, storage))


def _last_below(values: Floats, row: int, drop: float) -> int:
    """The last row before `row` whose value is lower by more than `drop`; 0 if there is none."""
    return int(np.flatnonzero(values[:row] < values[row] - drop).max(initial=0))


def _zero_crossing(time_s: Floats, values: Floats, row: int) -> float:
    """The time between `row` and the next at which the values pass zero."""
    share = values[row] / (values[row] - values[row + 1])
    return float(time_s[row] + share * (time_s[row + 1] - time_s[row]))


def _nearest_zero(time_s: Floats, values: Floats, near_s: float) -> float | None:
    rows = np.flatnonzero(np.diff(values > 0))
    if not len(rows):
        return None
    return _zero_crossing(time_s, values, int(rows[np.argmin(np.abs(time_s[rows] - near_s))]))
