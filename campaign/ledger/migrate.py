"""A ledger of an earlier format, as today's. It happens in memory, until the first write."""

import hashlib
import json
from itertools import groupby
from typing import Any

from campaign.ledger.events import FORMAT


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """A ledger document of any known format, in today's.

    Format 3 only adds settings, fields and types of event, so those of format 2 stay as they are.
    """
    events = _from_format_1(document["events"]) if document["format"] == 1 else document["events"]
    return document | {"format": FORMAT, "events": events}


def _from_format_1(old: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each revision gains a `uid`, and the name of an imported file becomes a `table`."""
    events = []
    for _, group in groupby(old, key=lambda event: event.get("rev")):
        revision = list(group)
        # From the content, so that two copies of one old ledger agree on it.
        uid = hashlib.sha256(json.dumps(revision, sort_keys=True).encode()).hexdigest()[:16]
        for event in revision:
            stamp = {key: event[key] for key in ("rev", "at", "by") if key in event}
            event = stamp | {"uid": uid} | event
            key = {"added": "file", "result": "table"}.get(str(event.get("type")))
            if key in event:
                event["table"] = {"file": event.pop(key)}
            events.append(event)
    return events
