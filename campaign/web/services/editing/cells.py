"""The settings that take several cells, or a small language: amounts, aims, members and rules."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from campaign.domain import Window
from campaign.domain.units import is_unit
from campaign.spec.data_sheet import named_figures
from campaign.spec.entries import Entry, get, members, named, put
from campaign.spec.plan import parse_aim
from campaign.spec.values import lower_case
from campaign.tables import looks_numeric, split_unit
from campaign.web.services.editing import columns as column
from campaign.web.services.editing.columns import (
    Cells,
    Column,
    Group,
    as_cell,
    by_name,
    data_sheet_figure,
    plain_number,
    span_text,
    split_list,
)

HYPHEN_BETWEEN_NUMBERS = r"(?<=\d)\s?-(?=\s?[\d.,]+%?(?:\s|$))"
RANGE = re.compile(
    rf"(?i)(.+?)\s*(?:\sto\s|\.\.|–|{HYPHEN_BETWEEN_NUMBERS})\s*(.+?)"
    r"(?:,?\s+(?:step|in steps of)\s+(.+))?"
)
LONGEST_RANGE = 200  # characters
ENDS = ("min", "max")
MEASURES = {
    "phr": "phr",
    "wt_percent": "wt% of the batch",
    "vol_percent": "vol% of the batch",
    "index": "index",
}


def range_text(value: Any) -> str:
    """A number, a range or a list of the file as '20', '5 to 20 step 5' or '1; 2; 4'."""
    if not isinstance(value, dict):
        return as_cell(value).replace("..", " to ")
    if values := get(value, "values"):
        return as_cell(values)
    ends = " to ".join(filter(None, (as_cell(get(value, end)) for end in ENDS)))
    return f"{ends} step {as_cell(step)}" if (step := get(value, "step")) else ends


def parse_range(typed: str) -> Any:
    """Read '5 to 20' or '5 to 20 step 5' as a mapping, '1; 2; 4' as a list, and '20' as is."""
    items = split_list(typed)
    if ";" not in typed and len(typed) <= LONGEST_RANGE and (found := RANGE.fullmatch(typed)):
        ends = zip((*ENDS, "step"), found.groups(), strict=True)
        return {key: plain_number(value) for key, value in ends if value}
    return list(map(plain_number, items)) if len(items) > 1 else plain_number(typed.strip("; "))


def bounds(shown: Column) -> Group:
    """Make a cell, typed as '0 to 80', for a setting that the file writes as [0, 80]."""

    def write(typed: str) -> list[str]:
        if not isinstance(ends := parse_range(typed), dict):
            raise ValueError(f"Write both ends, like {shown.example}.")
        return list(ends.values())

    return column.setting(shown, span_text, write)


def expanded_variable(written: Any) -> Entry:
    """A process variable as a mapping, where the file has a list or text such as 60..120 °C."""
    ends = parse_range(written) if isinstance(written, str) else written
    if not isinstance(ends, dict):
        return {"values": ends}
    if not isinstance(written, str):
        return ends
    (low, _), (high, unit) = (split_unit(ends[end]) for end in ENDS)
    return {"min": low, "max": high} | ({"unit": unit.strip()} if unit else {})


def variable_values(shown: Column) -> Group:
    """Make the cell for a process variable's range, or its list of values."""
    keys = (*ENDS, "step", "values")

    def write(entry: Entry, cells: Cells) -> None:
        if not (given := parse_range(cells[shown.name])):
            raise ValueError(f"Give its range or its values, like {shown.example}.")
        if not isinstance(given, dict):
            given = {"values": [given] if isinstance(given, str) else given}
        items = [split_unit(each) for each in given.get("values", ())]
        is_numbers = all(looks_numeric(digits) for digits, _ in items)
        if is_numbers and items and not items[0][1] and is_unit(items[-1][1]):
            raise ValueError("Write the numbers alone, and their unit under “Unit”.")
        for key in keys:
            put(entry, key, given.get(key))

    return Group([replace(shown, keys=keys)], lambda e: {shown.name: range_text(e)}, write)


def one_of(kind: Column, value: Column, *, is_range: bool = False) -> Group:
    """Make two cells for alternative settings, of which an entry has at most one.

    The `kind` cell chooses the setting, and the `value` cell holds its figure or range.
    """
    keys = list(filter(None, kind.choices))
    to_text, parse = (range_text, parse_range) if is_range else (span_text, data_sheet_figure)

    def read(entry: Entry) -> Cells:
        key = next((key for key in keys if get(entry, key)), "")
        return {kind.name: key, value.name: to_text(get(entry, key)) if key else ""}

    def write(entry: Entry, cells: Cells) -> None:
        before, key, typed = read(entry)[kind.name], cells[kind.name], cells[value.name]
        if typed and key not in keys:
            raise ValueError(f"Say what {typed} is, under “{kind.title}”, or clear it.")
        if key and not typed:
            raise ValueError(f"Fill in “{value.title}”.")
        if before != key:
            put(entry, before, None)
        put(entry, key, typed and parse(typed))

    return Group([kind, replace(value, keys=keys)], read, write)


def per_cent_text(share: Any) -> str:
    """A share, which the file has as 0.25 or 25%, as '25'."""
    with suppress(ValueError):
        return f"{100 * float(span_text(share)):.10g}"
    return span_text(share).replace("%", "").strip()


def per_cent(typed: str) -> str:
    """A typed number of per cent as the file has it; '' if nothing was typed."""
    return typed and f"{plain_number(typed.rstrip('% '))}%"


def share(key: str, title: str, example: str) -> Group:
    """Make a cell, in per cent, for a setting that is a share."""
    shown = Column(key, title, "number", "%", example=example)
    return column.setting(shown, per_cent_text, per_cent)


def figures_by_name(shown: Column, *, in_per_cent: bool = False) -> Group:
    """Make the lines, with the cells `name` and `value`, for a setting such as `contains`."""
    to_text, parse = (per_cent_text, per_cent) if in_per_cent else (span_text, data_sheet_figure)

    def read(given: Any) -> list[Cells]:
        return [{"name": n, "value": to_text(v)} for n, v in named_figures(given or {}).items()]

    def write(lines: Sequence[Cells]) -> Entry:
        for name in (name for name, line in by_name(lines).items() if not line["value"]):
            raise ValueError(f"Fill in “{shown.lines[1].title}” for {name}.")
        return {name: parse(line["value"]) for name, line in by_name(lines).items()}

    return column.setting(shown, read, write)


def measure_of(part: Any) -> str:
    """The key of a part's amount, which a choice may give for each material; '' for the base."""
    doses = [part, *named(part, "choose").values()]
    return next((key for key in MEASURES if any(get(each, key) for each in doses)), "")


def _read_part(entry: Entry) -> Cells:
    measure = measure_of(entry)
    lines = [
        {"name": name, "own": range_text(get(own, measure))}
        | {end: per_cent_text(get(own, end)) for end in ENDS}
        for name, own in members(entry).items()
    ]
    form, amount = "choose" if get(entry, "choose") else "of", range_text(get(entry, measure))
    return {"form": form, "members": lines, "measure": measure, "amount": amount}


def _write_part(entry: Entry, cells: Cells) -> None:
    before, lines, measure = _read_part(entry), by_name(cells["members"]), cells["measure"]
    form = "choose" if cells["form"] == "choose" else "of"
    has_own_amounts = form == "choose" and all(line["own"] for line in lines.values())
    if not lines:
        raise ValueError("Pick at least one material for this part, or remove it.")
    if measure and not (cells["amount"] or has_own_amounts):
        raise ValueError("Fill in its amount: a number, a range such as 5 to 20, or a list.")
    if cells["amount"] and measure not in MEASURES:
        raise ValueError("Say what it is dosed by. Only the base has no amount.")
    is_remeasured = measure != before["measure"]
    if (form, cells["members"]) != (before["form"], before["members"]) or (
        is_remeasured and form == "choose"
    ):
        own: Entry = {}
        for name, line in lines.items():
            shares = {end: per_cent(line[end]) for end in ENDS if line[end]}
            dose = {measure: parse_range(line["own"])} if line["own"] and measure else {}
            own[name] = dose if form == "choose" else shares
        if form != before["form"]:
            put(entry, before["form"], None)
        put(entry, form, own if any(own.values()) else list(own))
    if is_remeasured:
        if before["measure"] == "index" and not get(entry, "side"):
            put(entry, "side", "B")  # where its index had put it
        put(entry, before["measure"], None)
    if is_remeasured or cells["amount"] != before["amount"]:
        put(entry, measure, parse_range(cells["amount"]))


def part(materials: Sequence[str]) -> Group:
    """Make the cells for a part's amount, and for its materials with their shares or doses."""
    forms = {"of": "a blend", "choose": "one of them"}
    measures = {"": "the base: 100 parts", **MEASURES}
    lines = [
        Column("name", "Material", "choice", choices=column.listed(materials, "add a material")),
        Column("min", "At least", "number", "% of the part", example="0"),
        Column("max", "At most", "number", "% of the part", example="100"),
        Column("own", "Its own amount", example="as the part's"),
    ]
    shown = [
        Column("form", "Its materials are", "choice", choices=forms, blank="of"),
        Column("measure", "Dosed by", "choice", choices=measures, blank="phr"),
        Column("amount", "Amount", example="5 to 20", keys=list(MEASURES)),
        Column("members", "Materials", "lines", lines=lines, keys=list(forms)),
    ]
    return Group(shown, _read_part, _write_part)


def _read_constraint(entry: Entry) -> Cells:
    if most := as_cell(get(entry, "at_most")):
        lines = [{"name": name, "weight": ""} for name in named(entry, "of")]
        return {"terms": lines, "rule": "count", "min": "", "max": most}
    rule, terms = lower_case(get(entry, "in")) or "share", named(entry, "sum")
    lines = [{"name": name, "weight": as_cell(weight)} for name, weight in terms.items()]
    to_text = per_cent_text if rule == "share" else as_cell
    return {"terms": lines, "rule": rule, **{end: to_text(get(entry, end)) for end in ENDS}}


def _write_constraint(entry: Entry, cells: Cells) -> None:
    entry.clear()
    terms, rule = by_name(cells["terms"]), cells["rule"]
    if not (terms and (cells["min"] or cells["max"])):
        raise ValueError("Pick the materials, and fill in “At least” or “At most”.")
    if rule == "count":
        if cells["min"]:
            raise ValueError("How many are used can only have an upper limit. Clear “At least”.")
        entry |= {"at_most": cells["max"], "of": list(terms)}
        return
    weights = {name: plain_number(line["weight"] or "1") for name, line in terms.items()}
    entry["sum"] = list(terms) if set(weights.values()) == {"1"} else weights
    for end in ENDS:
        put(entry, end, (per_cent if rule == "share" else plain_number)(cells[end]))
    put(entry, "in", None if rule == "share" else rule)


def constraint(names: Sequence[str]) -> Group:
    """Make the cells for a limit on a weighted sum of materials, or on how many are used."""
    rules = {
        "wt_percent": "their sum, in wt% of the batch",
        "phr": "their sum, in phr",
        "share": "their sum, in % of their part",
        "count": "how many of them are used",
    }
    lines = [
        Column("name", "Material, content or part", "choice", choices=column.listed(names)),
        Column("weight", "Times", "number", example="1"),
    ]
    shown = [
        Column("rule", "Limit on", "choice", choices=rules, keys=("in",), blank="wt_percent"),
        Column("min", "At least", "number"),
        Column("max", "At most", "number", keys=("at_most",)),
        Column("terms", "Materials", "lines", lines=lines, keys=("sum", "of")),
    ]
    return Group(shown, _read_constraint, _write_constraint)


WAYS = {"": "–", "max": "highest", "min": "lowest", "extremes": "both extremes"}
AIM_COLUMNS = (
    Column("low", "At least", "number", listed_in="levels"),
    Column("high", "At most", "number", listed_in="levels"),
    Column("way", "Or seek the", "choice", choices=WAYS),
)


def aim_cells(aim: Any) -> Cells:
    """One aim of a goal, or None, as the cells of `AIM_COLUMNS`."""
    try:
        found = parse_aim(aim) if aim else ""
    except ValueError:
        return {"low": as_cell(aim), "high": "", "way": ""}
    if not isinstance(found, Window):
        return {"low": "", "high": "", "way": found}
    low, high = (f"{end:.12g}" if isinstance(end, float) else end or "" for end in found.ends)
    return {"low": low, "high": high, "way": ""}


def with_implied_levels(cells: Cells) -> Cells:
    """A row's cells, in which a property that must pass, and has no levels, is pass or fail."""
    if cells.get("levels") == "" and cells["low"].casefold() == "pass":
        return cells | {"levels": "fail; pass", "low": "pass"}
    return cells


def aim_of(cells: Cells) -> Any:
    """The aim that these cells state; '' if they are empty. Raises ValueError."""
    ends = zip(ENDS, (cells["low"], cells["high"]), strict=True)
    limits = {key: plain_number(typed) for key, typed in ends if typed}
    if cells.get("levels") == "" and not all(re.search(r"\d", each) for each in limits.values()):
        raise ValueError("A limit is a number. For a rating, list its levels under “More”.")
    numbers = [float(each) for each in limits.values() if re.fullmatch(r"-?\d*\.?\d+", each)]
    if len(numbers) == 2 and numbers[0] >= numbers[1] and not cells.get("levels"):
        raise ValueError("“At least” must lie below “At most”.")
    if limits and cells["way"]:
        raise ValueError("Give it limits, or seek its highest or lowest, but not both.")
    return limits or cells["way"]


def goal(shown: Column, names: Mapping[str, str]) -> Group:
    """Make the lines for a phase's own goal."""
    line = Column("name", "Outcome", "choice", choices={"": "–", **names})
    return column.setting(
        replace(shown, lines=[line, *AIM_COLUMNS]),
        lambda aims: [{"name": name, **aim_cells(aim)} for name, aim in (aims or {}).items()],
        lambda lines: {name: aim_of(each) or "max" for name, each in by_name(lines).items()},
    )


def until(rules: Sequence[Group]) -> Group:
    """Make the cells of these stopping rules, which stand under a phase's `until`."""

    def read(entry: Entry) -> Cells:
        given = get(entry, "until")
        given = {given: "true"} if isinstance(given, str) else given or {}
        return {name: cell for rule in rules for name, cell in rule.read(given).items()}

    def write(entry: Entry, cells: Cells) -> None:
        given: Entry = {}
        for rule in rules:
            rule.write(given, cells)
        put(entry, "until", "no_gain" if list(given) == ["no_gain"] else given)

    shown = [replace(each, keys=("until",)) for rule in rules for each in rule.columns]
    return Group(shown, read, write)


def number_or_variable(key: str, title: str, unit: str, variables: Mapping[str, str]) -> Group:
    """Make the cells for a setting of a cure step: a variable from a list, or else a number."""
    varied = f"{key}_variable"

    def read(entry: Entry) -> Cells:
        value = as_cell(get(entry, key))
        return {varied: value, key: ""} if value in variables else {varied: "", key: value}

    def write(entry: Entry, cells: Cells) -> None:
        if not (cells[varied] or cells[key]):
            raise ValueError(f"Pick a setting for the {title.lower()}, or give a fixed one.")
        put(entry, key, cells[varied] or plain_number(cells[key]))

    choices = {"": "fixed", **variables}
    shown = [
        Column(varied, title, "choice", choices=choices, keys=(key,), named_in="variables"),
        Column(key, "Fixed at", "number", unit),
    ]
    return Group(shown, read, write)
