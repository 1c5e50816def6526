"""The plugins' analyses, as tasks on uploaded files. Each result leads to the next task."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug import Response

from campaign.analyses.findings import Findings
from campaign.errors import CampaignError
from campaign.extensions.inputs import Input
from campaign.files import read_bytes
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, uploaded
from campaign.web.pictures import with_pictures
from campaign.web.services.analyses import maker_of, offers
from campaign.web.services.drafts import Draft
from campaign.web.services.uploads import file_name
from campaign.web.site import Done, computed_once, site
from campaign.web.submissions import submission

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


@pages.get("/analyses/<name>/result")
def result(name: str) -> str:
    """Run the task on what the address holds, and show its findings beside its form."""
    draft, uploads = _draft(name), site().uploads
    if len(files := _files(draft)) < len(draft.uploads):
        return _page(draft)

    def work() -> tuple[Findings, str]:
        found = draft.offer.run(draft.typed, files)
        saved_as = f"{draft.offer.analysis.saves}.json".replace(" ", "-").lower()
        key = uploads.store([(saved_as, found.saved.encode())]) if found.saved else ""
        return replace(found, document=with_pictures(found.document), values={}), key

    subject = (name, *draft.uploads.items(), *draft.typed.items())
    found, saved_key = computed_once("Analysing", subject, None, work)
    show_refusal("analysis", found.refusal)
    return _page(draft, found, saved_key)


@pages.get("/analyses/saved/<key>")
def saved(key: str) -> Response:
    """Send the file that a task saved, such as a cure model."""
    path = site().uploads.files(key)[0]
    return download(path.name, read_bytes(path))
