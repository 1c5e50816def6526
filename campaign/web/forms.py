"""Reading what was typed into a form, and showing it again with a refusal at the right field."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

from flask import g, request
from werkzeug.datastructures import ImmutableMultiDict

from campaign.errors import CampaignError
from campaign.exchange.typed import number_in
from campaign.remedies import Remedy
from campaign.web.services.visitors import Stale
from campaign.web.site import site

LONGEST_NAME = 60
PRESSED, UNDO_FIRST = "remedy", "undo-first"
"""The names of a remedy's button: one that sets fields, and one that undoes a revision."""
ON = "yes"
HIDDEN_FIELDS = ("form", "once", "seen", "who", "was", "do", UNDO_FIRST)


@contextmanager
def at_field(name: str) -> Iterator[None]:
    """Show a CampaignError from the `with` block at this field, whichever field it names itself."""
    try:
        yield
    except CampaignError as error:
        error.field = "" if isinstance(error, Stale) else name
        raise


@dataclass
class Problem:
    """Why the named `form` was refused. It is shown once: at its field, its form, or on top."""

    form: str
    error: CampaignError
    is_shown: bool = False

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


@dataclass(frozen=True)
class Control:
    """A field as a form shows it. `choices` are titles by value.

    `keeps` is what it holds now, if it takes several values and a remedy only adds one.
    """

    name: str
    title: str
    choices: Mapping[str, str] = field(default_factory=dict)
    is_file: bool = False
    keeps: str = ""

    def switched_on(self, remedy: Remedy) -> str:
        """Its value for a remedy that is a switch; '' if either of them is no switch."""
        return ON if list(self.choices) == [ON] and not remedy.example else ""


class Form:
    """One form of the page being rendered, which the templates ask for values and errors.

    With `in_address`, it is sent by GET and its values are the query's. `once` is a random key that
    tells this copy of the form from any other.

    A field named `batch_g` or `option.batch-g` stands for the option `batch-g`, one named
    `input.DGEBA` for the material, and `column.id` for the option `column` with `id=...`.
    `stands_for` gives the field of any other: {"weighed": "grams", "batch": "count"}. `buttons`
    gives the words of a remedy's button, by its option or by 'option=value'. Such an option needs
    no field: the button sends it under its own name. `values` stand before what was typed.
    """

    def __init__(
        self,
        name: str,
        in_address: bool = False,
        stands_for: Mapping[str, str] | None = None,
        buttons: Mapping[str, str] | None = None,
        values: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.in_address = name, in_address
        self._stands_for, self._buttons = stands_for or {}, buttons or {}
        self._controls: dict[str, Control] = {}
        self._values = values or {}
        self.is_sent, self.writes = request.form.get("form") == name, True
        self._typed = request.form if self.is_sent else request.args if in_address else None
        problem: Problem | None = g.get("problem")
        self.problem = problem if problem and problem.form == name else None
        self.once = f"{site().start_id}-{secrets.token_hex(8)}"

    def shown(self, writes: bool) -> str:
        """Note that the page has this form, and whether sending it changes anything."""
        g.setdefault("forms", {})[self.name], self.writes = self, writes
        return ""

    def labels(
        self,
        name: str,
        title: str,
        choices: Mapping[str, str] | Sequence[str] = (),
        is_file: bool = False,
        keeps: str = "",
    ) -> str:
        """Note a field's visible title, or that of a group such as `grams`, for messages to use."""
        titles = choices if isinstance(choices, Mapping) else {str(c): str(c) for c in choices}
        self._controls.setdefault(name, Control(name, title, titles, is_file, keeps))
        return ""

    def _stands(self, name: str, option: str) -> bool:
        own = self._stands_for.get(option, option)
        spellings = (own, own.replace("-", "_"))
        return bool(own) and (name in spellings or name.partition(".")[2] == own)

    def control_for(self, remedy: Remedy) -> tuple[Control, str] | None:
        """Return the field that a remedy sets, and its value if known; None if it has none."""
        own = self._stands_for.get(remedy.field, remedy.field)
        key, is_keyed, _ = (remedy.value or remedy.example).partition("=")
        if is_keyed and (control := self._controls.get(f"{own}.{key}")):
            value = remedy.value.partition("=")[2]
        else:
            option, value = remedy.field or key, remedy.value
            control = next((c for n, c in self._controls.items() if self._stands(n, option)), None)
        if not control:
            return None
        return control, value if not control.choices or value in control.choices else ""

    def button_for(self, remedy: Remedy) -> str:
        """Return the page's own words for a remedy's button; '' if it gave none."""
        words = self._buttons.get(f"{remedy.field}={remedy.value}", self._buttons.get(remedy.field))
        return "" if remedy.leave_out or remedy.example else words or ""

    def pressing(self, name: str, value: str) -> str:
        """Return what a button sends to set a field, with the answers of those pressed before."""
        earlier = g.get("pressed", {}) if self._typed else {}
        unseen = {key: each for key, each in earlier.items() if key not in self._controls}
        return urlencode(unseen | {name: value})

    def id(self, field: str) -> str:
        """Return an HTML id for a field, whatever characters its name has."""
        return f"{self.name}-{hashlib.sha256(field.encode()).hexdigest()[:8]}"

    def value(self, field: str, default: Any = "") -> Any:
        """Return what was typed in a field if this form was sent, and otherwise `default`."""
        return self._values.get(field, self._typed.get(field, default) if self._typed else default)

    def error(self, field: str) -> Problem | None:
        """Return the problem with this field, if it has one that has not been shown yet."""
        is_here = self.problem and self._stands(field, self.problem.error.field)
        return self.problem.take() if self.problem and is_here else None


def take_pressed() -> None:
    """Fill in the fields that a remedy's button sets, as if the user had typed them."""
    source = "form" if request.method == "POST" else "args"
    if PRESSED in (sent := getattr(request, source)):
        sent = sent.copy()
        g.pressed = dict(parse_qsl(sent.pop(PRESSED), keep_blank_values=True))
        for name, value in g.pressed.items():
            sent[name] = value
        setattr(request, source, ImmutableMultiDict(sent))


def typed(name: str) -> str:
    """Return a field of the form or the query, stripped; '' if it is missing."""
    return request.values.get(name, "").strip()


def typed_under(prefix: str) -> dict[str, str]:
    """Return the filled fields whose names start with `prefix`, by the rest of their names."""
    source = request.form if request.method == "POST" else request.args
    named = ((key, value.strip()) for key, value in source.items() if key.startswith(prefix))
    return {key.removeprefix(prefix): value for key, value in named if value}


def typed_number(name: str, unit: str = "") -> float | None:
    """Read a field as a number in `unit`; None if it is empty. What is no number is refused."""
    with at_field(name):
        return number_in(typed(name), unit) if typed(name) else None


def uploaded(field: str) -> list[tuple[str, bytes]]:
    """Return the name and content of each file that was chosen in a field."""
    return [(str(f.filename), f.read()) for f in request.files.getlist(field) if f.filename]


def store_upload(field: str) -> str:
    """Store a field's files, and return their key. Raises CampaignError if there are none."""
    if not (files := uploaded(field)):
        raise CampaignError("No file was chosen.", "Choose one.", field=field)
    return site().uploads.store(files)


def tidy_name(text: str) -> str:
    """Cut a person's name to one line of at most 60 printable characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:LONGEST_NAME]
