from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from campaign.plugin import CampaignError
from campaign_thermal.dma.measure import measure

from .exports import DMA_HEADER, dma_dialects, network, sweep, table, write


@pytest.fixture
def dma(cli):
    def analyse(rows, *options, header=DMA_HEADER):
        return cli("analyze", "dma", write(table(header, rows)), "--json", *options).json["results"]

    return analyse


@pytest.mark.parametrize("step_k", [0.01, 1, 3])
def test_the_three_points_lie_between_rows(dma, step_k):
    fine = sweep(np.arange(20, 200, 0.001))
    (result,) = dma(sweep(np.arange(20, 200, step_k)))
    assert result["tg_c"] == pytest.approx(120.3, abs=0.1)
    assert result["loss_peak_c"] == pytest.approx(fine[fine[:, 4].argmax(), 1], abs=0.3)
    assert result["onset_c"] == pytest.approx(100.3, abs=0.3)
    assert result["heating_rate_k_min"] == pytest.approx(2)


@pytest.mark.parametrize("text", dma_dialects(sweep()).values(), ids=range(6))
def test_every_vendor_gives_the_same_answer(cli, text):
    (result,) = cli("analyze", "dma", write(text), "--json").json["results"]
    assert (result["frequency_hz"], result["tg_c"]) == (1, pytest.approx(120.3, abs=0.05))


def test_kelvin_radians_and_pascals(dma):
    header = ("t (s)", "T (K)", "ω (rad/s)", "E' (Pa)", "E'' (Pa)")
    rows = sweep()[:, :5] * [60, 1, 2 * np.pi, 1e6, 1e6] + [0, 273.15, 0, 0, 0]
    assert dma(rows, header=header)[0] == pytest.approx(dma(sweep())[0])


@pytest.mark.parametrize("layout", ["interleaved", "grouped", "grouped, no time", "side by side"])
def test_frequencies_are_split_and_cooling_is_left_out(dma, layout):
    there_and_back = np.r_[20:200, 200:20:-1].astype(float)
    parts = [sweep(there_and_back, 120 + 5 * np.log10(hz), hz) for hz in (0.1, 2, 10)]
    for part in parts:
        part[180:, 5] = 2 * sweep(there_and_back, 90)[180:, 5]
    rows, header = np.vstack(parts), DMA_HEADER
    if layout == "interleaved":
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
    elif layout == "grouped, no time":
        rows, header = rows[:, 1:], header[1:]
    elif layout == "side by side":
        rows = np.c_[parts[0][:, 1], *(part[:, 5] for part in parts)]
        header = ("Temp./°C", "tan d(0.1 Hz)", "tan d(2 Hz)", "tan d(10 Hz)")
    results = dma(rows, header=header)
    assert [result["frequency_hz"] for result in results] == [0.1, 2, 10]
    assert [result["tg_c"] for result in results] == pytest.approx([115, 121.5, 125], abs=0.1)
    assert [result["selected"] for result in results] == [False, True, False]


def test_a_second_heating_is_chosen_by_segment(dma):
    celsius = np.r_[20:200, 200:20:-1, 20:200].astype(float)
    rows = np.vstack([sweep(celsius, 110)[:180], sweep(celsius, 130)[180:]])
    assert dma(rows)[0]["tg_c"] == pytest.approx(110, abs=0.1)
    assert dma(rows, "--segment", 3)[0]["tg_c"] == pytest.approx(130, abs=0.1)


def test_step_and_hold(dma):
    rows = sweep(np.repeat(np.arange(20.0, 200, 5), 8))
    rows[:, 0] = np.arange(len(rows)) / 2
    assert dma(rows)[0]["tg_c"] == pytest.approx(120.3, abs=0.3)


def test_spikes_are_passed_over_and_a_second_peak_is_reported(dma):
    rows = sweep()
    rows[:, 5] += 0.4 * sweep(tg_c=60)[:, 5]
    rows[[10, 150, 151], 5] = 6
    (result,) = dma(rows)
    assert [result["tg_c"], result["second_peak_c"]] == pytest.approx([120.3, 60], abs=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_a_specimen_that_breaks_after_tg_keeps_it(dma, seed):
    rows, rng = sweep(), np.random.default_rng(seed)
    rows[150:, 3] *= 10 ** rng.uniform(-3, -1, 30)
    rows[150:, 5] = rng.uniform(-2, 6, 30)
    assert dma(rows)[0]["tg_c"] == pytest.approx(120.3, abs=0.1)


def test_a_table_for_each_frequency(cli):
    parts = [
        table(DMA_HEADER[1::4], sweep(tg_c=tg_c)[:, 1::4], above=[f"Frequency: {hz} Hz"])
        for hz, tg_c in ((10, 127), (1, 120))
    ]
    results = cli("analyze", "dma", write("".join(parts)), "--json").json["results"]
    assert {r["frequency_hz"]: r["tg_c"] for r in results} == pytest.approx({1: 120, 10: 127})


def without_a_peak(extra):
    rows = sweep(np.arange(-120.0, 60), tg_c=200)
    rows[:, 5] += extra(rows[:, 1])
    return rows


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (sweep()[:95], "edge of the scan, where it ends at 114 °C"),
        (sweep()[105:], "edge of the scan, where it starts at 125 °C"),
        (without_a_peak(lambda c: 5.0 * (c == 10)), "only a spike, at 10.0 °C"),
        (without_a_peak(lambda c: 0.05 * np.exp(-(((c + 50) / 35) ** 2))), "too weak"),
        (np.c_[1:13, np.full(12, 40), 2.0 ** np.arange(12), np.ones((12, 3))], "frequency sweep"),
    ],
)
def test_no_tg_comes_with_its_reason(cli, rows, reason):
    assert reason in cli("analyze", "dma", write(table(DMA_HEADER, rows)), code=2).text


def test_table_and_plot(cli):
    shown = cli("analyze", "dma", write(table(DMA_HEADER, sweep())), "--plot", "check.svg").text
    assert "Tg 120.3 °C (tan δ peak, 1 Hz, heating at 2 K/min)" in shown
    picture = Path("check.svg").read_text(encoding="utf-8")
    assert all(label in picture for label in ("tan δ peak 120.3", "Onset 100.3", "Loss peak"))


def under_cured(heights=(0.38, 0.4), falls=(1.1, 1.2), rise=0.5, end_c=230.0, noise=0.0):
    """Simulated: log10 E' falls at 95 °C, rises around 125 °C and falls again at 165 °C."""
    rows = sweep(np.arange(30.0, end_c))
    celsius, rng = rows[:, 1], np.random.default_rng(3)
    steps = zip((-falls[0], rise, -falls[1]), (91, 125, 161), strict=True)
    rows[:, 3] = 10 ** (3.45 + sum(size * norm.cdf(celsius, at_c, 7) for size, at_c in steps))
    peaks = zip(heights, (95, 165), strict=True)
    rows[:, 5] = 0.02 + sum(h * np.exp(-0.5 * ((celsius - at_c) / 8) ** 2) for h, at_c in peaks)
    rows[:, [3, 5]] *= 1 + rng.normal(0, noise, (len(rows), 2))
    rows[:, 4] = rows[:, 3] * rows[:, 5]
    return rows


@pytest.mark.parametrize(
    "rows",
    [
        under_cured(),
        under_cured(heights=(0.15, 0.9), noise=0.02),
        under_cured(heights=(0.08, 0.2), falls=(0.25, 0.6), rise=0.12),  # a laminate
        under_cured(heights=(0.2, 0.9), falls=(0.4, 1.5), rise=0.3, end_c=162),
        under_cured(heights=(0.8, 0), falls=(2, 0), rise=0.6),
    ],
    ids=["second higher", "first faint", "little softening", "ends in the second", "one peak"],
)
def test_an_under_cured_specimen_gives_its_first_transition(cli, rows):
    found = cli("analyze", "dma", write(table(DMA_HEADER, rows)), "--json").json
    (result,) = found["results"]
    assert result["tg_c"] == pytest.approx(95, abs=0.7)
    assert result["under_cured"]
    assert "cured on" in found["warnings"][0]
    assert (result["rubbery_modulus_mpa"], result["crosslink_density_mol_m3"]) == (None, None)


def test_the_first_collapse_is_tg_even_if_the_modulus_never_rises(dma):
    (result,) = dma(under_cured(heights=(0.3, 0.8), rise=0))
    assert [result["tg_c"], result["second_peak_c"]] == pytest.approx([95, 165], abs=0.1)


def test_a_toughener_is_not_the_tg(dma):
    (result,) = dma(under_cured(heights=(0.1, 0.8), falls=(0.2, 2), rise=0))
    assert (result["tg_c"], result["under_cured"]) == (pytest.approx(165, abs=0.1), False)


def test_two_like_peaks_with_no_modulus_are_the_users_choice(cli):
    path = write(table(DMA_HEADER[1::4], under_cured()[:, 1::4]))
    assert "at 95.0 and 165.0 °C" in cli("analyze", "dma", path, code=2).text
    for window, tg_c in (("85..105", 95), ("150..180", 165)):
        (result,) = cli("analyze", "dma", path, "--window", window, "--json").json["results"]
        assert result["tg_c"] == pytest.approx(tg_c, abs=0.1)
    assert "no peak from 20 to 50" in cli("analyze", "dma", path, "--window", "20..50", code=2).text
    assert "--window: '90' is not" in cli("analyze", "dma", path, "--window", "90", code=2).text


def test_moduli_and_crosslink_density_meet_the_reference(dma):
    (result,) = dma(network())
    assert [result["glassy_modulus_at_c"], result["glassy_modulus_mpa"]] == pytest.approx(
        [25, 3000]
    )
    rubber = [result["rubbery_modulus_at_c"], result["rubbery_modulus_mpa"]]
    assert rubber == pytest.approx([200, 30], abs=0.01)
    assert result["crosslink_density_mol_m3"] == pytest.approx(2542, abs=1)
    (asked,) = dma(network(), "--rubbery-at", 240, "--glassy-at", 60)
    assert (asked["glassy_modulus_at_c"], asked["rubbery_modulus_at_c"]) == (60, 240)
    assert asked["crosslink_density_mol_m3"] == pytest.approx(2542, abs=1)


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_rubber_is_not_taken_to_cure_on(dma, seed):
    (result,) = dma(network(noise=0.08, seed=seed))
    assert result["under_cured"] is False
    assert result["crosslink_density_mol_m3"] == pytest.approx(2542, rel=0.08)


def test_a_wide_transition_is_read_where_it_levels_off(dma):
    (result,) = dma(network(width_k=25))
    assert result["rubbery_modulus_at_c"] > 205
    assert result["crosslink_density_mol_m3"] == pytest.approx(2542, rel=0.15)


@pytest.mark.parametrize(
    ("storage", "above", "options", "factor"),
    [
        ("G' (MPa)", (), (), 3),
        ("Storage Modulus (MPa)", ["Geometry: Torsion rectangular"], (), 3),
        ("Storage Modulus (MPa)", (), ("--modulus", "shear"), 3),
        ("E' (MPa)", ["Clamps: torsion, tension"], (), 1),
    ],
)
def test_a_shear_modulus_counts_three_times(cli, storage, above, options, factor):
    text = table((DMA_HEADER[1], storage, DMA_HEADER[5]), network()[:, 1::2], above=above)
    (result,) = cli("analyze", "dma", write(text), *options, "--json").json["results"]
    assert result["crosslink_density_mol_m3"] == pytest.approx(2542 * factor, rel=0.001)


@pytest.mark.parametrize(
    ("rows", "header", "reason"),
    [
        (network(end_c=180), DMA_HEADER, "measured only to 179 °C"),
        (network(rubber_mpa=900), DMA_HEADER, "too stiff for a rubber"),
        (network()[:, 1::2], (DMA_HEADER[1], "Storage Modulus", "Tan Delta"), "--unit storage="),
    ],
)
def test_no_crosslink_density_comes_with_its_reason(cli, rows, header, reason):
    found = cli("analyze", "dma", write(table(header, rows)), "--json").json
    assert found["results"][0]["crosslink_density_mol_m3"] is None
    assert reason in found["moduli_notes"][0]


def test_readings_of_the_moduli():
    methods = [
        "dma_tan_delta",
        "dma_glassy_modulus",
        "dma_rubbery_modulus",
        "dma_crosslink_density",
    ]
    readings = measure([write(table(DMA_HEADER, network()))], methods, {})
    assert [(each.value, each.unit) for each in readings] == [
        (160, "°C"),
        (3000, "MPa"),
        (30, "MPa"),
        (2542, "mol/m³"),
    ]
    soft = write(table(DMA_HEADER, under_cured()))
    kept = measure([soft], methods, {})
    assert [each.method for each in kept] == methods[:2]
    assert "network changed" in kept[0].warnings[-1]
    with pytest.raises(CampaignError, match="network changed"):
        measure([soft], methods[2:], {})


def test_specimens_that_disagree_are_not_averaged(cli):
    space = "space: {kind: mixture, components: [a, b]}"
    write(f"{space}\noutcomes: [tg]\ngoal: {{tg: max}}\n", "resin.yaml")
    cli("next", "resin", "--batch", 2)
    for name, tg_c in (("a.txt", 100), ("b.txt", 125), ("c.txt", 106)):
        write(table(DMA_HEADER, sweep(tg_c=tg_c)), name)
    refusal = cli("record", 1, "--dma", "a.txt", "--dma", "b.txt", code=2).text
    assert "a.txt 100 °C, b.txt 125 °C" in refusal
    assert "Tg = 103" in cli("record", 1, "--dma", "a.txt", "--dma", "c.txt").text


def test_the_shared_under_cured_specimens(cli, shared_data):
    paths = sorted((shared_data / "instruments/made-up").glob("1[78]_*"))
    results = cli("analyze", "dma", *paths, "--json").json["results"]
    assert [result["tg_c"] for result in results] == pytest.approx([95, 95, 98], abs=0.2)
    assert all(result["under_cured"] for result in results)


def test_the_real_epoxies_are_fully_cured_networks(cli, shared_data):
    paths = sorted((shared_data / "instruments").glob("dma-epoxy-*/*"))
    results = cli("analyze", "dma", *paths, "--json").json["results"]
    assert not any(result["under_cured"] for result in results)
    assert all(result["crosslink_density_mol_m3"] for result in results)


def test_record_stores_the_moduli(cli):
    space = "space: {kind: mixture, components: [a, b]}"
    outcomes = "{tg: {unit: °C}, glassy_modulus: {unit: GPa}, crosslink_density: {unit: mol/m3}}"
    write(f"{space}\noutcomes: {outcomes}\ngoal: {{tg: max}}\n", "resin.yaml")
    cli("next", "resin", "--batch", 2)
    path = write(table(DMA_HEADER, network()))
    shown = cli("record", 1, "--dma", path, "--modulus", "shear", "--rubbery-at", 220).text
    assert "glassy modulus = 3 GPa" in shown
    assert "crosslink density = 7626" in shown
