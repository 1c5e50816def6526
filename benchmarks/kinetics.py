"""Accuracy of the cure analyses: over many simulated seeds, and on the public measurements.

python benchmarks/kinetics.py DATA [--seeds N] [--only recovery|resins|flaws|fusion|gel|real]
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
    R_KJ,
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


def report_fits(name, draw, seeds, scratch):
    """`draw(rng)` makes a truth and its runs. A missing model or parameter counts as a miss."""
    keys = ("ea_kj_mol", "m", "n", "a1_per_s", "a2_per_s")
    models, true = [], []
    for truth, runs in map(draw, map(np.random.default_rng, range(seeds))):
        found = analyze("kinetics", *write_all(runs, scratch), "--exotherm", "up")
        models.append(found["model"] or {})
        true.append((truth.e1, truth.m, truth.n, truth.a1, truth.a2))
    true = np.array(true)
    errors = np.array([[m.get(key) for key in keys[:3]] for m in models], float) - true[:, :3]
    close = (np.abs(errors[:, 0]) <= 0.02 * true[:, 0]) & (np.abs(errors[:, 1:]) <= 0.05).all(1)
    print(f"{name}, {seeds} seeds:", dict(Counter(model.get("option") for model in models)))
    print(f"  Ea within 2 % and m and n within 0.05: {close.mean():.0%}")
    print("  RMS error of Ea, m, n:", np.sqrt(np.nanmean(errors**2, axis=0)).round(3))
    for key, values in zip(keys, true.T, strict=True):
        low, high = np.array([m.get("intervals", {}).get(key, [np.nan] * 2) for m in models]).T
        print(f"  the interval of {key} covers {np.mean((low <= values) & (values <= high)):.0%}")


def recovery(options, scratch):
    truth = Truth()
    cures = [truth.ramp(rate) for rate in RATES_K_MIN]

    def draw(rng):
        return truth, [truth.heat_flow(cure, rng) for cure in cures]

    report_fits("Ramps", draw, options.seeds, scratch)


def resins(options, scratch):
    def draw(rng):
        energy, m, n, peak_k = rng.uniform([45, 0.3, 0.8, 335], [110, 1.6, 2.5, 435])
        x = energy / (R_KJ * peak_k)
        a2 = x / peak_k / 4 * 2**m * np.exp(x)  # so that it peaks near there at 10 K/min
        truth = Truth(a2 * 10 ** rng.uniform(-2, -0.5), a2, energy, energy, m, n)
        return truth, [truth.heat_flow(truth.ramp(rate), rng) for rate in RATES_K_MIN]

    report_fits("Random resins", draw, options.seeds, scratch)


def flaws(options, scratch):
    ramps = [EPOXY.ramp(rate, 0, 300) for rate in RATES_K_MIN]
    holds = [EPOXY.hold(*hold) for hold in EPOXY_HOLDS]

    def off_in_temperature(rng):
        signals = [EPOXY.heat_flow(cure, rng) for cure in ramps]
        return EPOXY, [signal + np.array([0, rng.normal(0, 0.5), 0]) for signal in signals]

    def jolted(rng):
        signals = [EPOXY.heat_flow(cure, rng, drift=0.02) for cure in holds]
        return EPOXY, [with_transient(signal, rng.normal(0, 2)) for signal in signals]

    for name, draw in (("Ramps off by 0.5 K", off_in_temperature), ("Isotherms", jolted)):
        report_fits(name, draw, options.seeds, scratch)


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
    parts = {part.__name__: part for part in (recovery, resins, flaws, fusion, gel, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else parts:
            parts[name](options, Path(scratch))
