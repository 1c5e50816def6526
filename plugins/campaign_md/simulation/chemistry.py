"""Monomers from SMILES: their reactive groups, and how many of each fill a box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from campaign.plugin import CampaignError, groups

MAX_MONOMER_ATOMS = 400
_ELEMENTS = ("H", "C", "N", "O", "F", "P", "S", "Cl", "Br", "I")

# An N-H beside N, O or a nitrile (a hydrazine, hydroxylamine or cyanamide) is no plain amine.
_PLAIN_AMINE = f"[$({groups.AMINE_H});!$(N-[N,O]);!$(N-C#N)]"
_OTHER_REACTIVE = {
    "a carboxylic acid": groups.CARBOXYLIC_ACID,
    "an anhydride": groups.ANHYDRIDE,
    "a phenol": groups.PHENOL,
    "a thiol": groups.THIOL,
    "water": groups.WATER,
}


@dataclass(frozen=True)
class Chemistry:
    """A step-growth reaction between a donor, X-H, and an acceptor, whose C-Y bond takes it up.

    The donor is a hydroxyl or an amine. The acceptor is an isocyanate (Y is its N) or an epoxide
    (Y is its O). `Network.react` carries the reaction out.
    """

    name: str
    acceptor_name: str
    acceptor_smarts: str
    acceptor_atoms: tuple[int, int]  # the positions of C and of Y in that SMARTS
    donor_name: str
    donor_smarts: str  # matches X alone
    unmodelled: Mapping[str, str]  # SMARTS of groups that would react in the lab, but not here


CHEMISTRIES = (
    Chemistry(
        name="isocyanate + polyol",
        acceptor_name="isocyanate",
        acceptor_smarts=groups.ISOCYANATE,
        acceptor_atoms=(0, 1),
        donor_name="hydroxyl",
        donor_smarts=groups.ALCOHOL,
        unmodelled={**_OTHER_REACTIVE, "an amine N-H": _PLAIN_AMINE, "an epoxide": groups.EPOXIDE},
    ),
    Chemistry(
        name="epoxy + amine",
        acceptor_name="epoxy",
        acceptor_smarts=groups.EPOXIDE,
        acceptor_atoms=(1, 0),
        donor_name="amine N-H",
        donor_smarts=_PLAIN_AMINE,
        unmodelled=_OTHER_REACTIVE,
    ),
)


@dataclass(frozen=True)
class Monomer:
    """A molecule with explicit hydrogens, and either donors or acceptors (see Chemistry)."""

    name: str
    molecule: Chem.Mol
    donors: tuple[tuple[int, int], ...]  # the atoms X and H of each active hydrogen
    acceptors: tuple[tuple[int, int], ...]  # the atoms C and Y of each isocyanate or epoxide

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
    """The reaction that these molecules undergo, and a Monomer for each, from SMILES by name.

    Raises CampaignError for a molecule that cannot be simulated, or if a reaction partner is
    missing. The error's `place` is the name of the monomer at fault, if there is one.
    """
    molecules = {name: _parse_smiles(name, text) for name, text in smiles.items()}
    for chemistry in CHEMISTRIES:
        if any(_matches(each, chemistry.acceptor_smarts) for each in molecules.values()):
            break
    else:
        raise CampaignError(
            "No monomer has an isocyanate or an epoxy group.",
            "Give an isocyanate with a polyol, or an epoxy with an amine.",
        )
    monomers = [_as_monomer(name, molecule, chemistry) for name, molecule in molecules.items()]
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
    """How many molecules of each monomer come closest to the recipe, in a box of about `atoms`.

    `parts` are by weight. `ratio`, the acceptor groups per active hydrogen, overrides the balance
    that the parts give between the two sides. The box may be up to a fifth larger than asked.
    Raises CampaignError if a monomer's share is under half a molecule.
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


def _parse_smiles(name: str, smiles: str) -> Chem.Mol:
    """The molecule with explicit hydrogens; raises CampaignError if it cannot be simulated."""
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


def _find_acceptors(molecule: Chem.Mol, chemistry: Chemistry) -> tuple[tuple[int, int], ...]:
    """The atoms C and Y of each isocyanate or epoxide."""

    def hydrogens(atom: int) -> int:
        return int(molecule.GetAtomWithIdx(atom).GetTotalNumHs(includeNeighbors=True))

    c_position, y_position = chemistry.acceptor_atoms
    matches = _matches(molecule, chemistry.acceptor_smarts)
    pairs = [(match[c_position], match[y_position]) for match in matches]
    # An epoxide matches from either carbon. The amine attacks the one with more hydrogens, which
    # is sorted last and so replaces the other.
    pairs.sort(key=lambda pair: (hydrogens(pair[0]), pair[0]))
    carbon_of = {y: carbon for carbon, y in pairs}
    return tuple((carbon, y) for y, carbon in carbon_of.items())


def _as_monomer(name: str, molecule: Chem.Mol, chemistry: Chemistry) -> Monomer:
    for group, smarts in chemistry.unmodelled.items():
        if _matches(molecule, smarts):
            raise CampaignError(
                f"The monomer {name} has {group}, whose reaction is not simulated.",
                f"Only {chemistry.acceptor_name} and {chemistry.donor_name} groups react "
                "in this system: leave that monomer out.",
                name,
            )
    acceptors = _find_acceptors(molecule, chemistry)
    donors = tuple((x, h) for x, h in _matches(molecule, f"{chemistry.donor_smarts}[#1]"))
    if bool(donors) == bool(acceptors):
        both, joined = ("both", "and") if donors else ("neither", "nor")
        raise CampaignError(
            f"The monomer {name} has {both} {chemistry.acceptor_name} {joined} "
            f"{chemistry.donor_name} groups.",
            "Each monomer must have one of the two kinds: check its SMILES.",
            name,
        )
    return Monomer(name, molecule, donors, acceptors)
