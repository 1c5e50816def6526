"""A simulated amino-acid lab, and shortcuts for writing campaigns."""

import csv
import shutil
from pathlib import Path

import numpy as np

from campaign import Campaign

EXAMPLES = Path(__file__).resolve().parents[1] / "campaigns"
ACIDS = ["arginine", "citrulline", "gaba", "glutamine", "proline", "tryptophan", "tyrosine"]
# The paper's Tg of each alone; proline, which cures porous, is a guess.
PURE = np.array([112, 129.48, 80.91, 118, 60, 124.94, 119])
BLEND = np.zeros((7, 7))
BLEND[0, 3], BLEND[0, 6], BLEND[3, 6], BLEND[3, 5], BLEND[5, 6], BLEND[0, 5] = (
    38,
    34,
    44,
    30,
    26,
    28,
)
BLEND[1, [0, 3, 5, 6]] = -14
BLEND[2, 4] = 22
MINIMAL = "space: {kind: mixture, components: [a, b, c]}\noutcomes: [tg]\ngoal: {tg: max}\n"


def true_tg(inputs):
    x = np.array([inputs.get(name, 0) for name in ACIDS])
    return float(x @ PURE + x @ BLEND @ x)


def measured_tg(inputs, rng):
    """Two specimens of one batch."""
    return (true_tg(inputs) + rng.normal(0, 1.5) + rng.normal(0, 0.5, 2)).round(2).tolist()


def write(text=MINIMAL, name="lab"):
    Path(f"{name}.yaml").write_text(text, encoding="utf-8")
    return Campaign.open(f"{name}.yaml")


def example(name="amino_acids"):
    return Campaign.open(shutil.copy(EXAMPLES / f"{name}.yaml", "."))


def edit(lab, old, new):
    text = lab.path.read_text(encoding="utf-8")
    assert old in text
    lab.path.write_text(text.replace(old, new), encoding="utf-8")


def write_csv(name, header, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def abc_tg(inputs):
    return 100 + 30 * inputs["a"] - 20 * inputs["c"] + 40 * inputs["a"] * inputs["b"]


def fill(lab, count, truth=abc_tg, noise=1.0, seed=0):
    """Import simulated results for random blends."""
    rng, names = np.random.default_rng(seed), lab.state().settings.space.inputs
    blends = [dict(zip(names, x, strict=True)) for x in rng.dirichlet(np.ones(len(names)), count)]
    rows = [[*blend.values(), truth(blend) + rng.normal(0, noise)] for blend in blends]
    lab.import_table(write_csv(f"filled_{seed}.csv", [*names, "tg"], rows))
    return lab


def run_to_the_end(lab, rng):
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": measured_tg(waiting[0].inputs, rng)})
    return lab


def blends(count, seed=0, names="abc"):
    shares = np.random.default_rng(seed).dirichlet(np.ones(len(names)), count).round(6)
    return [dict(zip(names, row.tolist(), strict=True)) for row in shares]


def bring(lab, runs, measure, name="results.csv", **options):
    """Import these runs, with the results that `measure` gives each."""
    rows = [run | measure(run) for run in runs]
    lab.import_table(write_csv(name, list(rows[0]), [row.values() for row in rows]), **options)
    return lab


def abc(outcomes, goal, more=""):
    """A campaign on blends of a, b and c."""
    return write(
        f"space: {{kind: mixture, components: [a, b, c]}}\noutcomes: {outcomes}\ngoal: "
        f"{goal}\n{more}"
    )
