"""A run's inputs as the controls of a form, and back."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from campaign.domain import ABSENT, Inputs, Part, SearchSpace, Variable, numeric
from campaign.tables import cell_text
from campaign.web.forms import typed_under

PREFIX = "input."


@dataclass(frozen=True)
class Control:
    """The control for one input: a number from `low` to `high`, or one of `choices`.

    `value` is the text that it starts with. A share of a blend is in per cent.
    """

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
        """Its name in the form."""
        return PREFIX + self.name


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _of_part(part: Part, inputs: Inputs) -> Iterator[Control]:
    if part.is_choice:
        choices, chosen = list(part.offered), _as_text(inputs.get(part.name))
        if part.optional:
            choices.append(ABSENT)
        if chosen and chosen not in choices:
            choices.append(chosen)  # an old run may have had what is no longer in stock
        yield Control(part.name, part.name, chosen, choices=choices)
    if part.is_blend:
        for name, each in part.ingredients.items():
            value = _as_text(round(100.0 * numeric(inputs[name]), 2)) if name in inputs else ""
            low, high = 100 * each.least, 100 * each.most
            yield Control(name, name, value, "%", low, high, step=0.1, is_share=True)
    if part.is_varied:
        noun = part.measure if part.is_indexed else "amount"
        value = _as_text(inputs.get(part.amount_name))
        low, high = 0 if part.optional else part.span[0], part.span[1]
        yield Control(part.amount_name, f"{part.name} {noun}", value, part.measure.unit, low, high)


def _of_variable(name: str, variable: Variable, value: object) -> Control:
    if variable.is_label:
        return Control(name, name, _as_text(value), choices=list(map(cell_text, variable.values)))
    return Control(name, name, _as_text(value), variable.unit, *variable.span, variable.step)


def controls(space: SearchSpace, inputs: Inputs) -> list[tuple[str, list[Control]]]:
    """Make titled groups of controls, set to `inputs`: one for each part, then the process."""
    chosen = {name: each for name, each in space.variables.items() if not each.observed}
    groups = [(part.name, list(_of_part(part, inputs))) for part in space.parts]
    groups.append(("process", [_of_variable(n, v, inputs.get(n)) for n, v in chosen.items()]))
    return [(title, each) for title, each in groups if each]


def middle_inputs(space: SearchSpace) -> Inputs:
    """Make a formulation from the middle of every range, for a form to start from."""
    inputs = space.inputs_of([part.typical for part in space.parts])
    for name, each in space.variables.items():
        half = (each.high - each.low) / 2
        above = each.step * (half // each.step) if each.step else half
        inputs[name] = each.values[0] if each.values else each.low + above
    return inputs


def typed_inputs(space: SearchSpace) -> dict[str, str]:
    """Read the controls as the commands would be given them, with shares such as '60%'."""
    given = typed_under(PREFIX)
    for part in space.parts:
        if part.is_choice and given.get(part.name) == ABSENT:
            given.pop(part.amount_name, None)
        for name in given.keys() & (part.ingredients if part.is_blend else ()):
            given[name] = f"{given[name].rstrip('% ')}%"
    return given


def as_fields(space: SearchSpace, inputs: Inputs) -> dict[str, str]:
    """Write inputs as the form's fields, with every digit. It reverses `typed_inputs`."""
    shares = {name for part in space.parts if part.is_blend for name in part.ingredients}
    return {
        PREFIX + name: f"{100 * value:.10g}" if name in shares else cell_text(value)
        for name, value in inputs.items()
        if value is not None
    }
