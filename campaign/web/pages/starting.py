"""Starting a campaign: from an example, from a form, or from an old spreadsheet."""

from flask import Blueprint, render_template, url_for

from campaign.api.locate import EXAMPLES
from campaign.web.forms import at_field, store_upload, typed
from campaign.web.site import Done, site
from campaign.web.submissions import submission

pages = Blueprint("starting", __name__)
DESCRIPTIONS = {
    "epoxy_adhesive": "A toughened two-part epoxy: the highest lap shear, with a limit on Tg.",
    "potting_compound": "A filled epoxy for 4:1 cartridges, to a specification with five limits.",
    "polyurethane": "Polyols and an isocyanate, dosed by the NCO index.",
    "amino_acids": "Blends of seven amino acids as curing agents, in a plan of 40 runs.",
    "resin_hardener": "Which of 304 pairs of resin and hardener gives the highest Tg?",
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


@pages.post("/new/sheet")
@submission(ways, needs_name=False)
def upload() -> Done:
    """Store an old spreadsheet, and go on to its columns."""
    return Done(url_for("old_sheet.columns", key=store_upload("table")))
