"""The chance that a formulation works, from the runs that did and those that failed."""

import numpy as np
from scipy.special import betaln, ndtr, ndtri, softmax

from campaign.laws import chance_mixable
from campaign.models import Results
from campaign.models.scales import Scale
from campaign.spaces.sampler import Sampler

THRESHOLDS = np.linspace(0.025, 0.975, 20)
# Beta priors on the rate of failure: past a threshold, short of it, and where there is none.
PAST, SHORT, NO_THRESHOLD = (4.0, 0.5), (0.5, 6.0), (1.0, 3.0)
# A lab's limit for a paste lies so many standard deviations from the law's. The last is no limit.
PASTE_LIMITS, NO_LIMIT = np.r_[np.linspace(-4, 4, 33), -np.inf], 0.02
PASTE_SCATTER, OTHER_FAILURES = 0.5, 0.1  # the part of that sd that is each formulation's own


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


class Mixability:
    """The chance that a formulation is no paste: the data sheets' word, corrected by the runs.

    Most of the law's error is common to all formulations, so each run moves one shared limit.
    """

    def __init__(self, space: Sampler, worked: np.ndarray, failed: np.ndarray) -> None:
        self.space = space
        prior = softmax(-(PASTE_LIMITS**2) / (2 * (1 - PASTE_SCATTER**2)))
        prior[-1] = NO_LIMIT
        works = (1 - OTHER_FAILURES) * self._by_limit(np.vstack([worked, failed]))
        likelihood = np.vstack([works[: len(worked)], 1 - works[len(worked) :]])
        self.weights = softmax(np.log(prior) + np.log(likelihood.clip(1e-300)).sum(axis=0))

    def _by_limit(self, rows: np.ndarray) -> np.ndarray:
        margin = ndtri(chance_mixable(self.space, rows)).clip(-8, 8) if len(rows) else np.empty(0)
        return ndtr((margin[:, None] - PASTE_LIMITS) / PASTE_SCATTER)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Each row's chance of being fluid enough to mix, from 0 to 1."""
        return self._by_limit(rows) @ self.weights
