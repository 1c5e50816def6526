"""Handing the fitted model to a researcher."""

from campaign.errors import CampaignError, choices_hint
from campaign.fitted_campaign import FittedCampaign
from campaign.ledger import State
from campaign.models import FEWEST_RESULTS
from campaign.models.botorch_model import CampaignModel
from campaign.spaces.sampler import Sampler


def fitted_model(state: State, space: Sampler, outcome: str | None) -> CampaignModel:
    """The GP of one outcome; or with None, of all that have a law or enough results."""
    fitted, outcomes = FittedCampaign(state, space), state.settings.outcomes
    if outcome is not None and outcome not in outcomes:
        raise CampaignError(
            f"There is no outcome '{outcome}'.", choices_hint(outcome, outcomes), field="outcome"
        )
    asked = [outcome] if outcome else list(outcomes)
    if not (with_gp := [name for name in asked if outcomes[name].model == "gp"]):
        raise CampaignError(
            f"The model of {asked[0]} is {outcomes[asked[0]].model}, which is no BoTorch model.",
            "Take its 'model' out of the campaign file.",
            field=asked[0],
        )
    if not (names := [name for name in with_gp if not fitted.outcomes_without_model([name])]):
        raise CampaignError(
            f"A model of {with_gp[0]} needs a law, or at least {FEWEST_RESULTS} results.",
            "Record or import some first.",
            field=with_gp[0],
        )
    return CampaignModel(space, {name: fitted.gp(name) for name in names})
