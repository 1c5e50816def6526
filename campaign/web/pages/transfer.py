"""Importing a table through its preview, and exporting the runs."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from campaign.exchange.mapping import mapping_of, recipe_names
from campaign.exchange.plan import Plan
from campaign.exchange.reading import TableReading, column_titles
from campaign.files import read_bytes
from campaign.tables import Column, Table
from campaign.tables.sheets import sheet_names
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, store_upload, typed, typed_under
from campaign.web.import_options import as_options, first_values, remedy_buttons, typed_fields
from campaign.web.services.import_preview import preview_blocks
from campaign.web.site import Done, computed_once, lab, site, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("transfer", __name__)
SHOWN_ROWS = 300
MOST_COLUMNS = 200
READ_AS, LEFT_OUT = "read.", "-"
"""A column's field is this prefix and its title. It holds a name, or this mark."""
NOT_AS_PREVIEWED = (
    "Nothing is imported yet. This is how it is read now: check it, and press Import."
)


@pages.get("/data")
def data() -> str:
    """Show the form for importing a table, and the links for exporting."""
    return render_template("data.html", count=len(lab().runs(state())))


@pages.post("/data")
@submission(data)
def upload() -> Done:
    """Store the chosen table, and go on to its preview."""
    return Done(url_for(".preview", key=store_upload("table")))


def _said_of_columns() -> dict[str, str]:
    """What each column is to be read as, by its title, with what a remedy's button has said."""
    if request.form.get("shown_sheet", typed("sheet")) != typed("sheet"):
        return {}  # it was said of another sheet
    said = typed_under(READ_AS)
    if typed("column"):
        name, _, title = typed("column").partition("=")
        said = {other: each for other, each in said.items() if each != name} | {title: name}
    return said | ({typed("ignore"): LEFT_OUT} if typed("ignore") else {})


def _options() -> dict[str, Any]:
    columns: dict[str, list[str]] = {}
    for title, name in _said_of_columns().items():
        columns.setdefault(name, []).append(title)
    ignore = sorted(columns.pop(LEFT_OUT, []))
    return as_options(typed_fields()) | {"columns": columns, "ignore": ignore}


def _digest(said: dict[str, str]) -> str:
    """Tells one way of reading the table from any other, under today's settings."""
    terms = sorted(said.items()), sorted(typed_fields().items()), state().settings.plain
    return hashlib.sha256(repr(terms).encode()).hexdigest()


def _choosable(table: Table | None, said: dict[str, str]) -> dict[str, Any]:
    """The table's columns with a few of their values, and what is `said`, by their titles."""
    if table is None:
        return {"columns": {}, "recipes": [], "said": said}
    texts = {
        title: table.texts(Column(i, title), allow_uncalculated=True)
        for i, title in enumerate(table.titles[:MOST_COLUMNS])
    }
    recipes = list(dict.fromkeys(filter(None, recipe_names(table))))
    by_title: dict[str, str] = {}
    for text, name in said.items():
        meant = () if name == LEFT_OUT and text in recipes else table.meant_by(text)
        by_title |= dict.fromkeys([table.titles[each.index] for each in meant] or [text], name)
    return {
        "columns": {title: first_values(each) for title, each in texts.items() if any(each)},
        "recipes": [name for name in recipes if name not in texts],
        "said": by_title,
    }


def _previewed(path: Path, options: dict[str, Any], said: dict[str, str]) -> dict[str, Any]:
    settings = state().settings
    # A choice that is refused must not take away the columns to choose from.
    earlier = [*state().mappings, mapping_of(options["columns"])]
    table, _ = value_or_refusal(
        lambda: TableReading(settings, path, options.get("sheet"), earlier=earlier).table
    )
    plan, refusal = value_or_refusal(lambda: lab().import_table(path, preview=True, **options))
    messages = [*plan.notes, *(row.remedy for row in plan.rows)] if plan else []
    return {
        **_choosable(table, said),
        "sheets": value_or_refusal(lambda: sheet_names(path))[0],
        "plan": plan,
        "refusal": refusal,
        "blocks": preview_blocks(settings, plan, SHOWN_ROWS) if plan else [],
        "buttons": remedy_buttons([refusal.hint] if refusal else messages),
        "rev": state().rev,
    }


@pages.get("/data/<key>")
def preview(key: str) -> str:
    """Show how the upload `key` would be imported with the chosen options. Nothing is written."""
    path, options, said = site().uploads.files(key)[0], _options(), _said_of_columns()
    subject, version = ("import", key, repr(options)), lab().version(state())
    found = computed_once(
        "Reading the table", subject, version, lambda: _previewed(path, options, said)
    )
    show_refusal("import", found["refusal"])
    return render_template(
        "import.html",
        name=path.name,
        titles=column_titles(state().settings),
        chosen=typed_fields(),
        reading_as=["", *(each.removeprefix("column=") for each in found["buttons"])],
        previewed=_digest(found["said"]),
        **found,
    )


def _summary(plan: Plan) -> str:
    return (
        f"Imported: {len(plan.added)} new, {len(plan.recorded)} recorded for existing runs, "
        f"{plan.known} already known, {plan.skipped} skipped."
    )


@pages.post("/data/<key>")
@submission(preview, slow="Importing")
def confirm(key: str) -> Done:
    """Import the table as it was previewed. If anything else was chosen, preview that instead."""
    said, is_importing = _said_of_columns(), typed("do") == "import"
    if not is_importing or typed("previewed") != _digest(said):
        query = urlencode(typed_fields() | {READ_AS + title: name for title, name in said.items()})
        url = f"{url_for('.preview', key=key)}?{query}".rstrip("?")
        return Done(url, cautions=(NOT_AS_PREVIEWED,) if is_importing else ())
    refuse_if_changed("everything")
    plan = lab().import_table(site().uploads.files(key)[0], **_options())
    return Done(url_for("runs.listing"), _summary(plan))


@pages.get("/export.<any(csv, xlsx):kind>")
def export(kind: str) -> Response:
    """Send all runs as a csv or xlsx file."""
    with site().uploads.scratch() as scratch:
        path = scratch / f"export.{kind}"
        lab().export(path)
        return download(f"{lab().name}.{kind}", read_bytes(path))
