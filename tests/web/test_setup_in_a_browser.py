"""A two-part filled product, set up from an empty folder in Chromium."""

import os

from campaign import Campaign
from tests.web.test_browser import Chemist, browser, pytestmark  # noqa: F401

SHEETS = [
    ("DGEBA", "eew", "185-192", "1.16", "11-14 Pa·s", "4"),
    ("BDDGE", "eew", "130", "1.07", "15", "7"),
    ("D-230", "ahew", "60", "0.95", "9", "7"),
    ("IPDA", "ahew", "42.6", "0.92", "18", "8"),
    ("alumina", "", "", "3.9", "", "3.5"),
]


def enter(row, **typed):
    for label, value in typed.items():
        field = row.get_by_label(label.replace("_", " ")).first
        is_list = field.evaluate("field => field.tagName") == "SELECT"
        field.select_option(value) if is_list else field.fill(value)


def test_rows_come_by_themselves_and_each_step_is_accessible(browser, link):  # noqa: F811
    me = Chemist(browser, os.environ.get("CAMPAIGN_SCREEN", "tablet"))

    def row(listing, position):
        return me.page.locator(f".{listing} .entry").nth(position)

    me.page.goto(link)
    me.press("Start a campaign")
    me.press("Set it up step by step")
    labels = ("Material", "Reacts by", "Its value", "Density", "Viscosity", "Price")
    for position, sheet in enumerate(SHEETS):
        enter(row("materials", position), **dict(zip(labels, sheet, strict=True)))
    row("materials", 4).get_by_text("More").click()
    enter(row("materials", 4), Particle_size="40", Particle_shape="sphere", Conductivity="30")
    assert "IPDA" in row("materials", 4).get_by_label("It is like").inner_text()
    me.looks_at("step-materials")
    me.press("Continue")

    for position, amount in ((0, "90"), (1, "10"), (2, "33"), (4, "200")):
        enter(row("recipe", position), Amount=amount)
    enter(row("cure", 0), Temperature="80", Time="2")
    enter(row("results", 0), Property="viscosity", Unit="mPa·s", Result="9800")
    enter(row("results", 1), Property="tg", Unit="°C", Result="72; 74")
    enter(row("results", 2), Property="thermal shock", Result="fail")
    me.looks_at("step-product")
    me.press("Continue")

    enter(row("outcomes", 0), At_most="12000")
    enter(row("outcomes", 1), At_least="85")
    enter(row("outcomes", 2), At_least="pass")
    me.page.get_by_text("Add a property").click()
    enter(row("outcomes", 3), Property="conductivity", Unit="W/(m·K)", At_least="1")
    enter(row("goal", 0), Quantity="cost_per_l", At_most="11")
    row("outcomes", 2).get_by_text("More").click()
    me.looks_at("step-specification")
    me.press("Continue")

    enter(row("parts", 1), Side="both", Dosed_by="vol_percent")
    enter(row("mix_ratio", 0), Mix_ratio="volume", Side_A_to_side_B="4:1; 2:1")
    me.looks_at("step-ranges")
    me.press("Continue")
    me.fill("Campaign name", "Potting")
    me.fill("Your name", "Ana")
    me.looks_at("step-confirm")
    me.press("Create the campaign")

    state = Campaign.open("Potting").state()
    assert state.experiments[1].values == {"viscosity": 9800, "tg": 73, "thermal shock": "fail"}
    assert (len(state.settings.goal), state.settings.space.mix_ratio.listed) == (5, (4, 2))
    me.press("Setup")
    me.press("Rename, copy, archive")
    me.looks_at("keeping")
    me.page.close()
