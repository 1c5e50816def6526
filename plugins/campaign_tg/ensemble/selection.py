"""The paper's choice of descriptors by PCA loading."""

import numpy as np

from campaign_tg.blends import STOICHIOMETRY
from campaign_tg.ensemble.rows import DescriptorScale, Rows, Side

VARIANCE_HELD = 0.95
USUAL_DESCRIPTORS = 120  # for each molecule; about the number that the paper kept


def loading_order(z: np.ndarray) -> np.ndarray:
    """Order the columns of centred data, (molecules, descriptors), most informative first.

    A column's score is its largest absolute loading in the principal components that hold 95 % of
    the variance.
    """
    if not z.shape[1]:
        return np.array([], dtype=int)
    _, singular, components = np.linalg.svd(z, full_matrices=False)
    share_held = np.cumsum(singular**2) / np.sum(singular**2)
    leading = components[: np.searchsorted(share_held, VARIANCE_HELD) + 1]
    # Rounded, so that descriptors that are equal but for rounding keep their order everywhere.
    return np.argsort(-np.abs(leading).max(axis=0).round(10), kind="stable")


class _RankedSide:
    """The scale and the order of the descriptors of the resins, or of the hardeners."""

    def __init__(self, training: Side) -> None:
        self._scale = DescriptorScale(training.descriptors)
        self._order = loading_order(self._scale(training.descriptors))
        self.columns = self._scale.columns[self._order]

    def __call__(self, side: Side, count: int) -> np.ndarray:
        return side.shares @ self._scale(side.descriptors)[:, self._order[:count]]


class Selection:
    """Standardises and ranks the descriptors of resins and hardeners, on `training` alone."""

    def __init__(self, training: Rows) -> None:
        self._sides = [_RankedSide(side) for side in training.sides]
        self._sources = training.other_sources
        self._amounts = slice(0) if training.are_pairs else STOICHIOMETRY

    def columns(self, count: int | None = None) -> list[np.ndarray]:
        """Return the numbers of the `count` best descriptors of the resins, and of the hardeners.

        They are in the order of `matrix`. With no `count`, all that are defined and vary.
        """
        return [side.columns[:count] for side in self._sides]

    def matrix(self, rows: Rows, count: int) -> np.ndarray:
        """Return the models' inputs, (rows, features).

        They are `count` descriptors of the resin and of the hardener, a 0 or 1 for each other
        source, and a constant. A blend has the mean of its molecules by mass, and columns for its
        stoichiometry. The constant leaves a column when all training rows are of one pair.
        """
        descriptors = (
            rank(side, count) for rank, side in zip(self._sides, rows.sides, strict=True)
        )
        sources = rows.sources[:, None] == self._sources
        return np.hstack(
            [*descriptors, rows.features[:, self._amounts], sources, np.ones((len(rows), 1))]
        )
