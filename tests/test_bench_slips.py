"""What goes wrong in an ordinary week: slips of the hand, and results that come late."""

from pathlib import Path

import numpy as np
import pytest

from campaign import CampaignError
from tests.lab import abc, blends, bring, edit, example, write, write_csv

GLUE = """
materials: {resin: {eew: 187}, amine: {ahew: 43}, silica: {}}
space:
  kind: formulation
  parts:
    base: {of: [resin]}
    filler: {of: [silica], phr: AMOUNT}
    hardener: {of: [amine], index: {min: 0.8, max: 1.2}}
outcomes: {shear: {unit: MPa}}
goal: {shear: max}
"""


@pytest.mark.parametrize("aim", ["{max: '1,500'}", "{max: 1,500}", "'..1,500'", "['1,000', 2000]"])
def test_a_limit_with_a_thousands_comma_is_never_taken_for_a_decimal(aim):
    with pytest.raises(CampaignError, match=r"comma|could mean"):
        abc("[viscosity]", f"{{viscosity: {aim}}}")


@pytest.mark.parametrize("typed", ["10 to 40", "10-40", "10 – 40 phr", "10..40"])
def test_a_range_of_amounts_as_people_write_it(typed):
    space = write(GLUE.replace("AMOUNT", typed)).state().settings.space
    assert space.amounts["filler_phr"].span == (10, 40)


def test_a_run_measured_in_part_stays_on_the_list_until_it_is_whole(cli):
    lab = abc("[shear, viscosity, colour]", "{shear: max, viscosity: {max: 800}}")
    bring(lab, blends(2), lambda run: {"viscosity": 500})
    (run,) = lab.next()
    lab.record(run.id, {"viscosity": 700})
    assert [(each.id, each.awaited) for each in lab.status().incomplete] == [(3, ["shear"])]
    assert "3 measured (1 in part)" in cli("status").text
    lab.record(run.id, {"shear": 20})
    assert lab.status().incomplete == []


def test_a_run_that_awaits_its_main_result_is_not_suggested_again():
    lab = abc("[shear, viscosity]", "{shear: max}")
    rng = np.random.default_rng(0)
    bring(lab, blends(8), lambda run: {"shear": 20 - 40 * (run["a"] - 0.5) ** 2 + rng.normal()})
    (first,) = lab.next()
    (while_waiting,) = lab.next(more=True)
    lab.discard(while_waiting.id)
    lab.record(first.id, {"viscosity": 700})
    (second,) = lab.next()
    assert max(abs(second.inputs[name] - first.inputs[name]) for name in "abc") > 0.1


def test_a_peak_in_the_index_shows_as_a_rise_and_a_fall():
    lab, rng = write(GLUE.replace("AMOUNT", "0 to 40")), np.random.default_rng(0)
    runs = [
        {"hardener_index": index, "filler_phr": rng.uniform(0, 40)}
        for index in rng.permutation(np.linspace(0.8, 1.2, 21))
    ]
    bring(
        lab, runs, lambda r: {"shear": rng.normal(24 - 125 * (r["hardener_index"] - 1) ** 2, 0.2)}
    )
    effects = lab.report().outcomes["shear"].effect_sizes
    of_index = {each.change: each.mean for each in effects if each.input == "hardener_index"}
    assert of_index == pytest.approx({"0.8 to 1": 5, "1 to 1.2": -5}, abs=0.7)
    assert [each.change for each in effects if each.input == "filler_phr"] == ["0 to 40"]


def test_one_mistyped_dose_makes_no_other_batch_and_its_correction_keeps_the_reason():
    lab = example("epoxy_adhesive")
    (run,) = lab.next()
    planned = run.weigh_g["IPDA"]
    assert lab.record(1, weighed={"IPDA": 10 * planned}).experiment.other_batch_g is None
    assert lab.record(1, weighed={"IPDA": planned}, correct="decimal slip").notes == []
    assert lab.log()[-1].changes[0].endswith("(decimal slip)")


def test_a_failure_after_a_result_says_how_to_keep_it(cli):
    lab = abc("[viscosity, shear]", "{shear: max}")
    lab.record(lab.next()[0].id, {"viscosity": 2000})
    assert "--unmeasurable" in cli("record", 1, "--failed", "never cured", code=2).text
    assert "its results for viscosity" in cli("discard", 1, "--reason", "spilt").text


def test_specimens_may_share_a_cell_of_a_table():
    lab = abc("{shear: {unit: MPa}}", "{shear: max}")
    rows = [[1, 0, 0, "18.8; 18.8; 19.5"], [0, 1, 0, 12], [0, 0, 1, ">30; 28"]]
    lab.import_table(write_csv("sheet.csv", [*"abc", "shear"], rows))
    said = [run.results["shear"].specimen_texts for run in lab.state().experiments.values()]
    assert said == [["18.8", "18.8", "19.5"], ["12"], [">30", "28"]]
    assert lab.import_table("sheet.csv").added == []


def test_a_control_in_phr(cli):
    write(GLUE.replace("AMOUNT", "0 to 40"))
    words = "add", "resin=100", "amine=23", "silica=27", "--by-mass", "--json"
    (run,) = cli(*words).json["experiments"]
    assert run["weigh_g"] == pytest.approx({"resin": 66.67, "amine": 15.33, "silica": 18})
    assert run["inputs"]["hardener_index"] == pytest.approx((23 / 43) / (100 / 187))


def test_the_log_states_a_changed_limit_in_words():
    lab = abc("[viscosity]", "{viscosity: {max: 3000}}")
    lab.next()
    edit(lab, "3000", "1500")
    lab.record(1, {"viscosity": 900})
    assert "from at most 3000 to at most 1500" in lab.log()[-1].changes[0]


def test_a_ledger_with_a_rating_that_is_no_level_is_not_merged(tmp_path):
    lab = abc("{tack: {levels: [wet, dry]}}", "{tack: max}")
    lab.next()
    before = lab.ledger_path.read_bytes()
    lab.record(1, {"tack": "dry"})
    other = tmp_path / "other.json"
    other.write_bytes(lab.ledger_path.read_bytes().replace(b'["dry"]', b'["damp"]'))
    lab.ledger_path.write_bytes(before)
    with pytest.raises(CampaignError, match="damaged"):
        lab.merge(other)
    assert lab.ledger_path.read_bytes() == before


@pytest.mark.parametrize("mark", [",", "\t"])
@pytest.mark.parametrize("cell", ["18.8; 19.5; 19.1", "18; 19", "18.8;19.5"])
def test_specimens_in_a_cell_do_not_mislead_the_choice_of_separator(mark, cell):
    lab = abc("{shear: {unit: MPa}, tg: {unit: °C}}", "{shear: max}")
    lab.next(2)
    lines = [["id", "shear (MPa)", "tg"], ["1", cell, "96"], ["2", cell, "101"]]
    Path("t.txt").write_text("\n".join(map(mark.join, lines)), encoding="utf-8")
    lab.import_table("t.txt")
    results = lab.state().experiments[2].results
    assert results["shear"].specimens == [float(each) for each in cell.split(";")]
    assert results["tg"].mean == 101


@pytest.mark.parametrize("cell", ["1.2; 1.3 Pa s", "18 ± 2; 3"])
def test_specimens_in_a_cell_must_be_written_alike(cell):
    lab = abc("{viscosity: {unit: mPa s}}", "{viscosity: min}")
    with pytest.raises(CampaignError, match=r"row 2.*not written alike"):
        lab.import_table(write_csv("t.csv", [*"abc", "viscosity"], [[1, 0, 0, cell]]))


def test_a_run_by_mass_asks_rather_than_guesses(cli):
    example("epoxy_adhesive")
    words = "add", "DGEBA=100", "IPDA=23", "DMP-30=1", "cure_c=80", "--by-mass"
    assert "lacks its filler" in cli(*words, code=2).text
    assert "outside the campaign's space" in cli(*words, "silica=0").text
    example("amino_acids")
    assert "masterbatch" in cli("add", "amino_acids", "gaba=5", "--by-mass", code=2).text
