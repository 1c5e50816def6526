"""Runs as a reader sees them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from campaign.composition import Recipe
from campaign.composition.allowed import broken_limits, is_allowed
from campaign.composition.recipe import values_of
from campaign.domain import Experiment, Inputs, Window
from campaign.ledger import State


def run_name(id: int, label: str) -> str:
    """Name a run by its ID, with the lab's label in brackets if there is one."""
    return f"{id} ({label})" if label else str(id)


@dataclass(frozen=True)
class Run:
    """One run in today's terms, with all that lists and reports show of it.

    `origin` is its phase and strategy, or its source. `formulation` is `inputs` in words. `cost` is
    per kg of the mixture and `agent_cost` per kg of the curing agent; each is None if a price is
    missing. `lots` is by material, and `attachments` are paths from the ledger's folder.
    """

    id: int
    label: str
    """The lab's own name for the sample, or empty."""
    reference: str = field(repr=False)
    """What names it in a command."""
    origin: str
    inputs: Inputs
    formulation: str
    values: dict[str, float | str]
    """The results as the lab reported them: a number, a limit such as '>240', or a word."""
    cost: float | None
    agent_cost: float | None
    quantities: dict[str, float]
    """The cost, the goal's quantities and the lab's own, as far as they can be computed."""
    notes: list[str]
    lots: dict[str, str]
    is_allowed: bool
    """Whether today's bounds, constraints and prices allow it, as made or as planned."""
    attachments: tuple[str, ...]
    awaited: list[str]
    """The goal's outcomes that it has yet to be tested for, though it has other results."""
    numbers: dict[str, float] = field(repr=False)
    """The results as numbers: the mean, a limit's own number, or a rating's position from 0."""
    spans: dict[str, tuple[float, float]] = field(repr=False)
    """The least and the most that each result can be. They differ only for a limit."""

    @property
    def name(self) -> str:
        """The ID, with the lab's label if there is one: '7 (A-12)'."""
        return run_name(self.id, self.label)

    def value(self, name: str) -> float | None:
        """Return an outcome as a number, or a quantity; None if it is unknown."""
        return self.numbers.get(name, self.quantities.get(name))

    def reported(self, name: str) -> float | str | None:
        """Return an outcome as the lab reported it, or a quantity; None if it is unknown."""
        return self.values.get(name, self.quantities.get(name))

    def limit_sign(self, name: str) -> str:
        """Return '>' or '<' if this result is known only as a limit, and otherwise ''."""
        low, high = self.spans.get(name, (0.0, 0.0))
        if low == high:
            return ""
        return ">" if high == math.inf else "<"

    def meets(self, limits: Mapping[str, Window]) -> bool:
        """Whether the run is known to meet all these limits. A missing result meets none."""
        for name, window in limits.items():
            span = (self.quantities[name],) if name in self.quantities else self.spans.get(name)
            if not (span and window.contains(*span)):
                return False
        return True

    def breaks(self, limits: Mapping[str, Window]) -> bool:
        """Whether it has a result that does not meet these limits. A missing one breaks none."""
        return not self.meets({n: each for n, each in limits.items() if self.value(n) is not None})


def with_its_results(run: Experiment) -> str:
    """Return a clause that names the outcomes which a discarded run had; '' if it had none."""
    return f", with its results for {' and '.join(run.results)}" if run.results else ""


def _was_made_as_planned(run: Experiment) -> bool:
    return run.inputs is run.planned and not run.actual


def is_run_allowed(state: State, run: Experiment) -> bool:
    """Whether today's bounds and constraints allow a run.

    A run that was planned inside them counts as allowed, even if a weighing error took it outside.
    """
    space = state.settings.space
    if is_allowed(space, state.inputs(run)):
        return True
    return not _was_made_as_planned(run) and is_allowed(space, state.inputs(run, planned=True))


def _is_priced_out(state: State, run: Experiment) -> bool:
    """Whether dearer lots have come since, with which it would break a limit that it kept."""
    then, now = state.space_with_lots_of(run), state.settings.space
    if then.prices == now.prices:
        return False
    inputs, limits = state.inputs(run), state.settings.exact_limits({})
    before, after = (
        {each.name for each in broken_limits(Recipe.of(space, inputs), limits)}
        for space in (then, now)
    )
    return bool(after - before)


def as_run(state: State, run: Experiment) -> Run:
    """Work out what a reader sees of a run, in today's terms and at the prices of its lots."""
    settings, inputs = state.settings, state.inputs(run)
    recipe = state.as_made(run)
    lots = recipe.lots if recipe and run.strategy != "imported" and run.weigh_g else {}
    numbers = settings.numbers(run.results) if run.status == "measured" else {}
    notes = list(run.notes)
    if run.former_id:
        notes.insert(0, f"was {run.former_id} in another copy")
    return Run(
        id=run.id,
        label=run.label,
        reference=state.reference(run),
        origin=run.origin,
        inputs=inputs,
        formulation=settings.describe(inputs),
        values=run.values,
        cost=recipe.cost if recipe else None,
        agent_cost=recipe.agent_cost if recipe else None,
        quantities=values_of(settings.space, inputs, recipe, settings.reported),
        notes=notes,
        lots=lots,
        is_allowed=is_run_allowed(state, run) and not _is_priced_out(state, run),
        attachments=run.attachments,
        awaited=state.awaited(run),
        numbers=numbers,
        spans={name: settings.outcomes[name].span(run.results[name]) for name in numbers},
    )


def rank_key(run: Run, name: str, aim: object) -> tuple[float, float]:
    """Return a sort key that puts the best run first, for one outcome and its aim.

    `aim` is 'min', a Window, or anything else for the highest. A window with two ends favours its
    middle. Of two equal numbers, a limit that points the right way is the better.
    """
    value = run.value(name) or 0.0
    low, high = run.spans.get(name, (value, value))
    if isinstance(aim, Window):
        if math.isfinite(aim.high - aim.low):
            return abs(value - (aim.low + aim.high) / 2), high - low
        aim = "min" if math.isfinite(aim.high) else "max"
    return (value, low + high) if aim == "min" else (-value, -low - high)


def repeat_groups(state: State, runs: Sequence[Run]) -> list[list[int]]:
    """Group the IDs of runs that were planned alike, or as repeats. Single runs are left out."""
    observed = state.settings.space.observed
    by_plan: dict[tuple, list[int]] = {}
    by_id: dict[int | None, list[int]] = {}
    for run in sorted(runs, key=lambda run: run.id):
        made = state.experiments[run.id]
        inputs = run.inputs if _was_made_as_planned(made) else state.inputs(made, planned=True)
        plan = tuple(
            round(value, 6) if isinstance(value, float) else value
            for name, value in inputs.items()
            if name not in observed
        )
        group = by_id.get(made.repeat_of) or by_plan.setdefault(plan, [])
        group.append(run.id)
        by_id[run.id] = group
    return [group for group in by_plan.values() if len(group) > 1]
