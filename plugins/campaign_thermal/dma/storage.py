"""What the storage modulus shows around a transition. Traces here hold log10 of the modulus."""

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.dma.trace import Trace
from campaign_thermal.shapes import (
    Line,
    first,
    noise_after,
    noise_of,
    running_median,
    smooth,
    summit,
)

_ERRATIC_DECADES = 0.15  # from row to row; a specimen that is still in its clamps is far smoother
_SMOOTHING_K = 2.0


def softening(log_storage: Trace, low_c: float, high_c: float) -> float:
    """The factor by which the modulus falls from one temperature to a higher one."""
    before, after = np.interp([low_c, high_c], log_storage.x, log_storage.y)
    return float(10 ** (before - after))


def last_sound_c(log_storage: Trace, from_c: float) -> float:
    """The °C up to which the modulus can be trusted.

    That is the end of the scan, or where beyond `from_c` a broken specimen makes it erratic.
    """
    bends = np.abs(np.diff(log_storage.y, 2, prepend=log_storage.y[0], append=log_storage.y[-1]))
    erratic = (running_median(bends, 3) > _ERRATIC_DECADES) & (log_storage.x > from_c)
    if not erratic.any():
        return float(log_storage.x[-1])
    return float(log_storage.x[max(first(erratic, 0) - 4, 0)])


def stiffening(log_storage: Trace, low_c: float, high_c: float) -> float:
    """The largest factor by which the modulus rises on the way from `low_c` to `high_c`.

    A rubber's modulus grows in proportion to the absolute temperature. That part does not count,
    and neither does what noise could give.
    """
    x = log_storage.x
    inside = (x >= low_c) & (x <= min(high_c, last_sound_c(log_storage, low_c)))
    if inside.sum() < 4:
        return 1.0
    y = log_storage.y[inside] - np.log10(np.maximum(x[inside] + ZERO_C_K, 1.0))
    sigma = _SMOOTHING_K / (x[1] - x[0])
    smoothed = smooth(running_median(y, 1), sigma)
    rise = float(np.max(smoothed - np.minimum.accumulate(smoothed)))
    return float(10 ** max(rise - 5 * noise_after(noise_of(y), sigma), 0.0))


def inflection_c(log_storage: Trace, low_c: float, high_c: float) -> float | None:
    """The °C at which the modulus itself, not its logarithm, falls fastest.

    `low_c` and `high_c` are where tan δ is at half the height of its peak. None if the scan starts
    too close to that fall.
    """
    x, width_k = log_storage.x, high_c - low_c
    sigma = width_k / 12 / (x[1] - x[0])
    modulus = 10 ** (log_storage.y - log_storage.y.max())
    noise = noise_of(log_storage.y[x <= high_c])
    fall = -np.gradient(smooth(modulus, sigma * np.clip(noise / 0.003, 0.3, 2)), x)
    near = np.flatnonzero((x >= low_c - max(20.0, 2 * width_k)) & (x <= high_c))
    if len(near) < 3:
        return None
    top = int(near[fall[near].argmax()])
    if top == near[-1] or fall[near[0] : top + 1].min() > 0.7 * fall[top]:
        return None
    return summit(x, fall, top, 0.1 * fall[top])[0]


def tangents(log_storage: Trace, low_c: float, high_c: float) -> tuple[Line, Line] | None:
    """The glassy line and the steepest tangent; None if the scan starts too close to the fall.

    `low_c` and `high_c` are where tan δ is at half the height of its peak.
    """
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
