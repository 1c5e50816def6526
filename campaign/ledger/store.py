"""Where events are kept: a JSON file that is only ever replaced whole, or memory."""

import getpass
import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import datetime
from glob import escape
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from campaign.errors import CampaignError
from campaign.files import read_bytes, write_file, writing
from campaign.ledger.events import FORMAT, Event, event_checker

LOCK_WAIT_S = 120
RESTORE = "It was left untouched. Restore it from a backup or version control, or mend that spot."
ENDING = b"\n]}\n"


class Store(Protocol):
    def read(self) -> list[Event]:
        """All events. The same list comes back for as long as nothing has changed."""

    def locked(self) -> AbstractContextManager[Any]: ...

    def append(self, events: list[Event]) -> None:
        """Add one revision to what was last read. Read and append under one lock."""


def _stamped(events: list[Event], earlier: list[Event]) -> list[Event]:
    user = "unknown"
    with suppress(OSError, KeyError, ImportError):
        user = getpass.getuser()
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    stamp = {"rev": earlier[-1]["rev"] + 1 if earlier else 1, "at": now, "by": user}
    return [stamp | event for event in events]


class MemoryStore:
    def __init__(self) -> None:
        self.events: list[Event] = []

    def read(self) -> list[Event]:
        return self.events

    def locked(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def append(self, events: list[Event]) -> None:
        self.events = [*self.events, *_stamped(events, self.events)]


def damaged(place: object, cause: str) -> CampaignError:
    return CampaignError(f"The ledger is damaged ({cause}).", RESTORE, place)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace")


class FileStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._content: bytes | None = None
        self._document = _empty()

    def read(self) -> list[Event]:
        content = read_bytes(self.path) if os.path.lexists(self.path) else None
        if content != self._content:
            self._document = _empty() if content is None else self._parse(content)
            self._content = content
        return self._document["events"]

    def _parse(self, content: bytes) -> dict[str, Any]:
        try:
            document = json.loads(content, parse_constant=_refuse_constant)
        except json.JSONDecodeError as error:
            merged = "it has merge markers" if b"\n<<<<<<< " in b"\n" + content else None
            cause = merged or ("it is cut short or not JSON" if content.strip() else "it is empty")
            raise damaged(f"{self.path}, line {error.lineno}", cause) from None
        except (ValueError, RecursionError) as error:
            raise damaged(self.path, str(error)) from None
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise CampaignError(
                f"The ledger has format {version}, newer than this program's {FORMAT}.",
                "It was left untouched. Update campaign.",
                self.path,
            )
        if version != FORMAT or not document.get("events"):
            raise damaged(self.path, "it has no format or no events")
        try:
            event_checker().validate_python(document["events"])
        except ValidationError as errors:
            error_at = errors.errors()[0]
            position, *keys = error_at["loc"] or (0,)
            place = f"{self.path}, event {int(position) + 1}"
            if error_at["type"] == "union_tag_invalid":
                raise CampaignError(
                    f"The ledger has an event of unknown type '{error_at['ctx']['tag']}'.",
                    "It was left untouched. Update campaign.",
                    place,
                ) from None
            raise damaged(place, f"{'.'.join(map(str, keys))}: {error_at['msg']}") from None
        return document

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases this lock when its holder dies, so it cannot go stale."""
        from filelock import FileLock, Timeout

        real = self.path.resolve()
        lock = FileLock(real.with_name(f".{real.name}.lock"))
        with writing(self.path):
            try:
                lock.acquire(timeout=LOCK_WAIT_S)
            except Timeout:
                raise CampaignError(
                    "Another command has been writing for minutes.", "Stop it or wait.", self.path
                ) from None
        try:
            for abandoned in real.parent.glob(f".{escape(real.name)}.*.tmp"):
                with suppress(OSError):
                    abandoned.unlink()
            yield
        finally:
            lock.release()

    def append(self, events: list[Event]) -> None:
        earlier = self._document["events"]
        events = _stamped(events, earlier)
        event_checker().validate_python(events)
        if self._content and self._content.endswith(ENDING) and [*self._document][-1] == "events":
            start = self._content.removesuffix(ENDING) + b",\n"
        else:
            others = {key: value for key, value in self._document.items() if key != "events"}
            start = _encoded(others)[:-1] + b', "events": [\n'
            start += b"".join(_encoded(event) + b",\n" for event in earlier)
        content = start + b",\n".join(map(_encoded, events)) + ENDING
        write_file(self.path, content)
        self._content, self._document = content, self._document | {"events": [*earlier, *events]}


def _empty() -> dict[str, Any]:
    return {"format": FORMAT, "events": []}
