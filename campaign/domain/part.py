"""A part of a formulation: which materials it may hold, and how much of it there may be."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from campaign.domain.material import Group, Material
from campaign.domain.variable import Variable

Inputs = dict[str, Any]
"""What sets one run apart: shares, choices, amounts and process settings, by name."""
Role = Literal["resin", "hardener"]
ABSENT = "none"
"""The choice of an optional part that is left out."""
OTHER = "(another)"
"""In results from elsewhere, a choice that this campaign lacks."""
BASE_PARTS = 100.0
"""The amount of the base, in phr."""


class Measure(StrEnum):
    """How a part's amount is stated."""

    PHR = "phr"
    WT_PERCENT = "wt_percent"
    INDEX = "index"

    @property
    def unit(self) -> str:
        """The unit that is printed after an amount; an index has none."""
        return {"phr": "phr", "wt_percent": "wt%", "index": ""}[self.value]


@dataclass(frozen=True)
class Ingredient:
    """A material in a part.

    `least` and `most` bound its share of the part, from 0 to 1. `dose` is the amount that the whole
    part may have when this material is in it, in the part's measure.
    """

    material: Material
    dose: Variable
    least: float = 0.0
    most: float = 1.0


@dataclass(frozen=True)
class Portion:
    """One part in one run: shares by material, which sum to 1, and the amount in its measure.

    A part that is left out has no shares and the amount 0.
    """

    shares: Mapping[str, float]
    amount: float


@dataclass(frozen=True)
class Part:
    """A blend of its ingredients, or with `is_choice` exactly one of them.

    The base is a part like any other, whose amount is always 100 phr.
    """

    name: str
    ingredients: Mapping[str, Ingredient]
    measure: Measure
    amount_name: str
    """What its amount is called among a run's inputs."""
    is_varied: bool = False
    """Whether that amount is an input. If not, it is the same in every run."""
    is_choice: bool = False
    optional: bool = False
    max_components: int | None = None
    side: Literal["A", "B"] = "A"
    role: Role | None = None
    """What its structures are read as, if they describe the network."""
    is_inverted: bool = False
    """Whether the index is stated as its inverse, the epoxy groups per active hydrogen."""
    is_costed: bool = True
    """False for an amount that the file declares as a variable, which has no price."""

    @cached_property
    def materials(self) -> dict[str, Material]:
        """Its materials by name, available or not."""
        return {name: each.material for name, each in self.ingredients.items()}

    @property
    def is_blend(self) -> bool:
        """Whether its materials' shares are inputs."""
        return not self.is_choice and len(self.ingredients) > 1

    @cached_property
    def offered(self) -> list[str]:
        """The names of the materials that a new run may use."""
        return [name for name, each in self.ingredients.items() if each.most > 0]

    @property
    def is_additive(self) -> bool:
        """Whether it is one material at one fixed amount, which exempts it from `min_dose_g`."""
        is_sole = len(self.ingredients) == 1 and not self.is_choice
        return is_sole and self.measure != Measure.INDEX and self.span[0] == self.span[1]

    @cached_property
    def doses(self) -> list[Variable]:
        """The distinct ranges that its amount may have. Only a choice can have several."""
        names = self.offered or list(self.ingredients)
        return list(dict.fromkeys(self.ingredients[name].dose for name in names))

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the most of its amount as the inputs state it, when it is not left out."""
        return min(dose.span[0] for dose in self.doses), max(dose.span[1] for dose in self.doses)

    @property
    def width(self) -> float:
        """The size of a large difference in its amount, in its measure. It is never 0.

        That is the length of its range, from 0 if it is optional, or 40 % of a fixed amount.
        """
        low, high = self.span
        if self.optional:
            low = 0
        if high > low:
            return high - low
        return 0.4 * high or 1.0

    @property
    def composition_inputs(self) -> list[str]:
        """The names of the inputs that say what it is made of.

        Those are its own name for a choice, its materials for a blend, and none for one material.
        """
        if self.is_choice:
            return [self.name]
        return list(self.ingredients) if self.is_blend else []

    @property
    def typical(self) -> Portion:
        """A portion in the middle of its bounds, or of its first choice, for rough estimates."""
        names = self.offered[:1] if self.is_choice else self.offered
        if not names:
            return Portion({}, 0.0)
        shares = {n: self.ingredients[n].least + self.ingredients[n].most for n in names}
        return Portion(_normalised(shares), self.convert_if_inverted(sum(self.doses[0].span) / 2))

    def structure(self, name: str) -> str | None:
        """The SMILES of a material, if it plays this part's role of resin or hardener; else None.

        An old result may name a molecule that is not on the shelf; its name is then its SMILES.
        """
        if not self.role or name in (ABSENT, OTHER):
            return None
        if (material := self.materials.get(name)) is None:
            return name
        is_resin = Group.EPOXY in material.equivalent_weights
        return material.smiles if is_resin == (self.role == "resin") else None

    def convert_if_inverted(self, amount: float) -> float:
        """Convert between a portion's amount and the number in a run's inputs, either way.

        They differ only for an inverted index, where one is the reciprocal of the other.
        """
        return 1 / amount if self.is_inverted and amount else amount

    def portion(self, inputs: Mapping[str, Any]) -> Portion:
        """This part's shares and amount in a run. If the inputs lack its amount, it is fixed."""
        amount = self.convert_if_inverted(inputs.get(self.amount_name, self.span[0]))
        if not amount:
            return Portion({}, 0.0)
        if self.is_choice:
            return Portion({inputs[self.name]: 1.0}, amount)
        if self.is_blend:
            return Portion({n: inputs[n] for n in self.ingredients if inputs.get(n)}, amount)
        return Portion(dict.fromkeys(self.ingredients, 1.0), amount)

    def inputs(self, portion: Portion) -> Inputs:
        """A portion as a run's inputs: the reverse of `portion`. A fixed amount is included."""
        shares = portion.shares if portion.amount else {}
        found: Inputs = {
            self.amount_name: float(f"{self.convert_if_inverted(portion.amount):.12g}")
        }
        if self.is_choice:
            found[self.name] = next(iter(shares), ABSENT)
        elif self.is_blend:
            found |= {name: round(shares.get(name, 0.0), 12) for name in self.ingredients}
        return found

    def mass_fractions(self, shares: Mapping[str, float]) -> dict[str, float]:
        """Shares as fractions of the part's mass. The two differ only for masterbatches."""
        return _normalised({n: s * self._grams_per_share(n) for n, s in shares.items()})

    def shares(self, masses: Mapping[str, float]) -> dict[str, float]:
        """Masses of its materials, in any one unit, as shares. Those of 0 are left out."""
        return _normalised({n: m / self._grams_per_share(n) for n, m in masses.items() if m})

    def _grams_per_share(self, name: str) -> float:
        return self.materials[name].grams_per_share if name in self.materials else 1.0


def _normalised(amounts: dict[str, float]) -> dict[str, float]:
    total = sum(amounts.values())
    return {name: amount / total for name, amount in amounts.items()}
