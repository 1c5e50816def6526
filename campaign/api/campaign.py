"""The class behind every command. Numerics are imported by the methods that need them."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign import limits
from campaign.api import history, instruments, locate, recording
from campaign.api.book import Book, View, ledger_of
from campaign.api.exporting import export_table, write_export
from campaign.api.importing import Imported, Importer, added_events
from campaign.api.requests import answers, requested_phase
from campaign.api.result_table import read_results
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.report.status import Status, status
from campaign.spaces.amounts import Amounts
from campaign.spaces.from_table import open_table, read_inputs
from campaign.spaces.inputs import checked_inputs
from campaign.spaces.reading import TableReading
from campaign.state import Experiment, State

if TYPE_CHECKING:
    from pandas import DataFrame

    from campaign.api.predicting import Predicted
    from campaign.report.summary import Summary
    from campaign.spaces.space import Space

# What may be written while a suggestion is being worked out without making it wrong.
HARMLESS = ("result", "note", "weighed")
TRIES = 20


class Suggestions(list[Experiment]):
    """The waiting experiments, which of them are `new`, and `notes` on phases or a short batch."""

    def __init__(self, runs: Iterable[Experiment], new: Sequence[int], notes: Sequence[str]):
        super().__init__(runs)
        self.new, self.notes = list(new), list(notes)


@dataclass(frozen=True)
class Recorded:
    experiment: Experiment
    notes: list[str]


class Campaign:
    """Each method reads the ledger afresh, and each change is one revision of it."""

    def __init__(self, book: Book) -> None:
        self.book, self.path, self.name = book, book.path, book.path.stem
        self.ledger_path = ledger_of(book.path)

    @classmethod
    def open(cls, path: str | Path, warn: Callable[[str], None] = warnings.warn) -> "Campaign":
        """`path` is a YAML file, or a name as on the command line."""
        lab = cls(Book(locate.by_name(str(path)).absolute(), warn))
        if not lab.book.store.read():
            lab.book.view()
        return lab

    def state(self, *, lenient: bool = False) -> State:
        return self.book.view(lenient=lenient or not self.path.exists()).state

    def logged(self) -> State:
        """The state as last written, whatever the YAML file says now."""
        events = self.book.store.read()
        return self.book.logged(events) if events else self.state()

    def space(self, state: State) -> "Space":
        from campaign.spaces.space import Space, read_candidates

        return Space(state.settings, read_candidates(state.settings, self.path.parent))

    def next(
        self,
        batch: int = 1,
        *,
        more: bool = False,
        strategy: str | None = None,
        goal: Mapping[str, Any] | None = None,
    ) -> Suggestions:
        """Top the waiting runs up to `batch`, or with `more` add that many, and return them."""
        if not 1 <= batch <= limits.BATCH:
            raise CampaignError(f"A batch is 1 to {limits.BATCH} runs.", "Ask for that many.")
        for _ in range(TRIES):
            before = self.book.view()
            phase = requested_phase(before.state, strategy, goal) if strategy or goal else None
            waiting = [r for r in before.state.having("waiting") if not phase or answers(r, phase)]
            events, notes = self._plan(before.state, phase, batch - (0 if more else len(waiting)))
            if (events or before.unlogged) and not self._write_if_unchanged(before, events):
                continue
            runs = self.logged().experiments
            new = [event["id"] for event in events if event["type"] == "suggested"]
            shown = new if more and new else [*(run.id for run in waiting), *new]
            return Suggestions((runs[id] for id in shown), new, notes)
        raise CampaignError("The ledger keeps changing.", "Try again soon.", self.ledger_path)

    def _plan(self, state: State, phase: Any, count: int) -> tuple[list[Event], list[str]]:
        if count <= 0:
            return [], []
        from campaign.api.suggesting import Planner

        planner = Planner(state, self.space(state), self.book.stores_predictions)
        decision = planner.by_request(phase, count) if phase else planner.by_plan(count)
        return decision.events, decision.notes

    def _write_if_unchanged(self, before: View, events: list[Event]) -> bool:
        def decide(now: View) -> tuple[list[Event], bool]:
            holds = (
                all(event["type"] in HARMLESS for event in now.events[len(before.events) :])
                and len(now.state.live) == len(before.state.live)
                and now.state.settings.plain == before.state.settings.plain
            )
            return events if holds else [], holds

        return self.book.write(decide)

    def record(
        self,
        id: int,
        values: Mapping[str, Any] | None = None,
        *,
        weighed: Mapping[str, Any] | None = None,
        note: str | None = None,
        add: bool = False,
        correct: str | None = None,
        failed: str | None = None,
        files: Mapping[str, Sequence[Path | str]] | None = None,
        options: Mapping[str, str] | None = None,
    ) -> Recorded:
        """`values` maps outcomes to a number or a list of specimens; `files` maps measurements
        such as "dma" to instrument files, which are read with `options`."""
        if add and correct is not None:
            raise CampaignError("--add and --correct exclude each other.", "Use one.")
        if failed is not None and (values or files):
            raise CampaignError("A failed run has no result.", "Put the value in --note.")
        if any(reason is not None and not reason.strip() for reason in (correct, failed)):
            raise CampaignError("The reason is empty.", "Give a few words.")
        read: list[recording.Entry] = []
        cautions: list[str] = []
        if files or options:
            state = self.state(lenient=True)
            recording.experiment(state, id)
            read, cautions = instruments.measured_entries(state, files or {}, options or {})

        def decide(view: View) -> tuple[list[Event], list[str]]:
            run = recording.experiment(view.state, id)
            recorder = recording.Recorder(view.state, run, add, correct)
            entries = [*recording.typed_entries(view.state.settings, values or {}), *read]
            instruments.check_entries(view.state, run, entries, add)
            if weighed:
                recorder.weighed(weighed)
            for entry in entries:
                recorder.result(entry)
            if failed:
                recorder.failed(failed)
            if note:
                recorder.note(note)
            recorder.finish()
            return recorder.events, recorder.notes

        notes = self.book.write(decide, lenient=True)
        return Recorded(self.logged().experiments[id], [*cautions, *notes])

    def add(
        self,
        inputs: Mapping[str, Any],
        values: Mapping[str, Any] | None = None,
        *,
        failed: str | None = None,
        source: str = "",
        note: str | None = None,
    ) -> Experiment:
        """A run of the user's own. With a `source` it only trains the model."""
        if bool(values) == bool(failed):
            raise CampaignError("An added run needs results or a failure.", "Give one of them.")

        def decide(view: View) -> tuple[list[Event], int]:
            state, id = view.state, view.state.next_id
            checked = checked_inputs(state.settings.space, inputs)
            entries = recording.typed_entries(state.settings, values or {})
            events = added_events(state, id, checked, entries, strategy="added", source=source)
            remarks = {"failed": failed, "note": note}
            return events + [recording.remark(k, id, t) for k, t in remarks.items() if t], id

        id = self.book.write(decide)
        return self.logged().experiments[id]

    def discard(self, id: int, reason: str = "") -> None:
        def decide(view: View) -> tuple[list[Event], None]:
            return [recording.discard_event(recording.experiment(view.state, id), reason)], None

        self.book.write(decide, lenient=True)

    def undo(self) -> history.Revision:
        """Reverse the latest revision that is not yet undone, and return it."""

        def decide(view: View) -> tuple[list[Event], history.Revision]:
            revision = history.last_undoable(view.events)
            return [{"type": "undo", "undoes": revision.rev}], revision

        return self.book.write(decide, lenient=True)

    def import_table(
        self,
        path: str | Path,
        *,
        amounts: Amounts | None = None,
        columns: Mapping[str, str] | None = None,
        source: str = "",
        sheet: str | None = None,
    ) -> Imported:
        """All or nothing. `columns` maps an input or outcome to its header, where they differ."""

        def decide(view: View) -> tuple[list[Event], Imported]:
            table = read_results(view.state.settings, Path(path), amounts, columns, sheet)
            name = Path(path).name + f", sheet {sheet}" * bool(sheet)
            return Importer(view.state, table, name, source).run()

        return self.book.write(decide)

    def rows(self) -> tuple[list[str], list[list[Any]]]:
        return export_table(self.state(lenient=True))

    def table(self) -> "DataFrame":
        from pandas import DataFrame

        header, rows = self.rows()
        return DataFrame(rows, columns=header)

    def export(self, path: str | Path) -> None:
        write_export(self.state(lenient=True), Path(path))

    def ax_snapshot(self) -> str:
        """The space, goal and runs as JSON for Ax's `Client.load_from_json_file`."""
        from campaign.situation import Situation
        from campaign.strategies.ax_handoff import AxHandoff

        state = self.state(lenient=True)
        situation = Situation(state, self.space(state))
        return AxHandoff(situation, state.settings.main_goal, state.settings.seed).snapshot()

    def status(self) -> Status:
        return status(self.name, self.state())

    def log(self) -> list[history.Revision]:
        return list(history.revisions(self.book.store.read()))

    def predict(self, inputs: Mapping[str, Any]) -> "Predicted":
        from campaign.api.predicting import predict

        state = self.state()
        return predict(state, self.space(state), [checked_inputs(state.settings.space, inputs)])[0]

    def predict_table(
        self, path: str | Path, *, amounts: Amounts | None = None, sheet: str | None = None
    ) -> "list[Predicted]":
        from campaign.api.predicting import predict

        state = self.state()
        table = open_table(state.settings.space, Path(path), sheet=sheet)
        if not 0 < len(table) <= limits.CANDIDATES:
            raise CampaignError(
                f"The table needs 1 to {limits.CANDIDATES:,} rows.", "Check it.", path
            )
        inputs = read_inputs(state.settings.space, reading := TableReading(table), amounts)
        answers = predict(state, self.space(state), inputs)
        for header in reading.ignored:
            for answer, text in zip(answers, reading.unread(header), strict=True):
                answer.other_columns[header] = text
        return answers

    def report(
        self,
        *,
        full: bool = False,
        at: int | None = None,
        repeats: int = 10,
        folds: Sequence[int] = (5,),
        workers: int | None = None,
    ) -> "Summary":
        """With `full`, all the models, also in `repeats` rounds of cross-validation."""
        from campaign.report.summary import Depth, summarise

        events = self.book.store.read()
        last = events[-1]["rev"] if events else 0
        if at is not None and not 1 <= at <= last:
            raise CampaignError(f"There is no revision {at}.", f"The log ends at {last}.")
        state = self.book.logged([e for e in events if e["rev"] <= at]) if at else self.state()
        return summarise(self.name, state, self.space(state), Depth(full, repeats, folds, workers))
