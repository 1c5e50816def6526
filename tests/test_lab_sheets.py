"""Sheets as formulators keep them: units under the recipes, lots, targets and trial names."""

import pytest
from xlsxwriter import Workbook

from campaign import Campaign
from campaign.api.sources import read_sources
from campaign.remedies import Remedy
from tests.formulations import formulation
from tests.lab import MINIMAL, abc, edit, write
from tests.test_import_columns import epoxy, question, save, specimens
from tests.test_import_sheets import imported


@pytest.mark.parametrize("recipes", [2, 8])
def test_names_on_the_right_are_pointed_out(recipes):
    lines = zip(["F", 100, 23, 150], ["Material", "DGEBA (g)", "IPDA (g)", "tg"], strict=True)
    error = question(epoxy(), *(f"{cell}," * recipes + name for cell, name in lines))
    assert "to the right" in error.cause
    assert error.place.endswith(f"column {'ABCDEFGHI'[recipes]}")


@pytest.mark.parametrize(
    ("units", "grams"), [("g,g", True), ("(phr),(phr)", False), ("g,%", False)]
)
def test_a_unit_under_each_recipes_name(units, grams):
    imported(lab := epoxy(), "Material,A,B", f",{units}", "DGEBA,50,82", "IPDA,11,18", "tg,150,140")
    table = lab.table()
    indices = [ipda / 42.6 / (resin / 187) for resin, ipda in ((50, 11), (82, 18))]
    assert table["hardener_index"].tolist() == pytest.approx(indices)
    assert table["IPDA_g"].notna().all() == grams


@pytest.mark.parametrize("heading", ["Property", "Results", ""])
def test_results_under_names_in_another_order_are_refused(heading):
    recipes = "Formulation,A,B", "DGEBA (g),100,100", "IPDA (g),23,21"
    assert "Row 4" in question(lab := epoxy(), *recipes, f"{heading},B,A", "tg,140,150").cause
    assert imported(lab, *recipes, f"{heading},A,B", "tg,150,140").added == [1, 2]


@pytest.mark.parametrize(
    "lines",
    [
        ["Material,Lot no.,F1", "DGEBA (g),A1,100", "IPDA (g),4471,23", "tg,,150"],
        ["Sample,DGEBA (g),Lot,IPDA (g),Lot,tg", "F1,100,A1,23,4471,150"],
        ["Sample,DGEBA (g),IPDA (g),Lot DGEBA,IPDA batch,tg", "F1,100,23,A1,4471,150"],
    ],
)
def test_an_earlier_lot_gives_the_index_wherever_it_stands(lines):
    (lab := epoxy()).add({"hardener_index": 0.8}, {"tg": 100})
    edit(lab, "eew: 187, lot: A1", "eew: 196, lot: B2")
    imported(lab, *lines)
    run = lab.table().iloc[1]
    assert (run["DGEBA_lot"], run["IPDA_lot"]) == ("A1", "4471")
    assert run["hardener_index"] == pytest.approx(23 / 42.6 * 1.87)


def test_a_row_of_targets_is_no_run_unless_it_has_amounts():
    lines = "Sample,DGEBA (g),IPDA (g),tg", "Target,100,23,150", "Spec,,,>140"
    plan = imported(epoxy(), *lines)
    assert plan.added == [1]
    assert "Left out as no recipe: row 3." in plan.notes


def test_a_recipe_may_be_called_special():
    lines = "Material,Plain,Special", "DGEBA (g),100,100", "IPDA (g),23,21", "tg,150,140"
    assert imported(epoxy(), *lines).added == [1, 2]


@pytest.mark.parametrize(
    ("header", "names", "expected"),
    [
        ("Trial", ["T1", "T1", "T2"], [[20, 21], [30]]),
        ("Batch no.", ["B-1", "B-1", "B-2"], [[20, 21], [30]]),
        ("Batch", ["first", "second", "second"], [[20], [21], [30]]),
        ("Batch", [50, 50, 100], [[20], [21], [30]]),
    ],
)
def test_a_batch_names_a_run_if_it_has_one_formulation(header, names, expected):
    rows = zip(names, ["1,0,0,20", "1,0,0,21", "0,1,0,30"], strict=True)
    lab = abc("[shear]", "{shear: max}")
    imported(lab, f"{header},a,b,c,shear", *(f"{name},{rest}" for name, rest in rows))
    assert specimens(lab) == expected


def test_a_filler_under_the_headings_of_both_sides_is_added_up():
    lab = formulation(
        "E: {eew: 187, density: 1.16}, H: {ahew: 60, density: 0.95}, talc: {density: 2.7}",
        "resin: {of: [E]}, hardener: {of: [H], index: 1}, "
        "filler: {of: [talc], phr: 0..90, side: both}",
        space="mix_ratio: {volume: 2}",
    )
    sides = "Part A,,", "E (g),100,100", "talc (g),40,50", "Part B,,", "H (g),32,32"
    imported(lab, "Material,F1,F2", *sides, "talc (g),20,30", "tg,90,88")
    assert lab.table()["filler_phr"].tolist() == pytest.approx([60, 80])


def test_a_column_that_may_be_a_missing_outcome_is_offered():
    lab = abc("[tg, shear]", "{tg: max}")
    notes = imported(lab, "a,b,c,tg,Lap shear (MPa)", "1,0,0,120,21").notes
    offers = [remedy for note in notes for remedy in getattr(note, "remedies", ())]
    assert offers == [Remedy("column", "shear=Lap shear (MPa)")]


def test_specimens_with_the_same_mean_are_other_facts():
    lab, header = abc("[shear]", "{shear: max}"), "Sample,a,b,c,shear"
    imported(lab, header, "A,1,0,0,24")
    imported(lab, header, "A,1,0,0,20; 25; 27")
    assert specimens(lab) == [[20, 25, 27]]
    assert imported(lab, header, "A,1,0,0,27; 20; 25").known == 1
    assert imported(lab, header, "A,1,0,0,24").known == 1
    assert "on record with" in question(lab, header, "A,1,0,0,22; 24; 26").cause
    lab.import_table("t.csv", correct="misread")
    assert specimens(lab) == [[22, 24, 26]]


def test_a_unit_after_each_name_with_conditions_and_subtotals():
    resin = "Material,Conditions,F1 (g),F2 (g)", "DGEBA,,50,40", "Sub-total,,50,40"
    imported(lab := epoxy(), *resin, "IPDA,,11,9", "tg,10 K/min,150,140")
    assert lab.table()["IPDA_g"].tolist() == [11, 9]


def test_a_source_in_bare_parts_need_not_have_every_part():
    lab = formulation(
        "E: {eew: 187}, H: {ahew: 60}, talc: {density: 2.7}",
        "resin: {of: [E]}, hardener: {of: [H], index: 0.8..1.2}, filler: {of: [talc], phr: 0..90}",
        "learn_from: t.csv",
    )
    save("E,H,DDS,tg", "100,32,,90", "100,20,12,130", "100,30,,88", "100,28,,80")
    (source,) = read_sources(lab.state(), lab.path).state.sources
    assert source.results == {"tg": [90, 88, 80]}
    indices = [phr / 60 * 1.87 for phr in (32, 30, 28)]
    assert source.inputs["hardener_index"] == pytest.approx(indices)


@pytest.mark.parametrize("names", ["G,H", "5 phr,10 phr"])
def test_the_names_of_recipes_give_no_unit(names):
    error = question(epoxy(), f",{names}", "DGEBA,50,40", "IPDA,11,9", "tg,150,140")
    assert error.field == "amounts"


def test_hidden_candidates_are_named():
    with Workbook("list.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(["abc", (1, 0, 0), (0, 1, 0), (0, 0, 1)]):
            sheet.write_row(i, 0, row)
        sheet.set_row(2, options={"hidden": True})
    path, said = write(MINIMAL.replace("c]}", "c], candidates: list.xlsx}")).path, []
    lab = Campaign.open(path, said.append)
    lab.space(lab.state())
    assert said == ["list.xlsx: Left out as hidden: row 3."]
