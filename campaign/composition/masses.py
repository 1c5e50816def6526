"""The masses that phr, per cents by weight or volume, and an index together ask for."""

from collections.abc import Sequence
from typing import NamedTuple

from campaign.composition.columns import Column, quotient
from campaign.domain import Measure

NO_SOLUTION = -1.0


class Stated(NamedTuple):
    """A part's amount in a measure, its ml/g, and its mol/g of the two kinds of reactive group."""

    measure: Measure
    amount: Column
    ml_per_gram: Column = 0.0
    counted: Column = 0.0
    against: Column = 0.0


def _with_per_cents(parts: Sequence[Stated], fixed: Sequence[Column]) -> list[Column]:
    """The `fixed` masses, and those of the parts that are a per cent of the batch they make."""
    by_mass = [p for p in parts if p.measure == Measure.WT_PERCENT]
    by_volume = [p for p in parts if p.measure == Measure.VOL_PERCENT]
    other_mass, grams = 100 - sum(p.amount for p in by_mass), sum(fixed)
    # A hundredth of the batch's mass and of its volume, from a balance of each.
    mass, volume = quotient(grams, other_mass, NO_SOLUTION), 0.0
    if by_volume:
        ml = sum(each * part.ml_per_gram for part, each in zip(parts, fixed, strict=True))
        ml_by_mass = sum(p.amount * p.ml_per_gram for p in by_mass)
        grams_by_volume = sum(quotient(p.amount, p.ml_per_gram, 0.0) for p in by_volume)
        other_volume = 100 - sum(p.amount for p in by_volume)
        determinant = other_mass * other_volume - ml_by_mass * grams_by_volume
        mass = quotient(grams * other_volume + ml * grams_by_volume, determinant, NO_SOLUTION)
        volume = quotient(ml * other_mass + grams * ml_by_mass, determinant, NO_SOLUTION)
    masses = list(fixed)
    for position, part in enumerate(parts):
        if part.measure == Measure.WT_PERCENT:
            masses[position] = part.amount * mass
        elif part.measure == Measure.VOL_PERCENT:
            masses[position] = quotient(part.amount * volume, part.ml_per_gram, 0.0)
    return masses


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
