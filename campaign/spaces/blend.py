"""Blends as rows of shares: drawing them, varying them, and putting them on the balance's grid."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from campaign.composition.allowed import Precision, blend_is_allowed
from campaign.domain import Bench, Part, SumLimit
from campaign.domain.bench import TRACE_SHARE, TRACE_STEPS
from campaign.errors import CampaignError
from campaign.spaces.polytope import Polytope

Generator = np.random.Generator
Steps = float | np.ndarray
"""The balance's steps in the whole part: one number, or (rows, 1)."""


def _polytope(part: Part, limits: Iterable[SumLimit]) -> Polytope:
    rules = [
        ([limit.weights.get(name, 0.0) for name in part.ingredients], limit.low, limit.high)
        for limit in limits
        if limit.weights.keys() <= part.ingredients.keys()
    ]
    return Polytope(
        np.array([each.least for each in part.ingredients.values()]),
        np.array([each.most for each in part.ingredients.values()]),
        np.array([rule[0] for rule in rules]).reshape(len(rules), len(part.ingredients)),
        np.array([rule[1] for rule in rules]),
        np.array([rule[2] for rule in rules]),
    )


class Blend:
    """The shares of one blended part, which are `columns` of a space's rows.

    Its methods take and give `x`, (rows, materials), whose rows sum to 1. The part weighs about
    `steps` steps of the balance, of which a material gets none or at least `dose`, by the bench.
    """

    def __init__(
        self, part: Part, columns: slice, limits: Sequence[SumLimit], steps: int, bench: Bench
    ) -> None:
        self.part, self.columns, self.size = part, columns, len(part.ingredients)
        self.limits, self.region = limits, _polytope(part, limits)
        self.weights = np.array([each.grams_per_share for each in part.ingredients.values()])
        self.steps, self.dose, self.avoids_traces = steps, bench.dose_steps, bench.avoids_traces
        self.cap = max(1, min(part.max_components or self.size, steps // max(self.dose, 1)))
        self.usable = self.region.high > 0
        self.typical = np.array([part.typical.shares.get(name, 0.0) for name in part.ingredients])

    def _exact_steps(self, x: np.ndarray, steps: Steps) -> np.ndarray:
        mass = x * self.weights
        return steps * mass / (mass.sum(axis=1, keepdims=True) + 1e-300)

    def _is_weighable(self, x: np.ndarray) -> np.ndarray:
        """Whether each row is allowed, if the part has its usual mass."""
        shares = dict(zip(self.part.ingredients, np.ascontiguousarray(x.T), strict=True))
        dosed = ((x == 0) | (self._exact_steps(x, self.steps) >= self.dose - 1e-6)).all(axis=1)
        in_steps = Precision(step_g=1)
        return dosed & blend_is_allowed(self.part, self.limits, shares, self.steps, in_steps)

    def normalised(self, x: np.ndarray) -> np.ndarray:
        """The rows scaled to sum to 1 within the bounds, by the shares that have room to move."""
        low, high = self.region.low, self.region.high * (x > 0)
        x = x.clip(low, high)
        missing = 1 - x.sum(axis=1, keepdims=True)
        room = np.where(missing > 0, high - x, x - low)
        return x + missing * room / (room.sum(axis=1, keepdims=True) + 1e-300)

    def least_shares(self, x: np.ndarray, steps: Steps) -> np.ndarray:
        """(rows, materials): the least share of each material that is worth weighing."""
        per_step = (x @ self.weights)[:, None] / self.weights / steps
        if not self.avoids_traces:
            return self.dose * per_step
        # However many materials there are, and however little of the part, all must fit in it.
        trace = np.minimum(TRACE_SHARE * self.region.high, 0.1 / self.size) * (self.region.low == 0)
        weighable = np.minimum(TRACE_STEPS * per_step, 0.8 / self.size)
        return np.maximum(trace, np.minimum(weighable, (self.region.low + self.region.high) / 2))

    def within_bounds(self, x: np.ndarray, steps: Steps) -> np.ndarray:
        """The rows without traces and surplus components, scaled to sum to 1 within the bounds."""
        low, high = self.region.low, self.region.high
        x = np.where(self.usable, np.maximum(x, low) + 1e-15, 0)
        used = (self._exact_steps(x, steps) >= max(self.dose, 1) / 2) | (low > 0)
        if self.avoids_traces:
            used &= (2 * x >= self.least_shares(x, steps)) | (low > 0)
        if self.cap < self.size:
            used &= np.argsort(np.argsort(-(x + (low > 0)), axis=1), axis=1) < self.cap
        x = np.where(used | ~used.any(axis=1, keepdims=True), x, 0)
        for _ in range(self.size + 2):
            x /= x.sum(axis=1, keepdims=True)
            dose = self.least_shares(x, steps)
            least = np.where(x > 0, np.minimum(np.maximum(low, dose), high), 0)
            clipped = np.clip(x, least, high)
            if (np.abs(clipped - x) < 0.01 / steps).all():
                break
            missing = 1 - clipped.sum(axis=1, keepdims=True)
            room = np.where(missing > 0, (clipped < high) * clipped, clipped - least)
            x = np.maximum(
                clipped + missing * room / (room.sum(axis=1, keepdims=True) + 1e-300), least
            )
        return x

    def as_weighed(self, x: np.ndarray) -> np.ndarray:
        """The nearest rows on the balance's grid. Some may still break a rule."""
        exact = self._exact_steps(self.within_bounds(x, self.steps), self.steps)
        steps = np.floor(exact + 1e-9)
        rank = np.argsort(np.argsort(steps - exact, axis=1), axis=1)
        steps += rank < self.steps - steps.sum(axis=1, keepdims=True)
        moles = steps / self.weights
        return moles / moles.sum(axis=1, keepdims=True)

    def settle(self, x: np.ndarray) -> np.ndarray:
        """The rows as they would be weighed, without those that then break a rule."""
        x = self.as_weighed(x)
        return x[self._is_weighable(x)]

    def _on_faces(self, sizes: np.ndarray, rng: Generator) -> np.ndarray:
        """Draws that use the required components and random others, `sizes` in all."""
        low = self.region.low
        luck = rng.random((len(sizes), self.size)) + (low > 0) - ~self.usable
        used = np.argsort(np.argsort(-luck, axis=1), axis=1) < sizes[:, None]
        draws = rng.exponential(size=used.shape) * used
        return low + (1 - low.sum()) * draws / draws.sum(axis=1, keepdims=True)

    @cached_property
    def _corners(self) -> np.ndarray:
        return self.region.corners(np.random.default_rng(0))

    def sample(self, count: int, rng: Generator) -> np.ndarray:
        """So many allowed rows, drawn uniformly. Raises CampaignError if none can be weighed."""
        more = count + count // 4 + 50
        if self.cap < self.usable.sum():
            x = self._with_few_components(more, rng)
        elif len(x := self.region.by_rejection(more, rng)) < more and len(self._corners):
            x = self.region.walk(self._corners, more, rng)
        if len(x := self.settle(x)) < min(count, 50):
            x = rng.permutation(np.vstack([x, self._around_solutions(more, rng)]))
        return x[rng.integers(len(x), size=count)] if len(x) < count else x[:count]

    def _with_few_components(self, count: int, rng: Generator) -> np.ndarray:
        """Draws that break a bound are rejected; only if nearly all do are they pushed inside."""
        kept = np.empty((0, self.size))
        for _ in range(20):
            x = self._on_faces(np.full(max(2 * count, 500), self.cap), rng)
            if len(kept := np.vstack([kept, x[self.region.contains(x)]])) >= count:
                break
        return kept[: 2 * count] if len(kept) >= min(count, 50) else x

    def _around_solutions(self, count: int, rng: Generator) -> np.ndarray:
        """When the rules are too tight for chance, start from blends that a solver finds."""
        found = [self._solutions]
        for used in np.unique(self._solutions > 0, axis=0):
            face = replace(self.region, high=self.region.high * used)
            if len(corners := face.corners(rng)):
                found.append(self.settle(face.walk(corners, count // 8 + 1, rng)))
        return np.vstack(found)

    @cached_property
    def _solutions(self) -> np.ndarray:
        """Allowed blends from an integer programme over balance steps and which are used."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        matrix, lower, upper = self.region.stacked
        # Bounds that leave no room hold only to one step of the balance.
        step, size = np.abs(matrix).max(axis=1) * self.part.share_spread / self.steps, self.size
        room = np.r_[np.ptp(list(self.part.share_ranges.values()), axis=1), (upper - lower)[size:]]
        slack = np.where(upper == 0, 0, 0.99 * Precision().slack(room, step)) + 1e-10
        one, eye, nothing = np.ones((1, size)), np.eye(size), np.zeros((1, size))
        moles = self.weights.mean() / self.weights
        at_least = np.vstack([matrix - (lower - slack)[:, None], (upper + slack)[:, None] - matrix])
        at_least = at_least[np.isfinite(at_least).all(axis=1)] * moles
        rules = [
            LinearConstraint(np.hstack([at_least, 0 * at_least]), 0),
            LinearConstraint(np.hstack([one, nothing]), self.steps, self.steps),
            LinearConstraint(np.hstack([nothing, one]), 1, self.cap),
            LinearConstraint(np.hstack([eye, -max(self.dose, 1) * eye]), 0),
            LinearConstraint(np.hstack([eye, -self.steps * eye]), ub=0),
        ]
        bounds = Bounds(np.r_[nothing[0], self.region.low > 0], np.r_[one[0] * self.steps, one[0]])
        found = np.empty((0, size))
        for aim in np.random.default_rng(0).normal(size=(12, size)):
            steps = milp(
                np.r_[nothing[0], aim - 1],
                constraints=rules,
                integrality=1,
                bounds=bounds,
                options={"node_limit": 2000, "mip_rel_gap": 0.1},
            ).x
            if steps is None:
                break
            amounts = np.abs(steps[:size].round()) * moles
            found = np.vstack([found, amounts / amounts.sum()])
        if not len(found := found[self._is_weighable(found)]):
            raise CampaignError(
                f"No batch can be weighed that meets all the limits of the {self.part.name}.",
                "Loosen one of them, raise batch_g or lower min_dose_g.",
            )
        return found

    def spread(self, count: int, rng: Generator) -> np.ndarray:
        """So many allowed rows for a search: half inside, and half on faces, edges and vertices."""
        sizes = np.minimum(rng.geometric(0.3, count // 2) + (self.region.low > 0).sum(), self.cap)
        faces = self.settle(np.vstack([np.eye(self.size), self._on_faces(sizes, rng)]))
        inside = self.sample(max(count - len(faces), 1), rng)
        return rng.permutation(np.vstack([faces, inside]))[:count]

    def near(self, x: np.ndarray, others: np.ndarray, scale: float, rng: Generator) -> np.ndarray:
        """Each row moved by about `scale` of its range, not yet settled.

        A row is shaken, or trades one material for another, or slides toward its row of `others`,
        which keeps equalities.
        """
        count, rows = len(x), np.arange(len(x))
        width = self.region.high - self.region.low
        shake = scale * width * rng.normal(size=x.shape)
        shaken = x + np.where((x > 0) & (rng.random(x.shape) < 0.6), shake, 0)
        giver = np.argmax(rng.random(x.shape) * (x > self.region.low), axis=1)
        taker = rng.integers(self.size, size=count)
        amount = np.where(rng.random(count) < 0.15, 1, scale * np.abs(rng.normal(size=count)))
        amount = np.minimum(amount, (x - self.region.low)[rows, giver])
        amount = np.minimum(amount, (self.region.high - x)[rows, taker])
        traded = x.copy()
        traded[rows, giver] -= amount
        traded[rows, taker] += amount
        slid = x + 2 * scale * rng.normal(size=(count, 1)) * (others - x)
        kind = rng.random((count, 1))
        return np.where(kind < 0.35, shaken, np.where(kind < 0.8, traded, slid)).clip(0)
