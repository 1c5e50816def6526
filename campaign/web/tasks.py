"""Work that may outlast a request, and what was done lately, so that nothing is done twice."""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import Any, Generic, TypeVar

from campaign.terminal import Transcript, transcript

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The latest `size` values, by key. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def setdefault(self, key: Hashable, value: Value) -> Value:
        """Return the value that has this key, storing `value` under it if there is none."""
        with self._lock:
            value = self._values.setdefault(key, value)
            self._values.move_to_end(key)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
            return value

    def pop(self, key: Hashable) -> Value | None:
        """Remove and return the value of a key; None if there is none."""
        with self._lock:
            return self._values.pop(key, None)

    def drop(self, is_outdated: Callable[[Value], bool]) -> None:
        """Remove the values for which this is true."""
        with self._lock:
            self._values = OrderedDict(p for p in self._values.items() if not is_outdated(p[1]))

    def values(self) -> list[Value]:
        """List the values, oldest first."""
        with self._lock:
            return list(self._values.values())


@dataclass
class Task:
    """One piece of work, whose `title` and `progress` a page can show while it runs.

    `outcome` gets its result or its exception. For a report or a preview, `subject` says what it is
    of, and `is_delivered` whether a reader has had it.
    """

    title: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    progress: Transcript = field(default_factory=Transcript)
    outcome: Future[Any] = field(default_factory=Future)
    subject: Hashable = None
    is_delivered: bool = False

    def run(self, work: Callable[[], Any]) -> None:
        """Do the work in this thread, with its progress and warnings going to `progress`."""
        token = transcript.set(self.progress)
        try:
            self.outcome.set_result(work())
        except Exception as error:
            self.outcome.set_exception(error)
        finally:
            transcript.reset(token)

    def is_done_within(self, seconds: float | None) -> bool:
        """Wait for the work, and say whether it ended in time. None waits for good."""
        return bool(wait([self.outcome], seconds).done)


class Tasks:
    """A server's latest tasks: `forms` are submissions; `views` are reports, previews, analyses."""

    def __init__(self) -> None:
        self.forms, self.views = Recent[Task](500), Recent[Task](16)
        self._warming: Thread | None = None

    def warm_up(self, load: Callable[[], None]) -> None:
        """Run this in the background. Work that is started meanwhile waits for it."""
        self._warming = Thread(target=load, daemon=True)
        self._warming.start()

    def wait_until_warm(self) -> None:
        """Call this before importing the numerics: two threads that do can trip each other."""
        if self._warming:
            self._warming.join()

    def start(self, task: Task, work: Callable[[], Any]) -> None:
        """Run a task in a thread of its own, which still sees the request that asked for it."""

        def when_warm() -> None:
            self.wait_until_warm()
            task.run(work)

        Thread(target=copy_context().run, args=[when_warm], daemon=True).start()
