"""The main jobs in Chromium, from an empty folder to a recommendation. Results are simulated.

With CAMPAIGN_SCREENSHOTS=FOLDER, a picture of each page is saved there.
"""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from campaign import Campaign
from tests.lab import write_csv
from tests.web.old_sheets import adhesives
from tests.web.test_instruments import SWEEP
from tests.web.visitor import PNG

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
SCREENS = {
    "desktop": {"viewport": {"width": 1366, "height": 850}},
    "tablet": {"viewport": {"width": 820, "height": 1180}, "has_touch": True},
}
TABS = ["Runs", "Report", "What if", "Recommendation", "Data", "History", "Setup", "Bench"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


class Chemist:
    def __init__(self, browser, screen, **options):
        self.page, self.screen = browser.new_page(**SCREENS[screen], **options), screen
        self.page.set_default_timeout(120_000)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda m: "Security Policy" in m.text and self.faults.append(m))

    def press(self, name):
        """A button or a link, and then any work that it starts."""
        named = {"name": name, "exact": True}
        control = self.page.get_by_role("button", **named).or_(
            self.page.get_by_role("link", **named)
        )
        with self.page.expect_navigation():
            control.first.click()
        self.page.locator("main:not(:has(progress)) + footer").wait_for()
        self.page.wait_for_load_state()

    def fill(self, label, value):
        self.page.get_by_label(label, exact=True).first.fill(str(value))

    def choose(self, label, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.get_by_label(label).set_input_files(file)

    def reads(self, words):
        return words in " ".join(self.page.inner_text("main").split())

    def looks_at(self, name):
        """No serious finding by axe, no script error, and nothing off the side of the screen."""
        from axe_playwright_python.sync_playwright import Axe

        if folder := os.environ.get("CAMPAIGN_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.screen}-{name}.png"), full_page=True)
        found = Axe().run(self.page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], name
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        assert self.faults == []


def old_results():
    rng, rows = np.random.default_rng(0), []
    for _ in range(10):
        novolac, ipda, rubber = rng.uniform(0, 0.4), rng.uniform(0, 1), rng.uniform(5, 20)
        cure, index = rng.choice([80, 100, 120]), rng.uniform(0.9, 1.1)
        shear = 16 + 0.5 * rubber - 3 * ipda + rng.normal(0, 0.3)
        tg = 45 + 35 * ipda + 30 * novolac + 0.3 * cure - 0.4 * rubber + rng.normal(0, 1)
        mixed = [1 - novolac, novolac, 0, rubber, ipda, 1 - ipda, index]
        rows.append([*np.round(mixed, 3), "DMP-30", 2, cure, round(shear, 1), round(tg, 1)])
    header = "DGEBA novolac diluent toughener_phr IPDA D-230 hardener_index accelerator"
    header += " accelerator_phr cure_c shear tg"
    return Path(write_csv("old.csv", header.split(), rows)).read_bytes()


@pytest.mark.parametrize("screen", SCREENS)
def test_from_an_empty_folder_to_a_recommendation(browser, link, screen):
    me = Chemist(browser, screen)
    page = me.page
    page.goto(link.partition("?")[0])
    me.looks_at("locked")
    me.fill("The link, or its token", link)
    me.press("Open")
    me.looks_at("home-empty")
    me.press("Start a campaign")
    me.looks_at("new")
    me.fill("Your name", "Ana")
    me.press("Use this example")
    for tab in TABS:
        me.press(tab)
        me.looks_at(f"{tab}-first")
    lab = Campaign.open("epoxy_adhesive")

    me.fill("How many", 3)
    me.press("Suggest runs")
    me.press("Print sheets and labels")
    me.looks_at("sheets")
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 3
    me.press("Campaigns")
    me.looks_at("home")
    me.press("Run 1")
    me.fill("silica", "10.4")
    page.get_by_text("As weighed: 50.40 g").wait_for()
    me.fill("Shear, specimen 1", "21.4")
    me.fill("Tg, specimen 1", "960")
    me.press("Save")
    assert page.evaluate("document.activeElement.name") == "result0.tg"
    me.looks_at("run-refused")
    me.fill("Tg, specimen 1", "")
    me.choose("Photo or file", "cup.png", PNG)
    me.press("Save")
    me.choose("Exports", *SWEEP[0])
    me.press("See the picked point")
    me.looks_at("instrument")
    me.press("Accept and record")
    me.looks_at("run")
    run = lab.state().experiments[1]
    assert run.values == {"shear": 21.4, "tg": pytest.approx(120.3, abs=0.1)}
    assert (run.weighed_g["silica"], len(run.attachments)) == (10.4, 2)

    me.press("Data")
    me.choose("Spreadsheet", "old.csv", old_results())
    me.press("Preview")
    me.looks_at("import")
    me.press("Import")
    me.press("Tg (°C)")
    me.looks_at("runs")
    for id in (1, 4, 5):
        page.get_by_label(f"Tick run {id}", exact=True).check()
    me.press("Compare the ticked")
    me.looks_at("compare")
    for tab in ("Bench", "History", "Report"):
        me.press(tab)
        me.looks_at(tab)
    assert page.locator("figure img").count() >= 2

    me.press("What if")
    before = page.inner_text("#prediction")
    page.get_by_label("novolac, slider").press("End")
    page.locator("#prediction:not([aria-busy])").wait_for()
    shares = [page.input_value(f"[name='input.{n}']") for n in ("DGEBA", "novolac", "diluent")]
    assert shares == ["50", "50", "0"]
    assert before != page.inner_text("#prediction")
    assert me.reads("95% interval")
    me.looks_at("what-if")
    me.press("Make this one…")
    assert page.input_value("[name='input.novolac']") == "50"
    me.looks_at("idea")

    me.press("Recommendation")
    me.fill("Batch size (g)", 500)
    me.press("Resize")
    assert me.reads("Total 500.00")
    me.looks_at("recommendation")
    me.press("Queue this run")
    assert me.reads("Run 14 is waiting")
    assert {revision.by for revision in lab.log()} == {"Ana"}
    page.close()


@pytest.mark.parametrize("screen", SCREENS)
def test_from_a_spreadsheet_through_the_setup_and_an_analysis(browser, link, screen):
    me = Chemist(browser, screen)
    me.page.goto(link)
    me.press("Start a campaign")
    me.choose("Spreadsheet", "old.csv", adhesives())
    me.press("Read its columns")
    me.looks_at("columns")
    me.press("Continue")
    me.looks_at("weights")
    me.press("Go on without them")
    me.page.locator("[name='outcomes.1.way']").select_option("max")
    me.press("Continue")
    me.press("Continue")
    me.fill("Campaign name", "glue")
    me.fill("Your name", "Ben")
    me.looks_at("old-runs")
    me.press("Create the campaign")
    me.press("Data")
    me.choose("Spreadsheet", "old.csv", adhesives())
    me.press("Preview")
    me.page.get_by_text("Columns").click()
    me.looks_at("import")
    me.press("Setup")
    me.fill("Lot", "A1182")
    me.press("Save")
    for title in ("Today's product", "Specification", "What may vary", "Plan"):
        me.press(title)
        me.looks_at(f"setup-{title}")
    assert Campaign.open("glue").state().settings.space.materials["Epikote 828"].lot == "A1182"
    me.press("Analyses")
    me.looks_at("analyses")
    me.press("Tg from a DMA sweep With the moduli and the crosslink density.")
    me.choose("DMA exports", *SWEEP[0])
    me.press("Analyse")
    assert me.reads("120.3")
    me.looks_at("analysis")
    for path in ("c/glue/compare", "c/glue/sheets", "c/glue/runs/99", "name", "new/form"):
        me.page.goto(link.replace("?", f"{path}?"))
        me.looks_at(path.replace("/", "-"))
    me.page.close()


def test_a_result_is_recorded_by_keyboard_with_no_scripts(browser, link, adhesive):
    page = Chemist(browser, "desktop", java_script_enabled=False).page
    page.goto(re.sub(r"/\?", "/c/epoxy_adhesive/runs/1?", link))
    page.get_by_label("Your name").first.fill("Ana")
    page.get_by_label("Shear, specimen 1").focus()
    for keys in ("21.4", "21.8"):
        page.keyboard.type(keys)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_text("Run 1 is saved").wait_for()
    assert adhesive.state().experiments[1].results["shear"].specimens == [21.4, 21.8]
    page.close()
