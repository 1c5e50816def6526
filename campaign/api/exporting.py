"""The experiments as a table that can be imported again."""

from contextlib import suppress
from pathlib import Path
from statistics import stdev
from typing import Any

from campaign.api.importing import Importer
from campaign.api.result_table import read_results
from campaign.cache import Cache
from campaign.errors import CampaignError
from campaign.files import sha256_of
from campaign.spaces import bench
from campaign.state import Experiment, State
from campaign.tables import Column, read_sheets, read_table, write_table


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


def _is_all_in_the_ledger(state: State, path: Path) -> bool:
    """Whether the file is an export, and all that was typed into it has been imported."""
    header, _ = export_table(state)
    with suppress(CampaignError):
        table, found = read_table(path, header), read_results(state.settings, path)
        unnamed = [i for i, name in enumerate(table.header) if name not in header]
        return (
            {"id", "strategy"} <= set(table.header)
            and len(read_sheets(path)) == 1
            and not any(text for i in unnamed for text in table.texts(Column(i, "")))
            and all(row.id in state.experiments or row.entries for row in found.rows)
            and not Importer(state, found, path.name, "").run()[0]
        )
    return False


def write_export(state: State, path: Path) -> None:
    """It replaces only an earlier export with nothing new typed into it."""
    written = Cache("exports")
    if path.exists() and not (written.get(sha256_of(path)) or _is_all_in_the_ledger(state, path)):
        raise CampaignError(
            "This file may hold something that the ledger lacks.",
            "Choose another name, or delete it. If you typed results into it, import it first.",
            path,
        )
    write_table(path, *export_table(state))
    written.put(sha256_of(path), True)
