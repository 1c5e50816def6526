"""The ledger's revisions, and undoing one."""

from flask import Blueprint, abort, render_template, request, url_for

from campaign.web.site import Done, lab, page_of
from campaign.web.submissions import submission, undo_revision

pages = Blueprint("history", __name__)
PAGE_SIZE, RUNS_ON_A_PAGE = 30, 200


@pages.get("/history")
def listing() -> str:
    """Show a page of revisions, the latest first."""
    return render_template("history.html", paged=page_of(lab().history_entries(), PAGE_SIZE))


@pages.get("/history/<int:rev>")
def revision(rev: int) -> str:
    """Show all that one revision changed, which for an import can be thousands of runs."""
    found = (each for each in lab().history_entries() if each.revision.rev == rev)
    if not (entry := next(found, None)):
        abort(404, f"There is no revision {rev} here.")
    paged = page_of(entry.changes, RUNS_ON_A_PAGE)
    return render_template("revision.html", revision=entry.revision, paged=paged)


@pages.post("/history")
@submission(listing)
def undo() -> Done:
    """Undo the revision whose button was pressed."""
    return Done(url_for(".listing"), undo_revision(request.form.get("rev", type=int)))
