"""What every model learns from and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from campaign.domain import Observation, Outcome
from campaign.models.scales import RatingScale, Scale

FEWEST_RESULTS = 2
Z95 = 1.959964
AS_IT_IS = Outcome(scale="linear", plausible=(-np.inf, np.inf))


@dataclass(frozen=True)
class Results:
    """One outcome's results in the order recorded. Every array has one entry a result."""

    rows: np.ndarray
    y: np.ndarray
    """In the outcome's unit; for a rating, the level's position."""
    ids: np.ndarray
    sources: np.ndarray
    specimens: np.ndarray
    scatter: np.ndarray
    """Each result's sum of squared deviations of its specimens."""
    signs: np.ndarray
    """1 where the true value lies above `y`, -1 where it lies below, and else 0."""
    outcome: Outcome = AS_IT_IS

    @classmethod
    def plain(cls, rows: np.ndarray, y: np.ndarray, outcome: Outcome = AS_IT_IS) -> "Results":
        """Exact values of the lab's own, one specimen each."""
        count, zeros = len(y), np.zeros(len(y))
        return cls(rows, y, np.arange(count), np.full(count, ""), zeros + 1, zeros, zeros, outcome)

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        said: Sequence[Observation],
        ids: list[int],
        sources: list[str],
        outcome: Outcome,
    ) -> "Results":
        return cls(
            rows,
            np.array([outcome.number(each) for each in said], dtype=float),
            np.array(ids, dtype=int),
            np.array(sources, dtype=str),
            np.array([1 if each.ratings else each.specimen_count for each in said], dtype=float),
            np.array([(each.specimen_count - 1) * (each.specimen_sd or 0.0) ** 2 for each in said]),
            np.array([{">": 1.0, "<": -1.0}.get(each.sign, 0.0) for each in said]),
            outcome,
        )

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        names = (k for k, v in vars(parts[0]).items() if isinstance(v, np.ndarray))
        arrays: Any = {name: np.concatenate([getattr(p, name) for p in parts]) for name in names}
        return replace(parts[0], **arrays)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, index: Any) -> "Results":
        arrays = {k: v[index] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    @property
    def is_own(self) -> np.ndarray:
        return self.sources == ""

    @property
    def fingerprint(self) -> bytes:
        """All that a model learns from."""
        arrays = self.rows, self.y, self.specimens, self.scatter, self.signs
        return b"".join(each.tobytes() for each in arrays) + repr(self.sources.tolist()).encode()

    def specimen_variance(self, scale: Scale) -> float:
        """Pooled over results, on the scale; 0 if no result has two specimens."""
        squares = self.scatter * scale.slope(self.y) ** 2
        return float(squares.sum() / max((self.specimens - 1).sum(), 1))


@dataclass(frozen=True)
class Prediction:
    """A normal distribution for each row on the model's scale; `mean`, `low` and `high` are off
    it."""

    latent: np.ndarray
    sd: np.ndarray
    """Of the true value."""
    sd_measured: np.ndarray
    """Of a new result, which adds the noise."""
    scale: Scale = field(default_factory=Scale)

    @property
    def mean(self) -> np.ndarray:
        """In the outcome's unit. On a log scale it is the median."""
        return self.scale.centre(self.latent, self.sd_measured)

    @property
    def low(self) -> np.ndarray:
        return self.scale.value(self.latent - Z95 * self.sd_measured)

    @property
    def high(self) -> np.ndarray:
        return self.scale.above(self.latent, Z95 * self.sd_measured)

    def intervals(self, outcome: Outcome) -> list[dict[str, Any]]:
        """Each row's `mean`, `low` and `high`. A rating has levels there, and their `chances`. A
        row that a prior declines has nothing."""
        ends = np.column_stack([self.mean, self.low, self.high])
        names = ("mean", "low", "high")
        if not isinstance(self.scale, RatingScale):
            return [
                {n: float(f"{v:.9g}") for n, v in zip(names, row, strict=True)}
                if np.isfinite(row).all()
                else {}
                for row in ends
            ]
        ends[:, 0] = self.scale.value(self.latent)
        chances = self.scale.chances(self.latent, self.sd_measured).round(4).tolist()
        return [
            {name: outcome.levels[int(value)] for name, value in zip(names, row, strict=True)}
            | {"chances": dict(zip(outcome.levels, each, strict=True))}
            for row, each in zip(ends, chances, strict=True)
        ]


@dataclass(frozen=True)
class Doubt:
    """A result that the model leaves out until it is corrected, or a repeat confirms it."""

    id: int
    value: float
    expected: float
    perhaps: float | None
    """A slip of the keys that would explain it."""


class Fitted(Protocol):
    def predict(self, rows: np.ndarray) -> Prediction:
        """For the lab's own runs. A model with no interval has sd 0."""

    def expecting(self, rows: np.ndarray) -> "Fitted":
        """The model as it would be if these runs came out as predicted."""
