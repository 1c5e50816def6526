"""Many runs: the list, and a few side by side."""

import math
from datetime import date
from typing import TYPE_CHECKING

from flask import Blueprint, render_template, request

from campaign.document import same_digits
from campaign.domain import Experiment, windows
from campaign.report.runs import as_run
from campaign.web.forms import show_refusal, typed, typed_number
from campaign.web.services.browsing import RunQuery, find_runs
from campaign.web.services.comparing import comparison
from campaign.web.site import (
    computed_once,
    lab,
    page_of,
    run_or_404,
    site,
    state,
    value_or_refusal,
)

if TYPE_CHECKING:
    from campaign.handover.package import Handover

pages = Blueprint("runs", __name__)
PAGE_SIZE, MOST_COMPARED = 50, 8


def _bound(name: str, open_end: float) -> float:
    value, refusal = value_or_refusal(lambda: typed_number(name))
    show_refusal("filter", refusal)
    return open_end if value is None else value


def _ticked() -> list[Experiment]:
    return [run_or_404(id) for id in dict.fromkeys(request.args.getlist("id"))]


@pages.get("/runs")
def listing() -> str:
    """Show a page of the runs, filtered, sorted and ticked as the address says."""
    query = RunQuery(
        words=typed("words"),
        status=typed("status"),
        bounded=typed("bounded"),
        low=_bound("low", -math.inf),
        high=_bound("high", math.inf),
        sort=typed("sort") or "id",
        descending=typed("order") != "up",
    )
    found = find_runs(state(), every := lab().runs(state()), query)
    settings, paged = state().settings, page_of(found, PAGE_SIZE)
    names = [*settings.outcomes, *settings.reported]
    return render_template(
        "runs.html",
        query=query,
        columns={n: same_digits(run.reported(n) for run in paged["items"]) for n in names},
        limits=windows(settings.main_goal),
        count=len(found),
        total=len(every),
        paged=paged,
        ticked={run.id: run for run in _ticked()},
    )


@pages.get("/compare")
def compare() -> str:
    """Show the ticked runs against a control: the one that the address names, or the earliest."""
    ticked = sorted(_ticked(), key=lambda run: (str(run.id) != typed("control"), run.id))
    runs = [as_run(state(), run) for run in ticked[:MOST_COMPARED]]
    site().tasks.wait_until_warm()  # the intervals need SciPy
    groups = comparison(state(), runs, lab().status_of(state()).repeats) if runs else {}
    return render_template("compare.html", runs=runs, ticked=ticked, groups=groups)


@pages.get("/runs/<int:id>/handover")
def handover(id: int) -> str:
    """Show a run's batch cards, data sheet and behaviour off ratio, at the size asked for."""
    run, campaign = run_or_404(id), lab()

    def prepared() -> "Handover":
        batch_g = typed_number("batch_g", "g")
        return computed_once(
            "Fitting the models",
            ("handover", campaign.path, id, batch_g),
            (campaign.version(state()), date.today()),
            lambda: campaign.handover(id, batch_g=batch_g),
        )

    found, refusal = value_or_refusal(prepared)
    show_refusal("size", refusal)
    if not found:
        return render_template("handover.html", run=run, document=None, untested={})
    from campaign.handover.pages import error_in_words, handover_document

    return render_template(
        "handover.html",
        run=run,
        found=found,
        document=handover_document(found, {}, for_print=True),
        untested={error_in_words(mix.error): mix.inputs for mix in found.off_ratio if not mix.runs},
    )
