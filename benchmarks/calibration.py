"""How often the 95 % intervals hold a new result, and how often noise fools the verdict.

python benchmarks/calibration.py DATA
"""

import sys
from pathlib import Path

import numpy as np

from campaign.models import Results, fit
from campaign.validation.replay import replay
from campaign.validation.scores import clearly_smaller, coverage
from experiments_needed import our_lab
from problems import TUNING_POOLS, Pool, Surface

SEEDS, COUNTS = 40, (8, 15, 35)


def space_of(names):
    lab = our_lab({"kind": "mixture", "components": list(names)}, {"y": "max"}, 0)
    return lab.space(lab.state())


def covered(space, rows, y, count):
    prediction = fit("gp", space, Results.plain(rows[:count], y[:count])).predict(rows[count:])
    return coverage(y[count:], prediction.low, prediction.high)


def main(data):
    space = space_of(Surface.names)
    for label, edges in (("simulated, uniform", False), ("simulated, half on faces", True)):
        found = []
        for seed in range(SEEDS):
            rows = space.sample(300, np.random.default_rng(seed), edges=edges)
            y = np.array(list(map(Surface(seed).measure, rows)))
            found.append([covered(space, rows, y, count) for count in COUNTS])
        print(label, np.mean(found, axis=0).round(3))
    for name in TUNING_POOLS[:4]:
        pool = Pool.read(data, name)
        x, y = pool.table[pool.inputs].to_numpy(), pool.scores[:, 0]
        x, orders = x / x.sum(axis=1, keepdims=True), map(pool.shuffled, range(SEEDS))
        found = [[covered(space_of(pool.inputs), x[o], y[o], n) for n in COUNTS] for o in orders]
        print(name, np.mean(found, axis=0).round(3))
    fooled = 0
    for rng in map(np.random.default_rng, range(SEEDS)):
        noise = Results.plain(space.sample(20, rng), rng.normal(100, 5, 20))
        fooled += clearly_smaller(*(replay(model, space, noise).errors for model in ("gp", "mean")))
    print(f"On 20 results of pure noise, 'beats the mean' in {fooled} of {SEEDS} seeds")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
