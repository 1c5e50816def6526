"""The rate law that covers all fitted models, and its solution along a temperature history."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.model_free import ModelFreeLaw
from campaign_thermal.run import Floats

TYPICAL_EA_KJ_MOL = 70.0

# Conversion as a logit: fine around the peak, and reaching 1e-11 from either end.
_LOGITS = 1.5 * np.sinh(np.linspace(-3.5, 3.5, 601))
_CURED, _UNCURED = expit(_LOGITS), expit(-_LOGITS)
_LOG_UNCURED, _LOGIT_STEPS = np.log(_UNCURED), np.diff(_LOGITS)
_TINY = 1e-300


@dataclass(frozen=True)
class RateLaw:
    """dα/dt = (k1 + k2 α^m) (1 - α)^n, with k = A exp(-E/RT), starting from `alpha0`.

    This is Kamal-Sourour. Nth order has A2 = 0, and Šesták-Berggren has A1 = 0.
    """

    a1_per_s: float
    e1_kj_mol: float
    a2_per_s: float
    e2_kj_mol: float
    m: float
    n: float
    alpha0: float = 0.0

    def rate_per_s(self, alpha: ArrayLike, temperature_k: ArrayLike) -> Floats:
        """dα/dt at each conversion and temperature; the two arguments broadcast."""
        cured = np.clip(np.asarray(alpha, dtype=float), 0.0, 1.0)
        coldness = 1 / (GAS_CONSTANT_KJ * np.asarray(temperature_k, dtype=float))
        k1 = self.a1_per_s * np.exp(-self.e1_kj_mol * coldness)
        k2 = self.a2_per_s * np.exp(-self.e2_kj_mol * coldness)
        rate: Floats = (k1 + k2 * cured**self.m) * (1 - cured) ** self.n
        return rate

    def conversion_along(self, time_s: Floats, temperature_k: Floats) -> Floats:
        """Conversion at each time of a temperature history, which starts at `alpha0`."""
        conversion: Floats = solve(self, Histories.of(time_s, temperature_k))[0]
        return conversion


CureLaw = RateLaw | ModelFreeLaw


@dataclass(frozen=True, eq=False)
class Histories:
    """Temperature histories of equal length, one a row. Coldness is 1/RT, in mol/kJ."""

    coldness: Floats  # (runs, steps + 1), at the steps' ends
    mean_coldness: Floats  # (runs, steps), over each step
    step_s: Floats  # (runs, steps); 0 pads a short history

    @classmethod
    def of(cls, time_s: Floats, temperature_k: Floats) -> Histories:
        """The one history that is given by times and their temperatures, each of shape (rows,)."""
        coldness = 1 / (GAS_CONSTANT_KJ * temperature_k[np.newaxis])
        mean = (coldness[:, 1:] + coldness[:, :-1]) / 2
        return cls(coldness, mean, np.diff(time_s)[np.newaxis])

    def reduced_time_s(self, energy_kj_mol: float) -> Floats:
        """∫ exp(-E/RT) dt up to each step's end; shape (runs, steps + 1)."""
        bend = (energy_kj_mol * np.diff(self.coldness)) ** 2 / 24
        steps = np.exp(-energy_kj_mol * self.mean_coldness) * (1 + bend) * self.step_s
        return np.concatenate([np.zeros((len(steps), 1)), steps.cumsum(axis=1)], axis=1)


def solve(law: RateLaw, histories: Histories) -> Floats:
    """Conversion at each step's end; shape (runs, steps + 1).

    With one activation energy the law separates: ∫ dα / f(α) equals the reduced time, so two
    quadratures replace an ODE solver, and a global fit takes milliseconds. With two energies
    the same holds once T(α) is known, and iterating on T(α) shrinks the error by
    |E1 - E2| / (E1 + E2) a turn.
    """
    energy = (law.e1_kj_mol + law.e2_kj_mol) / 2
    half_gap = (law.e2_kj_mol - law.e1_kj_mol) / 2
    log_clock = np.log(histories.reduced_time_s(energy) + _TINY)
    catalysed = law.a2_per_s * (law.alpha0 + (1 - law.alpha0) * _CURED) ** law.m
    shape = _CURED * np.exp((1 - law.n) * (_LOG_UNCURED + math.log1p(-law.alpha0)))

    def log_clock_at_logits(coldness: Floats) -> Floats:
        tilt = np.exp(half_gap * coldness)
        slope = shape / (law.a1_per_s * tilt + catalysed / tilt + _TINY)
        steps = (slope[:, 1:] + slope[:, :-1]) * (_LOGIT_STEPS / 2)
        needed: Floats = np.log(np.concatenate([slope[:, :1], steps], axis=1).cumsum(axis=1))
        return needed

    needed = log_clock_at_logits(histories.coldness.mean(keepdims=True))
    needed = np.broadcast_to(needed, (len(log_clock), len(_LOGITS)))
    for _ in range(_iterations(abs(half_gap) / energy)):
        rows = zip(needed, log_clock, histories.coldness, strict=True)
        needed = log_clock_at_logits(np.array([np.interp(*row) for row in rows]))
    logits = [np.interp(*row, _LOGITS) for row in zip(log_clock, needed, strict=True)]
    conversion: Floats = law.alpha0 + (1 - law.alpha0) * expit(np.array(logits))
    return conversion


def _iterations(contraction: float) -> int:
    """How many iterations shrink the error to 1e-4, if each multiplies it by `contraction`."""
    if contraction < 1e-12:
        return 0
    return min(20, math.ceil(math.log(1e-4) / math.log(contraction)))
