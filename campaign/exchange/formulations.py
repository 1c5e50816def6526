"""The formulations in a table: for importing, predicting, candidates and rehearsals.

Each part is read by itself, in whatever its columns are in. Where that is not the part's own
measure, the row's masses are worked out and read again, which is how an index is computed.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from statistics import median

from campaign import limits
from campaign.domain import ABSENT, Inputs, Measure, Portion, Recipe, SearchSpace
from campaign.domain.units import quantity
from campaign.errors import CampaignError, choices_hint
from campaign.exchange.part_columns import ASK_AMOUNTS, Amounts, PartColumns, Unit, part_columns
from campaign.exchange.reading import TableReading
from campaign.exchange.typed import (
    SUM_SLACK,
    check_held,
    checked_amount,
    known_name,
    normalised,
    setting,
    wholes,
)
from campaign.tables import Table, header_unit, read_table

NOT_AN_INGREDIENT = re.compile("total|sum|batch|sample|specimen|mass|weight", re.IGNORECASE)
MASSES = (Unit.GRAMS, Unit.PARTS)
COARSEST = 0.005
"""Of an input's scale. Rounder numbers, such as a share of 0.2, are taken as meant."""


@dataclass(frozen=True)
class Formulation:
    """One row's run."""

    inputs: Inputs
    grams: dict[str, float]
    """Of the materials that the table gives in grams."""
    rounding: dict[str, float]
    """How far each input may be off because the table's numbers are rounded."""


def expected_names(space: SearchSpace) -> list[str]:
    """What a table's columns about a formulation may be called."""
    structures = (f"{part.name}_smiles" for part in space.parts if part.is_choice and part.role)
    return list(dict.fromkeys([*space.inputs, *space.materials, *space.amounts, *structures]))


def open_table(
    space: SearchSpace,
    path: Path,
    others: Iterable[str] = (),
    sheet: str | None = None,
    words: Iterable[str] = (),
) -> Table:
    """A table of formulations, which may also have the columns `others`, and `words` in cells."""
    labels = [value for each in space.variables.values() if each.is_label for value in each.values]
    return read_table(path, [*expected_names(space), *others], sheet, [*labels, *words])


def check_renamed(renamed: Mapping[str, str], names: list[str]) -> dict[str, str]:
    return {known_name(name, names, "an input or outcome"): h for name, h in renamed.items()}


def _whole(totals: list[float], allowed: tuple[int, ...] = (1, 100)) -> int:
    """Whether these sums are meant to be 1 or 100."""
    return (
        100 if 100 in allowed and median(filter(None, totals) if any(totals) else [0]) > 10 else 1
    )


def _add_up(totals: list[float], slack: float = SUM_SLACK) -> bool:
    whole = _whole(totals)
    return all(abs(total / whole - 1) <= slack for total in totals if total)


class _Parts:
    """The parts of a table, and what each one's numbers stand for."""

    def __init__(
        self, space: SearchSpace, reading: TableReading, option: Amounts | None, partial: bool
    ) -> None:
        self.space, self.reading, self.partial = space, reading, partial
        self.all = [part_columns(space, reading, part, option) for part in space.parts]
        self.base = self.all[0]
        self.weighed = [each for each in self.all[1:] if self._gives_its_mass(each)]
        """The parts whose amount is the sum of their materials' numbers."""
        self.scales: dict[str, tuple[Measure, bool]] = {}
        """For each of those: the measure of that sum, and whether it is relative to the base's."""
        self._check_nothing_is_missing(option)
        self._settle_units()

    def _gives_its_mass(self, found: PartColumns) -> bool:
        if found.totals is None or found.unit in MASSES:
            return found.totals is not None
        is_within = found.part.is_blend and not found.part.is_varied and _add_up(found.totals)
        return found.amounts is None and not is_within

    def is_read(self, found: PartColumns) -> bool:
        return bool(found.choices or found.materials) or not found.part.composition_inputs

    def _check_nothing_is_missing(self, option: Amounts | None) -> None:
        """Masses have no sum that would show a missing ingredient, or a misspelt one."""
        reading, unread = self.reading, self.reading.unread
        has_masses = any(each.unit in MASSES for each in self.all if each.totals)
        premixed = 100 not in wholes(self.base.part)
        neat = (
            " Give grams of each masterbatch (agent and resin together), or shares."
            if premixed
            else ""
        )
        if premixed and self.base.unit == Unit.PARTS:
            raise CampaignError(
                "Parts do not say how the epoxy groups are shared.",
                neat.strip(),
                reading.table.path,
            )
        for column, cells in unread.items() if has_masses or self.weighed else ():
            is_mass = quantity(header_unit(column.header)) in ("mass", "parts", "mass share")
            name = re.sub(r"[\s_(\[]+[^\s_(\[]*$", "", column.header)
            is_total = NOT_AN_INGREDIENT.search(name) or name.casefold() in (
                p.name.casefold() for p in self.space.parts
            )
            if is_mass and not is_total and any(cell.strip("0.,-") for cell in cells):
                raise CampaignError(
                    f"'{column.header}' has amounts, and is no component or additive.",
                    f"{choices_hint(name, self.space.materials)} If it was mixed in, add it to the "
                    f"campaign file; if not, delete the column.{neat}",
                    reading.table.path,
                )
        others = [column.header.casefold() for column in unread]
        for found in self.all:
            part = found.part
            if not (self.is_read(found) or self.partial or part.optional):
                raise reading.missing(part.composition_inputs[0])
            is_absent = part.optional and not (
                self.partial or found.choices or found.totals or found.amounts
            )
            for name in part.ingredients if found.materials or is_absent else ():
                if name not in found.materials:
                    if get_close_matches(name.casefold(), others, cutoff=0.7):
                        raise reading.missing(name)
                    reading.notes.append(f"There is no column for {name}: it is taken as 0.")

    def _settle_units(self) -> None:
        base, notes = self.base, self.reading.notes
        plain = [each for each in self.weighed if each.unit not in MASSES]
        for each in self.weighed:
            if each.unit == Unit.GRAMS and base.unit != Unit.GRAMS:
                raise CampaignError(
                    f"{each.part.name} is in grams, and {base.part.name} is not.",
                    f"Give the grams of {base.part.name} too.",
                    self.reading.table.path,
                )
            self.scales[each.part.name] = Measure.PHR, each.unit == base.unit
        if base.totals and base.unit in MASSES:
            notes.append(f"Amounts were read as {base.unit}.")
        elif base.totals and plain and not _add_up(base.totals, 0.002):
            self._check_sums(base, plain)
            self.scales |= {each.part.name: (Measure.PHR, True) for each in plain}
            plain = []
        elif base.totals:
            self._check_sums(base, [])
        for each in self.all[1:]:
            if each.materials and each.part.is_blend and each not in self.weighed and each.totals:
                self._check_sums(each, [])
        for each in plain:
            self.scales[each.part.name] = self._by_itself(each, plain), False
            notes.append(f"{each.part.name} was read in {self.scales[each.part.name][0].unit}.")

    def _by_itself(self, found: PartColumns, plain: list[PartColumns]) -> Measure:
        """A bare number beside a whole base is in the unit that the campaign file uses."""
        if found.is_percent:
            return Measure.WT_PERCENT
        measures = {
            each.part.measure == Measure.WT_PERCENT for each in plain if not each.is_percent
        }
        is_hundred = not self.base.totals or (
            self.base.unit not in MASSES and _whole(self.base.totals) == 100
        )
        if len(measures) > 1 or not is_hundred or found.unit == Unit.SHARES:
            raise CampaignError(
                f"The numbers for {found.part.name} could be grams, phr or per cent.",
                "Put the unit in each header, such as (phr) or (wt%), or give --amounts.",
                self.reading.table.path,
            )
        return Measure.WT_PERCENT if measures.pop() else Measure.PHR

    def _check_sums(self, found: PartColumns, others: list[PartColumns]) -> None:
        """Shares sum to a whole: a part's alone, or with `others` those of the batch."""
        sums = [
            sum(row) for row in zip(*(each.totals or () for each in [found, *others]), strict=True)
        ]
        whole = _whole(
            sums,
            (1, 100) if found.unit != Unit.UNSTATED or found.is_percent else wholes(found.part),
        )
        # Weight per cents that have no column may be part of the hundred.
        unlisted = [
            e.part for e in self.all[1:] if e not in others and e.part.measure == Measure.WT_PERCENT
        ]
        is_of_batch = found is self.base and (found.unit == Unit.MASS_PERCENT or others)
        least = (1 - SUM_SLACK) * (1 - sum(p.span[1] for p in unlisted) / 100 if is_of_batch else 1)
        for position, total in enumerate(sums):
            if (total or found is self.base) and not least <= total / whole <= 1 + SUM_SLACK:
                of_what = "" if found is self.base else f" of {found.part.name}"
                raise CampaignError(
                    f"The amounts{of_what} add up to {total:g}, not to about {whole}.",
                    ASK_AMOUNTS,
                    self.reading.table.place(position),
                )
        note = f"Amounts were read as {'shares' if whole == 1 else 'per cent'}"
        note += " by mass" if found.unit == Unit.MASS_PERCENT else ""
        if any(abs(total / whole - 1) > 1e-6 for total in sums if total):
            note += f"; rows sum to {min(sums):.5g} to {max(sums):.5g} and were normalised"
        if found is self.base:
            self.reading.notes.append(note + ".")

    def _shares(self, found: PartColumns, row: int) -> dict[str, float]:
        part = found.part
        if found.choices:
            return {} if found.choices[row] == ABSENT else {found.choices[row]: 1.0}
        if not found.materials:
            return {} if part.composition_inputs else dict.fromkeys(part.ingredients, 1.0)
        shares = normalised({name: values[row] for name, values in found.materials.items()})
        if part.is_choice and len(shares) > 1:
            raise CampaignError(
                f"This row has {' and '.join(shares)}, and {part.name} is one of them.",
                "Mend the row, or make the part a blend with 'of:' in place of 'choose:'.",
            )
        return part.shares(shares) if found.unit in (*MASSES, Unit.MASS_PERCENT) else shares

    def _amount(
        self, found: PartColumns, row: int, shares: dict[str, float]
    ) -> tuple[float, Measure] | None:
        """None where the table does not say, which only a table of candidates may leave open."""
        part = found.part
        if part.name in self.scales and found.totals:
            measure, is_relative = self.scales[part.name]
            base = self.base.totals[row] if is_relative and self.base.totals else 100
            if not base:
                raise CampaignError(f"There is no {self.base.part.name}.", "Give its amount.")
            return 100 * found.totals[row] / base, measure
        if found.amounts and found.measure:
            amount = checked_amount(part.amount_name, found.measure, found.amounts[row])
            return part.stated(amount) if found.measure == part.measure else amount, found.measure
        if self.partial and part.is_varied:
            return None
        dose = (
            part.ingredients[name].dose
            if (name := next(iter(shares), "")) in part.ingredients
            else part.doses[0]
        )
        if dose.earlier is not None:
            return part.stated(dose.earlier), part.measure
        if part.optional and not (shares and part.composition_inputs):
            return 0.0, part.measure
        if dose.span[0] < dose.span[1]:
            raise self.reading.missing(part.amount_name)
        return part.stated(
            dose.span[0]
        ) if shares or found is self.base or self.partial else 0.0, part.measure

    def formulation(self, row: int) -> Formulation:
        space, portions, measures, unsaid = self.space, [], [], []
        for found in self.all:
            part, shares = found.part, self._shares(found, row)
            if found is self.base and self.is_read(found) and not shares:
                raise CampaignError("The formulation is empty.", f"Give an amount of {part.name}.")
            said = self._amount(found, row, shares)
            amount, measure = said or (
                part.typical.amount if shares or not self.is_read(found) else 0.0,
                part.measure,
            )
            if amount and not shares and self.is_read(found):
                raise CampaignError(f"{part.name} has an amount, and no material.", "Fill it in.")
            unsaid += [] if said else [part.amount_name]
            unsaid += [] if self.is_read(found) or not self.partial else part.composition_inputs
            portions.append(Portion(shares, amount))
            measures.append(measure)
        if measures != [part.measure for part in space.parts]:
            if unsaid:
                raise self.reading.missing(unsaid[0])
            recipe = Recipe.exact(space, portions, measures)
            if recipe is None or any(math.isnan(each.amount) for each in recipe.portions):
                raise CampaignError(
                    "These amounts give no batch with an index.",
                    "Check that both sides are there, with equivalent weights, and that the weight "
                    "per cents stay below 100.",
                )
            portions = recipe.portions
        inputs = {n: v for n, v in space.inputs_of(portions).items() if n not in unsaid}
        return Formulation(inputs, self._grams(row, portions), self._rounding(row, inputs))

    def _grams(self, row: int, portions: list[Portion]) -> dict[str, float]:
        grams: dict[str, float] = {}
        for found, portion in zip(self.all, portions, strict=True):
            if found.unit == Unit.GRAMS and found.totals:
                by_material = {name: values[row] for name, values in found.materials.items()}
                grams |= by_material or dict.fromkeys(portion.shares, found.totals[row])
        return grams

    def _rounding(self, row: int, inputs: Inputs) -> dict[str, float]:
        def relative(found: PartColumns) -> float:
            total = found.totals[row] if found.totals else 0
            return min(found.rounding / total, COARSEST) if total else 0.0

        rounding = {}
        for found in self.all:
            part, total = found.part, found.totals[row] if found.totals else 0
            # Normalising adds the error of the sum: known for shares, and for masses kept under
            # one last digit, so that a neighbour on a grid is another formulation.
            is_masses = found.unit in MASSES or self.scales
            off = abs(total / _whole([total]) - 1)
            for name in part.ingredients if part.is_blend and total else ():
                more = 0.9 * relative(found) if is_masses else inputs[name] * off
                rounding[name] = relative(found) + more
            if part.amount_name in inputs and part.name in self.scales:
                sums = sum(
                    relative(each) * max(len(each.materials), 1) for each in (found, self.base)
                )
                rounding[part.amount_name] = 2 * sums * inputs[part.amount_name]
            elif part.amount_name in inputs:
                rounding[part.amount_name] = min(found.amount_rounding, 5 * COARSEST * part.width)
        return rounding


def read_formulations(
    space: SearchSpace, reading: TableReading, amounts: Amounts | None = None, partial: bool = False
) -> list[Formulation]:
    """Each row's run. With `partial`, the inputs that have no columns are left out."""
    table, settings, rounding = reading.table, {}, {}
    columns = {name: reading.column(name, unit=v.unit) for name, v in space.variables.items()}
    found = [Formulation({}, {}, {})] * len(table)
    if space.parts and len(table):
        parts = _Parts(space, reading, amounts, partial)
        found = [reading.at(row, parts.formulation, row) for row in range(len(table))]
        for each in parts.all[1:]:
            part = each.part
            if not (partial or each.amounts or each.totals or part.optional or part.is_inverted):
                value = found[0].inputs.get(part.amount_name, part.span[0])
                reading.notes.append(
                    f"There is no amount of {part.name}: it is taken as {part.measure} {value:g}."
                )
    for name, variable in space.variables.items():
        if column := columns[name]:
            if not variable.is_label:
                column = reading.with_unit(name, column, variable.unit)
                rounding[name] = min(
                    table.rounding(column, variable.unit), COARSEST * variable.width
                )
            cells = (
                table.texts(column) if variable.is_label else table.numbers(column, variable.unit)
            )
            filled = enumerate(cells if variable.observed else reading.filled(column, cells))
            settings[name] = [
                None if cell in (None, "") else reading.at(row, setting, name, variable, cell)
                for row, cell in filled
            ]
        elif variable.earlier is not None and not partial:
            settings[name] = [variable.earlier] * len(table)
            reading.notes.append(
                f"There is no column for {name}: it is taken as {variable.earlier}."
            )
        elif not (partial or variable.observed):
            raise reading.missing(name)
    return [
        Formulation(
            space.ordered(
                each.inputs | {n: v[row] for n, v in settings.items() if v[row] is not None}
            ),
            each.grams,
            each.rounding | rounding,
        )
        for row, each in enumerate(found)
    ]


def read_inputs(
    space: SearchSpace, reading: TableReading, amounts: Amounts | None = None, partial: bool = False
) -> list[Inputs]:
    """Rows that are no runs, but ideas or candidates."""
    if not 0 < len(reading.table) <= limits.CANDIDATES:
        raise CampaignError(
            f"The table has {len(reading.table):,} rows; the limit is 1 to {limits.CANDIDATES:,}.",
            "Check that it is the right file.",
            reading.table.path,
        )
    found = [each.inputs for each in read_formulations(space, reading, amounts, partial)]
    for row, inputs in enumerate(found):
        reading.at(row, check_held, space, inputs)
    return found


def read_candidates(space: SearchSpace, folder: Path) -> list[Inputs] | None:
    """The only formulations allowed, if the campaign file names a table of them."""
    if space.candidates is None:
        return None
    reading = TableReading(open_table(space, folder / space.candidates.replace("\\", "/")))
    try:
        listed = read_inputs(space, reading, partial=True)
    except CampaignError as error:
        in_headers = "Mend the row, or put the unit in the headers: (g), (phr) or (%)."
        raise CampaignError(
            error.cause, error.hint.replace(ASK_AMOUNTS, in_headers), error.place
        ) from None
    if not any(listed):
        raise reading.missing(space.inputs[0])
    return listed
