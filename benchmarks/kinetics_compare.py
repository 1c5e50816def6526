"""Activation energy beside pkynetics and picnik, and the whole analysis beside BayBE.

    python -m venv kinetics-peers && kinetics-peers/bin/pip install pkynetics picnik seaborn
    python benchmarks/kinetics_compare.py kinetics-peers/bin/python [--baybe PYTHON] [--seeds N]

All data are simulated, so this takes no data folder.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from campaign_thermal.kinetics.analysis import ENERGY_METHODS
from campaign_thermal.kinetics.findings import kinetics_of
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.kinetics.loading import load_runs
from kinetics_curves import RATES_K_MIN, Truth, worst_error, write_all
from timing import CAMPAIGN, ONE_THREAD, alternate, cold_suggestion

TRUTH = Truth()


def write_seed(cures, seed, folder):
    """Heat flow with 1 % noise, and its running integral: the peers cannot draw a baseline."""
    rng = np.random.default_rng(seed)
    signals = [TRUTH.heat_flow(cure, rng, drift=0) for cure in cures]
    tables = []
    for signal in signals:
        heat = cumulative_trapezoid(signal.iloc[:, 2], signal.iloc[:, 0], initial=0)
        tables.append(signal.iloc[:, :2].assign(Conversion=heat / heat[-1]))
    folder.mkdir()
    return write_all(signals, folder, "signal"), write_all(tables, folder, "table")


def ours(signals, tables):
    """For each of our methods, its worst error in kJ/mol and its CPU time in s."""
    runs, _ = load_runs(KineticsInputs(tables))
    whole = kinetics_of(KineticsInputs(signals)).energies
    results = {}
    for name, method in ENERGY_METHODS.items():
        fresh = [replace(run) for run in runs]  # so that each method pays for the smoothing
        start = time.process_time()
        curve = method(fresh)
        seconds = time.process_time() - start
        for label, each, cost in (("", curve, seconds), (", from heat flow", whole[name], np.nan)):
            error = worst_error(each.alpha, each.ea_kj_mol, TRUTH.e1)
            results[f"campaign {name}{label}"] = (error, cost)
    return results


def main():
    """Print the comparison of errors and times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", help="a Python with pkynetics and picnik")
    parser.add_argument("--baybe", help="a Python with BayBE")
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    cures = [TRUTH.ramp(rate) for rate in RATES_K_MIN]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / str(seed) for seed in range(options.seeds)]
        results = [ours(*write_seed(cures, seed, each)) for seed, each in enumerate(folders)]
        command = [options.peers, Path(__file__).with_name("kinetics_peers.py"), *folders]
        lines = subprocess.check_output(command, env=os.environ | ONE_THREAD).splitlines()
        rows = [
            (*name.split(" ", 1), *figures)
            for own, line in zip(results, lines, strict=True)
            for name, figures in (own | json.loads(line)).items()
        ]
        table = pd.DataFrame(rows, columns=["tool", "method", "worst_error_kj_mol", "cpu_s"])
        summary = {"worst_error_kj_mol": ["mean", "sem"], "cpu_s": "median"}
        print(table.groupby(["method", "tool"]).agg(summary).round(4))
        errors = table.assign(seed=table.groupby(["method", "tool"]).cumcount())
        errors = errors.pivot(index="seed", columns=["method", "tool"], values="worst_error_kj_mol")
        for method in ENERGY_METHODS:
            peer = errors[method].drop(columns="campaign").mean().idxmin()
            gap = errors[method, "campaign"] - errors[method, peer]
            print(f"{method}: {gap.mean():+.3f} ± {gap.sem():.3f} kJ/mol beside {peer}, by seed")

        if options.baybe:
            rng = np.random.default_rng(0)
            files = write_all([TRUTH.heat_flow(cure, rng) for cure in cures], Path(scratch))
            analysis = [CAMPAIGN, "analyze", "kinetics", *files]
            contenders = {
                "analyze kinetics": analysis,
                "with its page": [*analysis, "--html", Path(scratch) / "page.html"],
                "BayBE": cold_suggestion(options.baybe, scratch),
            }
            times = alternate(contenders)
            for name, (seconds, _) in times.items():
                print(f"{name}: {seconds:.2f} CPU s, {seconds / times['BayBE'][0]:.2f} of BayBE")


if __name__ == "__main__":
    main()
