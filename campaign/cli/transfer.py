"""import and export."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from campaign.cli import common
from campaign.cli.common import AMOUNTS_HELP, CampaignOption, NameArgument, SheetOption
from campaign.cli.record import ConfirmOption
from campaign.document import show
from campaign.errors import CampaignError
from campaign.exchange.assignment import Alike
from campaign.exchange.mapping import Amounts, Ids
from campaign.files import write_file
from campaign.options import JsonOption
from campaign.report.import_plan import plan_document
from campaign.tables import csv_text
from campaign.tables.dates import DateOrder
from campaign.terminal import print_json, printable, say, warn


def import_table(
    context: Context,
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or Excel file.")],
    preview: Annotated[
        bool, Option("--preview", help="Show what each row would do, and write nothing.")
    ] = False,
    amounts: Annotated[Amounts | None, Option(case_sensitive=False, help=AMOUNTS_HELP)] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=HEADER",
            help="A column with another name, by header or position. Repeat a name for specimens.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="HEADER", help="A column to set aside.")
    ] = None,
    failed: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Words that mark a failed run.")
    ] = None,
    dates: Annotated[
        DateOrder | None, Option(case_sensitive=False, help="The order in a date like 03/04/24.")
    ] = None,
    source: Annotated[
        str, Option(metavar="TEXT", help="Where results that are not your own come from.")
    ] = "",
    sheet: SheetOption = None,
    ids: Annotated[
        Ids | None,
        Option(
            case_sensitive=False, help="What the id column holds. ignore drops sample names too."
        ),
    ] = None,
    alike: Annotated[
        Alike | None,
        Option(case_sensitive=False, help="Whether a row that resembles a run is that run."),
    ] = None,
    correct: Annotated[
        str | None,
        Option(metavar="REASON", help="Where it differs from the ledger, the table wins."),
    ] = None,
    confirm: ConfirmOption = False,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring in results, one run a row or a column. All rows are imported, or none.

    Rows already in the ledger are not counted twice, so a growing sheet can be imported again.
    What you say about its columns is remembered.
    """
    columns: dict[str, list[str]] = {}
    for name, header in common.assignments(column or (), '--column "tg=Tg by DMA"', last=False):
        columns.setdefault(name, []).append(header)
    lab = common.for_writing(context, campaign)
    with common.announcing_new_ledger(lab, as_json):
        plan = lab.import_table(
            table,
            preview=preview,
            amounts=amounts,
            columns=columns,
            ignore=ignore or (),
            failed=failed or (),
            dates=dates,
            confirm=confirm,
            source=source,
            sheet=sheet,
            ids=ids,
            alike=alike,
            correct=correct,
        )
    if as_json:
        return print_json({"campaign": lab.name, "preview": preview, **vars(plan)})
    settings = lab.state().settings
    show(plan_document(f"{lab.name}: {table.name}", settings, plan, preview=preview))


def export(
    context: Context,
    name: NameArgument = None,
    to: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv, .tsv or .xlsx file; .json for Ax.")
    ] = None,
    format: Annotated[
        Literal["table", "ax"],
        Option(case_sensitive=False, help="ax: for Client.load_from_json_file."),
    ] = "table",
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write every run as a row, which 'import' can read again. Alone, it prints CSV."""
    lab = common.for_reading(context, name, campaign)
    if to:
        if format == "table":
            lab.export(to)
        elif to.suffix.lower() == ".json":
            write_file(to, lab.ax_snapshot())
        else:
            raise CampaignError("Ax's format is JSON.", "End the name in .json.", to)
        wrote = {"campaign": lab.name, "path": to}
        return print_json(wrote) if as_json else say(f"{lab.name}: wrote {to}")
    if format == "ax":
        return print(lab.ax_snapshot())
    header, rows = lab.rows()
    if as_json:
        records = [dict(zip(header, row, strict=True)) for row in rows]
        return print_json({"campaign": lab.name, "experiments": records})
    warn(f"{lab.name}: {len(rows)} runs")
    text = csv_text(header, rows)
    if sys.stdout.isatty():
        sys.stdout.write(printable(text))
    else:  # a file must keep every letter, whatever the console's code page
        sys.stdout.buffer.write(text.encode(errors="replace"))
