"""A weight as a person types it, or as a balance does through a keyboard interface.

| Maker | Stable | Not stable |
|---|---|---|
| Mettler Toledo (MT-SICS), Kern (KCP) | `S S   16.72 g` | `S D   16.72 g` |
| A&D | `ST,+00016.72  g` | `US,+00016.72  g` |
| Sartorius (SBI) | `N  +   16.72 g` | `N  +   16.72` |
| Ohaus, Radwag | `  16.72 g  NET` | `  16.72 g ? NET` |
| Kern (EW, EG) | `+  16.72 G S` | `+  16.72 G U` |
"""

import math
import re
from typing import Any

from campaign.errors import CampaignError
from campaign.exchange.typed import number_in
from campaign.tables.numbers import AMBIGUOUS

LONGEST_LINE = 80
LINE = re.compile(
    r"(?P<header>[A-Z?^v][A-Z1#,; ]*?)?[,; ]*(?P<sign>[-+]?)(?P<padding> *)"
    r"(?P<digits>\d+(?:[.,]\d+)?)[,; ]*(?P<unit>(?i:[mk]?g)(?!N))?(?P<legend>[A-Z? ]*)"
)
"""GN is grains, and not net grams."""
UNVERIFIED_DIGITS = re.compile(r"(?<=[\d.,])\[(\d+)\]")
"""A balance that is approved for trade puts its last digit in brackets."""
NO_READING = re.compile(r"OL\b.*|Stat\b.*|Err\b.*|S ?I? ?[-+I]|E[SLT]|[HL]")
STABLE = {"S", "ST", "WT", "N", "N1", "NT", "NET", "G", "G#", "GS", "B"}
UNSTABLE = {"?", "D", "SD", "US", "U", "GU", "HU", "LU"}
TARE = {"T", "T1", "PT", "TR"}


def _reading(text: str) -> str:
    """The number and unit of a balance's line. Any other text is returned as it is."""
    plain = UNVERIFIED_DIGITS.sub(r"\1", text).strip()
    if NO_READING.fullmatch(plain):
        raise CampaignError(
            "The balance sent no weight: it is overloaded or busy.", "See to it, and send it again."
        )
    if len(plain) > LONGEST_LINE or not (line := LINE.fullmatch(plain)):
        return text
    marks = set(re.findall(r"\?|[^?,; ]+", f"{line['header'] or ''} {line['legend']}"))
    is_padded = bool(line["header"] or line["padding"]) or text.startswith("   ")
    if marks & UNSTABLE or (is_padded and not line["unit"] and not line["legend"]):
        raise CampaignError(
            "The balance had not settled.", "Wait until it is steady, and send the weight again."
        )
    if marks & TARE:
        raise CampaignError("That is the tare.", "Have the balance send the net weight alone.")
    if marks - STABLE:
        return text
    digits = line["digits"]
    if marks:  # a balance groups no thousands
        digits = digits.replace(",", ".")
    return f"{line['sign']}{digits} {(line['unit'] or 'g').lower()}"


def grams_in(typed: Any, expected_g: float) -> float:
    """A dose in grams, from a number, text such as '16,72' or '250 mg', or a balance's line.

    '10,004' is read as 10.004 or as 10004, whichever is nearer to `expected_g` by ratio.

    Raises CampaignError for a reading that was not stable, a tare, an overload, or anything else
    that is no weight.
    """
    if not isinstance(typed, str):
        return number_in(typed, "g")
    text = _reading(typed)
    if expected_g and (digits := AMBIGUOUS.match(text)) and "," in digits[0]:
        rest = text[digits.end() :]
        if not re.match(r"[\d.,]", rest):
            either = (number_in(digits[0].replace(",", mark) + rest, "g") for mark in (".", ""))
            return min(either, key=lambda grams: abs(math.log(abs(grams) / expected_g)))
    return float(f"{number_in(text, 'g'):.12g}")
