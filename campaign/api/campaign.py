"""The class behind every command. What `record` does not need is imported where it is used."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign import limits
from campaign.api import attachments, instruments, locate, own_runs, recording
from campaign.api.files import CampaignFiles, View
from campaign.api.next_runs import Suggestions, plan_runs, write_if_still_valid
from campaign.api.requests import Request
from campaign.api.sheets import Sheets, sheets
from campaign.api.undoing import undo_revision
from campaign.domain import Experiment, Observation
from campaign.domain.result_check import ResultCheck
from campaign.errors import CampaignError
from campaign.exchange.observations import typed_observations
from campaign.exchange.typed import check_held, checked_inputs
from campaign.files import guarding_files
from campaign.ledger import Event, State, history
from campaign.ledger import events as ev
from campaign.remedies import Field, Message
from campaign.report.status import Status, status
from campaign.tables import write_table
from campaign.tables.dates import DateOrder
from campaign.tables.write import write_workbook

if TYPE_CHECKING:
    from pandas import DataFrame

    from campaign.api.predicting import Predicted
    from campaign.exchange.assignment import Alike
    from campaign.exchange.mapping import Amounts, Ids, Texts
    from campaign.exchange.plan import Plan
    from campaign.handover.package import Handover
    from campaign.ledger.merge import Merge
    from campaign.models.botorch_model import CampaignModel
    from campaign.report.advice import Advice
    from campaign.report.summary import Summary
    from campaign.spaces.sampler import Sampler
    from campaign.strategies.recommend import Recommendation

MOST_JUDGED = 5_000  # runs in a workbook: finding the best takes half as long as writing them
TRIES = 20  # of `next`, while others keep writing


@dataclass(frozen=True)
class Recorded:
    """The experiment as it stands after `record`, and cautions that the user should see."""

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
        """Open a campaign by the path of its YAML file, or by its name as on the command line.

        `warn` is called with each warning. `user` is the name that the ledger keeps with each
        change; by default, the login.
        """
        lab = cls(CampaignFiles(locate.by_name(str(path)).absolute(), warn, user))
        if not (events := lab.files.events()):
            lab.files.view()
        for copy in locate.stray_copies(lab.ledger_path, events):
            warn(locate.stray_copy_warning(copy))
        return lab

    def state(self, *, lenient: bool = False) -> State:
        """The campaign's settings and experiments, under the campaign file as it is now.

        With `lenient`, a broken file gives a warning and the settings last logged.
        """
        return self.files.view(lenient=lenient or not self.path.exists()).state

    def _state_with_sources(self, *, lenient: bool = False) -> State:
        """As `state`, with the sources as they read today."""
        from campaign.api.sources import read_sources

        found = read_sources(self.state(lenient=lenient), self.path)
        for trouble in found.troubles:
            self.files.warn(trouble)
        return found.state

    def logged(self) -> State:
        """The state as last written, whatever the YAML file says now."""
        events = self.files.events()
        return self.files.logged(events) if events else self.state()

    def space(self, state: State) -> "Sampler":
        """The state's search space as arrays, with its table of candidates read in."""
        from campaign.exchange.formulations import read_candidates
        from campaign.spaces.sampler import Sampler

        candidates = read_candidates(state.settings, self.path.parent, self.files.warn)
        return Sampler(state.settings, candidates)

    def next(
        self,
        batch: int = 1,
        *,
        more: bool = False,
        strategy: str | None = None,
        goal: Mapping[str, Any] | None = None,
        set: Mapping[str, Any] | None = None,
        repeat: int | str | None = None,
        swap: Mapping[str, str] | None = None,
        confirm: bool = False,
    ) -> Suggestions:
        """Top the waiting runs up to `batch`, or with `more` add that many, and return them.

        `strategy` and `goal`, such as {"tg": "max"}, leave the plan for these runs. `set` holds
        inputs at given values. `repeat` asks for an earlier run again, and `swap`, such as
        {"BDDGE": "HDDGE"}, changes materials in it at the same index. `confirm` vouches for a large
        change of an equivalent weight in the campaign file.
        """
        if not 1 <= batch <= limits.BATCH:
            raise CampaignError(
                f"A batch is 1 to {limits.BATCH} runs.", "Ask for that many.", field="batch"
            )
        if repeat is not None and (strategy or goal or set):
            raise CampaignError(
                "A repeat is the same run again.",
                Message(
                    "Leave out ", Field("strategy"), ", ", Field("goal"), " and ", Field("set"), "."
                ),
                field="repeat",
            )
        for _ in range(TRIES):
            state = (before := self.files.view(confirmed=confirm)).state
            unread = self.files.check_materials(state)
            request = Request.of(state, strategy, goal, set or {}, repeat, swap or {})
            waiting = list(filter(request.is_answered_by, state.with_status("waiting")))
            counted = [] if more else waiting
            events, notes = self._plan(state, request.joining(state, counted), batch - len(counted))
            if (events or before.unlogged) and not write_if_still_valid(self.files, before, events):
                continue
            runs = self.logged().experiments
            new = [event.id for event in events if isinstance(event, ev.Issued)]
            shown = new if more and new else [*(run.id for run in waiting), *new]
            return Suggestions((runs[id] for id in shown), new, [*unread, *notes] if new else notes)
        raise CampaignError("The ledger keeps changing.", "Try again soon.", self.ledger_path)

    def _plan(self, state: State, request: Request, count: int) -> tuple[list[Event], list[str]]:
        if count <= 0:
            return [], []
        return plan_runs(self.files, state, self.space(state), request, count)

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
        specimen: int | str | None = None,
        confirm: bool = False,
        failed: str | None = None,
        files: Mapping[str, Sequence[Path | str]] | None = None,
        options: Mapping[str, str] | None = None,
    ) -> Recorded:
        """Log what became of the run `id`: an int is an ID, and text is read as a command reads it.

        `values` maps outcomes to a value or a list of specimens: numbers, or text such as ">240",
        "3100 ± 120 psi", a level or "unmeasurable". `add` pools them with an earlier result, and
        `correct` gives the reason for replacing one. To give fewer specimens than are on record,
        say which `specimen` is replaced: its number from 1, or "all". `confirm` vouches for a value
        that looks like a slip. `failed` gives the reason why the chemistry failed.

        `weighed` maps materials to grams, in a batch of `batch_g`. `actual` maps process variables
        to what they really were. `attach` lists files to keep. `files` maps measurements such as
        "dma" to instrument files, which are read with `options`.
        """
        if failed is not None and (values or files):
            raise CampaignError("A failed run has no result.", recording.USE_A_NOTE, field="failed")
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
            recorder = recording.Recorder(view.state, run, add, correct, specimen)
            outcomes = self.files.outcomes(view.state)
            results = [*typed_observations(outcomes, values or {}).items(), *read]
            instruments.check_results(view.state, run, results, add)
            if weighed or batch_g is not None:
                recorder.weighed(weighed or {}, batch_g)
            if actual:
                recorder.actual(actual)
            if label is not None:
                recorder.label(label)
            recorder.results(outcomes, dict(results), confirm)
            if failed:
                recorder.failed(failed)
            if note:
                recorder.note(note)
            copies = [(each.event(run.id, self.ledger_path), each.content) for each in attached]
            recorder.events += [event for event, _ in copies]
            recorder.finish()
            for event, content in copies:
                attachments.keep_copy(self.ledger_path, event, content)
            return recorder.events, recorder

        recorder = self.files.write(decide, lenient=True)
        return Recorded(self.logged().experiments[recorder.run.id], [*cautions, *recorder.notes])

    def add(
        self,
        inputs: Mapping[str, Any],
        values: Mapping[str, Any] | None = None,
        *,
        by_mass: bool = False,
        batch_g: float | None = None,
        failed: str | None = None,
        source: str = "",
        note: str | None = None,
        label: str | None = None,
        confirm: bool = False,
    ) -> Experiment:
        """Add a run of the user's own, which waits for its results unless it has `values` or
        `failed`.

        `inputs` are by name, and materials left out are 0. With `by_mass`, each material is given
        in phr or grams. With a `source`, the run is someone else's, and only trains the model.
        `batch_g` is the size of its sheet. `values` and `confirm` are as for `record`.
        """
        _check_reasons(failed)
        if values and failed:
            raise CampaignError("A failed run has no result.", recording.USE_A_NOTE, field="failed")
        if source and not (values or failed):
            raise CampaignError("A run of another source needs results or a failure.", "Give one.")
        if by_mass:
            inputs = own_runs.from_masses(self.state().settings, inputs)
        predicted, source_events = {}, []
        if not (values or failed):
            from campaign.api.sources import read_sources

            found = read_sources(self.state(), self.path)
            self.files.check_materials(found.state)
            checked = checked_inputs(found.state.settings.space, inputs)
            predicted = own_runs.blind_predictions(found.state, self.space(found.state), checked)
            source_events = found.unlogged

        def decide(view: View) -> tuple[list[Event], int]:
            state = view.state
            checked = checked_inputs(state.settings.space, inputs)
            results = typed_observations(state.settings.outcomes, values or {})
            ResultCheck(state.settings.outcomes, state.live, confirmed=confirm).check(results)
            name = "" if label is None else recording.free_label(state, label, source)
            about = {"source": source, "label": name, "predicted": predicted}
            events = own_runs.added(state, checked, results, failed, note, batch_g, **about)
            return [*source_events, *events], state.next_id

        id = self.files.write(decide)
        return self.logged().experiments[id]

    def sheets(
        self,
        ids: Sequence[int | str] = (),
        *,
        batch_g: float | None = None,
        poured: Mapping[str, Any] | None = None,
        reissue: bool = False,
    ) -> Sheets:
        """These runs, or those that wait, with any change to a waiting one's sheet stored.

        `batch_g` is its new size in grams, and `reissue` gives it today's lots. After a slip at the
        balance, `poured` has the grams in the cup by material, and the rest is worked out anew.
        """
        return sheets(self.files, ids, batch_g, poured or {}, reissue)

    def discard(self, id: int | str, reason: str = "") -> Experiment:
        """Set a run aside, so that the model learns nothing from it."""

        def decide(view: View) -> tuple[list[Event], int]:
            run = view.state.find(id)
            return [recording.discard_event(run, reason)], run.id

        discarded = self.files.write(decide, lenient=True)
        return self.logged().experiments[discarded]

    def undo(self, rev: int | None = None) -> history.Revision:
        """Reverse the user's latest revision, or the one numbered `rev`, and return it.

        Nothing is erased: the reversal is a new revision.
        """
        return undo_revision(self.files, rev)

    def import_table(
        self,
        path: str | Path,
        *,
        preview: bool = False,
        amounts: "Amounts | None" = None,
        columns: "Mapping[str, Texts] | None" = None,
        ignore: "Texts" = (),
        failed: "Texts" = (),
        dates: DateOrder | None = None,
        source: str = "",
        sheet: str | None = None,
        ids: "Ids | None" = None,
        alike: "Alike | None" = None,
        correct: str | None = None,
        confirm: bool = False,
    ) -> "Plan":
        """Import all of a table or none of it, and return what was done with each row.

        With `preview`, nothing is written and rows in conflict raise no error. `columns` maps an
        input or outcome to a header or a position from 1, or to several for specimens. `ignore`
        sets columns aside, `failed` has words that mark a failed run, and `dates` is the order in
        a date like 03/04/24. Those, `amounts` and `ids` are remembered. `alike`, `correct` and
        `confirm` settle rows that are in doubt.
        """
        from campaign.api import transfers
        from campaign.exchange.assignment import Answers
        from campaign.exchange.mapping import mapping_of

        _check_reasons(correct)
        said = mapping_of(columns, ignore, failed, amounts=amounts, ids=ids, dates=dates)
        answers = Answers(said.ids, alike, correct, confirm)
        return transfers.import_table(
            self.files, Path(path), said, answers, preview=preview, source=source, sheet=sheet
        )

    def merge(
        self,
        ledger: str | Path,
        *,
        keep: str | Mapping[Any, str] | None = None,
        confirm: bool = False,
    ) -> "Merge":
        """Take in what another copy of this campaign recorded since the two parted.

        Where they disagree, `keep` is "ours", "theirs" or "both"; or one of these by run, with
        None for all other runs. `confirm` lets their specimens join ours though they lie far apart.
        """
        from campaign.api import merging

        sides = {None: keep} if isinstance(keep, str) else keep or {}
        return merging.merge_ledger(self.files, Path(ledger), sides, confirm=confirm)

    def rows(self) -> tuple[list[str], list[list[Any]]]:
        """Every experiment as the header and rows of the table that `export` writes."""
        from campaign.exchange.export import export_table

        return export_table(self.state(lenient=True))

    def table(self) -> "DataFrame":
        """Every experiment as a pandas DataFrame, one a row."""
        from pandas import DataFrame

        header, rows = self.rows()
        return DataFrame(rows, columns=header)

    def export(self, path: str | Path, *, force: bool = False) -> None:
        """Write `table()` as .csv or .tsv, or as .xlsx with recipes, specimens and materials too.

        A file is replaced only if it is an earlier export with nothing new in it, or with `force`.
        """
        from campaign.exchange.workbook import export_workbook

        with guarding_files(force):
            if Path(path).suffix.lower() != ".xlsx":
                return write_table(Path(path), *self.rows())
            state = self.state(lenient=True)
            is_judged = len(state.experiments) <= MOST_JUDGED
            best = status(self.name, state).best_run if is_judged else None
            standing = {best.id: "nearest miss" if best.misses else "best run"} if best else {}
            write_workbook(Path(path), export_workbook(state, standing))

    def ax_snapshot(self) -> str:
        """The space, goal and runs as JSON for Ax's `Client.load_from_json_file`."""
        from campaign.fitted_campaign import FittedCampaign
        from campaign.strategies.ax_handoff import AxHandoff

        state = self.state(lenient=True)
        fitted = FittedCampaign(state, self.space(state))
        return AxHandoff(fitted, state.settings.main_goal, state.settings.seed).snapshot()

    def status(self) -> Status:
        """The phases, the best results so far and the waiting runs. It fits no model."""
        return status(self.name, self.state())

    def log(self) -> list[history.Revision]:
        """Every revision of the ledger, oldest first."""
        return list(history.revisions(self.files.events()))

    def advice(self) -> "Advice":
        """What to make if the campaign ended today, what blocks, and what would have to give."""
        from campaign.fitted_campaign import FittedCampaign
        from campaign.report.advice import advise, judge_with_doubts

        self.files.check_materials(state := self._state_with_sources())
        fitted = FittedCampaign(state, self.space(state))
        return advise(state, fitted, judge_with_doubts(state, fitted))

    def recommend(self) -> "list[Recommendation]":
        """What to make if the campaign ended today, best first: that part of `advice`."""
        return self.advice().recommendations

    def handover(self, id: int | str, *, batch_g: float | None = None) -> "Handover":
        """A run's batch cards, data sheet and behaviour off ratio. Nothing is written.

        `batch_g` is the grams of both sides together; by default, the run's own size. Raises
        CampaignError for a discarded run, or a size that cannot be weighed.
        """
        from campaign.handover.package import handover

        state = self._state_with_sources()
        return handover(self.name, state, self.space(state), id, batch_g)

    def predict(self, inputs: Mapping[str, Any]) -> "Predicted":
        """Predict one formulation, given by its inputs' names, with 95 % intervals and warnings."""
        from campaign.api.predicting import predict

        state = self._state_with_sources()
        check_held(state.settings.space, checked := checked_inputs(state.settings.space, inputs))
        return predict(state, self.space(state), [checked])[0]

    def model(self, outcome: str | None = None) -> "CampaignModel":
        """The GP behind `predict`, as a BoTorch model of one outcome, or of all that have one.

        Raises CampaignError if the outcome is unknown, or has neither a law nor two results.
        """
        from campaign.api.fitted_model import fitted_model

        state = self._state_with_sources()
        return fitted_model(state, self.space(state), outcome)

    def predict_table(
        self,
        path: str | Path,
        *,
        amounts: "Amounts | None" = None,
        ignore: "Texts" = (),
        sheet: str | None = None,
    ) -> "list[Predicted]":
        """Predict each row of a CSV or Excel table.

        `amounts` says what the materials' columns hold, where their headers do not. `ignore` sets
        aside columns that could be materials.
        """
        from campaign.api.predicting import predict_table
        from campaign.exchange.mapping import mapping_of

        state = self._state_with_sources()
        said = mapping_of(ignore=ignore, amounts=amounts)
        return predict_table(state, self.space(state), Path(path), said, sheet)

    def report(
        self,
        *,
        full: bool = False,
        as_published: bool = False,
        first_page: bool = False,
        at: int | None = None,
        repeats: int = 10,
        folds: Sequence[int] = (5,),
        workers: int | None = None,
    ) -> "Summary":
        """Work out all that the report says, as it stands or as it stood `at` a revision.

        With `full`, the amino-acid paper's eight models are compared, also in `repeats` rounds of
        cross-validation with each number of `folds`. `as_published` adds them with the paper's own
        settings, where those differ from ours. `workers` is how many cores that may use.
        With `first_page`, the effects and maps that lie behind the first page are left out.
        """
        from campaign.report.summarising import summarise
        from campaign.report.summary import Depth

        events = self.files.events()
        last = events[-1].rev if events else 0
        if at is not None and not 1 <= at <= last:
            raise CampaignError(f"There is no revision {at}.", f"The log ends at {last}.")
        state = (
            self.files.logged([e for e in events if e.rev <= at])
            if at
            else self._state_with_sources()
        )
        depth = Depth(full or as_published, repeats, folds, workers, as_published, first_page)
        return summarise(self.name, state, self.space(state), depth)
