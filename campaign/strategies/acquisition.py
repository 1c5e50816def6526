"""Acquisition functions for normal predictions, as logarithms. Larger outcomes are better here."""

import numpy as np
from scipy.special import erfcx, ndtr

TINY, CHUNK = 1e-12, 64


def log_expected_improvement(mean: np.ndarray, sd: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The logarithm of the expected amount by which a normal variable exceeds `best`.

    The arrays broadcast. It stays accurate far below the best, after Ament et al. (2023). An sd of
    0 is an exact value.
    """
    sd = np.maximum(sd, TINY)
    z = (mean - best) / sd
    above, below = np.maximum(z, -1), np.clip(-z, 1, 1e6)
    near = np.log(above * ndtr(above) + np.exp(-(above**2) / 2) / np.sqrt(2 * np.pi))
    tail = np.log1p(-below * np.sqrt(np.pi / 2) * erfcx(below / np.sqrt(2)))
    return np.log(sd) + np.where(z > -1, near, tail - z**2 / 2 - np.log(2 * np.pi) / 2)


class HypervolumeGain:
    """The expected hypervolume improvement over a Pareto `front` (points, goals).

    Volume is counted from `reference` (goals,). It is exact, over boxes that tile what the front
    does not dominate (Yang et al. 2019).
    """

    def __init__(self, front: np.ndarray, reference: np.ndarray) -> None:
        self._lower, self._upper = reference[None].copy(), np.full((1, len(reference)), np.inf)
        # Taken in order along one goal, the points make few boxes.
        for point in front[np.argsort(-front[:, 0])]:
            self.add(point)

    def add(self, point: np.ndarray) -> None:
        """Put a point on the front: cut what it dominates out of the boxes that it reaches into."""
        lower, upper = self._lower, self._upper
        if not (is_cut := (lower < point).all(axis=1)).any():
            return
        lows, ups, low, up = [lower[~is_cut]], [upper[~is_cut]], lower[is_cut], upper[is_cut]
        for goal, value in enumerate(point):
            beyond = up[:, goal] > value
            lows.append(np.where(np.arange(len(point)) == goal, value, low[beyond]))
            ups.append(up[beyond])
            up[:, goal] = np.minimum(up[:, goal], value)
        self._lower, self._upper = np.vstack(lows), np.vstack(ups)

    def _of_few(self, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        count = len(self._lower)
        volumes, log_size = np.ones((count, len(mean))), np.zeros(len(mean))
        for goal in range(mean.shape[1]):
            ends = np.r_[self._lower[:, goal], self._upper[:, goal]]
            edges, box = np.unique(ends, return_inverse=True)
            beyond = log_expected_improvement(
                mean[:, goal], sd[:, goal], edges.clip(max=1e30)[:, None]
            )
            log_size += beyond[0]
            relative = np.exp(beyond - beyond[0])
            volumes *= relative[box[:count]] - relative[box[count:]]
        return log_size + np.log(volumes.sum(axis=0).clip(1e-300))

    def __call__(self, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """Its logarithm (rows,), for independent predictions with (rows, goals) means and sds."""
        parts = (slice(i, i + CHUNK) for i in range(0, len(mean), CHUNK))
        return np.concatenate([self._of_few(mean[part], sd[part]) for part in parts])
