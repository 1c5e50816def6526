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


# Keeps the logarithm finite for linear chains, which entangle about once in 50 flexible bonds.
ENTANGLEMENTS_PER_BOND = 0.02


def network_features(mixture: np.ndarray) -> dict[str, np.ndarray]:
    """Named features, each (...), from sums of a resin's and a hardener's Segment, (..., 9)."""
    total = dict(zip(Segment._fields, np.moveaxis(mixture, -1, 0), strict=True))
    per_kg = {name: 1000 * count / total["mass_g"] for name, count in total.items()}
    chain_tg_k = total["chain_tg_k_g"] / total["mass_g"]
    crosslinks_per_bond = np.maximum(total["crosslinks"], 0) / total["flexible_bonds"]
    return {
        # As in DiMarzio's relation, crosslinks raise the Tg of the chain in proportion to their
        # number per flexible bond.
        "rigidity": chain_tg_k * (1 + 2 * crosslinks_per_bond),
        "chain stiffness": chain_tg_k,
        "crosslinks per flexible bond": np.log(crosslinks_per_bond + ENTANGLEMENTS_PER_BOND),
        "crosslinks": per_kg["crosslinks"],
        "flexible bonds": per_kg["flexible_bonds"],
        "aromatic atoms": per_kg["aromatic_atoms"],
        "aliphatic ring atoms": per_kg["aliphatic_ring_atoms"],
        "para rings": per_kg["para_rings"],
        "dipoles": per_kg["dipoles"],
        "hydroxyls": per_kg["hydroxyls"],
    }


# Few enough to be learnt from a campaign's first results.
LEADING_FEATURES = (
    "rigidity",
    "crosslinks per flexible bond",
    "aromatic atoms",
    "flexible bonds",
    "dipoles",
)


def leading_features(mixture: np.ndarray) -> np.ndarray:
    """(..., 5) from summed segments (..., 9)."""
    features = network_features(mixture)
    return np.stack([features[name] for name in LEADING_FEATURES], axis=-1)
