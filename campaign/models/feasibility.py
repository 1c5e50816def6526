"""The chance that a formulation works, from the runs that did and those that failed."""

import numpy as np
from scipy.special import betaln, ndtr, softmax

from campaign.models import Results
from campaign.models.scales import Scale
from campaign.spaces.sampler import Sampler

THRESHOLDS = np.linspace(0.025, 0.975, 20)
# Beta priors on the rate of failure: past a threshold, short of it, and where there is none.
PAST, SHORT, NO_THRESHOLD = (4.0, 0.5), (0.5, 6.0), (1.0, 3.0)


def _updated(prior: tuple[float, float], failed: np.ndarray, worked: np.ndarray) -> tuple:
    """A beta prior after so many failures and successes: its log evidence, and its mean."""
    a, b = prior[0] + failed, prior[1] + worked
    return betaln(a, b) - betaln(*prior), a / (a + b)


class Feasibility:
    """The chance that a formulation works, as the lower of two estimates.

    Failures mostly come from too much or too little of one thing, which a Bayesian average over
    such thresholds learns from two or three runs. A GP fitted to +1 and -1 finds any other shape.
    """

    def __init__(self, space: Sampler, worked: np.ndarray, failed: np.ndarray) -> None:
        from campaign.models.gp import GaussianProcess

        labels = np.r_[np.ones(len(worked)), -np.ones(len(failed))]
        results = Results.plain(np.vstack([worked, failed]), labels)
        self.gp = GaussianProcess(space, results, Scale())
        self.encoder = self.gp.kernel.encoder
        above = [
            (self.encoder.inputs(r)[..., None] > THRESHOLDS).sum(axis=0) for r in (failed, worked)
        ]
        below = len(failed) - above[0], len(worked) - above[1]
        evidence, self.rates = [], []
        for prior_above, prior_below in ((PAST, SHORT), (SHORT, PAST)):
            upper, lower = _updated(prior_above, *above), _updated(prior_below, *below)
            evidence.append(upper[0] + lower[0] - np.log(2 * above[0].size))
            self.rates.append((upper[1], lower[1]))
        none, self.base_rate = _updated(NO_THRESHOLD, np.array(len(failed)), np.array(len(worked)))
        weights = softmax(np.r_[np.ravel(evidence), none])
        self.weights, self.base_weight = weights[:-1].reshape(2, *above[0].shape), weights[-1]

    def _by_thresholds(self, rows: np.ndarray) -> np.ndarray:
        passed = np.searchsorted(THRESHOLDS, self.encoder.inputs(rows))
        failure = np.full(len(rows), self.base_weight * self.base_rate)
        for weights, (upper, lower) in zip(self.weights, self.rates, strict=True):
            steps = np.pad(np.cumsum(weights * (upper - lower), axis=1), ((0, 0), (1, 0)))
            failure += (weights * lower).sum() + steps[np.arange(len(steps)), passed].sum(axis=1)
        return 1 - failure

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Each row's chance of working, from 0 to 1."""
        label = self.gp.predict(rows)
        return np.minimum(ndtr(label.latent / label.sd_measured), self._by_thresholds(rows))
