"""The batch and the balance."""

import math
from dataclasses import dataclass

TRACE_STEPS = 10
"""A dose of fewer steps of the balance is off by over 5 % from rounding alone."""
TRACE_SHARE = 0.02
"""Under this fraction of the most that it may have, a material does nothing that a test shows."""


@dataclass(frozen=True)
class Bench:
    """A batch of `batch_g`, weighed in steps of `balance_g`, with no dose under `min_dose_g`."""

    batch_g: float
    balance_g: float
    min_dose_g: float
    avoids_traces: bool = False
    """Whether suggestions keep doses that are free to vary well above the balance's step."""

    def steps(self, grams: float) -> int:
        """The whole number of the balance's steps that is nearest to `grams`."""
        return round(grams / self.balance_g)

    def grams(self, steps: float) -> float:
        """The mass of so many of the balance's steps, without floating-point noise."""
        return float(f"{steps * self.balance_g:.12g}")

    @property
    def batch_steps(self) -> int:
        """The mass of one batch, in steps of the balance."""
        return self.steps(self.batch_g)

    @property
    def dose_steps(self) -> int:
        """The fewest steps of the balance that reach `min_dose_g`."""
        return math.ceil(self.min_dose_g / self.balance_g - 1e-9)

    @property
    def decimals(self) -> int:
        """How many decimals of a gram the balance shows."""
        return len(f"{self.balance_g:.9f}".rstrip("0").partition(".")[2])

    def tolerance_g(self, dose_g: float, fraction: float = 0.02) -> float:
        """How far a weighing may miss its dose: `fraction` of it, and at least two steps."""
        return max(2 * self.balance_g, fraction * dose_g)

    def is_within_tolerance(self, read_g: float, dose_g: float) -> bool:
        """Whether a reading meets its dose, to the tolerance as a sheet prints it."""
        return round(abs(read_g - dose_g), 9) <= round(self.tolerance_g(dose_g), self.decimals)
