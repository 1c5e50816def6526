"""Where `until: no_gain` ends a search for the cheapest epoxy that is strong enough. Simulated.

python benchmarks/stopping.py [--seeds N]

A stop is early if a formulation that truly meets the limit is cheaper than the cheapest pass by the
useful saving.
"""

import argparse

import numpy as np
import pandas as pd

from campaign.fitted_campaign import FittedCampaign
from campaign.report.runs import as_run
from campaign.simulation.rehearse import RehearsedCampaign
from campaign.spec import Settings
from campaign.strategies.search import SCALES, hill_climb
from campaign.validation.outlook import outlooks
from experiments_needed import row
from formulation import SETTINGS
from problems import START, Adhesive

PRICES = {"DGEBA": 4, "novolac": 11, "diluent": 7, "IPDA": 8, "D-230": 9, "rubber": 15}
PRICES |= {"DMP-30": 14, "2E4MI": 40}
MOST_RUNS, DRAWS = 60, 20_000
STRONG_ENOUGH = 0.9  # the quantile of the strength, over the space, that is the limit


def least_cost(space, problem, limit):
    """The cost of the cheapest formulation that truly meets the limit, by a search of the truth."""

    def score(rows):
        strengths = problem.truth(pd.DataFrame(map(space.inputs, rows)))
        return np.where(strengths >= limit, -space.cost(rows), -np.inf)

    rng = np.random.default_rng(0)
    rows = space.sample(DRAWS, rng, edges=True)
    best = hill_climb(space, rows, score(rows), score, rng, scales=np.repeat(SCALES, 6))
    return space.cost(best[None])[0]


def search(seed):
    """The runs made, the share of the cost left to save, whether that is useful, and how far the
    cheapest pass truly falls short of the limit."""
    problem = Adhesive(seed)
    strengths = problem.truth(problem.draws(DRAWS, np.random.default_rng(0)))
    limit = round(float(np.quantile(strengths, STRONG_ENOUGH)), 1)
    phase = {"strategy": "optimize", "runs": MOST_RUNS - START, "until": "no_gain"}
    settings = SETTINGS | {
        "seed": seed,
        "materials": {n: each | {"price": PRICES[n]} for n, each in SETTINGS["materials"].items()},
        "goal": {"cost": "min", "y": {"min": limit}},
        "phases": [{"strategy": "random", "runs": START}, phase],
    }
    lab = RehearsedCampaign(Settings.of(settings), None)
    while waiting := lab.next():
        lab.record(waiting[0].id, {"y": problem.measure(waiting[0].inputs)})
    state = lab.state()
    space, runs = lab.space(state), (as_run(state, run) for run in state.own_measured())
    best = min((run for run in runs if run.numbers["y"] >= limit), key=lambda run: run.cost)
    least = least_cost(space, problem, limit)
    (outlook,) = outlooks(FittedCampaign(state, space), "cost", state.settings.main_goal)
    short = limit - problem.truth(pd.DataFrame([best.inputs]))[0]
    return len(lab.table()), 1 - least / best.cost, best.cost - least > outlook.useful_gain, short


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=24)
    found = np.array([search(seed) for seed in range(parser.parse_args().seeds)])
    runs, left, is_early, short = found[found[:, 0] < MOST_RUNS].T
    row("Seeds", "Stopped", "Median runs", "Early", "Saving left: median", "most")
    row(len(found), len(runs), np.median(runs), int(is_early.sum()), np.median(left), left.max())
    row("The cheapest pass's true shortfall from the limit, in noise: median", "most")
    row(np.median(short) / Adhesive.noise, short.max() / Adhesive.noise)


if __name__ == "__main__":
    main()
