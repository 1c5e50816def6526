"""A run's record as the texts of a form, and what a form that was filled in makes of it."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest
from typing import Literal, NamedTuple

from campaign.api.sheets import resized
from campaign.composition import Recipe
from campaign.composition.lines import all_lines
from campaign.composition.weighing import Weighing, weigh
from campaign.domain import Experiment, Observation
from campaign.domain.observation import UNMEASURABLE
from campaign.errors import CampaignError
from campaign.exchange.balance_lines import grams_in
from campaign.exchange.observations import typed_observations
from campaign.exchange.typed import number_in, typed_setting
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.records import copy_name
from campaign.ledger.replay import replay
from campaign.ledger.sheets import named_lines, readings_of
from campaign.tables import cell_text

Kind = Literal["batch_g", "grams", "rest", "actual", "result", "label", "failed", "note", "file"]
Boxes = tuple[str, ...]


class Entry(NamedTuple):
    """One thing that a run's form shows. `name` is its dose, variable or outcome."""

    kind: Kind
    name: str = ""

    def field(self, box: int = 0) -> str:
        """The name of one of its boxes, such as 'grams.IPDA' or 'result2.tg'."""
        stem = f"{self.kind}{box}" if self.kind in ("result", "note", "file") else self.kind
        return f"{stem}.{self.name}" if self.name else stem


Record = Mapping[Entry, Boxes]
"""The texts of each entry. A result has a box for each specimen, and a box may be empty."""
SIZE, LABEL, FAILURE = Entry("batch_g"), Entry("label"), Entry("failed")
NOTES, FILES = Entry("note"), Entry("file")
REST, ANEW, PLANNED = Entry("rest"), "anew", "planned"
"""After a slip, how the doses that were not read went in: as given anew, or as first planned."""
FAILED = "failed: "


def text_of(record: Record, entry: Entry) -> str:
    """All that an entry's boxes hold, as one text."""
    return "; ".join(filter(str.strip, record.get(entry, ())))


def tidy_note(text: str) -> str:
    """A note as it comes back from a browser, whatever its line ends were."""
    return "\n".join(text.splitlines()).strip()


def specimen_boxes(result: Observation, unit: str = "") -> Boxes:
    """A result as texts that read back as the same. `unit` is for an outcome that declares none."""
    if result.unmeasurable:
        return (UNMEASURABLE,)
    if result.sd is None:
        return tuple(f"{text} {unit}".strip() for text in result.specimen_texts)
    count = f"(n={result.count})" if result.count else ""
    return (" ".join(filter(None, [f"{result.mean:.12g} ± {result.sd:.12g}", unit, count])),)


@dataclass
class Merged:
    """The `record` that is wanted now, from a form that may be older than the run's last change."""

    record: dict[Entry, Boxes] = field(default_factory=dict)
    clashes: dict[Entry, str] = field(default_factory=dict)
    """What both have changed to different values, in words. The record has the form's."""
    outdated: list[str] = field(default_factory=list)
    """What the form still showed, though it had been replaced or removed since."""


def _joined(drawn: Boxes, typed: Boxes, now: Boxes) -> Boxes:
    """Today's notes or files, with the form's edits in their places and then its new ones."""
    edits = {old: new for old, new in zip(drawn, typed, strict=False) if new != old}
    joined = [edits.get(text, text) for text in now]
    for text in [*edits.values(), *typed[len(drawn) :]]:
        if text in joined:
            continue
        for saved in (each for each in now if each not in drawn):  # saved, then written on
            if text.startswith(saved) and not text[len(saved) :][:1].isalnum():
                text = text.removeprefix(saved).lstrip(",.; \n")
        if text and text not in joined:
            joined.append(text)
    return tuple(joined)


@dataclass
class RunRecord:
    """What is on record for a `run` in this `state`, and the meaning of texts in its form."""

    state: State
    run: Experiment

    def as_of(self, events: Sequence[Event], rev: int) -> "RunRecord":
        """The same run as revision `rev` of these events left it, in today's terms."""
        id = self.run.id
        own = [e for e in events if e.rev <= rev and (not isinstance(e, ev.RunEvent) or e.id == id)]
        if rev >= self.state.rev or not any(isinstance(event, ev.Issued) for event in own):
            return self
        then = replay(own).with_settings(self.state.declared)
        return RunRecord(then, then.experiments[id])

    @cached_property
    def sheet(self) -> Recipe | None:
        """Its weigh sheet as it stands."""
        return self.state.recipe(self.run, planned=True)

    @property
    def results(self) -> Mapping[str, Observation]:
        """Its results, unless a failure has set them aside."""
        return {} if self.run.status == "failed" else self.run.results

    @cached_property
    def failure_note(self) -> str:
        """The note that says why it failed; '' if it has none, or has not failed."""
        said = (note for note in reversed(self.run.notes) if note.startswith(FAILED))
        return next(said, "") if self.run.status == "failed" else ""

    @cached_property
    def stored(self) -> dict[Entry, Boxes]:
        """Every entry that the run's form has, with what is on record."""
        run, settings = self.run, self.state.settings
        record = self._stored_weighing(self.sheet) if self.sheet else {}
        for name, variable in settings.space.variables.items():
            value = self.state.inputs(run)[name] if variable.observed else run.actual.get(name)
            record[Entry("actual", name)] = () if value is None else (cell_text(value),)
        for name, outcome in settings.outcomes.items():
            unit, result = "" if outcome.unit else run.units.get(name, ""), self.results.get(name)
            record[Entry("result", name)] = specimen_boxes(result, unit) if result else ()
        failure = " ".join(self.failure_note.removeprefix(FAILED).split()) or "It failed."
        return record | {
            LABEL: (run.label,),
            FAILURE: (failure,) if run.status == "failed" else (),
            NOTES: tuple(tidy_note(note) for note in run.notes if note != self.failure_note),
            FILES: tuple(map(copy_name, run.attachments)),
        }

    def _stored_weighing(self, sheet: Recipe) -> dict[Entry, Boxes]:
        run, read, planned = self.run, readings_of(self.state, self.run), all_lines(sheet)
        record: dict[Entry, Boxes] = {
            Entry("grams", key): (self.grams_text(read[key]),) if key in read else ()
            for key in planned
        }
        unread = [key for key, line in planned.items() if line.grams and key not in read]
        if run.weigh_g:
            record[SIZE] = (cell_text((None if unread else run.other_batch_g) or run.batch_g),)
        record[REST] = ()
        if read and self._weighing(sheet, read, ANEW).has_unread_anew:
            made = all_lines(self.state.recipe(run) or sheet)
            record[REST] = (ANEW if any(made[k] != planned[k] for k in unread) else PLANNED,)
        return record

    def grams_text(self, grams: float) -> str:
        """A reading with the balance's decimals, or with all its own if it has more."""
        text = f"{grams:.{self.state.settings.bench.decimals}f}"
        return text if float(text) == grams else cell_text(grams)

    @cached_property
    def dose_titles(self) -> dict[str, str]:
        """By its key, a name for each dose that can mean no other."""
        return {
            line.key: f"{line.material.name} in side {line.side}"
            if line.part.side == "both"
            else name
            for name, line in (named_lines(self.sheet) if self.sheet else {}).items()
        }

    def title(self, entry: Entry) -> str:
        """What a message calls an entry."""
        if entry.kind == "grams":
            return self.dose_titles[entry.name]
        if entry.name:
            return self.state.settings.term(entry.name)
        titles = {SIZE: "batch size", REST: "empty doses", LABEL: "sample name", FAILURE: "failure"}
        return titles.get(entry, f"{entry.kind}s")

    def grams(self, entry: Entry, text: str) -> float:
        """A typed dose or batch size in grams. Raises CampaignError, with its field."""
        try:
            if entry == SIZE or not self.sheet:
                return number_in(text, "g")
            return grams_in(text, all_lines(self.sheet)[entry.name].grams)
        except CampaignError as error:
            raise error.at(field=entry.field()) from None

    def observation(self, name: str, boxes: Sequence[str]) -> Observation:
        """The result in an outcome's boxes, of which one must be filled; else CampaignError."""
        filled = list(filter(None, boxes))
        return typed_observations(self.state.settings.outcomes, {name: filled})[name]

    def _meaning(self, entry: Entry, text: str) -> tuple[Hashable, ...]:
        """What a box says, however it is written. One that cannot be read says its own text."""
        if not text.strip():
            return ()
        with suppress(CampaignError):
            if entry.kind in ("grams", "batch_g"):
                return (self.grams(entry, text),)
            if entry.kind == "result":
                result = self.observation(entry.name, [text])
                return specimen_boxes(result, result.given_unit)
            if entry.kind == "actual":
                variable = self.state.settings.space.variables[entry.name]
                return (typed_setting(entry.name, variable, text),)
        return (" ".join(text.split()),)

    def contents(self, entry: Entry, boxes: Boxes) -> Counter[Hashable]:
        """What an entry's boxes say, in any order, for comparing."""
        return Counter(each for text in boxes for each in self._meaning(entry, text))

    def after_own_save(self, drawn: Record, sent: Record) -> Record:
        """What a form shows of today's record, once its earlier contents, `sent`, have been saved.

        Typing over those is then a correction, and no clash. Notes and files only add up.
        """
        return {
            entry: sent[entry]
            if entry not in (NOTES, FILES)
            and self.contents(entry, sent[entry]) == self.contents(entry, self.stored[entry])
            else boxes
            for entry, boxes in drawn.items()
            if entry in self.stored
        }

    def merged(self, drawn: Record, typed: Record) -> Merged:
        """Apply to today's record what was `typed` over the record that the form was `drawn` from.

        A change that is on record already counts once, so a form may be sent any number of times.
        """
        found = Merged()
        # The doses that were left empty went in as that form showed them, at its size.
        doses = (entry for entry in typed if entry.kind == "grams" and text_of(typed, entry))
        has_used_size = any(doses) and not self.run.weighed_g
        for entry, now in self.stored.items():
            old, mine = drawn.get(entry, ()), typed.get(entry, drawn.get(entry, ()))
            was, wanted, has = (self.contents(entry, boxes) for boxes in (old, mine, now))
            if entry in (NOTES, FILES):
                found.record[entry] = _joined(old, mine, now)
            elif has - was <= wanted - was and was - has <= was - wanted:
                found.record[entry] = mine
            elif entry == SIZE and has_used_size:
                found.record[entry] = mine
                found.clashes[entry] = self._contrast(entry, "you weighed for", mine)
            elif wanted - was <= has - was and was - wanted <= was - has:
                found.record[entry] = now
                if wanted - has:
                    found.outdated.append(self._contrast(entry, "your page had", mine))
            else:
                found.record[entry], is_clash = self._box_by_box(entry, old, mine, now)
                if is_clash:
                    found.clashes[entry] = self._contrast(entry, "you typed", mine)
        return found

    def _in_boxes_of(self, entry: Entry, old: Boxes, now: Boxes) -> Boxes:
        """Today's texts where the `old` boxes had them, since a removal moves the later ones up."""
        before, after = ([self._meaning(entry, text) for text in each] for each in (old, now))
        placed, further = list[str](), list[str]()
        for _, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
            texts, room = now[first:last], end - start
            placed += [*texts, *[""] * room][:room]
            further += texts[room:]
        return (*placed, *further)

    def _box_by_box(self, entry: Entry, old: Boxes, mine: Boxes, now: Boxes) -> tuple[Boxes, bool]:
        """Each box from whichever has changed it, and whether both have changed one."""
        chosen, is_clash = [], False
        for texts in zip_longest(old, mine, self._in_boxes_of(entry, old, now), fillvalue=""):
            was, wanted, has = (self._meaning(entry, text) for text in texts)
            chosen.append(texts[2] if wanted == was else texts[1])
            is_clash |= len({was, wanted, has}) == 3
        return tuple(chosen), is_clash

    def _contrast(self, entry: Entry, link: str, other: Boxes) -> str:
        boxes = (filter(str.strip, each) for each in (self.stored[entry], other))
        has, had = (" and ".join(texts) or "nothing" for texts in boxes)
        return f"For {self.title(entry)}, the record now has {has}, but {link} {had}."

    def sheet_for(self, record: Record) -> Recipe | None:
        """Its sheet at the record's batch size. Raises CampaignError if that cannot be weighed."""
        if not (size := text_of(record, SIZE)):
            return self.sheet
        return resized(self.state, self.run, self.grams(SIZE, size))

    def readings(self, record: Record) -> tuple[dict[str, float], dict[Entry, CampaignError]]:
        """The record's doses in grams by their keys, and why any of them cannot be read."""
        read, refused = {}, {}
        for entry in (each for each in record if each.kind == "grams" and text_of(record, each)):
            try:
                read[entry.name] = self.grams(entry, text_of(record, entry))
            except CampaignError as error:
                refused[entry] = error
        return read, refused

    def _weighing(self, sheet: Recipe, read: Mapping[str, float], rest: str) -> Weighing:
        plan = self.state.exact_plan(self.run, sheet.total_g) if rest == ANEW and read else None
        return weigh(sheet, plan, read, self.state.settings.bench)

    def weighings(self, sheet: Recipe, record: Record) -> tuple[Weighing, Weighing]:
        """The batch that the record's readable doses make of a sheet, and that with the rest anew.

        Unless the record says otherwise, the doses after a slip are given anew while the run waits.
        Where the readings fit the first plan better, that is what was followed.
        """
        read, _ = self.readings(record)
        anew, planned = (self._weighing(sheet, read, rest) for rest in (ANEW, PLANNED))
        if anew.has_unread_anew:
            rest = text_of(record, REST) or (ANEW if self.run.status == "waiting" else PLANNED)
            return anew if rest == ANEW else planned, anew
        return planned if planned.slips < anew.slips else anew, anew
