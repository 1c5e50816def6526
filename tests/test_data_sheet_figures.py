"""Figures in the wrong unit are asked about; what predictions rest on, and what results dispute."""

import json
import math

import numpy as np
import pytest

from campaign.plugin import CampaignError
from tests.lab import edit, example, write, write_csv

EPOXY = """
materials:
  resin: {eew: 187, viscosity: 12500}
  thinner: {eew: 130, viscosity: 15}
  amine: {ahew: 60, viscosity: 9.5, tg: 90, modulus: 2.8, conductivity: 0.2}
  silica: {shape: fumed, particle_um: 0.012, cte: 0.5, modulus: 73}
space:
  kind: formulation
  parts:
    A: {of: {resin: {}, thinner: {max: 0.2}}}
    B: {of: [amine], index: 1}
    C: {of: [silica], phr: 1}
outcomes: {gloss: {}}
goal: {gloss: max}
"""


@pytest.mark.parametrize(
    ("key", "right", "slip", "likely", "usual"),
    [
        ("viscosity", "12500", "12.5", "Pa·s", "mPa·s"),
        ("viscosity", "12500", "11-14", "Pa·s", "cP"),
        ("viscosity", "9.5", "9.5e-3", "Pa·s", "mPa·s"),
        ("tg", "90", "363", "K", "°C"),
        ("modulus", "2.8", "2800", "MPa", "GPa"),
        ("modulus", "73", "73000", "MPa", "GPa"),
        ("conductivity", "0.2", "200", "mW/(m·K)", "W/mK"),
        ("cte", "0.5", "5e-7", "1/K", "ppm/K"),
        ("particle_um", "0.012", "12", "nm", "µm"),
    ],
)
def test_a_figure_that_cannot_be_right_needs_its_unit(key, right, slip, likely, usual):
    def written(figure):
        return write(EPOXY.replace(f"{key}: {right}", f"{key}: {figure}"))

    with pytest.raises(CampaignError, match=f"The {key} of") as refusal:
        written(slip)
    assert likely in refusal.value.hint and "line" in str(refusal.value.place)
    for unit in (likely, usual):
        assert written(f"{slip} {unit}").state()


def test_an_edit_and_a_spreadsheet_are_asked_about_too():
    lab = write(EPOXY)
    lab.next()
    edit(lab, "tg: 90", "tg: 363")
    with pytest.raises(CampaignError, match="The tg of amine"):
        lab.next()
    rows = [["DGEBA", 187, 12.5], ["DGEBF", 168, 3500]]
    write_csv("shelf.csv", ["name", "eew", "viscosity (mPa·s)"], rows)
    text = "materials: shelf.csv\nspace: {kind: formulation, parts: {A: {of: [DGEBF, DGEBA]}}}\n"
    with pytest.raises(CampaignError, match="The viscosity of DGEBA") as refusal:
        write(text + "outcomes: [y]\ngoal: {y: max}", "other")
    assert "row 2" in str(refusal.value.place) or "line 2" in str(refusal.value.place)


def test_the_first_sheet_says_what_its_predictions_rest_on(cli):
    example("potting_compound")
    text = " ".join(cli("next").out.split())
    assert "Tg on Fox's rule, held back by the cure" in text
    assert "your belief that it rises with rubber" in text and "no results" in text
    rests_on = json.loads(cli("report", "--json").out)["rests_on"]["tg"]
    assert rests_on["data_sheets"] == {"tg": ["D-230", "IPDA"]} and rests_on["results"] == 0
    assert "BDDGE" in rests_on["missing"]["tg"]


def simulated(thinner_mpa_s, slope):
    lab = write("""
materials: {a: {viscosity: 9000}, b: {viscosity: 800}, c: {viscosity: 15}, d: {viscosity: 100}}
space: {kind: formulation, parts: {blend: {of: [a, b, c, d]}}}
outcomes: {viscosity: {unit: mPa·s}, gloss: {rises_with: [b]}}
goal: {gloss: max}
""")
    rng, rows = np.random.default_rng(0), []
    for shares in rng.dirichlet(np.ones(4), 14).round(4):
        viscosity = math.exp(shares @ np.log([9000, 800, thinner_mpa_s, 100]) + rng.normal(0, 0.03))
        rows.append([*shares, viscosity, 50 + slope * shares[1] + rng.normal(0, 0.5)])
    lab.import_table(write_csv("old.csv", [*"abcd", "viscosity", "gloss"], rows))
    return lab


def test_the_report_names_a_wrong_data_sheet_and_an_overturned_direction(cli):
    simulated(thinner_mpa_s=150, slope=-20)
    report = json.loads(cli("report", "--json").out)
    (sheet,), (direction,) = report["disagreements"].values()
    assert (sheet["subject"], sheet["stated"]) == ("c", pytest.approx(15))
    assert 70 < sheet["found"] < 300 and sheet["low"] < sheet["found"] < sheet["high"]
    assert (direction["kind"], direction["subject"]) == ("direction", "b")
    assert sum("overturn" in each or "data sheet" in each for each in report["verdict"]) == 2


def test_right_data_sheets_and_a_true_direction_are_not_disputed(cli):
    lab = simulated(thinner_mpa_s=15, slope=20)
    assert not any(json.loads(cli("report", "--json").out)["disagreements"].values())
    rests_on = lab.predict({"a": 0.5, "c": 0.5}).predicted["viscosity"]["rests_on"]
    assert rests_on["data_sheets"] == {"viscosity": ["a", "c"]} and rests_on["results"] == 14


def test_what_was_learnt_of_a_material_carries_over_to_one_that_is_like_it():
    def predicted(twin):
        lab = write(
            f"materials: {{a: {{viscosity: 9000}}, b: {{viscosity: 15}}, c: {twin}}}\n"
            "space: {kind: formulation, parts: {blend: {of: [a, b, c]}}}\n"
            "outcomes: {viscosity: {unit: mPa·s}}\ngoal: {viscosity: min}",
            name="twin" if "like" in twin else "stranger",
        )
        # b is four times as thick as its data sheet says.
        rows = [[1 - b, b, 0, 9000 ** (1 - b) * 60**b] for b in np.linspace(0, 1, 8).round(3)]
        lab.import_table(write_csv("old.csv", [*"abc", "viscosity"], rows))
        return lab.predict({"c": 1}).predicted["viscosity"]["mean"]

    assert 35 < predicted("{like: b}") > 1.4 * predicted("{viscosity: 15}")
