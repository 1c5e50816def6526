"""Equivalents, and the masses that phr, weight per cents and an index together ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from campaign.domain.material import Group, Material
from campaign.domain.part import Measure, Part


@dataclass(frozen=True)
class Reaction:
    """Two opposite sets of groups. The index is the moles of `counted` per mole of `against`."""

    counted: tuple[Group, ...]
    against: tuple[Group, ...]
    index_means: str

    def groups(self, material: Material, part: Part) -> dict[Group, float]:
        """The material's equivalent weights in g/mol, for the groups that react in this part."""
        weights = {
            group: weight
            for group, weight in material.equivalent_weights.items()
            if group in self.counted or group in self.against
        }
        # An alcohol does not cure an epoxy. The OH number of a hardener is a phenol's, which does.
        if self is EPOXY_CURE and (part.measure != Measure.INDEX or len(weights) > 1):
            weights.pop(Group.HYDROXYL, None)
        return weights

    def moles_per_gram(self, material: Material, part: Part) -> tuple[float, float]:
        """The material's mol/g of the `counted` groups, and of the `against` groups."""
        weights = self.groups(material, part)
        return (
            sum(1 / weights[group] for group in self.counted if group in weights),
            sum(1 / weights[group] for group in self.against if group in weights),
        )


EPOXY_CURE = Reaction(
    (Group.ACTIVE_HYDROGEN, Group.ANHYDRIDE, Group.HYDROXYL),
    (Group.EPOXY,),
    "active hydrogens or anhydride rings per epoxy group",
)
URETHANE_CURE = Reaction(
    (Group.ISOCYANATE,), (Group.HYDROXYL, Group.ACTIVE_HYDROGEN), "NCO per active hydrogen"
)


def part_masses(
    measures: Sequence[Measure], amounts: Sequence[Any], moles_per_gram: Sequence[tuple[Any, Any]]
) -> list[Any]:
    """Each part's mass per hundred of the base.

    The arguments have one entry a part, the base first. `moles_per_gram` is as from
    `Reaction.moles_per_gram`. Amounts and moles are numbers, or arrays of one shape, as the masses
    then are. With numbers, ZeroDivisionError means that no masses fit.

    Weight per cents depend on the total, which depends on the indexed part, which depends on the
    reactive groups of all the others. The two balances are linear, and are solved together.
    """
    index = sum(a for measure, a in zip(measures, amounts, strict=True) if measure == Measure.INDEX)
    mass: dict[Measure, Any] = dict.fromkeys(Measure, 0.0)
    # Moles of the counted groups beyond what the index asks for. The batch's total must be 0.
    surplus: dict[Measure, Any] = dict.fromkeys(Measure, 0.0)
    for measure, amount, (counted, against) in zip(measures, amounts, moles_per_gram, strict=True):
        size = 1.0 if measure == Measure.INDEX else amount
        mass[measure] += size
        surplus[measure] += size * (counted - index * against)
    other_percent = 100 - mass[Measure.WT_PERCENT]
    # The parts in wt% grow with the batch, so each gram of the others brings this much surplus.
    surplus_per_gram = surplus[Measure.WT_PERCENT] / other_percent
    indexed_mass = 0.0
    if Measure.INDEX in measures:
        lacking = -surplus[Measure.PHR] - surplus_per_gram * mass[Measure.PHR]
        indexed_mass = lacking / (surplus[Measure.INDEX] + surplus_per_gram)
    mass_per_percent = (mass[Measure.PHR] + indexed_mass) / other_percent
    return [
        {Measure.PHR: amount, Measure.WT_PERCENT: amount * mass_per_percent}.get(
            measure, indexed_mass
        )
        for measure, amount in zip(measures, amounts, strict=True)
    ]
