"""The events for a result, a failure, weighed amounts or a discard, and the checks before them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from campaign.composition import Recipe
from campaign.composition.lines import all_lines, with_grams
from campaign.document import number
from campaign.domain import Experiment, Observation, Outcome
from campaign.domain.experiment import WITHDRAWN, other_size_g
from campaign.domain.result_check import CORRECT, ResultCheck
from campaign.domain.titles import capitalised
from campaign.domain.typing_errors import likely_value
from campaign.errors import CampaignError
from campaign.exchange.balance_lines import grams_in
from campaign.exchange.typed import checked_label, known_name, typed_setting
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.changes import check_takes_results, weighed_event
from campaign.ledger.sheets import by_line, fields_of, named_lines, readings_of, sheet_of_run
from campaign.remedies import Field, Message, Remedy
from campaign.tables import cell_text

FAR = 1.5  # half-widths of the 95 % interval, so about three standard deviations
FAR_FROM_THE_SHEET = 0.1  # of a dose
ALL_SPECIMENS = "all"
TO_REPLACE = Message("To replace it, ", CORRECT, ".")
FOR_GRAMS = Message("Grams go in ", Field("weighed"), ".")
USE_A_NOTE = Message("Put what you saw in ", Field("note"), ".")


def free_label(state: State, text: str, source: str = "") -> str:
    """The text as a run's label. Raises CampaignError if it is empty, or another run has it."""
    if not (label := checked_label(text)):
        raise CampaignError("The label is empty.", "Give the sample's name.", field="label")
    if other := state.labelled.get((source, label.casefold())):
        raise CampaignError(
            f"Run {other.id} is labelled {other.label}.", "Choose another.", field="label"
        )
    return label


def typed_doses(sheet: Recipe, amounts: Mapping[str, Any]) -> dict[str, float]:
    """Typed grams by the keys of a sheet's lines. Raises CampaignError for an unknown name."""
    doses, grams = named_lines(sheet), {}
    for typed, weight in amounts.items():
        name = known_name(typed, {**doses, **sheet.space.materials}, "on its weigh sheet")
        grams[name] = grams_in(
            weight, doses[name].grams if name in doses else sheet.grams.get(name, 0.0)
        )
    return by_line(sheet, grams)


def surprises(state: State, run: Experiment, name: str, result: Observation) -> Iterator[str]:
    """Name each specimen of a result that lies far from what was predicted for the run."""
    if not (predicted := run.predicted.get(name)) or predicted.chances:
        return
    low, high = float(predicted.low), float(predicted.high)
    least, most = predicted.widened(FAR)
    for sign, value in zip_longest(result.signs, result.specimens):
        if (value < least and sign != ">") or (value > most and sign != "<"):
            likely = likely_value(value, low, high)
            guess = "" if likely is None or sign else f" Was it {likely:g}?"
            yield (
                f"{state.settings.title(name, unit=False)} = {sign or ''}{value:g} is far from the "
                f"prediction, {number(low)} to {number(high)}.{guess}"
            )


@dataclass
class Recorder:
    """Collects the `events` of one `record` command, and `notes` that the user should see.

    Each method raises CampaignError where it would replace what is on record, unless `correct`
    gives a reason. `add` pools specimens with an earlier result. `specimen` says which of several a
    correction replaces: its number from 1, or ALL_SPECIMENS.
    """

    state: State
    run: Experiment
    add: bool = False
    correct: str | None = None
    specimen: int | str | None = None
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.add and self.correct:
            raise CampaignError(
                Message(Field("add"), " and ", Field("correct"), " exclude each other."), "Use one."
            )
        if self.specimen is not None and not self.correct:
            raise CampaignError(
                Message(Field("specimen"), " says what a correction replaces."),
                Message("To correct it, ", CORRECT, "."),
                field="specimen",
            )

    def weighed(self, amounts: Mapping[str, Any], batch_g: float | None) -> None:
        """Record the grams that were weighed, by material.

        Doses that are not given were as on the sheet. With `batch_g`, the run has that size from
        now on.
        """
        run, bench = self.run, self.state.settings.bench
        if not (sheet := sheet_of_run(self.state, run, batch_g)):
            raise CampaignError(f"Run {run.id} has no grams to weigh.", USE_A_NOTE)
        if batch_g not in (None, run.batch_g) and run.weigh_g:
            self.events.append(ev.Reissued(id=run.id, **fields_of(sheet)))
        on_record = self.state.as_made(run) if run.weighed_g else None
        if not amounts and run.weigh_g and not on_record:
            return
        if on_record and not batch_g and other_size_g(run.weighed_g, sheet.grams):
            sheet = on_record  # it is on record at another size
        planned = {key: line.grams for key, line in all_lines(sheet).items()}
        before, given = readings_of(self.state, run), typed_doses(sheet, amounts)
        is_partial = any(grams and name not in given for name, grams in planned.items())
        if is_partial and sum(given.values()) > sum(planned.values()):
            raise CampaignError(
                f"That is more than the whole batch of {sum(planned.values()):g} g.",
                Message(
                    "If you made a larger batch, ",
                    Remedy("batch-g", example="GRAMS"),
                    ", or give every dose.",
                ),
                field="weighed",
            )
        for name, grams in given.items():
            if before.get(name, grams) not in (grams, dose := planned[name]) and not self.correct:
                cause = f"{name} is on record as {before[name]:g} g."
                raise CampaignError(cause, TO_REPLACE, field=name)
            if abs(grams - dose) > bench.tolerance_g(dose, FAR_FROM_THE_SHEET):
                self.notes.append(f"Check {name}: {grams:g} g, against {dose:g} planned.")
        made = with_grams(on_record or sheet, given)
        event = weighed_event(self.state, run, made.grams, made.in_b, before | given)
        self.events.append(event.model_copy(update={"reason": self.correct}))

    def _term(self, name: str) -> str:
        return self.state.settings.term(name)

    def actual(self, values: Mapping[str, Any]) -> None:
        """Record what process variables really were, or what was observed, by name."""
        run, variables, settings = self.run, self.state.settings.space.variables, {}
        if not variables:
            raise CampaignError(
                "This campaign has no process variables.", FOR_GRAMS, field="actual"
            )
        for typed, value in values.items():
            try:
                name = known_name(typed, variables, "a process variable")
            except CampaignError as error:
                raise CampaignError(
                    error.cause, Message.joined([error.hint, FOR_GRAMS]), field="actual"
                ) from None
            settings[name] = value = typed_setting(name, variable := variables[name], value)
            before = self.state.inputs(run)[name] if variable.observed else run.actual.get(name)
            if before not in (None, value) and not self.correct:
                raise CampaignError(
                    f"{capitalised(self._term(name))} is on record as {cell_text(before)}.",
                    TO_REPLACE,
                    field=name,
                )
            if not isinstance(value, str):
                (low, high), slack = variable.span, variable.width / 5
                if not low - slack <= value <= high + slack:
                    self.notes.append(
                        f"Check {self._term(name)}: {value:g} is far outside {low:g} to {high:g}."
                    )
        self.events.append(ev.Actual(id=run.id, settings=settings, reason=self.correct))

    def label(self, text: str) -> None:
        """Give the run the lab's own sample name."""
        run = self.run
        if checked_label(text).casefold() == run.label.casefold() != "":
            self.events.append(ev.Labelled(id=run.id, label=checked_label(text)))
            return
        if run.label and not self.correct:
            raise CampaignError(f"Run {run.id} is labelled {run.label}.", TO_REPLACE, field="label")
        label = free_label(self.state, text, run.source)
        self.events.append(ev.Labelled(id=run.id, label=label, reason=self.correct))

    def results(
        self, outcomes: Mapping[str, Outcome], results: Mapping[str, Observation], confirm: bool
    ) -> None:
        """Record results by outcome, once they have passed the check against these `outcomes`.

        With `confirm`, a doubtful value passes. One that is far from its prediction gets a note.
        """
        run, stored = self.run, {}
        on_record = run.results if run.status == "measured" else {}
        corrects_any = bool(results.keys() & on_record.keys()) or run.status == "failed"
        for name, result in results.items():
            self._check_may_record(name, before := on_record.get(name), corrects_any)
            stored[name] = self._corrected(name, before, result) if self.correct else result
            action = "new" if not before else "add" if self.add else "correct"
            about = {"id": run.id, "outcome": name, "unit": self.state.settings.unit(name)}
            self.events.append(
                ev.Result.of(stored[name], **about, action=action, reason=self.correct)
            )
            again = Message(" It is stored; if it is a slip, record it again and ", CORRECT, ".")
            self.notes += [text + again for text in surprises(self.state, run, name, result)]
        check = ResultCheck(outcomes, self.state.live, confirmed=confirm)
        check.check(stored, on_record if self.add else None)

    def _check_may_record(self, name: str, before: Observation | None, corrects_any: bool) -> None:
        run = self.run
        check_takes_results(self.state, run)
        if run.status == "failed" and not self.correct:
            raise CampaignError(
                f"Run {run.id} is on record as failed.",
                Message("If it was not, ", CORRECT, "."),
            )
        if before and not (self.add or self.correct):
            raise CampaignError(
                f"Run {run.id} already has {self._term(name)} = "
                f"{before.in_words(with_sd=True)}. Nothing was changed.",
                Message("For one more specimen, ", Remedy("add"), ". ", TO_REPLACE),
                field=name,
            )
        if self.correct and not corrects_any:
            raise CampaignError(
                f"Run {run.id} has no {self._term(name)} to correct.",
                Message(
                    "Check the number; for a first result, ", Remedy("correct", leave_out=True), "."
                ),
                field=name,
            )

    def _corrected(self, name: str, before: Observation | None, new: Observation) -> Observation:
        """The result after a correction. No specimen is dropped unless the user has said so."""
        chosen = "" if self.specimen is None else str(self.specimen).strip().casefold()
        if not before or chosen == ALL_SPECIMENS:
            return new
        had, count = before.specimen_texts, len(new.specimen_texts)
        if not chosen and (len(had) <= max(count, 1) or new.sd is not None):
            return new
        numbers = [str(number) for number in range(1, len(had) + 1)]
        can_mend = count == 1 and before.sd is None and new.sd is None
        if chosen in numbers and can_mend:
            mended = before.with_specimen(int(chosen) - 1, new)
            if not {">", "<"} <= set(mended.signs):
                return mended
        listed = ", ".join(f"{text} (no. {n})" for n, text in zip(numbers, had, strict=True))
        raise CampaignError(
            f"Run {self.run.id} has {self._term(name)} = {listed or before.in_words()}, and "
            + (
                f"{new.in_words(with_sd=True)} cannot stand in for no. {chosen[:20]}."
                if chosen
                else f"{new.in_words()} would replace them all. Nothing was changed."
            ),
            Message(
                "To mend one specimen, give its new value alone and ",
                Remedy("specimen", example="NUMBER"),
                ". To replace them all, ",
                Remedy("specimen", ALL_SPECIMENS),
                ".",
            ),
            field=name,
        )

    def failed(self, reason: str) -> None:
        """Record that the chemistry failed."""
        check_takes_results(self.state, self.run)
        if self.run.status == "measured" and not self.correct:
            raise CampaignError(
                f"Run {self.run.id} is on record as measured, and a failure would set its "
                f"{' and '.join(map(self._term, self.run.results))} aside.",
                Message(
                    "To keep that, mark each other test as ",
                    Field("unmeasurable"),
                    ". ",
                    TO_REPLACE,
                ),
            )
        if self.run.status == "failed" and not self.correct:
            raise CampaignError(
                f"Run {self.run.id} is on record as {self.run.status}.",
                TO_REPLACE,
            )
        self.events.append(
            ev.Remark(type="failed", id=self.run.id, text=reason, reason=self.correct)
        )

    def note(self, text: str) -> None:
        """Keep a remark with the run."""
        self.events.append(ev.Remark(type="note", id=self.run.id, text=text))

    def finish(self) -> None:
        """Check that there is something to record, and note if it brings back a discarded run."""
        if not self.events:
            first = next(iter(self.state.settings.outcomes))
            raise CampaignError(
                "There is nothing to record.",
                Message(
                    Remedy(first, example="VALUE"),
                    ", or say why it failed in ",
                    Field("failed"),
                    ".",
                ),
            )
        revives = any(getattr(event, "type", "") in ("result", "failed") for event in self.events)
        if revives and self.run.status in WITHDRAWN:
            self.note(f"recorded after the run was {self.run.status}")
            self.notes.append(f"Run {self.run.id} had been {self.run.status}; it counts again.")


def discard_event(run: Experiment, reason: str) -> Event:
    """The event that sets a run aside. One that has a result or failed needs a `reason`."""
    if run.status in WITHDRAWN:
        raise CampaignError(f"Run {run.id} is already {run.status}.", "Nothing was changed.")
    if run.status != "waiting" and not reason:
        raise CampaignError(
            f"Run {run.id} is on record as {run.status}.",
            Message("To set it aside all the same, ", Remedy("reason", example="TEXT"), "."),
            field="reason",
        )
    return ev.Remark(type="discarded", id=run.id, text=reason)
