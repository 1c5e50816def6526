"""The list of commands: the core's, then those of plugins."""

from functools import partial
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from campaign.cli.lazy import LazyCommand, add_command
from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Analysis, Command
from campaign.version import VERSION

COMMANDS = {
    "init": ("loop:init", "Write a commented campaign file."),
    "next": ("loop:next_runs", "Say what to mix next, in grams."),
    "add": ("bench:add", "Queue a run of your own, such as a control."),
    "sheet": ("bench:sheet", "Show or print weigh sheets, at any batch size."),
    "record": ("record:record", "Log a result, a failure or what was weighed."),
    "discard": ("loop:discard", "Set a run aside: a mishap, or never mixed."),
    "undo": ("loop:undo", "Reverse the last change."),
    "status": ("views:status", "Show where the campaign stands."),
    "log": ("views:log", "List every revision of the ledger."),
    "report": ("views:report", "Show progress and how far to trust the model."),
    "recommend": ("bench:recommend", "Say what to make if the campaign ended today."),
    "handover": ("handover:handover", "Give batch cards and a data sheet for a run."),
    "predict": ("predict:predict", "Predict any formulation, with its interval."),
    "import": ("transfer:import_table", "Bring in results from CSV or Excel."),
    "export": ("transfer:export", "Write the runs as CSV, Excel or for Ax."),
    "merge": ("merge:merge", "Take in another copy of the ledger."),
    "serve": ("serve:serve", "Open the bench page: all of this in a browser."),
    "simulate": ("simulate:simulate", "Rehearse the plan against known results."),
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"campaign {VERSION}")
        raise typer.Exit


def _root(
    context: typer.Context,
    campaign: Annotated[
        str | None, typer.Option("--campaign", "-c", metavar="NAME", help="Which campaign.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Says what to mix next, keeps every result, and reports how far its model can be trusted.

    \b
    campaign next epoxy_adhesive   the next formulation, in grams
    campaign record 1 --tg 130.8   its result
    campaign report                progress, and how good the model is
    """
    context.meta["campaign"] = campaign


def plugin_command(entry: str) -> Any:
    """The function with Typer parameters behind an entry point such as 'analyze.dma'."""
    declared = registry.declaration(Command, entry)
    if not isinstance(declared, Analysis):
        return registry.load(Command, entry)
    from campaign.cli.analyze import command_of

    with registry.naming_plugin_in_errors(Command, entry):
        return command_of(entry, declared)


def root_command() -> Any:
    """Build the `campaign` command as a Click group, without importing any command's code.

    A plugin that cannot be loaded is listed with its error in place of its summary.
    """
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    root = typer.main.get_command(app)
    for name, (target, summary) in COMMANDS.items():
        load = partial(resolve_name, f"campaign.cli.{target}")
        add_command(root, [], LazyCommand(name, summary, load))
    for entry in registry.installed(Command):
        try:
            summary = registry.declaration(Command, entry).help
        except CampaignError as error:
            summary = error.cause
        *path, name = entry.split(".")
        add_command(root, path, LazyCommand(name, summary, partial(plugin_command, entry)))
    return root
