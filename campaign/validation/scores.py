"""Errors of predictions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from campaign.scoring import r_squared


@dataclass(frozen=True)
class Score:
    """The mean absolute error and R² of `n` predictions. Both are None if there are none."""

    n: int
    mae: float | None
    r2: float | None
    """It is also None where the measured values do not vary."""


@dataclass(frozen=True)
class HeldOut(Score):
    """A score with the (results,) values behind it: the `measured` ones by `nearest_possible`."""

    measured: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, measured: np.ndarray, predicted: np.ndarray) -> "HeldOut":
        """Score predictions of results that the model was not fitted to, and keep both."""
        return cls(**vars(score(measured, predicted)), measured=measured, predicted=predicted)


def nearest_possible(said: np.ndarray, signs: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The values to score predictions against.

    They are the values as `said`, except that a prediction past a limit such as >240 may be right,
    and stands for itself. `signs` is as in `Results`.
    """
    return np.where(signs * (predicted - said) > 0, predicted, said)


def score(measured: np.ndarray, predicted: np.ndarray) -> Score:
    """Score the (results,) predictions against the measured values."""
    if not len(measured):
        return Score(0, None, None)
    mae = float(np.abs(predicted - measured).mean())
    return Score(len(measured), mae, r_squared(measured, predicted))


def coverage(measured: np.ndarray, low: np.ndarray, high: np.ndarray) -> float | None:
    """The fraction of the values that lie within their intervals; None if there are none."""
    return float(np.mean((low <= measured) & (measured <= high))) if len(measured) else None


def clearly_smaller(errors: np.ndarray, baseline: np.ndarray) -> bool:
    """Whether the `errors` are smaller than the `baseline`'s on the same results.

    They must be smaller by a tenth, and by more than chance (one-sided paired t test at 2.5 %).
    """
    saved = np.abs(baseline) - np.abs(errors)
    by_chance = stdtrit(len(saved) - 1, 0.975) * saved.std(ddof=1) / np.sqrt(len(saved))
    return bool(saved.mean() > max(by_chance, 0.1 * np.abs(baseline).mean()))
