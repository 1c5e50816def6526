"""The Tg pairs replayed with and without the built-in prior, from no results at all.

python benchmarks/tg_head_start.py DATA [--seeds N]

The prior is fitted again without any paper that has one of the pairs.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from campaign_tg.prior.fit import fit, papers_with
from campaign_tg.tables.reading import read_results
from experiments_needed import our_lab, our_space, ratio, regret_curve, row
from problems import OPENING, Pool


def replayed(pool, prior, seed):
    (space, rows), y = our_space(pool), pool.scores[:, 0]
    lab = our_lab(space, {"tg": "max"}, seed, rows, outcomes={"tg": {"prior": prior}})
    row_of, picks = {tuple(each.values()): i for i, each in enumerate(rows)}, []
    while not (picks and pool.finished(picks)):
        (run,) = lab.next()
        picks.append(row_of[tuple(run.inputs.values())])
        lab.record(run.id, {"tg": y[picks[-1]]})
    to_the_top = np.argmax([*(y[picks] >= np.quantile(y, 0.97)), True]) + 1
    return regret_curve(y[picks], y.max(), np.median(y))[:OPENING].mean(), to_the_top, len(picks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the campaign tables")
    parser.add_argument("--seeds", type=int, default=24)
    options = parser.parse_args()
    literature, pairs = (
        read_results(options.data / f"epoxy_{name}.csv").results
        for name in ("literature", "tg_pairs")
    )
    left_out = papers_with(literature, [result.mixture.molecules for result in pairs])
    prior = fit([result for result in literature if result.source not in left_out])
    pool = Pool.read(options.data, "epoxy_tg_pairs")
    with patch("campaign.laws.literature._loaded", return_value=prior):
        found = {
            way: np.array([replayed(pool, way, s) for s in range(options.seeds)])
            for way in ("none", "auto")
        }
    row("Prior", "Opening regret", "Experiments to the top 3 %", "To the best, of at most 35")
    for way, each in found.items():
        row(way, each[:, 0].mean(), *np.median(each[:, 1:], axis=0))
    print(
        f"Without {len(left_out)} papers. Ratio: "
        f"{ratio([found['auto'][:, 0]], [found['none'][:, 0]])}"
    )


if __name__ == "__main__":
    main()
