"""The class behind every command. What `record` does not need is imported where it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign import limits
from campaign.api import attachments, instruments, own_runs, recording
from campaign.api.files import View
from campaign.api.next_runs import Suggestions, plan_runs, write_if_still_valid
from campaign.api.reader import CampaignReader
from campaign.api.requests import Request
from campaign.api.undoing import undo_revision
from campaign.domain import Experiment, Observation
from campaign.domain.result_check import ResultCheck
from campaign.errors import CampaignError
from campaign.exchange.observations import typed_observations
from campaign.exchange.typed import checked_inputs
from campaign.ledger import Event, State, history
from campaign.ledger import events as ev
from campaign.remedies import Field, Message
from campaign.tables.dates import DateOrder

if TYPE_CHECKING:
    from campaign.api.sheets import Sheets
    from campaign.exchange.assignment import Alike
    from campaign.exchange.mapping import Amounts, Ids, Texts
    from campaign.exchange.plan import Plan
    from campaign.ledger.merge import Merge

TRIES = 20  # of `next`, while others keep writing


@dataclass(frozen=True)
class Recorded:
    """The run as it stands after `record`, and cautions that the user should see."""

    experiment: Experiment
    notes: list[str]


def _check_reasons(*reasons: str | None) -> None:
    if any(reason is not None and not reason.strip() for reason in reasons):
        raise CampaignError("The reason is empty.", "Give a few words.")


class Campaign(CampaignReader):
    """One campaign. Each method reads the ledger afresh, and each change is one revision of it.

    A run is named by its ID or its label. A user's mistake raises CampaignError and changes
    nothing. Threads may share a Campaign.
    """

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
    ) -> "Sheets":
        """These runs, or those that wait, with any change to a waiting one's sheet stored.

        `batch_g` is its new size in grams, and `reissue` gives it today's lots. After a slip at the
        balance, `poured` has the grams in the cup by material, and the rest is worked out anew.
        """
        from campaign.api.sheets import sheets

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
