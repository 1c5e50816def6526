"""The plugins' analyses, as tasks on uploaded files. Each result leads to the next task."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.analyses.findings import Findings
from campaign.document import Document, write_page
from campaign.errors import CampaignError
from campaign.extensions.inputs import Input
from campaign.files import read_bytes, read_text
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, uploaded
from campaign.web.pictures import with_pictures
from campaign.web.services.analyses import Files, maker_of, offers
from campaign.web.services.drafts import Draft
from campaign.web.services.uploads import file_name
from campaign.web.site import Done, computed_once, site
from campaign.web.submissions import submission
from campaign.web.wording import without_paths

pages = Blueprint("analyses", __name__)


def _draft(name: str) -> Draft:
    offer = offers().get(name) or abort(404, f"There is no analysis '{name}'.")
    return Draft.read(offer, request.form if request.method == "POST" else request.args)


def _address(draft: Draft, endpoint: str = ".form") -> str:
    query: dict[str, Any] = draft.query
    return url_for(endpoint, name=draft.offer.task.name, **query)


def _files(draft: Draft) -> dict[str, list[Path]]:
    """The draft's files by option. An upload that is gone is left out, and its field says so."""
    files = {}
    for option, key in draft.uploads.items():
        try:
            files[option] = site().uploads.files(key)
        except CampaignError as error:
            show_refusal("analysis", error.at(field=option))
    return files


def _page(draft: Draft, found: Findings | None = None, saved_key: str = "") -> str:
    return render_template(
        "analysis.html",
        draft=draft,
        files=_files(draft),
        found=found,
        saved_key=saved_key,
        steps=draft.next_steps(found, saved_key) if found else [],
        siblings=[each for each in offers().values() if each.command == draft.offer.command],
        maker_of=maker_of,
        address=_address,
    )


@pages.get("/analyses")
def listing() -> str:
    """Show the tasks: those that start from raw data, and then those that build on a result."""
    by_need: dict[str, list[Any]] = {"": []}
    for each in offers().values():
        by_need.setdefault(each.builds_on, []).append(each.task)
    by_need[""].sort(key=lambda task: task.title)
    return render_template("analyses.html", by_need=by_need, maker_of=maker_of)


@pages.get("/analyses/<name>")
def form(name: str) -> str:
    """Show a task's form, with what an earlier step carried to it."""
    draft = _draft(name)
    return _page(replace(draft, typed={**draft.offer.task.starts_with, **draft.typed}))


def _stored(each: Input, key: str) -> str:
    """The key of a field's files: those of the upload `key` that are still ticked, and new ones."""
    new, old = uploaded(f"file.{each.option}"), []
    if any(name.startswith(f"keep.{each.option}.") for name in request.form):
        old = site().uploads.files(key)
    replaced = {file_name(name) for name, _ in new}
    kept = [
        path
        for position, path in enumerate(old)
        if f"keep.{each.option}.{position}" in request.form
        and path.name not in replaced
        and (each.takes_several or not new)
    ]
    if kept and kept == old and not new:
        return key
    files = [*((path.name, read_bytes(path)) for path in kept), *new]
    return site().uploads.store(files) if files else ""


@pages.post("/analyses/<name>")
@submission(form, needs_name=False)
def start(name: str) -> Done:
    """Store the chosen files, so that no refusal loses them, and go on to the result."""
    draft = _draft(name)
    keys = {
        option: _stored(each, draft.uploads.get(option, ""))
        for option, each in draft.offer.inputs.items()
        if each.takes_file
    }
    uploads = {option: key for option, key in keys.items() if key}
    return Done(_address(replace(draft, uploads=uploads), ".result"))


def _findings(draft: Draft, files: Files) -> tuple[Findings, Document, str]:
    """The draft's findings, their document with its plots drawn, and the key of the saved file."""
    offer, uploads = draft.offer, site().uploads

    def work() -> tuple[Findings, Document, str]:
        found = offer.run(draft.typed, files)
        saved_as = f"{offer.analysis.saves}.json".replace(" ", "-").lower()
        key = uploads.store([(saved_as, found.saved.encode())]) if found.saved else ""
        return found, with_pictures(found.document), key

    subject = (offer.task.name, *draft.uploads.items(), *draft.typed.items())
    return computed_once("Analysing", subject, None, work)


@pages.get("/analyses/<name>/result")
def result(name: str) -> str:
    """Run the task on what the address holds, and show its findings beside its form."""
    draft = _draft(name)
    if len(files := _files(draft)) < len(draft.uploads):
        return _page(draft)
    found, drawn, saved_key = _findings(draft, files)
    show_refusal("analysis", found.refusal)
    return _page(draft, replace(found, document=drawn), saved_key)


@pages.get("/analyses/<name>/report")
def report(name: str) -> Response:
    """Send the same findings as one HTML file, to keep or pass on."""
    draft = _draft(name)
    files = {option: site().uploads.files(key) for option, key in draft.uploads.items()}
    if (found := _findings(draft, files)[0]).refusal:
        raise found.refusal
    with site().uploads.scratch() as scratch:
        path = scratch / f"{name}.html"
        write_page(draft.offer.report(found, draft.offer.given_in_words(draft.typed, files)), path)
        return download(path.name, without_paths(read_text(path)).encode())


@pages.get("/analyses/saved/<key>")
def saved(key: str) -> Response:
    """Send the file that a task saved, such as a cure model."""
    path = site().uploads.files(key)[0]
    return download(path.name, read_bytes(path))
