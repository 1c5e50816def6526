"""The experiments as a table that can be imported again."""

from contextlib import suppress
from pathlib import Path
from statistics import stdev
from typing import Any

from campaign.api.importing import Importer
from campaign.api.result_table import read_results
from campaign.errors import CampaignError
from campaign.spaces import bench
from campaign.state import Experiment, State
from campaign.tables import read_table


def _row(state: State, run: Experiment) -> dict[str, Any]:
    settings, inputs = state.settings, state.inputs(run)
    row: dict[str, Any] = {"id": run.id, "status": run.status, "strategy": run.strategy, **inputs}
    row |= {
        name: float(f"{run.values[name]:.12g}") if name in run.values else None
        for name in settings.outcomes
    }
    extras: dict[str, Any] = {}
    for name in settings.outcomes:
        specimens = run.results[name].specimens if name in run.values else []
        extras[f"{name}_sd"] = float(f"{stdev(specimens):.6g}") if len(specimens) > 1 else None
        extras[f"{name}_specimens"] = len(specimens) or None
        extras[f"{name}_predicted"] = run.predicted.get(name, {}).get("mean")
    if settings.space.kind and not settings.space.unpriced:
        cost = bench.cost(settings.space, inputs)
        extras["cost"] = cost and float(f"{cost:.6g}")
    extras |= {
        "phase": run.phase,
        "source": run.source or None,
        "note": "; ".join(run.notes) or None,
    }
    return row | {name: value for name, value in extras.items() if name not in row}


def export_table(state: State) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows. Undone experiments are left out."""
    rows = [_row(state, run) for run in state.experiments.values() if run.status != "undone"]
    bare = ["id", "status", "strategy", *state.settings.space.inputs, *state.settings.outcomes]
    return list(rows[0]) if rows else bare, [list(row.values()) for row in rows]


def check_replaceable(state: State, path: Path) -> None:
    """Only an earlier export may be replaced, and only if nothing was typed into it."""
    if not path.exists():
        return
    with suppress(CampaignError):
        header, _ = export_table(state)
        table = read_table(path, header)
        if {"id", "strategy"} <= set(table.header) <= {*header, ""} and not (
            len(table) and Importer(state, read_results(state.settings, path), "", "").run()[0]
        ):
            return
    raise CampaignError(
        "This file may hold something that the ledger lacks.",
        "Import it first, delete it, or choose another name.",
        path,
    )
