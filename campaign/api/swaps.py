"""A run asked for again with other materials: checking what the user typed."""

from collections.abc import Mapping

from campaign.composition.swapping import used
from campaign.domain import Experiment, SearchSpace
from campaign.errors import CampaignError, about
from campaign.exchange.typed import known_name
from campaign.ledger import State
from campaign.remedies import IN_CAMPAIGN_FILE, Message


def _in_its_part(space: SearchSpace, old: str, typed: str) -> str:
    """The new material, by the name that it has in the old one's part."""
    part, here = space.part_of[old], space.part_of[old].materials
    names = {material.name: name for name, material in here.items()}
    listing = Message(f"List it under {part.name} ", IN_CAMPAIGN_FILE, ".")
    try:
        new = known_name(typed, dict.fromkeys([*here, *names]), f"a material of the {part.name}")
    except CampaignError as error:
        raise CampaignError(error.cause, Message.joined([error.hint, listing])) from None
    if (new := names.get(new, new)) == old:
        raise CampaignError(f"{typed} is swapped for itself.", "Name another material.")
    if new not in part.offered:
        hint = Message("Choose another, or make it available ", IN_CAMPAIGN_FILE, ".")
        raise CampaignError(f"{typed} is not available.", hint)
    return new


def checked_swaps(state: State, run: Experiment, typed: Mapping[str, str]) -> dict[str, str]:
    """The new material by the old one, in each part in which the run has that.

    Raises CampaignError unless the run has each old one, and its part offers the new one.
    """
    space, found = state.settings.space, {}
    has = used(space, state.inputs(run))
    names = dict.fromkeys([*has, *(space.materials[name].name for name in has)])
    for old, new in typed.items():
        with about("swap"):
            old = known_name(old, names, f"a material of run {run.name}")
            for name in (name for name in has if old in (name, space.materials[name].name)):
                found[name] = _in_its_part(space, name, str(new))
    return found


def why_swapped(run: Experiment, swaps: Mapping[str, str]) -> str:
    """The reason on the sheet of a swap, by which a waiting one is known again."""
    changes = " and ".join(f"{new} in place of {old}" for old, new in sorted(swaps.items()))
    return f"Run {run.id} with {changes}."
