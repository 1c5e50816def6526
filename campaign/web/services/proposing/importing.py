"""An old spreadsheet's rows, read by the import before and after their campaign exists."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from campaign.document import Block
from campaign.errors import CampaignError
from campaign.exchange.assignment import Answers
from campaign.exchange.mapping import mapping_of
from campaign.exchange.outcome_columns import OutcomeColumns
from campaign.exchange.plan import Plan, plan_import
from campaign.exchange.reading import TableReading, whole_part_name
from campaign.exchange.results import ResultTable, read_results
from campaign.exchange.samples import Row
from campaign.ledger import State
from campaign.report.words import counted
from campaign.spec import Settings
from campaign.web.services.import_preview import preview_blocks
from campaign.web.services.shared import SharedCampaign

SHOWN_ROWS = 50


@dataclass(frozen=True)
class SheetImport:
    """The table at `path`, with the `options` of `Campaign.import_table` that read it."""

    path: Path
    options: dict[str, Any]

    def _reading(self, settings: Settings) -> TableReading:
        get = self.options.get
        said = mapping_of(
            get("columns"),
            get("ignore", ()),
            get("failed", ()),
            **{name: get(name) for name in ("amounts", "ids", "dates")},
        )
        return TableReading(settings, self.path, get("sheet"), said)

    def _table(self, settings: Settings) -> ResultTable:
        return read_results(settings.space, self._reading(settings))

    def _with_columns(self, columns: dict[str, list[str]]) -> "SheetImport":
        return replace(self, options=self.options | {"columns": columns})

    def rows(self, settings: Settings) -> list[Row]:
        """The rows that would become runs. Raises CampaignError if one cannot be read."""
        return [row for row in self._table(settings).rows if row.status != "discarded"]

    def plan(self, settings: Settings) -> Plan:
        """What a new campaign would do with each row. Raises CampaignError for any conflict."""
        answers = Answers(self.options.get("ids"), confirm=bool(self.options.get("confirm")))
        plan, _ = plan_import(State(settings), self._table(settings), answers)
        for row in plan.in_conflict:
            raise CampaignError(row.reason, row.remedy, row.place)
        return plan

    def with_names(self, renamed: Mapping[str, str]) -> "SheetImport":
        """The same import, after these materials, parts, settings or outcomes were renamed."""
        forms = ("{}", "{}_sd", "{}_mean", whole_part_name("{}"))
        names = {f.format(old): f.format(new) for old, new in renamed.items() for f in forms}
        columns = {names.get(name, name): each for name, each in self.options["columns"].items()}
        return self._with_columns(columns)

    def with_specimens_by_name(self, settings: Settings) -> "SheetImport":
        """The same import, without naming the specimens' columns that it finds by itself.

        What is named is remembered, and would shut out a further specimen in a later table.
        """
        columns = dict(self.options["columns"])
        for name in (name for name in settings.outcomes if columns.get(name, [])[1:]):
            others = {other: titles for other, titles in columns.items() if other != name}
            reading = self._with_columns(others)._reading(settings)
            with suppress(CampaignError):
                found = [
                    reading.table.titles[c.index] for c in OutcomeColumns(reading, name).columns
                ]
                columns = others if found == columns[name] else columns
        return self._with_columns(columns)


def _kept(sheet: Mapping[str, Any], renamed: Mapping[str, str]) -> SheetImport:
    return SheetImport(Path(sheet["path"]), sheet["options"]).with_names(renamed)


def _summary(plan: Plan) -> str:
    skipped = f", and skips {plan.skipped} with no result" if plan.skipped else ""
    return f"It starts with {counted(len(plan.added), 'run')} from the sheet{skipped}."


def preview_rows(
    settings: Settings, sheet: Mapping[str, Any], renamed: Mapping[str, str]
) -> list[Block]:
    """Show how a campaign with these settings would read a draft's sheet. Nothing is written.

    `sheet` has the file's `path` and the import's `options`, and `renamed` has new names by old
    ones. Raises CampaignError if any row could not be imported.
    """
    plan = _kept(sheet, renamed).plan(settings)
    return [_summary(plan), *preview_blocks(settings, plan, SHOWN_ROWS)]


def import_rows(lab: SharedCampaign, sheet: Mapping[str, Any], renamed: Mapping[str, str]) -> str:
    """Import what `preview_rows` showed into the new campaign, and say what was done."""
    rows_of = _kept(sheet, renamed).with_specimens_by_name(lab.state().settings)
    return _summary(lab.import_table(rows_of.path, **rows_of.options))
