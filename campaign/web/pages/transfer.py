"""Importing a table through its preview, and exporting the runs."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from campaign.document import Block, Grid
from campaign.exchange.formulations import expected_names, open_table
from campaign.exchange.identity import Alike, Ids
from campaign.exchange.part_columns import Amounts
from campaign.exchange.plan import Plan
from campaign.files import read_bytes
from campaign.report.import_plan import plan_document
from campaign.web.downloads import download
from campaign.web.forms import show_refusal, store_upload, typed, typed_under
from campaign.web.site import Done, computed_once, lab, site, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("transfer", __name__)
SHOWN_ROWS = 300
OPTIONS = ("amounts", "ids", "alike", "correct", "source", "sheet")


@pages.get("/data")
def data() -> str:
    """Show the form for importing a table, and the links for exporting."""
    return render_template("data.html", count=len(lab().runs(state())))


@pages.post("/data")
@submission(data, needs_name=False)
def upload() -> Done:
    """Store the chosen table, and go on to its preview."""
    return Done(url_for(".preview", key=store_upload("table")))


def _options() -> dict[str, Any]:
    kinds = {"amounts": Amounts, "ids": Ids, "alike": Alike}
    return {
        **{name: typed(name) for name, kind in kinds.items() if typed(name) in get_args(kind)},
        **{name: typed(name) for name in OPTIONS if typed(name) and name not in kinds},
        "columns": typed_under("column."),
    }


def _shortened(block: Block) -> Block:
    if not isinstance(block, Grid) or len(block.rows) <= SHOWN_ROWS:
        return block
    rows = sorted(block.rows, key=lambda row: row[1] != "conflict")[:SHOWN_ROWS]
    return replace(block, rows=rows, caption=f"{SHOWN_ROWS} of {len(block.rows)}, conflicts first.")


def _previewed(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    settings = state().settings
    table, _ = value_or_refusal(
        lambda: open_table(settings.space, path, settings.outcomes, options.get("sheet"))
    )
    plan, refusal = value_or_refusal(lambda: lab().import_table(path, preview=True, **options))
    sections = plan_document("", settings.space, plan, preview=True).sections if plan else ()
    return {
        "headers": list(filter(None, table.header)) if table else [],
        "plan": plan,
        "refusal": refusal,
        "blocks": [_shortened(block) for each in sections for block in each.blocks[:-1]],
        "rev": state().rev,
    }


@pages.get("/data/<key>")
def preview(key: str) -> str:
    """Show how the upload `key` would be imported with the chosen options. Nothing is written."""
    path, options, settings = site().uploads.files(key)[0], _options(), state().settings
    subject, version = ("import", key, repr(options)), lab().version(state())
    found = computed_once("Reading the table", subject, version, lambda: _previewed(path, options))
    show_refusal("options", found["refusal"])
    columns = {f"column.{name}": header for name, header in options["columns"].items()}
    return render_template(
        "import.html",
        name=path.name,
        names=dict.fromkeys(["id", "label", *expected_names(settings.space), *settings.outcomes]),
        chosen={name: typed(name) for name in OPTIONS} | columns,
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
    """Import the previewed table, unless the ledger has changed since the preview."""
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
