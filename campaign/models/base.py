"""What every model learns from and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from campaign.domain import Observation, Outcome, Prediction
from campaign.models.scales import RatingScale, Scale

MOST_RESULTS = 2000  # that a GP is fitted to, as its time grows with their cube
Z95 = 1.959964
PLAIN_OUTCOME = Outcome(scale="linear", plausible=(-np.inf, np.inf))


@dataclass(frozen=True)
class Results:
    """One outcome's results as arrays, in the order recorded.

    Each array has one entry a result. Indexing gives the chosen results.
    """

    rows: np.ndarray
    """(results, inputs): the formulations, as rows of the space."""
    y: np.ndarray
    """The values in the outcome's unit; for a rating, the level's position from 0."""
    ids: np.ndarray
    """The runs' IDs. A result of another source has a negative one."""
    sources: np.ndarray
    """The name of each result's source; empty for the lab's own."""
    specimens: np.ndarray
    """How many specimens each value is the mean of."""
    scatter: np.ndarray
    """The sum of the specimens' squared deviations from that mean."""
    signs: np.ndarray
    """1 where the true value lies above `y` (as in >240), -1 where it lies below, and else 0."""
    outcome: Outcome = PLAIN_OUTCOME

    @classmethod
    def plain(cls, rows: np.ndarray, y: np.ndarray, outcome: Outcome = PLAIN_OUTCOME) -> "Results":
        """Results from bare numbers, taken as the lab's own exact values of one specimen each."""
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
        """Results from the ledger's observations, with one row, ID and source for each."""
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
        """Several sets of results for one outcome, one after another."""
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
        """Whether each result was measured in this campaign, and not by another source."""
        return self.sources == ""

    @property
    def fingerprint(self) -> bytes:
        """Bytes that change whenever a model of these results could. Caches use them as a key."""
        arrays = self.rows, self.y, self.specimens, self.scatter, self.signs
        return b"".join(each.tobytes() for each in arrays) + repr(self.sources.tolist()).encode()

    def thinned(self, most: int) -> "Results":
        """At most so many results, spaced evenly by rank, so that the best and the worst stay."""
        if len(self) <= most:
            return self
        order = np.lexsort((np.random.default_rng(0).random(len(self)), self.y))
        return self[np.sort(order[np.linspace(0, len(self) - 1, most).round().astype(int)])]

    def specimen_variance(self, scale: Scale) -> float:
        """The variance between specimens of one batch, pooled over the results, on the given scale.

        It is 0 if no result has two specimens.
        """
        squares = self.scatter * scale.slope(self.y) ** 2
        return float(squares.sum() / max((self.specimens - 1).sum(), 1))


@dataclass(frozen=True)
class Predictive:
    """The predictive distribution, a normal one, of each of some rows.

    The fields are (rows,) arrays on the model's `scale`, which may be a logarithm. `mean`, `low`
    and `high` give them in the outcome's unit.
    """

    latent: np.ndarray
    """The distribution's mean."""
    sd: np.ndarray
    """The standard deviation of the formulation's true value."""
    sd_measured: np.ndarray
    """The standard deviation of a new measurement, which includes the noise."""
    scale: Scale = field(default_factory=Scale)

    @property
    def mean(self) -> np.ndarray:
        """The predicted value in the outcome's unit. On a log scale it is the median."""
        return self.scale.centre(self.latent, self.sd_measured)

    @property
    def low(self) -> np.ndarray:
        """The lower end of the 95 % interval for a new measurement, in the outcome's unit."""
        return self.scale.value(self.latent - Z95 * self.sd_measured)

    @property
    def high(self) -> np.ndarray:
        """The upper end of the 95 % interval for a new measurement, in the outcome's unit."""
        return self.scale.above(self.latent, Z95 * self.sd_measured)

    def predictions(self, outcome: Outcome) -> list[Prediction]:
        """Each row's prediction, to nine digits or as a rating's levels."""
        ends, scale = np.column_stack([self.mean, self.low, self.high]), self.scale
        if not isinstance(scale, RatingScale):
            rounded = ([float(f"{value:.9g}") for value in row] for row in ends)
            return [Prediction(mean, low, high, scale.name) for mean, low, high in rounded]
        ends[:, 0] = scale.value(self.latent)
        levels = np.array(outcome.levels)[ends.astype(int)].tolist()
        chances = scale.chances(self.latent, self.sd_measured).round(4).tolist()
        return [
            Prediction(mean, low, high, scale.name, dict(zip(outcome.levels, each, strict=True)))
            for (mean, low, high), each in zip(levels, chances, strict=True)
        ]


@dataclass(frozen=True)
class Doubt:
    """A result that looks mistyped.

    The model leaves it out until it is corrected, or a repeat confirms it. `value` is as recorded,
    and `expected` is what a model without it predicts.
    """

    id: int
    value: float
    expected: float
    perhaps: float | None
    """The value that a common typing error would have turned into this one, if there is one."""


@dataclass(frozen=True)
class SourceWeight:
    """How far one source agrees with this lab. `results` is how many the source has."""

    source: str
    results: int
    weight: float | None = None
    """What this lab's outcome gains for each unit of the source's; None until the lab has results.
    """
    weight_sd: float | None = None
    agreement: str = "untested"
    """One of agrees, reversed, unrelated and untested."""


class FittedModel(Protocol):
    """What every fitted model of one outcome can do."""

    def predict(self, rows: np.ndarray) -> Predictive:
        """Predict this lab's result for each of the (rows, inputs).

        A model that gives no intervals has standard deviations of 0.
        """

    def with_pending(self, rows: np.ndarray) -> "FittedModel":
        """The model as it would be if these waiting runs came out as predicted.

        It is surer near them, which keeps the runs of a batch apart.
        """
