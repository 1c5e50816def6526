"""Which revision `undo` may reverse."""

from collections.abc import Sequence

from campaign.errors import CampaignError
from campaign.ledger import events as ev
from campaign.ledger.events import Event
from campaign.ledger.history import Revision, can_be_undone, latest_terms, revisions
from campaign.ledger.replay import undone_revisions
from campaign.remedies import Message, Remedy


def _subject(event: ev.RunEvent) -> str | None:
    """What of its run an event sets: one thing, '' for all of it, or None for nothing."""
    if isinstance(event, ev.Result):
        return f"result {event.outcome}"
    if isinstance(event, ev.Weighed | ev.Reissued | ev.Actual | ev.Labelled | ev.Dated):
        return event.type
    if isinstance(event, ev.Cleared) and event.fact != "status":
        return f"result {event.name}" if event.fact == "result" else event.fact
    is_aside = isinstance(event, ev.Attached | ev.Retracted) or getattr(event, "type", "") == "note"
    return None if is_aside else ""


def _undoing(rev: int) -> Remedy:
    return Remedy("rev", str(rev), command="undo")


def _check_nothing_rests_on(reversed_events: list[Event], later: list[Event]) -> None:
    subjects: dict[int, set[str | None]] = {}
    for event in reversed_events:
        if isinstance(event, ev.RunEvent):
            subjects.setdefault(event.id, set()).add(_subject(event))
    for event in reversed(later):
        if not isinstance(event, ev.RunEvent) or (subject := _subject(event)) is None:
            continue
        if subjects.get(event.id, set()) & {"", subject}:
            raise CampaignError(
                f"Revision {event.rev} builds on it, for run {event.id}.",
                Message("To undo that first, ", _undoing(event.rev)),
            )


def revision_to_undo(events: Sequence[Event], user: str, rev: int | None = None) -> Revision:
    """The revision that `undo` would reverse: `rev`, or else the latest that still counts.

    Raises CampaignError if there is none, if a later revision builds on it, or if no `rev` is given
    and the latest is not `user`'s own.
    """
    undone = undone_revisions(events)
    standing = [event for event in events if can_be_undone(event) and event.rev not in undone]
    if not standing:
        raise CampaignError("There is nothing to undo.", "To change settings, edit the YAML file.")
    chosen = [event for event in standing if event.rev == (rev or standing[-1].rev)]
    if not chosen:
        raise CampaignError(
            f"Revision {rev} cannot be undone: it is undone already, an undo, only settings, "
            "or not in the ledger.",
            Message("To see the revisions, ", Remedy(command="log")),
            field="rev",
        )
    revision = next(revisions(chosen, latest_terms(events)))
    if rev is None and revision.by != user:
        mine = [event.rev for event in standing if event.by == user]
        own = Message("\nFor your own last one, ", _undoing(mine[-1])) if mine else ""
        raise CampaignError(
            f"The last revision is {revision.by}'s, not yours ({revision.changes[0]}).",
            Message("To undo it all the same, ", _undoing(revision.rev), own),
        )
    brought = {r for event in chosen if isinstance(event, ev.Merged) for r in event.revisions}
    _check_nothing_rests_on(
        [*chosen, *(event for event in standing if event.rev in brought)],
        [event for event in standing if event.rev > revision.rev],
    )
    return revision
