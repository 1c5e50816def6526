"""Place whole monomers at random in a dilute box."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom
from scipy.constants import Avogadro
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from campaign.plugin import CampaignError
from campaign_md.arrays import Floats, Ints
from campaign_md.simulation.chemistry import Monomer
from campaign_md.simulation.network import Network

_DENSITY_G_CM3 = 0.25
_CLEARANCE_A = 2.2  # too wide for a bond to be placed through a benzene ring
_TRIES_PER_MOLECULE = 500
_CONFORMERS = 12


def box_length_a(mass_g_mol: float, density_g_cm3: float) -> float:
    """The edge, in Å, of the cube that holds molecules of this total molar mass at this density."""
    return float(np.cbrt(mass_g_mol / Avogadro / density_g_cm3) * 1e8)


def pack(monomers: Sequence[Monomer], counts: Sequence[int], rng: np.random.Generator) -> Network:
    """A dilute, uncured box with `counts` molecules of each monomer, none touching another.

    Raises CampaignError if a monomer has no three-dimensional structure.
    """
    molecules: list[Monomer] = []
    shapes_a: list[Floats] = []
    for monomer, count in zip(monomers, counts, strict=True):
        conformers = _conformers(monomer, min(count, _CONFORMERS), rng)
        molecules += [monomer] * count
        shapes_a += [conformers[index % len(conformers)] for index in range(count)]
    box_a = box_length_a(sum(each.molar_mass_g_mol for each in molecules), _DENSITY_G_CM3)
    # A long molecule must not meet its own periodic image.
    box_a = max(box_a, *(2 * np.linalg.norm(s, axis=1).max() + _CLEARANCE_A for s in shapes_a))
    while (positions_a := _place(shapes_a, box_a, rng)) is None:
        box_a *= 1.1
    return _join(molecules, positions_a, box_a)


def _conformers(monomer: Monomer, count: int, rng: np.random.Generator) -> list[Floats]:
    """Up to `count` shapes of a monomer, each (atoms, 3) in Å and centred on the origin."""
    molecule = Chem.Mol(monomer.molecule)
    with rdBase.BlockLogs():
        rdDistGeom.EmbedMultipleConfs(
            molecule, count, randomSeed=int(rng.integers(1, 2**20)), useRandomCoords=True
        )
    if not molecule.GetNumConformers():
        raise CampaignError(
            f"No three-dimensional structure fits the monomer {monomer.name}.",
            "Check the rings and the stereochemistry in its SMILES.",
        )
    shapes = [conformer.GetPositions() for conformer in molecule.GetConformers()]
    return [shape - shape.mean(axis=0) for shape in shapes]


def _place(shapes_a: Sequence[Floats], box_a: float, rng: np.random.Generator) -> Floats | None:
    """The positions of all atoms, with each shape turned and placed at random; None if crowded."""
    placed = np.empty((0, 3))
    for shape in shapes_a:
        tree = KDTree(placed, boxsize=box_a)
        for _ in range(_TRIES_PER_MOLECULE):
            turned = Rotation.from_quat(rng.normal(size=4)).apply(shape)
            trial = (turned + rng.uniform(0, box_a, 3)) % box_a
            if not np.any(tree.query_ball_point(trial, _CLEARANCE_A, return_length=True)):
                placed = np.vstack([placed, trial])
                break
        else:
            return None
    return placed


def _join(molecules: Sequence[Monomer], positions_a: Floats, box_a: float) -> Network:
    """The network of these molecules, whose atoms are numbered one molecule after another."""
    atoms: list[tuple[int, int, int]] = []
    bonds: list[tuple[int, int, int]] = []
    rings: list[list[int]] = []
    donors: list[tuple[int, int]] = []
    acceptors: list[tuple[int, int]] = []
    for number, monomer in enumerate(molecules):
        start = len(atoms)
        molecule = Chem.Mol(monomer.molecule)
        Chem.Kekulize(molecule, clearAromaticFlags=True)
        for atom in map(molecule.GetAtomWithIdx, range(monomer.atoms)):
            atoms.append((atom.GetAtomicNum(), atom.GetFormalCharge(), number))
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            first, second = sorted((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()))
            bonds.append((start + first, start + second, int(bond.GetBondTypeAsDouble())))
        # Nothing can pass through an epoxide, and the cure opens it.
        rings += [
            [start + atom for atom in ring]
            for ring in molecule.GetRingInfo().AtomRings()
            if len(ring) > 3
        ]
        donors += [(start + x, start + hydrogen) for x, hydrogen in monomer.donors]
        acceptors += [(start + carbon, start + y) for carbon, y in monomer.acceptors]
    elements, formal_charges, numbers = np.array(atoms).T
    return Network(
        elements=elements,
        formal_charges=formal_charges,
        molecules=numbers,
        bonds=np.array(bonds),
        rings=_padded(rings),
        donors=np.array(donors),
        acceptors=np.array(acceptors),
        links=np.empty((0, 2), dtype=np.int64),
        positions_a=positions_a,
        velocities_a_fs=np.zeros_like(positions_a),
        box_a=float(box_a),
    )


def _padded(rings: Sequence[Sequence[int]]) -> Ints:
    table = np.full((len(rings), max(map(len, rings), default=0)), -1, dtype=np.int64)
    for row, ring in zip(table, rings, strict=True):
        row[: len(ring)] = ring
    return table
