"""Comparing a table's rows with the ledger, so that no result is counted twice or lost."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from campaign.api.matching import SAME_WITH_ID, WEIGHED_WITH_ID, Matcher, equal
from campaign.api.recording import Entry, Recorder, experiment, remark, result_event
from campaign.api.result_table import ResultTable, Row
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.spaces.inputs import Inputs
from campaign.state import WITHDRAWN, Experiment, State
from campaign.units import same_unit


@dataclass
class Imported:
    added: list[int] = field(default_factory=list)
    recorded: list[int] = field(default_factory=list)
    """Experiments already in the ledger that gained a result or a remark."""
    known: int = 0
    skipped: int = 0
    """Rows with no result, or marked as discarded."""
    columns: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def added_events(
    state: State, id: int, inputs: Inputs, entries: list[Entry], **origin: Any
) -> list[Event]:
    added = {"type": "added", "id": id, "inputs": inputs, **origin}
    return [added, *(result_event(state.settings, id, e, source=origin["source"]) for e in entries)]


def _values(values: dict[str, float]) -> tuple:
    return tuple(sorted((name, f"{value:.6g}") for name, value in values.items()))


def _further_specimens(run: Experiment, entry: Entry) -> list[float]:
    """What the entry has after the specimens on record, if it starts with those."""
    had = run.results[entry.outcome].specimens if entry.outcome in run.values else []
    return entry.specimens[len(had) :] if all(map(equal, had, entry.specimens)) else []


def _is_longer(run: Experiment, entry: Entry) -> bool:
    """Whether it has further specimens that leave the mean as it is."""
    is_same = equal(run.values.get(entry.outcome, math.nan), entry.mean)
    return is_same and bool(_further_specimens(run, entry))


class Importer:
    def __init__(self, state: State, table: ResultTable, file: str, source: str) -> None:
        self.state, self.table, self.file, self.source = state, table, file, source
        self.events: list[Event] = []
        self.summary = Imported(
            skipped=table.blank, columns=table.columns, ignored=table.ignored, notes=[*table.notes]
        )
        self.first_id, self.match = state.next_id, Matcher(state, source)

    def run(self) -> tuple[list[Event], Imported]:
        self._check_units()
        rows = []
        for row in self.table.rows:
            if self._has_a_result(row):
                rows.append(row)
            elif not self._take_remarks(row):
                self.summary.skipped += 1
        rest = []
        for row in self._without_ids(rows):
            if twin := self.match.twin(row):
                self._merge(twin, row, by_id=False)
            else:
                rest.append(row)
        gone = self._gone_from_table()
        by_values = {_values(run.values): run for run in gone.values() if self.match.claimed}
        for row in rest:
            self._place(row, gone, by_values)
        return self.events, self.summary

    def _check_units(self) -> None:
        for run in self.state.live if self.table.units else ():
            for name, unit in self.table.units.items():
                if not same_unit(earlier := run.origin.get("units", {}).get(name, unit), unit):
                    raise CampaignError(
                        f"{name} is in {unit} here, and was imported in {earlier} before.",
                        f"Give it 'unit: {earlier}' in the campaign file, and it is converted.",
                        self.file,
                    )

    def _own_run(self, row: Row) -> Experiment | None:
        """The run that a row of our own export stands for."""
        run = self.state.experiments.get(row.id or 0)
        return (
            run
            if self.table.is_export and run and self.match.is_like(run, row, SAME_WITH_ID)
            else None
        )

    def _has_a_result(self, row: Row) -> bool:
        if row.status == "discarded":
            run = self._own_run(row)  # a late result for a sample that was already in the oven
            is_late = run and run.status == "discarded" and not run.past_values
            return bool(row.entries and is_late)
        return row.status == "failed" or bool(row.entries)

    def _take_remarks(self, row: Row) -> bool:
        """A discard or a note typed into an export."""
        run, is_discarded = self._own_run(row), row.status == "discarded"
        if is_discarded and row.entries and row.inputs:
            run = run or self.match.twin(row)
        if (
            not run
            or run.status in WITHDRAWN
            or (is_discarded and "discarded" in run.past_statuses)
        ):
            return False
        if is_discarded and (row.entries or run.status != "waiting"):
            raise CampaignError(
                f"Experiment {run.id} has a result, and is marked as discarded here.",
                f"Clear the status, or first run: campaign discard {run.id} --reason TEXT",
                row.place,
            )
        note = self._new_note(run, row)
        if not (is_discarded or note):
            return False
        kind = "discarded" if is_discarded else "note"
        self.events.append(remark(kind, run.id, note))
        self.summary.recorded.append(run.id)
        return True

    def _new_note(self, run: Experiment, row: Row) -> str:
        had = {part.strip() for part in "; ".join(run.notes).split("; ")}
        return "; ".join(part for part in row.note.split("; ") if part.strip() not in had)

    def _gone_from_table(self) -> dict[int, Experiment]:
        """Measured runs that an earlier version of this table seems to have had."""
        revisions = {self.state.experiments[id].origin["rev"] for id in self.match.claimed}
        return {
            run.id: run
            for run in self.state.having("measured")
            if run.id not in self.match.claimed
            and (self.file in run.tables or run.origin["rev"] in revisions)
        }

    def _means(self, run: Experiment, row: Row) -> bool:
        """Whether the row's ID can be ours. A sheet or another campaign numbers runs too."""
        if row.inputs is None:
            return True
        is_told = self.table.is_export or run.origin["type"] == "suggested"
        is_elsewhere = not self.match.holds(run, row) and self.match.twin(row)
        return is_told and run.source == self._source(row) and not is_elsewhere

    def _without_ids(self, rows: list[Row]) -> list[Row]:
        """Settle the rows whose ID is ours, and return the rest. Others' IDs mean nothing."""
        runs, rest = self.state.experiments, []

        def fits(row: Row) -> bool:
            if not (run := runs.get(row.id or 0)):
                return False
            is_weighed = self.match.was_weighed_as(run, row, WEIGHED_WITH_ID)
            return is_weighed or self.match.is_like(run, row, SAME_WITH_ID)

        fitting = sum(map(fits, self.table.rows))
        is_ours = self.table.is_export and 2 * fitting >= sum(r.id in runs for r in self.table.rows)
        for row in rows:
            run = runs.get(row.id or 0)
            if row.inputs is None and self._source(row):
                raise CampaignError(
                    "A result from another source needs its formulation.", "Add it.", row.place
                )
            if row.inputs is None and not run:
                try:
                    experiment(self.state, row.id or 0)
                except CampaignError as error:
                    raise error.at(row.place) from None
            if run and not self._means(run, row):
                rest.append(row)
            elif (
                run and fits(row) and (run.status != "undone" or run.origin["type"] == "suggested")
            ):
                if run.id in self.match.claimed:
                    raise CampaignError(
                        f"ID {run.id} is in two rows.", "Clear it in one.", row.place
                    )
                self._merge(run, row, by_id=True)
            elif run and is_ours and run.status != "undone":
                raise CampaignError(
                    f"This is not the formulation of experiment {run.id}.",
                    "Clear the ID if it is a new run, or use 'record --weighed' for other amounts.",
                    row.place,
                )
            else:
                rest.append(row)
        return rest

    def _place(
        self, row: Row, gone: dict[int, Experiment], by_values: dict[tuple, Experiment]
    ) -> None:
        for run in self.match.alike(row):
            # If its old value is gone from a table that we have seen before, it was edited.
            is_open = run.status == "waiting" or run.id in gone
            if is_open and run.source == self._source(row):
                return self._merge(run, row, by_id=True)
        edited = by_values.get(_values({entry.outcome: entry.mean for entry in row.entries}))
        if (
            edited
            and edited.origin.get("file") == self.file
            and edited.id not in self.match.claimed
        ):
            raise CampaignError(
                f"This has the result of experiment {edited.id}, with another formulation.",
                f"If the amounts were wrong before, first run: campaign discard {edited.id} "
                "--reason TEXT. If it is a new run, keep the old row too.",
                row.place,
            )
        id = self.first_id + len(self.summary.added)
        origin = {"strategy": "imported", "source": self._source(row), "file": self.file}
        units = {"units": self.table.units} if self.table.units else {}
        entries = [] if row.status == "failed" else row.entries
        self.events += added_events(self.state, id, row.inputs or {}, entries, **origin, **units)
        if row.status == "failed" or row.note:
            kind = "failed" if row.status == "failed" else "note"
            self.events.append(remark(kind, id, row.note.removeprefix("failed: ")))
        self.summary.added.append(id)

    def _source(self, row: Row) -> str:
        return self.source or row.source

    def _merge(self, run: Experiment, row: Row, *, by_id: bool) -> None:
        self.match.claimed.add(run.id)
        new = [e for e in row.entries if not self.match.has_had(run, e) or _is_longer(run, e)]
        fails = row.status == "failed" and not self.match.holds(run, row)
        new = [replace(entry, specimens=_further_specimens(run, entry)) for entry in new]
        clashes = not all(entry.specimens for entry in new)
        if clashes or (fails and run.values) or (new and by_id and run.status == "failed"):
            had = ", ".join(f"{name} = {value:g}" for name, value in run.values.items())
            raise CampaignError(
                f"Experiment {run.id} is on record with {had or 'a failure'}; this row differs.",
                "Nothing was imported. "
                f"To change it: campaign record {run.id} ... --correct REASON\n"
                "If it is a repeat, keep the old row too, or import it alone from a new file.",
                row.place,
            )
        events, note = [], self._new_note(run, row)
        if fails:
            events.append(remark("failed", run.id, note))
        elif by_id or run.status == "measured":
            for entry in new:
                action = "add" if entry.outcome in run.values else "new"
                events.append(
                    result_event(self.state.settings, run.id, entry, action=action, table=self.file)
                )
            events += [remark("note", run.id, note)] * bool(note and run.status != "discarded")
        differs = any(grams != run.weigh_g.get(name, 0) for name, grams in row.grams.items())
        if events and differs and self.match.was_weighed_as(run, row, WEIGHED_WITH_ID):
            (recorder := Recorder(self.state, run)).weighed(row.grams)
            events = recorder.events + events
        self.events += events
        self.summary.recorded += [run.id] * bool(events)
        self.summary.known += not events
