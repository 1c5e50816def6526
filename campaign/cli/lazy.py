"""Commands that are listed from their declarations and imported only to run."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def as_command(function: Callable[..., Any], name: str) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=getattr(function, "command_class", None))(function)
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
