"""pkynetics and picnik on conversion tables. Runs in their own environment.

python kinetics_peers.py FOLDER...   one JSON line a folder: {method: [worst error, CPU seconds]}
"""

import contextlib
import io
import json
import sys
import time
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd

from kinetics_curves import RATES_K_MIN, Truth, worst_error

matplotlib.use("Agg")


def timed(compute):
    """The worst error in kJ/mol and the CPU time in s of a function that gives α and Ea."""
    start = time.process_time()
    alpha, energies = compute()
    return worst_error(alpha, energies, Truth().e1), time.process_time() - start


def run_pkynetics(tables):
    """The result of `timed` for each of pkynetics' methods."""
    from pkynetics.model_free_methods import friedman_method, kas_method

    kelvin = [table["Temperature (°C)"].to_numpy() + 273.15 for table in tables]
    conversion = [table["Conversion"].to_numpy().clip(0, 1) for table in tables]

    def by(method):
        joules, _, alpha, _ = method(kelvin, conversion, list(RATES_K_MIN))
        return alpha, joules / 1000

    return {
        "pkynetics friedman": timed(lambda: by(friedman_method)),
        "pkynetics kas": timed(lambda: by(kas_method)),
    }


def run_picnik(tables, folder):
    """The result of `timed` for each of picnik's methods, without its reading and plotting.

    picnik reads mass loss, so it gets 2 - α.
    """
    import picnik

    paths = [folder / f"picnik{index}.tsv" for index in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        minutes, celsius, alpha = table["Time (s)"] / 60, table.iloc[:, 1], table["Conversion"]
        pd.concat([minutes, celsius, 2 - alpha], axis=1).to_csv(path, sep="\t", index=False)
    data = picnik.DataExtraction()
    data.read_files(list(map(str, paths)), summary=False)
    data.Conversion([0] * len(paths), [1000] * len(paths))
    matplotlib.pyplot.close("all")

    def by(method, *arguments):
        energy = picnik.ActivationEnergy(data.Beta, data.T0, data.Isoconversion(d_a=0.05))
        found = getattr(energy, method)(*arguments)
        return np.asarray(found[0]), np.asarray(found[2])

    return {
        "picnik friedman": timed(lambda: by("Fr")),
        "picnik starink": timed(lambda: by("KAS")),  # its KAS uses Starink's exponent
        "picnik vyazovkin": timed(lambda: by("Vy", (1, 300))),
    }


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        tables = [pd.read_csv(path) for path in sorted(folder.glob("table*.csv"))]
        with contextlib.redirect_stdout(io.StringIO()):
            results = run_pkynetics(tables) | run_picnik(tables, folder)
        print(json.dumps(results))
