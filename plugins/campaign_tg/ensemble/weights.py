"""The weights with which the paper's pipeline averages its models."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog


def least_mae_weights(predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the non-negative weights, summing to 1, whose average has the least MAE from `y`.

    `predictions` are out of fold, (rows, members). The linear programme splits each error into a
    part above and a part below, and minimises both.
    """
    rows, members = predictions.shape
    errors = sparse.eye_array(rows)
    equations = sparse.block_array(
        [[predictions, -errors, errors], [np.ones((1, members)), None, None]]
    )
    cost = np.concatenate([np.zeros(members), np.ones(2 * rows)])
    weights = linprog(cost, A_eq=equations, b_eq=np.append(y, 1)).x[:members].clip(min=0)
    return weights / weights.sum()
