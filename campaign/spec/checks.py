"""The checks that span the campaign file's sections. Each raises the ValueError of `invalid`."""

from typing import TYPE_CHECKING

from campaign import limits
from campaign.composition.quantities import missing_densities
from campaign.domain import Goal, Measure, directions, windows
from campaign.errors import choices_hint
from campaign.remedies import HowToEdit
from campaign.spec.plan import Phase
from campaign.spec.weighable import check_weighable
from campaign.yaml_file import invalid

if TYPE_CHECKING:
    from campaign.spec.settings import Settings

RESERVED = ("id", "status", "strategy")


def check_settings(settings: "Settings") -> None:
    """Raise ValueError unless the names, the space, the bench and the plan fit together."""
    _check_names(settings)
    _check_volumes(settings)
    check_weighable(settings.space, settings.bench, settings.file.space)
    _check_plan(settings)


def _check_names(settings: "Settings") -> None:
    space = settings.space
    if len(space.inputs) == len(space.observed):
        raise invalid("Nothing varies. Give a part a range, a blend or a choice.", "space")
    seen = {name for name in space.materials if name not in space.inputs}
    seen -= {*space.amounts, *(part.name for part in space.parts)}
    for name in [*space.inputs, *settings.outcomes]:
        if name.lower() in RESERVED or name in seen:
            keys = ("outcomes", name) if name in settings.outcomes else settings.keys_of(name)
            raise invalid(f"The name '{name}' is taken. Choose another.", *keys)
        seen.add(name)


def _check_volumes(settings: "Settings") -> None:
    space = settings.space
    places = [("space", "parts", p.name) for p in space.parts if p.measure == Measure.VOL_PERCENT]
    if space.mix_ratio and space.mix_ratio.is_by_volume:
        places.append(("space", "mix_ratio"))  # type: ignore[arg-type]
    if places and (lacks := missing_densities(space)):
        raise invalid(f"A volume needs {lacks}.", *places[0], hint="Add that, in g/cm³.")


def _check_plan(settings: "Settings") -> None:
    if settings.file.space.max_cost is not None:
        _check_computable(settings, "cost", "space", "max_cost")
    if not settings.goal and not settings.phases:
        first = next(iter(settings.outcomes))
        raise invalid(
            HowToEdit(
                f"Say what to aim for, such as 'goal: {{{first}: max}}'.",
                "Say what to aim for: give a property a limit, or seek its highest or lowest.",
            ),
            "outcomes",
        )
    check_goal(settings, settings.goal, "goal")
    for position, phase in enumerate(settings.phases):
        check_phase(settings, phase, "phases", position)
        if settings.phase_names.count(settings.phase_names[position]) > 1:
            raise invalid("Two phases have this name. Rename one.", "phases", position)
        if not (phase.runs or phase.until) and position < len(settings.phases) - 1:
            raise invalid("This phase never ends. Give it runs: or until:.", "phases", position)


def _check_computable(settings: "Settings", name: str, *keys: str | int) -> None:
    if lacks := settings.space.quantities[name].lacks:
        resin = settings.file.space.resin
        if resin and resin.price is None and "price" in lacks:
            lacks = f"a price (per kg) for {resin.name}"
        raise invalid(f"{name} needs {lacks}.", *keys, hint="Add that.")


def check_goal(settings: "Settings", goal: Goal, *keys: str | int) -> None:
    """Raise ValueError unless the campaign can pursue the goal."""
    for name in goal:
        if name in settings.quantities:
            _check_computable(settings, name, *keys, name)
        elif name not in settings.outcomes:
            hint = choices_hint(name, [*settings.outcomes, *settings.quantities])
            raise invalid(f"'{name}' is not an outcome or a quantity.", *keys, name, hint=hint)
    ways = directions(goal)
    if "extremes" in ways.values() and len(ways) > 1:
        raise invalid("extremes cannot be combined with another max or min.", *keys)
    if len(ways) > limits.GOALS:
        raise invalid(f"At most {limits.GOALS} goals at once. Make the rest limits.", *keys)


def check_phase(settings: "Settings", phase: Phase, *keys: str | int) -> None:
    """Raise ValueError unless the phase's strategy, goal and ending fit together."""
    check_goal(settings, phase.goal, *keys, "goal")
    goal = phase.goal or settings.goal
    if phase.strategy == "optimize" and not directions(goal):
        raise invalid("optimize needs a goal of max, min or extremes.", *keys)
    if phase.strategy == "steer" and not settings.modelled(windows(goal)):
        raise invalid("steer needs a window as its goal, such as 80..100.", *keys)
    if phase.strategy == "meet" and (directions(goal) or not settings.modelled(windows(goal))):
        raise invalid("meet needs a goal of limits alone, such as 125.. and ..90.", *keys)
    if phase.engine == "ax" and (exact := goal.keys() & settings.quantities):
        raise invalid(f"Ax would model the {min(exact)}, which is exact. Remove engine:.", *keys)
    if phase.engine == "ax" and any(settings.outcomes[name].levels for name in goal):
        raise invalid("Ax has no model of a rating. Remove engine:.", *keys)
    if until := phase.until:
        for name in until.error_below.keys() - settings.outcomes.keys():
            hint = choices_hint(name, settings.outcomes)
            raise invalid(f"'{name}' is not an outcome. {hint}", *keys, "until")
        for name in until.reached:
            if goal.get(name) not in ("max", "min") or (
                name in settings.outcomes and settings.outcomes[name].levels
            ):
                raise invalid(
                    f"reached: needs a number with a goal of max or min: not {name}.",
                    *keys,
                    "until",
                )
        if until.no_gain and not directions(goal):
            raise invalid("no_gain needs a goal of max, min or extremes.", *keys, "until")
