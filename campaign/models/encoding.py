"""Rows of a space as the numbers that models see."""

import numpy as np

from campaign.models.base import Results
from campaign.models.molecules import Network, molecule_choices
from campaign.spaces.axes import Labels
from campaign.spaces.doses import Dose
from campaign.spaces.space import UNKNOWN, Space

MOLECULE_COLUMNS = 6
FAR_FROM_STOICHIOMETRY = 0.4  # in the logarithm of the index


class Encoder:
    """Turns rows of a space into the features that models are fitted to.

    Each input is scaled to about 0..1, over its bounds and the results given here. Labels become
    one column each.
    """

    def __init__(self, space: Space, results: Results) -> None:
        self.space, self.molecules = space, molecule_choices(space)
        parts = space.spec.network_parts
        self.network = Network(space, *parts) if parts else None
        self.sources = sorted(set(results.sources) - {""})
        self.low, high = (
            results.rows.min(axis=0, initial=np.inf),
            results.rows.max(axis=0, initial=-np.inf),
        )
        for blend in space.blends:
            least, most = space.share_range(blend)
            self.low[blend.columns] = (
                0 if blend.part.optional else np.minimum(self.low[blend.columns], least)
            )
            high[blend.columns] = np.maximum(high[blend.columns], most)
        self.levels: dict[int, np.ndarray] = {}
        for column, axis in space.axes.items():
            if isinstance(axis, Labels):
                self.levels[column] = np.union1d(axis.levels, results.rows[:, column])
            else:
                self.low[column] = min(self.low[column], axis.low)
                high[column] = max(high[column], axis.high)
        for column, axis in space.observed.items():
            known = results.rows[results.rows[:, column] != UNKNOWN, column]
            if isinstance(axis, Labels):
                self.levels[column] = np.union1d(axis.levels, known)
            else:
                self.low[column] = known.min(initial=axis.low)
                high[column] = known.max(initial=axis.high)
        for column, dose in space.doses.items():
            self.low[column] = 0 if dose.part.optional else min(self.low[column], dose.part.span[0])
            high[column] = max(high[column], dose.part.span[1], self.low[column] + dose.part.width)
        widths = np.where(np.isfinite(space.widths), space.widths, 1e-9)
        self.width = np.where(high - self.low > 1e-3 * widths, high - self.low, widths)
        self.usual = {}
        """What stands for an observed variable that is not known: its mean in the results."""
        for column in space.observed:
            known = results.rows[results.rows[:, column] != UNKNOWN]
            self.usual[column] = self._setting(known, column).mean(axis=0) if len(known) else 0.5
        self.share_count = sum(len(blend.part.ingredients) for blend in space.blends)
        """How many of the first columns of `inputs` are shares."""

    def _scaled(self, rows: np.ndarray, columns: slice | list[int]) -> np.ndarray:
        return (rows[:, columns] - self.low[columns]) / self.width[columns]

    def _shares(self, rows: np.ndarray) -> list[np.ndarray]:
        """An optional blend's shares fade with its amount, so that none are news when it is out."""
        found = []
        for blend in self.space.blends:
            found.append(self._scaled(rows, blend.columns))
            if blend.part.optional:
                found[-1] *= self._scaled(rows, [self.space.column[blend.part.amount_name]])
        return found

    def _amount(self, rows: np.ndarray, dose: Dose) -> np.ndarray:
        """Where each choice has a range of its own, an amount is its place in that range."""
        if len(dose.ranges) == 1:
            return self._scaled(rows, [dose.column])
        low, high = dose.ends(rows)
        low = 0 * low if dose.part.optional else low
        return ((rows[:, dose.column] - low) / np.where(high > low, high - low, high))[:, None]

    def _stoichiometry(self, rows: np.ndarray) -> list[np.ndarray]:
        """Properties peak near an index of 1, and sharply: the distance from there is an input."""
        spec = self.space.spec
        if spec.indexed:
            column = self.space.column.get(spec.indexed.amount_name)
            if column is None or not self.low[column] < 1 < self.low[column] + self.width[column]:
                return []
            return [np.abs(rows[:, [column]] - 1) / self.width[column]]
        if not all(any(each.values()) for each in spec.moles_per_gram):
            return []
        index = np.nan_to_num(self.space.composition(rows).stoichiometric_index, nan=1).clip(
            0.4, 2.5
        )
        off = np.log(index)[:, None] / FAR_FROM_STOICHIOMETRY
        return [0.5 + off / 2, np.abs(off) / 2]

    def _setting(self, rows: np.ndarray, column: int) -> np.ndarray:
        if column in self.levels:
            return (rows[:, [column]] == self.levels[column]) / np.sqrt(2)
        if column in self.space.doses:
            return self._amount(rows, self.space.doses[column])
        return self._scaled(rows, [column])

    def settings(self, rows: np.ndarray) -> np.ndarray:
        """(rows, features) for amounts, process variables, and choices that have no structures."""
        space, found = self.space, [np.empty((len(rows), 0))]
        described = {each.column for each in self.molecules}
        for column in sorted({*space.axes, *space.doses, *space.observed} - described):
            found.append(self._setting(rows, column))
            if column in self.usual:
                found[-1][rows[:, column] == UNKNOWN] = self.usual[column]
        return np.hstack(found)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """(rows, features): shares, network features, distance from stoichiometry, and `settings`.

        A choice among molecules is not in it. See `self.molecules`.
        """
        network = [self.network.features(rows)] if self.network else []
        found = np.hstack(
            [*self._shares(rows), *network, *self._stoichiometry(rows), self.settings(rows)]
        )
        return found if found.shape[1] else np.zeros((len(rows), 1))

    def offsets(self, sources: np.ndarray) -> np.ndarray:
        """(rows, sources): 1 where a row is from that other source.

        With these, a linear model can give each source a level of its own.
        """
        return (sources[:, None] == np.array(self.sources, dtype=str)).astype(float)

    def flat(self, rows: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
        """(rows, features): the molecules' coordinates, `inputs` and `offsets` side by side.

        This is for models that know nothing of the space. Without `sources`, the rows are the lab's
        own.
        """
        leading = [
            each.coordinates[rows[:, each.column].astype(int), :MOLECULE_COLUMNS]
            for each in self.molecules
        ]
        offsets = self.offsets(np.full(len(rows), "") if sources is None else sources)
        return np.hstack([*leading, self.inputs(rows), offsets])
