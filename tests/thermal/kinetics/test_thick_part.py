"""`analyze cure-cycle --thickness`, against the reference and against another solver."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from benchmarks.kinetics_curves import EPOXY, Truth, oven_of, slab_temperature_c

RESIN = ("--conductivity", 0.2, "--heat-capacity", 1.8, "--density", 1150)
HELD = ("--heat-transfer", "held")
EPOXY_LAW = {"a1_per_s": 2e4, "a2_per_s": 6e5, "e1_kj_mol": 62, "e2_kj_mol": 62, "m": 0.9, "n": 1.5}


def test_the_reference_peaks(cycle):
    thick = cycle("--schedule", "1 h at 50 °C", "--thickness", 20, *RESIN, *HELD)["part"]
    assert thick["centre_peak_c"] == pytest.approx(93.0, abs=0.1)
    assert thick["centre_peak_s"] == pytest.approx(564, abs=2)
    thin = cycle("--schedule", "1 h at 50 °C", "--thickness", 2, *RESIN, *HELD)["part"]
    assert thin["centre_peak_c"] == pytest.approx(50.6, abs=0.05)


@pytest.mark.parametrize("faces", [(25, 25), (400, 8), (60, 0)])
def test_another_solver_agrees_through_the_part(cycle, faces):
    schedule = "ramp 2 K/min to 70 °C, 3 h at 70 °C, ramp 1 K/min to 110 °C"
    transfer = [word for h in faces for word in ("--heat-transfer", h)]
    options = ("--schedule", schedule, "--thickness", 10, *RESIN, *transfer, "--html", "part.html")
    result = cycle(*options, **EPOXY_LAW, enthalpy_j_g=450)
    time_s, celsius, alpha = slab_temperature_c(
        EPOXY, oven_of(result["steps"]), result["duration_s"], 10, faces
    )
    centre, profile = result["part"]["centre"], result["part"]["profile"]
    found_c = np.interp(time_s, centre["time_s"], centre["temperature_c"])
    assert found_c == pytest.approx(celsius[30], abs=0.3)
    depths_mm = (np.arange(61) + 0.5) * 10 / 61
    found = np.interp(depths_mm, profile["depth_mm"], profile["final_alpha"])
    assert found == pytest.approx(alpha[:, -1], abs=0.002)
    assert result["final_alpha"] == min(profile["final_alpha"])
    assert Path("part.html").read_text(encoding="utf-8").count("<img") == 3


def test_an_insulated_part_keeps_all_its_heat(cycle):
    result = cycle("--schedule", "1 day at 25 °C", "--thickness", 30, *RESIN, "--heat-transfer", 0)
    rise_k = 138 / 1.8 * result["final_alpha"]
    assert result["part"]["centre_peak_c"] == pytest.approx(25 + rise_k, abs=0.02)


def test_a_film_follows_the_oven_into_the_glass(cycle):
    options = ("--schedule", "5 h at 25 °C, 20 min at 80 °C", "--gel-alpha", 0.53)
    options += ("--tg0", -56.32, "--tg-inf", 89.12, "--lambda", 0.31)
    thin, film = cycle(*options), cycle(*options, "--thickness", 0.05, *RESIN, *HELD)
    for key in ("final_alpha", "gel_s", "vitrification_s"):
        assert film[key] == pytest.approx(thin[key], rel=0.002)


def test_the_shortest_schedule_keeps_the_peak_and_beats_a_grid(cycle):
    result = cycle("--thickness", 20, *RESIN, *HELD, "--target-alpha", 0.95, "--max-peak", 80)
    faces, total_s = (np.inf, np.inf), result["duration_s"]
    _, celsius, alpha = slab_temperature_c(Truth(), oven_of(result["steps"]), total_s, 20, faces)
    assert 78 < celsius.max() <= 80
    assert 0.95 <= alpha[:, -1].min() < 0.955
    assert result["part"]["peak_c"] <= 80
    for first_c, hold_s in itertools.product((33, 38, 43), (200, 350, 500)):
        times_s = np.cumsum([0, 12 * (first_c - 25), hold_s, 12 * (79 - first_c)])
        corners_c = [25, first_c, first_c, 79]
        steps = [
            {"start_c": 25, "end_c": end_c, "duration_s": duration_s}
            for end_c, duration_s in zip(corners_c[1:], np.diff(times_s), strict=True)
        ]
        _, celsius, alpha = slab_temperature_c(
            Truth(), oven_of(steps), 0.99 * total_s, 20, faces, cells=21
        )
        assert celsius.max() > 80 or alpha[:, -1].min() < 0.95


def test_the_peak_is_kept_after_an_early_target_too(cycle):
    result = cycle("--thickness", 20, *RESIN, *HELD, "--target-alpha", 0.2, "--max-peak", 70)
    _, celsius, _ = slab_temperature_c(Truth(), oven_of(result["steps"]), 3000, 20, (np.inf,) * 2)
    assert celsius.max() <= 70


def test_a_schedule_that_ends_before_the_peak_says_so(cycle):
    result = cycle("--schedule", "7 min at 50 °C", "--thickness", 20, *RESIN, *HELD)
    assert "still heating itself" in result["warnings"][-1]
    _, celsius, _ = slab_temperature_c(Truth(), lambda _: 50.0, 3000, 20, (np.inf,) * 2)
    assert result["later_peak_c"] == pytest.approx(celsius.max(), abs=0.5)


@pytest.mark.parametrize(
    ("options", "model", "message"),
    [
        (
            ("--thickness", 20, "--density", 1200),
            {},
            "add --conductivity 0.2, add --heat-capacity 1.8, add --h",
        ),
        (("--density", 1200), {}, "Add --thickness"),
        (("--thickness", 20, *RESIN[:4], "--density", 1.15, *HELD), {}, "not between"),
        (("--thickness", 20, *RESIN, "--heat-transfer", "-3"), {}, "no coefficient"),
        (("--thickness", 20, *RESIN, *HELD), {}, "needs a schedule"),
        (("--thickness", 20, *RESIN, *HELD), {"enthalpy_j_g": None}, "--enthalpy"),
        (("--target-alpha", 0.9, "--max-peak", 80), {}, "for a thick part"),
        (
            ("--thickness", 200, *RESIN, *HELD, "--target-alpha", 0.9, "--max-peak", 40),
            {},
            "colder",
        ),
    ],
)
def test_impossible_requests_are_explained(cycle, options, model, message):
    assert message in cycle(*options, code=2, **model)
