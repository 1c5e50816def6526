"""Real LAMMPS, on boxes of about 400 atoms."""

import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from campaign_md.analysis.curves import fit_hyperbola

pytest.importorskip("lammps")
psutil = pytest.importorskip("psutil")

MDI = "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"
TRIOL = "CC(O)COCC(COCC(C)OCC(C)O)OCC(C)O"
DIEPOXIDE = "C1OC1COCCCCOCC1CO1"
DIAMINE = "NCC1CCCC(CN)C1"
POLYURETHANE = (
    f"monomers: {{MDI: '{MDI}', triol: '{TRIOL}'}}\ncure: [0, 0.7]\npreset: smoke\n"
    "protocol: {cure_k: 373}\ntg: {by: volume, leg: heating}\n"
)
EPOXY = (
    f"monomers: {{resin: '{DIEPOXIDE}', amine: '{DIAMINE}'}}\ncure: [0.6]\npreset: smoke\n"
    "protocol: {heating: no, atoms: 350, hot_k: 500}\n"
)
CAMPAIGN = [sys.executable, "-c", "from campaign.cli import main; main()"]
ELEMENTS = {1: "H", 12: "C", 14: "N", 16: "O"}

posix_only = pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")


def wait_for(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return found


def working_in(folder):
    """The processes of LAMMPS, and of its launchers, for a run under this folder."""
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if (cwd := process.info["cwd"]) and cwd.endswith("lammps") and folder in Path(cwd).parents
    ]


def read_sections(path):
    """The rows of each section of a LAMMPS data file, by its title."""
    parts = path.read_text(encoding="ascii").split("\n\n")[2:]
    return {
        title.split(" #")[0]: [line.split() for line in body.splitlines()]
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    }


def read_data_file(path):
    """The molecule and the charges in a LAMMPS data file, with nothing from the product."""
    tables = read_sections(path)
    type_mass = {number: float(mass) for number, mass in tables["Masses"]}
    masses = np.array([type_mass[row[2]] for row in tables["Atoms"]])
    bonds = [(int(row[2]) - 1, int(row[3]) - 1) for row in tables["Bonds"]]
    hydrogen = masses == 3.024
    for first, second in bonds:  # give back the mass that was moved to the hydrogens
        if hydrogen[first] or hydrogen[second]:
            masses[[first, second]] += np.where(hydrogen[[first, second]], -2.016, 2.016)
    graph = Chem.RWMol()
    for mass in masses:
        graph.AddAtom(Chem.Atom(ELEMENTS[round(mass)]))
    for first, second in bonds:
        graph.AddBond(first, second, Chem.BondType.SINGLE)
    return graph, np.array([float(row[3]) for row in tables["Atoms"]])


def count(graph, smarts):
    return len(graph.GetSubstructMatches(Chem.MolFromSmarts(smarts)))


def formula(molecule):
    return Counter(atom.GetSymbol() for atom in molecule.GetAtoms())


def mixture(molecules):
    smiles = ".".join(each for each, number in molecules for _ in range(number))
    return Chem.AddHs(Chem.MolFromSmiles(smiles))


def degrees(molecule):
    return Counter((atom.GetSymbol(), atom.GetDegree()) for atom in molecule.GetAtoms())


@pytest.fixture(scope="module")
def polyurethane(tmp_path_factory):
    """A run that was stopped with Ctrl-C while two workers scanned, and then resumed."""
    home = tmp_path_factory.mktemp("a folder; $HOME").resolve()
    (home / "pu.yaml").write_text(POLYURETHANE, encoding="utf-8")
    command = [*CAMPAIGN, "md", "run", "pu.yaml", "--json", "--workers"]
    run = SimpleNamespace(system=home / "pu.yaml", folder=home / "pu-smoke")
    if os.name != "nt":
        first = subprocess.Popen(
            [*command, "2"],
            cwd=home,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            # A shell that starts the tests in the background makes them ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        scanned = run.folder / "replica-1" / "bonds-0"
        wait_for(lambda: first.poll() is not None or working_in(scanned))
        os.killpg(first.pid, signal.SIGINT)
        run.stopped = SimpleNamespace(err=first.communicate()[1], code=first.returncode)
        run.left_running = working_in(run.folder)
        run.cured_at = (run.folder / "replica-1" / "cure.npz").stat().st_mtime_ns
    resumed = subprocess.run([*command, "1"], cwd=home, capture_output=True, text=True)
    assert resumed.returncode == 0, resumed.stderr
    run.json, run.err = json.loads(resumed.stdout), resumed.stderr
    return run


@posix_only
def test_ctrl_c_stops_everything_and_the_run_resumes(polyurethane):
    assert polyurethane.stopped.code == 130
    assert polyurethane.stopped.err.index("Estimated CPU") < polyurethane.stopped.err.index("cured")
    assert "the same command resumes" in polyurethane.stopped.err
    assert "Traceback" not in polyurethane.stopped.err
    assert polyurethane.left_running == []
    assert "Resuming" in polyurethane.err
    cured = polyurethane.folder / "replica-1" / "cure.npz"
    assert cured.stat().st_mtime_ns == polyurethane.cured_at


def test_the_polyurethane_has_the_chemistry_reported(polyurethane):
    graph, charges = read_data_file(polyurethane.folder / "replica-1/bonds-8/network.data")
    before = mixture([(MDI, 6), (TRIOL, 4)])
    assert formula(graph) == formula(before)
    assert charges.sum() == pytest.approx(0, abs=1e-8)
    urethanes = count(graph, "[#1]~[#7D3]~[#6D3](~[#8D1])~[#8D2]~[#6D4]")
    assert count(graph, "[#7D2]~[#6D2]~[#8D1]") == count(graph, "[#8D2]~[#1]") == 12 - urethanes
    # Each urethane takes one N and one C from two neighbours to three; nothing else changes.
    assert degrees(graph) - degrees(before) == {("N", 3): urethanes, ("C", 3): urethanes}
    reported = [result["alpha"] for result in polyurethane.json["results"]]
    assert reported == pytest.approx([0, urethanes / 12] * 2)
    assert all(0.8 < result["density_g_cm3"] < 1.3 for result in polyurethane.json["results"])


def test_the_cure_runs_at_the_stated_temperature(polyurethane):
    """By equipartition, from the saved velocities. The default, 500 K, would be far outside."""
    path = polyurethane.folder / "replica-1/bonds-8/network.data"
    tables = read_sections(path)
    type_mass = {number: float(mass) for number, mass in tables["Masses"]}
    masses_g_mol = np.array([type_mass[row[2]] for row in tables["Atoms"]])
    speeds_m_s = 1e5 * np.array(tables["Velocities"], dtype=float)[:, 1:]
    rigid_bonds = np.sum(masses_g_mol == 3.024)
    freedom = 3 * len(masses_g_mol) - rigid_bonds - 3
    temperature_k = (masses_g_mol / 1e3) @ (speeds_m_s**2).sum(axis=1) / (8.314 * freedom)
    assert temperature_k == pytest.approx(373, abs=55)  # three standard deviations in this box


def test_tg_is_fitted_to_the_specific_volume_of_the_heating_legs(polyurethane):
    assert polyurethane.json["tg"] == {"by": "volume", "leg": "heating"}
    scans = pd.read_csv(polyurethane.folder / "scans.csv").query("leg == 'heating'")
    heated = [each for each in polyurethane.json["results"] if each["direction"] == "heating"]
    # A smoke run may have no Tg, but its hyperbola always tells which quantity was fitted.
    for result, (_, scan) in zip(heated, scans.groupby("alpha"), strict=True):
        temperature_k, density = scan[["temperature (K)", "density (g/cm3)"]].to_numpy().T
        by_volume = fit_hyperbola(temperature_k, 1 / density, result["volume_break_k"])
        assert result["hyperbola_k"] == pytest.approx(by_volume.break_k, abs=1)
    with (polyurethane.folder / "tg-cure.csv").open(encoding="utf-8") as file:
        written = [float(row["tg_c"]) if row["tg_c"] else None for row in csv.DictReader(file)]
    assert written == [each["tg_c"] for each in heated]


def test_a_smoke_result_is_not_a_tg(polyurethane, cli):
    assert polyurethane.json["is_tg"] is False
    assert "is not a Tg" in (polyurethane.folder / "report.html").read_text(encoding="utf-8")
    with (polyurethane.folder / "tg-cure.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["alpha", "tg_c", "source", "low", "high", "preset"]
    assert [(row["source"], row["preset"]) for row in rows] == [("md", "smoke")] * 2
    refitted = cli("analyze", "md-tg", polyurethane.folder / "scans.csv", "--json").json["results"]
    assert ["smoke" in result["declined"] for result in refitted] == [True] * 4


def test_finished_work_is_neither_repeated_nor_mixed_with_other_settings(polyurethane, cli):
    arguments = ("--out", polyurethane.folder, "--workers", 1, "--lammps", "never-called")
    again = cli("md", "run", polyurethane.system, *arguments, "--json").json
    assert again["results"] == polyurethane.json["results"]
    Path("other.yaml").write_text(POLYURETHANE + "seed: 2", encoding="utf-8")
    assert "other settings (seed)" in cli("md", "run", "other.yaml", *arguments, code=2).text


def test_an_epoxy_on_a_dask_cluster_with_the_users_own_lammps(cli):
    distributed = pytest.importorskip("distributed")
    Path("ep.yaml").write_text(EPOXY, encoding="utf-8")
    Path("my lmp.py").write_text("from lammps.executable import lmp\nlmp()\n", encoding="utf-8")
    own = shlex.join([sys.executable, "./my lmp.py"])
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **loopback,
    ) as cluster:
        address = cluster.scheduler_address
        out = cli("md", "run", "ep.yaml", "--scheduler", address, "--lammps", own, "--json").json
    (result,) = out["results"]
    groups = 2 * out["molecules"]["resin"]
    (path,) = Path("ep-smoke").glob("replica-1/bonds-*/network.data")
    graph, charges = read_data_file(path)
    before = mixture([(DIEPOXIDE, groups // 2), (DIAMINE, groups // 4)])
    assert formula(graph) == formula(before)
    assert degrees(graph) == degrees(before)
    assert charges.sum() == pytest.approx(0, abs=1e-8)
    opened = count(graph, "[#7]~[#6](~[#1])(~[#1])~[#6]~[#8]~[#1]")
    assert count(graph, "[#6]1~[#8]~[#6]~1") == count(graph, "[#7]~[#1]") == groups - opened
    assert result["alpha"] == opened / groups == round(0.6 * groups) / groups


@posix_only
def test_lammps_ends_even_when_the_command_is_killed(tmp_path):
    Path("pu.yaml").write_text(POLYURETHANE, encoding="utf-8")
    # A launcher and its child, which would both run for ten minutes.
    child = [sys.executable, "-c", "import time; time.sleep(600)"]
    slow = f"import subprocess; subprocess.call({child!r})"
    own = shlex.join([sys.executable, "-c", slow])
    command = subprocess.Popen([*CAMPAIGN, "md", "run", "pu.yaml", "--lammps", own])
    try:
        wait_for(lambda: len(working_in(tmp_path.resolve())) == 3)
    finally:
        command.kill()
        command.wait()
    assert wait_for(lambda: not working_in(tmp_path.resolve()), seconds=20)
