"""What a predicted cure must be read with."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from campaign.plugin import Message, Remedy
from campaign_thermal.cycle.prediction import PredictedCure
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.dsc.priors import DECOMPOSITION_C
from campaign_thermal.kinetics.model_file import KineticModel, ModelFreeModel
from campaign_thermal.run import Floats

_SLACK_K = 1.0
_NOTABLE_SHARE = 0.05  # of the cure that a schedule achieves
_FULL_CURE = 0.99
_NOTABLE_TIME_FACTOR = 1.2


def is_outside_fitted_range(
    model: KineticModel, temperature_c: Floats | float
) -> np.typing.NDArray[np.bool_]:
    """Which temperatures lie outside those of the model's runs; none if it does not give them."""
    low, high = model.temperature_range_c or (-np.inf, np.inf)
    celsius = np.asarray(temperature_c)
    return np.asarray((celsius < low - _SLACK_K) | (celsius > high + _SLACK_K))


def extrapolates(model: KineticModel, prediction: PredictedCure) -> bool:
    """Whether a hold, or a notable share of the cure at any depth, lies outside the runs' range."""
    history = prediction.history
    starts = [0, *history.leg_ends]
    for leg, row in zip(prediction.legs, starts, strict=False):
        is_hold = leg.start_c == leg.end_c and history.conversion[row] < _FULL_CURE
        if is_hold and is_outside_fitted_range(model, leg.end_c):
            return True
    cure = prediction.part or history
    gains = np.diff(cure.conversion, axis=0)
    outside = np.where(is_outside_fitted_range(model, cure.temperature_c[1:]), gains, 0.0).sum(
        axis=0
    )
    return bool((outside > _NOTABLE_SHARE * gains.sum(axis=0)).any())


def cautions(model: KineticModel, resin: Resin, predictions: Sequence[PredictedCure]) -> list[str]:
    """The warnings for these schedules, or for the table of holds if there are none."""
    found = model.warnings
    if resin.glass is None:
        found.append(
            Message(
                "Every conversion here is an upper bound, and every time a lower one: cure nearly "
                "stops once Tg passes the oven's temperature. To allow for that, ",
                Remedy("tg-curve", example="FILE"),
                ".",
            )
        )
    elif not resin.glass.is_fitted and any(o.vitrification_s is not None for o in predictions):
        found.append(
            "How fast the glass goes on curing is a typical value, not this resin's. To fit it, "
            "add an isotherm that vitrifies to the kinetic analysis."
        )
    if model.temperature_range_c:
        low, high = model.temperature_range_c
        fitted = f"The model was fitted to cure from {low:.0f} to {high:.0f} °C"
        if any(extrapolates(model, prediction) for prediction in predictions):
            found.append(
                f"{fitted}, and this cure goes outside that, so the model extrapolates. Check it "
                "with a run at those temperatures."
            )
        elif not predictions and is_outside_fitted_range(model, 20.0):
            found.append(f"{fitted}. Outside that it extrapolates; the table marks where.")
    if isinstance(model, ModelFreeModel) and (model.time_factor or 1) > _NOTABLE_TIME_FACTOR:
        found.append(
            f"This model missed the times of runs left out of its fit by a factor of about "
            f"{model.time_factor:.1f}. Allow as much here."
        )
    found += [text for prediction in predictions for text in _part_cautions(prediction)]
    return list(dict.fromkeys(found))


def _part_cautions(prediction: PredictedCure) -> list[str]:
    if (part := prediction.part) is None:
        return []
    found = []
    if prediction.peak_c > max(DECOMPOSITION_C, part.oven_c.max()):
        found.append(
            f"The part heats itself to {prediction.peak_c:.0f} °C. Most resins decompose there, "
            "which is not modelled."
        )
    if prediction.later_peak_c:
        found.append(
            "The part is still heating itself when the schedule ends, so its peak comes later: "
            f"{prediction.later_peak_c:.0f} °C, if it stays at {part.oven_c[-1]:g} °C."
        )
    return found
