"""One run: its weigh sheet, and all that is recorded about it."""

from itertools import zip_longest

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from campaign.api.recording import ALL_SPECIMENS
from campaign.composition import Recipe
from campaign.domain import Experiment
from campaign.domain.observation import UNMEASURABLE
from campaign.domain.result_check import ResultCheck
from campaign.errors import CampaignError
from campaign.exchange.observations import typed_observations, with_sign
from campaign.exchange.typed import number_in, typed_setting
from campaign.ledger.sheets import named_lines, sheet_of_run
from campaign.report import sheet
from campaign.report.runs import with_its_results
from campaign.web import downloads
from campaign.web.forms import (
    at_field,
    show_refusal,
    typed,
    typed_number,
    typed_under,
    uploaded,
)
from campaign.web.site import Done, lab, run_or_404, site, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("run", __name__)
SPECIMENS, DROP = 3, "-"


def _resized_recipe(run: Experiment) -> tuple[Recipe | None, float | None]:
    """Return the run's recipe at the size asked for or last saved, and that size in g."""
    with at_field("batch_g"):
        asked_g = typed_number("batch_g", "g")
        batch_g = run.other_batch_g if asked_g is None else asked_g
        return sheet_of_run(state(), run, batch_g), batch_g


@pages.get("/runs/<int:id>")
def show(id: int) -> str:
    """Show a run's weigh sheet, its results and history, and the forms that change it."""
    run = run_or_404(id)
    resized, refusal = value_or_refusal(lambda: _resized_recipe(run))
    show_refusal("size", refusal)
    recipe, batch_g = resized or (sheet_of_run(state(), run, None), None)
    weighed = state().recipe(run) if run.weighed_g else None
    doses, on_record = (named_lines(each) if each else {} for each in (recipe, weighed))
    unplanned = [name for name, line in doses.items() if not line.grams]
    return render_template(
        "run.html",
        run=run,
        formulation=state().settings.space.describe(state().inputs(run)),
        inputs=state().inputs(run),
        recipe=recipe,
        batch_g=batch_g,
        chemistry=list(sheet.chemistry_lines(recipe)) if recipe else [],
        cure=" ".join(sheet.cure_lines(state().settings.space, run.planned)),
        quantities=" ".join(sheet.quantity_lines(state(), run, recipe)),
        weighed=weighed,
        doses=doses,
        on_record=on_record,
        cautions=list(sheet.cautions(state(), run)) if run.status == "waiting" else [],
        others=[(name, on_record and on_record[name].grams) for name in unplanned],
        typed_grams=typed_under("grams."),
        measurements=lab().measurements(state()),
        revisions=lab().log_of(id)[::-1],
        specimens=SPECIMENS,
        specimens_of=specimens_of,
        is_photo=downloads.is_named_as_photo,
    )


def _typed_grams() -> dict[str, str]:
    for name, text in (grams := typed_under("grams.")).items():
        with at_field(f"grams.{name}"):
            number_in(text, "g")
    return grams


def _typed_settings() -> dict[str, str]:
    variables = state().settings.space.variables
    for name in (values := typed_under("actual.")).keys() & variables.keys():
        with at_field(f"actual.{name}"):
            typed_setting(name, variables[name], values[name])
    return values


def _boxes(run: Experiment, name: str) -> list[tuple[str, str]]:
    """Return what each of an outcome's boxes holds, with the box's field.

    In a correction, an empty box keeps the specimen on record in its place, and a dash drops it.
    """
    kept = specimens_of(run, name)
    fields = [f"result{i}.{name}" for i in range(max(SPECIMENS, len(kept)))]
    kind, texts = typed(f"kind.{name}"), list(map(typed, fields))
    is_correction = typed("correct") and typed("mode") != "add"
    if not (any(texts) and is_correction) or UNMEASURABLE in (kind, *texts):
        kept = []
    found = []
    for field, text, on_record in zip_longest(fields, texts, kept, fillvalue=""):
        if not text and on_record:
            found.append((field, on_record))
        elif text and not (text == DROP and on_record):
            found.append((field, with_sign(kind, text) if kind in ("<", ">") else text))
    return found


def specimens_of(run: Experiment, name: str) -> list[str]:
    """Return an outcome's specimens on record; none if only their mean is known."""
    result = run.results[name] if name in run.values else None
    return result.specimen_texts if result and result.sd is None else []


def _typed_results(run: Experiment) -> dict[str, list[str]]:
    """Read each outcome's specimens as `record` takes them, checking each at its own field."""
    outcomes, found = state().settings.outcomes, {}
    ranges = ResultCheck(outcomes, [], confirmed=True)  # `record` asks about the whole result
    for name in outcomes:
        kind = typed(f"kind.{name}")
        specimens: list[str] = []
        for field, text in _boxes(run, name):
            specimens.append(text)
            with at_field(field):
                ranges.check(typed_observations(outcomes, {name: specimens}))
        if kind == UNMEASURABLE:
            specimens.append(UNMEASURABLE)
        if specimens:
            found[name] = specimens
    return found


@pages.get("/runs/<int:id>/as-weighed")
def as_weighed(id: int) -> str:
    """Render the total and the index that the grams typed so far give. Nothing is saved."""
    run = run_or_404(id)
    found, refusal = value_or_refusal(
        lambda: lab().preview_weighing(state(), run, _typed_grams(), typed_number("batch_g", "g"))
    )
    weighed, notes = found or (None, [])
    return render_template("as_weighed.html", weighed=weighed, notes=notes, refusal=refusal)


@pages.post("/runs/<int:id>")
@submission(show)
def record(id: int) -> Done:
    """Save all that was filled in on a run's page, as one revision."""
    run = run_or_404(id)
    values, grams, actual = _typed_results(run), _typed_grams(), _typed_settings()
    label = typed("label") if typed("label") not in ("", run.label) else None
    if values or grams or actual or label:  # a note or a photo is right whatever else has changed
        refuse_if_changed(id)
    batch_g = typed_number("batch_g", "g")
    upload = site().uploads.store(files) if (files := uploaded("attach")) else ""
    try:
        done = lab().record(
            id,
            values,
            weighed=grams,
            batch_g=batch_g if grams or not run.weighed_g else None,
            actual=actual,
            attach=site().uploads.files(upload) if upload else (),
            label=label,
            note=typed("note").replace("\r\n", "\n") or None,
            add=typed("mode") == "add",
            correct=correction_reason(),
            specimen=ALL_SPECIMENS if typed("correct") else None,  # the boxes hold those that stay
            confirm=bool(typed("confirm")),
        )
    finally:
        site().uploads.discard(upload)
    return Done(
        url_for(".show", id=id, batch_g=typed("batch_g") or None),
        saved_message(done.experiment),
        tuple(done.notes),
    )


def correction_reason() -> str | None:
    """Return the typed reason for replacing what is on record; None if there is none.

    Raises CampaignError if the form asks for a correction without one.
    """
    if typed("mode") == "correct" and not typed("correct"):
        raise CampaignError("A correction needs its reason.", "Give a few words.", field="correct")
    return typed("correct") or None


def saved_message(run: Experiment) -> str:
    """Say that a run is saved, with its results, so that they can be checked at a glance."""
    unit = state().settings.unit
    results = [
        f"{name} = {run.results[name].in_words(unit(name), with_sd=True)}" for name in run.values
    ]
    if not results:
        return f"Run {run.name} is saved."
    return f"Run {run.name} is saved: {'; '.join(results)}."


@pages.post("/runs/<int:id>/fail")
@submission(show)
def fail(id: int) -> Done:
    """Mark a run as failed chemistry, which the model then avoids."""
    refuse_if_changed(id)
    with at_field("reason"):
        done = lab().record(id, failed=typed("reason"), correct=typed("correct") or None)
    message = f"Run {done.experiment.name} is marked as failed."
    return Done(url_for(".show", id=id), message, tuple(done.notes))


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
    name = run.attachments[position].rpartition("/")[2].partition("-")[2]
    return downloads.photo_or_download(name, lab().attachment(run, position))
