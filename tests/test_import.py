"""Importing tables of results, and exporting them again."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from campaign import CampaignError
from tests.lab import ACIDS, MINIMAL, edit, example, fill, write, write_csv

HEADER = ["a", "b", "c", "tg"]
ROWS = [[0.2, 0.3, 0.5, 100], [0.6, 0.2, 0.2, 110], [0.6, 0.2, 0.2, 110], [0.6, 0.2, 0.2, 112]]
REFERENCE_G = [48.8832, 39.9024, 10.2144, 0, 0, 0, 0]


def test_it_says_how_it_read_the_table(cli):
    lab = write()
    write_csv("t.csv", ["A %", "B (%)", "c_pct", "Tg [°C]", "Oven"], [[20, 30, 49.5, 100, "left"]])
    said = cli("import", "t.csv").text
    assert all(each in said for each in ("'Tg [°C]' as tg", "Ignored: Oven", "normalised"))
    assert lab.table()["a"][0] == pytest.approx(20 / 99.5)


def test_one_bad_row_imports_nothing(cli):
    lab = write()
    write_csv("t.csv", HEADER, [*ROWS, [0.5, 0.5, 0.5, 100]])
    assert re.search("row 6.*1.5", cli("import", "t.csv", code=2).text)
    assert not lab.ledger_path.exists()


def test_masterbatch_grams_are_converted_only_if_labelled():
    lab = example()
    write_csv("bare.csv", [*ACIDS, "tg"], [[*REFERENCE_G, 100]])
    with pytest.raises(CampaignError, match="--amounts"):
        lab.import_table("bare.csv")
    lab.import_table("bare.csv", amounts="grams")
    header = [*(f"{name} (g)" for name in ACIDS), "DYHARD UR400 (g)", "tg"]
    lab.import_table(write_csv("labelled.csv", header, [[*REFERENCE_G, 1, 101]]))
    shares = lab.table()[ACIDS[:3]].to_numpy()
    assert shares == pytest.approx(np.array([[0.5, 0.4, 0.1]] * 2), abs=1e-6)


def test_a_misspelt_component_is_not_taken_for_zero():
    lab = example()
    write_csv("t.csv", ["arginine", "gaba", "tyrosin", "tg"], [[0.5, 0.49, 0.01, 100]])
    with pytest.raises(CampaignError, match="tyrosine"):
        lab.import_table("t.csv")
    lab.import_table("t.csv", columns={"tyrosine": "tyrosin"})
    assert lab.table()["tyrosine"][0] == 0.01


def test_printed_suggestions_can_be_pasted_back(cli):
    lab = example()
    edit(lab, "random,   runs: 5}\n  - {strategy: opt", "random, runs: 100}\n  - {strategy: opt")
    sheets = cli("next", "--batch", 100).out.split("Run ")[1:]
    rows = [dict(re.findall(r"(?m)^(\w+) +([\d.]+%)", sheet)) | {"tg": 100} for sheet in sheets]
    pd.DataFrame(rows).to_csv("pasted.csv", index=False)
    assert lab.import_table("pasted.csv").recorded == list(range(1, 101))


def test_after_an_import_the_model_suggests():
    assert fill(write(), 35).next()[0].strategy == "optimize"


def test_no_row_counts_twice_and_true_repeats_stay():
    lab = write()
    assert len(lab.import_table(write_csv("t.csv", HEADER, ROWS)).added) == 4
    assert lab.import_table("t.csv").known == 4
    more = [[1, 0, 0, 90], [0, 1, 0, 91], [0.2, 0.3, 0.5, 100]]
    assert len(lab.import_table(write_csv("t.csv", HEADER, [*more, *ROWS[::-1]])).added) == 3
    lab.record(4, {"tg": 121}, correct="swapped")
    lab.discard(2, "dropped")
    assert lab.import_table("t.csv").known == 7
    assert lab.import_table(write_csv("repeat.csv", HEADER, [[1, 0, 0, 93]])).added == [8]


def test_a_value_edited_in_a_known_sheet_is_not_a_new_run():
    lab = write()
    lab.import_table(write_csv("t.csv", HEADER, ROWS))
    with pytest.raises(CampaignError, match=r"row 2.*--correct"):
        lab.import_table(write_csv("t.csv", HEADER, [[0.2, 0.3, 0.5, 101], *ROWS[1:]]))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_export_comes_back_whole(name):
    lab = write()
    lab.next(5)
    lab.record(1, {"tg": [100, 101, 103]}, note="cloudy", weighed={"a": 20})
    lab.record(2, failed="porous")
    lab.discard(3)
    lab.export(name)
    before = lab.ledger_path.read_bytes()
    assert lab.import_table(name).known == 2
    assert lab.ledger_path.read_bytes() == before
    fresh = write(name="fresh")
    fresh.import_table(name)
    columns = ["status", "a", "b", "c", "tg", "note"]
    pd.testing.assert_frame_equal(fresh.table()[columns], lab.table()[columns][:2])


def test_an_export_filled_in_records_and_a_changed_one_is_refused():
    lab = write()
    lab.next(3)
    lab.record(1, {"tg": 100})
    table = lab.table()
    table.loc[1:, "tg"] = [105, 106]
    table.round(3).to_csv("t.csv", index=False)
    assert lab.import_table("t.csv").recorded == [2, 3]
    table.loc[0, "tg"] = 99
    table.to_csv("t.csv", index=False)
    with pytest.raises(CampaignError, match="--correct"):
        lab.import_table("t.csv")
    table.loc[0, ["tg", "a", "b", "c"]] = [100, 1, 0, 0]
    table.to_csv("t.csv", index=False)
    with pytest.raises(CampaignError, match="not the formulation of run 1"):
        lab.import_table("t.csv")


def test_ids_and_specimens_alone_record_waiting_runs():
    lab = write()
    lab.next(2)
    Path("t.csv").write_text("ID;Tg 1;Tg 2\n2;100,5;101,5\n")
    lab.import_table("t.csv")
    assert lab.logged().experiments[2].results["tg"].specimens == [100.5, 101.5]


def test_a_strangers_ids_are_not_ours():
    lab = write()
    lab.next(2)
    done = lab.import_table(write_csv("t.csv", ["id", *HEADER], [[1, *ROWS[0]], [2, *ROWS[1]]]))
    assert (done.added, done.recorded) == ([3, 4], [])


def test_an_outcome_added_to_a_known_sheet_joins_its_row():
    lab = write(MINIMAL.replace("[tg]", "[tg, modulus]"))
    lab.import_table(write_csv("t.csv", HEADER, ROWS[:2]))
    lab.import_table(write_csv("t.csv", [*HEADER, "modulus"], [[*ROWS[0], 3], [*ROWS[1], ""]]))
    assert [run.values for run in lab.logged().live] == [{"tg": 100, "modulus": 3}, {"tg": 110}]


def test_results_from_another_source_count_toward_nothing():
    lab = write()
    lab.import_table(write_csv("t.csv", HEADER, ROWS * 2), source="a paper")
    assert (lab.status().measured, lab.status().best) == (0, {})
    assert lab.next()[0].phase == "1"
