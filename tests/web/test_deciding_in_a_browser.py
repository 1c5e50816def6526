"""What only a browser shows of the first screen, what-if and the list. Results are simulated."""

import shutil

import pytest

from tests.web.test_browser import Chemist, browser, pytestmark  # noqa: F401
from tests.web.test_standing import filled

SHARE = "[name='input.solids_wt_percent']"


def settled(page):
    page.locator("#prediction:not([aria-busy])").wait_for()
    return page.input_value(SHARE), page.input_value("select"), page.inner_text("#prediction")


@pytest.mark.parametrize("has_cache", [True, False], ids=["page kept", "page drawn anew"])
def test_after_back_the_controls_and_the_prediction_agree(browser, link, has_cache):  # noqa: F811
    filled()
    own = has_cache and browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        ignore_default_args=["--disable-back-forward-cache"],
    )
    me = Chemist(own or browser, "desktop")
    page = me.page
    page.goto(link.replace("?", "c/lab/what-if?"))
    page.locator("#prediction").wait_for()
    first = settled(page)
    page.evaluate("window.isKept = true")
    page.locator("select").select_option("chalk")
    page.get_by_role("slider").press("Home")
    moved = settled(page)
    assert moved[:2] == ("60", "chalk")
    assert moved[2] != first[2]
    me.press("Runs")
    page.evaluate("history.back()")
    page.wait_for_url("**/what-if?*", wait_until="commit")
    page.locator("input[type=range]:visible").wait_for()
    assert (settled(page), page.get_by_role("slider").input_value()) == (moved, "60")
    assert bool(page.evaluate("window.isKept")) == has_cache
    (own or page).close()


def test_from_the_first_screen_to_an_offer_and_a_sized_run(browser, link):  # noqa: F811
    lab, me = filled(), Chemist(browser, "tablet")
    me.page.goto(link.replace("?", "c/lab/?"))
    me.page.locator(".step").wait_for()
    me.looks_at("standing")
    me.press("What could give?")
    me.looks_at("negotiation")
    me.press("Recommendation")
    me.fill("Batch size (g)", "2 kg")
    me.fill("Your name", "Ana")
    me.press("Queue this run")
    assert lab.state().experiments[13].batch_g == 2000
    me.page.close()
