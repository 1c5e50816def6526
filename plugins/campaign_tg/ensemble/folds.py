"""The tests of a model: which rows each one hides together, and which case a new row is in."""

from dataclasses import dataclass

import numpy as np

from campaign.plugin.scoring import group_folds
from campaign_tg.ensemble.rows import Rows

FOLDS = 5
# What is new about a mixture. Each of these cases has a test of the same name.
NEW_PAIR = "new_pair"
NEW_RESIN = "new_resin"
NEW_HARDENER = "new_hardener"
NEW_BOTH = "new_both"
CASES = (NEW_PAIR, NEW_RESIN, NEW_HARDENER, NEW_BOTH)
# Cases with no test of their own.
MEASURED = "measured"
PRIOR_ALONE = "prior"
# Further tests. The last two are the paper's.
NEW_SOURCE = "new_source"
LEAVE_ONE_OUT = "leave_one_out"
HOLDOUT = "holdout"
HOLDOUT_SHARE = 0.3


@dataclass(frozen=True)
class Fold:
    """The numbers of the rows to learn from, and of those to predict."""

    train: np.ndarray
    test: np.ndarray


def folds(rows: Rows, scheme: str, rng: np.random.Generator, least_mixtures: int = 3) -> list[Fold]:
    """Split the rows once for a test: one of CASES, NEW_SOURCE, LEAVE_ONE_OUT or HOLDOUT.

    Repeats of a mixture stay together, except when sources are left out. A fold that leaves fewer
    than `least_mixtures` to learn from is dropped, so the list may be empty.
    """
    mixtures = rows.mixture_of_row
    if scheme == NEW_BOTH:
        resin, hardener = (group_folds(side.molecule_of_row, FOLDS, rng) for side in rows.sides)
        masks = [
            ((resin != r) & (hardener != h), (resin == r) & (hardener == h))
            for r, h in np.ndindex(FOLDS, FOLDS)
        ]
    elif scheme == HOLDOUT:
        count = len(np.unique(mixtures))
        test = group_folds(mixtures, count, rng) < np.ceil(HOLDOUT_SHARE * count)
        masks = [(~test, test)]
    else:
        groups = {
            NEW_RESIN: rows.resins.molecule_of_row,
            NEW_HARDENER: rows.hardeners.molecule_of_row,
            NEW_SOURCE: rows.sources,
        }
        parts = len(rows) if scheme == LEAVE_ONE_OUT else FOLDS
        part = group_folds(groups.get(scheme, mixtures), parts, rng)
        masks = [(part != each, part == each) for each in range(parts)]
    return [
        Fold(np.flatnonzero(train), np.flatnonzero(test))
        for train, test in masks
        if test.any() and len(np.unique(mixtures[train])) >= least_mixtures
    ]


def case_of_rows(asked: Rows, training: Rows) -> np.ndarray:
    """Return (asked rows,): MEASURED, or which of CASES each is in, given the training rows."""
    knows_resin = asked.resins.is_among(training.resins)
    knows_hardener = asked.hardeners.is_among(training.hardeners)
    measured = set(training.keys)
    is_measured = np.array([key in measured for key in asked.keys])
    return np.select(
        [is_measured, knows_resin & knows_hardener, knows_hardener, knows_resin],
        [MEASURED, NEW_PAIR, NEW_RESIN, NEW_HARDENER],
        NEW_BOTH,
    )
