"""Conversion tables that hold several runs: one under another, or one column each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.tables import Column, Table, parse_number, read_table
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_runs
from campaign_thermal.run import Floats, Run

CONVERSION_NAMES = ("alpha", "α", "conversion", "degree of cure", "cure", "doc", "extent")
_TEMPERATURE_NAMES, _TIME_NAMES = ("temperature", "temp", "t"), ("time", "t")
_HEATING_RATE_NAMES = ("heating rate", "beta", "β", "ramp rate", "scan rate", "rate")
_PER_MINUTE = r"[°º]?\s*[CK]\s*/\s*min"
_AT_RATE = re.compile(rf"(\d+(?:[.,]\d+)?)\s*{_PER_MINUTE}", re.IGNORECASE)
_AT_HOLD = re.compile(r"(-?\d+(?:[.,]\d+)?)\s*[°º]?\s*C\b(?!\s*/)", re.IGNORECASE)
_LARGEST_VALUE, _SLOWEST_K_MIN = 1e12, 1e-3
_RESTART_SHARE = 0.3  # a fall of this share of the range is a new run, not noise


def read_cures(path: Path, options: ReadOptions) -> list[Run]:
    """Every run in a calorimeter's export or a conversion table, in any of its layouts.

    If no layout fits, the CampaignError of the ordinary reader is raised.
    """
    try:
        return [part for run in read_runs(path, "cure", options) for part in _unstacked(run)]
    except CampaignError as refusal:
        try:
            names = [*CONVERSION_NAMES, *_TEMPERATURE_NAMES, *_TIME_NAMES]
            table = read_table(path, names, options.sheet)
        except CampaignError:
            raise refusal from None
        for layout in (_by_rate_column, _ramp_columns, _hold_columns):
            if runs := list(layout(table)):
                return runs
        raise


def _unstacked(run: Run) -> list[Run]:
    """The runs of a table that lists one under another, split where conversion falls back."""
    if (alpha := run.conversion) is None:
        return [run]
    fall = _RESTART_SHARE * np.ptp(alpha)
    # It must stay down, or one bad row would cut a run in two.
    starts = np.flatnonzero(np.minimum(alpha[:-3], alpha[1:-2]) - fall > alpha[2:-1]) + 2
    starts = starts[
        (alpha[starts - 1] - fall > alpha[starts + 1]) & (np.diff(starts, prepend=0) > 1)
    ]
    if not len(starts):
        return [run]
    edges = [0, *starts.tolist(), len(alpha)]
    return [
        replace(
            run.part(replace(run.segments[0], start=edges[index], stop=edges[index + 1])),
            name=f"{run.name} run {index + 1}".strip(),
        )
        for index in range(len(edges) - 1)
    ]


def _by_rate_column(table: Table) -> Iterator[Run]:
    """The ramps of a table of temperature, conversion and heating rate, with no time."""
    rates = table.find(*_HEATING_RATE_NAMES, unit="K/min")
    conversion = table.find(*CONVERSION_NAMES, unit="%")
    if not (rates and conversion and re.fullmatch(_PER_MINUTE, rates.unit, re.IGNORECASE)):
        return
    if (temperature_c := _axis(table, _TEMPERATURE_NAMES, "°C")) is None:
        return
    alpha, rates_k_min = _conversions(table, conversion), _numbers(table, replace(rates, unit=""))
    for rate in np.unique(rates_k_min[np.isfinite(rates_k_min)]):
        yield _ramp(table, rate, np.where(rates_k_min == rate, temperature_c, np.nan), alpha)


def _ramp_columns(table: Table) -> Iterator[Run]:
    """The ramps of a table of temperature, and conversions under headers like 'α at 5 K/min'."""
    columns = _labelled_columns(table, _AT_RATE)
    if columns and (temperature_c := _axis(table, _TEMPERATURE_NAMES, "°C")) is not None:
        yield from (_ramp(table, rate, temperature_c, alpha) for rate, alpha in columns)


def _hold_columns(table: Table) -> Iterator[Run]:
    """The holds of a table of time, and conversions under headers like 'α at 120 °C'."""
    columns = _labelled_columns(table, _AT_HOLD)
    if columns and (time_s := _axis(table, _TIME_NAMES, "s")) is not None:
        for hold_c, alpha in columns:
            yield _run(table, f"{hold_c:g} °C", time_s, np.full(len(time_s), hold_c), alpha)


def _labelled_columns(table: Table, pattern: re.Pattern[str]) -> list[tuple[float, Floats]]:
    """The number in each matching header, and its column; nothing if any is not a conversion."""
    found = [
        (parse_number(match[1]), _conversions(table, Column(index, header)))
        for index, header in enumerate(table.header)
        if (match := pattern.search(header[:200]))
    ]
    return found if all(_is_conversion(alpha[np.isfinite(alpha)]) for _, alpha in found) else []


def _is_conversion(values: Floats) -> bool:
    """Whether a column runs from about 0 to at most 1, as heat flow or temperature would not."""
    if len(values) < 2 or values.min() < -0.05 or not 0.05 < values.max() < 1.1:
        return False
    return bool(min(values[[0, -1]]) < 0.2 and np.ptp(values[[0, -1]]) > 0.8 * np.ptp(values))


def _axis(table: Table, names: Iterable[str], unit: str) -> Floats | None:
    if (column := table.find(*names)) is None:
        return None
    if not column.unit:
        hint = f"Name it like '{column.header[:40]} ({unit})'."
        raise CampaignError(f"The column '{column.header[:40]}' has no unit.", hint, table.path)
    return _numbers(table, column, unit)


def _numbers(table: Table, column: Column, unit: str = "") -> Floats:
    values = np.array(table.numbers(column, unit), dtype=float)
    if len(huge := np.flatnonzero(np.abs(values) > _LARGEST_VALUE)):
        cause = f"{values[huge[0]]:g} is not a possible value."
        raise CampaignError(cause, "Correct it.", table.place(int(huge[0])))
    return values


def _conversions(table: Table, column: Column) -> Floats:
    values = _numbers(table, replace(column, unit=""), "%")
    in_per_cent = "%" in column.header or np.count_nonzero(values > 1.5) > 2
    return values / 100 if in_per_cent else values


def _ramp(table: Table, rate_k_min: float, temperature_c: Floats, alpha: Floats) -> Run:
    if rate_k_min < _SLOWEST_K_MIN:
        raise CampaignError(
            f"{rate_k_min:g} K/min is not a heating rate.", "Correct it.", table.path
        )
    time_s = (temperature_c - np.fmin.reduce(temperature_c)) * 60 / rate_k_min
    return _run(table, f"{rate_k_min:g} K/min", time_s, temperature_c, alpha)


def _run(table: Table, name: str, time_s: Floats, temperature_c: Floats, alpha: Floats) -> Run:
    rows = np.flatnonzero(np.isfinite(time_s + alpha))
    if not len(rows):
        raise CampaignError(f"No row at {name} is complete.", "Fill in the gaps.", table.path)
    rows = rows[np.argsort(time_s[rows], kind="stable")]
    return Run(
        source=str(table.path),
        name=name,
        time_s=time_s[rows],
        temperature_c=temperature_c[rows],
        conversion=alpha[rows],
    )
