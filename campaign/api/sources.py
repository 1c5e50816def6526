"""Reading the sources that a campaign learns from, and what must be logged of them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from campaign.api.files import CampaignFiles
from campaign.errors import CampaignError
from campaign.exchange.part_columns import Amounts
from campaign.files import mark_as_input
from campaign.ledger import State
from campaign.ledger.events import SourceLogged
from campaign.remedies import Message
from campaign.sources.snapshot import snapshot
from campaign.sources.table import read_foreign_table
from campaign.spec import Settings


def from_table(
    settings: Settings,
    path: Path,
    name: str,
    amounts: Amounts | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> SourceLogged:
    """Read a table from elsewhere as the event that logs it as the source called `name`."""
    # Another method's values need not be plausible for ours.
    outcomes = {
        n: replace(each, plausible=None, scale="auto") for n, each in settings.outcomes.items()
    }
    space, runs = read_foreign_table(
        replace(settings, outcomes=outcomes), path, amounts, columns, sheet
    )
    return snapshot(settings, space, outcomes, runs, name=name, file=path.name)


def _read(settings: Settings, listed: str, own: Path) -> SourceLogged:
    path = own.parent / Path(listed.replace("\\", "/")).expanduser()
    if not path.is_file():
        raise CampaignError(
            "There is no such file.", "Its path starts at the campaign file's folder."
        )
    mark_as_input(path)
    if path.resolve() == own.resolve():
        raise CampaignError("It is this campaign itself.", "Take it out of learn_from:.")
    if path.suffix.lower() not in (".yaml", ".yml"):
        return from_table(settings, path, listed).model_copy(update={"is_listed": True})
    files = CampaignFiles(path, lambda text: None)
    theirs = files.logged(events) if (events := files.events()) else files.view().state
    runs = [(theirs.inputs(run), run.results) for run in theirs.own_measured()]
    about = {"name": listed, "file": path.name, "is_listed": True}
    return snapshot(settings, theirs.settings.space, theirs.settings.outcomes, runs, **about)


@dataclass(frozen=True)
class StateWithSources:
    """A `state` that has the sources of `learn_from:` as they read today.

    `unlogged` are the events that would log what has changed in them, and `troubles` are sentences
    on those that cannot be read.
    """

    state: State
    unlogged: list[SourceLogged]
    troubles: list[str]


def read_sources(state: State, own: Path) -> StateWithSources:
    """Read the sources of the campaign file at `own`.

    One that cannot be read stays as last logged.
    """
    fresh, troubles = [], []
    for listed in state.settings.learn_from:
        logged = next(
            (each for each in state.sources if each.is_listed and each.name == listed), None
        )
        try:
            if not (source := _read(state.settings, listed, own)).has_same_data(logged):
                fresh.append(source)
        except CampaignError as error:
            place = f" ({error.place})" if error.place and "row" in str(error.place) else ""
            instead = (
                f"Using it as it was on {logged.at[:10]}." if logged else "Going on without it."
            )
            trouble = f"The source {listed} cannot be used{place}."
            troubles.append(Message.joined([trouble, error.cause, error.hint, instead]))
    sources = state.logged_sources | {source.key: source for source in fresh}
    return StateWithSources(
        replace(state, logged_sources=sources) if fresh else state, fresh, troubles
    )


def foreign_import(refusal: CampaignError, *arguments: Any) -> SourceLogged:
    """Read a table as a source, after `refusal` showed that its rows cannot be experiments here.

    `arguments` go to `from_table`. The refusal is raised again unless the table has other materials
    or variables.
    """
    with suppress(CampaignError):
        if (source := from_table(*arguments)).notes:
            return source
    raise refusal
