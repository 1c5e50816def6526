"""Results as they are typed, or stand in the cells of a table."""

from collections.abc import Iterable, Mapping
from typing import Any

from campaign.domain import Observation, Outcome
from campaign.domain.units import convert_difference
from campaign.errors import CampaignError
from campaign.exchange.reading import TableReading
from campaign.exchange.typed import known_name, number_in
from campaign.tables import Carried, Column, parse_number, split_unit

MOST_SPECIMENS = 20
SD_WORDS = ("sd", "std", "stdev", "std dev", "standard deviation")
COUNT_WORDS = ("specimens", "n", "count", "replicates")


def plausible(name: str, outcome: Outcome, value: float) -> float:
    """The value, unless it lies outside what the outcome can be."""
    bounds = outcome.plausible
    if bounds and not bounds[0] <= value <= bounds[1]:
        shifted = (value * 10.0**power for power in (-1, 1, -2, 2, -3, 3))
        likely = next((each for each in shifted if bounds[0] <= each <= bounds[1]), None)
        raise CampaignError(
            f"{name} = {value:g} is outside the plausible range, {bounds[0]:g} to {bounds[1]:g}.",
            f"{'' if likely is None else f'Did you mean {likely:g}? '}"
            "If it is right, widen plausible: in the campaign file.",
        )
    return value


def typed_observations(
    outcomes: Mapping[str, Outcome], values: Mapping[str, Any]
) -> dict[str, Observation]:
    """`values` maps outcomes, in any letter case, to a value or a list of specimens."""
    given: dict[str, list[Any]] = {}
    for typed, value in values.items():
        name = known_name(typed, outcomes, "an outcome of this campaign")
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        given.setdefault(name, []).extend(value if is_several else [value])
    found = {}
    for name, specimens in given.items():
        if not specimens:
            raise CampaignError(f"{name} has no value.", "Give at least one.")
        outcome = outcomes[name]
        numbers = [plausible(name, outcome, number_in(each, outcome.unit)) for each in specimens]
        found[name] = Observation(numbers, method=outcome.method)
    return found


class OutcomeColumns:
    """One outcome's columns: `tg`, or `tg_1`, `tg_2` and so on; and those of its scatter."""

    def __init__(self, reading: TableReading, name: str, outcome: Outcome, is_only: bool) -> None:
        self.reading, self.name, self.outcome = reading, name, outcome
        unit = outcome.unit
        spellings = [f"{name} {word}" for word in SD_WORDS] + [
            f"{name} ({word})" for word in SD_WORDS
        ]
        self.sd = reading.column(
            f"{name}_sd", *spellings, *(SD_WORDS if is_only else ()), unit=unit
        )
        self.count = reading.column(
            f"{name}_specimens", *(f"{name} {word}" for word in COUNT_WORDS)
        )
        found = [column] if (column := reading.column(name, unit=unit)) else []
        for i in range(1, MOST_SPECIMENS + 1) if not found else ():
            numbered = f"{name} {i}", f"{name} #{i}", f"{name} ({i})", f"{name} ({unit}) {i}"
            if column := reading.column(*numbered, unit=unit):
                found.append(column)
        self.columns = [reading.with_unit(name, column, unit) for column in found]

    def _values(self, column: Column) -> list[float | None]:
        try:
            values = self.reading.table.numbers(column, self.outcome.unit)
        except CampaignError as error:
            hint = error.hint
            if error.cause.endswith("not a number."):
                hint += (
                    " If the run failed, clear the cell and write failed in a column named status."
                )
            raise CampaignError(error.cause, hint, error.place) from None
        # A result that is merged over several rows was measured once.
        cells = self.reading.table.cells(column)
        return [None if isinstance(c, Carried) else v for c, v in zip(cells, values, strict=True)]

    def _scatters(self) -> list[float | None]:
        """From a column of its own, or from cells such as '120 ± 2'."""
        table, first = self.reading.table, self.columns[0]
        if self.sd:
            found, unit = table.numbers(self.sd), self.sd.unit or first.unit
        else:
            after = (text.replace("+/-", "±").partition("±")[2] for text in table.texts(first))
            digits = (split_unit(text)[0] for text in after)
            found = [
                self.reading.at(i, parse_number, d, table.decimal) if d else None
                for i, d in enumerate(digits)
            ]
            unit = first.unit
        return [sd and convert_difference(sd, unit, self.outcome.unit) for sd in found]

    def observations(self, shared_count: Column | None) -> list[Observation | None]:
        """One a row. `shared_count` says how many specimens stand behind every mean of its row."""
        table, outcome = self.reading.table, self.outcome
        if not self.columns:
            return [None] * len(table)
        rounding = min(table.rounding(column, outcome.unit) for column in self.columns)
        counted = self.count or shared_count
        counts = (
            table.numbers(Column(counted.index, counted.header)) if counted else [None] * len(table)
        )
        rows = zip(
            zip(*map(self._values, self.columns), strict=True),
            self._scatters(),
            counts,
            strict=True,
        )
        found: list[Observation | None] = []
        for row, (values, sd, count) in enumerate(rows):
            numbers = [
                self.reading.at(row, plausible, self.name, outcome, v)
                for v in values
                if v is not None
            ]
            if len(numbers) != 1 or count == 1 or sd is None:
                sd = count = None
            elif sd < 0 or (count is not None and (count < 1 or count % 1)):
                raise CampaignError(
                    f"The scatter of {self.name} is negative, or its count is no whole number.",
                    "Mend the row.",
                    table.place(row),
                )
            stated = {
                "sd": sd,
                "count": count and int(count),
                "method": outcome.method,
                "rounding": rounding,
            }
            found.append(Observation(numbers, **stated) if numbers else None)  # type: ignore[arg-type]
        return found
