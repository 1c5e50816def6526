"""merge."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from campaign.cli import common
from campaign.cli.common import CampaignOption
from campaign.cli.record import ConfirmOption
from campaign.options import JsonOption
from campaign.report.words import counted
from campaign.terminal import print_json, say


def merge(
    context: Context,
    ledger: Annotated[Path, Argument(metavar="LEDGER", help="The other copy's ledger file.")],
    keep: Annotated[
        list[str] | None,
        Option(metavar="[ID=]SIDE", help="Where the copies disagree: ours, theirs or both."),
    ] = None,
    confirm: ConfirmOption = False,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in what another copy of this campaign recorded since the two parted.

    The other file is only read. Merging it again changes nothing.
    """
    lab = common.for_merging(context, campaign, ledger)
    sides = {name or None: side for name, _, side in (word.rpartition("=") for word in keep or ())}
    done = lab.merge(ledger, keep=sides, confirm=confirm)
    if as_json:
        return print_json({"campaign": lab.name, **vars(done)})
    if not done.revisions:
        return say(f"{lab.name}: {ledger.name} has nothing that this ledger lacks.")
    say(f"{lab.name}: took in {counted(done.revisions, 'revision')} of {ledger.name}.")
    for words, ids in (
        ("New runs", done.added),
        ("Already here, and counted once", done.known),
        ("Runs with new entries", done.changed),
    ):
        if ids:
            say(f"{words}: {', '.join(common.abridged(list(map(str, ids)), 40))}.")
    for there, here in done.renumbered.items():
        advice = "" if done.has_other_numbers else " Write that on the sample."
        say(f"Its run {there} is now {here}.{advice}")
    for note in done.notes:
        say(note)
