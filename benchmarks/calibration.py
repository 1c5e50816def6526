"""How often the 95 % intervals hold a new result, and how often noise fools the verdict.

python benchmarks/calibration.py DATA [--seeds N] [--tuning]

The interval score (Gneiting and Raftery 2007) is an interval's width plus 40 times the distance by
which it misses, here in standard deviations of the table. Less is better.
"""

import argparse
from pathlib import Path

import numpy as np

from campaign.domain import Outcome
from campaign.models import Results, fit
from campaign.validation.replay import replay
from campaign.validation.scores import clearly_smaller, coverage
from experiments_needed import our_lab, our_space, row
from problems import TUNING_POOLS, UNSEEN_POOLS, Pool, Surface

COUNTS = (8, 15, 35)


def space_of(space, rows=None):
    lab = our_lab(space, {"y": "max"}, 0, rows)
    return lab.space(lab.state())


def judged(space, rows, y, count):
    """The part of the other rows that is covered, and their mean interval score."""
    predicted = fit("gp", space, Results.plain(rows[:count], y[:count], Outcome())).predict(
        rows[count:]
    )
    low, high, new = predicted.low, predicted.high, y[count:]
    score = high - low + 40 * (np.maximum(low - new, 0) + np.maximum(new - high, 0))
    return coverage(new, low, high), score.mean() / y.std()


def show(name, found):
    covered, scores = np.mean(found, axis=0).T
    row(name, *(f"{100 * each:.1f} %" for each in covered), *(f"{each:.2f}" for each in scores))
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the campaign tables")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument(
        "--tuning", action="store_true", help="the tables and seeds that chose the widening"
    )
    options = parser.parse_args()
    seeds = range(100, 100 + options.seeds) if options.tuning else range(options.seeds)
    row("Table", *(f"Covered at {n}" for n in COUNTS), *(f"Score at {n}" for n in COUNTS))
    tables = []
    for name in TUNING_POOLS if options.tuning else TUNING_POOLS + UNSEEN_POOLS:
        pool = Pool.read(options.data, name)
        declared, inputs = our_space(pool)
        space = space_of(declared, inputs)
        x, y = space.rows(inputs), pool.table[list(pool.goals)].to_numpy()[:, 0]
        tables.append(
            show(
                name,
                [[judged(space, x[o], y[o], n) for n in COUNTS] for o in map(pool.shuffled, seeds)],
            )
        )
    show("All real tables", tables)
    space = space_of({"kind": "mixture", "components": list(Surface.names)})
    found, fooled = [], 0
    for seed in seeds:
        rows = space.sample(300, rng := np.random.default_rng(seed))
        y = np.array(list(map(Surface(seed).measure, rows)))
        found.append([judged(space, rows, y, count) for count in COUNTS])
        noise = Results.plain(rows[:20], rng.normal(100, 5, 20))
        fooled += clearly_smaller(*(replay(model, space, noise).errors for model in ("gp", "mean")))
    show("Simulated blends", found)
    print(f"On 20 results of pure noise, 'beats the mean' in {fooled} of {len(seeds)} seeds")


if __name__ == "__main__":
    main()
