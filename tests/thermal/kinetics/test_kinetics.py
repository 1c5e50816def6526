"""`analyze kinetics` on simulated runs."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.kinetics_curves import (
    EPOXY,
    EPOXY_HOLDS,
    RATES_K_MIN,
    Truth,
    with_transient,
    write_all,
)

TRUTH = Truth()
HEAT_FLOW = "Heat Flow (W/g)"


@pytest.fixture
def analyze(cli, tmp_path):
    def call(tables, *options, code=0):
        finished = cli("analyze", "kinetics", *write_all(tables, tmp_path), *options, code=code)
        return finished.json if "--json" in options and not code else finished

    return call


def said(result):
    return " ".join(result["warnings"])


def assert_true_model(model, truth=TRUTH):
    assert model["ea_kj_mol"] == pytest.approx(truth.e1, rel=0.02)
    assert (model["m"], model["n"]) == pytest.approx((truth.m, truth.n), abs=0.05)
    assert model["adequate"]


def test_the_reference_values(analyze, ramps):
    result = analyze([ramp.iloc[:, :3] for ramp in ramps], "--json")
    assert [run["heating_rate_k_min"] for run in result["runs"]] == pytest.approx(RATES_K_MIN)
    peaks = [run["peak_c"] for run in result["runs"]]
    assert peaks == pytest.approx([50.60, 59.48, 72.30, 86.08], abs=0.01)
    at_10 = result["malek"]["runs"][2]
    maxima = at_10["alpha_p"], at_10["alpha_m"], at_10["alpha_p_inf"]
    assert maxima == pytest.approx((0.4807, 0.1966, 0.5115), abs=2e-4)
    assert result["malek"]["points_to"] == "autocatalytic"
    for curve in result["isoconversional"].values():
        assert [point["ea_kj_mol"] for point in curve] == pytest.approx([46.12] * 19, rel=0.01)
    assert len(result["isoconversional"]) == 4
    model = result["model"]
    assert (model["a1_per_s"], model["a2_per_s"]) == pytest.approx((2e4, 1.2e5), rel=0.005)
    assert result["warnings"] == []


def test_noise_and_drift(analyze, ramps, rng, tmp_path):
    signals = [TRUTH.heat_flow(ramp, rng) for ramp in ramps]
    result = analyze(signals, "--json", "--save", "pu.json", "--html", "pu.html")
    model = result["model"]
    assert model["option"] == "kamal-sourour"
    assert_true_model(model)
    for name, true in (("ea_kj_mol", 46.12), ("m", 0.6), ("n", 1.7)):
        low, high = model["intervals"][name]
        assert low < true < high < low + 0.2 * true
    assert [run["enthalpy_j_g"] for run in result["runs"]] == pytest.approx([138] * 4, rel=0.01)
    saved = json.loads((tmp_path / "pu.json").read_text(encoding="utf-8"))
    assert (saved["format"], saved["m"]) == (1, model["m"])
    assert (tmp_path / "pu.html").read_text(encoding="utf-8").count("<img") == 4


def test_second_order_is_not_called_autocatalytic(analyze):
    truth = Truth(a1=1e5, a2=0, m=0, n=2)
    result = analyze([truth.ramp(rate, end_c=400) for rate in RATES_K_MIN], "--json")
    assert result["model"]["name"] == "nth-order"
    assert result["malek"]["points_to"] == "nth order"
    assert result["malek"]["runs"][0]["alpha_p_inf"] == pytest.approx(0.5, abs=0.002)
    assert result["malek"]["a_per_s"] == pytest.approx(1e5, rel=0.01)


def test_sestak_berggren_is_recognised(analyze, rng):
    truth = Truth(a1=0, m=0.5, n=1.5, alpha0=1e-4)
    result = analyze([truth.heat_flow(truth.ramp(rate), rng) for rate in RATES_K_MIN], "--json")
    assert result["model"]["name"] == "sestak-berggren"
    assert result["model"]["alpha0"] > 0
    assert_true_model(result["model"], truth)


def test_a_weak_direct_path_is_not_traded_for_a_lower_m(analyze, rng):
    truth = Truth(1.2e9, 1.7e10, 92, 92, 0.4, 1.5)
    signals = [truth.heat_flow(truth.ramp(rate, rows=800), rng) for rate in RATES_K_MIN]
    model = analyze(signals, "--json")["model"]
    assert model["option"] == "kamal-sourour"
    assert model["intervals"]["m"][0] < 0.4 < model["intervals"]["m"][1]


def test_two_energies_are_told_apart_and_spikes_do_no_harm(analyze, rng):
    truth = Truth(3e5, 1e10, 62, 90, 0.9, 1.2)
    signals = [truth.heat_flow(truth.ramp(rate, 0, 280), rng) for rate in RATES_K_MIN]
    signals[1].iloc[1500:1503, 2] += 0.4 * signals[1].iloc[:, 2].max()
    model = analyze(signals, "--json")["model"]
    assert (model["e1_kj_mol"], model["e2_kj_mol"]) == pytest.approx((62, 90), rel=0.03)


@pytest.mark.parametrize("kind", ["coarse", "clipped", "noisy"])
def test_rough_conversion_tables(analyze, ramps, rng, kind):
    def spoil(table):
        if kind == "noisy":
            return table.assign(Conversion=table.Conversion + rng.normal(0, 0.001, len(table)))
        return table[::60] if kind == "coarse" else table[table.Conversion.between(0.05, 0.95)]

    assert_true_model(analyze([spoil(ramp.iloc[:, :3]) for ramp in ramps], "--json")["model"])


def test_isotherms_alone(analyze, rng):
    holds = [TRUTH.hold(*hold) for hold in ((40, 20000), (60, 7000), (80, 3000))]
    result = analyze([TRUTH.heat_flow(hold, rng, 0.003, 0) for hold in holds], "--json")
    assert_true_model(result["model"])
    assert result["kissinger_kj_mol"] is None
    assert result["ea_kj_mol"] == pytest.approx(46.12, rel=0.02)
    assert "--full-heat" in said(result)


@pytest.mark.parametrize("jolt_w_g", [-5, 1.5])
def test_isotherms_with_a_start_up_transient_and_drift(analyze, rng, jolt_w_g):
    cures = [EPOXY.hold(*hold) for hold in EPOXY_HOLDS]
    signals = [with_transient(EPOXY.heat_flow(c, rng, 0.003, 0.02), jolt_w_g) for c in cures]
    result = analyze(signals, "--exotherm", "up", "--json")
    assert_true_model(result["model"], EPOXY)
    for run, cure in zip(result["runs"], cures, strict=True):
        assert run["enthalpy_j_g"] == pytest.approx(450, rel=0.02)
        assert run["peak_s"] == pytest.approx(cure.iloc[cure.iloc[:, 3].argmax(), 0], rel=0.03)


def test_cure_while_heating_up_to_a_hold_counts(analyze, rng):
    signals = []
    for hold_c, duration_s in EPOXY_HOLDS:
        time_s = np.linspace(0, duration_s, 3000)
        cure = EPOXY.cure(time_s, np.minimum(hold_c, 25 + time_s))
        signals.append(EPOXY.heat_flow(cure, rng, 0.003, 0))
    result = analyze(signals, "--exotherm", "up", "--model", "kamal-sourour", "--json")
    assert_true_model(result["model"], EPOXY)
    assert result["model"]["a1_per_s"] == pytest.approx(2e4, rel=0.15)


def test_a_scan_after_the_hold_gives_its_full_heat(analyze, rng):
    """The hold is the run even though the scan releases more."""
    time_s = np.arange(0.0, 23000, 4)
    temperature_c = np.interp(time_s, [0, 20000, 20300, 23000], [90, 90, 20, 300])
    cure = EPOXY.cure(time_s, temperature_c, lambda alpha, c: expit(50 * (c / 100 - 0.6 - alpha)))
    signal = EPOXY.heat_flow(cure, rng, 0.001, 0)
    (run,) = analyze([signal], "--exotherm", "up", "--json")["runs"]
    assert run["hold_c"] == pytest.approx(90)
    assert run["final_conversion"] == pytest.approx(cure.Conversion[5000], abs=0.03)


def test_the_uncured_resins_glass_step_stays_out_of_the_baseline(analyze, rng):
    signals = [TRUTH.heat_flow(TRUTH.ramp(rate, -80), rng, 0.002, 0) for rate in RATES_K_MIN]
    for signal, rate in zip(signals, RATES_K_MIN, strict=True):
        signal[HEAT_FLOW] -= 0.4 * rate / 60 * expit((signal["Temperature (°C)"] + 56) / 2)
    assert_true_model(analyze(signals, "--exotherm", "up", "--json")["model"])


def test_intervals_allow_for_a_baseline_that_had_to_be_drawn(analyze, rng):
    signals = [EPOXY.heat_flow(EPOXY.ramp(rate, 0, 330), rng, 0.002, 0) for rate in RATES_K_MIN]
    for signal in signals:
        decomposition = np.exp((signal["Temperature (°C)"] - 330) / 12)
        signal[HEAT_FLOW] += 0.15 * signal[HEAT_FLOW].max() * decomposition
    result = analyze(signals, "--exotherm", "up", "--json")
    assert not all(run["baseline_is_fitted"] for run in result["runs"])
    for name, true in (("m", 0.9), ("n", 1.5)):
        low, high = result["model"]["intervals"][name]
        assert low < true < high


def test_errors_of_temperature_do_not_change_the_model_chosen(analyze, rng):
    signals = [
        EPOXY.heat_flow(EPOXY.ramp(rate, 0, 300), rng) + np.array([0, error_k, 0])
        for rate, error_k in zip(RATES_K_MIN, (0.5, -0.6, 0.4, -0.2), strict=True)
    ]
    model = analyze(signals, "--json")["model"]
    assert model["option"] == "kamal-sourour"
    assert model["intervals"]["m"][0] < 0.9 < model["intervals"]["m"][1]


def test_a_second_exotherm_is_named(analyze, rng):
    signal = TRUTH.heat_flow(TRUTH.ramp(5, end_c=350), rng, 0.002, 0)
    signal[HEAT_FLOW] += 0.2 * np.exp(-(((signal["Temperature (°C)"] - 280) / 12) ** 2))
    assert "second exotherm, at 280 °C" in said(analyze([signal], "--exotherm", "up", "--json"))


@pytest.mark.parametrize("layout", ["stacked", "rate column", "column a rate", "column a hold"])
def test_several_runs_in_one_table(analyze, ramps, layout):
    tables = {rate: ramp.iloc[::15, :3] for rate, ramp in zip(RATES_K_MIN, ramps, strict=True)}
    if layout == "stacked":
        table = pd.concat(tables.values())
    elif layout == "rate column":
        table = pd.concat(t.iloc[:, 1:].assign(**{"β (°C/min)": r}) for r, t in tables.items())
    elif layout == "column a rate":
        columns = {f"α at {rate} K/min (%)": 100 * t.Conversion for rate, t in tables.items()}
        table = pd.DataFrame({"T (K)": tables[3].iloc[:, 1] + 273.15, **columns})
    else:
        columns = {f"{c} °C": TRUTH.hold(c, 6000, 300).Conversion for c in (40, 50, 60)}
        table = pd.DataFrame({"Time (min)": np.linspace(0, 100, 300), **columns})
    assert_true_model(analyze([table], "--model", "kamal-sourour", "--json")["model"])


def test_heat_flow_in_a_column_a_rate_is_not_taken_for_conversion(analyze, ramps):
    columns = {f"{r} K/min": 138 * t.iloc[:, 3] for r, t in zip(RATES_K_MIN, ramps, strict=True)}
    table = pd.DataFrame({"Temperature (°C)": ramps[0].iloc[:, 1], **columns})
    assert "--column" in analyze([table], code=2).text


def test_only_some_tables_start_after_the_cure_did(analyze):
    holds = [TRUTH.hold(c, 6000, 300).iloc[skip:, :3] for c, skip in ((40, 0), (50, 3), (60, 3))]
    assert_true_model(analyze(holds, "--json")["model"])


def test_a_vitrified_isotherm_gives_the_diffusion_factor(analyze, ramps, rng):
    hold = TRUTH.hold(30, 12000, factor=lambda alpha, _: 1 / (1 + np.exp(50 * (alpha - 0.7))))
    signals = [TRUTH.heat_flow(ramp, rng) for ramp in ramps[1:]]
    result = analyze([*signals, TRUTH.heat_flow(hold, rng, 0.003, 0)], "--json")
    assert_true_model(result["model"])
    (stall,) = result["model"]["stalls"]
    assert (stall["alpha_c"], stall["steepness"]) == pytest.approx((0.7, 50), rel=0.1)
    assert result["runs"][-1]["final_conversion"] == pytest.approx(hold.Conversion.max(), abs=0.01)
    assert "several steps" not in said(result)


def test_scans_that_end_a_little_early_are_completed_by_the_fit(analyze, rng):
    signals = [TRUTH.heat_flow(TRUTH.ramp(rate, end_c=125), rng) for rate in RATES_K_MIN]
    result = analyze(signals, "--json")
    assert_true_model(result["model"])
    assert result["runs"][-1]["enthalpy_j_g"] == pytest.approx(138, rel=0.03)
    assert "short of full cure" in said(result)


def test_scans_that_never_finish_give_no_numbers(analyze, rng):
    signals = [TRUTH.heat_flow(TRUTH.ramp(rate, end_c=80), rng) for rate in RATES_K_MIN]
    result = analyze(signals, "--json")
    assert (result["model"], result["ea_kj_mol"]) == (None, None)
    assert "ends before curing does" in said(result)


def test_tables_that_never_finish_give_no_numbers(analyze):
    result = analyze([TRUTH.hold(hold_c, 400) for hold_c in (30, 40, 50)], "--json")
    assert (result["model"], result["ea_kj_mol"]) == (None, None)
    assert "No run finishes curing" in said(result)


@pytest.mark.parametrize("repeats", [1, 3])
def test_one_heating_rate_gives_its_enthalpy_and_nothing_more(analyze, ramps, rng, repeats):
    signals = [TRUTH.heat_flow(ramps[2], rng) for _ in range(repeats)]
    result = analyze(signals, "--json")
    assert (result["model"], result["ea_kj_mol"], result["kissinger_kj_mol"]) == (None, None, None)
    assert result["runs"][0]["enthalpy_j_g"] == pytest.approx(138, rel=0.03)
    assert "at least three heating rates" in said(result)
    assert "no model to save" in analyze(signals, "--save", "pu.json", code=2).text


def test_one_heating_rate_will_do_with_a_known_energy(analyze, ramps, rng):
    assert_true_model(analyze([TRUTH.heat_flow(ramps[2], rng)], "--ea", 46.12, "--json")["model"])


@pytest.mark.parametrize("foreign", [(1,), (2, 3), (0, 1)])
def test_mixed_materials_give_no_numbers(analyze, ramps, rng, foreign):
    slower = replace(TRUTH, a1=7e3, a2=4e4)
    cures = [slower.ramp(RATES_K_MIN[i]) if i in foreign else ramps[i] for i in range(4)]
    result = analyze([TRUTH.heat_flow(cure, rng) for cure in cures], "--json")
    assert (result["model"], result["ea_kj_mol"], result["kissinger_kj_mol"]) == (None, None, None)
    assert "one material" in said(result)


@pytest.mark.parametrize(("index", "off_k"), [(0, -7), (1, 5), (3, 7)])
def test_one_stray_ramp_is_borne(analyze, ramps, index, off_k):
    tables = [ramp.iloc[::5, :3] for ramp in ramps]
    tables[index] = tables[index] + np.array([0, off_k, 0])
    result = analyze(tables, "--model", "nth-order", "--json")
    assert result["ea_kj_mol"] == pytest.approx(46.12, rel=0.03)
    assert "repeated medians" in said(result)


@pytest.mark.parametrize(("last_share", "is_kept"), [(0.03, True), (0.25, False)])
def test_a_hold_is_kept_if_its_tail_is_faint(analyze, rng, last_share, is_kept):
    truth = Truth(6e4, 6e5, 62, 62, 0.9, 1.0, enthalpy_j_g=300)
    cure = truth.hold(120, 40000, rows=8000)
    rate = cure["Rate (1/s)"]
    cure = cure[: rate[rate > last_share * rate.max()].index[-1]]
    result = analyze([truth.heat_flow(cure, rng, 0.001, 0)], "--exotherm", "up", "--json")
    heats = [run["enthalpy_j_g"] for run in result["runs"]]
    assert heats == (pytest.approx([300 * cure.Conversion.max()], rel=0.03) if is_kept else [])


def test_a_wrong_mass_is_named_and_does_not_move_the_model(analyze, ramps, rng):
    signals = [TRUTH.heat_flow(ramp, rng) for ramp in ramps]
    signals = [
        s.rename(columns={"Heat Flow (W/g)": "Heat Flow (mW)"}) * [1, 1, 10] for s in signals
    ]
    masses = [word for mass in (10, 10, 6, 10) for word in ("--mass", mass)]
    result = analyze(signals, *masses, "--json")
    assert_true_model(result["model"])
    assert result["runs"][2]["enthalpy_j_g"] == pytest.approx(230, rel=0.01)
    assert "run2.csv: its enthalpy" in said(result)


def test_a_baseline_that_the_user_chose_is_kept(analyze, ramps, rng):
    signals = [TRUTH.heat_flow(ramp, rng) for ramp in ramps]
    options = ("--baseline", "straight", "--limits", "-40..200", "--model", "nth-order")
    result = analyze(signals, *options, "--json")
    assert not any(run["baseline_is_fitted"] for run in result["runs"])
    assert [model["name"] for model in result["models"]] == ["nth-order"]
    assert not result["model"]["adequate"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--mass", 1, "--mass", 2), "once for each file"),
        (("--ea", "nan"), "not a number"),
        (("run0.csv",), "given twice"),
        (("--model", "nth-order", "--save", "run0.csv"), "like resin.json"),
    ],
)
def test_mistakes_are_explained(analyze, ramps, options, message):
    assert message in analyze([ramp[::10] for ramp in ramps], *options, code=2).text
