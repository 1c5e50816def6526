"""Spreadsheets as a lab keeps them: growing, edited, merged and summed."""

from pathlib import Path

import pytest
from xlsxwriter import Workbook

from campaign import CampaignError
from tests.lab import MINIMAL, edit, example, write, write_csv

GRAMS = "a (g),b (g),c (g),tg"


def imported(lab, *lines, name="t.csv", **options):
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return lab.import_table(name, **options)


def results(lab):
    return [run.values["tg"] for run in lab.logged().measured()]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["id,strategy,resin,hardener,tg", "1,random,DGEBA,DDS,210"], "No column is named 'a'"),
        (["id,first,second,tg", "1,40,60,210"], "No column is named 'a'"),
        (["id,tg,source", "1,210,a paper"], "needs its formulation"),
        (["id,a,b,c,tg", "7,50,30,20,100", "7,30,50,20,102"], "7 is in row 2 too.*--ids ignore"),
        ([GRAMS, "#N/A,1,1,100"], "row 2.*#N/A"),
        ([GRAMS + ",rubber (g)", "1,1,1,100,5"], "rubber.*no component"),
        ([GRAMS + ",status", "1,1,1,100,invalid"], "row 2.*status 'invalid'"),
        ([GRAMS, "1,1,1,failed"], "row 2.*--failed failed"),
        (["a,b,c,Tg (DSC)", "1,0,0,100"], "--column"),
        (["a;b;c;tg", "1;0;0;1.250"], "could mean 1.250 or 1250"),
    ],
)
def test_what_might_be_misfiled_is_refused(lines, said):
    lab = write()
    lab.next()
    with pytest.raises(CampaignError, match=said):
        imported(lab, *lines)
    assert results(lab) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["a (phr),b (phr),c (phr),tg", "100,50,50,120"],
        ["name," + GRAMS, "S1,2,1,1,120 ± 2", "S2 (planned),,,,"],
        ["a,b,c,Tg (1),Tg (2)", "50,25,25,119,121"],
        ["a,b,c,Tg (°C) 1,Tg (°C) 2", "50,25,25,119,121"],
        ["a,b,c,Tg,Tg (sd)", "50,25,25,120,3"],
        ["name," + GRAMS, "S1,2,1,1,120", "Mean,2,1,1,120", "Min,2,1,1,120", "Max,2,1,1,120"],
        ["operator," + GRAMS + ",total (g)", "Max,2,1,1,120,4"],
    ],
)
def test_ordinary_layouts_give_the_one_run(lines):
    imported(lab := write(), *lines)
    (run,) = lab.logged().live
    assert (run.inputs, run.values) == ({"a": 0.5, "b": 0.25, "c": 0.25}, {"tg": 120})


def test_merged_cells_hold_for_their_rows_and_errors_are_refused():
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, GRAMS.split(","))
        sheet.merge_range(1, 0, 3, 0, 10)
        sheet.merge_range(2, 3, 3, 3, 110)
        for row, cells in enumerate([[5, 5, 100], [30, 0], [30, 0]], 1):
            sheet.write_row(row, 1, cells)
    (lab := write()).import_table("t.xlsx")
    assert lab.table()[["a", "tg"]].to_numpy().tolist() == [[0.5, 100], [0.25, 110]]
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, GRAMS.split(","))
        sheet.write_formula(1, 0, "=1/0", None, "#DIV/0!")
        sheet.write_row(1, 1, [5, 5, 100])
    with pytest.raises(CampaignError, match=r"row 2.*#DIV/0!"):
        lab.import_table("t.xlsx")


def test_a_sheet_that_grows_by_a_row_a_day_and_is_then_edited():
    lab, first = write(), ["a,b,c,tg_1,tg_2", "50,30,20,120,"]
    imported(lab, *first)
    imported(lab, *first, "60,20,20,131,")
    with pytest.raises(CampaignError, match=r"row 3.*--correct"):
        imported(lab, *first, "60,20,20,113,")
    with pytest.raises(CampaignError, match=r"row 3.*not the formulation.* 2.*--correct"):
        imported(lab, *first, "60,25,15,131,")
    imported(lab, *first, "60,20,20,131,133")
    assert imported(lab, *first, "60,20,20,131,133", "60,20,20,113,").known == 2
    assert results(lab) == [120, 132, 113]


@pytest.mark.parametrize(("id", "off"), [("1", 2.0), ("", 0.3)])
def test_grams_near_a_weigh_sheet_are_that_run_as_weighed(id, off):
    lab = write()
    a, b, c = lab.next()[0].weigh_g.values()
    lines = "id," + GRAMS, f"{id},{a + off},{b},{c},100"
    assert imported(lab, *lines).recorded == [1]
    assert lab.table()["a"].tolist() == pytest.approx([(a + off) / (100 + off)])
    assert imported(lab, *lines).known == 1


def test_undeclared_units_are_never_mixed():
    lab = write("space: {variables: {t: {min: 1, max: 400}}}\noutcomes: [e]\ngoal: {e: max}")
    imported(lab, "t (h),e", "2,5")
    with pytest.raises(CampaignError, match="unit: h"):
        imported(lab, "t (min),e", "180,6", name="other.csv")
    edit(lab, "400", "400, unit: min")
    with pytest.raises(CampaignError, match="imported in h"):
        lab.status()
    edit(lab, "unit: min", "unit: h")
    lab.import_table("other.csv")
    assert lab.table()["t"].tolist() == [2, 3]
    with pytest.raises(CampaignError, match="far above its range"):
        imported(lab, "t,e", "10800,7")


def test_neat_curing_agents_are_not_taken_for_masterbatches():
    with pytest.raises(CampaignError, match="each masterbatch"):
        imported(example(), "arginine (g),gaba (g),D.E.R. 331 (g),tg", "5,7,87,100")


def test_remarks_typed_into_an_export_are_kept():
    lab = write()
    lab.next(2)
    table = lab.table()
    table.loc[0, "status"], table.loc[1, "note"] = "discarded", "in the oven"
    table.to_csv("t.csv", index=False)
    assert lab.import_table("t.csv").recorded == [1, 2]
    assert lab.import_table("t.csv").recorded == []
    first, second = lab.logged().experiments.values()
    assert (first.status, second.notes) == ("discarded", ["in the oven"])


def test_export_replaces_only_an_unchanged_export():
    lab = write(MINIMAL)
    lab.import_table(write_csv("old.csv", ["a", "b", "c", "tg", "operator"], [[1, 0, 0, 90, "AB"]]))
    lab.next(2)
    lab.export("runs.csv")
    lab.record(2, {"tg": 100})
    lab.export("runs.csv")
    lab.table().fillna({"tg": 105}).to_csv("runs.csv", index=False)
    lab.import_table("runs.csv")
    for name in ("old.csv", "runs.csv"):
        with pytest.raises(CampaignError, match="--force"):
            lab.export(name)
    lab.export("runs.csv", force=True)
    assert results(lab) == [90, 100, 105]


@pytest.mark.parametrize(
    "lines",
    [
        ["a,b,c,tg,status", "50,30,20,100,", "20,30,50,,failed"],
        ["id,a,b,c,tg", "1,10,10,80,", "2,50,30,20,100", "3,50,30,20,102"],
    ],
)
def test_a_second_import_changes_nothing(lines):
    imported(lab := write(), *lines)
    before = lab.ledger_path.read_bytes()
    assert imported(lab, *lines).known == 2
    assert lab.ledger_path.read_bytes() == before


def test_an_old_export_reverses_nothing_and_can_be_replaced():
    lab = write()
    lab.next(2)
    lab.discard(1)
    lab.record(2, {"tg": 19})
    lab.export("e.csv")
    lab.record(1, {"tg": 99})
    assert lab.import_table("e.csv").recorded == []
    edit(lab, "[tg]", "{tg: {plausible: [50, 200]}}")
    lab.export("e.csv")
    assert results(lab) == [19, 99]
    lab.table().replace("measured", "discarded").iloc[1:].to_csv("t.csv", index=False)
    with pytest.raises(CampaignError, match="--force"):
        lab.export("t.csv")


def test_another_labs_export_is_never_our_own():
    theirs, ours = write(name="theirs"), write()
    assert theirs.next()[0].inputs == ours.next()[0].inputs
    theirs.record(1, {"tg": 100})
    theirs.export("e.csv")
    assert ours.import_table("e.csv", source="them").added == [2]
    assert ours.status().measured == 0


def test_a_recorded_run_is_recognised_as_weighed_and_gains_a_specimen():
    lab = write()
    a, b, c = lab.next()[0].weigh_g.values()
    lab.record(1, {"tg": 100})
    assert imported(lab, GRAMS, f"{a + 0.3},{b},{c},100").known == 1
    imported(lab, GRAMS + "_1,tg_2", f"{a},{b},{c},100,100")
    (run,) = lab.logged().live
    assert run.results["tg"].specimens == [100, 100]


def test_a_molecule_put_on_the_shelf_later_keeps_its_runs():
    shelves = "resins: {R: C1OC1COCCCCOCC1CO1}, hardeners: {H: NCCN}"
    lab = write(f"space: {{kind: pairs, {shelves}}}\noutcomes: [tg]\ngoal: {{tg: max}}")
    lines = "resin,hardener,tg", "R,C(N)CCN,70"
    imported(lab, *lines)
    edit(lab, "H: NCCN", "H: NCCN, DAP: NCCCN")
    assert imported(lab, *lines).known == 1
    assert [run.inputs["hardener"] for run in lab.next(2)] == ["H"]
