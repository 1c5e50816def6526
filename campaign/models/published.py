"""Models with the amino-acid paper's settings, where ours differ from them.

The paper (doi:10.1557/s43577-023-00504-9) compares scikit-learn's models at their default
hyperparameters. These are only for that comparison: they choose no runs.
"""

import warnings
from typing import Any

import numpy as np

from campaign.models.base import MOST_RESULTS, Predictive, Results
from campaign.models.classic import Standardiser
from campaign.models.encoding import Encoder
from campaign.spaces.space import Space


def _estimator(name: str, count: int) -> Any:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.neighbors import KNeighborsRegressor

    return {
        "paper_gp": GaussianProcessRegressor(Matern()),
        "paper_kernel_ridge": KernelRidge(),
        "paper_knn": KNeighborsRegressor(min(5, count)),
    }[name]


class PublishedModel:
    """One of `AS_PUBLISHED`, fitted to standardised inputs and outcome on a linear scale.

    `paper_gp` has a Matérn 3/2 kernel with one length and no noise term, so it passes through every
    result. It alone gives intervals.
    """

    def __init__(self, name: str, space: Space, results: Results) -> None:
        results = results.thinned(MOST_RESULTS)
        self.name, self.encoder = name, Encoder(space, results)
        x = self.encoder.flat(results.rows, results.sources)
        self.x, self.y = Standardiser(x), Standardiser(results.y)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a length that ends at its bound
            self.estimator = _estimator(name, len(x)).fit(self.x(x), self.y(results.y))

    def predict(self, rows: np.ndarray) -> Predictive:
        """The prediction for each of the (rows, inputs), in the outcome's unit."""
        x = self.x(self.encoder.flat(rows))
        if self.name == "paper_gp":
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of a variance that rounds to below 0 at a result
                mean, sd = self.estimator.predict(x, return_std=True)
        else:
            mean, sd = self.estimator.predict(x), np.zeros(len(rows))
        return Predictive(self.y.mean + self.y.sd * mean, self.y.sd * sd, self.y.sd * sd)

    def with_pending(self, rows: np.ndarray) -> "PublishedModel":
        """Itself: it takes no account of waiting runs."""
        return self
