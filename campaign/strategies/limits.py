"""How likely formulations are to meet a goal's limits, or else how far they fall short."""

from collections.abc import Iterator, Mapping

import numpy as np

from campaign.domain import Window, describe_goal
from campaign.fitted_campaign import FittedCampaign
from campaign.models import FittedModel
from campaign.models.censoring import log_chance_between
from campaign.strategies.acquisition import TINY, log_expected_improvement

PLAUSIBLE = 0.02


class Limits:
    """Judges rows against a goal's limits, the `windows`, which are by outcome.

    `models` are the models to ask; by default, each outcome's own.
    """

    def __init__(
        self,
        fitted: FittedCampaign,
        windows: Mapping[str, Window],
        models: Mapping[str, FittedModel] | None = None,
    ) -> None:
        self.windows = windows
        self.models = models or {name: fitted.model(name) for name in windows}
        self.spreads = {name: fitted.spread(name) for name in windows}

    def _margins(
        self, rows: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
        """Each outcome's two limits less its prediction, and the prediction's sd."""
        for name, window in self.windows.items():
            predicted = self.models[name].predict(rows)
            low, high = predicted.scale.window(window)
            yield (
                name,
                low - predicted.latent,
                high - predicted.latent,
                np.maximum(predicted.sd_measured, TINY),
            )

    def is_expected_within(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Whether each row's predicted value of one outcome lies within its limits."""
        predicted = self.models[name].predict(rows)
        low, high = predicted.scale.window(self.windows[name])
        return (low <= predicted.latent) & (predicted.latent <= high)

    def log_chance(self, rows: np.ndarray) -> np.ndarray:
        """The logarithm of each row's chance that a new result meets every limit."""
        each = (log_chance_between(low / sd, high / sd) for _, low, high, sd in self._margins(rows))
        return sum(each, np.zeros(len(rows)))

    def log_chance_or_shortfall(self, rows: np.ndarray) -> np.ndarray:
        """A score for meeting the limits: `log_chance`, where that chance is 2 % or more.

        Further out, the chance rewards uncertainty and not progress. So those rows rank below the
        others, by their expected shortfall.
        """
        chance, shortfall = np.zeros((2, len(rows)))
        for name, low, high, sd in self._margins(rows):
            chance += log_chance_between(low / sd, high / sd)
            for past in (each for each in (low, -high) if not np.isneginf(each).all()):
                shortfall += (
                    np.exp(log_expected_improvement(past, sd, np.zeros(1))) / self.spreads[name]
                )
        return np.where(chance >= np.log(PLAUSIBLE), chance, np.log(PLAUSIBLE) - shortfall)

    @property
    def out_of_reach(self) -> str:
        """The sentence that explains a run when no formulation is likely to meet the limits."""
        return (
            f"Nothing is likely to give {describe_goal(self.windows)}. This one should come "
            "nearest."
        )
