"""The plugins' `analyze` commands, described as forms and run on uploaded files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import getdoc, signature
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

from campaign.document import Document
from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Command
from campaign.files import confined_to, guarding_files, read_bytes
from campaign.options import name_of, wording_bad_options
from campaign.remedies import Field, Message
from campaign.terminal import Transcript, transcript

GROUP = "analyze."
PLOT, SAVED = "plot.svg", "saved.json"
WRITTEN = {"plot": PLOT, "save": SAVED}
"""The options that name an output, and the file that each is given."""
NOT_OFFERED = ("json", "html", "csv", "to", "workers", "scheduler", "campaign")
LEAVES_THE_FOLDER = re.compile(r"^\s*([/\\~]|[A-Za-z]:[/\\])|\.\.[/\\]")


@dataclass(frozen=True)
class Parameter:
    """An argument or option of a command, as a form's field.

    `flag` is such as '--ramp', and empty for an argument. `example` is the default, as text.
    """

    name: str
    flag: str
    kind: Literal["file", "switch", "choice", "text"]
    help: str
    example: str = ""
    choices: Sequence[str] = ()
    is_required: bool = False
    takes_several: bool = False
    values_at_a_time: int = 1


@dataclass(frozen=True)
class Analysis:
    """One `analyze` command, with what it takes to make a form of it.

    `outputs` are those of 'plot' and 'save' that it has, and `command` is Typer's.
    """

    name: str
    summary: str
    description: str
    parameters: Sequence[Parameter]
    outputs: Sequence[str]
    command: Any = field(repr=False)


@dataclass(frozen=True)
class Findings:
    """What an analysis showed, warned of and wrote.

    `plot_svg` and `saved` are the files of --plot and --save, or None if it wrote none. If it
    stopped with a `refusal`, there may still be a plot that explains why.
    """

    documents: list[Document]
    warnings: list[str]
    plot_svg: bytes | None
    saved: bytes | None
    refusal: CampaignError | None


def _types_in(annotation: object) -> Iterator[object]:
    yield annotation
    for each in get_args(annotation):
        yield from _types_in(each)


def _parameter(declared: Any, annotation: object) -> Parameter:
    types = list(_types_in(annotation))
    choices = [
        str(word) for each in types if get_origin(each) is Literal for word in get_args(each)
    ]
    kind: Any = "text"
    if Path in types:
        kind = "file"
    elif choices:
        kind = "choice"
    elif getattr(declared, "is_flag", False):
        kind = "switch"
    has_default = declared.default not in (None, False, ()) and not callable(declared.default)
    return Parameter(
        name=name_of(declared),
        flag=str(Field(name_of(declared))) if declared.param_type_name == "option" else "",
        kind=kind,
        help=getattr(declared, "help", "") or "",
        example=str(declared.default) if has_default else "",
        choices=choices,
        is_required=declared.required,
        takes_several=declared.multiple or declared.nargs < 0,
        values_at_a_time=max(declared.nargs, 1),
    )


def _with_fields(help: str, parameters: Sequence[Parameter]) -> Message:
    """A command's help, which is its docstring, with each of its own flags as a Field."""
    fields = {each.flag: Field(each.name) for each in parameters if each.flag}
    return Message(*(fields.get(word, word) for word in re.split(r"([\w-]+)", help)))


@cache
def _as_analysis(name: str) -> Analysis:
    function = registry.load(Command, GROUP + name)
    with registry.naming_plugin_in_errors(Command, GROUP + name):
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(name)(function)
        command = typer.main.get_command(app)
        typed = signature(function, eval_str=True).parameters
        every = [
            _parameter(each, typed[str(each.name)].annotation)
            for each in command.params
            if each.metavar != "FOLDER"
        ]
    return Analysis(
        name,
        registry.declaration(Command, GROUP + name).help,
        _with_fields(" ".join((getdoc(function) or "").split("\b")[0].split()), every),
        [each for each in every if not (each.flag and each.name in (*NOT_OFFERED, *WRITTEN))],
        [each.name for each in every if each.flag and each.name in WRITTEN],
        command,
    )


def analyses() -> dict[str, Analysis]:
    """Find the `analyze` commands that require a file, by name. Broken plugins are left out."""
    found = {}
    for entry in registry.loadable(Command):
        if not entry.startswith(GROUP):
            continue
        try:
            analysis = _as_analysis(entry.removeprefix(GROUP))
        except CampaignError:
            continue
        if any(each.kind == "file" and each.is_required for each in analysis.parameters):
            found[analysis.name] = analysis
    return found


def resolve_uploads(
    paths: Sequence[Path], options: Mapping[str, str]
) -> tuple[list[Path], dict[str, str]]:
    """Let options name uploaded files, such as a blank run, and no other files.

    Returns the `paths` that no option names, and the options with each such name made a path. An
    option that looks like a path out of the upload raises CampaignError.
    """
    by_name = {path.name: path for path in paths}
    for name, value in options.items():
        if value not in by_name and LEAVES_THE_FOLDER.search(value):
            raise CampaignError(
                "Only uploaded files can be used here.",
                "Upload it with the others, and give just its name.",
                field=name,
            )
    rest = [path for path in paths if path.name not in options.values()]
    return rest, {name: str(by_name.get(value, value)) for name, value in options.items()}


def _arguments(
    analysis: Analysis, files: Mapping[str, Sequence[Path]], options: Mapping[str, str]
) -> list[str]:
    """Turn a form's files and options into the command's words."""
    rest, options = resolve_uploads([path for each in files.values() for path in each], options)
    named, positional = [], []
    for each in analysis.parameters:
        values = [text] if (text := options.get(each.name)) else []
        if each.kind == "file":
            values = [str(path) for path in files.get(each.name, ()) if path in rest]
        elif text and each.takes_several:
            values = [value.strip() for value in text.split(";")]
        if each.is_required and not values:
            raise CampaignError("This is needed.", "Fill it in.", field=each.name)
        if not each.flag:
            positional += values
        elif each.kind == "switch":
            if values:
                named.append(each.flag)
        elif text and each.values_at_a_time > 1:
            if len(words := text.replace("..", " ").split()) != each.values_at_a_time:
                cause = f"This takes {each.values_at_a_time} values."
                raise CampaignError(cause, "Put a space between them.", field=each.name)
            named += [each.flag, *words]
        else:
            named += [f"{each.flag}={value}" for value in values]
    return [*named, "--", *positional]


def _invoke(analysis: Analysis, arguments: list[str]) -> None:
    with registry.naming_plugin_in_errors(Command, GROUP + analysis.name), wording_bad_options():
        analysis.command.main(arguments, analysis.name, standalone_mode=False)


def _invoke_with_outputs(analysis: Analysis, arguments: list[str], scratch: Path) -> None:
    """Ask for each file that it can write. The user did not, so having none to save is no error."""
    outputs = {name: f"{Field(name)}={scratch / WRITTEN[name]}" for name in analysis.outputs}
    try:
        _invoke(analysis, [*outputs.values(), *arguments])
    except CampaignError as error:
        if str(error.place) != str(scratch / SAVED):
            raise
        del outputs["save"]
        _invoke(analysis, [*outputs.values(), *arguments])


def run_analysis(
    analysis: Analysis,
    files: Mapping[str, Sequence[Path]],
    options: Mapping[str, str],
    scratch: Path,
) -> Findings:
    """Run an analysis, and collect what it shows instead of printing it.

    `files` and `options` are by parameter name. The command is confined to the files' folders and
    to `scratch`, where it may write. A refusal is returned, not raised; one about a single
    parameter has its name as its `field`.
    """
    collected, refusal = transcript.get() or Transcript(), None
    token = transcript.set(collected)
    folders = {path.parent for each in files.values() for path in each}
    try:
        with guarding_files(), confined_to(scratch, *folders):
            _invoke_with_outputs(analysis, _arguments(analysis, files, options), scratch)
    except CampaignError as error:
        refusal = error
    finally:
        transcript.reset(token)
    plot, saved = (
        read_bytes(path) if path.exists() else None for path in (scratch / PLOT, scratch / SAVED)
    )
    return Findings(collected.documents, collected.warnings, plot, saved, refusal)
