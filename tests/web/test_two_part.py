"""A two-part product at the bench page."""

import re

from tests.formulations import ADHESIVE
from tests.lab import edit, write
from tests.test_premixes_and_sides import CASTING, made


def test_a_run_shows_its_cure_and_is_reissued_for_a_new_lot_by_a_button(ana):
    lab = write(CASTING.replace("bench:", "  cure: [{c: 80, h: 2}]\nbench:"), "casting")
    lab.add({"hardener_index": 0.9, "filler_vol_percent": 40})
    edit(lab, "eew: 187, density: 1.16, lot: R1", "eew: 195, density: 1.16, lot: R2")
    page = ana.open("/c/casting/runs/1")
    assert "Cure 2 h at 80 °C" in page.text
    asked_who = ana.press(page, "work it out anew")
    assert "before your edit" not in ana.send(asked_who, "reissue").text
    assert made(lab).lots == {"DGEBA": "R2"}


def test_sides_need_no_mix_ratio(ana, adhesive):
    grams = adhesive.state().experiments[1].weigh_g
    in_b = sum(grams.get(name, 0) for name in ("IPDA", "D-230", "DMP-30", "2E4MI"))
    page = ana.open("/c/epoxy_adhesive/runs/1").text
    assert re.search(rf"Side A {50 - in_b:.2f} g .*DGEBA.*Side B {in_b:.2f} g", page)
    printed = ana.open("/c/epoxy_adhesive/sheets?id=1").text
    assert f"Side B: {in_b:.2f} g" in printed
    assert printed.count(f"A:B = 100:{100 * in_b / (50 - in_b):.1f} by mass") == 3  # two labels


def test_a_sheet_that_goes_back_to_side_a_keeps_its_order(ana):
    write(ADHESIVE).add({"DGEBA": 100, "IPDA": 23, "silica": 53, "2E4MI": 0.5}, by_mass=True)
    for address in ("/c/lab/runs/1", "/c/lab/sheets?id=1"):
        text = ana.open(address).text
        assert "Side B" not in text
        assert text.index("DGEBA") < text.index("IPDA") < text.index("silica")
