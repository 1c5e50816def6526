"""handover."""

from typer import Context

from campaign.api import locate
from campaign.cli import common
from campaign.cli.common import BatchOption, CampaignOption, RunArgument
from campaign.document import Lines, show, write_page
from campaign.options import HtmlOption, JsonOption
from campaign.terminal import print_json, warn


def handover(
    context: Context,
    id: RunArgument,
    batch_g: BatchOption = None,
    html: HtmlOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a run's batch cards, its data sheet, and what mixing off ratio does to it.

    --batch-g is the mass of both sides together. Nothing is written to the ledger.
    """
    from campaign.handover.pages import error_in_words, handover_document

    lab = common.for_reading(context, campaign)
    found, commands = lab.handover(id, batch_g=batch_g), {}
    for mix in found.off_ratio:
        words = [f"{n}={v if isinstance(v, str) else f'{v:.6g}'}" for n, v in mix.inputs.items()]
        words += ["--note", f"Run {found.id} with {error_in_words(mix.error)}"]
        commands[mix.error] = common.command_line(
            ["add", *words, "-c", locate.short_name(lab.path)]
        )
    if html:
        write_page(handover_document(found, commands, for_print=True), html)
    if as_json:
        values = {name: v for name, v in vars(found).items() if name not in ("recipe", "state")}
        mixes = [vars(mix) | {"command": commands[mix.error]} for mix in found.off_ratio]
        print_json(values | {"off_ratio": mixes})
    else:
        to_copy = {error: Lines(command) for error, command in commands.items()}
        show(handover_document(found, to_copy, for_print=False))
    if html:
        warn(f"Wrote {html}")
