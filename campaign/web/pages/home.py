"""The folder's campaigns, the visitor's name, and work in progress."""

from functools import partial
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.domain import windows
from campaign.domain.titles import capitalised
from campaign.errors import CampaignError
from campaign.report.judgement import BestRun
from campaign.report.status import Status
from campaign.report.words import with_unit
from campaign.spec import Settings
from campaign.web.forms import tidy_name
from campaign.web.pages.new_campaign import setups
from campaign.web.services.shared import SharedCampaign
from campaign.web.site import Done, site, value_or_refusal, visitor
from campaign.web.submissions import respond, submission

pages = Blueprint("home", __name__)


class Standing(NamedTuple):
    """Where a campaign stands, with its goal and its best run in words."""

    status: Status
    goal: str
    has_limits: bool
    best_run: str


def _best_run(settings: Settings, best: BestRun) -> str:
    if best.misses:
        missed = ", ".join(settings.term(miss.outcome) for miss in best.misses)
        return f"The nearest is run {best.name}, which misses on {missed}."
    shown = (pair for pair in best.values.items() if pair[0] in settings.main_goal)
    values = (f"{settings.term(n)} {with_unit(value, settings.unit(n))}" for n, value in shown)
    return f"The best is run {best.name}: {', '.join(values)}."


def _standing(lab: SharedCampaign) -> Standing:
    status = lab.status_of(state := lab.state(lenient=True))
    settings, goal = state.settings, state.settings.main_goal
    best = _best_run(settings, status.best_run) if status.best_run else ""
    return Standing(status, capitalised(settings.describe_goal(goal)), bool(windows(goal)), best)


@pages.get("/")
def campaigns() -> str:
    """Show each campaign of the folder with where it stands, or with why it cannot be opened."""
    workspace = site().workspace
    every = workspace.campaigns()
    archived = [name for name, lab in every.items() if workspace.is_archived(lab)]
    found = {
        n: value_or_refusal(partial(_standing, lab))
        for n, lab in every.items()
        if n not in archived
    }
    return render_template(
        "home.html",
        found=found,
        archived=archived,
        unfinished=setups().waiting(),
        folder=workspace.folder,
        linked=workspace.linked_elsewhere(),
    )


@pages.get("/name")
def name() -> str:
    """Show the form that changes who is recording."""
    return render_template("name.html")


@pages.post("/name")
@submission(name)
def rename() -> Done:
    """Confirm the visitor's new name. `app` has already taken it, as it does from any form."""
    if not tidy_name(request.form.get("who", "")):
        raise CampaignError("The name is empty.", "Fill it in.", field="who")
    return Done(url_for(".campaigns"), f"You are now recording as {visitor().name}.")


@pages.get("/work/<id>")
def work(id: str) -> Response:
    """Show the progress of a slow submission, or its answer once it is done."""
    for task in site().tasks.forms.values():
        if task.id == id:
            return respond(task)
    abort(404, "That work is no longer known. The campaign's History shows whether it was saved.")
