"""Tables of Tg against conversion, as points to fit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.tables import Column, Table, read_table
from campaign_thermal.kinetics.law import TEMPERATURE_BOUNDS_C
from campaign_thermal.kinetics.layouts import CONVERSION_NAMES
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.tg_cure.from_dsc import is_dsc_export, partial_cures
from campaign_thermal.tg_cure.points import Points

MOST_ROWS = 10_000
_TG = ("tg", "glass transition", "glass transition temperature")
_SOURCE = ("source", "method", "technique", "origin", "type", "data source")
_HIGHEST_START_C = 150.0  # no resin is glassy this hot at every cure, so such values are kelvin
_SIMULATED = re.compile(r"(?<![a-z])md(?![a-z])|simul|molecular|lammps|^sim$")
_MEASURED = re.compile(r"^$|dsc|^(exp|meas|lab)")

_Row = tuple[float, float, bool, float]


@dataclass(frozen=True)
class Choices:
    alpha_column: str | None = None
    tg_column: str | None = None
    sheet: str | None = None
    allow_smoke: bool = False
    total_j_g: float | None = None  # the uncured resin's heat; with it, files may be DSC exports
    reading: ReadOptions = field(default_factory=ReadOptions)


def load_points(paths: Sequence[Path], choices: Choices) -> tuple[Points, list[str]]:
    """The points of all tables, and notes on rows that were left out."""
    rows: list[_Row] = []
    notes: list[str] = []
    methods: set[str] = set()
    for path in paths:
        try:
            table = _table(path, choices)
        except CampaignError:
            if choices.total_j_g:
                cures = partial_cures(path, choices.total_j_g, choices.reading, notes)
                rows += [(alpha, tg_c, False, 0.0) for alpha, tg_c in cures]
                _add_method(methods, "dsc", str(path))
                continue
            if not is_dsc_export(path, choices.reading):
                raise
            raise CampaignError(
                "A DSC export gives its degree of cure only beside the uncured resin's heat.",
                "Add --total-heat, in J/g or as that resin's export.",
                path,
            ) from None
        if len(rows) + len(table) > MOST_ROWS:
            raise CampaignError(f"There are over {MOST_ROWS:,} rows.", "Give one row a Tg.", path)
        rows += _rows(table, choices, notes, methods)
    if not rows:
        raise CampaignError("No row can be used.", " ".join(notes) or "Add rows.", paths[0])
    alpha, tg_c, is_md, error_k = np.array(rows).T
    return Points(alpha, tg_c, is_md.astype(bool), error_k), notes


def _table(path: Path, choices: Choices) -> Table:
    """The file as a table with both columns, or the error that names the missing one."""
    named = [name for name in (choices.alpha_column, choices.tg_column) if name]
    table = read_table(path, [*named, *CONVERSION_NAMES, *_TG, *_SOURCE], choices.sheet)
    _columns(table, choices)
    return table


def _columns(table: Table, choices: Choices) -> tuple[Column, Column]:
    hint = "Name the columns alpha and tg_c, or give --alpha-column and --tg-column."
    alpha_names = [choices.alpha_column] if choices.alpha_column else CONVERSION_NAMES
    tg_names = [choices.tg_column] if choices.tg_column else _TG
    return table.require(*alpha_names, unit="%", hint=hint), table.require(*tg_names, hint=hint)


def _add_method(methods: set[str], method: str, place: str) -> None:
    methods.add(method)
    if len(methods) > 1:
        raise CampaignError(
            f"The points come from several methods: {', '.join(sorted(methods))}.",
            "Their Tg values can differ by tens of kelvin: keep one, beside any 'md' rows.",
            place,
        )


def _rows(table: Table, choices: Choices, notes: list[str], methods: set[str]) -> list[_Row]:
    alpha_column, tg_column = _columns(table, choices)
    alphas = _conversions(table, alpha_column)
    tgs = table.numbers(tg_column, "°C")
    if (
        not tg_column.unit
        and min((tg for tg in tgs if tg is not None), default=0) > _HIGHEST_START_C
    ):
        raise CampaignError(
            "The Tg column has no unit, and its values look like kelvin.",
            "Name it tg_k, or tg_c if they are °C.",
            table.path,
        )
    sources, presets = _texts(table, *_SOURCE), _texts(table, "preset")
    rows, empty, smoke = [], 0, 0
    each = zip(alphas, tgs, sources, presets, _errors_k(table), strict=True)
    for position, (alpha, tg_c, source, preset, error_k) in enumerate(each):
        if preset == "smoke" and not choices.allow_smoke:
            smoke += 1
        elif alpha is None or tg_c is None:
            empty += 1
        elif not TEMPERATURE_BOUNDS_C[0] <= tg_c <= TEMPERATURE_BOUNDS_C[1]:
            cause = f"A Tg of {tg_c:g} °C is not plausible."
            raise CampaignError(cause, "For kelvin, name the column tg_k.", table.place(position))
        else:
            is_md = bool(_SIMULATED.search(source))
            rows.append((alpha, tg_c, is_md, error_k))
            if not is_md:
                method = "dsc" if _MEASURED.search(source) else source[:40]
                _add_method(methods, method, table.place(position))
    if smoke:
        why = "come from a 'smoke' simulation, which does not give a Tg"
        notes.append(f"{table.path}: {smoke} of the rows {why}, and are left out.")
    if empty:
        notes.append(f"{table.path}: {empty} of the rows lack a value, and are left out.")
    return rows


def _conversions(table: Table, column: Column) -> list[float | None]:
    values = table.numbers(column, "%")
    known = [value for value in values if value is not None]
    in_per_cent = "%" in column.unit or any("%" in text for text in table.texts(column))
    # One large value among fractions is a slip, not a change of unit.
    full = 100 if in_per_cent or 2 * sum(value > 1.5 for value in known) > len(known) else 1
    for position, value in enumerate(values):
        if value is not None and not 0 <= value <= full:
            cause = f"A conversion of {value:g} is not between 0 and {full}."
            raise CampaignError(cause, "Correct it.", table.place(position))
    return [None if value is None else value / full for value in values]


def _errors_k(table: Table) -> list[float]:
    """The standard error behind each row's 95 % interval, or 0."""
    low, high = table.find("low"), table.find("high")
    if not (low and high):
        return [0.0] * len(table)
    pairs = zip(table.numbers(low, "°C"), table.numbers(high, "°C"), strict=True)
    return [0.0 if a is None or b is None else abs(b - a) / 3.92 for a, b in pairs]


def _texts(table: Table, *names: str) -> list[str]:
    column = table.find(*names)
    return [text.casefold() for text in table.texts(column)] if column else [""] * len(table)
