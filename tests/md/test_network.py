"""The chemistry, against RDKit's own reactions and against typing a whole molecule."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdChemReactions, rdForceFieldHelpers

from campaign_md.simulation import crosslink
from campaign_md.simulation.chemistry import read_monomers
from campaign_md.simulation.curing import cure_cycle
from campaign_md.simulation.engine import UnstableError
from campaign_md.simulation.forcefield import assign_force_field
from campaign_md.simulation.network import Link
from campaign_md.simulation.packing import pack
from campaign_md.simulation.protocol import PRESETS

gaff2 = pytest.importorskip("radonpy.ff.gaff2")

MDI = "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"
DGEBA = "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
URETHANE = "[N:1]=[C:2]=[O:3].[OH:4][C:5]>>[N:1][C:2](=[O:3])[O:4][C:5]"
RING_OPENING = "[CH2:1]1[O:2][C:3]1.[NX3;!H0:4]>>[N:4][C:1][C:3][O:2]"


def box(smiles, counts, seed=0):
    _, monomers = read_monomers({f"m{i}": each for i, each in enumerate(smiles)})
    return pack(monomers, counts, np.random.default_rng(seed))


def molecule_of(network):
    editable = Chem.RWMol()
    for element in network.elements.tolist():
        atom = Chem.Atom(element)
        atom.SetNoImplicit(True)
        editable.AddAtom(atom)
    for first, second, order in network.bonds.tolist():
        editable.AddBond(first, second, Chem.BondType.values[order])
    Chem.SanitizeMol(editable)
    return editable.GetMol()


@pytest.mark.parametrize(
    ("smiles", "reaction"),
    [
        ((MDI, "OCCO"), URETHANE),
        (("O=C=NCCCCCCN=C=O", "CC(O)C"), URETHANE),
        ((DGEBA, "Nc1ccc(Cc2ccc(N)cc2)cc1"), RING_OPENING),
        (("C1OC1COCCCCOCC1CO1", "NCCN"), RING_OPENING),
    ],
)
def test_one_rule_gives_the_textbook_product(smiles, reaction):
    reactants = [Chem.MolFromSmiles(each) for each in smiles]
    expected = rdChemReactions.ReactionFromSmarts(reaction).RunReactants(reactants)[0][0]
    Chem.SanitizeMol(expected)
    product = molecule_of(box(smiles, [1, 1]).react([Link(0, 0)]))
    assert Chem.MolToSmiles(Chem.RemoveHs(product)) == Chem.MolToSmiles(expected)


@pytest.mark.parametrize(
    ("smiles", "counts"),
    [
        ((MDI, "OCC(O)CO"), [3, 2]),
        ((DGEBA, "Nc1ccc(cc1)S(=O)(=O)c1ccc(N)cc1"), [3, 1]),
        (("C1OC1COCCCCOCC1CO1", "NCCNCCN"), [3, 1]),
    ],
)
def test_typing_by_fragments_equals_typing_the_whole(smiles, counts):
    network = box(smiles, counts).react([Link(0, 0), Link(1, 2), Link(3, 4)])
    field = assign_force_field(network)
    whole = molecule_of(network)
    mmff = rdForceFieldHelpers.MMFFGetMoleculeProperties(Chem.Mol(whole))
    charges = [mmff.GetMMFFPartialCharge(i) for i in range(whole.GetNumAtoms())]
    assert field.charges == pytest.approx(charges)
    assert gaff2.GAFF2().ff_assign(whole)
    assert [t.name for t in field.atom_types] == [a.GetProp("ff_type") for a in whole.GetAtoms()]
    linear = {atom for (atom,) in whole.GetSubstructMatches(Chem.MolFromSmarts("[CX2]"))}
    expected = {
        "bond": [
            ((b.GetBeginAtomIdx(), b.GetEndAtomIdx()), b.GetDoubleProp("ff_k"))
            for b in whole.GetBonds()
        ],
        "angle": [((a.a, a.b, a.c), a.ff.k) for a in whole.angles],
        "dihedral": [
            ((d.a, d.b, d.c, d.d), d.ff.k[0]) for d in whole.dihedrals if not {d.b, d.c} & linear
        ],
        "improper": [((i.a, i.b, i.c, i.d), i.ff.k) for i in whole.impropers],
    }
    for kind, terms in expected.items():
        ours = [(t.atoms, t.coefficients[kind == "dihedral"]) for t in field.of_kind(kind)]
        assert Counter((frozenset(a), k) for a, k in ours) == Counter(
            (frozenset(a), k) for a, k in terms
        ), kind


def test_borrowed_parameters_are_reported():
    uncured = box((MDI, "OCCO"), [1, 1])
    assert assign_force_field(uncured).approximations == []
    assert "bond c-ns as c-n" in assign_force_field(uncured.react([Link(0, 0)])).approximations


def test_packed_molecules_keep_clear_of_each_other():
    network = box((MDI, "OCCO"), [8, 8])
    first, second = np.nonzero(network.molecules[:, None] != network.molecules)
    assert np.linalg.norm(network.separation_a(first, second), axis=1).min() > 2.19
    assert crosslink.damaged_atoms(network, assign_force_field(network)) == []


def test_a_stretched_bond_and_a_pierced_ring_are_damage():
    network = box(("O=C=Nc1ccccc1", "CO"), [1, 1])
    joined = network.react([Link(0, 0)])
    assert set(joined.links[0]) & set(crosslink.damaged_atoms(joined, assign_force_field(joined)))

    ring = network.rings[0]
    corners = network.positions_a[ring[0]] + network.separation_a(ring[0], ring)
    normal = np.cross(corners[2] - corners[0], corners[4] - corners[0])
    methanol = np.flatnonzero(network.molecules == 1)
    shape = network.separation_a(methanol[0], methanol)
    shape -= shape[1] / 2
    mirror = shape[1] / np.linalg.norm(shape[1]) - normal / np.linalg.norm(normal)
    shape -= 2 * np.outer(shape @ mirror, mirror) / (mirror @ mirror)  # C-O along the normal
    for lift, expected in ((0, [methanol[0]]), (3, [])):
        positions = network.positions_a.copy()
        positions[methanol] = shape + corners.mean(axis=0) + lift * normal / np.linalg.norm(normal)
        moved = replace(network, positions_a=positions)
        assert crosslink.damaged_atoms(moved, assign_force_field(moved)) == expected


def test_links_are_the_nearest_pairs_and_share_no_atom():
    network = box(("C1OC1COCC1CO1", "NCCN"), [30, 15])
    links = crosslink.choose_links(network, 99)
    ends = [(network.donors[k.donor, 0], network.acceptors[k.acceptor, 0]) for k in links]
    assert len(links) > 1
    assert len(set(np.ravel(ends))) == 2 * len(links)
    every = network.separation_a(network.donors[:, :1], network.acceptors[:, 0])
    assert np.linalg.norm(network.separation_a(*ends[0])) == pytest.approx(
        np.linalg.norm(every, axis=-1).min()
    )
    assert crosslink.choose_links(network, 1) == links[:1]
    assert links[0] not in crosslink.choose_links(network, 99, barred=links[:1])


@pytest.mark.parametrize("blows_up", [False, True])
def test_bonds_that_cannot_relax_are_undone(blows_up):
    def frozen(network, field, stage):
        if blows_up and len(network.links):
            raise UnstableError("Lost atoms.")
        return network

    network = box((MDI, "OCCO"), [8, 8])
    engine = SimpleNamespace(protocol=PRESETS["smoke"], run=frozen)
    after, undone = cure_cycle(network, engine, most=1, seed=1)
    assert undone == 3
    assert after.cure == 0
    assert np.array_equal(after.bonds, network.bonds)
