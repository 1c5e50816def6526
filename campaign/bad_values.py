"""What pydantic finds wrong with a value, in the user's words. Each kind is worded here, once."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from campaign.errors import CampaignError, choices_hint
from campaign.remedies import Message, Piece

if TYPE_CHECKING:
    from pydantic import ValidationError

Keys = tuple[str | int, ...]
"""A path into nested data: the keys and list positions that lead from its top to one value."""

_ALTERNATIVE = re.compile(r"(constrained-)?(float|int|str|bool)|[a-z-]*\[.*\]")
"""How pydantic marks, among the keys, which member of a union it tried."""
_BOUNDS = {
    "greater_than": ("gt", "above {}"),
    "greater_than_equal": ("ge", "of {} or more"),
    "less_than": ("lt", "below {}"),
    "less_than_equal": ("le", "of {} or less"),
}
_SETTINGS = ("should hold settings", "Write each as 'key: value', with a space.")
_WANTED = {
    "bool": ("should be yes or no", "Write one of the two."),
    "dataclass": _SETTINGS,
    "date": ("should be a date", "Write it like 2025-03-31."),
    "datetime": ("should be a date", "Write it like 2025-03-31."),
    "dict": _SETTINGS,
    "finite": ("should be a finite number", "Write it in digits."),
    "list": ("should be a list", "Write it like [a, b]."),
    "model": _SETTINGS,
    "string": ("should be one name or text", "Put it in quotes if it has a colon or brackets."),
    "tuple": ("should be a list", "Write it like [a, b]."),
}
"""What is wanted and how to write it, by the first word of pydantic's type of error."""


def keys_of(errors: "ValidationError") -> Keys:
    """The keys that lead to the first bad value."""
    error = errors.errors()[0]
    own = (key for key in error["loc"] if not _ALTERNATIVE.fullmatch(str(key)))
    return (*own, *error.get("ctx", {}).get("keys", ()))


def refusal_of(errors: "ValidationError", place: object = None, name: Piece = "") -> CampaignError:
    """The first of a model's validation `errors` as a CampaignError at `place`.

    `name` is what the user calls the value, such as its column's header. By default it is the last
    of its keys.
    """
    error = errors.errors()[0]
    context = error.get("ctx", {})
    if error["type"] == "invalid":
        return CampaignError(context["cause"], context["hint"], place, context["field"])
    if error["type"] == "value_error":  # raised by a validator of ours, or of a plugin
        return CampaignError(next(iter(context["error"].args), "It is not valid."), place=place)
    kind, keys = error["type"], keys_of(errors)
    if kind == "missing" and isinstance(keys[-1], int):  # of a pair
        kind = "too_short"
    name = name or next((key or "A name" for key in keys[::-1] if isinstance(key, str)), "It")
    fault, remedy = _in_words(kind, error["input"], context)
    subject = f"'{name}'" if kind == "missing" else name
    return CampaignError(Message(subject, " ", fault), remedy, place)


def _in_words(kind: str, given: Any, context: Mapping[str, Any]) -> tuple[str, str]:
    """What is wrong, as the rest of a sentence about the value, and the remedy."""
    family, _, _ = kind.partition("_")
    text = str(given)[:40] if isinstance(given, str | int | float) else ""
    but = f", but is '{text}'." if text else "."
    if family == "missing":
        return "is missing.", "Add it."
    if kind == "extra_forbidden":
        return "is not a setting here.", "Remove it."
    if kind.endswith("too_long"):
        return f"is over the limit of {context['max_length']}.", "Shorten it."
    if kind.endswith("too_short"):
        return "is empty or too short.", "Fill it in."
    if kind in _BOUNDS:
        key, words = _BOUNDS[kind]
        bound = words.format(f"{context[key]:,.10g}")
        return f"cannot be {text or 'that'}.", f"Give a number {bound}."
    if family in ("literal", "enum", "union"):
        listed = context.get("expected") or context.get("expected_tags", "")
        choices = [each.strip("'") for each in re.split(", | or ", listed) if each]
        typed = context.get("tag", text)[:40]
        return not_a_choice(typed, choices)
    if family in ("float", "int", "decimal"):
        noun = "a whole number" if family == "int" else "a number"
        return f"should be {noun}{but}", _how_to_write(text, family == "int")
    wanted, remedy = _WANTED.get(family, ("cannot be used as it is", "See the manual's example."))
    if kind == "string_pattern_mismatch":
        wanted, remedy = "has characters that it cannot have", "Use letters and digits."
    return f"{wanted}{but}", remedy


def not_a_choice(typed: str, choices: list[str]) -> tuple[str, str]:
    """What is wrong with a word that is none of the `choices`, and the remedy."""
    cause = f"cannot be '{typed}'." if typed else "should be one word."
    return cause, choices_hint(typed, choices) or "Add it."


def _how_to_write(text: str, is_whole: bool) -> str:
    if re.search(r"\d,\d", text):
        return "Leave out the comma." if is_whole else "Write decimals with a point, and no comma."
    if found := re.fullmatch(r"([-+]?\d*\.?\d+) ?%", text):
        fraction = f" Only if a fraction is wanted, write {float(found[1]) / 100:g}."
        return f"Write {found[1]}, without the % sign.{'' if is_whole else fraction}"
    if re.fullmatch(r"[-+]?\d*\.?\d+ ?[^\d\s.]\D*", text):
        return "Write the number alone, without its unit."
    return "Write it in digits, with no decimals." if is_whole else "Write it in digits, like 12.5."
