"""Materials: their reactive groups, equivalent weights, prices and lots."""

from collections.abc import Mapping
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
class Masterbatch:
    """A curing agent milled into its resin beforehand. Grams are per mole of epoxy groups."""

    resin: str
    resin_g: float
    agent_g: float
    agent_price: float | None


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
    masterbatch: Masterbatch | None = None

    @property
    def grams_per_share(self) -> float:
        """The mass that one share of it stands for in a blend.

        That is 1, since shares are by mass. Masterbatches share out the epoxy groups instead, so
        for one of those it is its grams per mole of epoxy groups.
        """
        return self.masterbatch.resin_g + self.masterbatch.agent_g if self.masterbatch else 1.0
