"""Tables of Tg against conversion, as points to fit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from campaign.plugin import CampaignError, Field, Message
from campaign.plugin.tables import Column, Table, read_table
from campaign_thermal.bounds import TEMPERATURE_BOUNDS_C
from campaign_thermal.kinetics.layouts import CONVERSION_NAMES
from campaign_thermal.tg_cure.points import Point, standard_error

_TG_NAMES = ("tg", "glass transition", "glass transition temperature")
_SOURCE_NAMES = ("source", "method", "technique", "origin", "type", "data source")
_HIGHEST_START_C = 150.0  # no resin is glassy this hot at every cure, so such values are kelvin
_SIMULATED = re.compile(r"(?<![a-z])md(?![a-z])|simul|molecular|lammps|^sim$")
_MEASURED = re.compile(r"^$|dsc|^(exp|meas|lab)")


@dataclass(frozen=True)
class TableOptions:
    """What the user said about the tables. A header of None is looked for under its usual names."""

    alpha_column: str | None = None
    tg_column: str | None = None
    sheet: str | None = None
    allow_smoke: bool = False  # whether rows from a 'smoke' simulation count


def read_tg_table(path: Path, options: TableOptions) -> Table:
    """The file as a table of conversion and Tg. Raises CampaignError if it lacks either."""
    named = [name for name in (options.alpha_column, options.tg_column) if name]
    table = read_table(path, [*named, *CONVERSION_NAMES, *_TG_NAMES, *_SOURCE_NAMES], options.sheet)
    _columns(table, options)
    return table


def _columns(table: Table, options: TableOptions) -> tuple[Column, Column]:
    options_named = Message(Field("alpha-column"), " and ", Field("tg-column"))
    hint = Message("Name the columns alpha and tg_c, or give ", options_named, ".")
    alpha_names = [options.alpha_column] if options.alpha_column else CONVERSION_NAMES
    tg_names = [options.tg_column] if options.tg_column else _TG_NAMES
    return table.require(*alpha_names, unit="%", hint=hint), table.require(*tg_names, hint=hint)


def table_points(
    table: Table, options: TableOptions
) -> tuple[list[Point], dict[str, str], list[str]]:
    """The table's points, its methods of measurement, and notes on rows that are left out.

    Each method, such as "dsc", comes with the place of its first row. Raises CampaignError for an
    impossible conversion or Tg.
    """
    alpha_column, tg_column = _columns(table, options)
    alphas = _conversions(table, alpha_column)
    tgs = table.numbers(tg_column, "°C")
    lowest = min((tg for tg in tgs if tg is not None), default=0)
    if not tg_column.unit and lowest > _HIGHEST_START_C:
        raise CampaignError(
            "The Tg column has no unit, and its values look like kelvin.",
            "Name it tg_k, or tg_c if they are °C.",
            table.path,
        )
    sources, presets = _texts(table, *_SOURCE_NAMES), _texts(table, "preset")
    points, notes, empty, smoke = [], [], 0, 0
    methods: dict[str, str] = {}
    rows = zip(alphas, tgs, sources, presets, _errors_k(table), strict=True)
    for position, (alpha, tg_c, source, preset, error_k) in enumerate(rows):
        if preset == "smoke" and not options.allow_smoke:
            smoke += 1
        elif alpha is None or tg_c is None:
            empty += 1
        elif not TEMPERATURE_BOUNDS_C[0] <= tg_c <= TEMPERATURE_BOUNDS_C[1]:
            cause = f"A Tg of {tg_c:g} °C is not plausible."
            raise CampaignError(cause, "For kelvin, name the column tg_k.", table.place(position))
        else:
            is_md = bool(_SIMULATED.search(source))
            points.append(Point(alpha, tg_c, is_md, error_k))
            if not is_md:
                method = "dsc" if _MEASURED.search(source) else source[:40]
                methods.setdefault(method, table.place(position))
    if smoke:
        why = "come from a 'smoke' simulation, which does not give a Tg"
        notes.append(f"{table.path}: {smoke} of the rows {why}, and are left out.")
    if empty:
        notes.append(f"{table.path}: {empty} of the rows lack a value, and are left out.")
    return points, methods, notes


def _conversions(table: Table, column: Column) -> list[float | None]:
    """The column as fractions, whether it is written so or in per cent."""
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
    return [standard_error(*pair) for pair in pairs]


def _texts(table: Table, *names: str) -> list[str]:
    """A column's cells in lower case; empty ones if the table has no such column."""
    column = table.find(*names)
    if column is None:
        return [""] * len(table)
    return [text.casefold() for text in table.texts(column)]
