"""The shortest staircase that cures a thick part throughout and keeps its hottest point down.

The part's temperature depends on its whole past, so the thin part's construction does not carry
over. Instead, staircases of one hold, then two and so on are bred by differential evolution
(Storn and Price 1997), from a fixed seed.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.cycle.conduction import PartSimulator
from campaign_thermal.cycle.part import Part
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import LONGEST_S, Leg
from campaign_thermal.cycle.shortest import LEAST_SAVING_PER_HOLD, OvenLimits, rounded_hold
from campaign_thermal.run import Floats

_POPULATION = 60
_GENERATIONS = 14
_SEED = 0
_COARSENESS = 10.0  # of the trials' steps; the winner is then confirmed with fine ones
# The result is simulated again on its own, with other steps, and must keep its limits there too.
_PEAK_MARGIN_K = 0.05
_RATE_MARGIN = 0.995
_TIME_MARGIN = 1.003
_SHORTEST_HOLD_SHARE = 0.003  # of the time that the whole schedule may take


@dataclass(frozen=True, eq=False)
class _Staircase:
    """Rising holds, and the time of all but the last, which lasts until the part is cured."""

    levels_c: Floats
    holds_s: Floats

    def legs(self, limits: OvenLimits) -> list[Leg]:
        """The schedule, whose last hold is left to run for ten years."""
        legs, now_c = [], limits.start_c
        for level_c, hold_s in zip(self.levels_c.tolist(), [*self.holds_s, LONGEST_S], strict=True):
            if level_c > now_c:
                legs.append(Leg(now_c, level_c, (level_c - now_c) / limits.ramp_k_min * 60))
            elif legs:
                hold_s += legs.pop().duration_s
            legs.append(rounded_hold(level_c, hold_s))
            now_c = level_c
        return legs


@dataclass(frozen=True)
class _Search:
    """What one search asks for, and the cost by which it compares staircases."""

    resin: Resin
    part: Part
    target: float
    limits: OvenLimits

    def rounded_c(self, levels_c: Floats) -> Floats:
        """Whole degrees, unless the user's own limit is not one."""
        whole = np.maximum(np.floor(levels_c), self.limits.start_c)
        return np.where(levels_c >= self.limits.max_c, self.limits.max_c, whole)

    def costs(
        self, trials: Sequence[_Staircase], longest_s: float, coarseness: float = _COARSENESS
    ) -> Floats:
        """Each trial's time to the target in s, if it keeps the limits and takes under `longest_s`.

        A trial that fails costs more than `LONGEST_S`, and the less the further it had cured.
        One that reaches the target goes on until the part cools: stopping the clock stops no cure.
        """
        limits, share = self.limits, self.part.mesh.share
        schedules = [each.legs(limits) for each in trials]
        ovens = PartSimulator(self.resin, self.part, schedules, limits.start_c, coarseness)
        times_s = np.full(len(trials), np.inf)
        while ovens.running.any():
            before_s, before_c = ovens.time_s.copy(), ovens.temperature_c.copy()
            least_before = ovens.conversion.min(axis=1)
            ovens.advance()
            least, hottest_c = ovens.conversion.min(axis=1), ovens.temperature_c.max(axis=1)
            cured = (least >= self.target) & (least_before < self.target)
            fraction = (self.target - least_before[cured]) / (least - least_before)[cured]
            times_s[cured] = before_s[cured] + fraction * (ovens.time_s - before_s)[cured]

            # A face that is held at the limit itself is not over it.
            broken = hottest_c > np.maximum(limits.max_peak_c - _PEAK_MARGIN_K, ovens.oven_c + 1e-3)
            broken |= ovens.rate_per_s @ share > _RATE_MARGIN * limits.max_rate_per_s
            times_s[broken] = np.inf
            rise_k = ovens.temperature_c - before_c
            cools = ovens.in_last_leg & (rise_k @ share < 0) & (rise_k.max(axis=1) < 1e-3)
            is_over = np.where(least >= self.target, cools, ovens.time_s > longest_s)
            ovens.running &= ~(broken | is_over)
        return np.where(times_s <= LONGEST_S, times_s, LONGEST_S * (3 - ovens.conversion @ share))


def shortest_thick_schedule(
    resin: Resin, part: Part, target: float, limits: OvenLimits
) -> list[Leg]:
    """The shortest schedule found that takes every depth of a part to the conversion `target`.

    It has ramps at the full rate and rising holds. Raises CampaignError if none keeps the limits.
    """
    search = _Search(resin, part, target, limits)
    levels_c = np.unique(search.rounded_c(np.linspace(limits.start_c, search.limits.max_c, 120)))
    singles = [_Staircase(np.array([level_c]), np.empty(0)) for level_c in levels_c]
    costs = search.costs(singles, LONGEST_S)
    best, best_s = singles[int(costs.argmin())], float(costs.min())
    rng = np.random.default_rng(_SEED)
    for holds in range(2, limits.holds + 1):
        trial, trial_s = _evolve(search, holds, best, best_s, rng)
        if trial_s < (1 - LEAST_SAVING_PER_HOLD) * best_s:
            best, best_s = trial, trial_s
        elif holds > 2:
            break
    if best_s <= LONGEST_S:
        best, best_s = _confirmed(search, best)
    if best_s > LONGEST_S:
        raise CampaignError(
            f"No schedule from {limits.start_c:g} °C cures this part to the target within the "
            "limits: it either heats itself too much or takes years.",
            "Start colder, allow a higher temperature or more holds, lower the target, or cool "
            "the faces better.",
        )
    return _cut_at(best.legs(limits), _TIME_MARGIN * best_s)


def _evolve(
    search: _Search, holds: int, fewer: _Staircase, fewer_s: float, rng: np.random.Generator
) -> tuple[_Staircase, float]:
    """The best staircase found with so many holds, given the best with fewer, and its cost.

    A trial's genes lie from 0 to 1: its levels, and then the logarithms of its holds' times.
    """
    low_c, span_k = search.limits.start_c, max(search.limits.max_c - search.limits.start_c, 1e-9)
    longest_s = min(fewer_s, LONGEST_S)
    log_span = -math.log(_SHORTEST_HOLD_SHARE if fewer_s <= LONGEST_S else 60 / LONGEST_S)

    def staircase(genes: Floats) -> _Staircase:
        levels_c = np.where(genes[:holds] >= 1, search.limits.max_c, low_c + span_k * genes[:holds])
        return _Staircase(
            search.rounded_c(np.sort(levels_c)), longest_s * np.exp(log_span * (genes[holds:] - 1))
        )

    # Half start as the best with fewer holds plus one more, since most random ones run away.
    genes = rng.random((_POPULATION, 2 * holds - 1))
    known = len(fewer.levels_c)
    for row in genes[::2]:
        row[:known] = (fewer.levels_c - low_c + 0.5) / span_k - rng.exponential(0.03, known)
        row[holds : holds + known - 1] = 1 + np.log(fewer.holds_s / longest_s) / log_span
    genes[::4, holds - 1] = 1.0
    genes = np.clip(genes, 0, 1)
    genes[:, :holds].sort(axis=1)
    costs = search.costs([staircase(row) for row in genes], longest_s)
    for _ in range(_GENERATIONS):
        ranked = genes[np.argsort(costs, kind="stable")]
        leader = ranked[rng.integers(_POPULATION // 10, size=_POPULATION)]
        one, other = ranked[rng.integers(_POPULATION // 2, size=(2, _POPULATION))]
        children = leader + rng.uniform(0.3, 1, (_POPULATION, 1)) * (one - other)
        children = np.clip(children + rng.normal(0, 0.004, children.shape), 0, 1)
        children[:, :holds].sort(axis=1)
        child_costs = search.costs(
            [staircase(row) for row in children], min(costs.max(), longest_s)
        )
        better = child_costs < costs
        genes[better], costs[better] = children[better], child_costs[better]
    return staircase(genes[costs.argmin()]), float(costs.min())


def _confirmed(search: _Search, found: _Staircase) -> tuple[_Staircase, float]:
    """By fine steps, the quickest of a staircase and its gentler neighbours, and its cost."""
    last = np.arange(len(found.levels_c)) == len(found.levels_c) - 1
    # As found; with the last hold 1 K cooler; and with every hold 1 K and 3 K cooler.
    drops_k: list[Floats | float] = [0.0, np.where(last, 1.0, 0.0), 1.0, 3.0]
    trials = [
        _Staircase(search.rounded_c(np.sort(found.levels_c - drop_k)), found.holds_s * stretch)
        for drop_k in drops_k
        for stretch in (1.0, 1.005, 1.02, 1.06, 1.2, 1.5)
    ]
    costs = search.costs(trials, LONGEST_S, coarseness=1.0)
    return trials[int(costs.argmin())], float(costs.min())


def _cut_at(legs: Sequence[Leg], total_s: float) -> list[Leg]:
    """The schedule up to a time, rounded up to what a person would set."""
    kept: list[Leg] = []
    for leg in legs:
        left_s = total_s - sum(each.duration_s for each in kept)
        if left_s <= 0:
            break
        if left_s >= leg.duration_s:
            kept.append(leg)
        elif leg.start_c == leg.end_c:
            kept.append(rounded_hold(leg.end_c, left_s))
        else:
            rate_k_s = (leg.end_c - leg.start_c) / leg.duration_s
            end_c = min(math.ceil(10 * (leg.start_c + rate_k_s * left_s)) / 10, leg.end_c)
            kept.append(Leg(leg.start_c, end_c, (end_c - leg.start_c) / rate_k_s))
    return kept
