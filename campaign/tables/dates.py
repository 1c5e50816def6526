"""Dates as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from campaign.errors import CampaignError
from campaign.remedies import Field, Message, Remedy
from campaign.tables.cells import GAPS

DateOrder = Literal["dmy", "mdy", "ymd"]
MONTHS = (
    "jan|gen|ene",
    "f[eé][bv]",
    "m[aä]r|mrz",
    "a[pvb]r",
    "ma[yig]",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|ao[uû]|ago",
    "se[pt]",
    "o[ckt]t",
    "nov",
    "d[eéi][cz]",
)
TIME_OF_DAY = re.compile(r"(?i)[T ]+\d{1,2}:\d\d.*")
WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*\.?,? ")
EXCEL_DAY_0 = date(1899, 12, 30)


def _readings(text: str) -> dict[str, str]:
    """The day that a text means in each order in which it means one, as YYYY-MM-DD."""
    text = WEEKDAY.sub("", TIME_OF_DAY.sub("", text[:60])).lstrip("'")
    if serial := re.fullmatch(r"([3-6]\d{4})([.,]\d+)?", text):
        text = str(EXCEL_DAY_0 + timedelta(int(serial[1])))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    pieces = re.findall(r"\d+|[^\W\d_]{3,}", text)
    if len(pieces) != 3:
        return {}
    # Dots, and a month's name in the middle, go with the day first; neither is in doubt.
    is_day_first = not pieces[1].isdecimal() or "." in text
    orders = ["mdy"] if not pieces[0].isdecimal() else ["dmy"] if is_day_first else ["dmy", "mdy"]
    found = {}
    for order in ["ymd"] if len(pieces[0]) == 4 and pieces[0].isdecimal() else [*orders, "ymd"]:
        year, month, day = (pieces[order.index(letter)] for letter in "ymd")
        named = (n for n, names in enumerate(MONTHS, 1) if re.match(names, month.casefold()))
        with suppress(ValueError):
            full_year = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
            if len(year) in (2, 4) and full_year >= 1900:
                found[order] = str(date(full_year, next(named, 0) or int(month), int(day)))
    return found


def read_dates(texts: Sequence[str], order: DateOrder | None = None) -> list[str | CampaignError]:
    """Each text as YYYY-MM-DD, '' for a gap, or the error that says why it cannot be read.

    A date such as 03/04/2024 follows `order`, or else the other dates where those allow only one.
    A year of two digits comes last unless `order` is 'ymd'.
    """
    readings = {text: _readings(text) for text in set(texts) if text.casefold() not in GAPS}
    for each in (each for each in readings.values() if len(each) > 1 and order != "ymd"):
        each.pop("ymd", None)
    shown = {
        next(iter(each))
        for text, each in readings.items()
        if len(each) == 1 and "ymd" not in each and re.match(r"\d+[-/]\d", text)
    }
    chosen = order or (shown.pop() if len(shown) == 1 else "")

    def day(text: str, days: dict[str, str]) -> str | CampaignError:
        if chosen in days or len(set(days.values())) == 1:
            return days.get(chosen) or next(iter(days.values()))
        if not days:
            hint = Message(
                "Write it like 2024-03-15, or set its column aside with ", Field("ignore")
            )
            return CampaignError(f"'{text[:40]}' is not a date.", hint + ".")
        first, second = Remedy("dates", "dmy"), Remedy("dates", "mdy")
        return CampaignError(
            f"'{text[:40]}' could be {' or '.join(days.values())}.",
            Message("If the day comes first, ", first, "; if the month does, ", second, "."),
            field="dates",
        )

    found = {text: day(text, days) for text, days in readings.items()}
    return [found.get(text, "") for text in texts]
