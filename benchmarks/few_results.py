"""Prediction from 0, 3, 5 and 8 results on real tables, against a release without laws.

    python benchmarks/few_results.py DATA OLD [--fits N] [--only PATTERN]

DATA holds laws/ and campaigns/. OLD is a checkout of 0.2.0, which gets the same results and no data
sheets, since it has no place for them. An error is the mean over a table's other rows, of the
natural logarithm or in K. For the structures, the built-in Tg model of both is fitted again without
the papers that are tested.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

COUNTS = (0, 3, 5, 8)
FITS = 40  # for each table and count, unless it has more cases than that
SHEET_KEYS = ("viscosity", "tg", "conductivity", "shape", "particle_um")


def scores(case, draws, counts):
    """By count of results, the mean error and the coverage in each draw."""
    from campaign.models import Results, fit
    from campaign.spaces.sampler import Sampler
    from campaign.spec import Settings

    settings = Settings.of(case["file"])
    space, (outcome,) = Sampler(settings), settings.outcomes.values()
    rows, y = space.rows(case["inputs"]), np.array(case["y"])
    scaled = (lambda v: np.log(np.maximum(v, y.min() / 100))) if case["is_log"] else np.asarray
    found = {}
    for count in (each for each in counts if each < len(y)):
        found[count] = []
        for draw in range(draws if count else 1):
            known, hidden = np.split(np.random.default_rng(draw).permutation(len(y)), [count])
            model = fit("gp", space, Results.plain(rows[known], y[known], outcome))
            said, measured = model.predict(rows[hidden]), y[hidden]
            is_held = (said.low <= measured) & (measured <= said.high)
            found[count].append(
                [np.abs(scaled(said.mean) - scaled(measured)).mean(), is_held.mean()]
            )
    return found


def work():
    """Score the job on standard input, with whichever `campaign` is first on the path."""
    from campaign_tg.prior.model import Coefficients, EpoxyTgPrior

    job = json.load(sys.stdin)
    prior = EpoxyTgPrior(job["prior"] and Coefficients(**job["prior"]))
    module = "models.priors" if job["is_old"] else "laws.literature"
    with patch(f"campaign.{module}._loaded", return_value=prior):
        counts, found = COUNTS[job["is_old"] :], {}
        for name, cases in job["tables"].items():
            draws = -(-job["fits"] // len(cases))
            found[name] = [scores(each, draws, counts) for each in cases]
    json.dump(found, sys.stdout)


def without_data_sheets(case):
    file = case["file"]
    materials = {
        name: {key: value for key, value in each.items() if key not in SHEET_KEYS}
        for name, each in file["materials"].items()
    }
    space = {key: value for key, value in file["space"].items() if key != "cure"}
    return case | {"file": file | {"materials": materials, "space": space}}


def run(root, tables, *, is_old, **job):
    if is_old:
        tables = {name: list(map(without_data_sheets, cases)) for name, cases in tables.items()}
    path = os.pathsep.join([str(root), str(root / "plugins")])
    done = subprocess.run(
        [sys.executable, __file__, "work"],
        input=json.dumps(job | {"tables": tables, "is_old": is_old}),
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def cell(new, old, count):
    """Now against before, their ratio with its bootstrap interval, and the coverage."""
    now, before = ([each[str(count)] for each in side if str(count) in each] for side in (new, old))
    if not now:
        return ""
    # Draws of one case are not independent tests, unless it is the only case.
    now, before = (
        np.mean(s, axis=1) if len(s) > 1 else np.reshape(s, (-1, 2)) for s in (now, before)
    )
    error, held = now.mean(axis=0)
    if not len(before):
        return f"{error:.3g}; {held:.0%}"
    drawn = np.random.default_rng(0).integers(len(now), size=(2000, len(now)))
    low, high = np.quantile(
        now[drawn, 0].mean(axis=1) / before[drawn, 0].mean(axis=1), [0.025, 0.975]
    )
    was = before[:, 0].mean()
    return f"{error:.3g} / {was:.3g} = {error / was:.2f} ({low:.2f} to {high:.2f}); {held:.0%}"


def main():
    import few_results_tables as real
    from campaign_tg.prior.fit import fit

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("old", type=Path)
    parser.add_argument("--fits", type=int, default=FITS)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    readers = {
        "Viscosity, small molecules": real.small_molecules,
        "Viscosity, thinned resins": real.thinned_resins,
        "Conductivity": real.conductivities,
        "Tg after a cure": real.cures,
        "Modulus, acrylates": real.acrylate_modulus,
        "Tg, acrylates": real.acrylate_tg,
        "Tg, epoxies, first half": partial(real.epoxies_by_data_sheet, tuning=True),
        "Tg, epoxies, second half": partial(real.epoxies_by_data_sheet, tuning=False),
        "Tg, epoxies by structure": real.epoxies_by_structure,
    }
    chosen = (name for name in readers if re.search(options.only, name))
    tables, prior = {name: list(readers[name](options.data)) for name in chosen}, None
    if "Tg, epoxies by structure" in tables:
        results, tested = real.papers(options.data)
        prior = asdict(fit([each for each in results if each.source not in tested]).coefficients)
    job = {"prior": prior, "fits": options.fits}
    new = run(Path(__file__).resolve().parents[1], tables, is_old=False, **job)
    old = run(options.old.resolve(), tables, is_old=True, **job)
    print("| Table | Cases |", " | ".join(f"{count} results" for count in COUNTS), "|")
    for name, cases in tables.items():
        cells = (cell(new[name], old[name], count) for count in COUNTS)
        print(f"| {name} | {len(cases)} |", " | ".join(cells), "|")


if __name__ == "__main__":
    work() if sys.argv[1:] == ["work"] else main()
