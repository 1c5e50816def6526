"""What each column of an old spreadsheet seems to be. The user has the last word."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, cast

from campaign import limits
from campaign.domain.units import quantity
from campaign.exchange.mapping import Amounts
from campaign.exchange.other_columns import amounts_in
from campaign.exchange.samples import BATCH_HEADERS, HEADERS
from campaign.tables import GAPS, name_key
from campaign.tables.dates import read_dates
from campaign.web.services.proposing import words
from campaign.web.services.proposing.columns import SheetColumn
from campaign.web.services.proposing.sums import first_whole, is_subtotal, whole_of

Role = Literal[
    "base",
    "hardener",
    "reactive",
    "additive",
    "amount",
    "index",
    "setting",
    "observed",
    "outcome",
    "specimen",
    "mean",
    "sd",
    "label",
    "date",
    "note",
    "detail",
    "derived",
    "unused",
    "",
]
"""The empty role is a question to the user."""
MATERIALS: tuple[Role, ...] = ("base", "hardener", "reactive", "additive")
ROLES: dict[str, dict[Role, str]] = {
    "Weighed": {
        "base": "Resin, polyol or other base",
        "hardener": "Hardener or isocyanate",
        "reactive": "Additive that reacts",
        "additive": "Filler or inert additive",
        "amount": "Amount of what is named above",
        "index": "Index, in place of the hardener's mass",
    },
    "Process": {"setting": "Setting that we choose", "observed": "Condition that we only note"},
    "Measured": {
        "outcome": "Result",
        "specimen": "Another specimen of the result above",
        "mean": "Mean of the result above",
        "sd": "Standard deviation of the result above",
    },
    "About the run": {
        "label": "Sample name",
        "date": "Date",
        "note": "Note",
        "detail": "ID, status, lot, test date or count",
    },
    "Not imported": {"derived": "Total or ratio", "unused": "Leave it out"},
}
"""The title of each role, by group."""
MEASURED = ("stress", "viscosity", "force", "thermal conductivity", "expansion", "energy per area")
BY_HEADER: dict[str, Role] = {
    name_key(header): cast(Role, role)
    for role, headers in {
        "label": ["id", "label", "no", "nr", "#", *HEADERS["label"], *BATCH_HEADERS],
        "date": ["date", *HEADERS["date"]],
        "note": ["note", "remark", "observations", *HEADERS["note"]],
        "detail": HEADERS["measured_on"],
    }.items()
    for header in headers
}
SAMPLED_ROWS = 200
NUMBERED = re.compile(r"(?i)[ _]*(specimen|rep)?[ _(#]*(?<!\d)(\d\d?)\)?$")


def _material(name: str) -> Role:
    by_words: dict[Role, re.Pattern[str]] = {
        "additive": words.ADDITIVE,
        "reactive": words.REACTIVE,
        "hardener": words.HARDENER,
        "base": words.BASE,
    }
    return next((role for role, each in by_words.items() if each.search(name)), "")


def _of_words(column: SheetColumn, is_first: bool) -> Role:
    distinct, name = column.distinct, column.name
    is_rating = all(text.casefold() in words.WORST_FIRST.split() for text in distinct)
    is_few = len(distinct) <= max(2, len(column.texts) / 2)
    if 1 < len(distinct) <= limits.RATING_LEVELS and (
        is_rating or (is_few and words.OUTCOME.search(name))
    ):
        return "outcome"
    if all(isinstance(day, str) or day.field for day in read_dates(distinct[:20])):
        return "date"
    if role := _material(name):
        return role
    if is_first and not is_few:
        return "label"
    is_filled = not any(text.casefold() in GAPS for text in column.texts)
    return "setting" if is_few and is_filled and len(distinct) > 1 else "unused"


def _by_itself(column: SheetColumn, is_first: bool) -> Role:
    """What a column's header and cells suggest, whatever its neighbours are."""
    name, kind = column.name, quantity(column.unit)
    if name_key(name) in BY_HEADER:
        is_size = column.is_amount and column.is_numeric and name.casefold() in BATCH_HEADERS
        return "derived" if is_size else BY_HEADER[name_key(name)]
    if words.DETAIL.search(name) and not words.OUTCOME.search(name):
        return "detail"
    if words.UNUSED.search(name) and not (words.OUTCOME.search(name) or column.unit):
        return "unused"
    if words.DERIVED.search(name) and not (
        words.OUTCOME.search(name) and kind not in (None, "share")
    ):
        return "derived"
    if not column.is_numeric:
        return _of_words(column, is_first)
    if (
        is_first
        and column.is_counter
        and not (column.unit or _material(name) or words.SETTING.search(name))
    ):
        return "label"
    is_weighed = column.is_amount and kind != "share"
    if (words.OUTCOME.search(name) and not (is_weighed and _material(name))) or kind in MEASURED:
        return "outcome"
    if words.CONDITION.search(name):
        return "observed"
    if (role := _material(name)) and (column.is_amount or not kind):
        return "" if words.NO_MASS.search(column.title) else role
    return "setting" if words.SETTING.search(name) or (kind and not column.is_amount) else ""


def stem(name: str) -> str:
    """A result's name without a specimen's number, or a word for its mean or scatter."""
    bare = words.MEAN.sub("", words.SCATTER.sub("", NUMBERED.sub("", name)))
    return bare.replace("()", "").strip(" _,")


def _beside_result(column: SheetColumn, result: SheetColumn) -> Role:
    """Whether a column is a specimen, the mean or the scatter of the result before it."""
    own, theirs = name_key(stem(column.name)), name_key(stem(result.name))
    if words.SCATTER.search(column.name) and theirs.startswith(own):
        return "sd"
    if own not in ("", theirs) or column.unit not in ("", result.unit):
        return ""
    if words.MEAN.search(column.name) or (
        NUMBERED.search(result.name) and own and not NUMBERED.search(column.name)
    ):
        return "mean"
    number = NUMBERED.search(column.name)
    is_in_turn = not number or int(number[2]) <= column.index - result.index + 1  # no 'Strength 28'
    return "specimen" if column.is_numeric == result.is_numeric and is_in_turn else ""


def _with_results(columns: Sequence[SheetColumn], roles: list[Role]) -> None:
    """Give the columns after a result their roles, in place. Unknown numbers there are results."""
    result = None
    for i, column in enumerate(columns):
        is_open = roles[i] in ("", "outcome") or (roles[i] == "unused" and not column.name)
        if result and is_open and (beside := _beside_result(column, result)):
            roles[i] = beside
        elif roles[i] == "outcome" or (result and not roles[i] and not column.is_amount):
            roles[i], result = "outcome", column
        elif result and roles[i] == "setting" and not words.SETTING.search(column.name):
            roles[i], result = ("outcome", column) if column.is_numeric else ("unused", result)
        elif roles[i] in MATERIALS:
            result = None


def _amounts(columns: Sequence[SheetColumn], roles: Sequence[Role]) -> list[list[float]]:
    """The first rows of each column that may be a material; nothing for any other."""
    return [
        amounts_in(column.texts[:SAMPLED_ROWS])
        if column.is_numeric and role in ("", *MATERIALS)
        else []
        for column, role in zip(columns, roles, strict=True)
    ]


def _without_restatements(columns: Sequence[SheetColumn], roles: list[Role]) -> None:
    """Mark, in place, the amounts that others imply: subtotals, and phr beside grams."""
    in_grams = {name_key(each.name) for each in columns if quantity(each.unit) == "mass"}
    for i, column in enumerate(columns):
        is_restated = name_key(column.name) in in_grams and quantity(column.unit) != "mass"
        if is_restated and column.is_numeric and roles[i] in ("", *MATERIALS):
            roles[i] = "derived"
    for i, amounts in enumerate(every := _amounts(columns, roles)):
        if amounts and not any(amounts_in(columns[i].texts)):
            roles[i] = "unused"
        elif is_subtotal(every, i):
            roles[i] = "derived"


def _with_blend(columns: Sequence[SheetColumn], roles: list[Role]) -> None:
    """Give the materials their roles, in place, by which of them add up to a whole."""
    blend = first_whole(_amounts(columns, roles))
    is_whole_batch = "hardener" in roles[blend.start : blend.stop]
    for i, role in enumerate(roles):
        if i in blend and not is_whole_batch:
            roles[i] = "base"
        elif role == "base" and blend and not is_whole_batch and columns[i].is_numeric:
            roles[i] = "reactive"  # on top of the hundred
        elif role == "reactive" and (is_whole_batch or not blend) and i and roles[i - 1] == "base":
            roles[i] = "base" if columns[i - 1].is_numeric else role


def _with_named_materials(columns: Sequence[SheetColumn], roles: list[Role]) -> None:
    """A column that names materials needs their amount or index. Without, it is only a setting."""
    for i, (before, column) in enumerate(pairwise(columns), 1):
        is_its_own = name_key(column.name).startswith(name_key(before.name))
        if roles[i - 1] in MATERIALS and column.is_numeric and not before.is_numeric:
            is_amount = words.AMOUNT.fullmatch(column.name) or (
                is_its_own and roles[i] in MATERIALS
            )
            roles[i] = "amount" if is_amount else roles[i]
    index = next(
        (i for i, c in enumerate(columns) if words.INDEX.search(c.name) and roles[i] == "derived"),
        None,
    )
    hardeners = [c for c, role in zip(columns, roles, strict=True) if role == "hardener"]
    are_shares = hardeners[1:] and whole_of([amounts_in(each.texts) for each in hardeners])
    undosed = [
        i
        for i, column in enumerate(columns)
        if roles[i] in MATERIALS and not column.is_numeric and roles[i + 1 : i + 2] != ["amount"]
    ]
    if index is not None and (are_shares or any(roles[i] == "hardener" for i in undosed)):
        roles[index] = "index"
    for i in sorted(undosed, key=lambda i: roles[i] == "base"):
        is_dosed_on = roles[i] == "base" and any(role in MATERIALS[1:] for role in roles)
        if not (is_dosed_on or (roles[i] == "hardener" and "index" in roles)):
            roles[i] = "setting"


def suggested_roles(columns: Sequence[SheetColumn]) -> list[Role]:
    """A role for each column. It is empty where neither the header nor the numbers tell."""
    roles = [_by_itself(column, not i) for i, column in enumerate(columns)]
    _without_restatements(columns, roles)
    _with_named_materials(columns, roles)
    _with_blend(columns, roles)
    if "outcome" not in roles and roles[-1:] in ([""], ["setting"]) and columns[-1].is_numeric:
        roles[-1] = "setting" if words.SETTING.search(columns[-1].name) else "outcome"
    _with_results(columns, roles)
    names = [i for i, role in enumerate(roles) if role == "label"]
    label = min(names, key=lambda i: columns[i].is_numeric, default=None)
    for i, column in enumerate(columns):
        if roles[i] == "label" and i != label:
            roles[i] = "detail" if name_key(column.name) == "id" else "unused"
        elif roles[i] in ("date", "note") and roles[i] in roles[:i]:
            roles[i] = "unused"
        elif roles[i] == "derived" and words.PROPORTION.search(column.name):
            # With no amounts to work it out from, it is all that the sheet says of the hardener.
            roles[i] = "derived" if {*MATERIALS, "amount"} & {*roles} else "setting"
    return roles


def suggested_amounts(columns: Sequence[SheetColumn], roles: Sequence[Role]) -> Amounts | None:
    """What the amounts seem to be in; None if the sheet says so itself, or has none."""
    pairs = zip(columns, roles, strict=True)
    weighed = [c for c, role in pairs if role in (*MATERIALS, "amount") and c.is_numeric]
    if not weighed or any(each.is_amount for each in weighed):
        return None
    if "index" in roles:  # each blend is a whole by itself
        weighed = [
            c for c, role in zip(columns, roles, strict=True) if role == "base" and c.is_numeric
        ]
    by_whole: dict[int, Amounts] = {1: "shares", 100: "percent", 0: "phr"}
    return by_whole[whole_of([amounts_in(each.texts) for each in weighed])]
