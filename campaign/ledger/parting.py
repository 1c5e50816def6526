"""Where two copies of a ledger parted, run by run, and what each has done since.

After merges in either direction there is no one such place for the whole ledger. A copy that has
only its own revisions after those that both have shows it: there, the run stood as both knew it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from campaign.domain import Experiment
from campaign.ledger import events as ev
from campaign.ledger.events import Event
from campaign.ledger.facts import Fact, Facts, agree, facts_of
from campaign.ledger.replay import advanced, undone_revisions

UNKNOWN = object()
"""The value at the parting, for a fact that the two copies remember differently."""


def revisions_in_force(events: Sequence[Event]) -> list[list[Event]]:
    """The revisions, without those of merges that were undone, as if they had never come."""
    undone = undone_revisions(events)
    withdrawn = {
        rev
        for event in events
        if isinstance(event, ev.Merged) and event.rev in undone
        for rev in (event.rev, *event.revisions)
    }
    withdrawn |= {
        event.rev for event in events if isinstance(event, ev.Undo) and event.undoes in withdrawn
    }
    return [list(group) for rev, group in groupby(events, lambda e: e.rev) if rev not in withdrawn]


def entries(revision: list[Event]) -> list[Event]:
    """Those events of a revision that other copies need.

    Of a merge, they need only what the user chose. The rest puts this one ledger in order.
    """
    if any(isinstance(event, ev.Merged) for event in revision):
        return [event for event in revision if isinstance(event, ev.Chosen)]
    return [event for event in revision if not isinstance(event, ev.SettingsLogged)]


class Step(NamedTuple):
    """One change of a fact's value. None is no value."""

    before: Any
    after: Any


class CopyHistory:
    """One copy's `revisions` in force, sorted by run. `shared` has the uids that both have."""

    def __init__(self, revisions: list[list[Event]], shared: set[str]) -> None:
        self.events: defaultdict[int, list[ev.RunEvent | ev.Undo]] = defaultdict(list)
        """By ID, the events about a run, with the undos that reach it."""
        self.shared_revs: set[int] = set()
        self.merge_starts: dict[int, int] = {}
        """For a merge's revision and each that it brought, the first of them all."""
        self.merge_revs: set[int] = set()
        ids_by_rev: defaultdict[int, set[int]] = defaultdict(set)
        for event in (event for revision in revisions for event in revision):
            if event.uid in shared:
                self.shared_revs.add(event.rev)
            if isinstance(event, ev.RunEvent):
                self.events[event.id].append(event)
                ids_by_rev[event.rev].add(event.id)
            elif isinstance(event, ev.Undo):
                for id in ids_by_rev[event.undoes]:
                    self.events[id].append(event)
            elif isinstance(event, ev.Merged):
                revs = [*event.revisions, event.rev]
                self.merge_starts |= dict.fromkeys(revs, min(revs))
                self.merge_revs.add(event.rev)


def _stages(events: Sequence[Event]) -> Iterator[tuple[int, Facts]]:
    """Each revision that counts among one run's events, with the run's facts after it."""
    run: Experiment | None = None
    undone = undone_revisions(events)
    for rev, revision in groupby(events, lambda event: event.rev):
        for event in (each for each in revision if isinstance(each, ev.RunEvent)):
            if run or isinstance(event, ev.Issued):  # the shared entries may lack its issue
                run = advanced(run, event, is_undone=rev in undone)
        yield rev, facts_of(run)


def _facts_after(events: Iterable[Event]) -> Facts:
    return [{}, *(facts for _, facts in _stages(list(events)))][-1]


class RunHistory:
    """The run `id` in one copy. Its own entries are those that the other copy lacks."""

    def __init__(self, copy: CopyHistory, id: int) -> None:
        self._copy, self._events = copy, copy.events[id]
        self.own: list[Event] = []
        self.shared: list[Event] = []
        for event in self._events:
            if event.rev not in copy.merge_revs or isinstance(event, ev.Chosen):
                (self.shared if event.rev in copy.shared_revs else self.own).append(event)

    @cached_property
    def _stages(self) -> list[tuple[int, Facts]]:
        return list(_stages(self._events))

    @property
    def facts(self) -> Facts:
        """The run's facts today."""
        return self._stages[-1][1]

    @property
    def at_parting(self) -> Facts | None:
        """The facts before its first own entry; None if entries of both copies follow that."""
        first = self.own[0].rev if self.own else None
        start = self._copy.merge_starts.get(first, first) if first else math.inf
        if self.shared and self.shared[-1].rev >= start:
            return None
        return _facts_after(event for event in self._events if event.rev < start)

    def steps(self, fact: Fact) -> list[Step]:
        """How its own entries that still count changed a fact, oldest first."""
        own_revs = {event.rev for event in self.own} - self._copy.merge_revs
        values = [None, *(facts.get(fact) for _, facts in self._stages)]
        return [
            Step(before, after)
            for (rev, _), before, after in zip(self._stages, values, values[1:], strict=False)
            if rev in own_revs and not agree(fact, before, after)
        ]

    @property
    def has_added(self) -> bool:
        """Whether any entry of its own still counts."""
        undone = undone_revisions(self._events)
        return any(isinstance(e, ev.RunEvent) and e.rev not in undone for e in self.own)

    @property
    def has_undone_shared(self) -> bool:
        """Whether it has undone an entry that the other copy still counts."""
        return any(isinstance(e, ev.Undo) and e.undoes in self._copy.shared_revs for e in self.own)


def chosen_facts(events: Iterable[Event]) -> set[Fact]:
    """The facts on which these events record a user's choice between two copies."""
    return {Fact(event.fact, event.name) for event in events if isinstance(event, ev.Chosen)}


@dataclass
class Parting:
    """One run's history in the two copies."""

    ours: RunHistory
    theirs: RunHistory

    @cached_property
    def _accounts(self) -> tuple[list[Facts], set[Fact]]:
        """Each account of the run at the parting, and the facts for which none holds."""
        both = (self.ours, self.theirs)
        if shown := [facts for each in both if (facts := each.at_parting) is not None]:
            return shown, set()
        # Each took in the other at the same time, or both a third copy.
        chosen = chosen_facts(event for each in both for event in (*each.own, *each.shared))
        return [_facts_after(each.shared) for each in both], chosen

    def value(self, fact: Fact) -> Any:
        """A fact's value where the copies parted: None if it had none, or UNKNOWN."""
        accounts, in_doubt = self._accounts
        first, last = accounts[0].get(fact), accounts[-1].get(fact)
        return first if agree(fact, first, last) and fact not in in_doubt else UNKNOWN
