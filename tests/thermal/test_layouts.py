"""Exports whose layout is not one plain table. All are simulated."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from campaign.plugin import CampaignError
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run, read_runs

from .exports import DSC_HEADER, lines, partly_cured, sweep, table, write


def compare_export(decimal="."):
    """Two samples, each heated at 20 K/min and cooled at 10."""
    facts = {
        "EXPORTTYPE": ["DATA COMPARE"] * 4,
        "FILE": ["a.ngb", "a.ngb", "b.ngb", "b.ngb"],
        "SAMPLE": ["A", "A", "B", "B"],
        "SAMPLE MASS /mg": ["10.5", "10.5", "7.5", "7.5"],
        "EXO": ["-1"] * 4,
        "RANGE": ["0°C/20.0(K/min)/200°C", "200°C/10.0(K/min)/0°C"] * 2,
    }
    head = [f"#{key}:".ljust(30) + "".join(v.ljust(29) for v in row) for key, row in facts.items()]
    celsius = np.arange(0.0, 201)
    legs = [
        (1.2 + 0.3 * norm.cdf(celsius, tg_c, 4)) * rate / 60
        for tg_c, rate in ((90, 20), (86, -10), (120, 20), (116, -10))
    ]
    head = [line.replace(".5", f"{decimal}5").replace(".0", f"{decimal}0") for line in head]
    header = "##Temp./°C" + ";DSC/(mW/mg)" * 4
    return write("\n".join([*head, "", header, *lines(np.c_[celsius, *legs], ";", decimal), ""]))


@pytest.mark.parametrize("decimal", ".,")
def test_legs_side_by_side(cli, decimal):
    a, b = cli("analyze", "dsc", compare_export(decimal), "--json").json["results"]
    assert [(each["name"], each["mass_mg"]) for each in (a, b)] == [("A", 10.5), ("B", 7.5)]
    assert [leg["rate_k_min"] for leg in b["segments"]] == pytest.approx([20, -10])
    assert b["tg_by_method_c"] == pytest.approx({"dsc_midpoint": 120, "dsc_cooling": 116}, abs=0.3)


def test_one_of_the_legs_side_by_side():
    run = read_run(compare_export(), "dsc", ReadOptions(columns=["heat_flow=5"]))
    assert ([leg.kind for leg in run.segments], run.mass_mg) == (["cooling"], 7.5)


def test_frequencies_grouped_by_signal(cli):
    sweeps = {hz: sweep(tg_c=tg_c) for hz, tg_c in ((0.1, 114), (1, 120), (10, 126))}
    signals = {"Storage Modulus (MPa)": 3, "Tan Delta": 5}
    labels = [cell for _ in signals for hz in sweeps for cell in (f"bar {hz}Hz", "")]
    header = [cell for name in signals for _ in sweeps for cell in ("Temperature (°C)", name)]
    rows = np.hstack([each[:, [1, i]] for i in signals.values() for each in sweeps.values()])
    path = write(table(header, rows, above=[",".join(labels)]))
    results = cli("analyze", "dma", path, "--json").json["results"]
    found = {each["frequency_hz"]: each["tg_c"] for each in results}
    assert found == pytest.approx({0.1: 114, 1: 120, 10: 126}, abs=0.2)


def test_pyris_with_half_its_header():
    rows = partly_cured(100) * [1 / 60, 1, 1]
    header = ("Time", "Unsubtracted", "Baseline", "Program", "Sample", "Approx.", "Heat Flow")
    zero = np.zeros(100)
    cells = np.c_[rows[:, [0, 2]], zero, rows[:, [1, 1]], zero, zero + 1.25]
    run = read_run(write(table(header, cells, "\t")), "dsc")
    assert run.heat_flow_mw == pytest.approx(rows[:, 2])


def test_a_constant_is_no_heat_flow():
    rows = partly_cured(100) * [1, 1, 0] + [0, 0, 1.25]
    with pytest.raises(CampaignError, match="is constant"):
        read_run(write(table(DSC_HEADER, rows)), "dsc")


def test_counts_with_a_short_row_of_units():
    head = ["E In : 250.00 /mW", "Time    Temperature  X-value", "[hh:mm:ss.]   [°C]"]
    rows = [f" 00:00:{s:02}.0   {30 + s / 6:.2f}   {-500 - s}" for s in range(60)]
    run = read_run(write("\n".join([*head, *rows, ""])), "dsc")
    assert (run.time_s[-1], run.temperature_c[0], run.heat_flow_mw[0]) == (59, 30, -2)


def test_intervals_with_different_signals():
    head = ["Time,Storage Modulus,Loss Modulus,Viscosity", "[s],[Pa],[Pa],[Pa·s]"]
    oscillating = [f"{s},{s},10,******" for s in range(1, 31)]
    rotating = [f"{s},******,******,25" for s in range(31, 61)]
    text = "\n".join([*head, *oscillating, "Interval:,,2,", *head, *rotating, ""])
    (run,) = read_runs(write(text), "rheometer")
    assert (run.storage_pa[29], run.viscosity_pa_s[30]) == (30, 25)
    assert np.isnan(run.storage_pa[30:]).all()


def test_ta_binary():
    rows = partly_cured(200) * [1 / 60, 1, 1]
    signals = ["Sig1 Time (min)", "Sig2 Temperature (°C)", "Sig3 Heat Flow (mW)"]
    head = "\r\n".join(["\ufeffCLOSED", "Size 10.0000 mg", "Exotherm UP", *signals, "\f"])
    numbers = np.vstack([rows, [-100, 0, 0]]).astype("<f4").tobytes()
    path = Path("run.001")
    path.write_bytes(head.encode("utf-16-le") + b"\x03" + numbers)
    run = read_run(path, "dsc")
    assert (run.mass_mg, run.exotherm) == (10, "up")
    assert run.heat_flow_mw == pytest.approx(rows[:, 2])
    for body, problem in ((b"\x03" + numbers[:-50], "cut short"), (b"\x04", "does not match")):
        path.write_bytes(head.encode("utf-16-le") + body)
        with pytest.raises(CampaignError, match=problem):
            read_run(path, "dsc")
