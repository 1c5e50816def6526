"""The command of an Analysis, made from the description of its inputs."""

from collections.abc import Callable
from inspect import Parameter, getdoc, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from campaign.analyses.findings import Findings, analyse
from campaign.analyses.reading import read_inputs
from campaign.document import save_plot, save_plots, show, write_page
from campaign.document.figures import stacked
from campaign.errors import CampaignError
from campaign.extensions.declarations import Analysis
from campaign.extensions.inputs import Input, inputs_of
from campaign.files import write_file
from campaign.options import HtmlOption, JsonOption
from campaign.remedies import Field, Message
from campaign.terminal import print_json, say

METAVARS = {
    "file": "FILE",
    "number or file": "NUMBER|FILE",
    "number": "NUMBER",
    "whole": "N",
    "range": "LOW..HIGH",
}


def _deliver(
    findings: Findings,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the result as JSON, for the next analysis.")
    ] = None,
    html: HtmlOption = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the plots as one .png, .svg or .pdf.")
    ] = None,
    plots: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save each plot there, as PNG.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write the files that were asked for, and then print, so that a failure prints no result."""
    if plot:  # before a refusal, which it helps to understand
        save_plot(stacked(findings.document.plots), plot)
    if plots:
        save_plots(findings.document, plots, "png")
    if findings.refusal:
        raise findings.refusal
    if save and findings.saved is None:
        raise CampaignError("There is no model to save.", Message.joined(findings.cautions), save)
    if html:
        write_page(findings.with_cautions, html)
    if save and findings.saved:
        if save.suffix.lower() != ".json" or save.name.lower().endswith(".ledger.json"):
            raise CampaignError("A model cannot be saved so.", "Name it like resin.json.", save)
        write_file(save, findings.saved)
    if as_json:
        return print_json(findings.values)
    show(findings.with_cautions)
    for path in filter(None, (plot, plots, html, save)):
        say(f"Wrote {path}")


def _parameter(each: Input) -> Parameter:
    """An input as Typer takes it. All but files and switches stay text, for `read_inputs`."""
    metavar = each.setting.metavar or "|".join(each.choices) or METAVARS.get(each.kind, "TEXT")
    kind: Any = Path if each.kind == "file" else tuple[str, str] if " " in metavar else str
    kind = list[kind] if each.takes_several else kind
    if each.is_required:
        annotation: Any = Annotated[kind, Argument(metavar=metavar, help=each.line)]
        return Parameter(each.name, Parameter.KEYWORD_ONLY, annotation=annotation)
    flag = str(Field(each.option))
    if each.kind == "switch":
        annotation, default = Annotated[bool, Option(flag, help=each.line)], False
    else:
        line = f"{each.line} Default: {each.usual}." if each.usual else each.line
        annotation, default = Annotated[kind | None, Option(flag, metavar=metavar, help=line)], None
    return Parameter(each.name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def command_of(name: str, declared: Analysis) -> Callable[..., None]:
    """A function with Typer parameters that runs the analysis of the entry point `name`."""
    inputs = inputs_of(declared.inputs).values()

    def command(**given: Any) -> None:
        typed: dict[str, list[str]] = {}
        for each in inputs:
            if (value := given.pop(each.name)) not in (None, False):
                values = value if isinstance(value, list) else [value]
                typed[each.option] = [
                    "..".join(one) if isinstance(one, tuple) else str(one) for one in values
                ]
        _deliver(analyse(name, read_inputs(declared.inputs, typed, {})), **given)

    left_out = ("findings",) if declared.saves else ("findings", "save")
    outputs = [
        each.replace(kind=Parameter.KEYWORD_ONLY)
        for each in signature(_deliver).parameters.values()
        if each.name not in left_out
    ]
    parameters = [*map(_parameter, inputs), *outputs]
    command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = getdoc(declared.inputs)
    return command
