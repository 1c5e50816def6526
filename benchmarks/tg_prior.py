"""The built-in Tg prior and the model of blends, on papers that are left out whole.

    python benchmarks/tg_prior.py accuracy DATA [--papers quoted|design|all]
    python benchmarks/tg_prior.py time DATA

DATA holds campaigns/epoxy_literature.csv. Features, terms and constants were chosen by the errors
on the `design` papers; those of the `quoted` ones chose nothing. Everything is refitted in each of
10 folds. `accuracy` takes about 2 CPU minutes.
"""

from collections import defaultdict
from dataclasses import replace
from zlib import crc32

import numpy as np

from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.rows import Rows
from campaign_tg.prior.fit import fit
from campaign_tg.tables.reading import read_results

FOLDS = 10
OWN_RESULTS = 3
DRAWS = 5
Z_95 = 1.96


def is_scored(paper, which):
    is_design = crc32(paper.encode()) % 2 == 0
    return which == "all" or is_design == (which == "design")


def accuracy(table, which):
    results = read_results(table).results
    rows = Rows.of([r.mixture for r in results], [r.source for r in results], describe=False)
    tg_c, rng = np.array([r.tg_c for r in results]), np.random.default_rng(0)
    papers = rng.permutation(np.unique(rows.sources))
    scores = defaultdict(list)

    def score(name, hidden, predicted_c, sd_k=np.nan):
        errors_k = abs(predicted_c - tg_c[hidden])
        scores[name].append(np.stack(np.broadcast_arrays(errors_k, errors_k / sd_k)))

    for left_out in np.array_split(papers, FOLDS):
        train = np.flatnonzero(~np.isin(rows.sources, left_out))
        prior = fit([results[row] for row in train])
        model = DefaultEnsemble(rows.take(train), tg_c[train])
        for paper in (each for each in left_out if is_scored(each, which)):
            test = np.flatnonzero(rows.sources == paper)
            built_in = prior.predict(rows.reactants, rows.equivalents[test])
            learnt = model.predict(rows.take(test))
            score("the mean of the other papers", test, tg_c[train].mean())
            score("built in", test, built_in.mean, built_in.sd)
            score("with the table", test, learnt.tg_c, learnt.sd_k)
        # Each paper of the fold gives three results at once, which costs one fit a draw.
        large = [
            p for p in left_out if is_scored(p, which) and sum(rows.sources == p) > OWN_RESULTS
        ]
        for _ in range(DRAWS if large else 0):
            orders = [rng.permutation(np.flatnonzero(rows.sources == paper)) for paper in large]
            for own, hidden in (np.split(order, [OWN_RESULTS]) for order in orders):
                lab = replace(
                    rows, sources=np.where(rows.sources == rows.sources[own[0]], "", rows.sources)
                )
                score("the mean of three own results", hidden, tg_c[own].mean())
                found = DefaultEnsemble(lab.take(own), tg_c[own], prior).predict(lab.take(hidden))
                score("built in, and three own results", hidden, found.tg_c, found.sd_k)
    for name, parts in scores.items():
        errors_k, z = np.hstack(parts)
        answered = np.isfinite(errors_k)
        by_paper = np.mean([np.nanmean(e) for e, _ in parts if np.isfinite(e).any()])
        held = f", {np.mean(z[answered] <= Z_95):.1%} in interval" if np.isfinite(z).any() else ""
        print(
            f"{name}: MAE {errors_k[answered].mean():.1f} K ({by_paper:.1f} with papers weighted "
            f"equally){held}; {answered.sum()} of {len(errors_k)} answered"
        )
