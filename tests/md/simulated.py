"""Simulated scans with a known break, and the files they are saved in."""

from pathlib import Path

import numpy as np

GLASSY, RUBBERY = 2.0e-4, 6.0e-4  # volume expansion at Tg, per kelvin


def density(temperature_k, tg_k=400.0):
    above = np.asarray(temperature_k) - tg_k
    return 1.1 * (1 - np.where(above < 0, GLASSY, RUBBERY) * above)


def save(name, header, rows, separator=","):
    lines = [separator.join(map(str, row)) for row in [header, *rows]]
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


def thermo(temperature_k, values, column="Density", finished=True):
    """One run's output, as LAMMPS prints it."""
    rows = (
        f"{100 * step:10d} {t:12.5f} {1.0:8.2f} {value:12.7f}\n"
        for step, (t, value) in enumerate(zip(temperature_k, values, strict=True))
    )
    return (
        "run 1000\nPer MPI rank memory allocation (min/avg/max) = 9 | 9 | 9 Mbytes\n"
        f"   Step   Temp   Press   {column}\n{''.join(rows)}"
        + "Loop time of 1.5 on 1 procs for 1000 steps with 900 atoms\n\n"
        * finished
    )
