"""The runs as a table that can be imported again."""

from typing import Any

from campaign.domain import Experiment
from campaign.exchange.results import grams_header, lot_header
from campaign.ledger import State


def _rounded(value: float | str | None, digits: int) -> float | str | None:
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


def _weighing(state: State, run: Experiment) -> dict[str, Any]:
    """Grams, index and lots, as far as the ledger has them: an old table may have given none."""
    space = state.settings.space
    recipe = state.recipe(run) if space.parts else None
    cells: dict[str, Any] = {grams_header(space, name): None for name in space.materials}
    known = recipe.grams if recipe and (run.weigh_g or run.weighed_g) else {}
    cells |= {
        grams_header(space, n): g
        for n, g in known.items()
        if n in space.materials and (g or space.part_of[n].is_blend)
    }
    in_b = run.weighed_b_g if run.weighed_g else run.side_b_g
    for name in (name for name, part in space.part_of.items() if part.side == "both"):
        header = f"B.{grams_header(space, name)}"
        cells[header] = _rounded(in_b[name], 12) if name in in_b else cells.get(header)
    if space.reaction:
        cells["index"] = _rounded(recipe.index, 5) if recipe else None
    lots = recipe.lots if recipe and run.strategy != "imported" else run.stated_lots
    for name in space.materials:
        header = lot_header(space, name)
        cells[header] = lots.get(space.materials[name].name) or cells.get(header)
    return cells


def _row(state: State, run: Experiment) -> dict[str, Any]:
    settings, inputs, values = state.settings, state.inputs(run), run.values
    row: dict[str, Any] = {"id": run.id, "status": run.status, "strategy": run.strategy}
    row |= {name: inputs[name] for name in state.declared.space.inputs}
    row |= {name: _rounded(values.get(name), 12) for name in settings.outcomes}
    extras: dict[str, Any] = {}
    for name in settings.outcomes:
        result = run.results[name] if name in values else None
        extras[f"{name}_sd"] = result and _rounded(result.specimen_sd, 6)
        extras[f"{name}_specimens"] = result and result.stated_count
        extras[f"{name}_predicted"] = run.predicted[name].mean if name in run.predicted else None
    recipe = state.as_made(run) if settings.reported else None
    extras |= {name: recipe and _rounded(recipe.value(name), 6) for name in settings.reported}
    extras |= {
        "phase": run.phase,
        "source": run.source or None,
        "note": "; ".join(run.notes) or None,
        "label": run.label or None,
        "former_id": run.former_id,
        "repeat_of": run.repeat_of,
    }
    extras |= inputs  # adds the fixed amounts that some run has varied
    extras["attachments"] = "; ".join(run.attachments) or None
    extras |= {
        "issued_on": run.made_on or run.issued_at[:10],
        "measured_on": run.measured_on or ((run.measured_at or "")[:10] if values else None),
    }
    extras |= _weighing(state, run)
    for name in [*settings.outcomes, *settings.space.variables]:
        extras[f"{name}_unit"] = settings.unit(name) or run.units.get(name)
    return row | {name: value for name, value in extras.items() if name not in row}


def export_table(state: State) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows of an export, with one row a run. Undone runs are left out.

    None is an empty cell. Columns of lots, units and links appear only if some run fills them.
    """
    rows = [_row(state, run) for run in state.experiments.values() if run.status != "undone"]
    header = ["id", "status", "strategy", *state.declared.space.inputs, *state.settings.outcomes]
    if rows:
        own = set(header)
        header = [
            name
            for name in rows[0]
            if name in own
            or not name.endswith(("_lot", "_unit", "former_id", "repeat_of", "attachments"))
            or any(row[name] for row in rows)
        ]
    return header, [[row[name] for name in header] for row in rows]
