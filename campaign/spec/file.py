"""The whole campaign file, as it is written."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WrapValidator, field_validator, model_validator

from campaign import limits
from campaign.domain import Bench, Outcome
from campaign.domain.observation import UNMEASURABLE
from campaign.domain.outcome import PLAUSIBLE_TG, PROPERTY_UNITS, property_named
from campaign.domain.units import same_unit, units_fit
from campaign.remedies import HowToEdit, Message
from campaign.spec.materials import MaterialSpec
from campaign.spec.plan import Aim, Phase
from campaign.spec.space import SpaceSpec
from campaign.spec.values import AnyCase, Listed, Name, Number, Positive, TitleText
from campaign.yaml_file import Strict, invalid


class BenchSpec(Strict):
    """The batch's mass, the balance's step and the least dose, all in grams."""

    batch_g: Positive = 100.0
    balance_g: Positive = 0.01
    min_dose_g: Annotated[Number, Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _on_grid(self) -> Self:
        steps = self.batch_g / self.balance_g
        if not 1 <= steps <= 1e9 or abs(steps - round(steps)) > 1e-6:
            raise invalid(
                "A batch must be a whole number of balance steps, at most a billion.", "batch_g"
            )
        return self

    def to_domain(self) -> Bench:
        """The Bench that these settings describe."""
        return Bench(self.batch_g, self.balance_g, self.min_dose_g, not self.min_dose_g)


def _one_or_several(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _upper_case(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


Names = Annotated[list[Name], Field(max_length=limits.COMPONENTS), BeforeValidator(_one_or_several)]


class OutcomeSpec(Strict):
    """A property that is measured: a number in `unit`, or a rating with `levels`, lowest first."""

    title: TitleText | None = None
    unit: str = ""
    plausible: tuple[Number, Number] | None = None
    method: Annotated[str | None, AnyCase] = None
    useful_gain: Positive | None = None
    model: str = "gp"
    scale: Annotated[Literal["auto", "linear", "log"] | None, AnyCase] = None
    levels: Annotated[list[Name], Field(min_length=2, max_length=limits.RATING_LEVELS)] | None = (
        None
    )

    prior: Annotated[Literal["auto", "none"] | None, AnyCase] = None
    property: Annotated[str | None, AnyCase] = None
    of: Annotated[Literal["A", "B"] | None, BeforeValidator(_upper_case)] = None
    rises_with: Names | None = None
    falls_with: Names | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        for name in sorted({*(self.rises_with or ())} & {*(self.falls_with or ())}):
            raise invalid(f"It both rises and falls with {name}.", "falls_with", hint="Keep one.")
        return self

    @model_validator(mode="after")
    def _a_rating_is_no_number(self) -> Self:
        if not self.levels:
            return self
        if self.unit or self.plausible or self.scale or self.useful_gain or self.model != "gp":
            raise invalid(
                HowToEdit(
                    "A rating has only levels:, and perhaps title:, method:, rises_with: and "
                    "falls_with:. Remove the rest.",
                    "A rating has no unit, plausible range, scale or useful gain. Clear those.",
                )
            )
        words = [level.casefold() for level in self.levels]
        if len({*words, UNMEASURABLE}) <= len(words) or any(";" in word for word in words):
            raise invalid("Each level needs a name of its own, with no semicolon.", "levels")
        return self

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.plausible and self.plausible[0] >= self.plausible[1]:
            raise invalid("plausible runs from low to high. Swap them.", "plausible")
        return self

    def _measured(self, name: str) -> str:
        """The property that is stated; or the one that the name means, if the unit fits."""
        return re.sub("[ -]", "_", self.property or "") or property_named(name, self.unit)

    def check_unit(self, name: str, unit: str) -> None:
        """Raise the ValueError of `invalid` unless it can be given in its property's `unit`."""
        if self.levels or not units_fit(self.unit, unit):
            has = f"is in {self.unit}" if self.unit else "has no unit"
            raise invalid(
                Message(
                    f"{name} {'is a rating' if self.levels else has}, which does not fit ",
                    HowToEdit(f"'property: {self.property}'", "its mixing law"),
                    ".",
                ),
                *("outcomes", name, "unit" if self.unit else "property"),
                hint=Message(
                    f"Give it a unit such as {unit or 'none'}, or remove ",
                    HowToEdit("property:", "the law"),
                    ".",
                ),
            )

    def to_domain(self, name: str) -> Outcome:
        """The Outcome that these settings describe, when it is called `name`.

        Raises the ValueError of `invalid`, with keys from the top of the file.
        """
        measured = self._measured(name)
        if measured in PROPERTY_UNITS:
            self.check_unit(name, PROPERTY_UNITS[measured])
        if self.of and measured != "viscosity":
            hint = HowToEdit(
                "Add 'property: viscosity' and its unit, or remove of:.",
                "Give it the mixing law of viscosity, or measure it on the mixture.",
            )
            raise invalid("Only a viscosity is of one side.", "outcomes", name, "of", hint=hint)
        return Outcome(
            unit=self.unit,
            plausible=self.plausible,
            method=self.method,
            useful_gain=self.useful_gain,
            model=self.model,
            scale=self.scale or "auto",
            levels=tuple(self.levels or ()),
            prior="" if self.prior == "none" else name,
            measures="" if self.prior == "none" else measured,
            side=self.of or "",
            rises_with=tuple(dict.fromkeys(self.rises_with or ())),
            falls_with=tuple(dict.fromkeys(self.falls_with or ())),
        )


def _or_a_path(value: Any, as_materials: Any) -> Any:
    return value if isinstance(value, str) else as_materials(value)


Listing = Annotated[dict[Name, MaterialSpec], Listed, Field(max_length=limits.SHELF)]


FormulaText = Annotated[str, Field(min_length=1, max_length=limits.FORMULA_CHARACTERS)]


class CampaignFile(Strict):
    """A campaign: what may be mixed, what is measured, the goal and the plan."""

    seed: Annotated[int, Field(ge=0)] = 0
    materials: Annotated[Listing, WrapValidator(_or_a_path)] | None = None
    space: SpaceSpec
    bench: BenchSpec = Field(default_factory=BenchSpec)
    outcomes: Annotated[
        dict[Name, OutcomeSpec], Listed, Field(min_length=1, max_length=limits.OUTCOMES)
    ]
    quantities: Annotated[dict[Name, FormulaText], Field(max_length=limits.QUANTITIES)] | None = (
        None
    )
    goal: dict[Name, Aim] = {}
    phases: list[Phase] = []
    learn_from: (
        Annotated[list[str], Field(max_length=limits.SOURCES), BeforeValidator(_one_or_several)]
        | None
    ) = None

    @field_validator("outcomes")
    @classmethod
    def _tg_defaults(cls, outcomes: dict[str, OutcomeSpec]) -> dict[str, OutcomeSpec]:
        for name, outcome in outcomes.items():
            unit = outcome.unit or "°C"
            is_tg = (outcome.property or name.lower()) == "tg" and not outcome.levels
            for scale, usual in PLAUSIBLE_TG.items():
                if is_tg and same_unit(unit, scale):
                    filled = {"unit": unit, "plausible": outcome.plausible or usual}
                    outcomes[name] = outcome.model_copy(update=filled)
        return outcomes

    @model_validator(mode="after")
    def _materials_have_parts(self) -> Self:
        if self.materials and not self.space.parts:
            raise invalid("materials: belongs to a space with 'kind: formulation'.", "materials")
        return self
