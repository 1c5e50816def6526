"""The ledger's revisions, and undoing one."""

from flask import Blueprint, render_template, request, url_for

from campaign.web.site import Done, lab, page_of
from campaign.web.submissions import submission, undo_revision

pages = Blueprint("history", __name__)
PAGE_SIZE = 30


@pages.get("/history")
def listing() -> str:
    """Show a page of revisions, the latest first."""
    return render_template("history.html", paged=page_of(lab().log()[::-1], PAGE_SIZE))


@pages.post("/history")
@submission(listing)
def undo() -> Done:
    """Undo the revision whose button was pressed."""
    return Done(url_for(".listing"), undo_revision(request.form.get("rev", type=int)))
