"""A campaign's first screen, and asking for runs: the model's, one's own, or with a swap."""

from functools import partial

from flask import Blueprint, render_template, request, url_for

from campaign.api.locate import stray_copy_warning
from campaign.composition.swapping import twins, used
from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger.sheets import with_old_sheets
from campaign.report.sheet_cautions import outside_space_notes
from campaign.report.words import counted, first_few
from campaign.web import formulation
from campaign.web.forms import typed, typed_number, typed_under
from campaign.web.pages.models import first_page, next_step_values
from campaign.web.services.editing import saving
from campaign.web.services.editing.documents import Document
from campaign.web.services.editing.draft import Draft
from campaign.web.services.editing.substitutes import join_parts, on_the_shelf
from campaign.web.site import Done, lab, run_or_404, site, state, value_or_refusal, visitor
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("queue", __name__)
MOST_ROWS, MOST_LISTED = 24, 200


def _ruled_out() -> str:
    """Say which measured runs cannot be the best, and of a single one why; '' if all can."""
    runs = lab().runs(state())
    out = [run for run in state().own_measured() if not runs[run.id].is_allowed]
    if len(out) == 1 and (notes := outside_space_notes(state(), out[0])):
        return f"Run {out[0].name} cannot be the best. {notes[0]}"
    which = f"run{'s' * (len(out) > 1)} {first_few([run.name for run in out])}"
    return f"Today's ranges, constraints or prices rule out {which}." if out else ""


@pages.get("/")
def bench() -> str:
    """Show where the campaign stands, its queue, and the form that asks for more.

    The models' advice is shown if it is at hand. It is waited for only if the address asks.
    """
    summary, refusal = lab().first_page_if_ready(state()), None
    if "advised" in request.args:
        summary, refusal = value_or_refusal(first_page)
    now = lab().status_of(state())
    visitor().warnings += map(stray_copy_warning, lab().stray_copies())
    return render_template(
        "bench.html",
        now=now,
        strips=lab().strips_of(state()),
        waiting=now.waiting[:MOST_ROWS],
        outdated=with_old_sheets(state()),
        ruled_out=_ruled_out(),
        incomplete=now.incomplete[-MOST_ROWS:],
        groups=formulation.controls(state().settings, {}),
        **next_step_values(summary, refusal),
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
    """Show the form for one's own formulation: as sent, as the run that `like` names, or new."""
    settings = state().settings
    like = request.args.get("like")
    inputs = state().inputs(run_or_404(like)) if like else formulation.middle_inputs(settings.space)
    return render_template("idea.html", groups=formulation.controls(settings, inputs))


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
    return Done(url_for("run.show", id=run.id), f"Run {run.name} is waiting.")


def _run_to_swap_in() -> Experiment | None:
    """The run that `like` names, or the best, or the latest."""
    if like := typed("like"):
        return run_or_404(like)
    if best := lab().status_of(state()).best_run:
        return state().experiments[best.id]
    return next((run for run in reversed(state().live) if not run.source), None)


@pages.get("/swap")
def swap() -> str:
    """Show a run's materials, each with a list of those that could take its place."""
    space, run = state().settings.space, _run_to_swap_in()
    inputs = state().inputs(run) if run else {}
    olds = used(space, inputs) if run else []
    spare = on_the_shelf(Draft.of(Document.read(lab().path), site().workspace.folder), olds)
    substitutes = {
        old: {new: new for new in [*twins(space, old), *space.part_of[old].offered] if new != old}
        | {new: f"{new}, from the shelf" for new in spare.get(old, ())}
        for old in olds
    }
    listed = [*state().live[-MOST_LISTED:], *filter(None, [run])]
    return render_template(
        "swap.html",
        run=run,
        inputs=inputs,
        runs={str(each.id): f"Run {each.name}" for each in reversed(listed)},
        substitutes=substitutes,
        twins={old: twins(space, old) for old in substitutes},
    )


@pages.post("/swap")
@submission(swap, slow="Working out the weigh sheet")
def add_swapped() -> Done:
    """Queue a run again with the chosen materials in place of its own, at the same index.

    One from the shelf joins the part of the material that it replaces.
    """
    run = run_or_404(typed("like"))
    if not (swaps := typed_under("swap.")):
        raise CampaignError("Nothing is swapped.", "Choose a substitute for a material.")
    space, notes = state().settings.space, []
    if spare := {o: n for o, n in swaps.items() if o in space.part_of and n not in space.part_of}:
        notes = saving.edit(site().workspace, lab(), partial(join_parts, swaps=spare))
        notes += [
            f"{new} is now a material of the {space.part_of[old].name}, so suggestions may use it."
            for old, new in spare.items()
        ]
    runs = lab().next(more=True, repeat=run.id, swap=swaps)
    new = runs[0]
    return Done(
        url_for("run.show", id=new.id),
        f"Run {new.name} is waiting. {new.why}",
        (*notes, *runs.notes),
    )
