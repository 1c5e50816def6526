"""`mixture` and `pairs`, written out as parts."""

import math
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from campaign.composition import Composition
from campaign.composition.columns import Column, quotient
from campaign.composition.quantities import built_in
from campaign.domain import (
    Content,
    Group,
    Ingredient,
    Material,
    Measure,
    Part,
    Quantity,
    SearchSpace,
    Variable,
)
from campaign.domain.material import mean_price
from campaign.domain.units import quantity
from campaign.spec.data_sheet import EquivalentWeight
from campaign.spec.materials import PricePerKg, Product
from campaign.spec.parts import BASE_DOSE, Bounds, check_shares
from campaign.spec.values import Name, Positive, without_percent
from campaign.yaml_file import Strict, invalid

CURING_AGENT = "Curing agent"
DOSE_ENDING = re.compile(r"(?i)[ _-](phr|wt_?(%|pct|percent))$")


class Component(Bounds):
    """A component of a mixture. A masterbatch needs `molar_mass` in g/mol, and `active_h`."""

    price: PricePerKg | None = None
    molar_mass: Positive | None = None
    active_h: Positive | None = None


class BaseResin(Strict):
    """The resin that every masterbatch is made with. `eew` is in g/mol."""

    name: Name = "resin"
    eew: EquivalentWeight
    price: PricePerKg | None = None


class Additive(Strict):
    """A material that is the same per cent by mass of every batch."""

    wt_percent: Annotated[float, Field(gt=0, lt=100), BeforeValidator(without_percent)]
    price: PricePerKg | None = None


class Molecule(Product):
    """One side of a pair: a structure, its equivalent weight, or both."""

    @model_validator(mode="before")
    @classmethod
    def _bare_smiles(cls, data: Any) -> Any:
        return {"smiles": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _identified(self) -> Self:
        if not (self.smiles or self.structure or self.equivalent_weight):
            raise invalid("Give smiles:, structure: (a .mol2, .mol or .sdf file), eew: or ahew:.")
        return self

    @property
    def equivalent_weight(self) -> float | None:
        """The EEW of a resin or the AHEW of a hardener, in g/mol; None if it is not stated."""
        return getattr(self, "eew", None) or getattr(self, "ahew", None)


class Resin(Molecule):
    """A resin of the pairs: a structure, its `eew` in g/mol, or both."""

    eew: EquivalentWeight | None = None


class Hardener(Molecule):
    """A hardener of the pairs: a structure, its `ahew` in g/mol, or both."""

    ahew: EquivalentWeight | None = None


def _masterbatch(name: str, agent: Component, resin: BaseResin, ratio: float) -> Ingredient:
    """A curing agent milled into its resin. A share of it is a share of the epoxy groups."""
    if agent.molar_mass is None or agent.active_h is None:
        raise invalid(f"{name} needs molar_mass and active_h.", "space", "components", name)
    agent_g = agent.molar_mass / agent.active_h / ratio
    grams = resin.eew + agent_g
    contents = (
        Content(Material(resin.name, price=resin.price), resin.eew / grams),
        Content(Material(CURING_AGENT, price=agent.price), agent_g / grams),
    )
    material = Material(name, price=mean_price(contents), contents=contents)
    return Ingredient(material, BASE_DOSE, agent.min, agent.max, grams)


def mixture_part(
    components: Mapping[str, Component],
    resin: BaseResin | None,
    ratio: float,
    max_components: int | None,
) -> Part:
    """A mixture as one part, the base. With a `resin`, its materials are masterbatches.

    `ratio` is their epoxy groups per active hydrogen. Raises the ValueError of `invalid`.
    """
    if len(components) < 2:
        raise invalid("A mixture needs at least two components.", "space", "components")
    ingredients = {
        name: _masterbatch(name, each, resin, ratio)
        if resin
        else Ingredient(Material(name, price=each.price), BASE_DOSE, each.min, each.max)
        for name, each in components.items()
    }
    part = Part("mixture", ingredients, Measure.PHR, "", max_components=max_components)
    check_shares(part, "space", "components")
    return part


def _choices(shelf: Mapping[str, Molecule], group: Group, dose: Variable) -> dict[str, Ingredient]:
    ingredients = {}
    for name, each in shelf.items():
        weights = {group: each.equivalent_weight or math.nan}
        material = Material(name, weights, each.smiles, each.price, available=each.available)
        ingredients[name] = Ingredient(material, dose, most=float(each.available))
    return ingredients


def pair_parts(
    resins: Mapping[str, Resin], hardeners: Mapping[str, Hardener], ratio: Variable, is_varied: bool
) -> list[Part]:
    """Pairs as two parts: a choice of resin, and a choice of hardener at this `ratio`.

    `is_varied` says whether the ratio is an input. Raises the ValueError of `invalid`.
    """
    if name := next((each for each in hardeners if each in resins), None):
        raise invalid(f"'{name}' is also a resin. Rename one.", "space", "hardeners", name)
    if ratio.is_label or ratio.span[0] <= 0:
        raise invalid("The ratio is a number above 0.", "space", "variables", "ratio")
    base = _choices(resins, Group.EPOXY, BASE_DOSE)
    indexed = _choices(hardeners, Group.ACTIVE_HYDROGEN, ratio)
    parts = [
        Part("resin", base, Measure.PHR, "", is_choice=True, role="resin"),
        Part(
            "hardener",
            indexed,
            Measure.RATIO,
            amount_name="ratio",
            is_varied=is_varied,
            is_choice=True,
            side="B",
            role="hardener",
        ),
    ]
    for part in parts:
        if not part.offered:
            raise invalid(
                f"Pairs need at least one available {part.name}.", "space", f"{part.name}s"
            )
    return parts


def additive_part(name: str, additive: Additive) -> Part:
    """An additive as a part of one material, at a fixed weight per cent."""
    dose = Variable(additive.wt_percent, additive.wt_percent)
    ingredients = {name: Ingredient(Material(name, price=additive.price), dose)}
    return Part(name, ingredients, Measure.WT_PERCENT, f"{name}_wt_percent")


def dose_measure(name: str, variable: Variable) -> Measure | None:
    """Phr or wt%, if a variable's name or unit shows that it is an amount to weigh; else None."""
    ending = DOSE_ENDING.search(name)
    stated = quantity(variable.unit or (ending[1] if ending else ""))
    if stated == "share" and ending:
        stated = quantity(ending[1])
    if variable.is_label or variable.observed or variable.span[0] < 0 or variable.span[1] == 0:
        return None
    if stated == "mass share" and variable.span[1] < 100:
        return Measure.WT_PERCENT
    return Measure.PHR if stated == "parts" else None


def dosed_part(name: str, variable: Variable, measure: Measure, taken: Container[str]) -> Part:
    """A variable that is an amount, as a part. It has no price: see `with_unpriced_parts`.

    Its material is named after the variable, without an ending such as '_phr' unless that name is
    `taken`.
    """
    stem = DOSE_ENDING.sub("", name)
    material = stem if stem and stem not in taken else name
    ingredients = {material: Ingredient(Material(material), variable)}
    optional = variable.span[0] == 0
    return Part(material, ingredients, measure, name, is_varied=True, optional=optional)


@dataclass(frozen=True)
class _CostAtMeanPrice:
    """The cost per kg, with the parts that have these amounts at the mean price of the base."""

    unpriced: tuple[str, ...]

    def __call__(self, batch: Composition) -> Column:
        prices = batch.space.prices
        priced = [part for part in batch.space.parts if part.amount_name not in self.unpriced]
        additives = [part for part in priced if part.measure == Measure.WT_PERCENT]
        others = [part for part in priced if part.measure != Measure.WT_PERCENT]
        mean = quotient(batch.total(prices, others), sum(map(batch.part_g, others)))
        spent = sum(p.span[0] / 100 * (prices.get(p.name, math.nan) - mean) for p in additives)
        return mean + spent


def with_unpriced_parts(space: SearchSpace, unpriced: list[Part]) -> dict[str, Quantity]:
    """The built-in quantities of a space in which these parts were variables, and have no price."""
    priced = built_in(replace(space, parts=tuple(p for p in space.parts if p not in unpriced)))
    cost = _CostAtMeanPrice(tuple(part.amount_name for part in unpriced))
    return built_in(space) | {"cost": replace(priced["cost"], of=cost)}
