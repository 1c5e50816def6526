"""The folder's campaigns, the visitor's name, and work in progress."""

from functools import partial

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.errors import CampaignError
from campaign.report.status import Status
from campaign.web.forms import tidy_name
from campaign.web.pages.new_campaign import setups
from campaign.web.services.shared import SharedCampaign
from campaign.web.site import Done, site, value_or_refusal, visitor
from campaign.web.submissions import respond, submission

pages = Blueprint("home", __name__)


def _status(lab: SharedCampaign) -> Status:
    return lab.status_of(lab.state(lenient=True))


@pages.get("/")
def campaigns() -> str:
    """Show each campaign of the folder with where it stands, or with why it cannot be opened."""
    workspace = site().workspace
    every = workspace.campaigns()
    archived = [name for name, lab in every.items() if workspace.is_archived(lab)]
    found = {
        n: value_or_refusal(partial(_status, lab)) for n, lab in every.items() if n not in archived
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
