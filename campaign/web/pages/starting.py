"""Starting a campaign: from an example, from a form, or from an old spreadsheet."""

from typing import Any

from flask import Blueprint, render_template, request, url_for

from campaign.api.locate import EXAMPLES
from campaign.spec import Settings
from campaign.web import tables
from campaign.web.forms import (
    at_field,
    show_refusal,
    store_upload,
    typed,
    typed_under,
)
from campaign.web.services import proposing
from campaign.web.services.editing import Draft, Rows
from campaign.web.services.editing.listings import OF_A_NEW_CAMPAIGN as LISTINGS
from campaign.web.site import Done, site, value_or_refusal
from campaign.web.submissions import submission

pages = Blueprint("starting", __name__)
DESCRIPTIONS = {
    "epoxy_adhesive": "A toughened two-part epoxy: the highest lap shear, with a limit on Tg.",
    "potting_compound": "A filled epoxy for 4:1 cartridges, to a specification with five limits.",
    "polyurethane": "Polyols and an isocyanate, dosed by the NCO index.",
    "amino_acids": "Blends of seven amino acids as curing agents, in a plan of 40 runs.",
    "resin_hardener": "Which of 304 pairs of resin and hardener gives the highest Tg?",
}
FIRST_ROWS = {
    "space": {"parts": {"resin": {}, "hardener": {"index": {"min": "0.9", "max": "1.1"}}}},
    "outcomes": {"tg": {"unit": "°C"}},
    "goal": {"tg": "max"},
}


@pages.get("/new")
def ways() -> str:
    """Show the three ways to start a campaign."""
    return render_template("new.html", examples={n: DESCRIPTIONS.get(n, "") for n in EXAMPLES})


@pages.post("/new/example")
@submission(ways)
def from_example() -> Done:
    """Copy an example under the typed name."""
    with at_field("name"):
        site().workspace.copy_example(name := typed("name") or typed("example"), typed("example"))
    return Done(
        url_for("queue.bench", campaign=name),
        f"{name} is ready.",
        ("Its equivalent weights and prices are examples. Put in your own under Setup.",),
    )


@pages.get("/new/form")
def form(rows: Rows | None = None, checked: Settings | None = None, **hidden: str) -> str:
    """Show the form for a new campaign, with the `rows` proposed for a spreadsheet, if any.

    `checked` are its settings after a check. `hidden` are the values that lead on to the import of
    that spreadsheet.
    """
    if rows is None and request.method == "POST":
        rows, hidden = tables.typed_rows(LISTINGS), typed_under("then.")
    shown = tables.with_blanks(LISTINGS, rows or {e.name: e.rows(FIRST_ROWS) for e in LISTINGS})
    if rows is None:
        shown = {**shown, **tables.with_blanks(LISTINGS[:1], shown, 4)}
    sample = tables.sample_blocks(checked) if checked else []
    return render_template(
        "new_form.html",
        listings=LISTINGS,
        rows=shown,
        hidden=hidden,
        sample=sample,
        is_checked=checked is not None,
    )


@pages.post("/new/form")
@submission(form)
def from_form() -> Done | str:
    """Create the typed campaign, or only check it, or add empty rows."""
    if typed("do").startswith("more"):
        return form()
    with at_field("name"):
        path = site().workspace.path_for_new(name := typed("name"))
    draft, settings = Draft.of_new_campaign(path, tables.typed_rows(LISTINGS))
    if typed("do") == "check":
        return form(checked=settings)
    site().workspace.create(name, draft.text)
    if key := typed("then.key"):
        said: Any = {name: typed(f"then.{name}") or None for name in ("amounts", "sheet", "ignore")}
        url = url_for("transfer.preview", campaign=name, key=key, **said)
        return Done(url, f"{name} is ready. Now check how its old results are read.")
    return Done(url_for("queue.bench", campaign=name), f"{name} is ready.")


@pages.post("/new/sheet")
@submission(ways, needs_name=False)
def upload() -> Done:
    """Store an old spreadsheet, and go on to its columns."""
    return Done(url_for(".columns", key=store_upload("table")))


@pages.get("/new/sheet/<key>")
def columns(key: str) -> str:
    """Show the role that is proposed for each column of the upload `key`."""
    path = site().uploads.files(key)[0]
    with_roles, refusal = value_or_refusal(
        lambda: proposing.read_columns(path, typed("sheet") or None)
    )
    show_refusal("sheet", refusal)
    return render_template(
        "new_columns.html",
        name=path.name,
        columns=with_roles,
        roles=proposing.ROLES,
    )


@pages.post("/new/sheet/<key>")
@submission(columns, needs_name=False)
def from_columns(key: str) -> str:
    """Draft a campaign from the roles that were chosen, and show it in the form."""
    found = proposing.read_columns(site().uploads.files(key)[0], typed("sheet") or None)
    roles = {column.header: typed(f"role.{i}") for i, column in enumerate(found)}
    values, amounts = proposing.proposal(found, roles)
    rows = {listing.name: listing.rows(values) for listing in LISTINGS}
    ignore = "; ".join(proposing.set_aside(found, roles))
    return form(rows, key=key, amounts=amounts or "", sheet=typed("sheet"), ignore=ignore)
