"""The ways in which two mixtures can be alike, each as a covariance of about unit size."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from campaign_tg.blends import RIGIDITY, STIFFNESS, STOICHIOMETRY, Blends
from campaign_tg.ensemble.rows import SPREADS_IN_A_SETTING, Rows
from campaign_tg.network import LOG_TG_SPREAD, matern_3_2

# Round totals of the variances among published epoxies, which bring each term to unit size.
FEATURE_VARIANCE = 18.0
STOICHIOMETRY_VARIANCE = 3.6
FRAGMENT_VARIANCE = 190.0
ROOT_FRAGMENT_VARIANCE = 43.0
SHAPE_VARIANCE = 0.25

# Prior variances, as shares of the variance of log Tg among epoxies. What all sources agree on:
SHARED = {
    "rigidity": 0.1,
    "trend": 0.05,
    "atoms": 0.17,
    "fragments": 0.2,
    "resin": 0.15,
    "like network": 0.1,
    "like stiffness": 0.2,
    "like fragments": 0.1,
}
# A source's method and cure shift its values, but not all alike: a cure that is too cool for a
# rigid network does for a soft one, and an accelerator changes what spare epoxy does.
BY_SOURCE = {
    "source": 0.03,
    "source: near network": 0.04,
    "source: like fragments": 0.08,
    "source: rigidity": 0.07,
    "source: stoichiometry": 0.025,
}
# For what is left once the built-in prior has been taken off. A user's few sources mostly share
# their materials and cure, so more of it is common to them than to two papers.
AFTER_PRIOR = {
    "rigidity": 0.05,
    "trend": 0.01,
    "like network": 0.06,
    "like fragments": 0.1,
    "source": 0.04,
    "source: near network": 0.015,
    "source: like fragments": 0.02,
    "source: rigidity": 0.015,
    "source: stoichiometry": 0.025,
}
NOISE_SHARE = 0.04


def ratio_noise(blends: Blends) -> np.ndarray:
    """Return the extra noise of published rows that are off stoichiometry, (mixtures,).

    Many have a mistyped ratio, so the loss of Tg that the ratio implies counts as one standard
    deviation. The variance is in units of LOG_TG_SPREAD squared.
    """
    return (blends.imbalance_loss / LOG_TG_SPREAD) ** 2


class _Products:
    """Inner products between two sets of rows, or (with no second) of each row with itself."""

    def __init__(self, one: np.ndarray, other: np.ndarray | None) -> None:
        own = (one**2).sum(axis=1)
        if other is None:
            self.inner, self.squared_distance = own, np.zeros_like(own)
        else:
            self.inner = one @ other.T
            self.squared_distance = own[:, None] + (other**2).sum(axis=1) - 2 * self.inner

    def likeness(self, variance: float, length: float = 1.0) -> np.ndarray:
        """Return the Matérn correlation. `length` is in typical distances between two epoxies."""
        return matern_3_2(np.sqrt(self.squared_distance.clip(0) / (2 * variance)) / length)


def _dense(matrices: list[sparse.csr_array]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The columns that any of them uses, and each one's values in those."""
    columns = np.unique(np.concatenate([each.indices for each in matrices]))
    return columns, [each[:, columns].toarray() for each in matrices]


def is_by_source(names: Iterable[str]) -> np.ndarray:
    """Return, for each named term, whether it joins only rows of the same source."""
    return np.array([name in BY_SOURCE for name in names])


def blend_terms(names: Iterable[str], one: Rows, other: Rows | None) -> np.ndarray:
    """Return the named covariance terms between two sets of rows, as (names, one, other).

    With no `other`, it gives each row's term with itself, as (names, one).
    """
    both = [one] if other is None else [one, other]
    columns, counts = _dense([rows.fragments for rows in both])

    def products(arrays: list[np.ndarray]) -> _Products:
        return _Products(arrays[0], None if other is None else arrays[1])

    def of_features(part: slice | list[int]) -> _Products:
        return products([rows.features[:, part] for rows in both])

    network = of_features(slice(None))
    is_atom = columns % 2 == 0  # see Rows.fragments
    # Roots, so that the first trace of a fragment counts for more than a little more of it.
    like_fragments = products([np.sqrt(each) for each in counts]).likeness(ROOT_FRAGMENT_VARIANCE)
    same_source = np.ones(len(one)) if other is None else one.sources[:, None] == other.sources
    rigidity = of_features(RIGIDITY).inner
    settings = products([SPREADS_IN_A_SETTING * rows.settings for rows in both])
    # Functions, so that only the terms that are asked for are computed.
    terms = {
        "rigidity": lambda: rigidity,
        "trend": lambda: network.inner / FEATURE_VARIANCE,
        "atoms": lambda: products([c[:, is_atom] for c in counts]).inner / FRAGMENT_VARIANCE,
        "fragments": lambda: products([c[:, ~is_atom] for c in counts]).inner / FRAGMENT_VARIANCE,
        "resin": lambda: products(_dense([r.shapes for r in both])[1]).inner / SHAPE_VARIANCE,
        "like stiffness": lambda: of_features(STIFFNESS).likeness(len(STIFFNESS)),
        "like network": lambda: network.likeness(FEATURE_VARIANCE),
        "like fragments": lambda: like_fragments,
        "source": lambda: same_source,
        "source: near network": lambda: same_source * network.likeness(FEATURE_VARIANCE, 0.5),
        "source: like fragments": lambda: same_source * like_fragments,
        "source: rigidity": lambda: same_source * rigidity,
        "source: stoichiometry": lambda: (
            same_source * of_features(STOICHIOMETRY).inner / STOICHIOMETRY_VARIANCE
        ),
        "settings": lambda: settings.likeness(2 * one.settings.shape[1]),
    }
    return np.stack([terms[name]() for name in names])
