"""Names, numbers and formulations as a user types them, checked and put in the space's terms."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from campaign import limits
from campaign.domain import ABSENT, Inputs, Measure, Part, Portion, SearchSpace, Variable
from campaign.domain.units import convert, is_read_in_thousands, quantity, same_unit
from campaign.errors import CampaignError, about, choices_hint
from campaign.extensions import registry
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.spec.variables import HIGHEST_INDEX
from campaign.tables import cell_text, name_key, parse_number, split_unit

SUM_SLACK = 0.025
"""Shares may miss their total of 1 or 100 by this fraction. They are then normalised."""
WORDS_FOR_ABSENT = ("", ABSENT, "-", "–", "—", "0")
LONGEST_LABEL = 200
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? *([a-z:]*)")
CLOCK_FORMATS = dict.fromkeys(("h:mm", "hh:mm", "h:min", "h:mm:ss", "hh:mm:ss"), "h")
CLOCK_FORMATS |= dict.fromkeys(("m:ss", "mm:ss", "min:s", "min:sec"), "min")
"""What a header may say in place of a unit, with the unit of the number before the colon."""
TIME_STEP = re.compile(r"(\d+(?:[.,]\d+)?) *([A-Za-z]*)")
TIME_IN_STEPS = re.compile(r"(?:\d+ *[A-Za-z]+[.,]? *)+\d+(?:[.,]\d+)? *[A-Za-z]*\.?")


def known_name(typed: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that was typed, ignoring case and punctuation.

    Otherwise raises a CampaignError that reads "'typed' is not `what`", with the nearest name.
    """
    names = list(names)
    alike = [typed] if typed in names else [n for n in names if name_key(n) == name_key(typed)]
    if len(alike) != 1:
        raise CampaignError(f"'{typed}' is not {what}.", choices_hint(typed, names))
    return alike[0]


def _clock_seconds(text: str, clock: re.Match[str], unit: str) -> float:
    """A time such as '1:20' in seconds. Its `unit` may tell h:mm from m:ss."""
    first, second, third, written = clock.groups()
    if third:
        return 3600 * int(first) + 60 * int(second) + float(third)
    leading = CLOCK_FORMATS.get(written or unit, written or unit)
    if same_unit(leading, "h"):
        return 3600 * int(first) + 60 * int(second)
    if same_unit(leading, "s") or (same_unit(leading, "min") and (written or leading != unit)):
        return 60 * int(first) + int(second)
    raise CampaignError(
        f"'{text}' could be hours and minutes, or minutes and seconds.",
        f"Write {first} h {second} min, or {first} min {second} s. A table's header may say (h:mm) "
        "or (mm:ss).",
    )


def time_in_seconds(text: str, unit: str) -> float | None:
    """A time in several units, such as '1 h 20 min' or '1:20:00'; None for any other text."""
    if clock := CLOCK.fullmatch(text):
        return _clock_seconds(text, clock, unit)
    if not TIME_IN_STEPS.fullmatch(text):
        return None
    steps = [(digits, "min" if name == "m" else name) for digits, name in TIME_STEP.findall(text)]
    if not steps[-1][1] and same_unit(steps[-2][1], "h"):  # 1h20
        steps[-1] = (steps[-1][0], "min")
    if any(quantity(name) != "time" for _, name in steps):
        return None
    sizes = [convert(1, name, "s") for _, name in steps]
    if sizes != sorted(set(sizes), reverse=True):
        return None
    return sum(parse_number(digits) * size for (digits, _), size in zip(steps, sizes, strict=True))


def number_and_unit(value: Any, unit: str, decimal: str | None = None) -> tuple[float, str]:
    """A number, a timedelta, or text such as '130,8 °C', with its own unit or else `unit`.

    `decimal` is as for `parse_number`. Raises CampaignError for anything but one value.
    """
    if isinstance(value, timedelta):
        return value.total_seconds(), "s"
    if not isinstance(value, str):
        if isinstance(value, bool) or not hasattr(value, "__float__"):
            raise CampaignError(f"{value!r} is not a number.", "Write it like 130.8.")
        return parse_number(value), unit
    digits, written = split_unit(value)
    if written and (seconds := time_in_seconds(value.strip()[:100], unit)) is not None:
        return seconds, "s"
    if re.search(r"\s\d|^[-–.,/:±]+\s*\d|^\d+$", written) and not same_unit(written, unit):
        raise CampaignError(f"'{value[:40]}' is more than one number.", "Give one, in one unit.")
    unit = written or unit
    if decimal != "," and THOUSANDS.fullmatch(digits) and is_read_in_thousands(unit):
        digits = digits.replace(",", "")
    return parse_number(digits, decimal), unit


def number_in(value: Any, unit: str, decimal: str | None = None, *, given: str = "") -> float:
    """What `number_and_unit` reads, as a number in `unit`; else CampaignError.

    `given` is the unit of a value that states none, if that is not `unit`.
    """
    number, written = number_and_unit(value, given or unit, decimal)
    if written and not unit:
        raise CampaignError(f"'{value}' has a unit, and none is declared.", "Give just the number.")
    if abs(number := convert(number, written, unit)) > limits.MAGNITUDE:
        raise CampaignError(f"{number:g} is over the limit of 1e15.", "Use a larger unit.")
    return number


def checked_label(text: str) -> str:
    """A sample's label with its blanks tidied. Raises CampaignError if it is too long."""
    if len(label := " ".join(text.split())) > LONGEST_LABEL:
        raise CampaignError(
            f"A label is limited to {LONGEST_LABEL} characters.",
            Message("Put the rest in ", Field("note"), "."),
            field="label",
        )
    return label


def typed_setting(name: str, variable: Variable, value: Any) -> float | str:
    """A typed value of a process variable: a number in its unit, or one of its labels.

    A number may lie outside the variable's range. Raises CampaignError for anything else.
    """
    if not variable.is_label:
        return number_in(value, variable.unit)
    known = [*variable.values, *filter(None, [variable.earlier])]
    return known_name(cell_text(value), dict.fromkeys(known), f"a value of {name}")


def chosen_material(space: SearchSpace, part: Part, text: str) -> str:
    """The material of a choice that `text` names, or ABSENT; else CampaignError.

    For resins and hardeners with structures, `text` may be a SMILES. A molecule that is not on the
    shelf is returned as its canonical SMILES.
    """
    may_lack = part is not space.parts[0] and not part.is_indexed
    if may_lack and text not in part.ingredients and text.casefold() in WORDS_FOR_ABSENT:
        return ABSENT
    if not text:
        raise CampaignError(f"The {part.name} is empty.", "Fill it in.")
    try:
        return known_name(text, part.ingredients, f"a {part.name} on the shelf")
    except CampaignError as unnamed:
        if not (part.role and any(map(part.structure, part.ingredients))):
            raise
        try:
            identity = registry.featurizer(space.featurizer).describe(text, part.role).identity
        except CampaignError as error:
            cause = unnamed.cause + " As SMILES: " + error.cause
            raise CampaignError(cause, Message.joined([unnamed.hint, error.hint])) from None
    return next(
        (name for name, each in part.materials.items() if each.smiles == identity), identity
    )


def checked_amount(name: str, measure: Measure, value: float) -> float:
    """The amount, if it is possible in this measure; else a CampaignError about `name`."""
    if value < -1e-9 or (measure.is_stoichiometric and value <= 0):
        raise CampaignError(f"{name} is {value:g}.", "Give an amount above 0.")
    if measure.is_stoichiometric and value >= HIGHEST_INDEX:
        raise CampaignError(
            f"An index of {value:g} is far too high.", f"Write {value:g}% or {value / 100:g}."
        )
    if measure == Measure.WT_PERCENT and value >= 100:
        raise CampaignError(f"{name} is {value:g} wt%.", "That leaves no room for the rest.")
    return max(value, 0.0)


def typed_amount(part: Part, value: Any) -> float:
    """A part's typed amount as the number in a run's inputs. An index may be in per cent."""
    number = number_in(value, part.measure.unit or "share")
    return checked_amount(part.amount_name, part.measure, number)


def normalised(amounts: Mapping[str, float]) -> dict[str, float]:
    """Amounts as shares that sum to 1, without those of 0. A negative one is a CampaignError."""
    for name, amount in amounts.items():
        if amount < -1e-9:
            raise CampaignError(
                f"{name} is {amount:g}.", "An amount cannot be negative.", field=name
            )
    total = sum(amount for amount in amounts.values() if amount > 0)
    return {name: amount / total for name, amount in amounts.items() if amount > 0}


def allowed_totals(part: Part) -> tuple[int, ...]:
    """What a part's amounts with no unit may sum to: 1 as shares, or 100 as per cent.

    Masterbatches allow only 1, since their grams could pass for per cent and mean another blend.
    """
    return (1,) if part.grams_per_share else (1, 100)


def _typed_shares(space: SearchSpace, part: Part, named: Mapping[str, Any]) -> dict[str, float]:
    if part.is_choice:
        name = chosen_material(space, part, str(named[part.name])) if part.name in named else ABSENT
        return {} if name == ABSENT else {name: 1.0}
    if not part.is_blend:
        return dict.fromkeys(part.ingredients, 1.0)
    amounts = {}
    for name in part.ingredients:
        with about(name):
            amounts[name] = number_in(named.get(name, 0), "share")
    total = sum(amounts.values())
    if total and not any(abs(total / whole - 1) <= SUM_SLACK for whole in allowed_totals(part)):
        raise CampaignError(
            f"The shares of the {part.name} add up to {total:g}.",
            "They must add up to 1. Write half as 0.5 or 50%.",
        )
    return normalised(amounts)


def _lacking(what: str, name: str) -> CampaignError:
    hint = Message(Remedy(example=f"{name}=VALUE"), ".")
    return CampaignError(f"The formulation lacks {what}.", hint, field=name)


def _typed_portion(space: SearchSpace, part: Part, named: Mapping[str, Any]) -> Portion:
    with about(part.name):
        shares = _typed_shares(space, part, named)
    is_named = part.amount_name in named or any(name in named for name in part.composition_inputs)
    low, high = _amount_span(part, shares)
    if part.amount_name in named:
        with about(part.amount_name):
            amount = typed_amount(part, named[part.amount_name])
    elif (part.optional and not is_named) or (part.is_choice and is_named and not shares):
        amount = 0.0
    elif low == high:
        amount = low
    else:
        raise _lacking(part.amount_name, part.amount_name)
    if amount and not shares:
        first = part.name if part.is_choice else next(iter(part.ingredients))
        raise _lacking(f"its {part.name}", first)
    return Portion(shares, amount)


def _amount_span(part: Part, shares: Mapping[str, float]) -> tuple[float, float]:
    known = [part.ingredients[name].dose.span for name in shares if name in part.ingredients]
    return known[0] if known else part.span


def checked_inputs(space: SearchSpace, given: Mapping[str, Any]) -> Inputs:
    """A whole run's inputs from typed names and values; else CampaignError.

    What is left out is 0 if it may be, or else the one value that it can have. Each blend's shares
    must sum to about 1, or to about 100.
    """
    names = dict.fromkeys([*space.inputs, *space.amounts])
    for name in given:
        part = space.part_of.get(name) if name not in names else None
        if part and part is not space.parts[0]:
            choice = f"{part.name}={name} and " if part.is_choice else ""
            raise CampaignError(
                f"'{name}' is not an input here.", f"Give {choice}{part.amount_name}=VALUE."
            )
    named = {known_name(str(k), names, "an input here"): value for k, value in given.items()}
    if len(named) < len(given):
        raise CampaignError("An input is given twice.", "Keep one.")
    inputs = space.inputs_of([_typed_portion(space, part, named) for part in space.parts])
    for name, variable in space.variables.items():
        if named.get(name) is not None:
            with about(name):
                inputs[name] = typed_setting(name, variable, named[name])
        elif not variable.observed:
            raise _lacking(name, name)
    return space.ordered(inputs)


def check_held(space: SearchSpace, inputs: Inputs) -> None:
    """Raise CampaignError if the inputs give a fixed part another amount than its own.

    This is for predictions and candidates: no model has seen that amount vary. A stored run may
    have one.
    """
    for name in inputs.keys() - set(space.inputs):
        part = space.amounts[name]
        raise CampaignError(
            f"{name} is {inputs[name]:.3g} here, and the campaign holds it at {part.span[0]:g}.",
            Message("Use that amount, or give the part a range ", IN_CAMPAIGN_FILE, "."),
            field=name,
        )
