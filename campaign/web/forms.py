"""Forms: each counts once, is told if it is stale, and comes back as typed if it is refused."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from flask import g, make_response, redirect, request, url_for
from werkzeug import Response

from campaign.api.shared import Stale, Watched
from campaign.errors import CampaignError
from campaign.exchange.typed import number_in
from campaign.web.site import PATIENCE_S, Done, progress_page, site, visitor
from campaign.web.tasks import Task

LONGEST_NAME = 60
PLUMBING = ("form", "once", "seen", "who", "was", "do")


class FieldError(CampaignError):
    """A refusal that belongs to the form's field of this name."""

    def __init__(self, field: str, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.field = field


@contextmanager
def at_field(name: str) -> Iterator[None]:
    try:
        yield
    except (FieldError, Stale):
        raise
    except CampaignError as error:
        raise FieldError(name, error.cause, error.hint) from None


@contextmanager
def at_field_named(fields: Mapping[str, str]) -> Iterator[None]:
    """Put a refusal at the field whose word comes first in it. `fields` is by word."""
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
    """Why a form was refused. The page shows it once: at its field, its form, or else on top."""

    form: str
    error: CampaignError
    is_shown: bool = False

    @property
    def field(self) -> str:
        return getattr(self.error, "field", "")

    @property
    def changes(self) -> Sequence[str]:
        return getattr(self.error, "changes", ())

    @property
    def typed(self) -> list[str]:
        """What was typed, for when the page no longer has the form."""
        return [value for key, value in request.form.items(True) if value and key not in PLUMBING]

    def take(self) -> "Problem | None":
        was_shown, self.is_shown = self.is_shown, True
        return None if was_shown else self


def refuse(form: str, error: CampaignError | None) -> None:
    """Have the page show this error in that form, unless it has one to show already."""
    if error and "problem" not in g:
        g.problem = Problem(form, error)


class Form:
    """One form of the page being rendered. With `in_address`, its values are the query's."""

    def __init__(self, name: str, in_address: bool = False) -> None:
        self.name, self.in_address = name, in_address
        self.is_sent = request.form.get("form") == name
        self._typed = request.form if self.is_sent else request.args if in_address else None
        problem: Problem | None = g.get("problem")
        self.problem = problem if problem and problem.form == name else None
        self.once = f"{site().started}-{secrets.token_hex(8)}"

    def id(self, field: str) -> str:
        return f"{self.name}-{hashlib.sha256(field.encode()).hexdigest()[:8]}"

    def value(self, field: str, default: Any = "") -> Any:
        return self._typed.get(field, default) if self._typed else default

    def error(self, field: str) -> Problem | None:
        return self.problem.take() if self.problem and self.problem.field == field else None


def typed(name: str) -> str:
    return request.values.get(name, "").strip()


def typed_under(prefix: str) -> dict[str, str]:
    """The filled fields whose names start with `prefix`, by the rest of their names."""
    source = request.form if request.method == "POST" else request.args
    named = ((key, value.strip()) for key, value in source.items() if key.startswith(prefix))
    return {key.removeprefix(prefix): value for key, value in named if value}


def typed_number(name: str, unit: str = "") -> float | None:
    with at_field(name):
        return number_in(typed(name), unit) if typed(name) else None


def uploaded(field: str) -> list[tuple[str, bytes]]:
    """The name and content of each file that was chosen."""
    return [(str(f.filename), f.read()) for f in request.files.getlist(field) if f.filename]


def kept_upload(field: str) -> str:
    """The key under which the field's files now wait."""
    if not (files := uploaded(field)):
        raise FieldError(field, "No file was chosen.", "Choose one.")
    return site().uploads.keep(files)


def relying_on(watched: Watched) -> None:
    """Refuse the coming write if this has changed since the form was shown."""
    if "seen" in request.form:
        visitor().seen_rev = request.form.get("seen", 0, int)
        visitor().relies_on = visitor().relies_on or watched


def tidy_name(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:LONGEST_NAME]


def _fingerprint() -> str:
    """Of all that was sent, so that a form which was changed and sent again is another one."""
    digest = hashlib.sha256(repr([request.path, *request.form.items(True)]).encode())
    for _, file in request.files.items(True):
        digest.update(hashlib.sha256(file.read()).digest())
        file.seek(0)
    return digest.hexdigest() if request.form.get("once") else secrets.token_hex(8)


def answer(task: Task) -> Response:
    """To a submission: its progress, the way on from it, or its page with what went wrong."""
    if not task.is_done_within(PATIENCE_S):
        url = url_for("home.work", id=task.id)
        return redirect(url, 303) if request.method == "POST" else progress_page(task, url)
    if not isinstance(outcome := task.outcome.result(), Done):
        return make_response(*outcome)
    if not (outcome.message or outcome.cautions):
        return redirect(outcome.url, 303)
    site().notices.keep(said := secrets.token_hex(4), outcome)
    return redirect(
        f"{outcome.url}{'&' if '?' in outcome.url else '?'}{urlencode({'said': said})}", 303
    )


def submission(
    page: Callable[..., Any], *, slow: str = "", needs_name: bool = True
) -> Callable[[Callable[..., Done | str]], Callable[..., Response]]:
    """For a view that takes a form. If it raises CampaignError, `page` is shown with that.

    With a title in `slow`, it runs in the background, where it can read no uploaded file.
    """

    def decorate(view: Callable[..., Done | str]) -> Callable[..., Response]:
        def attempt(**named: Any) -> Done | tuple[str, int]:
            try:
                if needs_name and not visitor().name:
                    raise FieldError("who", "Give your name.", "It is kept with what you record.")
                if not request.form.get("once", site().started).startswith(site().started):
                    relying_on("everything")  # it may have been sent before the restart too
                outcome = view(**named)
            except CampaignError as error:
                g.pop("state", None)
                refuse(request.form.get("form", ""), error)
                return page(**named), 409 if isinstance(error, Stale) else 422
            if isinstance(outcome, str):
                return outcome, 200
            cautions = dict.fromkeys([*outcome.cautions, *visitor().warnings])
            return Done(outcome.url, outcome.message, tuple(cautions))

        @wraps(view)
        def once(**named: Any) -> Response:
            tasks, key = site().tasks, _fingerprint()
            if (task := tasks.forms.keep(key, new := Task(slow or "Saving"))) is new:
                if slow:
                    tasks.start(task, lambda: attempt(**named))
                else:
                    task.run(lambda: attempt(**named))
            outcome = task.outcome
            try:
                return answer(task)
            finally:  # only what was done must not be done again
                if outcome.done() and (outcome.exception() or type(outcome.result()) is not Done):
                    tasks.forms.pop(key)

        return once

    return decorate
