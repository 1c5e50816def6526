"""A merge keeps what each copy decided, or asks; and what both imported counts once."""

import shutil
from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.lab import MINIMAL, edit, write, write_csv
from tests.test_several_people import RANDOM, results

HEADER = ["Sample", *"abc", "tg", "note"]
ROWS = [["S1", 0.5, 0.5, 0, 101, "viscous"], ["S2", 0.2, 0.3, 0.5, 95, ""]]
RESIN = """
materials: {DGEBA: {eew: 187, lot: A1}, IPDA: {ahew: 42.6}}
space:
  kind: formulation
  parts: {resin: {of: [DGEBA]}, hardener: {of: [IPDA], index: {min: 0.8, max: 1.2}}}
outcomes: [tg]
goal: {tg: max}
"""


def copy_of(lab, folder="laptop"):
    Path(folder).mkdir(exist_ok=True)
    for path in (lab.path, lab.ledger_path):
        shutil.copy(path, folder)
    return Campaign.open(f"{folder}/lab.yaml")


def parted(shear=None, text=RANDOM):
    (ours := write(text)).next()
    if shear:
        ours.record(1, {"shear": shear})
    return ours, copy_of(ours)


def specimens(lab, id=1):
    return sorted(lab.logged().experiments[id].results["shear"].specimens)


def status(lab, id=1):
    return lab.logged().experiments[id].status


def refusal(ours, theirs, **options):
    before = ours.ledger_path.read_bytes()
    with pytest.raises(CampaignError) as caught:
        ours.merge(theirs.ledger_path, **options)
    assert ours.ledger_path.read_bytes() == before
    return caught.value


def merge_both_ways(ours, theirs, **options):
    """What is settled once is not asked again, and the two copies come to rest."""
    done = ours.merge(theirs.ledger_path, **options)
    theirs.merge(ours.ledger_path)
    assert not ours.merge(theirs.ledger_path).revisions
    return done


def import_rows(lab, rows, header=HEADER, **options):
    lab.import_table(write_csv(lab.path.with_name("sheet.csv"), header, rows), **options)


@pytest.mark.parametrize(
    ("keep", "kept"), [("ours", [20]), ("theirs", [20, 21, 22]), ("both", [20, 22])]
)
def test_a_correction_against_a_further_specimen_is_a_conflict(keep, kept):
    ours, theirs = parted([20, 21])
    ours.record(1, {"shear": [20]}, correct="21 slipped in the grips", specimen="all")
    theirs.record(1, {"shear": 22}, add=True)
    assert "run 1: shear = 20 here, shear = 20, 21, 22 there" in str(refusal(ours, theirs))
    assert "run 1" in str(refusal(theirs, ours))
    merge_both_ways(ours, theirs, keep=keep)
    assert specimens(ours) == specimens(theirs) == kept


@pytest.mark.parametrize("had", [None, [20]])
@pytest.mark.parametrize(("keep", "ends"), [("ours", "discarded"), ("theirs", "measured")])
def test_a_discard_against_a_result_is_a_conflict(had, keep, ends):
    ours, theirs = parted(had)
    ours.discard(1, reason="wrong hardener")
    theirs.record(1, {"tg": 104})
    assert "run 1: discarded here, Tg = 104 there" in str(refusal(ours, theirs))
    assert "cannot both be kept" in str(refusal(ours, theirs, keep="both"))
    merge_both_ways(ours, theirs, keep=keep)
    for lab in (ours, theirs):
        assert status(lab) == ends
        assert len(lab.logged().experiments[1].results) == (2 if had else 1)


@pytest.mark.parametrize(
    ("keep", "values"), [("ours", {"shear": 20.5}), ("theirs", {}), ("both", {"shear": 21})]
)
def test_their_undo_of_a_result_that_we_added_to_is_a_conflict(keep, values):
    ours, theirs = parted([20])
    ours.record(1, {"shear": 21}, add=True)
    theirs.undo()
    assert "run 1: shear = 20, 21 here, no shear there" in str(refusal(ours, theirs))
    merge_both_ways(ours, theirs, keep=keep)
    assert results(ours) == results(theirs) == {1: values}


@pytest.mark.parametrize("entry", [{"values": {"tg": 90}}, {"note": "mixed"}, {"label": "S7"}])
@pytest.mark.parametrize("keep", ["ours", "theirs"])
def test_their_undo_of_a_run_that_we_added_to_is_a_conflict(entry, keep):
    ours, theirs = parted()
    ours.record(1, **entry)
    theirs.undo()
    assert "undone there" in str(refusal(ours, theirs))
    merge_both_ways(ours, theirs, keep=keep)
    assert [len(results(lab)) for lab in (ours, theirs)] == [keep == "ours"] * 2


def test_their_undo_names_the_runs_that_it_reaches(cli):
    _, theirs = parted()
    theirs.undo()
    assert "Undone or discarded there, and no longer counted: 1" in cli("merge", theirs.path).out


def test_their_undo_does_not_take_our_own_entry_of_the_same_value():
    ours, theirs = parted()
    for lab in (ours, theirs):
        lab.record(1, {"shear": 20})
    ours.merge(theirs.ledger_path)
    theirs.undo()
    assert "shear = 20 here, no shear there" in str(refusal(ours, theirs))


def test_merges_in_one_direction_follow_later_corrections_and_keep_earlier_choices():
    ours, theirs = parted()
    ours.record(1, {"shear": 20, "tg": 100})
    theirs.record(1, {"shear": 24, "tg": 104})
    ours.merge(theirs.ledger_path, keep="theirs")
    theirs.record(1, {"shear": 20}, correct="they were right")
    ours.record(1, {"tg": 100}, correct="we were right")
    ours.merge(theirs.ledger_path)
    assert results(ours) == {1: {"shear": 20, "tg": 100}}
    theirs.record(1, {"tg": 105}, add=True)
    assert "Tg = 100 here, Tg = 104, 105 there" in str(refusal(ours, theirs))


def test_opposite_choices_made_at_the_same_time_are_asked_about():
    ours, theirs = parted()
    ours.record(1, {"shear": 20})
    theirs.record(1, {"shear": 24})
    stick = copy_of(ours, "stick")
    ours.merge(theirs.ledger_path, keep="ours")
    theirs.merge(stick.ledger_path, keep="ours")
    theirs.record(1, {"shear": 25}, add=True)
    assert "shear = 20 here, shear = 24, 25 there" in str(refusal(ours, theirs))
    merge_both_ways(ours, theirs, keep="ours")
    assert specimens(ours) == specimens(theirs) == [20]


def test_an_undo_holds_after_both_copies_took_in_a_third():
    ours, theirs = parted()
    (third := copy_of(ours, "third")).record(1, {"shear": 20})
    for lab in (ours, theirs):
        lab.record(1, note=str(lab.path))
        lab.merge(third.ledger_path)
    ours.undo(3)
    merge_both_ways(theirs, ours)
    assert results(ours) == results(theirs) == {1: {}}


def test_a_choice_reaches_a_copy_that_never_had_the_run():
    (ours := write(RANDOM)).next()
    third = copy_of(ours, "third")
    ours.next(more=True)
    theirs = copy_of(ours)
    ours.record(2, {"shear": 20})
    theirs.record(2, {"shear": 24})
    ours.merge(theirs.ledger_path, keep="ours")
    third.merge(ours.ledger_path)
    assert specimens(third, 2) == [20]


def test_an_import_that_was_undone_and_made_again_keeps_its_labels():
    ours, theirs = parted()
    import_rows(theirs, ROWS)
    ours.merge(theirs.ledger_path)
    theirs.undo()
    import_rows(theirs, ROWS)
    ours.merge(theirs.ledger_path)
    assert [run.label for run in ours.logged().own_measured()] == ["S1", "S2"]


def test_specimens_that_both_added_are_pooled_once():
    ours, theirs = parted([20])
    ours.record(1, {"shear": [21, 22]}, add=True)
    theirs.record(1, {"shear": [21, 23]}, add=True)
    merge_both_ways(ours, theirs)
    assert specimens(ours) == specimens(theirs) == [20, 21, 22, 23]


def test_means_that_share_specimens_are_not_pooled():
    ours, theirs = parted("20 ± 1")
    ours.record(1, {"shear": 21}, add=True)
    theirs.record(1, {"shear": 22}, add=True)
    assert "cannot both be kept" in str(refusal(ours, theirs, keep="both"))


@pytest.mark.parametrize(
    ("had", "values", "keep"), [(120, (110, 131), []), (None, (120, 12.1), ["--keep", "both"])]
)
def test_specimens_that_a_merge_would_pool_are_checked_like_typed_ones(cli, had, values, keep):
    ours, theirs = parted()
    if had:
        ours.record(1, {"tg": had})
        theirs = copy_of(ours)
    for lab, value in zip((ours, theirs), values, strict=True):
        lab.record(1, {"tg": value}, add=bool(had))
    said = cli("merge", theirs.path, *keep, code=2).text
    assert all(words in said for words in ("run 1", "too far apart", "--confirm"))
    cli("merge", theirs.path, *keep, "--confirm")
    theirs.merge(ours.ledger_path)
    for lab in (ours, theirs):
        assert {*lab.logged().experiments[1].results["tg"].specimens} == {had, *values} - {None}


def test_their_result_must_be_plausible_here():
    ours, theirs = parted(text=MINIMAL)
    edit(ours, "[tg]", "{tg: {unit: °C, plausible: [0, 300]}}")
    theirs.record(1, {"tg": 410})
    assert "run 1, Tg = 410 is outside the plausible" in str(refusal(ours, theirs))


@pytest.mark.parametrize("first", [0, 1], ids=["labelled", "unlabelled"])
def test_a_sheet_that_both_imported_counts_once(cli, first):
    ours, theirs = parted()
    theirs.next(more=True)
    repeat = ["S3", *ROWS[1][1:]]
    import_rows(ours, [row[first:] for row in ROWS], HEADER[first:])
    import_rows(theirs, [row[first:] for row in (*ROWS, repeat)], HEADER[first:])
    done = cli("merge", theirs.path, "--json").json
    assert (done["known"], done["added"], done["changed"]) == ([2, 3], [6, 5], [])
    theirs.record(3, {"shear": 20})
    merge_both_ways(ours, theirs)
    for lab in (ours, theirs):
        runs = lab.logged().own_measured()
        assert sorted(run.values["tg"] for run in runs) == [95, 95, 101]
        assert [(run.values, run.notes) for run in runs if run.notes] == [
            ({"tg": 101, "shear": 20}, ["viscous"])
        ]


@pytest.mark.parametrize("is_ours", [True, False])
def test_decisions_on_a_sheet_that_both_imported_stand(is_ours):
    ours, theirs = labs = parted()
    for lab in labs:
        import_rows(lab, ROWS)
    deciding = ours if is_ours else theirs
    deciding.record("S1", {"tg": 102}, label="S1a", correct="misread")
    deciding.discard("S2", reason="spilt")
    merge_both_ways(ours, theirs)
    for lab in labs:
        assert results(lab) == {1: {}, 2: {"tg": 102}}
        assert lab.logged().experiments[2].label == "S1a"


def test_one_sample_with_two_results_in_two_sheets_is_a_conflict():
    ours, theirs = parted()
    import_rows(ours, ROWS)
    import_rows(theirs, [["S1", 0.5, 0.5, 0, 110, ""]])
    assert "run 2 (S1): Tg = 101 here, Tg = 110 there" in str(refusal(ours, theirs))


def test_repeats_and_namesakes_stay_apart():
    ours, theirs = parted()
    import_rows(ours, [ROWS[0], ["", 0.2, 0.3, 0.5, 95, ""]])
    import_rows(theirs, [["S1", 0.9, 0.1, 0, 101, ""], ["", 0.2, 0.3, 0.5, 96, ""]])
    assert merge_both_ways(ours, theirs).known == []
    for lab in (ours, theirs):
        labels = {run.inputs["a"]: run.label for run in lab.logged().live if run.label}
        assert (len(results(lab)), labels) == (5, {0.5: "S1", 0.9: "S1 (4)"})


@pytest.mark.parametrize(("unit", "resin"), [("g", 50), ("phr", 100)])
def test_the_same_masses_are_one_run_under_another_lot_or_source(unit, resin):
    ours, theirs = parted(text=RESIN)
    edit(theirs, "eew: 187, lot: A1", "eew: 192, lot: A2")
    header = [f"DGEBA ({unit})", f"IPDA ({unit})", "tg"]
    rows = [[resin, 0.228 * resin, 150], [resin, 0.21 * resin, 141]]
    import_rows(ours, rows, header)
    import_rows(theirs, rows, header, source="last year")
    done = ours.merge(theirs.ledger_path)
    assert (done.known, len(results(ours))) == ([2, 3], 3)
    assert "another source there" in " ".join(done.notes)


def test_one_file_counts_once_though_each_copy_read_another_outcome():
    ours, theirs = parted()
    for lab, ignored in ((ours, "shear"), (theirs, "tg")):
        import_rows(lab, [[0.5, 0.5, 0, 101, 20]], [*"abc", "tg", "shear"], ignore=[ignored])
    ours.merge(theirs.ledger_path)
    assert results(ours) == {1: {}, 2: {"tg": 101, "shear": 20}}


def test_dates_and_a_settled_mapping_are_carried():
    ours, theirs = parted()
    header, row = ["Sample", *"abc", "Peak", "Date"], ["S1", 0.5, 0.5, 0, 101, "2026-03-02"]
    import_rows(ours, [row[:-1]], ["Sample", *"abc", "tg"])
    import_rows(theirs, [row], header, columns={"tg": "Peak"})
    ours.merge(theirs.ledger_path)
    import_rows(ours, [row, ["S2", 0.2, 0.8, 0, 95, "2026-03-03"]], header)
    dated = [(run.values, run.made_on or run.measured_on) for run in ours.logged().own_measured()]
    assert dated == [({"tg": 101}, "2026-03-02"), ({"tg": 95}, "2026-03-03")]


def test_undoing_a_merge_leaves_our_own_import():
    ours, theirs = parted()
    for lab in (ours, theirs):
        import_rows(lab, ROWS)
    theirs.record("S1", {"tg": 102}, correct="misread")
    before = results(ours)
    ours.merge(theirs.ledger_path)
    ours.undo()
    assert results(ours) == before
    assert ours.merge(theirs.ledger_path).known == [2, 3]
    assert results(ours) == results(theirs)


@pytest.mark.parametrize("keep", ["ours", "theirs"])
def test_two_weighings_need_a_choice(keep):
    ours, theirs = parted(text=RESIN)
    planned = ours.logged().experiments[1].weigh_g["IPDA"]
    grams = {"ours": round(planned + 0.2, 2), "theirs": round(planned - 0.2, 2)}
    ours.record(1, weighed={"IPDA": grams["ours"]})
    theirs.record(1, weighed={"IPDA": grams["theirs"]})
    assert "run 1: weighed" in str(refusal(ours, theirs))
    merge_both_ways(ours, theirs, keep=keep)
    for lab in (ours, theirs):
        row = lab.table().iloc[0]
        assert row["IPDA_g"] == grams[keep]
        assert row["hardener_index"] == pytest.approx(grams[keep] / 42.6 / (row["DGEBA_g"] / 187))
