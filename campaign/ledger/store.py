"""Where events are kept: a JSON file that is only ever replaced whole, or memory."""

import getpass
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import datetime
from glob import escape
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from campaign import limits
from campaign.bad_values import refusal_of
from campaign.errors import CampaignError
from campaign.files import read_bytes, replace_file
from campaign.ledger import lock
from campaign.ledger.events import FORMAT, Event, event_reader
from campaign.ledger.migrate import migrated

_LAST_LINE = b"\n]}\n"


class Store(Protocol):
    """A place that keeps a ledger's events. Its owner must let in one thread at a time."""

    def read(self) -> list[Event]:
        """All events. The same list comes back for as long as nothing has changed."""

    def locked(self) -> AbstractContextManager[Any]:
        """A context in which no other process can write."""

    def append(self, events: Sequence[Event], by: str) -> None:
        """Add these events to what was last read, as one revision by the person named `by`.

        Read and append under one lock. Events that a merge brings come first, and keep
        the revisions that they have.
        """


def login_name() -> str:
    """The name under which the user is logged in to this computer, or 'unknown'."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _stamped(events: Sequence[Event], earlier: list[Event], by: str) -> list[Event]:
    """The events, with the next revision, the time, the author and a uid on each new one."""
    stamp = {
        "rev": max((event.rev for event in [*earlier[-1:], *events]), default=0) + 1,
        "at": datetime.now().astimezone().isoformat(timespec="seconds"),
        "by": by,
        "uid": secrets.token_hex(8),
    }
    return [event if event.rev else event.model_copy(update=stamp) for event in events]


class MemoryStore:
    """A `Store` that writes nothing to disk, for simulated campaigns."""

    def __init__(self) -> None:
        self.events: list[Event] = []

    def read(self) -> list[Event]:
        """All events, oldest first."""
        return self.events

    def locked(self) -> AbstractContextManager[Any]:
        """A context that does nothing, as no other process can reach these events."""
        return nullcontext()

    def append(self, events: Sequence[Event], by: str) -> None:
        """Add one revision, as `Store.append` describes."""
        self.events = [*self.events, *_stamped(events, self.events, by)]


def damaged(place: object, cause: str) -> CampaignError:
    """The error to raise for a damaged ledger. `place` is its path, with any line or event."""
    return CampaignError(
        f"The ledger is damaged ({cause}).",
        "It was left untouched. Restore it from a backup or version control, or mend that spot.",
        place,
    )


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace")


def _why_not_json(content: bytes) -> str:
    if b"\n<<<<<<< " in b"\n" + content:
        return "it has merge markers"
    return "it is cut short or not JSON" if content.strip() else "it is empty"


class FileStore:
    """A `Store` in the JSON file at `path`, one event to a line. The first append creates it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._content: bytes | None = None
        self._events: list[Event] = []
        self._format = FORMAT
        self._is_appendable = False

    def read(self) -> list[Event]:
        """All events, oldest first and in today's format; none if there is no file yet.

        The same list comes back until the file changes. Raises CampaignError if the file is
        damaged or was written by a newer release.
        """
        content = read_bytes(self.path) if os.path.lexists(self.path) else None
        if content == self._content:
            return self._events
        if added := self._added_in(content or b""):
            self._events = [*self._events, *added]
        else:
            document, self._format = self._document(content)
            self._events = self._validated(document["events"])
            self._is_appendable = self._format == FORMAT and [*document][-1] == "events"
        self._content = content
        return self._events

    @property
    def _before_next_event(self) -> bytes:
        """The bytes that an append keeps; none if the file has to be written anew."""
        if self._content and self._is_appendable and self._content.endswith(_LAST_LINE):
            return self._content.removesuffix(_LAST_LINE) + b",\n"
        return b""

    def _added_in(self, content: bytes) -> list[Event]:
        """The events that another process has appended, if that is all that has changed.

        The earlier ones stay the same objects, so a long-lived reader need not replay them.
        """
        start = self._before_next_event
        if start and content.startswith(start) and content.endswith(_LAST_LINE):
            lines = content[len(start) : -len(_LAST_LINE)]
            # Reading the whole file gives any damage its right place.
            with suppress(ValueError, RecursionError, CampaignError):
                plain = json.loads(b"[%b]" % lines, parse_constant=_refuse_constant)
                return self._validated(plain, self._events[-1].rev)
        return []

    def _document(self, content: bytes | None) -> tuple[dict[str, Any], int]:
        """The file's values in today's format, and the format that it has on disk."""
        if content is None:
            return {"format": FORMAT, "events": []}, FORMAT
        try:
            document = json.loads(content, parse_constant=_refuse_constant)
        except json.JSONDecodeError as error:
            raise damaged(f"{self.path}, line {error.lineno}", _why_not_json(content)) from None
        except UnicodeDecodeError:
            raise damaged(self.path, "it is cut short or not saved as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise damaged(self.path, str(error)) from None
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise CampaignError(
                f"The ledger has format {version}, newer than this program's {FORMAT}.",
                "It was left untouched. Update campaign.",
                self.path,
            )
        events = document.get("events") if version in range(1, FORMAT + 1) else None
        if not (events and isinstance(events, list) and all(isinstance(e, dict) for e in events)):
            raise damaged(self.path, "it has no format or no events")
        return migrated(document), int(document["format"])

    def _validated(self, plain: list[dict[str, Any]], rev: int = 0) -> list[Event]:
        try:
            events: list[Event] = event_reader().validate_python(plain)
        except ValidationError as errors:
            error_at = errors.errors()[0]
            position, *_ = error_at["loc"] or (0,)
            place = f"{self.path}, event {int(position) + 1}"
            if error_at["type"] == "union_tag_invalid":
                raise CampaignError(
                    f"The ledger has an event of unknown type '{error_at['ctx']['tag']}'.",
                    "It was left untouched. Update campaign.",
                    place,
                ) from None
            raise damaged(place, refusal_of(errors).cause.removesuffix(".")) from None
        for position, event in enumerate(events, 1):
            if event.rev - rev not in (0, 1) or not event.rev:
                raise damaged(self.path, f"revision {event.rev} follows revision {rev}")
            if not (event.uid and event.at):
                raise damaged(f"{self.path}, event {position}", "it has no uid or no time")
            rev = event.rev
        return events

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A context in which no other process can write this ledger, as `lock.locked` gives."""
        real = self.path.resolve()
        with lock.locked(real):
            for abandoned in real.parent.glob(f".{escape(real.name)}.*.tmp"):
                with suppress(OSError):
                    abandoned.unlink()
            yield

    def append(self, events: Sequence[Event], by: str) -> None:
        """Add one revision, as `Store.append` describes, by replacing the file atomically.

        A file in an earlier format is first copied to a backup beside it. Raises CampaignError if
        the file would become too large to be read again.
        """
        stamped = _stamped(events, self._events, by)
        if not (start := self._before_next_event):
            document, _ = self._document(self._content)
            earlier = document.pop("events")
            try:
                start = _encoded(document)[:-1] + b', "events": [\n'
                start += b"".join(_encoded(event) + b",\n" for event in earlier)
            except ValueError:  # JSON reads 1e999 as infinity, and cannot write that back
                raise damaged(self.path, "it holds a number that is too large") from None
        content = start + b",\n".join(_encoded(event.plain()) for event in stamped) + _LAST_LINE
        if len(content) > limits.FILE_BYTES:
            raise CampaignError(
                f"That would take the ledger over its limit of {limits.FILE_BYTES / 1e6:g} MB. "
                "Nothing was changed.",
                "Store less at once, or start a new campaign that lists this one under learn_from.",
                self.path,
            )
        if self._content and self._format != FORMAT:
            self._back_up(self._content)
        replace_file(self.path, content)
        self._content, self._events = content, [*self._events, *stamped]
        self._format, self._is_appendable = FORMAT, True

    def _back_up(self, content: bytes) -> None:
        """Keep the file as an earlier release wrote it, without replacing another backup."""
        backup, count = self.path.with_name(f"{self.path.name}.format-{self._format}.bak"), 1
        while backup.exists() and read_bytes(backup) != content:
            count += 1
            backup = self.path.with_name(f"{self.path.name}.format-{self._format}.{count}.bak")
        replace_file(backup, content, like=self.path)
