"""A shelf of materials that several campaigns share, in YAML, CSV or Excel."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from campaign import limits
from campaign.errors import CampaignError
from campaign.spec.file import Shelf
from campaign.spec.materials import MaterialSpec
from campaign.tables import Column, Table, name_key, read_table
from campaign.yaml_file import YamlFile

NAME_HEADERS = ("name", "material", "materials", "material name", "product")
NUMBER_HEADERS = {
    "eew": ("eew", "epoxy equivalent weight", "epoxide equivalent weight", "wpe"),
    "ahew": ("ahew", "active hydrogen equivalent weight", "amine hydrogen equivalent weight"),
    "anhydride_ew": ("anhydride_ew", "anhydride equivalent weight"),
    "oh_number": ("oh_number", "oh value", "oh no", "ohv", "hydroxyl number", "hydroxyl value"),
    "nco_percent": ("nco_percent", "%nco", "nco", "nco content"),
    "price": ("price", "price per kg", "price/kg"),
    "density": ("density",),
}
TEXT_HEADERS = {
    "smiles": ("smiles",),
    "structure": ("structure",),
    "lot": ("lot", "lot no", "lot number"),
    "available": ("available", "in stock"),
}


@dataclass(frozen=True)
class ShelfEntry:
    """A material as a shelf lists it. `place` is its file and line or row, for an error."""

    spec: MaterialSpec
    place: str


class _ShelfFile(BaseModel):
    materials: Shelf


def read_shelf(path: Path, wanted: Iterable[str]) -> tuple[dict[str, ShelfEntry], list[str]]:
    """The entries of the `wanted` materials that a shelf file has, and all the names in it.

    Names match in any letter case. Raises CampaignError with the line or row at fault.
    """
    wanted = list(wanted)
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    shelf, names = _from_yaml(path) if is_yaml else _from_table(path, set(map(name_key, wanted)))
    by_key = {name_key(name): each for name, each in shelf.items()}
    found = {name: shelf.get(name) or by_key.get(name_key(name)) for name in wanted}
    return {name: each for name, each in found.items() if each}, names


def _from_yaml(path: Path) -> tuple[dict[str, ShelfEntry], list[str]]:
    file = YamlFile.read(path)
    listed = file.typed("materials")
    if listed is None:  # the names stand at the top
        listed, file.lines = file.data, {("materials", *k): n for k, n in file.lines.items()}
    file.data = {"materials": listed}
    specs = file.validate(_ShelfFile).materials
    return {n: ShelfEntry(s, file.place("materials", n)) for n, s in specs.items()}, list(specs)


def _numbers(table: Table, key: str, column: Column) -> list[float | None]:
    per = column.unit.rpartition("/")[2].strip().lower() if "/" in column.unit else "kg"
    if key == "price" and per != "kg":
        raise CampaignError(f"'{column.header}' is not per kg.", "Convert it.", table.path)
    if key in ("eew", "ahew", "anhydride_ew") and column.unit.lower().startswith(("eq", "mol")):
        raise CampaignError(
            f"'{column.header}' is not in grams per equivalent.", "Convert it.", table.path
        )
    return table.numbers(column, {"density": "g/cm3", "nco_percent": "wt%"}.get(key, ""))


def _from_table(path: Path, wanted: set[str]) -> tuple[dict[str, ShelfEntry], list[str]]:
    headers = [
        *NAME_HEADERS,
        *(h for each in (NUMBER_HEADERS | TEXT_HEADERS).values() for h in each),
    ]
    table = read_table(path, headers, labels=wanted)
    if len(table) > limits.SHELF:
        raise CampaignError(
            f"It is over the limit of {limits.SHELF:,} materials.", "Split it.", path
        )
    name_column = table.require(*NAME_HEADERS, hint="Head the materials' names with 'name'.")
    names = table.texts(name_column)
    # Another campaign's material is not this one's concern, even if its row is wrong.
    table.keep([name_key(name) in wanted for name in names])
    columns: dict[str, list[Any]] = {}
    for key, spellings in (NUMBER_HEADERS | TEXT_HEADERS).items():
        if column := table.find(*spellings):
            columns[key] = (
                _numbers(table, key, column) if key in NUMBER_HEADERS else table.texts(column)
            )
    shelf: dict[str, ShelfEntry] = {}
    for row, name in enumerate(table.texts(name_column)):
        if name in shelf:
            raise CampaignError(
                f"{name} is listed twice.", "Keep the row of the lot in use.", table.place(row)
            )
        # A sheet has 0 or a dash for what a material lacks.
        given = {
            key: cells[row] for key, cells in columns.items() if cells[row] not in (None, "", "-")
        }
        given = {key: value for key, value in given.items() if value != 0 or key == "price"}
        try:
            shelf[name] = ShelfEntry(MaterialSpec.model_validate(given), table.place(row))
        except ValidationError as errors:
            error = errors.errors()[0]
            cause = " ".join(
                [f"{name}:", *map(str, error["loc"]), error["msg"].removeprefix("Input ")]
            )
            raise CampaignError(
                f"{cause.rstrip('.')}.", "Mend the cell.", table.place(row)
            ) from None
    return shelf, list(filter(None, names))
