"""The events for a result, a failure, weighed amounts or a discard, and the checks before them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from campaign.document import number
from campaign.domain import Experiment, Observation
from campaign.domain.experiment import WITHDRAWN, other_size_g
from campaign.domain.result_check import likely_value
from campaign.errors import CampaignError
from campaign.exchange.typed import checked_label, known_name, number_in, typed_setting
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.changes import check_takes_results, sheet_of_run, weighed_event
from campaign.tables import cell_text

FAR = 1.5  # half-widths of the 95 % interval, so about three standard deviations
FAR_FROM_THE_SHEET = 0.1  # of a dose


def free_label(state: State, text: str, source: str = "") -> str:
    """The text as a run's label. Raises CampaignError if it is empty, or another run has it."""
    if not (label := checked_label(text)):
        raise CampaignError("The label is empty.", "Give the sample's name.")
    if other := state.labelled.get((source, label.casefold())):
        raise CampaignError(f"Experiment {other.id} is labelled {other.label}.", "Choose another.")
    return label


@dataclass
class Recorder:
    """Collects the `events` of one `record` command, and `notes` that the user should see.

    Each method raises CampaignError where it would replace what is on record, unless `correct`
    gives a reason. `add` pools specimens with an earlier result.
    """

    state: State
    run: Experiment
    add: bool = False
    correct: str | None = None
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def weighed(self, amounts: Mapping[str, Any], batch_g: float | None) -> None:
        """Record the grams that were weighed, by material.

        Doses that are not given were as on the sheet, which was for `batch_g` if that is given.
        """
        run, space = self.run, self.state.settings.space
        if not (sheet := sheet_of_run(self.state, run, batch_g)):
            raise CampaignError(f"Experiment {run.id} has no grams to weigh.", "Use --note.")
        planned, bench = dict(sheet.grams), self.state.settings.bench
        given = {
            known_name(name, space.materials, "on its weigh sheet"): number_in(grams, "g")
            for name, grams in amounts.items()
        }
        if not batch_g and other_size_g(run.weighed_g, planned):
            planned = dict(run.weighed_g)  # it is on record at another size
        is_partial = any(grams and name not in given for name, grams in planned.items())
        if is_partial and sum(given.values()) > sum(planned.values()):
            raise CampaignError(
                f"That is more than the whole batch of {sum(planned.values()):g} g.",
                "If you made a larger batch, add --batch-g GRAMS, or give every dose.",
            )
        for name, grams in given.items():
            dose = planned.get(name, 0.0)
            if (before := run.weighed_g.get(name, dose)) not in (grams, dose) and not self.correct:
                raise CampaignError(
                    f"{name} is on record as {before:g} g.", "To replace it, add --correct REASON."
                )
            if abs(grams - dose) > bench.tolerance_g(dose, FAR_FROM_THE_SHEET):
                self.notes.append(f"Check {name}: {grams:g} g, against {dose:g} planned.")
        event = weighed_event(self.state, run, planned | run.weighed_g | given)
        self.events.append(event.model_copy(update={"reason": self.correct}))

    def actual(self, values: Mapping[str, Any]) -> None:
        """Record what process variables really were, or what was observed, by name."""
        run, variables, settings = self.run, self.state.settings.space.variables, {}
        if not variables:
            raise CampaignError(
                "This campaign has no process variables.", "For grams, use --weighed."
            )
        for typed, value in values.items():
            name = known_name(typed, variables, "a process variable (grams go in --weighed)")
            settings[name] = value = typed_setting(name, variable := variables[name], value)
            before = self.state.inputs(run)[name] if variable.observed else run.actual.get(name)
            if before not in (None, value) and not self.correct:
                raise CampaignError(
                    f"{name} is on record as {cell_text(before)}.",
                    "To replace it, add --correct REASON.",
                )
            if not isinstance(value, str):
                (low, high), slack = variable.span, variable.width / 5
                if not low - slack <= value <= high + slack:
                    self.notes.append(
                        f"Check {name}: {value:g} is far outside {low:g} to {high:g}."
                    )
        self.events.append(ev.Actual(id=run.id, settings=settings, reason=self.correct))

    def label(self, text: str) -> None:
        """Give the run the lab's own sample name."""
        run = self.run
        if checked_label(text).casefold() == run.label.casefold() != "":
            self.events.append(ev.Labelled(id=run.id, label=checked_label(text)))
            return
        if run.label and not self.correct:
            raise CampaignError(
                f"Experiment {run.id} is labelled {run.label}.",
                "To replace it, add --correct REASON.",
            )
        label = free_label(self.state, text, run.source)
        self.events.append(ev.Labelled(id=run.id, label=label, reason=self.correct))

    def result(self, name: str, result: Observation) -> None:
        """Record one outcome's result, with a note if it is far from the prediction."""
        run = self.run
        check_takes_results(self.state, run)
        before = run.results.get(name) if run.status == "measured" else None
        if run.status == "failed" and not self.correct:
            raise CampaignError(
                f"Experiment {run.id} is on record as failed.",
                "If it was not, add --correct REASON.",
            )
        if before and not (self.add or self.correct):
            raise CampaignError(
                f"Experiment {run.id} already has {name} = {before.in_words()}. "
                "Nothing was changed.",
                "For one more specimen, add --add. To replace the value, add --correct REASON.",
            )
        if self.correct and not before and run.status != "failed":
            raise CampaignError(
                f"Experiment {run.id} has no {name} to correct.",
                "Check the number; for a first result, leave out --correct.",
            )
        action = "new" if not before else "add" if self.add else "correct"
        unit = self.state.settings.unit(name)
        self.events.append(
            ev.Result.of(
                result, id=run.id, outcome=name, action=action, unit=unit, reason=self.correct
            )
        )
        if (
            before
            and action == "correct"
            and len(result.specimen_texts) < len(before.specimen_texts)
        ):
            self.notes.append(
                f"{name} had the specimens {before.in_words()}, and now has only "
                f"{result.in_words()}. If others should stay, correct it again with all of them."
            )
        self._flag_surprise(name, result)

    def _flag_surprise(self, name: str, result: Observation) -> None:
        if not (predicted := self.run.predicted.get(name)) or "chances" in predicted:
            return
        low, mean, high = (predicted[end] for end in ("low", "mean", "high"))
        is_log = low > 0 and high - mean > 1.01 * (mean - low)
        half = max(high - mean, mean - low)
        least, most = (
            (mean * (low / mean) ** FAR, mean * (high / mean) ** FAR)
            if is_log
            else (mean - FAR * half, mean + FAR * half)
        )
        for sign, value in zip_longest(result.signs, result.specimens):
            if (value < least and sign != ">") or (value > most and sign != "<"):
                likely = likely_value(value, low, high)
                guess = "" if likely is None or sign else f" Was it {likely:g}?"
                self.notes.append(
                    f"{name} = {sign or ''}{value:g} is far from the prediction, {number(low)} to "
                    f"{number(high)}.{guess} It is stored; if it is a slip, record it again with "
                    "--correct REASON."
                )

    def failed(self, reason: str) -> None:
        """Record that the chemistry failed."""
        check_takes_results(self.state, self.run)
        if self.run.status == "measured" and not self.correct:
            raise CampaignError(
                f"Experiment {self.run.id} is on record as measured, and a failure would set its "
                f"{' and '.join(self.run.results)} aside.",
                "To keep that, record each other test with --unmeasurable OUTCOME. To replace it, "
                "add --correct REASON.",
            )
        if self.run.status == "failed" and not self.correct:
            raise CampaignError(
                f"Experiment {self.run.id} is on record as {self.run.status}.",
                "To replace that, add --correct REASON.",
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
                "There is nothing to record.", f"Add --{first} VALUE or --failed REASON."
            )
        revives = any(getattr(event, "type", "") in ("result", "failed") for event in self.events)
        if revives and self.run.status in WITHDRAWN:
            self.note(f"recorded after the run was {self.run.status}")
            self.notes.append(
                f"Experiment {self.run.id} had been {self.run.status}; it counts again."
            )


def discard_event(run: Experiment, reason: str) -> Event:
    """The event that sets a run aside. One that has a result or failed needs a `reason`."""
    if run.status in WITHDRAWN:
        raise CampaignError(f"Experiment {run.id} is already {run.status}.", "Nothing was changed.")
    if run.status != "waiting" and not reason:
        raise CampaignError(
            f"Experiment {run.id} is on record as {run.status}.",
            "To set it aside all the same, add --reason TEXT.",
        )
    return ev.Remark(type="discarded", id=run.id, text=reason)
