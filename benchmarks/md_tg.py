"""How well `analyze md-tg` finds Tg: on published scans, and on simulated ones.

python benchmarks/md_tg.py DATA_FOLDER [SEEDS]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from campaign.plugin.tables import read_table
from campaign_md.analysis.glass import Transition, find_transition, fit_scan
from campaign_md.analysis.results import analyze, pool_replicas
from campaign_md.analysis.scan import Scan
from campaign_md.arrays import Floats

TEMPERATURE_K = np.linspace(650, 150, 100)
TG_K = 380.0


def published(folder: Path) -> None:
    """Print how the fits compare with the published Tg of the vitrimers and the heating log."""
    table = read_table(folder / "vitrimer_tg.csv")
    reference_k = np.array(table.numbers(table.require("tg_md")), dtype=float)
    scans = analyze([folder / "vitrimer_density.csv"], "density", None)
    means = [result.transition for result in pool_replicas(scans, 5)]
    errors_k = np.abs([mean.density_break_k for mean in means] - reference_k)
    print(f"{len(means)} networks: mean error {errors_k.mean():.2f} K, most {errors_k.max():.2f} K")
    reasons = Counter(text[:26] for scan in scans if (text := scan.transition.declined))
    print(f"declined: {reasons.total()} of {len(scans)} scans {dict(reasons)}")
    print(f"declined: {sum(bool(mean.declined) for mean in means)} of {len(means)} means")
    above_k = [mean.volume_break_k - mean.density_break_k for mean in means]
    print(f"volume breaks {min(above_k):.0f} to {max(above_k):.0f} K above density")
    inside = [
        scan.transition.low <= reference_k[index // 5] <= scan.transition.high
        for index, scan in enumerate(scans)
        if scan.transition.low is not None and scan.transition.high is not None
    ]
    print(f"one scan's interval holds its network's mean: {sum(inside)} of {len(inside)}")
    (log,) = analyze([folder / "heating.log.lammps"], "density", None)
    print(f"heating log: {log.transition}")


def noisy(truth: Floats, noise: float, correlation: float, seed: int) -> Transition:
    """The fit to a true density curve with simulated noise of `noise` g/cm³ added.

    The noise is correlated between neighbours, and three times larger hot than cold.
    """
    shocks = np.random.default_rng(seed).normal(size=len(truth) + 50)
    drift = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], shocks)[50:]
    density = truth + noise * np.linspace(1.5, 0.5, len(truth)) * drift
    return find_transition([fit_scan(Scan("cooling", TEMPERATURE_K, density))])


def simulated(seeds: int) -> None:
    """Print how often a Tg is given for a true break, a line and a parabola, and the coverage."""
    above_k = TEMPERATURE_K - TG_K
    truths = {
        "break": 1.1 - np.where(above_k < 0, 2.5e-4, 6e-4) * above_k,
        "line": 1.1 - 4e-4 * above_k,
        "parabola": 1.1 - 4e-4 * above_k - 5e-7 * above_k**2,
    }
    for name, truth in truths.items():
        for noise, correlation in ((0.003, 0.0), (0.003, 0.6), (0.007, 0.6)):
            found = [noisy(truth, noise, correlation, seed) for seed in range(seeds)]
            low, high = np.reshape([(f.low, f.high) for f in found if not f.declined], (-1, 2)).T
            line = f"{name}, noise {noise}, correlation {correlation}: Tg in {len(low) / seeds:.0%}"
            if name == "break":
                covered = np.mean((low <= TG_K) & (high >= TG_K))
                line += f", coverage {covered:.0%}, median width {np.median(high - low):.0f} K"
            print(line)


if __name__ == "__main__":
    published(Path(sys.argv[1]) / "instruments" / "md")
    simulated(int(sys.argv[2]) if len(sys.argv) > 2 else 200)
