"""What a table says of one part: its materials' numbers, its choice, and its amount."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from campaign.domain import Measure, Part, SearchSpace
from campaign.domain.units import quantity, same_unit
from campaign.errors import CampaignError
from campaign.exchange.other_columns import amounts_in
from campaign.exchange.reading import TableReading, whole_part_name
from campaign.exchange.typed import chosen_material
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy
from campaign.tables import GAPS, Column, name_key, split_unit

INDEX_HEADERS = ("index", "nco index", "isocyanate index", "stoichiometry")


class AmountUnit(StrEnum):
    """What a column of amounts is in."""

    GRAMS = "grams"
    PARTS = "parts by mass"
    MASS_PERCENT = "per cent by mass"
    SHARES = "shares"
    UNSTATED = "unstated"


MASSES = (AmountUnit.GRAMS, AmountUnit.PARTS)
UNIT_OF_QUANTITY = {
    "mass": AmountUnit.GRAMS,
    "parts": AmountUnit.PARTS,
    "mass share": AmountUnit.MASS_PERCENT,
    "share": AmountUnit.SHARES,
}
UNIT_OF_OPTION = {
    "grams": AmountUnit.GRAMS,
    "phr": AmountUnit.PARTS,
    "percent": AmountUnit.SHARES,
    "shares": AmountUnit.SHARES,
}


@dataclass(eq=False)
class PartColumns:
    """What a table's columns say of one part. Every list has one entry a row.

    A field is None or empty where the table has no column for it. A rounding is half of the last
    digit that a column shows.
    """

    part: Part
    materials: dict[str, list[float]] = field(default_factory=dict)
    unit: AmountUnit = AmountUnit.UNSTATED
    """The unit of the materials' numbers, or of the part's own column if it has that instead."""
    is_percent: bool = False
    """Whether the header, the cells or the user says that those numbers are per cent."""
    rounding: float = 0.0
    choices: list[str] | None = None
    totals: list[float] | None = None
    """The materials' sum, or the part's own mass."""
    amounts: list[float] | None = None
    measure: Measure | None = None
    """The measure of `amounts`, the part's phr, wt% or index: as stated, or from its `totals`."""
    amount_rounding: float = 0.0

    @property
    def has_composition(self) -> bool:
        """Whether the table says what the part is made of, or there is only one possibility."""
        return bool(self.choices or self.materials) or not self.part.composition_inputs


def _numbers(reading: TableReading, column: Column, unit: AmountUnit) -> tuple[list[float], float]:
    """Amounts and their rounding: grams in g, and per cent as the number before the sign."""
    table = reading.table
    texts = table.texts(column)
    for position, text in enumerate(texts):
        if text.strip("-–—") and text.casefold() in GAPS:
            raise CampaignError(
                f"{column.header} is '{text}'.", "Give the amount, or 0.", table.place(position)
            )
    wanted = {AmountUnit.GRAMS: "g", AmountUnit.PARTS: "phr"}.get(unit, "%")
    is_mass = unit == AmountUnit.GRAMS and quantity(column.unit) == "mass"
    column = column if is_mass else Column(column.index, column.header)
    values = table.numbers(column, wanted)
    typed = [text.endswith("%") for text, value in zip(texts, values, strict=True) if value]
    if any(typed) and not all(typed):  # beside 25%, a bare 0.5 is a half
        values = [
            v and (v if t.endswith("%") else 100 * v) for t, v in zip(texts, values, strict=True)
        ]
    return [value or 0.0 for value in values], table.rounding(column, wanted)


def amounts_question(reading: TableReading, cause: str, place: str = "") -> CampaignError:
    """The error for amounts whose unit cannot be told."""
    return reading.question(
        cause,
        "Mend the amounts, or put their unit in each header: (g), (phr), (wt%) or (%).",
        " Or, to say what they are, ",
        Message.joined((Remedy("amounts", each) for each in UNIT_OF_OPTION), " or "),
        ".",
        place=place,
    )


def _with_amount_unit(reading: TableReading, column: Column) -> Column:
    """The column with the unit of its header, or else of its cells or of the heading above."""
    in_cells = (split_unit(text)[1] for text in reading.table.texts(column)[:50])
    units = [*(unit for unit in in_cells if unit != "%"), reading.table.units_above[column.index]]
    known = (unit for unit in units if quantity(unit) in UNIT_OF_QUANTITY)
    return Column(column.index, column.header, column.unit or next(known, ""))


def _unit(reading: TableReading, columns: list[Column]) -> AmountUnit:
    if reading.mapping.amounts:
        return UNIT_OF_OPTION[reading.mapping.amounts]
    for column in columns:
        if column.unit and quantity(column.unit) not in UNIT_OF_QUANTITY:
            raise amounts_question(reading, f"The unit of '{column.header}' is unknown.")
    stated = {UNIT_OF_QUANTITY[quantity(column.unit) or ""] for column in columns if column.unit}
    if len(stated) > 1:
        raise CampaignError(
            "The amounts are in different units.", "Use one for all.", reading.table.path
        )
    return stated.pop() if stated else AmountUnit.UNSTATED


def _read_masses(reading: TableReading, found: PartColumns, columns: dict[str, Column]) -> None:
    columns = {name: _with_amount_unit(reading, column) for name, column in columns.items()}
    found.unit, option = _unit(reading, list(columns.values())), reading.mapping.amounts
    typed = {n for n, c in columns.items() if any(t.endswith("%") for t in reading.table.texts(c))}
    is_headed = option == "percent" or any(same_unit(c.unit, "%") for c in columns.values())
    found.is_percent = bool(typed) or is_headed or found.unit == AmountUnit.MASS_PERCENT
    roundings = []
    for name, column in columns.items():
        values, rounding = _numbers(reading, column, found.unit)
        # Beside a column of 25%, one of 0.5 is a half.
        is_fraction = typed and name not in typed and not is_headed and max(values) <= 1
        scale = 100 if is_fraction else 1
        found.materials[name] = [scale * value for value in values]
        roundings.append(scale * rounding)
    found.rounding = min(roundings)
    found.totals = [sum(row) for row in zip(*found.materials.values(), strict=True)]


def _has_unit_of(*quantities: str | None) -> Callable[[Column], bool]:
    return lambda column: quantity(column.unit) in quantities


def _read_amount(reading: TableReading, found: PartColumns) -> None:
    """From a column in the part's own measure, or else from one such as 'hardener (phr)'."""
    part, table = found.part, reading.table
    # Where masses are given the index is computed, and a column headed 'index' is not needed.
    aliases = INDEX_HEADERS if part.measure == Measure.INDEX and found.unit not in MASSES else ()
    column, measure = reading.column(part.amount_name, *aliases), part.measure
    for other, unit in ((Measure.PHR, "parts"), (Measure.WT_PERCENT, "mass share")):
        if column is None:
            column = reading.column(f"{part.name}_{other}", part.name, fits=_has_unit_of(unit))
            measure = other
    if column is None:
        return
    wanted = measure.unit or "share"
    column = column if quantity(column.unit) == "share" else Column(column.index, column.header)
    values = table.numbers(column, wanted)
    if measure.is_stoichiometric or not (part.optional or part.is_choice):
        reading.check_filled(column, values)
    found.amounts, found.measure = [value or 0.0 for value in values], measure
    found.amount_rounding = table.rounding(column, wanted)


def _check_no_second_choice(reading: TableReading, part: Part, columns: list[Column]) -> None:
    """`monomer2` beside `monomer1` shows that the rows are blends."""
    stems = {name_key(re.sub(r"\d+", "", column.header)) for column in columns}
    for column, cells in reading.unsettled.items():
        filled_rows = [
            position for position, text in enumerate(cells) if text.casefold() not in GAPS
        ]
        if filled_rows and name_key(re.sub(r"\d+", "", column.header)) in stems:
            raise CampaignError(
                f"'{column.header}' names a second {part.name}, so this row is a blend, and the "
                f"campaign takes one {part.name} a run.",
                "State the campaign as a formulation whose part is 'of:' these materials, and give "
                "the table a column of amounts for each. Or delete the rows that are blends.",
                reading.table.place(filled_rows[0]),
            )


def _read_choices(space: SearchSpace, reading: TableReading, part: Part) -> list[str] | None:
    table = reading.table

    def holds_names(column: Column) -> bool:
        is_words = part.is_choice or not any(amounts_in(table.texts(column)))
        return is_words and quantity(column.unit) is None

    names = reading.column(part.name, f"{part.name}_name", f"{part.name}_type", fits=holds_names)
    structures = reading.column(f"{part.name}_smiles") if part.role and part.is_choice else None
    if not (names or structures):
        return None
    _check_no_second_choice(reading, part, [each for each in (names, structures) if each])
    find, found = cache(lambda text: chosen_material(space, part, text)), []
    cells = (table.texts(each) if each else [""] * len(table) for each in (names, structures))
    for row, (name, smiles) in enumerate(zip(*cells, strict=True)):
        by_structure = reading.call_for_row(row, find, smiles or name)
        listed, drawn = part.materials.get(name), part.materials.get(by_structure)
        if listed and listed.smiles and listed.smiles != (drawn and drawn.smiles):
            raise CampaignError(
                Message(f"This SMILES is not that of {name} ", IN_CAMPAIGN_FILE, "."),
                "Mend one of them, or give this molecule another name.",
                table.place(row),
            )
        # Two grades may share a structure, and then the name decides.
        found.append(name if listed else by_structure)
    return found


def _side_columns(reading: TableReading, name: str) -> dict[str, Column]:
    """The columns of a material that a table lists under each side, by 'A.NAME' and 'B.NAME'."""
    keys, named = [f"{side}.{name}" for side in "AB"], reading.table.named
    forms = ("{1} {0}", "part {0} {1}", "side {0} {1}", "component {0} {1}", "{1} part {0}")
    headed = ([form.format(side, name) for side in "AB"] for form in forms)
    for spellings in ([name], keys, *headed, [f"resin {name}", f"hardener {name}"]):
        columns = reading.given(name) or [column for each in spellings for column in named(each)]
        if len(columns) == 2 and all(reading.is_free(column, name) for column in columns):
            reading.use(name, columns)
            reading.notes.append(f"The two columns of {name} are added up, as those of its sides.")
            return dict(zip(keys, columns, strict=True))
    return {}


def part_columns(space: SearchSpace, reading: TableReading, part: Part) -> PartColumns:
    """Find and read one part's columns, and mark them as used in `reading`.

    If a material and its part have the same name, the column is the material's.
    """
    found = PartColumns(part)
    if part.is_choice or not any(reading.named(name) for name in part.ingredients):
        found.choices = _read_choices(space, reading, part)
    if not part.composition_inputs and part.is_varied:
        reading.column(part.amount_name)  # 'rubber_phr' is this, before it can be rubber in phr
    names = () if found.choices else part.ingredients
    sides = {n: two for n in names if part.side == "both" and (two := _side_columns(reading, n))}
    columns = {n: column for n in names if n not in sides and (column := reading.column(n))}
    columns |= {key: column for two in sides.values() for key, column in two.items()}
    if not columns and (found.choices or not part.composition_inputs):
        fits = (
            _has_unit_of(*UNIT_OF_QUANTITY)
            if part is space.parts[0]
            else _has_unit_of("mass", "share")
        )
        if whole := reading.column(whole_part_name(part.name), part.name, fits=fits):
            columns = {part.name: whole}
    if columns:
        _read_masses(reading, found, columns)
    for name, two in sides.items():
        found.materials[name] = list(map(sum, zip(*map(found.materials.pop, two), strict=True)))
    if found.materials.keys() - part.ingredients.keys():
        found.materials = {}
    if part is not space.parts[0]:
        _read_amount(reading, found)
    return found
