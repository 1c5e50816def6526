"""The people who share a campaign: who is acting, and whether what they saw is still true."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Literal

from campaign.errors import CampaignError
from campaign.ledger import Event, history
from campaign.ledger import events as ev
from campaign.ledger.replay import undone_revisions

Watched = int | Literal["new runs", "everything"]
"""What a write relies on: one run (by its ID), that no runs were issued, or the whole ledger."""


@dataclass
class Visitor:
    """Who is acting, and the warnings that have been gathered for them.

    Their next write raises Stale if what it `relies_on` has changed since revision `seen_rev`.
    """

    name: str = ""
    warnings: list[str] = field(default_factory=list)
    seen_rev: int = 0
    relies_on: Watched | None = None


class Stale(CampaignError):
    """What the user was looking at has changed. `changes` says how, a line each."""

    def __init__(self, changes: Sequence[str]) -> None:
        super().__init__(
            "This changed while you had the page open, so nothing was saved.",
            "What you typed is kept. Check it against the changes, and send it again.",
        )
        self.changes = list(changes)


_visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)


@contextmanager
def acting_as(visitor: Visitor) -> Iterator[None]:
    """Have every shared campaign act for this visitor, within the `with` block."""
    token = _visitor.set(visitor)
    try:
        yield
    finally:
        _visitor.reset(token)


def visitor_name() -> str:
    """Return the name of whoever is acting, or '' if nobody is or they gave none."""
    return visitor.name if (visitor := _visitor.get()) else ""


def warn_visitor(text: str) -> None:
    """Add a warning for whoever is acting, unless they have it already."""
    if (visitor := _visitor.get()) and text not in visitor.warnings:
        visitor.warnings.append(text)


def revisions_of_run(events: Sequence[Event], id: int) -> list[history.Revision]:
    """List the revisions that touch a run or undo one that does, with only that run's changes."""
    revs = {event.rev for event in events if isinstance(event, ev.RunEvent) and event.id == id}
    own = [
        event
        for event in events
        if (isinstance(event, ev.RunEvent) and event.id == id)
        or (isinstance(event, ev.Undo) and event.undoes in revs)
    ]
    undone = undone_revisions(events)
    revisions = history.revisions(own, history.latest_terms(events))
    return [replace(each, undone=each.rev in undone) for each in revisions]


def check_unchanged(events: Sequence[Event]) -> None:
    """Raise Stale if the ledger's `events` change what the acting visitor relies on."""
    visitor = _visitor.get()
    if not (visitor and events and visitor.relies_on) or visitor.seen_rev >= events[-1].rev:
        return
    if isinstance(visitor.relies_on, int):
        revisions = revisions_of_run(events, visitor.relies_on)
    elif visitor.relies_on == "new runs":
        revisions = list(history.revisions([e for e in events if isinstance(e, ev.Issued)]))
    else:
        revisions = list(history.revisions(events))
    if later := [each for each in revisions if each.rev > visitor.seen_rev]:
        raise Stale([f"{each.by}: {change}" for each in later for change in each.changes])
