"""A search space as rows of numbers, one column an input. A label is held as its position."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from campaign.domain import ABSENT, Inputs, Measure, Part, Portion, Recipe
from campaign.domain.part import OTHER
from campaign.spaces.axes import Labels, Numbers
from campaign.spaces.batches import Batches
from campaign.spaces.blend import Blend
from campaign.spaces.doses import Dose
from campaign.spec import Settings

UNKNOWN = -1e18
RETREATS = (1, 3, 8)  # times as far inside a bound as rounding had carried a row outside


class Space:
    """The campaign's search space as arrays. A formulation is a row, with a column for each of
    `names`.

    It says which rows are allowed, and finds the nearest that can be weighed. `candidates` limits
    some inputs to the rows of a table.
    """

    def __init__(self, settings: Settings, candidates: Sequence[Inputs] | None = None) -> None:
        self.settings, self.spec = settings, settings.space
        self.names = list(self.spec.inputs)
        self.column = {name: position for position, name in enumerate(self.names)}
        parts = self.spec.parts
        choices = {
            part.name: Labels([*part.offered, ABSENT] if part.optional else part.offered)
            for part in parts
            if part.is_choice
        }
        self.axes: dict[int, Labels | Numbers] = {self.column[n]: a for n, a in choices.items()}
        """Choices and process variables, by column."""
        self.observed: dict[int, Labels | Numbers] = {}
        """The variables that are never chosen. Where they are not known, rows hold UNKNOWN."""
        for name, variable in self.spec.variables.items():
            axis = Labels(variable.values) if variable.is_label else Numbers(variable)
            (self.observed if variable.observed else self.axes)[self.column[name]] = axis
        self.doses = {
            self.column[name]: Dose(
                part,
                self.column[name],
                (self.column[part.name], choices[part.name]) if part.is_choice else None,
            )
            for name, part in self.spec.amounts.items()
            if part.is_varied
        }
        self.batches = Batches(self.spec, settings.bench, choices) if parts else None
        self.is_rigid = self._is_rigid()
        self.blends = [self.blend_of(part) for part in parts if part.is_blend]
        listed = [self.column[name] for name in candidates[0]] if candidates else []
        self.listed = sorted(column for column in listed if column not in self.observed)
        """The columns that come from a table of candidates, and are taken as they are."""
        self.candidates = self.rows(candidates or [], self.listed)

    def _is_rigid(self) -> bool:
        """Whether every part has the same grams in every run, and only the base's shares vary."""
        held = all(
            part.measure == Measure.WT_PERCENT and part.is_additive and not part.is_varied
            for part in self.spec.parts[1:]
        )
        has_sums = any(limit.measure for limit in self.spec.sum_limits)
        return held and not has_sums and not any(part.is_choice for part in self.spec.parts)

    def blend_of(self, part: Part) -> Blend:
        """The bounds of one blended part, with the steps of the balance that its usual amount
        has."""
        bench, first = self.settings.bench, self.column[next(iter(part.ingredients))]
        fullest = Portion(part.typical.shares, part.span[1])
        recipe = Recipe.exact(
            self.spec, [fullest if p.name == part.name else p.typical for p in self.spec.parts]
        )
        steps = bench.steps(recipe.rounded(bench).part_g(part)) if recipe else bench.batch_steps
        ceiling = self.spec.max_cost if self.is_rigid else None
        if recipe and ceiling is not None:  # what the additives leave of it for the blend
            others = [
                (g, self.spec.materials[n].price or 0.0)
                for n, g in recipe.rounded(bench).grams.items()
                if n not in part.ingredients
            ]
            ceiling = (ceiling * bench.batch_g - sum(g * p for g, p in others)) / bench.grams(steps)
        columns = slice(first, first + len(part.ingredients))
        return Blend(part, columns, self.spec.sum_limits, max(steps, 1), bench.dose_steps, ceiling)

    def rows(self, inputs: Sequence[Inputs], columns: Sequence[int] | None = None) -> np.ndarray:
        """Formulations as a (runs, inputs) array. With `columns`, only those are filled in."""
        rows = np.zeros((len(inputs), len(self.names)))
        for i in range(len(self.names)) if columns is None else columns:
            values = [each.get(self.names[i]) for each in inputs]
            if axis := self.axes.get(i) or self.observed.get(i):
                values = [UNKNOWN if value is None else axis.to_number(value) for value in values]
            rows[:, i] = values
        return rows

    def inputs(self, row: np.ndarray) -> Inputs:
        """One row as a formulation, by name. An observed variable that is not known is left out."""
        axes = self.axes | self.observed
        return {
            name: axes[i].to_value(row[i]) if i in axes else round(float(row[i]), 12)
            for i, name in enumerate(self.names)
            if row[i] != UNKNOWN
        }

    def labels(self, column: int) -> list[str]:
        """The names that a column's positions stand for; empty for a column of numbers."""
        axis = self.axes.get(column) or self.observed.get(column)
        return axis.labels if isinstance(axis, Labels) else []

    def unobserved(self, rows: np.ndarray) -> np.ndarray:
        """The rows with their observed variables, such as humidity, unknown, as before they are
        made.
        """
        rows = rows.copy()
        rows[:, list(self.observed)] = UNKNOWN
        return rows

    def is_unobserved(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row lacks the value of an observed variable."""
        return (rows[:, list(self.observed)] == UNKNOWN).any(axis=1)

    @cached_property
    def middle(self) -> Inputs:
        """A typical value of each input, which stands in where another source does not state
        one."""
        found = self.spec.inputs_of([part.typical for part in self.spec.parts])
        found |= {part.name: OTHER for part in self.spec.parts if part.is_choice}
        for name, each in self.spec.variables.items():
            usual = OTHER if each.is_label else sum(each.span) / 2
            found[name] = None if each.observed else usual if each.earlier is None else each.earlier
        return found

    @property
    def fingerprint(self) -> str:
        """Text that changes whenever a model would see a row differently.

        Caches use it as a key.
        """
        shares = [np.array(self.share_range(blend)).tolist() for blend in self.blends]
        return repr(
            (self.spec, [self.labels(column) for column in self.axes | self.observed], shares)
        )

    @property
    def free_blends(self) -> list[Blend]:
        """The blends whose shares can be chosen, and do not come from a table of candidates."""
        return [b for b in self.blends if b.columns.start not in self.listed and b.part.offered]

    def has(self, part: Part, rows: np.ndarray) -> np.ndarray:
        """Whether each row has some of this part."""
        if not part.is_varied:
            return np.ones(len(rows), dtype=bool)
        return rows[:, self.column[part.amount_name]] > 0

    def cost(self, rows: np.ndarray) -> np.ndarray:
        """Each row's cost per kg; NaN for a row with a molecule that is not on the shelf."""
        assert self.batches
        return self.batches.cost(rows, self.batches.masses(rows))

    def _meets_own_bounds(self, rows: np.ndarray) -> np.ndarray:
        """Those that need no grams: of choices, amounts and settings, and `at_most`."""
        allowed = np.ones(len(rows), dtype=bool)
        for column, axis in self.axes.items():
            allowed &= axis.allows(rows[:, column])
        for dose in self.doses.values():
            allowed &= dose.allows(rows)
        for rule in self.spec.at_most:
            assert self.batches
            allowed &= self.batches.present(rows, rule).sum(axis=1) <= rule.count
        return allowed

    def meets_bounds(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row meets every bound and constraint, leaving the balance out of account."""
        allowed = self._meets_own_bounds(rows)
        for blend in self.blends:
            shares = rows[:, blend.columns]
            within = blend.region.contains(shares, blend.slack) & (
                (shares > 0).sum(axis=1) <= blend.cap
            )
            allowed &= within | ~self.has(blend.part, rows)
        if self.batches and not self.is_rigid:
            masses = self.batches.masses(rows)
            excess = self.batches.excess(rows, self.batches.exact_steps(masses))
            allowed &= ~(masses < 0).any(axis=1) & (excess == 0)
        return allowed

    def allows(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row meets every bound and constraint, as it would be weighed."""
        allowed = self._meets_own_bounds(rows)
        if self.batches and not self.is_rigid:
            return allowed & self._is_weighable(self.batches, rows)
        for blend in self.blends:
            allowed &= blend.allows(rows[:, blend.columns])
        return allowed

    def _is_weighable(self, batches: Batches, rows: np.ndarray) -> np.ndarray:
        """A row whose grams are unknown is not refused for them."""
        masses = batches.masses(rows)
        steps = batches.steps(masses)
        allowed = ~(masses < 0).any(axis=1) & (batches.excess(rows, steps) == 0)
        blends = {blend.part.name: blend for blend in self.blends}
        for part, slots in batches.parts:
            total, is_in = steps[:, slots].sum(axis=1), self.has(part, rows)
            least = 1 if part.is_additive else max(self.settings.bench.dose_steps, 1)
            allowed &= ~(is_in & (total < least))
            if part.is_blend:
                blend, checked = blends[part.name], is_in & allowed
                shares = rows[checked, blend.columns]
                allowed[checked] = blend.allows(
                    shares, np.nan_to_num(total[checked, None], nan=blend.steps)
                )
        return allowed

    def coherent(self, rows: np.ndarray) -> np.ndarray:
        """The rows made consistent: a part that is left out has no shares or choice, and others
        do."""
        rows = rows.copy()
        for dose in self.doses.values():
            if dose.choice and dose.part.optional:
                rows[rows[:, dose.column] == 0, dose.choice[0]] = dose.choice[1].to_number(ABSENT)
        for blend in self.blends:
            is_in, shares = self.has(blend.part, rows), rows[:, blend.columns]
            shares[is_in & ~shares.any(axis=1)] = blend.typical
            shares[~is_in] = 0
        return rows

    def with_value(self, rows: np.ndarray, column: int, value: float | np.ndarray) -> np.ndarray:
        """The rows with one column set to `value`, and the amounts and shares that follow from
        it."""
        changed = rows.copy()
        changed[:, column] = value
        for dose in self.doses.values():
            if dose.choice and dose.choice[0] == column:
                changed[:, dose.column] = dose.carried(rows, changed)
        return self.coherent(changed)

    def within_bounds(self, rows: np.ndarray) -> np.ndarray:
        """The rows with each amount and setting at its nearest value on offer. Shares stay."""
        snapped = rows.copy()
        for column, axis in self.axes.items():
            snapped[:, column] = axis.snap(rows[:, column])
        for column, dose in self.doses.items():
            snapped[:, column] = dose.snap(rows)
        snapped[:, self.listed] = rows[:, self.listed]
        return self.coherent(snapped)

    def as_weighed(self, rows: np.ndarray) -> np.ndarray:
        """The nearest rows that whole steps of the balance give. Some may break a rule."""
        rows = self.within_bounds(rows)
        if self.is_rigid:
            for blend in self.free_blends:
                rows[:, blend.columns] = blend.as_weighed(rows[:, blend.columns])
            return rows
        rows = self._rounded(self._without_traces(rows))
        for retreat in RETREATS:
            inside = self.within_bounds(rows)
            for blend in self.free_blends:
                is_in = self.has(blend.part, rows)
                inside[is_in, blend.columns] = rows[is_in, blend.columns].clip(
                    blend.region.low, blend.region.high
                )
            if not (out := (np.abs(inside - rows) > 1e-12).any(axis=1)).any():
                break
            further = self.within_bounds(inside[out] + retreat * (inside - rows)[out])
            rows[out] = self._rounded(self._without_traces(further))
        return rows

    def _without_traces(self, rows: np.ndarray) -> np.ndarray:
        """Each blend within its bounds and least doses, for the grams that its part has."""
        assert self.batches
        rows = rows.copy()
        if not self.free_blends:
            return rows
        steps = self.batches.exact_steps(self.batches.masses(rows))
        for blend in self.free_blends:
            slots = next(s for part, s in self.batches.parts if part.name == blend.part.name)
            total = steps[:, slots].sum(axis=1)
            if (is_in := self.has(blend.part, rows) & (total > 0)).any():
                shares = rows[is_in, blend.columns].clip(0)
                rows[is_in, blend.columns] = blend.within_bounds(shares, total[is_in, None])
        return rows

    def _rounded(self, rows: np.ndarray) -> np.ndarray:
        """An amount from a list or in steps stays as listed, true to a step of the balance."""
        assert self.batches
        masses = self.batches.masses(rows)
        weighed = self.batches.rows_of(rows, self.batches.steps(masses))
        for column, dose in self.doses.items():
            weighed[:, column] = np.where(
                dose.is_continuous(rows), weighed[:, column], rows[:, column]
            )
        weighed[:, self.listed] = rows[:, self.listed]
        return np.where((masses >= 0).all(axis=1, keepdims=True), weighed, rows)

    def is_settled(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row is allowed, and is just what its own weigh sheet would come to."""
        allowed = self.allows(rows)
        if self.is_rigid:
            return allowed
        return allowed & (np.abs(self._rounded(rows) - rows) <= 1e-9 * self.widths).all(axis=1)

    def settle(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they would be weighed, without those that then break a rule."""
        rows = self.as_weighed(rows)
        return rows[self.is_settled(rows)]

    def share_range(self, blend: Blend) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each share of a blend can be."""
        low, high = blend.region.low, blend.region.high
        least, most = np.maximum(low, 1 - high.sum() + high), np.minimum(high, 1 - low.sum() + low)
        if blend.columns.start in self.listed:
            listed = self.candidates[:, blend.columns]
            least = np.maximum(least, listed.min(axis=0))
            most = np.minimum(most, listed.max(axis=0))
        return np.minimum(least, most), most

    @cached_property
    def widths(self) -> np.ndarray:
        """(inputs,): each column's range, as a fraction of which differences are measured."""
        widths = np.ones(len(self.names))
        for blend in self.blends:
            span = np.ptp(self.share_range(blend), axis=0)
            widths[blend.columns] = np.where(span > 1e-3, span, 1)
        for column, axis in self.axes.items():
            widths[column] = axis.width
        for column, dose in self.doses.items():
            widths[column] = dose.part.width
        widths[list(self.observed)] = np.inf  # they make no formulation another
        return widths

    def distance_to_nearest(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(rows,): the distance from each row to the nearest of `others`, at most 1.

        The distance is the largest difference in any one input, as a fraction of its range.
        """
        gaps = np.ones(len(rows))
        for start in range(0, len(others), 200):
            block = others[start : start + 200] / self.widths
            gaps = np.minimum(gaps, cdist(rows / self.widths, block, "chebyshev").min(axis=1))
        return gaps
