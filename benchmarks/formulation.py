"""A simulated two-part epoxy with eight free inputs, beside BayBE on the same inputs.

python benchmarks/formulation.py --peers PYTHON --keep FOLDER [--seeds N]

Both start from the same five random runs and choose twenty more. BayBE's replays take minutes
each, and are kept in FOLDER/baybe-adhesive.jsonl.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from campaign.simulation.rehearse import RehearsedCampaign
from campaign.spec import Settings
from experiments_needed import finish, kept, ratio, row
from problems import START, Adhesive


def span(name):
    return dict(zip(("min", "max"), Adhesive.bounds[name], strict=True))


SETTINGS = {
    "materials": {
        **{"DGEBA": {"eew": 187}, "novolac": {"eew": 175}, "diluent": {"eew": 130}},
        **{"IPDA": {"ahew": 42.6}, "D-230": {"ahew": 60}, "rubber": {}, "DMP-30": {}, "2E4MI": {}},
    },
    "space": {
        "kind": "formulation",
        "parts": {
            "resin": {"of": {name: span(name) for name in Adhesive.blends[0]}},
            "hardener": {"of": list(Adhesive.blends[1]), "index": span("hardener_index")},
            "toughener": {"of": ["rubber"], "phr": span("toughener_phr")},
            "accelerator": {"choose": list(Adhesive.accelerators), "phr": span("accelerator_phr")},
        },
        "variables": {"cure_c": span("cure_c")},
    },
    "outcomes": ["y"],
    "goal": {"y": "max"},
}


def ours(seed):
    problem, lab = Adhesive(seed), RehearsedCampaign(Settings.of(SETTINGS | {"seed": seed}), None)
    runs = list(problem.start)
    for run in runs:
        lab.add(run, {"y": problem.measure(run)})
    while len(runs) < problem.budget:
        (run,) = lab.next()
        runs.append(run.inputs)
        lab.record(run.id, {"y": problem.measure(run.inputs)})
    return runs


def shortfalls(seed, runs):
    """The true distance of the best so far from the best of all, after each run."""
    problem, rng = Adhesive(seed), np.random.default_rng(0)
    found = problem.draws(20_000, rng)
    for scale in (0.2, 0.1, 0.05, 0.02, 0.01):
        leaders = found.iloc[np.argsort(-problem.truth(found))[:20]]
        near = leaders.loc[leaders.index.repeat(200)].reset_index(drop=True)
        far = problem.draws(4000, rng)
        for name in problem.bounds:
            near[name] = (near[name] + scale * rng.normal(size=4000) * far[name].std() * 3).clip(
                *problem.bounds[name]
            )
        near["DGEBA"], near["D-230"] = 1 - near["novolac"] - near["diluent"], 1 - near["IPDA"]
        found = pd.concat([leaders, near[near["DGEBA"] >= 0.5]], ignore_index=True)
    return problem.truth(found).max() - np.maximum.accumulate(problem.truth(pd.DataFrame(runs)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="a Python with peers.txt installed")
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--peer-seeds", type=int, default=8)
    options = parser.parse_args()
    options.data = "."
    options.keep.mkdir(parents=True, exist_ok=True)
    if missing := sorted(
        set(range(options.peer_seeds)) - kept(options, "baybe", "adhesive").keys()
    ):
        finish(options, ("baybe", "adhesive", missing))
    theirs = np.array(
        [shortfalls(s, kept(options, "baybe", "adhesive")[s]) for s in range(options.peer_seeds)]
    )
    mine = np.array([shortfalls(seed, ours(seed)) for seed in range(options.seeds)])
    row("", "Seeds", "Within the noise after 25 runs", "Median shortfall", "Mean over runs 6 to 25")
    for name, each in (("campaign", mine), ("campaign", mine[: len(theirs)]), ("BayBE", theirs)):
        row(
            name,
            len(each),
            (each[:, -1] <= Adhesive.noise).sum(),
            np.median(each[:, -1]),
            each[:, START:].mean(),
        )
    print("Ratio:", ratio(*([each[: len(theirs), START:].mean(axis=1)] for each in (mine, theirs))))


if __name__ == "__main__":
    main()
