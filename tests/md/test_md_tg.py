import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from campaign.plugin.tables import write_table
from campaign_md.analysis.scan import Record, split_legs
from tests.md.simulated import density, save, thermo

T = np.arange(700.0, 99, -20)
RHO = density(T).round(5)


def found(cli, *arguments):
    results = cli("analyze", "md-tg", *arguments, "--json").json["results"]
    return [(result["direction"], result["tg_k"]) for result in results]


def near(tg_k, within=1):
    return pytest.approx(tg_k, abs=within)


def test_published_networks(cli, shared_data):
    folder = shared_data / "instruments" / "md"
    with (folder / "vitrimer_tg.csv").open(encoding="utf-8") as file:
        published = [float(row["tg_md"]) for row in csv.DictReader(file)]
    out = cli("analyze", "md-tg", folder / "vitrimer_density.csv", "--replicas", 5, "--json").json
    assert len(out["results"]) == 115
    assert [each["density_break_k"] for each in out["replicas"]] == near(published, 2)
    assert 0 < out["declined"] == sum(each["tg_k"] is None for each in out["results"])


def test_published_heating_log(cli, shared_data):
    log = shared_data / "instruments" / "md" / "heating.log.lammps"
    assert found(cli, log) == [("heating", near(514, 3))]


@pytest.mark.parametrize(
    ("header", "columns", "separator"),
    [
        (["temperature", "density"], (T, RHO), ","),
        (["T (°C)", "Density (kg/m3)"], (T - 273.15, 1000 * RHO), "\t"),
        (["TEMP_C", "rho"], (T - 273.15, RHO), ";"),
        (["Temp/K", "Specific volume (cm3/g)"], (T, 1 / RHO), ","),
        (["Step", "Temp", "Volume"], (range(len(T)), T, 2e4 / RHO), " "),
        (["time", "T", "T_std", "density", "density_std"], (T[::-1], T, T / 50, RHO, RHO), ","),
        (["# TimeStep", "c_thermo_temp", "v_density"], (range(len(T)), T, RHO), " "),
    ],
)
def test_columns_are_found_by_their_usual_names(cli, header, columns, separator):
    path = save("scan.txt", header, zip(*columns, strict=True), separator)
    assert found(cli, path) == [("cooling", near(400))]


def test_spreadsheet_habits_change_nothing(cli):
    rows = [f"{t};{rho}".replace(".", ",") for t, rho in zip(T, RHO, strict=True)]
    text = "\r\n".join(["Run of May", "", "Temperature;Density", *rows[:5], ";", *rows[5:]])
    Path("scan.csv").write_bytes(text.encode("utf-16"))
    write_table(Path("scan.xlsx"), ["T", "density"], zip(T.tolist(), RHO.tolist(), strict=True))
    assert found(cli, "scan.csv", "scan.xlsx") == [("cooling", near(400))] * 2


def test_shuffled_rows_have_no_direction(cli):
    rows = np.random.default_rng(0).permutation(np.column_stack([T, RHO]))
    assert found(cli, save("scan.csv", ["T", "density"], rows)) == [("unordered", near(400))]


def test_legs_are_fitted_apart(cli):
    rows = [*zip(T, RHO, strict=True), *zip(T[::-1], density(T[::-1], 440), strict=True)]
    legs = found(cli, save("scan.csv", ["T", "density"], rows))
    assert legs == [("cooling", near(400)), ("heating", near(440))]


@pytest.mark.parametrize("layout", ["stacked", "columns", "pairs", "rows"])
def test_several_curves_in_one_table(cli, layout):
    first, second = density(T, 380), density(T, 420)
    numbers = range(len(T))
    header, rows = {
        "stacked": (["T", "rho"], np.column_stack([[*T, *T], [*first, *second]])),
        "columns": (["T", "density A", "density B"], np.column_stack([T, first, second])),
        "pairs": (["T1", "rho1", "T2", "rho2"], np.column_stack([T, first, T, second])),
        "rows": (
            [f"{name}{n}" for name in ("temperature", "density") for n in numbers],
            [[*T, *first], [*T, *second]],
        ),
    }[layout]
    legs = found(cli, save("scans.csv", header, rows))
    assert legs == [("cooling", near(380)), ("cooling", near(420))]


def test_a_replica_column_pools_each_system_apart(cli):
    rows = [
        (system, replica, t, density(t, tg_k + 10 * replica))
        for t in T
        for system, tg_k in (("soft", 300), ("hard", 450))
        for replica in (1, 2, 3)
    ]
    path = save("scans.csv", ["System", "Replica", "T", "density"], rows)
    pooled = cli("analyze", "md-tg", path, "--json").json["replicas"]
    assert [(each["name"], each["tg_k"]) for each in pooled] == [
        ("scans.csv, soft", near(320)),
        ("scans.csv, hard", near(470)),
    ]


def test_files_are_pooled_only_when_asked(cli):
    paths = [save(f"{k}.csv", ["T", "rho"], np.c_[T, density(T, k)]) for k in (390, 400, 410)]
    assert cli("analyze", "md-tg", *paths, "--json").json["replicas"] == []
    (pooled,) = cli("analyze", "md-tg", *paths, "--replicas", 3, "--json").json["replicas"]
    assert pooled["tg_k"] == near(400)
    assert "sets of 2" in cli("analyze", "md-tg", *paths, "--replicas", 2, code=2).text


def noisy_run(temperature_k, tg_k, rng, **options):
    jitter = rng.normal(size=(2, len(temperature_k)))
    values = density(temperature_k, tg_k) + 0.002 * jitter[0]
    return thermo(temperature_k * (1 + 0.015 * jitter[1]), values, **options)


def test_a_log_with_equilibration_two_legs_and_a_torn_end(cli):
    rng = np.random.default_rng(0)
    down = np.linspace(700, 100, 1500)
    Path("log.lammps").write_text(
        "LAMMPS (2 Aug 2023)\n"
        + thermo([300.0] * 20, np.linspace(0.3, 0.5, 20))  # a minimisation
        + thermo(np.linspace(300, 700, 200), [0.5] * 200)  # heating at constant volume
        + thermo(700 + rng.normal(0, 10, 400), np.minimum(np.linspace(0.5, 1.5, 400), 0.902))
        + noisy_run(down, 400, rng).replace("\n     50000", "\nWARNING: 1 2 3\n     50000")
        + noisy_run(np.full(300, 100.0), 400, rng)
        + noisy_run(down[::-1], 430, rng, finished=False)
        + "    150000 700.0 1.0 0.",
        encoding="utf-8",
    )
    assert found(cli, "log.lammps") == [("cooling", near(400, 4)), ("heating", near(430, 4))]


def test_a_stepwise_log_uses_the_settled_half_of_each_hold(cli):
    rng = np.random.default_rng(1)
    lag = np.exp(-np.arange(60) / 4)
    runs = [thermo(t + rng.normal(0, 5, 60), 2e4 / density(t + 20 * lag), "Volume") for t in T]
    Path("steps.log").write_text("".join(runs), encoding="utf-8")
    assert found(cli, "steps.log") == [("cooling", near(400, 3))]


def test_a_window_leaves_out_a_boiling_end(cli):
    path = save("scan.csv", ["T", "rho"], np.c_[T, RHO - 0.004 * np.maximum(T - 620, 0)])
    assert found(cli, path, "--window", 100, 610) == [("cooling", near(400))]
    assert "Widen" in cli("analyze", "md-tg", path, "--window", 100, 150, code=2).text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "neither a LAMMPS log nor"),
        ("T,density\n300,1.1\n310,1.0\n", "no cooling or heating leg"),
        ("T,density\n300,1.1\n-50,1.2\n", "row 3"),
        ("T,density\n25,1.1\n300,1.0\n", "put the unit in the header"),
        ("t (ps),density\n300,1.1\n", "neither a LAMMPS log nor"),
        ("T,density\n300,\n310,\n", "No row has both"),
        ("T,density\n300,1.1\n310,0\n", "above zero"),
        ("T,density\n300,1.1\n310,oops\n", "not a number"),
        ("T set,T real,density\n300,301,1.1\n", "Several columns"),
        (thermo(T, [1.1] * len(T)), "volume is constant"),
        (thermo(T, RHO, "PotEng"), "thermo_style"),
        ("units lj\n" + thermo(T, RHO), "reduced units"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_the_file_and_the_cause(cli, text, message):
    Path("input.txt").write_text(text, encoding="utf-8")
    refused = cli("analyze", "md-tg", "input.txt", code=2).text
    assert message in refused
    assert "input.txt" in refused


def test_the_terminal_and_the_page_say_why_there_is_no_tg(cli):
    rows = np.c_[T, RHO, 1.3 - 4e-4 * T]
    path = save("scans.csv", ["T", "density <b>$x$", "density [red]"], rows)
    shown = cli("analyze", "md-tg", path, "--html", "page.html", "--plots", "plots").text
    assert "density [red], cooling: no Tg, because there is no break" in shown
    assert "No Tg for 1 of 2 scans" in shown
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count("<img") == len(list(Path("plots").glob("*.png"))) == 2
    assert "<b>$x$" not in page


def test_the_fit_needs_no_extra():
    save("scan.csv", ["T", "rho"], np.c_[T, RHO])
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['lammps', 'radonpy', 'psutil']));"
        "from campaign.cli import run; run(['analyze', 'md-tg', 'scan.csv']);"
        "assert 'torch' not in sys.modules"
    )
    assert b"400" in subprocess.check_output([sys.executable, "-c", code])


def test_a_dip_in_the_temperature_does_not_split_a_leg_whose_direction_is_stated():
    kelvin = np.linspace(150, 650, 100)
    kelvin[70] -= 80
    record = Record("box", kelvin, 1.2 - 3e-4 * kelvin, direction="heating")
    assert [len(leg.temperature_k) for leg in split_legs(record)] == [100]
    twice = Record("box", np.tile(kelvin, 2), np.tile(record.density, 2), direction="heating")
    assert len(split_legs(twice)) == 2
