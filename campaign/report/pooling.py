"""What each run's true value probably is, once its noise is weighed against the runs near it.

It takes milliseconds and NumPy alone, so that `status` can name the same best run as the report.
It never predicts a new formulation: that is the work of `models/`.
"""

from collections.abc import Sequence

import numpy as np

from campaign.domain import Inputs

LENGTHS = (0.25, 0.5, 1, 2, 4)  # of the usual distance between two runs
CURVATURES = (0.03, 0.3, 1)  # the variance beside a straight trend, which has 1
NOISES = np.geomspace(0.002, 1, 14)  # standard deviations, of the signal's
USUAL_NOISE, NOISE_SPREAD = 0.05, 1.5  # the prior: a median, and the sd of its logarithm


def coordinates(inputs: Sequence[Inputs]) -> np.ndarray:
    """(runs, columns): each number over its range among the runs, and a column for each label."""
    columns = []
    for name in inputs[0]:
        values = [each.get(name) for each in inputs]
        if labels := sorted({value for value in values if isinstance(value, str)}):
            columns += [np.array([value == label for value in values]) * 0.7 for label in labels]
        elif known := [value for value in values if value is not None]:
            numbers = np.array([known[0] if v is None else v for v in values], dtype=float)
            columns.append(numbers / (np.ptp(numbers) or 1))
    found = np.reshape(columns, (-1, len(inputs))).T
    return found - found.mean(axis=0)


def nearest(inputs: Sequence[Inputs], centre: int, count: int) -> list[int]:
    """The positions, in order, of so many formulations that lie nearest the one at `centre`."""
    x = coordinates(inputs)
    gaps = np.square(x - x[centre]).sum(axis=1)
    gaps[centre] = -1
    return sorted(np.argsort(gaps, kind="stable")[:count].tolist())


def pooled(inputs: Sequence[Inputs], values: Sequence[float]) -> list[tuple[float, float]]:
    """The mean and the standard deviation of each run's true value.

    It is a Gaussian process with a linear and a Matérn kernel, averaged over a grid of lengths and
    noise levels by their marginal likelihoods. Results that need no noise stay as they are.
    """
    x, measured, count = coordinates(inputs), np.array(values), len(values)
    if not (unit := measured.std()):
        return [(value, 0.0) for value in values]
    y, products = (measured - measured.mean()) / unit, x @ x.T
    squares = np.diag(products)
    usual = squares.mean() or 1
    distances = np.sqrt((squares[:, None] + squares - 2 * products).clip(0) / (2 * usual))
    noises = NOISES[:, None] ** 2
    prior = -0.5 * (np.log(NOISES / USUAL_NOISE) / NOISE_SPREAD) ** 2
    fits = []
    for length in LENGTHS:
        reach = np.sqrt(5) * distances / length
        matern = (1 + reach + reach**2 / 3) * np.exp(-reach)
        for curvature in CURVATURES:
            signals, axes = np.linalg.eigh(1 + products / usual + curvature * matern)
            totals, along = signals.clip(0) + noises, axes.T @ y
            size = (along**2 / totals).mean(axis=1, keepdims=True)
            likelihood = -0.5 * (count * np.log(size[:, 0]) + np.log(totals).sum(axis=1))
            kept = 1 - noises / totals
            fits.append(
                (likelihood + prior, (kept * along) @ axes.T, size * noises * (kept @ axes.T**2))
            )
    scores, means, variances = (np.concatenate(each) for each in zip(*fits, strict=True))
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    mean = weights @ means
    sd = np.sqrt(weights @ (variances + (means - mean) ** 2))
    return list(zip((measured.mean() + unit * mean).tolist(), (unit * sd).tolist(), strict=True))
