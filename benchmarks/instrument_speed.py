"""What analysing a large export costs, beside pandas starting and reading the same numbers.

    python benchmarks/instrument_speed.py [--rounds 3]

Whole-process CPU seconds on one thread. The exports are simulated, with a vendor's header, tabs
and decimal commas; pandas gets a plain CSV.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

from timing import CAMPAIGN, alternate

ROWS = 100_000
HEADER = "Sample Mass\t10,0 mg\n[step]\nRamp\n"


def dsc(celsius, rng):
    """The columns of a DSC ramp with a Tg and a cure, by header."""
    w_g = -0.2 - 0.05 * norm.cdf(celsius, 20, 3) + 50 * norm.pdf(celsius, 130, 15)
    return {
        "Time (min)": (celsius - celsius[0]) / 10,
        "Temperature (°C)": celsius + rng.normal(0, 0.003, len(celsius)),
        "Heat Flow (mW)": 10 * w_g + rng.normal(0, 0.003, len(celsius)),
    }


def dma(celsius, rng):
    """The columns of a DMA sweep through Tg, by header."""
    storage = 10 ** (3.4 - 2 * norm.cdf(celsius, 115, 8))
    tan_delta = 0.02 + 16 * norm.pdf(celsius, 120, 8) + rng.normal(0, 0.002, len(celsius))
    return {
        "Time (min)": (celsius - celsius[0]) / 2,
        "Temperature (°C)": celsius + rng.normal(0, 0.003, len(celsius)),
        "Frequency (Hz)": np.ones(len(celsius)),
        "Storage Modulus (MPa)": storage,
        "Loss Modulus (MPa)": storage * tan_delta,
        "Tan Delta": tan_delta,
    }


def simulated(technique, rows):
    """A data frame of this many rows from `dsc` or `dma`."""
    return pd.DataFrame(technique(np.linspace(-40, 250, rows), np.random.default_rng(0)))


def analysing(technique, rows, folder):
    """Write a simulated export, and return the command that analyses it."""
    path = Path(folder) / f"{technique.__name__}_{rows}.txt"
    text = simulated(technique, rows).to_csv(sep="\t", float_format="%.8g", index=False)
    path.write_text(HEADER + text.replace(".", ","), encoding="cp1252")
    return [CAMPAIGN, "analyze", technique.__name__, path, "--json"]


def reading(technique, folder):
    """Write the same numbers as plain CSV, and return the command with which pandas reads them."""
    path = Path(folder) / "plain.csv"
    simulated(technique, ROWS).to_csv(path, float_format="%.8g", index=False)
    return [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path]


def main():
    """Print the table of times and memory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print("| | pandas, s | 100,000 rows, s | Ratio | 1,000,000 rows, s | Growth | Peak MiB |")
    print("|---|---|---|---|---|---|---|")
    for technique in (dsc, dma):
        with tempfile.TemporaryDirectory() as folder:
            contenders = {
                "pandas": reading(technique, folder),
                "small": analysing(technique, ROWS, folder),
                "large": analysing(technique, 10 * ROWS, folder),
            }
            (pandas, _), (small, _), (large, mib) = alternate(contenders, rounds).values()
        print(
            f"| {technique.__name__.upper()} | {pandas:.2f} | {small:.2f} | {small / pandas:.1f} "
            f"| {large:.2f} | {large / small:.1f} | {mib:.0f} |"
        )


if __name__ == "__main__":
    main()
