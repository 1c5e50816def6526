"""A resin's rate of cure, slowed by diffusion as its Tg passes the temperature."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics.holds import Stall
from campaign_thermal.kinetics.law import CureLaw
from campaign_thermal.run import Floats


@dataclass(frozen=True, eq=False)
class GlassModel:
    """Tg against conversion, and how the glass slows the cure.

    `tg_c` is given at conversions `alpha` that rise from 0 to 1. The rate is multiplied by 1 / (1 +
    exp((Tg - T - `lead_k`) / `width_k`)). This is the usual 1 / (1 + exp(C (α - α_c(T)))) written
    in Tg, so it also holds above Tg∞, where no α_c exists. With the default width, Tg ends a long
    hold 15 to 20 K above the oven.
    """

    alpha: Floats
    tg_c: Floats
    lead_k: float = 0.0
    width_k: float = 3.0
    is_fitted: bool = False

    def tg_at(self, alpha: ArrayLike) -> Floats:
        """Tg in °C at each conversion."""
        return np.asarray(np.interp(np.asarray(alpha, dtype=float), self.alpha, self.tg_c))

    def alpha_at(self, tg_c: ArrayLike) -> Floats:
        """The conversion at which Tg is reached; NaN if it never is."""
        levels = np.asarray(tg_c, dtype=float)
        return np.asarray(np.interp(levels, self.tg_c, self.alpha, left=0.0, right=np.nan))

    def fitted_to(self, stalls: Sequence[Stall]) -> GlassModel:
        """A copy with the lead and width that fit holds which vitrified; itself if none did."""
        if not stalls:
            return self
        slopes = np.gradient(self.tg_c, self.alpha)
        lead = np.mean([self.tg_at(s.alpha_c) - s.temperature_c for s in stalls])
        width = np.mean([np.interp(s.alpha_c, self.alpha, slopes) / s.steepness for s in stalls])
        return GlassModel(
            self.alpha, self.tg_c, float(lead), max(float(width), 0.1), is_fitted=True
        )


@dataclass(frozen=True, eq=False)
class Resin:
    """What is known of a resin: its chemistry, and where given its Tg, gel point and heat."""

    law: CureLaw
    glass: GlassModel | None = None  # without it, nothing slows the cure
    gel_alpha: float | None = None
    enthalpy_j_g: float | None = None

    @property
    def gel_tg_c(self) -> float | None:
        """Tg at the gel point; None unless both Tg against cure and the gel point are known."""
        if self.glass is None or self.gel_alpha is None:
            return None
        return float(self.glass.tg_at(self.gel_alpha))

    def rate_per_s(self, alpha: ArrayLike, temperature_c: ArrayLike) -> Floats:
        """dα/dt, slowed by the glass; the two arguments broadcast."""
        oven_c = np.asarray(temperature_c, dtype=float)
        rate = self.law.rate_per_s(alpha, oven_c + ZERO_C_K)
        if (glass := self.glass) is None:
            return rate
        return np.asarray(
            rate * expit((oven_c + glass.lead_k - glass.tg_at(alpha)) / glass.width_k)
        )

    def hold_times_s(self, temperature_c: Floats, alpha: Floats) -> Floats:
        """The time that fresh resin takes to `alpha[i]` when held at `temperature_c[i]`."""
        start = self.law.alpha0
        # Even steps in `stretch` are fine in mid-cure, where a pause between two steps is narrow.
        stretch = np.linspace(-3.9, 3.7, 700)
        span = np.maximum(alpha - start, 0)[:, np.newaxis]
        share = expit(np.sinh(stretch))
        rates = self.rate_per_s(start + span * share, temperature_c[:, np.newaxis])
        slope = span * share * (1 - share) * np.cosh(stretch)
        return np.asarray(np.trapezoid(slope / (rates + 1e-200), stretch))
