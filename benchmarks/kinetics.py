"""Accuracy of the cure analyses: over many simulated seeds, and on the public measurements.

python benchmarks/kinetics.py DATA [--seeds N] [--only recovery|fusion|gel|real]
"""

import argparse
import contextlib
import io
import json
import tempfile
from pathlib import Path

import numpy as np

from campaign.cli import run
from kinetics_curves import RATES_K_MIN, Truth, gelling, tg_points, true_tg_c, write_all


def analyze(command, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(["analyze", command, *map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


def recovery(options, scratch):
    truth = Truth()
    cures = [truth.ramp(rate) for rate in RATES_K_MIN]
    true = {"ea_kj_mol": truth.e1, "m": truth.m, "n": truth.n}
    true |= {"a1_per_s": truth.a1, "a2_per_s": truth.a2}
    models = []
    for rng in map(np.random.default_rng, range(options.seeds)):
        files = write_all([truth.heat_flow(cure, rng) for cure in cures], scratch)
        models.append(analyze("kinetics", *files)["model"])
    right = [model for model in models if model["option"] == "kamal-sourour"]
    errors = np.array([[m[name] - true[name] for name in ("ea_kj_mol", "m", "n")] for m in right])
    close = (np.abs(errors) <= [0.02 * truth.e1, 0.05, 0.05]).all(axis=1)
    print(
        f"Of {len(models)} seeds, {len(right)} choose the true model and {close.sum()} are close."
    )
    print("RMS error of Ea, m, n:", np.sqrt(np.mean(errors**2, axis=0)).round(4))
    for name, value in true.items():
        inside = sum(m["intervals"][name][0] <= value <= m["intervals"][name][1] for m in right)
        print(f"  the interval of {name} covers {inside / len(models):.0%}")


def fusion(options, scratch):
    def wavy(alpha):
        return true_tg_c(alpha) + 4 * np.sin(2 * np.pi * alpha)

    for name, truth in (("DiBenedetto", true_tg_c), ("DiBenedetto plus a 4 K wave", wavy)):
        figures = []
        for rng in map(np.random.default_rng, range(options.seeds)):
            curve = analyze("tg-cure", *write_all([tg_points(rng, truth=truth)], scratch))["curve"]
            alpha, tg_c, low, high = np.array([list(point.values()) for point in curve]).T
            true = truth(alpha)
            inside = np.mean((low <= true) & (true <= high))
            figures.append((inside, np.mean(high - low) / 2, np.mean((tg_c - true) ** 2) ** 0.5))
        inside, half, error = np.mean(figures, axis=0)
        print(f"{name}: the band (±{half:.1f} K) covers {inside:.0%}; RMS error {error:.1f} K")


def gel(options, scratch):
    for noise in (0.03, 0.1):
        errors = []
        for rng in map(np.random.default_rng, range(options.seeds)):
            table = gelling(rng, exponent=rng.uniform(0.4, 0.8), noise=noise)
            (result,) = analyze("gel", *write_all([table], scratch))["results"]
            errors.append(abs((result["winter_chambon_s"] or np.inf) / 550 - 1))
        print(f"Winter-Chambon at {noise:.0%} noise: worst error {max(errors):.1%}")


def real(options, _):
    folder = options.data / "instruments"
    sets = ("dsc-cure-epoxy-mettler/*", "dsc-cure-smc-ta/*pm_*", "kamal-simulated/*")
    for pattern in (*sets, "dsc-isothermal-pyris/*"):
        found = analyze("kinetics", *sorted(folder.glob(pattern)))
        print(pattern, "Kissinger", found["kissinger_kj_mol"], "Friedman", found["ea_kj_mol"])
        print("  ", {k: v for k, v in (found["model"] or {}).items() if k != "intervals"})
        print(*(f"   {warning}" for warning in found["warnings"]), sep="\n")
    curve = analyze("tg-cure", folder / "tg-against-cure" / "tidy.csv")
    print("λ", curve["lambda"], "by least squares", curve["lambda_least_squares"])
    results = analyze("gel", folder / "rheometer" / "rheocompass_gelation.csv")["results"]
    print("Crossovers", [round(each["crossover_s"], 2) for each in results if each["crossover_s"]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recovery, fusion, gel, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else parts:
            parts[name](options, Path(scratch))
