"""What each run's true value probably is, once its noise is weighed against the runs near it.

It takes milliseconds and NumPy alone, so that `status` can name the same best run as the report.
It never predicts a new formulation: that is the work of `models/`.
"""

from collections.abc import Sequence

import numpy as np

from campaign.domain import Inputs

LENGTHS = np.array([0.25, 0.5, 1, 2, 4])  # of the usual distance between two runs
CURVATURES = np.array([0.03, 0.3, 1])  # the variance beside a straight trend, which has 1
NOISES = np.geomspace(0.002, 1, 14)[:, None]  # standard deviations, of the signal's
USUAL_NOISE, NOISE_SPREAD = 0.05, 1.5  # the prior: a median, and the sd of its logarithm
TINY = 1e-12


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


def nearest(x: np.ndarray, centre: int, among: Sequence[int], count: int) -> list[int]:
    """So many of the positions `among`, in order, whose `coordinates` lie nearest the centre's."""
    places = np.array(among)
    gaps = np.where(places == centre, -1, np.square(x[places] - x[centre]).sum(axis=1))
    return np.sort(places[np.argsort(gaps, kind="stable")[:count]]).tolist()


class Pool:
    """A Gaussian process over some runs' `inputs`, for any values measured on them.

    It has a linear and a Matérn kernel, and is averaged over a grid of lengths and noise levels by
    their marginal likelihoods.
    """

    def __init__(self, inputs: Sequence[Inputs]) -> None:
        x = coordinates(inputs)
        products = x @ x.T
        squares = np.diag(products)
        usual = squares.mean() or 1
        distances = np.sqrt((squares[:, None] + squares - 2 * products).clip(0) / (2 * usual))
        reach = np.sqrt(5) * distances / LENGTHS[:, None, None, None]
        matern = (1 + reach + reach**2 / 3) * np.exp(-reach)
        kernels = 1 + products / usual + CURVATURES[:, None, None] * matern
        signals, axes = np.linalg.eigh(kernels.reshape(-1, *products.shape))
        self._axes = axes.transpose(0, 2, 1)
        # From here on, arrays are (kernels, noises, runs), or broadcast to that.
        totals = signals.clip(0)[:, None] + NOISES**2
        self._inverses, self._precisions = 1 / totals, (1 / totals) @ self._axes**2
        surprise = (np.log(NOISES / USUAL_NOISE) / NOISE_SPREAD) ** 2
        self._penalty = surprise + np.log(totals).sum(axis=2, keepdims=True)

    def _solved(self, values: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """K⁻¹y, and the sum of squares yᵀK⁻¹y, for the values about their median."""
        along = (self._axes @ (np.array(values) - np.median(values)))[:, None]
        squares = (along**2 * self._inverses).sum(axis=2, keepdims=True)
        return (along * self._inverses) @ self._axes, squares

    def true_values(self, values: Sequence[float]) -> list[tuple[float, float]]:
        """The mean and the standard deviation of each run's true value."""
        weights, squares = self._solved(values)
        size = squares.clip(TINY) / len(values)
        variances = size * NOISES**2 * (1 - NOISES**2 * self._precisions)
        deviance = self._penalty + len(values) * np.log(size)
        return _averaged(deviance, values - NOISES**2 * weights, variances)

    def left_out(self, values: Sequence[float]) -> list[tuple[float, float]]:
        """The mean and the standard deviation of each result, as predicted from the others.

        It has no say in the lengths and the noise either (Rasmussen and Williams, 5.4.2).
        """
        weights, squares = self._solved(values)
        errors, others = weights / self._precisions, len(values) - 1
        size = (squares - weights * errors).clip(TINY) / others
        deviance = self._penalty + np.log(self._precisions) + others * np.log(size)
        student = others / max(others - 3, 1)  # few results leave the size itself in doubt
        return _averaged(deviance, values - errors, student * size / self._precisions)


def _averaged(
    deviance: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> list[tuple[float, float]]:
    weights = np.exp((deviance.min(axis=(0, 1)) - deviance) / 2)
    weights /= weights.sum(axis=(0, 1))
    mean = (weights * means).sum(axis=(0, 1))
    sd = np.sqrt((weights * (variances.clip(0) + (means - mean) ** 2)).sum(axis=(0, 1)))
    return list(zip(mean.tolist(), sd.tolist(), strict=True))
