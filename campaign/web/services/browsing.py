"""Looking through a campaign: its runs, filtered and sorted, and its history."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from campaign.domain import Window
from campaign.ledger import Event, State, history
from campaign.ledger import events as ev
from campaign.report.runs import Run


@dataclass(frozen=True)
class RunQuery:
    """Which runs to list, and in what order. The default is all, the newest first."""

    words: str = ""
    """Each must be in the run's number, label, formulation, lots, origin or notes."""
    status: str = ""
    """A run's status, or 'incomplete' for the measured ones that await more results."""
    bounded: str = ""
    """The outcome, or 'cost', that must be known to lie from `low` to `high`."""
    low: float = -math.inf
    high: float = math.inf
    sort: str = "id"
    """'id', 'status', 'cost', an outcome or an input."""
    descending: bool = True


def _mentions_all(run: Run, words: list[str]) -> bool:
    parts = [run.name, run.formulation, run.origin, *run.lots.values(), *run.notes]
    text = " ".join(parts).casefold()
    return all(word in text for word in words)


def _sort_value(state: State, run: Run, name: str) -> float | str | None:
    if name == "id":
        return run.id
    if name == "status":
        return state.experiments[run.id].status
    return run.inputs[name] if name in run.inputs else run.value(name)


def find_runs(state: State, runs: Mapping[int, Run], query: RunQuery) -> list[Run]:
    """Filter and sort runs. Those that lack the value to sort by come last either way."""
    found = list(runs.values())
    if query.status == "incomplete":
        found = [run for run in found if run.awaited]
    elif query.status:
        found = [run for run in found if state.experiments[run.id].status == query.status]
    if words := query.words.casefold().split():
        found = [run for run in found if _mentions_all(run, words)]
    if query.bounded and (math.isfinite(query.low) or math.isfinite(query.high)):
        found = [run for run in found if run.meets({query.bounded: Window(query.low, query.high)})]
    values = {run.id: _sort_value(state, run, query.sort) for run in found}
    valued = [run for run in found if values[run.id] is not None]
    valued.sort(
        key=lambda run: (isinstance(values[run.id], str), values[run.id]), reverse=query.descending
    )
    return valued + [run for run in found if values[run.id] is None]


@dataclass(frozen=True)
class Entry:
    """A revision, with its changes gathered by the run that they are about: an ID, or None."""

    revision: history.Revision
    changes: list[tuple[int | None, list[str]]]
    can_undo: bool


def entries(events: Sequence[Event]) -> list[Entry]:
    """List a ledger's revisions, the latest first."""
    found, groups = [], (list(group) for _, group in groupby(events, lambda event: event.rev))
    for revision, own in zip(history.revisions(events), groups, strict=True):
        by_run: dict[int | None, list[str]] = {}
        for event, change in zip(own, revision.changes, strict=True):
            id = event.id if isinstance(event, ev.RunEvent) else None
            by_run.setdefault(id, []).append(change.removeprefix(f"run {id}: "))
        can_undo = not revision.undone and any(map(history.can_be_undone, own))
        found.append(Entry(revision, list(by_run.items()), can_undo))
    return found[::-1]
