import numpy as np
import pandas as pd
import pytest

from benchmarks.kinetics_curves import gelling, write_all

OMEGA, STORAGE, LOSS = "Angular frequency (rad/s)", "Storage modulus (Pa)", "Loss modulus (Pa)"


@pytest.fixture
def gel(cli, tmp_path):
    def call(tables, *options):
        finished = cli("analyze", "gel", *write_all(tables, tmp_path), *options, "--json")
        (result,) = finished.json["results"]
        return result

    return call


def sweep(time_s, storage, loss):
    return pd.DataFrame({"Time (s)": time_s, STORAGE: storage, LOSS: loss})


@pytest.mark.parametrize("exponent", [0.35, 0.5, 0.75])
def test_winter_chambon_finds_the_simulated_gel(gel, rng, exponent):
    result = gel([gelling(rng, exponent=exponent)])
    assert result["winter_chambon_s"] == pytest.approx(550, rel=0.03)
    assert result["relaxation_exponent"] == pytest.approx(exponent, abs=0.05)
    first, last = result["winter_chambon_window_s"]
    assert first <= result["winter_chambon_s"] <= last


def test_a_file_for_each_frequency(gel, rng):
    tables = [table for _, table in gelling(rng).groupby(OMEGA)]
    assert gel(tables)["winter_chambon_s"] == pytest.approx(550, rel=0.03)


def test_three_materials_at_three_frequencies_are_not_joined(cli, rng, tmp_path):
    samples = ((300, 1), (550, 10), (900, 100))
    tables = [gelling(rng, gel_s, exponent=0.5, rad_s=(rad_s,)) for gel_s, rad_s in samples]
    results = cli("analyze", "gel", *write_all(tables, tmp_path), "--json").json["results"]
    assert [each["crossover_s"] for each in results] == pytest.approx([300, 550, 900], rel=0.05)


def test_tan_delta_without_moduli(gel, rng):
    table = gelling(rng)
    table["tan δ"] = table.pop(LOSS) / table.pop(STORAGE)
    assert gel([table])["winter_chambon_s"] == pytest.approx(550, rel=0.03)


def test_frequencies_measured_in_turn_with_a_noisy_start(gel, rng):
    table = gelling(rng, step_s=2).iloc[::6].copy()
    table[STORAGE] += rng.normal(0, 0.05, len(table))
    assert (table[STORAGE] < 0).any()
    assert gel([table])["winter_chambon_s"] == pytest.approx(550, rel=0.03)


def test_two_frequencies_are_too_few(gel, rng):
    result = gel([gelling(rng, rad_s=(1, 10), exponent=0.5)])
    assert result["winter_chambon_s"] is None
    assert result["crossover_s"] == pytest.approx(550, rel=0.03)


def test_a_run_that_stops_while_liquid_has_no_gel_point(gel, rng):
    table = gelling(rng)
    result = gel([table[table["Time (s)"] < 480]])
    assert (result["winter_chambon_s"], result["crossover_s"], result["viscosity_s"]) == (None,) * 3


def test_the_crossover_is_neither_early_noise_nor_vitrification(gel, rng):
    time_s = np.arange(1.0, 1500)
    storage = np.minimum(100 * np.exp((time_s - 600) / 40), 1e9)
    tan_delta = np.exp(-(time_s - 600) / 100) + 1.5 * np.exp(-(((time_s - 1150) / 40) ** 2))
    loss = storage * tan_delta
    storage[:60] = loss[:60] * np.exp(rng.normal(0, 1, 60))
    assert gel([sweep(time_s, storage, loss)])["crossover_s"] == pytest.approx(600, abs=1)


def test_noise_has_no_gel_point(gel, rng):
    storage, loss = np.exp(rng.normal(0, 0.3, (2, 300)))
    result = gel([sweep(np.arange(300.0), storage, loss)])
    assert (result["crossover_s"], result["viscosity_s"]) == (None, None)


def test_viscosity_diverges_only_if_it_outruns_an_exponential(gel, rng):
    time_s = np.arange(0.0, 590, 2)
    noise = np.exp(rng.normal(0, 0.02, len(time_s)))

    def found(viscosity):
        table = pd.DataFrame({"Time (s)": time_s, "Viscosity (Pa s)": viscosity * noise})
        return gel([table])["viscosity_s"]

    assert found((1 - time_s / 600) ** -1.5) == pytest.approx(600, rel=0.01)
    assert found(np.exp(time_s / 80)) is None


def test_conversion_at_gel_allows_for_the_delay(gel, rng, model_file, tmp_path):
    """The model reaches α = 0.53 after 396.2 s at 50 °C."""
    table = gelling(rng, gel_s=336.2, step_s=2, noise=0.01)
    result = gel([table], "--model", model_file(), "--delay", 60, "--html", "gel.html")
    assert result["gel_alpha"] == pytest.approx(0.53, abs=0.005)
    assert result["gel_alpha_window"][0] <= result["gel_alpha"] <= result["gel_alpha_window"][1]
    page = (tmp_path / "gel.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2
    assert "curve of conversion" in page


def test_what_the_file_lacks_is_asked_for(cli, rng, model_file, tmp_path):
    table = gelling(rng)
    (path,) = write_all([table.drop(columns="Temperature (°C)")], tmp_path)
    assert "--hold" in cli("analyze", "gel", path, "--model", model_file(), code=2).text
    write_all([table.rename(columns={"Time (s)": "Time"})], tmp_path)
    assert "--unit time=" in cli("analyze", "gel", path, code=2).text
