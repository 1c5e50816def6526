"""Inputs that vary on their own: process variables, and the choice of a material."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from campaign.domain import Variable

Generator = np.random.Generator
MANY = 100_000


class Labels:
    """A choice among names, held in a row as the name's position.

    `levels` are the positions on offer. Old runs may bring further names, which are added to
    `labels` and never drawn.
    """

    width = 1.0

    def __init__(self, offered: Iterable[str]) -> None:
        self.labels = list(offered)
        self.levels = np.arange(len(self.labels), dtype=float)

    def to_number(self, value: float | str) -> float:
        """A name's position, which a new name gets here."""
        if (label := str(value)) not in self.labels:
            self.labels.append(label)
        return self.labels.index(label)

    def to_value(self, number: float) -> Any:
        """The name at a position."""
        return self.labels[int(number)]

    def sample(self, count: int, rng: Generator, ends: float = 0) -> np.ndarray:
        """So many positions, all equally likely. `ends` has no meaning for names."""
        return rng.choice(self.levels, count)

    def near(self, column: np.ndarray, scale: float, rng: Generator) -> np.ndarray:
        """The positions with some drawn anew: the more of them, the larger the `scale`."""
        return np.where(
            rng.random(len(column)) < scale + 0.1, self.sample(len(column), rng), column
        )

    def snap(self, column: np.ndarray) -> np.ndarray:
        """The positions as they are, since none lies between two names."""
        return column


class Numbers:
    """A numeric input from `low` to `high`. `levels` has every value if they can be listed.

    A range with no step is given one of about a thousandth of its width.
    """

    def __init__(self, variable: Variable) -> None:
        (self.low, self.high), self.width = variable.span, variable.width
        self.step = variable.step or 10.0 ** math.floor(math.log10(self.width) - 2.5)
        self.is_stepped = bool(variable.step)
        self.last = math.floor((self.high - self.low) / self.step + 1e-9)
        self.levels: np.ndarray | None = None
        if variable.values:
            self.levels = np.sort(variable.values)
        elif (variable.step or not self.last) and self.last < MANY:
            self.levels = self.low + self.step * np.arange(self.last + 1)

    def to_number(self, value: float | str) -> float:
        """A value as a row holds it, which is as it is."""
        return float(value)

    def to_value(self, number: float) -> Any:
        """A row's number without the rounding error of its steps."""
        return float(f"{number:.12g}") if abs(number) > 1e-12 * self.width else 0.0

    def sample(self, count: int, rng: Generator, ends: float = 0) -> np.ndarray:
        """So many values on offer, drawn uniformly.

        With `ends`, about that fraction of a range's draws lies on each of its limits.
        """
        if self.levels is not None:
            return rng.choice(self.levels, count)
        return self.snap(self.low + self.width * rng.uniform(-ends, 1 + ends, count))

    def near(self, column: np.ndarray, scale: float, rng: Generator) -> np.ndarray:
        """The values with half of them moved by about `scale` of the range, not yet snapped."""
        reach = max(scale, 0 if self.levels is None else 0.7 / len(self.levels)) * self.width
        return column + reach * rng.normal(size=len(column)) * (rng.random(len(column)) < 0.5)

    def snap(self, column: np.ndarray) -> np.ndarray:
        """The nearest value on offer to each."""
        if self.levels is not None:
            return self.levels[np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, column)]
        return self.low + self.step * np.round((column - self.low) / self.step).clip(0, self.last)
