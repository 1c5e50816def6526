"""An analysis's inputs, described once for its command, its form and `record`."""

from collections.abc import Iterator
from dataclasses import MISSING, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

FRACTION = "fraction"
"""The unit of a share from 0 to 1, which may be typed as 95%."""
Kind = Literal["file", "number or file", "number", "whole", "range", "choice", "switch", "text"]


@dataclass(frozen=True)
class Setting:
    """What the user is told about one input: `Annotated[float, Setting("Mass", unit="mg")]`.

    The field's name gives the option (`max_ramp` is 'max-ramp'), and its default the default. A
    field with no default is the command's argument. Its type is Path, float, int, str, bool, a
    Literal of words, `tuple[float, float]` for a range or `float | Path`; or a list of one of them.

    `unit` is what the analysis gets a number in, whichever unit was typed; 'fraction' takes 95%.
    `between` bounds it. An expert's setting has a `group`, under which the page folds it away.
    `takes` names the kind of file that another analysis saves for it, such as 'cure model'.
    `example` is shown in an empty field, and `metavar` stands for the value in the command's help.
    """

    title: str
    help: str = ""
    unit: str = ""
    between: tuple[float, float] | None = None
    group: str = ""
    takes: str = ""
    example: str = ""
    metavar: str = ""


@dataclass(frozen=True)
class Input:
    """A field of an analysis's inputs: its Setting, and what its name, type and default say."""

    name: str
    setting: Setting
    kind: Kind
    choices: tuple[str, ...]
    takes_several: bool
    is_required: bool
    default: Any

    @property
    def option(self) -> str:
        """Its name as an option and as the `field` of an error, such as 'max-ramp'."""
        return self.name.rstrip("_").replace("_", "-")

    @property
    def takes_file(self) -> bool:
        """Whether a file can be given for it."""
        return self.kind in ("file", "number or file")

    @property
    def unit(self) -> str:
        """The unit to show beside its title; a fraction has none."""
        return "" if self.setting.unit == FRACTION else self.setting.unit

    @property
    def label(self) -> str:
        """Its title, with its unit."""
        return f"{self.setting.title} ({self.unit})" if self.unit else self.setting.title

    @property
    def line(self) -> str:
        """Its label and help, as one line of a command's help."""
        return f"{self.label}. {self.setting.help}".strip()

    @property
    def usual(self) -> str:
        """Its default as it would be typed; '' if it has none."""
        if isinstance(self.default, str):
            return self.default
        is_number = self.kind in ("number", "whole") and isinstance(self.default, int | float)
        return self.as_typed(self.default) if is_number else ""

    def as_typed(self, number: float) -> str:
        """A number in its unit as one would type it, such as '160 °C' or '95%'."""
        if self.setting.unit == FRACTION:
            return f"{100 * number:g}%"
        return f"{number:g} {self.unit}".strip()


def _parts(annotation: Any) -> Iterator[Any]:
    """A type and all that it is made of, with generic types by their origin."""
    yield get_origin(annotation) or annotation
    for each in get_args(annotation):
        yield from _parts(each)


_KINDS: dict[Kind, set[Any]] = {
    "number or file": {float, Path},
    "file": {Path},
    "range": {tuple},
    "choice": {Literal},
    "switch": {bool},
    "number": {float},
    "whole": {int},
}


@cache
def inputs_of(inputs: type) -> dict[str, Input]:
    """The fields of an analysis's dataclass of inputs, by option, in their order."""
    hints, found = get_type_hints(inputs, include_extras=True), {}
    for each in fields(inputs):
        annotation, setting = get_args(hints[each.name])
        parts = list(_parts(annotation))
        is_required = each.default is MISSING and each.default_factory is MISSING
        described = Input(
            each.name,
            setting,
            kind=next((kind for kind, types in _KINDS.items() if types <= set(parts)), "text"),
            choices=tuple(word for word in parts if isinstance(word, str)),
            takes_several=list in parts,
            is_required=is_required,
            default=None if each.default is MISSING else each.default,
        )
        found[described.option] = described
    return found


def options_help(inputs: type, *options: str) -> dict[str, str]:
    """The help of these `options` of an analysis's `inputs`, for a Measurement that shares them."""
    return {option: inputs_of(inputs)[option].line for option in options}
