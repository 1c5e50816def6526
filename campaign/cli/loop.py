"""init, next, discard and undo."""

from typing import Annotated

from typer import Argument, Context, Option

from campaign import limits
from campaign.api import locate
from campaign.cli import common
from campaign.cli.bench import show_sheets
from campaign.cli.common import CampaignOption, NameArgument, RunArgument
from campaign.options import JsonOption
from campaign.report.runs import with_its_results
from campaign.spec.plan import Strategy
from campaign.terminal import print_json, say, warn


def init(
    name: Annotated[str, Argument(help="The new campaign's name.")],
    example: Annotated[
        str | None, Option("--from", metavar="EXAMPLE", help=", ".join(locate.EXAMPLES))
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write campaigns/NAME.yaml, with comments that explain each setting."""
    path = locate.create(name, example)
    if as_json:
        return print_json({"campaign": path.stem, "path": path.absolute()})
    say(f"Wrote {path.absolute()}")
    say(f"Edit it, then run: {common.command_line(['next', locate.short_name(path)])}")


def next_runs(
    context: Context,
    name: NameArgument = None,
    batch: Annotated[
        int, Option(min=1, max=limits.BATCH, metavar="N", help="Top the waiting runs up to N.")
    ] = 1,
    more: Annotated[bool, Option("--more", help="Add new runs to those waiting.")] = False,
    strategy: Annotated[
        Strategy | None, Option(case_sensitive=False, help="Leave the plan for this run.")
    ] = None,
    goal: Annotated[
        list[str] | None,
        Option(metavar="NAME=AIM", help="tg=max, tg=min, tg=80..100, or tg=125.. for a limit."),
    ] = None,
    held: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Hold an input for these runs."),
    ] = None,
    repeat: Annotated[str | None, Option(metavar="ID", help="Make that run again.")] = None,
    swap: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="In that repeat, use another material, at the same index."),
    ] = None,
    confirm: Annotated[
        bool, Option("--confirm", help="A large change of an equivalent weight is right.")
    ] = False,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what to mix next, as a weigh sheet in grams.

    It is safe to repeat: while runs are waiting for their results, it shows them again.
    """
    chosen = common.chosen_name(context, name, campaign)
    if chosen and locate.is_uncopied_example(chosen):
        (warn if as_json else say)(f"Copied the example to {locate.create(chosen, chosen)}")
    lab = common.for_writing(context, name, campaign)
    aims = common.mapping(goal, "--goal tg=max")
    with common.announcing_new_ledger(lab, as_json):
        held_at = common.mapping(held, "--set cure_c=130")
        runs = lab.next(
            batch,
            more=more,
            strategy=strategy,
            goal=aims,
            set=held_at,
            repeat=repeat,
            swap=common.mapping(swap, "--swap BDDGE=HDDGE"),
            confirm=confirm,
        )
    notes = runs.notes
    if not (notes or runs.new or as_json):
        notes = ["Still waiting for results. For further runs, add --more."]
    show_sheets(lab, lab.logged(), runs, as_json, new=runs.new, notes=notes)


def discard(
    context: Context,
    id: RunArgument,
    reason: Annotated[str, Option(metavar="TEXT", help="What happened.")] = "",
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set a run aside after a mishap, or if it was never mixed.

    The model learns nothing from it, and its phase gets the run back. If the chemistry itself
    failed, use 'record ID --failed REASON' instead.
    """
    lab = common.for_writing(context, campaign, experiment=id)
    run = lab.discard(id, reason)
    if as_json:
        return print_json({"campaign": lab.name, "id": run.id, "status": "discarded"})
    say(f"{lab.name}: run {run.name} is discarded{with_its_results(run)}.")


def undo(
    context: Context,
    name: NameArgument = None,
    rev: Annotated[
        int | None, Option(min=1, metavar="N", help="An earlier revision, or another person's.")
    ] = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Reverse your last change with a new revision. Nothing is erased from the ledger."""
    lab = common.for_writing(context, name, campaign)
    revision = lab.undo(rev)
    if as_json:
        return print_json(
            {"campaign": lab.name, "undid": revision.rev, "changes": revision.changes}
        )
    say(f"{lab.name}: undid revision {revision.rev}, which was:")
    for change in common.abridged(revision.changes):
        say(f"  {change}")
