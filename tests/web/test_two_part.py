"""A two-part product at the bench page."""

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
