"""Resins and hardeners in stated amounts: what a Tg is measured on, or asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from campaign.plugin.protocols import Reactant, Role

ROLES: tuple[Role, Role] = ("resin", "hardener")
# An index this near 1 is stoichiometric, within weighing and the tolerance of a data sheet.
INDEX_TOLERANCE = 0.05
LABEL_IN_MESSAGE = 80  # characters; a label may be a long SMILES


@dataclass(frozen=True)
class Compound:
    """A molecule as the user knows it."""

    label: str
    """Its name, or else its structure as the user wrote it."""
    identity: str
    """Its canonical SMILES."""
    is_named: bool
    equivalent_weight: float | None = None
    """The lot's, in g/eq, where one is stated."""


@dataclass(frozen=True)
class Component:
    """One reactant of a mixture, with its amount. Equality ignores what the user calls it."""

    reactant: Reactant
    equivalents: float
    """Per epoxy group of the whole mixture."""
    compound: Compound = field(compare=False)


@dataclass(frozen=True)
class Mixture:
    """Resins and hardeners with their amounts. The resins come first, in the order given."""

    components: tuple[Component, ...]

    @classmethod
    def of(cls, amounts: Iterable[tuple[Compound, Role, float]]) -> Self:
        """Build a mixture from (compound, role, equivalents), with equivalents on any scale.

        An amount of 0 is dropped. There must be some resin.
        """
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
        """Build one resin with `index` equivalents of one hardener per epoxy group."""
        return cls.of([(resin, "resin", 1.0), (hardener, "hardener", index)])

    def side(self, role: Role) -> list[Component]:
        """Return its resins, or its hardeners."""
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
        """A text that repeats of this mixture share, whatever their lots and order of components.

        Amounts count to 0.01 equivalents, and a pair within the tolerance counts as at index 1.
        """
        is_pair = self.is_pair
        return " ".join(
            f"{each.reactant.smiles} {1 if is_pair else each.equivalents:.2f}"
            for role in ROLES
            for each in sorted(self.side(role), key=lambda c: (c.reactant.smiles, c.equivalents))
        )
