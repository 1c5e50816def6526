"""What to make if the campaign ended today."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaign.composition import Composition, Recipe
from campaign.composition.balance import rounded
from campaign.composition.recipe import values_of
from campaign.composition.swapping import gone, twins, used
from campaign.domain import Goal, Inputs, Prediction, directions, windows
from campaign.domain.outcome import ENOUGH_RESULTS
from campaign.domain.titles import listed
from campaign.errors import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.models import FEWEST_RESULTS
from campaign.models.base import Z95
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy
from campaign.strategies.limits import Limits
from campaign.strategies.search import (
    APART_FROM_MADE,
    SCALES,
    START,
    Score,
    hill_climb,
    without_traces,
)
from campaign.strategies.substitutes import with_substitutes
from campaign.strategies.true_values import TrueValues

LIKELY, SAFE = 0.5, 0.8  # chances to meet every limit
CLEARLY_SAFER = 0.15  # in that chance
SURE_ENOUGH, COST_OF_DOUBT = 0.85, 10  # a chance; spreads of the goal for each e-fold below it
CAUTION = 0.7  # standard deviations off a prediction, so that a guess does not beat a known good
BEHIND_A_RUN = 1000  # what it costs to be worse than a run that was made
FAVOURED = 4  # the weight of one goal among several
WEIGHING_ERRORS, USUAL_ERROR = (0.005, 0.01, 0.02, 0.05, 0.1), 0.02
# So many runs are themselves good places to start, and a prediction from them is slow.
MOST_MADE = 300
NEAR_SCALES = (0.2, 0.08, 0.03, 0.01)  # of a search that starts near its end
DRAWS, TOLERATED_LOSS = 100, 0.05
FEWEST_REPEATS, MOST_REPEATS, REPEATS_OF_A_RATING = 2, 12, 3
Z95_ONE_SIDED = 1.645


@dataclass(frozen=True)
class Recommendation:
    """A formulation to make, with its grams, its predictions by outcome and its cost per kg."""

    why: str
    inputs: Inputs
    formulation: str
    weigh_g: dict[str, float]
    sides: dict[str, dict[str, float]]
    predicted: dict[str, Prediction]
    cost: float | None
    quantities: dict[str, float]
    chance: float
    """The chance that a batch works and meets every limit, with each dose off by up to 2 %."""
    weighing_tolerance: float | None
    """The fraction by which each dose may be off, from 0.005 to 0.1; or 0 if even less is needed.

    Within it the limits hold, so it is None if they may not hold anyway. It is also None if the
    model cannot tell, as when the index is fixed.
    """
    fixed_parts: list[str]
    """The parts whose amounts never vary, so that the model cannot judge an error in them."""
    repeats: int | None
    """How many batches would confirm it; None if it is too near a limit for a dozen to."""
    made_as: list[int]
    """The IDs of the runs that had this formulation."""

    @property
    def is_confirmed(self) -> bool:
        """Whether it is safe, and has been made as often as it takes to confirm that."""
        return self.chance >= SAFE and len(self.made_as) >= (self.repeats or math.inf)


class Recommender:
    """Finds the formulations that the models expect to serve a goal best, with no exploring.

    An outcome with too few results, such as a slow test, is left out and named. Raises
    CampaignError if there is no goal, or too few results for all of its outcomes.

    `best_id` is the best run, unless that misses a limit. `leaders` has, for each aim, the ID of
    the run that serves it best within the limits.
    """

    def __init__(
        self,
        fitted: FittedCampaign,
        goal: Goal,
        best_id: int | None = None,
        leaders: Mapping[str, int] | None = None,
    ) -> None:
        if not goal:
            hint = Message("Add a goal ", IN_CAMPAIGN_FILE, ".")
            raise CampaignError("A recommendation needs a goal.", hint)
        lacking, goal = fitted.outcomes_without_model(goal), fitted.predictable(goal)
        self.lacking = listed(map(fitted.settings.term, lacking))
        if lacking and not fitted.settings.modelled(goal):
            raise CampaignError(
                f"There are too few results: it takes {FEWEST_RESULTS} of {self.lacking}.",
                Message("Record or import some first. For runs to make, ", Remedy(command="next")),
            )
        self.fitted, self.goal = fitted.for_goal(goal), goal
        self.space = self.fitted.space
        limited = fitted.settings.modelled(windows(goal))
        self.limits = Limits(fitted, {name: windows(goal)[name] for name in limited})
        self.rng = np.random.default_rng(0)
        self.made = self.space.unobserved(fitted.succeeded)
        is_allowed, every = self.space.allows(self.made), self.space.all_rows
        self.is_crowded = is_allowed.sum() > MOST_MADE
        count = MOST_MADE if self.is_crowded else START
        pool = self.space.sample(count, self.rng, edges=True) if every is None else every
        rows = {run.id: self.made[i] for i, run in enumerate(fitted.own) if is_allowed[i]}
        self.best_row = rows.get(best_id or 0)
        self.leaders = {name: rows[id] for name, id in (leaders or {}).items() if id in rows}
        made = self.made[is_allowed]
        if self.is_crowded:
            best = np.array(
                [made[-1], *(rows[id] for id in (best_id, *(leaders or {}).values()) if id in rows)]
            )
            made = made[np.argsort(self.space.distance_to_nearest(made, best))[:MOST_MADE]]
        self.starts = np.vstack([made, with_substitutes(self.fitted), pool])
        """The rows from which each search sets out."""

    def _log_working(self, rows: np.ndarray) -> np.ndarray:
        return np.log(self.fitted.chance_of_working(rows).clip(1e-9))

    def _score(self, weights: Mapping[str, float]) -> Score:
        fitted = self.fitted
        spreads = {name: fitted.spread(name) for name in weights}
        floors = {
            name: fitted.model(name).predict(self.leaders[name][None]).latent[0]
            for name, weight in weights.items()
            if name in self.leaders and abs(weight) > min(map(abs, weights.values()))
        }

        def score(rows: np.ndarray) -> np.ndarray:
            promise = self.limits.log_chance_or_shortfall(rows) + self._log_working(rows)
            value = promise + COST_OF_DOUBT * np.minimum(promise - math.log(SURE_ENOUGH), 0)
            for name, weight in weights.items():
                predicted = fitted.model(name).predict(rows)
                latent = predicted.latent.clip(*predicted.scale.possible)
                value += (weight * latent - abs(weight) * CAUTION * predicted.sd) / spreads[name]
                if name in floors:
                    lead = weight * (predicted.latent - floors[name]) / spreads[name]
                    value -= BEHIND_A_RUN * (lead < -1e-9) * (1 - lead)
            return np.nan_to_num(value, nan=-np.inf)

        return score

    def _nearness(self, rows: np.ndarray) -> np.ndarray:
        """A score for when nothing is likely to pass.

        The chance would then favour what is least known, whereas doubt adds to a shortfall.
        """
        squares = sum(each**2 for each in self.limits.shortfalls(rows).values())
        return np.nan_to_num(self._log_working(rows) - np.log(squares + 1e-12) / 2, nan=-np.inf)

    def most_helped(self, rows: np.ndarray) -> str:
        """The outcome or quantity of the goal that gains most from the first row to the second."""
        gains = {name: each[0] - each[1] for name, each in self.limits.shortfalls(rows).items()}
        for name, weight in next(self._aims())[1].items() if self.is_likely else ():
            change = np.diff(self.fitted.model(name).predict(rows).latent)[0]
            gains[name] = weight * change / self.fitted.spread(name)
        return max(gains, key=lambda name: gains[name], default=next(iter(self.goal)))

    def _aims(self) -> Iterator[tuple[str, dict[str, float]]]:
        ways, term = directions(self.goal), self.fitted.settings.term
        signs = {name: -1.0 if way == "min" else 1.0 for name, way in ways.items()}
        if len(signs) > 1:
            yield "The best balance of the goals.", {n: s / len(signs) for n, s in signs.items()}
            for name in signs:
                total = len(signs) - 1 + FAVOURED
                weights = {n: s * (FAVOURED if n == name else 1) / total for n, s in signs.items()}
                yield f"If {term(name)} matters most.", weights
        elif "extremes" in ways.values():
            yield f"For the highest {term(next(iter(signs)))}.", signs
            yield f"For the lowest {term(next(iter(signs)))}.", dict.fromkeys(signs, -1.0)
        elif signs:
            yield "The best that the model expects, with a margin for safety.", signs
        else:
            yield "The likeliest to meet the limits.", {}

    def _best(self, score: Score, near: np.ndarray | None = None) -> np.ndarray:
        """The row with the highest score. `near` is a row that should be close to it."""
        rows = self.starts if near is None else np.vstack([near, self.starts])
        if self.space.all_rows is not None:
            return rows[score(rows).argmax()]
        scales = NEAR_SCALES if self.is_crowded or near is not None else SCALES
        row = hill_climb(self.space, rows, score(rows), score, self.rng, scales=scales)
        return without_traces(self.space, row[None], score)[0]

    @cached_property
    def _best_for_the_goal(self) -> np.ndarray:
        """Unless it is clearly less safe, the best run stands in for a near copy or another run.

        With limits alone it does so for any formulation, once it is safe and has been repeated.
        There would otherwise be no end.
        """
        row, best = self._best(self._score(next(self._aims())[1])), self.best_row
        if best is None:
            return row
        from_best, from_any = (
            self.space.distance_to_nearest(row[None], rows)[0] for rows in (best[None], self.made)
        )
        batches = (self.space.distance_to_nearest(self.made, best[None]) <= APART_FROM_MADE).sum()
        will_do = batches > 1 and not directions(self.goal) and self._chance(best[None]) >= SAFE
        if from_best > APART_FROM_MADE and from_any > 1e-6 and not will_do:
            return row
        return row if self._chance(row[None]) > self._chance(best[None]) + CLEARLY_SAFER else best

    @cached_property
    def is_likely(self) -> bool:
        """Whether some formulation is more likely than not to meet every limit, in truth."""
        if not self.limits.windows:
            return True
        values = TrueValues(self.fitted, self._best_for_the_goal[None])
        return bool(values.chance(self.limits.windows)[0] >= LIKELY)

    @property
    def furthest_off(self) -> str | None:
        """The limit that the nearest miss should fall shortest of; None if a pass is likely."""
        shortfalls = {} if self.is_likely else self.limits.shortfalls(self.nearest_miss[None])
        return max(shortfalls, key=lambda name: shortfalls[name][0], default=None)

    @cached_property
    def nearest_miss(self) -> np.ndarray:
        """The row that should come nearest to the limits."""
        return self._best(self._nearness, self._best_for_the_goal)

    @property
    def first_score(self) -> Score:
        """What the first recommendation was chosen by."""
        return self._score(next(self._aims())[1]) if self.is_likely else self._nearness

    @property
    def first_row(self) -> np.ndarray:
        """The first recommendation."""
        return self._best_for_the_goal if self.is_likely else self.nearest_miss

    def recommendations(self, most: int | None = None) -> list[Recommendation]:
        """Up to `most` distinct formulations, best first. The best run, if it passed, is last."""
        (why, _), *others = list(self._aims())[:most]
        if not self.is_likely:
            why, others = "Nothing is likely to meet every limit. This should come nearest.", []
        elif self.first_row is self.best_row and not directions(self.goal):
            why = "The best run so far."
        found = [(why, self.first_row)]
        found += [(why, self._best(self._score(weights))) for why, weights in others]
        if self.best_row is not None:
            found.append(("The best run so far.", self.best_row))
        rows = np.array([row for _, row in found])
        return [
            self._described(why, row)
            for i, (why, row) in enumerate(found[:most])
            if self.space.distance_to_nearest(row[None], rows[:i])[0] > APART_FROM_MADE
        ]

    def _misweighed(self, row: np.ndarray, error: float) -> np.ndarray:
        """The row with each dose off by up to this part of it, or by two steps of the balance."""
        rows, bench = np.tile(row, (DRAWS, 1)), self.fitted.settings.bench
        if not self.space.spec.parts or np.isnan(
            (exact := self.space.composition(rows)).total_g[0]
        ):
            return rows[:1]
        doses = rounded(exact, bench).doses
        luck = iter(np.random.default_rng(0).uniform(-1, 1, (DRAWS, sum(map(len, doses)))).T)

        def off(grams: np.ndarray) -> np.ndarray:
            return next(luck) * np.minimum(
                np.maximum(error * grams, 2 * bench.balance_g), grams / 2
            )

        misweighed = [{name: grams + off(grams) for name, grams in each.items()} for each in doses]
        return self.space.rows_of(rows, Composition(exact.space, misweighed))

    def _chance(self, rows: np.ndarray) -> float:
        return float(
            np.mean(np.exp(self.limits.log_chance(rows)) * self.fitted.chance_of_working(rows))
        )

    def _tolerates(self, row: np.ndarray, error: float) -> bool:
        """Whether the chance holds, and no goal loses more than repeats differ anyway."""
        rows = np.vstack([row, self._misweighed(row, error)])
        for name, way in directions(self.goal).items():
            if name in self.fitted.results:
                latent = (gp := self.fitted.gp(name)).predict(rows).latent
                losses = {"max": latent[0] - latent, "min": latent - latent[0]}
                if np.quantile(losses.get(way, np.abs(latent - latent[0])), 0.95) > gp.noise_sd:
                    return False
        least = self._chance(rows[:1]) - TOLERATED_LOSS
        return self._chance(rows[1:]) >= (max(least, SAFE) if self.limits.windows else least)

    def _repeats(self, row: np.ndarray) -> int | None:
        """For their mean to show each limit met, and to place each goal within a useful gain."""
        needed = float(FEWEST_REPEATS)
        for name in self.fitted.settings.modelled(self.goal):
            gp, outcome = self.fitted.gp(name), self.fitted.settings.outcomes[name]
            predicted = gp.predict(row[None])
            if window := self.limits.windows.get(name):
                low, high = gp.scale.window(window)
                if (margin := min(predicted.latent[0] - low, high - predicted.latent[0])) <= 0:
                    return None
                count = (Z95_ONE_SIDED * gp.noise_sd / margin) ** 2
            else:
                noise = gp.scale.change(predicted.latent, gp.noise_sd)
                count = min((Z95 * noise / (outcome.useful_gain or noise or 1)) ** 2, MOST_REPEATS)
            needed = max(needed, REPEATS_OF_A_RATING if outcome.levels else count)
        return math.ceil(needed) if needed <= MOST_REPEATS else None

    @cached_property
    def _gone(self) -> list[str]:
        """The materials that some run had, and that are no longer on offer."""
        rows = self.made[~self.space.allows(self.made)]
        return sorted({n for row in rows for n in gone(self.space.spec, self.space.inputs(row))})

    def _described(self, why: str, row: np.ndarray) -> Recommendation:
        fitted, settings = self.fitted, self.fitted.settings
        inputs = self.space.inputs(row)
        exact = Recipe.of(settings.space, inputs)
        recipe = exact.rounded(settings.bench) if exact else None
        # The model has seen one amount of a fixed part. If that is the index, any error moves it.
        fixed = [part for part in settings.space.parts[1:] if not part.is_varied]
        varies = any(part.is_blend or part.is_varied for part in settings.space.parts)
        is_known = all(fitted.own_count(n) >= ENOUGH_RESULTS for n in settings.modelled(self.goal))
        holds = not self.limits.windows or self._chance(row[None]) >= SAFE
        can_judge_errors = holds and is_known and varies and settings.space.indexed not in fixed
        tolerated = (error for error in reversed(WEIGHING_ERRORS) if self._tolerates(row, error))
        is_same = self.space.distance_to_nearest(fitted.succeeded, row[None]) < 1e-6
        for new in used(settings.space, inputs):
            if old := [name for name in self._gone if new in twins(settings.space, name)]:
                why += f" It has {new} in place of {' and '.join(old)}, which has gone."
        if self.lacking:
            why += f" It leaves out {self.lacking}, with too few results to predict."
        return Recommendation(
            why=why,
            inputs=inputs,
            formulation=settings.describe(inputs),
            weigh_g=recipe.weigh_g if recipe else {},
            sides=recipe.sides if recipe else {},
            predicted=fitted.predictions(row, FEWEST_RESULTS),
            cost=recipe.cost if recipe else None,
            quantities=values_of(settings.space, inputs, recipe, settings.computed),
            chance=self._chance(self._misweighed(row, USUAL_ERROR)),
            weighing_tolerance=next(tolerated, 0.0) if recipe and can_judge_errors else None,
            fixed_parts=[part.name for part in fixed],
            repeats=self._repeats(row),
            made_as=[run.id for run, same in zip(fitted.own, is_same, strict=True) if same],
        )
