"""The events that one row of a table comes to: a new run, or what it adds to its run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from campaign.composition import Recipe
from campaign.domain import Experiment, Observation
from campaign.domain.experiment import WITHDRAWN
from campaign.errors import CampaignError
from campaign.exchange.contrast import contrast
from campaign.exchange.identity import Answers
from campaign.exchange.likeness import (
    NAMED_DOSE_TOLERANCE,
    Likeness,
    has_further_specimens,
    has_had_result,
    is_same_result,
)
from campaign.exchange.results import ResultTable, Row
from campaign.ledger import Event
from campaign.ledger import events as ev
from campaign.ledger.changes import check_takes_results, weighed_event
from campaign.tables import cell_text

ASK_CORRECT = "If the table is right, add --correct REASON."
TWO_DECIMALS_G = 0.00501


@dataclass
class RowEvents:
    """Turns one row of a table into events, once it is known which run the row is."""

    likeness: Likeness
    table: ResultTable
    answers: Answers
    row: Row

    def __post_init__(self) -> None:
        self.state, table = self.likeness.state, self.table
        self.provenance = ev.TableRow(
            file=table.file, sha256=table.sha256, sheet=table.sheet, row=self.row.number
        )

    def _result(
        self, id: int, name: str, result: Observation, action: str, reason: Any = None
    ) -> Event:
        about = {"id": id, "outcome": name, "unit": self.state.settings.unit(name)}
        return ev.Result.of(result, **about, action=action, reason=reason, table=self.provenance)

    def new_run(self, id: int) -> Iterator[Event]:
        """The events that add the row as the experiment `id`, with its results and its note."""
        row, space, inputs = self.row, self.state.settings.space, self.row.inputs or {}
        if row.status == "failed" and row.results:
            raise CampaignError("This is marked as failed, and has a result.", "Clear one of them.")
        recipe = Recipe.of(space, inputs)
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
            index=recipe.index if recipe else None,
            table=self.provenance,
            units=self.table.units,
            rounding={n: float(f"{1.05 * r:.2g}") for n, r in row.rounding.items() if r > 1e-8},
        )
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
        return [
            *self._amounts(run, bool(results)),
            *self._observed(run),
            *self._label(run),
            *results,
            *self._remarks(run),
        ]

    def _has_other_grams(self, run: Experiment) -> bool:
        sheets = filter(None, (self.state.recipe(run, planned=each) for each in (False, True)))
        slack, given = max(TWO_DECIMALS_G, self.state.settings.bench.balance_g / 2), self.row.grams
        return not any(
            all(abs(g - s.grams.get(n, 0)) <= slack for n, g in given.items()) for s in sheets
        )

    def _amounts(self, run: Experiment, has_results: bool) -> Iterator[Event]:
        """The events for what the row says was really made, if the ledger has something else."""
        row, answers, is_export = self.row, self.answers, self.table.is_export
        has_other_grams = bool(row.grams) and self._has_other_grams(run)
        is_other_run = bool(row.inputs and self.likeness.differences(row, run))
        # An export has both inputs and grams, and either may have been edited.
        is_close = self.likeness.matches_sheet(row, run, NAMED_DOSE_TOLERANCE) and (
            has_other_grams or not is_export
        )
        is_vouched_for = answers.correct or (
            run.status == "waiting" and (answers.ids == "ours" or answers.alike == "same")
        )
        if is_close:  # the sheet as it was weighed, which is worth storing once the run is made
            if not (has_other_grams and (has_results or is_export)):
                return
        elif not (is_other_run or (is_export and has_other_grams)):
            return
        elif not is_vouched_for:
            otherwise = "give it another name" if row.label else "add --ids labels"
            apart = contrast(self.likeness, row, run) or "its grams do not match its amounts"
            raise CampaignError(
                f"This is not the formulation of experiment {run.name}: {apart}.",
                f"{ASK_CORRECT} If it is another run, {otherwise}.",
            )
        inputs, recipe = row.inputs or {}, self.state.recipe(run)
        event = ev.Weighed(id=run.id, weighed_g={}, inputs=inputs)
        if has_other_grams and recipe:
            event = weighed_event(self.state, run, dict(recipe.grams) | row.grams)
        settings = {n: inputs[n] for n in self.state.settings.space.variables if n in inputs}
        about = {"table": self.provenance, "reason": answers.correct}
        yield event.model_copy(update={"inputs": event.inputs | settings, **about})
        # Settings have an event of their own, which a later weighing does not replace.
        had, observed = self.state.inputs(run), self.state.settings.space.observed
        if other := {
            n: v
            for n, v in settings.items()
            if n not in observed and self.likeness.is_other_setting(n, v, had[n], row)
        }:
            yield ev.Actual(id=run.id, settings=other)

    def _observed(self, run: Experiment) -> Iterator[Event]:
        said, had = self.row.inputs or {}, self.state.inputs(run)
        news = {
            name: said[name]
            for name in self.state.settings.space.observed
            if name in said
            and self.likeness.is_other_setting(name, said[name], had[name], self.row)
        }
        if not self.answers.correct and (name := next((n for n in news if had[n] is not None), "")):
            raise CampaignError(
                f"Experiment {run.name} is on record with {name} = {cell_text(had[name])}, "
                f"not {cell_text(said[name])}.",
                ASK_CORRECT,
            )
        if news:
            yield ev.Actual(id=run.id, settings=news)

    def _results(self, run: Experiment) -> Iterator[Event]:
        reason = self.answers.correct
        for name, result in self.row.results.items():
            now = run.results.get(name) if run.status in ("measured", "discarded") else None
            if now and has_further_specimens(result, now):
                yield self._result(
                    run.id, name, result.without_first(len(now.specimen_texts)), "add"
                )
            elif now and is_same_result(result, now):
                if result.sd is not None and now.specimen_sd is None:
                    with_sd = replace(now, sd=result.sd, count=result.count)
                    yield self._result(run.id, name, with_sd, "correct", "its scatter was added")
            elif has_had_result(run, name, result):  # an old table does not take back a correction
                continue
            elif not now and run.status != "failed":
                yield self._result(run.id, name, result, "new")
            elif reason:
                yield self._result(run.id, name, result, "correct" if now else "new", reason)
            else:
                had = f"{name} = {now.in_words()}" if now else "a failure"
                raise CampaignError(
                    f"Experiment {run.name} is on record with {had}, not {result.in_words()}.",
                    f"{ASK_CORRECT} If it is a repeat, give it a name of its own.",
                )

    def _label(self, run: Experiment) -> Iterator[Event]:
        if not (label := self.row.label) or label.casefold() == run.label.casefold():
            return
        if other := self.state.labelled.get((run.source, label.casefold())):
            raise CampaignError(f"{label} is experiment {other.id}, not {run.id}.", "Mend the row.")
        if run.label and not (self.answers.correct or self.answers.alike == "same"):
            raise CampaignError(
                f"Experiment {run.id} is labelled {run.label}, not {label}.", ASK_CORRECT
            )
        yield ev.Labelled(id=run.id, label=label)

    def _remarks(self, run: Experiment) -> Iterator[Event]:
        row, had = self.row, {part.strip() for part in "; ".join(run.notes).split("; ")}
        note = "; ".join(part for part in row.note.split("; ") if part.strip() not in had)
        is_on_record = row.status in run.past_statuses or (
            row.status == "discarded" and run.status in WITHDRAWN
        )
        if not row.status or is_on_record:
            if note:
                yield ev.Remark(type="note", id=run.id, text=note)
        elif (row.results or run.status in ("measured", "failed")) and not self.answers.correct:
            raise CampaignError(
                f"Experiment {run.name} has a result, and is marked as {row.status} here.",
                f"Clear the status. {ASK_CORRECT}",
            )
        else:
            yield ev.Remark(type=row.status, id=run.id, text=note, reason=self.answers.correct)
