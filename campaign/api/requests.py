"""A run asked for with a strategy or a goal, outside the plan."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

from pydantic import ValidationError

from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name
from campaign.ledger import State
from campaign.spec import Phase
from campaign.spec.plan import Strategy, parse_aim, strategy_for


def requested_phase(state: State, strategy: str | None, goal: Mapping[str, Any] | None) -> Phase:
    """With no goal given, the first that suits: the open phase's, the file's, another phase's."""
    settings = state.settings
    names = [*settings.outcomes, "cost"]
    try:
        aims = {known_name(n, names, "an outcome"): parse_aim(a) for n, a in (goal or {}).items()}
        phase = Phase.model_validate({"strategy": strategy or strategy_for(aims), "goal": aims})
        if not aims and phase.strategy in ("optimize", "steer"):
            later = [settings.plan[position].goal for position in state.open_phases]
            for fallback in filter(None, [*later[:1], settings.goal, *later, settings.main_goal]):
                with suppress(ValueError):
                    settings.check_phase(found := phase.model_copy(update={"goal": fallback}))
                    return found
        settings.check_phase(phase)
    except ValidationError:
        known = ", ".join(get_args(Strategy))
        raise CampaignError(f"'{strategy}' is not a strategy.", f"Choose from: {known}.") from None
    except ValueError as error:
        aim = "80..100" if str(strategy).lower() == "steer" else "max"
        raise CampaignError(str(error), f"For example: --goal {names[0]}={aim}") from None
    return phase


def answers(run: Experiment, phase: Phase) -> bool:
    """Whether this run was suggested for the same request."""
    return not run.phase and run.strategy == phase.strategy and run.asked == phase.goal
