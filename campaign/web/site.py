"""What all requests share, and what every page does: find its campaign, wait, and render."""

import math
import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast
from urllib.parse import quote, urlencode

from flask import abort, current_app, g, make_response, render_template, request
from werkzeug import Response

from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import State
from campaign.ledger.naming import BY_ID
from campaign.web.access import Access, host_name, is_loopback
from campaign.web.services.shared import SharedCampaign
from campaign.web.services.uploads import Uploads
from campaign.web.services.visitors import Visitor, acting_as, warn_visitor
from campaign.web.services.workspace import Workspace
from campaign.web.tasks import Recent, Task, Tasks

PATIENCE_S = 1.5
"""How long a request waits for its work, before it answers with the progress so far."""
Value = TypeVar("Value")


@dataclass(frozen=True)
class Done:
    """A form's work is done: where to go, and what to say there."""

    url: str
    message: str = ""
    cautions: tuple[str, ...] = ()


@dataclass
class Site:
    """What one server's requests share. `notices` are messages on their way through a redirect."""

    workspace: Workspace
    uploads: Uploads
    access: Access
    port: int
    tasks: Tasks = field(default_factory=Tasks)
    notices: Recent[Done] = field(default_factory=lambda: Recent(200))
    start_id: str = field(default_factory=lambda: secrets.token_hex(4))
    """Tells this server's forms from those that it made before a restart."""

    @cached_property
    def origin(self) -> str:
        """The page's address with no path, as another device would use it."""
        return self.access.origin(self.port)


def site() -> Site:
    """Return the Site that is serving this request."""
    return cast(Site, current_app.extensions["campaign"])


def visitor() -> Visitor:
    """Return who is making this request."""
    return cast(Visitor, g.visitor)


def lab() -> SharedCampaign:
    """Return the campaign that the address names."""
    return cast(SharedCampaign, g.lab)


def state() -> State:
    """Return that campaign's state, read once for each request.

    If the campaign file is broken, the settings that were last logged are used.
    """
    if "state" not in g:
        g.state = lab().state(lenient=True)
    return cast(State, g.state)


def run_or_404(id: int | str) -> Experiment:
    """Find a run by its ID, or end the request with 'not found'."""
    now = state()
    try:
        return now.find(f"{BY_ID}{id}")
    except CampaignError:
        abort(404, f"There is no run {id} here.")


def link_for_devices(path: str) -> str:
    """Make a full address for a path, with no token, that a tablet can open if any can."""
    is_reachable = not is_loopback(host_name(request.host))
    return (request.host_url.rstrip("/") if is_reachable else site().origin) + path


def this_path() -> str:
    """Return the request's path, quoted, and safe to redirect to."""
    return "/" + quote(request.path.lstrip("/"))


def this_page(**changes: Any) -> str:
    """Return the page's address, with `changes` to its query. None removes a key."""
    changes = {"said": None, "task": None, "token": None} | changes
    kept = [pair for pair in request.args.items(True) if pair[0] not in changes]
    query = urlencode([*kept, *(pair for pair in changes.items() if pair[1] is not None)])
    return f"{this_path()}?{query}" if query else this_path()


def page_of(items: list[Value], size: int) -> dict[str, Any]:
    """Cut a list into pages of `size`, and return the one that the address asks for.

    The keys are `items`, `page` (from 1) and `pages`.
    """
    pages = max(1, math.ceil(len(items) / size))
    page = min(max(request.args.get("page", 1, int), 1), pages)
    return {"items": items[(page - 1) * size : page * size], "page": page, "pages": pages}


def progress_page(task: Task, url: str) -> Response:
    """Show a task's progress, on a page that loads `url` half a second later by itself."""
    response = make_response(render_template("working.html", task=task, url=url), 202)
    response.headers["Refresh"] = f"0.5; url={url}"
    return response


def computed_once(
    title: str, subject: Hashable, version: Hashable, work: Callable[[], Value]
) -> Value:
    """Return `work()`, which is done only once for each `version` of a `subject`.

    If it takes long, this ends the request with a progress page under `title`, which asks again. A
    reader who has been waiting gets what they waited for, even if there is a newer version. What
    `work` raises is raised here, and is not remembered.
    """
    views, key = site().tasks.views, (subject, version)

    def with_warnings() -> tuple[Value, list[str]]:
        with acting_as(own := Visitor()):
            return work(), own.warnings

    awaited = {e.id: e for e in views.values() if e.subject == subject and not e.is_delivered}
    new = Task(title, subject=subject)
    task = awaited.get(request.args.get("task", "")) or views.setdefault(key, new)
    if task is new:
        views.drop(lambda each: each.subject == subject and each.is_delivered)
        site().tasks.start(task, with_warnings)
    # A refused form must come back with its page, and has no address to be asked for again.
    if not task.is_done_within(PATIENCE_S if request.method != "POST" else None):
        abort(progress_page(task, this_page(task=task.id)))
    task.is_delivered = True
    if task.outcome.exception():
        views.pop(key)
    value, warnings = task.outcome.result()
    for warning in warnings:
        warn_visitor(warning)
    return cast(Value, value)


def value_or_refusal(work: Callable[[], Value]) -> tuple[Value | None, CampaignError | None]:
    """Return (`work()`, None), or (None, the CampaignError that it raised).

    This is for a page that is still worth showing when one part of it is refused.
    """
    try:
        return work(), None
    except CampaignError as refusal:
        return None, refusal
