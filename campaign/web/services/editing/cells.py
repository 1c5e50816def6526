"""How the settings of one entry of the campaign file read as cells of text, and the reverse.

These only translate. Whether a value is allowed is for `spec/` to say, as for any other edit.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from campaign.domain import Window
from campaign.spec.entries import Entry, get, put
from campaign.spec.plan import parse_aim
from campaign.spec.values import lower_case, names_as_keys, with_decimal_point
from campaign.tables.numbers import PLAIN

Cells = dict[str, str]
"""The text of one row's cells, by column name."""
TICKED = "on"
FALSE = ("false", "no", "off", "0", "n", "f")
HYPHEN_BETWEEN_NUMBERS = r"(?<=\d)\s?-(?=\s?[\d.,]+%?(?:\s|$))"
RANGE = re.compile(
    rf"(?i)(.+?)\s*(?:\sto\s|\.\.|–|{HYPHEN_BETWEEN_NUMBERS})\s*(.+?)"
    r"(?:,?\s+(?:step|in steps of)\s+(.+))?"
)


@dataclass(frozen=True)
class Column:
    """One column of a form's table.

    `kind` is its control: a text box, a wide one, a number, a drop-down list or a tick box.
    `choices` maps each value of a list to the words shown for it. `example` is the placeholder.
    `keys` are the file's settings that the cell stands for besides `name`, so that a refusal finds
    its cell.
    """

    name: str
    title: str
    kind: Literal["text", "wide", "number", "choice", "switch"] = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    example: str = ""
    keys: Sequence[str] = ()
    blank: str = ""
    """The cell's text in a new row."""


@dataclass(frozen=True)
class Group:
    """Columns that are translated together, because they stand for the same settings.

    `read` makes their cells from an entry. `write` changes the entry in place to match the cells,
    and raises ValueError, with a sentence for the user, if it cannot.
    """

    columns: Sequence[Column]
    read: Callable[[Entry], Cells]
    write: Callable[[Entry, Cells], None]


def _with_decimal_point(text: str) -> str:
    return with_decimal_point(text) if PLAIN.fullmatch(text) else text


def _split_list(text: str) -> list[str]:
    """Split at semicolons, or if there are none at ', '. So 1,4-butanediol stays whole."""
    items = text.split(";") if ";" in text else re.split(r",\s", text)
    return [item.strip() for item in items if item.strip()]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(each)}" for key, each in value.items())
    return "; ".join(map(_text, value)) if isinstance(value, list) else value or ""


def _one_setting(
    column: Column, read: Callable[[Any], str] = _text, write: Callable[[str], Any] = str
) -> Group:
    """Make the cell of the setting that has the column's name. An empty cell removes it."""
    key = column.name
    return Group(
        [column],
        lambda entry: {key: read(get(entry, key))},
        lambda entry, cells: put(entry, key, cells[key] and write(cells[key])),
    )


def text(key: str, title: str, example: str = "", *, wide: bool = False) -> Group:
    """Make a cell for a setting that is free text."""
    return _one_setting(Column(key, title, "wide" if wide else "text", example=example))


def number(key: str, title: str, example: str = "") -> Group:
    """Make a cell for a numeric setting. It takes a decimal comma too."""
    return _one_setting(Column(key, title, "number", example=example), write=_with_decimal_point)


def choice(key: str, title: str, choices: Mapping[str, str]) -> Group:
    """Make a drop-down list for a setting. `choices` maps each value to the words shown for it."""

    def read(value: Any) -> str:
        return next((c for c in choices if lower_case(c) == lower_case(value)), _text(value))

    return _one_setting(Column(key, title, "choice", choices), read)


def switch(key: str, title: str, *, default: bool = False) -> Group:
    """Make a tick box for a true-or-false setting, which is left out of the file at its default."""

    def read(entry: Entry) -> Cells:
        value = get(entry, key)
        is_on = default if value is None else lower_case(value) not in FALSE
        return {key: TICKED if is_on else ""}

    def write(entry: Entry, cells: Cells) -> None:
        is_on = bool(cells[key])
        put(entry, key, None if is_on == default else str(is_on).lower())

    return Group([Column(key, title, "switch", blank=TICKED if default else "")], read, write)


def word_list(key: str, title: str, example: str) -> Group:
    """Make a cell for a setting that is a list of words, typed as 'wet; tacky; dry'."""
    return _one_setting(Column(key, title, "wide", example=example), write=_split_list)


def _range_text(value: Any) -> str:
    if not isinstance(value, dict):
        return _text(value).replace("..", " to ")
    if values := get(value, "values"):
        return _text(values)
    ends = " to ".join(filter(None, (_text(get(value, end)) for end in ("min", "max"))))
    return f"{ends} step {_text(step)}" if (step := get(value, "step")) else ends


def _parse_range(typed: str) -> Any:
    """Read '5 to 20' or '5 to 20 step 5' as a mapping, '1; 2; 4' as a list, and '20' as is."""
    if len(items := _split_list(typed)) > 1 and ";" in typed:
        return list(map(_with_decimal_point, items))
    if found := RANGE.fullmatch(typed):
        named = zip(("min", "max", "step"), found.groups(), strict=True)
        return {key: _with_decimal_point(value) for key, value in named if value}
    return list(map(_with_decimal_point, items)) if len(items) > 1 else _with_decimal_point(typed)


def bounds(key: str, title: str, example: str) -> Group:
    """Make a cell, typed as '0 to 80', for a setting that the file writes as [0, 80]."""

    def write(typed: str) -> Any:
        ends = _parse_range(typed)
        return list(ends.values()) if isinstance(ends, dict) else ends

    def read(value: Any) -> str:
        return " to ".join(map(_text, value)) if isinstance(value, list) else _text(value)

    return _one_setting(Column(key, title, example=example), read, write)


def variable_values() -> Group:
    """Make the cell for a process variable's range, or its list of values."""
    keys = ("min", "max", "step", "values")

    def write(entry: Entry, cells: Cells) -> None:
        given = _parse_range(cells["range"])
        if not isinstance(given, dict):
            given = {"values": [given] if given and isinstance(given, str) else given}
        for key in keys:
            put(entry, key, given.get(key))

    column = Column("range", "Range or values", "wide", example="60 to 140 step 10", keys=keys)
    return Group([column], lambda entry: {"range": _range_text(entry)}, write)


def one_of(
    kind: Column,
    value: Column,
    read: Callable[[Any], str] = _text,
    write: Callable[[str], Any] = _with_decimal_point,
) -> Group:
    """Make two cells for alternative settings, of which an entry has at most one.

    The `kind` cell chooses the setting, and the `value` cell holds its value. `read` and `write`
    translate that value to and from text.
    """
    keys = list(filter(None, kind.choices))

    def cells_of(entry: Entry) -> Cells:
        key = next((key for key in keys if get(entry, key)), "")
        return {kind.name: key, value.name: read(get(entry, key)) if key else ""}

    def change(entry: Entry, cells: Cells) -> None:
        before, key, typed = cells_of(entry)[kind.name], cells[kind.name], cells[value.name]
        if typed and not key:
            raise ValueError(f"Say what '{typed}' is, under '{kind.title}'.")
        if key and not typed:
            raise ValueError(f"Fill in '{value.title}'.")
        if before != key:
            put(entry, before, None)
        put(entry, key, typed and write(typed))

    return Group([kind, value], cells_of, change)


def amount() -> Group:
    """Make the cells for a dose: whether it is in phr, wt% or an index, and its amount."""
    measures = {
        "": "–",
        "phr": "phr",
        "wt_percent": "wt% of batch",
        "vol_percent": "vol% of batch",
        "index": "index",
    }
    value = Column("amount", "Amount", example="5 to 20", keys=list(measures))
    return one_of(
        Column("measure", "Dosed by", "choice", measures), value, _range_text, _parse_range
    )


def members() -> Group:
    """Make the cells for a part's materials. Those that stay keep their own bounds or doses."""
    forms = {"of": "a blend of", "choose": "one of"}

    def read(entry: Entry) -> Cells:
        form = "choose" if get(entry, "choose") else "of"
        return {"form": form, "members": "; ".join(names_as_keys(get(entry, form) or []))}

    def write(entry: Entry, cells: Cells) -> None:
        before, form = read(entry)["form"], "choose" if cells["form"] == "choose" else "of"
        had = names_as_keys(get(entry, form) or [])
        names = [cells["members"]] if cells["members"] in had else _split_list(cells["members"])
        kept = {name: had.get(name) or {} for name in names}
        if before != form:
            put(entry, before, None)
        put(entry, form, kept if any(kept.values()) else names)

    listed = Column("members", "Materials", "wide", example="DGEBA; novolac", keys=list(forms))
    return Group([Column("form", "It is", "choice", forms, blank="of"), listed], read, write)


def constraint() -> Group:
    """Make the cells for a limit on a weighted sum of materials, or on how many are used."""
    rules = {
        "share": "sum of shares in one blend",
        "phr": "sum in phr",
        "wt_percent": "sum in wt%",
        "count": "how many are used",
    }

    def read(entry: Entry) -> Cells:
        if get(entry, "at_most"):
            most, names = _text(get(entry, "at_most")), _text(get(entry, "of"))
            return {"terms": names, "rule": "count", "min": "", "max": most}
        terms = get(entry, "sum")
        if isinstance(terms, dict):
            terms = [
                name if weight == "1" else f"{name} × {weight}" for name, weight in terms.items()
            ]
        ends = {end: _text(get(entry, end)) for end in ("min", "max")}
        return {"terms": _text(terms), "rule": lower_case(get(entry, "in")) or "share", **ends}

    def write(entry: Entry, cells: Cells) -> None:
        entry.clear()
        names, rule = _split_list(cells["terms"]), cells["rule"]
        if rule == "count":
            entry |= {"at_most": cells["max"], "of": names}
            put(entry, "min", cells["min"])  # so that it is refused, and not silently dropped
            return
        terms = [re.split(r"\s[×*]\s", name, maxsplit=1) for name in names]
        weights = {
            name: _with_decimal_point(weight[0]) if weight else "1" for name, *weight in terms
        }
        entry["sum"] = names if list(weights) == names else weights
        for end in ("min", "max"):
            put(entry, end, _with_decimal_point(cells[end]))
        put(entry, "in", None if rule == "share" else rule)

    columns = [
        Column("terms", "Materials", "wide", example="rubber; silica", keys=("sum", "of")),
        Column("rule", "Limit", "choice", rules, keys=("in",), blank="share"),
        Column("min", "At least", "number"),
        Column("max", "At most", "number", keys=("at_most",)),
    ]
    return Group(columns, read, write)


def _aim_text(value: Any) -> str:
    try:
        aim = parse_aim(value)
    except ValueError:
        return _text(value)
    return str(aim) if isinstance(aim, Window) else aim


def _parse_aim(typed: str) -> Any:
    """Read 'max', 'at least 90', 'at most 5', '80 to 100' or a level as the file writes it."""
    if found := re.fullmatch(r"(?i)at (least|most)\s+(.+)", typed):
        return {"min" if found[1].lower() == "least" else "max": _with_decimal_point(found[2])}
    if found := RANGE.fullmatch(typed):
        return [_with_decimal_point(found[1]), _with_decimal_point(found[2])]
    return {"highest": "max", "lowest": "min"}.get(typed.lower(), typed)


def aim() -> Group:
    """Make the cells for one outcome's aim in the goal. Their entry is {'aim': AIM}."""
    ways = {"max": "highest", "min": "lowest", "limits": "within limits", "extremes": "both ends"}

    def read(entry: Entry) -> Cells:
        try:
            found = parse_aim(entry.get("aim") or "max")
        except ValueError:
            return {"aim": "limits", "low": _text(entry["aim"]), "high": ""}
        if not isinstance(found, Window):
            return {"aim": found, "low": "", "high": ""}
        low, high = (f"{end:.12g}" if isinstance(end, float) else end or "" for end in found.ends)
        return {"aim": "limits", "low": low, "high": high}

    def write(entry: Entry, cells: Cells) -> None:
        ends = {"min": _with_decimal_point(cells["low"]), "max": _with_decimal_point(cells["high"])}
        given = {key: value for key, value in ends.items() if value}
        if bool(given) != (cells["aim"] == "limits"):
            raise ValueError("Choose 'within limits' and give one or both, or leave both empty.")
        entry["aim"] = given or cells["aim"]

    columns = [Column("aim", "Aim", "choice", ways, blank="max")]
    return Group([*columns, Column("low", "At least"), Column("high", "At most")], read, write)


def _parse_pairs(typed: str, value: Callable[[str], Any]) -> Entry:
    pairs = [item.rpartition(":") for item in _split_list(typed)]
    if not all(name for name, _, _ in pairs):
        raise ValueError("Write each as NAME: VALUE, with a semicolon between them.")
    return {name.strip(): value(text.strip()) for name, _, text in pairs}


def phase_goal() -> Group:
    """Make the cell for a phase's own goal, typed as 'tg: max; shear: at least 20'."""

    def read(goal: Any) -> str:
        return _text({n: _aim_text(a) for n, a in goal.items()} if isinstance(goal, dict) else goal)

    column = Column("goal", "Its own goal", "wide", example="tg: max; shear: at least 20")
    return _one_setting(column, read, lambda typed: _parse_pairs(typed, _parse_aim))


def until() -> Group:
    """Make the cells for a phase's three stopping rules."""
    no_gain = switch("no_gain", "End with no gain")

    def read(entry: Entry) -> Cells:
        given = get(entry, "until")
        given = {given: "true"} if isinstance(given, str) else given or {}
        return no_gain.read(given) | {k: _text(get(given, k)) for k in ("reached", "error_below")}

    def write(entry: Entry, cells: Cells) -> None:
        given: Entry = {}
        no_gain.write(given, cells)
        for key in ("reached", "error_below"):
            put(given, key, _parse_pairs(cells[key], _with_decimal_point))
        put(entry, "until", "no_gain" if list(given) == ["no_gain"] else given)

    columns = [
        *no_gain.columns,
        Column("reached", "End on reaching", example="tg: 150", keys=("until",)),
        Column("error_below", "End at error below", example="tg: 3"),
    ]
    return Group(columns, read, write)
