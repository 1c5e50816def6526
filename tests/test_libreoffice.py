"""The exported workbook, after a real spreadsheet program has opened and saved it."""

import subprocess
from pathlib import Path

import openpyxl
from pytest import approx

from tests.test_export_workbook import potting, without_origin, write


def test_a_resaved_export_changes_nothing_and_fills_a_new_campaign(tmp_path):
    (lab := potting()).export("out.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "saved", "out.xlsx"]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True, timeout=300)
    saved = Path("saved/out.xlsx")
    assert saved.read_bytes() != Path("out.xlsx").read_bytes()

    before = lab.ledger_path.read_bytes()
    plan = lab.import_table(saved)
    assert (plan.added, plan.recorded, lab.ledger_path.read_bytes()) == ([], [], before)

    (fresh := write("fresh")).import_table(saved)
    assert without_origin(fresh) == [approx(row) for row in without_origin(lab)[:3]]
    for ours, theirs in zip(lab.logged().live[:3], fresh.logged().live, strict=True):
        assert {name: (r.specimen_texts, r.sd) for name, r in theirs.results.items()} == {
            name: (r.specimen_texts, r.sd) for name, r in ours.results.items()
        }


def test_a_mean_that_was_edited_wins_over_the_specimens_behind_it():
    potting().export("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book["Runs"]["E2"] = 1.3
    book.save("edited.xlsx")
    plan = (fresh := write("fresh")).import_table("edited.xlsx")
    assert fresh.logged().live[0].results["k"].specimens == [1.3]
    assert "The sheet Specimens disagrees with Runs, which counts: run 1." in plan.notes
