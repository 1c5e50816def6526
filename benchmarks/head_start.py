"""Experiments saved by 50 results of a related pool, as another source.

python benchmarks/head_start.py DATA [--seeds N] [--tuning] [--peers PYTHON]

Opening regret is the mean regret over experiments 1 to 20, with no results of the lab's own to
start from. Each line divides it by that of the same campaign with no source. The defaults were
chosen on the pairs of --tuning, and the figures are quoted from the others.
"""

import argparse
import json
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from campaign.jobs import run_jobs
from experiments_needed import our_lab, our_space, ratio, regret_curve, row, surface_ends
from problems import OPENING, SOURCE_RESULTS, Pool, Surface
from timing import ONE_THREAD, PEERS

HALIDE = "coupling_family."
# Target, source, and whether the source's values are turned upside down.
ANISOLE, CF3_BR = f"{HALIDE}1-bromo-4-methoxybenzene", f"{HALIDE}1-bromo-4-(trifluoromethyl)benzene"
ETHYL_I, CF3_I = f"{HALIDE}1-ethyl-4-iodobenzene", f"{HALIDE}1-iodo-4-(trifluoromethyl)benzene"
PYRIDINE_BR, PYRIDINE_CL = f"{HALIDE}2-bromopyridine", f"{HALIDE}2-chloropyridine"
INERT = f"{HALIDE}1-chloro-4-ethylbenzene"
TUNING = {
    "related": [(ANISOLE, ETHYL_I, False), (CF3_I, CF3_BR, False), ("surface", "rescaled", False)],
    "unrelated or reversed": [
        (CF3_I, INERT, False),
        (ANISOLE, ETHYL_I, True),
        ("surface", "unrelated", False),
    ],
}
QUOTED = {
    "related": [
        (PYRIDINE_BR, PYRIDINE_CL, False),
        (PYRIDINE_CL, CF3_I, False),
        (CF3_BR, PYRIDINE_BR, False),
        (ETHYL_I, PYRIDINE_CL, False),
        ("concrete.Concrete", "concrete.Mortar", False),
        ("surface", "shifted", False),
        ("surface", "swapped", False),
    ],
    "unrelated or reversed": [
        (PYRIDINE_BR, INERT, False),
        (PYRIDINE_CL, PYRIDINE_BR, True),
        ("concrete.Concrete", "concrete.Mortar", True),
        ("surface", "shifted", True),
    ],
}


def on_pool(data, target, source, is_reversed, seed):
    pool = Pool.read(data, target)
    (name,), (space, rows), y = pool.goals, our_space(pool), pool.scores[:, 0]
    if target.startswith("concrete"):  # one space for both kinds of mix
        space = our_space(Pool.read(data, "concrete"))[0]
    lab = our_lab(space, pool.goals, seed, rows)
    if source:
        other = Pool.read(data, source)
        theirs, values = our_space(other)[1], other.table[name] * (-1 if is_reversed else 1)
        for i in other.shuffled(seed + 1000)[:SOURCE_RESULTS]:
            lab.add(theirs[i], {name: values[i]}, source="earlier", confirm=True)
    row_of, picks = {tuple(each.values()): i for i, each in enumerate(rows)}, []
    while len(picks) < OPENING and not (picks and pool.finished(picks)):
        (run,) = lab.next()
        picks.append(row_of[tuple(run.inputs.values())])
        lab.record(run.id, {name: pool.table[name][picks[-1]]})
    return regret_curve(y[picks], y.max(), np.median(y))[:OPENING].mean()


def earlier_surface(surface, kind, seed):
    """What another lab would have measured: a function of the shares."""
    other = Surface(seed + 1000)
    if kind == "swapped":  # its last component was another
        other.pure[:-1], other.blend[:-1, :-1] = surface.pure[:-1], surface.blend[:-1, :-1]
    elif kind != "unrelated":  # alike, but not the same
        other.pure = 0.9 * surface.pure + 0.44 * other.pure
        other.blend = 0.9 * surface.blend + 0.44 * other.blend
    return lambda x: (5 if kind == "rescaled" else 1) * other.measure(x) + 20


def on_surface(kind, is_reversed, seed):
    surface, names = Surface(seed), list(Surface.names)
    lab = our_lab({"kind": "mixture", "components": names}, {"y": "max"}, seed)
    measure = earlier_surface(surface, kind, seed)
    if kind:
        for x in np.random.default_rng([seed, 2]).dirichlet(np.ones(7), SOURCE_RESULTS):
            y = 400 - measure(x) if is_reversed else measure(x)
            lab.add(dict(zip(names, x, strict=True)), {"y": y}, source="earlier", confirm=True)
    made = []
    for _ in range(OPENING):
        (run,) = lab.next()
        made.append(np.array(list(run.inputs.values())))
        lab.record(run.id, {"y": surface.measure(made[-1])})
    return regret_curve(surface.truth(np.array(made)), *surface_ends(surface))[:OPENING].mean()


def opening_regret(data, job):
    target, source, is_reversed, seed = job
    if target == "surface":
        return on_surface(source, is_reversed, seed)
    return on_pool(data, target, source, is_reversed, seed)


def likeness(data, target, source, is_reversed):
    """The rank correlation over the formulations that both pools have."""
    if not target.startswith(HALIDE):
        return ""
    one, other = (Pool.read(data, name) for name in (target, source))
    both = one.table.merge(other.table, on=one.inputs)
    return f"{spearmanr(both['yield_x'], both['yield_y'])[0] * (-1 if is_reversed else 1):.2f}"


def with_baybe(options, target, source, seeds):
    command = [options.peers, PEERS, "transfer", options.data, target, source, *seeds]
    done = subprocess.run(
        list(map(str, command)), env=os.environ | ONE_THREAD, check=True, capture_output=True
    )
    y = Pool.read(options.data, target).scores[:, 0]
    picks = (json.loads(line)["picks"] for line in done.stdout.splitlines())
    return np.array([regret_curve(y[p], y.max(), np.median(y))[:OPENING].mean() for p in picks])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the campaign tables")
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--peers", help="a Python with peers.txt installed, for BayBE on one pair")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    groups = TUNING if options.tuning else QUOTED
    seeds = range(100, 100 + options.seeds) if options.tuning else range(options.seeds)
    pairs = [pair for each in groups.values() for pair in each]
    cases = list(dict.fromkeys([*pairs, *((target, "", False) for target, *_ in pairs)]))
    jobs = [(*case, seed) for case in cases for seed in seeds]
    found = run_jobs(
        partial(opening_regret, options.data), jobs, label="Replaying", workers=options.workers
    )
    regret = dict(zip(cases, np.reshape(found, (len(cases), -1)), strict=True))
    row("Target", "Source", "Rank correlation", "Alone", "With the source", "Ratio")
    for kind, each in groups.items():
        for pair in each:
            target, source, is_reversed = pair
            alone, helped = regret[target, "", False], regret[pair]
            names = (
                target.removeprefix(HALIDE),
                source.removeprefix(HALIDE) + (", reversed" if is_reversed else ""),
            )
            row(
                *names,
                likeness(options.data, *pair),
                alone.mean(),
                helped.mean(),
                ratio([helped], [alone]),
            )
        print(
            f"{kind}: {ratio([regret[p] for p in each], [regret[p[0], '', False] for p in each])}"
        )
    if options.peers:
        target, source, _ = pair = groups["related"][0]
        theirs = with_baybe(options, target, source, seeds)
        print(
            f"BayBE's transfer on the first pair: {theirs.mean():.3f}; ours over it: "
            f"{ratio([regret[pair]], [theirs])}"
        )


if __name__ == "__main__":
    main()
