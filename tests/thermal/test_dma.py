from pathlib import Path

import numpy as np
import pytest

from .exports import DMA_HEADER, dma_dialects, sweep, table, write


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
