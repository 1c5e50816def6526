"""The ledger's revisions, and undoing one."""

from flask import Blueprint, render_template, request, url_for

from campaign.web.site import Done, lab, page_of
from campaign.web.submissions import submission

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
    revision = lab().undo(request.form.get("rev", type=int))
    more = f", and {len(revision.changes) - 1} more" if len(revision.changes) > 1 else ""
    return Done(
        url_for(".listing"),
        f"Undid revision {revision.rev}: {revision.changes[0]}{more}.",
    )
