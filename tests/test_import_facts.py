"""Rows are kept and compared by their facts: masses, lots, specimens and dates."""

import pytest

from campaign.remedies import Message, Remedy
from campaign.tables.dates import read_dates
from tests.lab import MINIMAL, abc, edit, write
from tests.test_import_columns import epoxy, question, save, specimens
from tests.test_import_sheets import imported


@pytest.mark.parametrize("unit", ["g", "phr"])
@pytest.mark.parametrize("name", ["Sample", "Operator"])
@pytest.mark.parametrize("index", ["0.5..1.2", "1"])
@pytest.mark.parametrize("lot", ["B2", "A1"])
def test_a_sheet_is_known_after_a_new_lot_or_a_corrected_one(unit, name, index, lot):
    lab = epoxy(space="variables: {t: [1, 2]}")
    edit(lab, "0.5..1.2", index)
    lines = [f"{name},DGEBA ({unit}),IPDA ({unit}),t,tg"]
    lines += [f"S{i},100,{20 + 0.3 * i:.1f},1,{130 + i}" for i in range(21)]
    imported(lab, *lines[:-1])
    assert lab.import_table("t.csv").known == 20
    before = lab.table()["index"].tolist()
    lab.export("all.csv")
    edit(lab, "eew: 187, lot: A1", f"eew: 196, lot: {lot}")
    plan = imported(lab, *lines)
    assert (plan.known, plan.added) == (20, [21])
    assert lab.import_table("all.csv").known == 20
    assert lot == "A1" or lab.table()["index"][:20].tolist() == before


def test_a_mended_dose_is_read_with_the_runs_own_lot_and_parts_are_no_grams():
    imported(lab := epoxy(), header := "Sample,DGEBA (phr),IPDA (phr),tg", "A,100,23,150")
    edit(lab, "eew: 187, lot: A1", "eew: 196, lot: B2")
    imported(lab, header, "A,100,21,150", correct="misread")
    assert lab.table()["hardener_index"][0] == pytest.approx(21 / 42.6 * 1.87)
    assert lab.table()["IPDA_g"].isna().all()
    assert lab.import_table("t.csv").known == 1


def test_a_lots_correction_reaches_a_run_whose_parts_were_mended():
    imported(lab := epoxy(), header := "Sample,DGEBA (phr),IPDA (phr),tg", "A,100,23,150")
    imported(lab, header, "A,100,21,150", correct="misread")
    edit(lab, "eew: 187", "eew: 190")
    assert lab.table()["hardener_index"][0] == pytest.approx(21 / 42.6 * 1.9)


def test_a_rows_lot_is_kept_and_gives_its_index():
    (lab := epoxy()).next()
    edit(lab, "eew: 187, lot: A1", "eew: 196, lot: B2")
    header = "Sample,DGEBA (g),DGEBA lot,IPDA (g),tg"
    plan = imported(lab, header, "A,100,A1,23,150", "B,100,,23,140", "C,100,Z9,23,145")
    assert "not on record: DGEBA Z9." in " ".join(plan.notes)
    table = lab.table()[1:]
    assert table["DGEBA_lot"].fillna("").tolist() == ["A1", "", "Z9"]
    indices = [23 / 42.6 * eew / 100 for eew in (187, 196, 196)]
    assert table["hardener_index"].tolist() == pytest.approx(indices)
    assert lab.import_table("t.csv").known == 3
    imported(lab, header, "A,100,B2,23,150")
    assert lab.logged().experiments[2].notes == ["its table gives lot B2 of DGEBA"]


@pytest.mark.parametrize("name", ["Sample", "ID", "Operator"])
@pytest.mark.parametrize("sources", [("a paper", ""), ("", "a paper"), ("one", "other")])
def test_a_file_is_known_under_any_source(name, sources):
    lab, lines = write(), [f"{name},a,b,c,tg", "1,50,30,20,120", "2,10,10,80,90"]
    imported(lab, *lines, source=sources[0])
    assert imported(lab, *lines, source=sources[1]).known == 2


def test_a_listed_source_that_was_imported_counts_once():
    lab = write(MINIMAL + "learn_from: t.csv")
    imported(lab, "a,b,c,tg", "50,30,20,120", "10,10,80,90", "80,10,10,130")
    lab.next()
    assert lab.state().sources == []


@pytest.mark.parametrize("name", ["Sample", "Operator"])
def test_an_old_value_with_a_reason_corrects_a_correction(name):
    lab, lines = abc("[shear]", "{shear: max}"), [f"{name},a,b,c,shear", "A,1,0,0,21.7"]
    imported(lab, *lines)
    lab.record(1, {"shear": 22.7}, correct="misread")
    (row,) = imported(lab, *lines).rows
    assert (row.action, "corrected to 22.7" in row.reason) == ("known", True)
    assert imported(lab, *lines, correct="it was right").rows[0].action == "corrects"
    assert specimens(lab) == [[21.7]]


@pytest.mark.parametrize("by_specimen", [False, True])
def test_rows_that_share_a_name_are_one_run(by_specimen):
    lab = abc("[shear, tg]", "{shear: max}")
    pairs = sorted(((i, j) for i in range(11) for j in range(3)), key=lambda p: p[by_specimen])
    lines = [f"R{i},{j + 1},{10 * i},{100 - 10 * i},0,{20 + i + j},{100 + i}" for i, j in pairs]
    imported(lab, header := "Recipe,Specimen,a,b,c,shear,tg", *lines)
    assert specimens(lab) == [[20 + i, 21 + i, 22 + i] for i in range(11)]
    assert specimens(lab, "tg") == [[100 + i] for i in range(11)]
    plan = imported(lab, header, *lines, "R0,4,0,100,0,23,100")
    assert (plan.known, plan.recorded, specimens(lab)[0]) == (10, [1], [20, 21, 22, 23])


def test_one_name_for_two_formulations_is_refused():
    error = question(write(), "Sample,a,b,c,tg", "A,1,0,0,100", "A,0,1,0,102")
    assert error.cause == "A is in row 2 too, with another formulation."


def test_a_control_that_comes_back_is_another_batch():
    lines = "Sample,a,b,c,tg", "Control,1,0,0,100", "A,0,1,0,90", "Control,1,0,0,102"
    imported(lab := write(), *lines)
    assert imported(lab, lines[0], *lines[:0:-1]).known == 3
    imported(lab, lines[0], "Control,1,0,0,101", name="june.csv")
    assert lab.table()["label"].tolist() == ["Control", "A", "Control (2)", "Control (3)"]
    lab.export("all.csv")
    assert lab.import_table("all.csv").known == 4


@pytest.mark.parametrize("header", ["Sample", "ID"])
@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_a_label_keeps_its_zeros(header, name):
    imported(lab := write(), f"{header},a,b,c,tg", "007,1,0,0,100")
    lab.export(name)
    assert (lab.import_table(name).known, lab.state().find("007").id) == (1, 1)
    assert imported(lab, f"{header},a,b,c,tg", "7,1,0,0,100").known == 1
    (fresh := write(name="fresh")).import_table(name)
    assert fresh.table()["label"].tolist() == ["007"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-15",
        "2024/3/15",
        "20240315",
        "15.03.2024",
        "15.3.24",
        "15/03/2024",
        "3/15/24",
        "15-Mar-24",
        "15 March 2024",
        "March 15th, 2024",
        "15. März 2024",
        "Fri, 15 Mar 2024",
        "2024-03-15T10:30:00",
        "3/15/2024 2:30 PM",
        "45366",
        "2024年3月15日",
        "15 mars 2024",
    ],
)
def test_a_date_in_any_usual_spelling(text):
    assert read_dates([text, ""]) == ["2024-03-15", ""]


def test_dates_are_kept_exported_and_asked_about_once():
    lab, header = write(), "Date,a,b,c,tg"
    error = question(lab, header, "03/04/2024,1,0,0,100")
    assert error.remedies == (Remedy("dates", "dmy"), Remedy("dates", "mdy"))
    lab.import_table("t.csv", dates="dmy")
    imported(lab, header, "03/04/2024,1,0,0,100", "05/06/2024,1,0,0,100")
    lab.export("all.csv")
    assert lab.import_table("all.csv").known == 2
    (fresh := write(name="fresh")).import_table("all.csv")
    for each in (lab, fresh):
        days = each.table()[["issued_on", "measured_on"]].to_numpy().tolist()
        assert days == [["2024-04-03"] * 2, ["2024-06-05"] * 2]


def test_one_date_settles_the_others_and_nonsense_is_refused():
    assert read_dates(["03/04/2024", "03/15/2024"]) == ["2024-03-04", "2024-03-15"]
    assert "not a date" in question(write(), "Date,a,b,c,tg", "31/02/2024,1,0,0,100").cause


def test_a_run_that_did_not_cure_is_offered_as_failed(cli):
    lab = abc("[tg, viscosity]", "{tg: max}")
    lines = "a,b,c,tg,viscosity", "1,0,0,Did not cure,", "0,1,0,did not cure,900", "0,0,1,tbd,"
    assert "--failed 'Did not cure'" in cli("import", save(*lines), code=2).text
    cli("import", "t.csv", "--failed", "Did not cure")
    assert [(run.status, run.values) for run in lab.logged().live] == [
        ("failed", {}),
        ("measured", {"tg": "unmeasurable", "viscosity": 900}),
    ]
    assert lab.import_table("t.csv").known == 2


def test_so_is_one_whose_remark_says_so():
    plan = imported(lab := write(), "a,b,c,tg,Remarks", "1,0,0,100,", "0,1,0,,never gelled")
    assert Message.joined(plan.notes).remedies == (Remedy("failed", "never gelled"),)
    lab.import_table("t.csv", failed=["never gelled"])
    assert lab.logged().experiments[2].notes == ["failed: never gelled"]


def test_an_imported_result_is_checked_like_a_typed_one(cli):
    lab = write()
    save("Sample,a,b,c,tg", "A,1,0,0,121", "A,1,0,0,12.2", "A,1,0,0,120")
    assert "--confirm" in cli("import", "t.csv", code=2).text
    cli("import", "t.csv", "--confirm")
    assert lab.import_table("t.csv").known == 1


def test_a_later_test_has_a_date_of_its_own():
    lab = abc("[tg, shear]", "{tg: max}")
    imported(lab, header := "Sample,Date,a,b,c,tg", "A,2024-03-15,1,0,0,100")
    imported(lab, "Sample,Date,shear", "A,2024-03-22,20", name="later.csv")
    assert lab.import_table("later.csv").known == lab.import_table("t.csv").known == 1
    assert lab.table().loc[0, ["issued_on", "note"]].tolist() == [
        "2024-03-15",
        "tested on 2024-03-22",
    ]
    assert "is dated 2024-03-15" in question(lab, header, "A,2024-03-16,1,0,0,100").cause


def test_a_samples_own_mean_is_no_specimen():
    lines = "A,1,1,0,0,20", "A,2,1,0,0,24", "A,Mean,1,0,0,22", "A,SD,1,0,0,2.8"
    plan = imported(lab := abc("[shear]", "{shear: max}"), "Sample,Specimen,a,b,c,shear", *lines)
    assert specimens(lab) == [[20, 24]]
    assert "Left out as a sample's own mean or scatter, such as: row 4, row 5." in plan.notes
