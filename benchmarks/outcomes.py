"""Outcomes that are no plain numbers: a modulus, a pass or fail, a viscosity, and typing errors.

python benchmarks/outcomes.py DATA [--seeds N]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from experiments_needed import our_lab, ratio, row, surface_curve
from problems import BUDGET, START, Surface

STEERED = 10


def blends(table, names):
    shares = table[names].div(table[names].sum(axis=1), axis=0).round(12)
    return {"kind": "mixture", "components": list(names)}, shares.to_dict("records")


def modulus(data, seeds):
    """From 20 random rows, the others' moduli."""
    table = pd.read_csv(data / "acrylate_thermoset.csv")
    (space, rows), y = blends(table, ["IDA", "IBOA", "PEGDA"]), table["modulus"].to_numpy()
    errors, negative = [], []
    for seed in seeds:
        lab = our_lab(space, {"modulus": "max"}, seed)
        order = np.random.default_rng(seed).permutation(len(y))
        for i in order[:20]:
            lab.add(rows[i], {"modulus": y[i]})
        for i in order[20:30]:
            predicted = lab.predict(rows[i]).predicted["modulus"]
            negative.append(predicted["low"] <= 0)
            errors.append(abs(np.log10(max(predicted["mean"], y.min()) / y[i])))
    row(
        "Modulus: error in decades, and lower bounds not above 0",
        np.mean(errors),
        f"{np.mean(negative):.0%}",
    )


def passes(space, rows, passed, seed, as_rating):
    """How many of the 30 runs after five random ones pass."""
    outcome = {"levels": ["fail", "pass"]} if as_rating else {}
    lab = our_lab(
        space, {"ok": "pass" if as_rating else {"min": 0.5}}, seed, rows, outcomes={"ok": outcome}
    )
    said = np.where(passed, "pass", "fail").tolist() if as_rating else passed.astype(float)
    row_of = {tuple(each.values()): i for i, each in enumerate(rows)}
    for i in np.random.default_rng(seed).permutation(len(rows))[:START]:
        lab.add(rows[i], {"ok": said[i]})
    picks = []
    for _ in range(BUDGET - START):
        (run,) = lab.next()
        picks.append(row_of[tuple(run.inputs.values())])
        lab.record(run.id, {"ok": said[picks[-1]]})
    return passed[picks].sum()


def pass_or_fail(data, seeds, ways=(True, False)):
    printing, shampoo = (
        pd.read_csv(data / f"{name}.csv") for name in ("acrylate_printability", "shampoo")
    )
    doses = list(shampoo.columns[1:19])
    shampoo["water"] = 100 - shampoo[doses].sum(axis=1)
    row("Passes in 30 runs", "As a rating", "As 0 and 1", "Random")
    for name, table, names in (
        ("printable", printing, list(printing.columns[1:7])),
        ("stable", shampoo, [*doses, "water"]),
    ):
        table = table.dropna(subset=name).drop_duplicates(subset=names)
        (space, rows), passed = blends(table, names), table[name].to_numpy() == 1
        found = [np.mean([passes(space, rows, passed, s, way) for s in seeds]) for way in ways]
        row(name, *found, (BUDGET - START) * passed.mean())


def steered(seed, in_logs):
    """A simulated viscosity over three decades: how many steered runs land from 100 to 160."""
    rng, names = np.random.default_rng(seed), list("abcd")
    logs, typed = rng.permutation([2.0, 4.0, 6.5, 9.0]), np.log if in_logs else float
    window = [float(typed(end)) for end in (100, 160)]
    lab, landed = our_lab({"kind": "mixture", "components": names}, {"v": window}, seed), 0
    for x in rng.dirichlet(np.ones(4), 20):
        lab.add(
            dict(zip(names, x, strict=True)), {"v": typed(np.exp(x @ logs + rng.normal(0, 0.08)))}
        )
    for _ in range(STEERED):
        (run,) = lab.next()
        viscosity = np.exp(np.array(list(run.inputs.values())) @ logs + rng.normal(0, 0.08))
        lab.record(run.id, {"v": typed(viscosity)})
        landed += 100 <= viscosity <= 160
    return landed / STEERED


def mistyped(seed, rate):
    """Regret on a simulated surface where this part of the results has a gross typing error."""
    surface, rng = Surface(seed), np.random.default_rng([seed, 3])
    lab = our_lab({"kind": "mixture", "components": list(surface.names)}, {"y": "max"}, seed)
    made = []

    def typed(x):
        made.append(x)
        value, slip = round(surface.measure(x), 1), rng.choice([10, 0.1, 3, -1])
        return {"y": round(value * slip, 2) if rng.random() < rate else value}

    for x in surface.start:
        lab.add(dict(zip(surface.names, x, strict=True)), typed(x))
    while len(made) < BUDGET:
        (run,) = lab.next()
        lab.record(run.id, typed(np.array(list(run.inputs.values()))))
    return surface_curve(seed, made)[START:].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the campaign tables")
    parser.add_argument("--seeds", type=int, default=16)
    options = parser.parse_args()
    seeds = range(options.seeds)
    modulus(options.data, seeds)
    pass_or_fail(options.data, seeds)
    row(
        "Steered runs in the window: as measured, and as logarithms",
        *(np.mean([steered(s, way) for s in seeds]) for way in (False, True)),
    )
    clean, slips = (np.array([mistyped(seed, rate) for seed in seeds]) for rate in (0, 0.05))
    row(
        "Regret with no and with 5 % typing errors",
        clean.mean(),
        slips.mean(),
        ratio([slips], [clean]),
    )


if __name__ == "__main__":
    main()
