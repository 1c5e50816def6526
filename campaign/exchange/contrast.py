"""How a row's formulation differs from a run's, in words for a conflict's message."""

from typing import Any

from campaign.domain import Experiment, numeric
from campaign.exchange.likeness import Likeness
from campaign.exchange.samples import Row

MOST_NAMED = 3
SAME_BATCH = (0.8, 1.25)
"""Doses are compared only if the row's total is between these multiples of the run's."""


def contrast(likeness: Likeness, row: Row, run: Experiment) -> str:
    """What differs, with both values, such as 'IPDA is 12 g here and 9.1 g on record'.

    The largest differences come first. Grams are compared where both have them for one size of
    batch, since one wrong dose shifts every share. Otherwise the inputs are. It is empty if
    nothing differs.
    """
    space, on_record = likeness.space, likeness.versions(run.id)[0]
    said = likeness.comparable(row.inputs)
    gaps = likeness.gaps(row, run, on_record)
    names = sorted(gaps, key=lambda name: -gaps[name])
    grams = _grams_on_record(likeness, row, run)
    doses = _other_doses(likeness, row, grams)
    total_g = sum(grams.values())
    is_same_batch = SAME_BATCH[0] * total_g < sum(row.grams.values()) < SAME_BATCH[1] * total_g
    if doses and is_same_batch:
        names = [name for name in names if name in space.variables]
    elif names:
        doses = []
    found = [_both(name, row.grams[name], grams[name], " g") for name in doses]
    for name in names:
        if name in space.part_of and space.part_of[name].is_blend:
            found.append(
                _both(name, 100 * numeric(said[name]), 100 * numeric(on_record[name]), "%")
            )
        else:
            found.append(_both(name, said[name], on_record[name], f" {space.unit(name)}".rstrip()))
    if len(found) > MOST_NAMED:
        found[MOST_NAMED:] = [f"and {len(found) - MOST_NAMED} more"]
    return "; ".join(found)


def _grams_on_record(likeness: Likeness, row: Row, run: Experiment) -> dict[str, float]:
    """The run's grams of the materials that the row weighs; empty if the run never had grams."""
    recipe = likeness.state.recipe(run) if run.weighed_g or run.weigh_g else None
    return {name: recipe.grams.get(name, 0.0) for name in row.grams} if recipe else {}


def _other_doses(likeness: Likeness, row: Row, on_record: dict[str, float]) -> list[str]:
    """The materials whose grams differ, worst first. Beside a real miss, small ones drop out."""
    bench = likeness.state.settings.bench
    miss_g = {name: abs(row.grams[name] - grams) for name, grams in on_record.items()}
    misses = {name: miss_g[name] / bench.tolerance_g(g) for name, g in on_record.items()}
    names = [name for name in misses if misses[name] > 1 + 1e-9]
    names = names or [name for name in misses if miss_g[name] > bench.balance_g / 2]
    return sorted(names, key=lambda name: -misses[name])


def _both(name: str, here: Any, on_record: Any, unit: str) -> str:
    if not isinstance(here, str):
        # Four digits, or as many more as it takes to show the difference.
        digits = next((d for d in range(4, 12) if f"{here:.{d}g}" != f"{on_record:.{d}g}"), 12)
        rounded = (float(f"{value:.{digits}g}") for value in (here, on_record))
        here, on_record = (f"{value:.12g}{unit}" for value in rounded)
    return f"{name} is {here} here and {on_record} on record"
