"""The Pareto front: the results that no other dominates."""

import numpy as np


def pareto_front(values: np.ndarray) -> np.ndarray:
    """For (rows, goals) values, whether each row is one that no other beats. Larger is better."""
    on_front = np.ones(len(values), dtype=bool)
    for i in np.argsort(-values.sum(axis=1)):
        if on_front[i]:
            on_front &= ~((values <= values[i]).all(axis=1) & (values < values[i]).any(axis=1))
    return on_front
