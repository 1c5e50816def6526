"""A property that is measured on each run."""

import math
import re
from dataclasses import dataclass, field
from statistics import median_low
from typing import Literal

from campaign.domain.observation import Observation
from campaign.domain.units import quantity, units_fit
from campaign.errors import CampaignError

FEWEST_RESULTS = 2  # of an outcome, for a model of it
ENOUGH_RESULTS = 10  # for a tolerance or a conflict: a model of fewer is flat for want of knowing
PROPERTY_UNITS = {
    "viscosity": "mPa·s",
    "gel_time": "min",
    "pot_life": "min",
    "tg": "°C",
    "conductivity": "W/(m·K)",
    "modulus": "GPa",
    "cte": "ppm/K",
}
"""The properties that have a built-in law, and the unit that each law works in."""
OTHER_NAMES = {
    "viscosity": ("mixed_viscosity", "mix_viscosity", "initial_viscosity"),
    "pot_life": ("working_life", "working_time"),
    "tg": ("glass_transition", "glass_transition_temperature"),
    "conductivity": ("thermal_conductivity",),
    "modulus": ("young's_modulus", "tensile_modulus", "flexural_modulus"),
    "cte": ("thermal_expansion",),
}
"""What data sheets also call them."""
PLAUSIBLE_TG = {"°C": (-150.0, 500.0), "K": (120.0, 780.0)}
"""By unit, the range outside which a Tg is a typing error."""


def property_named(name: str, unit: str) -> str:
    """The property with a law that an outcome's name means, if its unit fits; else ''."""
    key = re.sub("[ -]", "_", name.casefold())
    meant = next((each for each, others in OTHER_NAMES.items() if key in others), key)
    return meant if meant in PROPERTY_UNITS and units_fit(unit, PROPERTY_UNITS[meant]) else ""


@dataclass(frozen=True)
class Outcome:
    """A measured property: a number in `unit`, or with `levels` a rating, lowest level first."""

    unit: str = ""
    plausible: tuple[float, float] | None = None
    """A value outside is a typing error, and nothing outside is predicted."""
    method: str | None = None
    useful_gain: float | None = None
    """The least gain that is worth more runs, in `unit`; None stands for the noise."""
    model: str = "gp"
    scale: Literal["auto", "linear", "log"] = "auto"
    levels: tuple[str, ...] = ()
    prior: str = ""
    """The name by which a plugin's law is looked for; empty if nothing built in is wanted."""
    measures: str = ""
    """The property whose law it starts from; empty for none."""
    side: str = ""
    """'A' or 'B' if it is measured on that side alone."""
    rises_with: tuple[str, ...] = ()
    falls_with: tuple[str, ...] = ()
    term: str = field(default="", compare=False)
    """What a sentence calls it, such as 'Tg'."""

    @property
    def is_temperature(self) -> bool:
        """Whether its unit is one of temperature."""
        return quantity(self.unit) == "temperature"

    def number(self, observation: Observation) -> float | None:
        """An observation as one number; None if it was unmeasurable.

        That is the specimens' mean, with a limit taken at its own number. For a rating it is the
        position of the median level, from 0; of two in the middle, the lower counts.
        """
        if observation.ratings:
            if unknown := [each for each in observation.ratings if each not in self.levels]:
                raise CampaignError(
                    f"The ledger is damaged ('{unknown[0][:40]}' is no level of its outcome).",
                    "Restore it from a backup or version control, or mend that spot.",
                )
            positions = [self.levels.index(rating) for rating in observation.ratings]
            return float(median_low(positions))
        return observation.mean if observation.specimens else None

    def span(self, observation: Observation) -> tuple[float, float]:
        """The least and the most that the true value can be, given the observation.

        Both are `number` for a plain result. A limit is open at one end, and an unmeasurable result
        at both. Below a limit such as '<0.1', the plausible range closes it.
        """
        if (number := self.number(observation)) is None:
            return -math.inf, math.inf
        floor = self.plausible[0] if self.plausible else -math.inf
        return (
            floor if observation.sign == "<" else number,
            math.inf if observation.sign == ">" else number,
        )
