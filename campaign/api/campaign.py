"""The class behind every command. Numerics are imported by the methods that need them."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from campaign import limits
from campaign.api import attachments, borrowing, instruments, locate, own_runs, recording
from campaign.api.files import CampaignFiles, View, replayed
from campaign.api.requests import Request
from campaign.domain import Experiment, Inputs, Observation
from campaign.errors import CampaignError
from campaign.exchange.export import export_table
from campaign.exchange.formulations import open_table, read_candidates, read_inputs
from campaign.exchange.identity import Alike, Answers, Ids
from campaign.exchange.observations import typed_observations
from campaign.exchange.part_columns import Amounts
from campaign.exchange.plan import Plan, plan_import, plan_source
from campaign.exchange.reading import TableReading
from campaign.exchange.results import read_results
from campaign.exchange.typed import check_held, checked_inputs, known_name
from campaign.files import guarding_files
from campaign.ledger import Event, FileStore, State, history
from campaign.ledger import events as ev
from campaign.ledger.changes import check_can_state
from campaign.ledger.merge import Merge, merged
from campaign.ledger.reconcile import Side
from campaign.report.status import Status, status
from campaign.tables import write_table

if TYPE_CHECKING:
    from pandas import DataFrame

    from campaign.api.predicting import Predicted
    from campaign.report.summary import Summary
    from campaign.spaces.sampler import Sampler
    from campaign.strategies.recommend import Recommendation

# What may be written while a suggestion is being worked out without making it wrong.
HARMLESS = ("result", "note", "weighed", "actual", "labelled", "attached")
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


def _check_reasons(*reasons: str | None) -> None:
    if any(reason is not None and not reason.strip() for reason in reasons):
        raise CampaignError("The reason is empty.", "Give a few words.")


class Campaign:
    """One campaign. Each method reads the ledger afresh, and each change is one revision of it.

    A run is named by its ID or its label. A user's mistake raises CampaignError and changes
    nothing. Threads may share a Campaign.
    """

    def __init__(self, files: CampaignFiles) -> None:
        self.files, self.path, self.name = files, files.path, files.path.stem
        self.ledger_path = locate.ledger_of(files.path)

    @classmethod
    def open(
        cls, path: str | Path, warn: Callable[[str], None] = warnings.warn, user: str | None = None
    ) -> "Campaign":
        """`path` is a YAML file, or a name as on the command line.

        `user` is the name that the ledger keeps with each change; by default, the login.
        """
        lab = cls(CampaignFiles(locate.by_name(str(path)).absolute(), warn, user))
        if not (events := lab.files.events()):
            lab.files.view()
        for copy in locate.stray_copies(lab.ledger_path, events):
            warn(
                f"{copy.name} is a copy of this ledger, with entries that this one lacks. "
                f'To take them in: campaign merge "{copy}"'
            )
        return lab

    def state(self, *, lenient: bool = False) -> State:
        """Under today's campaign file; with `lenient`, as last logged if that is broken."""
        return self.files.view(lenient=lenient or not self.path.exists()).state

    def _informed(self, *, lenient: bool = False) -> State:
        """As `state`, with the sources as they read today."""
        found = borrowing.informed(self.state(lenient=lenient), self.path)
        for trouble in found.troubles:
            self.files.warn(trouble)
        return found.state

    def logged(self) -> State:
        """The state as last written, whatever the YAML file says now."""
        events = self.files.events()
        return self.files.logged(events) if events else self.state()

    def space(self, state: State) -> "Sampler":
        from campaign.spaces.sampler import Sampler

        return Sampler(state.settings, read_candidates(state.settings.space, self.path.parent))

    def next(
        self,
        batch: int = 1,
        *,
        more: bool = False,
        strategy: str | None = None,
        goal: Mapping[str, Any] | None = None,
        set: Mapping[str, Any] | None = None,
        repeat: int | str | None = None,
    ) -> Suggestions:
        """Top the waiting runs up to `batch`, or with `more` add that many, and return them.

        `set` holds inputs at given values. `repeat` asks for an earlier run again.
        """
        if not 1 <= batch <= limits.BATCH:
            raise CampaignError(f"A batch is 1 to {limits.BATCH} runs.", "Ask for that many.")
        if repeat is not None and (strategy or goal or set):
            raise CampaignError(
                "A repeat is the same run again.", "Leave out --strategy, --goal and --set."
            )
        for _ in range(TRIES):
            state = (before := self.files.view()).state
            request = Request.of(state, strategy, goal, set or {}, repeat)
            waiting = list(filter(request.is_answered_by, state.having("waiting")))
            counted = [] if more else waiting
            events, notes = self._plan(state, request.joining(state, counted), batch - len(counted))
            if (events or before.unlogged) and not self._write_if_unchanged(before, events):
                continue
            runs = self.logged().experiments
            new = [event.id for event in events if isinstance(event, ev.Issued)]
            shown = new if more and new else [*(run.id for run in waiting), *new]
            return Suggestions((runs[id] for id in shown), new, notes)
        raise CampaignError("The ledger keeps changing.", "Try again soon.", self.ledger_path)

    def _plan(self, state: State, request: Request, count: int) -> tuple[list[Event], list[str]]:
        if count <= 0:
            return [], []
        found = borrowing.informed(state, self.path)
        if run := request.repeat:
            predicted = self._expected(found.state, own_runs.inputs_to_repeat(state, run))
            return [
                *found.unlogged,
                *own_runs.repeated(state, run, count, predicted),
            ], found.troubles
        from campaign.api.suggesting import Planner

        planner = Planner(
            found.state, self.space(state), request.held, self.files.stores_predictions
        )
        decision = (
            planner.by_request(request.phase, count) if request.phase else planner.by_plan(count)
        )
        events = [*found.unlogged, *decision.events] if decision.events else []
        news = [
            " ".join([f"Learning from {s.name}: {s.count} results.", *s.notes])
            for s in found.unlogged
        ]
        return events, [*found.troubles, *news, *decision.notes]

    def _expected(self, state: State, inputs: Inputs) -> dict[str, dict[str, Any]]:
        return own_runs.blind_predictions(state, self.space(state), inputs)

    def _write_if_unchanged(self, before: View, events: list[Event]) -> bool:
        def decide(now: View) -> tuple[list[Event], bool]:
            still_holds = (
                all(
                    getattr(event, "type", "") in HARMLESS
                    for event in now.events[len(before.events) :]
                )
                and len(now.state.live) == len(before.state.live)
                and now.state.settings.space.inputs == before.state.settings.space.inputs
                and now.state.settings.plain == before.state.settings.plain
            )
            return events if still_holds else [], still_holds

        return self.files.write(decide)

    def record(
        self,
        id: int | str,
        values: Mapping[str, Any] | None = None,
        *,
        weighed: Mapping[str, Any] | None = None,
        batch_g: float | None = None,
        actual: Mapping[str, Any] | None = None,
        attach: Sequence[Path | str] = (),
        label: str | None = None,
        note: str | None = None,
        add: bool = False,
        correct: str | None = None,
        failed: str | None = None,
        files: Mapping[str, Sequence[Path | str]] | None = None,
        options: Mapping[str, str] | None = None,
    ) -> Recorded:
        """Log what became of a run.

        `values` maps outcomes to a value or a list of specimens: numbers, limits such as ">240",
        levels, or "unmeasurable". `weighed` maps materials to grams, in a batch of `batch_g`.
        `actual` maps process variables to what they really were. `attach` lists files to keep.
        `files` maps measurements such as "dma" to instrument files, which are read with `options`.
        """
        if add and correct is not None:
            raise CampaignError("--add and --correct exclude each other.", "Use one.")
        if failed is not None and (values or files):
            raise CampaignError("A failed run has no result.", "Put the value in --note.")
        _check_reasons(correct, failed)
        attached = [attachments.Attachment.read(Path(path)) for path in attach]
        read: list[tuple[str, Observation]] = []
        cautions: list[str] = []
        if files or options:
            state = self.state(lenient=True)
            state.find(id)
            read, cautions = instruments.measured_results(state, files or {}, options or {})

        def decide(view: View) -> tuple[list[Event], recording.Recorder]:
            run = view.state.find(id)
            recorder = recording.Recorder(view.state, run, add, correct)
            results = [
                *typed_observations(self.files.outcomes(view.state), values or {}).items(),
                *read,
            ]
            instruments.check_results(view.state, run, results, add)
            if weighed or batch_g is not None:
                recorder.weighed(weighed or {}, batch_g)
            if actual:
                recorder.actual(actual)
            if label is not None:
                recorder.label(label)
            for name, result in results:
                recorder.result(name, result)
            if failed:
                recorder.failed(failed)
            if note:
                recorder.note(note)
            copies = [(each.event(run.id, self.name), each.content) for each in attached]
            recorder.events += [event for event, _ in copies]
            recorder.finish()
            for event, content in copies:
                attachments.keep_copy(self.ledger_path.parent, event, content)
            return recorder.events, recorder

        recorder = self.files.write(decide, lenient=True)
        return Recorded(self.logged().experiments[recorder.run.id], [*cautions, *recorder.notes])

    def add(
        self,
        inputs: Mapping[str, Any],
        values: Mapping[str, Any] | None = None,
        *,
        failed: str | None = None,
        source: str = "",
        note: str | None = None,
        label: str | None = None,
    ) -> Experiment:
        """A run of the user's own, which waits unless it has `values` or `failed`.

        With a `source` it only trains the model.
        """
        _check_reasons(failed)
        if values and failed:
            raise CampaignError("A failed run has no result.", "Put the value in --note.")
        if source and not (values or failed):
            raise CampaignError("A run of another source needs results or a failure.", "Give one.")
        predicted, sources = {}, []
        if not (values or failed):
            found = borrowing.informed(self.state(), self.path)
            predicted = self._expected(
                found.state, checked_inputs(found.state.settings.space, inputs)
            )
            sources = found.unlogged

        def decide(view: View) -> tuple[list[Event], int]:
            state = view.state
            checked = checked_inputs(state.settings.space, inputs)
            results = typed_observations(state.settings.outcomes, values or {})
            name = "" if label is None else recording.free_label(state, label, source)
            about = {"source": source, "label": name, "predicted": predicted}
            events = own_runs.added(state, checked, results, failed, note, **about)
            return [*sources, *events], state.next_id

        id = self.files.write(decide)
        return self.logged().experiments[id]

    def discard(self, id: int | str, reason: str = "") -> Experiment:
        """Set a run aside, so that the model learns nothing from it."""

        def decide(view: View) -> tuple[list[Event], int]:
            run = view.state.find(id)
            return [recording.discard_event(run, reason)], run.id

        discarded = self.files.write(decide, lenient=True)
        return self.logged().experiments[discarded]

    def undo(self, rev: int | None = None) -> history.Revision:
        """Reverse and return the latest revision that stands. Another person's needs its `rev`."""

        def decide(view: View) -> tuple[list[Event], history.Revision]:
            revision = history.revision_to_undo(view.events, self.files.user, rev)
            undo = ev.Undo(undoes=revision.rev, rev=view.events[-1].rev + 1)
            after = replayed([*view.events, undo], self.ledger_path).with_settings(
                view.state.declared
            )
            for run in after.live:
                if view.state.experiments[run.id].status == "discarded":
                    check_can_state(after, run)
            return [ev.Undo(undoes=revision.rev)], revision

        return self.files.write(decide, lenient=True)

    def import_table(
        self,
        path: str | Path,
        *,
        preview: bool = False,
        amounts: Amounts | None = None,
        columns: Mapping[str, str] | None = None,
        source: str = "",
        sheet: str | None = None,
        ids: Ids | None = None,
        alike: Alike | None = None,
        correct: str | None = None,
    ) -> Plan:
        """Import all of a table or none of it, and return what was done with each row.

        With `preview`, nothing is written and rows in conflict raise no error. `columns` maps an
        input or outcome to its header. `ids`, `alike` and `correct` settle rows that are in doubt.
        """
        _check_reasons(correct)

        def decide(view: View) -> tuple[list[Event], Plan]:
            settings = view.state.settings
            try:
                table = read_results(settings, Path(path), amounts, columns, sheet, source)
            except CampaignError as refusal:
                if not source:
                    raise
                logged = borrowing.foreign_import(
                    refusal, settings, Path(path), source, amounts, columns, sheet
                )
                plan, events = plan_source(view.state, logged)
                return events, plan
            plan, events = plan_import(view.state, table, Answers(ids, alike, correct))
            if not preview:
                plan.check()
            return events, plan

        return decide(self.files.view())[1] if preview else self.files.write(decide)

    def merge(self, ledger: str | Path, *, keep: str | Mapping[Any, str] | None = None) -> Merge:
        """Take in what another copy of this campaign recorded since the two parted.

        Where they disagree, `keep` is "ours", "theirs" or "both"; or one of these by run, with
        None for all other runs.
        """
        path = Path(ledger)
        path = locate.ledger_of(path) if path.suffix.lower() in (".yaml", ".yml") else path
        if not (theirs := FileStore(path).read()):
            raise CampaignError("There is no such ledger.", "Check its name and folder.", path)
        replayed(theirs, path)
        sides = {None: keep} if isinstance(keep, str) else keep or {}

        def decide(view: View) -> tuple[list[Event], Merge]:
            chosen: dict[int | None, Any] = {
                name and view.state.find(name).id: known_name(side, get_args(Side), "a side")
                for name, side in sides.items()
            }
            try:
                events, done = merged(view.events, theirs, view.state.declared, path.name, chosen)
            except CampaignError as error:
                raise error.at(path) from None
            for missing in attachments.fetch_copies(events, path.parent, self.ledger_path.parent):
                self.files.warn(
                    f"The attachment {missing} is not beside that ledger. Copy it here."
                )
            return events, done

        return self.files.write(decide)

    def rows(self) -> tuple[list[str], list[list[Any]]]:
        return export_table(self.state(lenient=True))

    def table(self) -> "DataFrame":
        from pandas import DataFrame

        header, rows = self.rows()
        return DataFrame(rows, columns=header)

    def export(self, path: str | Path, *, force: bool = False) -> None:
        """Write `table()` as .csv, .tsv or .xlsx. Only `force` replaces a file that is not ours."""
        with guarding_files(force):
            write_table(Path(path), *self.rows())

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
        return list(history.revisions(self.files.events()))

    def recommend(self) -> "list[Recommendation]":
        """What to make if the campaign ended today, best first."""
        from campaign.situation import Situation
        from campaign.strategies.recommend import Recommender

        state = self._informed()
        return Recommender(
            Situation(state, self.space(state)), state.settings.main_goal
        ).recommendations()

    def predict(self, inputs: Mapping[str, Any]) -> "Predicted":
        from campaign.api.predicting import predict

        state = self._informed()
        check_held(state.settings.space, checked := checked_inputs(state.settings.space, inputs))
        return predict(state, self.space(state), [checked])[0]

    def predict_table(
        self, path: str | Path, *, amounts: Amounts | None = None, sheet: str | None = None
    ) -> "list[Predicted]":
        from campaign.api.predicting import predict

        state = self._informed()
        table = open_table(state.settings.space, Path(path), sheet=sheet)
        inputs = read_inputs(state.settings.space, reading := TableReading(table), amounts)
        answers = predict(state, self.space(state), inputs)
        for column, texts in reading.unread.items():
            for answer, text in zip(answers, texts, strict=True):
                answer.other_columns[column.header] = text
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
        from campaign.report.summarising import summarise
        from campaign.report.summary import Depth

        events = self.files.events()
        last = events[-1].rev if events else 0
        if at is not None and not 1 <= at <= last:
            raise CampaignError(f"There is no revision {at}.", f"The log ends at {last}.")
        state = self.files.logged([e for e in events if e.rev <= at]) if at else self._informed()
        return summarise(self.name, state, self.space(state), Depth(full, repeats, folds, workers))
