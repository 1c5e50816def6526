"""A run's inputs: part by part for the eye, and as the controls of a form and back."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from campaign.domain import ABSENT, Inputs, Part, Portion, SearchSpace, numeric
from campaign.domain.titles import spelt_out
from campaign.remedies import capitalised
from campaign.report.words import rough, with_unit
from campaign.spec import Settings
from campaign.tables import cell_text
from campaign.web.forms import typed_under

PREFIX = "input."


@dataclass(frozen=True)
class Group:
    """A part with its `amount`, or the process. `lines` pair a material or setting with a value."""

    title: str
    amount: str
    lines: list[tuple[str, str]]
    is_process: bool = False


def part_title(settings: Settings, part: Part) -> str:
    """Return the heading of a part, such as 'Hardener'."""
    stated = (settings.file.space.parts or {}).get(part.name)
    return capitalised((stated and stated.title) or spelt_out(part.name))


def _group(settings: Settings, part: Part, portion: Portion) -> Group:
    title, amount = part_title(settings, part), ""
    if not portion.amount:
        return Group(title, "none", [])
    if part.measure.is_stoichiometric:
        amount = f"{part.measure} {portion.amount:.2f}"
    elif part is not settings.space.parts[0]:
        amount = f"{rough(portion.amount, 3)} {part.measure.unit}"
    if list(part.ingredients) == [part.name]:
        return Group(part.name, amount, [])
    shares = ((part.ingredients.get(name), name, share) for name, share in portion.shares.items())
    lines = [
        (each.material.name if each else name, f"{share:.1%}" if part.is_blend else "")
        for each, name, share in shares
    ]
    return Group(title, amount, lines)


def groups(settings: Settings, inputs: Inputs) -> list[Group]:
    """Lay out a whole formulation: every part, whether it varies or not, and then the process."""
    space = settings.space
    portions = zip(space.parts, space.portions(inputs), strict=True)
    found = [_group(settings, part, portion) for part, portion in portions]
    process = [
        (settings.title(name, unit=False), with_unit(inputs[name], variable.unit))
        for name, variable in space.variables.items()
        if inputs.get(name) is not None
    ]
    return [*found, Group("Process", "", process, is_process=True)] if process else found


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
    part: str = ""
    """The blend that it is a share of, if it is one."""

    @property
    def field(self) -> str:
        """Its name in the form."""
        return PREFIX + self.name


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return cell_text(float(f"{value:.4g}")) if isinstance(value, float) else str(value)


def _of_part(settings: Settings, part: Part, inputs: Inputs) -> Iterator[Control]:
    if part.is_choice:
        choices, chosen = list(part.offered), _as_text(inputs.get(part.name))
        if part.optional:
            choices.append(ABSENT)
        if chosen and chosen not in choices:
            choices.append(chosen)  # an old run may have had what is no longer in stock
        yield Control(part.name, settings.title(part.name), chosen, choices=choices)
    if part.is_blend:
        for name, each in part.ingredients.items():
            value = _as_text(round(100.0 * numeric(inputs[name]), 2)) if name in inputs else ""
            low, high = 100 * each.least, 100 * each.most
            yield Control(name, name, value, "%", low, high, step=0.1, part=part.name)
    if part.is_varied:
        title = settings.title(part.amount_name, unit=False)
        value = _as_text(inputs.get(part.amount_name))
        low, high = 0 if part.optional else part.span[0], part.span[1]
        yield Control(part.amount_name, title, value, part.measure.unit, low, high)


def _of_variable(settings: Settings, name: str, value: object) -> Control:
    variable, title = settings.space.variables[name], settings.title(name, unit=False)
    if variable.is_label:
        return Control(name, title, _as_text(value), choices=list(map(cell_text, variable.values)))
    return Control(name, title, _as_text(value), variable.unit, *variable.span, variable.step)


def controls(settings: Settings, inputs: Inputs) -> list[tuple[str, list[Control]]]:
    """Make titled groups of controls, set to `inputs`: one for each part, then the process."""
    space = settings.space
    chosen = [name for name, each in space.variables.items() if not each.observed]
    found = [(part_title(settings, p), list(_of_part(settings, p, inputs))) for p in space.parts]
    found.append(("Process", [_of_variable(settings, name, inputs.get(name)) for name in chosen]))
    return [(title, each) for title, each in found if each]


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
