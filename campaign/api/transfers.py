"""Taking in a table's rows."""

from collections.abc import Mapping
from pathlib import Path

from campaign.api import sources
from campaign.api.files import CampaignFiles, View
from campaign.errors import CampaignError
from campaign.exchange.identity import Answers
from campaign.exchange.part_columns import Amounts
from campaign.exchange.plan import Plan, plan_import, plan_source
from campaign.exchange.results import read_results
from campaign.ledger import Event


def import_table(
    files: CampaignFiles,
    path: Path,
    answers: Answers,
    *,
    preview: bool,
    amounts: Amounts | None,
    columns: Mapping[str, str] | None,
    source: str,
    sheet: str | None,
) -> Plan:
    """The work of `Campaign.import_table`, which describes the arguments."""

    def decide(view: View) -> tuple[list[Event], Plan]:
        settings = view.state.settings
        try:
            table = read_results(settings, path, amounts, columns, sheet, source)
        except CampaignError as refusal:
            if not source:
                raise
            logged = sources.foreign_import(
                refusal, settings, path, source, amounts, columns, sheet
            )
            plan, events = plan_source(view.state, logged)
            return events, plan
        plan, events = plan_import(view.state, table, answers)
        if not preview:
            plan.check()
        return events, plan

    if preview:
        _, plan = decide(files.view())
        return plan
    return files.write(decide)
