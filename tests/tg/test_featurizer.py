"""Structures, equivalent weights and descriptors."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import AllChem

from campaign.plugin import CampaignError
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.network import PAIR_FEATURES, Segment

from .molecules import BDDGE, DDS, DETA, DGEBA, DGEBA_RESPELT, HHPA, HMDA, IPDA, TGPAP

GLYCIDOL_MOL2 = """@<TRIPOS>MOLECULE
glycidol
 11 11 0 0 0
SMALL
NO_CHARGES

@<TRIPOS>ATOM
 1 C -1.30  0.45  0.10 C.3 1 UNL 0.0
 2 O -1.05 -0.90 -0.30 O.3 1 UNL 0.0
 3 C  0.00 -0.20  0.40 C.3 1 UNL 0.0
 4 C  1.25  0.15 -0.38 C.3 1 UNL 0.0
 5 O  2.35  0.35  0.50 O.3 1 UNL 0.0
 6 H -2.00  0.60  0.92 H   1 UNL 0.0
 7 H -1.35  1.18 -0.70 H   1 UNL 0.0
 8 H  0.17 -0.52  1.43 H   1 UNL 0.0
 9 H  1.10  1.06 -0.97 H   1 UNL 0.0
10 H  1.50 -0.67 -1.06 H   1 UNL 0.0
11 H  3.13  0.55 -0.05 H   1 UNL 0.0
@<TRIPOS>BOND
""" + "".join(
    f"{n} {a} {b} 1\n"
    for n, (a, b) in enumerate(
        zip((1, 2, 1, 3, 4, 1, 1, 3, 4, 4, 5), (2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11), strict=True), 1
    )
)


@pytest.fixture(scope="module")
def featurizer():
    """One featurizer for the module."""
    return MordredFeaturizer()


@pytest.mark.parametrize(
    "spelling",
    [
        DGEBA_RESPELT,
        f" {DGEBA} ",
        "CC(C)(C1=CC=C(C=C1)OCC2CO2)C3=CC=C(C=C3)OCC4CO4",
        "[CH3:1]C(C)(c1ccc(OC[C@@H]2CO2)cc1)c1ccc(OC([H])([H])C2CO2)cc1",
    ],
)
def test_spellings_are_one_molecule(featurizer, spelling):
    assert featurizer.describe(spelling, "resin") == featurizer.describe(DGEBA, "resin")


def test_isomers_stay_apart(featurizer):
    maleic, fumaric = r"OC(=O)/C=C\C(=O)O", "OC(=O)/C=C/C(=O)O"
    assert featurizer.describe(maleic, "hardener") != featurizer.describe(fumaric, "hardener")


@pytest.mark.parametrize(
    ("smiles", "role", "grams"),
    [
        (DGEBA, "resin", 340.42 / 2),
        (TGPAP, "resin", 277.32 / 3),
        ("O=C(OCC1CCC2OC2C1)C1CCC2OC2C1", "resin", 252.31 / 2),
        (DETA, "hardener", 103.17 / 5),
        (DDS, "hardener", 248.30 / 4),
        (HHPA, "hardener", 154.17),
        ("O=C1OC(=O)c2cc3C(=O)OC(=O)c3cc12", "hardener", 218.12 / 2),  # pyromellitic
        ("CC(C)(c1ccc(O)cc1)c1ccc(O)cc1", "hardener", 228.29 / 2),
        ("OC(=O)CCCCC(=O)O", "hardener", 146.14 / 2),
        ("SCCOCCOCCS", "hardener", 182.30 / 2),
        ("NCCCC(=O)O", "hardener", 103.12 / 3),
        ("NNC(=O)CCCCC(=O)NN", "hardener", 174.20 / 4),  # the amide N-H does not count
    ],
)
def test_equivalent_weight_is_molar_mass_over_functionality(featurizer, smiles, role, grams):
    assert featurizer.describe(smiles, role).equivalent_weight == pytest.approx(grams, abs=0.02)


@pytest.mark.parametrize(
    "smiles",
    [
        "NC(N)=NC#N",
        "N=C(N)NC#N",
        "CCc1nc(C)c[nH]1",
        "Cn1ccnc1",
        "CC(C)(c1ccc(OC#N)cc1)c1ccc(OC#N)cc1",
        "CN(C)Cc1cc(CN(C)C)c(O)c(CN(C)C)c1",
        "CN(C)CCCN",
        "CN(C)C(=O)Nc1ccccc1",
        "COC(=O)c1cccc(C(=O)OC)c1",
        "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1",
    ],
)
def test_a_doubtful_count_gives_no_weight_but_still_features(featurizer, smiles):
    molecule = featurizer.describe(smiles, "hardener")
    assert molecule.equivalent_weight is None
    assert np.isfinite(featurizer.pair_features([DGEBA], [molecule.identity])).all()


@pytest.mark.parametrize(
    ("smiles", "role", "cause"),
    [
        ("NCCCC(=O)O.Cl", "hardener", "salt or a mixture"),
        ("C1CC", "hardener", "ring is not closed"),
        ("NCC(N", "hardener", "bracket is not closed"),
        (DETA, "resin", "no epoxy group, so it is not a resin: it is an amine"),
        (DGEBA, "hardener", "not a hardener"),
        ("*CC(N)*", "hardener", "repeat unit"),
        ("NCC[NH3+]", "hardener", "ion"),
        ("NC[CH]CN", "hardener", "radical"),
        ("NC(C)(C)(C)CN", "hardener", "too many bonds"),
        ("Nc1cccc1", "hardener", "aromatic"),
        ("NCCN CCN", "hardener", "blank"),
        ("NCCN–", "hardener", "special character"),
        ("", "resin", "empty"),
        ("Cc1ccccc1", "hardener", "no group"),
        ("N" + "C" * 1000, "hardener", "1001 characters; the limit is 1000"),
        ("N" + "C" * 200, "hardener", "201 atoms"),
        ("N" + "C1CC1" * 25, "hardener", "25 rings"),
        ("NC12C3C4C5C1C6C7C2C8C3C9C4C%10C5C6C%11C7C8C9C%10%11", "hardener", "11 rings fused"),
    ],
)
def test_refusals_give_the_cause(featurizer, smiles, role, cause, capfd):
    with pytest.raises(CampaignError, match=cause) as refusal:
        featurizer.describe(smiles, role)
    assert refusal.value.hint
    assert capfd.readouterr().err == ""


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"CCCNNOScn()=#12.*", "[nH]", "C1OC1", "(=O)"]), max_size=9))
def test_any_text_is_refused_or_gives_finite_network_features(featurizer, pieces):
    for role in ("resin", "hardener"):
        try:
            smiles = featurizer.describe("".join(pieces), role).identity
        except CampaignError:
            continue
        assert featurizer.describe(smiles, role).identity == smiles
        pair = ([smiles], [DETA]) if role == "resin" else ([DGEBA], [smiles])
        assert np.isfinite(featurizer.pair_features(*pair)).all()


def test_structure_files_give_the_molecule_of_their_smiles(featurizer):
    model = Chem.AddHs(Chem.MolFromSmiles(IPDA))
    AllChem.EmbedMolecule(model, randomSeed=1)
    block = Chem.MolToMolBlock(model)
    Path("3d.mol").write_text(block, newline="\r\n")
    Path("flat.SDF").write_text(Chem.MolToMolBlock(Chem.MolFromSmiles(IPDA)) + "$$$$\n")
    for name in ("3d.mol", "flat.SDF"):
        assert featurizer.describe(Path(name), "hardener") == featurizer.describe(IPDA, "hardener")
    Path("g.mol2").write_text(GLYCIDOL_MOL2)
    assert featurizer.describe(Path("g.mol2"), "resin") == featurizer.describe("OCC1CO1", "resin")

    for name, text, cause in [
        ("two.sdf", f"{block}$$$$\n" * 2, "several molecules"),
        ("cut.mol", block[:200], "No valid molecule"),
        ("cut.mol2", GLYCIDOL_MOL2[:200], "No valid molecule"),
        ("ipda.pdb", block, "not a kind of structure file"),
    ]:
        Path(name).write_text(text)
        with pytest.raises(CampaignError, match=cause):
            featurizer.describe(Path(name), "hardener")


def dicyandiamide_mol2(hydrogens_on=(5, 5, 6, 6)):
    """As Open Babel types it: a cation's carbon, though the molecule is neutral."""
    types = ["N.1", "C.1", "N.pl3", "C.cat", "N.pl3", "N.pl3", *["H"] * len(hydrogens_on)]
    bonds = [(1, 2, 3), (2, 3, 1), (3, 4, 2), (4, 5, 1), (4, 6, 1)]
    bonds += [(atom, 7 + n, 1) for n, atom in enumerate(hydrogens_on)]
    return "\n".join(
        [
            f"@<TRIPOS>MOLECULE\ndicy\n{len(types)} {len(bonds)}\nSMALL\n@<TRIPOS>ATOM",
            *(f"{n} {kind[0]} {n} {n % 2} {n % 3} {kind}" for n, kind in enumerate(types, 1)),
            "@<TRIPOS>BOND",
            *(f"{n} {one} {other} {order}" for n, (one, other, order) in enumerate(bonds, 1)),
        ]
    )


def test_a_mol2_file_gives_the_molecule_of_its_smiles_or_is_refused(featurizer):
    Path("dicy.mol2").write_text(dicyandiamide_mol2())
    from_smiles = featurizer.describe("NC(N)=NC#N", "hardener")
    assert featurizer.describe(Path("dicy.mol2"), "hardener") == from_smiles
    for hydrogens_on in ((), (5, 5, 6), (3, 5, 5, 6, 6)):
        Path("odd.mol2").write_text(dicyandiamide_mol2(hydrogens_on))
        with pytest.raises(CampaignError, match=r"lacks a hydrogen|too many bonds"):
            featurizer.describe(Path("odd.mol2"), "hardener")


def test_undefined_descriptors_never_reach_a_model(featurizer):
    assert np.isnan(featurizer.descriptors([DETA])).sum() > 100
    features = featurizer.molecule_features([DETA, DDS])
    assert np.isfinite(features).all()
    assert features.shape[0] == 2 and features.shape[1] > 1000
    names = list(featurizer.descriptor_meanings())
    assert len(names) == 1613
    assert featurizer.descriptors([DETA])[0, names.index("nN")] == 3


def test_network_counts_match_a_count_on_paper(featurizer):
    dgeba = Segment(*featurizer.segments([DGEBA], "resin")[0])
    # Per half: C-Ar and Ar-O on one axis, O-CH2, CH2-CH, CH-CH2, and half of the bond to N.
    assert (dgeba.flexible_bonds, dgeba.aromatic_atoms, dgeba.crosslinks) == (4.5, 6, 0)
    hmda, hhpa = (Segment(*row) for row in featurizer.segments([HMDA, HHPA], "hardener"))
    assert (hmda.flexible_bonds, hmda.crosslinks, hmda.hydroxyls) == ((7 + 2) / 4, 2 / 4, 1)
    assert (hhpa.crosslinks, hhpa.hydroxyls, hhpa.aliphatic_ring_atoms) == (1, 0, 6)


def test_rigidity_ranks_well_known_networks(featurizer):
    features = featurizer.pair_features([BDDGE, DGEBA, TGPAP], [HMDA, IPDA, DDS])
    rigidity = features[..., PAIR_FEATURES.index("rigidity")]
    assert (np.diff(rigidity, axis=0) > 0).all() and (np.diff(rigidity, axis=1) > 0).all()


@pytest.mark.parametrize("table", ["epoxy_tg_pairs.csv", "epoxy_dielectric_pairs.csv"])
def test_every_published_molecule_is_accepted(featurizer, shared_data, table):
    with (shared_data / "campaigns" / table).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    resins, hardeners = (
        sorted({featurizer.describe(row[f"{role}_smiles"], role).identity for row in rows})
        for role in ("resin", "hardener")
    )
    assert np.isfinite(featurizer.pair_features(resins, hardeners)).all()
    assert featurizer.molecule_features(hardeners).shape[1] > 1000


def test_a_warm_cache_needs_no_chemistry_library():
    script = f"""
import sys
from campaign_tg.featurizer import MordredFeaturizer
featurizer = MordredFeaturizer()
amine = featurizer.describe("NCCCCCN", "hardener").identity
featurizer.molecule_features([amine])
featurizer.pair_features([{DGEBA!r}], [amine])
print(sorted({{"rdkit", "mordred", "pandas", "sklearn"}} & set(sys.modules)))
"""
    cold, warm = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
        for _ in range(2)
    )
    assert b"mordred" in cold
    assert warm.strip() == b"[]"
