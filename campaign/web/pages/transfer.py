"""Importing a table through its preview, and exporting the runs."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlencode

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from campaign.document import Block, Grid
from campaign.exchange.assignment import Alike
from campaign.exchange.mapping import Amounts, Ids, mapping_of
from campaign.exchange.plan import Plan
from campaign.exchange.reading import TableReading, expected_names
from campaign.files import read_bytes
from campaign.report.import_plan import plan_document
from campaign.spec import Settings
from campaign.tables import Column, Table
from campaign.tables.dates import DateOrder
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, store_upload, typed, typed_under
from campaign.web.site import Done, computed_once, lab, site, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("transfer", __name__)
SHOWN_ROWS = 300
MOST_TICKS = 100
CHOICES = {"amounts": Amounts, "ids": Ids, "alike": Alike, "dates": DateOrder}
TEXTS = ("correct", "source", "sheet")


@pages.get("/data")
def data() -> str:
    """Show the form for importing a table, and the links for exporting."""
    return render_template("data.html", count=len(lab().runs(state())))


@pages.post("/data")
@submission(data, needs_name=False)
def upload() -> Done:
    """Store the chosen table, and go on to its preview."""
    return Done(url_for(".preview", key=store_upload("table")))


def _several(field: str) -> list[str]:
    """A field's ticks, or its texts with '; ' between them, as a remedy's button sends them."""
    texts = (text.strip() for each in request.values.getlist(field) for text in each.split("; "))
    return list(filter(None, texts))


def _options() -> dict[str, Any]:
    return {
        **{name: typed(name) for name, kind in CHOICES.items() if typed(name) in get_args(kind)},
        **{name: typed(name) for name in TEXTS if typed(name)},
        "columns": {name: _several(f"column.{name}") for name in typed_under("column.")},
        "ignore": _several("ignore"),
        "failed": _several("failed"),
        "confirm": bool(typed("confirm")),
    }


def _shortened(block: Block) -> Block:
    if not isinstance(block, Grid) or len(block.rows) <= SHOWN_ROWS:
        return block
    rows = sorted(block.rows, key=lambda row: row[1] != "conflict")[:SHOWN_ROWS]
    return replace(block, rows=rows, caption=f"{SHOWN_ROWS} of {len(block.rows)}, conflicts first.")


def _choosable(settings: Settings, table: Table | None) -> dict[str, dict[str, str]]:
    """The titles of the table's columns by what names each: all, and those that are no input."""
    if table is None:
        return {"headers": {}, "spare": {}}
    inputs = {c.index for name in expected_names(settings.space) for c in table.named(name)}
    filled = [
        i
        for i, header in enumerate(table.header[:MOST_TICKS])
        if header or any(table.texts(Column(i, ""), allow_uncalculated=True))
    ]
    return {
        "headers": {table.handle(i): table.titles[i] for i in filled},
        "spare": {table.handle(i): table.titles[i] for i in filled if i not in inputs},
    }


def _previewed(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    settings = state().settings
    # A choice that is refused must not take away the columns to choose from.
    earlier = [*state().mappings, mapping_of(options["columns"])]
    table, _ = value_or_refusal(
        lambda: TableReading(settings, path, options.get("sheet"), earlier=earlier).table
    )
    plan, refusal = value_or_refusal(lambda: lab().import_table(path, preview=True, **options))
    sections = plan_document("", settings.space, plan, preview=True).sections if plan else ()
    return {
        **_choosable(settings, table),
        "plan": plan,
        "refusal": refusal,
        "blocks": [_shortened(block) for each in sections for block in each.blocks[:-1]],
        "rev": state().rev,
    }


def _as_fields(options: dict[str, Any]) -> dict[str, str]:
    """The options as the form's fields hold them."""
    lists = {f"column.{name}": titles for name, titles in options["columns"].items()}
    lists |= {name: options[name] for name in ("ignore", "failed")}
    texts = {name: typed(name) for name in (*CHOICES, *TEXTS, "confirm")}
    return texts | {name: "; ".join(each) for name, each in lists.items()}


@pages.get("/data/<key>")
def preview(key: str) -> str:
    """Show how the upload `key` would be imported with the chosen options. Nothing is written."""
    path, options, settings = site().uploads.files(key)[0], _options(), state().settings
    subject, version = ("import", key, repr(options)), lab().version(state())
    found = computed_once("Reading the table", subject, version, lambda: _previewed(path, options))
    show_refusal("options", found["refusal"])
    return render_template(
        "import.html",
        name=path.name,
        names=dict.fromkeys(["id", "label", "date", *expected_names(settings.space)]),
        outcomes=settings.outcomes,
        chosen=_as_fields(options),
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
    """Import the table as the form says, unless the ledger has changed; or preview it again."""
    if typed("do") == "preview":
        fields = {name: value for name, value in _as_fields(_options()).items() if value}
        return Done(f"{url_for('.preview', key=key)}?{urlencode(fields)}")
    refuse_if_changed("everything")
    plan = lab().import_table(site().uploads.files(key)[0], **_options())
    return Done(url_for("runs.listing"), _summary(plan), tuple(plan.notes))


@pages.get("/export.<any(csv, xlsx):kind>")
def export(kind: str) -> Response:
    """Send all runs as a csv or xlsx file."""
    with site().uploads.scratch() as scratch:
        path = scratch / f"export.{kind}"
        lab().export(path)
        return download(f"{lab().name}.{kind}", read_bytes(path))
