"""The default ensemble as a campaign's model: `outcomes: {tg: {model: tg_ensemble}}`."""

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Formulations
from campaign.plugin.tables import convert
from campaign_tg import limits
from campaign_tg.dataset import check_plausible
from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.rows import Rows

REMEDY = "Remove 'model: tg_ensemble' from this outcome to use the campaign's own model."


class TgEnsembleModel:
    """The default ensemble's two processes for pairs, behind the core's `Regressor` protocol."""

    def fit(self, rows: Formulations, y: np.ndarray) -> None:
        """Learn from pairs and their Tg, (rows,), in `rows.unit`.

        Raises CampaignError if the rows are not pairs with structures, if there are too many, or if
        `y` cannot be a Tg.
        """
        if not len(rows.resins):
            raise CampaignError(
                "The Tg ensemble needs pairs of one resin and one hardener, with structures.",
                REMEDY,
            )
        if len(y) > limits.RESULTS:
            raise CampaignError(
                f"The Tg ensemble takes up to {limits.RESULTS} results, not {len(y)}.", REMEDY
            )
        try:
            self._zero_c, one_c = (convert(value, rows.unit, "°C") for value in (0.0, 1.0))
        except CampaignError:
            raise CampaignError(
                f"The Tg ensemble predicts a temperature, not an outcome in {rows.unit}.", REMEDY
            ) from None
        self._degree_k = one_c - self._zero_c
        tg_c = self._zero_c + self._degree_k * y
        for extreme_c in (tg_c.min(), tg_c.max()):
            check_plausible(extreme_c, "the results given to tg_ensemble")
        self._ensemble = DefaultEnsemble(_pairs(rows), tg_c)

    def predict(self, rows: Formulations) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the standard deviation of a new measurement, in the fitted unit."""
        estimate = self._ensemble.predict(_pairs(rows))
        return (estimate.tg_c - self._zero_c) / self._degree_k, estimate.sd_k / self._degree_k


def _pairs(rows: Formulations) -> Rows:
    return Rows.of_pairs(rows.resins, rows.hardeners, rows.sources, rows.settings)
