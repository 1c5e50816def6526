"""The simulated labs of the benchmark are what they claim to be, and dose as the product does."""

import numpy as np
import pytest

from benchmarks.labs import LABS, SETTINGS
from benchmarks.labs.contenders import Product

each_lab = pytest.mark.parametrize("lab", LABS.values(), ids=LABS)


@each_lab
def test_few_formulations_pass_and_the_existing_product_misses_two_limits(lab):
    rng = np.random.default_rng(0)
    assert 0.0003 < lab.survey(100_000, rng)["passes"] < 0.003
    assert len(lab.make(lab.existing, lab.space.grams(lab.existing), rng)["truly_misses"]) == 2


@each_lab
def test_the_product_weighs_what_the_other_contenders_do(lab, tmp_path):
    for inputs, grams in Product(lab, "neither", 0, tmp_path).ask(2):
        assert dict.fromkeys(lab.space.materials, 0) | grams == pytest.approx(
            lab.space.grams(inputs), abs=0.05
        )


@each_lab
def test_settings_differ_only_in_what_is_told(lab):
    direction, sheets, neither, misleading = map(lab.campaign, SETTINGS)
    (rating,) = lab.levels
    told, reversed_ = direction["outcomes"][rating], misleading["outcomes"][rating]
    ways = {"rises_with", "falls_with"}
    (way,) = ways & told.keys()
    (opposite,) = ways - {way}
    assert told.pop(way) == reversed_.pop(opposite)
    assert direction == sheets
    assert misleading | {"materials": sheets["materials"]} == sheets
    changed = [
        key
        for name, sheet in sheets["materials"].items()
        for key, value in misleading["materials"][name].items()
        if sheet[key] != value
    ]
    assert len(changed) == 4
    told = {key for sheet in neither["materials"].values() for key in sheet}
    assert told <= {"eew", "ahew", "anhydride_ew", "oh_number", "nco_percent", "density", "price"}
