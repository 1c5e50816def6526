"""Results that are known only to lie in an interval: limits such as >240, and ratings.

Expectation propagation (Minka 2001) stands a normal observation in for each. That is a Tobit model
for limits, and an ordered probit for ratings.
"""

import numpy as np
from scipy.special import log_ndtr

VAGUE = 1e3  # the variance of a stand-in that says next to nothing
LOG_ROOT_TAU = 0.9189385332046727


def log_chance_between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The logarithm of the chance that a standard normal variable lies between the two ends.

    It stays accurate far into the tails. Either end may be infinite.
    """
    flipped = low > 0  # work in the lower tail, where the logarithm keeps its digits
    low, high = np.where(flipped, -high, low), np.where(flipped, -low, high)
    with np.errstate(invalid="ignore"):
        apart = np.nan_to_num(log_ndtr(low) - log_ndtr(high), nan=0.0, neginf=-np.inf)
    return log_ndtr(high) + np.log(np.maximum(-np.expm1(apart), 1e-300))


def pseudo_observations(
    mean: np.ndarray, variance: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Normal observations that stand in for the knowledge that a value lies in an interval.

    Given each result's predicted `mean` and `variance`, it returns the value and the variance of an
    observation that would give the same posterior mean and variance as the interval from `low` to
    `high`. Every array is (results,).
    """
    sd = np.sqrt(variance)
    a, b = ((low - mean) / sd).clip(-60, 30), ((high - mean) / sd).clip(-30, 60)
    b = np.maximum(b, a + 1e-3)
    log_chance = log_chance_between(a, b)
    at_a, at_b = (np.exp(-(end**2) / 2 - LOG_ROOT_TAU - log_chance) for end in (a, b))
    shift = at_a - at_b
    explained = (shift**2 - a * at_a + b * at_b).clip(1 / VAGUE, 1 - 1e-6)
    return mean + sd * shift / explained, variance * (1 - explained) / explained
