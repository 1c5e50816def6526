"""Give the command input past each limit, under a cap of 1 GiB and 10 CPU seconds (POSIX only).

python benchmarks/oversized.py
"""

import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from campaign import limits
from timing import CAMPAIGN, ONE_THREAD

REST = "\noutcomes: [tg]\ngoal: {tg: max}\n"
SMALL = "space: {kind: mixture, components: [a, b]}" + REST
ROW = "0.5,0.5,100\n"


def mixture(more):
    return SMALL.replace("[a, b]", more)


def pairs(resins):
    space = {"kind": "pairs", "resins": resins, "hardeners": {"h": "NCCN"}}
    return f"space: {json.dumps(space)}{REST}"


def cases():
    """(what, campaign file, table or the size of a blank one, command)."""
    names = [f"c{i}" for i in range(limits.COMPONENTS + 1)]
    aliases = "".join(f"l{i}: &l{i} [{f'*l{i - 1}, ' * 9}]\n" for i in range(1, 12))
    many = {f"r{i}": "C1OC1" for i in range(limits.CHOICES + 1)}
    for what, text in {
        "YAML size": SMALL + "#" * limits.YAML_BYTES,
        "YAML nesting": "a: " + "[" * 50_000,
        "YAML aliases": "l0: &l0 x\n" + aliases,
        "components": mixture(json.dumps(names)),
        "molecules": pairs(many),
        "SMILES length": pairs({"r": "C1OC1" + "C" * 100_000}),
        "pool": SMALL + f"phases: [{{strategy: optimize, pool: {limits.POOL + 1}}}]",
    }.items():
        yield what, text, "", ["next"]
    for what, table in {
        "file size": 50 * limits.FILE_BYTES,
        "table rows": "a,b,tg\n" + ROW * (limits.TABLE_ROWS + 1),
        "table columns": "a," * 5_000_000,
        "imported rows": "a,b,tg\n" + ROW * (limits.IMPORT_ROWS + 1),
    }.items():
        yield what, SMALL, table, ["import", "table.csv"]
    listed = mixture("[a, b], candidates: table.csv")
    yield "candidates", listed, "a,b,tg\n" + ROW * (limits.CANDIDATES + 1), ["next"]
    yield "batch", SMALL, "", ["next", "--batch", "1000000"]


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


for what, text, table, words in cases():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lab.yaml").write_text(text)
        with Path(folder, "table.csv").open("w") as file:
            file.write(table) if isinstance(table, str) else file.truncate(table)
        before = os.times().children_user + os.times().children_system
        done = subprocess.run(
            [CAMPAIGN, *words, "-c", "lab"],
            cwd=folder,
            env=os.environ | ONE_THREAD,
            preexec_fn=cap,
            capture_output=True,
            text=True,
        )
        seconds = os.times().children_user + os.times().children_system - before
        said = " ".join(done.stderr.replace(folder, "").split())[-130:]
        print(f"{what}: exit {done.returncode} in {seconds:.1f} s: {said}")
