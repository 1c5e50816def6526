"""The default ensemble: Gaussian processes that correct an earlier estimate of log Tg in kelvin."""

import numpy as np

from campaign_tg.ensemble.blend_kernels import (
    AFTER_PRIOR,
    BY_SOURCE,
    NOISE_SHARE,
    SHARED,
    blend_terms,
    is_by_source,
    ratio_noise,
)
from campaign_tg.ensemble.gaussian_process import LEVEL_VARIANCE, Groups, SumOfTerms, chunks
from campaign_tg.ensemble.pair_kernels import PRIOR_SHARES, PairComparison, View
from campaign_tg.ensemble.rows import DescriptorScale, Estimate, Rows
from campaign_tg.network import LOG_TG_SPREAD, ZERO_C_IN_K
from campaign_tg.prior.model import EpoxyTgPrior

PAIR_NOISE_SHARE = 0.05  # about 10 K
PAIR_MEMBERS: dict[str, View] = {
    "gp_descriptors": "descriptors",
    "gp_network": "descriptors and counts",
}
BLEND_MEMBER = "gp_blends"
# Learning the weights of the terms gains little from more rows than these.
PAIR_TUNING_ROWS = 250
BLEND_TUNING_ROWS = 450
# Of the prior's variance, the part that is due to the molecules and not to the lab.
CHEMISTRY_SHARE = 2 / 3


def _tuning_rows(groups: np.ndarray, count: int) -> np.ndarray:
    """Random rows, by whole groups where they fit: a source's terms show only among its rows."""
    rng = np.random.default_rng(0)
    distinct, of_row = np.unique(groups, return_inverse=True)
    order = np.lexsort([rng.permutation(len(groups)), rng.permutation(len(distinct))[of_row]])
    return np.sort(order[:count])


class PairProcess:
    """A Gaussian process for stoichiometric pairs, which corrects their physical estimate.

    `log_tg` is (rows,): the logarithm of Tg in kelvin. `view` says how molecules are compared.
    """

    def __init__(self, rows: Rows, log_tg: np.ndarray, view: View) -> None:
        self._training, self._view = rows, view
        self._scales = [DescriptorScale(side.descriptors) for side in rows.sides]
        correction = (log_tg - rows.network[:, 0]) / LOG_TG_SPREAD
        self._level = correction.mean()
        within = PairComparison(rows, rows, self._scales)
        self._process = SumOfTerms(
            lambda i, j: within.terms(view, i[:, None], j),
            correction - self._level,
            PRIOR_SHARES.values(),
            PAIR_NOISE_SHARE,
            _tuning_rows(np.arange(len(rows)), PAIR_TUNING_ROWS),
        )

    def predict(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and variance of a new measurement's log Tg in kelvin, each (rows,)."""
        across = PairComparison(rows, self._training, self._scales)
        within = PairComparison(rows, rows, self._scales)
        known = np.arange(len(self._training))
        mean, variance = np.empty((2, len(rows)))
        for part in chunks(len(rows), len(known)):
            mean[part], variance[part] = self._process.predict(
                across.terms(self._view, part[:, None], known), within.terms(self._view, part, part)
            )
        log_tg = rows.network[:, 0] + LOG_TG_SPREAD * (self._level + mean)
        return log_tg, LOG_TG_SPREAD**2 * variance


class BlendProcess:
    """A Gaussian process for any mixtures, which corrects the prior or, with none, the mean.

    `log_tg` is (rows,): the logarithm of Tg in kelvin. The less sure the prior is of a mixture, the
    more the results may move it. That doubt is about chemistry, so it does not scale a source's
    offset.
    """

    def __init__(self, rows: Rows, log_tg: np.ndarray, prior: EpoxyTgPrior | None) -> None:
        self._training, self._prior, self._mean = rows, prior, log_tg.mean()
        self._shares = dict(AFTER_PRIOR) if prior else SHARED | BY_SOURCE
        if rows.settings.size:
            self._shares["settings"] = PRIOR_SHARES["settings"]
        start, self._widening = self._starting_point(rows)

        def terms(i: np.ndarray, j: np.ndarray) -> np.ndarray:
            alike = blend_terms(self._shares, rows.take(i), rows.take(j))
            return self._widened(alike, np.outer(self._widening[i], self._widening[j]))

        self._process = SumOfTerms(
            terms,
            (log_tg - start) / LOG_TG_SPREAD,
            self._shares.values(),
            NOISE_SHARE,
            _tuning_rows(rows.sources, BLEND_TUNING_ROWS),
            level=0.0 if prior else LEVEL_VARIANCE,
            known_noise=np.where(rows.sources == "", 0, ratio_noise(rows.blends)),
            groups=None if prior else Groups(rows.sources, is_by_source(self._shares)),
        )

    def _widened(self, terms: np.ndarray, widening: np.ndarray) -> np.ndarray:
        terms[~is_by_source(self._shares)] *= widening
        return terms

    def _starting_point(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Log Tg before any result, and the factor that widens the shared terms to its doubt."""
        if self._prior is None:
            return self._mean - rows.blends.imbalance_loss, np.ones(len(rows))
        log_tg, variance, _ = self._prior.log_estimate(rows.reactants, rows.blends)
        shared = sum(share for name, share in AFTER_PRIOR.items() if name not in BY_SOURCE)
        return log_tg, np.sqrt(CHEMISTRY_SHARE * variance / shared) / LOG_TG_SPREAD

    def predict(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and variance of a new measurement's log Tg in kelvin, each (rows,)."""
        start, widening = self._starting_point(rows)
        mean, variance = np.empty((2, len(rows)))
        for part in chunks(len(rows), len(self._training)):
            some = rows.take(part)
            across = blend_terms(self._shares, some, self._training)
            mean[part], variance[part] = self._process.predict(
                self._widened(across, np.outer(widening[part], self._widening)),
                self._widened(blend_terms(self._shares, some, None), widening[part] ** 2),
                some.sources,
            )
        return start + LOG_TG_SPREAD * mean, LOG_TG_SPREAD**2 * variance


class DefaultEnsemble:
    """The mean of up to three Gaussian processes, fitted to `tg_c`, (rows,), in °C.

    The two for pairs take part if `rows.are_pairs`, and then only pairs may be asked for. The one
    for blends takes part otherwise, and whenever there is a `prior`. They count equally, because
    weights fitted to so few results predict no better.
    """

    def __init__(self, rows: Rows, tg_c: np.ndarray, prior: EpoxyTgPrior | None = None) -> None:
        log_tg = np.log(tg_c + ZERO_C_IN_K)
        self._members: dict[str, PairProcess | BlendProcess] = {}
        if rows.are_pairs:
            for name, view in PAIR_MEMBERS.items():
                self._members[name] = PairProcess(rows, log_tg, view)
        if prior or not rows.are_pairs:
            self._members[BLEND_MEMBER] = BlendProcess(rows, log_tg, prior)
        self.weights = dict.fromkeys(self._members, 1 / len(self._members))

    def predict(self, rows: Rows) -> Estimate:
        """Return each row's Tg. Its standard deviation includes the members' disagreement."""
        means, variances = np.stack([each.predict(rows) for each in self._members.values()], axis=1)
        tg_k = np.exp(means.mean(axis=0))
        relative_sd = np.sqrt(variances.mean(axis=0) + means.var(axis=0))
        return Estimate(tg_k - ZERO_C_IN_K, tg_k * relative_sd)
