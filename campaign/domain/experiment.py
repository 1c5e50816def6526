"""One run, from its plan to its results."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from campaign.domain.goal import Goal
from campaign.domain.observation import Observation
from campaign.domain.part import Inputs

Status = Literal["waiting", "measured", "failed", "discarded", "undone"]
WITHDRAWN = ("discarded", "undone")


@dataclass(slots=True)
class Experiment:
    """A run as the ledger has it. `State.inputs` gives its inputs in today's terms."""

    id: int
    planned: Inputs
    inputs: Inputs
    """What was made: the plan, or what the weighed grams come to."""
    strategy: str
    issued_at: str
    order: int
    """The position in the ledger of the event that issued it."""
    settings_order: int
    """The same for the settings that then held, and so for its lots."""
    inputs_order: int
    """The same for the settings in whose terms `inputs` are."""
    weigh_g: dict[str, float] = field(default_factory=dict)
    predicted: dict[str, dict[str, Any]] = field(default_factory=dict)
    phase: str | None = None
    position: int | None = None
    """Of its phase in the plan, from 1."""
    goal: Goal = field(default_factory=dict)
    asked: Goal = field(default_factory=dict)
    """The goal as it was given, in which `extremes` has not yet become a direction."""
    why: str = ""
    is_suggested: bool = False
    source: str = ""
    """Empty for the lab's own."""
    label: str = ""
    """The lab's own name for the sample."""
    former_id: int | None = None
    """Its ID in the copy of the ledger that it was merged from, which may be on the sample."""
    units: dict[str, str] = field(default_factory=dict)
    """What its table gave for names that have no declared unit."""
    rounding: dict[str, float] = field(default_factory=dict)
    """How far each input may be off because its table was rounded."""
    status: Status = "waiting"
    status_rev: int = 0
    """The revision that made it failed or discarded."""
    results: dict[str, Observation] = field(default_factory=dict)
    result_orders: dict[str, int] = field(default_factory=dict)
    """The position in the ledger of each outcome's first value; a correction keeps it."""
    measured_at: str | None = None
    weighed_g: dict[str, float] = field(default_factory=dict)
    actual: Inputs = field(default_factory=dict)
    """What process settings really were, where that is not as planned."""
    repeat_of: int | None = None
    attachments: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    past_results: list[tuple[str, Observation]] = field(default_factory=list)
    """Every result it has had, so that an old table is recognised after a correction."""
    past_statuses: frozenset[str] = frozenset()
    tables: frozenset[str] = frozenset()
    """The names of the files that it or its results were imported from."""

    def copy(self) -> "Experiment":
        """One that can be changed without changing this."""
        return replace(
            self,
            results=dict(self.results),
            result_orders=dict(self.result_orders),
            notes=[*self.notes],
            past_results=[*self.past_results],
        )

    @property
    def name(self) -> str:
        """Its ID, with its label if it has one."""
        return f"{self.id} ({self.label})" if self.label else str(self.id)

    @property
    def other_batch_g(self) -> float | None:
        """About how much was weighed, if that was plainly another size than its sheet's."""
        made, planned = sum(self.weighed_g.values()), sum(self.weigh_g.values())
        return (
            float(f"{made:.2g}") if made and planned and not 0.8 < made / planned < 1.25 else None
        )

    @property
    def origin(self) -> str:
        """Where it came from, in a word or two."""
        return self.source or (f"{self.phase}: {self.strategy}" if self.phase else self.strategy)

    @property
    def values(self) -> dict[str, Any]:
        """Each result that counts, as it was said: mostly the mean of its specimens."""
        measured = self.results if self.status == "measured" else {}
        return {name: result.said for name, result in measured.items()}
