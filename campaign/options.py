"""Command options that the core and the plugins spell alike, and their refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from campaign.bad_values import not_a_choice, refusal_of
from campaign.errors import CampaignError
from campaign.remedies import Field, Message, Piece

JsonOption = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
HtmlOption = Annotated[
    Path | None, Option("--html", metavar="FILE", help="Also write a page with the plots.")
]
WorkersOption = Annotated[
    int | None,
    Option("--workers", min=1, metavar="N", help="How many cores to use (default: all)."),
]
SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]


def name_of(parameter: Any) -> str:
    """A Typer parameter's name as the `field` of an error: an option's has no dashes."""
    return next((each[2:] for each in parameter.opts if each.startswith("--")), parameter.name)


@contextmanager
def wording_bad_options() -> Iterator[None]:
    """Within this block, a value that Typer refuses raises CampaignError, with its `field`."""
    try:
        yield
    except BadParameter as error:
        if not error.param:
            raise CampaignError(error.message) from None
        raise _refusal(error, error.param).at(field=name_of(error.param)) from None


def _refusal(error: BadParameter, parameter: Any) -> CampaignError:
    from pydantic import ValidationError

    name: Piece = Field(name_of(parameter))
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).strip("[].")
    found, described = error.__cause__, parameter.help or ""
    if not error.message:
        return CampaignError(Message(name, " is missing."), f"Add it. {described}".strip())
    if not isinstance(found, ValidationError):  # a command's own check
        return CampaignError(error.message, described)
    if choices := parameter.type_descriptor.choices:
        words = [str(getattr(each, "value", each)) for each in choices]
        fault, remedy = not_a_choice(str(found.errors()[0]["input"])[:40], words)
        return CampaignError(Message(name, " ", fault), remedy)
    return refusal_of(found, name=name)
