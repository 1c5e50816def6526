"""The columns of a table that hold one outcome."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product, takewhile

from campaign.domain import Observation
from campaign.domain.units import convert_difference
from campaign.errors import CampaignError
from campaign.exchange.observations import is_unmeasurable, read_result
from campaign.exchange.reading import TableReading
from campaign.remedies import Message, Remedy
from campaign.tables import GAPS, Carried, Cell, Column, decimal_mark

SD_WORDS = ("sd", "std", "stdev", "std dev", "standard deviation")
COUNT_WORDS = ("specimens", "n", "count", "replicates")
MEAN_WORDS = ("mean", "avg", "average")
STILL_TO_COME = {"tbd", "pending", "not tested", "not measured", "n.t.", "n.m."}
FAILURE = re.compile(
    r"(?i)(n['’]t|\bno|\bnot|\bnever|\bfailed to) (fully )?(cur|gel|set|harden)|\buncured|^fail"
    r"|\b(stay|remain|still)\w* (liquid|wet|tacky)|^dnc$"
)
"""How a lab writes that a batch came to nothing."""


class OutcomeColumns:
    """One outcome's columns: `tg`, or one for each specimen; and those of its mean and scatter.

    `columns` is empty if the table has none. `words` has, by row, any text that stands in place of
    a result, such as 'did not cure'.
    """

    def __init__(self, reading: TableReading, name: str) -> None:
        self.reading, self.name, self.outcome = reading, name, reading.outcomes[name]
        self.words: dict[int, str] = {}
        unit, bare_sd = self.outcome.unit, SD_WORDS if len(reading.outcomes) == 1 else ()
        self.sd = reading.column(f"{name}_sd", *self._spellings(*SD_WORDS), *bare_sd, unit=unit)
        self.count = reading.column(f"{name}_specimens", *self._spellings(*COUNT_WORDS))
        found, self.mean = reading.given(name), next(iter(reading.given(f"{name}_mean")), None)
        if not found:
            single = reading.column(name, *self._spellings(*MEAN_WORDS), unit=unit)
            from_first = self._numbered(1)
            found = from_first or ([single, *self._numbered(2)] if single else [])
            self.mean = self.mean or (single if from_first else None)
        if len(found) == 1:  # under a merged header, only the first has a name
            found += takewhile(self._holds_specimens, reading.table.continuing(found[0]))
        reading.use(name, found)
        if found and not self.sd:  # a bare 'SD' belongs to the result before it
            after = max(each.index for each in (*found, self.mean or found[0])) + 1
            self.sd = reading.column(f"{name}_sd", *SD_WORDS, "±", fits=lambda c: c.index == after)
        self.columns = [reading.with_unit(name, column, unit) for column in found]

    def _spellings(self, *words: object) -> Iterator[str]:
        names, unit = (self.name, self.reading.printed.get(self.name)), self.outcome.unit
        for name, word in product(filter(None, names), words):
            yield from (f"{name} {word}", f"{name} ({word})", f"{name} ({unit}) {word}")

    def _numbered(self, start: int) -> list[Column]:
        spelt = (self._spellings(i, f"#{i}", f"specimen {i}", f"rep {i}") for i in count(start))
        found = (self.reading.column(*each, unit=self.outcome.unit) for each in spelt)
        return list(filter(None, takewhile(bool, found)))

    def _holds_specimens(self, column: Column) -> bool:
        levels = {level.casefold() for level in self.outcome.levels}
        return self.reading.is_free(column) and any(
            text.casefold() in levels if levels else re.match(r"[-<>≤≥ ]*[.,]?\d", text)
            for text in self.reading.table.texts(column)
        )

    def _is_word(self, cell: Cell) -> bool:
        """Whether a cell has words that are no result. A misspelt rating is left to be refused."""
        if type(cell) is not str or not (text := cell.strip().casefold())[:1].isalpha():
            return False
        if text in GAPS or is_unmeasurable(text) or text in map(str.casefold, self.outcome.levels):
            return False
        is_known = text in STILL_TO_COME or text in self.reading.mapping.failed
        return is_known or not self.outcome.levels or bool(FAILURE.search(text))

    def _results(self, columns: list[Column]) -> list[Observation | None]:
        table, by_column = self.reading.table, []
        for column in columns:
            by_column.append(cells := table.cells(column))
            for row, cell in enumerate(cells):
                # A result that is merged over several rows was measured once.
                if (is_word := self._is_word(cell)) or isinstance(cell, Carried):
                    cells[row] = ""
                if is_word and str(cell).strip().casefold() not in STILL_TO_COME:
                    self.words[row] = str(cell).strip()
        decimal = (
            decimal_mark(cell for cells in by_column for cell in cells[:2000]) or table.decimal
        )
        units, found = [column.unit for column in columns], []
        for row, row_cells in enumerate(zip(*by_column, strict=True)):
            try:
                found.append(read_result(self.name, self.outcome, row_cells, units, decimal))
            except CampaignError as error:
                raise error.at(table.place(row, columns[0])) from None
        return found

    def _with_means(
        self, found: list[Observation | None], mean: Column
    ) -> list[Observation | None]:
        """A mean beside its specimens must be theirs. It stands in where a row has none."""
        mean = self.reading.with_unit(self.name, mean, self.outcome.unit)
        means, slack = (
            self._results([mean]),
            2 * self.reading.table.rounding(mean, self.outcome.unit),
        )
        for row, (one, other) in enumerate(zip(found, means, strict=True)):
            if not (one and other and one.specimens and other.specimens):
                continue
            if abs(one.mean - other.mean) > slack + 0.01 * abs(one.mean):
                only_mean = Remedy("column", f"{self.name}={mean.header}")
                raise self.reading.question(
                    f"{mean.header} is {other.mean:g}, and its specimens' mean is {one.mean:g}.",
                    "Mend the row.",
                    Message(" To use only the specimens, ", Remedy("ignore", mean.header), ";"),
                    Message(" only that column, ", only_mean, "."),
                    place=self.reading.table.place(row),
                )
        return [one or other for one, other in zip(found, means, strict=True)]

    def observations(self, shared_count: Column | None) -> list[Observation | None]:
        """Each row's observation; None where it has no result. Raises CampaignError with the row.

        `shared_count` is a column that says how many specimens stand behind every mean of its row.
        """
        table, unit, first = self.reading.table, self.outcome.unit, self.columns[0]
        found = self._results(self.columns)
        found = self._with_means(found, self.mean) if self.mean else found
        rounding = min(table.rounding(column, unit) for column in self.columns)
        sd_unit = (self.sd and self.sd.unit) or first.unit
        sds, counts = (
            table.numbers(column) if column else [None] * len(table)
            for column in (self.sd, self.count or shared_count)
        )
        for row, (result, sd, n) in enumerate(zip(found, sds, counts, strict=True)):
            if not result:
                continue
            sd = result.sd if sd is None else convert_difference(sd, sd_unit, unit)
            n = result.count if n is None else n
            if len(result.specimens) != 1 or result.sign or n == 1 or sd is None:
                sd = n = None
            elif sd < 0 or (n is not None and (n < 1 or n % 1)):
                cause = f"The scatter of {self.name} is negative, or its count is no whole number."
                raise CampaignError(cause, "Mend the row.", table.place(row))
            found[row] = replace(result, sd=sd, count=int(n) if n else None, rounding=rounding)
        return found
