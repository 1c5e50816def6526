"""Give the command input past each limit, under a cap of 1 GiB and 10 CPU seconds (POSIX only).

    python benchmarks/oversized.py [WORD]

Each input must be refused with a message that names its limit. WORD picks the cases to run.
"""

import io
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from campaign import limits
from campaign_tg import limits as tg_limits
from fault_damage import as_workbook
from timing import CAMPAIGN, ONE_THREAD

SMALL = {"space": {"kind": "mixture", "components": ["a", "b"]}, "outcomes": ["tg"]}
SMALL["goal"] = {"tg": "max"}
HUGE_FILE = 50 * limits.FILE_BYTES
EPOXIDE = "C1OC1COCCCCOCC1CO1"


@dataclass(frozen=True)
class Case:
    """`command` must be refused, and say `limit`.

    `files` maps names to text, bytes, or the size of a blank file. Unless it has a lab.yaml, that
    is a small campaign. With `is_started`, run 1 is waiting.
    """

    what: str
    limit: int | str
    command: str
    files: dict = field(default_factory=dict)
    is_started: bool = False


def names(count):
    """One name more than a limit allows."""
    return [f"n{number}" for number in range(count + 1)]


def rows(header, row, count):
    """A table with one row more than a limit allows."""
    return f"{header}\n" + f"{row}\n" * (count + 1)


def campaign(**changes):
    """The small campaign's file, with these keys replaced."""
    return {"lab.yaml": json.dumps(SMALL | changes)}


def mixture(**changes):
    """The small campaign's file, with these keys of its space replaced."""
    return campaign(space=SMALL["space"] | changes)


def pairs(resins):
    """A campaign file with these resins and one hardener."""
    return campaign(space={"kind": "pairs", "resins": resins, "hardeners": {"h": "NCCN"}})


def workbook_that_unpacks_to(size):
    """A small .xlsx file with a part of this many blanks."""
    packed = io.BytesIO(as_workbook(b"a,b,tg\n0.5,0.5,100\n"))
    with (
        zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/blank.xml", "w") as part,
    ):
        for _ in range(size // 10**6 + 1):
            part.write(b" " * 10**6)
    return packed.getvalue()


def campaign_file_cases():
    """The campaign file and its shelf."""
    aliases = "".join(f"l{i}: &l{i} [{f'*l{i - 1}, ' * 9}]\n" for i in range(1, 12))
    parts = {name: {"of": [name], "phr": 1} for name in names(limits.PARTS)}
    one_part = {"kind": "formulation", "parts": {"base": {"of": ["n0", "n1"]}}}
    constraints = [{"sum": ["a"], "max": 0.9}] * (limits.COMPONENTS + 1)
    goals = dict.fromkeys(names(limits.GOALS), "max")
    shelf = "\n".join(names(limits.SHELF))
    for what, limit, files in (
        ("YAML size", "0.25 MB", {"lab.yaml": "#" * (limits.YAML_BYTES + 1)}),
        ("YAML nesting", limits.YAML_DEPTH, {"lab.yaml": "a: " + "[" * 50_000}),
        ("YAML aliases", limits.YAML_VALUES, {"lab.yaml": "l0: &l0 x\n" + aliases}),
        ("parts", limits.PARTS, campaign(space={"kind": "formulation", "parts": parts})),
        ("constraints", limits.COMPONENTS, mixture(constraints=constraints)),
        ("blend", limits.COMPONENTS, mixture(components=names(limits.COMPONENTS))),
        ("choice", limits.CHOICES, pairs(dict.fromkeys(names(limits.CHOICES), "C1OC1"))),
        (
            "shelf as a table",
            limits.SHELF,
            campaign(space=one_part, materials="s.csv") | {"s.csv": f"name\n{shelf}"},
        ),
        (
            "shelf as YAML",
            limits.SHELF,
            campaign(space=one_part, materials="s.yaml")
            | {"s.yaml": "".join(f"{name}: {{}}\n" for name in names(limits.SHELF))},
        ),
        (
            "process variables",
            limits.VARIABLES,
            mixture(variables={name: [1, 2] for name in names(limits.VARIABLES)}),
        ),
        ("listed values", limits.LEVELS, mixture(variables={"v": names(limits.LEVELS)})),
        ("SMILES length", tg_limits.SMILES_CHARACTERS, pairs({"r": "C1OC1" + "C" * 100_000})),
        ("outcomes", limits.OUTCOMES, campaign(outcomes=["tg", *names(limits.OUTCOMES)])),
        ("goals", limits.GOALS, campaign(outcomes=list(goals), goal=goals)),
        (
            "rating levels",
            limits.RATING_LEVELS,
            campaign(outcomes={"tg": {"levels": names(limits.RATING_LEVELS)}}),
        ),
        ("sources", limits.SOURCES, campaign(learn_from=names(limits.SOURCES))),
        (
            "pool",
            limits.POOL,
            campaign(phases=[{"strategy": "optimize", "pool": limits.POOL + 1}]),
        ),
        ("number", 10**15, mixture(variables={"v": {"min": 0, "max": 1e16}})),
    ):
        yield Case(what, limit, "next lab", files)


def table_cases():
    """Tables, workbooks and ledgers."""

    def blends(count):
        return rows("a,b,tg", "0.5,0.5,100", count)

    for what, limit, table in (
        ("file size", "200 MB", HUGE_FILE),
        ("table rows", limits.TABLE_ROWS, blends(limits.TABLE_ROWS)),
        ("table columns", limits.TABLE_COLUMNS, "a," * 5_000_000),
        ("table cells", limits.WORKBOOK_CELLS, rows("a,b", "1," * 999 + "1", 31_000)),
        ("imported rows", limits.IMPORT_ROWS, blends(limits.IMPORT_ROWS)),
    ):
        yield Case(what, limit, "import t.csv", {"t.csv": table})
    workbook = {"t.xlsx": workbook_that_unpacks_to(limits.WORKBOOK_BYTES)}
    yield Case("workbook unpacked", "500 MB", "import t.xlsx", workbook)
    source = {"t.csv": rows("a,d,tg", "0.5,0.5,100", limits.IMPORT_ROWS)}
    yield Case("rows of a source", limits.IMPORT_ROWS, "import t.csv --source old", source)
    many = {"t.csv": blends(limits.CANDIDATES)}
    yield Case("candidates", limits.CANDIDATES, "next lab", mixture(candidates="t.csv") | many)
    yield Case("rows to predict", limits.CANDIDATES, "predict --table t.csv", many)
    yield Case("ledger size", "200 MB", "status lab", {"lab.ledger.json": HUGE_FILE})
    copy = {"copy.json": HUGE_FILE}
    yield Case("ledger to merge", "200 MB", "merge copy.json", copy, is_started=True)


def option_cases():
    """What is typed on the command line."""
    yield Case("batch", limits.BATCH, "next lab --batch 1000000")
    yield Case("sheet", limits.BATCH_G, "sheet 1 --batch-g 1e12", is_started=True)
    yield Case("label", 200, f"record 1 --label {'x' * 201}", is_started=True)
    photo = {"photo.png": HUGE_FILE}
    yield Case("attachment", "50 MB", "record 1 --attach photo.png", photo, is_started=True)
    truth = {"t.csv": "a,b,tg\n" + "".join(f"{i / 20},{1 - i / 20},{i}\n" for i in range(21))}
    for option, limit in (("runs", limits.SIMULATED_RUNS), ("seeds", limits.SEEDS)):
        command = f"simulate lab --truth t.csv --{option} {limit + 1}"
        yield Case(f"rehearsed {option}", limit, command, truth)


def plugin_cases():
    """Instrument exports, and the tables of the other analyses."""
    header = "Temperature (°C),Frequency (Hz),Tan Delta\n"
    sweep = header + "".join(f"{t},1,{1 / (1 + (t - 60) ** 2 / 99)}\n" for t in range(20, 100))
    hertz = header + "".join(f"{20 + i},{1.1**i / 1e4},0.1\n" for i in range(201))
    pair = f"{EPOXIDE},NCCN"
    chains = ["C" * length for length in range(2, 3 + math.isqrt(tg_limits.RESULTS))]
    results = "resin_smiles,hardener_smiles,tg\n"
    results += "".join(f"C1OC1{r}C1CO1,N{h}N,99\n" for r in chains for h in chains)
    heavy = f"resin_smiles,hardener_smiles,tg\nC1OC1{'C' * 900},NCCN,99\n"
    ideas = rows("resin_smiles,hardener_smiles", pair, tg_limits.PREDICTIONS)
    ramp = "Time (s),Temperature (°C),Conversion\n"
    ramp += "".join(f"{6 * i},{20 + i},{i / 99}\n" for i in range(100))
    for what, limit, command, table in (
        ("export size", "200 MB", "analyze dsc t.csv", HUGE_FILE),
        ("tables in an export", 2000, "analyze dma t.csv", f"{header}20,1,0.1\n" * 2001),
        ("DMA frequencies", 200, "analyze dma t.csv", hertz),
        ("panels", 24, f"analyze dma {'t.csv ' * 25} --plot p.png", sweep),
        ("kinetic runs", 30, f"analyze kinetics {'t.csv ' * 31}", ramp),
        ("Tg against cure", 10_000, "analyze tg-cure t.csv", rows("alpha,tg_c", "0.5,9", 10_000)),
        ("Tg results", tg_limits.RESULTS, "analyze tg-ensemble t.csv", results),
        ("Tg heavy atoms", tg_limits.HEAVY_ATOMS, "analyze tg-ensemble t.csv", heavy),
        ("Tg ideas", tg_limits.PREDICTIONS, "analyze tg-ensemble --predict t.csv", ideas),
        ("LAMMPS log size", "200 MB", "analyze md-tg t.csv", HUGE_FILE),
        ("MD system size", "0.25 MB", "md run t.csv --estimate", HUGE_FILE),
        ("cure model size", "200 MB", "analyze cure-cycle t.csv --schedule 1h@60", HUGE_FILE),
    ):
        yield Case(what, limit, command, {"t.csv": table})


def cap():
    """Limit the memory and the CPU time of the process that is about to start."""
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def run_capped(command, folder):
    """The exit code, the CPU seconds and the message of `campaign COMMAND`."""
    before = os.times()
    done = subprocess.run(
        [CAMPAIGN, *command.split()],
        cwd=folder,
        env=os.environ | ONE_THREAD,
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    after = os.times()
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    return done.returncode, seconds, " ".join(done.stderr.replace(str(folder), "").split())


def try_case(case, folder):
    """Print how one case went. Returns whether it was refused rightly, and its CPU seconds."""
    for name, content in (campaign() | case.files).items():
        with (folder / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
    if case.is_started:
        run_capped("next lab", folder)
    code, seconds, said = run_capped(case.command, folder)
    is_right = code == 2 and str(case.limit) in said.replace(",", "")
    print(
        f"{'ok' if is_right else 'FAULT'}: {case.what}: exit {code}, {seconds:.1f} s: {said[-130:]}"
    )
    return is_right, seconds


def main():
    """Try every case, and exit with 1 if one was not refused rightly."""
    word, verdicts = " ".join(sys.argv[1:]), []
    for cases in (campaign_file_cases, table_cases, option_cases, plugin_cases):
        for case in (case for case in cases() if word in case.what):
            with tempfile.TemporaryDirectory() as folder:
                verdicts.append(try_case(case, Path(folder)))
    right, slowest_s = sum(each for each, _ in verdicts), max(each for _, each in verdicts)
    print(f"\n{right} of {len(verdicts)} refused with the limit; the slowest in {slowest_s:.1f} s.")
    sys.exit(0 if right == len(verdicts) else 1)


if __name__ == "__main__":
    main()
