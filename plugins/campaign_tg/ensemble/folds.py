"""Which rows are held out together."""

from dataclasses import dataclass

import numpy as np

from campaign_tg.ensemble.rows import Rows

FOLDS = 5
NEW_PAIR, NEW_RESIN, NEW_HARDENER, NEW_BOTH = CASES = (
    "new_pair",
    "new_resin",
    "new_hardener",
    "new_both",
)
MEASURED = "measured"
NEW_SOURCE = "new_source"
PRIOR_ALONE = "prior"
LEAVE_ONE_OUT, HOLDOUT = "leave_one_out", "holdout"


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray


def _dealt(groups: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's part, with groups dealt out whole and at random."""
    distinct, of_row = np.unique(groups, return_inverse=True)
    return rng.permutation(len(distinct))[of_row] % parts


def folds(pairs: Rows, scheme: str, rng: np.random.Generator, least_pairs: int = 3) -> list[Fold]:
    """One pass of a case, or of NEW_SOURCE, LEAVE_ONE_OUT or HOLDOUT.

    Repeats of a mixture stay together, except when sources are left out.
    A fold that leaves fewer than `least_pairs` to learn from is dropped.
    """
    mixtures = pairs.mixture_of_row
    if scheme == NEW_BOTH:
        resin, hardener = (_dealt(side.of_row, FOLDS, rng) for side in pairs.sides)
        masks = [
            ((resin != r) & (hardener != h), (resin == r) & (hardener == h))
            for r, h in np.ndindex(FOLDS, FOLDS)
        ]
    elif scheme == HOLDOUT:
        count = len(np.unique(mixtures))
        test = _dealt(mixtures, count, rng) < np.ceil(0.3 * count)
        masks = [(~test, test)]
    else:
        groups = {
            NEW_RESIN: pairs.resins.of_row,
            NEW_HARDENER: pairs.hardeners.of_row,
            NEW_SOURCE: pairs.sources,
        }
        parts = len(pairs) if scheme == LEAVE_ONE_OUT else FOLDS
        part = _dealt(groups.get(scheme, mixtures), parts, rng)
        masks = [(part != each, part == each) for each in range(parts)]
    return [
        Fold(np.flatnonzero(train), np.flatnonzero(test))
        for train, test in masks
        if test.any() and len(np.unique(mixtures[train])) >= least_pairs
    ]


def case_of_rows(asked: Rows, training: Rows) -> np.ndarray:
    """For each asked row, MEASURED or the case that it is in."""
    resin, hardener = (a.is_among(t) for a, t in zip(asked.sides, training.sides, strict=True))
    measured = set(training.keys)
    return np.select(
        [
            np.array([key in measured for key in asked.keys]),
            resin & hardener,
            hardener,
            resin,
        ],
        [MEASURED, NEW_PAIR, NEW_RESIN, NEW_HARDENER],
        NEW_BOTH,
    )
