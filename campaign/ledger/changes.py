"""Rules that hold for a change to a run, whether it is typed or imported."""

import math
from collections.abc import Mapping

from campaign.composition import Recipe
from campaign.domain import Experiment, SearchSpace
from campaign.domain.experiment import WITHDRAWN
from campaign.errors import CampaignError
from campaign.ledger.events import Weighed
from campaign.ledger.state import State
from campaign.remedies import Message, Remedy
from campaign.spec.variables import HIGHEST_INDEX


def check_takes_results(state: State, run: Experiment) -> None:
    """Raise CampaignError unless a result may be recorded for this run.

    A late result brings back a run that was discarded or undone before it was measured. One that
    was discarded with results needs `undo` first.
    """
    if run.status == "discarded" and run.results:
        term = state.settings.term
        had = ", ".join(f"{term(name)} = {each.in_words()}" for name, each in run.results.items())
        raise CampaignError(
            f"Run {run.name} was discarded, with {had}.",
            Message(
                "To count it again, first ", Remedy("rev", str(run.status_rev), command="undo")
            ),
        )
    if run.status in WITHDRAWN:
        check_can_express(state, run)


def check_can_express(state: State, run: Experiment) -> None:
    """Raise CampaignError if the campaign file has lost the parts or materials of this run.

    That can happen to a discarded run, which then cannot count again.
    """
    if not state.can_express(run):
        raise CampaignError(
            f"The campaign file can no longer state run {run.name}.",
            "Put its materials back in the file first.",
        )


def checked_recipe(space: SearchSpace, grams: Mapping[str, float]) -> Recipe:
    """Grams by material as a recipe. Raises CampaignError if they are no formulation here."""
    for name, amount in grams.items():
        if amount < 0:
            raise CampaignError(f"{name} is {amount:g} g.", "An amount cannot be negative.")
    recipe = Recipe(space, grams)
    if not recipe.part_g(space.parts[0]):
        raise CampaignError(
            f"There would be 0 g of the {space.parts[0].name}.", "Check the amounts."
        )
    for part, portion in zip(space.parts, recipe.portions, strict=True):
        if math.isnan(portion.amount):
            raise CampaignError(f"These grams give the {part.name} no index.", "Check the amounts.")
        if part is space.indexed and portion.amount >= HIGHEST_INDEX:
            raise CampaignError(
                f"These grams give an index of {portion.amount:.3g}.", "Check the amounts."
            )
        if part.is_choice and len(portion.shares) > 1:
            raise CampaignError(
                f"The {part.name} is one material, not {' and '.join(portion.shares)}.",
                "Give the one that was not used as 0.",
            )
    return recipe


def weighed_event(
    state: State,
    run: Experiment,
    grams: Mapping[str, float],
    in_b: Mapping[str, float] | None = None,
    read_g: Mapping[str, float] | None = None,
) -> Weighed:
    """The event that records the grams really weighed for a run, and the inputs they mean.

    `read_g` has those of the sheet's doses that were read off the balance. It uses the lots of the
    day that the run was planned. Raises CampaignError if the grams are no formulation here.
    """
    space = state.space_with_lots_of(run)
    recipe = checked_recipe(space, grams)
    made = state.inputs(run)
    settings = {name: made[name] for name in space.variables}
    inputs = space.ordered(recipe.inputs(state.settings.bench) | settings)
    return Weighed(
        id=run.id,
        weighed_g=dict(grams),
        side_b_g=dict(in_b or {}),
        read_g=dict(read_g or {}),
        inputs=inputs,
        index=recipe.index,
    )
