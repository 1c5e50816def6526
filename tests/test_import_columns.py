"""Every column of numbers is used, set aside or shown not to matter; and asked about only once."""

import re
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from campaign import CampaignError
from campaign.remedies import Remedy
from tests.formulations import formulation
from tests.lab import abc, edit, write
from tests.test_import_sheets import imported

WITH_DDS = "DGEBA,IPDA,DDS,tg", "100,23,0,150", "100,14,13,170", "100,21,0,140", "100,25,,145"


def epoxy(rest="", space=""):
    return formulation(
        "DGEBA: {eew: 187, lot: A1}, IPDA: {ahew: 42.6}",
        "resin: {of: [DGEBA]}, hardener: {of: [IPDA], index: 0.5..1.2}",
        rest,
        space,
    )


def in_phr(lines):
    return [lines[0].replace("A,", "A (phr),"), *lines[1:]]


def save(*lines, name="t.csv"):
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def question(lab, *lines, **options):
    with pytest.raises(CampaignError) as refusal:
        imported(lab, *lines, **options)
    return refusal.value


def specimens(lab, name="shear"):
    return [run.results[name].specimens for run in lab.logged().live]


@pytest.mark.parametrize(
    "header", ["DDS", "DDS (phr)", "Hardener C", "Hardener (dicy)", "Impact modifier", ""]
)
@pytest.mark.parametrize("is_last", [False, True])
def test_a_column_that_could_be_a_material_is_asked_about(header, is_last):
    rows = [["DGEBA", "IPDA", header, "Note", "tg"], ["100", "14", "13", "x", "170"]]
    rows = [[*row[:2], *row[3:][::-1], row[2]] if is_last else row for row in rows]
    error = question(lab := epoxy(), *map(",".join, rows), amounts="phr")
    assert error.remedy == Remedy("ignore", header or ("5" if is_last else "3"))
    assert not lab.ledger_path.exists()
    assert lab.import_table("t.csv", amounts="phr", ignore=[error.remedy.value]).added == [1]


def test_columns_that_cannot_be_materials_are_named():
    header = "No.,DGEBA (g),IPDA (g),Total (g),Index,Oven (°C),Unused (g),tg"
    plan = imported(epoxy(), header, "1,100,23,123,1.01,80,0,150")
    said = "These have numbers, but cannot be materials: No., Total (g), Index, Oven (°C)."
    assert said in plan.notes


def test_a_little_of_something_else_is_not_normalised_away():
    lab = write()
    assert question(lab, "a,b,c,DDS,tg", "50,30,18,2,100").remedy == Remedy("ignore", "DDS")
    assert imported(lab, "a,b,c,Oven,tg", "50,30,20,2,100").ignored == ["Oven"]


def test_what_was_settled_is_remembered_until_it_is_undone(cli):
    lab, lines = epoxy(), ["DGEBA,amine,RH,glass", "100,23,45,150"]
    words = "--column", "IPDA=amine", "--column", "tg=glass", "--amounts", "phr", "--ignore", "RH"
    cli("import", save(*lines), *words)
    before = lab.ledger_path.read_bytes()
    cli("import", "t.csv", *words)
    assert lab.ledger_path.read_bytes() == before
    assert "earlier import" in cli("import", save(*lines, "100,21,50,140", name="june.csv")).text
    assert lab.table()["tg"].tolist() == [150, 140]
    cli("undo"), cli("undo")
    cli("import", "june.csv", code=2)


def test_an_ignored_column_counts_once_it_is_a_material():
    imported(lab := epoxy(), *WITH_DDS[:2], amounts="phr", ignore="DDS")
    edit(lab, "IPDA: {", "DDS: {ahew: 62}, IPDA: {")
    edit(lab, "[IPDA]", "[IPDA, DDS]")
    imported(lab, *WITH_DDS)
    assert lab.table()["hardener_index"][1] == pytest.approx((14 / 42.6 + 13 / 62) * 1.87)


def test_remembered_ids_and_amounts_hold_only_for_tables_of_that_kind():
    imported(lab := epoxy(), "Sample,DGEBA,IPDA,tg", "A,50,11,150", amounts="grams", ids="ignore")
    assert question(lab, "DGEBA,IPDA,tg", "40,9,140").remedy.field == "amounts"


@pytest.mark.parametrize("way", ["learn_from", "import"])
def test_a_sources_rows_with_an_unknown_material_are_left_out(way):
    save(*in_phr(WITH_DDS))
    if way == "learn_from":
        notes = (lab := epoxy("learn_from: t.csv")).next().notes
    else:
        notes = (lab := epoxy()).import_table("t.csv", source="supplier").notes
    assert "1 of its 4 rows, which have DDS" in " ".join(notes)
    indices = lab.state().sources[0].inputs["hardener_index"]
    assert indices == pytest.approx([phr / 42.6 * 1.87 for phr in (23, 21, 25)], rel=1e-5)


def test_ideas_and_candidates_get_the_same_care(cli):
    imported(lab := epoxy(), "DGEBA (g),IPDA (g),tg", "100,23,150", "100,18,130", "100,20,140")
    save(*in_phr(WITH_DDS), name="ideas.csv")
    assert "--ignore DDS" in cli("predict", "--table", "ideas.csv", code=2).text
    assert len(lab.predict_table("ideas.csv", ignore=["DDS"])) == 4
    edit(lab, "kind:", "candidates: ideas.csv, kind:")
    said = cli("next", code=2).text
    assert ("'DDS' has numbers" in said, "--ignore" in said) == (True, False)


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["a,b,c,Shear (MPa),,", "1,0,0,20,25,27"], {}),
        (["a,b,c,Shear (kPa),,,", "1,0,0,20000,25000,27000,cracked"], {}),
        (["a,b,c,Shear (MPa),,,", ",,,1,2,3,Mean", "1,0,0,20,25,27,24"], {}),
        (["a,b,c,Shear,Shear 2,Shear 3", "1,0,0,20,25,27"], {}),
        (["a,b,c,LSS A,LSS B,LSS C", "1,0,0,20,25,27"], {"shear": ["LSS A", "LSS B", "LSS C"]}),
        (["a,b,c,Shear,Shear,Shear", "1,0,0,20,25,27"], {"shear": [4, 5, 6]}),
        (["a,b,c,LSS,,", "1,0,0,20,25,27"], {"shear": "LSS"}),
        (["a,b,c,Shear", "1,0,0,20", ",,,25", ",,,27"], {}),
        (["Sample,a,b,c,Shear", "S1,1,0,0,20", "S1,1,0,0,25", "s1,,,,27"], {}),
        ([",F1", "a,1", "b,0", "c,0", "Shear (MPa),20", ",25", ",27"], {}),
        ([",F1,,", "a,1,,", "b,0,,", "c,0,,", "Shear (MPa),20,25,27"], {}),
    ],
)
def test_three_specimens_however_they_are_laid_out(lines, options):
    lab = abc("{shear: {unit: MPa}}", "{shear: max}")
    imported(lab, *lines, columns=options)
    assert specimens(lab) == [[20, 25, 27]]
    assert lab.import_table("t.csv").known == 1


def test_specimens_under_a_merged_header_in_another_unit():
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, "abc")
        sheet.merge_range(0, 3, 0, 4, "Shear")
        sheet.write_row(1, 0, [1, 0, 0])
        sheet.write_row(1, 3, [2000, 3000], book.add_format({"num_format": '0 "psi"'}))
    (lab := abc("{shear: {unit: MPa}}", "{shear: max}")).import_table("t.xlsx")
    assert specimens(lab) == [pytest.approx([13.7895, 20.6843], abs=1e-4)]


def test_twin_headers_are_told_apart_by_position(cli):
    lab = write()
    said = cli("import", save("a,b,c,Tg,Tg", "1,0,0,100,110"), code=2).text
    assert "--column tg=4 or add --column tg=5" in said
    assert "Ignored: Tg, column 4" in cli("import", "t.csv", "--column", "tg=5").text
    assert specimens(lab, "tg") == [[110]]


def test_a_mean_that_is_not_its_specimens_is_asked_about():
    error = question(write(), "a,b,c,Tg,Tg 1,Tg 2", "1,0,0,120,100,102")
    assert error.remedies == (Remedy("ignore", "Tg"), Remedy("column", "tg=Tg"))


def test_a_scatter_is_converted_with_its_mean_and_units_are_never_pooled():
    imported(
        lab := abc("{shear: {unit: MPa}}", "{shear: max}"), "a,b,c,shear", "1,0,0,3100 ± 120 psi"
    )
    result = lab.logged().live[0].results["shear"]
    assert (result.mean, result.sd) == pytest.approx((21.374, 0.8274), abs=1e-3)
    bare = write(
        "space: {kind: mixture, components: [a, b]}\noutcomes: [y]\ngoal: {y: max}", "bare"
    )
    bare.add({"a": 1}, {"y": 21})
    assert "no declared unit" in question(bare, "a,b,y (psi)", "0,1,3100").cause


def test_times_are_read_for_results_and_settings():
    space = "space: {variables: {cure: {min: 1, max: 9, unit: h}}}"
    lab = write(f"{space}\noutcomes: {{gel: {{unit: h}}}}\ngoal: {{gel: max}}")
    lines = "Sample,cure,gel", "A,1 h 30 min,1 h 15 min", "B,02:30:00,01:30:00"
    imported(lab, *lines)
    assert lab.table()[["cure", "gel"]].to_numpy().tolist() == [[1.5, 1.25], [2.5, 1.5]]
    assert "not 1.5" in question(lab, lines[0], "A,1.5,1 h 30 min").cause


def test_recipes_in_columns_are_read_wherever_a_table_is(cli):
    lines = [
        "Ingredient (phr),EEW,F1,F2,F3",
        "Part A",
        "DGEBA,187,100,100,100",
        "Part B",
        "IPDA,42.6,23,21,18",
        "Total,,123,121,118",
        "Tg (°C),,150,140,130",
    ]
    lab, indices = epoxy(), [phr / 42.6 * 1.87 for phr in (23, 21, 18)]
    assert re.search(r"Column .* C +new +1 \(F1\)", cli("import", save(*lines)).text)
    assert lab.table()["hardener_index"].tolist() == pytest.approx(indices)
    assert [each.other_columns["name"] for each in lab.predict_table("t.csv")] == ["F1", "F2", "F3"]
    lab.ledger_path.unlink()
    (run,) = (lab := epoxy("learn_from: t.csv", "candidates: t.csv")).next()
    assert lab.state().sources[0].results == {"tg": [150, 140, 130]}
    assert min(abs(run.inputs["hardener_index"] - index) for index in indices) < 1e-3


def test_a_bare_sd_belongs_to_the_result_before_it():
    imported(lab := abc("[tg, shear]", "{tg: max}"), "a,b,c,Tg,SD,Shear,SD", "1,0,0,100,2,20,1.5")
    assert [result.sd for result in lab.logged().live[0].results.values()] == [2, 1.5]


def test_a_parts_grams_are_not_taken_for_ours_where_another_material_is_named():
    lines = "Resin (g),Hardener,Hardener (g),tg", "100,IPDA,23,150", "100,DDS,33,190"
    assert "'DDS' is not a hardener" in question(epoxy(), *lines).cause
    imported(lab := epoxy(), *lines[:2])
    assert lab.table()["IPDA_g"].tolist() == [23]


@pytest.mark.parametrize("cell", ["~10", "10*", "10-12", "10 g", "DDS 10 g", '"1,5"'])
def test_an_amount_is_noticed_however_it_is_written(cell):
    error = question(epoxy(), "DGEBA (g),IPDA (g),Other,tg", f"100,13,{cell},150")
    assert error.remedy == Remedy("ignore", "Other")


def test_among_recipes_in_columns_one_can_be_ignored():
    lines = ",Goal,F1", "DGEBA (g),,100", "IPDA (g),,23", "Tg,140,150"
    plan = imported(lab := epoxy(), *lines, ignore="Goal")
    assert "Left out as ignored: column B." in plan.notes
    assert lab.import_table("t.csv").known == 1


def test_a_parts_name_is_a_total_only_beside_its_materials():
    lab = formulation(
        "a: {}, silica: {}", "r: {of: [a]}, filler: {of: [silica], phr: 5..50, optional: true}"
    )
    error = question(lab, "a,Filler,tg", "100,20,150", amounts="phr")
    assert error.remedy == Remedy("ignore", "Filler")
    assert imported(lab, "a,silica,Filler,tg", "100,20,20,150", amounts="phr").added == [1]


def test_an_unknown_resin_that_completes_its_blend_gives_no_index():
    rows = "100,0,0,23,150", "90,10,0,24,130", "80,0,20,25,110"
    save("A (phr),B (phr),X (phr),H (phr),tg", *rows)
    parts = "r: {of: [A, B]}, h: {of: [H], index: 0.8..1.2}"
    lab = formulation("A: {eew: 187}, B: {eew: 130}, H: {ahew: 42.6}", parts)
    lab.import_table("t.csv", source="supplier")
    assert lab.state().sources[0].results == {"tg": [150, 130]}
