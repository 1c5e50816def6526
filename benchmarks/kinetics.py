"""Accuracy of the cure analyses: over many simulated seeds, and on the public measurements.

python benchmarks/kinetics.py DATA [--seeds N] [--only PART]
"""

import argparse
import contextlib
import io
import json
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from campaign.cli import run
from kinetics_curves import (
    EPOXY,
    EPOXY_HOLDS,
    R_KJ,
    RATES_K_MIN,
    Truth,
    TwoSteps,
    gelling,
    peaking_at,
    slab_temperature_c,
    tg_points,
    true_tg_c,
    with_transient,
    write_all,
)
from kinetics_paper import write_raw_files


def analyze(command, *arguments):
    """Run `campaign analyze COMMAND` in this process, and return its JSON."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(["analyze", command, *map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


def report_fits(name, draw, seeds, scratch):
    """Print how well a resin's parameters are recovered, and how often their intervals hold them.

    `draw(rng)` makes a resin and its runs. A missing model or parameter counts as a miss.
    """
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
    """The fast polyurethane, from four noisy ramps."""
    truth = Truth()
    cures = [truth.ramp(rate) for rate in RATES_K_MIN]

    def draw(rng):
        return truth, [truth.heat_flow(cure, rng) for cure in cures]

    report_fits("Ramps", draw, options.seeds, scratch)


def resins(options, scratch):
    """Resins with random kinetics, each from four noisy ramps."""

    def draw(rng):
        energy, m, n, peak_k = rng.uniform([45, 0.3, 0.8, 335], [110, 1.6, 2.5, 435])
        truth = peaking_at(peak_k - 273.15, energy, m, n, 10 ** rng.uniform(-2, -0.5))
        return truth, [truth.heat_flow(truth.ramp(rate), rng) for rate in RATES_K_MIN]

    report_fits("Random resins", draw, options.seeds, scratch)


def flaws(options, scratch):
    """An epoxy, from ramps with errors of temperature, and from holds with a start-up transient."""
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


def steps(options, scratch):
    """Cures of two independent reactions: hold times predicted from four ramps."""
    levels, rows = ("0.1", "0.3", "0.5", "0.7", "0.9"), []
    for rng in map(np.random.default_rng, range(options.seeds)):
        first_c, gap_k = rng.uniform([90, 20], [130, 80])
        shapes = rng.uniform([50, 0.4, 1, 0.03], [95, 1, 1.8, 0.3], (2, 4))
        first, second = map(peaking_at, (first_c, first_c + gap_k), *shapes.T)
        truth = TwoSteps(first=first, second=second, share=rng.uniform(0.3, 0.7))
        runs = [truth.heat_flow(truth.ramp(rate, 0, 330), rng, 0.003) for rate in RATES_K_MIN]
        paths, saved = write_all(runs, scratch), scratch / "model.json"
        hold_c = round(first_c + gap_k / 2 - 20)
        time_s = np.append(0, np.geomspace(1, 3e6, 3000))
        cure = truth.cure(time_s, np.full(len(time_s), hold_c))
        true_s = np.interp(np.array(levels, float), cure.Conversion, time_s)

        found = analyze("kinetics", *paths, "--exotherm", "up")
        if not found["prediction"]:
            continue
        chosen = found["model_free" if found["prediction"] == "model-free" else "model"]
        errors = []
        for model in (chosen, found["model"]):
            saved.write_text(json.dumps(model), encoding="utf-8")
            ttt = analyze("cure-cycle", saved, "--allow-poor-fit")["ttt"]
            row = ttt["temperature_c"].index(hold_c)
            times_s = np.array([ttt["conversion_s"][level][row] or 1e7 for level in levels])
            errors.append(np.abs(np.log(times_s / true_s)))
        rows.append((found["prediction"], chosen["adequate"], found["model"]["adequate"], *errors))
    kinds, adequate, law_adequate, *errors = map(np.array, zip(*rows, strict=True))
    print(f"Two steps, {options.seeds} seeds:", dict(Counter(kinds.tolist())))
    print(f"  usable: {adequate.sum()}; the best rate law alone: {law_adequate.sum()}")
    for name, logs in zip(("as chosen", "by the best rate law"), errors, strict=True):
        typical, high = np.expm1(np.quantile(logs, [0.5, 0.9]))
        print(f"  hold times {name}: median error {typical:.1%}, nine in ten within {high:.0%}")


def stray(options, scratch):
    """Kissinger's energy when the ramps' temperatures scatter, against plain least squares."""
    ramps = [EPOXY.ramp(rate, 0, 300, rows=400).iloc[:, :3] for rate in RATES_K_MIN]
    cases = {
        "One ramp 5 to 9 K off": lambda rng: rng.permutation(
            [rng.choice([-1, 1]) * rng.uniform(5, 9), 0, 0, 0]
        ),
        "Every ramp off by 2.5 K (SD)": lambda rng: rng.normal(0, 2.5, 4),
    }
    for name, draw in cases.items():
        errors = []
        for rng in map(np.random.default_rng, range(options.seeds)):
            runs = [r + np.array([0, off_k, 0]) for r, off_k in zip(ramps, draw(rng), strict=True)]
            found = analyze("kinetics", *write_all(runs, scratch), "--model", "nth-order")
            if found["kissinger_kj_mol"]:
                peaks_k = np.array([run["peak_c"] for run in found["runs"]]) + 273.15
                line = np.polyfit(1 / (R_KJ * peaks_k), np.log(RATES_K_MIN / peaks_k**2), 1)
                errors.append(np.array([found["kissinger_kj_mol"], -line[0]]) - EPOXY.e1)
        ours, plain = np.sqrt(np.mean(np.square(errors), axis=0))
        print(f"{name}: {len(errors)} of {options.seeds} answered; RMS error {ours:.1f} kJ/mol,")
        print(f"  and {plain:.1f} by least squares")


def thick(options, scratch):
    """An epoxy slab in a two-hold schedule against LSODA, and the time that a search takes."""
    law = {"a1_per_s": EPOXY.a1, "a2_per_s": EPOXY.a2, "e1_kj_mol": EPOXY.e1, "e2_kj_mol": EPOXY.e2}
    law |= {"kind": "cure-kinetics", "m": EPOXY.m, "n": EPOXY.n, "enthalpy_j_g": 450}
    (scratch / "model.json").write_text(json.dumps(law), encoding="utf-8")
    resin = (scratch / "model.json", "--conductivity", 0.2, "--heat-capacity", 1.8)
    errors, peaks_c, times_s = [], [], []
    for rng in map(np.random.default_rng, range(options.seeds)):
        thickness_mm, first_c, h = rng.uniform(3, 25), rng.integers(50, 90), 10 ** rng.uniform(1, 3)
        part = (*resin, "--density", 1150, "--thickness", thickness_mm, "--heat-transfer", h)
        steps = f"heat to {first_c} in 30 min, hold 4 h, heat to 130 in 1 h, hold 1 h"
        found = analyze("cure-cycle", *part, "--schedule", steps)["part"]
        oven_c = partial(np.interp, xp=[0, 1800, 16200, 19800], fp=[25, first_c, first_c, 130])
        _, celsius, _ = slab_temperature_c(EPOXY, oven_c, 23400, thickness_mm, (h, h))
        errors.append(abs(found["centre_peak_c"] - celsius[30].max()))
        peaks_c.append(celsius.max())
        began = time.process_time()
        best = analyze("cure-cycle", *part, "--target-alpha", 0.95, "--max-peak", 150)
        times_s.append(time.process_time() - began)
        assert best["part"]["peak_c"] <= 150.01 and best["final_alpha"] >= 0.95
    print(f"Centre's peak: median error {np.median(errors):.2f} K, worst {max(errors):.2f} K")
    print(f"  in parts that reach {min(peaks_c):.0f} to {max(peaks_c):.0f} °C")
    print(f"Shortest schedule: median {np.median(times_s):.1f} s, worst {max(times_s):.1f} s")


def fusion(options, scratch):
    """The error of the fused Tg curve, and how much of the true curve its band covers."""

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
    """The error of the Winter-Chambon gel time, at two levels of noise."""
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


def paper(options, scratch):
    """The paper's published values, from simulated raw files by the path that the manual shows."""
    figures, model, md = [], scratch / "resin.json", scratch / "md.json"
    for rng in map(np.random.default_rng, range(options.seeds)):
        write_raw_files(scratch, rng)
        fitted = analyze("kinetics", *scratch.glob("ramp*.csv"), "--save", model)
        sweep = analyze("gel", scratch / "sweep.csv", "--model", model, "--delay", 60)
        scans = analyze("md-tg", scratch / "scans.csv", "--by", "volume")
        md.write_text(json.dumps(scans), encoding="utf-8")
        partial_cures = sorted(scratch.glob("partial*.csv"))
        fit = analyze("tg-cure", *partial_cures, md, "--uncured", scratch / "uncured.csv")
        curve = pd.DataFrame(fit["curve"])
        true_c = true_tg_c(curve.alpha)
        figures.append(
            {
                "Ea": fitted["model"]["ea_kj_mol"],
                "heat": fitted["enthalpy_j_g"],
                "α at gel": sweep["results"][0]["gel_alpha"],
                **{key: fit[key] for key in ("tg0_c", "tg_inf_c", "lambda", "r2_md")},
                "λ in interval": float(
                    fit["lambda_interval"][0] < 0.31 < fit["lambda_interval"][1]
                ),
                "worst error, K": (curve.tg_c - true_c).abs().max(),
                "band covers": true_c.between(curve.low, curve.high).mean(),
            }
        )
    print(pd.DataFrame(figures).agg(["mean", "min", "max"]).T.round(3))


def real(options, scratch):
    """The results on the public measurements."""
    folder = options.data / "instruments"
    sets = ("dsc-cure-epoxy-mettler/*", "dsc-cure-smc-ta/*pm_*", "kamal-simulated/*")
    for pattern in (*sets, "dsc-isothermal-pyris/*"):
        found = analyze("kinetics", *sorted(folder.glob(pattern)))
        print(pattern, "Kissinger", found["kissinger_kj_mol"], "Friedman", found["ea_kj_mol"])
        shown = ("option", "a1_per_s", "e1_kj_mol", "a2_per_s", "e2_kj_mol", "m", "n")
        print("  ", {key: found["model"][key] for key in (*shown, "r2_conversion")})
        free = found["model_free"]
        print(
            "   predicts by", found["prediction"], "; model-free time factor", free["time_factor"]
        )
        print(*(f"   {warning}" for warning in found["warnings"]), sep="\n")
    compound, saved = folder / "dsc-cure-smc-ta", scratch / "model.json"
    analyze("kinetics", *compound.glob("*pm_*"), "--save", saved)
    for hold_c in (100, 110):
        (run,) = analyze("kinetics", compound / f"{hold_c}C_a.xlsx")["runs"]
        curve = analyze("cure-cycle", saved, "--schedule", f"1 h at {hold_c} °C")["curve"]
        time_s, alpha = np.array([(point["time_s"], point["alpha"]) for point in curve]).T
        peak_s = time_s[np.gradient(alpha, time_s).argmax()]
        print(f"Peak at {hold_c} °C: {peak_s:.0f} s from the ramps, {run['peak_s']:.0f} s measured")
    curve = analyze("tg-cure", folder / "tg-against-cure" / "tidy.csv")
    print("λ", curve["lambda"], "by least squares", curve["lambda_least_squares"])
    results = analyze("gel", folder / "rheometer" / "rheocompass_gelation.csv")["results"]
    print("Crossovers", [round(each["crossover_s"], 2) for each in results if each["crossover_s"]])


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (recovery, resins, flaws, steps, stray, thick, fusion, gel, paper, real)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else parts:
            parts[name](options, Path(scratch))
