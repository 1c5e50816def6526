"""The file's `quantities:`, and a space's inputs, as quantities."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from campaign.composition import formula
from campaign.composition.formula import Formula
from campaign.composition.quantities import Input, Mean
from campaign.domain import Quantity, SearchSpace
from campaign.errors import CampaignError, choices_hint
from campaign.tables import name_key
from campaign.yaml_file import invalid


def averaged_names(formulas: Iterable[str]) -> list[str]:
    """What these formulas take the mean of: properties, contents or materials."""
    return [name for text in formulas for name in formula.OF_A_MEAN.findall(text)]


def of_inputs(space: SearchSpace) -> dict[str, Quantity]:
    """Every share, amount and numeric setting that is chosen, as a quantity."""
    found = {
        name: Input(name, 0.0) for part in space.parts if part.is_blend for name in part.ingredients
    }
    found |= {name: Input(name, part.span[0]) for name, part in space.amounts.items()}
    for name, each in space.variables.items():
        if not (each.is_label or each.observed):
            found[name] = Input(name)
    return {name: Quantity(each, space.unit(name)) for name, each in found.items()}


def _resolved(mean: Mean, space: SearchSpace) -> Mean:
    known = {n for m in space.materials.values() for n in (*m.shares, *m.figures)}
    alike = [name for name in known if name_key(name) == name_key(mean.name)]
    if mean.name not in known and len(alike) != 1:
        hint = f"{choices_hint(mean.name, sorted(known))} Or list it among materials' properties."
        raise CampaignError(f"No material has or contains '{mean.name}'.", hint.strip())
    return Mean(mean.name if mean.name in known else alike[0], mean.is_by_volume)


def own_quantities(
    texts: Mapping[str, str], space: SearchSpace, known: Mapping[str, Quantity]
) -> dict[str, Quantity]:
    """The lab's formulas, which may use the `known` quantities and one another.

    Raises the ValueError of `invalid`, with keys from the top of the file.
    """
    parsed: dict[str, Formula] = {}
    for name, text in texts.items():
        try:
            if name in known or name in space.inputs:
                raise CampaignError("That name is taken.", "Choose another.")
            steps = formula.parse(text, [*known, *texts]).steps
            steps = tuple(_resolved(s, space) if isinstance(s, Mean) else s for s in steps)
            for step in steps:
                used = known.get(step) if isinstance(step, str) else None
                if lacks := step.lacks(space) if isinstance(step, Mean) else used and used.lacks:
                    raise CampaignError(f"It needs {lacks}.", "Add that.")
        except CampaignError as error:
            raise invalid(f"{name}: {error.cause}", "quantities", name, hint=error.hint) from None
        parsed[name] = Formula(steps)
    uses = {name: texts.keys() & set(each.steps) for name, each in parsed.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        loop = error.args[1]
        cause = f"{loop[0]} is computed from itself: {' → '.join(loop)}."
        raise invalid(cause, "quantities", loop[0], hint="Mend one of them.") from None
    return {name: Quantity(each) for name, each in parsed.items()}
