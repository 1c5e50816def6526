"""Whole-process CPU seconds on one thread, as medians of alternating runs."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from problems import Surface

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
PEERS = Path(__file__).with_name("peers.py")
CAMPAIGN = str(Path(sys.executable).with_name("campaign"))


def measure(command, cwd=None, env=None):
    """(CPU seconds, peak MiB) of one command, children included."""
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | ONE_THREAD | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def alternate(contenders, rounds=3):
    """Median (CPU seconds, peak MiB) by name. A contender is a command, or calls `measure`."""
    runs = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, each in contenders.items():
            runs[name].append(each() if callable(each) else measure(each))
    return {name: tuple(map(statistics.median, zip(*runs[name], strict=True))) for name in runs}


def simulated_results(folder, count=35):
    """Write simulated results on a 7-component mixture, and return the file."""
    surface = Surface(0)
    shares = np.random.default_rng(1).dirichlet(np.ones(7), count)
    table = pd.DataFrame(shares, columns=surface.names).assign(y=list(map(surface.measure, shares)))
    path = Path(folder) / f"results_{count}.csv"
    table.to_csv(path, index=False)
    return path


def cold_suggestion(peers_python, folder, peer="baybe", batch=1):
    """The command with which a peer starts, loads 35 results and suggests."""
    return [peers_python, PEERS, "suggest", peer, simulated_results(folder), batch]
