"""GAFF2 parameters (from RadonPy) and MMFF94 charges (from RDKit) for a network.

Ring perception on a whole network takes exponential time. So each monomer is typed in a
fragment that holds enough of its neighbours to give the same answer, capped with hydrogens.
"""

import contextlib
import io
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdForceFieldHelpers

from campaign.plugin import CampaignError
from campaign_md.arrays import Floats
from campaign_md.simulation.network import HYDROGEN, Network

Kind = Literal["bond", "angle", "dihedral", "improper"]

# A torsion about a new bond ends two bonds away, on an atom typed by its own neighbours.
_FRAGMENT_DEPTH = 3
_BOND_TYPES = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}


@dataclass(frozen=True)
class AtomType:
    """A GAFF2 atom type with its Lennard-Jones parameters."""

    name: str
    mass_g_mol: float
    epsilon_kcal_mol: float
    sigma_a: float


@dataclass(frozen=True)
class Term:
    """A bonded interaction, with coefficients in the order of its LAMMPS style."""

    kind: Kind
    atoms: tuple[int, ...]
    coefficients: tuple[float, ...]
    approximation: str | None  # what stood in for a missing GAFF2 entry; None if it has its own


@dataclass(frozen=True)
class ForceField:
    """Everything LAMMPS needs to know about a network besides where its atoms are."""

    atom_types: Sequence[AtomType]  # one for each atom
    charges: Floats  # (atoms,) in elementary charges
    terms: Sequence[Term]

    def of_kind(self, kind: Kind) -> list[Term]:
        """The terms of one kind: the bonds, the angles, the dihedrals or the impropers."""
        return [term for term in self.terms if term.kind == kind]

    @property
    def approximations(self) -> list[str]:
        """The parameters that GAFF2 lacks, each with what stood in for it."""
        return sorted({term.approximation for term in self.terms if term.approximation})


def assign_force_field(network: Network) -> ForceField:
    """The atom types, charges and bonded terms of a network, cured or not.

    Raises CampaignError if GAFF2 or MMFF94 has no parameters for part of it.
    """
    atom_types: dict[int, AtomType] = {}
    charges = np.zeros(len(network.elements))
    terms: list[Term] = []
    ring_mates: dict[int, set[int]] = defaultdict(set)
    for ring in network.rings.tolist():
        for atom in ring:
            ring_mates[atom].update(mate for mate in ring if mate >= 0)
    for molecule in np.unique(network.molecules):
        own = set(np.flatnonzero(network.molecules == molecule).tolist())
        atoms = sorted(_with_surroundings(own, network, ring_mates))
        typed = _type_fragment(*_capped(atoms, network))
        for index, atom in enumerate(atoms):
            if atom in own:
                atom_types[atom], charges[atom] = typed.atom_types[index], typed.charges[index]
        for term in typed.terms:
            if max(term.atoms) < len(atoms) and atoms[_owner(term)] in own:
                members = tuple(atoms[index] for index in term.atoms)
                terms.append(Term(term.kind, members, term.coefficients, term.approximation))
    return ForceField([atom_types[atom] for atom in range(len(charges))], charges, terms)


def _owner(term: Term) -> int:
    """The one central atom whose monomer contributes a term that several fragments hold."""
    if term.kind == "improper":
        return term.atoms[0]
    return min(term.atoms if term.kind == "bond" else term.atoms[1:-1])


def _with_surroundings(
    own: set[int], network: Network, ring_mates: dict[int, set[int]]
) -> set[int]:
    """A monomer's atoms, and enough of the network around them to type them correctly."""
    atoms = set(own)
    for _ in range(_FRAGMENT_DEPTH):
        atoms |= {other for atom in atoms for other in network.neighbours[atom]}
    # Go on until only plain single bonds are cut, since a hydrogen can stand in for no other.
    edge = atoms - own
    while edge:
        edge = {
            other
            for atom in edge
            for other, order in network.neighbours[atom].items()
            if order > 1 or other in ring_mates[atom] or network.formal_charges[other]
        } - atoms
        atoms |= edge
    return atoms


def _capped(
    atoms: Sequence[int], network: Network
) -> tuple[tuple[tuple[int, int], ...], tuple[tuple[int, int, int], ...]]:
    """A fragment's atoms (element, charge) and bonds, with the capping hydrogens last."""
    index_of = {atom: index for index, atom in enumerate(atoms)}
    members = [(int(network.elements[a]), int(network.formal_charges[a])) for a in atoms]
    bonds = []
    for atom in atoms:
        for other, order in sorted(network.neighbours[atom].items()):
            if other not in index_of:
                bonds.append((index_of[atom], len(members), 1))
                members.append((HYDROGEN, 0))
            elif atom < other:
                bonds.append((index_of[atom], index_of[other], order))
    return tuple(members), tuple(bonds)


@cache
def _gaff2() -> Any:
    # Imported late because it takes seconds; its source also has escapes that Python warns of.
    with warnings.catch_warnings(action="ignore"):
        from radonpy.ff.gaff2 import GAFF2

    return GAFF2()


@lru_cache(maxsize=4096)
def _type_fragment(
    atoms: tuple[tuple[int, int], ...], bonds: tuple[tuple[int, int, int], ...]
) -> ForceField:
    """The force field of a fragment from `_capped`. Most fragments recur, so it is cached."""
    editable = Chem.RWMol()
    for element, charge in atoms:
        atom = Chem.Atom(element)
        atom.SetFormalCharge(charge)
        atom.SetNoImplicit(True)
        editable.AddAtom(atom)
    for first, second, order in bonds:
        editable.AddBond(first, second, _BOND_TYPES[order])
    molecule = editable.GetMol()
    Chem.SanitizeMol(molecule)
    # MMFF sets its own aromaticity flags, so it gets a copy.
    mmff = rdForceFieldHelpers.MMFFGetMoleculeProperties(Chem.Mol(molecule))
    with contextlib.redirect_stdout(io.StringIO()):  # RadonPy prints its notes
        complete = _gaff2().ff_assign(molecule)
    if mmff is None or not complete:
        raise CampaignError(
            f"{'MMFF94' if complete else 'GAFF2'} has no parameters for part of "
            f"{Chem.MolToSmiles(Chem.RemoveHs(molecule))}.",
            "Replace that monomer with a close relative made of common organic groups.",
        )
    types = [
        AtomType(
            atom.GetProp("ff_type"),
            atom.GetMass(),
            atom.GetDoubleProp("ff_epsilon"),
            atom.GetDoubleProp("ff_sigma"),
        )
        for atom in map(molecule.GetAtomWithIdx, range(len(atoms)))
    ]
    charges = np.array([mmff.GetMMFFPartialCharge(index) for index in range(len(atoms))])
    terms = [
        Term(kind, members, values, _approximation(kind, [types[i].name for i in members], used))
        for kind, members, values, used in _radonpy_terms(molecule)
    ]
    return ForceField(types, charges, terms)


def _radonpy_terms(
    molecule: Any,
) -> Iterator[tuple[Kind, tuple[int, ...], tuple[float, ...], str]]:
    """Kind, atoms, coefficients and the name of the GAFF2 entry used, for each term."""
    for bond in molecule.GetBonds():
        ends = (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
        spring = (bond.GetDoubleProp("ff_k"), bond.GetDoubleProp("ff_r0"))
        yield "bond", ends, spring, bond.GetProp("ff_type")
    for angle in molecule.angles:
        yield "angle", (angle.a, angle.b, angle.c), (angle.ff.k, angle.ff.theta0), angle.ff.type
    for torsion in molecule.dihedrals:
        axis = (molecule.GetAtomWithIdx(torsion.b), molecule.GetAtomWithIdx(torsion.c))
        # A torsion through a linear group, such as N=C=O, has no defined angle.
        if all(atom.GetHybridization() != Chem.HybridizationType.SP for atom in axis):
            series = np.column_stack([torsion.ff.k, torsion.ff.n, torsion.ff.d0])
            members = (torsion.a, torsion.b, torsion.c, torsion.d)
            yield "dihedral", members, (len(series), *series.ravel().tolist()), torsion.ff.type
    for plane in molecule.impropers:
        # RadonPy lists the central atom first.
        members = (plane.a, plane.b, plane.c, plane.d)
        yield "improper", members, (plane.ff.k, plane.ff.d0, plane.ff.n), plane.ff.type


def _approximation(kind: Kind, wanted: Sequence[str], entry: str) -> str | None:
    """How a term of the `wanted` atom types was approximated; None if GAFF2 has its own entry."""
    used = entry.split(",")
    if kind == "angle" and entry not in _gaff2().param.at:
        return f"angle {'-'.join(used)} by GAFF's empirical rule"
    for names in (wanted, wanted[::-1]):
        if all(given in (name, "X") for name, given in zip(names, used, strict=True)):
            return None
    # One spelling for each term, whichever way round its atoms came.
    spelling = min(list(wanted), list(wanted[::-1]))
    if kind == "improper":
        spelling = [wanted[0], *sorted(wanted[1:])]
    return f"{kind} {'-'.join(spelling)} as {'-'.join(used)}"
