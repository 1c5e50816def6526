"""Arithmetic that reads the same for one run and for many.

A column is a float for one run, or a NumPy array with an entry for each run. One run needs no
NumPy, which would double the time that `record` takes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Column = Any


@dataclass(frozen=True, eq=False)
class Chosen:
    """A column of names, such as each run's catalyst: its `positions` among the `names`."""

    names: Sequence[str]
    positions: Column


Name = str | Chosen


def lookup(name: Name, value: Callable[[str], Any]) -> Column:
    """The value of each run's name."""
    if isinstance(name, str):
        return value(name)
    import numpy as np

    return np.array([value(each) for each in name.names])[name.positions]


def where(condition: Column, if_true: Column, if_false: Column) -> Column:
    """For each run, the one or the other."""
    if isinstance(condition, bool):
        return if_true if condition else if_false
    import numpy as np

    return np.where(condition, if_true, if_false)


def quotient(dividend: Column, divisor: Column, by_zero: float = math.nan) -> Column:
    """The quotient, or `by_zero` where the divisor is 0."""
    is_zero = divisor == 0
    return where(is_zero, by_zero, dividend / (divisor + is_zero))


def is_known(column: Column) -> Column:
    """Whether each value is a number, and not NaN."""
    return column == column


def negated(condition: Column) -> Column:
    """The opposite of a condition. `not` fails on an array, and `~` on a bool."""
    return condition ^ True


def clipped(value: Column, low: Column, high: Column) -> Column:
    """The value, or the bound that it passes."""
    return where(value < low, low, where(value > high, high, value))


def power(base: Column, exponent: Column) -> Column:
    """The power; NaN or infinite where that is no real number, or too large."""
    if isinstance(base, int | float) and isinstance(exponent, int | float):
        try:
            return math.pow(base, exponent)
        except (ValueError, OverflowError):
            return math.nan
    import numpy as np

    with np.errstate(all="ignore"):
        return np.float_power(base, exponent)
