"""A campaign that starts from an old spreadsheet."""

import shutil
from pathlib import Path

import pytest
from pytest import approx

from campaign import Campaign
from campaign.cache import Cache
from campaign.composition import Recipe
from campaign.web.services.uploads import Uploads
from tests.web.old_sheets import AHEW, EEW, adhesives, recipes, shear_specimens, true_index
from tests.web.setting_up import both, row, save
from tests.web.test_data_page import workbook

WEIGHTS = {f"weight.{i}": each for i, each in enumerate([*EEW.values(), *AHEW.values()])}
WITHOUT = {"do": "without"}
INDICES = list(map(true_index, recipes().values()))


def upload(visitor, content):
    content = content.encode() if isinstance(content, str) else content
    return visitor.send("/new", "sheet", {"table": [("old trials.csv", content)]})


def reviewed(visitor, specification, goal=None):
    return save(visitor, specification, row("outcomes", goal or 0, way="max"), "go plan")


def created(visitor, page, weights=WITHOUT):
    """Go on from the columns to the campaign."""
    page = visitor.send(page, "weights", weights) if "weights" in page.forms else page
    assert "old trials is ready" in save(visitor, reviewed(visitor, page), do="create").text
    return Campaign.open("old trials")


def phr(lab, run):
    state = lab.state()
    recipe = Recipe.of(state.settings.space, state.inputs(run))
    return {name: recipe.phr(grams) for name, grams in recipe.grams.items() if grams}


@pytest.mark.parametrize(("unit", "in_columns"), [("", False), ("g", True), ("%", False)])
def test_the_ranges_and_the_runs_are_the_sheets(ana, unit, in_columns):
    lab = created(ana, ana.send(upload(ana, adhesives(unit, in_columns)), "roles"), WEIGHTS)
    state, sheet = lab.state(), recipes()
    space = state.settings.space
    resin, rubber, hardener = space.parts
    assert list(space.materials) == [*EEW, "CSR", *AHEW]
    assert list(state.settings.outcomes) == ["Viscosity", "Tg", "Lap shear"]
    for name in EEW:
        own = [each[name] / 100 for each in sheet.values()]
        assert resin.share_ranges[name] == approx((min(own), max(own)), abs=0.0011)
    shares = [each["IPDA"] / sum(map(each.get, AHEW)) for each in sheet.values()]
    assert hardener.share_ranges["IPDA"] == approx((min(shares), max(shares)), abs=0.0011)
    assert hardener.span == approx((min(INDICES), max(INDICES)), abs=0.01)
    assert (rubber.optional, space.variables["Cure"].span) == (True, (80, 120))
    assert [run.label for run in state.live] == list(sheet)
    for run, masses in zip(state.live, sheet.values(), strict=True):
        assert phr(lab, run) == approx({name: g for name, g in masses.items() if g}, abs=0.01)
        assert run.results["Lap shear"].specimens == shear_specimens(masses)
    assert (state.live[0].made_on, state.live[0].notes) == ("2024-03-10", ["cloudy"])
    assert lab.status().best_outside == {}
    for kind in ("csv", "xlsx"):
        lab.export(f"out.{kind}")
        assert lab.import_table(f"out.{kind}").known == 15


def test_a_later_table_may_have_a_further_specimen(ana):
    header = "Sample,Resin,Hardener,Shear 1,Shear 2"
    lab = created(ana, ana.send(upload(ana, f"{header}\nA,100,20,9,10\nB,100,24,11,12"), "roles"))
    Path("later.csv").write_text(f"{header},Shear 3\nC,100,22,13,14,15")
    lab.import_table("later.csv")
    assert lab.state().live[2].results["Shear"].specimens == [13, 14, 15]


def test_without_weights_no_suggestion_strays_and_the_index_can_come_later(ana):
    lab = created(ana, ana.send(upload(ana, adhesives()), "roles"))
    for run in lab.next(20, strategy="random"):
        assert min(INDICES) - 0.03 < true_index(run.weigh_g) < max(INDICES) + 0.03
    groups = {"eew": EEW, "ahew": AHEW}
    figures = (row("materials", n, group=g, weight=w) for g in groups for n, w in groups[g].items())
    save(ana, "/c/old%20trials/setup/materials", both(*figures))
    save(ana, "/c/old%20trials/setup/ranges", row("parts", "hardener", measure="index"))
    state = lab.state()
    assert [state.inputs(run)["hardener_index"] for run in state.live[:15]] == approx(INDICES)


def test_nothing_is_made_before_the_goal_is_given_and_the_rows_are_seen(ana):
    specification = ana.send(ana.send(upload(ana, adhesives()), "roles"), "weights", WEIGHTS)
    assert save(ana, specification, do="next").status == 422
    materials = save(ana, specification, row("outcomes", "Tg", name="glass"), "go materials")
    specification = save(ana, materials, row("materials", "IPDA", name="amine"), "next")
    review = reviewed(ana, specification, "glass")
    assert "17 AD-15 new 69 22 9" in review.text
    assert "Ignored: Total, Stoichiometry, Operator." in review.text
    assert not [*Path().rglob("*.yaml"), *Path().rglob("*.ledger.json")]
    save(ana, review, do="create")
    lab = Campaign.open("old trials")
    first = lab.state().live[0]
    assert phr(lab, first)["amine"] == approx(recipes()["AD-01"]["IPDA"])
    assert (list(lab.state().settings.goal), "glass" in first.values) == (["glass"], True)
    again = ana.send("/c/old%20trials/data", "upload", {"table": [("a.csv", adhesives())]})
    assert "known 15" in again.text


def test_a_missing_or_unlikely_weight_is_asked_about(ana):
    page = ana.send(upload(ana, adhesives()), "roles")
    assert ana.send(page, "weights", WEIGHTS | {"weight.1": ""}).invalid == ["weight.1"]
    assert ana.send(page, "weights", WEIGHTS | {"weight.2": "lots"}).invalid == ["weight.2"]
    doubted = ana.send(page, "weights", WEIGHTS | {"weight.3": 170.3, "weight.4": 230})
    assert "Most recipes are near 1" in doubted.text
    assert "setup" in ana.press(doubted, "use them as they are").forms


def test_what_cannot_be_told_is_asked_and_each_question_is_settled_on_the_page(ana):
    page = upload(
        ana,
        "Mix,Date,XB 3585,XB 3458,Omya 5,Tg\nA,03/04/24,100,19,0,110\nB,05/04/24,100,18,20,104\n"
        "C,06/04/24,100,20,40,did not cure\n",
    )
    assert ana.send(page, "roles").invalid == ["role.3"]
    page = ana.send(page, "roles", {"role.3": "hardener", "role.4": "additive"})
    lab = created(ana, ana.press(ana.press(page, "did not cure"), "day, month, year"))
    _, second, third = lab.state().live
    assert phr(lab, second) == approx({"XB 3585": 100, "XB 3458": 18, "Omya 5": 20})
    assert (second.made_on, third.status) == ("2024-04-05", "failed")


def test_equivalent_weights_in_the_sheet_are_filled_in(ana):
    sheet = (
        "Material;Unit;EEW;V1;V2\nDER 331;g;187;50;45\nHeloxy 48;g;145;0;5\nAncamine;g;60;16;16,5\n"
    )
    page = ana.send(upload(ana, sheet + "Tg;°C;;150;141\nShock;;;pass;Fail\n"), "roles")
    state = created(ana, page, {}).state()
    assert state.inputs(state.live[0])["hardener_index"] == approx((16 / 60) / (50 / 187))
    assert list(state.settings.outcomes["Shock"].levels) == ["Fail", "pass"]


FOAMS = "Foam,Polyol,Water,DABCO,pMDI,Index,Cream time (s)\nF-1,100,2,0.5,135,110,20\n"
OTHERS = {
    "shares": ("id,x,y,z,haze\n1,0.5,0.3,0.2,4\n2,0.1,0.1,0.8,9\n", {"x": 50, "y": 30, "z": 20}),
    "no base": (
        "rubber (phr),oven time (h),peel\n5,1,30\n10,2,44\n",
        {"base resin": 100, "rubber": 5},
    ),
    "names in cells": (
        "Resin,Hardener,phr,Humidity (%),Tg\nDGEBA,IPDA,23,45,150\nNovolac,DDS,35,,220\n",
        {"DGEBA": 100, "IPDA": 23},
    ),
    "specimens in rows": (
        "Sample,Resin (g),Hardener C (g),Specimen,Shear\nA,40,10,1,20\n,,,2,21\nB,40,12,1,25\n",
        {"Resin": 100, "Hardener C": 25},
    ),
    "long": (
        "Sample,Material,Amount (phr),Tg\nF1,DGEBA,100,150\nF1,IPDA,23,\nF2,DGEBA,100,90\n"
        "F2,D-230,32,\n",
        {"DGEBA": 100, "IPDA": 23},
    ),
    "stacked": (
        "Material,F1\nDGEBA,100\nIPDA,23\nTg,150\n\nMaterial,F2\nDGEBA,100\nD-230,32\nTg,88\n",
        {"DGEBA": 100, "IPDA": 23},
    ),
    "a subtotal": (
        "DGEBA,Hardener,IPDA,D-230,Tg\n100,27,11,16,120\n100,25,18,7,135\n",
        {"DGEBA": 100, "IPDA": 11, "D-230": 16},
    ),
    "phr beside grams": (
        "DGEBA (phr),IPDA (phr),DGEBA (g),IPDA (g),Tg\n100,23,40,9.2,150\n100,21,50,10.5,141\n",
        {"DGEBA": 100, "IPDA": 23},
    ),
    "foam": (
        FOAMS + "F-2,100,4,1,165,108,11\n",
        {"Polyol": 100, "Water": 2, "DABCO": 0.5, "pMDI": 135},
    ),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_other_layouts(ana, kind):
    text, first = OTHERS[kind]
    lab = created(ana, ana.send(upload(ana, text), "roles"))
    runs = lab.state().live
    assert (phr(lab, runs[0]), len(runs)) == (approx(first), 2)


def test_an_index_may_stand_for_the_hardeners_mass(ana):
    sheet = "Sample,Resin,Hardener,Stoichiometry,Tg\nA,DGEBA,IPDA,1.0,150\nB,DGEBA,DDS,0.9,190\n"
    page = ana.send(upload(ana, sheet), "roles")
    assert "do" not in page.forms["weights"].offered
    lab = created(ana, page, {"weight.0": 187, "weight.1": 42.6, "weight.2": 62})
    assert phr(lab, lab.state().live[1])["DDS"] == approx(0.9 * 100 * 62 / 187)


def test_a_workbook_with_a_cover_and_two_rows_of_headers(ana):
    groups = ["Trial", "Part A (g)", None, "Part B (g)", None, "Tg (°C)", None]
    names = [None, "DER 331", "Silica", "IPDA", "Silica", "DSC", "DMA"]
    rows = [["K1", 40, 2, 9, 1, 140, 151], ["K2", 40, 4, 9.4, 3, 143, 155]]
    content = workbook(cover=[["Project Kestrel"], ["Owner", "AK"]], trials=[groups, names, *rows])
    page = ana.send("/new", "sheet", {"table": [("old trials.xlsx", content)]})
    state = created(ana, ana.send(page, "roles")).state()
    assert (state.live[0].values, state.settings.unit("DMA")) == ({"DSC": 140, "DMA": 151}, "°C")
    assert [part.side for part in state.settings.space.parts] == ["A", "A", "B", "B"]
    assert sorted(state.live[0].weigh_g.values()) == [1, 2, 9, 40]


def test_settings_alone(ana):
    lab = created(
        ana, ana.send(upload(ana, "extender,speed,peel\nglycol,230,3\n1-butanol,400,5\n"), "roles")
    )
    assert lab.state().inputs(lab.state().live[1]) == {"extender": "1-butanol", "speed": 400}


@pytest.mark.parametrize(
    ("name", "asked", "count"),
    [
        ("acrylate_thermoset", {}, 67),
        ("acrylate_printability", {"role.7": "outcome"}, 115),
        ("epoxy_adhesive", {f"role.{i}": "setting" for i in (2, 3, 4)}, 51),
    ],
)
def test_public_sheets(ana, shared_data, name, asked, count):
    page = upload(ana, (shared_data / "campaigns" / f"{name}.csv").read_bytes())
    assert len(created(ana, ana.send(page, "roles", asked)).state().live) == count


def test_an_unfinished_setup_outlasts_the_upload_of_its_sheet(ana):
    sheet = "Sample,Resin,Hardener,Shear\nA,100,20,9\nB,100,24,11"
    of_others = set(Cache("setups").folder.rglob("*.csv"))
    specification = ana.send(ana.send(upload(ana, sheet), "roles"), "weights", WITHOUT)
    shutil.rmtree(Uploads().root)
    assert [run.label for run in created(ana, specification).state().live] == ["A", "B"]
    assert set(Cache("setups").folder.rglob("*.csv")) <= of_others
