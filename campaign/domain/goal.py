"""What a campaign aims for."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

Direction = Literal["max", "min", "extremes"]


class Window(NamedTuple):
    """Bounds on an outcome. An open end is infinite."""

    low: float
    high: float

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"at least {self.low:g}"
        return (
            f"at most {self.high:g}" if math.isinf(self.low) else f"{self.low:g} to {self.high:g}"
        )


Goal = Mapping[str, Direction | Window]
"""An aim for each of some outcomes, or for `cost`."""


def directions(goal: Goal) -> dict[str, Direction]:
    """The outcomes to raise or lower."""
    return {name: aim for name, aim in goal.items() if not isinstance(aim, Window)}


def windows(goal: Goal) -> dict[str, Window]:
    """The outcomes to keep within limits."""
    return {name: aim for name, aim in goal.items() if isinstance(aim, Window)}


def describe_goal(goal: Goal) -> str:
    """Such as 'highest shear, tg at least 125'."""
    words = {"max": "highest", "min": "lowest", "extremes": "highest and lowest"}
    aims = [f"{words[way]} {name}" for name, way in directions(goal).items()]
    return ", ".join([*aims, *(f"{name} {window}" for name, window in windows(goal).items())])
