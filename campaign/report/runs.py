"""Runs as a reader sees them, and which of them is best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from campaign.domain import Experiment, Goal, Inputs, Recipe, Window, windows
from campaign.domain.allowed import is_allowed
from campaign.ledger import State


@dataclass(frozen=True)
class Run:
    id: int
    label: str
    """The lab's own name for the sample, or empty."""
    origin: str
    inputs: Inputs
    formulation: str
    values: dict[str, float | str]
    """As they were said: a number, a limit such as '>240', or a word."""
    cost: float | None
    agent_cost: float | None
    notes: list[str]
    lots: dict[str, str]
    is_allowed: bool
    """By today's bounds and constraints."""
    attachments: tuple[str, ...]
    numbers: dict[str, float] = field(repr=False)
    spans: dict[str, tuple[float, float]] = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.id} ({self.label})" if self.label else str(self.id)

    def value(self, name: str) -> float | None:
        """An outcome as a number, or the cost."""
        return self.cost if name == "cost" else self.numbers.get(name)

    def said(self, name: str) -> float | str | None:
        return self.cost if name == "cost" else self.values.get(name)

    def within(self, limits: Mapping[str, Window]) -> bool:
        """Whether it is known to meet them all."""
        spans = self.spans | ({} if self.cost is None else {"cost": (self.cost, self.cost)})
        return all(n in spans and window.contains(*spans[n]) for n, window in limits.items())


def as_run(state: State, run: Experiment) -> Run:
    settings, inputs = state.settings, state.inputs(run)
    recipe, lots = Recipe.of(settings.space, inputs), {}
    if run.strategy != "imported" and run.weigh_g:
        lots = Recipe(state.space_with_lots_of(run), run.weighed_g or run.weigh_g).lots
    numbers = settings.numbers(run.results) if run.status == "measured" else {}
    is_as_planned = run.inputs is run.planned and not run.actual
    return Run(
        id=run.id,
        label=run.label,
        origin=run.origin,
        inputs=inputs,
        formulation=settings.space.describe(inputs),
        values=run.values,
        cost=recipe.cost if recipe else None,
        agent_cost=recipe.agent_cost if recipe else None,
        notes=[*([f"was {run.former_id} in another copy"] if run.former_id else []), *run.notes],
        lots=lots,
        is_allowed=is_allowed(settings.space, inputs)
        or (not is_as_planned and is_allowed(settings.space, state.inputs(run, planned=True))),
        attachments=run.attachments,
        numbers=numbers,
        spans={name: settings.outcomes[name].span(run.results[name]) for name in numbers},
    )


def _shortfall(run: Run, name: str, aim: object) -> tuple[float, float]:
    """Of two equal numbers, a limit that points the right way is the better."""
    value = run.value(name) or 0.0
    low, high = run.spans.get(name, (value, value))
    if isinstance(aim, Window):
        if math.isfinite(aim.high - aim.low):
            return abs(value - (aim.low + aim.high) / 2), high - low
        aim = "min" if math.isfinite(aim.high) else "max"
    return (value, low + high) if aim == "min" else (-value, -low - high)


def best_of(runs: Sequence[Run], name: str, goal: Goal) -> Run | None:
    """By the goal's aim for this outcome (or the highest), within its limits on the others."""
    limits = {other: window for other, window in windows(goal).items() if other != name}
    fitting = (run for run in runs if run.value(name) is not None and run.within(limits))
    return min(fitting, key=lambda run: _shortfall(run, name, goal.get(name)), default=None)


def repeats(state: State, runs: Sequence[Run]) -> list[list[int]]:
    """The IDs of the runs that were planned alike, or as repeats of one another."""
    space = state.settings.space
    groups: dict[object, list[int]] = {}
    for run in sorted(runs, key=lambda run: run.id):
        made = state.experiments[run.id]
        inputs = (
            run.inputs
            if made.inputs is made.planned and not made.actual
            else state.inputs(made, planned=True)
        )
        key = tuple(
            round(v, 6) if isinstance(v, float) else v
            for n, v in inputs.items()
            if n not in space.observed
        )
        group: list[int] = groups.get(made.repeat_of) or groups.setdefault(key, [])
        group.append(run.id)
        groups[run.id] = group
    return list({group[0]: group for group in groups.values() if len(group) > 1}.values())
