"""A formulation's predictions, with its chances against the goal's limits."""

from dataclasses import dataclass

from campaign.api.predicting import Predicted, predict_with
from campaign.domain import Inputs, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.handover.off_ratio import against_the_limits
from campaign.ledger import State


@dataclass(frozen=True)
class WhatIf:
    """A prediction, judged against the limits. One that cannot be judged yet is in neither dict."""

    answer: Predicted
    chances: dict[str, float]
    """By outcome, the chance that a new result meets its limit."""
    is_met: dict[str, bool]
    """By computed quantity, such as the cost, whether it meets its limit."""
    chance: float | None
    """That a batch works and meets every limit; None if there is none, or it is unknown."""


def what_if(fitted: FittedCampaign, state: State, inputs: Inputs) -> WhatIf:
    """Predict and judge checked `inputs`. Raises CampaignError if nothing can be predicted yet."""
    answer, limits = predict_with(fitted, state, [inputs])[0], windows(state.settings.main_goal)
    modelled, computed = state.settings.modelled(limits), inputs | answer.quantities
    own = against_the_limits(fitted, inputs, answer.predicted)
    is_met = {
        name: limit.contains(float(f"{value:.9g}"))  # a recommendation may lie on the limit
        for name, limit in limits.items()
        if name not in modelled and isinstance(value := computed.get(name), float | int)
    }
    chance = own.chance if len(modelled) + len(is_met) == len(limits) else None
    return WhatIf(answer, own.chances, is_met, chance if all(is_met.values()) else 0.0)
