"""CPU time and memory of the commands, beside the peers' cold suggestions. Data are simulated.

python benchmarks/speed.py --peers PYTHON [--rounds 3] [--only WORD]
"""

import argparse
import itertools
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from campaign import Campaign
from problems import Surface
from timing import CAMPAIGN, alternate, cold_suggestion, measure, simulated_results

MIXTURE = f"""space: {{kind: mixture, components: [{", ".join(Surface.names)}]}}
outcomes: [y]
goal: {{y: max}}
"""
EXAMPLE = Path(__file__).parents[1] / "campaigns" / "resin_hardener.yaml"


def prepared(root, name, text, results=0):
    (root / name).mkdir()
    (root / name / "lab.yaml").write_text(text, encoding="utf-8")
    lab = Campaign.open(root / name / "lab.yaml")
    if results:
        lab.import_table(simulated_results(root, results))
    return lab


def with_pairs(lab, count):
    space, rng = lab.state().settings.space, np.random.default_rng(0)
    settings = {"ratio": 1.0} if "ratio" in space.inputs else {}
    for _ in range(count):
        pair = {part.name: str(rng.choice(part.offered)) for part in space.parts}
        lab.add(pair | settings, {"tg": rng.normal(150, 30)})
    return lab


def large_shelf():
    """200 × 200 made-up but valid molecules."""
    parts = ["C", "CC", "C(C)", "COC", "c2ccc(cc2)", "C2CCC(CC2)"]
    chains = ["".join(each) for each in itertools.product(parts, repeat=3)][:200]
    space = {
        "kind": "pairs",
        "resins": {f"r{i}": f"C1OC1COC{chain}COCC1CO1" for i, chain in enumerate(chains)},
        "hardeners": {f"h{i}": f"NC{chain}CN" for i, chain in enumerate(chains)},
        "variables": {"ratio": {"min": 0.8, "max": 1.2}},
    }
    return json.dumps({"space": space, "outcomes": ["tg"], "goal": {"tg": "max"}})


def with_events(lab, count):
    """Suggestions and results in turn, copied from a real one of each."""
    lab.record(lab.next()[0].id, {"y": 100})
    settings, *pair = json.loads(lab.ledger_path.read_text())["events"]
    copies = [
        e | {"id": i, "rev": 2 * i - 1 + k, "uid": f"{i}-{k}"}
        for i in range(1, count // 2 + 1)
        for k, e in enumerate(pair)
    ]
    lines = ",\n".join(map(json.dumps, [settings, *copies]))
    lab.ledger_path.write_text(f'{{"format": 2, "events": [\n{lines}\n]}}\n')
    return lab


def on_a_copy(lab, *words, before=(), cold=False):
    """A contender that runs in a fresh copy of the campaign, after the commands `before`."""

    def run():
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(lab.path.parent, Path(scratch) / "copy")
            cache = Path(scratch) / "cache" if cold or before else lab.path.parents[1] / "cache"
            for command in [*before, words]:
                used = measure([CAMPAIGN, *command], folder, {"CAMPAIGN_CACHE": str(cache)})
            return used

    return run


def contenders(root, peers):
    small, medium, large = (prepared(root, f"n{n}", MIXTURE, n) for n in (35, 350, 2000))
    pooled = prepared(root, "pool", MIXTURE + "phases: [{strategy: optimize, pool: 1000000}]", 35)
    pairs = with_pairs(prepared(root, "pairs", EXAMPLE.read_text(encoding="utf-8")), 35)
    shelf = with_pairs(prepared(root, "shelf", large_shelf()), 20)
    empty, long = (with_events(prepared(root, f"e{n}", MIXTURE), n) for n in (2, 10_000))
    new_result = ["report"], ["next"], ["record", 36, "--y", 120]
    record = "record", 1, "--y", 101, "--add"
    return {
        **{peer: cold_suggestion(peers, root, peer) for peer in ("baybe", "bofire", "ax")},
        "baybe, batch of 4": cold_suggestion(peers, root, batch=4),
        "next": on_a_copy(small, "next"),
        "next --batch 4": on_a_copy(small, "next", "--batch", 4),
        "next, pool of a million": on_a_copy(pooled, "next"),
        "next, 350 results": on_a_copy(medium, "next"),
        "next, 2000 results": on_a_copy(large, "next"),
        "next, example pairs": on_a_copy(pairs, "next"),
        "next --batch 3, 200 x 200 pairs": on_a_copy(shelf, "next", "--batch", 3),
        "--help": on_a_copy(small, "--help"),
        "status": on_a_copy(small, "status"),
        "record": on_a_copy(empty, *record),
        "record, 10,000 events": on_a_copy(long, *record),
        "report, one new result": on_a_copy(small, "report", before=new_result),
        "report, uncached": on_a_copy(small, "report", cold=True),
        "report --full, uncached": on_a_copy(small, "report", "--full", "--workers", 1, cold=True),
        "report, 350 results, uncached": on_a_copy(medium, "report", cold=True),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="a Python with peers.txt installed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="only the rows with this in their name")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        every = contenders(Path(root), options.peers)
        chosen = {n: run for n, run in every.items() if options.only in n or n == "baybe"}
        for name in (name for name in chosen if "pairs" in name):
            chosen[name]()  # fills the descriptor cache
        used = alternate(chosen, options.rounds)
    for name, (seconds, mib) in used.items():
        print(f"| {name} | {seconds:.2f} | {seconds / used['baybe'][0]:.2f} | {mib:.0f} |")


if __name__ == "__main__":
    main()
