"""A table as it is being read, so that the user can be told how it was."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from campaign.errors import CampaignError
from campaign.tables import Column, Table, header_unit


@dataclass
class TableReading:
    """Finds columns by name, and remembers which it used and how."""

    table: Table
    renamed: Mapping[str, str] = field(default_factory=dict)
    used: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    grams: list[dict[str, float]] = field(default_factory=list)
    """Each row's components, if the table gives them in grams."""
    units: dict[str, str] = field(default_factory=dict)
    """What the headers give for names that have no declared unit."""

    def column(self, name: str, *aliases: str, unit: str = "") -> Column | None:
        if name in self.renamed:
            named = self.table.require(self.renamed[name], unit=unit)
            column: Column | None = Column(named.index, named.header, header_unit(named.header))
        else:
            column = self.table.find(name, *aliases, unit=unit)
        if column and self.used.setdefault(column.index, name) != name:
            return None
        return column

    def note_unit(self, name: str, column: Column, declared: str) -> None:
        if column.unit and not declared:
            self.units[name] = column.unit

    def missing(self, name: str) -> CampaignError:
        return CampaignError(
            f"No column is named '{name}'. Other columns: {', '.join(self.ignored) or 'none'}.",
            f"Rename the column (when importing, --column {name}=HEADER does that).",
            self.table.path,
        )

    @property
    def ignored(self) -> list[str]:
        return [h for i, h in enumerate(self.table.header) if h and i not in self.used]

    def unread(self, header: str) -> list[str]:
        return self.table.texts(Column(self.table.header.index(header), header))

    def filled(self, column: Column, values: list) -> list:
        for position, value in enumerate(values):
            if value is None or value == "":
                raise CampaignError(
                    f"{column.header} is empty.", "Fill it in.", self.table.place(position)
                )
        return values

    def at(self, position: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function, and give this row as the place of its error."""
        with self.table.blaming(position):
            return function(*arguments)
