"""Drawing allowed rows of a space: all of them, at random, or near given ones."""

import copy
import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from campaign.domain import Inputs
from campaign.errors import CampaignError
from campaign.spaces.axes import MANY
from campaign.spaces.space import Space

Generator = np.random.Generator
ROUNDS, ENOUGH = 6, 30
SUM_ROUNDS, PROBES = 6, 200
DESCENT_ROUNDS, DESCENT_PARENTS, DESCENT_OFFSPRING = 40, 40, 10


class Sampler(Space):
    """A space that can also list its rows, draw them at random, and vary them."""

    held: tuple[tuple[int, float], ...] = ()
    """Columns and the values that they must keep."""

    def allows(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row is allowed by the space, and has the values that are held."""
        kept = [np.isclose(rows[:, column], value) for column, value in self.held]
        return np.all([super().allows(rows), *kept], axis=0)

    def holding(self, values: Inputs) -> "Sampler":
        """The part of this space in which these inputs have these values.

        Raises CampaignError if no candidate has them.
        """
        held = copy.copy(self)
        vars(held).pop("all_rows", None)
        held.widths, held.blends = self.widths, list(self.blends)
        held.candidates = self.candidates if self.listed else np.zeros((1, len(self.names)))
        for name, value in values.items():
            column = self.column[name]
            number = self.rows([values], [column])[0, column]
            if column in self.listed:
                held.candidates = held.candidates[np.isclose(held.candidates[:, column], number)]
            elif column in self.axes or column in self.doses:
                held.listed = sorted([*held.listed, column])
                held.candidates = held.candidates.copy()
                held.candidates[:, column] = number
                held.held += ((column, number),)
            else:
                position = next(i for i, b in enumerate(held.blends) if name in b.part.ingredients)
                part = held.blends[position].part
                pinned = replace(part.ingredients[name], least=value, most=value)
                held.blends[position] = self.blend_of(
                    replace(part, ingredients={**part.ingredients, name: pinned})
                )
        held._or_refusal(held.candidates)
        return held

    @cached_property
    def all_rows(self) -> np.ndarray | None:
        """Every allowed row, or None if they are too many to list."""
        free = {i: a.levels for i, a in (self.axes | self.doses).items() if i not in self.listed}
        levels = {column: each for column, each in free.items() if each is not None}
        if self.free_blends or len(levels) < len(free):
            return None
        rows = np.unique(self.candidates, axis=0) if self.listed else np.zeros((1, len(self.names)))
        if levels and len(rows) * math.prod(map(len, levels.values())) > MANY:
            return None
        for column, each in levels.items():
            rows = np.repeat(rows, len(each), axis=0)
            rows[:, column] = np.resize(each, len(rows))
        if self.doses:  # a choice offers only its own amounts
            rows = self.coherent(
                rows[(np.abs(self.within_bounds(rows) - rows)[:, [*self.doses]] < 1e-9).all(axis=1)]
            )
            rows = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
        return self._or_refusal(self.unobserved(rows[self.allows(rows)]))

    @cached_property
    def source_models(self) -> dict[Any, Any]:
        """Models of other sources in this space, kept for as long as the space is."""
        return {}

    @cached_property
    def probe_rows(self) -> np.ndarray:
        """Some 200 allowed rows that span the space, the same each time."""
        return self.sample(PROBES, np.random.default_rng(0), edges=True)

    def _or_refusal(self, rows: np.ndarray) -> np.ndarray:
        if not len(rows):
            raise CampaignError(
                f"No {'candidate' if self.spec.candidates else 'formulation'} meets all the "
                "limits.",
                "Loosen the bounds, constraints, max_cost or min_dose_g, or raise batch_g.",
            )
        return rows

    def sample(self, count: int, rng: Generator, *, edges: bool = False) -> np.ndarray:
        """Up to `count` allowed rows: uniform, or with `edges` also on faces and limits.

        Raises CampaignError if no formulation meets all the limits.
        """
        found = np.empty((0, len(self.names)))
        for attempt in range(ROUNDS):
            rows = self._drawn(max(count, 200) if attempt else count, rng, edges)
            # Where chance seldom meets the sums across parts, the draws are moved onto them.
            if edges or attempt > 1:
                rows = self._toward_sums(rows)
            if self.is_rigid and not self.spec.at_most:
                found = np.vstack([found, rows[self.allows(rows)]])
            else:
                found = np.vstack([found, self.settle(rows)])
            if len(found) >= max(min(count, ENOUGH), count / 4):
                return found[:count]
        if len(found) < min(count, ENOUGH) and not self.is_rigid:
            found = np.vstack([found, self._by_descent(self.as_weighed(rows), rng)])
        return self._or_refusal(found[:count])

    def _drawn(self, count: int, rng: Generator, edges: bool) -> np.ndarray:
        rows = self.unobserved(np.zeros((count, len(self.names))))
        for blend in self.free_blends:
            rows[:, blend.columns] = (blend.spread if edges else blend.sample)(count, rng)
        for column, axis in self.axes.items():
            rows[:, column] = axis.sample(count, rng, 0.1 if edges else 0)
        if self.listed:
            rows[:, self.listed] = rng.choice(self.candidates, count)[:, self.listed]
        for column in self.doses.keys() - self.listed:
            rows[:, column] = self.doses[column].sample(rows, rng, 0.1 if edges else 0)
        return self._thinned(self.coherent(rows), rng)

    def _thinned(self, rows: np.ndarray, rng: Generator) -> np.ndarray:
        """Where a row has too many of what `at_most` counts, some are left out at random."""
        for rule in self.spec.at_most:
            assert self.batches
            present = self.batches.present(rows, rule)
            columns = list(map(self._columns_that_leave_out, rule.groups))
            luck = np.where(present, rng.random(present.shape) + [not c for c in columns], -1)
            surplus = present & (np.argsort(np.argsort(-luck, axis=1), axis=1) >= rule.count)
            for group, each in enumerate(columns):
                rows[np.ix_(surplus[:, group], np.array(each, dtype=int))] = 0
            rows = self.coherent(rows)
        return rows

    def _columns_that_leave_out(self, group: tuple[str, ...]) -> list[int]:
        """Those to set to 0; none if the group cannot be left out."""
        part = self.spec.part_of[group[0]]
        if part.is_blend and len(group) == 1 and part.ingredients[group[0]].least == 0:
            columns = [self.column[group[0]]]
        else:
            columns = [self.column[part.amount_name]] if part.optional else []
        return [column for column in columns if column not in self.listed]

    def _toward_sums(self, rows: np.ndarray) -> np.ndarray:
        if self.batches and any(limit.measure for limit in self.spec.sum_limits):
            for _ in range(SUM_ROUNDS):
                moved = self.batches.toward_sums(rows)
                moved[:, self.listed] = rows[:, self.listed]
                rows = self.within_bounds(moved)
        return rows

    def _by_descent(self, rows: np.ndarray, rng: Generator) -> np.ndarray:
        """When the limits are too tight for chance, follow the rows that break them least."""
        assert self.batches
        start, found = rows, rows[:0]
        for _ in range(DESCENT_ROUNDS):
            excess = self.batches.excess(rows, self.batches.steps(self.batches.masses(rows)))
            closest = rows[np.argsort(excess + ~self.allows(rows), kind="stable")[:DESCENT_PARENTS]]
            moved = self._moved(np.repeat(closest, DESCENT_OFFSPRING, axis=0), start, 0.15, rng)
            moved = self.as_weighed(moved)
            found = np.vstack([found, moved[self.is_settled(moved)]])
            rows = np.vstack([moved, closest])
            if len(found) >= 10 * ENOUGH:
                break
        return rng.permutation(found)

    def _moved(
        self, rows: np.ndarray, others: np.ndarray, scale: float, rng: Generator
    ) -> np.ndarray:
        moved = self.unobserved(rows)
        rows = moved.copy()
        for blend in self.blends:
            ends = rng.choice(others, len(rows))[:, blend.columns]
            shares = blend.near(rows[:, blend.columns], ends, scale, rng)
            if len(self.blends) > 1:  # with all moving at once, no move would be a small one
                stays = rng.random((len(rows), 1)) > 1.5 / len(self.blends)
                shares = np.where(stays, rows[:, blend.columns], shares)
            moved[:, blend.columns] = np.where(self.has(blend.part, rows)[:, None], shares, ends)
        for column, axis in self.axes.items():
            moved[:, column] = axis.near(rows[:, column], scale, rng)
        moved[:, self.listed] = rows[:, self.listed]
        for column in self.doses.keys() - self.listed:
            moved[:, column] = self.doses[column].near(rows, moved, scale, rng)
        return self._toward_sums(self._thinned(self.coherent(moved), rng))

    def near(
        self, rows: np.ndarray, others: np.ndarray, scale: float, rng: Generator
    ) -> np.ndarray:
        """Allowed rows that are about `scale` of each input's range away from the given ones.

        Moves that break a rule are dropped. `others` are allowed rows to move toward.
        """
        return self.settle(self._moved(rows, others, scale, rng))
