"""What the structures of a space's resins and hardeners tell a model."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from campaign.domain import Part
from campaign.extensions import registry
from campaign.spaces.space import Space

Structures = tuple[str | None, ...]


@dataclass(frozen=True)
class MoleculeChoice:
    """A choice among molecules, held in `column` of the rows."""

    column: int
    structures: Structures
    coordinates: np.ndarray
    """(labels, axes): principal components, scaled so that two typical molecules are 1 apart."""


@lru_cache(maxsize=8)
def _coordinates(featurizer: str, structures: Structures) -> np.ndarray:
    is_known = np.array([each is not None for each in structures])
    features = registry.featurizer(featurizer).molecule_features(tuple(filter(None, structures)))
    varying = features[:, np.ptp(features, axis=0) > 1e-12]
    known = np.zeros((len(features), 1))
    if varying.size:
        scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
        left, lengths, _ = np.linalg.svd(scaled / np.sqrt(2 * scaled.shape[1]), full_matrices=False)
        known = (left * lengths)[:, lengths > 1e-9]
    coordinates = np.zeros((len(structures), known.shape[1]))
    coordinates[is_known] = known
    # A product with no structure is a label: on an axis of its own, as far from all as any.
    return np.hstack([coordinates, np.eye(len(structures))[:, ~is_known] / np.sqrt(2)])


def _structures(space: Space, part: Part) -> Structures:
    names = space.labels(space.column[part.name]) if part.is_choice else part.ingredients
    return tuple(map(part.structure, names))


def molecule_choices(space: Space) -> list[MoleculeChoice]:
    """The parts that choose among molecules with known structures, the resins' first."""
    parts = [p for p in space.spec.parts if p.is_choice and any(map(p.structure, p.ingredients))]
    found = []
    for part in sorted(parts, key=lambda part: part.role != "resin"):
        structures = _structures(space, part)
        coordinates = _coordinates(space.spec.featurizer, structures)
        found.append(MoleculeChoice(space.column[part.name], structures, coordinates))
    return found


@lru_cache(maxsize=4)
def _pair_features(featurizer: str, resins: Structures, hardeners: Structures) -> np.ndarray:
    """(resins, hardeners, features), about 0..1. A pair with an unknown structure is average."""
    known = registry.featurizer(featurizer).pair_features(
        tuple(filter(None, resins)), tuple(filter(None, hardeners))
    )
    # Four standard deviations span about 1, like the other inputs.
    spread = 4 * known.std(axis=(0, 1))
    pairs = np.full((len(resins), len(hardeners), known.shape[2]), 0.5)
    cells = np.ix_(*([each is not None for each in side] for side in (resins, hardeners)))
    pairs[cells] += (known - known.mean(axis=(0, 1))) / np.where(spread > 1e-12, spread, 1)
    return pairs


class Network:
    """Features of the cured network, from the structures of its resins and hardeners.

    A blend's features are those of its resin-hardener pairs, weighted by their shares of the
    reactive groups.
    """

    def __init__(self, space: Space, resins: Part, hardeners: Part) -> None:
        self.space, self.resins, self.hardeners = space, resins, hardeners
        structures = (_structures(space, part) for part in (resins, hardeners))
        self.pairs = _pair_features(space.spec.featurizer, *structures)

    def _side(self, part: Part, rows: np.ndarray) -> np.ndarray:
        """A choice's position, (rows,); or else each material's share of the groups."""
        if part.is_choice:
            return rows[:, self.space.column[part.name]].astype(int)
        if not part.is_blend:
            return np.zeros(len(rows), dtype=int)
        moles = [
            sum(each[name] for each in self.space.spec.moles_per_gram) for name in part.ingredients
        ]
        groups = rows[:, [self.space.column[name] for name in part.ingredients]] * moles
        return groups / (groups.sum(axis=1, keepdims=True) + 1e-300)

    def features(self, rows: np.ndarray) -> np.ndarray:
        """(rows, features), each scaled to about 0..1."""
        resin, hardener = self._side(self.resins, rows), self._side(self.hardeners, rows)
        if resin.ndim == hardener.ndim == 1:
            return self.pairs[resin, hardener]
        if hardener.ndim == 1:
            return np.einsum("nr,rnf->nf", resin, self.pairs[:, hardener])
        by_hardener = self.pairs[resin] if resin.ndim == 1 else np.tensordot(resin, self.pairs, 1)
        return np.einsum("nh,nhf->nf", hardener, by_hardener)
