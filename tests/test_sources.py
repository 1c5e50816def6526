"""Learning from other campaigns, from tables and from the built-in prior."""

from pathlib import Path

import numpy as np
import pytest

from campaign import Campaign
from campaign.api.sources import read_sources
from tests.lab import MINIMAL, abc, abc_tg, blends, bring, edit, example, write, write_csv

EPOXY = """
materials:
  DGEBA: {smiles: "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1", eew: 187}
  DDS: {smiles: "Nc1ccc(cc1)S(=O)(=O)c1ccc(N)cc1", ahew: 62}
  D-230: {smiles: "CC(N)COCC(C)OCC(C)N", ahew: 60}
space:
  kind: formulation
  parts:
    resin: {of: [DGEBA]}
    hardener: {of: [DDS, D-230], index: {min: 0.9, max: 1.1}}
outcomes: {tg: {}}
goal: {tg: max}
"""


def earlier(truth=abc_tg, name="earlier.csv", names="abc", header="tg"):
    rng = np.random.default_rng(5)
    return write_csv(
        name,
        [*names, header],
        [[*r.values(), truth(r) + rng.normal()] for r in blends(50, 5, names)],
    )


def learning(*sources):
    return abc("[tg]", "{tg: max}", f"learn_from: {list(sources)}")


def own_results(lab, count=15):
    rng = np.random.default_rng(1)
    return bring(lab, blends(count, 1), lambda r: {"tg": abc_tg(r) + rng.normal()})


def test_the_first_run_is_the_sources_best_and_says_so():
    lab = learning(earlier(lambda r: abc_tg(r) + 15))
    before = Path("earlier.csv").read_bytes()
    (run,) = lab.next()
    assert abc_tg(run.inputs) > 129
    assert "earlier.csv (50 results" in run.why
    assert run.predicted["tg"]["low"] < abc_tg(run.inputs) < run.predicted["tg"]["high"]
    assert Path("earlier.csv").read_bytes() == before
    assert (lab.status().measured, lab.status().other_sources) == (0, 50)


def test_a_listed_random_phase_stays_random():
    phases = "phases: [{strategy: random, runs: 3}, {strategy: optimize}]\n"
    plain = [run.inputs for run in abc("[tg]", "{tg: max}", phases).next(3)]
    lab = write(Path("lab.yaml").read_text() + f"learn_from: {earlier()}", "other")
    assert [run.inputs for run in lab.next(3)] == plain


@pytest.mark.parametrize(
    ("truth", "agreement", "weight"),
    [
        (lambda r: abc_tg(r) + 30, "agrees", 1),
        (lambda r: 2 * abc_tg(r), "agrees", 0.5),
        (lambda r: 250 - abc_tg(r), "reversed", -1),
        (lambda r: 100 + 10 * np.sin(9 * r["b"]), "unrelated", 0),
    ],
)
def test_the_model_learns_how_far_a_source_agrees(cli, truth, agreement, weight):
    lab = own_results(learning(earlier(truth)))
    (weight_of,) = cli("report", "--json").json["borrowed"]["tg"]
    assert (weight_of["agreement"], weight_of["weight"]) == (
        agreement,
        pytest.approx(weight, abs=0.4),
    )
    assert abc_tg(lab.next()[0].inputs) > 125
    assert "Borrowed from elsewhere" in cli("report").text


def test_import_with_a_source_feeds_the_same_model():
    listed = own_results(learning(earlier()), 3).predict({"a": 0.5, "b": 0.5}).predicted["tg"]
    lab = write(name="other")
    lab.import_table("earlier.csv", source="supplier")
    imported = own_results(lab, 3).predict({"a": 0.5, "b": 0.5}).predicted["tg"]
    for end in ("mean", "low", "high"):
        assert imported[end] == pytest.approx(listed[end], rel=1e-3)
    assert listed["mean"] == pytest.approx(125, abs=4)


def with_d(run):
    return 373.15 + 60 * run["b"] - 40 * run["d"]


def test_a_campaign_with_other_materials_variables_and_units_teaches(cli):
    space = "{kind: mixture, components: [A, B, d], variables: {cure_h: {min: 1, max: 2}}}"
    theirs = write(f"space: {space}\noutcomes: {{Tg: {{unit: K}}}}\ngoal: {{Tg: max}}", "last_year")
    bring(theirs, [r | {"cure_h": 1.5} for r in blends(30, 2, "abd")], lambda r: {"Tg": with_d(r)})
    before = theirs.ledger_path.read_bytes()
    runs = learning("last_year.yaml").next()
    assert runs[0].inputs["b"] > 0.9
    assert runs[0].predicted["tg"]["mean"] == pytest.approx(160, abs=8)
    assert "Only the source has d, cure_h." in " ".join(runs.notes)
    assert theirs.ledger_path.read_bytes() == before


@pytest.mark.parametrize("way", ["learn_from", "import"])
@pytest.mark.parametrize(("unit", "whole"), [("", 1), (" (%)", 100), (" (g)", 37)])
def test_a_table_with_other_materials_and_units_teaches(way, unit, whole):
    rows = [[*(whole * v for v in r.values()), with_d(r), 3 * r["a"]] for r in blends(40, 2, "abd")]
    write_csv("supplier.csv", [*(name + unit for name in "abd"), "Tg (K)", "modulus"], rows)
    lab = learning("supplier.csv") if way == "learn_from" else write()
    if way == "import":
        lab.import_table("supplier.csv", source="supplier")
        assert "already known" in lab.import_table("supplier.csv", source="supplier").notes[-1]
    assert lab.predict({"a": 0.5, "b": 0.5}).predicted["tg"]["mean"] == pytest.approx(130, abs=3)
    assert lab.next()[0].inputs["b"] > 0.9
    assert lab.status().other_sources == 40


def test_a_formulation_learns_from_one_with_another_accelerator_and_no_filler():
    theirs = example("epoxy_adhesive")
    text = theirs.path.read_text("utf-8")
    edit(theirs, "2E4MI", "BDMA")
    edit(theirs, "filler:      {of: [silica], wt_percent: 20}", "")
    for run in theirs.next(25, strategy="random"):
        theirs.record(run.id, {"shear": 10 + run.inputs["toughener_phr"], "tg": 120})
    lab = write(text + "learn_from: [epoxy_adhesive.yaml]")
    assert lab.next()[0].inputs["toughener_phr"] > 17
    theirs.export("theirs.xlsx")
    assert write(text + "learn_from: [theirs.xlsx]", "third").next()[0].inputs["toughener_phr"] > 17


def test_a_report_can_be_repeated_after_its_source_has_changed_or_gone(cli):
    lab = own_results(learning(earlier()), 8)
    lab.next()
    then, rev = cli("report", "--json").json, lab.state().rev
    lab.next(more=True)
    assert sum("learnt from" in change for each in lab.log() for change in each.changes) == 1
    earlier(lambda r: 250 - abc_tg(r))
    assert cli("report", "--at", rev, "--json").json == then
    assert cli("report", "--json").json["borrowed"]["tg"][0]["weight"] < 0
    Path("earlier.csv").unlink()
    gone = cli("report", "--json")
    assert gone.json["borrowed"] == then["borrowed"]
    assert "earlier.csv cannot be used" in gone.text
    edit(lab, "learn_from", "# learn_from")
    assert cli("report", "--json").json["borrowed"] == {"tg": []}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("absent.csv", "no such file"),
        ("lab.yaml", "itself"),
        ("x.csv", "nothing in common"),
        ("y.csv", "No column is named 'tg'"),
        ("z.yaml", "no outcome in common"),
    ],
)
def test_a_source_that_cannot_be_used_is_named_and_blocks_nothing(cli, source, cause):
    earlier(lambda r: 100, "x.csv", "xyz")
    earlier(name="y.csv", header="shear")
    write("space: {kind: mixture, components: [a, b]}\noutcomes: [shear]\ngoal: {shear: max}", "z")
    learning(source)
    said = cli("next", "lab").text
    assert f"The source {source} cannot be used" in said
    assert cause in said
    assert "cannot be used" not in cli("record", 1, "--tg", 100, "-c", "lab").text


def test_structures_give_a_tg_on_the_first_sheet():
    lab = write(EPOXY)
    (run,) = lab.next()
    assert run.inputs["DDS"] > 0.9
    assert "the literature" in run.why
    # Data sheets give about 190 to 220 °C with DDS, and 85 to 95 °C with D-230.
    assert run.predicted["tg"]["low"] < 200 < run.predicted["tg"]["high"]
    soft = lab.predict({"D-230": 1, "hardener_index": 1}).predicted["tg"]
    assert soft["low"] < 90 < soft["high"] < run.predicted["tg"]["mean"]


def test_a_labs_own_results_fix_the_priors_offset():
    lab, blend = write(EPOXY), {"DDS": 0.5, "D-230": 0.5, "hardener_index": 1}
    alone = lab.predict(blend).predicted["tg"]
    ideas = [{"DDS": share, "D-230": 1 - share, "hardener_index": 1} for share in (0, 0.2, 0.9, 1)]
    for idea, prior in [(idea, lab.predict(idea).predicted["tg"]["mean"]) for idea in ideas]:
        lab.add(idea, {"tg": prior - 30})
    assert lab.predict(blend).predicted["tg"]["mean"] == pytest.approx(alone["mean"] - 30, abs=6)


def test_the_prior_can_be_turned_off_and_declines_what_it_does_not_cover():
    assert write(EPOXY.replace("tg: {}", "tg: {prior: none}")).next()[0].predicted == {}
    assert example("polyurethane").next()[0].predicted == {}
    write(EPOXY.replace('smiles: "CC(N)COCC(C)OCC(C)N", ', ""), "partly")
    lab = Campaign.open("partly.yaml")
    assert "D-230: It has no structure." in " ".join(lab.next(3).notes)
    unknown = lab.predict({"D-230": 1, "hardener_index": 1}).predicted["tg"]
    assert unknown["high"] - unknown["low"] > 150


def test_a_source_of_negative_values_teaches_a_model_on_a_log_scale(cli):
    lab = abc(
        "{v: {scale: log}}",
        "{v: max}",
        f"learn_from: {earlier(lambda r: -50 * r['a'] - 9, header='v')}",
    )
    bring(lab, blends(8), lambda r: {"v": np.exp(5 * r["a"])})
    assert lab.next()[0].inputs["a"] > 0.9
    assert cli("report", "--json").json["borrowed"]["v"][0]["weight"] < 0


def test_a_wrong_value_in_a_source_is_left_out_alone():
    rows = [
        [*r.values(), abc_tg(r) + 0.1 * (i % 3) + 12 * (i == 5)] for i, r in enumerate(blends(16))
    ]
    assert abc_tg(learning(write_csv("t.csv", [*"abc", "tg"], rows)).next()[0].inputs) > 128


def test_a_suppliers_masses_keep_their_meaning_beside_materials_that_we_lack():
    header = [
        f"{name} (phr)" for name in ("DGEBA", "diluent", "rubber", "IPDA", "Jeffamine", "talc")
    ]
    rows = [[100, 0, 10, 22.78, 0, 5, 20], [90, 10, 0, 0, 33, 9, 15], [80, 20, 15, 20, 0, 0, 24]]
    write_csv("t.csv", [*header, "shear"], rows)
    (lab := example("epoxy_adhesive")).import_table("t.csv", source="supplier", ignore="talc")
    inputs = lab.state().sources[0].inputs
    assert (inputs["DGEBA"], inputs["toughener_phr"]) == ([1, 0.8], [10, 15])
    assert (inputs["IPDA"], inputs["D-230"], inputs["accelerator"]) == (
        [1, 1],
        [0, 0],
        ["none"] * 2,
    )
    assert inputs["hardener_index"][0] == pytest.approx(1, abs=1e-3)
    assert "shear" in lab.next()[0].predicted


def test_a_control_run_exposes_a_source_that_runs_the_wrong_way():
    lab = learning(earlier(lambda x: 300 - abc_tg(x)))
    runs = lab.next(4)
    assert ["control" in run.why for run in runs] == [False, False, True, False]
    assert abc_tg(runs[2].inputs) > max(abc_tg(run.inputs) for run in runs[:2]) + 10


def test_a_source_whose_name_starts_with_a_tilde_is_a_file_beside_the_campaign():
    Path("~old.csv").write_text("a,b,c,tg\n1,0,0,90\n0,1,0,100\n0,0,1,110\n")
    lab = write(MINIMAL + "learn_from: [~old.csv]\n")
    assert [source.count for source in read_sources(lab.state(), lab.path).unlogged] == [3]
