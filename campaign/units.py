"""The few units that results and amounts are written in."""

import re
import unicodedata

from campaign.errors import CampaignError

# spelling: (quantity, scale, offset), so that value * scale + offset is in the quantity's base unit
UNITS = {
    spelling: meaning
    for spellings, meaning in {
        "c degc celsius": ("temperature", 1.0, 0.0),
        "k kelvin": ("temperature", 1.0, -273.15),
        "f degf": ("temperature", 5 / 9, -160 / 9),
        "s sec seconds": ("time", 1.0, 0.0),
        "min minutes": ("time", 60.0, 0.0),
        "h hours": ("time", 3600.0, 0.0),
        "g gram grams": ("mass", 1.0, 0.0),
        "mg": ("mass", 1e-3, 0.0),
        "kg": ("mass", 1e3, 0.0),
        "share shares fraction": ("share", 1.0, 0.0),
        "% pct percent": ("share", 0.01, 0.0),
        "wt% %wt wtpct wtpercent mass% w/w% %w/w": ("mass share", 0.01, 0.0),
        "phr parts pbw": ("parts", 1.0, 0.0),
        "kpa": ("stress", 1e3, 0.0),
        "mpa": ("stress", 1e6, 0.0),
        "gpa": ("stress", 1e9, 0.0),
        "j/mol": ("molar energy", 1.0, 0.0),
        "kj/mol": ("molar energy", 1e3, 0.0),
        "j/g kj/kg": ("specific energy", 1.0, 0.0),
    }.items()
    for spelling in spellings.split()
}


def _spelling(unit: str) -> str:
    folded = unicodedata.normalize("NFKC", re.sub("[°º˚]", "", unit)).casefold()
    return re.sub(r"[\s_.°\-]", "", re.sub(r"[\s_]per[\s_]", "/", folded))


def is_unit(text: str) -> bool:
    return _spelling(text) in UNITS


def quantity(unit: str) -> str | None:
    return UNITS[_spelling(unit)][0] if is_unit(unit) else None


def same_unit(one: str, other: str) -> bool:
    one, other = _spelling(one), _spelling(other)
    return bool(one) and UNITS.get(one, one) == UNITS.get(other, other)


def convert(value: float, unit: str, wanted: str) -> float:
    """A value in the wanted unit. If either unit is not stated, it is taken as it is."""
    if not unit or not wanted or same_unit(unit, wanted):
        return value
    if not is_unit(unit) or quantity(unit) != quantity(wanted):
        raise CampaignError(f"'{unit[:40]}' is not {wanted}.", f"Give the value in {wanted}.")
    (_, scale, offset), (_, to_scale, to_offset) = UNITS[_spelling(unit)], UNITS[_spelling(wanted)]
    return float(f"{(value * scale + offset - to_offset) / to_scale:.12g}")
