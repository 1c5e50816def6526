"""A search space as rows of numbers: a mixture's shares first, then one column an axis."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from campaign import limits
from campaign.errors import CampaignError
from campaign.spaces import bench
from campaign.spaces.amounts import ASK_AMOUNTS
from campaign.spaces.axes import MANY, Labels, Numbers
from campaign.spaces.from_table import open_table, read_inputs
from campaign.spaces.inputs import Inputs
from campaign.spaces.mixture import Mixture
from campaign.spaces.reading import TableReading
from campaign.spec import Settings

Generator = np.random.Generator


def read_candidates(settings: Settings, folder: Path) -> list[Inputs] | None:
    space = settings.space
    if space.candidates is None:
        return None
    table = open_table(space, folder / space.candidates.replace("\\", "/"))
    if len(table) > limits.CANDIDATES:
        raise CampaignError(
            f"It is over the limit of {limits.CANDIDATES:,} candidates.", "List fewer.", table.path
        )
    reading = TableReading(table)
    try:
        listed = read_inputs(space, reading, partial=True)
    except CampaignError as error:
        in_headers = "Mend the row, or put the unit in the headers: (g) or (%)."
        hint = error.hint.replace(ASK_AMOUNTS, in_headers)
        raise CampaignError(error.cause, hint, error.place) from None
    if not any(listed):
        raise (
            reading.missing(space.inputs[0])
            if len(table)
            else CampaignError("The table lists no candidates.", "Add rows.", table.path)
        )
    return listed


class Space:
    def __init__(self, settings: Settings, candidates: Sequence[Inputs] | None = None) -> None:
        self.settings, self.spec = settings, settings.space
        self.names = self.spec.inputs
        self.mixture = Mixture(settings) if self.spec.components else None
        self.shares = slice(0, len(self.spec.components))
        axes: dict[str, Labels | Numbers] = {
            role: Labels(name for name, chemical in shelf.items() if chemical.available)
            for role, shelf in self.spec.shelves.items()
        }
        for name, variable in self.spec.variables.items():
            axes[name] = Labels(variable.values or ()) if variable.is_label else Numbers(variable)
        self.axes = {self.names.index(name): axis for name, axis in axes.items()}
        self.listed = [self.names.index(name) for name in candidates[0]] if candidates else []
        self._candidates = self.rows(candidates or [], self.listed)

    def rows(self, inputs: Sequence[Inputs], columns: Sequence[int] | None = None) -> np.ndarray:
        rows = np.zeros((len(inputs), len(self.names)))
        for i in range(len(self.names)) if columns is None else columns:
            values = [each[self.names[i]] for each in inputs]
            rows[:, i] = list(map(self.axes[i].to_number, values)) if i in self.axes else values
        return rows

    def inputs(self, row: np.ndarray) -> Inputs:
        return {
            name: self.axes[i].to_value(row[i]) if i in self.axes else round(float(row[i]), 12)
            for i, name in enumerate(self.names)
        }

    def labels(self, column: int) -> list[str]:
        axis = self.axes.get(column)
        return axis.labels if isinstance(axis, Labels) else []

    @property
    def fingerprint(self) -> str:
        """All that decides how a model sees a row."""
        labels = [self.labels(column) for column in self.axes]
        shares = np.array(self.share_range).tolist() if self.mixture else None
        return repr((self.spec.model_dump(), labels, shares))

    def _of_molecules(self, rows: np.ndarray, role: str, key: str) -> np.ndarray:
        column = self.names.index(role)
        shelf = getattr(self.spec, f"{role}s")
        values = [getattr(shelf.get(name), key, None) for name in self.labels(column)]
        return np.array(values, dtype=float)[rows[:, column].astype(int)]

    def _phr(self, rows: np.ndarray) -> np.ndarray:
        ratio = rows[:, self.names.index("ratio")] if "ratio" in self.names else self.spec.ratio
        ahew = self._of_molecules(rows, "hardener", "ahew")
        return 100 * ahew / self._of_molecules(rows, "resin", "eew") / ratio

    def cost(self, rows: np.ndarray) -> np.ndarray:
        """Per kg of mixture; NaN for molecules that are not on the shelf."""
        if self.mixture:
            return bench.cost(self.spec, dict(zip(self.names, rows.T, strict=True)))
        prices = [self._of_molecules(rows, role, "price") for role in self.spec.shelves]
        return bench.pair_cost(self.spec, prices[0], prices[1], self._phr(rows))

    def allows(self, rows: np.ndarray) -> np.ndarray:
        allowed = np.ones(len(rows), dtype=bool)
        if self.mixture:
            allowed &= self.mixture.allows(rows[:, self.shares])
        for column, axis in self.axes.items():
            allowed &= axis.allows(rows[:, column])
        if self.spec.kind == "pairs":
            total = self.settings.free_steps
            resin = np.round(total / (1 + self._phr(rows) / 100))
            allowed &= ~(np.minimum(resin, total - resin) < max(self.settings.bench.dose_steps, 1))
            if self.spec.max_cost is not None:
                allowed &= self.cost(rows) <= self.spec.max_cost
        return allowed

    @cached_property
    def everything(self) -> np.ndarray | None:
        """Every allowed row, if they are few enough to list."""
        free = {i: axis.levels for i, axis in self.axes.items() if i not in self.listed}
        if (self.mixture and 0 not in self.listed) or any(v is None for v in free.values()):
            return None
        rows = (
            np.unique(self._candidates, axis=0) if self.listed else np.zeros((1, len(self.names)))
        )
        if free and len(rows) * math.prod(len(v) for v in free.values() if v is not None) > MANY:
            return None
        for column, levels in free.items():
            assert levels is not None
            rows = np.repeat(rows, len(levels), axis=0)
            rows[:, column] = np.resize(levels, len(rows))
        return self._allowed(rows)

    def _allowed(self, rows: np.ndarray) -> np.ndarray:
        if not len(rows := rows[self.allows(rows)]):
            raise CampaignError(
                f"No {'candidate' if self.listed else 'formulation'} meets all the limits.",
                "Loosen the bounds, constraints, max_cost or min_dose_g.",
            )
        return rows

    def sample(self, count: int, rng: Generator, *, edges: bool = False) -> np.ndarray:
        """Up to `count` allowed rows: uniform, or with `edges` also on faces and limits."""
        rows = np.zeros((count, len(self.names)))
        if self.mixture and 0 not in self.listed:
            rows[:, self.shares] = (self.mixture.spread if edges else self.mixture.sample)(
                count, rng
            )
        for column, axis in self.axes.items():
            rows[:, column] = axis.sample(count, rng, 0.1 if edges else 0)
        if self.listed:
            rows[:, self.listed] = rng.choice(self._candidates, count)[:, self.listed]
        return self._allowed(rows)

    def settle(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they would be made, less those that then break a rule."""
        rows = rows.copy()
        if self.mixture and 0 not in self.listed:
            rows[:, self.shares] = self.mixture.as_weighed(rows[:, self.shares])
        for column in self.axes.keys() - self.listed:
            rows[:, column] = self.axes[column].snap(rows[:, column])
        return rows[self.allows(rows)]

    def near(
        self, rows: np.ndarray, others: np.ndarray, scale: float, rng: Generator
    ) -> np.ndarray:
        """Allowed rows about `scale` of the space away from the given ones."""
        moved = rows.copy()
        if self.mixture:
            ends = rng.choice(others, len(rows))[:, self.shares]
            moved[:, self.shares] = self.mixture.near(rows[:, self.shares], ends, scale, rng)
        for column, axis in self.axes.items():
            moved[:, column] = axis.near(rows[:, column], scale, rng)
        moved[:, self.listed] = rows[:, self.listed]
        return self.settle(moved)

    @cached_property
    def share_range(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each share can be."""
        assert self.mixture
        low, high = self.mixture.region.low, self.mixture.region.high
        least, most = np.maximum(low, 1 - high.sum() + high), np.minimum(high, 1 - low.sum() + low)
        if 0 in self.listed:
            listed = self._candidates[:, self.shares]
            return np.maximum(least, listed.min(axis=0)), np.minimum(most, listed.max(axis=0))
        return least, most

    @cached_property
    def widths(self) -> np.ndarray:
        widths = np.ones(len(self.names))
        if self.mixture:
            widths[self.shares] = np.where(
                (span := np.ptp(self.share_range, axis=0)) > 1e-3, span, 1
            )
        for column, axis in self.axes.items():
            widths[column] = axis.width
        return widths

    def gap(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From each row to the nearest other: the largest difference, as a part of its range."""
        gaps = np.ones(len(rows))
        for start in range(0, len(others), 200):
            block = others[start : start + 200] / self.widths
            gaps = np.minimum(gaps, cdist(rows / self.widths, block, "chebyshev").min(axis=1))
        return gaps
