"""Editing the campaign file in forms."""

from flask import Blueprint, abort, g, render_template, request, url_for

from campaign.spec import Settings
from campaign.web import tables
from campaign.web.forms import typed
from campaign.web.services.editing import Draft, Listing, Rows
from campaign.web.services.visitors import Stale
from campaign.web.site import Done, lab, state, value_or_refusal
from campaign.web.submissions import submission

pages = Blueprint("setup", __name__)


def _slugs(draft: Draft) -> dict[str, str]:
    return {title.split()[0].lower(): title for title in draft.pages}


def _listings(draft: Draft, slug: str) -> list[Listing]:
    if slug not in (titles := _slugs(draft)):
        abort(404, "This campaign has no such settings.")
    return draft.pages[titles[slug]]


@pages.get("/setup")
@pages.get("/setup/<slug>")
def form(slug: str = "", checked: Settings | None = None) -> str:
    """Show one page of the setup; `slug` is the first word of its title, in lower case.

    `checked` are the settings as they would be with what was typed, after 'Check without saving'.
    """
    draft = Draft.read(lab().path)
    listings = _listings(draft, slug := slug or next(iter(_slugs(draft))))
    seen: Rows = draft.rows(listings)
    rows = seen
    if request.method == "POST":
        sent, before = tables.typed_rows(listings), tables.seen_rows()
        if "problem" in g and isinstance(g.problem.error, Stale):
            rows = draft.rebased(listings, before, sent)
        else:
            rows, seen = sent, before
    now, refusal = value_or_refusal(state)
    settings = checked or (now.settings if now else None)
    return render_template(
        "setup.html",
        draft=draft,
        slugs=_slugs(draft),
        slug=slug,
        listings=listings,
        rows=tables.with_blanks(listings, rows),
        was=tables.rows_as_json(seen),
        sample=tables.sample_blocks(settings) if settings else [],
        is_checked=checked is not None,
        refusal=refusal,
    )


@pages.post("/setup/<slug>")
@submission(form)
def save(slug: str) -> Done | str:
    """Save the typed rows in the campaign file, or only check them, or add empty ones."""
    if typed("do").startswith("more"):
        return form(slug)
    draft = Draft.read(lab().path)
    listings = _listings(draft, slug)
    seen, sent = tables.seen_rows(), tables.typed_rows(listings)
    if typed("do") == "check":
        logged = lab().logged() if lab().ledger_path.exists() else None
        return form(slug, draft.edited(listings, seen, sent).settings(logged, listings, sent, True))
    Draft.save(lab(), listings, seen, sent, bool(typed("confirm")))
    return Done(url_for(".form", slug=slug), f"Saved in {lab().path.name}.")
