"""The checks of what an outcome says about the space: its side, and what it rises or falls with."""

from campaign.domain import Outcome, SearchSpace
from campaign.errors import choices_hint
from campaign.remedies import HowToEdit
from campaign.yaml_file import invalid


def check_against_space(name: str, outcome: Outcome, space: SearchSpace) -> None:
    """Raise the ValueError of `invalid` unless the space has all that the outcome names."""
    if outcome.side and not any(part.side == "B" for part in space.parts):
        hint = HowToEdit(
            "Give the hardener's part 'side: B', or remove of:.",
            "Put the hardener's part on side B, or measure this on the mixture.",
        )
        raise invalid("The formulation has only one side.", "outcomes", name, "of", hint=hint)
    computable = [each for each, quantity in space.quantities.items() if not quantity.lacks]
    numbers = [each for each, variable in space.variables.items() if not variable.is_label]
    known = {*space.members, *numbers, *computable}
    for key in ("rises_with", "falls_with"):
        for each in sorted(set(getattr(outcome, key)) - known):
            cause = f"'{each}' is no material, content, part or numeric variable of this space."
            raise invalid(cause, "outcomes", name, key, hint=choices_hint(each, sorted(known)))
