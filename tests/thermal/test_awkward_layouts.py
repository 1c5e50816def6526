"""Signals on their own axes, other makers' headers and rounded times. All are simulated."""

import numpy as np
import pytest
from pytest import approx

from campaign.plugin import CampaignError
from campaign_thermal.readers import read_run
from campaign_thermal.readers.signals import recognise

from .exports import sweep, table, write

SIGNALS = {"Storage Modulus (MPa)": 3, "Loss Modulus (MPa)": 4, "Tan Delta": 5}


def side_by_side(pairs, header, label="", gap=False):
    """A table of (x, y) pairs of any lengths, with an empty column between them if `gap`."""
    columns = [[f"{value:.6g}" for value in column] for pair in pairs for column in pair]
    length = max(map(len, columns))
    rows = [header, *zip(*(each + [""] * (length - len(each)) for each in columns), strict=True)]
    if label:
        rows.insert(0, [label, ""] * len(pairs))
    between = ",," if gap else ","
    lines = (between.join(",".join(row[i : i + 2]) for i in range(0, len(row), 2)) for row in rows)
    return write("\n".join([*lines, ""]))


@pytest.mark.parametrize("label", ["", "bar 3", "bar 3 1Hz"])
@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("names", [[*SIGNALS], [*SIGNALS][:2], [*SIGNALS][::-2]])
def test_each_signal_is_read_against_its_own_temperatures(cli, label, gap, names):
    grids = (np.arange(20.0, 200, 2), np.arange(41.0, 190, 1.5), np.arange(33.3, 180, 3))
    pairs = [(x, sweep(x)[:, SIGNALS[name]]) for x, name in zip(grids, names, strict=False)]
    header = [cell for name in names for cell in ("Temperature (°C)", name)]
    path = side_by_side(pairs, header, label, gap)
    (result,) = cli("analyze", "dma", path, "--json").json["results"]
    assert (result["tg_c"], result["onset_c"]) == approx((120.3, 100.3), abs=0.7)


def test_own_temperatures_are_matched_leg_by_leg():
    def there_and_back(step_k, column):
        up = np.arange(20.0, 200, step_k)
        return np.vstack([sweep(up), sweep(up[::-1], tg_c=140)])[:, [1, column]].T

    header = ["Temperature (°C)", "E' (MPa)", "Temperature (°C)", "Tan Delta"]
    run = read_run(side_by_side([there_and_back(1, 3), there_and_back(1.7, 5)], header), "dma")
    tops = [run.part(leg) for leg in run.segments]
    assert [leg.temperature_c[np.nanargmax(leg.tan_delta)] for leg in tops] == approx(
        [120, 140], abs=1
    )
    with pytest.raises(CampaignError, match="cannot be matched"):
        read_run(side_by_side([there_and_back(1, 3), sweep()[5:, [1, 5]].T], header), "dma")


def gelling(time_s, gel_s=300.0):
    """G′ and G″ in Pa, which cross at `gel_s`."""
    return 100 * np.exp((time_s - gel_s) / 40), 100 * np.exp((time_s - gel_s) / 70)


def crossover_s(cli, path):
    (result,) = cli("analyze", "gel", path, "--json").json["results"]
    return result["crossover_s"]


def test_moduli_with_their_own_times(cli):
    one, other = np.arange(5.0, 500, 5), np.arange(32.0, 480, 7)
    pairs = [(one, gelling(one)[0]), (other, gelling(other)[1])]
    path = side_by_side(pairs, ["Time (s)", "G' (Pa)", "Time (s)", "G'' (Pa)"])
    assert crossover_s(cli, path) == approx(300, abs=1)


@pytest.mark.parametrize(
    "header",
    [
        "Time (sample)(s);Shear modulus (elastic component)(Pa);"
        "Shear modulus (viscous component)(Pa)",
        "Temps (s);Module élastique G' (Pa);Module visqueux G'' (Pa)",
        "Temps [s];Module de stockage [Pa];Module de pertes [Pa]",
        "Zeit [s];Schub-Speichermodul [Pa];Schub-Verlustmodul [Pa]",
        "Tiempo (s);Módulo de almacenamiento (Pa);Módulo de pérdida (Pa)",
        "Tempo (s);Modulo conservativo (Pa);Modulo dissipativo (Pa)",
        "Tempo (s);Módulo de armazenamento (Pa);Módulo de perda (Pa)",
        "時間（s）;貯蔵弾性率（Pa）;損失弾性率（Pa）",
        "时间 [s];储能模量 [Pa];损耗模量 [Pa]",
        "Aika [s];Varastomoduuli G' [Pa];Häviömoduuli (G'') [Pa]",
        "t in s;Modulus, storage (Pa);Modulus, loss (Pa)",
    ],
)
def test_headers_of_other_makers_and_languages(cli, header):
    time_s = np.arange(5.0, 500, 5)
    path = write(table(header.split(";"), np.c_[time_s, *gelling(time_s)], ";", ","))
    assert crossover_s(cli, path) == approx(300, abs=1)


@pytest.mark.parametrize(
    "header",
    ["log storage modulus", "log G' (Pa)", "Storage compliance (1/Pa)", "Shear stress (Pa)"],
)
def test_other_quantities_are_no_modulus(header):
    assert recognise(header) is None


def test_a_refusal_lists_the_columns_that_could_be_meant(cli):
    time_s = np.arange(5.0, 500, 5)
    header = ["Time (s)", *(f"Sensor {n} (V)" for n in range(40)), "Foo (Pa)", "Bar (Pa)"]
    path = write(table(header, np.c_[time_s, np.ones((len(time_s), 40)), *gelling(time_s)]))
    said = cli("analyze", "gel", path, code=2).text
    assert "42 'Foo (Pa)', 43 'Bar (Pa)'" in said
    assert "--column storage=N. To name 'loss', add --column loss=N" in said
    assert "--column loss=N" in cli("analyze", "gel", path, "--column", "storage=42", code=2).text


@pytest.mark.parametrize("gel_s", [1300, 1700])
@pytest.mark.parametrize(("unit", "per"), [("s", 1), ("min", 60)])
@pytest.mark.parametrize("rounded", [0, 1])
@pytest.mark.parametrize("step_s", [0.7, 3, 6])
def test_an_interval_with_times_to_three_figures(cli, gel_s, unit, per, rounded, step_s):
    turn_s = (1606.5 if unit == "s" else 1605.5, 1604)[rounded]
    intervals = [np.arange(turn_s, 1005, -step_s)[::-1], np.arange(turn_s + 0.5, 2000, step_s)]
    text = ""
    for number, time_s in enumerate(intervals):
        shown = [float(f"{t:.3g}") for t in time_s / per] if number == rounded else time_s / per
        rows = np.c_[shown, *gelling(time_s, gel_s)]
        text += table([f"Time ({unit})", "G' (Pa)", "G'' (Pa)"], rows, above=["Interval:"])
    assert crossover_s(cli, write(text)) == approx(gel_s, abs=3)


def test_rows_out_of_order_are_not_taken_for_rounding():
    time_s = np.arange(1000.0, 1500, 5)
    time_s[[50, 51]] = time_s[[51, 50]]
    path = write(table(["Time (s)", "G' (Pa)", "G'' (Pa)"], np.c_[time_s, *gelling(time_s, 1300)]))
    with pytest.raises(CampaignError, match="backwards"):
        read_run(path, "rheometer")
