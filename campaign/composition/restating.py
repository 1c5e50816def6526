"""An old run in the terms of today's campaign file."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from campaign.composition.recipe import Recipe
from campaign.domain.material import Material, mean_price
from campaign.domain.part import Inputs, Part, Portion
from campaign.domain.search_space import SearchSpace


class Restatement:
    """Carries runs from the space that they were made in (`then`) to an edited one (`now`).

    Shares and amounts stay as they are while each part keeps its materials and its measure.
    Otherwise they are worked out again from the run's masses, with the lots that it had.
    """

    def __init__(self, then: SearchSpace, now: SearchSpace) -> None:
        self.then, self.now = then, now
        self._old_positions = [self._old_position(part) for part in now.parts]
        kept = [position for position in self._old_positions if position is not None]
        self._is_regrouped = len(set(kept)) < len(kept) or not all(
            map(self._keeps_its_meaning, now.parts, self._old_positions)
        )
        self._is_unchanged = not self._is_regrouped and _input_layout(then) == _input_layout(now)

    @cached_property
    def _with_old_lots(self) -> SearchSpace:
        """Today's space with the old lots. An equivalent weight that they lacked is today's."""
        today = {each.name: each for each in self.now.materials.values()}

        def as_known(then: Material) -> Material:
            weights = then.equivalent_weights or today[then.name].equivalent_weights
            return replace(then, equivalent_weights=weights)

        return with_lots(self.now, self.then, as_known)

    @cached_property
    def _shelf_names(self) -> dict[str, str]:
        """Today's names by SMILES, for molecules that were imported before they were listed."""
        materials = self.now.materials
        return {
            m.smiles: n
            for n, m in reversed(materials.items())
            if m.smiles and m.smiles not in materials
        }

    def _old_position(self, part: Part) -> int | None:
        """The position of the old part that one of today's continues; None for a new part."""
        for position, old in enumerate(self.then.parts):
            is_same_choice = old.is_choice and part.is_choice and old.name == part.name
            if is_same_choice or old.ingredients.keys() & part.ingredients.keys():
                return position
        return None

    def _keeps_its_meaning(self, part: Part, position: int | None) -> bool:
        """Whether the old part at `position` states a run just as today's part would."""
        if position is None:
            return part is not self.now.parts[0]
        old = self.then.parts[position]
        return (
            (old.measure == part.measure or (old.is_indexed and part.is_indexed))
            and (position == 0) == (part is self.now.parts[0])
            and all(self.then.part_of.get(name, old) is old for name in part.ingredients)
        )

    def portions(self, inputs: Mapping[str, Any]) -> list[Portion] | None:
        """An old run's portion of each of today's parts; None if they cannot express it."""
        old = [
            Portion({self._shelf_names.get(n, n): s for n, s in each.shares.items()}, each.amount)
            for each in self.then.portions(inputs)
        ]
        if not self._is_regrouped:
            found = [
                Portion({}, 0.0) if i is None else _in_measure(old[i], self.then.parts[i], part)
                for i, part in zip(self._old_positions, self.now.parts, strict=True)
            ]
        elif recipe := Recipe.exact(self.then, old):
            regrouped = Recipe(self._with_old_lots, recipe.grams)
            if not regrouped.part_g(self.now.parts[0]):
                return None
            found = regrouped.portions
        else:
            return None
        for part, portion in zip(self.now.parts, found, strict=True):
            is_foreign = not part.is_choice and portion.shares.keys() - part.ingredients.keys()
            is_mixed_choice = part.is_choice and len(portion.shares) > 1
            if is_foreign or is_mixed_choice or math.isnan(portion.amount):
                return None
        return found

    def inputs(self, inputs: Mapping[str, Any]) -> Inputs | None:
        """An old run's inputs in today's space; None if its parts cannot express the run.

        A material that was added since counts as absent, and a variable that was added since has
        its `earlier` value.
        """
        if self._is_unchanged and tuple(inputs) == self.now.inputs:
            return dict(inputs)
        if (portions := self.portions(inputs)) is None:
            return None
        for position, part in enumerate(self.now.parts):
            if (earlier := part.doses[0].earlier) is not None and part.amount_name not in inputs:
                shares = portions[position].shares or dict.fromkeys(part.ingredients, 1.0)
                portions[position] = Portion(shares, earlier)
        variables = self.now.variables.items()
        settings = {n: v.earlier if inputs.get(n) is None else inputs[n] for n, v in variables}
        # What a run has on record stands, however close it is to the amount now held.
        had = {name: part.span[0] for name, part in self.then.amounts.items()} | dict(inputs)
        recorded = {
            part.amount_name: part.inputs(portion)[part.amount_name]
            for part, portion in zip(self.now.parts, portions, strict=True)
            if had.get(part.amount_name, part.span[0]) != part.span[0]
        }
        return self.now.ordered(self.now.inputs_of(portions) | recorded | settings)


def _in_measure(portion: Portion, then: Part, now: Part) -> Portion:
    """A portion in today's measure, which needs no masses between an index and a ratio."""
    if then.measure == now.measure:
        return portion
    return Portion(portion.shares, now.measure.as_index(then.measure.as_index(portion.amount)))


def _input_layout(space: SearchSpace) -> tuple:
    """All that decides what a run's inputs mean."""
    parts = [
        (p.amount_name, p.is_varied or p.span, [(n, m.smiles) for n, m in p.materials.items()])
        for p in space.parts
    ]
    return space.inputs, parts


def _as_it_was(now: Material, then: Material) -> Material:
    """The old lot of a material. It has today's price until another lot takes its place."""
    # A weight that was not known then is as good as any that is known now.
    is_known = not any(map(math.isnan, then.equivalent_weights.values()))
    weights = then.equivalent_weights if is_known else now.equivalent_weights
    today = {(each.material.name, each.material.lot): each.material for each in now.contents}
    contents = tuple(
        replace(each, material=today.get((each.material.name, each.material.lot), each.material))
        for each in then.contents
    )
    price = now.price
    if then.lot != now.lot and then.price is not None:
        price = then.price
    elif contents and now.price == mean_price(now.contents):
        price = mean_price(contents) or price
    return replace(
        now,
        equivalent_weights=weights,
        lot=then.lot,
        contents=contents,
        price=price,
        density=then.density or now.density,
    )


def with_lots(
    now: SearchSpace, then: SearchSpace, as_known: Callable[[Material], Material] = copy.copy
) -> SearchSpace:
    """Today's space with the lots of an earlier one.

    `as_known` gives each of those lots with its later corrections.
    """
    parts = []
    for part in now.parts:
        ingredients = dict(part.ingredients)
        for name in part.ingredients.keys() & then.materials.keys():
            new, old = ingredients[name], then.part_of[name].ingredients[name]
            lot = _as_it_was(new.material, as_known(old.material))
            ingredients[name] = replace(new, material=lot, grams_per_share=old.grams_per_share)
        parts.append(replace(part, ingredients=ingredients))
    return replace(now, parts=tuple(parts))
