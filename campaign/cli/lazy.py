"""Commands that are listed from their declarations and imported only to run."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from campaign.files import guarding_files

ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace an output file even if campaign did not write it.")
]


def _names_a_file(parameter: Parameter) -> bool:
    return "Path" in str(parameter.annotation) and parameter.default is not Parameter.empty


def _with_force(function: Callable[..., Any]) -> Callable[..., Any]:
    """A command with an option that names a file gets --force, whichever plugin it is from."""
    declared = signature(function, eval_str=True)
    parameters = declared.parameters
    if "force" in parameters or not any(map(_names_a_file, parameters.values())):
        return function

    @wraps(function)
    def command(*, force: bool = False, **options: Any) -> Any:
        with guarding_files(force):
            return function(**options)

    added = Parameter("force", Parameter.KEYWORD_ONLY, default=False, annotation=ForceOption)
    command.__signature__ = declared.replace(parameters=[*parameters.values(), added])  # type: ignore[attr-defined]
    command.__annotations__ = {**function.__annotations__, "force": ForceOption}
    return command


def as_command(function: Callable[..., Any], name: str) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=getattr(function, "command_class", None))(_with_force(function))
    return typer.main.get_command(app)


class LazyCommand(TyperCommand):
    def __init__(self, name: str, summary: str, load: Callable[[], Callable[..., Any]]) -> None:
        super().__init__(name, short_help=summary, rich_markup_mode=None)
        self.load = load

    def make_context(self, info_name: Any, args: Any, parent: Any = None, **extra: Any) -> Any:
        return as_command(self.load(), info_name).make_context(info_name, args, parent, **extra)


def add_command(root: Any, path: list[str], command: LazyCommand) -> None:
    """Put a command under its groups. The first to claim a name keeps it."""
    group = root
    for name in path:
        made = TyperGroup(name=name, no_args_is_help=True, rich_markup_mode=None)
        group = group.commands.setdefault(name, made)
        if not isinstance(group, TyperGroup):
            return
        group.short_help = ", ".join([*group.commands, str(command.name)])
    group.commands.setdefault(command.name, command)
