"""Mixtures as the arrays that the models read, and the interface that the models share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self
from zlib import crc32

import numpy as np
from scipy import sparse

from campaign.plugin.protocols import Reactant, Role
from campaign_tg.blends import Blends, equivalent_weight, fragments_per_kg, resin_shape
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.mixture import Compound, Mixture
from campaign_tg.network import has_neighbours, pair_features

# A descriptor that hardly varied in training must not alone make a new molecule unlike all others.
FARTHEST_Z = 4.0
# A fragment's column is a hash of its name, so that any two sets of rows can be compared.
FRAGMENT_COLUMNS = 2**18
# A process setting runs from 0 to 1, which is about this many of its standard deviations.
SPREADS_IN_A_SETTING = 4


@dataclass(frozen=True)
class Side:
    """The resins, or the hardeners: the distinct molecules, and how much of them each row has."""

    identities: np.ndarray
    """(molecules,) canonical SMILES, sorted."""
    descriptors: np.ndarray
    """(molecules, Mordred descriptors); no columns where they were not asked for."""
    segments: np.ndarray
    """(molecules, fields of network.Segment)."""
    shares: sparse.csr_array
    """(rows, molecules), by mass. Each row sums to 1."""
    molecule_of_row: np.ndarray
    """(rows,) positions in `identities`. For a blend, the molecule that the fewest rows have."""

    @classmethod
    def of(cls, mixtures: Sequence[Mixture], role: Role, with_descriptors: bool) -> Self:
        """Collect the molecules that have this role in the mixtures."""
        sides = [mixture.side(role) for mixture in mixtures]
        uses = Counter(each.reactant.smiles for side in sides for each in side)
        distinct = sorted(uses)
        column = {identity: index for index, identity in enumerate(distinct)}
        grams_by_row, rarest = [], []
        for side in sides:
            grams_by_row.append(
                [
                    (column[c.reactant.smiles], c.equivalents * equivalent_weight(c.reactant))
                    for c in side
                ]
            )
            identities = sorted(each.reactant.smiles for each in side)
            rarest.append(min(identities, key=lambda identity: uses[identity]))
        grams = _sparse(grams_by_row, len(distinct))
        featurizer = MordredFeaturizer()
        return cls(
            np.array(distinct),
            featurizer.descriptors(distinct) if with_descriptors else np.empty((len(distinct), 0)),
            featurizer.segments(distinct, role),
            sparse.csr_array(grams / grams.sum(axis=1)[:, None]),
            np.array([column[identity] for identity in rarest], dtype=int),
        )

    def take(self, rows: np.ndarray) -> Self:
        """Return the rows with these numbers, without the molecules that only other rows have."""
        shares = self.shares[rows]
        used = np.unique(shares.indices)
        return type(self)(
            self.identities[used],
            self.descriptors[used],
            self.segments[used],
            shares[:, used],
            np.searchsorted(used, self.molecule_of_row[rows]),
        )

    def is_among(self, other: "Side") -> np.ndarray:
        """Return, for each row, whether the other side has all of its molecules."""
        return self.shares @ np.isin(self.identities, other.identities, invert=True) == 0


@dataclass(frozen=True)
class Rows:
    """Mixtures with their sources and process settings, one a row. Build it with `of`."""

    resins: Side
    hardeners: Side
    keys: np.ndarray
    """(rows,) texts that repeats of a mixture share."""
    sources: np.ndarray
    """(rows,) labels. The source '' is the one that is predicted for."""
    settings: np.ndarray
    """(rows, process variables), scaled to 0..1."""
    reactants: list[Reactant]
    equivalents: sparse.csr_array
    """(rows, reactants)."""
    features: np.ndarray
    """(rows, blends.FEATURES)."""
    fragments: sparse.csr_array
    """(rows, FRAGMENT_COLUMNS), in mol/kg. Even columns are atoms; odd ones, with neighbours."""
    shapes: sparse.csr_array
    """(rows, FRAGMENT_COLUMNS): the mean `resin_shape`, by mass."""
    are_pairs: bool
    """Whether these rows were taken from stoichiometric pairs that have their descriptors."""

    @classmethod
    def of(
        cls,
        mixtures: Sequence[Mixture],
        sources: Sequence[str] = (),
        settings: np.ndarray | None = None,
        *,
        with_descriptors: bool = True,
    ) -> Self:
        """Compute the rows of these mixtures, through the featurizer's cache.

        With no `sources`, all are the user's own. Mordred's descriptors are slow to compute, and
        only the models of pairs and the paper's pipeline need them.
        """
        reactants = list(dict.fromkeys(c.reactant for each in mixtures for c in each.components))
        column = {reactant: index for index, reactant in enumerate(reactants)}
        equivalents = _sparse(
            [[(column[c.reactant], c.equivalents) for c in each.components] for each in mixtures],
            len(reactants),
        )
        blends = Blends(reactants, equivalents)
        fragments = _sparse([_hashed(fragments_per_kg(r)) for r in reactants], FRAGMENT_COLUMNS)
        shapes = _sparse([_hashed(resin_shape(r)) for r in reactants], FRAGMENT_COLUMNS)
        return cls(
            Side.of(mixtures, "resin", with_descriptors),
            Side.of(mixtures, "hardener", with_descriptors),
            np.array([mixture.key for mixture in mixtures], dtype=object),
            np.array(list(sources) or [""] * len(mixtures)),
            np.empty((len(mixtures), 0)) if settings is None else settings,
            reactants,
            equivalents,
            blends.features(),
            sparse.csr_array(blends.mass_fractions @ fragments),
            sparse.csr_array(blends.mass_fractions / blends.resin_fraction[:, None] @ shapes),
            with_descriptors and all(mixture.is_pair for mixture in mixtures),
        )

    @classmethod
    def of_pairs(
        cls,
        resins: Sequence[str],
        hardeners: Sequence[str],
        sources: Sequence[str] = (),
        settings: np.ndarray | None = None,
    ) -> Self:
        """Compute the rows of stoichiometric pairs, from each one's two canonical SMILES."""
        mixtures = [
            Mixture.pair(Compound(resin, resin, False), Compound(hardener, hardener, False))
            for resin, hardener in zip(resins, hardeners, strict=True)
        ]
        return cls.of(mixtures, sources, settings)

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: np.ndarray) -> Self:
        """Return the rows with these numbers, in that order."""
        return replace(
            self,
            resins=self.resins.take(rows),
            hardeners=self.hardeners.take(rows),
            keys=self.keys[rows],
            sources=self.sources[rows],
            settings=self.settings[rows],
            equivalents=self.equivalents[rows],
            features=self.features[rows],
            fragments=self.fragments[rows],
            shapes=self.shapes[rows],
        )

    @property
    def sides(self) -> tuple[Side, Side]:
        """The resins and the hardeners, in the order of `mixture.ROLES`."""
        return self.resins, self.hardeners

    @property
    def mixture_of_row(self) -> np.ndarray:
        """A number for each row, which repeats of a mixture share."""
        return np.unique(self.keys, return_inverse=True)[1]

    @property
    def blends(self) -> Blends:
        """The rows as networks, for their stoichiometry and shares by mass."""
        return Blends(self.reactants, self.equivalents)

    @property
    def network(self) -> np.ndarray:
        """The `network.PAIR_FEATURES` of each row, (rows, 5). The rows must be pairs."""
        resins, hardeners = (side.segments[side.molecule_of_row] for side in self.sides)
        return pair_features(resins + hardeners)

    @property
    def other_sources(self) -> np.ndarray:
        """The sorted labels of the sources, without the one that is predicted for."""
        return np.setdiff1d(self.sources, [""])


def _sparse(rows: list[list[tuple[int, float]]], columns: int) -> sparse.csr_array:
    """A matrix from each row's list of (column, value). Values in one column add up."""
    where, values = zip(*(cell for row in rows for cell in row), strict=True)
    of_row = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return sparse.csr_array((values, (of_row, where)), shape=(len(rows), columns))


def _hashed(fragments: dict[str, float]) -> list[tuple[int, float]]:
    """(column, value) for each fragment. The column is odd if the name includes neighbours."""
    cells = []
    for name, value in fragments.items():
        column = 2 * crc32(name.encode()) % FRAGMENT_COLUMNS
        if has_neighbours(name):
            column += 1
        cells.append((column, value))
    return cells


class DescriptorScale:
    """Standardises the descriptors that are defined for all training molecules and vary.

    `training` is (molecules, descriptors). `columns` are the numbers of the descriptors that it
    keeps.
    """

    def __init__(self, training: np.ndarray) -> None:
        spread = np.ptp(training, axis=0)  # NaN where a value is missing
        self.columns = np.flatnonzero(spread > 1e-9 * (1 + np.abs(training[0])))
        self._mean = training[:, self.columns].mean(axis=0)
        self._sd = training[:, self.columns].std(axis=0)

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        """Return (molecules, columns) z-scores. An undefined value counts as the training mean."""
        z = (descriptors[:, self.columns] - self._mean) / self._sd
        return np.clip(np.nan_to_num(z), -FARTHEST_Z, FARTHEST_Z)


@dataclass(frozen=True)
class Estimate:
    """A model's predictions: Tg in °C and its standard deviation in K, each (rows,)."""

    tg_c: np.ndarray
    sd_k: np.ndarray
    """Of a new measurement, by the model's own account. Validation scales it for each case."""
    members_c: dict[str, np.ndarray] = field(default_factory=dict)
    """What each of the paper's models predicts alone, by its name. The default gives none."""


class Fitted(Protocol):
    """An ensemble that has learnt from results. `weights` are its members', by name."""

    weights: dict[str, float]

    def predict(self, rows: Rows) -> Estimate:
        """Return what each row's source would measure for its mixture."""


Method = Callable[[Rows, np.ndarray], Fitted]
"""Learns from mixtures and their Tg in °C."""
