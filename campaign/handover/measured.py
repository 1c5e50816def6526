"""What the lab has measured on one formulation, over all the runs that were made of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from campaign.composition.sameness import difference
from campaign.composition.slips import IN_PROPORTION
from campaign.domain import Experiment, Inputs, Observation, Window
from campaign.ledger import State
from campaign.validation.unseen import TWO_WEIGHINGS


@dataclass(frozen=True)
class Measured:
    """One outcome, pooled over the specimens of its `runs`, which are IDs.

    `mean` is a number, a limit such as '>240', the median level of a rating, or 'unmeasurable'.
    `sd` is the specimens' standard deviation and `count` their number; each is None if unknown.
    """

    mean: float | str
    sd: float | None
    count: int | None
    unit: str
    method: str | None
    ratings: dict[str, int]
    """How many specimens had each level of a rating."""
    runs: list[int]
    runs_within_limit: int | None
    """How many of the runs are shown to meet the goal's limit; None if it has none."""
    apart: dict[int, str]
    """By run, the results that cannot be pooled with these, such as those of another method."""


def runs_like(state: State, made: Inputs, planned: Inputs | None = None) -> list[Experiment]:
    """The lab's own runs of the formulation that was `made`, perhaps from another `planned` one.

    Such a run was meant to be this formulation, and was weighed within the sheet's tolerance. So
    neither a near neighbour in the search nor a repeat with a slip is one.
    """
    space = state.settings.space

    def is_alike(run: Experiment) -> bool:
        if run.source or difference(space, made, own := state.inputs(run)) > TWO_WEIGHINGS:
            return False
        return any(
            difference(space, wanted, meant) <= IN_PROPORTION
            for wanted in (made, planned or made)
            for meant in (own, state.inputs(run, planned=True))
        )

    return list(filter(is_alike, state.live))


def _measured(state: State, name: str, runs: Sequence[Experiment]) -> Measured:
    outcome, limit = state.settings.outcomes[name], state.settings.main_goal.get(name)
    first, *others = sorted(runs, key=lambda run: run.results[name].unmeasurable)

    def method_of(result: Observation) -> str | None:
        return result.method or outcome.method

    whole, pooled, apart = first.results[name], [first], {}
    method = method_of(whole)
    for run in others:
        result = run.results[name]
        if method_of(result) == method and whole.can_pool_with(result):
            whole = whole.pooled_with(result)
            pooled.append(run)
        else:
            by = f" by {method_of(result)}" if method_of(result) else ""
            apart[run.id] = result.in_words(outcome.unit, with_sd=True) + by
    results = [run.results[name] for run in pooled]
    counts = [each.stated_count or 0 for each in results]
    return Measured(
        mean=outcome.levels[int(outcome.number(whole) or 0)] if whole.ratings else whole.as_value,
        sd=whole.specimen_sd,
        count=sum(counts) if all(counts) else None,
        unit=outcome.unit,
        method=method,
        ratings=dict(Counter(whole.ratings).most_common()),
        runs=sorted(run.id for run in pooled),
        runs_within_limit=sum(limit.contains(*outcome.span(each)) for each in results)
        if isinstance(limit, Window)
        else None,
        apart=apart,
    )


def measured(state: State, runs: Sequence[Experiment]) -> dict[str, Measured]:
    """Each outcome that any of these runs has. Where methods differ, the first run's is pooled."""
    tested = {
        name: [run for run in runs if run.status == "measured" and name in run.results]
        for name in state.settings.outcomes
    }
    return {name: _measured(state, name, own) for name, own in tested.items() if own}
