"""What every model learns from and returns."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

FEWEST_RESULTS = 2
Z95 = 1.959964


@dataclass(frozen=True)
class Results:
    """One outcome's results in the order recorded. Every array has one entry a result."""

    rows: np.ndarray
    y: np.ndarray
    ids: np.ndarray
    sources: np.ndarray
    specimens: np.ndarray
    scatter: np.ndarray
    """Each result's sum of squared deviations of its specimens."""
    unit: str = ""

    @classmethod
    def plain(cls, rows: np.ndarray, y: np.ndarray) -> "Results":
        count = len(y)
        return cls(rows, y, np.arange(count), np.full(count, ""), np.ones(count), np.zeros(count))

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, index: Any) -> "Results":
        arrays = {k: v[index] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    @property
    def is_own(self) -> np.ndarray:
        return self.sources == ""

    @property
    def specimen_variance(self) -> float:
        """Pooled over results; 0 if no result has two specimens."""
        return float(self.scatter.sum() / max((self.specimens - 1).sum(), 1))


@dataclass(frozen=True)
class Prediction:
    mean: np.ndarray
    sd: np.ndarray
    """Of the true value."""
    sd_measured: np.ndarray
    """Of a new result, which adds the noise."""

    @property
    def low(self) -> np.ndarray:
        return self.mean - Z95 * self.sd_measured

    @property
    def high(self) -> np.ndarray:
        return self.mean + Z95 * self.sd_measured

    def interval(self, position: int) -> dict[str, float]:
        ends = {"mean": self.mean, "low": self.low, "high": self.high}
        return {name: float(f"{values[position]:.9g}") for name, values in ends.items()}


class Fitted(Protocol):
    def predict(self, rows: np.ndarray) -> Prediction:
        """For the lab's own runs, in the outcome's unit. A model with no interval has sd 0."""

    def expecting(self, rows: np.ndarray) -> "Fitted":
        """The model as it would be if these runs came out as predicted."""
