"""Uniform draws from the shares that obey linear bounds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Polytope:
    """Shares x that sum to 1, with low <= x <= high and floor <= weights @ x <= ceiling."""

    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray
    floor: np.ndarray
    ceiling: np.ndarray

    @property
    def stacked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Bounds and constraints as one matrix, with its lower and upper limits."""
        matrix = np.vstack([np.eye(len(self.low)), self.weights])
        return matrix, np.r_[self.low, self.floor], np.r_[self.high, self.ceiling]

    def contains(self, x: np.ndarray) -> np.ndarray:
        """Whether each of the (rows, materials) meets every bound and constraint."""
        _, lower, upper = self.stacked
        values = np.hstack([x, x @ self.weights.T])
        return ((values >= lower - 1e-10) & (values <= upper + 1e-10)).all(axis=1)

    def by_rejection(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform (rows, materials) draws by rejection: fewer than `count` if the bounds are
        tight."""
        free = self.high > self.low
        kept, found = [], 0
        while found < count:
            x = np.tile(self.low, (min(max(2 * count, 500), 100_000), 1))
            if free.any():
                x[:, free] += (1 - self.low.sum()) * rng.dirichlet(np.ones(free.sum()), len(x))
            kept.append(x[self.contains(x)])
            found += len(kept[-1])
            if len(kept[-1]) < 0.02 * len(x):
                break
        return np.vstack(kept)[:count]

    def corners(self, rng: np.random.Generator) -> np.ndarray:
        """Enough (vertices, materials) to span it, found by linear programming; none if it is
        empty.
        """
        from scipy.optimize import LinearConstraint, milp

        matrix, lower, upper = self.stacked
        size = len(self.low)
        rules = [LinearConstraint(matrix, lower, upper), LinearConstraint(np.ones(size), 1, 1)]
        aims = matrix[upper > lower]
        aims = np.vstack([aims + 1e-3 * rng.normal(size=aims.shape), rng.normal(size=(4, size))])
        found = []
        for aim in np.vstack([aims, -aims]):
            if (vertex := milp(aim, constraints=rules).x) is None:
                return np.empty((0, size))
            found.append(vertex)
        return np.array(found)

    def walk(self, corners: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """So many nearly uniform draws by hit-and-run (Smith 1984), each from a chain of its own.

        Directions are mixtures of the corners about their centre, so they follow a thin shape and
        keep every equality.
        """
        matrix, lower, upper = self.stacked
        centre = corners.mean(axis=0)
        _, lengths, axes = np.linalg.svd(corners - centre, full_matrices=False)
        axes = (axes * lengths[:, None])[lengths > 1e-7]
        x = np.tile(centre, (count, 1))
        moving = np.abs(axes @ matrix.T).max(axis=0, initial=0) > 1e-7
        matrix, lower, upper = matrix[moving], lower[moving, None], upper[moving, None]
        for _ in range(min(20 + 10 * len(axes), 200) if len(axes) else 0):
            direction = rng.normal(size=(count, len(axes))) @ axes
            now, speed = matrix @ x.T, matrix @ direction.T
            to_lower, to_upper = (lower - now) / speed, (upper - now) / speed
            back = np.minimum(to_lower, to_upper).max(axis=0)
            forth = np.maximum(to_lower, to_upper).min(axis=0)
            x += (back + rng.random(count) * (forth - back))[:, None] * direction
        return x.clip(self.low, self.high)
