"""Joining two copies of a ledger that parted, with nothing lost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from campaign.domain.experiment import WITHDRAWN
from campaign.domain.result_check import CONFIRM, ResultCheck
from campaign.errors import CampaignError
from campaign.ledger import events as ev
from campaign.ledger.carrying import Copies, share_first_revision
from campaign.ledger.edits import objections_of_runs
from campaign.ledger.events import Event
from campaign.ledger.facts import LABEL, STATUS, Fact, Facts, agree, facts_of, restating
from campaign.ledger.history import settings_changes
from campaign.ledger.reconcile import RunMerge, Side
from campaign.ledger.replay import replay
from campaign.ledger.state import State
from campaign.remedies import Message, Remedy
from campaign.spec import Settings

LISTED_CONFLICTS = 40


@dataclass
class Merge:
    """What a merge brought in: how many `revisions`, which runs, and `notes` for the user."""

    revisions: int = 0
    added: list[int] = field(default_factory=list)
    """The other copy's new runs, by their IDs here."""
    renumbered: dict[int, int] = field(default_factory=dict)
    """From the ID in the other copy to the ID here, where they differ."""
    changed: list[int] = field(default_factory=list)
    """Runs of both copies that the other had recorded or undone something for."""
    notes: list[str] = field(default_factory=list)
    has_other_numbers: bool = False
    """Whether an earlier merge has left some runs with different IDs in the two copies."""
    known: list[int] = field(default_factory=list)
    """Runs that came into each copy by itself, as from one sheet, and count once."""


def _listed(items: Sequence[object], separator: str = ", ", most: int = 8) -> str:
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return separator.join([*map(str, items[:most]), *more])


def _are_alike(one: Facts, other: Facts) -> bool:
    return one == other or all(agree(f, one.get(f), other.get(f)) for f in one | other)


@dataclass
class _Joining:
    """The work of `merged`, which describes the fields."""

    copies: Copies
    settings: Settings
    keep: Mapping[int | None, Side]
    confirm: bool
    wanted: dict[int, Facts] = field(default_factory=dict)
    """By our ID, the facts of each run that had to be settled."""
    choices: list[ev.Chosen] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def closing_settings(self) -> list[Event]:
        """The event that puts today's settings in force after theirs, if one is needed."""
        is_needed = self.copies.our_state.declared.plain != self.settings.plain or any(
            isinstance(event, ev.SettingsLogged) for event in self.copies.carried
        )
        return [ev.SettingsLogged(settings=self.settings.plain)] if is_needed else []

    @cached_property
    def joined(self) -> State:
        """The state after our events and then theirs, before anything is settled."""
        return replay([*self.copies.ours, *self.copies.carried, *self.closing_settings])

    def _check(self, *, confirmed: bool) -> ResultCheck:
        ours = self.copies.our_state.live
        return ResultCheck(self.settings.outcomes, ours, confirmed=confirmed)

    def settle_runs(self) -> None:
        """Fill in `wanted` and `choices`. Raises CampaignError, listing what needs a choice."""
        copies, check, unsettled = self.copies, self._check(confirmed=self.confirm), {}
        for here, there in copies.reached:
            replayed = facts_of(self.joined.experiments[here.id])
            if all(_are_alike(replayed, facts_of(run)) for run in (here, there)):
                continue
            side = self.keep.get(here.id) or self.keep.get(None)
            run = RunMerge(
                copies.parting(here.id, there.id), replayed, side, check, self.settings.term
            )
            self.wanted[here.id] = run.wanted()
            self.choices += [
                ev.Chosen(id=here.id, fact=fact.kind, name=fact.name, kept=side or "both")
                for fact in run.chosen
            ]
            if run.conflicts:
                unsettled[here.id] = run
        if unsettled:
            raise self._refusal(unsettled)
        # A new run needs what their own merges have restated, which is not carried over.
        for id, there in copies.new_runs.items():
            if not _are_alike(facts := facts_of(there), facts_of(self.joined.experiments[id])):
                self.wanted[id] = facts

    def _refusal(self, unsettled: Mapping[int, RunMerge]) -> CampaignError:
        state = self.copies.our_state
        lines = [
            f"run {state.experiments[id].name}: {'; '.join(run.conflicts.values())}"
            for id, run in unsettled.items()
        ]
        first = state.reference(state.experiments[next(iter(unsettled))])
        hint = Message(
            *("Say which to keep: ", Remedy("keep", "ours"), ", or ", Remedy("keep", "theirs")),
            *("; for one run, ", Remedy("keep", f"{first}=theirs"), ". "),
            *("To make two values two specimens, ", Remedy("keep", "both"), ". "),
            "The other value stays in the log.",
        )
        if any(run.doubts for run in unsettled.values()):
            hint += Message(" If specimens that far apart are right, ", CONFIRM, ".")
        listed = _listed(lines, "\n  ", LISTED_CONFLICTS)
        return CampaignError(f"The two copies disagree, so nothing was merged:\n  {listed}", hint)

    def _facts(self, id: int) -> Facts:
        """What a run of the joined ledger is to say."""
        return self.wanted[id] if id in self.wanted else facts_of(self.joined.experiments[id])

    def check_results(self) -> None:
        """Raise CampaignError for a result of theirs that our campaign file rules out.

        What was only doubtful has been asked about in their copy.
        """
        check, ours = self._check(confirmed=True), self.copies.our_state.experiments
        for there in self.copies.their_state.with_status("measured"):
            id = self.copies.ids[there.id]
            had, facts = facts_of(ours.get(id)), self._facts(id)
            taken = {
                name: replace(result, given_unit=there.units.get(name, ""))
                for name, result in there.results.items()
                if had.get(fact := Fact("result", name)) != facts.get(fact)
            }
            try:
                check.check(taken)
            except CampaignError as error:
                cause = Message(f"In the other copy's run {there.name}, ", error.cause)
                raise CampaignError(cause, error.hint, field=error.field) from None

    def _label(self, id: int) -> str:
        """The label that a run is to have. One that is undone gives its label up."""
        facts = self._facts(id)
        return "" if facts.get(STATUS) == "undone" else str(facts.get(LABEL, ""))

    def part_labels(self) -> None:
        """Where two runs would have one label, add its ID to that of the run which is not ours."""
        holders = self.copies.our_state.labelled
        for run in self.joined.experiments.values():
            label = self._label(run.id)
            holder = holders.get((run.source, label.casefold()), run)
            if holder.id != run.id and self._label(holder.id).casefold() == label.casefold():
                self.wanted[run.id] = self._facts(run.id) | {LABEL: (new := f"{label} ({run.id})")}
                self.choices.append(ev.Chosen(id=run.id, fact=LABEL.kind, kept="both"))
                self.notes.append(
                    f"{holder.label} is run {holder.id} here, so theirs is now '{new}'."
                )

    def settling_events(self) -> Iterator[Event]:
        """The events that record the choices, and make the joined ledger say what is wanted."""
        copies = self.copies
        yield from self.choices
        versions = {
            here.id: [(copies.our_state, here), (copies.their_state, there)]
            for here, there in copies.reached
        } | {id: [(copies.their_state, there)] for id, there in copies.new_runs.items()}
        for id, facts in self.wanted.items():
            run = self.joined.experiments[id]
            yield from restating(run, facts, self.joined, versions.get(id, []))
        for ours, theirs in copies.logged_in_both():
            if ours.at > theirs.at:
                yield ours.model_copy(update={"rev": 0})
            if isinstance(ours, ev.SourceLogged) and not ours.is_listed:
                self.notes.append(
                    f"Both copies have {ours.file} as a source. The later one counts."
                )

    def summary(self) -> Merge:
        """What the merge brings in."""
        copies = self.copies
        added = list(copies.new_runs)
        first_seen = {*added, *copies.twins.values()}
        moved = {there: here for there, here in copies.ids.items() if there != here}
        done = Merge(
            revisions=len(copies.missing),
            added=added,
            renumbered={there: here for there, here in moved.items() if here in first_seen},
            changed=sorted(
                here.id
                for here, _ in copies.reached
                if here.id not in first_seen or not _are_alike(facts_of(here), self._facts(here.id))
            ),
            has_other_numbers=not first_seen.issuperset(moved.values()),
            known=sorted(copies.twins.values()),
        )
        return replace(done, notes=[*self.notes, *self._cautions(done)])

    def _other_lots(self) -> Iterator[str]:
        """Only the lab knows from which sheet a run was made, if one copy had reissued it."""
        copies = self.copies
        for here, there in copies.reached:
            run = self.joined.experiments[here.id]
            if not run.results or here.weigh_g == there.weigh_g:
                continue
            versions = (self.joined, run), (copies.our_state, here), (copies.their_state, there)
            kept, *lots = (made.lots if (made := s.as_made(r)) else {} for s, r in versions)
            if lots[0] != lots[1]:
                named = _listed([f"{name} {lot}" for name, lot in kept.items()]) or "unnamed lots"
                yield (
                    f"Run {run.name} has a sheet for other lots in each copy. It counts as "
                    f"made with {named}: check that against the sample."
                )

    def _cautions(self, done: Merge) -> Iterator[str]:
        copies = self.copies
        if set_aside := [
            here.name
            for here, _ in copies.reached
            if here.status not in WITHDRAWN and self._facts(here.id).get(STATUS) in WITHDRAWN
        ]:
            yield f"Undone or discarded there, and no longer counted: {_listed(set_aside)}."
        if other_source := [h.name for h, there in copies.reached if h.source != there.source]:
            yield f"These have another source there, and keep ours: {_listed(other_source)}."
        yield from self._other_lots()
        if differences := settings_changes(
            self.settings.plain, copies.their_state.declared.plain, self.settings.term
        ):
            yield (
                f"From this campaign file to the other's: {_listed(differences, '; ')}. Edit this "
                "one if that should hold here."
            )
        if done.has_other_numbers:
            yield (
                "The two copies now number some runs differently, so a result could land on the "
                "wrong run. Keep the ledger whose numbers are on the samples, merge into it, and "
                "copy it over the other."
            )
        elif done.renumbered:
            yield "Then copy this ledger over the other, so that both have the same numbers."


def merged(
    ours: Sequence[Event],
    theirs: Sequence[Event],
    settings: Settings,
    file: str,
    keep: Mapping[int | None, Side],
    *,
    confirm: bool = False,
) -> tuple[list[Event], Merge]:
    """The events to append that take in what the other copy recorded, and a summary of them.

    `settings` are today's, and `file` is the other copy's name. `keep` says whose value wins a
    conflict, by our ID or, under None, for all runs. `confirm` lets specimens be pooled that lie
    far apart. Raises CampaignError if the ledgers are not copies of one campaign, their runs do not
    fit `settings`, or a conflict remains.
    """
    if not share_first_revision(ours, theirs):
        raise CampaignError(
            "These two ledgers have no common start, so they are not copies of one campaign.",
            "To bring in its results, export it and import the table.",
        )
    copies = Copies(ours, theirs)
    if not copies.missing:
        return [], Merge()
    if objection := next(objections_of_runs(copies.their_state, settings), None):
        raise CampaignError(
            Message("The other copy's runs do not fit this campaign file. ", objection.cause),
            "Make the same edit here as was made there, and merge again.",
        )
    joining = _Joining(copies, settings, keep, confirm)
    joining.settle_runs()
    joining.check_results()
    joining.part_labels()
    merge = ev.Merged(file=file, revisions=sorted({event.rev for event in copies.carried}))
    events = [*copies.carried, *joining.closing_settings, merge, *joining.settling_events()]
    return events, joining.summary()
