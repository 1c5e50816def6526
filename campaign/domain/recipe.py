"""A run in grams, and all that follows from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from campaign.domain.bench import Bench
from campaign.domain.material import Group
from campaign.domain.part import BASE_PARTS, Inputs, Measure, Part, Portion
from campaign.domain.search_space import SearchSpace
from campaign.domain.stoichiometry import part_masses

TIE_DECIMALS = 6
"""Remainders that agree to this many decimals tie, and the earlier material gets the step."""


@dataclass(frozen=True)
class Recipe:
    """Grams by material, read with the lots and prices of `space`."""

    space: SearchSpace
    grams: Mapping[str, float]

    @classmethod
    def exact(
        cls,
        space: SearchSpace,
        portions: Sequence[Portion],
        measures: Sequence[Measure] | None = None,
    ) -> "Recipe | None":
        """The unrounded recipe for 100 g of the base, from one portion for each part.

        `measures` says what each portion's amount is in; by default, its part's own measure. None
        if there is nothing to weigh, an equivalent weight is unknown, or no masses fit.
        """
        fractions = [p.mass_fractions(o.shares) for p, o in zip(space.parts, portions, strict=True)]
        if not fractions or any(n not in space.materials for each in fractions for n in each):
            return None
        measures = measures or [part.measure for part in space.parts]
        moles = [
            _moles(space, each) if Measure.INDEX in measures else (0.0, 0.0) for each in fractions
        ]
        try:
            masses = part_masses(measures, [portion.amount for portion in portions], moles)
        except ZeroDivisionError:
            return None
        if not all(0 <= mass < math.inf for mass in masses):
            return None
        parts = zip(masses, fractions, strict=True)
        return cls(space, {n: mass * f for mass, each in parts for n, f in each.items()})

    @classmethod
    def of(cls, space: SearchSpace, inputs: Inputs) -> "Recipe | None":
        """The unrounded recipe of a run, for 100 g of the base. None where `exact` gives None."""
        return cls.exact(space, space.portions(inputs))

    def rounded(self, bench: Bench) -> "Recipe":
        """One batch in whole steps of the balance, rounded by largest remainder to its exact mass.

        A weight per cent is rounded first, which keeps a fixed one the same on every sheet. A blend
        lists all its materials, with 0 g for those that are left out.
        """
        steps: dict[str, int] = {}
        others: dict[str, float] = {}
        for part in self.space.parts:
            listed = dict.fromkeys(part.ingredients if part.is_blend else (), 0.0)
            masses = listed | self.masses(part)
            if part.measure == Measure.WT_PERCENT:
                exact = bench.batch_steps * self.part_g(part) / self.total_g
                steps |= _apportioned(masses, round(round(exact, TIE_DECIMALS)))
            else:
                others |= masses
        steps |= _apportioned(others, bench.batch_steps - sum(steps.values()))
        in_order = (name for name in self.space.materials if name in steps)
        return Recipe(self.space, {name: bench.grams(steps[name]) for name in in_order})

    @cached_property
    def total_g(self) -> float:
        """The mass of the whole batch."""
        return sum(self.grams.values())

    def masses(self, part: Part) -> dict[str, float]:
        """Grams of each of the part's materials, without those at 0 g."""
        return {name: g for name, g in self.grams.items() if g and name in part.ingredients}

    def part_g(self, part: Part) -> float:
        """The mass of one part, with all its materials together."""
        return sum(self.masses(part).values())

    def phr(self, grams: float) -> float:
        """Grams as parts per hundred of the base."""
        return BASE_PARTS * grams / self.part_g(self.space.parts[0])

    @cached_property
    def index(self) -> float | None:
        """The stoichiometric index over all its materials, as `Reaction` defines it.

        None unless the batch has both kinds of reactive group.
        """
        counted, against = _moles(self.space, {n: g for n, g in self.grams.items() if g})
        return counted / against if counted > 0 and against > 0 else None

    def portion(self, part: Part) -> Portion:
        """A part's shares and amount at these grams. An index that cannot be computed is NaN."""
        grams = self.part_g(part)
        if part.measure == Measure.INDEX:
            amount = self.index or math.nan
        else:
            amount = self.phr(grams) if part.measure == Measure.PHR else 100 * grams / self.total_g
        return Portion(part.shares(self.masses(part)), amount)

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
                held = part.convert_if_inverted(part.span[0])
                if self.part_g(part) * abs(1 - held / portion.amount) <= bench.balance_g:
                    portion = Portion(portion.shares, held)
            portions.append(portion)
        return self.space.inputs_of(portions)

    def equivalent_weights(self, part: Part) -> dict[Group, float]:
        """Grams of the whole part per mole of each reactive group that it has."""
        moles: dict[Group, float] = {}
        reaction = self.space.reaction
        for name, grams in self.masses(part).items():
            groups = reaction.groups(part.materials[name], part) if reaction else {}
            for group, weight in groups.items():
                moles[group] = moles.get(group, 0.0) + grams / weight
        return {group: self.part_g(part) / amount for group, amount in moles.items()}

    def mixing_ratio(self, *, by_volume: bool = False) -> float | None:
        """Side B per hundred of side A; None with one side only, or if a density is missing."""
        sides = {"A": 0.0, "B": 0.0}
        for part in self.space.parts:
            for name, grams in self.masses(part).items():
                if not (density := part.materials[name].density if by_volume else 1.0):
                    return None
                sides[part.side] += grams / density
        return 100 * sides["B"] / sides["A"] if all(sides.values()) else None

    @property
    def lots(self) -> dict[str, str]:
        """The lot of each material that is in the batch and has one, by material."""
        used = (self.space.materials.get(name) for name, grams in self.grams.items() if grams)
        return {each.name: each.lot for each in used if each and each.lot}

    @property
    def cost(self) -> float | None:
        """The price per kg of the whole mixture; None if a price is missing.

        A part that is not costed counts at the mean price of the base and the parts dosed by it.
        """
        if not self.space.has_cost:
            return None
        by_batch: list[tuple[float, float | None]] = []
        by_base: list[tuple[float, float | None]] = []
        for part in (each for each in self.space.parts if each.is_costed):
            priced = ((grams, part.materials[n].price) for n, grams in self.masses(part).items())
            if part.measure == Measure.WT_PERCENT:
                by_batch.extend(priced)
            else:
                by_base.extend(priced)
        rest_g = self.total_g - sum(grams for grams, _ in by_batch)
        return _mean_price([*by_batch, (rest_g, _mean_price(by_base))])

    @property
    def agent_cost(self) -> float | None:
        """The price per kg of the curing agent alone; None if a price is missing.

        The agent is the indexed part, or else the base without any premixed resin.
        """
        part = self.space.indexed or self.space.parts[0]
        priced = []
        for name, grams in self.masses(part).items():
            material = part.materials[name]
            if premixed := material.masterbatch:
                agent_g = grams * premixed.agent_g / material.grams_per_share
                priced.append((agent_g, premixed.agent_price))
            else:
                priced.append((grams, material.price))
        return _mean_price(priced)


def _moles(space: SearchSpace, grams: Mapping[str, float]) -> tuple[float, float]:
    """The moles in these grams of the groups that the index counts, and of their opposites."""
    counted = against = 0.0
    for name, mass in grams.items():
        per_gram = space.moles_per_gram.get(name, (0.0, 0.0))
        counted, against = counted + mass * per_gram[0], against + mass * per_gram[1]
    return counted, against


def _mean_price(priced: list[tuple[float, float | None]]) -> float | None:
    if not priced or any(price is None for _, price in priced):
        return None
    return sum(g * (price or 0.0) for g, price in priced) / sum(g for g, _ in priced)


def _apportioned(masses: dict[str, float], steps: int) -> dict[str, int]:
    """Share out whole steps in proportion to the masses, by largest remainder."""
    total = sum(masses.values()) or 1.0
    exact = {name: round(steps * mass / total, TIE_DECIMALS) for name, mass in masses.items()}
    whole = {name: int(amount) for name, amount in exact.items()}
    by_remainder = sorted(exact, key=lambda name: round(whole[name] - exact[name], TIE_DECIMALS))
    for name in by_remainder[: steps - sum(whole.values())]:
        whole[name] += 1
    return whole
