"""The jobs and their folder, with stand-ins for LAMMPS."""

import csv
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from campaign.plugin import CampaignError
from campaign_md.simulation.engine import Engine
from campaign_md.simulation.folder import open_run
from tests.md.simulated import density

pytest.importorskip("lammps")

SYSTEM = "monomers: {a: O=C=NCCN=C=O, b: OCCO}\n"


@pytest.fixture
def still_atoms(monkeypatch):
    """Atoms never move, so no bond can relax, and each ramp breaks at 400 K."""
    ramps = []

    def run(engine, network, field, stage):
        if "ave/time" in stage:
            ramps.append([float(k) for k in stage.split("npt temp")[1].split()[:2]])
        return network

    def averages(engine):
        start_k, end_k = ramps[-1]
        edges_k = np.linspace(start_k, end_k, round(abs(end_k - start_k) / 5) + 1)
        middles_k = (edges_k[1:] + edges_k[:-1]) / 2
        return np.c_[middles_k, density(middles_k)]

    monkeypatch.setattr(Engine, "run", run)
    monkeypatch.setattr(Engine, "averages", averages)
    return ramps


def run(cli, settings, *options, code=0):
    Path("s.yaml").write_text(SYSTEM + settings, encoding="utf-8")
    return cli("md", "run", "s.yaml", "--workers", 1, *options, code=code)


def test_a_stalled_cure_is_reported_as_reached(cli, still_atoms):
    out = run(cli, "cure: [0.5, 0.9]\npreset: smoke\nprotocol: {heating: no}", "--json").json
    assert [(each["alpha"], each["stalled"]) for each in out["results"]] == [(0, True)]
    assert "stalled at a cure of 0, short of the 0.9" in out["warnings"][0]


def test_a_scan_resumes_midway_and_its_table_is_in_celsius(cli, still_atoms, monkeypatch):
    settings = "cure: [0]\nprotocol: {heating: no, rate_k_ns: 1000}"
    averages = Engine.averages

    def interrupted(engine):
        if len(still_atoms) == 3:
            raise KeyboardInterrupt
        return averages(engine)

    monkeypatch.setattr(Engine, "averages", interrupted)
    run(cli, settings, code=130)
    shown = run(cli, settings).text
    assert [start_k for start_k, _ in still_atoms] == [650, 625, 600, *range(600, 150, -25)]
    assert "cooling 50% done" in shown
    assert "0.000 cooling 1.122 127" in shown
    with Path("s-screen/tg-cure.csv").open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert float(row["low"]) <= float(row["tg_c"]) <= float(row["high"])
    assert (float(row["tg_c"]), row["preset"]) == (pytest.approx(126.85, abs=0.5), "screen")


@pytest.mark.parametrize(
    ("printed", "message", "calls"),
    [
        ("ERROR: Unrecognized dihedral style", "Unrecognized dihedral style", 1),
        ("ERROR: Lost atoms", "became unstable", 2),
    ],
)
def test_a_failing_lammps_is_quoted(cli, printed, message, calls):
    code = f"print({printed!r}); open('calls', 'a').write('x'); exit(1)"
    own = shlex.join([sys.executable, "-c", code])
    assert message in run(cli, "cure: [0]\npreset: smoke", "--lammps", own, code=2).text
    assert Path("s-smoke/replica-1/lammps/calls").stat().st_size == calls


def test_a_missing_lammps_is_named(cli):
    refused = run(cli, "cure: [0]\npreset: smoke", "--lammps", "no-such-lmp -sf omp", code=2)
    assert "'no-such-lmp' is not found" in refused.text


def test_a_folder_serves_one_run_and_its_jobs_stop_with_it():
    with open_run(Path("run"), {"seed": 1}) as folder:
        folder.check_wanted()
        with pytest.raises(CampaignError, match="Another run"), open_run(Path("run"), {"seed": 1}):
            pass
    with pytest.raises(CampaignError, match="stopped"):
        folder.check_wanted()


def test_a_folder_of_other_files_is_left_alone(cli):
    assert "holds other files" in run(cli, "cure: [0]", "--out", ".", code=2).text
    assert [path.name for path in Path().iterdir()] == ["s.yaml"]
