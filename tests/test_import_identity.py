"""Which run a row is, and what is asked when that cannot be told."""

import hashlib
import json
from pathlib import Path

import pytest

from campaign import CampaignError
from tests.lab import MINIMAL, write, write_csv
from tests.test_import_sheets import imported

TWO = MINIMAL.replace("[tg]", "[tg, shear]")
OLD = "ID,a,b,c,tg", "1,0.9,0.05,0.05,100", "2,0.05,0.05,0.9,110"


def runs(lab):
    return [(run.id, run.label, run.values) for run in lab.logged().live]


def refused(lab, said, *lines, **options):
    before = lab.ledger_path.read_bytes()
    with pytest.raises(CampaignError, match=said):
        imported(lab, *lines, **options)
    assert lab.ledger_path.read_bytes() == before


@pytest.mark.parametrize(("ids", "gainers"), [("labels", [4, 5]), ("ours", [1, 2])])
def test_numbers_that_are_both_labels_and_ids_are_asked_about(ids, gainers):
    (lab := write(TWO)).next(3)
    assert imported(lab, *OLD).added == [4, 5]
    strengths = "ID,shear", "1,20", "2,21"
    refused(lab, "run 1, or 4.*--ids ours.*--ids labels", *strengths)
    assert imported(lab, *strengths, ids=ids).recorded == gainers


def test_a_labs_own_numbers_go_on_naming_their_runs():
    lab = write(TWO)
    imported(lab, "ID,a,b,c,tg", "2,0.9,0.05,0.05,100", "1,0.05,0.05,0.9,110")
    imported(lab, "ID,shear", "1,20", name="strengths.csv")
    assert runs(lab) == [(1, "2", {"tg": 100}), (2, "1", {"tg": 110, "shear": 20})]


def test_a_mix_of_our_ids_and_other_numbers_is_refused():
    (lab := write()).next(2)
    ours = ",".join(map(str, lab.logged().experiments[1].inputs.values()))
    refused(lab, "row 3.*--ids", OLD[0], f"1,{ours},100", OLD[2])


def test_a_sample_name_is_kept_and_names_its_run_everywhere(cli):
    lab = write(TWO)
    imported(lab, "Sample,a,b,c,tg", "S-1,50,30,20,120")
    imported(lab, "sample,shear", "s-1,20", name="second.csv")
    assert runs(lab) == [(1, "S-1", {"tg": 120, "shear": 20})]
    assert "1 (S-1)" in cli("record", "S-1", "--note", "cloudy").out
    assert "1 (S-1)" in cli("status").out
    assert cli("export", "--json").json["experiments"][0]["label"] == "S-1"
    assert cli("discard", "s-1", "--reason", "spilt", "--json").json["id"] == 1


def test_a_label_is_given_once(cli):
    (lab := write()).next(2)
    cli("record", 1, "--label", "2")
    cli("record", "id:2", "--tg", 99)
    assert runs(lab) == [(1, "2", {}), (2, "", {"tg": 99})]
    assert "1 is labelled 2" in cli("record", "id:2", "--label", "2", code=2).text
    assert "--correct" in cli("record", 1, "--label", "B", code=2).text


def test_a_repeat_under_its_own_name_is_a_new_run():
    lab = write()
    imported(lab, "Sample,a,b,c,tg", "S-1,50,30,20,120", "S-2,10,10,80,90")
    assert imported(lab, "Sample,a,b,c,tg", "S-3,50,30,20,120").added == [3]
    refused(lab, "not the formulation.*another name", "Sample,a,b,c,tg", "S-2,80,10,10,90")


def test_a_sheet_saved_with_fewer_digits_is_known_in_either_order():
    exact = ["a,b,c,tg", "0.33333,0.33333,0.33334,120.456", "0.12468,0.55555,0.31977,98.123"]
    rounded = ["a,b,c,tg", "0.33,0.33,0.33,120.46", "0.12,0.56,0.32,98.12"]
    for name, (first, second) in {"one": (exact, rounded), "other": (rounded, exact)}.items():
        imported(lab := write(name=name), *first)
        assert imported(lab, *second, name="again.csv").known == 2


def test_neighbours_on_a_grid_with_one_result_are_two_runs():
    imported(lab := write(), "a,b,c,tg", "50,30,20,120")
    assert imported(lab, "a,b,c,tg", "51,29,20,120", name="next.csv").added == [2]
    assert imported(lab, "a (g),b (g),c (g),tg", "52,28,20,120", name="grams.csv").added == [3]


def test_a_mended_value_in_a_renamed_file_is_a_conflict_until_it_is_corrected():
    lab = write()
    imported(lab, "a,b,c,tg", "50,30,20,120", "10,10,80,90")
    mended = "a,b,c,tg", "50,30,20,120", "10,10,80,99"
    refused(lab, "row 3.*run 2.*--correct.*--alike new", *mended, name="v2.csv")
    plan = imported(lab, *mended, name="v2.csv", correct="misread")
    assert [row.action for row in plan.rows] == ["known", "corrects"]
    assert runs(lab) == [(1, "", {"tg": 120}), (2, "", {"tg": 99})]


@pytest.mark.parametrize(("alike", "count"), [("same", 1), ("new", 2)])
def test_a_second_outcome_with_no_names_is_asked_about(alike, count):
    imported(lab := write(TWO), "a,b,c,tg", "50,30,20,120")
    strengths = "a,b,c,shear", "50,30,20,18"
    refused(lab, "run 1.*--alike same.*--alike new", *strengths, name="s.csv")
    imported(lab, *strengths, name="s.csv", alike=alike)
    assert len(runs(lab)) == count


def test_another_dose_of_catalyst_under_a_waiting_id_is_refused_or_stored_as_made():
    lab = write(MINIMAL.replace("[a, b, c]", "{a: {}, b: {}, c: {min: 0.47%, max: 0.47%}}"))
    a, b, _ = lab.next()[0].weigh_g.values()
    for unit in ("%", "g"):
        lines = f"id,a ({unit}),b ({unit}),c ({unit}),tg", f"1,{a - 0.5:.2f},{b},0.97,100"
        refused(lab, "nearly the formulation of run 1.*--ids ours", *lines)
    imported(lab, *lines, ids="ours")
    assert lab.table()["c"].tolist() == pytest.approx([0.0097])


def test_grams_that_fit_two_waiting_sheets_need_an_id():
    lab = write(MINIMAL.replace("[a, b, c]", "{a: {min: 49.9%, max: 50%}, b: {}}"))
    lab.next(2)
    refused(lab, "run 1 or 2.*its ID", "a (g),b (g),tg", "49.95,50.05,100")


@pytest.mark.parametrize("written", ["3.00", "3.0", "003", "#3"])
def test_an_id_as_a_spreadsheet_shows_it(written):
    (lab := write()).next(3)
    assert imported(lab, "ID,tg", f"{written},100").recorded == [3]


def test_a_verdict_of_fail_drops_no_value():
    lines = "a,b,c,tg,Status", "50,30,20,120,Pass", "10,10,80,60,Fail", "80,10,10,,Fail"
    plan = imported(lab := write(), *lines)
    assert [(run.status, run.values) for run in lab.logged().live] == [
        ("measured", {"tg": 120}),
        ("measured", {"tg": 60}),
        ("failed", {}),
    ]
    assert any("marked as failed" in note for note in plan.notes)
    assert imported(lab, *lines).known == 3


@pytest.mark.parametrize(
    ("header", "cells", "count"),
    [
        ("tg,tg_sd", "{},6", 3),
        ("Tg (°C),Tg SD,n", "{},6,4", 4),
        ("tg", "{} ± 6", 3),
        ("tg,Tg sd (°F)", "{},10.8", 3),
    ],
)
def test_stated_scatter_informs_the_noise(header, cells, count):
    blends = [(a, 100 - a) for a in range(10, 100, 10)]
    rows = [f"{a},{b},0," + cells.format(100 + a / 2) for a, b in blends]
    imported(lab := write(), f"a,b,c,{header}", *rows)
    scatter = lab.report().outcomes["tg"].scatter
    assert scatter.specimen_sd == pytest.approx(6)
    assert scatter.noise_sd >= 6 / count**0.5


def test_a_discarded_runs_values_come_back_together(cli):
    (lab := write(TWO)).next(2)
    lab.record(1, {"tg": 100})
    lab.discard(1, "bubbles")
    lab.record(2, {"tg": 90})
    assert "campaign undo --rev 3" in cli("record", 1, "--shear", 20, code=2).text
    refused(lab, "undo --rev 3", "id,shear", "1,20")
    cli("undo", "--rev", 3)
    assert cli("record", 1, "--shear", 20, "--json").json["values"] == {"tg": 100, "shear": 20}


def test_a_preview_says_what_each_row_would_do_and_writes_nothing(cli):
    lab = write(TWO)
    imported(lab, "Sample,a,b,c,tg", "A,50,30,20,120", "B,10,10,80,90", "C,80,10,10,130")
    rows = [["A", 50, 30, 20, 120, ""], ["B", 10, 10, 80, 90, 18], ["C", 80, 10, 10, 103, ""]]
    rows += [["D", 0, 100, 0, 70, ""], ["E", 0, 0, 100, "", ""]]
    write_csv("t.csv", ["Sample", "a", "b", "c", "tg", "shear"], rows)
    before = lab.ledger_path.read_bytes()
    planned = cli("import", "t.csv", "--preview", "--json").json["rows"]
    assert [(row["row"], row["action"], row["id"]) for row in planned] == [
        (2, "known", 1),
        (3, "completes", 2),
        (4, "conflict", 3),
        (5, "new", 4),
        (6, "skipped", None),
    ]
    shown = cli("import", "t.csv", "--preview").text
    assert all(each in shown for each in ("Row 4: If the table is right", "nothing was written"))
    assert "row 4" in cli("import", "t.csv", code=2).text
    assert lab.ledger_path.read_bytes() == before


def test_each_result_keeps_its_file_hash_and_row(cli):
    imported(lab := write(), "A title", "a,b,c,tg", "", "50,30,20,120")
    result = json.loads(lab.ledger_path.read_text())["events"][-1]
    digest = hashlib.sha256(Path("t.csv").read_bytes()).hexdigest()
    assert result["table"] == {"file": "t.csv", "sha256": digest, "row": 4}
    assert "from t.csv, row 4" in cli("log").out


def test_grams_typed_into_an_export_are_what_was_weighed():
    (lab := write()).next()
    table = lab.table()
    table.loc[0, "a_g"] += 1
    table.loc[0, "tg"] = 100
    table.to_csv("t.csv", index=False)
    lab.import_table("t.csv")
    assert lab.logged().experiments[1].weighed_g["a"] == table["a_g"][0]
    assert lab.import_table("t.csv").known == 1


OVEN = MINIMAL.replace(
    "]}", "], variables: {cure: {min: 80, max: 200, unit: °C}, oven: [old, new]}}", 1
)
IN_GRAMS = "Sample,a (g),b (g),c (g),cure,oven,tg"


@pytest.mark.parametrize(
    ("header", "row", "said"),
    [
        (IN_GRAMS, "50,36,20.1,120,old", "b is 36 g here and 30 g on record"),
        (IN_GRAMS, "50,30,20,150,old", "cure is 150 °C here and 120 °C on record"),
        (IN_GRAMS, "50,30,20,120,new", "oven is new here and old on record"),
        # In a batch of another size every dose differs, and only the shares say how.
        (
            IN_GRAMS,
            "100,100,0,120,old",
            "b is 50% here and 30% on record; c is 0% here and 20% on record",
        ),
        (
            "Sample,a,b,c,cure,oven,tg",
            "10,60,30,125,new",
            "oven is new here and old on record; a is 10% here and 50% on record; "
            "b is 60% here and 30% on record; and 2 more",
        ),
    ],
)
def test_a_conflict_names_what_differs_with_both_values(header, row, said):
    lab = write(OVEN)
    imported(lab, IN_GRAMS, "S-1,50,30,20,120,old,100")
    (planned,) = imported(lab, header, f"S-1,{row},100", preview=True).rows
    assert planned.reason == f"This is not the formulation of run 1 (S-1): {said}."


def test_a_doubt_names_what_differs_too():
    lab = write()
    lab.add({"a": 0.5, "b": 0.3, "c": 0.2})
    grams = "a (g),b (g),c (g),tg", "50,32,20,100"
    refused(lab, "close to the sheet of run 1: b is 32 g here and 30 g on record", *grams)
    shares = "id,a,b,c,tg", "1,0.52,0.28,0.2,100"
    refused(lab, "nearly the formulation of run 1, but . is .*b is 28% here", *shares)
