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
    """The run, `experiment`, as it stands after `record`, and `notes` for the user to see."""

    experiment: Experiment
    notes: list[str]


def _check_reasons(*reasons: str | None) -> None:
    if any(reason is not None and not reason.strip() for reason in reasons):
        raise CampaignError("The reason is empty.", "Give a few words.")


class Campaign(CampaignReader):
    """One campaign. Each method reads the ledger afresh, and each change is one revision of it.

    Inputs and outcomes go by their names in the campaign file. A number is in the unit declared
    there, and a share is a fraction; text may bring its own unit, as in "25%" or "3100 psi". A run
    is named by its ID, or by its label as text. A user's mistake raises CampaignError and changes
    nothing, as does a broken campaign file or ledger. Threads may share a Campaign.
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
        """Suggest what to make next, and return all the runs that wait for their results.

        Args:
            batch: How many runs should be waiting.
            more: Add `batch` runs to those that wait, and return only the new ones.
            strategy: "random", "optimize", "explore", "steer" or "meet", to leave the plan.
            goal: Aims for these runs alone, such as {"tg": "max", "viscosity": "..5000"}.
            set: Inputs to hold at given values.
            repeat: An earlier run to make again. It excludes `strategy`, `goal` and `set`.
            swap: Materials to change in that repeat, at the same index: {"BDDGE": "HDDGE"}.
            confirm: Vouch for a large change of an equivalent weight in the campaign file.

        Raises:
            CampaignError: If a name is unknown, a held value is out of bounds, no formulation keeps
                to the limits, or a material's figures are in doubt.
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
        return plan_runs(self.files, state, self._fitted, request, count)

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
        """Log what became of a run: all of it, or nothing.

        Args:
            id: The run.
            values: By outcome, a value or a list of specimens: numbers, or text such as ">240",
                "3100 ± 120 psi", a level or "unmeasurable".
            weighed: Grams by material, where they differ from the sheet.
            batch_g: The grams of the batch that was made, if not those of its sheet.
            actual: By process variable, what it really was.
            attach: Files to keep a copy of, beside the ledger.
            label: The lab's own name for the sample.
            note: A remark to keep.
            add: Pool `values` with the earlier specimens.
            correct: The reason for replacing what is on record.
            specimen: Which specimen a correction replaces: its number from 1, or "all".
            confirm: Vouch for a value that looks like a typing error.
            failed: Why the chemistry failed. It excludes `values` and `files`.
            files: Instrument files by measurement, such as {"dma": ["bar.txt"]}.
            options: How to read those files, such as {"frequency": "1"}.

        Raises:
            CampaignError: If a name is unknown, a file cannot be read, or a value is implausible,
                looks mistyped, or is on record already.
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
        """Add a run of the user's own. It waits for results, unless it has some or failed.

        Args:
            inputs: The formulation. Materials that are left out are 0.
            values: Its results, as for `record`.
            by_mass: Whether `inputs` has each material in phr, or each in grams.
            batch_g: The size of its sheet in grams; by default, the bench's.
            failed: Why the chemistry failed.
            source: Whose run it is, if not this lab's. It then only trains the model.
            note: A remark to keep.
            label: The lab's own name for the sample.
            confirm: Vouch for a value that looks like a typing error.

        Raises:
            CampaignError: If an input is unknown or missing, the shares do not add up, the label is
                taken, or `record` would refuse a value.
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
            predicted = own_runs.blind_predictions(self._fitted(found.state), checked)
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
        """Give runs with their weigh sheets, and store any change to a waiting run's.

        Args:
            ids: The runs; by default, those that wait.
            batch_g: A new size, in grams.
            poured: After a slip at the balance, the grams in the cup by material. The rest is
                worked out anew.
            reissue: Work a waiting run out again with today's lots.

        Raises:
            CampaignError: If a run is unknown, cannot be weighed at that size, or is mixed already
                and cannot change.
        """
        from campaign.api.sheets import sheets

        return sheets(self.files, ids, batch_g, poured or {}, reissue)

    def discard(self, id: int | str, reason: str = "") -> Experiment:
        """Set the run `id` aside, so that the model learns nothing from it, and return it.

        Raises:
            CampaignError: If it is set aside already, or has results and no `reason` is given.
        """

        def decide(view: View) -> tuple[list[Event], int]:
            run = view.state.find(id)
            return [recording.discard_event(run, reason)], run.id

        discarded = self.files.write(decide, lenient=True)
        return self.logged().experiments[discarded]

    def undo(self, rev: int | None = None) -> history.Revision:
        """Reverse the user's latest revision, or the one numbered `rev`, and return it.

        Nothing is erased: the reversal is a new revision.

        Raises:
            CampaignError: If a later revision builds on it, or without `rev` if the latest is
                another person's.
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

        `amounts`, `columns`, `ignore`, `failed`, `dates` and `ids` are remembered for the next
        import.

        Args:
            path: A CSV, TSV or Excel file, with a run in each row or in each column.
            preview: Write nothing, and report the rows in conflict instead of raising.
            amounts: What the materials' columns hold: "shares", "percent", "grams" or "phr".
            columns: By input or outcome, its header or its position from 1; several for specimens.
            ignore: Headers to set aside.
            failed: Words that mark a failed run.
            dates: The order in a date like 03/04/24: "dmy", "mdy" or "ymd".
            source: Whose results they are, if not this lab's.
            sheet: Which sheet of a workbook.
            ids: What its ID column holds: "ours", "labels", or "ignore".
            alike: Whether a row that resembles a run is the "same" run, or a "new" one.
            correct: The reason why the table wins where it differs from the ledger.
            confirm: Vouch for values that look like typing errors.

        Raises:
            CampaignError: If the file or a row cannot be read, or a row conflicts with the ledger.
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

        Args:
            ledger: The other copy's ledger file, which is only read.
            keep: Where they disagree, "ours", "theirs" or "both"; or one of these by run, with None
                for all other runs.
            confirm: Let their specimens join ours though they lie far apart.

        Raises:
            CampaignError: If it is no copy of this campaign, or `keep` leaves a disagreement open.
        """
        from campaign.api import merging

        sides = {None: keep} if isinstance(keep, str) else keep or {}
        return merging.merge_ledger(self.files, Path(ledger), sides, confirm=confirm)
