"""Another copy's revisions in this ledger's terms: its IDs, revision numbers and settings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import events as ev
from campaign.ledger.events import Event
from campaign.ledger.parting import CopyHistory, Parting, RunHistory, entries, revisions_in_force
from campaign.ledger.replay import replay, undone_revisions
from campaign.ledger.state import State
from campaign.ledger.twins import twins

Revisions = list[list[Event]]
Logged = ev.SourceLogged | ev.MappingSettled


def share_first_revision(ours: Sequence[Event], theirs: Sequence[Event]) -> bool:
    """Whether two ledgers begin with the same revision, and so are copies of one campaign."""
    return bool(ours and theirs) and ours[0].uid == theirs[0].uid


def _ids_by_origin(revisions: Revisions) -> dict[tuple[str, int], int]:
    """IDs by what names a run in every copy: a revision that issued it, and its place there."""
    return {
        (revision[0].uid, place): event.id
        for revision in revisions
        for place, event in enumerate(e for e in revision if isinstance(e, ev.Issued))
    }


def _latest_by_key(events: Iterable[Event], undone: set[int]) -> dict[Any, Logged]:
    """The sources and tables' mappings that count, by what a later one would replace."""
    return {
        event.key if isinstance(event, ev.SourceLogged) else frozenset(event.headers): event
        for event in events
        if isinstance(event, Logged) and event.rev not in undone
    }


class Copies:
    """Two copies of one ledger, of which `ours` is to take in `theirs`."""

    def __init__(self, ours: Sequence[Event], theirs: Sequence[Event]) -> None:
        self.ours, self.theirs = ours, theirs
        self._revisions = revisions_in_force(ours), revisions_in_force(theirs)
        here, there = ({revision[0].uid for revision in each} for each in self._revisions)
        self._shared = here & there
        self.missing = [
            recorded
            for revision in self._revisions[1]
            if revision[0].uid not in here and (recorded := entries(revision))
        ]
        """The entries of each revision that theirs has and ours lacks."""

    @cached_property
    def our_state(self) -> State:
        """The state by our events."""
        return replay(self.ours)

    @cached_property
    def their_state(self) -> State:
        """The state by their events."""
        return replay(self.theirs)

    @cached_property
    def _origins(self) -> list[dict[tuple[str, int], int]]:
        return [_ids_by_origin(revisions) for revisions in self._revisions]

    @cached_property
    def _shared_ids(self) -> dict[int, int]:
        here, there = self._origins
        return {id: here[origin] for origin, id in there.items() if origin in here}

    @cached_property
    def twins(self) -> dict[int, int]:
        """Our ID for each of their runs that has come into our copy by itself."""

        def others(state: State, revisions: Revisions, shared: set[int]) -> list[Experiment]:
            """The runs that count and are not shared, with the labels that they came with."""
            issues = (e for revision in revisions for e in revision if isinstance(e, ev.Issued))
            labels = {event.id: event.label for event in issues if event.id not in shared}
            runs = ((state.experiments[id], label) for id, label in labels.items())
            return [
                run if label in ("", run.label) else replace(run, label=label)
                for run, label in runs
                if run.status != "undone"
            ]

        ours = others(self.our_state, self._revisions[0], {*self._shared_ids.values()})
        theirs = others(self.their_state, self._revisions[1], {*self._shared_ids})
        return twins(self.our_state, ours, self.their_state, theirs)

    @cached_property
    def ids(self) -> dict[int, int]:
        """Our ID for each of theirs. A new run keeps its ID if that is free here."""
        ids, taken = self._shared_ids | self.twins, self.our_state.experiments
        last = max([*taken, *self.their_state.experiments], default=0)
        for id in self._origins[1].values():
            if id not in ids:
                last += id in taken
                ids[id] = last if id in taken else id
        return ids

    @cached_property
    def carried(self) -> list[Event]:
        """Their missing revisions, numbered after ours, each under the settings it had there."""
        try:
            return list(self._carried_over())
        except KeyError:
            raise CampaignError(
                "The other copy recorded something for a run of a merge that it had undone.",
                "Merge in the other direction, or export it and import the table.",
            ) from None

    def _carried_over(self) -> Iterator[Event]:
        revs = {event.uid: event.rev for event in self.ours}
        uids = {event.rev: event.uid for event in self.theirs}
        logged = [event for event in self.theirs if isinstance(event, ev.SettingsLogged)]
        current, issued = self.our_state.declared.plain, set(self.our_state.experiments)
        for rev, revision in enumerate(self.missing, self.ours[-1].rev + 1):
            first = revision[0]
            revs[first.uid] = rev
            stamp = {"rev": rev, "at": first.at, "by": first.by, "uid": first.uid}
            then = next(e for e in reversed(logged) if e.rev <= first.rev)
            if then.settings != current:
                current = then.settings
                yield then.model_copy(update=stamp)
            for event in revision:
                update: dict[str, Any] = dict(stamp)
                if isinstance(event, ev.Undo):
                    update["undoes"] = revs[uids[event.undoes]]
                elif isinstance(event, ev.RunEvent):
                    update |= self._in_our_terms(event, issued)
                    issued.add(update["id"])
                yield event.model_copy(update=update)

    def _in_our_terms(self, event: ev.RunEvent, issued: set[int]) -> dict[str, Any]:
        """The fields of one of their events that differ here, where these IDs are `issued`."""
        id = self.ids[event.id]
        fields: dict[str, Any] = {"id": id}
        if isinstance(event, ev.Issued):
            first_id = event.former_id or event.id
            fields |= {"former_id": first_id if first_id != id else None, "is_known": id in issued}
        if isinstance(event, ev.Added) and event.repeat_of:
            fields["repeat_of"] = self.ids[event.repeat_of]
        if isinstance(event, ev.Remark) and (run := self.our_state.experiments.get(id)):
            fields["is_known"] = event.is_known or event.as_note in run.notes
        return fields

    @cached_property
    def _histories(self) -> list[CopyHistory]:
        return [CopyHistory(revisions, self._shared) for revisions in self._revisions]

    @cached_property
    def reached(self) -> list[tuple[Experiment, Experiment]]:
        """Each run of ours that their missing revisions are about, as it is here and there."""
        ours, theirs = self.our_state.experiments, self.their_state.experiments
        events, missing = self._histories[1].events, {each[0].rev for each in self.missing}
        ids = {id for there, id in self.ids.items() if any(e.rev in missing for e in events[there])}
        # Two of theirs can be one of ours, as twins that we matched. One that counts speaks for it.
        runs = sorted(map(theirs.__getitem__, self.ids), key=lambda run: run.status != "undone")
        versions = {self.ids[run.id]: run for run in runs}
        return [(ours[id], versions[id]) for id in sorted(ids & ours.keys())]

    @cached_property
    def new_runs(self) -> dict[int, Experiment]:
        """Their runs that we lack, by the IDs that they get here."""
        ours, theirs = self.our_state.experiments, self.their_state.experiments
        return {id: theirs[their_id] for their_id, id in self.ids.items() if id not in ours}

    def parting(self, our_id: int, their_id: int) -> Parting:
        """The history in the two copies of a run that both have."""
        here, there = self._histories
        return Parting(RunHistory(here, our_id), RunHistory(there, their_id))

    def logged_in_both(self) -> Iterator[tuple[Logged, Logged]]:
        """Our version and theirs of each source or mapping that both logged, and differently."""
        own = (event for event in self.ours if event.uid not in self._shared)
        here = _latest_by_key(own, undone_revisions(self.ours))
        there = _latest_by_key(self.carried, undone_revisions(self.carried))
        stamp = set(Event.model_fields)
        for key, theirs in there.items():
            if (ours := here.get(key)) and (
                ours.model_dump(exclude=stamp) != theirs.model_dump(exclude=stamp)
            ):
                yield ours, theirs
