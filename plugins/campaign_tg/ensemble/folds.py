"""Which rows are held out together."""

from dataclasses import dataclass

import numpy as np

from campaign_tg.ensemble.pairs import Pairs

FOLDS = 5
NEW_PAIR, NEW_RESIN, NEW_HARDENER, NEW_BOTH = CASES = (
    "new_pair",
    "new_resin",
    "new_hardener",
    "new_both",
)
MEASURED = "measured"
LEAVE_ONE_OUT, HOLDOUT = "leave_one_out", "holdout"


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray


def _dealt(groups: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's part, with groups dealt out whole and at random."""
    distinct, of_row = np.unique(groups, return_inverse=True)
    return rng.permutation(len(distinct))[of_row] % parts


def folds(pairs: Pairs, scheme: str, rng: np.random.Generator, least_pairs: int = 3) -> list[Fold]:
    """One pass of a case, or of LEAVE_ONE_OUT or HOLDOUT. Repeats of a pair stay together.

    A fold that leaves fewer than `least_pairs` to learn from is dropped.
    """
    if scheme == NEW_BOTH:
        resin, hardener = (_dealt(side.of_row, FOLDS, rng) for side in pairs.sides)
        masks = [
            ((resin != r) & (hardener != h), (resin == r) & (hardener == h))
            for r, h in np.ndindex(FOLDS, FOLDS)
        ]
    elif scheme == HOLDOUT:
        count = len(np.unique(pairs.pair_of_row))
        test = _dealt(pairs.pair_of_row, count, rng) < np.ceil(0.3 * count)
        masks = [(~test, test)]
    else:
        groups = {NEW_RESIN: pairs.resins.of_row, NEW_HARDENER: pairs.hardeners.of_row}
        parts = len(pairs) if scheme == LEAVE_ONE_OUT else FOLDS
        part = _dealt(groups.get(scheme, pairs.pair_of_row), parts, rng)
        masks = [(part != each, part == each) for each in range(parts)]
    return [
        Fold(np.flatnonzero(train), np.flatnonzero(test))
        for train, test in masks
        if test.any() and len(np.unique(pairs.pair_of_row[train])) >= least_pairs
    ]


def case_of_rows(asked: Pairs, training: Pairs) -> np.ndarray:
    """For each asked row, MEASURED or the case that it is in."""
    resin, hardener = (a.is_among(t) for a, t in zip(asked.sides, training.sides, strict=True))
    measured = set(_identities(training))
    return np.select(
        [
            np.array([pair in measured for pair in _identities(asked)]),
            resin & hardener,
            hardener,
            resin,
        ],
        [MEASURED, NEW_PAIR, NEW_RESIN, NEW_HARDENER],
        NEW_BOTH,
    )


def _identities(pairs: Pairs) -> list[tuple[str, ...]]:
    return list(zip(*(side.identities[side.of_row] for side in pairs.sides), strict=True))
