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
    role: Role
    column: int
    k_per_sd: float
    selected: float
    """The share of resamples in which it is chosen again, with the same sign."""


def _effects_k(pairs: Rows, tg_c: np.ndarray) -> dict[tuple[Role, int], float]:
    if len(tg_c) < 2 or not np.ptp(tg_c):
        return {}
    selection = Selection(pairs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        lasso = Lasso(ALPHA).fit(selection.matrix(pairs, USUAL_DESCRIPTORS), tg_c / tg_c.std())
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
    count = len(side.identities)
    return rng.permutation(count)[side.of_row] < max(1, int(MOLECULES_KEPT * count))


def rank_descriptors(pairs: Rows, tg_c: np.ndarray, rng: np.random.Generator) -> list[Effect]:
    """Largest effect first. Resamples drop whole molecules: rows would repeat the same evidence."""
    chosen: Counter[tuple[tuple[Role, int], bool]] = Counter()
    for _ in range(RESAMPLES):
        resins, hardeners = (_rows_of_some_molecules(side, rng) for side in pairs.sides)
        rows = np.flatnonzero(resins & hardeners)
        chosen.update((key, k > 0) for key, k in _effects_k(pairs.take(rows), tg_c[rows]).items())
    effects = [
        Effect(*key, size, chosen[key, size > 0] / RESAMPLES)
        for key, size in _effects_k(pairs, tg_c).items()
    ]
    return sorted(effects, key=lambda effect: -abs(effect.k_per_sd))
