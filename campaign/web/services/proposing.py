"""From an old spreadsheet to a first draft of its campaign, for the chemist to check."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from campaign import limits
from campaign.domain.units import is_unit, quantity
from campaign.errors import CampaignError
from campaign.exchange.mapping import Amounts
from campaign.exchange.observations import LIMIT
from campaign.exchange.other_columns import PROPERTIES, SETTINGS
from campaign.exchange.typed import SUM_SLACK
from campaign.tables import (
    GAPS,
    Column,
    Table,
    looks_numeric,
    parse_number,
    read_sheets,
    read_table,
    split_header,
    split_unit,
)
from campaign.tables.finding import SIDE_COLUMNS
from campaign.tables.headers import BRACKETED, sure_unit

Role = Literal["base", "hardener", "additive", "setting", "outcome", "unused"]
ROLES: dict[Role, str] = {
    "base": "Material of the base (resin, polyol)",
    "hardener": "Hardener",
    "additive": "Additive or filler",
    "setting": "Process setting",
    "outcome": "Outcome",
    "unused": "Name, note or not used",
}
AMOUNTS = ("mass", "parts", "share", "mass share")
ON_THEIR_OWN = ("parts", "mass share")
"""Amounts that need no column for the base."""


def _words(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])({listed.replace(' ', '|')})(?![a-z])")


BY_HEADER: dict[Role, re.Pattern[str]] = {
    "unused": _words(
        "id no nr sample run experiment label name date operator notes? comments? remarks status "
        "iteration stage batch lot sd std stdev smiles ^n$ ^total$ ^sum$ specimen"
    ),
    "outcome": _words(PROPERTIES),
    "setting": _words(SETTINGS),
    "hardener": _words(
        r"hardener curing \w*amine anhydride \w*isocyanate ipda deta teta dds dicy mdi hdi "
        "d-?230 d-?400 t-?403"
    ),
    "additive": _words("filler silica rubber accelerator catalyst toughener additive pigment"),
}


@dataclass(frozen=True)
class SheetColumn:
    """One column of an old spreadsheet, with its `header` split into `name` and `unit`.

    `numbers` has one entry a row, with None for a gap. It is empty if the column holds words.
    """

    header: str
    name: str
    unit: str
    texts: list[str]
    numbers: list[float | None]
    role: Role = "unused"

    @property
    def distinct(self) -> list[str]:
        """The different texts in its cells, in order, without gaps."""
        return list(dict.fromkeys(t for t in self.texts if t.casefold() not in GAPS))

    @property
    def amounts(self) -> list[float]:
        """Its numbers as amounts of a material, where a gap is 0."""
        return [number or 0.0 for number in self.numbers]


def _number(table: Table, text: str) -> float | None:
    text = text.partition(";")[0]  # the first of several specimens
    digits, rest = split_unit(found[2] if (found := LIMIT.fullmatch(text)) else text)
    if rest and not (is_unit(rest) or rest.startswith(("±", "+/-"))):
        return None  # a name such as 1,4-butanediol
    try:
        return parse_number(digits, table.decimal) if looks_numeric(digits) else None
    except CampaignError:
        return None


def _column(table: Table, index: int) -> SheetColumn:
    header = table.header[index]
    name, unit = split_header(header) if sure_unit(header) else (header, "")
    if not unit and (found := BRACKETED.fullmatch(header)):
        name, unit = found[1] or header, found[2].strip()
    texts = table.texts(Column(index, header), allow_uncalculated=True)
    in_cells = (split_unit(text)[1] for text in texts[:50])
    above = table.units_above[index] if not BY_HEADER["outcome"].search(name) else ""
    unit = unit or next(filter(is_unit, [*in_cells, above]), "")
    numbers = [_number(table, text) for text in texts]
    filled = sum(text.casefold() not in GAPS for text in texts)
    is_numeric = sum(number is not None for number in numbers) > filled / 2
    return SheetColumn(table.titles[index], name, unit, texts, numbers if is_numeric else [])


def _adds_up(columns: Sequence[SheetColumn]) -> bool:
    totals = [sum(row) for row in zip(*(each.amounts for each in columns), strict=True)]
    return any(all(abs(total / whole - 1) <= SUM_SLACK for total in totals) for whole in (1, 100))


def _blend(columns: Sequence[SheetColumn]) -> range:
    """The first run of neighbouring columns that add up to 1, or to 100, in every row."""
    for start in range(len(columns)):
        for end in range(start + 1, min(len(columns), start + limits.COMPONENTS) + 1):
            if not columns[end - 1].numbers:
                break
            if end - start > 1 and _adds_up(columns[start:end]):
                return range(start, end)
    return range(0)


def _role(column: SheetColumn, earlier: Sequence[Role], has_blend: bool) -> Role:
    named = next((role for role, words in BY_HEADER.items() if words.search(column.name)), None)
    if named == "unused" or not column.distinct:
        return "unused"
    if not column.numbers:
        is_short = 2 <= len(column.distinct) <= min(limits.RATING_LEVELS, len(column.texts) / 2)
        if is_short and named == "outcome":
            return named
        is_filled = not any(text.casefold() in GAPS for text in column.texts)
        return "setting" if is_short and is_filled and "outcome" not in earlier else "unused"
    if named or "outcome" in earlier:
        return named or "outcome"
    if quantity(column.unit) in AMOUNTS:
        return "additive" if has_blend or {"hardener", "additive"} & {*earlier} else "base"
    return "setting"


def _likely_headers(path: Path) -> list[str]:
    """The cells at the top or the side that name a test, which show which way the table runs."""
    sheets = read_sheets(path, hidden=True)
    rows = (pair for sheet in sheets for pair in enumerate(sheet.rows[: limits.TABLE_COLUMNS]))
    cells = {str(c) for i, row in rows for c in (row if i < SIDE_COLUMNS else row[:SIDE_COLUMNS])}
    return [split_header(cell)[0] for cell in cells if BY_HEADER["outcome"].search(cell)]


def read_columns(path: Path, sheet: str | None = None) -> list[SheetColumn]:
    """The sheet's columns, each with the role that its header and its values suggest."""
    table = read_table(path, _likely_headers(path), sheet)
    if not 0 < len(table) <= limits.IMPORT_ROWS:
        hint = f"It needs a header row and 1 to {limits.IMPORT_ROWS:,} runs."
        raise CampaignError(f"The table has {len(table):,} rows.", hint, path)
    columns = [_column(table, index) for index, header in enumerate(table.header) if header]
    blend, roles = _blend(columns), list[Role]()
    for position, column in enumerate(columns):
        roles.append("base" if position in blend else _role(column, roles, bool(blend)))
    if "base" not in roles:
        for position, column in enumerate(columns):
            is_dosed = roles[position] in ("hardener", "additive")
            if is_dosed and quantity(column.unit) not in ON_THEIR_OWN:
                roles[position] = "setting"
    if "outcome" not in roles and "setting" in roles:
        roles[len(roles) - 1 - roles[::-1].index("setting")] = "outcome"
    return [replace(column, role=role) for column, role in zip(columns, roles, strict=True)]


def _span(values: Sequence[float]) -> dict[str, str]:
    """From the least to the most, each rounded outwards to three digits."""
    low, high = min(values), max(values)
    step = 10.0 ** (math.floor(math.log10(max(abs(low), abs(high)) or 1)) - 2)
    ends = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
    return {"min": f"{ends[0]:.6g}", "max": f"{ends[1]:.6g}"}


def _dosed_part(columns: Sequence[SheetColumn], base: Sequence[SheetColumn]) -> dict[str, Any]:
    amounts = [sum(row) for row in zip(*(each.amounts for each in columns), strict=True)]
    kind, base_kind = quantity(columns[0].unit), quantity(base[0].unit) if base else None
    if not base and kind not in ON_THEIR_OWN:
        cause = f"{columns[0].header} is not in phr or wt%, so it needs the base's amounts too."
        raise CampaignError(
            cause,
            "Mark a column as the base, or make this a process setting.",
            field=columns[0].header,
        )
    measure = "wt_percent" if kind == "mass share" else "phr"
    if base and measure == "phr" and (kind != "parts" or base_kind == "parts"):
        totals = [sum(row) for row in zip(*(each.amounts for each in base), strict=True)]
        amounts = [100 * a / total for a, total in zip(amounts, totals, strict=True) if total]
    if not (used := [amount for amount in amounts if amount > 0]):
        raise CampaignError(
            f"No row has any {columns[0].name}.", "Leave it unused.", field=columns[0].header
        )
    span = _span(used)
    dose = span["min"] if span["min"] == span["max"] else span
    optional = {"optional": "true"} if len(used) < len(amounts) else {}
    return {"of": [each.name for each in columns], measure: dose, **optional}


def _described(column: SheetColumn) -> dict[str, Any]:
    unit = {"unit": column.unit} if column.unit else {}
    if not column.numbers:
        return {"levels" if column.role == "outcome" else "values": column.distinct}
    known = [number for number in column.numbers if number is not None]
    return unit if column.role == "outcome" else _span(known) | unit


def _with_specimens_joined(outcomes: list[SheetColumn]) -> list[SheetColumn]:
    """'Shear 1', 'Shear 2' and 'Shear mean' are one outcome, as the import reads them."""
    names, joined = {each.name for each in outcomes}, dict[str, SheetColumn]()
    for each in outcomes:
        stem = re.sub(r"(?i)[ _]*(#?\d\d?|mean|avg|average)$", "", each.name)
        is_numbered = any(re.fullmatch(rf"{re.escape(stem)}[ _]*#?2", name) for name in names)
        name = stem if stem and is_numbered else each.name
        joined.setdefault(name, replace(each, name=name))
    return list(joined.values())


def set_aside(columns: Sequence[SheetColumn], roles: Mapping[str, str]) -> list[str]:
    """The headers of the columns of numbers that the user chose to leave unused."""
    chosen = (each for each in columns if roles.get(each.header) == "unused" != each.role)
    return [each.header for each in chosen if each.numbers]


def proposal(
    columns: Sequence[SheetColumn], roles: Mapping[str, str]
) -> tuple[dict[str, Any], Amounts | None]:
    """The values of a campaign file whose ranges span the sheet, and how to import its amounts.

    `roles` is by header. An error about one column has that header as its field.
    """
    by_role: dict[str, list[SheetColumn]] = {role: [] for role in ROLES}
    for column in columns:
        role = next((each for each in ROLES if each == roles.get(column.header)), column.role)
        if role in ("base", "hardener", "additive") and not column.numbers:
            cause = f"{column.header} holds words, and a material's column holds amounts."
            raise CampaignError(cause, "Make it a process setting.", field=column.header)
        by_role[role].append(replace(column, role=role))
    by_role["outcome"] = _with_specimens_joined(by_role["outcome"])
    if not by_role["outcome"]:
        raise CampaignError("No column is an outcome.", "Mark what you measured.")
    base, hardeners, additives = by_role["base"], by_role["hardener"], by_role["additive"]
    parts = {"hardeners": _dosed_part(hardeners, base)} if hardeners else {}
    parts |= {f"{each.name} dose": _dosed_part([each], base) for each in additives}
    if parts or base:
        parts = {"base": {"of": [each.name for each in base] or ["base resin"]}} | parts
    data = {
        "materials": {name: {} for part in parts.values() for name in part["of"]},
        "space": {"parts": parts, "variables": {c.name: _described(c) for c in by_role["setting"]}},
        "outcomes": {each.name: _described(each) for each in by_role["outcome"]},
        "goal": {by_role["outcome"][0].name: "max"},
    }
    materials = [*base, *hardeners, *additives]
    is_plain = not materials or any(each.unit for each in materials)
    return data, None if is_plain or (len(parts) == 1 and _adds_up(base)) else "grams"
