"""The structures in the example campaign of pairs."""

from pathlib import Path

import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import MolWt
from rdkit.Chem.rdMolDescriptors import CalcMolFormula
from ruamel.yaml import YAML

from campaign_tg.featurizer import MordredFeaturizer

EXAMPLE = Path(__file__).resolve().parents[2] / "campaigns" / "resin_hardener.yaml"
SPACE = YAML(typ="safe").load(EXAMPLE)["space"]

# Formula and functionality, from each compound's name.
RESINS = {
    "DGEBA": ("C21H24O4", 2),
    "DGEBF": ("C19H20O4", 2),
    "EPN": ("C29H30O6", 3),
    "TMBP": ("C22H26O4", 2),
    "DGEN": ("C16H16O4", 2),
    "RDGE": ("C12H14O4", 2),
    "THPM-TGE": ("C28H28O6", 3),
    "TGDDM": ("C25H30N2O4", 4),
    "TGPAP": ("C15H19NO4", 3),
    "TGMAP": ("C15H19NO4", 3),
    "TGMXDA": ("C20H28N2O4", 4),
    "HDGEBA": ("C21H36O4", 2),
    "DGHHP": ("C14H20O6", 2),
    "BDDGE": ("C10H18O4", 2),
    "NPGDGE": ("C11H20O4", 2),
    "TMPTGE": ("C15H26O6", 3),
}
HARDENERS = {
    "DETA": ("C4H13N3", 5),
    "TETA": ("C6H18N4", 6),
    "AEP": ("C6H15N3", 3),
    "D230": ("C12H28N2O3", 4),
    "D400": ("C21H46N2O6", 4),
    "T403": ("C21H47N3O5", 6),
    "IPDA": ("C10H22N2", 4),
    "PACM": ("C13H26N2", 4),
    "MACM": ("C15H30N2", 4),
    "BAC": ("C8H18N2", 4),
    "MXDA": ("C8H12N2", 4),
    "DDM": ("C13H14N2", 4),
    "44DDS": ("C12H12N2O2S", 4),
    "33DDS": ("C12H12N2O2S", 4),
    "DETDA": ("C11H18N2", 4),
    "MCDEA": ("C21H28Cl2N2", 4),
    "MHHPA": ("C9H12O3", 1),
    "NMA": ("C10H10O3", 1),
    "DICY": ("C2H4N4", None),
}


@pytest.mark.parametrize(
    ("role", "expected", "count", "weight"),
    [("resin", RESINS, 16, "eew"), ("hardener", HARDENERS, 19, "ahew")],
)
def test_structures_have_their_formula_and_functionality(role, expected, count, weight):
    shelf = SPACE[f"{role}s"]
    assert list(shelf) == list(expected)
    identities = set()
    for name, (formula, functionality) in expected.items():
        structure = Chem.MolFromSmiles(shelf[name]["smiles"])
        molecule = MordredFeaturizer().describe(shelf[name]["smiles"], role)
        identities.add(molecule.identity)
        assert CalcMolFormula(structure) == formula, name
        if functionality is None:
            assert molecule.equivalent_weight is None and weight in shelf[name], name
            continue
        pure = MolWt(structure) / functionality
        assert molecule.equivalent_weight == pytest.approx(pure), name
        # Commercial grades hold oligomers and side products.
        assert 0.95 * pure <= shelf[name].get(weight, pure) <= 1.4 * pure, name
    assert len(identities) == count
