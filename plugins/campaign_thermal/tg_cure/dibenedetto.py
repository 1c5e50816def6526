"""DiBenedetto's equation for Tg against conversion."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from campaign_thermal.run import Floats


@dataclass(frozen=True)
class DiBenedetto:
    """DiBenedetto's curve: Tg = Tg0 + (Tg∞ - Tg0) λα / (1 - (1 - λ) α).

    Tg0 and Tg∞ are those of the uncured and the fully cured resin, in °C. λ = 1 gives a straight
    line, and a smaller λ leaves more of the rise to the end of the cure.
    """

    tg0_c: float
    tg_inf_c: float
    lambda_: float

    def share(self, alpha: ArrayLike) -> Floats:
        """The share of the rise from Tg0 to Tg∞ that is reached at each conversion."""
        cured = np.asarray(alpha, dtype=float)
        return self.lambda_ * cured / (1 - (1 - self.lambda_) * cured)

    def tg_c(self, alpha: ArrayLike) -> Floats:
        """Tg in °C at each conversion."""
        return self.tg0_c + (self.tg_inf_c - self.tg0_c) * self.share(alpha)

    def slope_k(self, alpha: Floats) -> Floats:
        """dTg/dα at each conversion, in kelvin."""
        span_k = self.tg_inf_c - self.tg0_c
        return span_k * self.lambda_ / (1 - (1 - self.lambda_) * alpha) ** 2

    def gradient(self, alpha: Floats) -> Floats:
        """Tg's derivatives by Tg0, Tg∞ and ln λ; shape (points, 3)."""
        share = self.share(alpha)
        bend = (self.tg_inf_c - self.tg0_c) * share * (1 - share)
        return np.column_stack([1 - share, share, bend])

    @classmethod
    def from_vector(cls, vector: Floats) -> DiBenedetto:
        """The curve of a vector that starts with Tg0 and Tg∞ in °C, and ln λ."""
        return cls(float(vector[0]), float(vector[1]), math.exp(vector[2]))
