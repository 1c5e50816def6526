"""The paper's choice of descriptors by PCA loading."""

import numpy as np

from campaign_tg.blends import STOICHIOMETRY
from campaign_tg.ensemble.rows import DescriptorScale, Rows, Side

VARIANCE_HELD = 0.95
USUAL_DESCRIPTORS = 120  # for each molecule; about the number that the paper kept


def loading_order(z: np.ndarray) -> np.ndarray:
    """Columns of centred data, by largest absolute loading in the components that hold 95 %."""
    if not z.shape[1]:
        return np.array([], dtype=int)
    _, singular, components = np.linalg.svd(z, full_matrices=False)
    held = np.cumsum(singular**2) / np.sum(singular**2)
    leading = components[: np.searchsorted(held, VARIANCE_HELD) + 1]
    # Rounded, so that descriptors that are equal but for rounding keep their order everywhere.
    return np.argsort(-np.abs(leading).max(axis=0).round(10), kind="stable")


class _RankedSide:
    def __init__(self, training: Side) -> None:
        self._scale = DescriptorScale(training.descriptors)
        self._order = loading_order(self._scale(training.descriptors))
        self.columns = self._scale.columns[self._order]

    def __call__(self, side: Side, count: int) -> np.ndarray:
        return side.shares @ self._scale(side.descriptors)[:, self._order[:count]]


class Selection:
    """Standardised descriptors of the resin and the hardener, ranked on training pairs alone."""

    def __init__(self, training: Rows) -> None:
        self._sides = [_RankedSide(side) for side in training.sides]
        self._sources = training.other_sources
        self._amounts = slice(0) if training.are_pairs else STOICHIOMETRY

    def columns(self, count: int | None = None) -> list[np.ndarray]:
        """Which descriptors of the resin, and of the hardener, `matrix` starts with."""
        return [side.columns[:count] for side in self._sides]

    def matrix(self, pairs: Rows, count: int) -> np.ndarray:
        """(rows, features): `count` descriptors a molecule, a 0 or 1 for each other source, and 1.

        Blends have the mean of their molecules by mass, and columns for the stoichiometry.
        The constant leaves a column when all training rows are of one pair.
        """
        descriptors = (
            rank(side, count) for rank, side in zip(self._sides, pairs.sides, strict=True)
        )
        sources = pairs.sources[:, None] == self._sources
        return np.hstack(
            [*descriptors, pairs.features[:, self._amounts], sources, np.ones((len(pairs), 1))]
        )
