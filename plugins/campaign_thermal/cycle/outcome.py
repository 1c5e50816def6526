"""What a schedule achieves, and the time-temperature-transformation (TTT) diagram."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import Leg
from campaign_thermal.cycle.simulation import History, simulate
from campaign_thermal.run import Floats

TTT_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99)
TTT_LONGEST_S = 1e7


@dataclass(frozen=True, eq=False)
class Outcome:
    legs: Sequence[Leg]
    history: History
    tg_c: Floats | None
    rate_per_s: Floats
    gel_s: float | None
    vitrification_s: float | None  # when Tg first reaches the oven's temperature


@dataclass(frozen=True, eq=False)
class Diagram:
    """Hold times at each temperature; NaN where the event never comes, or takes months."""

    temperature_c: Floats
    conversion_s: dict[float, Floats]
    gel_s: Floats | None
    vitrification_s: Floats | None


def outcome_of(resin: Resin, legs: Sequence[Leg]) -> Outcome:
    history = simulate(resin, legs)
    tg_c = resin.glass.tg_at(history.conversion) if resin.glass else None
    return Outcome(
        legs=legs,
        history=history,
        tg_c=tg_c,
        rate_per_s=resin.rate_per_s(history.conversion, history.temperature_c),
        gel_s=None if resin.gel_alpha is None else history.time_to(resin.gel_alpha),
        vitrification_s=None if tg_c is None else history.first_time(tg_c - history.temperature_c),
    )


def ttt_diagram(resin: Resin, low_c: float, high_c: float) -> Diagram:
    temperature_c = np.arange(np.floor(low_c), np.ceil(high_c) + 1)

    def times_s(alpha: float | Floats) -> Floats:
        found = resin.hold_times_s(temperature_c, np.broadcast_to(alpha, temperature_c.shape))
        return np.where((found > 0) & (found <= TTT_LONGEST_S), found, np.nan)

    return Diagram(
        temperature_c=temperature_c,
        conversion_s={level: times_s(level) for level in TTT_LEVELS},
        gel_s=None if resin.gel_alpha is None else times_s(resin.gel_alpha),
        vitrification_s=times_s(resin.glass.alpha_at(temperature_c)) if resin.glass else None,
    )
