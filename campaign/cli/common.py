"""What the core's commands share: choosing the campaign, and reading NAME=VALUE."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from campaign.api import Campaign, locate
from campaign.errors import CampaignError
from campaign.terminal import say, warn


def _campaign_names(incomplete: str) -> list[str]:
    names = dict.fromkeys([*(path.stem for path in locate.all_here()), *locate.EXAMPLES])
    return [name for name in names if name.startswith(incomplete)]


NameArgument = Annotated[
    str | None,
    Argument(metavar="[NAME]", help="The campaign's name or file.", autocompletion=_campaign_names),
]
CampaignOption = Annotated[
    str | None,
    Option(
        "--campaign", "-c", metavar="NAME", help="Which campaign.", autocompletion=_campaign_names
    ),
]
RunArgument = Annotated[
    str, Argument(metavar="ID", help="Its number or label; id:3 or label:3 if 3 is both.")
]
BatchOption = Annotated[
    float | None, Option("--batch-g", metavar="GRAMS", help="The batch's size, if not the usual.")
]
LabelOption = Annotated[str | None, Option(metavar="TEXT", help="Your own name for the sample.")]
NoteOption = Annotated[list[str] | None, Option(metavar="TEXT", help="Anything worth keeping.")]
SheetOption = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
]
AMOUNTS_HELP = "What the materials' columns hold, if their headers do not say."


def command_line(arguments: Sequence[str]) -> str:
    """A command that can be pasted into this system's shell, with every word kept as text."""
    if os.name != "nt":
        return shlex.join(["campaign", *arguments])
    quoted = (subprocess.list2cmdline([word]) for word in ["campaign", *arguments])
    return " ".join(f'"{w}"' if re.search("[&|<>^();]", w) and w[0] != '"' else w for w in quoted)


def chosen_name(context: Context, *names: str | None) -> str | None:
    """The campaign named among `names`, before the command, or in CAMPAIGN; None if there is
    none."""
    given = list(dict.fromkeys(filter(None, [*names, context.meta.get("campaign")])))
    if len(given) > 1:
        raise CampaignError(f"Two campaigns are named: {' and '.join(given)}.", "Name one.")
    return given[0] if given else locate.from_environment()


def _with_name(context: Context, name: str) -> str:
    return command_line([*context.obj, "-c", name])


def _opened(path: Path | str) -> Campaign:
    return Campaign.open(path, warn)


def for_reading(context: Context, *names: str | None) -> Campaign:
    """Open the campaign that is named, or else the one last written to."""
    return _opened(chosen_name(context, *names) or locate.for_reading(partial(_with_name, context)))


def for_writing(context: Context, *names: str | None, experiment: str | None = None) -> Campaign:
    """Open the campaign that is named, or else the only one that can be meant."""
    retry = partial(_with_name, context)
    return _opened(chosen_name(context, *names) or locate.for_writing(retry, experiment))


def for_merging(context: Context, name: str | None, other: Path) -> Campaign:
    """Open the campaign that is named, or else the one that the `other` ledger is a copy of.

    It gives no warning of that stray copy, since it is being merged.
    """
    chosen = chosen_name(context, name) or locate.for_merging(partial(_with_name, context), other)
    return Campaign.open(chosen, lambda text: None if other.name in text else warn(text))


@contextmanager
def announcing_new_ledger(lab: Campaign, as_json: bool) -> Iterator[None]:
    """Tell the user where the ledger is, if the block starts one."""
    was_started = lab.ledger_path.exists()
    yield
    if not was_started and lab.ledger_path.exists():
        (warn if as_json else say)(f"Started the ledger {lab.ledger_path}")


def assignments(words: Iterable[str], example: str, *, last: bool = True) -> list[tuple[str, str]]:
    """Split words of the form NAME=VALUE. An error shows the `example`.

    They are split at the `last` =, since a name may hold one, or else at the first, since a SMILES
    may.
    """
    pairs = []
    for word in words:
        name, _, value = word.rpartition("=") if last else re.split("(?<=.)(=)|$", word, maxsplit=1)
        if not name or not value:
            raise CampaignError(f"'{word}' is not NAME=VALUE.", f"Write it like {example}.")
        pairs.append((name.strip(), value.strip()))
    return pairs


def mapping(words: Iterable[str] | None, example: str, *, last: bool = False) -> dict[str, str]:
    """As `assignments`, by name. Raises CampaignError if a name is given twice."""
    pairs = assignments(words or (), example, last=last)
    found: dict[str, str] = {}
    for name, value in pairs:
        if name in found:
            raise CampaignError(f"'{name}' is given twice.", "Keep one.")
        found[name] = value
    return found


def abridged(lines: Sequence[str], most: int = 12) -> Sequence[str]:
    """At most so many lines, the last of which then says how many were left out."""
    rest = f"... and {len(lines) - most + 1} more (--json has all)"
    return lines if len(lines) <= most else [*lines[: most - 1], rest]
