"""A quantity that may vary from run to run."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Variable:
    """A range from `low` to `high`, perhaps in steps; or listed `values`, numbers or labels."""

    low: float = 0.0
    high: float = 0.0
    step: float | None = None
    values: tuple[Any, ...] = ()
    unit: str = ""
    earlier: Any = None
    """Its value in the runs from before it was declared."""
    observed: bool = False
    """Whether it is only recorded, such as the humidity, and never chosen."""
    per_batch: bool = False
    """Whether the runs that are suggested together share one value, as in one oven."""

    @property
    def is_label(self) -> bool:
        """Whether its values are words, such as the names of ovens, and not numbers."""
        return bool(self.values) and isinstance(self.values[0], str)

    @property
    def is_continuous(self) -> bool:
        """Whether it is a range with no step, and more than one value."""
        return not self.values and not self.step and self.high > self.low

    @property
    def span(self) -> tuple[float, float]:
        """Its least and its greatest value. It means nothing for labels."""
        return (min(self.values), max(self.values)) if self.values else (self.low, self.high)

    @property
    def width(self) -> float:
        """The span's length, or 1 where it is a single value."""
        return self.span[1] - self.span[0] or 1.0
