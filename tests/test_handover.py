import json
import shlex
from datetime import date
from pathlib import Path
from statistics import NormalDist, mean, stdev

import pytest
from pytest import approx

from campaign import Campaign, CampaignError

CASTING = """
materials:
  DGEBA:   {eew: 187, density: 1.16, price: 3.8, lot: R-31}
  D-230:   {ahew: 60, density: 0.95, price: 6.5, tg: 90}
  alumina: {density: 3.9, price: 3.6, particle_um: 40}
space:
  kind: formulation
  mix_ratio: {volume: 4}
  parts:
    resin:    {of: [DGEBA]}
    hardener: {of: [D-230], index: 0.8..1.2}
    filler:   {of: [alumina], phr: 250..350, side: both}
bench: {batch_g: 200}
outcomes:
  shear: {unit: MPa, method: ISO 4587, scale: linear}
  flow:  {unit: mPa·s, of: B, property: viscosity, prior: none}
goal: {shear: 19.5.., cost_per_l: ..9}
"""
USUAL = {"hardener_index": 1, "filler_phr": 300}
AMINE_G = 100 * 60 / 187
VOLUME_ML = 100 / 1.16 + AMINE_G / 0.95 + 300 / 3.9
FILLER_IN_B_G = (VOLUME_ML / 5 - AMINE_G / 0.95) * 3.9


def write(text=CASTING):
    Path("lab.yaml").write_text(text, encoding="utf-8")
    return Campaign.open("lab", warn=lambda text: None)


def test_cards_at_any_size_leave_the_ledger_alone(cli):
    (lab := write()).add(USUAL, label="<b>C-4")
    before, scale = lab.ledger_path.read_bytes(), 25_000 / (400 + AMINE_G)
    found = json.loads(cli("handover", "1", "--batch-g", "25000", "--json", "--html", "a.html").out)
    assert found["sides"] == {
        "A": approx({"DGEBA": 100 * scale, "alumina": (300 - FILLER_IN_B_G) * scale}, abs=0.03),
        "B": approx({"D-230": AMINE_G * scale, "alumina": FILLER_IN_B_G * scale}, abs=0.03),
    }
    assert found["properties"]["measured"] == found["properties"]["predicted"] == {}
    assert found["properties"]["computed"]["density"] == approx((400 + AMINE_G) / VOLUME_ML)
    assert [mix["chance"] for mix in found["off_ratio"]] == [None] * 4
    page = Path("a.html").read_text(encoding="utf-8")
    assert page.count("lab, run 1 (&lt;b&gt;C-4)</h2>") == page.count(str(date.today())) == 4
    assert "R-31" in page
    assert "too few results to predict: shear and flow" in page
    assert lab.ledger_path.read_bytes() == before


def test_only_batches_of_the_formulation_are_pooled():
    (lab := write()).add(USUAL, {"shear": [20, 21]})
    lab.next(2, repeat=1)
    lab.record(2, {"shear": [18, 19, 20]}, weighed={"D-230": 14.95})
    lab.record(3, {"shear": 12}, weighed={"D-230": 13})
    lab.add(USUAL | {"filler_phr": 306}, {"shear": 17, "flow": 900})
    lab.add(USUAL | {"filler_phr": 260}, {"flow": 700})
    lab.add(USUAL, {"shear": 25}, source="supplier")
    lab.add(USUAL, failed="foamed")
    found, specimens = lab.handover(1), [20, 21, 18, 19, 20]
    shear = found.properties.measured["shear"]
    assert (shear.mean, shear.sd) == approx((mean(specimens), stdev(specimens)))
    assert (shear.count, shear.runs, shear.method) == (5, [1, 2], "iso_4587")
    assert shear.runs_within_limit == 1
    assert (list(found.properties.measured), list(found.properties.predicted)) == (
        ["shear"],
        ["flow"],
    )
    assert "Run 7 of this formulation failed: foamed." in found.notes
    slipped = lab.handover(3)
    assert slipped.sides["B"]["D-230"] == approx(13, abs=0.15)
    assert slipped.properties.measured["shear"].mean == 12


def test_limits_and_unstated_counts_are_not_made_into_numbers():
    (lab := write()).add(USUAL, {"shear": "20 ± 1", "flow": ">900"})
    lab.add(USUAL, {"shear": "unmeasurable", "flow": 700})
    shear, flow = lab.handover(2).properties.measured.values()
    assert (shear.mean, shear.sd, shear.count) == (20, 1, None)
    assert list(shear.apart) == [2]
    assert (flow.mean, flow.sd, flow.count) == (">800", None, 2)


def test_off_ratio_follows_the_arithmetic_and_the_results(cli):
    lab = write()
    for i, index in enumerate([0.8, 0.84, 0.88, 0.93, 0.97, 1.03, 1.08, 1.13, 1.2]):
        values = {"shear": 20 * index + 0.05 * (-1) ** i, "flow": 800 / index}
        lab.add({"hardener_index": index, "filler_phr": 280 + 13 * (i % 4)}, values)
    lab.add(USUAL, {"shear": 20})
    found = json.loads(cli("handover", "10", "--json").out)
    assert [mix["error"] for mix in found["off_ratio"]] == [-0.1, -0.05, 0.05, 0.1]
    for mix in found["off_ratio"]:
        error, shear = mix["error"], mix["predicted"]["shear"]
        filler_g = 300 + error * FILLER_IN_B_G
        assert mix["inputs"] == approx({"hardener_index": 1 + error, "filler_phr": filler_g})
        assert mix["b_per_100_a"]["volume"] == approx(25 * (1 + error))
        assert shear["mean"] == approx(20 * (1 + error), abs=0.3)
        spread = NormalDist(shear["mean"], (shear["high"] - shear["low"]) / 3.92)
        assert mix["chance"] == approx(1 - spread.cdf(19.5), abs=0.02)
        assert mix["predicted"]["flow"] == found["on_ratio"]["predicted"]["flow"]
    cli(*shlex.split(found["off_ratio"][1]["command"])[1:], "--shear", "19.1")
    again = lab.handover(10)
    assert [mix.runs for mix in again.off_ratio] == [[], [11], [], []]
    assert again.off_ratio[1].measured["shear"].mean == 19.1
    assert again.properties.measured["shear"].runs == [10]


def test_a_held_index_is_predicted_by_a_law_alone(cli):
    text = CASTING.replace("0.8..1.2", "1").replace("outcomes:", "outcomes:\n  tg: {unit: °C}")
    lab = write(text)
    for phr in (250, 275, 300, 350):
        lab.add({"filler_phr": phr}, {"shear": phr / 15, "tg": 88 + phr / 200})
    found = json.loads(cli("handover", "3", "--json").out)
    short = found["off_ratio"][0]
    assert (list(short["predicted"]), short["extrapolated"]) == (["tg"], ["tg"])
    assert short["chance"] is None
    assert short["predicted"]["tg"]["mean"] < found["on_ratio"]["predicted"]["tg"]["mean"]
    added = json.loads(cli(*shlex.split(short["command"])[1:], "--json").out)
    assert added["experiments"][0]["index"] == approx(0.9, abs=0.002)
    assert lab.handover(3).off_ratio[0].runs == [5]


def test_a_new_lot_is_named_and_the_old_one_kept():
    (lab := write()).add(USUAL, {"shear": 20})
    lab = write(CASTING.replace("eew: 187", "eew: 195").replace("R-31", "R-32"))
    found = lab.handover(1)
    assert found.lots == {"DGEBA": "R-31"}
    assert found.sides["B"]["D-230"] / found.sides["A"]["DGEBA"] == approx(60 / 187, abs=1e-3)
    assert "DGEBA has changed" in found.notes[0]


def test_a_mixture_has_one_card_and_no_ratio(cli):
    cli("init", "blend", "--from", "amino_acids")
    sheet = json.loads(cli("next", "blend", "--json").out)["experiments"][0]
    found = json.loads(cli("handover", "1", "-c", "blend", "--json").out)
    assert (found["sides"], found["off_ratio"]) == (sheet["sides"], [])
    assert "no side B" in cli("handover", "1", "-c", "blend").text


def test_what_cannot_be_handed_over():
    (lab := write()).add(USUAL)
    with pytest.raises(CampaignError, match="cannot be weighed"):
        lab.handover(1, batch_g=0)
    lab.discard(1)
    with pytest.raises(CampaignError, match="is discarded"):
        lab.handover(1)
