"""Experiments needed, beside BayBE, BoFire, Ax and random choice.

python benchmarks/experiments_needed.py DATA --peers PYTHON --keep FOLDER [--plot FILE]

Each finished replay is a line in FOLDER/CONTENDER-PROBLEM.jsonl, so a stopped run resumes.
Delete the `campaign-*` files after changing the product.
"""

import argparse
import json
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from campaign.document import COLOURS, GREY, Plot, save_plot
from campaign.jobs import run_jobs
from campaign.simulation.compare import hypervolumes
from campaign.simulation.rehearse import RehearsedCampaign
from campaign.spec import Settings
from problems import BUDGET, PAIR, START, TUNING_POOLS, UNSEEN_POOLS, Pool, Surface
from timing import ONE_THREAD, PEERS

DIELECTRIC = "epoxy_dielectric_pairs"
NAMES = {
    "campaign": "campaign",
    "baybe": "BayBE",
    "bofire": "BoFire",
    "ax": "Ax",
    "random": "random",
}


def our_lab(space, goals, seed, candidates=None, **more):
    settings = {"seed": seed, "space": space, "outcomes": list(goals), "goal": goals}
    return RehearsedCampaign(Settings.of(settings | more), candidates)


def our_space(pool):
    """The pool as a campaign's space, and its rows as that space's inputs."""
    table = pool.table[pool.inputs].copy()
    if pool.inputs == PAIR:
        # A molecule's SMILES is its name.
        shelves = [{smiles: smiles for smiles in table[column]} for column in PAIR]
        space = {"kind": "pairs", "resins": shelves[0], "hardeners": shelves[1]}
        return space, [{"resin": r, "hardener": h} for r, h in table.to_numpy()]
    table[pool.shares] = table[pool.shares].div(table[pool.shares].sum(axis=1), axis=0).round(12)
    variables = {
        name: {"min": float(column.min()), "max": float(column.max())}
        if column.dtype.kind in "if" and column.nunique() > 1
        else {"values": sorted(set(column.tolist()))}
        for name, column in table[pool.others].items()
    }
    blend = {"kind": "mixture", "components": pool.shares} if pool.shares else {}
    return blend | {"variables": variables}, table.to_dict("records")


def our_pool(pool, seed):
    space, rows = our_space(pool)
    lab = our_lab(space, pool.goals, seed, rows)
    row_of = {tuple(row.values()): i for i, row in enumerate(rows)}
    truth = pool.table[list(pool.goals)].to_dict("records")
    picks = pool.shuffled(seed)[:START]
    for pick in picks:
        lab.add(rows[pick], truth[pick])
    while not pool.finished(picks):
        (run,) = lab.next()
        picks.append(row_of[tuple(run.inputs.values())])
        lab.record(run.id, truth[picks[-1]])
    return picks


def our_surface(seed):
    surface = Surface(seed)
    lab = our_lab({"kind": "mixture", "components": list(surface.names)}, {"y": "max"}, seed)
    for x in surface.start:
        lab.add(dict(zip(surface.names, x, strict=True)), {"y": surface.measure(x)})
    for _ in range(BUDGET - START):
        (run,) = lab.next()
        lab.record(run.id, {"y": surface.measure(np.array(list(run.inputs.values())))})
    return lab.table()[list(surface.names)].to_numpy().tolist()


def random_picks(data, problem, seed):
    if problem != "surfaces":
        return Pool.read(data, problem).shuffled(seed)[:BUDGET]
    later = np.random.default_rng([seed, 1]).dirichlet(np.ones(7), BUDGET - START)
    return np.vstack([Surface(seed).start, later]).tolist()


def finish(options, job):
    contender, problem, seeds = job
    with (options.keep / f"{contender}-{problem}.jsonl").open("a") as file:
        if contender not in ("campaign", "random"):
            command = [options.peers, PEERS, "replay", contender, problem, options.data, *seeds]
            subprocess.run(
                list(map(str, command)), stdout=file, env=os.environ | ONE_THREAD, check=True
            )
            return
        for seed in seeds:
            if contender == "random":
                picks = random_picks(options.data, problem, seed)
            elif problem == "surfaces":
                picks = our_surface(seed)
            else:
                picks = our_pool(Pool.read(options.data, problem), seed)
            print(json.dumps({"seed": seed, "picks": picks}), file=file, flush=True)


def kept(options, contender, problem):
    path = options.keep / f"{contender}-{problem}.jsonl"
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    return {line["seed"]: line["picks"] for line in lines}


def regret_curve(values, best, median):
    """After each experiment. A replay that stopped early had found the best."""
    curve = (best - np.maximum.accumulate(values)) / (best - median)
    return np.pad(curve, (0, BUDGET - len(curve)), mode="edge")


def surface_ends(surface):
    """Its best value, and its median."""
    rng = np.random.default_rng(0)
    search = partial(
        minimize,
        lambda x: -surface.truth(x),
        bounds=[(0, 1)] * 7,
        constraints={"type": "eq", "fun": lambda x: x.sum() - 1},
    )
    best = max(-search(x).fun for x in [*np.eye(7), *rng.dirichlet(np.full(7, 0.4), 20)])
    return best, np.median(surface.truth(rng.dirichlet(np.ones(7), 10_000)))


def surface_curve(seed, picks):
    return regret_curve(Surface(seed).truth(np.array(picks)), *surface_ends(Surface(seed)))


def ratio(ours, theirs):
    """Geometric mean over pools of the ratio of means, with a paired bootstrap 95 % interval."""
    rng = np.random.default_rng(0)
    logs = []
    for a, b in zip(ours, theirs, strict=True):
        drawn = np.vstack([np.arange(len(a)), rng.integers(len(a), size=(5000, len(a)))])
        logs.append(np.log(a[drawn].mean(axis=1) / b[drawn].mean(axis=1)))
    value, *resampled = np.exp(np.mean(logs, axis=0))
    return "{:.2f} ({:.2f} to {:.2f})".format(value, *np.quantile(resampled, [0.025, 0.975]))


def row(*cells):
    print("| " + " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells) + " |")


def report_pools(options, pools, contenders, seeds):
    curves, regrets = {}, {name: [] for name in contenders}
    row("Pool", *map(NAMES.get, contenders), "Ratio to BayBE", "Experiments to the top")
    for problem in pools:
        y = Pool.read(options.data, problem).scores[:, 0]
        top, needed = np.quantile(y, 0.99 if len(y) >= 500 else 0.97), []
        for name in contenders:
            picks = [kept(options, name, problem)[seed] for seed in seeds]
            curves[problem, name] = np.array(
                [regret_curve(y[p], y.max(), np.median(y)) for p in picks]
            )
            regrets[name].append(curves[problem, name][:, START:].mean(axis=1))
            count = np.median([np.argmax([*(y[p] >= top), True]) + 1 for p in picks])
            needed.append(f"{count:g}" if count <= BUDGET else f">{BUDGET}")
        against = ratio(regrets["campaign"][-1:], regrets["baybe"][-1:])
        row(
            problem, *(regrets[name][-1].mean() for name in contenders), against, " / ".join(needed)
        )
    for name in contenders[1:]:
        print(f"Geometric mean against {NAMES[name]}: {ratio(regrets['campaign'], regrets[name])}")
    return curves


def report_surfaces(options, seeds_of):
    curves = {
        name: np.array([surface_curve(s, kept(options, name, "surfaces")[s]) for s in seeds])
        for name, seeds in seeds_of.items()
    }
    regret = {name: each[:, START:].mean(axis=1) for name, each in curves.items()}
    row("Surfaces", "Seeds", "Its regret", "Ours on those", "Ratio")
    for name, theirs in list(regret.items())[1:]:
        ours = regret["campaign"][: len(theirs)]
        row(NAMES[name], len(theirs), theirs.mean(), ours.mean(), ratio([ours], [theirs]))


def report_hypervolume(options, seeds_of):
    scores = Pool.read(options.data, DIELECTRIC).scores
    scaled = (scores - scores.min(axis=0)) / np.ptp(scores, axis=0)
    whole = hypervolumes(scaled, np.zeros(3))[-1]
    found = {
        name: np.array(
            [
                hypervolumes(scaled[kept(options, name, DIELECTRIC)[s]], np.zeros(3))[-1]
                for s in seeds
            ]
        )
        / whole
        for name, seeds in seeds_of.items()
    }
    row("Dielectric", "Seeds", "Its hypervolume", "Ours on those", "Ratio")
    for name, theirs in list(found.items())[1:]:
        ours = found["campaign"][: len(theirs)]
        row(NAMES[name], len(theirs), theirs.mean(), ours.mean(), ratio([ours], [theirs]))


def draw(figure, curves):
    colours = {"campaign": COLOURS[0], "baybe": COLOURS[1], "random": GREY}
    panels = dict(zip(dict.fromkeys(p for p, _ in curves), figure.subplots(2, 2).flat, strict=True))
    x = np.arange(START, BUDGET + 1)
    for (problem, name), each in curves.items():
        mean = each.mean(axis=0)[START - 1 :]
        error = each.std(axis=0)[START - 1 :] / len(each) ** 0.5
        panels[problem].plot(x, mean, color=colours[name], label=NAMES[name])
        panels[problem].fill_between(
            x, mean - error, mean + error, color=colours[name], alpha=0.15, lw=0
        )
        panels[problem].set_title(problem)
    figure.supxlabel("Experiments", fontsize=9)
    figure.supylabel("Distance from the best (1 is the median)", fontsize=9)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the campaign tables")
    parser.add_argument("--peers", required=True, help="a Python with peers.txt installed")
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--seeds", type=int, default=48, help="for the pools")
    parser.add_argument("--other-seeds", type=int, default=12, help="surfaces and hypervolume")
    parser.add_argument("--slow-seeds", type=int, default=5, help="BoFire and Ax")
    parser.add_argument("--only-pools", action="store_true", help="and only BayBE as a peer")
    options = parser.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    contenders, seeds = ["campaign", "baybe", "random"], range(options.seeds)
    others = dict.fromkeys(contenders, range(options.other_seeds))
    plan = {pool: dict.fromkeys(contenders, seeds) for pool in UNSEEN_POOLS + TUNING_POOLS}
    if not options.only_pools:
        plan["surfaces"] = others | dict.fromkeys(("bofire", "ax"), range(options.slow_seeds))
        plan[DIELECTRIC] = others
    jobs = [
        (name, problem, missing)
        for problem, seeds_of in plan.items()
        for name, seeds in seeds_of.items()
        if (missing := sorted(set(seeds) - kept(options, name, problem).keys()))
    ]
    run_jobs(partial(finish, options), jobs, label="Replaying")
    curves = report_pools(options, UNSEEN_POOLS, contenders, seeds)
    report_pools(options, TUNING_POOLS, contenders, seeds)
    if not options.only_pools:
        report_surfaces(options, plan["surfaces"])
        report_hypervolume(options, others)
    if options.plot:
        save_plot(Plot("regret", "", partial(draw, curves=curves), (7, 4.8)), options.plot)


if __name__ == "__main__":
    main()
