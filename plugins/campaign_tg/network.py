"""Features of the network that a resin and a hardener form when mixed stoichiometrically."""

from typing import NamedTuple

import numpy as np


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
    """PAIR_FEATURES, (..., 5), from sums of a resin's and a hardener's Segment, (..., 9).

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
    """(molecules, 9): the logarithm of the equivalent weight, then each count per gram."""
    mass_g = segments[:, :1]
    return np.hstack([np.log(mass_g), segments[:, 1:] / mass_g])
