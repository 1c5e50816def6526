"""Features of the network that any blend of resins and hardeners forms, at any stoichiometry.

All are functions of sums over a mixture's reactants, so many mixtures cost one matrix product.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from campaign.plugin.protocols import Reactant, Role
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.network import Profile, Segment

HARDENER_KINDS = (
    "aromatic amine",
    "aliphatic amine",
    "anhydride",
    "phenol",
    "acid",
    "thiol",
    "cyanate",
    "guanidine",
)
# Each feature's round centre and spread among published epoxies. Unlike those of a small table,
# they keep a feature's weight the same whichever mixtures were measured first.
FEATURES = {
    "rigidity": (6.07, 0.14),
    "log chain Tg": (5.92, 0.07),
    "crosslinks per flexible bond": (0.08, 0.07),
    "crosslinks per kg": (2.2, 1.8),
    "log flexible bonds per kg": (3.3, 0.25),
    "aromatic atoms per kg": (28.0, 12.0),
    "aliphatic ring atoms per kg": (6.0, 9.0),
    "para rings per kg": (4.0, 2.0),
    "dipoles per kg": (2.0, 2.5),
    "hydroxyls formed per kg": (2.9, 2.0),
    "epoxy groups per kg": (4.0, 1.3),
    "epoxy groups per molecule": (2.2, 0.6),
    "hardener by mass": (0.3, 0.14),
    "epoxy left over": (0.0, 0.15),
    "epoxy polymerised": (0.0, 0.15),
    "amine left over": (0.0, 0.15),
    "other hardener left over": (0.0, 0.15),
    "initiated": (0.0, 0.15),
    "aromatic amine": (0.3, 0.5),
    "aliphatic amine": (0.25, 0.5),
    "anhydride": (0.2, 0.5),
} | dict.fromkeys(HARDENER_KINDS[3:], (0.0, 0.5))
# Groups of columns of FEATURES.
RIGIDITY = slice(0, 1)
STIFFNESS = [0, 1, 2, 4, 5]
STOICHIOMETRY = slice(13, 18)
# One odd feature must not carry a linear trend far beyond anything measured.
FARTHEST_Z = 4.0
# Moles of initiator per epoxy group at which it has half its effect.
HALF_INITIATED = 0.02
# Hardeners other than amines are cured hot, with an accelerator that no table of reactants lists.
# So this share of the epoxy groups that they leave over is taken to polymerise.
POLYMERISED_BY_ACCELERATOR = 0.5
# Less hardener than this, per epoxy group, no longer sets the kind of network.
TRACE_INDEX = 0.05
# The fall in log Tg per share of epoxy groups, and of amine hydrogens, that find no partner in an
# amine cure: about 50 K at an index of 0.6, and 40 K at 2. The fit only corrects these, because
# many published rows that are far off stoichiometry have a miscounted or mistyped ratio.
SPARE_EPOXY_LOSS = 0.3
SPARE_AMINE_LOSS = 0.2


@lru_cache(maxsize=4096)
def profile_of(smiles: str, role: Role) -> Profile:
    """Return a molecule's Profile, kept in memory after the first call.

    Raises CampaignError for a molecule that cannot have this role.
    """
    return MordredFeaturizer().profile(smiles, role)


def equivalent_weight(reactant: Reactant) -> float:
    """Return the equivalent weight in g/eq: the lot's if stated, or else the structure's."""
    profile = profile_of(reactant.smiles, reactant.role)
    return reactant.equivalent_weight or profile.molar_mass / profile.equivalents


def _per_equivalent(reactant: Reactant) -> dict[str, float]:
    """What one equivalent of a reactant adds to each of the sums that `Blends` keeps."""
    profile = profile_of(reactant.smiles, reactant.role)
    grams = equivalent_weight(reactant)
    # A lot that is heavier than its structure is a longer molecule with the same groups. Where
    # groups cannot be counted, an equivalent weight is only a convention, and the mass decides.
    molecules = 1 / profile.equivalents if profile.countable else grams / profile.molar_mass
    is_resin = reactant.role == "resin"
    counts = np.array(profile.segment) * grams / profile.segment[0]
    return {
        **dict(zip(Segment._fields, counts, strict=True)),
        **{kind: molecules * profile.groups.get(kind, 0) for kind in ("epoxy", *HARDENER_KINDS)},
        "curing groups": 0 if is_resin else molecules * sum(profile.groups.values()),
        "resin molecules": molecules if is_resin else 0,
        "linked molecules": molecules if profile.groups else 0,
        "initiators": molecules if profile.initiates else 0,
        "side-reacting molecules": molecules if profile.has_side_reactions else 0,
        "hardener_g": 0 if is_resin else grams,
    }


class Blends:
    """The networks of many mixtures of the same `reactants`. Properties are (mixtures,) arrays.

    `equivalents` is (mixtures, reactants), dense or sparse. Each row must have some resin, and may
    have any scale.
    """

    def __init__(self, reactants: Sequence[Reactant], equivalents: Any) -> None:
        self._equivalents = equivalents
        each = [_per_equivalent(reactant) for reactant in reactants]
        self._grams = np.array([counts["mass_g"] for counts in each])
        totals = equivalents @ np.array([list(counts.values()) for counts in each])
        self._total = dict(zip(each[0], np.ascontiguousarray(totals.T), strict=True))

    def mean_by_mass(self, values: np.ndarray) -> np.ndarray:
        """Average one value for each reactant over each mixture, weighted by mass."""
        return self._equivalents @ (self._grams * values) / self._total["mass_g"]

    @property
    def mass_fractions(self) -> Any:
        """Each reactant's share by mass: (mixtures, reactants), sparse if the equivalents are."""
        return self._equivalents * self._grams / self._total["mass_g"][:, None]

    @property
    def resin_fraction(self) -> np.ndarray:
        """The resins' share of each mixture's mass."""
        return 1 - self._total["hardener_g"] / self._total["mass_g"]

    @property
    def index(self) -> np.ndarray:
        """Active hydrogens and anhydride rings per epoxy group. A catalyst has none."""
        return self._total["curing groups"] / self._total["epoxy"]

    @property
    def amine_share(self) -> np.ndarray:
        """The share of the curing groups that are amine hydrogens; near 0 with hardly any."""
        total = self._total
        amines = total["aromatic amine"] + total["aliphatic amine"]
        return amines / (total["curing groups"] + TRACE_INDEX * total["epoxy"])

    @property
    def initiated(self) -> np.ndarray:
        """From 0 to 1: how far a catalyst makes the epoxy groups react with one another."""
        initiators = self._total["initiators"] / self._total["epoxy"]
        return initiators / (initiators + HALF_INITIATED)

    @property
    def imbalance_loss(self) -> np.ndarray:
        """How much lower the logarithm of Tg in kelvin is for loose ends that soften the network.

        Spare epoxy counts only where nothing but amines could have taken it, and neither counts
        as far as side reactions could use it up, at two groups a molecule.
        """
        total, index = self._total, self.index
        side_reactions = 2 * total["side-reacting molecules"] / total["epoxy"]
        spare_epoxy = (1 - index - side_reactions).clip(0) * (1 - self.initiated)
        spare_amine = 1 - 1 / (index - side_reactions).clip(1)
        return self.amine_share * (SPARE_EPOXY_LOSS * spare_epoxy + SPARE_AMINE_LOSS * spare_amine)

    def features(self) -> np.ndarray:
        """Return (mixtures, FEATURES), each as its distance from its centre in spreads.

        The scarcer group reacts in full. Crosslinks, in three-way junctions, are twice the bonds
        formed less the molecules joined, so loose ends count against them. The rigidity is that of
        `network.pair_features`.
        """
        total, initiated = self._total, self.initiated
        epoxy, curing, per_kg = total["epoxy"], total["curing groups"], 1000 / total["mass_g"]
        kinds = {kind: total[kind] / (curing + TRACE_INDEX * epoxy) for kind in HARDENER_KINDS}
        amine = self.amine_share
        reacted = np.minimum(epoxy, curing)
        spare_epoxy = 1 - reacted / epoxy
        spare_hardener = 1 - epoxy / np.maximum(epoxy, curing)
        polymerised = 1 - (1 - initiated) * (1 - POLYMERISED_BY_ACCELERATOR * (1 - amine))
        # An anhydride or a cyanate forms two bonds, and spare cyanates join one another.
        second_bonds = total["anhydride"] * (1 - spare_hardener) + total["cyanate"]
        bonds = reacted + second_bonds + epoxy * spare_epoxy * polymerised
        crosslinks = 2 * (bonds - total["linked molecules"])
        flexible = np.maximum(total["flexible_bonds"], epoxy / 2)
        chain_tg_k = total["chain_tg_k_g"] / total["mass_g"]
        values = np.column_stack(
            [
                np.log(chain_tg_k * (1 + 2 * np.maximum(crosslinks / flexible, -0.1))),
                np.log(chain_tg_k),
                crosslinks / flexible,
                crosslinks * per_kg,
                np.log(flexible * per_kg),
                total["aromatic_atoms"] * per_kg,
                total["aliphatic_ring_atoms"] * per_kg,
                total["para_rings"] * per_kg,
                total["dipoles"] * per_kg,
                reacted * (1 - kinds["anhydride"] - kinds["cyanate"]) * per_kg,
                epoxy * per_kg,
                epoxy / total["resin molecules"],
                total["hardener_g"] / total["mass_g"],
                spare_epoxy * (1 - polymerised),
                spare_epoxy * polymerised,
                spare_hardener * amine,
                spare_hardener * (1 - amine),
                initiated,
                *kinds.values(),
            ]
        )
        centres, spreads = np.array(list(FEATURES.values())).T
        z = (values - centres) / spreads
        limit = np.full(len(FEATURES), FARTHEST_Z)
        limit[STOICHIOMETRY] = np.inf  # shares, which cannot pass 1
        return z.clip(-limit, limit)


def fragments_per_kg(reactant: Reactant) -> dict[str, float]:
    """Return the mol/kg of each of the reactant's `Profile.fragments`, by name."""
    profile = profile_of(reactant.smiles, reactant.role)
    return {name: 1000 * count / profile.molar_mass for name, count in profile.fragments.items()}


def resin_shape(reactant: Reactant) -> dict[str, float]:
    """Return a resin's fingerprint: the roots of its fragment counts, scaled to unit length.

    A hardener's is empty.
    """
    if reactant.role != "resin":
        return {}
    profile = profile_of(reactant.smiles, reactant.role)
    counts = profile.fragments | profile.wider_fragments
    total = sum(counts.values())
    return {name: (count / total) ** 0.5 for name, count in counts.items()}
