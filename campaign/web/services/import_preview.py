"""An import's plan as a table that can be laid beside the spreadsheet."""

from collections.abc import Sequence
from typing import Any

from campaign.composition import Recipe
from campaign.document import Block, Grid, same_digits
from campaign.domain import numeric
from campaign.exchange.plan import Plan, PlannedRow
from campaign.remedies import Message
from campaign.report.import_plan import plan_notes, remedy_notes
from campaign.spec import Settings

Columns = dict[str, list[Any]]
"""Each column's values by its title, with None for an empty cell."""


def _amounts(settings: Settings, rows: Sequence[PlannedRow]) -> Columns:
    """A lone blend in per cent, and anything else in phr, with the index."""
    space, inputs = settings.space, [row.inputs or {} for row in rows]
    if len(space.parts) == 1 and space.parts[0].is_blend:
        names = space.parts[0].ingredients
        return {f"{n} (%)": [100 * numeric(i.get(n, 0.0)) or None for i in inputs] for n in names}
    recipes = [Recipe.of(space, each) if each and space.parts else None for each in inputs]
    columns: Columns = {}
    for part in space.parts:
        if part.is_choice:
            columns[settings.title(part.name)] = [each.get(part.name) for each in inputs]
        if part.is_choice and part is not space.parts[0]:
            title = f"{settings.title(part.name)} (phr)"
            columns[title] = [r and (r.phr(r.part_g(part)) or None) for r in recipes]
        for name in () if part.is_choice else part.ingredients:
            columns[f"{name} (phr)"] = [
                r and (r.phr(r.grams.get(name, 0)) or None) for r in recipes
            ]
    return columns | {"Index": [each and each.index for each in recipes]}


def _fate(row: PlannedRow) -> str:
    is_ours = row.id and row.action != "new"
    return f"{row.action}:\xa0run\xa0{row.id}" if is_ours else row.action


def _why(row: PlannedRow) -> str:
    """Its reason, unless that goes without saying."""
    is_plain = row.action in ("new", "known") and not Message(row.reason).remedies
    return ("it failed" if row.is_failed else "") if is_plain else row.reason


def preview_blocks(settings: Settings, plan: Plan, most: int) -> list[Block]:
    """How the table was read, what its conflicts call for, and up to `most` of its rows.

    Rows in conflict come first. Columns that no row fills are left out.
    """
    ordered = sorted(plan.rows, key=lambda row: row.action != "conflict")
    blocks: list[Block] = [*plan_notes(plan), *remedy_notes(plan.rows)]
    if not (rows := ordered[:most]):
        return blocks
    word = rows[0].name.split()[0]
    about = {
        word.capitalize(): [row.name.removeprefix(f"{word} ") for row in rows],
        "Sample": [row.label for row in rows],
        "Is": list(map(_fate, rows)),
        "Why": list(map(_why, rows)),
    }
    read = _amounts(settings, rows)
    read |= {
        settings.title(name): [((row.inputs or {}) | row.values).get(name) for row in rows]
        for name in (*settings.space.variables, *settings.outcomes)
    }
    columns = [(title, cells) for title, cells in about.items() if any(cells)]
    columns += [(title, same_digits(each)) for title, each in read.items() if {*each} != {None}]
    caption = f"The first {most} of {len(ordered):,}." if ordered[most:] else ""
    cells = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    return [*blocks, Grid([title for title, _ in columns], cells, caption)]
