"""A day at the bench in Firefox. Results are simulated."""

import shutil

import pytest

from tests.web.firefox import ENTER, HOME, firefox, until

pytestmark = pytest.mark.skipif(not shutil.which("firefox-esr"), reason="needs Firefox")


def test_suggest_weigh_save_go_back_save_again_and_ask_what_if(blends, link, tmp_path):
    with firefox(tmp_path / "profile") as me:
        me.send("Navigate", url=link.replace("?", "c/lab/?"))
        me.type("#next [name=who]", "Ana")
        me.press("Suggest")
        me.send("Navigate", url=link.replace("?", "c/lab/runs/13?"))

        weighed = {}
        while (
            field := until(
                lambda: me.evaluate("document.activeElement.name || document.activeElement.id")
            )
        ) != "save":
            row = f"[data-row='{field}']"
            weighed[field.removeprefix("grams.")] = grams = float(me.text(f"{row} .target b"))
            me.type(f"{row} input", f"S S {grams:10.2f} g{ENTER}")
            me.text(f"{row}.good")
        me.type("[name='result0.tg']", "141")
        me.type("[name=note]", "hazy")
        me.press("Save")
        me.send("Back")
        me.type("[name='result1.tg']", "143")
        me.press("Save")
        run = blends.state().experiments[13]
        assert (run.results["tg"].specimens, run.notes) == ([141, 143], ["hazy"])
        assert run.read_g == weighed != {}

        me.press("What if")
        first = me.text("#prediction")
        me.type("input[type=range]", HOME)
        moved = until(lambda: (now := me.text("#prediction:not([aria-busy])")) != first and now)
        me.press("Runs")
        me.send("Back")
        assert until(lambda: me.text("#prediction:not([aria-busy])") == moved, 20)
        assert me.evaluate("document.querySelector('[name=\"input.a\"]').value") == "0"
