import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.kinetics_curves import Truth, gelling, tg_points, true_tg_c, write_all
from campaign.plugin import CampaignError
from campaign_thermal.cycle.schedule import Leg, parse_schedule
from campaign_thermal.kinetics.model_file import read_model

GLASS = ("--tg0", -56.32, "--tg-inf", 89.12, "--lambda", 0.31)
TWO_HOLDS = [Leg(120, 120, 7200), Leg(170, 170, 5400)]


@pytest.mark.parametrize(
    "text",
    [
        "2 h at 120 °C, 90 min at 170 °C",
        "2h@120C; 1,5 H @ 170ºC",
        "hold 120 °C for 2 hours then 1 h 30 min at 338 °F.",
        "cure 2h 120C -> post-cure 170 °C (90 min)",
        "2 h / 120 °C + 5400 s at 443.15 K",
    ],
)
def test_ways_to_write_a_schedule(text):
    for found, leg in zip(parse_schedule(text, 25), TWO_HOLDS, strict=True):
        assert vars(found) == pytest.approx(vars(leg))


def test_ramps():
    legs = [Leg(20, 120, 3000), Leg(120, 120, 60), Leg(120, 20, 3000)]
    assert parse_schedule("ramp 2 K/min to 120, hold 1 min, cool to 20 at 2 °C/min", 20) == legs
    assert parse_schedule("heat to 120 in 50 min & 120C 1 min", 20) == legs[:2]
    assert parse_schedule("1 day at RT", 20) == [Leg(25, 25, 86400)]
    assert parse_schedule("1 min at 120 °C", 20, ramp_k_min=2) == legs[:2]


@pytest.mark.parametrize(
    "text", ["", "2 at 120", "2 h 30", "1 h", "1 h at 1200 °C", "0 K/min to 80", "0 h at 9"]
)
def test_unclear_schedules_are_refused(text):
    with pytest.raises(CampaignError) as refusal:
        parse_schedule(text, 25)
    assert refusal.value.field == "schedule"


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"0125,.-; ", "h", "min", " at ", " to ", "K/min", "°C"])))
def test_any_text_is_a_schedule_or_a_clear_error(words):
    try:
        legs = parse_schedule("".join(words), 25)
    except CampaignError as error:
        assert error.field == "schedule"
    else:
        assert all(leg.duration_s > 0 for leg in legs)


def test_gel_time_and_ttt_meet_the_reference(cycle):
    result = cycle("--schedule", "1 h at 50 °C", "--gel-alpha", 0.53)
    assert result["gel_s"] == pytest.approx(396.2, abs=0.1)
    ttt = result["ttt"]
    assert ttt["gel_s"][ttt["temperature_c"].index(50)] == pytest.approx(396.2, abs=0.1)


def test_a_saved_gel_point_gives_the_gel_time_and_its_tg(cli, cycle, model_file, rng, tmp_path):
    sweeps = write_all([gelling(rng, gel_s, step_s=2) for gel_s in (392, 400, 900)], tmp_path)
    save = ("--model", model_file(), "--save", "gel.json")
    cli("analyze", "gel", *sweeps[:2], *save)
    result = cycle("--schedule", "1 h at 50 °C", "--gel-point", "gel.json", *GLASS)
    assert result["gel_s"] == pytest.approx(396.2, rel=0.01)
    assert result["gel_tg_c"] == pytest.approx(-18.647, abs=0.5)

    cli("analyze", "gel", *sweeps, *save)
    assert "one resin" in cycle("--gel-point", "gel.json", code=2)
    cli("analyze", "gel", sweeps[0], "--save", "gel.json")
    assert "--model" in cycle("--gel-point", "gel.json", code=2)


def test_a_day_at_room_temperature_vitrifies(cycle, tmp_path):
    free = cycle("--schedule", "1 day at 25 °C")
    assert free["final_alpha"] == pytest.approx(0.998, abs=5e-4)
    assert free["upper_bound"]
    assert "upper bound" in free["warnings"][0]

    result = cycle("--schedule", "1 day at 25 °C", *GLASS, "--html", "cycle.html")
    time_s, alpha = np.array([(point["time_s"], point["alpha"]) for point in result["curve"]]).T
    assert np.interp(result["vitrification_s"], time_s, alpha) == pytest.approx(0.804, abs=1e-3)
    assert 25 < result["final_tg_c"] < 45
    assert result["final_tg_c"] == pytest.approx(true_tg_c(result["final_alpha"]), abs=0.01)
    glass_s = dict(zip(*map(result["ttt"].get, ("temperature_c", "vitrification_s")), strict=True))
    assert glass_s[25] == pytest.approx(result["vitrification_s"], rel=1e-3)
    assert glass_s[95] is None
    assert (tmp_path / "cycle.html").read_text(encoding="utf-8").count("<img") == 2


def test_the_pot_life(cycle):
    hold = Truth().hold(15, 4000)
    pot = cycle("--start", 15, "--pot-life-alpha", 0.2)["pot_life"]
    assert pot["time_s"] == pytest.approx(
        np.interp(0.2, hold.Conversion, hold.iloc[:, 0]), rel=1e-3
    )


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("1 h at 35 °C", True),
        ("10 min at 45 °C, 1 h at 105 °C", True),
        ("ramp 0.5 K/min to 90 °C", True),
        ("ramp 20 K/min to 60 °C, 1 h at 60 °C, cool to 20 at 5 K/min", False),
    ],
)
def test_extrapolation_is_named(cycle, schedule, expected):
    result = cycle("--schedule", schedule, temperature_range_c=[40, 100])
    assert result["extrapolates"] == ("extrapolates" in " ".join(result["warnings"])) == expected
    assert result["pot_life"]["extrapolates"]


def test_a_model_saved_by_release_0_1_0_opens_whole(cli):
    """The fixture was fitted to simulated runs; the conversion is what that release predicted."""
    path = Path(__file__).parents[2] / "fixtures/format_1.cure-model.json"
    saved = json.loads(path.read_text(encoding="utf-8"))
    assert read_model(path, allow_poor_fit=False).model_dump(mode="json") == saved
    result = cli("analyze", "cure-cycle", path, *GLASS, "--schedule", "3 h at 40 °C", "--json").json
    assert result["final_alpha"] == pytest.approx(0.828193, abs=1e-5)


def test_a_poor_model_can_be_insisted_on(cycle):
    assert "rough" in cycle("--allow-poor-fit", adequate=False)["warnings"][0]


def test_a_fitted_stall_sets_the_diffusion_factor(cycle):
    hold = Truth().hold(30, 12000, factor=lambda alpha, _: 1 / (1 + np.exp(50 * (alpha - 0.7))))
    stall = {"temperature_c": 30, "alpha_c": 0.7, "steepness": 50}
    result = cycle("--schedule", "12000 s at 30 °C", *GLASS, stalls=[stall])
    assert result["final_alpha"] == pytest.approx(hold.Conversion.max(), abs=0.015)


@pytest.mark.parametrize("heat_w_g", [0.08, 0.2, 5])
def test_the_shortest_schedule_keeps_its_limits(cycle, heat_w_g):
    limits = ("--max-temperature", 90, "--max-ramp", 5, "--max-heat", heat_w_g)
    result = cycle("--target-alpha", 0.97, *limits)
    cure = Truth().along(result["steps"])
    assert 0.97 <= cure.Conversion.max() < 0.971
    assert 138 * cure["Rate (1/s)"].max() <= heat_w_g
    assert cure["Temperature (°C)"].max() <= 90
    assert np.gradient(cure["Temperature (°C)"], cure["Time (s)"]).max() * 60 < 5.0001
    again = cycle("--schedule", result["schedule"])
    assert again["final_alpha"] == pytest.approx(result["final_alpha"], abs=1e-5)


def test_no_schedule_in_a_grid_search_is_shorter(cycle):
    best = cycle("--target-alpha", 0.97, "--max-temperature", 90, "--max-heat", 0.1)["duration_s"]
    feasible = []
    for first_c, hold_s in itertools.product((30, 33, 36, 39), range(400, 1601, 200)):
        steps = [(25, first_c, 12 * (first_c - 25)), (first_c, first_c, hold_s)]
        steps += [(first_c, 90, 12 * (90 - first_c)), (90, 90, 1500)]
        cure = Truth().along([vars(Leg(*step)) for step in steps])
        if 138 * cure["Rate (1/s)"].max() <= 0.1:
            feasible.append(np.interp(0.97, cure.Conversion, cure["Time (s)"]))
    assert best <= min(feasible)


def test_a_target_tg_from_a_saved_curve(cli, cycle, rng, tmp_path):
    cli("analyze", "tg-cure", *write_all([tg_points(rng)], tmp_path), "--save", "tg.json")
    result = cycle("--tg-curve", "tg.json", "--target-tg", 75, "--max-temperature", 100)
    assert 75 <= result["final_tg_c"] < 75.5


@pytest.mark.parametrize(
    ("options", "model", "message"),
    [
        ((*GLASS, "--target-tg", 95, "--max-temperature", 150), {}, "between the two"),
        ((*GLASS, "--target-tg", 85, "--max-temperature", 30), {}, "out of reach"),
        (("--target-alpha", 0.9), {}, "--max-temperature"),
        (("--target-alpha", 0.9, "--max-temperature", 90, "--max-heat", 0.01), {}, "Start at"),
        (("--gel-point", "resin.json"), {}, "not a saved gel-point"),
        (("--gel-point", "gel.json", "--gel-alpha", 0.5), {}, "given twice"),
        (GLASS[:4], {}, "incomplete"),
        (("--tg-curve", "resin.json"), {}, "not a saved tg-against-cure"),
        ((), {"format": 2}, "too new"),
        ((), {"a1_per_s": 0}, "never cures"),
        ((), {"adequate": False}, "--allow-poor-fit"),
        ((), {"temperature_range_c": [0, 1e12]}, "damaged"),
        ((), {"n": "two"}, "damaged"),
    ],
)
def test_impossible_requests_are_explained(cycle, options, model, message):
    assert message in cycle(*options, code=2, **model)
