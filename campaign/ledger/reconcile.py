"""What a run should say once two copies of a ledger are joined, when both have changed it.

Each fact is judged against the copies' common past: the copy that changed it wins, and where both
did, to different values, someone must choose.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from campaign.domain import Experiment, Observation
from campaign.errors import CampaignError
from campaign.ledger import events as ev
from campaign.ledger.events import Event
from campaign.ledger.history import weighing_in_words
from campaign.ledger.state import State

Side = Literal["ours", "theirs", "both"]
Fact = tuple[str, str]
"""One thing that can be recorded of a run: its kind, and the outcome or variable, if any."""
STATUS, WEIGHED, LABEL = ("status", ""), ("weighed", ""), ("label", "")
REASON = "chosen in a merge"


def _facts(run: Experiment | None) -> dict[Fact, Any]:
    """What has been recorded of a run. Notes and attachments only add up, so they never clash."""
    if run is None:
        return {}
    facts: dict[Fact, Any] = {("actual", name): value for name, value in run.actual.items()}
    if run.status in ("measured", "discarded"):
        for name, result in run.results.items():
            facts["result", name] = replace(result, files=[], details=[], rounding=0.0)
    facts[STATUS] = run.status if run.status in ("failed", "discarded") else None
    facts[WEIGHED], facts[LABEL] = run.weighed_g or None, run.label or None
    return facts


def _in_words(fact: Fact, value: Any) -> str:
    kind, name = fact
    if kind == "weighed":
        return weighing_in_words(value)
    if kind in ("result", "actual"):
        return f"{name} = {value.in_words() if kind == 'result' else value}"
    return f"the label {value}" if kind == "label" else value


def _extends(longer: Any, shorter: Any) -> bool:
    """Whether one result is the other with further specimens."""
    if not (isinstance(longer, Observation) and isinstance(shorter, Observation)):
        return False
    return (
        len(longer.specimen_texts) > len(shorter.specimen_texts)
        and longer.specimen_texts[: len(shorter.specimen_texts)] == shorter.specimen_texts
    )


def _pooled(common: Observation | None, ours: Observation, theirs: Observation) -> Observation:
    """The specimens of the two copies, with those from before they parted once."""
    shared = len(common.specimen_texts) if common and _extends(theirs, common) else 0
    return ours.pooled_with(theirs.without_first(shared))


class _RunVersions:
    """One run's facts in the common past and in the two copies. `side` wins its conflicts."""

    def __init__(self, id: int, versions: list[Experiment | None], side: Side | None) -> None:
        self.id, self.side = id, side
        self.common, self.ours, self.theirs = map(_facts, versions)
        self.clashes: list[str] = []

    def _is_new(self, facts: dict[Fact, Any], fact: Fact) -> bool:
        return facts.get(fact) != self.common.get(fact)

    def _settled(self, fact: Fact) -> Any:
        """The value that a fact should have. An unsettled conflict is added to `clashes`."""
        versions: list[Any] = [each.get(fact) for each in (self.common, self.ours, self.theirs)]
        common, ours, theirs = versions
        if theirs in (common, ours) or (theirs is None and ours != common):
            return ours
        if ours in (common, None) or _extends(theirs, ours):
            return theirs
        if _extends(ours, theirs):
            return ours
        can_pool = fact[0] == "result" and ours.can_pool_with(theirs)
        if can_pool and (
            self.side == "both" or (_extends(ours, common) and _extends(theirs, common))
        ):
            return _pooled(common, ours, theirs)
        if self.side not in ("ours", "theirs"):
            clash = f"{_in_words(fact, ours)} here, {_in_words(fact, theirs)} there"
            if self.side == "both":
                clash += ", which cannot both be kept"
            self.clashes.append(clash)
        return theirs if self.side == "theirs" else ours

    def wanted(self) -> dict[Fact, Any]:
        """The facts that the merged run should have. What needs a choice is added to `clashes`."""
        facts = {fact: self._settled(fact) for fact in self.ours | self.theirs}
        sides = {"ours": self.ours, "theirs": self.theirs}
        # One copy may have given the run up, as failed or discarded, while the other measured it.
        for one, other in (("ours", "theirs"), ("theirs", "ours")):
            giving_up, measuring = sides[one], sides[other]
            results = [f for f in measuring if f[0] == "result" and self._is_new(measuring, f)]
            status = giving_up.get(STATUS) if self._is_new(giving_up, STATUS) else None
            if not (status and results) or measuring.get(STATUS):
                continue
            # A run that was only waiting and got a late result simply counts again.
            was_unmade = status == "discarded" and not any(f[0] == "result" for f in giving_up)
            if was_unmade or self.side == other:
                facts[STATUS] = None
            elif self.side != one:
                places = ("here", "there") if one == "ours" else ("there", "here")
                measured = _in_words(results[0], measuring[results[0]])
                self.clashes.append(f"{status} {places[0]}, {measured} {places[1]}")
        return facts


def _correcting_events(
    now: Experiment,
    wanted: dict[Fact, Any],
    versions: list[tuple[State, Experiment]],
    joined: State,
) -> Iterator[Event]:
    """The events that make a run of the joined ledger say what is wanted."""
    has, status = _facts(now), wanted.get(STATUS)
    results = {fact: v for fact, v in wanted.items() if fact[0] == "result" and v is not None}
    # A result after a failure or a discard starts afresh, so then all of them are stated again.
    is_stale = any(has.get(fact) != value for fact, value in results.items())
    restate = status != "failed" and has[STATUS] is not None and (is_stale or not status)
    for fact, value in wanted.items():
        kind, name = fact
        if value is None or (has.get(fact) == value and not (restate and kind == "result")):
            continue
        state, run = next(
            ((s, r) for s, r in versions if _facts(r).get(fact) == value), (None, None)
        )
        if kind == "result" and status != "failed":
            whole = run.results[name] if run else value
            unit = joined.settings.unit(name)
            yield ev.Result.of(
                whole, id=now.id, outcome=name, action="correct", unit=unit, reason=REASON
            )
        elif kind == "weighed" and state and run:
            inputs = state.with_settings(joined.declared).inputs(run)
            yield ev.Weighed(id=now.id, weighed_g=value, inputs=inputs)
        elif kind == "actual":
            yield ev.Actual(id=now.id, settings={name: value})
        elif kind == "label":
            yield ev.Labelled(id=now.id, label=value)
    if status and (has[STATUS] != status or (is_stale and status != "failed")):
        yield ev.Remark(type=status, id=now.id, text=REASON)


def reconciled(
    common: State,
    ours: State,
    theirs: State,
    joined: State,
    ids: Mapping[int, int],
    keep: Mapping[int | None, Side],
) -> tuple[list[Event], list[str]]:
    """The events that settle runs which both copies changed, and notes for the user.

    `common` is the state before the copies parted, and `joined` that after our events and then
    theirs. `ids` gives our ID for each of theirs, and `keep` is as for `merged`. Raises
    CampaignError, listing what needs a choice.
    """
    events: list[Event] = []
    clashes, notes = {}, []
    for their_id, id in ids.items():
        there, here = theirs.experiments[their_id], ours.experiments.get(id)
        if here is None:
            continue
        run = _RunVersions(
            id, [common.experiments.get(id), here, there], keep.get(id) or keep.get(None)
        )
        events += _correcting_events(
            joined.experiments[id], run.wanted(), [(ours, here), (theirs, there)], joined
        )
        if run.clashes:
            clashes[id] = "; ".join(run.clashes)
    if clashes:
        listed = "".join(f"\n  experiment {id}: {text}" for id, text in clashes.items())
        raise CampaignError(
            f"The two copies disagree, so nothing was merged:{listed}",
            "Say which to keep: --keep ours, --keep theirs, or for one run "
            f"--keep {next(iter(clashes))}=theirs. --keep both makes two values two specimens. "
            "The other value stays in the log.",
        )
    for their_id, id in ids.items():
        run_there = theirs.experiments[their_id]
        holder = ours.labelled.get((run_there.source, run_there.label.casefold()))
        if holder and holder.id != id and joined.experiments[id].label == run_there.label:
            label = f"{run_there.label} ({id})"
            events.append(ev.Labelled(id=id, label=label))
            notes.append(
                f"{holder.label} is experiment {holder.id} here, so theirs is now '{label}'."
            )
    return events, notes
