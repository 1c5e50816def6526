"""What a normal prediction is worth, in logarithms. Larger outcomes are better here."""

from collections.abc import Callable

import numpy as np
from scipy.special import erfcx, logsumexp, ndtr

TINY = 1e-12


def log_expected_improvement(mean: np.ndarray, sd: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Stable far below the best, after Ament et al. (2023). An sd of 0 is an exact value."""
    sd = np.maximum(sd, TINY)
    z = (mean - best) / sd
    above, below = np.maximum(z, -1), np.clip(-z, 1, 1e6)
    near = np.log(above * ndtr(above) + np.exp(-(above**2) / 2) / np.sqrt(2 * np.pi))
    tail = np.log1p(-below * np.sqrt(np.pi / 2) * erfcx(below / np.sqrt(2)))
    return np.log(sd) + np.where(z > -1, near, tail - z**2 / 2 - np.log(2 * np.pi) / 2)


def log_hypervolume_gain(
    front: np.ndarray, reference: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Expected hypervolume improvement for independent (rows, goals) means and sds.

    Exact, over BoTorch's boxes of the space that the front does not dominate (Yang et al. 2019).
    """
    import torch
    from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning

    boxes = FastNondominatedPartitioning(torch.from_numpy(reference), torch.from_numpy(front))
    lower, upper = boxes.get_hypercell_bounds().numpy()

    def gain(mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        total = np.zeros((len(mean), len(lower)))
        for goal in range(len(reference)):
            edges, box = np.unique(np.r_[lower[:, goal], upper[:, goal]], return_inverse=True)
            beyond = log_expected_improvement(mean[:, [goal]], sd[:, [goal]], edges.clip(max=1e30))
            start, end = beyond[:, box[: len(lower)]], beyond[:, box[len(lower) :]]
            total += start + np.log(np.maximum(-np.expm1(np.minimum(end - start, 0)), 1e-300))
        return logsumexp(total, axis=1)

    return lambda mean, sd: np.concatenate(
        [gain(mean[i : i + 2000], sd[i : i + 2000]) for i in range(0, len(mean), 2000)]
    )
