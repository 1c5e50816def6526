"""Cure exotherms of one leg: heat, conversion, and the onset, peak and end."""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.baseline import BaselineKind, conversion_weighted, straight
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.hold import hold_limits
from campaign_thermal.dsc.limits import Limits, given_limits
from campaign_thermal.dsc.ramp import ramp_limits
from campaign_thermal.run import Floats
from campaign_thermal.shapes import evenly, integral, noise_of, smooth, summit

# Less than this is within the wander of a baseline, or the lag at the start of a hold.
LEAST_HEAT_J_G = {"heating": 0.5, "cooling": 0.5, "isothermal": 10.0}
# A hump that is very wide, or cut off, must also be taller than any bow in a baseline.
WIDE_K = 60.0
TALLER_THAN_BOW_J_GK = 0.7


@dataclass(frozen=True, eq=False)
class Exotherm:
    """The arrays cover `rows` of the curve. Onset and end are where the flanks' tangents meet
    the baseline."""

    rows: slice
    baseline: Floats
    excess: Floats
    conversion: Floats
    rate_per_s: Floats
    heat: float  # J/g if the curve is per mass, otherwise mJ
    onset_s: float
    peak_s: float
    end_s: float
    onset_c: float
    peak_c: float
    end_c: float
    starts_on_baseline: bool  # False: the reaction was under way when the leg began
    ends_on_baseline: bool  # False: it was not over when the leg ended

    @property
    def is_complete(self) -> bool:
        return self.starts_on_baseline and self.ends_on_baseline


def find_exotherms(curve: Curve, baseline: BaselineKind = "conversion") -> list[Exotherm]:
    """Every exotherm of a leg, the one with most heat first."""
    if not curve.is_analysable:
        return []
    found = ramp_limits(curve) if curve.segment.rate_k_min else [hold_limits(curve)]
    exotherms = (_integrate(curve, limits, baseline) for limits in found if limits)
    return sorted((e for e in exotherms if e and _is_real(curve, e)), key=lambda e: -e.heat)


def _is_real(curve: Curve, exotherm: Exotherm) -> bool:
    if exotherm.heat < LEAST_HEAT_J_G[curve.segment.kind] * curve.scale:
        return False
    if not curve.segment.rate_k_min:
        return True
    height = float(np.quantile(exotherm.excess, 0.98)) * 60 / abs(curve.segment.rate_k_min)
    is_plain = exotherm.is_complete and exotherm.heat < WIDE_K * height
    return is_plain or height >= TALLER_THAN_BOW_J_GK * curve.scale


def exotherm_between(
    curve: Curve, start_s: float, end_s: float, baseline: BaselineKind = "conversion"
) -> Exotherm | None:
    """The exotherm between chosen limits; None if no heat is released there."""
    is_hold = curve.segment.kind == "isothermal"
    return _integrate(curve, given_limits(curve.outline, start_s, end_s, is_hold), baseline)


def _integrate(curve: Curve, limits: Limits, kind: BaselineKind) -> Exotherm | None:
    start = int(np.searchsorted(curve.time_s, limits.start_s))
    rows = slice(start, int(np.searchsorted(curve.time_s, limits.end_s, "right")))
    time_s, heat_flow = curve.time_s[rows], curve.heat_flow[rows]
    if len(time_s) < 5 or time_s[0] == time_s[-1]:
        return None
    if kind == "straight":
        baseline = straight(time_s, limits.before, limits.after)
    else:
        baseline = conversion_weighted(time_s, heat_flow, limits.before, limits.after)
    excess = heat_flow - baseline
    released = integral(time_s, excess)  # over time, since self-heating can turn temperature back
    heat = float(released[-1])
    if heat <= 0:
        return None
    times_s = _landmarks(time_s, excess, limits.smoothing_s)
    onset_c, peak_c, end_c = map(float, np.interp(times_s, time_s, curve.temperature_c[rows]))
    return Exotherm(
        rows,
        baseline,
        excess,
        released / heat,
        excess / heat,
        heat,
        *times_s,
        onset_c,
        peak_c,
        end_c,
        limits.starts_on_baseline,
        limits.ends_on_baseline,
    )


def _landmarks(time_s: Floats, excess: Floats, smoothing_s: float) -> tuple[float, float, float]:
    """The times of onset, peak and end."""
    x, rough = evenly(time_s, excess, 4000)
    y = smooth(rough, min(smoothing_s / (x[1] - x[0]), len(x) / 20))
    top = int(y.argmax())
    peak_s, _ = summit(x, y, top, min(3 * noise_of(rough), 0.2 * y[top]))
    slope = np.gradient(y, x)
    rise, fall = int(slope[: top + 1].argmax()), top + int(slope[top:].argmin())
    onset_s = x[rise] - y[rise] / slope[rise] if slope[rise] > 0 else x[0]
    end_s = x[fall] - y[fall] / slope[fall] if slope[fall] < 0 else x[-1]
    return float(np.clip(onset_s, x[0], peak_s)), peak_s, float(np.clip(end_s, peak_s, x[-1]))
