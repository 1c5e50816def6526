"""The ledger's revisions in words, and which one `undo` reverses."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from campaign.edits import changes
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.state import undone_revisions


@dataclass(frozen=True)
class Revision:
    rev: int
    at: str
    by: str
    undone: bool
    changes: list[str]


def _result(event: Event) -> str:
    values = ", ".join(f"{value:g}" for value in event["specimens"])
    verb = {"new": "=", "add": "gained the specimen", "correct": "corrected to"}[event["action"]]
    text = f"{event['outcome']} {verb} {values} {event.get('unit', '')}".strip()
    files = ", ".join(file["name"] for file in event.get("files", []))
    return text + f" from {files}" * bool(files) + f" ({event.get('reason')})" * ("reason" in event)


def _in_words(event: Event) -> str:
    kind = event["type"]
    if kind == "undo":
        return f"undid revision {event['undoes']}"
    if kind == "phase_ended":
        return f"phase {event['phase']} ended: {event['text']}"
    if kind == "result":
        what = _result(event)
    elif kind == "weighed":
        what = "weighed " + ", ".join(f"{n} {g:g} g" for n, g in event["weighed_g"].items() if g)
    elif kind == "suggested":
        what = f"suggested by {event['strategy']}"
    elif kind == "added":
        what = f"imported from {event['file']}" if "file" in event else "added"
    else:
        what = f"{kind}: {event['text']}" if event["text"] else kind
    return f"experiment {event['id']}: {what}"


def revisions(events: list[Event]) -> Iterator[Revision]:
    undone, settings = undone_revisions(events), None
    for rev, group in groupby(events, key=lambda event: event["rev"]):
        lines = []
        for event in group:
            if event["type"] != "settings":
                lines.append(_in_words(event))
                continue
            edits = "; ".join(changes(settings, event["settings"])) if settings else "logged"
            lines.append(f"settings: {edits}")
            settings = event["settings"]
        yield Revision(rev, event["at"], event["by"], rev in undone, lines)


def last_undoable(events: list[Event]) -> Revision:
    undone = undone_revisions(events)
    reversible = [
        e for e in events if e["type"] not in ("settings", "undo") and e["rev"] not in undone
    ]
    if not reversible:
        raise CampaignError("There is nothing to undo.", "To change settings, edit the YAML file.")
    return next(revisions([event for event in reversible if event["rev"] == reversible[-1]["rev"]]))
