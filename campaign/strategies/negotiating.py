"""What would have to give: a limit of the goal, or a bound of the space."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from campaign.domain import Inputs, Window, windows
from campaign.domain.outcome import ENOUGH_RESULTS
from campaign.fitted_campaign import FittedCampaign
from campaign.models.scales import RatingScale
from campaign.spaces.sampler import Sampler
from campaign.strategies.recommend import LIKELY, SAFE, Recommender
from campaign.strategies.search import Score, hill_climb
from campaign.strategies.true_values import true_chance, true_gaps

SCALES = (0.3, 0.15, 0.08, 0.03, 0.01)
WORTH_A_CLIMB = 0.1  # the best chance that the other limits have before any search
LEFT_FOR_THE_LIMIT = 0.9  # its chance, where the other limits alone leave less than SAFE
UNREACHED = 1e6
AT_BOUND, BEYOND = 0.02, 0.1  # of an input's range
WORTH_WIDENING = 0.1  # of a recommendation's score
MOST_BOUNDS = 3


@dataclass(frozen=True)
class Relaxation:
    """If the `limit` on `outcome` alone gave way `to` this value or level, `inputs` would pass.

    `chance` is that its true values then meet every limit: 80 %, or less if the others allow no
    more. One batch's results scatter about those.
    """

    outcome: str
    limit: float | str
    to: float | str
    chance: float
    inputs: Inputs
    formulation: str


@dataclass(frozen=True)
class Bound:
    """A bound of the space beyond which the models expect better: the `end`, 'min' or 'max'.

    `value` is in the terms of a run's inputs. Going beyond would chiefly help `outcome`.
    """

    input: str
    end: str
    value: float
    outcome: str


def _outward(value: float, sign: int, limit: float) -> float:
    """Rounded away from the limit, to three digits or to two of the concession if that is finer."""
    sizes = [abs(value) / 100, abs(value - limit) / 10]
    step = 10.0 ** math.floor(math.log10(max(min(filter(None, sizes), default=1), 1e-12)))
    return float(f"{sign * math.ceil(sign * value / step - 1e-9) * step:.12g}")


class _Concession:
    """How far one limit must give at each row, for all the limits together to have some chance."""

    def __init__(self, fitted: FittedCampaign, limits: dict[str, Window], name: str) -> None:
        self.fitted, self.name, self.window = fitted, name, limits[name]
        self.others = {n: limits[n] for n in fitted.settings.modelled(limits) if n != name}

    def chance_of_the_rest(self, rows: np.ndarray) -> np.ndarray:
        return true_chance(self.fitted, self.others, rows) * self.fitted.chance_of_working(rows)

    def steps(self, rows: np.ndarray, share: np.ndarray) -> np.ndarray:
        """(2, rows): how far the lower or the upper end must move out, on the model's scale."""
        low, high, sd = true_gaps(self.fitted, self.name, self.window, rows)
        with np.errstate(invalid="ignore"):
            down = low - sd * ndtri(ndtr(high / sd) - share)
            up = sd * ndtri(ndtr(low / sd) + share) - high
        steps = np.array([down, up])
        return np.where(np.isfinite(steps), steps, UNREACHED)

    def score(self, chance: float, rows: np.ndarray) -> np.ndarray:
        """The less to concede the better; where no concession would do, by the rest's chance."""
        rest = self.chance_of_the_rest(rows).clip(1e-300)
        step = self.steps(rows, chance / rest).min(axis=0)
        return np.where(step < UNREACHED, -step, np.log(rest) - 10 * UNREACHED)

    def relaxation(self, row: np.ndarray, chance: float) -> Relaxation | None:
        """None if the limit can stay as it is, or giving way would not reach this chance."""
        rest = self.chance_of_the_rest(rows := row[None])
        steps = self.steps(rows, chance / rest.clip(1e-300))[:, 0]
        end, scale = int(steps.argmin()), self.fitted.model(self.name).predict(rows).scale
        if not 0 < steps[end] < UNREACHED:
            return None
        sign, limit = 2 * end - 1, (self.window.low, self.window.high)[end]
        to = float(scale.value(np.array([scale.window(self.window)[end] + sign * steps[end]]))[0])
        outcome = self.fitted.settings.outcomes.get(self.name)
        levels = outcome.levels if outcome else ()
        if not levels:
            to = _outward(to, sign, limit)
        elif not isinstance(scale, RatingScale):
            to = sign * math.ceil(sign * to)
        eased = replace(self.window, high=to) if end else replace(self.window, low=to)
        own = true_chance(self.fitted, {self.name: eased}, rows)
        inputs = self.fitted.space.inputs(row)
        return Relaxation(
            self.name,
            levels[int(limit)] if levels else limit,
            levels[int(to)] if levels else to,
            float((rest * own)[0]),
            inputs,
            self.fitted.settings.space.describe(inputs),
        )


def _climbed(space: Sampler, rows: np.ndarray, score: Score) -> np.ndarray:
    values = score(rows)
    if space.all_rows is not None:
        return rows[values.argmax()]
    return hill_climb(space, rows, values, score, np.random.default_rng(0), scales=SCALES)


def relaxations(recommender: Recommender) -> list[Relaxation]:
    """For each limit that alone could make a pass likely, how far it must give.

    It is empty if a formulation is likely to pass as the limits are.
    """
    if recommender.is_likely:
        return []
    fitted, limits, found = recommender.fitted, windows(recommender.goal), []
    exact = fitted.settings.exact_limits(recommender.goal)
    for name in limits:
        space, rows = recommender.space, np.vstack([recommender.nearest_miss, recommender.starts])
        if name not in fitted.results:
            space = fitted.whole_space.limited([each for each in exact if each.name != name])
            rows = np.vstack([rows, space.probe_rows if space.all_rows is None else space.all_rows])
        concession = _Concession(fitted, limits, name)
        if concession.chance_of_the_rest(rows).max() < WORTH_A_CLIMB:
            continue
        chance, row = SAFE, _climbed(space, rows, partial(concession.score, SAFE))
        if (rest := concession.chance_of_the_rest(row[None])[0]) <= SAFE:
            if (chance := LEFT_FOR_THE_LIMIT * rest) < LIKELY:
                continue
            row = _climbed(space, np.vstack([row, rows]), partial(concession.score, chance))
        found.append(concession.relaxation(row, chance))
    return [each for each in found if each]


def _steps_outside(space: Sampler, row: np.ndarray) -> Iterator[tuple[str, int, float, np.ndarray]]:
    """For each bound that the row lies on: the input, the way out, the bound, and a row beyond."""
    spec = space.spec
    bounds = {n: v.span for n, v in spec.variables.items() if not (v.is_label or v.observed)}
    bounds |= {part.amount_name: part.span for part in spec.parts if part.is_varied}
    shares = {n: b for b in space.free_blends for n in b.part.offered}
    bounds |= {n: (i.least, i.most) for n, b in shares.items() for i in [b.part.ingredients[n]]}
    for name, ends in bounds.items():
        column, step = space.column[name], BEYOND * (ends[1] - ends[0])
        for sign, bound in zip((-1, 1), ends, strict=True):
            beyond = row.copy()
            beyond[column] = bound + sign * step
            is_possible = not bound >= 0 > beyond[column] and column not in space.listed
            if not (step and is_possible and abs(row[column] - bound) <= AT_BOUND / BEYOND * step):
                continue
            if blend := shares.get(name):
                if beyond[column] > 1 or row[column] >= 1:
                    continue
                share = beyond[column]
                beyond[blend.columns] *= (1 - share) / (1 - row[column])
                beyond[column] = share
            yield name, sign, bound, beyond


def bounds_in_the_way(recommender: Recommender) -> list[Bound]:
    """The bounds on which the first recommendation lies, and beyond which it would do better."""
    if len(recommender.fitted.succeeded) < ENOUGH_RESULTS:
        return []
    row, found = recommender.first_row, []
    exact = recommender.fitted.settings.exact_limits(recommender.goal)
    for name, sign, bound, beyond in _steps_outside(recommender.space, row):
        rows = np.vstack([row, beyond])
        quantities = [(each, recommender.space.quantity(each.name, rows)[1]) for each in exact]
        gain = np.diff(recommender.first_score(rows))[0]
        if gain > WORTH_WIDENING and all(q.low <= value <= q.high for q, value in quantities):
            helped = recommender.most_helped(rows)
            found.append((gain, Bound(name, "max" if sign > 0 else "min", bound, helped)))
    return [each for _, each in sorted(found, key=lambda pair: -pair[0])[:MOST_BOUNDS]]
