"""The columns of numbers that nothing has claimed, and whether one could be a material."""

import re
from collections.abc import Sequence

from campaign.domain import SearchSpace
from campaign.domain.units import quantity
from campaign.errors import CampaignError
from campaign.exchange.reading import TableReading
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.tables import Column, name_key, split_header, split_unit
from campaign.tables.header_rows import MASS_QUANTITIES
from campaign.tables.headers import names_in, sure_unit

NUMBER = r"[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*(?:[eE][-+]?\d+)?"
AMOUNT = re.compile(
    rf"(?i)^(?:[-+~≈<>]|ca\.)? ?({NUMBER}) ?(?:$|[*?(±%]|[-–] ?[\d.,]+$)"
    rf"|({NUMBER}) ?(?:[mk]?g|phr|pbw|parts|wt|ml)\b"
)
"""A number alone, even a rough one such as '~10' or '10-12'; or a mass anywhere in a text."""
DERIVED = re.compile(
    r"(?i)((sub-?)?total|sum)\b.*|.*[ _](total|sum|ratio|lot)|(\w+[ _])?index|stoich\w*|ratio"
    r"|(batch|sample|specimen|run|test)[ _]?(mass|weight|size|id|name|no\.?|number|#)?"
    r"|mass|weight|lot|rep(licate)?|no\.?|nr\.?|#|id|label|name|former_id|repeat_of"
    r"|date|notes?|comments?|remarks?|operator|mean|avg|average|sd|cv|min|max|cost|price"
)
"""The whole name of a column that counts or sums up, or follows from the amounts."""
PROPERTIES = (
    "tg modulus strength shear viscosity gel hardness shore elongation stress strain peel "
    "toughness tack haze gloss adhesion impact hdt life enthalpy sigma yield conversion"
)
SETTINGS = "cure oven temp temperature time speed rpm humidity pressure"
TEST_NAME = re.compile(
    rf"(?i)((lap|pot|tensile|flexural|{'|'.join(f'{PROPERTIES} {SETTINGS}'.split())})[ _]*)+"
    r"(at[ _]break|[acdh]|\d*)"
)


def amounts_in(texts: Sequence[str]) -> list[float]:
    """The number in each cell that holds an amount, whatever its unit; 0 for any other cell."""
    digits = (
        next(filter(None, m.groups())) if (m := AMOUNT.search(t[:200])) else "0" for t in texts
    )
    return [float(re.sub(r"[ ']|[.,](?=.*[.,])", "", n).replace(",", ".")) for n in digits]


def _cannot_be_a_material(space: SearchSpace, reading: TableReading, column: Column) -> bool:
    unit = sure_unit(column.header)
    name = split_header(column.header)[0] if unit else column.header
    summed = (part.name for part in space.parts if any(map(reading.named, part.ingredients)))
    ends = ("", "predicted", "low", "high", "min", "max", "mean", "sd", "error", "n", "specimens")
    known = (*reading.outcomes, *reading.settings.quantities, *reading.printed.values())
    own = {name_key(each + end) for each in known for end in ends}
    # A part's sum has its bare name. 'Hardener C' and 'Hardener (dicy)' are other materials.
    is_own = names_in(column.header) & own or name_key(name) in map(name_key, summed)
    # With no option to settle it, a name that is wholly that of a test must do.
    is_a_test = not reading.can_ask and TEST_NAME.fullmatch(name[:60])
    is_no_amount = unit and quantity(unit) not in (*MASS_QUANTITIES, "share")
    return bool(is_own or is_a_test or is_no_amount or DERIVED.fullmatch(name))


def numeric_columns(reading: TableReading) -> dict[Column, list[float]]:
    """The unclaimed columns that hold numbers, and that the user has not set aside."""
    found = {column: amounts_in(texts) for column, texts in reading.unsettled.items()}
    return {column: numbers for column, numbers in found.items() if any(numbers)}


def possible_materials(
    space: SearchSpace, reading: TableReading, shortfalls: Sequence[float] | None
) -> dict[Column, list[float]]:
    """Those of the `numeric_columns` that could hold a material's amounts.

    `shortfalls` is what each row's shares lack of their whole. It is None if the amounts are
    masses, which have no sum to show that something is missing.
    """
    found = {}
    for column, numbers in numeric_columns(reading).items():
        texts = set(reading.table.texts(column, allow_uncalculated=True))
        units = {split_header(column.header)[1], *(split_unit(text)[1] for text in texts)}
        is_mass = shortfalls is None or any(quantity(unit) in MASS_QUANTITIES for unit in units)
        gaps = list(zip(shortfalls or (), numbers, strict=False))
        completes = sum(abs(gap - n) for gap, n in gaps) < sum(abs(gap) for gap, _ in gaps) - 1e-6
        if (is_mass or completes) and not _cannot_be_a_material(space, reading, column):
            found[column] = numbers
    return found


def unknown_material_error(
    reading: TableReading, columns: list[Column], advice: str
) -> CampaignError:
    """The question about columns that could be materials. `advice` is added to its hint."""
    titles = [column.header for column in columns]
    ignoring = (Remedy("ignore", reading.table.handle(column.index)) for column in columns)
    listed = ", ".join(f"'{title}'" for title in titles)
    has, is_no = ("have", "are no") if titles[1:] else ("has", "is no")
    return reading.question(
        f"{listed} {has} numbers that could be amounts, and {is_no} component or additive.",
        Message("If it was mixed in, it belongs ", IN_CAMPAIGN_FILE, f".{advice}")
        + ("" if reading.can_ask else " If not, delete it, or give it its unit, as in (°C)."),
        Message(" If not, ", Message.joined(ignoring, " and "), "."),
        Message(" If it is ours under another name, import it with ", Field("column"), "."),
    )
