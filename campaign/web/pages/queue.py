"""What is waiting, and asking for more: the model's runs, and ideas of one's own."""

from flask import Blueprint, render_template, request, url_for

from campaign import limits
from campaign.document import Grid
from campaign.report.runs import as_run
from campaign.report.status import progress_blocks
from campaign.report.words import counted
from campaign.web import formulation
from campaign.web.forms import FieldError, at_field_named, relying_on, submission, typed
from campaign.web.site import Done, lab, run_or_404, state, visitor

pages = Blueprint("queue", __name__)
MOST_CARDS = 48
OUTSIDE = "It lies outside the ranges of the campaign. The model learns from it all the same."


@pages.get("/")
def bench() -> str:
    now = lab().status_of(state())
    for copy in lab().stray_copies():
        visitor().warnings.append(
            f"{copy.name} is a copy of this ledger, with entries that this one lacks. "
            f'To take them in, run: campaign merge "{copy.name}"'
        )
    grids = (each for each in progress_blocks(now, brief=True) if isinstance(each, Grid))
    return render_template(
        "bench.html",
        now=now,
        waiting=now.waiting[:MOST_CARDS],
        phases=next(grids),
        groups=formulation.controls(state().settings.space, {}),
        most=limits.BATCH,
    )


@pages.post("/next")
@submission(bench, slow="Choosing the next runs")
def suggest() -> Done:
    if (count := request.form.get("count", type=int)) is None:
        raise FieldError("count", "This is no whole number.", "Say how many runs you want.")
    space = state().settings.space
    relying_on("new runs")
    with at_field_named({"A batch": "count", **formulation.fields(space)}):
        runs = lab().next(
            count,
            more=True,
            strategy=typed("strategy") or None,
            goal={typed("outcome"): typed("aim") or "max"} if typed("outcome") else None,
            set=formulation.typed_inputs(space),
        )
    message = f"{counted(len(runs.new), 'new run')} to make." if runs.new else ""
    return Done(url_for(".bench"), message, tuple(runs.notes))


@pages.get("/idea")
def idea() -> str:
    space = state().settings.space
    like = request.args.get("like")
    inputs = state().inputs(run_or_404(like)) if like else formulation.middle(space)
    return render_template("idea.html", groups=formulation.controls(space, inputs))


@pages.post("/idea")
@submission(idea, slow="Working out the weigh sheet")
def add() -> Done:
    space = state().settings.space
    with at_field_named({"labelled": "label", "label": "label", **formulation.fields(space)}):
        run = lab().add(
            formulation.typed_inputs(space), label=typed("label") or None, note=typed("note")
        )
    return Done(
        url_for("run.show", id=run.id, batch_g=typed("batch_g") or None),
        f"Run {run.name} is waiting.",
        () if as_run(lab().logged(), run).is_allowed else (OUTSIDE,),
    )
