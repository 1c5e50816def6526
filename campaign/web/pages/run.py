"""One run: its weigh sheet, and the form that is its record."""

from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.api.sheets import is_unmixed, rescue_in_words
from campaign.composition.lines import cups
from campaign.domain.titles import capitalised, method_title, origin_title
from campaign.errors import CampaignError
from campaign.ledger.records import given_name
from campaign.report import sheet, sheet_cautions
from campaign.report.runs import with_its_results
from campaign.web import downloads, run_form
from campaign.web.forms import at_field, typed
from campaign.web.services.run_record import FAILURE, SIZE, Entry, Record, RunRecord, text_of
from campaign.web.services.saving import save
from campaign.web.site import Done, lab, run_or_404, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("run", __name__)


def _record_of(id: int) -> RunRecord:
    return RunRecord(state(), run_or_404(id))


def _at_the_balance(now: RunRecord, record: Record) -> dict[str, Any]:
    """What the template of the weighing needs, for the doses and the size in a record."""
    sized, size_refusal = value_or_refusal(lambda: now.sheet_for(record))
    found = {"now": now, "run": now.run, "values": run_form.as_fields(now, record)}
    if not (recipe := sized or now.sheet):
        return found | {"recipe": None}
    weighing, anew = now.weighings(recipe, record)
    return found | {
        "recipe": recipe,
        "size_refusal": size_refusal,
        "weighing": weighing,
        "refused": {entry.name: error for entry, error in now.readings(record)[1].items()},
        "titles": now.dose_titles,
        "cups": cups,
        "role_of": sheet.role_of,
        "advice": weighing.rescue and rescue_in_words(now.state, now.run, weighing.rescue),
        "asks_about_rest": anew.has_unread_anew,
        "chemistry": [
            *sheet.chemistry_lines(weighing.made),
            *sheet.quantity_lines(now.state, now.run, weighing.made),
        ],
    }


@pages.get("/runs/<int:id>")
def show(id: int) -> str:
    """Show a run's record in its form. After a refusal, what was typed stands over it."""
    now, kept = _record_of(id), ("", list[str]())
    run, record = now.run, now.stored
    if request.form.get("form") == "record":
        drawn, kept = run_form.drawn_record(now), run_form.keep_chosen_files()
        merged = now.merged(drawn, run_form.filled_in(drawn, request.form))
        record, clashes = merged.record, merged.clashes
    else:
        clashes = {}
        if is_unmixed(run) and SIZE in record and typed("batch_g"):  # as a printed label may ask
            record = record | {SIZE: (typed("batch_g"),)}
    return render_template(
        "run.html",
        **_at_the_balance(now, record),
        shown=record,
        clashes=clashes,
        Entry=Entry,
        kept=kept,
        origin=capitalised(origin_title(run)),
        cure=sheet.cure_in_words(state().settings.space, run.planned),
        cautions=list(sheet_cautions.cautions_before_mixing(state(), run))
        if is_unmixed(run)
        else [],
        measurements={
            name: capitalised(method_title(name)) for name in lab().measurements(state())
        },
        revisions=lab().log_of(id)[::-1],
        given_name=given_name,
        is_photo=downloads.is_named_as_photo,
    )


@pages.get("/runs/<int:id>/weighing")
def weighing(id: int) -> str:
    """Render the weighing for the size and the doses typed so far. Nothing is saved."""
    now = _record_of(id)
    record = run_form.filled_in(now.stored, request.args)
    return render_template("weighing.html", **_at_the_balance(now, record))


@pages.post("/runs/<int:id>")
@submission(show, is_repeatable=True)
def record(id: int) -> Done:
    """Store how the form differs from the record that it showed, as one revision."""
    run_form.check_all_have_a_place(now := _record_of(id), request.form)
    drawn = run_form.drawn_record(now)
    filled = run_form.filled_in(drawn, request.form)
    if typed("do") == "fail" and not text_of(filled, FAILURE):
        raise CampaignError("Say what happened.", "A few words will do.", field=FAILURE.field())
    files, reason, confirm = run_form.chosen_files(), typed("correct"), bool(typed("confirm"))
    saved = save(lab(), id, drawn, filled, files, reason=reason, confirm=confirm)
    name = lab().logged().experiments[id].name
    message = f"Run {name} is saved: {'; '.join(saved.said)}."
    if not saved.events:
        message = f"There was nothing new to save. Run {name} is on record as it is shown here."
    return Done(url_for(".show", id=id), message, tuple(saved.cautions))


@pages.post("/runs/<int:id>/discard")
@submission(show)
def discard(id: int) -> Done:
    """Set a run aside, so that the model learns nothing from it."""
    refuse_if_changed(id)
    with at_field("reason"):
        run = lab().discard(id, typed("reason"))
    return Done(url_for(".show", id=id), f"Run {run.name} is discarded{with_its_results(run)}.")


@pages.post("/runs/<int:id>/repeat")
@submission(show, slow="Queueing the repeat")
def repeat(id: int) -> Done:
    """Queue the same formulation again, and go to the new run."""
    runs = lab().next(more=True, repeat=id)
    message = f"Run {runs.new[0]} is waiting, as a repeat of run {id}."
    return Done(url_for(".show", id=runs.new[0]), message, tuple(runs.notes))


@pages.post("/runs/<int:id>/reissue")
@submission(show)
def reissue(id: int) -> Done:
    """Work a waiting run's sheet out for today's lots."""
    notes = lab().sheets([id], reissue=True).notes
    return Done(url_for(".show", id=id), " ".join(notes) or "Its sheet is up to date.")


@pages.get("/runs/<int:id>/files/<int:position>")
def attachment(id: int, position: int) -> Response:
    """Send one of a run's attachments, counted from 0."""
    if position >= len((run := run_or_404(id)).attachments):
        abort(404, "This run has no such file.")
    name = given_name(run.attachments[position])
    return downloads.photo_or_download(name, lab().attachment(run, position))
