"""Which groups of a resin or hardener react, how many epoxy groups they take, and what forms."""

from dataclasses import dataclass

from rdkit import Chem
from rdkit.Chem import Descriptors

from campaign.plugin import CampaignError
from campaign.plugin.groups import (
    ALCOHOL,
    AMINE_H,
    CARBOXYLIC_ACID,
    CYANATE,
    CYCLIC_ANHYDRIDE,
    EPOXIDE,
    GUANIDINE_H,
    ISOCYANATE,
    PHENOL,
    THIOL,
    WATER,
    first_atom_of,
)
from campaign.plugin.protocols import Role

ACIDIC_H = first_atom_of(PHENOL, CARBOXYLIC_ACID, THIOL)
# These make the epoxy polymerise by itself, whatever hydrogens they have.
CATALYSTS = (
    "c1ncnc1",  # imidazole
    "B[F,Cl]",  # boron halide complex
    "[CH3]N([CH3])[CH2]c",  # DMP-30, benzyldimethylamine
)
# These react in several ways at once. So does an amine with an unhindered tertiary nitrogen.
NOT_BY_COUNT = (CYANATE, ISOCYANATE, GUANIDINE_H, "[CH3]N([CH3])[CX4]")
# Each takes about one epoxy group: isocyanate, benzoxazine, ester, alcohol.
OTHER_GROUPS = (ISOCYANATE, "[CH2]1OccCN1", "C(=O)O[#6]", ALCOHOL)
# A hydroxyl on any carbon, or an amine. The urea that an N-H forms is taken to react no further.
_TAKES_ONE_ISOCYANATE = first_atom_of("[OH][#6]", AMINE_H)
# Catalysts are dosed at about 5 parts per hundred of a resin of 190 g/eq.
CATALYST_G_PER_EQUIVALENT = 10.0


@dataclass(frozen=True)
class Cure:
    """One molecule in the fully cured network."""

    equivalents: float
    """The number of epoxy groups that it has (a resin) or reacts with (a hardener)."""
    countable: bool
    """False if its groups do not settle `equivalents`, which is then only a typical figure."""
    links: tuple[int, ...]
    """For each bond that it forms to the network, the index of its own atom in that bond."""
    opened: tuple[tuple[int, int], ...] = ()
    """The ring bonds that break, as pairs of atom indices."""
    branches_caused: float = 0.0
    """Epoxy groups that become branch points, because their oxygen reacts too."""


def matches(molecule: Chem.Mol, smarts: str) -> tuple[tuple[int, ...], ...]:
    """The atom indices of each distinct match of a SMARTS, in the order of the pattern's atoms."""
    return tuple(molecule.GetSubstructMatches(Chem.MolFromSmarts(smarts)))


def cure(molecule: Chem.Mol, role: Role) -> Cure:
    """How the molecule reacts as an epoxy resin or, in any other role, as a hardener.

    Raises CampaignError if it lacks the groups for that role.
    """
    return _cure_resin(molecule) if role == "resin" else _cure_hardener(molecule)


def equivalent_weight(molecule: Chem.Mol, role: Role) -> float | None:
    """Grams per mole of reactive groups in this role.

    It is None for a catalyst, or any hardener whose dose does not follow from its groups. Raises
    CampaignError if the molecule lacks the groups for the role.
    """
    if role in ("polyol", "isocyanate"):
        return Descriptors.MolWt(molecule) / _count_urethane_groups(molecule, role)
    cured = cure(molecule, role)
    return Descriptors.MolWt(molecule) / cured.equivalents if cured.countable else None


def _count_urethane_groups(molecule: Chem.Mol, role: Role) -> int:
    """The NCO groups that the molecule has (an isocyanate) or reacts with (a polyol)."""
    isocyanates = len(matches(molecule, ISOCYANATE))
    if role == "isocyanate":
        count = isocyanates
    elif isocyanates:
        count = 0
    else:
        count = len(matches(molecule, _TAKES_ONE_ISOCYANATE)) + 2 * len(matches(molecule, WATER))
    if not count:
        raise CampaignError(
            f"The molecule is no {role}: it lacks those groups.",
            "Check the structure. If it is inert, remove the structure.",
        )
    return count


def _cure_resin(molecule: Chem.Mol) -> Cure:
    """Each epoxide opens, and bonds to the network, at its less substituted carbon."""
    opened = [
        (oxygen, min(carbons, key=lambda index: molecule.GetAtomWithIdx(index).GetDegree()))
        for oxygen, *carbons in matches(molecule, EPOXIDE)
    ]
    if not opened:
        reason = ": it is an amine" if matches(molecule, AMINE_H) else ""
        raise CampaignError(
            f"The molecule has no epoxy group, so it is not a resin{reason}.",
            "List it as a hardener, or check the structure.",
        )
    return Cure(len(opened), True, tuple(carbon for _, carbon in opened), tuple(opened))


def _cure_hardener(molecule: Chem.Mol) -> Cure:
    """Each active hydrogen and each anhydride ring takes one epoxy group, except in a catalyst."""
    if matches(molecule, EPOXIDE):
        raise CampaignError(
            "The molecule has an epoxy group, so it is not a hardener.",
            "List it as a resin, or check the structure.",
        )
    if not matches(molecule, "[#5,#7,#8,#15,#16]"):
        raise CampaignError(
            "The molecule has no group that could cure an epoxy.", "Check the structure."
        )
    if any(matches(molecule, smarts) for smarts in CATALYSTS):
        return _catalysed_cure(molecule)
    hydrogens = _atom_of_each_hydrogen(molecule, AMINE_H) + _atom_of_each_hydrogen(
        molecule, ACIDIC_H
    )
    rings = [(oxygen, carbon) for oxygen, carbon, *_ in matches(molecule, CYCLIC_ANHYDRIDE)]
    if hydrogens or rings:
        return Cure(
            len(hydrogens) + len(rings),
            not any(matches(molecule, smarts) for smarts in NOT_BY_COUNT),
            hydrogens + tuple(atom for bond in rings for atom in bond),
            tuple(rings),
            branches_caused=len(rings),
        )
    return _typical_cure(molecule)


def _typical_cure(molecule: Chem.Mol) -> Cure:
    """A rough picture of a cure that cannot be counted: good for a feature, not for weighing."""
    if cyanates := tuple(carbon for carbon, *_ in matches(molecule, CYANATE)):
        return Cure(len(cyanates), False, cyanates, branches_caused=len(cyanates))
    if hydrogens := _atom_of_each_hydrogen(molecule, GUANIDINE_H):
        return Cure(len(hydrogens), False, hydrogens)
    for smarts in OTHER_GROUPS:
        if len(links := tuple(atom for atom, *_ in matches(molecule, smarts))) > 1:
            return Cure(len(links), False, links)
    return _catalysed_cure(molecule)


def _catalysed_cure(molecule: Chem.Mol) -> Cure:
    """The epoxy groups react with one another, at a typical dose of catalyst."""
    equivalents = Descriptors.MolWt(molecule) / CATALYST_G_PER_EQUIVALENT
    return Cure(equivalents, False, (), branches_caused=equivalents)


def _atom_of_each_hydrogen(molecule: Chem.Mol, smarts: str) -> tuple[int, ...]:
    """The index of each atom that a one-atom SMARTS matches, repeated for each hydrogen on it."""
    return tuple(
        index
        for (index,) in matches(molecule, smarts)
        for _ in range(molecule.GetAtomWithIdx(index).GetTotalNumHs())
    )
