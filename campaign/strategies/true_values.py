"""Limits judged by a formulation's true values, without the scatter of one batch."""

from collections.abc import Mapping

import numpy as np

from campaign.domain import Window
from campaign.fitted_campaign import FittedCampaign
from campaign.models.censoring import log_chance_between
from campaign.strategies.acquisition import TINY


def true_gaps(
    fitted: FittedCampaign, name: str, window: Window, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each end of the window less the prediction, and the sd of the true value."""
    predicted = fitted.model(name).predict(rows)
    low, high = predicted.scale.window(window)
    return low - predicted.latent, high - predicted.latent, np.maximum(predicted.sd, TINY)


def true_chance(
    fitted: FittedCampaign, limits: Mapping[str, Window], rows: np.ndarray
) -> np.ndarray:
    """Each row's chance that its true values meet all these limits."""
    gaps = (true_gaps(fitted, name, window, rows) for name, window in limits.items())
    each = (log_chance_between(low / sd, high / sd) for low, high, sd in gaps)
    return np.exp(sum(each, np.zeros(len(rows))))
