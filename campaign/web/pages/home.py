"""The folder's campaigns, the visitor's name, and work in progress."""

from functools import partial

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.api.shared import SharedCampaign
from campaign.report.status import Status
from campaign.web.forms import FieldError, answer, submission, tidy_name
from campaign.web.site import Done, or_refusal, site, visitor

pages = Blueprint("home", __name__)


def _status(lab: SharedCampaign) -> Status:
    return lab.status_of(lab.state(lenient=True))


@pages.get("/")
def campaigns() -> str:
    workspace = site().workspace
    found = {n: or_refusal(partial(_status, lab)) for n, lab in workspace.campaigns().items()}
    return render_template(
        "home.html", found=found, folder=workspace.folder, linked=workspace.linked_elsewhere()
    )


@pages.get("/name")
def name() -> str:
    return render_template("name.html")


@pages.post("/name")
@submission(name)
def rename() -> Done:
    if not tidy_name(request.form.get("who", "")):
        raise FieldError("who", "The name is empty.", "Fill it in.")
    return Done(url_for(".campaigns"), f"You are now recording as {visitor().name}.")


@pages.get("/work/<id>")
def work(id: str) -> Response:
    for task in site().tasks.forms.values():
        if task.id == id:
            return answer(task)
    abort(404, "That work is no longer known. The campaign's History shows whether it was saved.")
