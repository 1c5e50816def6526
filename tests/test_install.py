"""The product as installed, outside the checkout."""

import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.lab import write, write_csv
from tests.manual import ROOT, blocks

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def call(*command, code=0, **options):
    """What a program prints, with its errors if it is to fail. The checkout is not on its path."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", env=environment, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr if code else done.stdout


class Environment:
    """A new environment that borrows this one's libraries, so that it needs no network."""

    def __init__(self, folder, *packages):
        venv.create(folder, symlinks=os.name != "nt")
        self.python, self.campaign = folder / SCRIPTS / "python", folder / SCRIPTS / "campaign"
        site = sysconfig.get_path("purelib", "venv", {"base": folder})
        Path(site, "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        offline = "--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"
        call(self.python, "-m", "pip", "install", *offline, *packages)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy of the checkout in which someone has started campaigns."""
    source = tmp_path_factory.mktemp("wheel") / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*"))
    for name in ("amino_acids.ledger.json", "secret.yaml"):
        (source / "campaigns" / name).write_text("private")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel):
    return Environment(wheel.parents[2] / "env", wheel)


def check_commands_plugins_and_page(environment):
    where = call(environment.python, "-c", "import campaign_tg as p; print(p.__file__)")
    assert Path(where).is_relative_to(environment.python.parents[1])
    listed = call(environment.campaign, "analyze", "--help")
    assert all(name in listed for name in ("dma", "kinetics", "md-tg", "tg-ensemble"))
    (run,) = json.loads(call(environment.campaign, "next", "amino_acids", "--json"))["experiments"]
    assert sum(run["weigh_g"].values()) > 0
    call(sys.executable, ROOT / "scripts" / "try_installed.py", environment.campaign)


def test_the_wheel_holds_the_examples_and_nothing_private(wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name]
    page = [*ROOT.glob("campaign/web/templates/*.html"), *ROOT.glob("campaign/web/static/*.*")]
    assert {name for name in names if not name.endswith(".py")} == {
        *(file.relative_to(ROOT).as_posix() for file in page),
        "campaign_tg/prior/NOTICE",
        "campaign_tg/prior/coefficients.json",
        "campaign/examples/epoxy_adhesive.yaml",
        "campaign/examples/polyurethane.yaml",
        "campaign/examples/potting_compound.yaml",
        "campaign/document/page.html",
        "campaign/examples/amino_acids.yaml",
        "campaign/examples/resin_hardener.yaml",
        "campaign/py.typed",
        "campaign/spec/template.yaml",
        "campaign_md/examples/epoxy.yaml",
        "campaign_md/examples/polyurethane.yaml",
    }
    assert all(name.startswith("campaign") for name in names)


@pytest.mark.parametrize(("platform", "has_lammps"), [("win32", False), ("darwin", True)])
def test_the_test_extra_asks_for_lammps_only_where_it_runs(wheel, platform, has_lammps):
    (distribution,) = distributions(path=[str(wheel)])
    lines = distribution.requires
    system = {"sys_platform": platform, "extra": "test"}
    asked = {r.name for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(system)}
    assert "radonpy-pypi" in asked
    assert ("lammps" in asked) == has_lammps


def test_installed_from_the_wheel(installed):
    check_commands_plugins_and_page(installed)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_installed_from_a_git_url(tmp_path):
    check_commands_plugins_and_page(Environment(tmp_path / "env", f"git+{ROOT.as_uri()}"))


ROUNDS = """
import contextlib, io, json, sys
from campaign.cli import run

def command(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run([*map(str, words), "--json"]) == 0
    return json.loads(out.getvalue())

truth = json.load(sys.stdin)
command("import", "first.csv")
for _ in range(15):
    (sheet,) = command("next")["experiments"]
    shares = list(sheet["inputs"].values())
    (values,) = [y for x, y in truth if max(abs(a - b) for a, b in zip(x, shares)) < 1e-9]
    command("record", sheet["id"], f"conductivity={sum(values) / len(values)}")
    report = command("report")
print(json.dumps(report))
"""


def test_fifteen_rounds_on_real_measurements(installed, shared_data):
    table = shared_data / "campaigns" / "p3ht_cnt.csv"
    header, *rows = csv.reader(table.read_text(encoding="utf-8").splitlines())
    truth = {}
    for *amounts, value in (list(map(float, row)) for row in rows):
        truth.setdefault(tuple(a / sum(amounts) for a in amounts), []).append(value)
    write_csv("first.csv", header, rows[:20])
    shutil.copy(table, "all.csv")
    write("""
space: {kind: mixture, components: [p3ht, d1, d2, d6, d8], candidates: all.csv}
outcomes: {conductivity: {unit: S/cm}}
goal: {conductivity: max}
""")
    report = json.loads(call(installed.python, "-c", ROUNDS, input=json.dumps([*truth.items()])))
    means = sorted(sum(values) / len(values) for values in truth.values())
    best = report["highest"]["conductivity"]["value"]
    print(f"best {best}, from {max(float(row[-1]) for row in rows[:20])}; top {means[-5:]}")
    assert report["measured"] == 35
    assert best > max(float(row[-1]) for row in rows[:20])
    assert best >= means[-len(means) // 10]


def test_the_manuals_plugin_works_and_a_broken_one_stops_nothing(wheel, tmp_path):
    assert len([title for _, title, _ in blocks("plugins.md") if title]) == 3
    with Path("bench/pyproject.toml").open("a", encoding="utf-8") as file:
        file.write('"campaign.commands"."analyze.lost" = "bench_tools.gone:LOST"\n')
        file.write('"campaign.measurements".lost = "bench_tools.gone:LOST"\n')
    campaign = Environment(tmp_path / "env", wheel, "./bench").campaign
    assert call(campaign, "analyze", "phr", 200, 62).strip() == "31.0 phr"
    assert "'analyze.lost' from the package bench-tools" in call(
        campaign, "analyze", "lost", code=2
    )

    Path("lab.yaml").write_text("""
space: {kind: mixture, components: [a, b]}
outcomes: {hardness: {model: median}}
goal: {hardness: max}
""")
    call(campaign, "next", "--batch", 3)
    for id, values in enumerate([(70, 71, 90), (60,), (85,)], 1):
        name = write_csv(f"{id}.csv", ["spot", "Hardness"], enumerate(values))
        done = json.loads(call(campaign, "record", id, "--shore", name, "--json"))
    assert done["values"] == {"hardness": 85}
    assert json.loads(call(campaign, "analyze", "hardness", "1.csv", "--json")) == {"hardness": 71}
    (answer,) = json.loads(call(campaign, "predict", "a=1", "--json"))["predictions"]
    assert answer["predicted"]["hardness"]["mean"] == 71
    assert "broken" in call(campaign, "record", 1, "--lost", "1.csv", code=2)
