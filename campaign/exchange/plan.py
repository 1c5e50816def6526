"""From a table and a state to a plan: what importing would do with each row, and why."""

from dataclasses import dataclass, field, replace
from typing import Literal

from campaign.domain import Inputs
from campaign.domain.units import same_unit
from campaign.errors import CampaignError
from campaign.exchange.identity import (
    Answers,
    Identity,
    RowIdentities,
    meaning_of_ids,
    settle_named_rows,
)
from campaign.exchange.likeness import Likeness
from campaign.exchange.results import ResultTable, Row
from campaign.exchange.row_events import RowEvents
from campaign.exchange.unnamed import UnnamedRows
from campaign.ledger import Event, State
from campaign.ledger.events import SourceLogged, Weighed

Action = Literal["new", "known", "completes", "corrects", "conflict", "skipped"]
NO_RESULT = "it has no result"


@dataclass(frozen=True)
class PlannedRow:
    """One row as it was read, and what becomes of it. A conflict has its `remedy`.

    `row` is its number in the file, from 1. `id` is the run that it is or would become, if any.
    """

    row: int
    action: Action
    reason: str
    id: int | None = None
    label: str = ""
    inputs: Inputs | None = None
    values: dict[str, float | str] = field(default_factory=dict)
    remedy: str = ""
    place: str = ""


@dataclass
class Plan:
    """What importing a table does, row by row.

    `columns` gives what each header was read as, and `ignored` the other headers. `added` and
    `recorded` are the IDs of the new runs and of the changed ones. `known`, `skipped` and
    `conflicts` count rows.
    """

    rows: list[PlannedRow]
    columns: dict[str, str]
    ignored: list[str]
    notes: list[str]

    def __post_init__(self) -> None:
        def ids(*actions: Action) -> list[int]:
            return [row.id or 0 for row in self.rows if row.action in actions]

        self.added, self.recorded = ids("new"), ids("completes", "corrects")
        self.known, self.skipped = len(ids("known")), len(ids("skipped"))
        self.conflicts = len(ids("conflict"))

    def check(self) -> None:
        """Raise CampaignError if any row is in conflict."""
        for row in (row for row in self.rows if row.action == "conflict"):
            more = f" --preview shows all {self.conflicts} such rows." if self.conflicts > 1 else ""
            raise CampaignError(row.reason, f"{row.remedy}\nNothing was imported.{more}", row.place)


def _check_units(state: State, table: ResultTable) -> None:
    for name, earlier in {pair for run in state.live for pair in run.units.items()}:
        if not same_unit(earlier, table.units.get(name, earlier)):
            raise CampaignError(
                f"{name} is in {table.units[name]} here, and was imported in {earlier} before.",
                f"Give it 'unit: {earlier}' in the campaign file, and it is converted.",
                table.file,
            )


def _identities(
    likeness: Likeness, table: ResultTable, rows: list[Row], answers: Answers
) -> list[Identity]:
    found, meaning = RowIdentities(), answers.ids
    if table.is_export and not meaning:
        meaning = "labels" if table.has_given_source else "ours"
    settle_named_rows(likeness, rows, meaning or meaning_of_ids(likeness, rows, found), found)
    unnamed = UnnamedRows(likeness, rows, found, table.file)
    unnamed.settle_known_rows()
    unnamed.settle_other_rows(answers)
    return [found.of_row[row.number] for row in rows]


def _row_action(writer: RowEvents, identity: Identity, id: int) -> tuple[Action, str, list[Event]]:
    row = writer.row
    says_something = bool(row.results) or row.status == "failed"
    if not identity.run and (row.status == "discarded" or not says_something):
        return "skipped", "it is marked as discarded" if row.status else NO_RESULT, []
    if identity.remedy:
        raise CampaignError(identity.why, identity.remedy)
    if not identity.run:
        return "new", identity.why, list(writer.new_run(id))
    if not (events := writer.changes(identity.run)):
        return ("known", identity.why, []) if says_something else ("skipped", NO_RESULT, [])
    replaces = any(getattr(each, "reason", None) or isinstance(each, Weighed) for each in events)
    if replaces and writer.answers.correct:
        return "corrects", identity.why, events
    return "completes", identity.why, events


def plan_import(state: State, table: ResultTable, answers: Answers) -> tuple[Plan, list[Event]]:
    """What importing the table would do, and the events that would do it. Nothing is written.

    A row in conflict is only marked so: call `Plan.check` before storing the events.
    """
    _check_units(state, table)
    likeness, rows = Likeness(state), [replace(row) for row in table.rows]
    identities = _identities(likeness, table, rows, answers)
    next_id = max([state.next_id - 1, *(each.new_id or 0 for each in identities)]) + 1
    planned = [PlannedRow(number, "skipped", NO_RESULT) for number in table.blank_rows]
    events: list[Event] = []
    for row, identity in zip(rows, identities, strict=True):
        id = identity.run.id if identity.run else identity.new_id or next_id
        remedy = ""
        try:
            action, reason, more = _row_action(
                RowEvents(likeness, table, answers, row), identity, id
            )
        except CampaignError as conflict:
            action, reason, more, remedy = "conflict", conflict.cause, [], conflict.hint
        events += more
        if action == "new" and id == next_id:
            next_id += 1
        made = next((each.inputs for each in more if isinstance(each, Weighed)), row.inputs)
        planned.append(
            PlannedRow(
                row.number,
                action,
                reason,
                id=id if identity.run or more else None,
                label=row.label,
                inputs=made,
                values=row.values,
                remedy=remedy,
                place=row.place,
            )
        )
    planned.sort(key=lambda each: each.row)
    return Plan(planned, table.columns, table.ignored, table.notes), events


def plan_source(state: State, source: SourceLogged) -> tuple[Plan, list[Event]]:
    """The plan and the event for a source whose rows cannot be experiments of this campaign.

    Such a table is logged as a whole. There is no event if the ledger has it already.
    """
    is_known = source.has_same_data(state.logged_sources.get(source.key))
    what = "is already known" if is_known else "is kept whole, as a source to learn from"
    note = (
        f"Its rows cannot be experiments of this campaign. The table, with {source.count} "
        f"results, {what}."
    )
    plan = Plan([], {name: name for name in source.results}, [], [*source.notes, note])
    if is_known:
        return plan, []
    return plan, [source]
