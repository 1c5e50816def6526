"""A part of a formulation: which materials it may hold, and how much of it there may be."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from campaign.domain.material import Group, Material
from campaign.domain.variable import Variable

InputValue = float | str | None
"""A number or a label. None is an observed variable that was not noted."""
Inputs = dict[str, InputValue]
"""What sets one run apart: shares, choices, amounts and process settings, by name."""
Role = Literal["resin", "hardener"]
ABSENT = "none"
"""The choice of an optional part that is left out."""
OTHER = "(another)"
"""In results from elsewhere, a choice that this campaign lacks."""
BASE_PARTS = 100.0
"""The amount of the base, in phr."""


def numeric(value: InputValue) -> float:
    """The value of a share, an amount or a variable of numbers. Raises TypeError for any other."""
    if value is None or isinstance(value, str):
        raise TypeError(f"{value!r} is no number")
    return value


class Measure(StrEnum):
    """How a part's amount is stated."""

    PHR = "phr"
    WT_PERCENT = "wt_percent"
    VOL_PERCENT = "vol_percent"
    INDEX = "index"
    RATIO = "ratio"
    """The inverse of the index: for an epoxy, its epoxy groups per active hydrogen."""

    @property
    def unit(self) -> str:
        """The unit that is printed after an amount; an index has none."""
        return {"phr": "phr", "wt_percent": "wt%", "vol_percent": "vol%"}.get(self.value, "")

    @property
    def is_stoichiometric(self) -> bool:
        """Whether it states the amount by the reactive groups of the whole batch."""
        return self in (Measure.INDEX, Measure.RATIO)

    def as_index(self, amount: Any) -> Any:
        """An amount in this stoichiometric measure as an index, or an index as that amount."""
        return 1 / amount if self == Measure.RATIO else amount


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
    grams_per_share: float = 1.0
    """The mass that a share of it stands for. It is 1 where shares are by mass."""


@dataclass(frozen=True)
class Portion:
    """One part in one run: shares by material, which sum to 1, and the amount in its measure.

    A part that is left out has no shares and the amount 0. For many runs at once, the names and
    the numbers are columns.
    """

    shares: Mapping[Any, Any]
    amount: Any


@dataclass(frozen=True)
class Part:
    """A blend of its ingredients, or with `is_choice` exactly one of them.

    The base is a part like any other, whose amount is always 100 phr.
    """

    name: str
    ingredients: Mapping[str, Ingredient]
    """By their materials' names. One that an earlier part holds too goes by PART.MATERIAL."""
    measure: Measure
    amount_name: str
    """What its amount is called among a run's inputs."""
    is_varied: bool = False
    """Whether that amount is an input. If not, it is the same in every run."""
    is_choice: bool = False
    optional: bool = False
    max_components: int | None = None
    side: Literal["A", "B", "both"] = "A"
    role: Role | None = None
    """What its structures are read as, if they describe the network."""

    @cached_property
    def materials(self) -> dict[str, Material]:
        """Its materials by name, available or not."""
        return {name: each.material for name, each in self.ingredients.items()}

    @property
    def is_blend(self) -> bool:
        """Whether its materials' shares are inputs."""
        return not self.is_choice and len(self.ingredients) > 1

    @property
    def is_indexed(self) -> bool:
        """Whether its amount follows from the stoichiometry."""
        return self.measure.is_stoichiometric

    @cached_property
    def grams_per_share(self) -> dict[str, float]:
        """The mass that a share of each material stands for; empty if shares are by mass."""
        weights = {name: each.grams_per_share for name, each in self.ingredients.items()}
        return {} if set(weights.values()) == {1.0} else weights

    @cached_property
    def share_spread(self) -> float:
        """How many times as far as its mass fraction a gram can move a material's share."""
        weights = self.grams_per_share.values() or [1.0]
        return max(weights) / min(weights)

    @cached_property
    def share_ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the most of each share, given the others' bounds and their sum of 1."""
        bounds = self.ingredients.items()
        spare = 1 - sum(each.least for _, each in bounds)
        surplus = sum(each.most for _, each in bounds) - 1
        return {
            name: (max(b.least, b.most - surplus), min(b.most, b.least + spare))
            for name, b in bounds
        }

    @cached_property
    def offered(self) -> list[str]:
        """The names of the materials that a new run may use."""
        return [name for name, each in self.ingredients.items() if each.most > 0]

    @property
    def is_additive(self) -> bool:
        """Whether it is one material at one fixed amount, which exempts it from `min_dose_g`."""
        is_sole = len(self.ingredients) == 1 and not self.is_choice
        return is_sole and not self.is_indexed and self.span[0] == self.span[1]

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
        total = sum(shares.values())
        return Portion({n: s / total for n, s in shares.items()}, sum(self.doses[0].span) / 2)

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

    def portion(self, inputs: Mapping[str, Any]) -> Portion:
        """This part's shares and amount in a run. If the inputs lack its amount, it is fixed."""
        amount = inputs.get(self.amount_name, self.span[0])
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
        found: Inputs = {self.amount_name: float(f"{portion.amount:.12g}")}
        if self.is_choice:
            found[self.name] = next(iter(shares), ABSENT)
        elif self.is_blend:
            found |= {name: round(shares.get(name, 0.0), 12) for name in self.ingredients}
        return found
