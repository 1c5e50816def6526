"""The built-in Tg prior and the model of blends, on papers that are left out whole.

    python benchmarks/tg_prior.py accuracy DATA [--papers quoted|design|all]
    python benchmarks/tg_prior.py pairs DATA
    python benchmarks/tg_prior.py time DATA

DATA holds campaigns/epoxy_literature.csv. Features, terms and constants were chosen by the errors
on the `design` papers; those of the `quoted` ones chose nothing. Everything is refitted in each of
10 folds. `accuracy` takes about 2 CPU minutes. `pairs` shows what the prior adds to a few pairs.
"""

import argparse
import tempfile
import time
import timeit
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.stats import t as student

from campaign_tg.analysis import Z_95, Plan, analyze
from campaign_tg.dataset import Idea
from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.rows import Rows
from campaign_tg.ensemble.validation import OWN_WEIGHT_WITH_PRIOR
from campaign_tg.prior.fit import fit, papers_with
from campaign_tg.prior.model import EpoxyTgPrior
from campaign_tg.tables.reading import read_results
from timing import CAMPAIGN, measure

FOLDS = 10
OWN_RESULTS = 3
DRAWS = 5
UNTESTED_95 = student.ppf(0.975, OWN_WEIGHT_WITH_PRIOR)  # as the command has it for three results
MIXTURES = 50_000


def is_scored(paper, which):
    """Return whether a paper is in the half that `which` names. A hash of its DOI decides."""
    is_design = crc32(paper.encode()) % 2 == 0
    return which == "all" or is_design == (which == "design")


def accuracy(table, which):
    """Print the errors on papers left out, with none of their results known and with three."""
    dataset = read_results(table)
    results = dataset.results
    rows = Rows.of(
        [r.mixture for r in results], [r.source for r in results], with_descriptors=False
    )
    tg_c, rng = np.array([r.tg_c for r in results]), np.random.default_rng(0)
    one_lab = replace(rows, sources=np.full(len(rows), ""))
    errors_k, half_widths_k, papers = defaultdict(list), defaultdict(list), defaultdict(list)

    def score(name, hidden, predicted_c, half_width_k=np.nan):
        errors_k[name].extend(abs(predicted_c - tg_c[hidden]))
        half_widths_k[name].extend(np.broadcast_to(half_width_k, len(hidden)))
        papers[name].extend(rows.sources[hidden])

    for left_out in np.array_split(rng.permutation(np.unique(rows.sources)), FOLDS):
        train = np.flatnonzero(~np.isin(rows.sources, left_out))
        scored = [np.flatnonzero(rows.sources == p) for p in left_out if is_scored(p, which)]
        test, prior = np.concatenate(scored), fit([results[row] for row in train])
        score("the mean of the other papers", test, tg_c[train].mean())
        built_in = prior.predict(rows.reactants, rows.equivalents[test])
        score("built in", test, built_in.mean, Z_95 * built_in.sd)
        # The whole analysis, so that the intervals are those that the command gives.
        training = replace(dataset, results=[results[row] for row in train])
        analysis = analyze(training, [Idea(results[row].mixture) for row in test], Plan())
        assert not analysis.uses_prior
        found_c, high_c = np.array([(p.tg_c, p.high) for p in analysis.predictions], float).T
        score("with the table", test, found_c, high_c - found_c)

        large = [paper for paper in scored if len(paper) > OWN_RESULTS]
        if not large:
            continue
        for _ in range(DRAWS):
            splits = [np.split(rng.permutation(paper), [OWN_RESULTS]) for paper in large]
            known = np.concatenate([train, *(own for own, _ in splits)])
            with_table = DefaultEnsemble(rows.take(known), tg_c[known])
            for own, hidden in splits:
                score("the mean of three own results", hidden, tg_c[own].mean())
                score("the table and three", hidden, with_table.predict(rows.take(hidden)).tg_c)
                model = DefaultEnsemble(one_lab.take(own), tg_c[own], prior)
                found = model.predict(one_lab.take(hidden))
                score("built in and three", hidden, found.tg_c, UNTESTED_95 * found.sd_k)

    for name in errors_k:
        found = pd.DataFrame({"error": errors_k[name], "half": half_widths_k[name]}, papers[name])
        answered = found.dropna(subset="error")
        held = f"{(answered.error <= answered.half).mean():.1%}" if found.half.any() else "-"
        print(
            f"{name}: MAE {answered.error.mean():.1f} K by row, "
            f"{answered.error.groupby(level=0).mean().mean():.1f} by paper; in interval {held}; "
            f"{len(answered)} of {len(found)} answered, from {found.index.nunique()} papers"
        )


def few_pairs(table, pairs_table):
    """Print the error on the table of pairs, with and without the prior, as more are measured."""
    literature, pairs = read_results(table).results, read_results(pairs_table).results
    left_out = papers_with(literature, [result.mixture.molecules for result in pairs])
    prior = fit([result for result in literature if result.source not in left_out])
    rows, tg_c = Rows.of([r.mixture for r in pairs]), np.array([r.tg_c for r in pairs])
    alone_k = np.nanmean(abs(prior.predict(rows.reactants, rows.equivalents).mean - tg_c))
    print(f"the prior alone, without {len(left_out)} papers: MAE {alone_k:.1f} K")
    rng = np.random.default_rng(1000)
    for count in (4, 16, 32, 64):
        errors_k = []
        for _ in range(20):
            known, hidden = np.split(rng.permutation(len(rows)), [count])
            models = (DefaultEnsemble(rows.take(known), tg_c[known], p) for p in (None, prior))
            errors_k.append([abs(m.predict(rows.take(hidden)).tg_c - tg_c[hidden]) for m in models])
        without_k, with_k = np.mean(errors_k, axis=(0, 2))
        print(f"{count} pairs: MAE {without_k:.1f} K without the prior, {with_k:.1f} with it")


def timing(table):
    """Print the CPU time of the prior, and of the command on the whole published table."""
    results = read_results(table).results
    common = Counter(c.reactant for result in results for c in result.mixture.components)
    reactants, prior = [each for each, _ in common.most_common(12)], EpoxyTgPrior()
    equivalents = np.random.default_rng(0).random((MIXTURES, len(reactants)))
    seconds = timeit.repeat(
        lambda: prior.predict(reactants, equivalents), timer=time.process_time, repeat=3, number=1
    )
    print(f"the prior, {MIXTURES} mixtures: {np.median(seconds):.2f} CPU s")
    with tempfile.TemporaryDirectory() as folder:
        command = [CAMPAIGN, "analyze", "tg-ensemble", table, "--html", "p.html"]
        for name, more in {"its own rows": ["--predict", table], "every pair": []}.items():
            cache = {"CAMPAIGN_CACHE": tempfile.mkdtemp(dir=folder)}
            seconds, memory = measure([*command, *more, "--force"], cwd=folder, env=cache)
            print(f"the whole table, predicting {name}: {seconds:.0f} CPU s, {memory:.0f} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "pairs", "time"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--papers", choices=["quoted", "design", "all"], default="quoted")
    arguments = parser.parse_args()
    literature = arguments.data.resolve() / "campaigns" / "epoxy_literature.csv"
    if arguments.what == "accuracy":
        accuracy(literature, arguments.papers)
    elif arguments.what == "pairs":
        few_pairs(literature, literature.with_name("epoxy_tg_pairs.csv"))
    else:
        timing(literature)
