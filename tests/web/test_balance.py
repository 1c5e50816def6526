"""Weighing on a run's page, with no scripts."""

import random
import re

import pytest

from campaign.composition.lines import all_lines
from campaign.errors import CampaignError
from campaign.web.services.run_record import Entry, RunRecord
from campaign.web.services.saving import save
from tests.formulations import ADHESIVE, index_of
from tests.lab import example, write

RUN = "/c/lab/runs/1"


@pytest.fixture
def lab():
    lab = write(ADHESIVE)
    mixed = {"DGEBA": 70, "novolac": 30, "IPDA": 15, "D-230": 10, "silica": 54, "2E4MI": 0.5}
    lab.add(mixed, by_mass=True, batch_g=50)
    return lab


def run(lab):
    return lab.state().experiments[1]


def marks(page):
    """The verdict on each dose that has been typed."""
    rows = (has for _, has in page.tags if has.get("data-row", "").startswith("grams."))
    verdicts = {has["data-row"].removeprefix("grams."): has["class"].split()[1] for has in rows}
    return {key: verdict for key, verdict in verdicts.items() if verdict != "unread"}


def cautions(page):
    return [has for _, has in page.tags if "caution" in has.get("class", "")]


def focus(page):
    return [has["name"] for _, has in page.tags if "autofocus" in has]


def test_a_slip_is_marked_and_the_rest_is_given_anew_before_anything_is_saved(ana, lab):
    plan = run(lab).weigh_g
    page = ana.open(f"{RUN}/weighing?grams.DGEBA={1.08 * plan['DGEBA']:.2f}")
    assert marks(page) == {"DGEBA": "over"}
    anew, was = map(float, re.search(r"IPDA hardener (\S+) was (\S+)", page.text).groups())
    assert (anew, was) == (pytest.approx(1.08 * plan["IPDA"], abs=0.015), plan["IPDA"])
    assert len(lab.log()) == 1


@pytest.mark.parametrize("slipped", ["DGEBA", "novolac", "IPDA"])
def test_following_the_page_after_a_slip_keeps_the_index(ana, lab, slipped):
    plan, page = run(lab).weigh_g, ana.open(RUN)
    while fields := focus(page):
        name = fields[0].removeprefix("grams.")
        target_g = (run(lab).weighed_g or plan)[name]
        assert f"{target_g:.2f}" in page.text
        grams = target_g * (1.1 if name == slipped else 1)
        page = ana.send(page, "record", {fields[0]: f"S S {grams:9.2f} g"})
    assert run(lab).read_g.keys() == {name for name, grams in plan.items() if grams}
    assert {key for key, verdict in marks(page).items() if verdict != "good"} == {slipped}
    assert index_of(run(lab).read_g) == pytest.approx(index_of(plan), rel=4e-3)


def test_the_page_and_the_command_give_the_same_doses(ana, lab):
    plan = run(lab).weigh_g
    cup = {"DGEBA": plan["DGEBA"], "novolac": round(1.2 * plan["novolac"], 2)}
    by_command = lab.sheets([1], poured=cup).rescue.recipe.grams
    assert ana.open(RUN).forms["record"].values["grams.novolac"] == f"{cup['novolac']:.2f}"
    lab.undo()
    ana.send(RUN, "record", {"grams.novolac": cup["novolac"]})
    assert run(lab).weighed_g == by_command
    assert f"{by_command['IPDA']:.2f}" in ana.open("/c/lab/sheets").text


def test_a_slip_that_is_typed_with_the_results_asks_how_the_rest_went_in(ana, lab):
    plan = run(lab).weigh_g
    asked = ana.send(RUN, "record", {"grams.DGEBA": "21.5", "result0.tg": "120"})
    assert (asked.invalid, len(lab.log())) == (["rest"], 1)
    saved = ana.send(asked, "record", {"rest": "planned"})
    assert run(lab).weighed_g == plan | {"DGEBA": 21.5}
    ana.send(saved, "record", {"grams.silica": plan["silica"] + 0.01})
    assert run(lab).weighed_g["IPDA"] == plan["IPDA"]


def test_a_slip_that_is_found_after_the_tests_changes_no_other_dose(ana, lab):
    lab.record(1, {"tg": 120})
    ana.send(RUN, "record", {"grams.DGEBA": "21.5"})
    assert run(lab).weighed_g == run(lab).weigh_g | {"DGEBA": 21.5}


def test_a_mistyped_slip_is_taken_back_whole(ana, lab):
    page = ana.send(RUN, "record", {"grams.DGEBA": "21.5"})
    page = ana.send(page, "record", {"grams.DGEBA": run(lab).weigh_g["DGEBA"]})
    assert run(lab).weighed_g == run(lab).weigh_g
    ana.send(page, "record", {"grams.DGEBA": ""})
    assert (run(lab).weighed_g, run(lab).inputs) == ({}, run(lab).planned)


def test_a_dose_that_is_far_off_is_asked_about_and_moves_no_other(ana, lab):
    asked = ana.send(RUN, "record", {"grams.silica": "150"})
    assert (asked.invalid, run(lab).weighed_g) == (["grams.silica"], {})
    ana.press(asked, "as it is")
    assert run(lab).weighed_g == run(lab).weigh_g | {"silica": 150}


def test_only_what_was_typed_goes_on_record_and_within_tolerance_raises_no_caution(ana, lab):
    page = ana.send(RUN, "record", {"grams.silica": "15,004"})
    assert (run(lab).read_g, marks(page)) == ({"silica": 15.004}, {"silica": "good"})
    assert cautions(page) == []
    page = ana.send(page, "record", {"grams.DGEBA": "19.6", "result0.tg": "120"})
    assert (run(lab).read_g, cautions(page)) == ({"DGEBA": 19.6, "silica": 15.004}, [])
    assert "really made as" not in ana.open("/c/lab/sheets?id=1").text


@pytest.mark.parametrize("line", ["S D      19.50 g", "+    19.50    ", "    19.50    "])
def test_an_unstable_reading_is_not_stored(ana, lab, line):
    page = ana.send(RUN, "record", {"grams.DGEBA": line})
    assert (page.invalid, "not settled" in page.text) == (["grams.DGEBA"], True)
    assert len(lab.log()) == 1


def test_a_run_keeps_its_size_and_that_is_no_weighing(ana, lab):
    assert ana.send(RUN, "record", {"batch_g": "0.1"}).invalid == ["batch_g"]
    ana.send(RUN, "record", {"batch_g": "54", "note": "for two moulds"})
    assert (run(lab).batch_g, run(lab).weighed_g) == (54, {})
    assert ana.open(RUN).forms["record"].values["batch_g"] == "54"
    assert "Weigh 54.00 g" in ana.open("/c/lab/sheets").text
    ana.send("/c/lab/sheets", "size", {"batch_g": "2 kg"})
    assert run(lab).batch_g == 2000


def test_printing_a_measured_run_at_another_size_leaves_its_record(ana, lab):
    lab.record(1, {"tg": 120})
    assert "Weigh 500.00 g" in ana.send("/c/lab/sheets?id=1", "size", {"batch_g": "500"}).text
    assert run(lab).batch_g == 50


def test_the_size_in_an_older_labels_address_is_offered(ana, lab):
    ana.send(f"{RUN}?batch_g=200", "record", {"grams.silica": "60,2"})
    assert (run(lab).batch_g, run(lab).read_g) == (200, {"silica": 60.2})


def test_side_a_comes_first_and_a_slip_in_it_keeps_the_mix_ratio(ana):
    lab = example("potting_compound")
    mixed = {"DGEBA": 90, "BDDGE": 10, "D-230": 33, "alumina": 300, "cure_c": 80, "cure_h": 2}
    lab.add(mixed, by_mass=True)
    page = ana.open(address := "/c/potting_compound/runs/1")
    doses = [name for name in page.forms["record"].values if name.startswith("grams.")]
    assert doses[:5] == [
        f"grams.{n}" for n in ("DGEBA", "BDDGE", "A.alumina", "D-230", "B.alumina")
    ]
    planned = lab.state().recipe(run(lab))
    ana.send(address, "record", {"grams.BDDGE": f"{1.4 * planned.grams['BDDGE']:.2f}"})
    sides = lab.state().recipe(run(lab)).sides
    density = {"DGEBA": 1.16, "BDDGE": 1.07, "D-230": 0.95, "alumina": 3.9}
    a, b = (sum(g / density[name] for name, g in sides[side].items()) for side in "AB")
    assert a / b == pytest.approx(planned.ratio(by_volume=True), rel=0.01)
    epoxy = sides["A"]["DGEBA"] / 188.5 + sides["A"]["BDDGE"] / 130
    assert sides["B"]["D-230"] / 60 / epoxy == pytest.approx(planned.index, rel=3e-3)


@pytest.mark.parametrize("name", ["potting_compound", "epoxy_adhesive", "amino_acids"])
def test_any_readings_are_stored_as_typed_and_only_once(name):
    (lab := example(name)).next(strategy="random")
    rng, stored = random.Random(0), 0
    for _ in range(12):
        now = RunRecord(lab.state(), run(lab))
        doses, typed = all_lines(now.sheet), dict(now.stored)
        for key in rng.sample(sorted(doses), 3):
            factor = rng.choice([None, 0, 0.5, 0.99, 1, 1.1, 2, 10])
            text = "" if factor is None else f"{factor * (doses[key].grams or 0.1):.2f}"
            typed[Entry("grams", key)] = (text,)
        try:
            stored += bool(save(lab, 1, now.stored, typed, confirm=True).events)
        except CampaignError:
            assert run(lab) == now.run
            continue
        read = {e.name: float(t[0]) for e, t in typed.items() if e.kind == "grams" and any(t)}
        made = all_lines(lab.state().recipe(run(lab)))
        assert run(lab).read_g == read
        assert {key: made[key].grams for key in read} == pytest.approx(read)
        assert save(lab, 1, now.stored, typed, confirm=True).events == []
    assert stored > 5
