"""Simulated raw files of a fast polyurethane, one of each kind that the cure-kinetics paper used.

    python benchmarks/kinetics_paper.py FOLDER

The paper gives the activation energy, the heat of cure, both ends of the Tg curve, λ, the
conversion at gel and the programmes. Its A1, A2, m and n are in a table that we do not have, so
those are ours, as are all noises and the offset of the MD scans.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

try:
    from .kinetics_curves import RATES_K_MIN, Truth, gelling, true_tg_c
except ImportError:  # run as a script
    from kinetics_curves import RATES_K_MIN, Truth, gelling, true_tg_c

RESIN = Truth(enthalpy_j_g=138.1)
GEL_ALPHA = 0.53
DELAY_S = 60  # from mixing to the rheometer's time 0
HOLDS_MIN = (1, 3, 5, 15, 30)
# The paper holds at 100 °C. With our rate constants, only the first hold then leaves heat to see.
HOLD_C = 70
MD_ALPHAS = (0.2, 0.3, 0.4, 0.65, 0.7, 0.75, 0.8, 0.85, 0.95, 0.97)
MD_OFFSET_K, MD_SCATTER_K = 15.0, 4.0


def dsc_run(corners, rng):
    """A DSC export along straight legs between `corners`, each a time in s and a °C.

    Besides the heat of cure it has a heat capacity, which steps up by 0.35 J/(g K) wherever the
    sample is above the Tg that it has at that moment. The cure slows below that Tg.
    """
    corners_s, corners_c = np.array(corners).T
    time_s = np.linspace(0, corners_s[-1], 3000)
    celsius = np.interp(time_s, corners_s, corners_c)
    cure = RESIN.cure(time_s, celsius, lambda alpha, c: expit((c - true_tg_c(alpha)) / 3))
    capacity_j_gk = 1.3 + 0.35 * expit((celsius - true_tg_c(cure["Conversion"])) / 2)
    signal = RESIN.enthalpy_j_g * cure["Rate (1/s)"] - capacity_j_gk * np.gradient(celsius, time_s)
    return cure.iloc[:, :2].assign(**{"Heat Flow (W/g)": rng.normal(signal, 3e-4)})


def partial_cure(hold_min, hold_c, rng):
    """A DSC export: hold, quench to -60 °C, wait 5 min, and heat to 250 °C at 10 K/min."""
    times_s = np.cumsum([0, 60 * hold_min, 96, 300, 1860])
    return dsc_run(list(zip(times_s, (hold_c, hold_c, -60, -60, 250), strict=True)), rng)


def md_scans(rng):
    """Specific volume on heating at each cure level: two lines that meet at the MD's own Tg."""
    kelvin, scans = np.arange(100.0, 521, 5), []
    for alpha in MD_ALPHAS:
        above_k = kelvin - 273.15 - true_tg_c(alpha) - rng.normal(MD_OFFSET_K, MD_SCATTER_K)
        volume = 0.9 - 0.03 * alpha + np.where(above_k < 0, 2e-4, 6e-4) * above_k
        columns = {"temperature (K)": kelvin, "specific volume": rng.normal(volume, 1e-3)}
        scans.append(pd.DataFrame({"alpha": alpha, **columns}))
    return pd.concat(scans)


def write_raw_files(folder, rng, hold_c=HOLD_C):
    """Write the ramps, the uncured resin's scan, the partial cures, the sweep and the MD scans."""
    tables = {
        f"ramp{rate}": RESIN.heat_flow(RESIN.ramp(rate), rng, noise=0.003) for rate in RATES_K_MIN
    }
    tables["uncured"] = dsc_run([(0, -80), (3960, 250), (7920, -80)], rng)
    tables |= {f"partial{minutes}": partial_cure(minutes, hold_c, rng) for minutes in HOLDS_MIN}
    hold = RESIN.hold(50, 1000)
    gel_s = np.interp(GEL_ALPHA, hold["Conversion"], hold["Time (s)"])
    tables["sweep"] = gelling(rng, gel_s - DELAY_S, step_s=2)
    tables["scans"] = md_scans(rng)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.7g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_raw_files(parser.parse_args().folder, np.random.default_rng(0))
