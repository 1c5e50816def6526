"""Which results are of one formulation, and so one test of a model however many they are."""

import numpy as np

from campaign.models import BASELINE, Results
from campaign.spaces.space import Space

TWO_WEIGHINGS = 0.04  # of a dose: a sheet allows each to miss it by 2 %
ROUNDING, DRIFT = 0.01, 0.02  # of the range: of an amount in a table, and of an oven's setting
FEWEST_IN_SPACE = 30  # formulations, however narrow the ranges are
AS_WRITTEN = 0.1
"""Of the tolerance, for another source. A large one has a near neighbour of every formulation."""


def _tolerances(space: Space, rows: np.ndarray) -> np.ndarray:
    """(rows, inputs): how far each input may differ between two batches of one formulation."""
    weighed, least = np.abs(rows), np.full(len(space.names), ROUNDING)
    for column, name in enumerate(space.names):
        if column in space.axes or column in space.observed:
            weighed[:, column], least[column] = 0, DRIFT
        elif name in space.spec.amounts and "%" in space.spec.amounts[name].measure.unit:
            weighed[:, column] *= 1 - weighed[:, column] / 100
    freedom = max(len(space.names) - len(space.blends) - len(space.observed), 1)
    widest = space.widths * FEWEST_IN_SPACE ** (-1 / freedom)
    return np.clip(TWO_WEIGHINGS * weighed, least * space.widths, widest)


def first_of_formulation(space: Space, results: Results) -> np.ndarray:
    """For each result, the position of the first result of the same formulation.

    That is its own position unless an earlier result's inputs differ by no more than two weighings
    of one sheet can. What is only observed, such as the humidity, makes no other formulation.
    """
    rows, first = results.rows, np.arange(len(results))
    if not rows.size:
        return first
    tolerances = _tolerances(space, rows)
    strictness = np.where(results.is_own, 1, AS_WRITTEN)[:, None]
    # Sorting by the most telling input leaves few rows to compare each with.
    column = np.argmax(rows.std(axis=0) / tolerances.mean(axis=0))
    order = np.argsort(rows[:, column])
    ends = rows[:, [column]] + tolerances[:, [column]] * [-1, 1]
    for i, (start, end) in enumerate(np.searchsorted(rows[order, column], ends)):
        earlier = order[start:end][order[start:end] < i]
        is_alike = np.abs(rows[earlier] - rows[i]) < tolerances[i] * strictness[earlier]
        if len(alike := earlier[is_alike.all(axis=1)]):
            first[i] = first[alike.min()]
    return first


def is_unseen(space: Space, results: Results) -> np.ndarray:
    """Whether each result is the first of its formulation. No other result can test a model."""
    return first_of_formulation(space, results) == np.arange(len(results))


def learnt_from(model: str, results: Results, is_first: np.ndarray) -> Results:
    """What a model under test is fitted to. `is_first` is what `is_unseen` says of the results.

    The baseline takes each formulation once. A control that was made twenty times would pull its
    mean aside, and so flatter every other model.
    """
    return results[is_first] if model == BASELINE else results
