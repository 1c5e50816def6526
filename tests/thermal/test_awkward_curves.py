"""Curves that mislead an analyser, and answers that must never contradict themselves."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm, skewnorm

from campaign.plugin import CampaignError
from campaign_thermal.dma import analysis as dma
from campaign_thermal.dma import view as dma_view
from campaign_thermal.dsc import view as dsc_view
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.run import Run

from . import awkward_curves as curves
from .exports import DMA_HEADER, DSC_HEADER, network, scan, table, write

STATED = ["Sample mass: 10 mg", "Exotherm: up"]


def drawn(kind, seeds):
    return [kind(np.random.default_rng(seed)) for seed in seeds]


@pytest.mark.parametrize(
    ("number", "command", "key", "expected"),
    [
        (1, "dma", "tg_c", approx(120, abs=1)),
        (2, "gel", "crossover_s", approx(300, abs=5)),
        (3, "gel", "crossover_s", approx(300, abs=5)),
        (4, "gel", "crossover_s", approx(1300, abs=5)),
        (5, "dsc", "enthalpy_j_g", approx(27, abs=2)),
        (6, "dsc", "enthalpy_j_g", approx(305, abs=15)),
        (7, "dma", "tg_c", approx(87, abs=3)),
    ],
)
def test_awkward_exports(cli, shared_data, number, command, key, expected):
    (path,) = (shared_data / "instruments" / "awkward").glob(f"0{number}*")
    (result,) = cli("analyze", command, path, "--json").json["results"]
    assert result[key] == expected


def test_the_heat_up_to_a_hold_is_no_cure():
    for run, heat in drawn(curves.heat_up_to_a_hold, range(16)):
        analysis = analyse(run)
        heating, hold = analysis.legs
        assert (heating.events, heating.notes, hold.notes) == ([], [], [])
        assert analysis.enthalpy_j_g() == approx(heat, rel=0.04)


@pytest.mark.parametrize("lag_s", [8, 24])
@pytest.mark.parametrize(("heat", "cure_s"), [(40, 100), (40, 400), (300, 200)])
def test_a_cure_that_the_heat_up_hides_is_only_a_part(lag_s, heat, cure_s):
    time_s = np.arange(4200.0)
    celsius = curves.lagged(np.interp(time_s, [4, 55], [35, 120]), lag_s)
    per_s = np.exp(8000 / 393 - 8000 / (celsius + 273)) / cure_s
    w_g = heat * per_s * np.exp(-np.cumsum(per_s)) - 1.8 * np.gradient(celsius)
    with pytest.raises(CampaignError, match="under way"):
        analyse(curves.dsc_run(time_s, celsius, w_g)).enthalpy_j_g()


def test_a_sample_that_heats_itself_keeps_all_its_heat_and_says_so():
    for run, heat in drawn(curves.self_heating, (0, 2, 6, 7)):
        analysis = analyse(run)
        cure = analysis.cure_leg.exotherm
        assert analysis.enthalpy_j_g() == approx(heat, rel=0.04)
        assert cure.onset_c < cure.peak_c <= cure.end_c
        assert any("heated itself" in note for note in analysis.notes)


def test_a_faint_step_shortly_before_a_sharp_cure_is_only_a_candidate():
    for run, heat in drawn(curves.faint_step_before_a_sharp_cure, (1, 3, 4, 6)):
        analysis = analyse(run)
        assert analysis.glass_leg is None
        assert analysis.notes_settled_by("window")
        assert analysis.enthalpy_j_g() == approx(heat, rel=0.04)


def test_a_tg_before_cold_crystallisation_is_no_melt():
    for run, tg_c in drawn(curves.crystallising_coating, (7, 1017)):
        analysis = analyse(run)
        assert (analysis.legs[0].glass, analysis.cure_leg) == (None, None)
        assert analysis.glass_legs["dsc_second_heating"].glass.midpoint_c == approx(tg_c, abs=3)


def test_a_small_melt_before_a_large_one_is_no_tg():
    for run, _ in drawn(curves.two_melts, (0, 2, 10, 36)):
        assert analyse(run).glass_leg is None


@pytest.mark.parametrize(("again", "tg_c"), [("melts", None), ("softens", approx(58, abs=3))])
def test_an_overshoot_that_comes_back_as_a_melt_was_one(again, tg_c):
    time_s = np.arange(2701.0)
    celsius = np.interp(time_s, [0, 900, 1800, 2700], [0, 150, 0, 150])
    step, dip = 0.35 * norm.cdf(celsius, 60, 4), norm.pdf(celsius, 66, 3)
    last = 20 * norm.pdf(celsius, 64, 4) if again == "melts" else step
    cp = 1.2 + np.choose(np.minimum(time_s // 900, 2).astype(int), [step + 3 * dip, 0, last])
    first = analyse(curves.dsc_run(time_s, celsius, -cp * np.gradient(celsius))).legs[0]
    assert (first.glass and first.glass.midpoint_c) == tg_c


@pytest.mark.parametrize(("dip_j_g", "options"), [(3, []), (7, ["--window", "85..115"])])
def test_an_onset_after_its_midpoint_is_left_out(cli, dip_j_g, options):
    rows = scan(
        lambda c: -0.4 * norm.cdf(c, 100, 4) - dip_j_g * norm.pdf(c, 107, 2.5 if options else 2)
    )
    path = write(table(DSC_HEADER, rows, above=STATED))
    if options:  # so large a dip may be a melt
        assert cli("analyze", "dsc", path, "--json").json["results"][0]["tg_c"] is None
    (result,) = cli("analyze", "dsc", path, "--json", *options).json["results"]
    assert result["tg_c"] == approx(100, abs=2)
    assert result["segments"][0]["glass_transition"]["onset_c"] is None


def test_tg_is_the_shoulder_below_a_peak_in_flow():
    for run, tg_c in drawn(curves.flowing, range(40)):
        analysis = dma.analyse(run)
        assert analysis.transition().tan_delta_c == approx(tg_c, abs=3)
        assert analysis.chosen.moduli.crosslink_density_mol_m3 is None


def test_a_lone_peak_in_flow_is_taken_only_on_request():
    celsius = np.arange(20.0, 200)
    storage = 10 ** (9 - 6 * norm.cdf(celsius, 100, 15))
    tan_delta = 0.02 + 3 * np.exp(-0.5 * ((celsius - 120) / 18) ** 2)
    run = Run("simulated", temperature_c=celsius, storage_pa=storage, tan_delta=tan_delta)
    with pytest.raises(CampaignError, match="lies in flow") as refusal:
        dma.analyse(run).transition()
    assert [each.value for each in refusal.value.cause.remedies] == ["110..130"]
    found = dma.analyse(run, dma.DmaOptions(window_c=(110, 130))).transition()
    assert found.tan_delta_c == approx(120, abs=0.5)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_the_inflection_of_the_storage_modulus_is_an_outcome(cli, noise):
    rows = network()
    rows[:, 3] = 30 + 2970 * norm.sf(rows[:, 1], 147.3, 6)
    rows[:, 3] *= 1 + np.random.default_rng(0).normal(0, noise, len(rows))
    path = write(table(DMA_HEADER, rows))
    (result,) = cli("analyze", "dma", path, "--json").json["results"]
    assert result["inflection_c"] == approx(147.3, abs=0.2 + 40 * noise)
    outcomes = "outcomes: {tg: {unit: °C, method: dma_inflection}}\ngoal: {tg: max}"
    write(f"space: {{kind: mixture, components: [a, b]}}\n{outcomes}", "resin.yaml")
    cli("next", "resin")
    assert f"Tg = {round(result['inflection_c'], 2):g} °C" in cli("record", 1, "--dma", path).text


def is_in_order(*values):
    found = [value for value in values if value is not None]
    return bool(np.isfinite(found).all() and (np.diff(found) >= -1e-6).all())


def test_no_dsc_answer_contradicts_itself():
    checked = 0
    for seed in range(14):
        rng, sign = np.random.default_rng(seed), -1 if seed % 5 == 4 else 1
        travel = np.arange(0, 220, 0.4)
        at, sd = rng.uniform([50, 2], [80, 8])
        j_gk = -1.2 - rng.uniform(0.1, 0.6) * norm.cdf(travel, at, sd)
        j_gk -= rng.uniform(0, 6) * norm.pdf(travel, at + rng.uniform(0.5, 2.5) * sd, sd / 2)
        cure = skewnorm.pdf(travel, *rng.uniform([-5, 140, 3], [5, 190, 15]))
        celsius = 110 + sign * (travel - 110) + rng.uniform(0, 15) * cure / cure.max()
        run = curves.dsc_run(6 * travel, celsius, rng.normal(j_gk + 200 * cure, 0.003) / 6)
        window_c = tuple(sorted(110 + sign * (at + np.array([-15, 15]) - 110)))
        analysis = analyse(run, window_c=window_c if seed % 2 else None)
        for leg in dsc_view.as_json([(analysis, None)])["results"][0]["segments"]:
            way = -1 if leg["kind"] == "cooling" else 1
            for found, middle in (
                (leg["glass_transition"], "midpoint_c"),
                (leg["glass_transition"], "inflection_c"),
                (leg["exotherm"], "peak_c"),
            ):
                if found:
                    points = (found[key] for key in ("onset_c", middle, "end_c"))
                    assert is_in_order(*(each and way * each for each in points)), seed
                    checked += 1
    assert checked >= 20


def test_no_dma_answer_contradicts_itself():
    left_out = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        celsius = np.arange(rng.uniform(0, 90), 220, rng.choice([0.5, 2]))
        fall = rng.uniform(0.3, 4) * norm.cdf(celsius, *rng.uniform([90, 3], [150, 20]))
        rise = rng.choice([0, 5]) * norm.cdf(celsius, 185, 5)
        storage = 10 ** rng.normal(9.4 - fall + rise, rng.choice([0, 0.01]))
        tan_delta = 0.02 + rng.uniform(0.2, 2) * np.exp(-0.5 * ((celsius - 120) / 9) ** 2)
        moduli = {"storage_pa": storage, "loss_pa": storage * tan_delta, "tan_delta": tan_delta}
        options = dma.DmaOptions(moduli=dma.ModuliOptions(rubbery_at_c=210))
        analysis = dma.analyse(Run("simulated", temperature_c=celsius, **moduli), options)
        result = dma_view.result_of(analysis, analysis.chosen)
        for key in ("onset_c", "inflection_c", "loss_peak_c"):
            assert is_in_order(celsius[0], result[key], result["tg_c"]), seed
        assert is_in_order(result["rubbery_modulus_mpa"], result["glassy_modulus_mpa"]), seed
        left_out += any("would lie above" in note for note in analysis.notes)
    assert left_out >= 10
