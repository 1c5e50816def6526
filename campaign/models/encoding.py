"""Rows of a space as the numbers that models see."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from campaign.extensions import registry
from campaign.models.base import Results
from campaign.spaces.axes import Labels
from campaign.spaces.space import Space

MOLECULE_COLUMNS = 6


@dataclass(frozen=True)
class Molecules:
    """Features of every resin and hardener that a space has met, by their index in a row."""

    identities: tuple[tuple[str, ...], tuple[str, ...]]
    coordinates: tuple[np.ndarray, ...]
    """Principal components, scaled so that two typical molecules are about 1 apart."""
    pairs: np.ndarray


def _coordinates(features: np.ndarray) -> np.ndarray:
    varying = features[:, np.ptp(features, axis=0) > 1e-12]
    if not varying.size:
        return np.zeros((len(features), 1))
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    left, lengths, _ = np.linalg.svd(scaled / np.sqrt(2 * scaled.shape[1]), full_matrices=False)
    return (left * lengths)[:, lengths > 1e-9]


@lru_cache(maxsize=4)
def _molecules(name: str, resins: tuple[str, ...], hardeners: tuple[str, ...]) -> Molecules:
    featurizer = registry.featurizer(name)
    coordinates = tuple(_coordinates(featurizer.molecule_features(s)) for s in (resins, hardeners))
    pairs = featurizer.pair_features(resins, hardeners)
    # Four standard deviations span about 1, like the other inputs.
    spread = 4 * pairs.std(axis=(0, 1))
    pairs = (pairs - pairs.mean(axis=(0, 1))) / np.where(spread > 1e-12, spread, 1) + 0.5
    return Molecules((resins, hardeners), coordinates, pairs)


def molecules(space: Space) -> Molecules:
    resins, hardeners = (
        tuple(shelf[name].smiles if name in shelf else name for name in space.labels(column))
        for column, shelf in enumerate(space.spec.shelves.values())
    )
    return _molecules(space.spec.featurizer, resins, hardeners)


class Encoder:
    """Scales each input to about 0..1, over its bounds and the results it was built from."""

    def __init__(self, space: Space, results: Results) -> None:
        self.space = space
        self.molecules = molecules(space) if space.spec.kind == "pairs" else None
        self.sources = sorted(set(results.sources) - {""})
        self.low, high = results.rows.min(axis=0), results.rows.max(axis=0)
        if space.mixture:
            least, most = space.share_range
            self.low[space.shares] = np.minimum(self.low[space.shares], least)
            high[space.shares] = np.maximum(high[space.shares], most)
        self.levels: dict[int, np.ndarray] = {}
        self.variables = [space.names.index(name) for name in space.spec.variables]
        for column in self.variables:
            if isinstance(axis := space.axes[column], Labels):
                self.levels[column] = np.union1d(axis.levels, results.rows[:, column])
            else:
                self.low[column] = min(self.low[column], axis.low)
                high[column] = max(high[column], axis.high)
        self.width = np.where(high - self.low > 1e-3 * space.widths, high - self.low, space.widths)

    def shares(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.low) / self.width)[:, self.space.shares]

    def settings(self, rows: np.ndarray) -> np.ndarray:
        columns = [np.empty((len(rows), 0))]
        for i in self.variables:
            if i in self.levels:
                columns.append((rows[:, [i]] == self.levels[i]) / np.sqrt(2))
            else:
                columns.append((rows[:, [i]] - self.low[i]) / self.width[i])
        return np.hstack(columns)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """Shares or pair features, then process variables."""
        if self.molecules:
            first = self.molecules.pairs[rows[:, 0].astype(int), rows[:, 1].astype(int)]
        else:
            first = self.shares(rows)
        return np.hstack([first, self.settings(rows)])

    def offsets(self, sources: np.ndarray) -> np.ndarray:
        """A column for each other source, so that its results can sit at a level of their own."""
        return (sources[:, None] == np.array(self.sources, dtype=str)).astype(float)

    def flat(self, rows: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
        """Everything in one matrix, for models that know nothing of the space."""
        leading = [
            each[rows[:, role].astype(int), :MOLECULE_COLUMNS]
            for role, each in enumerate(self.molecules.coordinates if self.molecules else ())
        ]
        offsets = self.offsets(np.full(len(rows), "") if sources is None else sources)
        return np.hstack([*leading, self.inputs(rows), offsets])
