"""What each lot's values really were. A run keeps its lots, and a correction of one reaches it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from campaign.domain import Material, SearchSpace


def lot_of(material: Material) -> tuple[object, ...] | None:
    """What names the lot of a material, or of a premix by those of its contents; else None."""
    if material.lot:
        return material.name, material.lot
    reactive = [lot_of(c.material) for c in material.contents if c.material.equivalent_weights]
    is_named = reactive and all(reactive) and not material.stated_groups
    return (material.name, *reactive, *material.shares.items()) if is_named else None


def _may_be(then: Material, now: Material) -> bool:
    """Whether two versions can describe one material. A premix with other shares is a new one."""
    return then.shares.items() <= now.shares.items() or now.shares.items() <= then.shares.items()


def _groups(material: Material) -> set[object]:
    return {
        group for group, weight in material.equivalent_weights.items() if not math.isnan(weight)
    }


def is_correction(then: Material, now: Material) -> bool:
    """Whether an edit says what was true all along, and so reaches the runs that were made.

    It does on the same named lot. So it does if it changes what reacts, which no lot can.
    """
    is_same_lot = lot_of(then) == lot_of(now) is not None
    return is_same_lot or (_groups(then) != _groups(now) and _may_be(then, now))


class Lots:
    """The lots in the `versions` of a campaign's space, oldest first.

    Each version comes with whether a merge brought it. Such a one only adds what is new, so that it
    cannot bring back a value that was corrected here.
    """

    def __init__(self, versions: Iterable[tuple[SearchSpace, bool]]) -> None:
        self._named: dict[tuple[object, ...], Material] = {}
        self._by_name: dict[str, list[Material]] = {}
        self._prices: dict[tuple[str, str | None], float | None] = {}
        for space, is_merged in versions:
            for material in space.materials.values():
                earlier = self._by_name.setdefault(material.name, [])
                if is_merged and material in earlier:
                    continue
                earlier.append(material)
                self._prices[material.name, material.lot] = material.price
                if lot := lot_of(material):
                    self._named[lot] = material

    def as_known(self, stated_lots: Mapping[str, str], then: Material) -> Material:
        """The lot that a run had, with all corrections, at the last price that it had.

        `stated_lots` are those that the run's table named.
        """
        then = replace(then, lot=stated_lots[then.name]) if then.name in stated_lots else then
        known = self._named.get(lot, then) if (lot := lot_of(then)) else then
        versions = [m for m in self._by_name.get(then.name, ()) if _may_be(known, m)] or [known]
        price = self._prices.get((known.name, known.lot), known.price)
        if _groups(known) != (groups := _groups(versions[-1])):
            known = replace(next(m for m in versions if _groups(m) == groups), lot=known.lot)
        return replace(known, price=price)
