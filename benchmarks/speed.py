"""CPU time and memory of the commands, beside the peers' cold suggestions. Data are simulated.

python benchmarks/speed.py --peers PYTHON [--rounds 3] [--only PATTERN]
"""

import argparse
import itertools
import json
import re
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
ADHESIVE = EXAMPLE.with_name("epoxy_adhesive.yaml")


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


def with_random_runs(lab, count):
    """Each outcome is a smooth function of the grams, with noise."""
    rng, settings = np.random.default_rng(0), lab.state().settings
    weights = rng.normal(size=(len(settings.outcomes), len(settings.space.materials)))
    for run in lab.next(count, strategy="random"):
        grams = np.array([run.weigh_g.get(name, 0) for name in settings.space.materials])
        values = (
            60
            + 15 * np.tanh(weights @ np.sqrt(grams / grams.sum()))
            + rng.normal(size=len(weights))
        )
        lab.record(run.id, dict(zip(settings.outcomes, values.clip(1, 79), strict=True)))
    return lab


def with_outcomes(count, goals):
    names = [f"y{i}" for i in range(count)]
    space = {"kind": "mixture", "components": list(Surface.names)}
    return json.dumps(
        {"space": space, "outcomes": names, "goal": dict.fromkeys(names[:goals], "max")}
    )


def many_parts():
    """60 made-up materials in 8 parts."""
    resins, amines = ([f"{kind}{i}" for i in range(12)] for kind in ("resin", "amine"))
    materials = {n: {"eew": 150 + 9 * i} for i, n in enumerate(resins)} | {
        n: {"ahew": 30 + 7 * i} for i, n in enumerate(amines)
    }
    parts = {
        "resin": {"of": resins, "max_components": 3},
        "hardener": {"of": amines, "max_components": 2, "index": {"min": 0.8, "max": 1.2}},
    }
    for i in range(6):
        materials |= (names := {f"additive{i}_{k}": {} for k in range(6)})
        parts[f"part{i}"] = {
            "choose" if i % 2 else "of": list(names),
            "phr": {"min": 1, "max": 10},
            "optional": i > 3,
        }
    space = {"kind": "formulation", "parts": parts}
    return json.dumps(
        {"materials": materials, "space": space, "outcomes": ["y"], "goal": {"y": "max"}}
    )


def many_parts_in_two_sides():
    """The same, with a mix ratio that the search must solve for, and limits on three quantities."""
    file = json.loads(many_parts())
    for i, each in enumerate(file["materials"].values()):
        each |= {"density": 0.9 + i % 7 / 10, "price": 2 + i % 9, "properties": {"bio": i % 5 / 5}}
    file["space"]["mix_ratio"] = {"volume": [4, 2]}
    file["quantities"] = {"renewable": "100 * by_mass(bio)"}
    file["goal"] |= {"renewable": "35..", "cost_per_l": "..7", "density": "..1.25"}
    return json.dumps(file)


def with_sources(root):
    """Three tables of 500 results."""
    lab = prepared(root, "sources", MIXTURE + "learn_from: [0.csv, 1.csv, 2.csv]", 35)
    header, *rows = simulated_results(root, 1500).read_text().splitlines()
    for i in range(3):
        lab.path.with_name(f"{i}.csv").write_text("\n".join([header, *rows[i::3]]))
    return lab


def with_more_to_import(root, count):
    """A ledger of so many results, beside a table of as many others."""
    header, *rows = simulated_results(root, 2 * count).read_text().splitlines()
    lab = prepared(root, f"import{count}", MIXTURE)
    for name, half in (("old.csv", rows[:count]), ("new.csv", rows[count:])):
        lab.path.with_name(name).write_text("\n".join([header, *half]))
    lab.import_table(lab.path.with_name("old.csv"))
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
    lab.ledger_path.write_text(f'{{"format": 3, "events": [\n{lines}\n]}}\n')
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
    adhesive = with_random_runs(
        prepared(root, "adhesive", ADHESIVE.read_text(encoding="utf-8")), 35
    )
    parts, sides, twenty, four = (
        with_random_runs(prepared(root, name, text), 35)
        for name, text in (
            ("parts", many_parts()),
            ("sides", many_parts_in_two_sides()),
            ("twenty", with_outcomes(20, 1)),
            ("four", with_outcomes(4, 4)),
        )
    )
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
        "next, the adhesive example": on_a_copy(adhesive, "next"),
        "next, 60 materials in 8 parts": on_a_copy(parts, "next"),
        "next, 60 materials, a ratio and three quantities": on_a_copy(sides, "next"),
        "next, three sources of 500": on_a_copy(with_sources(root), "next"),
        "next --batch 96, four goals": on_a_copy(four, "next", "--batch", 96),
        "recommend, the adhesive example": on_a_copy(adhesive, "recommend"),
        "record, the adhesive example": on_a_copy(adhesive, "record", 1, "--tg", 61, "--add"),
        **{
            f"import, {n} rows into as many": on_a_copy(
                with_more_to_import(root, n), "import", "new.csv"
            )
            for n in (2000, 20_000)
        },
        "--help": on_a_copy(small, "--help"),
        "status": on_a_copy(small, "status"),
        "record": on_a_copy(empty, *record),
        "record, 10,000 events": on_a_copy(long, *record),
        "report, one new result": on_a_copy(small, "report", before=new_result),
        "report, uncached": on_a_copy(small, "report", cold=True),
        "report --full, uncached": on_a_copy(small, "report", "--full", "--workers", 1, cold=True),
        "report, 350 results, uncached": on_a_copy(medium, "report", cold=True),
        "report, 5000 results, uncached": on_a_copy(
            prepared(root, "n5000", MIXTURE, 5000), "report", cold=True
        ),
        "report, 20 outcomes, uncached": on_a_copy(twenty, "report", cold=True),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="a Python with peers.txt installed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the rows' names")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        every = contenders(Path(root), options.peers)
        chosen = {n: run for n, run in every.items() if re.search(options.only, n) or n == "baybe"}
        for name in (name for name in chosen if "pairs" in name):
            chosen[name]()  # fills the descriptor cache
        used = alternate(chosen, options.rounds)
    for name, (seconds, mib) in used.items():
        print(f"| {name} | {seconds:.2f} | {seconds / used['baybe'][0]:.2f} | {mib:.0f} |")


if __name__ == "__main__":
    main()
