"""A formulation with one material in place of another."""

from collections.abc import Mapping

from campaign.composition.recipe import Recipe
from campaign.domain import Inputs, Material, Measure, Portion, SearchSpace


def _lineage(material: Material) -> set[str]:
    return {material.name} | (_lineage(material.like) if material.like else set())


def twins(space: SearchSpace, name: str) -> list[str]:
    """The materials on offer in the same part that `like` links with this one."""
    part, lineage = space.part_of[name], _lineage(space.materials[name])
    return [n for n in part.offered if n != name and lineage & _lineage(space.materials[n])]


def used(space: SearchSpace, inputs: Inputs) -> list[str]:
    """The materials of the space that a formulation has."""
    portions = space.portions(inputs)
    return [name for each in portions for name in each.shares if name in space.part_of]


def gone(space: SearchSpace, inputs: Inputs) -> list[str]:
    """The materials of a formulation that a new run may not use."""
    return [name for name in used(space, inputs) if name not in space.part_of[name].offered]


def swapped(space: SearchSpace, inputs: Inputs, swaps: Mapping[str, str]) -> Inputs:
    """The formulation with each old material's share given to the new one of the same part.

    The stoichiometric index stays. Where the hardener is dosed by mass, its amount follows.
    """
    portions = []
    for portion in space.portions(inputs):
        shares: dict[str, float] = {}
        for name, share in portion.shares.items():
            shares[swaps.get(name, name)] = shares.get(swaps.get(name, name), 0.0) + share
        portions.append(Portion(shares, portion.amount))
    found = inputs | {n: v for n, v in space.inputs_of(portions).items() if n in inputs}
    before, after = Recipe.of(space, inputs), Recipe.of(space, found)
    if space.indexed or not (before and after and before.index) or after.index == before.index:
        return found
    for moles in space.moles_per_gram:
        for position, part in enumerate(space.parts[1:], 1):
            if not before.total(moles, [part]) or before.total(moles, space.parts[:1]):
                continue
            measures = [Measure.INDEX if each is part else each.measure for each in space.parts]
            dosed = [*portions]
            dosed[position] = Portion(portions[position].shares, before.index)
            if recipe := Recipe.exact(space, dosed, measures):
                return found | {part.amount_name: float(f"{recipe.amount(part):.6g}")}
    return found
