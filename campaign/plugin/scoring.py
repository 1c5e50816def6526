"""R², folds and the calibration of intervals, as the core's own models are tested by them."""

from campaign.domain.outcome import PLAUSIBLE_TG
from campaign.scoring import group_folds, r_squared, variance_calibration

__all__ = ["PLAUSIBLE_TG", "group_folds", "r_squared", "variance_calibration"]
