"""Comparing a table's rows with the ledger, so that no result is counted twice or lost."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from campaign.api.recording import Entry, experiment, remark, result_event
from campaign.api.result_table import ResultTable, Row
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.spaces.inputs import Inputs, same_inputs
from campaign.state import WITHDRAWN, Experiment, State

SAME = 6e-4  # shares that were printed to three decimals
SAME_WITH_ID = 6e-3  # or to two, where the ID says which run is meant


@dataclass
class Imported:
    added: list[int] = field(default_factory=list)
    recorded: list[int] = field(default_factory=list)
    """Experiments already in the ledger that gained a result."""
    known: int = 0
    skipped: int = 0
    """Rows with no result, or marked as discarded."""
    columns: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def added_events(
    state: State, id: int, inputs: Inputs, entries: list[Entry], **origin: str
) -> list[Event]:
    added = {"type": "added", "id": id, "inputs": inputs, **origin}
    return [added, *(result_event(state.settings, id, e, source=origin["source"]) for e in entries)]


def _equal(one: float, other: float) -> bool:
    """To the six digits that a spreadsheet is sure to keep."""
    return math.isclose(one, other, rel_tol=5e-6)


class Importer:
    def __init__(self, state: State, table: ResultTable, file: str, source: str) -> None:
        self.state, self.table, self.file, self.source = state, table, file, source
        self.events: list[Event] = []
        self.summary = Imported(columns=table.columns, ignored=table.ignored, notes=[*table.notes])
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
        rows = [row for row in self.table.rows if self._says_something(row)]
        self.summary.skipped = len(self.table.rows) - len(rows)
        rest = []
        for row in self._without_ids(rows):
            if twin := next((r for r in self._unclaimed_like(row) if self._holds(r, row)), None):
                self._merge(twin, row, by_id=False)
            else:
                rest.append(row)
        overlapping = {self.state.experiments[id].origin["rev"] for id in self.claimed}
        for row in rest:
            self._place(row, overlapping)
        return self.events, self.summary

    def _says_something(self, row: Row) -> bool:
        if row.status in WITHDRAWN and self.table.is_export:
            run = self.state.experiments.get(row.id or 0)
            return bool(row.entries and run and self._is_like(run, row, SAME_WITH_ID))
        return row.status == "failed" or (bool(row.entries) and row.status not in WITHDRAWN)

    def _without_ids(self, rows: list[Row]) -> list[Row]:
        """Settle the rows whose ID is ours, and return the rest. Others' IDs mean nothing."""
        runs, rest = self.state.experiments, []

        def fits(row: Row) -> bool:
            return row.id in runs and self._is_like(runs[row.id or 0], row, SAME_WITH_ID)

        fitting = sum(map(fits, self.table.rows))
        is_ours = self.table.is_export and 2 * fitting >= sum(r.id in runs for r in self.table.rows)
        for row in rows:
            run = runs.get(row.id or 0)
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

    def _place(self, row: Row, overlapping: set[int]) -> None:
        alike = self._unclaimed_like(row)
        for run in alike:
            # Its old value is gone from a table that we have seen before: it was edited.
            was_edited = run.origin["rev"] in overlapping and run.status == "measured"
            if (run.status == "waiting" and not self._source(row)) or was_edited:
                return self._merge(run, row, by_id=True)
        id = self.state.next_id + len(self.summary.added)
        origin = {"strategy": "imported", "source": self._source(row), "file": self.file}
        entries = [] if row.status == "failed" else row.entries
        self.events += added_events(self.state, id, row.inputs or {}, entries, **origin)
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
        clashes = [entry.outcome for entry in new if entry.outcome in run.values]
        if clashes or (fails and run.values) or (new and by_id and run.status == "failed"):
            had = ", ".join(f"{name} = {value:g}" for name, value in run.values.items())
            raise CampaignError(
                f"Experiment {run.id} is on record with {had or 'a failure'}; this row differs.",
                "Nothing was imported. "
                f"To change it: campaign record {run.id} ... --correct REASON",
                row.place,
            )
        if not (fails or (new and (by_id or run.status == "measured"))):
            self.summary.known += 1
            return
        if fails:
            self.events.append(remark("failed", run.id, row.note))
        else:
            self.events += [result_event(self.state.settings, run.id, entry) for entry in new]
            if row.note and row.note != "; ".join(run.notes):
                self.events.append(remark("note", run.id, row.note))
        self.summary.recorded.append(run.id)
