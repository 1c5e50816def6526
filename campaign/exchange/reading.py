"""A table as it is being read, so that the user can be told how it was."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from campaign.errors import CampaignError
from campaign.tables import Column, Table, header_unit


@dataclass
class TableReading:
    """Finds columns by name, each once, and remembers which it used and how."""

    table: Table
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The header that the user gave for a name."""
    used: dict[int, str] = field(default_factory=dict)
    """The name that each column was read as, by the column's position."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user about what was assumed."""
    units: dict[str, str] = field(default_factory=dict)
    """What the table gives for names that have no declared unit."""

    def __post_init__(self) -> None:
        self._given = {}
        for name, header in self.renamed.items():
            found = self.table.require(header)
            self._given[name] = Column(found.index, found.header, header_unit(found.header))
            self.used[found.index] = name

    def column(
        self, name: str, *aliases: str, unit: str = "", fits: Callable[[Column], bool] | None = None
    ) -> Column | None:
        """The column with the first of these names, which is then marked as used for `name`.

        Only columns that no other name has used, and for which `fits` is true, are considered. None
        if there is none. A header that the user gave for `name` always wins.
        """
        if name in self._given:
            return self._given[name]
        for spelling in (name, *aliases):
            found = [
                column
                for column in self.table.named(spelling, unit)
                if self.used.get(column.index, name) == name and (not fits or fits(column))
            ]
            if column := self.table.only(spelling, found):
                self.used[column.index] = name
                return column
        return None

    def with_unit(self, name: str, column: Column, declared: str) -> Column:
        """The column with its unit: from its header, a column NAME_unit, or its per cent signs.

        If the campaign file has `declared` none, that unit is kept in `units`.
        """
        beside = self.column(f"{name}_unit")
        stated = set(filter(None, self.table.texts(beside))) if beside else set()
        if len(stated) > 1:
            raise CampaignError(f"{name} is in several units.", "Use one for all.", self.table.path)
        is_percent = not declared and any(text.endswith("%") for text in self.table.texts(column))
        unit = column.unit or next(iter(stated), "%" if is_percent else "")
        if unit and not declared:
            self.units[name] = unit
        return Column(column.index, column.header, unit)

    def missing_column_error(self, name: str) -> CampaignError:
        """The error for a column that is needed and not there. It lists the unused headers."""
        return CampaignError(
            f"No column is named '{name}'. Other columns: {', '.join(self.ignored) or 'none'}.",
            f"Rename the column (when importing, --column {name}=HEADER does that)."
            + self.table.encoding_hint,
            self.table.path,
        )

    @property
    def unread(self) -> dict[Column, list[str]]:
        """The columns that nothing has used, with their cells as text."""
        columns = (
            Column(i, h) for i, h in enumerate(self.table.header) if h and i not in self.used
        )
        return {column: self.table.texts(column, allow_uncalculated=True) for column in columns}

    @property
    def ignored(self) -> list[str]:
        """The headers of the columns that nothing has used."""
        return [h for i, h in enumerate(self.table.header) if h and i not in self.used]

    def check_filled(self, column: Column, values: Sequence[object]) -> None:
        """Raise CampaignError at the first row whose value in this column is None or ''."""
        for position, value in enumerate(values):
            if value is None or value == "":
                raise CampaignError(
                    f"{column.header} is empty.", "Fill it in.", self.table.place(position)
                )

    def call_for_row(self, position: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(*arguments)`. Its CampaignError gets the row at `position` as place."""
        try:
            return function(*arguments)
        except CampaignError as error:
            raise error.at(self.table.place(position)) from None
