"""The columns of a table that hold one outcome."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from campaign.domain import Observation, Outcome
from campaign.domain.observation import Sign
from campaign.domain.units import convert_difference
from campaign.errors import CampaignError
from campaign.exchange.observations import is_unmeasurable, observation_of, split_sign
from campaign.exchange.reading import TableReading
from campaign.tables import Carried, Column, parse_number, split_unit
from campaign.tables.table import GAPS

MOST_SPECIMENS = 20
SD_WORDS = ("sd", "std", "stdev", "std dev", "standard deviation")
COUNT_WORDS = ("specimens", "n", "count", "replicates")


class OutcomeColumns:
    """One outcome's columns: `tg`, or `tg_1`, `tg_2` and so on; and those of its scatter.

    `columns` is empty if the table has none. If the outcome `is_only` one, a bare 'sd' is its own.
    """

    def __init__(self, reading: TableReading, name: str, outcome: Outcome, is_only: bool) -> None:
        self.reading, self.name, self.outcome = reading, name, outcome
        unit = outcome.unit
        spellings = [f"{name} {word}" for word in SD_WORDS]
        spellings += [f"{name} ({word})" for word in SD_WORDS]
        if is_only:
            spellings += SD_WORDS
        self.sd = reading.column(f"{name}_sd", *spellings, unit=unit)
        self.count = reading.column(
            f"{name}_specimens", *(f"{name} {word}" for word in COUNT_WORDS)
        )
        single = reading.column(name, unit=unit)
        found = [single] if single else self._numbered_columns()
        self.columns = [reading.with_unit(name, column, unit) for column in found]

    def _numbered_columns(self) -> list[Column]:
        name, unit, found = self.name, self.outcome.unit, []
        for i in range(1, MOST_SPECIMENS + 1):
            numbered = f"{name} {i}", f"{name} #{i}", f"{name} ({i})", f"{name} ({unit}) {i}"
            if column := self.reading.column(*numbered, unit=unit):
                found.append(column)
        return found

    def _specimen_cells(self, column: Column) -> list[list[Any]]:
        """The column's cells, once for each specimen that a cell such as '18.8; 19.5' can hold."""
        cells = self.reading.table.cells(column)
        if self.outcome.levels:  # a level may itself have a semicolon
            return [cells]
        split = [cell.split(";", MOST_SPECIMENS) if type(cell) is str else [cell] for cell in cells]
        for row, pieces in enumerate(split):
            texts = filter(str.strip, map(str, pieces))
            if len(pieces) > 1 and len({split_unit(split_sign(text)[1])[1] for text in texts}) > 1:
                raise CampaignError(
                    f"The specimens in '{str(cells[row])[:40]}' are not written alike.",
                    "Give each as a number, all with the unit or all without.",
                    f"{self.reading.table.place(row)}, column '{column.header}'",
                )
        return list(map(list, zip_longest(*split, fillvalue=""))) or [cells]

    def _signed_values(self, column: Column, cells: list[Any]) -> list[tuple[Sign, Any] | None]:
        """The sign and value of each of a column's `cells`; None for an empty one."""
        signed: list[tuple[Sign, Any]]
        if self.outcome.levels:
            gaps = GAPS - {level.casefold() for level in self.outcome.levels}
            words = self.reading.table.texts(column)
            signed = [("", None if word.casefold() in gaps else word) for word in words]
        else:
            split = list(map(split_sign, cells))
            numbers = self._numbers(column, ["" if is_unmeasurable(v) else v for _, v in split])
            signed = [
                (sign, cell if is_unmeasurable(cell) else number)
                for cell, (sign, _), number in zip(cells, split, numbers, strict=True)
            ]
        # A result that is merged over several rows was measured once.
        return [
            None if value is None or isinstance(cell, Carried) else (sign, value)
            for cell, (sign, value) in zip(cells, signed, strict=True)
        ]

    def _numbers(self, column: Column, cells: list[Any]) -> list[float | None]:
        try:
            return self.reading.table.numbers(column, self.outcome.unit, cells)
        except CampaignError as error:
            hint = error.hint
            if error.cause.endswith("not a number."):
                hint += (
                    " A limit is written like >240, and a test that could not be run as"
                    " unmeasurable. If the run failed, clear the cell and write failed in a"
                    " column named status."
                )
            raise CampaignError(error.cause, hint, error.place) from None

    def _scatters(self) -> list[float | None]:
        """Each row's standard deviation, from a column of its own or from cells like '120 ± 2'."""
        table, first = self.reading.table, self.columns[0]
        if self.sd:
            found, unit = table.numbers(self.sd), self.sd.unit or first.unit
        else:
            after = (text.replace("+/-", "±").partition("±")[2] for text in table.texts(first))
            digits = (split_unit(text)[0] for text in after)
            found = [
                self.reading.call_for_row(i, parse_number, d, table.decimal) if d else None
                for i, d in enumerate(digits)
            ]
            unit = first.unit
        return [sd and convert_difference(sd, unit, self.outcome.unit) for sd in found]

    def observations(self, shared_count: Column | None) -> list[Observation | None]:
        """Each row's observation; None where it has no result. Raises CampaignError with the row.

        `shared_count` is a column that says how many specimens stand behind every mean of its row.
        """
        table, outcome = self.reading.table, self.outcome
        if not self.columns:
            return [None] * len(table)
        rounding = min(table.rounding(column, outcome.unit) for column in self.columns)
        counted = self.count or shared_count
        counts = (
            table.numbers(Column(counted.index, counted.header)) if counted else [None] * len(table)
        )
        specimens = [
            self._signed_values(column, cells)
            for column in self.columns
            for cells in self._specimen_cells(column)
        ]
        rows = zip(
            zip(*specimens, strict=True),
            self._scatters(),
            counts,
            strict=True,
        )
        found: list[Observation | None] = []
        for row, (values, sd, count) in enumerate(rows):
            if not (said := list(filter(None, values))):
                found.append(None)
                continue
            result = self.reading.call_for_row(row, observation_of, self.name, outcome, said)
            if len(result.specimens) != 1 or result.sign or count == 1 or sd is None:
                sd = count = None
            elif sd < 0 or (count is not None and (count < 1 or count % 1)):
                raise CampaignError(
                    f"The scatter of {self.name} is negative, or its count is no whole number.",
                    "Mend the row.",
                    table.place(row),
                )
            found.append(
                replace(result, sd=sd, count=int(count) if count else None, rounding=rounding)
            )
        return found
