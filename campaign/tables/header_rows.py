"""One header from the rows that make it up: groups above the names, specimens and units below."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from campaign.domain.units import is_unit, quantity
from campaign.errors import CampaignError
from campaign.tables.cells import GAPS, Cell, Sheet, cell_text, unguarded_text
from campaign.tables.headers import BRACKETED, header_unit, name_key, names_in, split_header
from campaign.tables.numbers import looks_numeric

MASS_QUANTITIES = ("mass", "parts", "mass share")
QUALIFIER = re.compile(
    r"(?i)(specimen|test|rep\w*|no\.?)? ?#?\d{1,2}|\d+ ?(°\w|[hd]|days?)|mean|avg\.?|average"
    r"|s\.?d\.?|std|st\w*\.? ?dev\w*|n"
)
"""A lower header that means nothing without the one above it."""
UNITS_TITLE = re.compile(r"(?i)units?|uom")
CORNER = re.compile(
    r"(?i)((raw )?materials?|components?|ingredients?|(formul|composit)\w+|recipes?|items?|mix\w*"
    r"|propert\w+|parameters?|products?|systems?|trials?|batch|code)( ?(name|no\.?|id|#))?|"
)
"""What stands where the names of the recipes, across the top, meet the names down the side."""
RESULTS_TITLE = re.compile(r"(?i)(test )?results?|tests?|samples?")
NO_NAMES = re.compile(r"(?i)date|operator|chemist|\bby\b|note|comment|status|source")
LOT = re.compile(r"(lot|(lot|batch) ?(no\.?|number|#))", re.IGNORECASE)
REQUIREMENT = re.compile(r"(spec(s?\.?|ifications?)|targets?|requirements?|limits?)", re.IGNORECASE)
DESCRIPTION = re.compile(
    r"(eew|ahew|ew)( ?/ ?(eew|ahew))?|eq\w*\.? ?(wt\.?|weight)|supplier|cas"
    r"|function|role|type|description"
    r"|price|density|(test )?(method|conditions?)|manufacturer|notes?|comments?|remarks?"
    f"|{LOT.pattern}|{REQUIREMENT.pattern}",
    re.IGNORECASE,
)
"""Among recipes that stand in columns, the heading of a column that describes the lines."""


@dataclass
class Header:
    """A name for each column, which may be empty. It ends at `sheet.rows[last_index]`."""

    names: list[str]
    last_index: int
    units_above: list[str]
    """For each column, the unit in the heading of its group, such as 'Amounts (g)'."""
    descriptions: set[int] = field(default_factory=set)
    """The indices of a turned sheet's rows that are no recipes, such as suppliers or methods."""
    lots: list[str] = field(default_factory=list)
    """If one of those is headed Lot, its text for each column."""


def read_header(sheet: Sheet, index: int, expected: set[str]) -> Header:
    """The header whose main row is `sheet.rows[index]`. `expected` has the keys of likely names."""
    as_text = cell_text if sheet.name else unguarded_text

    def texts(row: list[Cell]) -> list[str]:
        return [as_text(cell) for cell in row] + [""] * (len(sheet.rows[index]) - len(row))

    names = [text.removesuffix(":").strip() for text in texts(sheet.rows[index])]
    above = texts(sheet.rows[index - 1] if index else [])[: len(names)]
    if any(map(looks_numeric, above)):
        above = [""] * len(names)
    header = Header(names, index, [""] * len(names))
    corner_unit = _read_side(sheet, header, above, expected) if sheet.is_turned else ""
    corner_unit = corner_unit or sheet.amounts_unit
    _stack(header, above, list(names), expected)
    filled = (
        i
        for i in range(index + 1, len(sheet.rows))
        if i not in header.descriptions and any(map(cell_text, sheet.rows[i]))
    )
    for below in islice(filled, 2):
        row = texts(sheet.rows[below])[: len(names)]
        if _is_units(row):
            _add_units(names, row)
        elif _is_lower_header(names, row):
            _stack(header, list(names), row, expected)
        else:
            break
        header.last_index = below
    header.units_above = [unit or corner_unit for unit in header.units_above]
    return header


def _read_side(sheet: Sheet, header: Header, above: list[str], expected: set[str]) -> str:
    """Sort out the names down the side of a turned sheet, in place, and give its corner's unit.

    A line with no values is a section's heading, which moves `above` the next line. The line of the
    recipes' names is called 'name'.
    """
    names, rows = header.names, sheet.rows[header.last_index + 1 :]
    counts = [sum(bool(cell_text(row[i])) for row in rows) for i in range(len(names))]
    top = next((i for i, count in enumerate(counts) if 2 * count > max(counts)), 0)
    header.descriptions = {
        index
        for index, row in enumerate(rows, header.last_index + 1)
        if DESCRIPTION.fullmatch(split_header(cell_text(row[top]))[0])
    }
    for index, row in enumerate(rows[1:], header.last_index + 2):
        if UNITS_TITLE.fullmatch(cell_text(row[top])):
            _add_units(names, list(map(cell_text, row)))
            header.descriptions.add(index)
    lots = (row for row in rows if LOT.fullmatch(cell_text(row[top])))
    header.lots = list(map(cell_text, next(lots, [])))
    recipes = [r for i, r in enumerate(rows, header.last_index + 1) if i not in header.descriptions]
    lines = [[cell_text(row[i]) for row in recipes] for i in range(len(names))]
    _check_one_order(sheet, names, lines, top)
    bracketed = (BRACKETED.fullmatch(text) for text in lines[top] if text)
    after_names = [found[2] if found else "?" for found in bracketed]  # as in 'F1 (g)'
    units = map(_unit_across, ["", *names[top + 1 :]], [after_names, *lines[top + 1 :]])
    line_unit = next(filter(None, units), "")
    for i in range(len(names) - 1):
        if not counts[i] and names[i] and i > top:
            above[i + 1], names[i] = names[i], ""
    corner, unit = split_header(names[top] or above[top])
    across = [text for row in rows if (text := cell_text(row[top]))]
    are_names = len(set(across)) == len(across) and all(text[0].isalpha() for text in across)
    is_corner = all(map(CORNER.fullmatch, re.split(r" ?[/\\] ?", corner)))
    is_taken = names_in(corner) & expected or "name" in map(name_key, names)
    if is_taken or not (is_corner or (are_names and not NO_NAMES.search(corner))):
        return line_unit
    names[top], above[top] = "name", ""
    return line_unit or unit


def _unit_across(name: str, line: list[str]) -> str:
    """The unit of the amounts, if this line of a turned sheet gives one for each recipe."""
    units = {text.strip("()[]") for text in line if text}
    kinds = set(map(quantity, units))
    if (name and not UNITS_TITLE.fullmatch(name)) or kinds - {*MASS_QUANTITIES, "share"}:
        return ""
    return units.pop() if len(units) == 1 else "phr" if kinds - {"share"} else ""


def _check_one_order(sheet: Sheet, names: list[str], lines: list[list[str]], top: int) -> None:
    """A lower block, such as the results, may name the recipes again. They must not have moved."""
    for i in range(top + 1, len(names)):
        again, first = ([text for text in lines[j] if text] for j in (i, top))
        is_heading = CORNER.fullmatch(names[i]) or RESULTS_TITLE.fullmatch(names[i])
        are_words = not any(map(looks_numeric, again))
        has_moved = any(
            text not in ("", above) for text, above in zip(lines[i], lines[top], strict=True)
        )
        if is_heading and has_moved and set(again) <= set(first) and (names[i] or are_words):
            raise CampaignError(
                f"Row {i + 1} names the recipes again, in other columns than row {top + 1} does.",
                "Give each recipe one column, from top to bottom.",
                sheet.path,
            )


def _stack(header: Header, upper: list[str], lower: list[str], expected: set[str]) -> None:
    """Name each column by its two cells. An upper cell holds for the blank ones to its right."""
    groups: list[str] = []
    for i, text in enumerate(upper):
        groups.append(text or (groups[-1] if i and lower[i] and lower[i - 1] else ""))
    widths, twins = Counter(groups), Counter(lower)
    for i, (group, text) in enumerate(zip(groups, lower, strict=True)):
        stem, unit = split_header(group)
        header.units_above[i] = unit or header.units_above[i]
        is_under_name = widths[group] > 1 and names_in(group) & expected
        if not text or text == group:
            header.names[i] = upper[i]
        elif not group or (names_in(text) & expected and twins[text] == 1):
            header.names[i] = text
        elif is_unit(text.strip("()[]")) and widths[group] == 1:
            header.names[i] = f"{stem} ({text.strip('()[]')})"
        elif is_under_name or QUALIFIER.fullmatch(text) or (twins[text] > 1 and any(upper[1:])):
            is_lent = unit and (QUALIFIER.fullmatch(text) or not header_unit(text))
            header.names[i] = f"{stem} {text} ({unit})" if is_lent else f"{stem} {text}"
        else:
            header.names[i] = text


def _is_lower_header(names: list[str], row: list[str]) -> bool:
    """Whether the row names the columns that share a header, and leaves the first one be."""
    counts = Counter(names)
    shared = [not name or counts[name] > 1 for name in names]
    in_group = [a or b for a, b in zip(shared, [*shared[1:], False], strict=True)]
    first = next((i for i, name in enumerate(names) if name), 0)
    numbers = [(text, i) for i, text in enumerate(row) if re.match(r"[-<>≤≥ ]*[.,]?\d", text)]
    return (
        any(text and is_shared for text, is_shared in zip(row, shared, strict=True))
        and (row[first] in ("", names[first]) or (in_group[first] and not numbers))
        and all(in_group[i] and QUALIFIER.fullmatch(text) for text, i in numbers)
        and all(text in ("1", "2") or not text.isdecimal() for text, _ in numbers[:2])
    )


def _is_units(row: list[str]) -> bool:
    texts = [text for text in row if text]
    if any(map(UNITS_TITLE.fullmatch, texts)):
        return not any(map(looks_numeric, texts))
    is_known = any(is_unit(text.strip("()[]")) for text in texts)
    return is_known and all(t[0] + t[-1] in ("()", "[]") or is_unit(t) or t in GAPS for t in texts)


def _add_units(names: list[str], row: list[str]) -> None:
    for i, text in enumerate(row):
        unit = text.strip("()[]")
        is_new = name_key(f"({unit})") not in name_key(names[i])
        if names[i] and unit not in GAPS and is_new and not UNITS_TITLE.fullmatch(unit):
            names[i] += f" ({unit})"
