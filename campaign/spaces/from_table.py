"""The formulations in a table: for importing, predicting, candidates and rehearsals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from statistics import median
from typing import Any, Literal

from campaign.errors import CampaignError
from campaign.spaces import bench
from campaign.spaces.inputs import (
    SUM_SLACK,
    Inputs,
    known_name,
    molecule,
    normalised,
    setting,
    wholes,
)
from campaign.spec import SpaceSpec
from campaign.tables import Column, Table, header_unit
from campaign.units import quantity

Amounts = Literal["shares", "percent", "grams"]
UNIT_MEANS = {"mass": "grams", "share": "shares", "mass share": "per cent by mass"}
ASK_AMOUNTS = "Mend the row, or say what the amounts are: --amounts grams, percent or shares."


@dataclass
class TableReading:
    """Finds columns by name, and remembers which it used and how."""

    table: Table
    renamed: Mapping[str, str] = field(default_factory=dict)
    used: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def column(self, name: str, *aliases: str, unit: str = "") -> Column | None:
        if name in self.renamed:
            named = self.table.require(self.renamed[name], unit=unit)
            column: Column | None = Column(named.index, named.header, header_unit(named.header))
        else:
            column = self.table.find(name, *aliases, unit=unit)
        if column and self.used.setdefault(column.index, name) != name:
            return None
        return column

    def missing(self, name: str) -> CampaignError:
        return CampaignError(
            f"No column is named '{name}'. Other columns: {', '.join(self.ignored) or 'none'}.",
            f"Rename the column (when importing, --column {name}=HEADER does that).",
            self.table.path,
        )

    @property
    def ignored(self) -> list[str]:
        return [h for i, h in enumerate(self.table.header) if h and i not in self.used]

    def filled(self, column: Column, values: list) -> list:
        for position, value in enumerate(values):
            if value is None or value == "":
                raise CampaignError(
                    f"{column.header} is empty.", "Fill it in.", self.table.place(position)
                )
        return values


def expected_names(space: SpaceSpec) -> list[str]:
    return [*space.inputs, *(f"{role}_smiles" for role in space.shelves)]


def check_renamed(renamed: Mapping[str, str], names: list[str]) -> dict[str, str]:
    return {known_name(name, names, "an input or outcome"): h for name, h in renamed.items()}


def read_inputs(
    space: SpaceSpec, reading: TableReading, amounts: Amounts | None = None, partial: bool = False
) -> list[Inputs]:
    """Each row's inputs. With `partial`, parts of the space that have no columns are left out."""
    table = reading.table
    columns = {name: reading.column(name) for name in space.components}
    roles = {role: reading.column(role, f"{role}_name") for role in space.shelves}
    structures = {role: reading.column(f"{role}_smiles") for role in space.shelves}
    settings = {name: reading.column(name, unit=v.unit) for name, v in space.variables.items()}
    values: dict[str, list] = {}
    if any(columns.values()) or (columns and not partial):
        values |= _shares(space, reading, columns, amounts)
    for role in space.shelves:
        if roles[role] or structures[role]:
            values[role] = _molecules(space, reading, role, roles[role], structures[role])
        elif not partial:
            raise reading.missing(role)
    for name, variable in space.variables.items():
        if column := settings[name]:
            cells = (
                table.texts(column) if variable.is_label else table.numbers(column, variable.unit)
            )
            values[name] = [
                _at(table, row, setting, name, variable, cell)
                for row, cell in enumerate(reading.filled(column, cells))
            ]
        elif variable.earlier is not None and not partial:
            values[name] = [variable.earlier] * len(table)
            reading.notes.append(
                f"There is no column for {name}: it is taken as {variable.earlier}."
            )
        elif not partial:
            raise reading.missing(name)
    return [{name: column[row] for name, column in values.items()} for row in range(len(table))]


def _at(table: Table, row: int, function: Callable[..., Any], *arguments: Any) -> Any:
    with table.blaming(row):
        return function(*arguments)


def _molecules(
    space: SpaceSpec,
    reading: TableReading,
    role: Literal["resin", "hardener"],
    names: Column | None,
    structures: Column | None,
) -> list[str]:
    table, shelf = reading.table, space.shelves[role]
    blank = [""] * len(table)
    find = cache(lambda text: molecule(space, role, text))
    found = []
    for row, (name, smiles) in enumerate(
        zip(*(table.texts(c) if c else blank for c in (names, structures)), strict=True)
    ):
        if not (name or smiles):
            raise CampaignError(f"The {role} is empty.", "Fill it in.", table.place(row))
        by_structure = _at(table, row, find, smiles or name)
        # Two grades may share a structure, and then the name decides.
        is_grade = name in shelf and by_structure in shelf
        found.append(
            name if is_grade and shelf[name].smiles == shelf[by_structure].smiles else by_structure
        )
    return found


def _meaning(reading: TableReading, columns: list[Column], amounts: Amounts | None) -> str | None:
    """What the amounts are, by the option or the headers."""
    for column in columns:
        if column.unit and quantity(column.unit) not in UNIT_MEANS and not amounts:
            raise CampaignError(
                f"The unit of '{column.header}' is unknown.", ASK_AMOUNTS, reading.table.path
            )
    stated = {UNIT_MEANS.get(quantity(c.unit) or "") for c in columns} - {None}
    if amounts:
        return "grams" if amounts == "grams" else "shares"
    if len(stated) > 1:
        raise CampaignError(
            "The amounts are in different units.", "Use one for all.", reading.table.path
        )
    return stated.pop() if stated else None


def _shares(
    space: SpaceSpec,
    reading: TableReading,
    columns: dict[str, Column | None],
    amounts: Amounts | None,
) -> dict[str, list]:
    table = reading.table
    found = {name: column for name, column in columns.items() if column}
    meaning = _meaning(reading, list(found.values()), amounts)
    for name in (name for name in columns if name not in found):
        # A misspelt header must not turn into a component that was left out.
        others = [h for h in reading.ignored if not any(h.startswith(a) for a in space.additives)]
        grams_elsewhere = any(quantity(header_unit(h)) == "mass" for h in others)
        near = get_close_matches(name.casefold(), [h.casefold() for h in others], cutoff=0.7)
        if near or grams_elsewhere or amounts == "grams" or not found:
            raise reading.missing(name)
        reading.notes.append(f"There is no column for {name}: it is taken as 0.")
    numbers = {name: _amounts(table, column, meaning) for name, column in found.items()}
    rows = [
        {name: (numbers[name][row] or 0.0) if name in found else 0.0 for name in columns}
        for row in range(len(table))
    ]
    if meaning == "grams":
        reading.notes.append("Amounts were read as grams and turned into shares.")
    elif rows:
        _check_sums(space, reading, [sum(row.values()) for row in rows], meaning)
    shares = [_at(table, position, normalised, row) for position, row in enumerate(rows)]
    if meaning in ("grams", "per cent by mass"):
        shares = [bench.shares_from_grams(space, row) for row in shares]
    return {name: [row[name] for row in shares] for name in columns}


def _amounts(table: Table, column: Column, meaning: str | None) -> list[float | None]:
    if meaning == "grams":
        return table.numbers(
            column if quantity(column.unit) == "mass" else Column(column.index, column.header), "g"
        )
    # A typed 25% is a quarter, whatever the header says.
    typed_percent = any(text.endswith("%") for text in table.texts(column))
    return table.numbers(Column(column.index, column.header), "share" if typed_percent else "")


def _check_sums(
    space: SpaceSpec, reading: TableReading, sums: list[float], meaning: str | None
) -> None:
    allowed = (1, 100) if meaning else wholes(space)
    whole = 100 if median(sums) > 10 and 100 in allowed else 1
    # A mixture's additives may be part of the hundred.
    least = (1 - SUM_SLACK) * (1 - space.additive_share if meaning == "per cent by mass" else 1)
    for position, total in enumerate(sums):
        if not least <= total / whole <= 1 + SUM_SLACK:
            raise CampaignError(
                f"The amounts add up to {total:g}, not to about {whole}.",
                ASK_AMOUNTS,
                reading.table.place(position),
            )
    note = f"Amounts were read as {'shares' if whole == 1 else 'per cent'}"
    note += " by mass" if meaning == "per cent by mass" else ""
    if any(abs(total / whole - 1) > 1e-6 for total in sums):
        note += f"; rows sum to {min(sums):.5g} to {max(sums):.5g} and were normalised"
    reading.notes.append(note + ".")
