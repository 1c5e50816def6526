"""The one place where uncertainty is adjusted: to the errors that a model has made so far."""

import numpy as np

from campaign.models.base import Z95

# Before there are errors to go by, intervals are about those of Student's t with 10 degrees.
PRIOR_FACTOR, PRIOR_RESULTS = 1.15, 5
# Leave-one-out errors are optimistic: they helped to choose the hyperparameters, and a few never
# show the tail. With many results that fades.
OPTIMISM, MANY_RESULTS = 1.7, 60


def variance_inflation(errors: np.ndarray) -> float:
    """The factor, at least 1, on a model's variances that makes its 95 % intervals hold.

    `errors` are its standardised leave-one-out errors, without sign.
    """
    if not (count := len(errors)):
        return PRIOR_FACTOR**2
    optimism = OPTIMISM ** (MANY_RESULTS**2 / (MANY_RESULTS**2 + count**2))
    own = optimism * np.quantile(errors, 0.95) / Z95
    return float(max(1, np.average([PRIOR_FACTOR, own], weights=[PRIOR_RESULTS, count]))) ** 2
