"""Accuracy of the cure analyses: over many simulated seeds, and on the public measurements.

python benchmarks/kinetics.py DATA [--seeds N] [--only recovery|flaws|fusion|gel|real]
"""

import argparse
import contextlib
import io
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from campaign.cli import run
from kinetics_curves import (
    EPOXY,
    EPOXY_HOLDS,
    RATES_K_MIN,
    Truth,
    gelling,
    tg_points,
    true_tg_c,
    with_transient,
    write_all,
)


def analyze(command, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(["analyze", command, *map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


def report_fits(name, truth, draw, seeds, scratch):
    """`draw(rng)` makes one set of runs. A missing model or parameter counts as a miss."""
    true = {"ea_kj_mol": truth.e1, "m": truth.m, "n": truth.n}
    true |= {"a1_per_s": truth.a1, "a2_per_s": truth.a2}
    models = [
        analyze("kinetics", *write_all(draw(rng), scratch), "--exotherm", "up")["model"] or {}
        for rng in map(np.random.default_rng, range(seeds))
    ]
    values = np.array([[m.get(key) for key in ("ea_kj_mol", "m", "n")] for m in models], float)
    errors = values - [truth.e1, truth.m, truth.n]
    close = (np.abs(errors) <= [0.02 * truth.e1, 0.05, 0.05]).all(axis=1)
    print(f"{name}, {seeds} seeds:", dict(Counter(model.get("option") for model in models)))
    print(f"  Ea within 2 % and m and n within 0.05: {close.mean():.0%}")
    print("  RMS error of Ea, m, n:", np.sqrt(np.nanmean(errors**2, axis=0)).round(3))
    for key, value in true.items():
        spans = [model.get("intervals", {}).get(key, (np.nan, np.nan)) for model in models]
        print(f"  the interval of {key} covers {np.mean([a <= value <= b for a, b in spans]):.0%}")


def recovery(options, scratch):
    truth = Truth()
    cures = [truth.ramp(rate) for rate in RATES_K_MIN]

    def draw(rng):
        return [truth.heat_flow(cure, rng) for cure in cures]

    report_fits("Ramps", truth, draw, options.seeds, scratch)


def flaws(options, scratch):
    ramps = [EPOXY.ramp(rate, 0, 300) for rate in RATES_K_MIN]
    holds = [EPOXY.hold(*hold) for hold in EPOXY_HOLDS]

    def off_in_temperature(rng):
        return [EPOXY.heat_flow(c, rng) + np.array([0, rng.normal(0, 0.5), 0]) for c in ramps]

    def jolted(rng):
        return [
            with_transient(EPOXY.heat_flow(c, rng, drift=0.02), rng.normal(0, 2)) for c in holds
        ]

    for name, draw in (("Ramps off by 0.5 K", off_in_temperature), ("Isotherms", jolted)):
        report_fits(name, EPOXY, draw, options.seeds, scratch)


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
        close = np.mean(np.array(errors) <= 0.03)
        print(
            f"Winter-Chambon at {noise:.0%} noise: {close:.0%} within 3 %, worst {max(errors):.1%}"
        )


def real(options, _):
    folder = options.data / "instruments"
    sets = ("dsc-cure-epoxy-mettler/*", "dsc-cure-smc-ta/*pm_*", "kamal-simulated/*")
    for pattern in (*sets, "dsc-isothermal-pyris/*"):
        found = analyze("kinetics", *sorted(folder.glob(pattern)))
        print(pattern, "Kissinger", found["kissinger_kj_mol"], "Friedman", found["ea_kj_mol"])
        shown = ("option", "a1_per_s", "e1_kj_mol", "a2_per_s", "e2_kj_mol", "m", "n")
        print("  ", {key: found["model"][key] for key in (*shown, "r2_conversion")})
        print(*(f"   {warning}" for warning in found["warnings"]), sep="\n")
    curve = analyze("tg-cure", folder / "tg-against-cure" / "tidy.csv")
    print("λ", curve["lambda"], "by least squares", curve["lambda_least_squares"])
    results = analyze("gel", folder / "rheometer" / "rheocompass_gelation.csv")["results"]
    print("Crossovers", [round(each["crossover_s"], 2) for each in results if each["crossover_s"]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recovery, flaws, fusion, gel, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else parts:
            parts[name](options, Path(scratch))
