"""The default Tg ensemble against the paper's pipeline, on the same splits, and its time.

    python benchmarks/tg_ensemble.py accuracy DATA [--splits 3]
    python benchmarks/tg_ensemble.py time DATA --peers PYTHON_WITH_BAYBE

DATA holds campaigns/epoxy_tg_pairs.csv. One split of `accuracy` takes about 2 CPU minutes.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from campaign_tg.analysis import Plan, analyze
from campaign_tg.dataset import Idea
from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.folds import NEW_HARDENER, NEW_PAIR, NEW_RESIN, folds
from campaign_tg.ensemble.paper import PaperEnsemble
from campaign_tg.ensemble.rows import Rows
from campaign_tg.tables.reading import read_results
from timing import CAMPAIGN, alternate, cold_suggestion, measure

CASES = (NEW_PAIR, NEW_RESIN, NEW_HARDENER)
FIRST_SEED = 1000  # apart from the splits on which the default was designed
CHEAP_SPLITS = 20
SHUFFLES = 10


def held_out_errors(method, pairs, tg_c, fold):
    """Return predicted less measured Tg, in K, for the fold's test rows."""
    model = method(pairs.take(fold.train), tg_c[fold.train])
    return model.predict(pairs.take(fold.test)).tg_c - tg_c[fold.test]


def in_interval(dataset, fold):
    """Return whether each test result lies in the interval that the command would give.

    The whole analysis runs on the training rows, so the others have no say in the intervals.
    """
    training = replace(dataset, results=[dataset.results[row] for row in fold.train])
    hidden = [dataset.results[row] for row in fold.test]
    asked = [Idea(r.mixture) for r in hidden]
    predictions = analyze(training, asked, Plan(repeats=1)).predictions
    return [p.low <= r.tg_c <= p.high for p, r in zip(predictions, hidden, strict=True)]


def accuracy(table, splits):
    """Print both methods' errors in each case, and their R² once the Tg values are shuffled."""
    dataset = read_results(table)
    results = dataset.results
    pairs = Rows.of([result.mixture for result in results])
    tg_c = np.array([r.tg_c for r in results])

    def split(case, count):
        seeds = range(FIRST_SEED, FIRST_SEED + count)
        return [fold for seed in seeds for fold in folds(pairs, case, np.random.default_rng(seed))]

    def errors(method, some_folds, values=tg_c):
        return np.concatenate([held_out_errors(method, pairs, values, f) for f in some_folds])

    print(f"case: MAE in K, default / paper = ratio, and coverage, over {splits} splits")
    ratios = []
    for case in CASES:
        shared = split(case, splits)
        default, paper = (abs(errors(m, shared)).mean() for m in (DefaultEnsemble, PaperEnsemble))
        ratios.append(default / paper)
        coverage = np.mean([hit for fold in shared for hit in in_interval(dataset, fold)])
        each = abs(errors(DefaultEnsemble, split(case, CHEAP_SPLITS)))
        each = each.reshape(CHEAP_SPLITS, -1).mean(axis=1)
        print(
            f"{case}: {default:.1f} / {paper:.1f} = {ratios[-1]:.2f}, {coverage:.1%}; default over "
            f"{CHEAP_SPLITS} splits {each.mean():.1f} (sd {each.std(ddof=1):.1f})",
            flush=True,
        )
    print(f"mean ratio {np.mean(ratios):.2f}")
    shuffled = [np.random.default_rng(seed).permutation(tg_c) for seed in range(SHUFFLES)]
    for method, count in ((DefaultEnsemble, SHUFFLES), (PaperEnsemble, 1)):
        r2 = [
            1 - np.mean(errors(method, split(NEW_PAIR, 1), values) ** 2) / values.var()
            for values in shuffled[:count]
        ]
        print(f"{method.__name__}, {count} shuffles: R² {min(r2):.2f} to {max(r2):.2f}")


def timing(table, peers):
    """Print the CPU time of the default analysis beside that of one cold BayBE suggestion."""
    with tempfile.TemporaryDirectory() as folder:

        def with_empty_cache():
            cache = {"CAMPAIGN_CACHE": tempfile.mkdtemp(dir=folder)}
            command = [CAMPAIGN, "analyze", "tg-ensemble", table, "--csv", "p.csv"]
            return measure([*command, "--html", "p.html", "--force"], cwd=folder, env=cache)

        times = alternate({"analysis": with_empty_cache, "baybe": cold_suggestion(peers, folder)})
    (ours, memory), (theirs, _) = times["analysis"], times["baybe"]
    print(f"analysis {ours:.1f} CPU s ({memory:.0f} MiB), BayBE {theirs:.1f}: {ours / theirs:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "time"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--peers", help="a Python that has BayBE installed")
    arguments = parser.parse_args()
    pairs_table = arguments.data.resolve() / "campaigns" / "epoxy_tg_pairs.csv"
    if arguments.what == "accuracy":
        accuracy(pairs_table, arguments.splits)
    elif arguments.peers:
        timing(pairs_table, arguments.peers)
    else:
        parser.error("time needs --peers")
