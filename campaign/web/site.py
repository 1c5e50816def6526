"""What all requests share, and what every page does: find its campaign, wait, and render."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast
from urllib.parse import quote, urlencode

from flask import abort, current_app, g, make_response, render_template, request
from werkzeug import Response

from campaign.api.shared import SharedCampaign, Visitor, acting_as
from campaign.api.uploads import Uploads
from campaign.api.workspace import Workspace
from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import State
from campaign.web.access import Access, host_name, is_loopback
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
    workspace: Workspace
    uploads: Uploads
    access: Access
    port: int
    tasks: Tasks = field(default_factory=Tasks)
    notices: Recent[Done] = field(default_factory=lambda: Recent(200))
    started: str = field(default_factory=lambda: secrets.token_hex(4))
    """Tells this server's forms from those that it made before a restart."""

    @cached_property
    def origin(self) -> str:
        return self.access.origin(self.port)


def site() -> Site:
    return cast(Site, current_app.extensions["campaign"])


def visitor() -> Visitor:
    return cast(Visitor, g.visitor)


def lab() -> SharedCampaign:
    """The campaign that the address names."""
    return cast(SharedCampaign, g.lab)


def state() -> State:
    """Its state for this page. A broken campaign file gives way to the settings last logged."""
    if "state" not in g:
        g.state = lab().state(lenient=True)
    return cast(State, g.state)


def run_or_404(id: int | str) -> Experiment:
    now = state()
    return or_refusal(lambda: now.find(id))[0] or abort(404, f"There is no run {id} here.")


def link_for_devices(path: str) -> str:
    """An address that holds no token, and that a tablet can open if any can."""
    is_reachable = not is_loopback(host_name(request.host))
    return (request.host_url.rstrip("/") if is_reachable else site().origin) + path


def this_path() -> str:
    return "/" + quote(request.path.lstrip("/"))


def this_page(**changes: Any) -> str:
    """The address of the page, with some of its query changed. None removes a key."""
    changes = {"said": None, "task": None, "token": None} | changes
    kept = [pair for pair in request.args.items(True) if pair[0] not in changes]
    query = urlencode([*kept, *(pair for pair in changes.items() if pair[1] is not None)])
    return f"{this_path()}?{query}" if query else this_path()


def page_of(items: list[Value], size: int) -> dict[str, Any]:
    """The `items` on the `page` that the address asks for, of so many `pages`."""
    pages = max(1, -(-len(items) // size))
    page = min(max(request.args.get("page", 1, int), 1), pages)
    return {"items": items[(page - 1) * size : page * size], "page": page, "pages": pages}


def progress_page(task: Task, url: str) -> Response:
    """It asks for `url` again, with no script, until the work is done."""
    response = make_response(render_template("working.html", task=task, url=url), 202)
    response.headers["Refresh"] = f"0.5; url={url}"
    return response


def computed(title: str, subject: Hashable, version: Hashable, work: Callable[[], Value]) -> Value:
    """`work()`, done once for each `version` of a `subject`. Meanwhile the page shows progress.

    A reader who has been waiting gets what they waited for, even if there is a newer version.
    """
    views, key = site().tasks.views, (subject, version)

    def with_warnings() -> tuple[Value, list[str]]:
        with acting_as(own := Visitor()):
            return work(), own.warnings

    open_ones = {e.id: e for e in views.values() if e.subject == subject and not e.is_delivered}
    new = Task(title, subject=subject)
    if (task := open_ones.get(request.args.get("task", "")) or views.keep(key, new)) is new:
        site().tasks.start(task, with_warnings)
    # A refused form must come back with its page, and has no address to be asked for again.
    if not task.is_done_within(PATIENCE_S if request.method != "POST" else None):
        abort(progress_page(task, this_page(task=task.id)))
    task.is_delivered = True
    if task.outcome.exception():
        views.pop(key)
    value, warnings = task.outcome.result()
    visitor().warnings += [each for each in warnings if each not in visitor().warnings]
    return cast(Value, value)


def or_refusal(work: Callable[[], Value]) -> tuple[Value | None, CampaignError | None]:
    """For a page that stands even when part of it cannot be given."""
    try:
        return work(), None
    except CampaignError as refusal:
        return None, refusal
