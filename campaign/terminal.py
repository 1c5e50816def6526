"""Printing. Text is never read as markup, and control characters never reach the terminal."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL_CHARACTER = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass
class Transcript:
    """The warnings and progress of work that the bench page runs."""

    warnings: list[str] = field(default_factory=list)
    step: str = ""
    """The label of the latest progress bar, which has reached `done` of `total`."""
    done: float = 0
    total: float = 0

    def advance(self, amount: float) -> None:
        """Move the latest progress bar on, in the units of its `total`."""
        self.done += amount


transcript: ContextVar[Transcript | None] = ContextVar("transcript", default=None)
"""While it is set, warnings and progress go there, and nothing is printed."""


def printable(text: str) -> str:
    """The text with control characters, other than newlines, written out as escapes."""
    return _CONTROL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], text)


def console(*, stderr: bool = False) -> "Console":
    """A Rich console on standard output or error, which reads no markup or emoji in text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str | None = None) -> None:
    """Print a `text` in a Rich `style`. It is never wrapped, so that a command can be copied."""
    if not transcript.get():
        console().print(printable(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    """Print a warning `text` on standard error, or add it to the transcript if one is set."""
    if kept := transcript.get():
        kept.warnings.append(text)
    else:
        console(stderr=True).print(printable(text), style="yellow", soft_wrap=True)


def to_plain(value: Any) -> Any:
    """A `value` of dataclasses, arrays and paths as JSON values; NaN and infinity become null.

    A dataclass field declared with `repr=False` is left out.
    """
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {
            each.name: to_plain(getattr(value, each.name)) for each in fields(value) if each.repr
        }
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return to_plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PurePath) else value


def print_json(value: Any) -> None:
    """Print any `value` that `to_plain` takes as indented JSON, in ASCII, on standard output."""
    print(json.dumps(to_plain(value), indent=2))


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar named `label` on standard error, if that is a terminal.

    Yields a function that advances the bar by an amount, in the units of `total`.
    """
    if kept := transcript.get():
        kept.step, kept.done, kept.total = label, 0, total
        yield kept.advance
        return
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=total)
        yield lambda amount: bar.advance(task, amount)
