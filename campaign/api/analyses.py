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
from campaign.terminal import Transcript, transcript

GROUP = "analyze."
PLOT, SAVED = "plot.svg", "saved.json"
WRITTEN = {"--plot": PLOT, "--save": SAVED}
"""The options that name an output, and the file that each is given."""
NOT_OFFERED = ("--json", "--html", "--csv", "--to", "--workers", "--scheduler", "--campaign")
LEAVES_THE_FOLDER = re.compile(r"^\s*([/\\~]|[A-Za-z]:[/\\])|\.\.[/\\]")


@dataclass(frozen=True)
class Parameter:
    """An argument or option of a command. `flag` is empty for an argument."""

    name: str
    flag: str
    kind: Literal["file", "switch", "choice", "text"]
    help: str
    example: str = ""
    choices: Sequence[str] = ()
    is_required: bool = False
    takes_several: bool = False
    words: int = 1
    """How many values it takes at a time."""


@dataclass(frozen=True)
class Analysis:
    name: str
    summary: str
    description: str
    parameters: Sequence[Parameter]
    outputs: Sequence[str]
    command: Any = field(repr=False)


@dataclass(frozen=True)
class Findings:
    """A refusal may come with the plot that explains it."""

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
    flag = next((each for each in declared.opts if each.startswith("--")), "")
    types = list(_types_in(annotation))
    choices = [
        str(word) for each in types if get_origin(each) is Literal for word in get_args(each)
    ]
    kind: Any = "choice" if choices else "switch" if getattr(declared, "is_flag", 0) else "text"
    has_default = declared.default not in (None, False, ()) and not callable(declared.default)
    return Parameter(
        name=flag.removeprefix("--") or declared.name,
        flag=flag,
        kind="file" if Path in types else kind,
        help=getattr(declared, "help", "") or "",
        example=str(declared.default) if has_default else "",
        choices=choices,
        is_required=declared.required,
        takes_several=declared.multiple or declared.nargs < 0,
        words=max(declared.nargs, 1),
    )


@cache
def _described(name: str) -> Analysis:
    function = registry.load(Command, GROUP + name)
    with registry.blamed(Command, GROUP + name):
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
        " ".join((getdoc(function) or "").split("\b")[0].split()),
        [each for each in every if each.flag not in (*NOT_OFFERED, *WRITTEN)],
        [each.flag for each in every if each.flag in WRITTEN],
        command,
    )


def analyses() -> dict[str, Analysis]:
    """Those that need a file to work on, by name. A broken plugin's are left out."""
    found = {}
    for entry in registry.working(Command):
        try:
            each = _described(entry.removeprefix(GROUP)) if entry.startswith(GROUP) else None
        except CampaignError:
            continue
        if each and any(p.kind == "file" and p.is_required for p in each.parameters):
            found[each.name] = each
    return found


def among_uploads(
    paths: Sequence[Path], options: Mapping[str, str]
) -> tuple[list[Path], dict[str, str]]:
    """The files that no option names, and the options with each such name made a path.

    That is the only way for an option, such as a blank run, to name a file.
    """
    by_name = {path.name: path for path in paths}
    for name, value in options.items():
        if value not in by_name and LEAVES_THE_FOLDER.search(value):
            raise CampaignError(
                "Only uploaded files can be used here.",
                "Upload it with the others, and give just its name.",
                f"--{name}",
            )
    rest = [path for path in paths if path.name not in options.values()]
    return rest, {name: str(by_name.get(value, value)) for name, value in options.items()}


def _arguments(
    analysis: Analysis, files: Mapping[str, Sequence[Path]], options: Mapping[str, str]
) -> list[str]:
    rest, options = among_uploads([path for each in files.values() for path in each], options)
    named, positional = [], []
    for each in analysis.parameters:
        values = [text] if (text := options.get(each.name)) else []
        if each.kind == "file":
            values = [str(path) for path in files.get(each.name, ()) if path in rest]
        elif text and each.takes_several:
            values = [value.strip() for value in text.split(";")]
        if each.is_required and not values:
            raise CampaignError("This is needed.", "Fill it in.", f"--{each.name}")
        if not each.flag:
            positional += values
        elif each.kind == "switch":
            named += [each.flag] if values else []
        elif text and each.words > 1:
            if len(words := text.replace("..", " ").split()) != each.words:
                raise CampaignError(f"This takes {each.words} values.", "", each.flag)
            named += [each.flag, *words]
        else:
            named += [f"{each.flag}={value}" for value in values]
    return [*named, "--", *positional]


def _invoke(analysis: Analysis, arguments: list[str]) -> None:
    with registry.blamed(Command, GROUP + analysis.name):
        try:
            analysis.command.main(arguments, analysis.name, standalone_mode=False)
        except typer.BadParameter as error:
            flags = error.param.opts if error.param else [None]
            raise CampaignError(error.message, place=flags[0]) from None


def run_analysis(
    analysis: Analysis,
    files: Mapping[str, Sequence[Path]],
    options: Mapping[str, str],
    scratch: Path,
) -> Findings:
    """`files` and `options` are by parameter. The command can use no folder but theirs and
    `scratch`, which it may write to. A refusal about one parameter has '--NAME' as its place."""
    kept, refusal = transcript.get() or Transcript(), None
    token = transcript.set(kept)
    folders = {path.parent for each in files.values() for path in each}
    try:
        outputs = [f"{flag}={scratch / WRITTEN[flag]}" for flag in analysis.outputs]
        with guarding_files(), confined_to(scratch, *folders):
            _invoke(analysis, [*outputs, *_arguments(analysis, files, options)])
    except CampaignError as error:
        refusal = error
    finally:
        transcript.reset(token)
    plot, saved = (
        read_bytes(path) if path.exists() else None for path in (scratch / PLOT, scratch / SAVED)
    )
    return Findings(kept.documents, kept.warnings, plot, saved, refusal)
