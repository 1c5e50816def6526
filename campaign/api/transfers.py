"""Taking in a table's rows."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from campaign.api import sources
from campaign.api.files import CampaignFiles, View
from campaign.errors import CampaignError
from campaign.exchange.assignment import Answers
from campaign.exchange.plan import Plan, plan_import, plan_source
from campaign.exchange.reading import TableReading
from campaign.exchange.results import read_results
from campaign.ledger import Event, State
from campaign.ledger.events import MappingSettled


def _plan(
    state: State, path: Path, sheet: str | None, said: MappingSettled, answers: Answers, source: str
) -> tuple[Plan, list[Event]]:
    reading = partial(TableReading, state.settings, path, sheet, said, state.mappings)
    try:
        table = read_results(state.settings.space, reading(), source)
    except CampaignError:
        if not source:
            raise
        # A source with other materials or variables has no rows that could be experiments here.
        with suppress(CampaignError):
            whole = sources.from_table(state.settings, again := reading(can_ask=False), source)
            if whole.notes:
                return plan_source(state, whole, again)
        raise
    return plan_import(state, table, answers, source)


def import_table(
    files: CampaignFiles,
    path: Path,
    said: MappingSettled,
    answers: Answers,
    *,
    preview: bool,
    source: str,
    sheet: str | None,
) -> Plan:
    """The work of `Campaign.import_table`, which describes the arguments."""

    def decide(view: View) -> tuple[list[Event], Plan]:
        plan, events = _plan(view.state, path, sheet, said, answers, source)
        if not preview:
            plan.check()
        return events, plan

    return decide(files.view())[1] if preview else files.write(decide)
