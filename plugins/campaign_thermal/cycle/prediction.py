"""What a schedule achieves, and the time-temperature-transformation (TTT) diagram."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.cycle.conduction import PartHistory, simulate_part
from campaign_thermal.cycle.part import Part
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import LONGEST_S, Leg
from campaign_thermal.cycle.simulation import History, simulate
from campaign_thermal.run import Floats

TTT_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99)
TTT_LONGEST_S = 1e7
_STAY_S, _NOTABLE_RISE_K = 7 * 86400.0, 1.0  # in the oven after a schedule; above the oven


@dataclass(frozen=True, eq=False)
class PredictedCure:
    """What a schedule does to the resin. The arrays follow `history.time_s`.

    `tg_c` is None without Tg against cure, and an event's time is None if it is unknown or never
    comes. For a thick part, conversion and Tg are the lowest at any depth, and the rate is the
    mean.
    """

    legs: Sequence[Leg]
    history: History
    tg_c: Floats | None
    rate_per_s: Floats
    gel_s: float | None
    vitrification_s: float | None  # when Tg first reaches the resin's temperature, at any depth
    part: PartHistory | None = None
    later_peak_c: float | None = None
    """If the schedule ends before a thick part's exotherm: its peak if it stays in the oven."""

    @property
    def peak_c(self) -> float:
        """The highest temperature anywhere in the resin, which may come after the schedule."""
        return self.later_peak_c or float((self.part or self.history).temperature_c.max())


@dataclass(frozen=True, eq=False)
class TttDiagram:
    """The time that fresh resin takes to each state, when held at each temperature.

    A time is NaN where the state never comes, or takes months. A whole line is None if the gel
    point, or Tg against cure, is unknown.
    """

    temperature_c: Floats
    conversion_s: dict[float, Floats]
    gel_s: Floats | None
    vitrification_s: Floats | None
    pot_life_s: Floats


@dataclass(frozen=True)
class PotLife:
    """The time to a conversion at a temperature; None if that takes over ten years."""

    temperature_c: float
    alpha: float
    time_s: float | None


def predict_cure(resin: Resin, legs: Sequence[Leg]) -> PredictedCure:
    """What a schedule does to a part thin enough to follow the oven."""
    history = simulate(resin, legs)
    tg_c = resin.glass.tg_at(history.conversion) if resin.glass else None
    return PredictedCure(
        legs=legs,
        history=history,
        tg_c=tg_c,
        rate_per_s=resin.rate_per_s(history.conversion, history.temperature_c),
        gel_s=None if resin.gel_alpha is None else history.time_to_s(resin.gel_alpha),
        vitrification_s=None
        if tg_c is None
        else history.first_time_s(tg_c - history.temperature_c),
    )


def predict_thick_cure(
    resin: Resin, part: Part, legs: Sequence[Leg], start_c: float
) -> PredictedCure:
    """What a schedule does to a thick part that starts at `start_c`.

    The `resin` needs its enthalpy, and `legs` are the oven's. Raises CampaignError if the cure is
    too violent to follow.
    """
    inside = simulate_part(resin, part, legs, start_c)
    history = History(inside.time_s, inside.oven_c, inside.conversion.min(axis=1), inside.leg_ends)
    tg_c, vitrification_s = None, None
    if resin.glass:
        tg_c = resin.glass.tg_at(history.conversion)
        over_k = resin.glass.tg_at(inside.conversion) - inside.temperature_c
        vitrification_s = history.first_time_s(over_k.max(axis=1))
    gel_s = None if resin.gel_alpha is None else history.time_to_s(resin.gel_alpha)
    later_peak_c, hottest_c = None, inside.temperature_c.max(axis=1)
    if hottest_c[-1] > hottest_c[-2]:
        stay = Leg(legs[-1].end_c, legs[-1].end_c, _STAY_S)
        peak_c = float(simulate_part(resin, part, [*legs, stay], start_c).temperature_c.max())
        if peak_c > max(hottest_c.max(), stay.end_c + _NOTABLE_RISE_K):
            later_peak_c = peak_c
    rate = inside.mean_rate_per_s
    return PredictedCure(legs, history, tg_c, rate, gel_s, vitrification_s, inside, later_peak_c)


def pot_life(resin: Resin, temperature_c: float, alpha: float) -> PotLife:
    """The time that fresh resin in a thin layer takes to reach `alpha` at one temperature."""
    (time_s,) = resin.hold_times_s(np.array([temperature_c]), np.array([alpha]))
    return PotLife(temperature_c, alpha, float(time_s) if time_s <= LONGEST_S else None)


def ttt_diagram(resin: Resin, low_c: float, high_c: float, pot_alpha: float) -> TttDiagram:
    """The diagram at every whole degree in a range. `pot_alpha` ends the pot life.

    It runs from `low_c` to `high_c`, in °C, and its times are in s.
    """
    temperature_c = np.arange(np.floor(low_c), np.ceil(high_c) + 1)

    def times_s(alpha: float | Floats) -> Floats:
        found = resin.hold_times_s(temperature_c, np.broadcast_to(alpha, temperature_c.shape))
        return np.where((found > 0) & (found <= TTT_LONGEST_S), found, np.nan)

    return TttDiagram(
        temperature_c=temperature_c,
        conversion_s={level: times_s(level) for level in TTT_LEVELS},
        gel_s=None if resin.gel_alpha is None else times_s(resin.gel_alpha),
        vitrification_s=times_s(resin.glass.alpha_at(temperature_c)) if resin.glass else None,
        pot_life_s=times_s(pot_alpha),
    )
