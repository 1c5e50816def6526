"""What a campaign aims for."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Direction = Literal["max", "min", "extremes"]


@dataclass(frozen=True)
class Window:
    """Bounds on an outcome, in its unit. An open end is infinite.

    For a rating, `levels` names the two ends, and the bounds are their positions among its levels.
    """

    low: float
    high: float
    levels: tuple[str | None, str | None] | None = None
    level_count: int = field(default=0, compare=False)
    """How many levels the rating has, where that is known."""

    def contains(self, low: float, high: float | None = None) -> bool:
        """Whether the value `low`, or the whole range from `low` to `high`, is in the window."""
        return self.low <= low and (low if high is None else high) <= self.high

    @property
    def ends(self) -> tuple[float | str | None, float | str | None]:
        """The lower and the upper end as a user writes them: a number, a level, or None if open."""
        low, high = (end if math.isfinite(end) else None for end in (self.low, self.high))
        return self.levels or (low, high)

    def __str__(self) -> str:
        low, high = (f"{end:g}" if isinstance(end, float | int) else end for end in self.ends)
        if self.level_count and max(self.low, 0) == min(self.high, self.level_count - 1):
            return str(low or high)
        if low is None or high is None:
            return f"at most {high}" if low is None else f"at least {low}"
        return low if low == high else f"{low} to {high}"


Goal = Mapping[str, Direction | Window]
"""An aim for each of some outcomes, or for `cost`."""


def directions(goal: Goal) -> dict[str, Direction]:
    """The aims of a goal that raise or lower something, by outcome."""
    return {name: aim for name, aim in goal.items() if not isinstance(aim, Window)}


def windows(goal: Goal) -> dict[str, Window]:
    """The aims of a goal that keep something within bounds, by outcome."""
    return {name: aim for name, aim in goal.items() if isinstance(aim, Window)}


def describe_goal(goal: Goal, term: Callable[[str], str] = str) -> str:
    """A goal in words, such as 'highest shear, Tg at least 125'. `term` words a name."""
    words = {"max": "highest", "min": "lowest", "extremes": "highest and lowest"}
    aims = [f"{words[way]} {term(name)}" for name, way in directions(goal).items()]
    limits = [f"{term(name)} {window}" for name, window in windows(goal).items()]
    return ", ".join([*aims, *limits])
