"""A molecule's reactive groups and fragments, counted for the features of a blend."""

from collections import Counter
from typing import Any
from zlib import crc32

from rdkit import Chem
from rdkit.Chem import Descriptors

from campaign.plugin import groups
from campaign.plugin.protocols import Role
from campaign_tg.molecules import curing
from campaign_tg.molecules.segments import segment

_ANHYDRIDE_CARBON = "C(=O)@O@C=O"
# The kind of a hardener's group, told by its atom that bonds to the epoxy group. The first pattern
# that matches counts, and an atom that matches none is of the kind "other".
GROUP_SMARTS = {
    "cyanate": groups.first_atom_of(groups.CYANATE),
    "anhydride": groups.first_atom_of(groups.CYCLIC_ANHYDRIDE, _ANHYDRIDE_CARBON),
    "guanidine": groups.GUANIDINE_H,
    "aromatic amine": "[$(Na)]",
    "aliphatic amine": "N",
    "phenol": groups.PHENOL,
    "acid": groups.CARBOXYLIC_ACID,
    "thiol": groups.THIOL,
    "isocyanate": groups.first_atom_of(groups.ISOCYANATE),
    "alcohol": groups.ALCOHOL,
}
# Bases and Lewis acids that make epoxy groups react with one another. A hardener whose groups
# can be counted, such as aminoethylpiperazine, cures by those.
INITIATORS = (*curing.CATALYSTS, "[NX3H0]([CX4])([CX4])[CX4]", "[NX2;R]=CN", "[CH3]N([CH3])C(=O)N")
# Groups that the count leaves out, though they can take an amine or an epoxy group: aldehyde,
# imine, and the N-H of an amide or the like. In a resin, any N-H.
SIDE_REACTIONS = {
    "resin": "[$([CH]=O),$([#7X2]=*),$([#7;!H0])]",
    "hardener": "[$([CH]=O),$([NX2]=*),$([N;!H0][C,S,P]=[O,S,N])]",
}


def profile(molecule: Chem.Mol, role: Role) -> dict[str, Any]:
    """The fields of `campaign_tg.network.Profile` for one molecule, as values that JSON can hold.

    Raises CampaignError if the molecule cannot cure in this role.
    """
    cured = curing.cure(molecule, role)
    is_hardener = role == "hardener"
    atoms = list(molecule.GetAtoms())
    types = list(map(_atom_type, atoms))
    within_one_bond = _with_neighbours(atoms, types)
    # These names grow long, so a checksum stands for each.
    within_two_bonds = [
        f"{crc32(name.encode()):08x}" for name in _with_neighbours(atoms, within_one_bond)
    ]
    return {
        "molar_mass": Descriptors.MolWt(molecule),
        "equivalents": cured.equivalents,
        "countable": cured.countable,
        "groups": _count_groups(molecule, cured) if is_hardener else {"epoxy": cured.equivalents},
        "initiates": not cured.countable and any(curing.matches(molecule, s) for s in INITIATORS),
        "has_side_reactions": bool(curing.matches(molecule, SIDE_REACTIONS[role])),
        "segment": list(segment(molecule, role)),
        "fragments": dict(Counter(types + within_one_bond)),
        "wider_fragments": dict(Counter(within_two_bonds)),
    }


def _count_groups(molecule: Chem.Mol, cured: curing.Cure) -> dict[str, float]:
    """The number of a hardener's reactive groups of each kind in GROUP_SMARTS."""
    kind_of = {
        atom: kind
        for kind, smarts in reversed(GROUP_SMARTS.items())
        for (atom,) in curing.matches(molecule, smarts)
    }
    counts: dict[str, float] = dict(Counter(kind_of.get(atom, "other") for atom in cured.links))
    if "anhydride" in counts:
        counts["anhydride"] /= 2  # a ring takes one epoxy group, with two bonds
    return counts


def _with_neighbours(atoms: list[Chem.Atom], names: list[str]) -> list[str]:
    """Each atom's name followed by its neighbours': a phenol's 'O1H1' becomes 'O1H1:c3H0'."""
    around = (sorted(names[each.GetIdx()] for each in atom.GetNeighbors()) for atom in atoms)
    return [f"{name}:{','.join(others)}" for name, others in zip(names, around, strict=True)]


def _atom_type(atom: Chem.Atom) -> str:
    """The element (lower case if aromatic), its heavy neighbours, its hydrogens, 'r' in a ring."""
    symbol = atom.GetSymbol().lower() if atom.GetIsAromatic() else atom.GetSymbol()
    ring = "r" if atom.IsInRing() and not atom.GetIsAromatic() else ""
    return f"{symbol}{atom.GetDegree()}H{atom.GetTotalNumHs()}{ring}"
