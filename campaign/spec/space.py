"""What may be mixed, and on which bench."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from campaign import limits
from campaign.errors import choices_hint
from campaign.spec.values import (
    AnyCase,
    Listed,
    Name,
    Number,
    Positive,
    Price,
    Share,
    without_percent,
)
from campaign.tables.numbers import looks_numeric
from campaign.yaml_file import Strict, invalid


class Component(Strict):
    min: Share = 0.0
    max: Share = 1.0
    price: Price | None = None
    molar_mass: Positive | None = None
    active_h: Positive | None = None

    @model_validator(mode="after")
    def _bounds(self) -> Self:
        if not (0 <= self.min <= 1 and 0 <= self.max <= 1):
            raise invalid("A share lies between 0 and 1. Write a quarter as 0.25 or 25%.")
        if self.min > self.max:
            raise invalid("min is above max. Swap them.")
        return self


class BaseResin(Strict):
    name: Name = "resin"
    eew: Positive
    price: Price | None = None


class Additive(Strict):
    wt_percent: Annotated[float, Field(gt=0, lt=100), BeforeValidator(without_percent)]
    price: Price | None = None


class Chemical(Strict):
    smiles: str | None = None
    structure: str | None = None
    price: Price | None = None
    available: bool = True

    @model_validator(mode="after")
    def _one_structure(self) -> Self:
        if (self.smiles is None) == (self.structure is None):
            raise invalid("Give either smiles: or structure: (a .mol2, .mol or .sdf file).")
        return self


class Resin(Chemical):
    eew: Positive | None = None


class Hardener(Chemical):
    ahew: Positive | None = None


class Variable(Strict):
    """A process setting: a range, perhaps in steps, or a list of numbers or labels."""

    min: Number | None = None
    max: Number | None = None
    step: Positive | None = None
    values: Annotated[list[Any], Field(min_length=1, max_length=limits.LEVELS)] | None = None
    unit: str = ""
    earlier: Any = None

    @model_validator(mode="before")
    @classmethod
    def _typed(cls, data: Any) -> Any:
        data = {"values": data} if isinstance(data, list) else data
        if not isinstance(data, dict):
            return data
        data = {key.lower(): value for key, value in data.items()}
        values = data["values"] if isinstance(data.get("values"), list) else []
        given = [value for value in [*values, data.get("earlier")] if value is not None]
        if not all(isinstance(value, str | int | float) for value in given):
            raise invalid("Values are plain numbers or labels. Put odd labels in quotes.")
        if not all(map(looks_numeric, values)):
            return data
        try:
            numbers = {"values": [float(value) for value in values]} if values else {}
            earlier = {"earlier": float(data["earlier"])} if len(given) > len(values) else {}
        except ValueError:
            raise invalid("Write these values as plain numbers, like 1.5.") from None
        if not all(abs(float(value)) <= limits.MAGNITUDE for value in given):
            raise invalid("A value is too large. Use a larger unit.")
        return data | numbers | earlier

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.values is not None:
            if (self.min, self.max, self.step) != (None, None, None):
                raise invalid("Give either values: or min: and max:, not both.")
            if len({str(value).casefold() for value in self.values}) < len(self.values):
                raise invalid("A value is listed twice. Keep one.")
        elif self.min is None or self.max is None:
            raise invalid("A variable needs min: and max:, or a list of values.")
        elif self.min > self.max:
            raise invalid("min is above max. Swap them.")
        return self

    @property
    def is_label(self) -> bool:
        return self.values is not None and isinstance(self.values[0], str)

    @property
    def span(self) -> tuple[float, float]:
        numbers = self.values or [self.min or 0.0, self.max or 0.0]
        return min(numbers), max(numbers)

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0] or 1.0


def _unit_weights(value: Any) -> Any:
    return dict.fromkeys(map(str, value), 1.0) if isinstance(value, list) else value


class Constraint(Strict):
    """Bounds on a sum of shares: `sum: [a, b]`, or `sum: {a: 2, b: -1}` with weights."""

    sum: Annotated[dict[Name, Number], BeforeValidator(_unit_weights), Field(min_length=1)]
    min: Share | None = None
    max: Share | None = None

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.min is None and self.max is None:
            raise invalid("A constraint needs min:, max: or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise invalid("min is above max. Swap them.")
        return self


class Bench(Strict):
    batch_g: Positive = 100.0
    balance_g: Positive = 0.01
    min_dose_g: Annotated[Number, Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _on_grid(self) -> Self:
        steps = self.batch_g / self.balance_g
        if not 1 <= steps <= 1e9 or abs(steps - round(steps)) > 1e-6:
            raise invalid("batch_g must be a whole number of balance steps, at most a billion.")
        return self

    def steps(self, grams: float) -> int:
        return round(grams / self.balance_g)

    def grams(self, steps: float) -> float:
        return float(f"{steps * self.balance_g:.12g}")

    @property
    def dose_steps(self) -> int:
        return math.ceil(self.min_dose_g / self.balance_g - 1e-9)

    @property
    def decimals(self) -> int:
        return len(f"{self.balance_g:.9f}".rstrip("0").partition(".")[2])


ONLY_FOR = {
    "mixture": ("components", "resin", "max_components", "constraints"),
    "pairs": ("resins", "hardeners"),
}


class SpaceSpec(Strict):
    kind: Annotated[Literal["mixture", "pairs"] | None, AnyCase] = None
    basis: Annotated[Literal["mass", "epoxy_groups"], AnyCase] = "mass"
    resin: BaseResin | None = None
    ratio: Positive = Field(1.0, description="Epoxy groups per active hydrogen.")
    components: Annotated[dict[Name, Component], Listed, Field(max_length=limits.COMPONENTS)] = {}
    max_components: Annotated[int, Field(ge=1)] | None = None
    constraints: Annotated[list[Constraint], Field(max_length=limits.COMPONENTS)] = []
    featurizer: str = "mordred"
    resins: Annotated[dict[Name, Resin], Field(max_length=limits.MOLECULES)] = {}
    hardeners: Annotated[dict[Name, Hardener], Field(max_length=limits.MOLECULES)] = {}
    additives: dict[Name, Additive] = {}
    variables: Annotated[dict[Name, Variable], Field(max_length=limits.VARIABLES)] = {}
    max_cost: Price | None = None
    candidates: str | None = None

    @field_validator("resins", "hardeners", mode="before")
    @classmethod
    def _bare_smiles(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: {"smiles": v} if isinstance(v, str) else v for name, v in value.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for kind, keys in ONLY_FOR.items():
            for key in keys:
                if getattr(self, key) and self.kind != kind:
                    raise invalid(f"{key} belongs to a space with 'kind: {kind}'. Add that.", key)
        if self.kind == "mixture":
            self._check_mixture()
        elif self.kind == "pairs":
            self._check_pairs()
        elif not self.variables:
            raise invalid("The space is empty. Give it a kind, or variables.")
        elif self.additives or self.max_cost is not None:
            raise invalid("Additives and costs need a mixture or pairs. Give the space a kind.")
        if self.additive_share >= 1:
            raise invalid("The additives fill the whole batch. Lower them.", "additives")
        return self

    def _check_mixture(self) -> None:
        parts = self.components.values()
        if len(parts) < 2:
            raise invalid("A mixture needs at least two components.", "components")
        if (least := sum(part.min for part in parts)) > 1 + 1e-9:
            raise invalid(f"The minima add up to {least:.1%}. Lower them to 100%.", "components")
        required = [part.max for part in parts if part.min > 0]
        if len(required) > (cap := self.max_components or len(parts)):
            raise invalid(f"{len(required)} components have a min. Raise this.", "max_components")
        optional = sorted((part.max for part in parts if part.min == 0), reverse=True)
        if (most := sum([*required, *optional][:cap])) < 1 - 1e-9:
            raise invalid(f"The maxima reach only {most:.1%}. Raise them to 100%.", "components")
        for position, constraint in enumerate(self.constraints):
            for name in constraint.sum.keys() - self.components.keys():
                hint = choices_hint(name, self.components)
                raise invalid(f"'{name}' is not a component. {hint}", "constraints", position)
        if self.basis == "mass":
            if self.resin or self.ratio != 1:
                raise invalid("resin: and ratio: need 'basis: epoxy_groups'. Add that.", "resin")
            return
        if self.resin is None:
            raise invalid("This basis needs the resin: add 'resin: {eew: 187}'.", "basis")
        if "ratio" in self.variables:
            raise invalid(
                "Masterbatches have one ratio. Set it under space:.", "variables", "ratio"
            )
        for name, part in self.components.items():
            if part.molar_mass is None or part.active_h is None:
                raise invalid(f"{name} needs molar_mass and active_h.", "components", name)

    def _check_pairs(self) -> None:
        for role, shelf in self.shelves.items():
            if not any(chemical.available for chemical in shelf.values()):
                raise invalid(f"Pairs need at least one available {role}.", f"{role}s")
        for name in self.resins.keys() & self.hardeners.keys():
            raise invalid(f"'{name}' is also a resin. Rename one.", "hardeners", name)
        if (ratio := self.variables.get("ratio")) and (ratio.is_label or ratio.span[0] <= 0):
            raise invalid("The ratio is a number above 0.", "variables", "ratio")

    @property
    def shelves(self) -> dict[Literal["resin", "hardener"], dict[str, Any]]:
        return {"resin": self.resins, "hardener": self.hardeners} if self.kind == "pairs" else {}

    @property
    def inputs(self) -> list[str]:
        return [*self.components, *self.shelves, *self.variables]

    @property
    def additive_share(self) -> float:
        return sum(additive.wt_percent for additive in self.additives.values()) / 100

    @property
    def unpriced(self) -> list[str]:
        """What lacks a price, of all that goes into a batch."""
        things: dict[str, Any] = {**self.components, **self.additives}
        things |= {n: c for s in self.shelves.values() for n, c in s.items() if c.available}
        things |= {self.resin.name: self.resin} if self.resin else {}
        return [name for name, thing in things.items() if thing.price is None]
