"""Kill a writer many times, and feed each of the core's readers mutated files.

python benchmarks/faults.py
"""

import itertools
import multiprocessing
import random
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from campaign import Campaign, CampaignError

ROOT = Path(__file__).parents[1]
SMALL = """space:
  kind: mixture
  components: {a: {min: 10%, price: 2}, b: {max: 90%}, c: {}}
  variables: {t: {min: 1, max: 9, step: 2}, cat: [x, y]}
  constraints: [{sum: [a, b], max: 90%}]
outcomes: {tg: {plausible: [0, 300]}}
phases: [{strategy: random, runs: 5}, {strategy: steer, goal: {tg: [80, 100]}}]
"""
TABLE = "a,b,c,t,cat,tg\n0.2,0.3,0.5,3,x,101.5\n0.5,0.25,0.25,5,y,99\n0.1,0.1,0.8,9,y,\n"
PIECES = [
    b"",
    b",",
    b";",
    b"\n",
    b'"',
    b"-",
    b"0",
    b"1e999",
    b"nan",
    b"{",
    b"]",
    b":",
    b"\0",
    b"\xff",
    b" ",
]


def write_for_ever(path, started):
    lab = Campaign.open(path)
    started.set()
    while True:
        lab.record(1, {"tg": 100}, add=True)


def kills(folder, count):
    path, rng, outcomes = folder / "killed.yaml", random.Random(0), Counter()
    path.write_text(SMALL)
    lab = Campaign.open(path)
    lab.next()
    start = lab.ledger_path.read_bytes()
    for _ in range(count):
        lab.ledger_path.write_bytes(start)
        started = multiprocessing.Event()
        writer = multiprocessing.Process(target=write_for_ever, args=(path, started))
        writer.start()
        started.wait()
        time.sleep(rng.uniform(0, 0.05))
        writer.kill()
        writer.join()
        outcomes["killed with a draft open"] += any(folder.glob(".*.tmp"))
        lab.record(1, note="still writable")
        outcomes["whole and writable"] += lab.ledger_path.read_bytes().startswith(start[:-4])
    return outcomes


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content))
        piece = rng.choice([*PIECES, rng.randbytes(1), content[rng.randrange(len(content)) :][:8]])
        content = content[:at] + piece + content[at + rng.choice([0, 1, 1, 4]) :]
    return content


def mutations(folder, count):
    def lab_with(text):
        (folder / "lab.ledger.json").unlink(missing_ok=True)
        (folder / "lab.yaml").write_text(text)
        return Campaign.open(folder / "lab.yaml")

    def import_it(path):
        lab_with(SMALL).import_table(path)

    def open_ledger(path):
        lab = Campaign.open(path, warn=lambda _: None)
        lab.status(), lab.log(), lab.rows(), lab.record(6, {"tg": 99}, weighed={"a": 50})

    (folder / "seed.csv").write_text(TABLE)
    (seeded := lab_with(SMALL)).import_table(folder / "seed.csv")
    seeded.export(folder / "seed.xlsx")
    listed = SMALL.replace("  kind", "  candidates: allowed.csv\n  kind")
    readers = {
        "other.yaml": (SMALL.encode(), lambda path: Campaign.open(path).status()),
        "results.csv": (TABLE.encode(), import_it),
        "results.xlsx": ((folder / "seed.xlsx").read_bytes(), import_it),
        "allowed.csv": (TABLE.encode(), lambda _: lab_with(listed).next()),
        "old.ledger.json": (
            (ROOT / "tests/fixtures/format_1.ledger.json").read_bytes(),
            open_ledger,
        ),
    }
    outcomes, rng = Counter(), random.Random(0)
    for (name, (content, read)), _ in itertools.product(readers.items(), range(count)):
        (folder / name).write_bytes(mutated(content, rng))
        try:
            read(folder / name)
            outcomes[name, "read"] += 1
        except CampaignError:
            outcomes[name, "refused"] += 1
        except Exception:
            outcomes[name, "TRACEBACK"] += 1
            traceback.print_exc(limit=-2)
    return outcomes


if __name__ == "__main__":
    for trial, count in ((kills, 500), (mutations, 1000)):
        with tempfile.TemporaryDirectory() as scratch:
            print(dict(trial(Path(scratch), count)))
