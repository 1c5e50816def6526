"""The options of an import as a form's fields hold them, for the pages that read a table."""

from collections.abc import Iterable
from typing import Any, get_args

from campaign.exchange.assignment import Alike
from campaign.exchange.mapping import Amounts, Ids
from campaign.remedies import Message
from campaign.tables import GAPS
from campaign.tables.dates import DateOrder
from campaign.web.forms import typed

CHOICES = {"amounts": Amounts, "ids": Ids, "alike": Alike, "dates": DateOrder}
TEXTS = ("correct", "source", "sheet")
BUTTONS = {
    "confirm": "take it as it is",
    "alike=same": "count it as that run",
    "alike=new": "count it as new",
    "ids=ours": "read them as run numbers",
    "ids=labels": "read them as sample names",
    "ids=ignore": "leave the names out",
}
SHOWN_VALUES = 3


def typed_fields() -> dict[str, str]:
    """The filled fields of the options that are not about one column."""
    chosen = [name for name, kind in CHOICES.items() if typed(name) in get_args(kind)]
    return {name: typed(name) for name in (*chosen, *TEXTS, "failed", "confirm") if typed(name)}


def as_options(fields: dict[str, str]) -> dict[str, Any]:
    """Those fields as arguments of `Campaign.import_table`."""
    failed = [each.strip() for each in fields.get("failed", "").split(";") if each.strip()]
    return {**fields, "failed": failed, "confirm": "confirm" in fields}


def remedy_buttons(messages: Iterable[str]) -> dict[str, str]:
    """The words for the buttons that these messages offer, as a Form takes them."""
    buttons = dict(BUTTONS)
    for remedy in (each for text in messages for each in Message(text).remedies if each.value):
        name, _, header = remedy.value.partition("=")
        words = {
            "ignore": f"leave out “{remedy.value}”",
            "column": f"read “{header}” as {name}",
            "failed": f"count “{remedy.value}” as failed",
        }
        if remedy.field in words:
            buttons[f"{remedy.field}={remedy.value}"] = words[remedy.field]
    return buttons


def first_values(texts: Iterable[str]) -> list[str]:
    """A few different cells of a column, to know it by."""
    return [text for text in dict.fromkeys(texts) if text.casefold() not in GAPS][:SHOWN_VALUES]
