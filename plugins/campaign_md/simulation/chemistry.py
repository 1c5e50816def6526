"""Monomers from SMILES: their reactive groups, and how many of each fill a box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from campaign.plugin import CampaignError

MAX_MONOMER_ATOMS = 400
_ELEMENTS = ("H", "C", "N", "O", "F", "P", "S", "Cl", "Br", "I")

_AMINE = "[NX3;!$(N-[C,S,P]=[O,S,N]);!$(N-[N,O]);!$(N-C#N)][#1]"
_OTHER_REACTIVE = {
    "a carboxylic acid": "C(=O)O[#1]",
    "an anhydride": "C(=O)OC=O",
    "a phenol": "cO[#1]",
    "a thiol": "S[#1]",
    "water": "[#1]O[#1]",
}


@dataclass(frozen=True)
class Chemistry:
    """A step-growth reaction. Each SMARTS starts with the two atoms that `Network` needs."""

    name: str
    acceptor_name: str
    acceptor_smarts: str  # C, Y
    donor_name: str
    donor_smarts: str  # X, H
    unmodelled: Mapping[str, str]  # groups that would react in the lab, but not in the box


CHEMISTRIES = (
    Chemistry(
        "isocyanate + polyol",
        "isocyanate",
        "[CX2](=[NX2])=O",
        "hydroxyl",
        "[OX2;$(O[CX4])][#1]",
        {**_OTHER_REACTIVE, "an amine N-H": _AMINE, "an epoxide": "C1OC1"},
    ),
    Chemistry("epoxy + amine", "epoxy", "[CX4]1O[CX4]1", "amine N-H", _AMINE, _OTHER_REACTIVE),
)


@dataclass(frozen=True)
class Monomer:
    """A molecule with explicit hydrogens, and either its donors or its acceptors."""

    name: str
    molecule: Chem.Mol
    donors: tuple[tuple[int, int], ...]
    acceptors: tuple[tuple[int, int], ...]

    @property
    def smiles(self) -> str:
        """The SMILES in the order of its atoms."""
        return str(Chem.MolToSmiles(Chem.RemoveHs(self.molecule), canonical=False))

    @property
    def atoms(self) -> int:
        """The number of atoms, hydrogens included."""
        return int(self.molecule.GetNumAtoms())

    @property
    def molar_mass_g_mol(self) -> float:
        """The molar mass, at natural isotopic abundance."""
        return float(Descriptors.MolWt(self.molecule))


def read_monomers(smiles: Mapping[str, str]) -> tuple[Chemistry, list[Monomer]]:
    """Find the reaction that the named SMILES undergo, and each one's part in it.

    An error's place is the name of the monomer at fault, if there is one.
    """
    molecules = {name: _parse(name, text) for name, text in smiles.items()}
    for chemistry in CHEMISTRIES:
        if any(_matches(each, chemistry.acceptor_smarts) for each in molecules.values()):
            break
    else:
        raise CampaignError(
            "No monomer has an isocyanate or an epoxy group.",
            "Give an isocyanate with a polyol, or an epoxy with an amine.",
        )
    monomers = [_monomer(name, molecule, chemistry) for name, molecule in molecules.items()]
    if not any(monomer.donors for monomer in monomers):
        raise CampaignError(
            f"No monomer has a {chemistry.donor_name} group for the "
            f"{chemistry.acceptor_name} to react with.",
            "Add the other component under `monomers`.",
        )
    return chemistry, monomers


def count_molecules(
    monomers: Sequence[Monomer], parts: Sequence[float], ratio: float | None, atoms: int
) -> list[int]:
    """Whole numbers of molecules, about `atoms` atoms in all, closest to the recipe.

    `parts` are by weight. `ratio`, acceptor groups per active hydrogen, overrides
    the balance that they give between the two sides.
    """
    moles = np.array(parts) / [monomer.molar_mass_g_mol for monomer in monomers]
    acceptors = np.array([len(monomer.acceptors) for monomer in monomers])
    donors = np.array([len(monomer.donors) for monomer in monomers])
    if ratio is not None:
        moles[acceptors > 0] *= ratio * (moles @ donors) / (moles @ acceptors)
    moles *= atoms / (moles @ [monomer.atoms for monomer in monomers])
    for monomer, amount in zip(monomers, moles, strict=True):
        if amount < 0.5:
            raise CampaignError(
                f"A box of {atoms} atoms is too small to hold one molecule of {monomer.name}.",
                "Raise `atoms` under `protocol`, or leave that monomer out.",
                monomer.name,
            )
    # A slightly larger box often meets the recipe exactly, which matters more than its size.
    counts = np.maximum(1, np.round(np.outer(np.linspace(1, 1.2, 81), moles)))
    shares = counts / counts.sum(axis=1, keepdims=True)
    errors = np.abs(shares - moles / moles.sum()).sum(axis=1)
    return [int(count) for count in counts[np.argmin(errors.round(3))]]


def _parse(name: str, smiles: str) -> Chem.Mol:
    with rdBase.BlockLogs():
        # RDKit would take whatever follows a space for the molecule's name.
        parsed = None if len(smiles.split()) != 1 else Chem.MolFromSmiles(smiles)
    if parsed is None:
        raise CampaignError(
            f"The SMILES of {name} cannot be read: {smiles}",
            "Copy it again from a structure editor, and put it in quotes.",
            name,
        )
    molecule = Chem.AddHs(parsed)
    atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
    foreign = sorted({atom.GetSymbol() for atom in atoms} - set(_ELEMENTS))
    faults = {
        "is a salt or a mixture": len(Chem.GetMolFrags(molecule)) > 1,
        f"holds {', '.join(foreign)}": bool(foreign),
        "is charged": Chem.GetFormalCharge(molecule) != 0,
        "is a radical": any(atom.GetNumRadicalElectrons() for atom in atoms),
        f"has {len(atoms)} atoms": len(atoms) > MAX_MONOMER_ATOMS,
    }
    for fault, found in faults.items():
        if found:
            raise CampaignError(
                f"The monomer {name} {fault}.",
                f"Give one whole, neutral molecule of at most {MAX_MONOMER_ATOMS} atoms, "
                f"made of {', '.join(_ELEMENTS)}.",
                name,
            )
    return molecule


def _matches(molecule: Chem.Mol, smarts: str) -> list[tuple[int, ...]]:
    return list(molecule.GetSubstructMatches(Chem.MolFromSmarts(smarts), uniquify=False))


def _monomer(name: str, molecule: Chem.Mol, chemistry: Chemistry) -> Monomer:
    for group, smarts in chemistry.unmodelled.items():
        if _matches(molecule, smarts):
            raise CampaignError(
                f"The monomer {name} has {group}, whose reaction is not simulated.",
                f"Only {chemistry.acceptor_name} and {chemistry.donor_name} groups react "
                "in this system: leave that monomer out.",
                name,
            )
    # An epoxide matches from either carbon; the amine attacks the one with more hydrogens.
    matches = sorted(
        _matches(molecule, chemistry.acceptor_smarts),
        key=lambda match: molecule.GetAtomWithIdx(match[0]).GetTotalNumHs(includeNeighbors=True),
    )
    carbon_of = {match[1]: match[0] for match in matches}
    acceptors = tuple((carbon, y) for y, carbon in carbon_of.items())
    donors = tuple((x, hydrogen) for x, hydrogen in _matches(molecule, chemistry.donor_smarts))
    if bool(donors) == bool(acceptors):
        both, joined = ("both", "and") if donors else ("neither", "nor")
        raise CampaignError(
            f"The monomer {name} has {both} {chemistry.acceptor_name} {joined} "
            f"{chemistry.donor_name} groups.",
            "Each monomer must have one of the two kinds: check its SMILES.",
            name,
        )
    return Monomer(name, molecule, donors, acceptors)
