"""The amounts in a table (shares, per cent, parts or grams) as shares."""

import re
from difflib import get_close_matches
from statistics import median
from typing import Literal

from campaign.errors import CampaignError, choices_hint
from campaign.spaces import bench
from campaign.spaces.inputs import (
    SUM_SLACK,
    normalised,
    wholes,
)
from campaign.spaces.reading import TableReading
from campaign.spec import SpaceSpec
from campaign.tables import Column, Table, header_unit, name_key
from campaign.tables.table import GAPS
from campaign.units import quantity

Amounts = Literal["shares", "percent", "grams"]
UNIT_MEANS = {
    "mass": "grams",
    "parts": "parts by mass",
    "share": "shares",
    "mass share": "per cent by mass",
}
NOT_AN_INGREDIENT = re.compile("total|sum|batch|sample|specimen|mass|weight", re.IGNORECASE)
ASK_AMOUNTS = "Mend the row, or say what the amounts are: --amounts grams, percent or shares."


def _meaning(reading: TableReading, columns: list[Column], amounts: Amounts | None) -> str | None:
    """What the amounts are, by the option or the headers."""
    for column in columns:
        if column.unit and quantity(column.unit) not in UNIT_MEANS and not amounts:
            raise CampaignError(
                f"The unit of '{column.header}' is unknown.", ASK_AMOUNTS, reading.table.path
            )
    stated = {UNIT_MEANS.get(quantity(c.unit) or "") for c in columns} - {None}
    if amounts:
        return "grams" if amounts == "grams" else "shares"
    if len(stated) > 1:
        raise CampaignError(
            "The amounts are in different units.", "Use one for all.", reading.table.path
        )
    return stated.pop() if stated else None


def read_shares(
    space: SpaceSpec,
    reading: TableReading,
    columns: dict[str, Column | None],
    amounts: Amounts | None,
) -> dict[str, list]:
    table = reading.table
    found = {name: column for name, column in columns.items() if column}
    meaning = _meaning(reading, list(found.values()), amounts)
    additives = list(map(name_key, space.additives))
    others = [h for h in reading.ignored if not any(map(name_key(h).startswith, additives))]
    if meaning in ("grams", "parts by mass"):
        _check_nothing_else_was_mixed(space, reading, others, meaning)
    for name in (name for name in columns if name not in found):
        # A misspelt header must not turn into a component that was left out.
        near = get_close_matches(name.casefold(), [h.casefold() for h in others], cutoff=0.7)
        if near or (amounts == "grams" and others) or not found:
            raise reading.missing(name)
        reading.notes.append(f"There is no column for {name}: it is taken as 0.")
    numbers = {name: _amounts(table, column, meaning) for name, column in found.items()}
    rows = [
        {name: (numbers[name][row] or 0.0) if name in found else 0.0 for name in columns}
        for row in range(len(table))
    ]
    if meaning in ("grams", "parts by mass"):
        reading.notes.append(f"Amounts were read as {meaning} and turned into shares.")
        reading.grams = rows if meaning == "grams" else []
    elif rows:
        _check_sums(space, reading, [sum(row.values()) for row in rows], meaning)
    shares = [reading.at(position, normalised, row) for position, row in enumerate(rows)]
    if meaning in ("grams", "parts by mass", "per cent by mass"):
        shares = [bench.shares_from_grams(space, row) for row in shares]
    return {name: [row[name] for row in shares] for name in columns}


def _check_nothing_else_was_mixed(
    space: SpaceSpec, reading: TableReading, others: list[str], meaning: str
) -> None:
    """Masses have no sum that would show a missing ingredient."""
    table = reading.table
    neat = "Give grams of each masterbatch (agent and resin together), or shares."
    if space.resin and meaning != "grams":
        raise CampaignError("Parts do not say how the epoxy groups are shared.", neat, table.path)
    for header in others:
        is_mass = quantity(header_unit(header)) in ("mass", "parts")
        cells = reading.unread(header)
        if is_mass and not NOT_AN_INGREDIENT.search(header) and any(c.strip("0.,-") for c in cells):
            near = choices_hint(header.split("(")[0].strip(), space.components)
            raise CampaignError(
                f"'{header}' has amounts, and is no component or additive.",
                f"{near} If it was mixed in, add it to the campaign file; if not, delete the "
                f"column. {neat * bool(space.resin)}",
                table.path,
            )


def _amounts(table: Table, column: Column, meaning: str | None) -> list[float | None]:
    texts = table.texts(column)
    for position, text in enumerate(texts):
        if text.strip("-–—") and text.casefold() in GAPS:
            raise CampaignError(
                f"{column.header} is '{text}'.", "Give the amount, or 0.", table.place(position)
            )
    if meaning == "grams":
        return table.numbers(
            column if quantity(column.unit) == "mass" else Column(column.index, column.header), "g"
        )
    # A typed 25% is a quarter, whatever the header says.
    typed_percent = any(text.endswith("%") for text in texts)
    return table.numbers(Column(column.index, column.header), "share" if typed_percent else "")


def _check_sums(
    space: SpaceSpec, reading: TableReading, sums: list[float], meaning: str | None
) -> None:
    allowed = (1, 100) if meaning else wholes(space)
    whole = 100 if median(sums) > 10 and 100 in allowed else 1
    # A mixture's additives may be part of the hundred.
    least = (1 - SUM_SLACK) * (1 - space.additive_share if meaning == "per cent by mass" else 1)
    for position, total in enumerate(sums):
        if not least <= total / whole <= 1 + SUM_SLACK:
            raise CampaignError(
                f"The amounts add up to {total:g}, not to about {whole}.",
                ASK_AMOUNTS,
                reading.table.place(position),
            )
    note = f"Amounts were read as {'shares' if whole == 1 else 'per cent'}"
    note += " by mass" if meaning == "per cent by mass" else ""
    if any(abs(total / whole - 1) > 1e-6 for total in sums):
        note += f"; rows sum to {min(sums):.5g} to {max(sums):.5g} and were normalised"
    reading.notes.append(note + ".")
