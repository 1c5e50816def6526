"""What is waiting, and asking for more: the model's runs, and ideas of one's own."""

from flask import Blueprint, render_template, request, url_for

from campaign.api.locate import stray_copy_warning
from campaign.errors import CampaignError
from campaign.report.sheet import outside_space_notes
from campaign.report.status import phases_grid
from campaign.report.words import counted
from campaign.web import formulation
from campaign.web.forms import typed, typed_number
from campaign.web.site import Done, lab, run_or_404, state, visitor
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("queue", __name__)
MOST_CARDS = 48


@pages.get("/")
def bench() -> str:
    """Show the waiting runs, the plan, the best so far, and the form that asks for more."""
    now = lab().status_of(state())
    visitor().warnings += map(stray_copy_warning, lab().stray_copies())
    return render_template(
        "bench.html",
        now=now,
        waiting=now.waiting[:MOST_CARDS],
        incomplete=now.incomplete[-MOST_CARDS:],
        phases=phases_grid(now),
        groups=formulation.controls(state().settings.space, {}),
    )


@pages.post("/next")
@submission(bench, slow="Choosing the next runs")
def suggest() -> Done:
    """Issue the next runs, with any held settings and any strategy or goal of their own."""
    if (count := request.form.get("count", type=int)) is None:
        raise CampaignError(
            "This is no whole number.", "Say how many runs you want.", field="count"
        )
    space = state().settings.space
    refuse_if_changed("new runs")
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
    """Show the form for one's own formulation, starting from the run that `like` names, if any."""
    space = state().settings.space
    like = request.args.get("like")
    inputs = state().inputs(run_or_404(like)) if like else formulation.middle_inputs(space)
    return render_template("idea.html", groups=formulation.controls(space, inputs))


@pages.post("/idea")
@submission(idea, slow="Working out the weigh sheet")
def add() -> Done:
    """Queue the typed formulation as a waiting run."""
    space = state().settings.space
    run = lab().add(
        formulation.typed_inputs(space),
        label=typed("label") or None,
        note=typed("note"),
        batch_g=typed_number("batch_g", "g"),
    )
    return Done(
        url_for("run.show", id=run.id),
        f"Run {run.name} is waiting.",
        tuple(outside_space_notes(lab().logged(), run)),
    )
