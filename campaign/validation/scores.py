"""Errors of predictions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Score:
    n: int
    mae: float | None
    r2: float | None
    """None where the measured values do not vary."""


def nearest_possible(said: np.ndarray, signs: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The values to score against: a prediction that lies past a limit such as >240 may be
    right."""
    return np.where(signs * (predicted - said) > 0, predicted, said)


def score(measured: np.ndarray, predicted: np.ndarray) -> Score:
    if not len(measured):
        return Score(0, None, None)
    errors = predicted - measured
    r2 = float(1 - np.mean(errors**2) / measured.var()) if np.ptp(measured) > 0 else None
    return Score(len(measured), float(np.abs(errors).mean()), r2)


def coverage(measured: np.ndarray, low: np.ndarray, high: np.ndarray) -> float | None:
    return float(np.mean((low <= measured) & (measured <= high))) if len(measured) else None


def clearly_smaller(errors: np.ndarray, baseline: np.ndarray) -> bool:
    """By a tenth at least, and by more than chance (one-sided paired t test, 2.5 %)."""
    saved = np.abs(baseline) - np.abs(errors)
    by_chance = stdtrit(len(saved) - 1, 0.975) * saved.std(ddof=1) / np.sqrt(len(saved))
    return bool(saved.mean() > max(by_chance, 0.1 * np.abs(baseline).mean()))
