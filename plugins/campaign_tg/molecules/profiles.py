"""A molecule's reactive groups and fragments, counted for the features of a blend."""

from collections import Counter
from typing import Any
from zlib import crc32

from rdkit import Chem
from rdkit.Chem import Descriptors

from campaign.plugin.protocols import Role
from campaign_tg.molecules import curing
from campaign_tg.molecules.segments import segment

# By the atom that bonds to the epoxy group. The first match counts; the rest are "other".
GROUP_SMARTS = {
    "cyanate": "[$(C(#N)O)]",
    "anhydride": f"[$({curing.ANHYDRIDE}),$(C(=O)@O@C=O)]",
    "guanidine": curing.GUANIDINE_H,
    "aromatic amine": "[$(Na)]",
    "aliphatic amine": "N",
    "phenol": "[$([OH]c)]",
    "acid": "[$([OH]C=O)]",
    "thiol": "S",
    "isocyanate": f"[$({curing.ISOCYANATE})]",
    "alcohol": "[$([OH][CX4])]",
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
    """The fields of `network.Profile`, for one molecule, as plain values that can be cached."""
    cured = curing.cure(molecule, role)
    is_hardener = role == "hardener"
    atoms = list(molecule.GetAtoms())
    types = list(map(_atom_type, atoms))
    near = _with_neighbours(atoms, types)
    wider = (f"{crc32(name.encode()):08x}" for name in _with_neighbours(atoms, near))
    return {
        "molar_mass": Descriptors.MolWt(molecule),
        "equivalents": cured.equivalents,
        "countable": cured.countable,
        "groups": _groups(molecule, cured) if is_hardener else {"epoxy": cured.equivalents},
        "initiates": not cured.countable and any(curing.matches(molecule, s) for s in INITIATORS),
        "has_side_reactions": bool(curing.matches(molecule, SIDE_REACTIONS[role])),
        "segment": list(segment(molecule, role)),
        "fragments": dict(Counter(types + near)),
        "wider_fragments": dict(Counter(wider)),
    }


def _groups(molecule: Chem.Mol, cured: curing.Cure) -> dict[str, float]:
    kind_of = {
        atom: kind
        for kind, smarts in reversed(GROUP_SMARTS.items())
        for (atom,) in curing.matches(molecule, smarts)
    }
    groups: dict[str, float] = dict(Counter(kind_of.get(atom, "other") for atom in cured.links))
    if "anhydride" in groups:
        groups["anhydride"] /= 2  # a ring takes one epoxy group, with two bonds
    return groups


def _with_neighbours(atoms: list[Chem.Atom], names: list[str]) -> list[str]:
    """Each atom's name followed by its neighbours': a phenol's 'O1H1' becomes 'O1H1:c3H0'."""
    around = (sorted(names[each.GetIdx()] for each in atom.GetNeighbors()) for atom in atoms)
    return [f"{name}:{','.join(others)}" for name, others in zip(names, around, strict=True)]


def _atom_type(atom: Chem.Atom) -> str:
    """The element (lower case if aromatic), its heavy neighbours, its hydrogens, 'r' in a ring."""
    symbol = atom.GetSymbol().lower() if atom.GetIsAromatic() else atom.GetSymbol()
    ring = "r" if atom.IsInRing() and not atom.GetIsAromatic() else ""
    return f"{symbol}{atom.GetDegree()}H{atom.GetTotalNumHs()}{ring}"
