"""The endothermic events beside an exotherm, which its baseline must not reach across.

A hardener may melt below the cure, and a partly cured sample reacts as soon as it passes its Tg.
"""

from dataclasses import dataclass

import numpy as np

from campaign_thermal.run import Floats
from campaign_thermal.shapes import Peak, peaks_of

STAYS_K = 50.0  # beyond a dip, baseline keeps its level this far; another exotherm does not
OVERLAP_K = 12.0  # an exotherm that starts this soon after an endothermic fall hides its end


@dataclass(frozen=True)
class Side:
    """How far the baseline may go on one side of a peak."""

    room: int  # rows from the top
    # Where a fall runs straight into the peak: how far from the valley the baseline may lie.
    doubt: float = 0.0


def side_of(outward: Floats, peak: Peak, least: float, row_k: float) -> Side:
    """`outward` is the levelled signal from the peak's top on. Dips under `least` are noise."""
    for dip in sorted(peaks_of(-outward, least), key=lambda dip: dip.top):
        valley = outward[dip.top]
        beyond = outward[dip.right : dip.right + int(STAYS_K / row_k) + 1]
        if (
            beyond.min() < valley + 0.3 * dip.prominence
            or valley > outward[0] - peak.prominence / 2
        ):
            continue
        # A shelf between the two is baseline, and the dip is an endotherm of its own.
        inner = outward[: dip.left + 1]
        gentle = 0.15 * min(peak.prominence / peak.width, dip.prominence / dip.width)
        low = min(outward[0] - 0.7 * peak.prominence, valley + 2 * dip.prominence)
        shelf = np.flatnonzero((np.abs(np.diff(inner)) < gentle) & (inner[1:] < low))
        if len(shelf):
            return Side(int(max(shelf[0], shelf[-1] - dip.width // 2)))
        near = max(0, dip.right - int(OVERLAP_K / row_k))
        return Side(dip.right, float(outward[near] - valley) if near < dip.top else 0.0)
    return Side(len(outward) - 1)
