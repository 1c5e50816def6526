"""A rate of cure with no reaction model: one Arrhenius line at each conversion."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.run import Floats

_MOST_ROWS = 2500  # of a temperature history; more are thinned
_TAIL = 1 - np.geomspace(1, 1e-4, 30)[1:]  # shares of the cure that is left after the table


@dataclass(frozen=True, eq=False)
class ModelFreeLaw:
    """dα/dt = exp(`log_a_per_s`(α) - `ea_kj_mol`(α) / RT), after Friedman (1964).

    The three arrays are a table over rising `alpha`, read by linear interpolation. Before its
    first row the rate is that row's; after its last it dies away as (1 - α)^`end_order`.
    """

    alpha: Floats
    ea_kj_mol: Floats
    log_a_per_s: Floats  # ln A f(α)
    end_order: float = 1.0
    alpha0: float = 0.0

    def rate_per_s(self, alpha: ArrayLike, temperature_k: ArrayLike) -> Floats:
        """dα/dt at each conversion and temperature; the two arguments broadcast."""
        cured = np.clip(np.asarray(alpha, dtype=float), 0.0, 1.0)
        coldness = 1 / (GAS_CONSTANT_KJ * np.asarray(temperature_k, dtype=float))
        log_a = np.interp(cured, self.alpha, self.log_a_per_s)
        energy = np.interp(cured, self.alpha, self.ea_kj_mol)
        fading = np.minimum((1 - cured) / (1 - self.alpha[-1]), 1.0) ** self.end_order
        return np.asarray(np.exp(log_a - energy * coldness) * fading)

    def conversion_along(self, time_s: Floats, temperature_k: Floats) -> Floats:
        """Conversion at each time of a temperature history, which starts at `alpha0`.

        Over a small step of conversion the rate depends on the temperature alone, so the step
        ends when the integral of that rate over time has grown by the step.
        """
        rows = np.append(np.arange(0, len(time_s) - 1, len(time_s) // _MOST_ROWS + 1), -1)
        clock_s, kelvin = time_s[rows], temperature_k[rows]
        halves = (self.alpha[1:] + self.alpha[:-1]) / 2
        levels = np.concatenate([self.alpha, halves, self.alpha[-1] + (1 - self.alpha[-1]) * _TAIL])
        reached_s, reached = [float(clock_s[0])], [self.alpha0]
        for level in np.unique(levels[levels > self.alpha0]):
            ahead = slice(max(int(np.searchsorted(clock_s, reached_s[-1])) - 1, 0), None)
            rate = self.rate_per_s((reached[-1] + level) / 2, kelvin[ahead])
            gains = (rate[1:] + rate[:-1]) / 2 * np.diff(clock_s[ahead])
            cured = np.concatenate([[0.0], gains.cumsum()])
            cured += reached[-1] - np.interp(reached_s[-1], clock_s[ahead], cured)
            reached_s.append(float(np.interp(level, cured, clock_s[ahead])))
            reached.append(min(float(level), float(cured[-1])))
            if cured[-1] <= level:
                break
        return np.asarray(np.interp(time_s, reached_s, reached))
