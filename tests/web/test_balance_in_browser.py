"""What only a browser shows of a run's page: a balance's keystrokes, Back, leaving, and print."""

import shutil
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.lab import example
from tests.web.test_browser import SCREENS, Chemist
from tests.web.visitor import PNG

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
CAMPAIGN = "/c/potting_compound/"
MM = 72 / 25.4  # points


@pytest.fixture(scope="module")
def browsers():
    """Chromium without its back/forward cache, as Playwright starts it, and with."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield {
            has_cache: driver.chromium.launch(
                executable_path=shutil.which("chromium"),
                ignore_default_args=["--disable-back-forward-cache"] * has_cache,
            )
            for has_cache in (False, True)
        }


@pytest.fixture
def lab():
    lab = example("potting_compound")
    resin, hardener = {"DGEBA": 70, "BDDGE": 10, "tough": 20}, {"D-230": 20, "IPDA": 8}
    filler = {"alumina": 230, "ATH": 50}
    lab.add(resin | hardener | filler | {"cure_c": 80, "cure_h": 2}, by_mass=True)
    return lab


@pytest.fixture
def visit(browsers, link):
    """Opens a page of the campaign as Ana."""
    pages = []

    def visited(path, screen="desktop", has_cache=False):
        me = Chemist(browsers[has_cache], screen)
        me.page.context.add_cookies([{"name": "campaign-name", "value": "Ana", "url": link}])
        me.page.goto(link.replace("/?", f"{CAMPAIGN}{path}{'&' if '?' in path else '?'}"))
        pages.append(me.page)
        return me

    yield visited
    for page in pages:
        page.close()


def run(lab):
    return lab.state().experiments[1]


@pytest.mark.parametrize("screen", SCREENS)
def test_a_balance_types_a_two_part_run_with_a_slip(visit, lab, screen):
    me, planned = visit("runs/1", screen), lab.state().recipe(run(lab))
    page, sent = me.page, {}

    def send(line, keys, factor=1.0, per_gram=1.0):
        """Weigh what the page asks for now, and wait for its verdict."""
        name = page.evaluate("document.activeElement.name")
        row = page.locator(f"[data-row='{name}']")
        grams = round(factor * float(row.locator(".target b").inner_text()), 2)
        page.keyboard.type(line.format(grams * per_gram))
        for key in keys:
            page.keyboard.press(key)
        page.locator(f"[data-row='{name}']:not(.unread)").wait_for()
        sent[name.removeprefix("grams.")] = grams
        return row

    page.locator(".dose input:focus").wait_for()
    assert "not settled" in send("S D {:10.2f} g", ["Enter"], 0.9).inner_text()
    send("S S {:10.2f} g", ["Enter"])
    page.locator("[data-row='grams.DGEBA'].good").wait_for()
    assert "g over" in send("ST,{:+09.2f}  g", ["Enter", "Enter"], 1.3).inner_text()
    assert me.reads("The rest is given anew")
    me.looks_at("run-slip")
    send("N     + {:8.2f} g  ", ["Tab"])
    send("{:11.5f} kg    NET", ["Enter"], per_gram=1e-3)
    send("+{:7.2f} G S", ["Enter"])
    send("S S {:10.0f} mg", ["Tab"], per_gram=1e3)
    while page.evaluate("document.activeElement.id") != "save":
        send("{:.2f}", ["Enter"])
    assert len(lab.log()) == 1
    me.press("Save")
    assert run(lab).read_g == sent
    assert list(sent)[:3] == ["DGEBA", "BDDGE", "tough"] and len(sent) == 9
    epoxy = sent["DGEBA"] / 188.5 + sent["BDDGE"] / 130 + sent["tough"] / 305
    amine = sent["D-230"] / 60 + sent["IPDA"] / 42.6
    assert amine / epoxy == pytest.approx(planned.index, rel=3e-3)


@pytest.mark.parametrize("has_cache", [False, True])
def test_back_and_save_again_stores_each_thing_once(visit, lab, has_cache):
    from playwright.sync_api import Error

    me = visit("runs/1", has_cache=has_cache)
    page, devtools = me.page, me.page.context.new_cdp_session(me.page)

    def evaluate(script):
        """Playwright's own calls cannot reach a page that comes out of the cache."""
        answer = devtools.send("Runtime.evaluate", {"expression": script, "returnByValue": True})
        return answer["result"].get("value")

    def go(script, is_saved):
        evaluate(script)
        there = "document.readyState == 'complete' && location.search.includes('said') == "
        for _ in range(1200):
            with suppress(Error):  # between two pages
                if evaluate(there + is_saved):
                    return
            page.wait_for_timeout(50)
        pytest.fail("the page did not load")

    page.evaluate("addEventListener('pageshow', (event) => (window.wasCached = event.persisted))")
    me.fill("Tg, specimen 1", "96")
    me.fill("Note", "hazy")
    me.choose("Photo or file", "cup.png", PNG)
    go("document.getElementById('save').click()", "true")
    go("history.back()", "false")
    assert bool(evaluate("window.wasCached")) == has_cache
    evaluate("document.querySelector('[name=\"result1.tg\"]').value = '97'")
    go("document.getElementById('save').click()", "true")
    assert (run(lab).results["tg"].specimens, run(lab).notes) == ([96, 97], ["hazy"])
    assert len(run(lab).attachments) == 1
    if has_cache:
        go("history.back()", "false")
        evaluate("document.querySelector('[name=\"result0.tg\"]').value = '95'")
        go("document.getElementById('save').click()", "true")
        assert run(lab).results["tg"].specimens == [95, 97]


def test_no_typing_is_left_without_a_question(visit, lab):
    me, asked = visit("runs/1"), []
    page = me.page
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))

    def is_asked(control):
        with page.expect_event("dialog"):
            control.click(no_wait_after=True)
        return asked.pop() == "beforeunload"

    me.fill("Tg, specimen 1", "warm")
    page.get_by_text("A mishap, or never mixed").click()
    assert is_asked(page.get_by_role("button", name="Discard this run"))
    me.press("Save")
    assert page.input_value("[aria-invalid]") == "warm"
    assert is_asked(page.get_by_role("link", name="Back to the bench"))
    me.fill("Tg, specimen 1", "96")
    me.press("Save")
    me.press("Back to the bench")
    assert (asked, run(lab).values) == ([], {"tg": 96})
    me.press("Setup")
    page.locator("main form input:visible").nth(1).fill("190")
    me.press("Check without saving")
    assert is_asked(page.get_by_role("link", name="History", exact=True))


@pytest.mark.parametrize(("what", "paper"), [("", "Letter"), ("labels", "A4")])
def test_printed_labels_have_their_size_and_a_qr_code_of_the_run(visit, lab, link, what, paper):
    import pypdfium2
    import zxingcpp

    me = visit(f"sheets?what={what}")
    (printed,) = pypdfium2.PdfDocument(me.page.pdf(format=paper))
    per_mm = 300 / 25.4
    codes = zxingcpp.read_barcodes(printed.render(scale=300 / 72).to_pil())
    assert [code.text for code in codes] == [f"http://{urlsplit(link).netloc}{CAMPAIGN}runs/1"] * 4
    corners = [code.position.top_left for code in codes]
    across, down = ([getattr(corner, axis) for corner in corners] for axis in "xy")
    assert (max(across) - min(across)) / per_mm == pytest.approx(88, abs=0.5)
    assert (max(down) - min(down)) / per_mm == pytest.approx(42, abs=0.5)
    assert (codes[0].position.top_right.x - corners[0].x) / per_mm > 18

    characters = printed.get_textpage()
    text = characters.get_text_range()

    def height_mm(words):
        """Of the first capital of the words, where they last stand."""
        _, bottom, _, top = characters.get_charbox(text.rindex(words))
        return (top - bottom) / MM

    top_of_labels = printed.get_height() - (min(down) / per_mm - 14) * MM
    labels = characters.get_text_bounded(top=top_of_labels)
    counts = {name: labels.count(name) for name in ("DGEBA", "IPDA", "alumina", "ATH")}
    assert counts == {"DGEBA": 3, "IPDA": 3, "alumina": 4, "ATH": 4}
    assert height_mm("DGEBA") > 2
    assert height_mm("Cure 2 h at 80 °C") > 2.8
    assert height_mm("A+B") > 6
    assert what or height_mm("Side B") > 3.5
