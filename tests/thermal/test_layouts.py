"""Exports whose layout is not one plain table. All are simulated."""

from pathlib import Path

import numpy as np
import pytest
from xlsxwriter import Workbook

from campaign.plugin import CampaignError
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run, read_runs

from .exports import (
    DSC_HEADER,
    frequency_pairs,
    netzsch_side_by_side,
    partly_cured,
    rheometer_intervals,
    sweep,
    ta_binary,
    table,
    write,
)


@pytest.mark.parametrize("decimal", ".,")
def test_legs_side_by_side(cli, decimal):
    a, b = cli("analyze", "dsc", write(netzsch_side_by_side(decimal)), "--json").json["results"]
    assert [(each["name"], each["mass_mg"]) for each in (a, b)] == [("A", 10.5), ("B", 7.5)]
    assert [leg["rate_k_min"] for leg in b["segments"]] == pytest.approx([20, -10])
    assert b["tg_by_method_c"] == pytest.approx({"dsc_midpoint": 120, "dsc_cooling": 116}, abs=0.3)


def test_one_of_the_legs_side_by_side():
    run = read_run(write(netzsch_side_by_side()), "dsc", ReadOptions(columns=["heat_flow=5"]))
    assert ([leg.kind for leg in run.segments], run.mass_mg) == (["cooling"], 7.5)


def test_frequencies_grouped_by_signal(cli):
    path = write(frequency_pairs())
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
    (run,) = read_runs(write(rheometer_intervals()), "rheometer")
    assert (run.storage_pa[29], run.viscosity_pa_s[30]) == (30, 25)
    assert np.isnan(run.storage_pa[30:]).all()


def test_ta_binary():
    rows, path = partly_cured(200), Path("run.001")
    path.write_bytes(content := ta_binary(rows))
    run = read_run(path, "dsc")
    assert (run.mass_mg, run.exotherm) == (10, "up")
    assert run.heat_flow_mw == pytest.approx(rows[:, 2])
    other_count = content.replace(b"\f\0\x03", b"\f\0\x04", 1)
    for damaged, problem in ((content[:-50], "cut short"), (other_count, "does not match")):
        path.write_bytes(damaged)
        with pytest.raises(CampaignError, match=problem):
            read_run(path, "dsc")


def test_the_geometry_above_frequency_pairs_is_kept():
    run = read_run(write("Geometry: torsion\n" + frequency_pairs()), "dma")
    assert (run.modulus_kind, set(run.frequency_hz)) == ("shear", {0.1, 1, 10})


def test_each_sheet_has_its_own_geometry():
    with Workbook("runs.xlsx") as workbook:
        for symbol in "EG":
            sheet = workbook.add_worksheet(symbol)
            sheet.write_row(0, 0, ["Temperature (°C)", f"{symbol}′ (MPa)", "Tan Delta"])
            for number, row in enumerate(sweep()[:, 1::2], 1):
                sheet.write_row(number, 0, row)
    assert [run.modulus_kind for run in read_runs(Path("runs.xlsx"), "dma")] == ["tensile", "shear"]
