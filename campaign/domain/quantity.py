"""Numbers that are computed from a formulation, and never measured or modelled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from campaign.domain.goal import Window

Formula = Callable[[Any], Any]
"""From a Composition to a number for each of its runs."""


@dataclass(frozen=True)
class Quantity:
    """Something that is computed from a run's grams and inputs, such as its cost."""

    of: Formula
    unit: str = ""
    lacks: str = ""
    """What the campaign file must add before it can be computed; empty if nothing."""


@dataclass(frozen=True)
class Limit:
    """Bounds on something computed, which every new run keeps to. An open end is infinite."""

    name: str
    of: Formula
    low: float
    high: float
    keys: tuple[str | int, ...] = ()
    """The keys that lead to it in the campaign file."""
    per_gram: Formula | None = None
    """How much a gram moves it, if the bounds may be narrower than the balance can weigh."""
    listed: tuple[float, ...] = ()
    """Values of which it must be near one. `low` and `high` then bound its ratio to the nearest."""

    def __str__(self) -> str:
        values = " or ".join(f"{value:g}" for value in self.listed)
        return f"{self.name} {values or Window(self.low, self.high)}"
