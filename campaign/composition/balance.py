"""Rounding a composition to whole steps of the balance."""

import numpy as np

from campaign.composition.composition import Composition
from campaign.domain import Bench, Measure

TIE_DECIMALS = 6
"""Remainders that agree to this many decimals tie, and the earlier material gets the step."""


def _apportioned(masses: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(runs, doses) whole steps that sum to each run's `steps`, by largest remainder."""
    total = masses.sum(axis=1, keepdims=True)
    exact = (steps[:, None] * masses / np.where(total > 0, total, 1)).round(TIE_DECIMALS)
    whole = np.floor(exact)
    lacking = steps - whole.sum(axis=1)
    if (short := lacking > 0).any():
        order = np.argsort((whole - exact)[short].round(TIE_DECIMALS), axis=1, kind="stable")
        whole[short] += np.argsort(order, axis=1) < lacking[short, None]
    return whole


def _split(total_g: np.ndarray, in_b: np.ndarray, bench: Bench) -> np.ndarray:
    """The grams for side B in whole steps. Neither side gets a dose that is too small to weigh."""
    total, steps = (np.round(grams / bench.balance_g) for grams in (total_g, in_b))
    least = bench.dose_steps
    nearest = np.where(2 * steps < total, 0, total)
    is_trace = np.minimum(steps, total - steps) < least / 2
    weighable = np.where(is_trace | (total < 2 * least), nearest, steps.clip(least, total - least))
    return weighable * bench.balance_g


def rounded(exact: Composition, bench: Bench) -> Composition:
    """One batch in whole steps of the balance that add up to its mass. Its columns are arrays.

    A weight per cent is rounded first, which keeps a fixed one the same on every sheet.
    """
    columns = np.broadcast_arrays(*(grams for each in exact.doses for grams in each.values()))
    masses = np.column_stack(columns)
    owners = np.repeat(range(len(exact.doses)), list(map(len, exact.doses)))
    steps, is_left = np.zeros(masses.shape), np.ones(len(owners), dtype=bool)
    for position, part in enumerate(exact.space.parts):
        if part.measure == Measure.WT_PERCENT:
            own = np.atleast_1d(bench.batch_steps * exact.wt_percent(exact.part_g(part)) / 100)
            is_own = owners == position
            steps[:, is_own] = _apportioned(masses[:, is_own], own.round(TIE_DECIMALS).round())
            is_left &= ~is_own
    steps[:, is_left] = _apportioned(masses[:, is_left], bench.batch_steps - steps.sum(axis=1))
    grams = iter(np.ascontiguousarray(steps.T) * bench.balance_g)
    doses = [{name: next(grams) for name in each} for each in exact.doses]
    whole = Composition(exact.space, doses, exact.given)
    totals = {name: grams for each in doses for name, grams in each.items()}
    in_b = {name: _split(totals[name], grams, bench) for name, grams in whole.in_b.items()}
    return Composition(exact.space, doses, exact.given, in_b) if in_b else whole
