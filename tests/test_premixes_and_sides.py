"""Premixes and the two sides of a product, through edits, slips, tables and merges."""

import shutil
from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.lab import edit, write, write_csv

FOAM = """\
materials:
  PPG: {oh_number: 56}
  sucrose: {oh_number: 380, lot: S1}
  water: {ahew: 9.01, lot: W1}
  blend: {contains: {sucrose: 90%, water: 3%, DABCO: 2%}}
  MDI: {nco_percent: 31.5}
space:
  kind: formulation
  parts:
    polyol: {of: [blend, PPG]}
    iso: {of: [MDI], index: 1.0..1.2}
outcomes: [rise]
goal: {rise: max}
"""
CASTING = """\
materials:
  DGEBA: {eew: 187, density: 1.16, lot: R1}
  MTHPA: {anhydride_ew: 166, density: 1.21}
  BDMA: {density: 0.9}
  quartz: {density: 2.65, particle_um: 20}
space:
  kind: formulation
  mix_ratio: {mass: 1}
  parts:
    resin: {of: [DGEBA]}
    hardener: {of: [MTHPA], index: 0.8..1}
    accelerator: {of: [BDMA], phr: 1, side: B}
    filler: {of: [quartz], vol_percent: 30..50, side: both}
bench: {batch_g: 300}
outcomes: [y]
goal: {y: max}
"""
ADHESIVE = """\
materials:
  DGEBA: {eew: 188, density: 1.16, lot: R1}
  tough: {contains: {DGEBA: 60%, rubber: 40%}, density: 1.09}
  amide: {ahew: 198, density: 0.97}
  TETA: {ahew: 24.4, density: 0.98}
  silica: {density: 2.2, shape: fumed, lot: F1}
space:
  kind: formulation
  mix_ratio: {volume: 2}
  parts:
    resin: {of: [DGEBA, tough]}
    thix_a: {of: [silica], phr: 1..4}
    hardener: {of: [amide, TETA], index: 0.85..1.15}
    thix_b: {of: [silica], phr: 0.5..2, side: B}
outcomes: [y]
goal: {y: max}
phases: [{strategy: random}]
"""


def made(lab, id=1):
    state = lab.state()
    return state.as_made(state.experiments[id])


@pytest.fixture
def casting():
    lab = write(CASTING)
    lab.add({"hardener_index": 0.9, "filler_vol_percent": 40})
    return lab


@pytest.mark.parametrize("own", ["", "oh_number: 342, "])
@pytest.mark.parametrize("water", ["", "  water: {}\n", "  water: {smiles: O}\n"])
def test_water_in_a_premix_is_never_taken_as_inert_unasked(water, own):
    text = FOAM.replace("  water: {ahew: 9.01, lot: W1}\n", water)
    with pytest.raises(CampaignError, match="water has no equivalent weight"):
        write(text.replace("blend: {", "blend: {" + own)).next()


def test_a_hardener_in_a_premix_needs_a_weight_unless_the_premix_states_one():
    premixed = ADHESIVE.replace("ahew: 198,", "contains: {TETA: 10%, D-230: 50%},")
    with pytest.raises(CampaignError, match="D-230 has no equivalent weight"):
        write(premixed).next()
    assert write(premixed.replace("amide: {", "amide: {ahew: 198, ")).next()


def test_the_sheet_names_the_contents_that_the_index_leaves_out(cli):
    write(FOAM)
    printed = cli("add", "blend=1", "iso_index=1.1").text
    assert "Taken as inert: DABCO in blend, the unnamed 5% of blend." in printed


@pytest.mark.parametrize(
    ("before", "after"),
    [("90%, water: 3%", "90%, water: 3.5%"), ("92%", "90%, water: 3%")],
)
def test_a_premix_with_other_shares_leaves_earlier_runs_alone(before, after):
    lab = write(FOAM.replace("90%, water: 3%", before))
    lab.add({"blend": 1, "iso_index": 1.1})
    lab.record(1, {"rise": 5})
    edit(lab, before, after)
    with pytest.warns(UserWarning, match="Earlier runs keep the values of blend"):
        assert made(Campaign.open(lab.path)).index == pytest.approx(1.1, abs=1e-3)


def test_a_second_slip_remembers_what_is_in_the_cup(casting):
    casting.sheets([1], poured={"DGEBA": 70})
    rescue = casting.sheets([1], poured={"MTHPA": 50}).rescue
    assert rescue.recipe.grams["DGEBA"] == 70 and "DGEBA" not in rescue.remaining_g


def test_after_a_slip_of_the_filler_the_other_side_keeps_the_ratio(casting):
    found = casting.sheets([1], poured={"DGEBA": 66.4, "A.quartz": 90})
    assert sum(found.rescue.remaining_g.values()) == pytest.approx(66.4 + 90, abs=0.02)
    assert found.rescue.keeps == "index" and "off the mix ratio" not in found.notes[0]
    found = casting.sheets([1], poured={"B.quartz": 120})
    assert "off the mix ratio" in found.notes[0]


def test_a_splash_of_catalyst_is_a_slip_though_it_is_several_doses(casting):
    rescue = casting.sheets([1], poured={"DGEBA": 66.4, "BDMA": 2.5}).rescue
    assert rescue.remaining_g["MTHPA"] == pytest.approx(0.9 * 66.4 * 166 / 187, abs=0.02)


@pytest.mark.parametrize("file", ["runs.csv", "runs.xlsx"])
def test_an_export_keeps_the_grams_of_each_side(casting, file):
    casting.record(1, {"y": 1}, weighed={"B.quartz": 101})
    casting.export(file)
    Path("other.yaml").write_text(CASTING)
    (other := Campaign.open("other.yaml")).import_table(file)
    assert made(other).sides == made(casting).sides
    assert made(other).sides["B"]["quartz"] == 101


def new_lot(lab):
    edit(lab, "eew: 187, density: 1.16, lot: R1", "eew: 195, density: 1.16, lot: R2")
    lab.sheets([1], reissue=True)


def copy_of(lab):
    Path("copy").mkdir()
    for path in (lab.path, lab.ledger_path):
        shutil.copy(path, "copy")
    return Campaign.open(Path("copy", lab.path.name), warn=lambda text: None)


def test_a_merge_gives_no_new_lot_to_a_run_that_is_in_the_cup(casting):
    new_lot(other := copy_of(casting))
    casting.sheets([1], poured={"DGEBA": 70})
    casting.merge(other.ledger_path)
    assert made(casting).lots == {"DGEBA": "R1"}
    assert made(casting).index == pytest.approx(0.9, abs=1e-3)


def test_a_merge_says_which_lots_count_for_a_run_with_two_sheets(casting):
    new_lot(other := copy_of(casting))
    casting.record(1, {"y": 1})
    assert any("made with DGEBA R1" in note for note in casting.merge(other.ledger_path).notes)


def test_a_new_lot_that_moves_the_ratio_is_offered_a_reissue(cli):
    (lab := write(ADHESIVE)).next()
    edit(lab, "eew: 188, density: 1.16, lot: R1", "eew: 200, density: 1.16, lot: R2")
    assert "--reissue" in cli("sheet", 1).text


def test_masses_may_name_each_dose_by_its_part():
    masses = {"DGEBA": 100, "amide": 35, "TETA": 8, "thix_a.silica": 3, "thix_b.silica": 1}
    inputs = write(ADHESIVE).add(masses, by_mass=True).inputs
    assert (inputs["thix_a_phr"], inputs["thix_b_phr"]) == pytest.approx((3, 1))


@pytest.mark.parametrize("names", ["tough, rubber", "rubber, tough"])
def test_a_sum_counts_a_premix_and_its_content_once(names):
    rule = f"  constraints: [{{sum: [{names}], min: 20%, max: 21%}}]\noutcomes:"
    (run,) = write(ADHESIVE.replace("outcomes:", rule)).next()
    assert 0.2 <= run.inputs["tough"] <= 0.21


@pytest.mark.parametrize(
    "formula", ["1 / (index - 1)^2", "(index - 1)^-2", "1 / (2 * (index - 1) * (index - 1))"]
)
def test_a_divisor_that_only_touches_zero_is_refused(formula):
    with pytest.raises(CampaignError, match="divides by something that can be 0"):
        write(f"{ADHESIVE}quantities: {{q: {formula}}}\n").next()


def test_a_bare_mix_ratio_is_asked_for_its_basis():
    with pytest.raises(CampaignError, match="by volume or by mass"):
        write(ADHESIVE.replace("{volume: 2}", "2:1")).next()


@pytest.mark.parametrize(
    "sides", [("quartz", "quartz"), ("quartz A", "quartz B"), ("A.quartz", "B.quartz")]
)
def test_a_table_may_list_the_filler_under_each_side(sides):
    header = [f"{name} (g)" for name in ("DGEBA", sides[0], "MTHPA", "BDMA", sides[1])]
    (lab := write(CASTING)).import_table(
        write_csv("old.csv", [*header, "y"], [[100, 120, 80, 1, 130, 6]])
    )
    assert made(lab).weigh_g == {"DGEBA": 100, "MTHPA": 80, "BDMA": 1, "quartz": 250}


def test_the_printed_sheet_has_the_cure_and_the_quantities(cli):
    more = "  cure: [{c: 176 °F, h: 120 min}, {c: 140, h: 4}]\n"
    more += "quantities: {q: 2 * filler_vol_percent}\nbench:"
    write(CASTING.replace("bench:", more)).add({"hardener_index": 0.9, "filler_vol_percent": 40})
    cli("sheet", "--html", "sheet.html")
    page = Path("sheet.html").read_text("utf-8")
    assert "Cure 2 h at 80 °C, then 4 h at 140 °C" in page and "q: 80." in page


def test_predictions_have_the_quantities_and_read_an_export():
    lab = write(f"{CASTING}quantities: {{q: 2 * filler_vol_percent}}\n")
    for filler in (30, 40, 50):
        lab.add({"hardener_index": 0.9, "filler_vol_percent": filler}, {"y": filler})
    lab.export("runs.csv")
    assert [each.quantities["q"] for each in lab.predict_table("runs.csv")] == [60, 80, 100]
