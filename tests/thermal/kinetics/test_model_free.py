"""Prediction from the isoconversional results alone, on simulated runs."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.kinetics_curves import RATES_K_MIN, Truth, TwoSteps, gelling, peaking_at, write_all
from campaign_md.simulation.kinetics import read_model as read_for_md


@pytest.fixture
def fit(cli, tmp_path):
    def call(tables, *options):
        paths = write_all(tables, tmp_path)
        return cli("analyze", "kinetics", *paths, "--save", "resin.json", "--json", *options).json

    return call


def time_to(cure, alpha):
    return np.interp(alpha, cure.Conversion, cure["Time (s)"])


@pytest.mark.parametrize("kind", ["tables", "heat flow", "holds"])
def test_the_reference_hold(cli, fit, ramps, rng, kind):
    if kind == "holds":
        runs = [Truth().hold(*hold) for hold in ((40, 20000), (60, 7000), (80, 3000))]
    else:
        runs = ramps if kind == "tables" else [Truth().heat_flow(ramp, rng) for ramp in ramps]
    assert fit(runs, "--model", "model-free")["prediction"] == "model-free"
    options = ("--schedule", "1 h at 50 °C", "--gel-alpha", 0.53, "--json")
    result = cli("analyze", "cure-cycle", "resin.json", *options).json
    assert result["gel_s"] == pytest.approx(396.2, rel=0.02)
    ttt = result["ttt"]
    assert ttt["gel_s"][ttt["temperature_c"].index(50)] == pytest.approx(result["gel_s"], rel=1e-3)
    true_s = time_to(Truth().hold(25, 2000), 0.1)
    assert result["pot_life"]["time_s"] == pytest.approx(true_s, rel=0.05)


def test_one_step_keeps_its_rate_law(fit, ramps, rng):
    assert fit([Truth().heat_flow(ramp, rng) for ramp in ramps])["prediction"] == "rate-law"
    assert json.loads(Path("resin.json").read_text(encoding="utf-8"))["kind"] == "cure-kinetics"


@pytest.mark.parametrize("second_c", [150, 205], ids=["overlapping", "apart"])
def test_two_steps_get_a_schedule_by_default(cli, fit, rng, tmp_path, second_c):
    first, second = peaking_at(105, 65, 0.8, 1.2, 0.05), peaking_at(second_c, 85, 0.6, 1.2, 0.1)
    truth = TwoSteps(first=first, second=second)
    runs = [truth.heat_flow(truth.ramp(rate, 0, 300), rng, 0.002, 0.02) for rate in RATES_K_MIN]
    found = fit(runs, "--exotherm", "up", "--html", "resin.html")
    assert (found["prediction"], found["model"]["adequate"]) == ("model-free", False)
    assert found["malek"]["points_to"] is None
    assert found["enthalpy_j_g"] == pytest.approx(400, rel=0.03)
    assert "Model-free prediction (chosen)" in Path("resin.html").read_text(encoding="utf-8")

    limits = ("--target-alpha", 0.9, "--max-temperature", second_c - 15, "--max-heat", 0.15)
    result = cli("analyze", "cure-cycle", "resin.json", *limits, "--json").json
    assert result["final_alpha"] >= 0.9
    cure = truth.along(result["steps"])
    time_s = cure["Time (s)"]
    predicted = np.array([(point["time_s"], point["alpha"]) for point in result["curve"]]).T
    assert np.interp(time_s, *predicted) == pytest.approx(cure.Conversion.to_numpy(), abs=0.04)


def test_gel_and_md_read_a_model_free_file(cli, fit, ramps, rng, tmp_path):
    fit(ramps, "--model", "model-free")
    (sweep,) = write_all([gelling(rng, gel_s=396.2)], tmp_path, "sweep")
    (result,) = cli("analyze", "gel", sweep, "--model", "resin.json", "--json").json["results"]
    assert result["gel_alpha"] == pytest.approx(0.53, abs=0.015)
    alpha = np.linspace(0.05, 1, 96)
    true = Truth().rate(alpha, 60)
    shape = read_for_md(Path("resin.json")).relative_rate(alpha, 60)
    assert shape == pytest.approx(true / true.max(), abs=0.01)


def test_runs_that_contradict_each_other_give_no_schedule(cli, fit):
    """Each ramp has its own split between two steps far apart, so none predicts another."""
    first, second = peaking_at(100, 70, 0.8, 1.2, 0.05), peaking_at(200, 80, 0.6, 1.2, 0.1)
    shares = zip(RATES_K_MIN, (0.85, 0.55, 0.85, 0.55), strict=True)
    runs = [TwoSteps(first=first, second=second, share=s).ramp(rate, 0, 280) for rate, s in shares]
    assert "Do not plan a cure" in fit(runs)["warnings"][0]
    assert "--allow-poor-fit" in cli("analyze", "cure-cycle", "resin.json", code=2).text
