"""import and export."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from campaign.cli import common
from campaign.cli.common import AMOUNTS_HELP, CampaignOption, NameArgument, SheetOption
from campaign.document import Document, Section, show
from campaign.errors import CampaignError
from campaign.files import write_file
from campaign.options import JsonOption
from campaign.spaces.amounts import Amounts
from campaign.tables import csv_text
from campaign.terminal import print_json, printable, say, warn


def import_table(
    context: Context,
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or Excel file.")],
    amounts: Annotated[Amounts | None, Option(case_sensitive=False, help=AMOUNTS_HELP)] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=HEADER", help="A column with another name.")
    ] = None,
    source: Annotated[
        str, Option(metavar="TEXT", help="Where results that are not your own come from.")
    ] = "",
    sheet: SheetOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring in results, one experiment a row. All rows are imported, or none.

    Rows already in the ledger are not counted twice, so a growing sheet can be imported again.
    """
    lab = common.for_writing(context, campaign)
    columns = common.mapping(column, '--column "tg=Tg by DMA"')
    with common.announcing_new_ledger(lab, as_json):
        done = lab.import_table(table, amounts=amounts, columns=columns, source=source, sheet=sheet)
    if as_json:
        return print_json({"campaign": lab.name, **vars(done)})
    read = (
        name if header == name else f"'{header}' as {name}" for header, name in done.columns.items()
    )
    lines = [
        f"Read: {', '.join(read)}.",
        f"Ignored: {', '.join(done.ignored) or 'no columns'}.",
        *done.notes,
    ]
    ids = f" (IDs {done.added[0]} to {done.added[-1]})" if len(done.added) > 1 else ""
    lines.append(
        f"{len(done.added)} added{ids}, {len(done.recorded)} recorded for existing experiments, "
        f"{done.known} already known, {done.skipped} skipped (no result)."
    )
    show(Document(f"{lab.name}: {table.name}", [Section("", lines)]))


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
    """Write every experiment as a row, which 'import' can read again. Alone, it prints CSV."""
    lab = common.for_reading(context, name, campaign)
    if to:
        common.check_not_an_input(to, lab)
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
    warn(f"{lab.name}: {len(rows)} experiments")
    text = csv_text(header, rows)
    if sys.stdout.isatty():
        sys.stdout.write(printable(text))
    else:  # a file must keep every letter, whatever the console's code page
        sys.stdout.buffer.write(text.encode(errors="replace"))
