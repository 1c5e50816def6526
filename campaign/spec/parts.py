"""The long form: `parts`, each a blend or a choice of materials with its amount."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from campaign import limits
from campaign.domain import ABSENT, Group, Ingredient, Material, Measure, Part, Variable
from campaign.domain.part import BASE_PARTS
from campaign.errors import choices_hint
from campaign.remedies import HowToEdit, Message
from campaign.spec.values import Listed, Name, Share, TitleText
from campaign.spec.variables import Index, Phr, Range, VolPercent, WtPercent
from campaign.yaml_file import Keys, Strict, invalid

BASE_DOSE = Variable(BASE_PARTS, BASE_PARTS)


def _side(typed: Any) -> str:
    return "both" if str(typed).lower() == "both" else str(typed).upper()


class Bounds(Strict):
    """The least and the most of a material's share of its blend, as 0.25 or 25%."""

    min: Share = 0.0
    max: Share = 1.0

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not (0 <= self.min <= 1 and 0 <= self.max <= 1):
            raise invalid("A share lies between 0 and 1. Write a quarter as 0.25 or 25%.")
        if self.min > self.max:
            raise invalid("min is above max. Swap them.")
        return self


class Dose(Strict):
    """An amount in one of phr, wt_percent, vol_percent and index: a number, a range or a list."""

    phr: Phr | None = None
    wt_percent: WtPercent | None = None
    vol_percent: VolPercent | None = None
    index: Index | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if len(given := list(self.amounts)) > 1:
            raise invalid(f"This has two amounts, {given[0]} and {given[1]}. Keep one.", given[1])
        return self

    @property
    def amounts(self) -> dict[Measure, Range]:
        """The amount that was given, by its measure: one entry, or none."""
        return {measure: given for measure in Measure if (given := getattr(self, measure, None))}


class PartSpec(Dose):
    """A part and its amount: a blend (`of`), or exactly one of several materials (`choose`)."""

    of: Annotated[dict[Name, Bounds], Listed, Field(max_length=limits.COMPONENTS)] | None = None
    choose: Annotated[dict[Name, Dose], Listed, Field(max_length=limits.CHOICES)] | None = None
    title: TitleText | None = None
    optional: bool = False
    max_components: Annotated[int, Field(ge=1)] | None = None
    side: Annotated[Literal["A", "B", "both"], BeforeValidator(_side)] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if bool(self.of) == bool(self.choose):
            raise invalid("A part has either of: [a blend] or choose: [one of these]. Give one.")
        if self.choose and self.max_components:
            raise invalid("A choice is always one material. Remove this.", "max_components")
        if self.optional and self.index:
            raise invalid(
                "The part with the index cures the batch, and is never left out.", "optional"
            )
        return self

    @property
    def form(self) -> str:
        """The key under which the file lists its materials: 'of' or 'choose'."""
        return "of" if self.of else "choose"

    @property
    def names(self) -> list[str]:
        """The names of its materials, in the file's order."""
        return list(self.of or self.choose or ())


def check_shares(part: Part, *keys: str | int) -> None:
    """Refuse bounds that no blend can meet. `keys` lead to its list of materials."""
    bounds = part.ingredients.values()
    if (least := sum(each.least for each in bounds)) > 1 + 1e-9:
        raise invalid(f"The minima add up to {least:.1%}. Lower them to 100%.", *keys)
    required = [each.most for each in bounds if each.least > 0]
    if len(required) > (cap := part.max_components or len(bounds)):
        raise invalid(
            f"{len(required)} components have a min. Raise this.", *keys[:-1], "max_components"
        )
    others = sorted((each.most for each in bounds if each.least == 0), reverse=True)
    if (most := sum([*required, *others][:cap])) < 1 - 1e-9:
        raise invalid(f"The maxima reach only {most:.1%}. Raise them to 100%.", *keys)


def _doses(name: str, spec: PartSpec, is_base: bool, keys: Keys) -> tuple[Measure, list[Range]]:
    """The part's measure, and its amount with each of its materials."""
    own = [spec.choose[n].amounts if spec.choose else {} for n in spec.names]
    amounts = [each or spec.amounts for each in own]
    measures = {measure for each in [spec.amounts, *own] for measure in each}
    if is_base:
        if measures or spec.optional:
            raise invalid(
                f"The first part, {name}, is the base: always there, as 100 parts by mass.",
                *keys,
                hint=HowToEdit(
                    "Remove its amount or optional:, or put the base first.",
                    "Dose it as the base, and never leave it out; or move the base to position 1.",
                ),
            )
        return Measure.PHR, [Range(min=BASE_PARTS, max=BASE_PARTS)] * len(own)
    if not all(amounts):
        raise invalid(
            f"{name} has no amount.",
            *keys,
            hint=HowToEdit(
                "Give it phr:, wt_percent:, vol_percent: or index:.",
                "Say what it is dosed by, and how much. Only the first part is the base.",
            ),
        )
    if len(measures) > 1:
        stated = " and ".join(sorted(measures))
        raise invalid(f"{name} has two kinds of amount, {stated}. Use one for all of it.", *keys)
    (measure,) = measures
    return measure, [each[measure] for each in amounts]


def _part(name: str, spec: PartSpec, earlier: list[Part], shelf: Mapping[str, Material]) -> Part:
    is_base = not earlier
    keys = ("space", "parts", name)
    measure, doses = _doses(name, spec, is_base, keys)
    ingredients = {}
    for material, dose in zip(spec.names, doses, strict=True):
        if material not in shelf:
            hint = choices_hint(material, shelf) or "List it under materials:."
            raise invalid(f"'{material}' is not on the shelf. {hint}", *keys, spec.form, material)
        if material == ABSENT:
            raise invalid("To leave a part out, give it 'optional: true'.", *keys, spec.form)
        bounds = spec.of[material] if spec.of else Bounds()
        least, most = (bounds.min, bounds.max) if shelf[material].available else (0.0, 0.0)
        key = f"{name}.{material}" if any(material in p.ingredients for p in earlier) else material
        ingredients[key] = Ingredient(shelf[material], dose.variable(), least, most)
    is_varied = any(d.values or not d.min == d.max == doses[0].min for d in doses)
    part = Part(
        name,
        ingredients,
        measure,
        "" if is_base else f"{name}_{measure}",
        is_varied=is_varied or spec.optional,
        is_choice=bool(spec.choose),
        optional=spec.optional,
        max_components=spec.max_components,
        side=spec.side or ("B" if measure == Measure.INDEX else "A"),
    )
    if part.offered and not part.is_choice:
        check_shares(part, *keys, spec.form)
    if part.offered and part.span[1] > 0:
        return _optional_if_zero(part, keys)
    if not (part.offered or spec.optional):
        raise invalid(f"No material of {name} is available. Add one, or make it optional.", *keys)
    return _never_used(part)


def _optional_if_zero(part: Part, keys: Keys) -> Part:
    """An amount that can be 0 is a part that can be left out."""
    if any(dose.span[1] == 0 for dose in part.doses):
        how = HowToEdit("give it 'available: false'", "take it out of the part")
        raise invalid("A choice's dose is 0.", *keys, hint=Message("To stop using it, ", how, "."))
    return replace(part, optional=True) if part.span[0] == 0 else part


def _never_used(part: Part) -> Part:
    """The part with its amount fixed at 0. It stays in the space, as old runs may have it."""
    ingredients = {n: Ingredient(m, Variable(), 0.0, 0.0) for n, m in part.materials.items()}
    return replace(part, ingredients=ingredients, optional=True, is_varied=True)


def _with_roles(parts: list[Part]) -> list[Part]:
    """The base and the indexed part of an epoxy are its resins and its hardeners."""
    indexed = next((part for part in parts if part.measure == Measure.INDEX), None)
    with_epoxy = [
        part
        for part in (parts[0], indexed)
        if part and any(Group.EPOXY in m.equivalent_weights for m in part.materials.values())
    ]
    if not indexed or len(with_epoxy) != 1:
        return parts
    return [
        replace(part, role="resin" if part is with_epoxy[0] else "hardener")
        if part is parts[0] or part is indexed
        else part
        for part in parts
    ]


def formulation_parts(specs: Mapping[str, PartSpec], shelf: Mapping[str, Material]) -> list[Part]:
    """The file's `parts` as domain values, the base first.

    Raises the ValueError of `invalid`, with keys from the top of the file.
    """
    parts: list[Part] = []
    for name, spec in specs.items():
        parts.append(_part(name, spec, parts, shelf))
    indexed = [part.name for part in parts if part.measure == Measure.INDEX]
    if len(indexed) > 1:
        raise invalid(
            f"{indexed[0]} has the index already. Blend the two in one part, or give this in phr.",
            *("space", "parts", indexed[1], "index"),
        )
    return _with_roles(parts)
