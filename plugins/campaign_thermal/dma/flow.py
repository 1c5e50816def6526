"""A resin with little or no network flows above Tg, and tan δ then goes on rising.

Its glass transition may be only a shoulder of that rise. Traces of the modulus hold its log10.
"""

import numpy as np

from campaign_thermal.dma.trace import Trace
from campaign_thermal.shapes import Peak, first, noise_after, noise_of, peaks_of, smooth

# Decades by which the modulus has fallen from the glass. At a glass transition's tan δ peak it has
# fallen by one to three.
SOFTENED, FLOWING, LIQUID = 0.7, 2.5, 3.7
LEAST_SLOWING = 0.2  # of the steepest rise before it: how far the rise slows at a shoulder
SMOOTHING_K = 1.0


def _fallen(log_storage: Trace, at_c: float) -> float:
    glass = log_storage.y[: max(1, int(np.searchsorted(log_storage.x, at_c)))].max()
    return float(glass - np.interp(at_c, log_storage.x, log_storage.y))


def flows_at(damping: Trace, log_storage: Trace | None, row: int, decades: float) -> bool:
    """Whether at this row of tan δ the specimen is more viscous than elastic, and this soft."""
    is_soft = log_storage and _fallen(log_storage, damping.x[row]) > decades
    return bool(is_soft and damping.y[row] > 1)


def shoulder_before(
    damping: Trace, log_storage: Trace | None, top: int
) -> tuple[Peak, float] | None:
    """The first shoulder of tan δ below row `top` that has left the glass, and its °C.

    At a shoulder the rise slows, and then quickens again. None if there is none, or the specimen
    does not flow at `top`.
    """
    if log_storage is None or not flows_at(damping, log_storage, top, FLOWING):
        return None
    x, y = damping.x[: top + 1], damping.y[: top + 1]
    noise = noise_of(np.log(np.maximum(y, 1e-3))) * float(np.median(y[y > y.max() / 3]))
    cell_k = damping.x[1] - damping.x[0]
    sigma = SMOOTHING_K * (1 if noise < 0.003 else 2) / cell_k
    rise = np.gradient(smooth(damping.y, sigma))[: top + 1]
    scatter = noise_after(noise, sigma) / max(1.0, 1.4 * sigma)
    for lull in sorted(peaks_of(-rise, 4 * scatter), key=lambda lull: lull.top):
        steepest = int(rise[: lull.top].argmax())
        slowing = rise[steepest] - rise[lull.top]
        if min(slowing, 4 * lull.prominence) < max(LEAST_SLOWING * rise[steepest], 8 * scatter):
            continue
        # The hidden peak is at its top where most of that slowing is done.
        rows = slice(steepest, lull.top + 1)
        done = np.maximum.accumulate(rise[steepest] - rise[rows]) / slowing
        at_c = float(np.interp(0.7, done, x[rows]))
        if SOFTENED <= _fallen(log_storage, at_c) <= LIQUID:
            row = int(np.abs(x - at_c).argmin())
            left = row - first(y[row::-1] <= y[row] / 2, row)
            return Peak(row, float(y[row] - y[left]), left, lull.top), at_c
    return None
