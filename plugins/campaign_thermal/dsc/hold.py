"""The exotherm of an isothermal hold."""

from dataclasses import replace

import numpy as np

from campaign_thermal import shapes
from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import Exotherm, integrate
from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, evenly, first, integral, noise_of, peaks_of, smooth


def hold_exotherm(curve: Curve) -> Exotherm | None:
    """The exotherm of a hold, above the level at which the signal ends.

    The start-up transient is left out. None if the heat is within the noise or under
    `priors.LEAST_HOLD_HEAT_J_G`.
    """
    outline = curve.outline
    time_s, heat_flow = curve.time_s[curve.steady], curve.heat_flow[curve.steady]
    tail = slice(-max(3, len(outline.time_s) // 10), None)
    level = float(np.median(outline.heat_flow[tail]))
    rough = shapes.running_median(outline.heat_flow, 1) - level
    width = max(1, int((rough > rough.max() / 2).sum()))
    sigma = shapes.smoothing_for(outline.noise, float(rough.max()), width)
    excess = smooth(rough, sigma)
    top = int(excess.argmax())
    if excess[top] <= max(10 * shapes.noise_after(outline.noise, sigma), 1e-6 * abs(level)):
        return None
    end = top + first(excess[top:] <= 0, len(excess) - top - 1)
    is_cut = False
    if end > 0.8 * len(excess):  # it falls to the last: end there, on the very last level
        ending = Line.fit(outline.time_s[tail], outline.heat_flow[tail])
        end, level = len(excess) - 1, ending.at(outline.time_s[-1])
        duration_s = float(np.ptp(outline.time_s))
        # At the final slope, another third of the run would lower the baseline this much.
        missed = -ending.slope * duration_s / 3
        scatter = 12 * outline.noise / np.sqrt(len(excess[tail]))
        is_cut = bool(missed > max(0.1 * (outline.heat_flow.mean() - level), 3 * scatter))
    # The start is found in the rows themselves: a long run's outline is too coarse for it.
    rising = slice(0, int(np.searchsorted(time_s, outline.time_s[top])) + 1)
    early = smooth(heat_flow[rising], min(10.0, sigma * len(time_s) / len(excess))) - level
    below = np.flatnonzero(early <= 0)
    start = int(below[-1]) if len(below) else 0
    start += _ringing_rows(time_s[start:], heat_flow[start:] - level, time_s[0] + priors.RINGING_S)
    end_s = float(time_s[-1] if end == len(excess) - 1 else outline.time_s[end])
    found = integrate(curve, (float(time_s[start]), end_s), level)
    if found is None or found.heat < priors.LEAST_HOLD_HEAT_J_G * curve.scale:
        return None
    # Half a minute is the least time in which a sample reaches its temperature.
    lost = early[min(start, len(early) - 1)] * 30 + _masked_heat(curve, float(time_s[start]))
    is_start_lost = lost > 0.05 * found.heat
    return replace(found, starts_on_baseline=not is_start_lost, ends_on_baseline=not is_cut)


def _masked_heat(curve: Curve, start_s: float) -> float:
    """Roughly, the heat of cure that went into warming the sample, before the signal showed it.

    If the sample is still warming where the signal crosses its baseline, the cure supplies that.
    """
    near = np.abs(curve.time_s - start_s) <= max(10, 2 * np.median(np.diff(curve.time_s)))
    warming_k_s = Line.fit(curve.time_s[near], curve.temperature_c[near]).slope
    to_come_k = curve.segment.end_c - curve.temperature_c[near].mean()
    if warming_k_s <= 0 or to_come_k <= 0:  # past its temperature, it is warmed by its own cure
        return 0.0
    return float(priors.USUAL_CP_J_GK * curve.scale * (to_come_k + warming_k_s * priors.WARMING_S))


def _ringing_rows(time_s: Floats, excess: Floats, until_s: float) -> int:
    """The rows of a small swing at the start, up to the valley from which the cure rises."""
    stop = int(np.searchsorted(time_s, until_s + priors.RINGING_S))
    if stop < 12 or time_s[0] == time_s[stop - 1]:
        return 0
    x, y = evenly(time_s[:stop], excess[:stop], 100)
    valleys_s = [x[dip.top] for dip in peaks_of(-y, max(8 * noise_of(y), 0.01 * np.ptp(y)))]
    row = int(np.searchsorted(time_s, max((at for at in valleys_s if at <= until_s), default=x[0])))
    heat = integral(time_s, excess)
    return row if heat[row] < priors.RINGING_SHARE * heat[-1] else 0
