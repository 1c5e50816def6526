"""Which descriptors go with Tg, by LASSO, and how much that depends on the molecules at hand."""

import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from campaign.plugin.protocols import Role
from campaign_tg.ensemble.rows import Rows, Side
from campaign_tg.ensemble.selection import USUAL_DESCRIPTORS, Selection
from campaign_tg.mixture import ROLES

ALPHA = 0.1  # on standardised descriptors and Tg, as for a mixture's effects
RESAMPLES = 50
MOLECULES_KEPT = 0.8


@dataclass(frozen=True)
class Effect:
    """A descriptor that LASSO kept: whose it is, its column, and K of Tg per standard deviation."""

    role: Role
    column: int
    k_per_sd: float
    selected: float
    """The share of resamples in which it is chosen again, with the same sign."""


def _effects_k(training: Rows, tg_c: np.ndarray) -> dict[tuple[Role, int], float]:
    """LASSO's non-zero coefficients in K per standard deviation, by (role, column)."""
    if len(tg_c) < 2 or not np.ptp(tg_c):
        return {}
    selection = Selection(training)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        lasso = Lasso(ALPHA).fit(selection.matrix(training, USUAL_DESCRIPTORS), tg_c / tg_c.std())
    keys = [
        (role, int(column))
        for role, columns in zip(ROLES, selection.columns(USUAL_DESCRIPTORS), strict=True)
        for column in columns
    ]
    return {
        key: float(size * tg_c.std())
        for key, size in zip(keys, lasso.coef_[: len(keys)], strict=True)
        if abs(size) > 1e-3
    }


def _rows_of_some_molecules(side: Side, rng: np.random.Generator) -> np.ndarray:
    """Keep a random four fifths of the molecules, and say which rows have one of those."""
    count = len(side.identities)
    return rng.permutation(count)[side.molecule_of_row] < max(1, int(MOLECULES_KEPT * count))


def rank_descriptors(training: Rows, tg_c: np.ndarray, rng: np.random.Generator) -> list[Effect]:
    """Return the descriptors that LASSO links to `tg_c`, (rows,), largest effect first.

    This is the paper's Table 3, with resamples added. A resample drops whole molecules, because the
    rows of one molecule repeat the same evidence about its descriptors.
    """
    chosen: Counter[tuple[tuple[Role, int], bool]] = Counter()
    for _ in range(RESAMPLES):
        resins, hardeners = (_rows_of_some_molecules(side, rng) for side in training.sides)
        rows = np.flatnonzero(resins & hardeners)
        effects_k = _effects_k(training.take(rows), tg_c[rows])
        chosen.update((key, size > 0) for key, size in effects_k.items())
    effects = [
        Effect(*key, size, chosen[key, size > 0] / RESAMPLES)
        for key, size in _effects_k(training, tg_c).items()
    ]
    return sorted(effects, key=lambda effect: -abs(effect.k_per_sd))
