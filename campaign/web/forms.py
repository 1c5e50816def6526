"""Reading what was typed into a form, and showing it again with a refusal at the right field."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flask import g, request

from campaign.api.visitors import Stale
from campaign.errors import CampaignError
from campaign.exchange.typed import number_in
from campaign.web.site import site

LONGEST_NAME = 60
HIDDEN_FIELDS = ("form", "once", "seen", "who", "was", "do")


class FieldError(CampaignError):
    """A refusal that belongs to the form's field of this name."""

    def __init__(self, field: str, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.field = field


@contextmanager
def at_field(name: str) -> Iterator[None]:
    """Turn a CampaignError raised in the `with` block into a FieldError at this field."""
    try:
        yield
    except (FieldError, Stale):
        raise
    except CampaignError as error:
        raise FieldError(name, error.cause, error.hint) from None


@contextmanager
def at_field_named(fields: Mapping[str, str]) -> Iterator[None]:
    """Put a refusal from the `with` block at the field that its message mentions first.

    `fields` maps a word of the message to a field's name. A refusal with none of them is left as it
    is.
    """
    try:
        yield
    except (FieldError, Stale):
        raise
    except CampaignError as error:
        text = f" {error.place or ''} {error.cause} ".replace("'", " ").replace(". ", " ")
        found = {at: name for word, name in fields.items() if (at := text.find(f" {word} ")) >= 0}
        if not found:
            raise
        raise FieldError(found[min(found)], error.cause, error.hint) from None


@dataclass
class Problem:
    """Why the named `form` was refused. It is shown once: at its field, its form, or on top."""

    form: str
    error: CampaignError
    is_shown: bool = False

    @property
    def field(self) -> str:
        """The name of the field that it is about, or ''."""
        return getattr(self.error, "field", "")

    @property
    def changes(self) -> Sequence[str]:
        """What others changed meanwhile, if that is the reason."""
        return getattr(self.error, "changes", ())

    @property
    def typed(self) -> list[str]:
        """What was typed, for when the page no longer has the form."""
        return [
            value for key, value in request.form.items(True) if value and key not in HIDDEN_FIELDS
        ]

    def take(self) -> "Problem | None":
        """Return the problem to the first place that asks to show it, and None after that."""
        was_shown, self.is_shown = self.is_shown, True
        return None if was_shown else self


def show_refusal(form: str, error: CampaignError | None) -> None:
    """Have the page show this error in that form, unless it has one to show already."""
    if error and "problem" not in g:
        g.problem = Problem(form, error)


class Form:
    """One form of the page being rendered, which the templates ask for values and errors.

    With `in_address`, it is sent by GET and its values are the query's. `once` is a random key that
    tells this copy of the form from any other.
    """

    def __init__(self, name: str, in_address: bool = False) -> None:
        self.name, self.in_address = name, in_address
        self.is_sent = request.form.get("form") == name
        self._typed = request.form if self.is_sent else request.args if in_address else None
        problem: Problem | None = g.get("problem")
        self.problem = problem if problem and problem.form == name else None
        self.once = f"{site().start_id}-{secrets.token_hex(8)}"

    def id(self, field: str) -> str:
        """Return an HTML id for a field, whatever characters its name has."""
        return f"{self.name}-{hashlib.sha256(field.encode()).hexdigest()[:8]}"

    def value(self, field: str, default: Any = "") -> Any:
        """Return what was typed in a field if this form was sent, and otherwise `default`."""
        return self._typed.get(field, default) if self._typed else default

    def error(self, field: str) -> Problem | None:
        """Return the problem with this field, if it has one that has not been shown yet."""
        return self.problem.take() if self.problem and self.problem.field == field else None


def typed(name: str) -> str:
    """Return a field of the form or the query, stripped; '' if it is missing."""
    return request.values.get(name, "").strip()


def typed_under(prefix: str) -> dict[str, str]:
    """Return the filled fields whose names start with `prefix`, by the rest of their names."""
    source = request.form if request.method == "POST" else request.args
    named = ((key, value.strip()) for key, value in source.items() if key.startswith(prefix))
    return {key.removeprefix(prefix): value for key, value in named if value}


def typed_number(name: str, unit: str = "") -> float | None:
    """Read a field as a number in `unit`; None if it is empty, FieldError if it is no number."""
    with at_field(name):
        return number_in(typed(name), unit) if typed(name) else None


def uploaded(field: str) -> list[tuple[str, bytes]]:
    """Return the name and content of each file that was chosen in a field."""
    return [(str(f.filename), f.read()) for f in request.files.getlist(field) if f.filename]


def store_upload(field: str) -> str:
    """Store a field's files, and return their key. Raises FieldError if there are none."""
    if not (files := uploaded(field)):
        raise FieldError(field, "No file was chosen.", "Choose one.")
    return site().uploads.store(files)


def tidy_name(text: str) -> str:
    """Cut a person's name to one line of at most 60 printable characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:LONGEST_NAME]
