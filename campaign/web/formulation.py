"""A run's inputs as the controls of a form, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from campaign.domain import ABSENT, Inputs, Part, SearchSpace, Variable
from campaign.tables import cell_text
from campaign.web.forms import typed_under

PREFIX = "input."


@dataclass(frozen=True)
class Control:
    """A number from `low` to `high`, or one of `choices`. Shares are in per cent."""

    name: str
    title: str
    value: str
    unit: str = ""
    low: float = 0.0
    high: float = 0.0
    step: float | None = None
    choices: list[str] = field(default_factory=list)
    is_share: bool = False

    @property
    def field(self) -> str:
        return PREFIX + self.name


def _shown(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)


def _of_part(part: Part, inputs: Inputs) -> Iterator[Control]:
    if part.is_choice:
        choices = [*part.offered, *([ABSENT] if part.optional else [])]
        if (chosen := _shown(inputs.get(part.name))) and chosen not in choices:
            choices.append(chosen)  # an old run may have had what is no longer in stock
        yield Control(part.name, part.name, chosen, choices=choices)
    for name, each in part.ingredients.items() if part.is_blend else ():
        value = _shown(round(100.0 * inputs[name], 2)) if name in inputs else ""
        yield Control(name, name, value, "%", 100 * each.least, 100 * each.most, 0.1, is_share=True)
    if part.is_varied:
        title = "ratio" if part.is_inverted else "amount" if part.measure.unit else "index"
        value, low = _shown(inputs.get(part.amount_name)), 0 if part.optional else part.span[0]
        named = part.amount_name, f"{part.name} {title}"
        yield Control(*named, value, part.measure.unit, low, part.span[1])


def _of_variable(name: str, variable: Variable, value: object) -> Control:
    if variable.is_label:
        return Control(name, name, _shown(value), choices=list(map(cell_text, variable.values)))
    return Control(name, name, _shown(value), variable.unit, *variable.span, variable.step)


def controls(space: SearchSpace, inputs: Inputs) -> list[tuple[str, list[Control]]]:
    """By part, and lastly the process settings that can be chosen."""
    chosen = {name: each for name, each in space.variables.items() if not each.observed}
    groups = [(part.name, list(_of_part(part, inputs))) for part in space.parts]
    groups.append(("process", [_of_variable(n, v, inputs.get(n)) for n, v in chosen.items()]))
    return [(title, each) for title, each in groups if each]


def middle(space: SearchSpace) -> Inputs:
    """Somewhere to start from."""
    inputs = space.inputs_of([part.typical for part in space.parts])
    for name, each in space.variables.items():
        half = (each.high - each.low) / 2
        above = each.step * (half // each.step) if each.step else half
        inputs[name] = each.values[0] if each.values else each.low + above
    return inputs


def typed_inputs(space: SearchSpace) -> dict[str, str]:
    """As the commands would be given them."""
    given = typed_under(PREFIX)
    for part in space.parts:
        if part.is_choice and given.get(part.name) == ABSENT:
            given.pop(part.amount_name, None)
        for name in given.keys() & (part.ingredients if part.is_blend else ()):
            given[name] = f"{given[name].rstrip('% ')}%"
    return given


def fields(space: SearchSpace) -> Mapping[str, str]:
    """The field that a message is about, by the word that it would use."""
    blends = {p.name: PREFIX + next(iter(p.ingredients)) for p in space.parts if p.is_blend}
    typed = {text: PREFIX + name for name, text in typed_under(PREFIX).items() if text.isalpha()}
    return typed | blends | {name: PREFIX + name for name in space.inputs}


def as_fields(space: SearchSpace, inputs: Inputs) -> dict[str, str]:
    """The reverse of `typed_inputs`, with every digit."""
    shares = {name for part in space.parts if part.is_blend for name in part.ingredients}
    return {
        PREFIX + name: f"{100 * value:.10g}" if name in shares else cell_text(value)
        for name, value in inputs.items()
        if value is not None
    }
