"""The amount of a part, whose range may depend on a choice, and which may be left out."""

from collections.abc import Iterator

import numpy as np

from campaign.domain import ABSENT, Part
from campaign.domain.bench import TRACE_SHARE, TRACE_STEPS
from campaign.spaces.axes import Labels, Numbers

Generator = np.random.Generator
LEFT_OUT = 0.3  # of the draws, for an optional part


class Dose:
    """The amount of one part, in phr, weight per cent or as an index, held in `column` of the rows.

    If the part chooses a material, `choice` is that choice's column and axis, and each material may
    have a range of its own. An amount of 0 means that the part is left out.
    """

    def __init__(self, part: Part, column: int, choice: tuple[int, Labels] | None) -> None:
        self.part, self.column, self.choice = part, column, choice
        self.ranges = [Numbers(dose) for dose in part.doses]
        levels = [each.levels for each in self.ranges]
        self.levels: np.ndarray | None = None
        if all(each is not None for each in levels):
            self.levels = np.unique(np.concatenate([*levels, [0.0] if part.optional else []]))

    def _which(self, rows: np.ndarray) -> np.ndarray:
        """For each row, the position of its range."""
        if not self.choice or len(self.ranges) == 1:
            return np.zeros(len(rows), dtype=int)
        column, axis = self.choice
        doses, offered = self.part.doses, self.part.offered
        positions = [
            doses.index(self.part.ingredients[n].dose) if n in offered else 0 for n in axis.labels
        ]
        return np.array(positions)[rows[:, column].astype(int)]

    def _by_range(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Numbers]]:
        which = self._which(rows)
        return ((which == position, each) for position, each in enumerate(self.ranges))

    def _is_unchosen(self, rows: np.ndarray) -> np.ndarray:
        if not (self.choice and self.part.optional):
            return np.zeros(len(rows), dtype=bool)
        return rows[:, self.choice[0]] == self.choice[1].to_number(ABSENT)

    def ends(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most amount, each (rows,), for when the part is in the row."""
        low, high = np.array([(each.low, each.high) for each in self.ranges])[self._which(rows)].T
        return low, high

    def is_continuous(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row's amount may be anything in a range, and not only from steps or a
        list."""
        return np.array([dose.is_continuous for dose in self.part.doses])[self._which(rows)]

    def sample(self, rows: np.ndarray, rng: Generator, ends: float = 0) -> np.ndarray:
        """An amount for each row, drawn uniformly from the range of its choice.

        `ends` is as in `Numbers.sample`. An optional part is left out of some.
        """
        amount = np.zeros(len(rows))
        for chosen, numbers in self._by_range(rows):
            amount[chosen] = numbers.sample(int(chosen.sum()), rng, ends)
        if self.part.optional and not self.choice and self.part.span[0] > 0:
            amount[rng.random(len(rows)) < LEFT_OUT] = 0
        return np.where(self._is_unchosen(rows), 0, amount)

    def carried(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Amounts for the rows `after` a change of choice, each at the same place in its new
        range."""
        (low, high), (new_low, new_high) = self.ends(before), self.ends(after)
        amount = before[:, self.column]
        place = np.where((amount > 0) & (high > low), (amount - low) / (high - low + 1e-300), 0.5)
        moved = np.where(self._which(before) == self._which(after), amount, 0)
        moved = np.where(moved > 0, moved, new_low + place * (new_high - new_low))
        return np.where(self._is_unchosen(after), 0, moved)

    def near(
        self, before: np.ndarray, after: np.ndarray, scale: float, rng: Generator
    ) -> np.ndarray:
        """Amounts close to those `before`, for rows whose choices have already moved."""
        amount = self.carried(before, after)
        for chosen, numbers in self._by_range(after):
            amount[chosen] = numbers.near(amount[chosen], scale, rng).clip(numbers.low, None)
        if self.part.optional and not self.choice:
            switched = rng.random(len(after)) < scale / 2 + 0.03
            amount[(before[:, self.column] == 0) != switched] = 0
        return np.where(self._is_unchosen(after), 0, amount)

    def without_traces(self, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Each amount of a range raised to what is worth weighing, or left out if that is nearer.

        `steps` is each row's mass of the part, in steps of the balance.
        """
        amount, (low, high) = rows[:, self.column], self.ends(rows)
        weighable = np.nan_to_num(TRACE_STEPS * amount / np.where(steps > 0, steps, np.nan))
        least = np.maximum(weighable, TRACE_SHARE * high * (low == 0)).clip(max=(low + high) / 2)
        raised = np.where((low == 0) & (2 * amount < least), 0, np.maximum(amount, least))
        return np.where(self.is_continuous(rows) & (amount > 0), raised, amount)

    def snap(self, rows: np.ndarray) -> np.ndarray:
        """The nearest amount on offer for each row. A part that is left out stays so."""
        amount = rows[:, self.column].copy()
        for chosen, numbers in self._by_range(rows):
            inside = amount[chosen].clip(numbers.low, numbers.high)
            amount[chosen] = (
                inside
                if numbers.levels is None and not numbers.is_stepped
                else numbers.snap(inside)
            )
        is_out = self._is_unchosen(rows) | (self.part.optional & (rows[:, self.column] <= 0))
        return np.where(is_out, 0, amount)
