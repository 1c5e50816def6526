"""Reading curves of density against temperature from a LAMMPS log or from a table."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.tables import WORKBOOKS, Column, Table, convert, read_table, read_text
from campaign_md.analysis.columns import Role, in_g_cm3, role_of
from campaign_md.analysis.lammps_log import is_log, read_log
from campaign_md.analysis.scan import Direction, Record
from campaign_md.arrays import Floats

_EXPECTED = "temperature temperature1 temp t density density1 rho volume v_density timestep"
_SYSTEM_COLUMNS = ("system", "name", "sample", "material", "network", "cure", "alpha", "rate")
_HOTTEST_K = 5000.0
_COLDEST_BARE_K = 40.0  # a scan with no unit that goes lower is as likely to be in °C


def read_records(path: Path) -> list[Record]:
    """The curves in a LAMMPS log, a text table or a workbook, in the order of the file.

    A table may stack its curves, or give each a column, a pair of columns or a row. Raises
    CampaignError, naming the file, if it holds no curve or an impossible value.
    """
    try:
        text = "" if path.suffix.lower() in WORKBOOKS else read_text(path)
        records = [read_log(path.name, text)] if is_log(text) else _from_table(path)
    except CampaignError as error:
        raise error.at(path) from None
    # A remark in a label column, or a spare column, is not a curve.
    if not (records := [record for record in records if len(record.density)]):
        raise CampaignError("No row has both a temperature and a density.", "Fill them in.", path)
    for record in records:
        if not np.all((record.density > 1e-30) & (record.density < 1e40)):
            raise CampaignError(f"{record.name} has an impossible density.", "Remove it.", path)
    return records


def _from_table(path: Path) -> list[Record]:
    table = read_table(path, _EXPECTED.split())
    if table.header[0] == "#":  # as `fix ave/time` writes it
        del table.header[0]
    temperature_columns = _columns_holding(table, "temperature")
    roles: tuple[Role, ...] = ("density", "specific volume", "volume")
    role = next((each for each in roles if _columns_holding(table, each)), None)
    if not temperature_columns or role is None or not len(table):
        raise CampaignError(
            "This is neither a LAMMPS log nor a table of density or volume against temperature.",
            "Name the columns `temperature (K)` and `density`, `specific volume` or `volume`.",
        )
    density_columns = _columns_holding(table, role)
    if len(temperature_columns) not in (1, len(density_columns)):
        raise CampaignError(
            f"Several columns could be the temperature: "
            f"{', '.join(column.header for column in temperature_columns[:6])}.",
            f"Keep one, or one for each {role} column.",
        )
    temperature_k = np.array([_kelvin(table, column) for column in temperature_columns])
    density = np.array([_density(table, column, role) for column in density_columns])
    has_unit = role != "volume"
    if len(temperature_columns) > 1 and _runs_along_rows(temperature_k):
        rows = enumerate(zip(temperature_k.T, density.T, strict=True), start=1)
        return [
            Record(f"{path.name}, curve {n}", *_without_gaps(*row), has_unit) for n, row in rows
        ]
    temperature_k = np.broadcast_to(temperature_k, density.shape)
    records = []
    for labels, curve_rows in _rows_by_curve(table):
        for index, column in enumerate(density_columns):
            suffix = column.header if len(density_columns) > 1 else ""
            record = Record(
                ", ".join(filter(None, [path.name, *labels.values(), suffix])),
                *_without_gaps(temperature_k[index, curve_rows], density[index, curve_rows]),
                in_g_cm3=has_unit,
                replica_of=_replica_of(path, labels, suffix),
                direction=_direction(labels.get("leg", suffix)),
                smoke=labels.get("preset", "").casefold() == "smoke",
            )
            records.append(record)
    return records


def _columns_holding(table: Table, role: Role) -> list[Column]:
    return [Column(i, name) for i, name in enumerate(table.header) if role_of(name) == role]


def _kelvin(table: Table, column: Column) -> Floats:
    """The column in kelvin, which is also what a bare number means in MD."""
    unit = re.search(r"(?:°|º|deg|[\s_/(\[,])\s*(celsius|[cfk])(?![a-z])", column.header.lower())
    stated = unit[1] if unit else "k"
    values = np.array(table.numbers(Column(column.index, column.header, stated), "K"), dtype=float)
    coldest_k = 0 if unit else _COLDEST_BARE_K
    if len(odd_rows := np.flatnonzero((values < coldest_k) | (values > _HOTTEST_K))):
        row = odd_rows[0]
        raise CampaignError(
            f"{convert(values[row], 'K', stated):g} is an odd temperature in {stated.upper()}.",
            "Correct it, or put the unit in the header: `temperature (°C)` or `temperature (K)`.",
            f"{table.place(row)}, column '{column.header}'",
        )
    return values


def _density(table: Table, column: Column, role: Role) -> Floats:
    """The column as a density in g/cm³, or as one over the volume if it is a box volume."""
    values = np.array(table.numbers(column), dtype=float)
    if len(odd_rows := np.flatnonzero(values <= 0)):
        row = odd_rows[0]
        raise CampaignError(
            f"A {role} must be above zero.",
            "Correct it, or leave the cell empty.",
            f"{table.place(row)}, column '{column.header}'",
        )
    density = values if role == "density" else 1 / values
    return density if role == "volume" else in_g_cm3(density)


def _runs_along_rows(temperature_k: Floats) -> bool:
    """Whether each row is a curve, as opposed to each pair of columns."""
    down, across = (np.nansum(np.abs(np.diff(temperature_k, axis=axis))) for axis in (1, 0))
    return bool(across > down)


def _without_gaps(temperature_k: Floats, density: Floats) -> tuple[Floats, Floats]:
    both = np.isfinite(temperature_k) & np.isfinite(density)
    return temperature_k[both], density[both]


def _rows_by_curve(table: Table) -> list[tuple[dict[str, str], list[int]]]:
    """The labels and rows of each curve in a table that stacks several."""
    found = {name: table.find(name) for name in _SYSTEM_COLUMNS} | {
        "replica": table.find("replica", "replicate", "rep", "run", "seed"),
        "leg": table.find("leg", "direction"),
        "preset": table.find("preset"),
    }
    columns = {name: column for name, column in found.items() if column}
    texts = [table.texts(column) for column in columns.values()]
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    labels = ("",) * len(texts)
    for row in range(len(table)):
        # An empty label continues the one above, as merged cells do.
        labels = tuple(cells[row] or above for cells, above in zip(texts, labels, strict=True))
        groups[labels].append(row)
    return [
        ({name: _label(name, text) for name, text in zip(columns, key, strict=True)}, rows)
        for key, rows in groups.items()
    ]


def _label(column: str, text: str) -> str:
    """A label as it appears in a curve's name. A number gets its column's name before it."""
    return f"{column} {text}" if text[:1].isdigit() else text


def _replica_of(path: Path, labels: dict[str, str], suffix: str) -> str | None:
    """The name that a curve shares with its replicas; None if the table numbers no replicas."""
    shared = [text for name, text in labels.items() if name != "replica"]
    return ", ".join(filter(None, [path.name, *shared, suffix])) if "replica" in labels else None


def _direction(label: str) -> Direction | None:
    folded = label.casefold()
    if "cool" in folded:
        return "cooling"
    return "heating" if "heat" in folded else None
