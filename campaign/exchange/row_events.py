"""The events that one row of a table comes to: a new run, or what it adds to its run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from campaign.composition import Recipe
from campaign.domain import Experiment, Observation
from campaign.domain.experiment import WITHDRAWN
from campaign.domain.result_check import ResultCheck
from campaign.errors import CampaignError
from campaign.exchange.assignment import CORRECT, Answers
from campaign.exchange.contrast import contrast
from campaign.exchange.likeness import (
    NAMED_DOSE_TOLERANCE,
    Likeness,
    has_further_specimens,
    is_same_label,
    is_same_result,
)
from campaign.exchange.results import ResultTable
from campaign.exchange.samples import Row
from campaign.ledger import Event
from campaign.ledger import events as ev
from campaign.ledger.changes import check_takes_results, weighed_event
from campaign.remedies import Message, Piece, Remedy
from campaign.tables import cell_text


@dataclass
class RowEvents:
    """Turns one row of a table into events, once it is known which run the row is.

    `file` is the table's name, hash and sheet, and `door` checks every result that is new.
    """

    likeness: Likeness
    table: ResultTable
    answers: Answers
    door: ResultCheck
    file: dict[str, Any]
    row: Row

    def __post_init__(self) -> None:
        self.state = self.likeness.state
        self.provenance = ev.TableRow(**self.file, row=self.row.number)

    def _contradicts(self, cause: str, *otherwise: Piece) -> None:
        """The row says other than the ledger, which takes the user's reason."""
        if not self.answers.correct:
            raise CampaignError(cause, Message("If the table is right, ", CORRECT, ".", *otherwise))

    def _result(
        self, id: int, name: str, result: Observation, action: str, reason: Any = None
    ) -> ev.Result:
        about = {"id": id, "outcome": name, "unit": self.state.settings.unit(name)}
        return ev.Result.of(result, **about, action=action, reason=reason, table=self.provenance)

    def new_run(self, id: int) -> Iterator[Event]:
        """The events that add the row as the run `id`, with its results and its note."""
        row, space, inputs = self.row, self.state.settings.space, self.row.inputs or {}
        if row.status == "failed" and row.results:
            raise CampaignError("This is marked as failed, and has a result.", "Clear one of them.")
        self.door.check(row.results)
        recipe = Recipe(space, row.masses) if row.masses else Recipe.of(space, inputs)
        is_weighed = recipe and all(name in row.grams for name, g in recipe.grams.items() if g)
        if is_weighed and self.table.is_export:  # only its grams show what its campaign held
            held = Recipe(space, row.grams).inputs(self.state.settings.bench)
            inputs = inputs | {
                n: held[n] for n in held.keys() - inputs if space.amounts[n] is not space.indexed
            }
        yield ev.Added(
            id=id,
            inputs=inputs,
            strategy="imported",
            source=row.source,
            label=row.label,
            weigh_g=row.grams if is_weighed else {},
            side_b_g=row.side_b_g if is_weighed else {},
            parts_by_mass={} if is_weighed else row.masses,
            lots=row.lots,
            index=recipe.index if recipe else None,
            table=self.provenance,
            units=self.table.reading.units,
            rounding={n: float(f"{1.05 * r:.2g}") for n, r in row.rounding.items() if r > 1e-8},
        )
        if row.made_on or row.measured_on:
            yield ev.Dated(id=id, made_on=row.made_on, measured_on=row.measured_on)
        yield from (self._result(id, name, result, "new") for name, result in row.results.items())
        if row.status == "failed":
            yield ev.Remark(type="failed", id=id, text=row.note.removeprefix("failed: "))
        elif row.note:
            yield ev.Remark(type="note", id=id, text=row.note)

    def changes(self, run: Experiment) -> list[Event]:
        """The events that bring a run up to date with the row; none if it says nothing new.

        Raises CampaignError where the row contradicts the run, unless the user's answers settle
        that.
        """
        if results := list(self._results(run)):
            check_takes_results(self.state, run)
            extended = {e.outcome: run.results[e.outcome] for e in results if e.action == "add"}
            self.door.check({each.outcome: each.observation for each in results}, extended)
        return [
            *self._amounts(run, bool(results)),
            *self._settings(run),
            *self._label(run),
            *self._dates(run, bool(results)),
            *results,
            *self._remarks(run),
        ]

    def _amounts(self, run: Experiment, has_results: bool) -> Iterator[Event]:
        """The events for what the row says was really made, if the ledger has something else."""
        row, answers, is_export = self.row, self.answers, self.table.is_export
        is_other_run = bool(row.inputs and self.likeness.differences(row, run))
        if not (is_other_run or is_export or run.strategy != "imported"):
            return
        has_other_grams = bool(row.grams) and not self.likeness.has_its_grams(row, run)
        # An export has both inputs and grams, and either may have been edited.
        is_close = self.likeness.matches_sheet(row, run, NAMED_DOSE_TOLERANCE) and (
            has_other_grams or not is_export
        )
        if is_close:  # the sheet as it was weighed, which is worth storing once the run is made
            if not (has_other_grams and (has_results or is_export)):
                return
        elif not (is_other_run or (is_export and has_other_grams)):
            return
        elif not (run.status == "waiting" and (answers.ids == "ours" or answers.alike == "same")):
            apart = contrast(self.likeness, row, run) or "its grams do not match its amounts"
            self._contradicts(
                f"This is not the formulation of run {run.name}: {apart}.",
                " If it is another run, ",
                "give it another name" if row.label else Remedy("ids", "labels"),
                ".",
            )
        inputs, recipe = row.inputs or {}, self.state.recipe(run)
        event = ev.Weighed(id=run.id, weighed_g={}, inputs=inputs)
        if has_other_grams and recipe:
            event = weighed_event(self.state, run, dict(recipe.grams) | row.grams, row.side_b_g)
        elif row.masses:  # the run's own lots give its index, and parts are no grams
            event = weighed_event(self.state, run, row.masses).model_copy(update={"weighed_g": {}})
        settings = {n: inputs[n] for n in self.state.settings.space.variables if n in inputs}
        about = {"table": self.provenance, "reason": answers.correct}
        yield event.model_copy(update={"inputs": event.inputs | settings, **about})

    def _settings(self, run: Experiment) -> Iterator[Event]:
        """Settings have an event of their own, which a later weighing does not replace."""
        row, space = self.row, self.state.settings.space
        if not (row.inputs and space.variables):
            return
        said, had = row.inputs, self.state.inputs(run)
        chosen = self.likeness.differences(row, run, names=space.variables)
        news = {
            n: value
            for n in space.variables
            if (value := said.get(n)) is not None
            if n in chosen
            or (n in space.observed and self.likeness.is_other_setting(n, had[n], row))
        }
        for name in (n for n in news if n in space.observed and had[n] is not None):
            self._contradicts(
                f"Run {run.name} is on record with {name} = {cell_text(had[name])}, "
                f"not {cell_text(said[name])}."
            )
        if news:
            yield ev.Actual(id=run.id, settings=news)

    def _results(self, run: Experiment) -> Iterator[ev.Result]:
        reason = self.answers.correct
        for name, result in self.row.results.items():
            now = run.results.get(name) if run.status in ("measured", "discarded") else None
            is_old = any(  # a mean on record does not vouch for the specimens behind it
                is_same_result(past, result) and len(past.specimens) >= len(result.specimens)
                for each, past in run.past_results
                if each == name
            )
            if now and is_same_result(result, now) and not has_further_specimens(result, now):
                if result.specimens[1:] and not is_old:
                    yield self._result(run.id, name, result, "correct", "its specimens were added")
                elif result.sd is not None and now.specimen_sd is None:
                    with_sd = replace(now, sd=result.sd, count=result.count)
                    yield self._result(run.id, name, with_sd, "correct", "its scatter was added")
            elif now and not is_same_result(result, now) and is_old:
                # An old table takes back no correction, nor any specimen that was added since.
                if reason and not has_further_specimens(now, result):
                    yield self._result(run.id, name, result, "correct", reason)
            elif now and has_further_specimens(result, now):
                further = result.without_first(len(now.specimen_texts))
                yield self._result(run.id, name, further, "add")
            elif not now and run.status != "failed":
                yield self._result(run.id, name, result, "new")
            elif reason or not is_old:
                had = f"{name} = {now.in_words()}" if now else "a failure"
                self._contradicts(
                    f"Run {run.name} is on record with {had}, not {result.in_words()}.",
                    " If it is a repeat, give it a name of its own.",
                )
                yield self._result(run.id, name, result, "correct" if now else "new", reason)

    def _label(self, run: Experiment) -> Iterator[Event]:
        if not (label := self.row.label) or (run.label and is_same_label(self.row, run)):
            return
        if other := self.state.labelled.get((run.source, label.casefold())):
            raise CampaignError(f"{label} is run {other.id}, not {run.id}.", "Mend the row.")
        if run.label and self.answers.alike != "same":
            self._contradicts(f"Run {run.id} is labelled {run.label}, not {label}.")
        yield ev.Labelled(id=run.id, label=label)

    def _dates(self, run: Experiment, has_results: bool) -> Iterator[Event]:
        """A run keeps its first dates. The day of a later test becomes a note."""
        news, later = {}, set()
        for name, entered in (("made_on", run.issued_at), ("measured_on", run.measured_at or "")):
            day, had = getattr(self.row, name), getattr(run, name)
            if day in ("", had or entered[:10]) or f"tested on {day}" in run.notes:
                continue
            if had and has_results and not self.answers.correct:
                later.add(f"tested on {day}")
                continue
            if had:
                self._contradicts(f"Run {run.name} is dated {had}, not {day}.")
            news[name] = day
        yield from (ev.Remark(type="note", id=run.id, text=text) for text in sorted(later))
        if news:
            yield ev.Dated(id=run.id, **news, reason=self.answers.correct)

    def _other_lots(self, run: Experiment) -> list[str]:
        """A run keeps the lots of its sheet. Where the row names others, that becomes a note."""
        had = self.state.space_with_lots_of(run).materials if self.row.lots else {}
        others = ((name, lot) for name, lot in self.row.lots.items() if lot != had[name].lot)
        return [f"its table gives lot {lot} of {name}" for name, lot in others]

    def _remarks(self, run: Experiment) -> Iterator[Event]:
        row, had = self.row, {part.strip() for part in "; ".join(run.notes).split("; ")}
        had |= {part.removeprefix("failed: ") for part in had}
        said = [*row.note.split("; "), *self._other_lots(run)]
        note = "; ".join(part for part in said if part and part.strip() not in had)
        is_on_record = row.status in run.past_statuses or (
            row.status == "discarded" and run.status in WITHDRAWN
        )
        if not row.status or is_on_record:
            if note:
                yield ev.Remark(type="note", id=run.id, text=note)
            return
        if row.results or run.status in ("measured", "failed"):
            cause = f"Run {run.name} has a result, and is marked as {row.status} here."
            self._contradicts(cause, " If not, clear the status.")
        yield ev.Remark(type=row.status, id=run.id, text=note, reason=self.answers.correct)
