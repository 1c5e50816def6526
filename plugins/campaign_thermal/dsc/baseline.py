"""The heat flow that the sample would have shown had it not reacted."""

from typing import Literal

import numpy as np

from campaign_thermal.run import Floats
from campaign_thermal.shapes import Line, integral

BaselineKind = Literal["conversion", "straight"]
BASELINES: tuple[BaselineKind, ...] = ("conversion", "straight")
ITERATIONS = 30


def straight(time_s: Floats, before: Line, after: Line) -> Floats:
    """The chord between the two limits."""
    return np.interp(time_s, time_s[[0, -1]], [before.at(time_s[0]), after.at(time_s[-1])])


def conversion_weighted(time_s: Floats, heat_flow: Floats, before: Line, after: Line) -> Floats:
    """The uncured sample's line turning into the cured one's in step with the conversion.

    Conversion depends on the baseline in turn, so the two are iterated from the chord.
    """
    uncured, cured = before.over(time_s), after.over(time_s)
    baseline = straight(time_s, before, after)
    for _ in range(ITERATIONS):
        heat = integral(time_s, heat_flow - baseline)
        if heat[-1] <= 0:
            return straight(time_s, before, after)
        previous, baseline = baseline, uncured + (cured - uncured) * np.clip(heat / heat[-1], 0, 1)
        if np.abs(baseline - previous).max() <= 1e-6 * np.ptp(heat_flow):
            break
    return baseline
