"""Comparing a table's rows with the ledger, so that no result is counted twice or lost."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from campaign.api.recording import Entry, Recorder, experiment, remark, result_event
from campaign.api.result_table import ResultTable, Row
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.spaces.inputs import Inputs, same_inputs
from campaign.state import WITHDRAWN, Experiment, State
from campaign.units import same_unit

SAME = 6e-4  # shares that were printed to three decimals
SAME_WITH_ID = 6e-3  # or to two, where the ID says which run is meant
# How far grams may be from a weigh sheet and still be that run, as a part of the batch.
WEIGHED, WEIGHED_WITH_ID = 0.01, 0.05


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


def _equal(one: float, other: float) -> bool:
    """To the six digits that a spreadsheet is sure to keep."""
    return math.isclose(one, other, rel_tol=5e-6)


def _values(values: dict[str, float]) -> tuple:
    return tuple(sorted((name, f"{value:.6g}") for name, value in values.items()))


def _further_specimens(run: Experiment, entry: Entry) -> list[float]:
    """What the entry has after the specimens on record, if it starts with those."""
    had = run.results[entry.outcome].specimens if entry.outcome in run.values else []
    return entry.specimens[len(had) :] if all(map(_equal, had, entry.specimens)) else []


class Importer:
    def __init__(self, state: State, table: ResultTable, file: str, source: str) -> None:
        self.state, self.table, self.file, self.source = state, table, file, source
        self.events: list[Event] = []
        self.summary = Imported(
            skipped=table.blank, columns=table.columns, ignored=table.ignored, notes=[*table.notes]
        )
        self.claimed: set[int] = set()
        self.runs = [run for run in state.experiments.values() if run.status != "undone"]
        self.buckets: dict[tuple, list[Experiment]] = defaultdict(list)
        for run in self.runs:
            for key in {self._bucket(state.inputs(run, planned=each)) for each in (False, True)}:
                self.buckets[key].append(run)

    def _bucket(self, inputs: Inputs) -> tuple:
        """Formulations that may be the same have equal labels and neighbouring first entries."""
        space = self.state.settings.space
        scaled = [
            value / (space.variables[name].width if name in space.variables else 1)
            for name, value in inputs.items()
            if not isinstance(value, str)
        ]
        weights = [math.sqrt(i + 2) for i in range(len(scaled))]
        level = sum(w * x for w, x in zip(weights, scaled, strict=True)) / (sum(weights) or 1)
        return (math.floor(level / SAME), *(v for v in inputs.values() if isinstance(v, str)))

    def _is_like(self, run: Experiment, row: Row, tolerance: float) -> bool:
        space = self.state.settings.space
        return row.inputs is None or any(
            same_inputs(space, row.inputs, self.state.inputs(run, planned=planned), tolerance)
            for planned in (False, True)
        )

    def _was_weighed_as(self, run: Experiment, row: Row, tolerance: float) -> bool:
        """Whether the row's grams are the run's weigh sheet, give or take a steady hand."""
        if not (row.grams and row.inputs and run.weigh_g) or run.weighed_g or self._source(row):
            return False
        most = tolerance * sum(run.weigh_g.values())
        settings = {name: value for name, value in row.inputs.items() if name not in row.grams}
        return all(
            abs(grams - run.weigh_g.get(name, 0)) <= most for name, grams in row.grams.items()
        ) and same_inputs(self.state.settings.space, settings, self.state.inputs(run), SAME)

    def _unclaimed_like(self, row: Row) -> list[Experiment]:
        level, *labels = self._bucket(row.inputs or {})
        near = {
            r.id: r for step in (-1, 0, 1) for r in self.buckets.get((level + step, *labels), ())
        }
        return [
            run
            for id, run in sorted(near.items())
            if id not in self.claimed and self._is_like(run, row, SAME)
        ]

    def _holds(self, run: Experiment, row: Row) -> bool:
        """Whether the row repeats what the run has, or once had, perhaps with further outcomes."""
        if row.status == "failed":
            return any(note.startswith("failed") for note in run.notes)
        shared = [e for e in row.entries if any(name == e.outcome for name, _ in run.past_values)]
        return bool(shared) and all(self._has_had(run, entry) for entry in shared)

    def _has_had(self, run: Experiment, entry: Entry) -> bool:
        return any(n == entry.outcome and _equal(v, entry.mean) for n, v in run.past_values)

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
            if twin := next((r for r in self._unclaimed_like(row) if self._holds(r, row)), None):
                self._merge(twin, row, by_id=False)
            else:
                rest.append(row)
        gone = self._gone_from_table()
        by_values = {_values(run.values): run for run in gone.values() if self.claimed}
        waiting = self.state.having("waiting")
        for row in rest:
            self._place(row, gone, by_values, waiting)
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
            run if self.table.is_export and run and self._is_like(run, row, SAME_WITH_ID) else None
        )

    def _has_a_result(self, row: Row) -> bool:
        if row.status == "discarded":
            run = self._own_run(row)  # a late result for a sample that was already in the oven
            return bool(row.entries and run and run.status == "discarded")
        return row.status == "failed" or bool(row.entries)

    def _take_remarks(self, row: Row) -> bool:
        """A discard or a note typed into an export."""
        if not (run := self._own_run(row)) or run.status in WITHDRAWN:
            return False
        is_discarded = row.status == "discarded"
        if not (is_discarded or self._new_note(run, row)):
            return False
        kind = "discarded" if is_discarded else "note"
        self.events.append(remark(kind, run.id, self._new_note(run, row)))
        self.summary.recorded.append(run.id)
        return True

    def _new_note(self, run: Experiment, row: Row) -> str:
        had = set("; ".join(run.notes).split("; "))
        return "; ".join(part for part in row.note.split("; ") if part not in had)

    def _gone_from_table(self) -> dict[int, Experiment]:
        """Measured runs that an earlier version of this table seems to have had."""
        revisions = {self.state.experiments[id].origin["rev"] for id in self.claimed}
        return {
            run.id: run
            for run in self.state.having("measured")
            if run.id not in self.claimed
            and (
                run.origin.get("file") == self.file
                or run.origin["rev"] in revisions
                or (self.claimed and run.origin["type"] == "suggested")
            )
        }

    def _without_ids(self, rows: list[Row]) -> list[Row]:
        """Settle the rows whose ID is ours, and return the rest. Others' IDs mean nothing."""
        runs, rest = self.state.experiments, []

        def fits(row: Row) -> bool:
            if not (run := runs.get(row.id or 0)):
                return False
            is_weighed = self._was_weighed_as(run, row, WEIGHED_WITH_ID)
            return is_weighed or self._is_like(run, row, SAME_WITH_ID)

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
            if run and fits(row) and (run.status != "undone" or run.origin["type"] == "suggested"):
                if run.id in self.claimed:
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
        self,
        row: Row,
        gone: dict[int, Experiment],
        by_values: dict[tuple, Experiment],
        waiting: list[Experiment],
    ) -> None:
        weighed = (r for r in waiting if self._was_weighed_as(r, row, WEIGHED))
        for run in [*self._unclaimed_like(row), *(r for r in weighed if r.id not in self.claimed)]:
            # If its old value is gone from a table that we have seen before, it was edited.
            is_open = run.status == "waiting" or run.id in gone
            if is_open and run.source == self._source(row):
                return self._merge(run, row, by_id=True)
        edited = by_values.get(_values({entry.outcome: entry.mean for entry in row.entries}))
        if edited and edited.origin.get("file") == self.file and edited.id not in self.claimed:
            raise CampaignError(
                f"This has the result of experiment {edited.id}, with another formulation.",
                f"If the amounts were wrong before, first run: campaign discard {edited.id} "
                "--reason TEXT. If it is a new run, keep the old row too.",
                row.place,
            )
        id = self.state.next_id + len(self.summary.added)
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
        self.claimed.add(run.id)
        new = [entry for entry in row.entries if not self._has_had(run, entry)]
        fails = row.status == "failed" and not self._holds(run, row)
        new = [replace(entry, specimens=_further_specimens(run, entry)) for entry in new]
        clashes = not all(entry.specimens for entry in new)
        if clashes or (fails and run.values) or (new and by_id and run.status == "failed"):
            had = ", ".join(f"{name} = {value:g}" for name, value in run.values.items())
            raise CampaignError(
                f"Experiment {run.id} is on record with {had or 'a failure'}; this row differs.",
                "Nothing was imported. "
                f"To change it: campaign record {run.id} ... --correct REASON\n"
                "If it is a repeat, keep the old row too, or put it in a file of another name.",
                row.place,
            )
        events, note = [], self._new_note(run, row)
        if fails:
            events.append(remark("failed", run.id, note))
        elif by_id or run.status == "measured":
            for entry in new:
                action = "add" if entry.outcome in run.values else "new"
                events.append(result_event(self.state.settings, run.id, entry, action=action))
            events += [remark("note", run.id, note)] * bool(note and run.status != "discarded")
        differs = any(grams != run.weigh_g.get(name, 0) for name, grams in row.grams.items())
        if events and differs and self._was_weighed_as(run, row, WEIGHED_WITH_ID):
            (recorder := Recorder(self.state, run)).weighed(row.grams)
            events = recorder.events + events
        self.events += events
        self.summary.recorded += [run.id] * bool(events)
        self.summary.known += not events
