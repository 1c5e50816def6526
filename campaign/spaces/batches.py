"""Many rows at once as masses, as whole steps of the balance, and as rows again.

This is `domain.Recipe` for arrays. A slot is a material of a blend, or a whole part otherwise.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise

import numpy as np

from campaign.domain import ABSENT, AtMost, Bench, Measure, Part, SearchSpace, SumLimit
from campaign.domain.recipe import TIE_DECIMALS
from campaign.domain.stoichiometry import part_masses
from campaign.spaces.axes import Labels


def _apportioned(masses: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(rows, slots) whole steps that sum to each row's `steps`, by largest remainder."""
    total = masses.sum(axis=1, keepdims=True)
    exact = (steps[:, None] * masses / np.where(total > 0, total, 1)).round(TIE_DECIMALS)
    whole = np.floor(exact)
    order = np.argsort((whole - exact).round(TIE_DECIMALS), axis=1, kind="stable")
    return whole + (np.argsort(order, axis=1) < (steps - whole.sum(axis=1))[:, None])


class Batches:
    """Weighs out (rows, inputs) of a space, all at once.

    `choices` has the axis of each part that chooses a material, by the part's name.
    """

    def __init__(self, space: SearchSpace, bench: Bench, choices: Mapping[str, Labels]) -> None:
        self.space, self.bench, self.choices = space, bench, choices
        self.column = {name: position for position, name in enumerate(space.inputs)}
        sizes = [len(part.ingredients) if part.is_blend else 1 for part in space.parts]
        self.slots = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.parts = list(zip(space.parts, self.slots, strict=True))
        self._grams_per_share = np.concatenate(
            [
                [m.grams_per_share for m in part.materials.values()] if part.is_blend else [1.0]
                for part in space.parts
            ]
        )

    def of_materials(self, rows: np.ndarray, value: Callable[[Part, str], float]) -> np.ndarray:
        """(rows, slots): `value(part, material)` of the material that each row has in each slot."""
        table = np.zeros((len(rows), self.slots[-1].stop))
        for part, slots in self.parts:
            if part.is_choice:
                labels = self.choices[part.name].labels
                values = np.array([0.0 if name == ABSENT else value(part, name) for name in labels])
                table[:, slots.start] = values[rows[:, self.column[part.name]].astype(int)]
            else:
                table[:, slots] = [value(part, name) for name in part.ingredients]
        return table

    def _moles(self, rows: np.ndarray) -> list[np.ndarray]:
        moles, unknown = self.space.moles_per_gram, (np.nan, np.nan)
        return [
            self.of_materials(rows, lambda _, name, side=side: moles.get(name, unknown)[side])  # type: ignore[misc]
            for side in (0, 1)
        ]

    def _blend_columns(self, part: Part) -> slice:
        first = self.column[next(iter(part.ingredients))]
        return slice(first, first + len(part.ingredients))

    def _amounts(self, rows: np.ndarray, part: Part) -> np.ndarray:
        held = np.full(len(rows), part.span[0])
        stated = rows[:, self.column[part.amount_name]] if part.is_varied else held
        return 1 / stated if part.is_inverted else stated

    def masses(self, rows: np.ndarray) -> np.ndarray:
        """(rows, slots): the parts by mass, per hundred of the base.

        They are NaN where an equivalent weight is unknown, and negative where no masses give the
        row's amounts.
        """
        fractions = np.ones((len(rows), self.slots[-1].stop))
        for part, slots in self.parts:
            if part.is_blend:
                grams = rows[:, self._blend_columns(part)] * self._grams_per_share[slots]
                fractions[:, slots] = grams / (grams.sum(axis=1, keepdims=True) + 1e-300)
        moles = [fractions * each for each in self._moles(rows)] if self.space.indexed else []
        with np.errstate(all="ignore"):
            totals = part_masses(
                [part.measure for part in self.space.parts],
                [self._amounts(rows, part) for part in self.space.parts],
                [tuple(m[:, slots].sum(axis=1) for m in moles) or (0, 0) for slots in self.slots],
            )
        for slots, total in zip(self.slots, totals, strict=True):
            fractions[:, slots] *= np.where(np.isinf(total), -1.0, total)[:, None]
        return fractions

    def exact_steps(self, masses: np.ndarray) -> np.ndarray:
        """(rows, slots): the masses scaled to one batch, in steps of the balance, unrounded."""
        with np.errstate(all="ignore"):
            return self.bench.batch_steps * masses / masses.sum(axis=1, keepdims=True)

    def steps(self, masses: np.ndarray) -> np.ndarray:
        """(rows, slots): one batch in whole steps of the balance, rounded as `Recipe.rounded`
        does."""
        steps, exact = np.zeros(masses.shape), self.exact_steps(masses)
        others = np.ones(masses.shape[1], dtype=bool)
        for part, slots in self.parts:
            if part.measure == Measure.WT_PERCENT:
                total = exact[:, slots].sum(axis=1).round(TIE_DECIMALS).round()
                steps[:, slots], others[slots] = _apportioned(masses[:, slots], total), False
        rest = self.bench.batch_steps - steps.sum(axis=1)
        steps[:, others] = _apportioned(masses[:, others], rest)
        return steps

    def index(self, rows: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """(rows,): the stoichiometric index that these masses have; NaN if that is unknown."""
        counted, against = ((masses * each).sum(axis=1) for each in self._moles(rows))
        with np.errstate(all="ignore"):
            return counted / against

    def equivalents(self, rows: np.ndarray) -> np.ndarray:
        """(rows, slots): each slot's reactive groups, relative to the others of its row.

        They are NaN where unknown. One resin and one hardener need no equivalent weights, as the
        index says it all.
        """
        found, indexed = self.masses(rows) * sum(self._moles(rows)), self.space.indexed
        if indexed and len(self.parts) == 2 == self.slots[-1].stop:
            return np.column_stack([np.ones(len(rows)), self._amounts(rows, indexed)])
        return found

    def _whole(self, measure: Measure | None) -> np.ndarray:
        """Which slots make up the hundred that a measure refers to."""
        return np.arange(self.slots[-1].stop) < self.slots[0 if measure == Measure.PHR else -1].stop

    def rows_of(self, rows: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """The inverse of `masses`: the rows with the shares and amounts that these masses have.

        A row whose masses are unknown stays as it is.
        """
        found = rows.copy()
        with np.errstate(all="ignore"):
            for part, slots in self.parts:
                if part.is_blend:
                    shares = masses[:, slots] / self._grams_per_share[slots]
                    total = shares.sum(axis=1, keepdims=True)
                    found[:, self._blend_columns(part)] = shares / np.where(total > 0, total, 1)
                if not part.is_varied:
                    continue
                if part.measure == Measure.INDEX:
                    amount = self.index(rows, masses) ** (-1 if part.is_inverted else 1)
                else:
                    amount = (
                        100 * masses[:, slots].sum(axis=1) / (masses @ self._whole(part.measure))
                    )
                found[:, self.column[part.amount_name]] = amount
        return np.where(np.isfinite(found).all(axis=1, keepdims=True), found, rows)

    def cost(self, rows: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """(rows,): the cost per kg; NaN for a row with a molecule that is not on the shelf."""

        def price(part: Part, name: str) -> float:
            return (part.materials[name].price or 0.0) if name in part.materials else np.nan

        counted = masses * self.of_materials(rows, lambda part, _: part.is_costed)
        with np.errstate(all="ignore"):
            return (counted * self.of_materials(rows, price)).sum(axis=1) / counted.sum(axis=1)

    def _weights(self, rows: np.ndarray, limit: SumLimit) -> np.ndarray:
        return self.of_materials(rows, lambda _, name: limit.weights.get(name, 0.0))

    def _sum(
        self, rows: np.ndarray, steps: np.ndarray, limit: SumLimit
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's value of a constraint's sum, and how much one step of the balance changes
        it."""
        with np.errstate(all="ignore"):
            per_step = 100 / (steps @ self._whole(limit.measure))
        value = per_step * (steps * self._weights(rows, limit)).sum(axis=1)
        return value, per_step * max(map(abs, limit.weights.values()))

    def excess(self, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(rows,): by what fraction each row breaks the cost ceiling and the sums across parts.

        It is 0 for a row that meets them.
        """
        excess = np.zeros(len(rows))
        for limit in (each for each in self.space.sum_limits if each.measure):
            value, step = self._sum(rows, steps, limit)
            slack = np.where(limit.high - limit.low < 2 * step, step, 1e-9)
            beyond = np.maximum(limit.low - value, value - limit.high) - slack
            excess += beyond.clip(0) / np.maximum(np.abs(value), 1)
        if (ceiling := self.space.max_cost) is not None:
            excess += (self.cost(rows, steps) - ceiling - 1e-9).clip(0) / (ceiling or 1)
        return excess

    def toward_sums(self, rows: np.ndarray) -> np.ndarray:
        """The rows with the materials of each broken sum scaled so that it would just be met."""
        masses = self.exact_steps(self.masses(rows))
        for limit in (each for each in self.space.sum_limits if each.measure):
            value, step = self._sum(rows, masses, limit)
            margin = np.minimum(2 * step, (limit.high - limit.low) / 2)
            target = np.clip(value, limit.low + margin, limit.high - margin)[:, None] / 100
            weights = self._weights(rows, limit)
            surplus = masses * (weights - target * self._whole(limit.measure))
            of_others = (surplus * (weights <= 0)).sum(axis=1)
            with np.errstate(all="ignore"):
                factor = -of_others / (surplus * (weights > 0)).sum(axis=1)
            masses = np.where(
                weights > 0, masses * np.nan_to_num(factor, nan=1).clip(0.01, 100)[:, None], masses
            )
        return self.rows_of(rows, masses)

    def present(self, rows: np.ndarray, rule: AtMost) -> np.ndarray:
        """(rows, groups): whether each row has something of each of the rule's groups."""
        is_in = np.ones((len(rows), self.slots[-1].stop))
        for part, slots in self.parts:
            shares = rows[:, self._blend_columns(part)] if part.is_blend else 1.0
            is_in[:, slots] = shares * self._amounts(rows, part)[:, None] > 0
        members = (self.of_materials(rows, lambda _, name, g=g: name in g) for g in rule.groups)  # type: ignore[misc]
        return np.column_stack([(is_in * each).any(axis=1) for each in members])
