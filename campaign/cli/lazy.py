"""Commands that are listed from their declarations and imported only to run."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from campaign.errors import CampaignError
from campaign.files import expand_wildcards, guarding_files
from campaign.options import wording_bad_options

ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that campaign did not write.")
]


def _is_optional_path(parameter: Parameter) -> bool:
    return "Path" in str(parameter.annotation) and parameter.default is not Parameter.empty


def _with_force(function: Callable[..., Any]) -> Callable[..., Any]:
    """A command with an option that names a file gets --force, whichever plugin it is from."""
    declared = signature(function, eval_str=True)
    parameters = declared.parameters
    if "force" in parameters or not any(map(_is_optional_path, parameters.values())):
        return function

    @wraps(function)
    def command(*, force: bool = False, **options: Any) -> Any:
        with guarding_files(force):
            return function(**options)

    added = Parameter("force", Parameter.KEYWORD_ONLY, default=False, annotation=ForceOption)
    command.__signature__ = declared.replace(parameters=[*parameters.values(), added])  # type: ignore[attr-defined]
    command.__annotations__ = {**function.__annotations__, "force": ForceOption}
    return command


def _expanded(value: Any) -> Any:
    """A parameter's value, with the wildcards expanded if it is a path or a list of paths."""
    if isinstance(value, list) and all(isinstance(each, Path) for each in value):
        return [match for pattern in value for match in expand_wildcards(pattern)]
    if not isinstance(value, Path):
        return value
    matches = expand_wildcards(value)
    if len(matches) > 1:
        raise CampaignError(f"{len(matches)} files match, but one is wanted.", "Name it.", value)
    return matches[0]


def _with_wildcards(function: Callable[..., Any]) -> Callable[..., Any]:
    """Expand paths only. Click's own expansion for Windows would also rewrite notes and SMILES."""

    @wraps(function)
    def command(**options: Any) -> Any:
        return function(**{name: _expanded(value) for name, value in options.items()})

    return command


def as_command(function: Callable[..., Any], name: str) -> Any:
    """Make a Click command of a function whose parameters are annotated for Typer.

    It gains --force if it has an optional path, and wildcards in its paths work on Windows.
    A `command_class` attribute of the function chooses the Click class.
    """
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    register = app.command(name, cls=getattr(function, "command_class", None))
    register(_with_force(_with_wildcards(function)))
    return typer.main.get_command(app)


class LazyCommand(TyperCommand):
    """A line in the list of commands. `load` imports its function, once the command is run."""

    def __init__(self, name: str, summary: str, load: Callable[[], Callable[..., Any]]) -> None:
        super().__init__(name, short_help=summary, rich_markup_mode=None)
        self.load = load

    def make_context(self, info_name: Any, args: Any, parent: Any = None, **extra: Any) -> Any:
        """Load the real command, and let it parse the arguments in this one's place."""
        command = as_command(self.load(), info_name)
        with wording_bad_options():
            return command.make_context(info_name, args, parent, **extra)


def add_command(root: Any, path: list[str], command: LazyCommand) -> None:
    """Put a command under the groups named in `path`, such as ["analyze"], making them as needed.

    The first command or group to claim a name keeps it.
    """
    group = root
    for name in path:
        made = TyperGroup(name=name, no_args_is_help=True, rich_markup_mode=None)
        group = group.commands.setdefault(name, made)
        if not isinstance(group, TyperGroup):
            return
        group.short_help = ", ".join([*group.commands, str(command.name)])
    group.commands.setdefault(command.name, command)
