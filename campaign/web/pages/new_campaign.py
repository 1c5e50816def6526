"""Setting up a new campaign, step by step. It comes to exist only when it is confirmed."""

from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from campaign.document import Block
from campaign.errors import CampaignError
from campaign.spec import Settings
from campaign.spec.entries import Entry
from campaign.web import tables
from campaign.web.forms import at_field, show_refusal, typed
from campaign.web.services import proposing
from campaign.web.services.editing import product
from campaign.web.services.editing.draft import Draft, Refusal
from campaign.web.services.editing.listing import Listing, Rows
from campaign.web.services.editing.offered import Offered
from campaign.web.services.editing.overview import overview
from campaign.web.services.editing.product import Product
from campaign.web.services.editing.steps import STEPS, earlier_work, step_of
from campaign.web.services.editing.unfinished import KEY, Unfinished, UnfinishedSetups
from campaign.web.services.proposing.importing import SheetImport
from campaign.web.services.shared import SharedCampaign
from campaign.web.site import Done, site, value_or_refusal
from campaign.web.submissions import submission

pages = Blueprint("new_campaign", __name__)
STEP = "/new/setup/<key>/<any(materials, product, specification, ranges, plan):step>"
LAST = "plan"


def setups() -> UnfinishedSetups:
    """Return the served folder's unfinished setups."""
    return UnfinishedSetups(site().workspace)


def _url(key: str, step: str, **query: Any) -> str:
    return url_for("new_campaign.form", key=key, step=step, **query)


def begin(values: Entry, name: str, sheet: SheetImport) -> str:
    """Keep a campaign file's `values`, all text, as an unfinished setup, and return its address.

    `name` is proposed for it. `sheet` is the spreadsheet that it is from.
    """
    setup = setups().get(key := setups().new_key())
    setup.data, setup.name = setup.data | values, name
    setup.sheet = {"path": str(setups().keep_file(key, sheet.path)), "options": sheet.options}
    setups().put(key, setup)
    return _url(key, "specification")


def begin_copy(draft: Draft) -> str:
    """Keep a campaign's edited setup as a new one that learns from it, and return its address."""
    workspace, file = site().workspace, draft.as_copy(learns=True)
    folder = file.path.parent.relative_to(workspace.folder).as_posix()
    setup = Unfinished(folder, file.data, f"{file.path.stem} 2", text=file.text)
    setups().put(key := setups().new_key(), setup)
    return _url(key, LAST)


@pages.get("/new/form")
def start() -> Response:
    """Go to the first step of a blank setup."""
    return redirect(_url(setups().new_key(), "materials"), 303)


def _unfinished(key: str) -> Unfinished:
    if not KEY.fullmatch(key):
        abort(404, "There is no such setup.")
    if (setup := setups().get(key)).created:
        abort(redirect(url_for("setup.form", campaign=setup.created), 303))
    return setup


def _titles(setup: Unfinished) -> dict[str, str]:
    """Its steps. Old results or an earlier campaign take the place of the product."""
    titles = {slug: step.title for slug, step in STEPS.items()} | {LAST: "Confirm"}
    return {
        s: title for s, title in titles.items() if s != "product" or not (setup.sheet or setup.text)
    }


def _listings(setup: Unfinished, draft: Draft, step: str) -> list[Listing]:
    earlier = (
        "In today's product"
        if Product(setup.product).masses
        else "In the old runs"
        if setup.sheet
        else ""
    )
    offered = Offered(draft, tables.sources(draft) if step == LAST else {}, earlier, typed("find"))
    if step == LAST:
        return [earlier_work(offered)] if offered.sources else []
    return offered.listings(product.listings if step == "product" else STEPS[step].listings)


def _old_results(setup: Unfinished, settings: Settings) -> list[Block]:
    if not setup.sheet:
        return []
    return proposing.preview_rows(settings, setup.sheet, setup.renamed)


def _review(setup: Unfinished) -> dict[str, Any]:
    """What the last step shows of the whole, as far as that can be worked out."""
    settings, refusal = value_or_refusal(lambda: setup.settings(site().workspace))
    old: list[Block] | None = []
    if settings:
        old, refusal = value_or_refusal(lambda: _old_results(setup, settings))
    show_refusal(tables.FORM, refusal)
    return {
        "name": setup.name,
        "overview": overview(settings, Product(setup.product)) if settings else {},
        "sample": tables.sample_blocks(settings) if settings else [],
        "old_results": old,
    }


@pages.get(STEP)
def form(key: str, step: str, rows: Rows | None = None) -> str:
    """Show one step of the unfinished setup `key`, with these `rows` in place of its own."""
    setup, workspace = _unfinished(key), site().workspace
    if step not in (titles := _titles(setup)):
        abort(404, "This setup has no such step.")
    draft, made = setup.draft(workspace), Product(setup.product)
    listings, data = _listings(setup, draft, step), made.data if step == "product" else draft.data
    if step == "product" and request.method != "POST":
        rows = made.first_rows(listings[0], draft, setup.entered)
    if "mend" in request.args:
        show_refusal(tables.FORM, value_or_refusal(lambda: setup.settings(workspace))[1])
    return render_template(
        "new_setup.html",
        review=_review(setup) if step == LAST else None,
        **tables.shown(draft, listings, data, rows, is_rebased=True),
        key=key,
        titles=titles,
        step=step,
        question="Is this the campaign?" if step == LAST else STEPS[step].question,
        hints=made.hints(draft) if step in ("specification", "ranges") else {},
    )


def _create(key: str, setup: Unfinished) -> Done:
    workspace, name, said = site().workspace, setup.name, []
    _old_results(setup, setup.settings(workspace))
    with at_field("name"):
        workspace.path_for_new(name)

    def import_old_results(lab: SharedCampaign) -> None:
        if setup.sheet:
            said.append(proposing.import_rows(lab, setup.sheet, setup.renamed))

    setup.create(workspace, name, import_old_results)
    setups().discard(key)
    setups().put(key, Unfinished(setup.folder, created=name))
    return Done(url_for("queue.bench", campaign=name), " ".join([f"{name} is ready.", *said]))


def _onward(key: str, setup: Unfinished, step: str) -> str:
    """The address of the next step; or of the first so far that has something to mend."""
    order = list(_titles(setup))
    refusal = value_or_refusal(lambda: setup.settings(site().workspace))[1]
    at_fault = step_of(refusal.keys) if isinstance(refusal, Refusal) else LAST
    if at_fault in order[: order.index(step)]:
        return _url(key, at_fault, mend=1)
    return _url(key, order[order.index(step) + 1])


@pages.post(STEP)
@submission(form, needs_name=False)
def take(key: str, step: str) -> Done | str:
    """Keep what was typed, and go to the step that the button names; at the last, create it."""
    setup, workspace = setups().get(key), site().workspace
    action, _, target = typed("do").partition(" ")
    if setup.created:
        return Done(
            url_for("setup.form", campaign=setup.created),
            f"{setup.created} exists already. Change it here.",
        )
    if action == "more" or step not in _titles(setup):
        return form(key, step)
    listings = _listings(setup, draft := setup.draft(workspace), step)
    if action == "upload" and step == "materials":
        rows, (said, *notes) = tables.with_uploaded_materials(listings, draft.data)
        g.notice = Done("", said, tuple(notes))
        return form(key, step, rows)
    sent, notes, is_leaving = (
        tables.sent(listings),
        [],
        action in ("go", "mend") and target in _titles(setup),
    )
    if step == "product":
        setup.take_product(workspace, sent)
    else:
        notes = setup.take(workspace, step, sent, may_be_wrong=is_leaving)
    setup.name = typed("name") if step == LAST else setup.name
    setups().put(key, setup)
    if is_leaving:
        return Done(_url(key, target, mend=1 if action == "mend" else None), "", tuple(notes))
    if step == LAST and action == "create":
        if not g.visitor.name:
            raise CampaignError("Give your name.", "It is kept with what you record.", field="who")
        return _create(key, setup)
    has_other_materials = typed("shelf") not in (typed("shelf-was"), tables.NEW_SHELF)
    is_staying = step == LAST or action == "stay" or has_other_materials
    return Done(_url(key, step) if is_staying else _onward(key, setup, step), "", tuple(notes))


@pages.post("/new/setup/<key>/discard")
@submission(lambda key: form(key, "materials"), needs_name=False)
def discard(key: str) -> Done:
    """Forget an unfinished setup."""
    setups().discard(key)
    return Done(url_for("home.campaigns"), "The unfinished setup is discarded.")
