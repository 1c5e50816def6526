"""Sheets and labels to print."""

from flask import Blueprint, render_template, request, url_for

from campaign import limits
from campaign.api.sheets import is_unmixed
from campaign.document import Section
from campaign.domain import Experiment
from campaign.report import sheet
from campaign.report.bench_page import bench_page
from campaign.web.forms import at_field, show_refusal, typed, typed_number
from campaign.web.pictures import qr_code
from campaign.web.site import Done, lab, link_for_devices, run_or_404, state, value_or_refusal
from campaign.web.submissions import submission

pages = Blueprint("sheets", __name__)


def _chosen_runs() -> list[Experiment]:
    ticked = [run_or_404(id) for id in dict.fromkeys(request.args.getlist("id"))]
    return (ticked or state().with_status("waiting"))[: limits.BATCH]


def _sheet_and_qr_code(run: Experiment, batch_g: float | None) -> tuple[Section, str]:
    is_unsaved = is_unmixed(run) and batch_g not in (None, run.batch_g)
    address = url_for("run.show", id=run.id, batch_g=typed("batch_g") if is_unsaved else None)
    link = link_for_devices(address)
    with at_field("batch_g"):
        return bench_page(lab().name, state(), run, batch_g, link), qr_code(link)


@pages.get("/sheets")
def show() -> str:
    """Show printable sheets and QR labels for the ticked runs, or else for the waiting ones."""
    runs = _chosen_runs()
    sheets, refusal = value_or_refusal(
        lambda: [_sheet_and_qr_code(run, typed_number("batch_g", "g")) for run in runs]
    )
    show_refusal("size", refusal)
    return render_template(
        "sheets.html",
        runs=runs,
        sheets=sheets or [],
        masterbatches=sheet.masterbatches(state(), runs),
        only_labels=typed("what") == "labels",
    )


@pages.post("/sheets")
@submission(show)
def resize() -> Done:
    """Give the runs that are not mixed yet another size, and show the others at that size."""
    runs, batch_g = _chosen_runs(), typed_number("batch_g", "g")
    ids, unmixed = [run.id for run in runs], [run.id for run in runs if is_unmixed(run)]
    with at_field("batch_g"):
        notes = lab().sheets(unmixed, batch_g=batch_g).notes if unmixed else []
    size = typed("batch_g") if batch_g and ids != unmixed else None
    return Done(url_for(".show", id=ids, batch_g=size, what=typed("what") or None), " ".join(notes))
