"""From what was typed, with units and either decimal mark, to an analysis's typed inputs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from campaign.bad_values import not_a_choice
from campaign.domain.units import is_unit, same_unit, units_fit
from campaign.errors import CampaignError, about
from campaign.exchange.typed import number_in
from campaign.extensions.inputs import FRACTION, Input, inputs_of
from campaign.remedies import Field, Message
from campaign.tables import looks_numeric, split_unit

Inputs = TypeVar("Inputs")
LONGEST_NUMBER = 100  # characters
_BETWEEN_ENDS = (r"\.\.+", r"\bto\b", r"(?<=[^\WeE])(?:[-–]|\s+[-–]\s)", r"\s(?=[-+−]?\d)")
"""What may part a range's ends, the surest first."""


class Range(tuple[float, float]):
    """A low and a high end. `unit` is which of its setting's units was typed; '' if none was."""

    unit: str = ""


def read_inputs(
    inputs: type[Inputs],
    typed: Mapping[str, str | Sequence[str]],
    files: Mapping[str, Sequence[Path]],
    *,
    may_name_files: bool = True,
) -> Inputs:
    """Make an analysis's dataclass of `inputs` from what was `typed` and from `files`, by option.

    In one text, semicolons or line breaks part several values. A switch is on with any text.
    Without `may_name_files`, no text is ever taken for a path. What is left out gets its default.
    Raises CampaignError, with the option as its `field`, for a value that is missing, unreadable,
    in the wrong unit or out of bounds.
    """
    given = {}
    for option, each in inputs_of(cast(type, inputs)).items():
        texts = typed.get(option, ())
        if isinstance(texts, str):
            parts = filter(str.strip, re.split("[;\n]", texts))
            texts = [part.strip() for part in parts] if each.takes_several else [texts]
        with about(option):
            values: list[Any] = list(files.get(option, ())) if each.takes_file else []
            for text in texts:
                if may_name_files and each.takes_file and not _is_number_for(each, text):
                    values.append(Path(text))
                elif each.kind != "file":
                    values.append(_value(each, text))
            if len(values) > 1 and not each.takes_several:
                raise CampaignError(Message(Field(option), " is given twice."), "Give one.")
            if values:
                given[each.name] = values if each.takes_several else values[0]
            elif each.is_required:
                raise missing(each)
    return inputs(**given)


def missing(needed: Input) -> CampaignError:
    """The error for an input that must be given, and was not."""
    if needed.kind == "file":
        return CampaignError("No file was chosen.", "Choose one.", field=needed.option)
    return CampaignError("This is needed.", _how_to_write(needed), field=needed.option)


def _is_number_for(each: Input, text: str) -> bool:
    digits, unit = split_unit(text)
    return each.kind == "number or file" and looks_numeric(digits) and (not unit or is_unit(unit))


def _value(each: Input, text: str) -> object:
    if each.kind == "text":
        return text
    if each.kind == "switch":
        return True
    if each.kind == "choice":
        if (word := text.strip().casefold()) not in each.choices:
            fault, remedy = not_a_choice(text[:40], list(each.choices))
            raise CampaignError(Message(Field(each.option), " ", fault), remedy)
        return word
    if each.kind == "range":
        return _range(each, text)
    number = _number(each, text)
    if each.kind == "whole" and not number.is_integer():
        raise CampaignError(f"'{text[:40]}' is not a whole number.", _how_to_write(each))
    return int(number) if each.kind == "whole" else number


def _how_to_write(each: Input) -> str:
    plain = {"range": "90..120", "whole": "2", "text": ""}.get(each.kind, each.as_typed(12.5))
    example = each.setting.example or each.usual or plain
    return f"Write it like {example}." if example else "Fill it in."


def _unit_for(each: Input, written: str) -> str:
    units = each.setting.unit.split(" or ")  # such as '°C or min'
    return next((unit for unit in units if units_fit(written, unit)), units[0])


def _number(each: Input, text: str) -> float:
    digits, written = split_unit(text)
    if len(text) > LONGEST_NUMBER or not looks_numeric(digits):
        raise CampaignError(f"'{text[:40]}' is not a number.", _how_to_write(each))
    unit = _unit_for(each, written)
    if is_unit(written) and not units_fit(written, unit):
        wanted = f"is not in {each.unit}" if each.unit else f"cannot be in {written}"
        raise CampaignError(f"'{text[:40]}' {wanted}.", _how_to_write(each))
    number = number_in(text, unit)
    low, high = each.setting.between or (number, number)
    if low <= number <= high:
        return number
    is_over_all = unit == FRACTION and number > 1 and not same_unit(written, "%")
    if is_over_all and low <= number / 100 <= high:
        raise CampaignError(f"{number:g} is more than the whole.", f"Write {number:g}% for that.")
    if high == float("inf"):
        raise CampaignError(
            f"{each.as_typed(number)} is too low.", f"Give {each.as_typed(low)} or more."
        )
    raise CampaignError(
        f"{each.as_typed(number)} is not between {each.as_typed(low)} and {each.as_typed(high)}.",
        "Check the number and its unit.",
    )


def _range(each: Input, text: str) -> Range:
    """Two ends such as '90..120' or '90 to 120 °C'. A unit at one end holds for both."""
    for separator in _BETWEEN_ENDS:
        ends = [split_unit(end) for end in re.split(separator, text.strip()[:LONGEST_NUMBER])]
        if len(ends) == 2 and all(looks_numeric(digits) for digits, _ in ends):
            stated = [unit for _, unit in ends if unit]
            found = Range(_number(each, f"{n} {unit or ''.join(stated)}") for n, unit in ends)
            meant = {_unit_for(each, unit) for unit in stated}
            if found[0] < found[1] and len(meant) <= 1:
                found.unit = "".join(meant)
                return found
            break
    raise CampaignError(f"'{text[:40]}' is not a range.", _how_to_write(each))
