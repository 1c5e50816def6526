"""A recipe as the lines of its weigh sheet, each of which is one weighing."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from campaign.composition.recipe import Recipe
from campaign.domain import Material, Part


class Line(NamedTuple):
    """One weighing. `name` is the material's name in its part."""

    part: Part
    side: str
    name: str
    grams: float

    @property
    def key(self) -> str:
        """What the user calls it. Half of a material that is in both sides is A.NAME or B.NAME."""
        return f"{self.side}.{self.name}" if self.part.side == "both" else self.name

    @property
    def material(self) -> Material:
        """What is weighed."""
        return self.part.materials[self.name]


def lines(recipe: Recipe) -> list[Line]:
    """The weighings in their order: by parts, or for a two-part product side A and then side B."""
    found = [
        Line(part, side, name, float(f"{grams:.12g}"))
        for side in "AB"
        for part, doses in zip(recipe.space.parts, recipe.side(side), strict=True)
        for name, grams in doses.items()
        if grams > 1e-12 * recipe.total_g
    ]
    if not recipe.space.mix_ratio:
        found.sort(key=lambda line: recipe.space.position(line.part))
    return found


def cups(recipe: Recipe) -> dict[str, list[Line]]:
    """The weighings by side if all of side A come before side B, or else all of them under ''."""
    weighings = lines(recipe)
    by_side = [(side, list(own)) for side, own in groupby(weighings, lambda line: line.side)]
    is_two_part = recipe.space.mix_ratio or [side for side, _ in by_side] == ["A", "B"]
    return dict(by_side) if is_two_part else {"": weighings}


def all_lines(recipe: Recipe) -> dict[str, Line]:
    """Every weighing that the space has, by its key. Those that the recipe lacks follow at 0 g."""
    empty = (
        Line(part, side, name, 0.0)
        for name, part in recipe.space.part_of.items()
        for side in part.side.replace("both", "AB")
    )
    found = {line.key: line for line in lines(recipe)}
    return found | {line.key: line for line in empty if line.key not in found}


def with_grams(recipe: Recipe, by_key: Mapping[str, float]) -> Recipe:
    """The recipe with these weighings, by their keys, in place of its own."""
    totals, in_b = dict.fromkeys(recipe.space.materials, 0.0), {}
    for key, line in all_lines(recipe).items():
        mass = by_key.get(key, line.grams)
        totals[line.name] = float(f"{totals[line.name] + mass:.12g}")
        if line.part.side == "both" and line.side == "B":
            in_b[line.name] = mass
    grams = {n: g for n, g in totals.items() if g or recipe.space.part_of[n].is_blend}
    return Recipe(recipe.space, grams, recipe.given, in_b)
