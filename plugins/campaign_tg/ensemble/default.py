"""The default ensemble: Gaussian processes that correct a physical estimate of Tg."""

import numpy as np

from campaign_tg.ensemble.gaussian_process import SumOfTerms
from campaign_tg.ensemble.kernels import PRIOR_SHARES, Comparison, View
from campaign_tg.ensemble.pairs import DescriptorScale, Estimate, Pairs

ZERO_C_IN_K = 273.15
# Stiffness and crosslinks multiply Tg in kelvin, so its logarithm is modelled. This is the spread
# of that logarithm among epoxies: about 50 K at 150 °C.
LOG_TG_SPREAD = 0.12
NOISE_SHARE = 0.05  # about 10 K
MEMBERS: dict[str, View] = {
    "gp_descriptors": "descriptors",
    "gp_network": "descriptors and counts",
}
CELLS_AT_ONCE = 250_000


class DefaultEnsemble:
    """The members count equally: weights fitted to so few results predict no better."""

    def __init__(self, pairs: Pairs, tg_c: np.ndarray) -> None:
        self.weights = dict.fromkeys(MEMBERS, 1 / len(MEMBERS))
        self._training = pairs
        self._scales = [DescriptorScale(side.descriptors) for side in pairs.sides]
        correction = (np.log(tg_c + ZERO_C_IN_K) - pairs.network[:, 0]) / LOG_TG_SPREAD
        self._level = correction.mean()
        within, rows = Comparison(pairs, pairs, self._scales), np.arange(len(pairs))
        self._members = {
            view: SumOfTerms(
                within.terms(view, rows[:, None], rows),
                correction - self._level,
                np.array(list(PRIOR_SHARES.values())),
                NOISE_SHARE,
            )
            for view in MEMBERS.values()
        }

    def predict(self, pairs: Pairs) -> Estimate:
        across = Comparison(pairs, self._training, self._scales)
        within = Comparison(pairs, pairs, self._scales)
        known = np.arange(len(self._training))
        means, variances = np.empty((2, len(self._members), len(pairs)))
        chunks = 1 + len(pairs) * len(known) // CELLS_AT_ONCE
        for rows in np.array_split(np.arange(len(pairs)), chunks):
            for index, (view, member) in enumerate(self._members.items()):
                means[index, rows], variances[index, rows] = member.predict(
                    across.terms(view, rows[:, None], known), within.terms(view, rows, rows)
                )
        tg_k = np.exp(pairs.network[:, 0] + LOG_TG_SPREAD * (self._level + means.mean(axis=0)))
        relative_sd = LOG_TG_SPREAD * np.sqrt(variances.mean(axis=0) + means.var(axis=0))
        return Estimate(tg_k - ZERO_C_IN_K, tg_k * relative_sd)
