"""The formulations in a table: for importing, predicting, candidates and rehearsals."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from campaign.errors import CampaignError
from campaign.spaces.amounts import Amounts, read_shares
from campaign.spaces.inputs import (
    Inputs,
    known_name,
    molecule,
    setting,
)
from campaign.spaces.reading import TableReading
from campaign.spec import SpaceSpec
from campaign.tables import Column, Table, read_table


def expected_names(space: SpaceSpec) -> list[str]:
    return [*space.inputs, *(f"{role}_smiles" for role in space.shelves)]


def open_table(
    space: SpaceSpec, path: Path, others: Iterable[str] = (), sheet: str | None = None
) -> Table:
    """A table of formulations, which may also have the columns `others`."""
    labels = [v for each in space.variables.values() if each.is_label for v in each.values or ()]
    return read_table(path, [*expected_names(space), *others], sheet, labels)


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
        values |= read_shares(space, reading, columns, amounts)
    for role in space.shelves:
        if roles[role] or structures[role]:
            values[role] = _molecules(space, reading, role, roles[role], structures[role])
        elif not partial:
            raise reading.missing(role)
    for name, variable in space.variables.items():
        if column := settings[name]:
            reading.note_unit(name, column, variable.unit)
            cells = (
                table.texts(column) if variable.is_label else table.numbers(column, variable.unit)
            )
            values[name] = [
                reading.at(row, setting, name, variable, cell)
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
        by_structure = reading.at(row, find, smiles or name)
        if name in shelf and shelf[name].smiles != getattr(shelf.get(by_structure), "smiles", ""):
            raise CampaignError(
                f"This SMILES is not that of {name} in the campaign file.",
                "Mend one of them, or give this molecule another name.",
                table.place(row),
            )
        # Two grades may share a structure, and then the name decides.
        found.append(name if name in shelf else by_structure)
    return found
