"""Under-cured specimens and crosslink densities in simulated DMA sweeps, over many seeds.

python benchmarks/dma.py [--seeds N]
"""

import argparse

import numpy as np
from scipy.stats import norm

from campaign_thermal.dma.analysis import analyse
from campaign_thermal.dma.transition import Transition
from campaign_thermal.run import Run


def analysed(rng, celsius, log_storage, peaks):
    """The analysed sweep, after adding 2 % noise, two spikes and a relaxation below Tg.

    `peaks` holds the (°C, width in K, height) of each peak of tan δ.
    """
    tan_delta = 0.015 + sum(
        height * np.exp(-0.5 * ((celsius - at_c) / width_k) ** 2)
        for at_c, width_k, height in [(-50, 25, 0.05), *peaks]
    )
    tan_delta[rng.integers(len(celsius), size=2)] += 3
    noise = 1 + rng.normal(0, 0.02, (2, len(celsius)))
    storage = 10 ** (log_storage - 0.15 * norm.cdf(celsius, -50, 25)) * noise[0]
    run = Run(
        "simulated", temperature_c=celsius, storage_pa=storage, tan_delta=tan_delta * noise[1]
    )
    return analyse(run).chosen


def under_cured(rng):
    """The error of Tg in K, NaN for a refusal, and whether the further cure was seen."""
    tg_c, gap_k, width_k = rng.uniform([60, 45, 5], [130, 90, 10])
    celsius = np.arange(-100, 270, rng.choice([0.1, 0.5, 2, 3]))
    fall = rng.uniform(0.3, 1.5)
    rise = rng.uniform(0.3, 0.7) * fall
    steps = ((-fall, tg_c - 3), (rise, tg_c + gap_k / 2), (fall - rise - 2, tg_c + gap_k - 3))
    log_storage = 9.6 + sum(size * norm.cdf(celsius, at_c, width_k) for size, at_c in steps)
    peaks = [(at_c, width_k, rng.uniform(0.15, 0.9)) for at_c in (tg_c, tg_c + gap_k)]
    found = analysed(rng, celsius, log_storage, peaks).transition
    if not isinstance(found, Transition):
        return np.nan, False
    return found.tan_delta_c - tg_c, bool(found.cured_on_by)


def cured(rng):
    """The crosslink density's relative error or NaN, and whether it was said to cure on."""
    tg_c, width_k, density = rng.uniform([60, 5, 500], [190, 16, 8000])
    celsius = np.arange(-100, 270, rng.choice([0.1, 0.5, 2, 3]))
    soft = norm.cdf(celsius, tg_c - 3, width_k)
    log_rubber = 0.15 + np.log10(3 * 8.314 * (celsius + 273.15) * density)
    peaks = [(tg_c, width_k, rng.uniform(0.3, 1.2))]
    sweep = analysed(rng, celsius, 9.6 * (1 - soft) + log_rubber * soft, peaks)
    found = sweep.moduli.crosslink_density_mol_m3 or np.nan
    return found / density - 1, bool(getattr(sweep.transition, "cured_on_by", None))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    seeds = range(parser.parse_args().seeds)
    for case, tolerance in ((under_cured, 2), (cured, 0.05)):
        errors, flagged = np.array([case(np.random.default_rng(seed)) for seed in seeds]).T
        sizes = np.abs(errors)
        print(
            f"{case.__name__}: {np.sum(sizes <= tolerance)} of {len(seeds)} within {tolerance}, "
            f"{np.isnan(sizes).sum()} with no value, worst {np.nanmax(sizes):.3g}; "
            f"{flagged.sum():.0f} said to cure on"
        )
