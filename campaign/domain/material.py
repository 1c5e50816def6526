"""Materials: their reactive groups, equivalent weights, prices and lots."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

KOH_MG_PER_MOLE = 56_106
"""Divided by an OH number in mg KOH/g, it gives the equivalent weight in g/mol."""
NCO_G_PER_100_MOLES = 4_202
"""Divided by an NCO content in wt%, it gives the equivalent weight in g/mol."""


class Group(StrEnum):
    """A reactive group, by the name of its equivalent weight on a data sheet."""

    EPOXY = "EEW"
    ACTIVE_HYDROGEN = "AHEW"
    ANHYDRIDE = "anhydride EW"
    HYDROXYL = "OH EW"
    ISOCYANATE = "NCO EW"


@dataclass(frozen=True)
class Content:
    """One of the things that a premixed material is made of, and its share by mass."""

    material: "Material"
    share: float


def mean_price(contents: Iterable[Content]) -> float | None:
    """The price per kg of what is made of these; None unless they are all of it, and priced."""
    priced = [(c.share, c.material.price) for c in contents if c.material.price is not None]
    is_whole = sum(share for share, _ in priced) > 1 - 1e-9
    return sum(share * price for share, price in priced) if is_whole else None


@dataclass(frozen=True)
class Material:
    """One product in one lot. With no equivalent weight it is inert."""

    name: str
    equivalent_weights: Mapping[Group, float] = field(default_factory=dict)
    """Grams per mole of each group that it has; NaN where it is not known how many."""
    smiles: str | None = None
    price: float | None = None
    """Per kg."""
    density: float | None = None
    """In g/cm³."""
    lot: str | None = None
    available: bool = True
    contents: tuple[Content, ...] = ()
