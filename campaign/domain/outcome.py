"""A property that is measured on each run."""

import math
from dataclasses import dataclass
from typing import Literal

from campaign.domain.observation import Observation
from campaign.domain.units import quantity


@dataclass(frozen=True)
class Outcome:
    """A number in `unit`; or with `levels`, a rating, lowest first."""

    unit: str = ""
    plausible: tuple[float, float] | None = None
    """A value outside is a typing error, and nothing outside is predicted."""
    method: str | None = None
    useful_gain: float | None = None
    model: str = "gp"
    scale: Literal["auto", "linear", "log"] = "auto"
    levels: tuple[str, ...] = ()
    prior: str = ""
    """The name by which a built-in source is looked for; empty for none."""

    @property
    def is_temperature(self) -> bool:
        return quantity(self.unit) == "temperature"

    def number(self, observation: Observation) -> float | None:
        """The mean, a limit's own number, or a rating's position; None if it was unmeasurable."""
        if observation.ratings:
            return float(
                sorted(map(self.levels.index, observation.ratings))[
                    (len(observation.ratings) - 1) // 2
                ]
            )
        return observation.mean if observation.specimens else None

    def span(self, observation: Observation) -> tuple[float, float]:
        """The least and the most that the true number can be."""
        if (number := self.number(observation)) is None:
            return -math.inf, math.inf
        floor = self.plausible[0] if self.plausible else -math.inf
        return (
            floor if observation.sign == "<" else number,
            math.inf if observation.sign == ">" else number,
        )
