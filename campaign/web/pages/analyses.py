"""The plugins' analyses, on uploaded files. Their forms are made from their commands."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from campaign.document import Document
from campaign.errors import CampaignError
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, typed, typed_under, uploaded
from campaign.web.pictures import pictures_of, with_pictures
from campaign.web.services.analyses import Analysis, Findings, analyses, run_analysis
from campaign.web.site import Done, computed_once, site
from campaign.web.submissions import submission

pages = Blueprint("analyses", __name__)


def _offered() -> dict[str, Analysis]:
    return computed_once("Loading the analyses", "analyses", None, analyses)


def _named(name: str) -> Analysis:
    return _offered().get(name) or abort(404, f"There is no analysis '{name}'.")


@pages.get("/analyses")
def listing() -> str:
    """Show the analyses that can be run on uploaded files."""
    return render_template("analyses.html", offered=_offered())


def _findings(analysis: Analysis) -> tuple[Findings, list[Any]]:
    """Run the analysis on the uploads and options in the address, and draw every plot."""
    uploads, keys, options = site().uploads, typed_under("upload."), typed_under("option.")

    def work() -> tuple[Findings, list[Any]]:
        files = {name: uploads.files(key) for name, key in keys.items()}
        with uploads.scratch() as scratch:
            found = run_analysis(analysis, files, options, scratch)
        documents: list[Document] = list(map(with_pictures, found.documents))
        return replace(found, documents=documents), pictures_of(replace(found, documents=[]))

    return computed_once("Analysing", (analysis.name, *keys.items(), *options.items()), None, work)


@pages.get("/analyses/<name>")
def form(name: str) -> str:
    """Show an analysis's form, and its findings if the address names uploaded files."""
    analysis, keys = _named(name), typed_under("upload.")
    found, pictures = _findings(analysis) if keys else (None, [])
    show_refusal("analysis", found.refusal if found else None)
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
    """Store the chosen files, and go on to the address that analyses them."""
    query: dict[str, Any] = {f"option.{k}": value for k, value in typed_under("option.").items()}
    for each in (each for each in _named(name).parameters if each.kind == "file"):
        files = uploaded(f"file.{each.name}")
        key = site().uploads.store(files) if files else typed(f"upload.{each.name}")
        if each.is_required and not key:
            raise CampaignError("No file was chosen.", "Choose one.", field=each.name)
        query[f"upload.{each.name}"] = key or None
    return Done(url_for(".form", name=name, **query))


@pages.get("/analyses/<name>/saved")
def saved(name: str) -> Response:
    """Send the file that the analysis wrote with --save, such as a fitted model."""
    content = _findings(_named(name))[0].saved
    return download(f"{name}.json", content) if content else abort(404, "It saved nothing.")
