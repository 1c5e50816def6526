"""A run's form shows its record, and Save stores the difference. No scripts run here."""

from pathlib import Path
from shutil import copy

import pytest

from campaign import Campaign
from campaign.domain import Observation
from campaign.ledger import events as ev
from tests.lab import write
from tests.web.setting_up import row, save
from tests.web.visitor import PNG, Visitor

RUN = "/c/lab/runs/1"
PHOTO = {"attach": [("cup.png", PNG)]}


@pytest.fixture
def lab():
    lab = write(
        "space: {kind: mixture, components: [a, b], variables: {cure_c: 60..120}}\n"
        "outcomes: {tg: {unit: °C, plausible: [0, 300]}, gel: {}, tack: {levels: [wet, dry]}}\n"
        "goal: {tg: max}\nphases: [{strategy: random}]"
    )
    lab.next(2)
    return lab


def run(lab):
    return lab.state().experiments[1]


def tg(lab):
    return run(lab).results["tg"].specimens


def shown(page):
    return page.forms["record"].values


def test_all_that_is_stored_is_shown_and_saving_it_again_stores_nothing(ana, lab):
    results = {"tg": "96.25 ± 0.8 (n=5)", "gel": [">240 min", "200 min"], "tack": ["dry", "wet"]}
    lab.record(1, results, weighed={"a": 3.004}, actual={"cure_c": 93}, label="S-1", note="a\r\n b")
    lab.record(2, {"tg": "unmeasurable"})
    page, before = ana.open(RUN), lab.ledger_path.read_bytes()
    expected = {"result0.tg": "96.25 ± 0.8 (n=5)", "result0.gel": ">240 min", "result1.tack": "wet"}
    expected |= {"grams.a": "3.004", "grams.b": "", "actual.cure_c": "93", "label": "S-1"}
    assert expected.items() <= shown(page).items()
    assert "nothing new" in ana.send(page, "record").text
    assert "nothing new" in ana.send("/c/lab/runs/2", "record").text
    assert lab.ledger_path.read_bytes() == before


def test_back_and_a_second_save_store_each_thing_once(ana, lab):
    page, typed = ana.open(RUN), {"result0.tg": "96; 97", "note": "hazy"} | PHOTO
    ana.send(page, "record", typed)
    ana.send(page, "record", typed | {"result1.tg": "98", "note": "hazy, with bubbles"})
    assert (tg(lab), run(lab).notes) == ([96, 97, 98], ["hazy", "with bubbles"])
    assert (len(run(lab).attachments), len(lab.log())) == (1, 3)


def test_back_to_boxes_that_the_browser_has_emptied_removes_nothing(ana, lab):
    ana.send(page := ana.open(RUN), "record", {"result0.tg": "96", "label": "S-1"})
    ana.send(page, "record", {"result1.tg": "97"})
    assert (tg(lab), run(lab).label) == ([96, 97], "S-1")


def test_a_form_sent_again_after_a_restart_counts_once(ana, start, lab):
    ana.send(page := ana.open(RUN), "record", {"note": "once"})
    assert Visitor(start()).send(page, "record", {"note": "once"}).status == 200
    assert run(lab).notes == ["once"]


def test_after_an_undo_elsewhere_it_is_stored_again_or_said(ana, lab):
    saved = ana.send(page := ana.open(RUN), "record", {"result0.tg": "96"})
    lab.undo(lab.log()[-1].rev)
    assert "now has nothing, but your page had 96" in ana.send(saved, "record").text
    assert not run(lab).results
    ana.send(page, "record", {"result0.tg": "96"})
    assert tg(lab) == [96]


def test_no_other_form_claims_work_that_has_been_undone(ana, lab):
    ana.send(page := ana.open(RUN), "discard")
    lab.undo(lab.log()[-1].rev)
    assert "undid revision" in (stale := ana.send(page, "discard")).text
    assert stale.status == 409


def test_a_correction_a_late_specimen_and_a_first_result_are_one_revision(ana, lab):
    lab.record(1, {"tg": 69, "gel": 20})
    ana.send(RUN, "record", {"result0.tg": "96", "result1.gel": "21", "result0.tack": "dry"})
    assert run(lab).values == {"tg": 96, "gel": 20.5, "tack": "dry"}
    stored = [(e.outcome, e.action, e.reason) for e in lab.files.events() if e.rev == 3]
    assert stored == [("tg", "correct", "was 69"), ("gel", "add", None), ("tack", "new", None)]
    ana.send(RUN, "record", {"correct": "a reason alone changes nothing"})
    ana.send(RUN, "record", {"result0.tg": "95", "correct": "misread"})
    assert (len(lab.log()), lab.log()[-1].changes[0].endswith("(misread)")) == (4, True)


def test_whatever_is_emptied_leaves_the_record_until_that_is_undone(ana, lab):
    typed = {"result0.tg": "96", "result1.tg": "97", "result0.gel": "20", "label": "S-1"}
    ana.send(RUN, "record", typed | {"actual.cure_c": "93", "note": "hazy"} | PHOTO)
    before = run(lab)
    emptied = ["result0.tg", "result0.gel", "label", "actual.cure_c", "note0", "file0"]
    ana.send(RUN, "record", dict.fromkeys(emptied, ""))
    after = run(lab)
    assert (after.values, after.label, after.actual) == ({"tg": 97}, "", {})
    assert (after.notes, after.attachments) == ([], ())
    lab.undo(lab.log()[-1].rev)
    assert run(lab) == before


def test_an_edited_note_is_edited_in_a_merged_copy_too(ana, lab):
    lab.record(1, note="hazzy")
    Path("copy").mkdir()
    copy(lab.ledger_path, "copy")
    other = Campaign.open(copy(lab.path, "copy"))
    ana.send(RUN, "record", {"note0": "hazy"})
    other.merge(lab.ledger_path)
    assert run(other).notes == run(lab).notes == ["hazy"]


def test_a_remark_beside_a_stored_specimen_is_kept(ana, lab):
    lab.record(1, {"tg": 96})
    ana.send(RUN, "record", {"result0.tg": "96 (broad)"})
    assert (tg(lab), run(lab).notes) == ([96], ["tg: 96 (broad)"])


def test_a_specimen_that_stays_keeps_its_instrument_file(ana, lab):
    files = [{"name": name, "sha256": name} for name in ("one.csv", "two.csv")]
    read = ev.Result.of(Observation([96.0, 99.0], files=files), id=1, outcome="tg", action="new")
    lab.files.write(lambda view: ([read], None))
    ana.send(RUN, "record", {"result0.tg": ""})
    assert (tg(lab), run(lab).results["tg"].files) == ([99], files[1:])


def test_two_people_who_change_different_things_both_count(ana, ben, lab):
    lab.record(1, {"tg": [96, 97]})
    page = ben.open(RUN)
    ana.send(RUN, "record", {"result0.tg": "95", "result0.gel": "20", "note": "hers"})
    ben.send(page, "record", {"result2.tg": "98", "result0.tack": "dry", "note": "his"})
    assert (tg(lab), run(lab).values["gel"], run(lab).notes) == ([95, 97, 98], 20, ["hers", "his"])


def test_a_clash_shows_both_values_and_keeps_the_typing(ana, ben, lab):
    page = ben.open(RUN)
    ana.send(RUN, "record", {"result0.tg": "96", "result0.gel": "20"})
    clash = ben.send(page, "record", {"result0.tg": "98", "note": "his"} | PHOTO)
    assert (clash.status, "now has 96, but you typed 98" in clash.text) == (409, True)
    assert {"result0.tg": "98", "result0.gel": "20", "note": "his"}.items() <= shown(clash).items()
    assert (tg(lab), run(lab).notes) == ([96], [])
    ben.send(clash, "record")
    assert (run(lab).values, run(lab).notes) == ({"tg": 98, "gel": 20}, ["his"])
    assert Path(run(lab).attachments[0]).read_bytes() == PNG


def test_a_clash_is_shown_even_if_the_form_is_refused_for_something_else(ana, ben, lab):
    page = ben.open(RUN)
    ana.send(RUN, "record", {"result0.tg": "96"})
    nameless = ben.send(page, "record", {"result0.tg": "98", "who": ""})
    assert "now has 96, but you typed 98" in nameless.text


def test_a_refusal_keeps_an_edited_and_a_removed_note(ana, lab):
    for note in ("one", "two", "three"):
        lab.record(1, note=note)
    typed = {"note0": "", "note1": "2", "note": "four", "result1.tg": "960"}
    refused = ana.send(RUN, "record", typed)
    assert refused.invalid == ["result1.tg"]
    ana.send(refused, "record", {"result1.tg": "96"})
    assert run(lab).notes == ["three", "2", "four"]


def test_a_failure_is_saved_with_all_else_that_was_typed_and_can_be_taken_back(ana, lab):
    refused = ana.send(RUN, "record", {"do": "fail", "note": "hot", "actual.cure_c": "93"})
    assert refused.invalid == ["failed"]
    page = ana.send(refused, "record", {"do": "fail", "failed": "foamed"})
    assert (run(lab).status, run(lab).actual) == ("failed", {"cure_c": 93})
    assert (set(run(lab).notes), len(lab.log())) == ({"failed: foamed", "hot"}, 2)
    assert "A failed run has no result" in ana.send(page, "record", {"result0.tg": "96"}).text
    ana.send(page, "record", {"failed": "", "result0.tg": "96"})
    assert (run(lab).values, run(lab).notes) == ({"tg": 96}, ["hot"])


def test_a_failure_sets_results_aside_only_when_that_is_confirmed(ana, lab):
    lab.record(1, {"tg": 96})
    asked = ana.send(RUN, "record", {"failed": "cracked"})
    assert run(lab).status == "measured"
    page = ana.press(asked, "as it is")
    assert run(lab).status == "failed"
    ana.send(page, "record", {"failed": ""})
    assert run(lab).values == {"tg": 96}


def test_the_command_too_takes_a_first_result_beside_a_correction(lab):
    lab.record(1, {"tg": 69})
    lab.record(1, {"tg": 96, "gel": 20}, correct="swapped digits")
    assert run(lab).values == {"tg": 96, "gel": 20}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [({"result2.tg": ""}, [97]), ({"result1.tg": ""}, [98]), ({"result2.tg": "99"}, [97, 99])],
)
def test_a_specimen_is_still_itself_after_an_earlier_one_is_removed(ana, ben, lab, typed, expected):
    lab.record(1, {"tg": [96, 97, 98]})
    page = ana.open(RUN)
    ben.send(RUN, "record", {"result0.tg": ""})
    assert (ana.send(page, "record", typed).status, tg(lab)) == (200, expected)


def test_taking_a_failure_back_beside_a_new_result_restores_the_others(ana, lab):
    lab.record(1, {"tg": 96})
    lab.record(1, failed="cracked", correct="seen later")
    ana.send(RUN, "record", {"failed": "", "result0.gel": "20"})
    assert run(lab).values == {"tg": 96, "gel": 20}


def test_what_is_typed_for_a_name_that_has_changed_meanwhile_is_not_dropped(ana, ben, lab):
    page = ana.open(RUN)
    save(ben, "/c/lab/setup/specification", row("outcomes", "tg", name="glass"))
    refused = ana.send(page, "record", {"result0.tg": "96", "result0.gel": "20"})
    assert (refused.status, "no longer has a box for tg = 96" in refused.text) == (422, True)
    ana.send(refused, "record", {"result0.glass": "96"})
    assert run(lab).values == {"glass": 96, "gel": 20}


def test_a_dose_does_not_join_a_sheet_that_was_resized_meanwhile(ana, lab):
    page, sheet = ana.open(RUN), run(lab).weigh_g
    lab.sheets([1], batch_g=2 * run(lab).batch_g)
    clash = ana.send(page, "record", {"grams.b": str(sheet["b"])})
    assert (clash.status, "but you weighed for" in clash.text) == (409, True)
    ana.send(clash, "record")
    assert run(lab).weighed_g == pytest.approx(sheet, abs=0.011)
