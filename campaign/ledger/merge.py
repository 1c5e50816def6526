"""Joining two copies of a ledger that parted, with nothing lost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from campaign.errors import CampaignError
from campaign.ledger import events as ev
from campaign.ledger.edits import objections_of_runs
from campaign.ledger.events import Event
from campaign.ledger.history import settings_changes
from campaign.ledger.reconcile import Side, reconciled
from campaign.ledger.replay import replay, undone_revisions
from campaign.spec import Settings


@dataclass
class Merge:
    """What a merge brought in."""

    revisions: int = 0
    added: list[int] = field(default_factory=list)
    """The other copy's new experiments, by their IDs here."""
    renumbered: dict[int, int] = field(default_factory=dict)
    """From the ID in the other copy to the ID here, where they differ."""
    changed: list[int] = field(default_factory=list)
    """Experiments of both copies that the other had recorded something for."""
    notes: list[str] = field(default_factory=list)
    has_other_numbers: bool = False
    """Whether an earlier merge has left some runs with different IDs in the two copies."""


def _revisions_in_force(events: Sequence[Event]) -> list[list[Event]]:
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


def _records_something(revision: list[Event]) -> bool:
    return any(not isinstance(event, ev.SettingsLogged | ev.Merged) for event in revision)


def share_first_revision(ours: Sequence[Event], theirs: Sequence[Event]) -> bool:
    """Whether two ledgers begin with the same revision, and so are copies of one campaign."""
    return bool(ours and theirs) and ours[0].uid == theirs[0].uid


def missing_revisions(ours: Sequence[Event], theirs: Sequence[Event]) -> list[list[Event]]:
    """The events of each revision that `theirs` has and `ours` lacks.

    Revisions that only log settings or a merge are left out.
    """
    known = {revision[0].uid for revision in _revisions_in_force(ours)}
    return [
        r for r in _revisions_in_force(theirs) if r[0].uid not in known and _records_something(r)
    ]


def _ids_by_origin(revisions: list[list[Event]]) -> dict[tuple[str, int], int]:
    """IDs by what names a run in every copy: the revision that issued it, and its place there."""
    return {
        (revision[0].uid, place): event.id
        for revision in revisions
        for place, event in enumerate(e for e in revision if isinstance(e, ev.Issued))
    }


def _our_ids(ours: Sequence[Event], theirs: Sequence[Event]) -> dict[int, int]:
    """Our ID for each of theirs. A new run keeps its ID if that is free here."""
    here = _ids_by_origin(_revisions_in_force(ours))
    there = _ids_by_origin(_revisions_in_force(theirs))
    taken = {event.id for event in ours if isinstance(event, ev.Issued)}
    last = max([*taken, *(e.id for e in theirs if isinstance(e, ev.Issued))], default=0)
    ids = {}
    for key, id in there.items():
        if key in here:
            ids[id] = here[key]
        elif id in taken:
            last += 1
            ids[id] = last
        else:
            ids[id] = id
    return ids


def _carried_over(
    ours: Sequence[Event], theirs: Sequence[Event], ids: Mapping[int, int]
) -> Iterator[Event]:
    """Their new revisions after ours, each under the settings that it had there."""
    revs = {event.uid: event.rev for event in ours}
    uids = {event.rev: event.uid for event in theirs}
    logged = [event for event in theirs if isinstance(event, ev.SettingsLogged)]
    current = next(e.settings for e in reversed(ours) if isinstance(e, ev.SettingsLogged))
    for rev, revision in enumerate(missing_revisions(ours, theirs), ours[-1].rev + 1):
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
                update["id"] = ids[event.id]
            if isinstance(event, ev.Issued):
                first_id = event.former_id or event.id
                update["former_id"] = first_id if first_id != ids[event.id] else None
            if isinstance(event, ev.Added) and event.repeat_of:
                update["repeat_of"] = ids[event.repeat_of]
            if not isinstance(event, ev.SettingsLogged | ev.Merged):
                yield event.model_copy(update=update)


def merged(
    ours: Sequence[Event],
    theirs: Sequence[Event],
    settings: Settings,
    file: str,
    keep: Mapping[int | None, Side],
) -> tuple[list[Event], Merge]:
    """The events to append that take in what the other copy recorded, and a summary of them.

    `settings` are today's, and `file` is the other copy's name. `keep` says whose value wins a
    conflict, by our ID or, under None, for all runs. Raises CampaignError if the ledgers are not
    copies of one campaign, their runs do not fit `settings`, or a conflict remains.
    """
    if not share_first_revision(ours, theirs):
        raise CampaignError(
            "These two ledgers have no common start, so they are not copies of one campaign.",
            "To bring in its results, export it and import the table.",
        )
    if not (new := missing_revisions(ours, theirs)):
        return [], Merge()
    their_state, ids = replay(theirs), _our_ids(ours, theirs)
    if objection := next(objections_of_runs(their_state, settings), None):
        raise CampaignError(
            f"The other copy's runs do not fit this campaign file. {objection.cause}",
            "Make the same edit here as was made there, and merge again.",
        )
    try:
        carried = list(_carried_over(ours, theirs, ids))
    except KeyError:
        raise CampaignError(
            "The other copy recorded something for a run of a merge that it had undone.",
            "Merge in the other direction, or export it and import the table.",
        ) from None
    shared = {revision[0].uid for revision in _revisions_in_force(theirs)}
    common = replay([e for e in ours if e.uid in shared or isinstance(e, ev.SettingsLogged)])
    closing: list[Event] = []
    if any(isinstance(event, ev.SettingsLogged) for event in carried) or (
        replay(ours).declared.plain != settings.plain
    ):
        closing.append(ev.SettingsLogged(settings=settings.plain))
    joined = replay([*ours, *carried, *(e.model_copy(update={"rev": -1}) for e in closing)])
    mended, notes = reconciled(common, replay(ours), their_state, joined, ids, keep)
    issued = [event.id for event in carried if isinstance(event, ev.Issued)]
    touched = {event.id for event in carried if isinstance(event, ev.RunEvent)}
    renumbered = {there: here for there, here in ids.items() if there != here and here in issued}
    if differences := settings_changes(settings.plain, their_state.declared.plain):
        listed = "; ".join(differences[:8])
        if len(differences) > 8:
            listed += "; and more"
        notes.append(
            f"From this campaign file to the other's: {listed}. Edit this one if that should hold "
            "here."
        )
    has_other_numbers = any(there != here and here not in issued for there, here in ids.items())
    if has_other_numbers:
        notes.append(
            "The two copies now number some runs differently, so a result could land on the "
            "wrong run. "
            "Keep the ledger whose numbers are on the samples, merge into it, and copy it over "
            "the other."
        )
    elif renumbered:
        notes.append("Then copy this ledger over the other, so that both have the same numbers.")
    merge = ev.Merged(file=file, revisions=sorted({event.rev for event in carried}))
    summary = Merge(
        len(new), issued, renumbered, sorted(touched - set(issued)), notes, has_other_numbers
    )
    return [*carried, *closing, merge, *mended], summary
