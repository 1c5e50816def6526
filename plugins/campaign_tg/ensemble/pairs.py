"""Rows of resin × hardener pairs, as the models see them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from campaign.plugin.protocols import Role
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.network import pair_features

# A descriptor that hardly varied in training must not alone make a new molecule unlike all others.
FARTHEST_Z = 4.0


@dataclass(frozen=True)
class Side:
    """The resins, or the hardeners: the distinct molecules, and which one each row has."""

    identities: np.ndarray
    descriptors: np.ndarray
    segments: np.ndarray
    of_row: np.ndarray

    @classmethod
    def of(cls, identities: Sequence[str], role: Role, featurizer: MordredFeaturizer) -> Self:
        distinct = sorted(set(identities))
        position = {identity: index for index, identity in enumerate(distinct)}
        return cls(
            np.array(distinct),
            featurizer.descriptors(distinct),
            featurizer.segments(distinct, role),
            np.array([position[identity] for identity in identities], dtype=int),
        )

    def take(self, rows: np.ndarray) -> Self:
        """These rows, with no trace of the molecules that only other rows have."""
        used, of_row = np.unique(self.of_row[rows], return_inverse=True)
        return type(self)(
            self.identities[used], self.descriptors[used], self.segments[used], of_row
        )

    def is_among(self, other: "Side") -> np.ndarray:
        """For each row, whether the other side has its molecule."""
        return np.isin(self.identities, other.identities)[self.of_row]


@dataclass(frozen=True)
class Pairs:
    resins: Side
    hardeners: Side
    sources: np.ndarray
    """(rows,) labels. The source '' has no offset."""
    settings: np.ndarray
    """(rows, process variables), scaled to 0..1."""

    @classmethod
    def of(
        cls,
        resins: Sequence[str],
        hardeners: Sequence[str],
        sources: Sequence[str] = (),
        settings: np.ndarray | None = None,
    ) -> Self:
        """From each row's identities, through the featurizer's cache."""
        featurizer = MordredFeaturizer()
        return cls(
            Side.of(resins, "resin", featurizer),
            Side.of(hardeners, "hardener", featurizer),
            np.array(list(sources) or [""] * len(resins)),
            np.empty((len(resins), 0)) if settings is None else settings,
        )

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            resins=self.resins.take(rows),
            hardeners=self.hardeners.take(rows),
            sources=self.sources[rows],
            settings=self.settings[rows],
        )

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.resins, self.hardeners

    @property
    def pair_of_row(self) -> np.ndarray:
        """(rows,) labels that repeats of a pair share."""
        return self.resins.of_row * len(self.hardeners.identities) + self.hardeners.of_row

    @property
    def network(self) -> np.ndarray:
        """(rows, network.PAIR_FEATURES)."""
        resins, hardeners = (side.segments[side.of_row] for side in self.sides)
        return pair_features(resins + hardeners)

    @property
    def other_sources(self) -> np.ndarray:
        return np.setdiff1d(self.sources, [""])


class DescriptorScale:
    """Standardises the descriptors that are defined for all training molecules and vary."""

    def __init__(self, training: np.ndarray) -> None:
        spread = np.ptp(training, axis=0)  # NaN where a value is missing
        self.columns = np.flatnonzero(spread > 1e-9 * (1 + np.abs(training[0])))
        self._mean = training[:, self.columns].mean(axis=0)
        self._sd = training[:, self.columns].std(axis=0)

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        """A value that is undefined for a new molecule counts as the training mean."""
        z = (descriptors[:, self.columns] - self._mean) / self._sd
        return np.clip(np.nan_to_num(z), -FARTHEST_Z, FARTHEST_Z)


@dataclass(frozen=True)
class Estimate:
    tg_c: np.ndarray
    sd_k: np.ndarray
    """Of a new measurement, by the model's own account. Validation scales it for each case."""


class Fitted(Protocol):
    weights: dict[str, float]

    def predict(self, pairs: Pairs) -> Estimate: ...


Method = Callable[[Pairs, np.ndarray], Fitted]
"""Learns from pairs and their Tg in °C."""
