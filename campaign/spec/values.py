"""Small value types of the campaign file."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from campaign import limits
from campaign.tables.numbers import AMBIGUOUS
from campaign.yaml_file import invalid

Number = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Positive = Annotated[float, Field(gt=0, le=limits.MAGNITUDE)]
Price = Annotated[float, Field(ge=0, le=limits.MAGNITUDE, description="Per kg.")]
Name = Annotated[str, Field(min_length=1, max_length=200)]
TitleText = Annotated[
    str,
    Field(max_length=60, description="What sheets, reports and the page call it, without a unit."),
    AfterValidator(lambda text: " ".join(text.split())),
]


def lower_case(value: Any) -> Any:
    """A keyword in lower case, with underscores for blanks and hyphens. Other values stay."""
    return re.sub("[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def with_decimal_point(text: str) -> str:
    """'4,5' as '4.5'. '1,500' is refused, since it could be either of two numbers."""
    if "," in text and AMBIGUOUS.fullmatch(text.strip()):
        whole, part = text.strip().split(",")
        raise invalid(f"'{text}' could mean {whole}.{part} or {whole}{part}. Write one of those.")
    return text.replace(",", ".")


def without_percent(value: Any) -> Any:
    """'4,5%' as '4.5', for a field that is in per cent anyway. Other values stay."""
    return with_decimal_point(value.rstrip("% ")) if str(value).endswith("%") else value


def from_percent(value: Any) -> Any:
    """'25%' as 0.25, for a field that is a share. Other values stay."""
    if isinstance(value, str) and value.endswith("%"):
        digits = without_percent(value)
        try:
            return round(float(digits) / 100, 12)
        except ValueError:
            raise invalid(f"'{value}' is not a number. Write it like 0.25 or 25%.") from None
    return value


def names_as_keys(value: Any) -> Any:
    """Expand a list of names, since `[a, b]` is short for `{a: {}, b: {}}`."""
    if not isinstance(value, str | list):
        return value
    named: dict[str, Any] = {}
    for position, item in enumerate([value] if isinstance(value, str) else value):
        if not isinstance(item, str | dict):
            raise invalid("A name starts with [. Put it in quotes.", position)
        for name, details in (item if isinstance(item, dict) else {item: {}}).items():
            if name in named:
                raise invalid(f"'{name}' is listed twice. Keep one.", position)
            named[name] = details
    return named


AnyCase = BeforeValidator(lower_case)
Listed = BeforeValidator(names_as_keys)
Share = Annotated[Number, BeforeValidator(from_percent)]
