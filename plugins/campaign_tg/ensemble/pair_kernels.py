"""The ways in which two pairs can be alike, each as a covariance of about unit size."""

from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from campaign_tg.ensemble.rows import SPREADS_IN_A_SETTING, DescriptorScale, Rows, Side
from campaign_tg.network import matern_3_2, segment_features

View = Literal["descriptors", "descriptors and counts"]
"""What two molecules are compared by: Mordred descriptors alone, or their Segments too."""

# Round means and spreads over the 304 commercial pairs of the example campaign. Unlike those of a
# small table, they keep a feature's weight the same whichever molecules were measured first.
PAIR_MEAN = np.array([6.07, -2.1, 19.0, 37.0, 1.4])
PAIR_SPREAD = np.array([0.13, 0.3, 13.0, 10.0, 2.5])
RESIN_SPREAD = np.array([0.25, 32, 0.011, 0.002, 0.016, 0.009, 0.003, 0.002, 0.013])
HARDENER_SPREAD = np.array([0.6, 70, 0.02, 0.007, 0.021, 0.022, 0.003, 0.005, 0.013])
# In spreads. Two unrelated molecules are then correlated by about 0.65.
LENGTH_SCALE = 2.0

# Each term's prior variance, as a share of the variance of log Tg among epoxies.
PRIOR_SHARES = {
    "resin": 0.3,
    "hardener": 0.3,
    "pair": 0.2,
    "network trend": 0.3,
    # Like molecules answer alike to a stiffer or more polar partner.
    "trend by resin": 0.1,
    "trend by hardener": 0.1,
    # What a structure does not show, such as purity. A molecule that cures incompletely costs a
    # rigid network, which vitrifies early, more than a soft one: hence a slope of its own too.
    "this resin": 0.03,
    "this hardener": 0.03,
    "this resin's slope": 0.05,
    "this hardener's slope": 0.05,
    "source": 0.3,  # about 25 K, as between DSC and DMA
    "settings": 0.3,
    "settings on this pair": 0.1,
}


def _matern(mean_square_distance: np.ndarray) -> np.ndarray:
    return matern_3_2(np.sqrt(mean_square_distance) / LENGTH_SCALE)


def _likeness(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return _matern(cdist(one, other, "sqeuclidean") / one.shape[1])


class _SideComparison:
    """How alike the molecules of two sides are, as (one's molecules, other's molecules)."""

    def __init__(self, one: Side, other: Side, scale: DescriptorScale, spread: np.ndarray) -> None:
        self.same = one.identities[:, None] == other.identities
        counts = _likeness(*(segment_features(side.segments) / spread for side in (one, other)))
        # With one training molecule no descriptor has a scale.
        descriptors = (
            _likeness(scale(one.descriptors), scale(other.descriptors))
            if len(scale.columns)
            else counts
        )
        self.likeness = {"descriptors": descriptors, "descriptors and counts": descriptors * counts}


class PairComparison:
    """The covariance terms between two sets of stoichiometric pairs.

    `scales` standardise the descriptors of the resins, and of the hardeners.
    """

    def __init__(self, one: Rows, other: Rows, scales: list[DescriptorScale]) -> None:
        self._one, self._other = one, other
        self._resins = _SideComparison(one.resins, other.resins, scales[0], RESIN_SPREAD)
        self._hardeners = _SideComparison(
            one.hardeners, other.hardeners, scales[1], HARDENER_SPREAD
        )
        self._network = [(pairs.network - PAIR_MEAN) / PAIR_SPREAD for pairs in (one, other)]

    def terms(self, view: View, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Return each term of PRIOR_SHARES between rows `i` of the one set and `j` of the other.

        `i` and `j` broadcast together, and the result is (terms, *their shape).
        """
        one, other = self._one, self._other
        resins = one.resins.molecule_of_row[i], other.resins.molecule_of_row[j]
        hardeners = one.hardeners.molecule_of_row[i], other.hardeners.molecule_of_row[j]
        resin = self._resins.likeness[view][resins]
        hardener = self._hardeners.likeness[view][hardeners]
        same_resin, same_hardener = self._resins.same[resins], self._hardeners.same[hardeners]
        products = self._network[0][i] * self._network[1][j]
        rigidity, trend = products[..., 0], products.mean(axis=-1)
        gaps = SPREADS_IN_A_SETTING * (one.settings[i] - other.settings[j])
        settings = _matern(np.mean(gaps**2, axis=-1)) if gaps.size else np.zeros_like(resin)
        return np.stack(
            [
                resin,
                hardener,
                resin * hardener,
                trend,
                resin * trend,
                hardener * trend,
                same_resin,
                same_hardener,
                same_resin * rigidity,
                same_hardener * rigidity,
                (one.sources[i] == other.sources[j]) & (one.sources[i] != ""),
                settings,
                settings * resin * hardener,
            ]
        )
