"""The masses that phr, weight per cents and an index together ask for."""

from collections.abc import Sequence
from typing import NamedTuple

from campaign.composition.columns import Column, quotient
from campaign.domain import Measure

NO_SOLUTION = -1.0


class Stated(NamedTuple):
    """A part's amount in a measure, and its mol/g of the two kinds of reactive group."""

    measure: Measure
    amount: Column
    counted: Column = 0.0
    against: Column = 0.0


def _with_per_cents(parts: Sequence[Stated], fixed: Sequence[Column]) -> list[Column]:
    """The `fixed` masses, and those of the parts that are a per cent of the batch they make."""
    per_cent = sum(part.amount for part in parts if part.measure == Measure.WT_PERCENT)
    batch = quotient(sum(fixed), 100 - per_cent, NO_SOLUTION)
    return [
        part.amount * batch if part.measure == Measure.WT_PERCENT else mass
        for part, mass in zip(parts, fixed, strict=True)
    ]


def part_masses(parts: Sequence[Stated]) -> list[Column]:
    """Each part's mass per hundred of the base. Some are negative where no masses fit.

    Per cents depend on the batch, which depends on the indexed part, which depends on the reactive
    groups of all the others. All of that is linear: the batch is one without the indexed part, plus
    so many grams of that part with the per cents that they bring along.
    """
    others = _with_per_cents(parts, [p.amount if p.measure == Measure.PHR else 0.0 for p in parts])
    indexed = next((part for part in parts if part.measure.is_stoichiometric), None)
    if indexed is None:
        return others
    per_gram = _with_per_cents(parts, [float(part is indexed) for part in parts])
    index = indexed.measure.as_index(indexed.amount)
    surplus = [part.counted - index * part.against for part in parts]
    lacking = -sum(mass * each for mass, each in zip(others, surplus, strict=True))
    supplied = sum(mass * each for mass, each in zip(per_gram, surplus, strict=True))
    grams = quotient(lacking, supplied, NO_SOLUTION)
    return [mass + grams * more for mass, more in zip(others, per_gram, strict=True)]
