"""Results as they are typed, or stand in the cells of a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from campaign.domain import Observation, Outcome
from campaign.domain.observation import UNMEASURABLE, Sign
from campaign.domain.units import convert_difference
from campaign.errors import CampaignError
from campaign.exchange.reading import TableReading
from campaign.exchange.typed import known_name, number_in
from campaign.tables import Carried, Column, cell_text, parse_number, split_unit
from campaign.tables.table import GAPS

SIGNS: dict[str, Sign] = {">": ">", "≥": ">", "＞": ">", "<": "<", "≤": "<", "＜": "<"}
LIMIT = re.compile(rf"\s*([{''.join(SIGNS)}])=?\s*(\S.*)", re.DOTALL)
MOST_SPECIMENS = 20
SD_WORDS = ("sd", "std", "stdev", "std dev", "standard deviation")
COUNT_WORDS = ("specimens", "n", "count", "replicates")


def checked_plausible(name: str, outcome: Outcome, value: float) -> float:
    """The value of the outcome `name`, if it is plausible and suits its scale.

    Otherwise raises a CampaignError, which suggests a slipped decimal point where that would fit.
    """
    if outcome.scale == "log" and value <= 0:
        raise CampaignError(
            f"{name} = {value:g} has no logarithm, and its scale is log.",
            "If it was too small to measure, write the limit, such as <0.1. Else change scale:.",
        )
    bounds = outcome.plausible
    if bounds and not bounds[0] <= value <= bounds[1]:
        shifted = (value * 10.0**power for power in (-1, 1, -2, 2, -3, 3))
        likely = next((each for each in shifted if bounds[0] <= each <= bounds[1]), None)
        guess = "" if likely is None else f"Did you mean {likely:g}? "
        raise CampaignError(
            f"{name} = {value:g} is outside the plausible range, {bounds[0]:g} to {bounds[1]:g}.",
            f"{guess}If it is right, widen plausible: in the campaign file.",
        )
    return value


def _signed(value: Any) -> tuple[Sign, Any]:
    """'>240' as ('>', '240')."""
    found = LIMIT.fullmatch(value) if isinstance(value, str) else None
    return (SIGNS[found[1]], found[2]) if found else ("", value)


def _is_unmeasurable(value: Any) -> bool:
    return isinstance(value, str) and value.strip().casefold() in (UNMEASURABLE, "not measurable")


def _ratings(name: str, outcome: Outcome, value: Any) -> list[str]:
    """One level, or several with semicolons between them."""
    text, levels = cell_text(value), {level.casefold(): level for level in outcome.levels}
    words = [text] if text.casefold() in levels else [word.strip() for word in text.split(";")]
    for word in (word for word in words if word.casefold() not in levels):
        listed = f"Give one of its levels: {', '.join(outcome.levels)}."
        if LIMIT.fullmatch(word):
            raise CampaignError(f"{name} is a rating, so '{word}' cannot be a limit on it.", listed)
        raise CampaignError(
            f"'{word}' is not a level of {name}.", f"{listed} Or add it to levels:."
        )
    return [levels[word.casefold()] for word in words]


def _observation(name: str, outcome: Outcome, said: Sequence[tuple[Sign, Any]]) -> Observation:
    """From each specimen's sign and its value: a number in the outcome's unit, or else a word."""
    signs, values = [sign for sign, _ in said], [value for _, value in said]
    if any(unmeasurable := list(map(_is_unmeasurable, values))):
        if not all(unmeasurable):
            raise CampaignError(
                f"{name} has a value, and is unmeasurable too.", "Keep one of the two."
            )
        return Observation(unmeasurable=True, method=outcome.method)
    if outcome.levels:
        ratings = [level for value in values for level in _ratings(name, outcome, value)]
        return Observation(ratings=ratings, method=outcome.method)
    if {">", "<"} <= set(signs):
        raise CampaignError(f"{name} is both above and below a limit.", "Check the signs.")
    numbers = [checked_plausible(name, outcome, value) for value in values]
    return Observation(numbers, signs if any(signs) else [], method=outcome.method)


def _typed_specimen(outcome: Outcome, value: Any) -> tuple[Sign, Any]:
    if outcome.levels or _is_unmeasurable(value):
        return "", value
    if isinstance(value, str) and value.strip().casefold() in GAPS:
        raise CampaignError(
            f"'{value}' is not a number.",
            "If the test could not be run, write unmeasurable. If it is still to come, leave it "
            "out.",
        )
    sign, rest = _signed(value)
    if isinstance(rest, str) and not any(map(str.isdigit, rest)):
        raise CampaignError(
            f"'{value[:40]}' is not a number.",
            'Write it like 130.8. A limit is written like ">240", and a test that could not be run '
            "as unmeasurable.",
        )
    return sign, number_in(rest, outcome.unit)


def typed_observations(
    outcomes: Mapping[str, Outcome], values: Mapping[str, Any]
) -> dict[str, Observation]:
    """Typed results as observations, by the outcomes' own names; else CampaignError.

    `values` maps outcomes, in any letter case, to a value or a list of specimens. A value is a
    number, or text such as '130,8 °C', '>240', 'unmeasurable' or a level.
    """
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
        found[name] = _observation(
            name, outcome, [_typed_specimen(outcome, each) for each in specimens]
        )
    return found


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
            if len(pieces) > 1 and len({split_unit(_signed(text)[1])[1] for text in texts}) > 1:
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
            split = list(map(_signed, cells))
            numbers = self._numbers(column, ["" if _is_unmeasurable(v) else v for _, v in split])
            signed = [
                (sign, cell if _is_unmeasurable(cell) else number)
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
            result = self.reading.call_for_row(row, _observation, self.name, outcome, said)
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
