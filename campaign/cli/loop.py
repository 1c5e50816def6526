"""init, next, discard and undo."""

import re
from typing import Annotated

from typer import Argument, Context, Option

from campaign import limits
from campaign.api import Campaign, locate
from campaign.cli import common
from campaign.cli.common import CampaignOption, NameArgument, RunArgument
from campaign.cli.record import is_own_option
from campaign.document import Document, Lines, Note, Section, show
from campaign.options import JsonOption
from campaign.report.sheet import is_outdated, masterbatches, sheet, sheet_json
from campaign.spec import Settings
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


def _record_command(lab: Campaign, settings: Settings, id: int) -> str:
    words = ["record", str(id), "-c", locate.short_name(lab.path)]
    for name in settings.outcomes:
        is_option = re.fullmatch(r"\w[\w-]*", name) and not is_own_option(name)
        words += [f"--{name}", "VALUE"] if is_option else [f"{name}=VALUE"]
    return common.command_line(words)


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
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what to mix next, as a weigh sheet in grams.

    It is safe to repeat: while runs are waiting for their results, it shows them again.
    """
    if (chosen := common.chosen_name(context, name, campaign)) and locate.is_uncopied_example(
        chosen
    ):
        (warn if as_json else say)(f"Copied the example to {locate.create(chosen, chosen)}")
    lab = common.for_writing(context, name, campaign)
    aims = common.mapping(goal, "--goal tg=max")
    with common.announcing_new_ledger(lab, as_json):
        runs = lab.next(batch, more=more, strategy=strategy, goal=aims)
    state = lab.logged()
    commands = [_record_command(lab, state.settings, run.id) for run in runs]
    if as_json:
        sheets = [
            sheet_json(state, run) | {"new": run.id in runs.new, "record": command}
            for run, command in zip(runs, commands, strict=True)
        ]
        return print_json({"campaign": lab.name, "experiments": sheets, "notes": runs.notes})
    notes = runs.notes
    if not (notes or runs.new):
        notes = ["Still waiting for results. For further runs, add --more."]
    sections = [
        Section("", list(map(Note, notes))),
        *(sheet(state, run) for run in runs),
        masterbatches(state, [run for run in runs if not is_outdated(state, run)]),
        Section("When it is measured", list(map(Lines, commands))),
    ]
    show(Document(lab.name, sections))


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
    say(f"{lab.name}: experiment {run.name} is discarded.")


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
