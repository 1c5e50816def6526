"""`md run` up to the point where LAMMPS would start."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from campaign_md.simulation.kinetics import read_model, relative_rate
from tests.manual import blocks

MDI = "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"
PAIR = f"monomers:\n  MDI: {MDI}\n  diol: OCCCCO\n"


def estimate(cli, text, *options, code=0):
    Path("system.yaml").write_text(text, encoding="utf-8")
    return cli("md", "run", "system.yaml", "--estimate", "--json", *options, code=code)


@pytest.mark.parametrize(
    ("name", "chemistry", "molecules"),
    [
        ("polyurethane", "isocyanate + polyol", {"MDI": 18, "triol": 12}),
        ("epoxy", "epoxy + amine", {"DGEBA": 18, "DDM": 9}),
    ],
)
def test_examples_are_copied_and_costed(cli, name, chemistry, molecules):
    smoke, screen, production = (
        cli("md", "run", name, "--estimate", "--preset", preset, "--json").json
        for preset in ("smoke", "screen", "production")
    )
    assert (screen["chemistry"], screen["molecules"]) == (chemistry, molecules)
    assert smoke["estimated_cpu_s"] < 60 < screen["estimated_cpu_s"] < production["estimated_cpu_s"]
    assert [path.name for path in Path().iterdir()] == [f"{name}.yaml"]
    assert "Estimated CPU time" in cli("md", "run", name, "--estimate").out


def test_the_manual_shows_what_the_estimate_prints(cli):
    name = "molecular-dynamics.md"
    commands = [text for language, _, text in blocks(name) if language == "console"]
    example, own = (cli(*shlex.split(command)[2:]).out for command in commands)
    (shown,) = (text for language, _, text in blocks(name) if language == "text")
    assert set(shown.splitlines()) <= set(example.splitlines())
    assert "Cure at 373 K" in own
    assert "Tg: from specific volume, on heating." in own


def test_the_ratio_counts_groups(cli):
    box = estimate(cli, PAIR + "Ratio: 1,5\nCURE: 0.5\npreset: Screen").json["molecules"]
    assert box["MDI"] / box["diol"] == 1.5


def test_parts_are_by_weight(cli):
    text = (
        f"monomers:\n  MDI: {{smiles: '{MDI}', parts: 250.25}}\n"
        "  diol: {smiles: OCCCCO, parts: 45.06}\n  glycol: {smiles: OCCO, parts: 15.52}\n"
        "cure: [0.5]"
    )
    box = estimate(cli, text).json["molecules"]
    assert box["MDI"] == 2 * box["diol"] == 4 * box["glycol"]
    box = estimate(cli, text + "\nratio: 1").json["molecules"]
    assert box["MDI"] == box["diol"] + box["glycol"] == 3 * box["glycol"]


@pytest.mark.parametrize("change", ["atoms: 400", "rate_k_ns: 20000"])
def test_a_cut_down_preset_counts_as_smoke(cli, change):
    text = f"{PAIR}cure: [0.5]\npreset: production\nprotocol: {{{change}}}"
    assert estimate(cli, text).json["preset"] == "smoke"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("OCC(CO", "cannot be read"),
        ("OCCO and more", "cannot be read"),
        ("OCCO.O", "salt or a mixture"),
        ("'*OCCO'", "holds *"),
        ("OCC[Si](C)(C)CCO", "holds Si"),
        ("OCC[N+](C)(C)C", "is charged"),
        ("CCCC", "neither"),
        ("OCCN=C=O", "both"),
        ("NCCO", "an amine N-H"),
        ("OCC(=O)O", "carboxylic acid"),
        ("OCCc1ccc(O)cc1", "a phenol"),
        ("OCCS", "a thiol"),
        ("OCc1c2C(=O)OC(=O)c2cc2C(=O)OC(=O)c12", "an anhydride"),  # aromatic, to RDKit
        ("O" + "C" * 200 + "O", "at most 400 atoms"),
        ("C" * 2000, "limit of 1000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_monomer_is_refused_at_its_line(cli, second, message):
    text = f"monomers:\n  MDI: {MDI}\n  other: {second}\ncure: [0.5]"
    refused = estimate(cli, text, code=2).text
    assert message in refused
    assert "system.yaml, line 3" in refused


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIR, "'cure' is missing"),
        (PAIR + "cure: [50]", "between 0 and 1"),
        (PAIR + "cure: [0,0,1]", "given twice"),
        (PAIR + "cure: [0.5]\nratoi: 1", "Did you mean 'ratio'"),
        (PAIR + "cure: [0.5]\nprotocol: {atoms: 1000000000}", "100000"),
        (PAIR + "cure: [0.5]\nprotocol: {hot_k: 400, cold_k: 300}", "too short"),
        (PAIR + "cure: [0.5]\nprotocol: {cure_k: 100}", "write 100 °C as 373"),
        (PAIR + "cure: [0.5]\ntg: {by: mass}", "volume"),
        (PAIR + "cure: [0.5]\nprotocol: {heating: no}\ntg: {leg: heating}", "cannot be read on"),
        (PAIR + "  glycol: OCCO\ncure: [0.5]", "Add `parts`"),
        ("monomers: {a: OCCO, b: NCCN}\ncure: [0.5]", "No monomer has an isocyanate"),
        (f"monomers: {{a: '{MDI}'}}\ncure: [0.5]", "No monomer has a hydroxyl"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_setting_is_refused(cli, text, message):
    assert message in estimate(cli, text, code=2).text


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "lammps", None)
    refused = cli("md", "run", "polyurethane", code=2).text
    assert "pip install" in refused
    assert "[md]" in refused
    assert not list(Path().iterdir())


def test_the_dsc_rate_peaks_where_calculus_says():
    model = {"format": 1, "kind": "cure-kinetics", "a1_per_s": 0, "e1_kj_mol": 50, "later": True}
    model |= {"a2_per_s": 1e5, "e2_kj_mol": 50, "m": 0.6, "n": 1.4, "alpha0": 0.001}
    Path("model.json").write_text(json.dumps(model), encoding="utf-8")
    cure = np.linspace(0, 1, 101)
    rate = read_model(Path("model.json")).relative_rate(cure, 100)
    assert cure[rate == 1] == pytest.approx([0.6 / (0.6 + 1.4)])


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2}'])
def test_another_file_is_not_taken_for_a_kinetic_model(cli, text):
    Path("model.json").write_text(text, encoding="utf-8")
    refused = estimate(cli, PAIR + "cure: [0.5]", "--kinetics", "model.json", code=2)
    assert "not a saved" in refused.text
    assert "campaign analyze kinetics" in refused.text


def test_a_model_of_format_1_is_read_unless_it_is_a_poor_fit(cli):
    saved = Path(__file__).parents[1] / "fixtures" / "format_1.cure-model.json"
    estimate(cli, PAIR + "cure: [0.5]", "--kinetics", saved)
    poor = json.loads(saved.read_text(encoding="utf-8")) | {"adequate": False}
    Path("poor.json").write_text(json.dumps(poor), encoding="utf-8")
    refused = estimate(cli, PAIR + "cure: [0.5]", "--kinetics", "poor.json", code=2)
    assert "Leave out --kinetics" in refused.text


def test_the_rate_of_a_first_order_cure_falls_in_a_line():
    time = np.linspace(0, 3, 300)
    cure, rate = relative_rate(time, 1 - np.exp(-time))
    assert rate == pytest.approx((1 - cure) / (1 - cure[0]), abs=0.01)


def test_the_md_example_and_the_campaign_of_that_name_share_a_folder(cli):
    cli("md", "run", "polyurethane", "--estimate")
    assert cli("next", "polyurethane", "--json").json["experiments"][0]["weigh_g"]
    assert "1 waiting" in cli("status", "polyurethane").text
    assert "Estimated CPU time" in cli("md", "run", "polyurethane", "--estimate").out
