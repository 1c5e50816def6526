"""Two people, two threads and two copies."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.formulations import ADHESIVE, EEW, index_of
from tests.lab import MINIMAL, edit, write

RANDOM = MINIMAL.replace("[tg]", "[tg, shear]") + "phases: [{strategy: random}]\n"


def parted(text=RANDOM, waiting=2):
    (ours := write(text)).next(waiting)
    Path("laptop").mkdir()
    for path in (ours.path, ours.ledger_path):
        shutil.copy(path, "laptop")
    return ours, Campaign.open("laptop/lab.yaml", user="kim")


def results(lab):
    return {run.id: run.values for run in lab.logged().live}


def test_undo_does_not_take_another_persons_revision(cli, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    (lab := write(RANDOM)).next(2)
    lab.record(1, {"tg": 100})
    Campaign.open("lab", user="kim").record(2, {"tg": 110})
    said = cli("undo", code=2).text
    assert all(
        each in said for each in ("kim's", "--rev 3", "own last one, run: campaign undo --rev 2")
    )
    cli("undo", "--rev", 2)
    assert results(lab) == {1: {}, 2: {"tg": 110}}
    assert "Revision 3 builds on it" in cli("undo", "--rev", 1, code=2).text
    assert "cannot be undone" in cli("undo", "--rev", 2, code=2).text


def test_threads_that_share_a_campaign_lose_nothing():
    (lab := write(RANDOM)).next(30)

    def work(turn):
        return lab.record(turn // 3 + 1, {"tg": turn // 3}) if turn % 3 == 0 else lab.status()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(90)))
    finally:
        sys.setswitchinterval(interval)
    assert Campaign.open("lab").table()["tg"].tolist() == list(range(30))


def test_a_merge_keeps_all_and_renumbers_with_a_note(cli):
    ours, theirs = parted()
    for lab, tg in ((ours, 100), (theirs, 120)):
        lab.record(lab.next(more=True)[0].id, {"tg": tg})
    ours.record(1, {"tg": 90})
    theirs.record(1, {"shear": 20}, note="from the laptop")
    untouched = theirs.ledger_path.read_bytes()
    assert "Its run 3 is now 4" in cli("merge", theirs.ledger_path).out
    assert results(ours) == {1: {"tg": 90, "shear": 20}, 2: {}, 3: {"tg": 100}, 4: {"tg": 120}}
    assert ours.table()["former_id"][3] == 3
    assert [revision.by for revision in ours.log()].count("kim") == 3
    once = ours.ledger_path.read_bytes()
    assert "nothing that this ledger lacks" in cli("merge", theirs.ledger_path).out
    assert (ours.ledger_path.read_bytes(), theirs.ledger_path.read_bytes()) == (once, untouched)
    theirs.record(3, {"shear": 25})
    ours.merge(theirs.path)
    assert results(ours)[4] == {"tg": 120, "shear": 25}
    theirs.merge(ours.ledger_path)
    assert list(results(theirs).values()) == [results(ours)[id] for id in (1, 2, 4, 3)]
    assert not ours.merge(theirs.ledger_path).revisions


@pytest.mark.parametrize(
    ("keep", "specimens"), [("ours", [100]), ("1=theirs", [104]), ("both", [100, 104])]
)
def test_two_values_for_one_result_need_a_choice(cli, keep, specimens):
    ours, theirs = parted()
    for lab, tg in ((ours, 100), (theirs, 104)):
        lab.record(1, {"tg": tg})
        lab.record(2, {"tg": 90})
    before = ours.ledger_path.read_bytes()
    said = cli("merge", theirs.ledger_path, code=2).text
    assert "run 1: Tg = 100 here, Tg = 104 there" in said
    assert "run 2" not in said
    assert ours.ledger_path.read_bytes() == before
    cli("merge", theirs.ledger_path, "--keep", keep)
    theirs.merge(ours.ledger_path)
    for lab in (ours, theirs):
        assert [run.results["tg"].specimens for run in lab.logged().live] == [specimens, [90]]
    assert all(each in cli("log").text for each in ("= 100", "= 104"))


@pytest.mark.parametrize(("keep", "status"), [("ours", "failed"), ("theirs", "measured")])
def test_a_failure_against_a_result_needs_a_choice(keep, status):
    ours, theirs = parted()
    ours.record(1, failed="porous")
    theirs.record(1, {"tg": 104})
    with pytest.raises(CampaignError, match="failed here, Tg = 104 there"):
        ours.merge(theirs.ledger_path)
    ours.merge(theirs.ledger_path, keep=keep)
    assert ours.logged().experiments[1].status == status


def test_a_merge_is_undone_whole_and_can_be_made_again():
    ours, theirs = parted()
    theirs.record(1, {"tg": 104})
    theirs.add({"a": 1}, {"tg": 90})
    ours.merge(theirs.ledger_path)
    ours.undo()
    assert results(ours) == {1: {}, 2: {}}
    ours.merge(theirs.ledger_path)
    assert results(ours) == {1: {"tg": 104}, 2: {}, 4: {"tg": 90}}


def test_merged_runs_keep_the_lots_that_they_were_weighed_with():
    ours, theirs = parted(ADHESIVE + "phases: [{strategy: random}]", 1)
    edit(ours, "eew: 187, price: 4, lot: A1", "eew: 200, price: 4, lot: B2")
    for lab in (ours, theirs):
        lab.next(more=True)
    ours.merge(theirs.ledger_path)
    (new,) = ours.next(more=True)
    assert ours.table()["DGEBA_lot"].tolist() == ["A1", "B2", "A1", "B2"]
    assert new.inputs["hardener_index"] == pytest.approx(
        index_of(new.weigh_g, EEW | {"DGEBA": 200})
    )


def test_what_cannot_be_merged_is_refused():
    ours, theirs = parted()
    (stranger := write(RANDOM, "stranger")).next(2)
    with pytest.raises(CampaignError, match="no common start"):
        ours.merge(stranger.ledger_path)
    edit(theirs, "[a, b, c]", "[a, b, c, d]")
    theirs.add({"d": 1}, {"tg": 90})
    with pytest.raises(CampaignError, match=r"contain d.*same edit"):
        ours.merge(theirs.ledger_path)


@pytest.mark.parametrize(
    "name",
    [
        "lab.ledger (kim's conflicted copy 2026-03-02).json",
        "lab (conflicted copy).ledger.json",
        "lab.ledger.sync-conflict-20260302-101500-ABCDEFG.json",
        "lab.ledger-DESKTOP-4F2K.json",
        "lab.ledger 2.json",
    ],
)
def test_a_conflicted_copy_is_named_by_every_command_until_it_is_merged(cli, name):
    _, theirs = parted()
    theirs.record(1, {"tg": 104})
    shutil.copy(theirs.ledger_path, name)
    for command in (["status"], ["next"], ["record", 2, "--tg", 90], ["export"]):
        assert name in cli(*command).err
    assert not cli("merge", name).err
    assert not cli("status").err
