"""Resins and hardeners in stated amounts: what a Tg is measured on, or asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from campaign.plugin.protocols import Reactant, Role

ROLES: tuple[Role, Role] = ("resin", "hardener")
# An index this near 1 is stoichiometric, within weighing and the tolerance of a data sheet.
INDEX_TOLERANCE = 0.05


@dataclass(frozen=True)
class Compound:
    """A molecule as the user knows it."""

    label: str
    """Its name, or else its structure as the user wrote it."""
    identity: str
    is_named: bool
    equivalent_weight: float | None = None
    """The lot's, in g/eq, where one is stated."""


@dataclass(frozen=True)
class Component:
    """One reactant of a mixture. What it is called plays no part in comparing two."""

    reactant: Reactant
    equivalents: float
    """Per epoxy group of the whole mixture."""
    compound: Compound = field(compare=False)


@dataclass(frozen=True)
class Mixture:
    """Its resins and then its hardeners, in the order given."""

    components: tuple[Component, ...]

    @classmethod
    def of(cls, amounts: Iterable[tuple[Compound, Role, float]]) -> Self:
        """From equivalents on any scale."""
        present = [amount for amount in amounts if amount[2] > 0]
        epoxy = sum(equivalents for _, role, equivalents in present if role == "resin")
        return cls(
            tuple(
                Component(Reactant(each.identity, role, each.equivalent_weight), part / epoxy, each)
                for each, role, part in present
            )
        )

    @classmethod
    def pair(cls, resin: Compound, hardener: Compound, index: float = 1.0) -> Self:
        """One resin with one hardener."""
        return cls.of([(resin, "resin", 1.0), (hardener, "hardener", index)])

    def side(self, role: Role) -> list[Component]:
        """Its resins, or its hardeners."""
        return [each for each in self.components if each.reactant.role == role]

    @property
    def index(self) -> float:
        """Equivalents of hardener per epoxy group; only nominal for a catalyst."""
        return sum(each.equivalents for each in self.side("hardener"))

    @property
    def molecules(self) -> tuple[str, ...]:
        """Its distinct identities, resins first: for a pair, (resin, hardener)."""
        sides = ({each.reactant.smiles for each in self.side(role)} for role in ROLES)
        return tuple(identity for side in sides for identity in sorted(side))

    @property
    def is_pair(self) -> bool:
        """Whether it is one resin with one hardener, at stoichiometry."""
        return len(self.components) == 2 and abs(self.index - 1) <= INDEX_TOLERANCE + 1e-9

    @property
    def key(self) -> str:
        """The same for repeats, whatever their lots and the order of their components."""
        is_pair = self.is_pair
        return " ".join(
            f"{each.reactant.smiles} {1 if is_pair else each.equivalents:.2f}"
            for role in ROLES
            for each in sorted(self.side(role), key=lambda c: (c.reactant.smiles, c.equivalents))
        )
