"""The first screen, what-if, negotiating, swapping and handing over. All results are simulated."""

import re
from statistics import NormalDist

import numpy as np
import pytest

from campaign.web.services.shared import SharedCampaign
from tests.lab import edit, example, write, write_csv

BENCH = "/c/lab/"
FILLED = """
materials: {resin: {price: 4}, filler: {price: 1}, chalk: {price: 1, like: filler}}
space:
  kind: formulation
  parts: {base: {of: [resin]}, solids: {choose: [filler, chalk], wt_percent: 60..82}}
bench: {batch_g: 100}
outcomes: {thickness: {unit: Pa·s}, k: {unit: W/(m·K)}}
goal: {thickness: ..12, k: 1.3.., cost: ..2}
"""


def filled(text=FILLED):
    """Thickness passes up to 72.9 % of filler, k from 75 %, and the cost from 66.7 %."""
    lab, percents = write(text), np.linspace(60, 82, 12)
    rows = [["filler", f, 2 * 1.149 ** (f - 60), 0.7 + 0.04 * (f - 60)] for f in percents]
    lab.import_table(write_csv("old.csv", ["solids", "solids_wt_percent", "thickness", "k"], rows))
    return lab


def dots(page):
    return [has["class"].split() for tag, has in page.tags if tag == "circle"]


def link_to(page, part):
    return next(link for link in page.links if part in link)


def test_the_first_screen_counts_each_limit_and_names_the_status_best_run_with_no_model(
    ana, monkeypatch
):
    best = filled().status().best_run
    monkeypatch.setattr("campaign.models.fit", lambda *_: pytest.fail("a model was fitted"))
    page = ana.open(BENCH)
    assert f"No run passes yet Run {best.id} comes nearest" in page.text
    counts = re.findall(r"(\d+) of 12", page.text.partition("Each dot")[0])
    assert counts == ["7", "4", "8"]
    assert [sum(kind in each for each in dots(page)) for kind in ("met", "best")] == [19, 3]
    assert "What blocks" in page.text
    assert f"{BENCH}runs/{best.id}/handover" in page.links


def test_the_next_step_is_the_reports_and_comes_without_scripts(ana):
    from campaign.report.verdict import next_step

    lab = filled()
    step, plain = next_step(lab.report(first_page=True)), ana.open(BENCH)
    assert step not in plain.text
    assert step in ana.open(link_to(plain, "advised")).text
    assert step in ana.open(BENCH).text
    lab.record(1, note="cloudy")
    assert step not in ana.open(BENCH).text


def test_the_first_screen_with_no_result_one_result_and_a_rating(ana):
    lab, bench = example("potting_compound"), "/c/potting_compound/"
    assert "No results yet The goal Viscosity at most 12000 mPa·s" in ana.open(bench).text
    inputs = {"DGEBA": 0.8, "BDDGE": 0.2, "IPDA": 1, "hardener_index": 1, "ATH": 1}
    lab.add(inputs | {"filler_vol_percent": 40, "cure_c": 80, "cure_h": 2})
    row = "Resin DGEBA 80.0% BDDGE 20.0% Hardener index 1.00 IPDA 100.0% Filler 40 vol% ATH 100.0%"
    assert f"{row} Process Cure temperature 80 °C Cure time 2 h" in ana.open(bench).text
    lab.record(1, {"viscosity": 9000, "shock": "pass"})
    page = ana.open(bench).text
    assert "Run 1 misses no limit so far" in page
    assert "Still to measure: thermal conductivity, Tg" in page
    lab.record(1, {"k": 1.1, "tg": ">90"})
    assert "Run 1 meets every limit" in ana.open(bench).text


def test_a_row_of_the_queue_has_the_parts_that_never_vary(ana, adhesive):
    assert ana.open("/c/epoxy_adhesive/").text.count("Filler 20 wt% silica") == 2


def test_a_single_aim_shows_the_best_and_nothing_to_negotiate(ana, blends):
    page = ana.open(BENCH)
    assert f"Run {blends.status().best_run.id} is the best so far" in page.text
    assert len(dots(page)) == 12
    assert not [link for link in page.links if "negotiate" in link]


def test_thousands_of_results_are_all_counted_but_not_all_drawn(ana):
    lab = write("space: {variables: {x: {min: 0, max: 1}}}\noutcomes: [y]\ngoal: {y: 26..}")
    lab.import_table(
        write_csv("old.csv", ["x", "y"], [[i / 2000, 1 + i / 20] for i in range(2000)])
    )
    page = ana.open(BENCH)
    assert "1500 of 2000" in page.text
    assert len(dots(page)) < 700


def test_what_if_gives_each_limits_chance_and_their_product(ana):
    rng, xs = np.random.default_rng(1), np.linspace(0, 1, 14)
    lab = write(
        "space: {variables: {x: {min: 0, max: 1}}}\ngoal: {a: 14.7.., b: ..25.3}\n"
        "outcomes: {a: {scale: linear}, b: {scale: linear}}"
    )
    rows = np.c_[xs, 10 + 10 * xs, 20 + 10 * xs] + rng.normal(0, [0, 0.5, 0.5], (14, 3))
    lab.import_table(write_csv("old.csv", ["x", "a", "b"], rows))
    a, b = (
        NormalDist(each.mean, (each.high - each.mean) / 1.96)
        for each in lab.predict({"x": 0.5}).predicted.values()
    )
    chances = [1 - a.cdf(14.7), b.cdf(25.3)]
    text = ana.open(f"{BENCH}what-if/prediction?input.x=0.5").text.replace("95% interval", "")
    shown = [int(each) / 100 for each in re.findall(r"(\d+)%", text)]
    assert shown == pytest.approx([np.prod(chances), *chances], abs=0.011)


def test_what_if_gives_no_chance_to_a_formulation_that_costs_too_much(ana):
    filled(FILLED.replace(", k: 1.3..", ""))
    at = f"{BENCH}what-if?input.solids=filler&input.solids_wt_percent="
    assert "every limit none" in ana.open(at + "62").text
    assert "every limit about 99%" in ana.open(at + "68").text


def test_an_offer_is_shown_with_the_conflict_and_can_be_queued(ana):
    lab = filled()
    page, offers = ana.open(link_to(ana.open(BENCH), "negotiate")), lab.advice().relax
    assert {offer.outcome for offer in offers} == {"thickness", "k"}
    for offer in offers:
        assert f"to {offer.to:g} " in page.text
    assert [has for tag, has in page.tags if has.get("alt", "").startswith("Plot")]
    ana.send(page, "offer-2")
    run = lab.state().experiments[13]
    assert run.inputs == pytest.approx(offers[1].inputs)
    assert "For the offer: Ease" in run.notes[0]


def test_a_recommendation_queued_at_two_kilograms_keeps_its_size(ana, blends):
    page = ana.send(f"{BENCH}recommendation", "size", {"batch_g": "2 kg"})
    assert "Total 2000.00" in page.text
    ana.send(page, "take-1")
    varied = ana.open(link_to(page, "what-if?"))
    assert varied.forms["what-if"].values["batch_g"] == "2 kg"
    run = blends.state().experiments[13]
    assert (run.batch_g, run.inputs) == (2000, pytest.approx(blends.recommend()[0].inputs))
    assert "Run 13 2000 g" in ana.open(BENCH).text


def test_a_size_that_is_refused_keeps_the_formulation(ana, blends):
    page = ana.open(f"{BENCH}recommendation")
    refused = ana.send(page, "take-1", {"batch_g": "lots"})
    assert refused.invalid == ["batch_g"]
    ana.send(refused, "take-1", {"batch_g": "300"})
    run = blends.state().experiments[13]
    assert (run.batch_g, run.inputs) == (300, pytest.approx(blends.recommend()[0].inputs))


def test_a_material_is_swapped_from_a_list_at_the_same_index(ana, adhesive):
    inputs = adhesive.state().experiments[1].inputs | {"IPDA": 1, "D-230": 0}
    adhesive.add(inputs, {"shear": 20, "tg": 120})
    page = ana.open(link_to(ana.open("/c/epoxy_adhesive/"), "swap"))
    assert "Nothing is swapped" in ana.send(page, "swap").text
    assert "D-230 in place of IPDA" in ana.send(page, "swap", {"swap.IPDA": "D-230"}).text
    new = adhesive.state().experiments[4].inputs
    assert (new["D-230"], new["hardener_index"]) == (1, pytest.approx(inputs["hardener_index"]))


def test_a_material_that_has_gone_leads_to_its_substitute(ana):
    lab = filled(text := FILLED.replace("k: 1.3..", "k: 1.0.."))
    lab.path.write_text(text.replace("{price: 1}", "{price: 1, available: false}"), "utf-8")
    page = ana.open(BENCH)
    assert "go to Swap a material , and choose chalk in place of filler" in page.text
    ana.send(link_to(page, "swap"), "swap")
    assert lab.state().experiments[13].inputs["solids"] == "chalk"


def test_the_handover_queues_the_run_that_confirms_a_wrong_ratio(ana, adhesive):
    adhesive.record(1, {"shear": 20, "tg": 120})
    ana.send("/c/epoxy_adhesive/runs/1/handover", "off-1")
    first, off = (adhesive.state().experiments[id].inputs["hardener_index"] for id in (1, 3))
    assert off == pytest.approx(0.9 * first, rel=0.01)
    assert "Queue B 10% short" not in ana.open("/c/epoxy_adhesive/runs/1/handover").text


def test_the_status_is_kept_until_the_ledger_or_the_file_changes(blends):
    shared = SharedCampaign(blends.path)
    first = shared.status_of(shared.state())
    assert shared.status_of(shared.state()) is first
    blends.path.write_text(blends.path.read_text("utf-8").replace("max", "min"), "utf-8")
    assert shared.status_of(shared.state()).best_run.id != first.best_run.id


def test_a_material_of_the_shelf_with_the_same_role_can_be_swapped_in(ana, adhesive):
    spare = "  MXDA: {ahew: 34}\n  ECN: {eew: 215}\n  TETA: {ahew: 24, available: false}\n"
    edit(adhesive, "\nmaterials:\n", f"\nmaterials:\n{spare}".replace("{", "{density: 1, "))
    inputs = adhesive.state().experiments[1].inputs | {"IPDA": 1, "D-230": 0}
    old = adhesive.add(inputs, {"shear": 20, "tg": 120})
    page = ana.open("/c/epoxy_adhesive/swap")
    assert (page.text.count("MXDA, from the shelf"), page.text.count("TETA")) == (1, 0)
    assert "MXDA in place of IPDA" in ana.send(page, "swap", {"swap.IPDA": "MXDA"}).text
    new = adhesive.state().experiments[4].weigh_g
    then = adhesive.state().recipe(adhesive.state().experiments[old.id]).grams
    ratios = new["MXDA"] / new["DGEBA"], then["IPDA"] / then["DGEBA"]
    assert ratios[0] / ratios[1] == pytest.approx(34 / 42.6, abs=0.003)


def test_the_first_screen_reissues_after_a_new_lot_and_the_history_words_it(ana, adhesive):
    edit(adhesive, "eew: 187,", "eew: 192, lot: B7,")
    page = ana.send(ana.open("/c/epoxy_adhesive/"), "reissue")
    assert "reissue" not in page.forms
    assert adhesive.state().recipe(adhesive.state().experiments[2]).lots == {"DGEBA": "B7"}
    assert "DGEBA EEW from 187 to 192" in ana.open("/c/epoxy_adhesive/history").text
