"""Features of the network that a resin and a hardener form when mixed stoichiometrically."""

from typing import NamedTuple

import numpy as np

from campaign.plugin.tables import convert


class Segment(NamedTuple):
    """What one molecule brings to the network, per mole of epoxy groups. Segments add up."""

    mass_g: float
    chain_tg_k_g: float
    """Each atom's mass times the Tg of a chain of such atoms, summed."""
    flexible_bonds: float
    crosslinks: float
    """In units of three-way junctions."""
    aromatic_atoms: float
    aliphatic_ring_atoms: float
    para_rings: float
    dipoles: float
    hydroxyls: float


ZERO_C_IN_K = convert(0.0, "°C", "K")
# Stiffness and crosslinks multiply Tg in kelvin, so its logarithm is modelled. This is the spread
# of that logarithm among epoxies: about 50 K at 150 °C.
LOG_TG_SPREAD = 0.12
PAIR_FEATURES = (
    "rigidity",
    "crosslinks per flexible bond",
    "aromatic atoms per kg",
    "flexible bonds per kg",
    "dipoles per kg",
)
# Keeps the logarithm finite for linear chains, which entangle about once in 50 flexible bonds.
ENTANGLEMENTS_PER_BOND = 0.02


def pair_features(mixture: np.ndarray) -> np.ndarray:
    """Return PAIR_FEATURES, (..., 5), from sums of a resin's and a hardener's Segment, (..., 9).

    They are few enough to be learnt from a campaign's first results. The rigidity is the logarithm
    of a rough Tg in kelvin: as in DiMarzio's relation, crosslinks raise the Tg of the chain in
    proportion to their number per flexible bond.
    """
    total = Segment(*np.moveaxis(mixture, -1, 0))
    crosslinks_per_bond = np.maximum(total.crosslinks, 0) / total.flexible_bonds
    return np.stack(
        [
            np.log(total.chain_tg_k_g / total.mass_g * (1 + 2 * crosslinks_per_bond)),
            np.log(crosslinks_per_bond + ENTANGLEMENTS_PER_BOND),
            1000 * total.aromatic_atoms / total.mass_g,
            1000 * total.flexible_bonds / total.mass_g,
            1000 * total.dipoles / total.mass_g,
        ],
        axis=-1,
    )


def segment_features(segments: np.ndarray) -> np.ndarray:
    """Turn Segments, (molecules, 9), into log equivalent weight and then each count per gram."""
    mass_g = segments[:, :1]
    return np.hstack([np.log(mass_g), segments[:, 1:] / mass_g])


def matern_3_2(distance: np.ndarray) -> np.ndarray:
    """Return the Matérn 3/2 correlation, from 1 down to 0, at a distance in length scales."""
    scaled = 3**0.5 * distance
    return (1 + scaled) * np.exp(-scaled)


class Profile(NamedTuple):
    """One resin or hardener molecule, as the features of a blend need it."""

    molar_mass: float
    """In g/mol."""
    equivalents: float
    """Epoxy groups that it has, or takes; only typical where `countable` is false."""
    countable: bool
    groups: dict[str, float]
    """Its reactive groups by kind. A catalyst has none."""
    initiates: bool
    """Whether it makes epoxy groups react with one another."""
    has_side_reactions: bool
    """Whether it has further groups that may react, so that a mixture's index is in doubt."""
    segment: list[float]
    """The fields of Segment."""
    fragments: dict[str, int]
    """Atoms by type, and by type with their neighbours (those names have a colon)."""
    wider_fragments: dict[str, int]
    """Atoms by their surroundings up to two bonds away, each under a short code."""


def has_neighbours(fragment: str) -> bool:
    """Return whether a key of `Profile.fragments` is an atom with its neighbours, or one alone."""
    return ":" in fragment
