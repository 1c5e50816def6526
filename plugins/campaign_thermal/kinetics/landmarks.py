"""The characteristic points of a run's reaction peak."""

from __future__ import annotations

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.coherence import EXOTHERM, out_of_order
from campaign_thermal.kinetics.cure_run import CureRun, Landmarks


def landmarks(run: CureRun) -> Landmarks:
    """A run's onset, peak and end.

    They are those of `analyze dsc` if its baseline was kept, and otherwise come from the smoothed
    rate.
    """
    if run.drawn_landmarks:
        return run.drawn_landmarks
    curve = run.curve
    alpha_p = curve.conversion_at_maximum(curve.rate_per_s)
    peak_s = float(curve.at(alpha_p, curve.time_s))
    slope = np.gradient(curve.rate_per_s, curve.time_s)
    flanks = curve.rate_per_s > 0.2 * curve.rate_per_s.max()

    def foot_c(side: int) -> float | None:
        steepness = np.where(flanks & (side * (curve.time_s - peak_s) > 0), -side * slope, 0)
        row = int(np.argmax(steepness))
        if not run.is_ramp or steepness[row] <= 0:
            return None
        foot_s = curve.time_s[row] - curve.rate_per_s[row] / slope[row]
        reached_k = np.maximum.accumulate(run.temperature_k)  # a sample may heat itself, and cool
        foot_k = np.interp(foot_s, run.time_s, reached_k, left=np.nan, right=np.nan)
        return float(foot_k) - ZERO_C_K if np.isfinite(foot_k) else None

    peak_c = float(curve.at(alpha_p, curve.temperature_k)) - ZERO_C_K
    points = {"onset": foot_c(-1), "peak": peak_c, "end": foot_c(1)}
    points |= {name: None for pair in out_of_order(EXOTHERM, points) for name in pair}
    return Landmarks(peak_c, peak_s - run.start_s, points["onset"], points["end"])
