"""Widening a model's intervals to match the errors that it has made in this campaign."""

import numpy as np

from campaign.models.base import Z95

# Before there are misses to go by, intervals are about those of Student's t with 10 degrees.
FIRST_WIDENING, RESULTS_FOR_HALF = 1.15, 5
# Left-out misses flatter a model: they helped to choose its hyperparameters, and a few never show
# the tail. With many results that fades.
FLATTERY, MANY_MISSES = 1.7, 60


def widening(misses: np.ndarray) -> float:
    """The factor, at least 1, by which to widen the model's normal 95 % intervals.

    `misses` are its leave-one-out errors, in its own standard deviations and without sign.
    """
    if not (count := len(misses)):
        return FIRST_WIDENING
    flattery = FLATTERY ** (MANY_MISSES**2 / (MANY_MISSES**2 + count**2))
    own = flattery * np.quantile(misses, 0.95) / Z95
    return float(max(1, np.average([FIRST_WIDENING, own], weights=[RESULTS_FOR_HALF, count])))
