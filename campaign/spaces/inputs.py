"""A formulation as a user gives it, checked and put in the space's own terms."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from campaign import limits
from campaign.errors import CampaignError, choices_hint
from campaign.extensions import registry
from campaign.spec import SpaceSpec, Variable
from campaign.tables import cell_text, name_key, parse_number, split_unit
from campaign.units import convert

Inputs = dict[str, Any]
SUM_SLACK = 0.025


def known_name(typed: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that was meant, whatever the letter case."""
    names = list(names)
    alike = [typed] if typed in names else [n for n in names if name_key(n) == name_key(typed)]
    if len(alike) != 1:
        raise CampaignError(f"'{typed}' is not {what}.", choices_hint(typed, names))
    return alike[0]


def number_in(value: Any, unit: str, decimal: str | None = None) -> float:
    """A number, or text such as '130,8 °C', as a number in the unit."""
    digits, typed = split_unit(value) if isinstance(value, str) else (value, "")
    if isinstance(digits, bool) or not (isinstance(digits, str) or hasattr(digits, "__float__")):
        raise CampaignError(f"{value!r} is not a number.", "Write it like 130.8.")
    if typed and not unit:
        raise CampaignError(f"'{value}' has a unit, and none is declared.", "Give just the number.")
    number = convert(parse_number(digits, decimal), typed, unit)
    if abs(number) > limits.MAGNITUDE:
        raise CampaignError(f"{number:g} is over the limit of 1e15.", "Use a larger unit.")
    return number


def setting(name: str, variable: Variable, value: Any) -> float | str:
    if not variable.is_label:
        return number_in(value, variable.unit)
    known = [*(variable.values or ()), *filter(None, [variable.earlier])]
    return known_name(cell_text(value), dict.fromkeys(known), f"a value of {name}")


def molecule(space: SpaceSpec, role: Literal["resin", "hardener"], text: str) -> str:
    """Its name on the shelf, or else its canonical SMILES."""
    shelf = space.shelves[role]
    try:
        return known_name(text, shelf, f"a {role} on the shelf")
    except CampaignError as unnamed:
        try:
            identity = registry.featurizer(space.featurizer).describe(text, role).identity
        except CampaignError as error:
            cause = f"{unnamed.cause} As SMILES: {error.cause}"
            raise CampaignError(cause, f"{unnamed.hint} {error.hint}") from None
    return next((name for name, each in shelf.items() if each.smiles == identity), identity)


def normalised(amounts: Mapping[str, float]) -> dict[str, float]:
    for name, amount in amounts.items():
        if amount < -1e-9:
            raise CampaignError(f"{name} is {amount:g}.", "An amount cannot be negative.")
    if (total := sum(amounts.values())) <= 0:
        raise CampaignError("The formulation is empty.", "Give at least one amount.")
    return {name: round(max(amount, 0.0) / total, 12) for name, amount in amounts.items()}


def checked_inputs(space: SpaceSpec, given: Mapping[str, Any]) -> Inputs:
    """Components left out are 0. Shares sum to about 1, or on a mass basis to about 100."""
    named = {known_name(str(k), space.inputs, "an input here"): v for k, v in given.items()}
    if len(named) < len(given):
        raise CampaignError("An input is given twice.", "Keep one.")
    for name in [*space.shelves, *space.variables]:
        if name not in named:
            raise CampaignError(f"The formulation lacks {name}.", f"Add {name}=VALUE.")
    inputs: Inputs = {}
    if space.components:
        amounts = {name: number_in(named.get(name, 0), "share") for name in space.components}
        total = sum(amounts.values())
        if not any(abs(total / whole - 1) <= SUM_SLACK for whole in wholes(space)):
            raise CampaignError(
                f"The shares add up to {total:g}.",
                "They must add up to 1. Write half as 0.5 or 50%.",
            )
        inputs |= normalised(amounts)
    inputs |= {role: molecule(space, role, str(named[role])) for role in space.shelves}
    return inputs | {n: setting(n, variable, named[n]) for n, variable in space.variables.items()}


def wholes(space: SpaceSpec) -> tuple[int, ...]:
    """What unlabelled shares may sum to. Masterbatch grams can pass for per cent, and differ."""
    return (1, 100) if space.basis == "mass" else (1,)


def same_inputs(space: SpaceSpec, one: Inputs, other: Inputs, tolerance: float) -> bool:
    """Shares may differ by the tolerance, and numeric settings by that part of their range."""
    for name, value in one.items():
        variable = space.variables.get(name)
        if isinstance(value, str):
            if value != other[name]:
                return False
        elif abs(value - other[name]) > tolerance * (variable.width if variable else 1):
            return False
    return True


def describe(space: SpaceSpec, inputs: Inputs) -> str:
    """One line, with the largest share first."""
    shares = sorted(((inputs[name], name) for name in space.components), key=lambda s: -s[0])
    parts = [
        f"{name} {100 * share:.{3 if share >= 0.1 else 2}g}%" for share, name in shares if share > 0
    ]
    if space.shelves:
        parts.append(f"{inputs['resin']} + {inputs['hardener']}")
    for name, variable in space.variables.items():
        parts.append(f"{name} {cell_text(inputs[name])} {variable.unit}".strip())
    return ", ".join(parts)
