"""The batch and the balance."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Bench:
    """A batch of `batch_g`, weighed in steps of `balance_g`, with no dose under `min_dose_g`."""

    batch_g: float
    balance_g: float
    min_dose_g: float

    def steps(self, grams: float) -> int:
        """The nearest whole number of the balance's steps."""
        return round(grams / self.balance_g)

    def grams(self, steps: float) -> float:
        return float(f"{steps * self.balance_g:.12g}")

    @property
    def batch_steps(self) -> int:
        return self.steps(self.batch_g)

    @property
    def dose_steps(self) -> int:
        """The fewest steps that reach the least dose."""
        return math.ceil(self.min_dose_g / self.balance_g - 1e-9)

    @property
    def decimals(self) -> int:
        """How many the balance shows."""
        return len(f"{self.balance_g:.9f}".rstrip("0").partition(".")[2])

    def tolerance_g(self, dose_g: float, part: float = 0.02) -> float:
        """How far a steady hand may miss a dose: this part of it, and two steps at least."""
        return max(2 * self.balance_g, part * dose_g)
