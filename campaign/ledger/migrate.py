"""A ledger of an earlier format, as today's. It happens in memory, until the first write."""

import hashlib
import json
from itertools import groupby
from typing import Any


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """A ledger document of format 1, converted to format 2.

    Each revision gains a `uid`, and the name of an imported file becomes a `table`.
    """
    events = []
    for _, group in groupby(document["events"], key=lambda event: event.get("rev")):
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
    return document | {"format": 2, "events": events}
