"""The command on blends, with the built-in model."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from campaign import Campaign
from campaign.plugin.protocols import Reactant
from campaign.plugin.results import blend_results
from campaign_tg.prior.model import EpoxyTgPrior
from campaign_tg.tables.reading import read_results

from .molecules import BDDGE, DDS, DETA, DGEBA, IPDA, MEASURED
from .molecules import simulated_tg_c as pair_tg_c
from .tables import PAIRS_HEADER, pair_lines, table_to_import, write, write_pairs_campaign

HEADER = (
    "resin1_smiles,resin1_mol_pct,resin1_epoxy_eq_per_100g,resin2_smiles,resin2_mol_pct,"
    "hardener1_smiles,hardener1_mol_pct"
)
CAMPAIGN = {
    "materials": {
        "DGEBA": {"eew": 187, "smiles": DGEBA},
        "diluent": {"eew": 130, "smiles": BDDGE},
        "IPDA": {"ahew": 42.6, "smiles": IPDA},
        "silica": {},
    },
    "space": {
        "kind": "formulation",
        "parts": {
            "resin": {"of": ["DGEBA", "diluent"]},
            "hardener": {"of": ["IPDA"], "index": {"min": 0.8, "max": 1.2}},
            "filler": {"of": ["silica"], "phr": {"min": 5, "max": 20}},
        },
    },
    "outcomes": {"tg": {"unit": "°C"}},
    "goal": {"tg": "max"},
}


def blend(diluent, index=1.0):
    """DGEBA and a diluent, by their share of the epoxy groups, with IPDA."""
    return f"{DGEBA},{60 * (1 - diluent):g},0.535,{BDDGE},{60 * diluent:g},{IPDA},{30 * index:g}"


def simulated_tg_c(diluent, index=1.0):
    """Return a made-up Tg that falls with the diluent and away from stoichiometry."""
    return 175 - 130 * diluent - 90 * abs(index - 1)


@pytest.fixture
def analyze(cli):
    """Give a function that runs the command, testing on one split."""
    return lambda *more, **how: cli("analyze", "tg-ensemble", *more, "--repeats", 1, **how)


def test_mol_per_cents_become_equivalents():
    table = write("t.csv", f"{HEADER},tg_C", f"{DGEBA},45,0.5,{BDDGE},15,{DETA},30,100")
    (result,) = read_results(table).results
    found = [(c.equivalents, c.reactant.equivalent_weight) for c in result.mixture.components]
    assert found == [(0.75, 200), (0.25, None), (1.25, None)]  # 90, 30 and 150 groups


def test_with_no_table_and_no_campaign_the_prior_answers(analyze):
    write("ask.csv", HEADER, blend(0.25, 0.9))
    found = analyze("--predict", "ask.csv", "--json", "--html", "p.html").json
    reactants = [
        Reactant(DGEBA, "resin", 100 / 0.535),
        Reactant(BDDGE, "resin", None),
        Reactant(IPDA, "hardener", None),
    ]
    expected = EpoxyTgPrior().predict(reactants, np.array([[0.75, 0.25, 0.9]]))
    (each,) = found["predictions"]
    assert (found["results"], each["case"], each["index"]) == (0, "prior", 0.9)
    assert (each["tg_c"], each["high"] - each["low"]) == pytest.approx(
        (*expected.mean, *3.92 * expected.sd), abs=0.02
    )
    assert "--predict" in analyze(code=2).text


def test_each_bad_row_gets_its_reason_and_the_others_their_answer(analyze):
    bad = {
        f"C1CC,60,,,,{IPDA},30": "ring is not closed",
        "O=C=NCCCCCCN=C=O,50,,,,OCCCCO,50": "no epoxy group",
        f"{DGEBA},lots,,,,{IPDA},30": "'lots' is not a number",
        f"{DGEBA},-60,,,,{IPDA},30": "cannot be an amount",
        f"{DGEBA},60,187,,,{IPDA},30": "100 divided by the EEW",
        f"{DGEBA},60,,{BDDGE},,{IPDA},30": "has no amount",
        f"{DGEBA},50,,,10,{IPDA},30": "no molecule in 'resin2_smiles'",
        f"{DGEBA},60,,,,{IPDA},0": "no hardener",
        f"{DGEBA},99,,,,{IPDA},1": "too little or too much hardener",
        f"{DGEBA},60,,,,Nc1ccc(B(O)O)cc1,30": "no molecule with B",
    }
    write("good.csv", HEADER, blend(0), blend(0.3))
    write("ask.csv", HEADER, blend(0), *bad, blend(0.3))
    found = analyze("--predict", "ask.csv", "--json", "--csv", "p.csv", "--target", 90).json
    first, *middle, last = found["predictions"]
    assert [first, last] == analyze("--predict", "good.csv", "--json").json["predictions"]
    assert found["nearest"] == [last, first]
    for each, reason in zip(middle, bad.values(), strict=True):
        assert each["tg_c"] is each["low"] is each["high"] is None and reason in each["reason"]
    with Path("p.csv").open(encoding="utf-8-sig") as file:
        assert [bool(row["tg_c"]) for row in csv.DictReader(file)] == [True, *[False] * 10, True]
    assert "row 3, column 'resin1_smiles'" in analyze("--predict", "ask.csv").text
    write("none.csv", HEADER, *bad)
    assert "Nothing can be predicted" in analyze("--predict", "none.csv", code=2).text


def test_a_bad_pair_among_the_ideas_spoils_only_itself(analyze):
    write("t.csv", PAIRS_HEADER, *pair_lines(MEASURED[:6]))
    write("ask.csv", "resin,hardener", "DGEBA,NCCCC(=O)O.Cl", "DGEBA,DETA")
    salt, good = analyze("t.csv", "--predict", "ask.csv", "--json").json["predictions"]
    assert (salt["resin"], salt["tg_c"]) == ("DGEBA", None) and "a salt" in salt["reason"]
    assert good["low"] < good["tg_c"] < good["high"] and good["reason"] is None


@pytest.mark.parametrize("method", ["default", "paper"])
def test_blends_are_learnt_and_a_row_that_is_no_epoxy_is_left_out(analyze, method):
    made = [(0, 1), (0.1, 0.85), (0.25, 1), (0.4, 0.85), (0.5, 1)]
    asked = [(0.15, 1), (0.3, 0.85)]
    lines = [f"{blend(*each)},{simulated_tg_c(*each)}" for each in made]
    write("t.csv", f"{HEADER},tg_C", *lines, "O=C=NCCCCCCN=C=O,50,,,,OCCCCO,50,40")
    write("ask.csv", HEADER, *(blend(*each) for each in asked))
    options = "--predict", "ask.csv", "--json", "--method", method, "--workers", 1
    found = analyze("t.csv", *options).json
    assert found["results"] == 5 and any("row 7" in text for text in found["warnings"])
    assert [each["tg_c"] for each in found["predictions"]] == pytest.approx(
        [simulated_tg_c(*each) for each in asked], abs=8
    )
    if method == "paper":
        assert all(member["screened_r2"] <= 1 for member in found["members"])
        assert all(member["held_out_mae"] > 0 for member in found["members"])
        # IPDA is the only hardener, so none of its descriptors varies.
        usable = found["descriptors_by_loading"]
        assert usable["hardener"] == [] and "nAromAtom" in usable["resin"]


def test_an_idea_that_names_a_source_is_on_its_scale(analyze):
    lines = [
        f"{blend(diluent)},{simulated_tg_c(diluent) + shift},{doi}"
        for diluent in (0, 0.1, 0.3, 0.4)
        for doi, shift in (("hot", 0), ("cool", -30))
    ]
    write("t.csv", f"{HEADER},tg_C,doi", *lines)
    write("ask.csv", f"{HEADER},doi", *(f"{blend(0.2)},{doi}" for doi in ("hot", "cool", "")))
    found = analyze("t.csv", "--predict", "ask.csv", "--json").json
    hot, cool, typical = (each["tg_c"] for each in found["predictions"])
    assert (hot, cool) == pytest.approx((149, 119), abs=5) and cool < typical < hot


def test_a_campaigns_blends_are_its_results(analyze):
    Path("lab.yaml").write_text(json.dumps(CAMPAIGN), encoding="utf-8")
    lab = Campaign.open("lab.yaml")
    for diluent, index, tg in ((0.0, 1.0, 175), (0.2, 0.9, 130)):
        inputs = {"DGEBA": 1 - diluent, "diluent": diluent, "hardener_index": index}
        lab.add(inputs | {"filler_phr": 10}, {"tg": tg})
    _, second = blend_results("lab").rows
    moles = {each.name: amount for each, amount in second.equivalents.items()}
    epoxy = 80 / 187 + 20 / 130
    assert moles == pytest.approx({"DGEBA": 80 / 187, "diluent": 20 / 130, "IPDA": 0.9 * epoxy})
    write("ask.csv", "resin,hardener", "DGEBA,IPDA", f"DGEBA,{DDS}")
    found = analyze("--predict", "ask.csv", "--json").json
    repeat, new = found["predictions"]
    assert (repeat["case"], new["case"]) == ("measured", "new_hardener")
    # Published values centre on about 150 °C. One result outweighs them, but has its own scatter.
    assert (150 + 175) / 2 < repeat["tg_c"] < 175 < repeat["high"]
    assert any("filler_phr" in text for text in found["warnings"])


def test_a_campaign_without_structures_is_passed_over_unless_it_is_named(analyze, cli):
    settings = CAMPAIGN | {"materials": CAMPAIGN["materials"] | {"IPDA": {"ahew": 42.6}}}
    Path("lab.yaml").write_text(json.dumps(settings), encoding="utf-8")
    write("ask.csv", HEADER, blend(0))
    assert "No campaign's results were used" in analyze("--predict", "ask.csv").text
    assert "with structures" in analyze("lab", "--predict", "ask.csv", code=2).text


def test_blend_results_has_each_pair_of_a_campaign(cli):
    write_pairs_campaign({"unit": "°C"})
    cli("import", table_to_import(MEASURED[:3]), "-c", "lab")
    rows = [(*(each.name for each in row.equivalents), row.value) for row in blend_results().rows]
    assert rows == [(*pair, pair_tg_c(*pair)) for pair in MEASURED[:3]]
