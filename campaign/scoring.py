"""The statistics that test a model, for the core and the plugins."""

import numpy as np


def r_squared(measured: np.ndarray, predicted: np.ndarray) -> float | None:
    """The coefficient of determination, R², with its arguments in scikit-learn's order.

    Args:
        measured: (n,) results, at least one.
        predicted: (n,) predictions of them, in the same unit.

    Returns:
        1 if they agree, and 0 if the mean does as well. None if all the results are equal.
    """
    if not np.ptp(measured):
        return None
    return float(1 - np.mean((predicted - measured) ** 2) / measured.var())


def group_folds(groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Deal rows into folds at random, keeping each group together (shuffled group k-fold).

    Args:
        groups: (rows,) labels. Rows with one label, such as repeats, share a fold.
        folds: How many folds. They get equal numbers of groups, to within one.
        rng: The source of the shuffle.

    Returns:
        (rows,) fold numbers, from 0.
    """
    distinct, of_row = np.unique(groups, return_inverse=True)
    return rng.permutation(len(distinct))[of_row] % folds


def variance_calibration(z: np.ndarray, prior_weight: float, count: int | None = None) -> float:
    """The factor on a model's variance that its held-out errors call for (Bachoc 2013).

    It is their mean square, shrunk toward 1 so that a few errors do not decide.

    Args:
        z: Held-out errors, each in the standard deviations that the model gave. It may be empty.
        prior_weight: How many errors the model's own variance counts for; above 0.
        count: How many independent errors `z` stands for, if not one each.
    """
    count = len(z) if count is None else count
    mean_square = np.mean(z**2) if count else 0.0
    return float((count * mean_square + prior_weight) / (count + prior_weight))
