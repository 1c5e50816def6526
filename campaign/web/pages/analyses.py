"""The plugins' analyses, on uploaded files. Their forms are made from their commands."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from campaign.api.analyses import Analysis, Findings, analyses, run_analysis
from campaign.document import Document
from campaign.web.downloads import download
from campaign.web.forms import FieldError, refuse, submission, typed, typed_under, uploaded
from campaign.web.pictures import drawn, pictures_of
from campaign.web.site import Done, computed, site

pages = Blueprint("analyses", __name__)


def _offered() -> dict[str, Analysis]:
    return computed("Loading the analyses", "analyses", None, analyses)


def _named(name: str) -> Analysis:
    return _offered().get(name) or abort(404, f"There is no analysis '{name}'.")


@pages.get("/analyses")
def listing() -> str:
    return render_template("analyses.html", offered=_offered())


def _findings(analysis: Analysis) -> tuple[Findings, list[Any]]:
    """For the uploads and the options in the address, with every plot drawn."""
    uploads, keys, options = site().uploads, typed_under("upload."), typed_under("option.")

    def work() -> tuple[Findings, list[Any]]:
        files, scratch = {name: uploads.files(key) for name, key in keys.items()}, uploads.new()
        try:
            found = run_analysis(analysis, files, options, scratch)
        finally:
            uploads.discard(scratch.name)
        documents: list[Document] = list(map(drawn, found.documents))
        return replace(found, documents=documents), pictures_of(replace(found, documents=[]))

    return computed("Analysing", (analysis.name, *keys.items(), *options.items()), None, work)


@pages.get("/analyses/<name>")
def form(name: str) -> str:
    analysis, keys = _named(name), typed_under("upload.")
    found, pictures = _findings(analysis) if keys else (None, [])
    if found and (refusal := found.refusal):
        own = (each for each in analysis.parameters if f"--{each.name}" == refusal.place)
        field = next((f"{'file' if p.kind == 'file' else 'option'}.{p.name}" for p in own), "")
        refuse("analysis", FieldError(field, refusal.cause, refusal.hint) if field else refusal)
    files = {each: site().uploads.files(key) for each, key in keys.items()}
    return render_template(
        "analysis.html",
        analysis=analysis,
        keys=keys,
        files=files,
        options=typed_under("option."),
        found=found,
        pictures=pictures,
    )


@pages.post("/analyses/<name>")
@submission(form, needs_name=False)
def start(name: str) -> Done:
    query: dict[str, Any] = {f"option.{k}": value for k, value in typed_under("option.").items()}
    for each in (each for each in _named(name).parameters if each.kind == "file"):
        files, earlier = uploaded(f"file.{each.name}"), typed(f"upload.{each.name}")
        if not (key := site().uploads.keep(files) if files else earlier) and each.is_required:
            raise FieldError(f"file.{each.name}", "No file was chosen.", "Choose one.")
        query[f"upload.{each.name}"] = key or None
    return Done(url_for(".form", name=name, **query))


@pages.get("/analyses/<name>/saved")
def saved(name: str) -> Response:
    content = _findings(_named(name))[0].saved
    return download(f"{name}.json", content) if content else abort(404, "It saved nothing.")
