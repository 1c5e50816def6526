"""What a DSC curve's steps and peaks are called, and which leg gives Tg. All are simulated."""

import numpy as np
import pytest
from scipy.stats import norm, skewnorm

from .exports import DSC_HEADER, heat_cool_heat, partial_cure, scan, table, write

STATED = ["Sample mass: 10 mg", "Exotherm: up"]


@pytest.fixture
def dsc(cli):
    def analyse(rows, *options, header=DSC_HEADER, above=STATED):
        path = write(table(header, rows, above=above))
        found = cli("analyze", "dsc", path, "--json", *options).json
        return found["results"][0] | {"said": " ".join(found["warnings"])}

    return analyse


def events(result):
    found = (event for segment in result["segments"] for event in segment["events"])
    return [(event["name"], event["at_c"]) for event in found if not event["doubt"]]


def step(celsius, at_c, size=0.3, sd=3):
    return -size * norm.cdf(celsius, at_c, sd)


@pytest.mark.parametrize(
    ("released", "expected", "enthalpy"),
    [
        (
            lambda c: step(c, 75) + 30 * norm.pdf(c, 130, 6) - 38 * norm.pdf(c, 250, 5),
            [("glass transition", 75), ("crystallisation", 130), ("melting", 250)],
            None,
        ),
        (
            lambda c: 60 * norm.pdf(c, 165, 10) + 300 * norm.pdf(c, 330, 10),
            [("cure", 165), ("decomposition", 330)],
            60,
        ),
        (lambda c: -900 * norm.pdf(c, 340, 16), [("decomposition", 340)], None),
        (lambda c: -40 * norm.pdf(c, 343, 5), [("melting", 343)], None),
        (lambda c: -0.2 * (c > 130), [], None),
    ],
    ids=["polyester", "cure, then decomposition", "unzips", "high melting point", "glitch"],
)
def test_events_are_named(dsc, released, expected, enthalpy):
    result = dsc(scan(released, 20, 400))
    assert events(result) == [(name, pytest.approx(at_c, abs=1.5)) for name, at_c in expected]
    assert result["enthalpy_j_g"] == (enthalpy and pytest.approx(enthalpy, rel=0.03))


@pytest.mark.parametrize(("sign", "direction"), [(1, "up"), (-1, "down")])
def test_a_lone_melt_is_no_cure(dsc, sign, direction):
    rows = scan(lambda c: -45 * norm.pdf(c, 220, 5)) * [1, 1, sign]
    result = dsc(rows, above=STATED[:1])
    assert (result["exotherm_direction"], result["peak_c"]) == (direction, None)
    assert events(result) == [("melting", pytest.approx(220, abs=1))]


@pytest.mark.parametrize(
    "j_gk",
    [
        lambda c: 45 * norm.pdf(c, 200, 3),
        lambda c: 120 * skewnorm.pdf(c, -10, 212, 28),
        lambda c: 1.3 + 300 * norm.pdf(c, 180, 14),
    ],
    ids=["narrow", "ends steeply", "points the way of the heat capacity"],
)
def test_a_lone_peak_that_may_absorb_heat_is_asked_about(cli, j_gk):
    celsius = np.arange(100, 260, 0.2)
    rows = np.c_[celsius * 6, celsius, 10 / 6 * j_gk(celsius)]
    path = write(table(DSC_HEADER, rows, above=STATED[:1]))
    assert "--exotherm" in cli("analyze", "dsc", path, code=2).text


def test_a_doubtful_step_is_a_candidate_until_a_window_is_given(dsc):
    rows = scan(lambda c: step(c, 120, 0.12, 8))
    result = dsc(rows)
    assert result["tg_c"] is None
    assert "--window 104..134" in result["said"]
    assert dsc(rows, "--window", "105..135")["tg_c"] == pytest.approx(120, abs=2)


def test_a_window_chooses_between_steps_and_invents_none(dsc):
    rows = scan(lambda c: step(c, 10) + step(c, 150), -60, 240)
    result = dsc(rows)
    assert result["tg_c"] == pytest.approx(10, abs=0.5)
    assert "another step lies at 150" in result["said"]
    assert dsc(rows, "--window", "120..180")["tg_c"] == pytest.approx(150, abs=0.5)
    assert dsc(rows, "--window", "-20..40")["tg_c"] == pytest.approx(10, abs=0.5)
    for empty in ("60..100", "300..400"):
        assert dsc(rows, "--window", empty)["tg_c"] is None


def test_each_leg_gives_its_own_method(dsc):
    result = dsc(heat_cool_heat(60, 70, 75))
    expected = {"dsc_midpoint": 60, "dsc_second_heating": 75, "dsc_cooling": 70}
    assert result["tg_by_method_c"] == pytest.approx(expected, abs=0.3)
    assert result["tg_c"] == pytest.approx(60, abs=0.3)
    cooling = result["segments"][1]["glass_transition"]
    assert cooling["onset_c"] == pytest.approx(70 + 3 * np.sqrt(np.pi / 2), abs=0.5)
    assert cooling["delta_cp_j_gk"] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_reversing_signal_shows_a_step_under_the_cure(dsc, sign):
    total = scan(lambda c: step(c, 110) + 250 * norm.pdf(c, 125, 18))
    reversing = scan(lambda c: step(c, 110))[:, 2]
    reversing[:100] = np.nan  # none until the first periods are over
    raw = total[:, 2] + np.sin(total[:, 0] / 10)
    rows = np.c_[total[:, :2], sign * np.c_[raw, reversing, total[:, 2]]]
    header = (*DSC_HEADER, "Rev Heat Flow (mW)", "Total Heat Flow (mW)")
    result = dsc(rows, header=header, above=STATED[:1])
    assert result["tg_by_method_c"] == pytest.approx({"dsc_reversing": 110}, abs=0.3)
    assert result["peak_c"] == pytest.approx(125, abs=1)


def test_the_hold_of_a_partial_cure_is_not_residual_heat(dsc):
    result = dsc(partial_cure(0.7, 20), "--total-heat", 200)
    assert result["degree_of_cure"] == pytest.approx(0.7, abs=0.01)
    assert result["tg_c"] == pytest.approx(20, abs=0.5)


def test_partial_cures_go_straight_to_tg_cure(cli):
    alphas = np.array([0.4, 0.6, 0.8, 0.9])
    tgs_c = -40 + 120 * 0.4 * alphas / (1 - 0.6 * alphas)
    paths = [
        write(table(DSC_HEADER, partial_cure(alpha, tg_c), above=STATED), f"{alpha}.csv")
        for alpha, tg_c in zip(alphas, tgs_c, strict=True)
    ]
    assert "--total-heat" in cli("analyze", "tg-cure", *paths, code=2).text
    blank = write(table(DSC_HEADER, scan(np.zeros_like), above=STATED), "blank.csv")
    options = ("--total-heat", 200, "--tg0", -40, "--tg-inf", 80, "--json")
    found = cli("analyze", "tg-cure", *paths, blank, *options).json
    assert [point["alpha"] for point in found["points"]] == pytest.approx(alphas, abs=0.01)
    assert found["lambda"] == pytest.approx(0.4, abs=0.02)
    assert any("blank.csv is left out" in warning for warning in found["warnings"])


@pytest.mark.parametrize("heat", [10, 15, 25])
def test_a_faint_wide_exotherm_is_never_full_cure(dsc, heat):
    result = dsc(scan(lambda c: step(c, 80) + heat * norm.pdf(c, 170, 25)), "--total-heat", 300)
    assert result["degree_of_cure"] in (None, pytest.approx(1 - heat / 300, abs=0.01))
