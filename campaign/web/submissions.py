"""Taking a form: it counts once, however often it is sent, and is refused if it is stale."""

import hashlib
import secrets
from collections.abc import Callable, Hashable
from functools import partial, wraps
from typing import Any
from urllib.parse import urlencode

from flask import g, make_response, redirect, request, url_for
from werkzeug import Response

from campaign.errors import CampaignError
from campaign.ledger.replay import undone_revisions
from campaign.web.forms import UNDO_FIRST, show_refusal, typed
from campaign.web.services.visitors import Stale, Watched
from campaign.web.site import PATIENCE_S, Done, lab, progress_page, site, visitor
from campaign.web.tasks import Task

View = Callable[..., Done | str]


def refuse_if_changed(watched: Watched) -> None:
    """Have the coming write raise Stale if this has changed since the form was shown."""
    if "seen" in request.form:
        visitor().seen_rev = request.form.get("seen", 0, int)
        visitor().relies_on = visitor().relies_on or watched


def undo_revision(rev: int | None) -> str:
    """Undo a revision of the request's campaign, and say what was undone."""
    revision = lab().undo(rev)
    more = f", and {len(revision.changes) - 1} more" if len(revision.changes) > 1 else ""
    return f"Undid revision {revision.rev}: {revision.changes[0]}{more}."


def _form_key() -> Hashable:
    """What tells a form that is sent again from any other. An undo since makes it a new one."""
    seen, events = request.form.get("seen", 0, int), lab().files.events() if "lab" in g else []
    undone = frozenset(rev for rev in undone_revisions(events) if rev > seen > 0)
    return hashlib.sha256(repr([request.path, *request.form.items(True)]).encode()).digest(), undone


def respond(task: Task) -> Response:
    """Answer a submission with its progress, a redirect once it is done, or its refusal."""
    if not task.is_done_within(PATIENCE_S):
        url = url_for("home.work", id=task.id)
        return redirect(url, 303) if request.method == "POST" else progress_page(task, url)
    outcome = task.outcome.result()
    if not isinstance(outcome, Done):
        return make_response(*outcome)
    if not (outcome.message or outcome.cautions):
        return redirect(outcome.url, 303)
    key = secrets.token_hex(4)
    site().notices.setdefault(key, outcome)
    separator = "&" if "?" in outcome.url else "?"
    return redirect(f"{outcome.url}{separator}{urlencode({'said': key})}", 303)


def _attempt(
    view: View, page: Callable[..., Any], needs_name: bool, arguments: dict[str, Any]
) -> Done | tuple[str, int]:
    """Run a view. Returns Done if it did its work, and otherwise a page with its HTTP status."""
    try:
        if needs_name and not visitor().name:
            raise CampaignError("Give your name.", "It is kept with what you record.", field="who")
        if UNDO_FIRST in request.form and "lab" in g:
            said = undo_revision(request.form.get(UNDO_FIRST, 0, int))
            g.notice = Done("", f"{said} What you typed is kept, and not saved yet.")
            return page(**arguments), 200
        outcome = view(**arguments)
    except CampaignError as error:
        g.pop("state", None)
        show_refusal(request.form.get("form", ""), error)
        return page(**arguments), 409 if isinstance(error, Stale) else 422
    if isinstance(outcome, str):
        return outcome, 200
    cautions = dict.fromkeys([*outcome.cautions, *visitor().warnings])
    return Done(outcome.url, outcome.message, tuple(cautions))


def _ended_undone(task: Task) -> bool:
    outcome = task.outcome
    return outcome.done() and bool(outcome.exception() or not isinstance(outcome.result(), Done))


def submission(
    page: Callable[..., Any],
    *,
    slow: str = "",
    needs_name: bool = True,
    is_repeatable: bool = False,
) -> Callable[[View], Callable[..., Response]]:
    """Decorate a view that takes a form, and returns Done or a page to show.

    If it raises CampaignError, `page` is shown with the refusal and with what was typed. With a
    title in `slow`, the view runs in the background behind a progress page, where it can read no
    uploaded file. `needs_name` refuses a visitor who has not given theirs.

    The same form sent again gets the first answer, unless doing it twice does no harm: the view
    `is_repeatable`, or the form has files, which a view must only put aside for a preview.
    """

    def decorate(view: View) -> Callable[..., Response]:
        @wraps(view)
        def once(**arguments: Any) -> Response:
            tasks, new = site().tasks, Task(slow or "Saving")
            stamp = "" if is_repeatable or any(request.files.values()) else typed("once")
            if stamp and not stamp.startswith(site().start_id):
                refuse_if_changed("everything")  # it may have been sent before the restart too
            key = _form_key() if stamp else new.id
            task = tasks.forms.setdefault(key, new)
            if task is new:
                work = partial(_attempt, view, page, needs_name, arguments)
                if slow:
                    tasks.start(task, work)
                else:
                    task.run(work)
            try:
                return respond(task)
            finally:
                if _ended_undone(task):  # so that it may be tried again
                    tasks.forms.pop(key)

        return once

    return decorate
