"""What a run should say once two copies of a ledger are joined.

Each fact is compared with where the copies parted. The copy that changed it wins. Where both did,
both changes are kept whole, or someone must choose.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from campaign.domain import Observation
from campaign.domain.result_check import ResultCheck
from campaign.errors import CampaignError
from campaign.ledger.facts import STATUS, Fact, Facts, agree, contents, in_words
from campaign.ledger.history import Term
from campaign.ledger.parting import UNKNOWN, Parting, RunHistory, Step, chosen_facts

Side = Literal["ours", "theirs", "both"]


@dataclass
class _Change:
    """One fact in one copy: its value at the parting (`base`), and its own `steps` since."""

    fact: Fact
    history: RunHistory
    base: Any
    steps: list[Step]

    @property
    def value(self) -> Any:
        return self.history.facts.get(self.fact)

    @property
    def held(self) -> Counter[str]:
        return contents(self.fact, self.value)

    @property
    def rejected(self) -> Counter[str]:
        """The values or specimens that it has had, and has decided against."""
        had = Counter[str]() if self.base is UNKNOWN else contents(self.fact, self.base)
        for step in self.steps:
            had |= contents(self.fact, step.before) - contents(self.fact, step.after)
        return had - self.held

    @property
    def is_changed(self) -> bool:
        return self.base is UNKNOWN or not agree(self.fact, self.value, self.base)

    def reverses(self, other: "_Change") -> Counter[str]:
        """What this one holds, and the other has decided against."""
        return (self.held - other.held) & other.rejected


def _changes(parting: Parting, fact: Fact) -> tuple[_Change, _Change]:
    """A fact in our copy and in theirs.

    The same steps in both, as from importing one sheet, move the parting on.
    """
    base, ours, theirs = parting.value(fact), parting.ours.steps(fact), parting.theirs.steps(fact)
    # Two people who set a run aside have each made a decision.
    is_comparable = base is not UNKNOWN and not (fact == STATUS and parting.ours.shared)
    while (
        is_comparable
        and ours
        and theirs
        and agree(fact, ours[0].before, base)
        and agree(fact, theirs[0].before, base)
        and agree(fact, ours[0].after, theirs[0].after)
    ):
        base, ours, theirs = ours[0].after, ours[1:], theirs[1:]
    return _Change(fact, parting.ours, base, ours), _Change(fact, parting.theirs, base, theirs)


def _part(result: Observation | None, wanted: Counter[str]) -> Observation | None:
    """The result with only the `wanted` specimens; None if that leaves none."""
    if result is None or not wanted:
        return None
    if result.sd is not None or result.unmeasurable:
        return result
    left, places = wanted.copy(), []
    for place, text in reversed(list(enumerate(result.specimen_texts))):
        if left[text]:
            left[text] -= 1
            places.append(place)

    def kept(values: list[Any]) -> list[Any]:
        return [values[place] for place in reversed(places)] if values else []

    signs = kept(result.signs)
    return replace(
        result,
        specimens=kept(result.specimens),
        signs=signs if any(signs) else [],
        ratings=kept(result.ratings),
    )


def _to_pool(ours: _Change, theirs: _Change) -> list[Observation]:
    """Our specimens and their further ones, each once, less those that either copy took out.

    It is empty if they cannot make one result.
    """
    kept = ours.held - ours.reverses(theirs)
    further = theirs.held - theirs.reverses(ours) - kept
    parts = list(filter(None, (_part(ours.value, kept), _part(theirs.value, further))))
    # A mean hides its specimens, so those from before the parting could count twice.
    hides_shared = ours.base is not None and any(part.sd is not None for part in parts)
    is_poolable = len(parts) < 2 or parts[0].can_pool_with(parts[1])
    return parts if is_poolable and not hides_shared else []


def _have_only_grown(ours: _Change, theirs: _Change) -> bool:
    """Whether both copies only added specimens to one and the same result."""
    if ours.base is UNKNOWN or ours.reverses(theirs) or theirs.reverses(ours):
        return False
    start = contents(ours.fact, ours.base) or min(ours.held, theirs.held, key=Counter.total)
    return bool(start) and start <= ours.held & theirs.held


@dataclass
class RunMerge:
    """Settles one run that both copies have.

    `replayed` has its facts after our events and then theirs. `side` wins its conflicts, and
    `check` judges the specimens that are pooled. `term` words the names in a conflict.
    """

    parting: Parting
    replayed: Facts
    side: Side | None
    check: ResultCheck
    term: Term
    conflicts: dict[Fact, str] = field(default_factory=dict)
    """What still needs a choice, in words."""
    doubts: list[Fact] = field(default_factory=list)
    """Those of the conflicts that confirming the specimens would settle."""
    chosen: list[Fact] = field(default_factory=list)
    """The facts that `side` has settled."""

    def wanted(self) -> Facts:
        """The facts that the merged run should have, unless it leaves `conflicts`."""
        ours, theirs = self.parting.ours.facts, self.parting.theirs.facts
        every = [fact for fact in ours | theirs | self.replayed if fact != STATUS]
        facts = {fact: self._settled(fact) for fact in every}
        facts[STATUS] = self._settled_status()
        return {fact: value for fact, value in facts.items() if value is not None}

    def _settled(self, fact: Fact) -> Any:
        ours, theirs = _changes(self.parting, fact)
        if ours.held == theirs.held:
            return ours.value
        for one, other in ((ours, theirs), (theirs, ours)):
            if not (other.is_changed or one.reverses(other) or self._undoes_twice(one, other)):
                return one.value
        here, there = (in_words(fact, each.value, self.term) for each in (ours, theirs))
        clash = f"{here} here, {there} there"
        if fact.kind == "result" and (parts := _to_pool(ours, theirs)):
            has_grown = _have_only_grown(ours, theirs)
            if has_grown or self.side == "both":
                return self._pooled(ours, theirs, parts, clash, is_choice=not has_grown)
        return self._choice(fact, ours.value, theirs.value, clash)

    def _undoes_twice(self, one: _Change, other: _Change) -> bool:
        """Whether one copy undid its entry, and the other has made the same one itself."""
        return (
            one.history.has_undone_shared
            and bool(other.steps)
            and not agree(one.fact, one.value, self.replayed.get(one.fact))
            and one.fact not in chosen_facts(one.history.own)
        )

    def _pooled(
        self, ours: _Change, theirs: _Change, parts: list[Observation], clash: str, is_choice: bool
    ) -> Any:
        fact = ours.fact
        whole = parts[0].pooled_with(parts[1]) if len(parts) > 1 else parts[0]
        try:
            if len(parts) > 1 and contents(fact, whole) not in (ours.held, theirs.held):
                self.check.check({fact.name: parts[1]}, added_to={fact.name: parts[0]})
        except CampaignError as doubt:
            if self.side in ("ours", "theirs"):
                return self._choice(fact, ours.value, theirs.value, clash)
            self.conflicts[fact] = f"{clash}. {doubt.cause.removesuffix('.')}"
            self.doubts += [fact] if doubt.remedies else []
        self.chosen += [fact] if is_choice else []
        return whole

    def _choice(self, fact: Fact, ours: Any, theirs: Any, clash: str) -> Any:
        if self.side in ("ours", "theirs"):
            self.chosen.append(fact)
        else:
            self.conflicts[fact] = f"{clash}, which cannot both be kept" if self.side else clash
        return theirs if self.side == "theirs" else ours

    def _settled_status(self) -> Any:
        """A copy may have set the run aside without knowing what the other added to it."""
        ours, theirs = _changes(self.parting, STATUS)
        for one, other in ((ours, theirs), (theirs, ours)):
            if not (one.value and one.is_changed) or other.value:
                continue
            unseen = [
                in_words(fact, value, self.term)
                for fact, value in other.history.facts.items()
                if fact.kind == "result"
                and not agree(fact, value, one.history.facts.get(fact))
                and not agree(fact, value, self.parting.value(fact))
            ]
            if not unseen and one.value == "undone" and other.history.has_added:
                unseen = ["added to"]
            if unseen:
                said = (one.value, unseen[0]) if one is ours else (unseen[0], one.value)
                clash = f"{said[0]} here, {said[1]} there"
                return self._choice(STATUS, ours.value, theirs.value, clash)
        return self._settled(STATUS)
