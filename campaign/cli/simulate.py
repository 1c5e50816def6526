"""simulate."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from campaign.cli import common
from campaign.cli.common import AMOUNTS_HELP, CampaignOption, NameArgument
from campaign.document import save_plot, show, write_page
from campaign.document.figures import figure_format
from campaign.exchange.mapping import Amounts
from campaign.files import check_writable
from campaign.limits import BATCH
from campaign.options import HtmlOption, JsonOption, SchedulerOption, WorkersOption
from campaign.terminal import print_json, warn


def simulate(
    context: Context,
    truth: Annotated[
        str, Option(metavar="FILE", help="A table of results, or FILE.py:FUNCTION, which is run.")
    ],
    name: NameArgument = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many times to rehearse.")] = 20,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="Runs each time (the plan's, or 35).")
    ] = None,
    batch: Annotated[int, Option(min=1, metavar="N", max=BATCH, help="Runs mixed at once.")] = 1,
    amounts: Annotated[Amounts | None, Option(case_sensitive=False, help=AMOUNTS_HELP)] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=HEADER", help="A column with another name.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the curves, as .png, .svg or .pdf.")
    ] = None,
    html: HtmlOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rehearse the plan against known results, beside random choice. The ledger is not touched."""
    from campaign import simulation
    from campaign.simulation.view import simulation_document

    if plot:
        figure_format(plot)
    outputs = list(filter(None, (plot, html)))
    for path in outputs:
        check_writable(path)
    result = simulation.simulate(
        common.for_reading(context, name, campaign),
        truth,
        seeds=seeds,
        runs=runs,
        batch=batch,
        amounts=amounts,
        columns=common.mapping(column, '--column "tg=Tg by DMA"'),
        workers=workers,
        scheduler=scheduler,
    )
    document = simulation_document(result)
    # The files come first: a pipe that closes early ends the printing, and the command with it.
    if plot:
        save_plot(document.plots[0], plot)
    if html:
        write_page(document, html)
    if as_json:
        print_json(result)
    else:
        show(document)
    for path in outputs:
        warn(f"Wrote {path}")
