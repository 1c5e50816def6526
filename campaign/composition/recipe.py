"""One run in grams."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from campaign.composition.columns import quotient
from campaign.composition.composition import Composition
from campaign.domain import Bench, Group, Inputs, Measure, Part, Portion, SearchSpace


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None


class Recipe(Composition):
    """The composition of one run, with its `grams` by material."""

    def __init__(
        self,
        space: SearchSpace,
        grams: Mapping[str, float],
        given: Mapping[str, Any] | None = None,
        in_b: Mapping[str, float] | None = None,
    ) -> None:
        doses: list[dict[Any, float]] = [{} for _ in space.parts]
        for name, mass in grams.items():
            if mass and (part := space.part_of.get(name)):
                doses[space.position(part)][name] = mass
        super().__init__(space, doses, given, in_b)
        self.grams, self.total_g = grams, sum(grams.values())

    @classmethod
    def exact(
        cls,
        space: SearchSpace,
        portions: Sequence[Portion],
        measures: Sequence[Measure] | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> "Recipe | None":
        """The unrounded recipe for 100 g of the base, as `Composition.solved` finds it.

        None if there is nothing to weigh, an equivalent weight is unknown, or no masses fit.
        """
        if not portions or any(n not in space.materials for p in portions for n in p.shares):
            return None
        solved = Composition.solved(space, portions, measures)
        grams: dict[Any, float] = {n: g for each in solved.doses for n, g in each.items()}
        return cls(space, grams, given) if all(0 <= g < math.inf for g in grams.values()) else None

    @classmethod
    def of(cls, space: SearchSpace, inputs: Inputs) -> "Recipe | None":
        """The unrounded recipe of a run, for 100 g of the base. None where `exact` gives None."""
        return cls.exact(space, space.portions(inputs), given=inputs)

    def rounded(self, bench: Bench) -> "Recipe":
        """One batch as the balance weighs it. A blend lists all its materials, some with 0 g."""
        from campaign.composition.balance import rounded

        batch = rounded(self, bench)
        weighed = {name: grams[0] for each in batch.doses for name, grams in each.items()}
        grams = {
            name: bench.grams(bench.steps(weighed.get(name, 0.0)))
            for name, part in self.space.part_of.items()
            if name in weighed or part.is_blend
        }
        in_b = {name: bench.grams(bench.steps(each[0])) for name, each in batch.in_b.items()}
        return Recipe(self.space, grams, self.given, in_b)

    def _by_material(self, doses: Iterable[Mapping[str, float]]) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, grams in (dose for each in doses for dose in each.items()):
            name = self.space.materials[name].name if name in self.space.materials else name
            found[name] = float(f"{found.get(name, 0.0) + grams:.12g}")
        return found

    @property
    def weigh_g(self) -> dict[str, float]:
        """The grams of each material in all, whichever parts and sides it is in."""
        return self._by_material([self.grams])

    @property
    def sides(self) -> dict[str, dict[str, float]]:
        """The grams of each material on side A, and on side B."""
        totals = {side: self._by_material(self.side(side)) for side in "AB"}
        return {side: {n: g for n, g in each.items() if g} for side, each in totals.items()}

    @property
    def index(self) -> float | None:
        """The stoichiometric index; None unless the batch has both kinds of reactive group."""
        return _known(self.stoichiometric_index)

    @property
    def portions(self) -> list[Portion]:
        """The portion of every part, in the order of the space's parts."""
        return list(map(self.portion, self.space.parts))

    def inputs(self, bench: Bench) -> Inputs:
        """The shares, choices and amounts that these grams come to, without process settings.

        A fixed amount that is missed by at most one step of the balance counts as met.
        """
        portions = []
        for part, portion in zip(self.space.parts, self.portions, strict=True):
            if portion.amount and not part.is_varied:
                held = part.span[0]
                if self.part_g(part) * abs(1 - held / portion.amount) <= bench.balance_g:
                    portion = Portion(portion.shares, held)
            portions.append(portion)
        return self.space.inputs_of(portions)

    def equivalent_weights(self, part: Part) -> dict[Group, float]:
        """Grams of the whole part per mole of each reactive group that it has."""
        moles: dict[Group, float] = {}
        for name, grams in self.masses(part).items():
            for group, weight in self.space.reacting_groups[name].items():
                moles[group] = moles.get(group, 0.0) + grams / weight
        return {group: self.part_g(part) / amount for group, amount in moles.items()}

    def mixing_ratio(self, *, by_volume: bool = False) -> float | None:
        """Side B per hundred of side A; None with one side only, or if a density is missing."""
        return _known(quotient(100, self.ratio(by_volume=by_volume)))

    @property
    def lots(self) -> dict[str, str]:
        """The lot of each material that is in the batch and has one, by material."""
        used = (self.space.materials[name] for each in self.doses for name in map(str, each))
        return {each.name: each.lot for each in used if each.lot}

    def value(self, name: str) -> float | None:
        """One of the space's quantities; None if it has no such, or it cannot be computed."""
        quantity = self.space.quantities.get(name)
        return _known(self.quantity(name)) if quantity and not quantity.lacks else None

    @property
    def cost(self) -> float | None:
        """The price per kg of the whole mixture; None if a price is missing."""
        return self.value("cost")

    @property
    def agent_cost(self) -> float | None:
        """The price per kg of the space's curing agents alone; None if a price is missing."""
        agents = self.space.curing_agents
        grams = self.total({name: sum(s for s, _ in each) for name, each in agents.items()})
        spent = self.total({name: sum(s * p for s, p in each) for name, each in agents.items()})
        return _known(quotient(spent, grams))


def values_of(
    space: SearchSpace, inputs: Inputs, recipe: Recipe | None, names: Iterable[str]
) -> dict[str, float]:
    """Those of these quantities that a run has. Without a `recipe`, some follow from its inputs."""
    batch = recipe or Composition.solved(space, space.portions(inputs), given=inputs)
    found = ((name, batch.quantity(name)) for name in names)
    return {name: float(f"{value:.12g}") for name, value in found if math.isfinite(value)}
