"""From a table and a state to a plan: what importing would do with each row, and why."""

from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from campaign.domain import Experiment, Inputs
from campaign.domain.result_check import ResultCheck
from campaign.domain.units import same_unit
from campaign.errors import CampaignError
from campaign.exchange.assignment import CORRECT, Answers, Assignment, Identity
from campaign.exchange.likeness import Likeness, has_further_specimens, is_same_result
from campaign.exchange.reading import TableReading
from campaign.exchange.results import ResultTable
from campaign.exchange.row_events import RowEvents
from campaign.exchange.samples import Row
from campaign.files import sha256_of
from campaign.ledger import Event, State
from campaign.ledger.events import SourceLogged, Weighed
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy

Action = Literal["new", "known", "completes", "corrects", "conflict", "skipped"]
NO_RESULT = "it has no result"


@dataclass(frozen=True)
class PlannedRow:
    """One row as it was read, and what becomes of it. A conflict has its `remedy`.

    `row` is its number in the file, from 1, and `name` what the file calls it, such as 'row 3' or
    'column C'. `id` is the run that it is or would become, if any.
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
    name: str = ""
    at_fault: str = ""
    """In a conflict, the outcome or option that it is about, if it is about one."""
    is_failed: bool = False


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

    @property
    def in_conflict(self) -> list[PlannedRow]:
        """The rows that stand in the way of the import."""
        return [row for row in self.rows if row.action == "conflict"]

    def check(self) -> None:
        """Raise CampaignError if any row is in conflict."""
        for row in self.in_conflict:
            more = Message(f" To see all {self.conflicts} such rows, ", Remedy("preview"), ".")
            hint = Message(
                row.remedy, "\nNothing was imported.", more if self.conflicts > 1 else ""
            )
            raise CampaignError(row.reason, hint, row.place, row.at_fault)


def _check_units(state: State, reading: TableReading) -> None:
    for name, earlier in {pair for run in state.live for pair in run.units.items()}:
        if not same_unit(earlier, reading.units.get(name, earlier)):
            raise CampaignError(
                f"{name} is in {reading.units[name]} here, and was imported in {earlier} before.",
                Message(f"Give it 'unit: {earlier}' ", IN_CAMPAIGN_FILE, ", and it is converted."),
                reading.table.path,
            )


def _unknown_lots(state: State, rows: list[Row]) -> list[str]:
    """A note on the lots that the rows name and no version of the campaign file has had."""
    if not (named := {pair for row in rows for pair in row.lots.items()}):
        return []
    for settings in (state.declared, *map(state.settings_at, state.settings_history)):
        named -= {(name, each.lot) for name, each in settings.space.materials.items()}
    listed = ", ".join(f"{name} {lot}" for name, lot in sorted(named)[:20])
    return [f"Today's values stand in for lots that are not on record: {listed}."] if named else []


def _number_shared_labels(state: State, rows: list[Row], found: dict[int, Identity]) -> None:
    """A further batch of Control is labelled 'Control (2)', so that each label names one run."""
    taken, numbers = set(state.labelled), count(2)
    for row in (row for row in rows if row.shares_label and row.label):
        run, name = found[row.position].run, row.label
        while (row.source, row.label.casefold()) in taken and not (run and run.label):
            row.label = f"{name} ({next(numbers)})"
        taken.add((row.source, row.label.casefold()))


def _known_how(row: Row, run: Experiment, why: str) -> str:
    """Why a row is known, with what the ledger says otherwise."""
    if run.source != row.source:
        why += f", as from {run.source}" if run.source else ", as your own"
    for name in (name for name in row.results if name in run.values):
        result, now = row.results[name], run.results[name]
        if not (is_same_result(result, now) or has_further_specimens(now, result)):
            why += Message(f"; {name} has since been corrected to {now.in_words()} (to undo that, ")
            why += Message(CORRECT, ")")
    return why


def _row_action(writer: RowEvents, identity: Identity, id: int) -> tuple[Action, str, list[Event]]:
    row = writer.row
    says_something = bool(row.results) or row.status == "failed"
    if not identity.run and (row.status == "discarded" or not says_something):
        return "skipped", "it is marked as discarded" if row.status else NO_RESULT, []
    if identity.remedy:
        raise CampaignError(identity.why, identity.remedy)
    if not identity.run:
        return "new", identity.why + ("; it failed" if row.status else ""), list(writer.new_run(id))
    if not (events := writer.changes(identity.run)):
        why = _known_how(row, identity.run, identity.why)
        return ("known", why, []) if says_something else ("skipped", NO_RESULT, [])
    replaces = any(getattr(each, "reason", None) or isinstance(each, Weighed) for each in events)
    return "corrects" if replaces and writer.answers.correct else "completes", identity.why, events


def remembering(state: State, reading: TableReading) -> list[Event]:
    """The event that keeps what the user has settled about a table, unless the ledger has it."""
    settled = reading.mapping.model_dump(exclude_defaults=True)
    last = state.mappings[-1].model_dump(include=set(settled)) if state.mappings else {}
    return [reading.mapping] if reading.is_told and last != settled else []


def plan_import(
    state: State, table: ResultTable, answers: Answers, source: str = ""
) -> tuple[Plan, list[Event]]:
    """What importing the table would do, and the events that would do it. Nothing is written.

    A row in conflict is only marked so: call `Plan.check` before storing the events. `source` is
    the one that the user named for all its rows.
    """
    reading, rows, sheet = table.reading, table.rows, table.reading.table.sheet
    path = sheet.path
    _check_units(state, reading)
    reading.notes += _unknown_lots(state, rows)
    likeness = Likeness(state, by_mass=any(row.masses for row in rows))
    ids = answers.ids or (
        ("labels" if source else "ours") if table.is_export else reading.mapping.ids
    )
    found = Assignment(likeness, rows, answers, path.name, ids).of_row
    _number_shared_labels(state, rows, found)
    door = ResultCheck(
        state.settings.outcomes, state.live, [r.results for r in rows], confirmed=answers.confirm
    )
    file: dict[str, object] = {"file": path.name, "sha256": sha256_of(path), "sheet": sheet.name}
    file |= {"is_turned": sheet.is_turned}
    next_id = max([state.next_id - 1, *(each.new_id or 0 for each in found.values())]) + 1
    planned = {
        r.position: PlannedRow(r.number, "skipped", NO_RESULT, name=r.name) for r in table.blank
    }
    events: list[Event] = []
    for row in rows:
        identity, remedy, at_fault = found[row.position], "", ""
        id = identity.run.id if identity.run else identity.new_id or next_id
        try:
            writer = RowEvents(likeness, table, answers, door, file, row)
            action, reason, more = _row_action(writer, identity, id)
        except CampaignError as conflict:
            action, reason, more = "conflict", conflict.cause, []
            remedy, at_fault = conflict.hint, conflict.field
        events += more
        next_id += action == "new" and id == next_id
        made = next((each.inputs for each in more if isinstance(each, Weighed)), row.inputs)
        said = (
            row.label,
            made,
            row.values,
            remedy,
            row.place,
            row.name,
            at_fault,
            row.status == "failed",
        )
        run_id = id if identity.run or more else None
        planned[row.position] = PlannedRow(row.number, action, reason, run_id, *said)
    in_order = [planned[position] for position in sorted(planned)]
    plan = Plan(in_order, reading.read_as, reading.ignored, list(dict.fromkeys(reading.notes)))
    return plan, events + remembering(state, reading)


def plan_source(
    state: State, source: SourceLogged, reading: TableReading
) -> tuple[Plan, list[Event]]:
    """The plan and the events for a source whose rows cannot be runs of this campaign.

    Such a table is logged as a whole, unless the ledger has it already under any name.
    """
    is_known = any(map(source.has_same_data, state.whole_sources))
    what = "is already known" if is_known else "is kept whole, as a source to learn from"
    note = (
        f"Its rows cannot be runs of this campaign. The table, with {source.count} results, {what}."
    )
    notes = list(dict.fromkeys([*reading.notes, *source.notes, note]))
    plan = Plan([], reading.read_as, reading.ignored, notes)
    return plan, [*([] if is_known else [source]), *remembering(state, reading)]
