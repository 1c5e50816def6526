"""Which signal a column holds, and in what unit, from its header."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from campaign.plugin.tables import UNITS as KNOWN_UNITS
from campaign.plugin.tables import convert, name_key
from campaign_thermal.readers.names import NAMES, SYMBOLS


def _factors_to(unit: str) -> dict[str, float]:
    """What to multiply by to reach this unit, for each unit of its quantity in the core's table."""
    to = KNOWN_UNITS[unit]
    alike = {key: each for key, each in KNOWN_UNITS.items() if each.quantity == to.quantity}
    return {key: each.scale / to.scale for key, each in alike.items()}


_PER_MASS = _factors_to("w/g") | {"wg": 1.0}
_HEAT_FLOW = _factors_to("mw") | _PER_MASS
# What to multiply by for s, °C, mW or W/g, mg, Pa, rad, Hz, Pa·s, and fractions.
UNITS: dict[str, dict[str, float]] = {
    "time": _factors_to("s") | {"hhmmss": 1.0, "hmmss": 1.0},
    **dict.fromkeys(("temperature", "program"), _factors_to("c")),
    **dict.fromkeys(("heat_flow", "reversing", "instrument_baseline"), _HEAT_FLOW),
    "mass": _factors_to("mg"),
    **dict.fromkeys(("storage", "loss", "complex"), _factors_to("pa")),
    "tan_delta": dict.fromkeys(("1", "au", "unitless", "dimensionless", "none"), 1.0) | {"%": 0.01},
    "phase": _factors_to("rad"),
    "frequency": _factors_to("hz") | {"1/s": 1.0},
    "viscosity": _factors_to("pas"),
    "conversion": {"1": 1.0, "%": 0.01},
    "conversion_rate": {"1/s": 1.0, "1/min": 1 / 60, "%/s": 0.01, "%/min": 0.01 / 60},
}
ZERO_C = {key: convert(0.0, "c", key) for key in UNITS["temperature"]}
# Units that give away a column whose name is unknown, such as Mettler's "Value [mW]".
TELLING_UNITS = {"time": "s min", "temperature": "c", "heat_flow": "mw w/g mw/mg"}
# But not these: parts of a modulated signal, derivatives, and other sensors.
NOT_THE_SIGNAL = re.compile(r"[(\[/]|\d|rev|kinetic|modulated|ampl|deriv|ddsc|delta|flange", re.I)
BY_UNIT_ALONE = 9

BRACKETS = str.maketrans("（）［］／", "()[]/")  # of East Asian keyboards
PRIMES = str.maketrans({"″": "''", '"': "''", "”": "''", "′": "'", "’": "'", "´": "'", "`": "'"})
DIRECTION = re.compile(
    r"(?<![a-z])(?P<heat>exo|endo)[a-z]*(?:[ _](?:direction|heat flow|is|are))*[\W_]{0,5}?"
    r"(?:(?P<up>up(?:wards?)?\b|positive|↑)|down(?:wards?)?\b|negative|↓)",
    re.IGNORECASE,
)
AT_FREQUENCY = re.compile(r"(?:@|\bat\b)?\s*(\d+(?:[.,]\d+)?)\s*(Hz|rad/s)", re.IGNORECASE)
GAP = re.compile(r"\s+in\s+|[\s_/,(\[]+|(?=[%°])|(?<=[a-z]{3})(?=[CK]$)")


@dataclass(frozen=True)
class Heading:
    """What a column's header says: the signal, which is a key of `NAMES`, and its unit."""

    signal: str
    unit: str  # as written; empty if there is none
    rank: int  # of several columns with one signal, the lowest is used
    frequency_hz: float | None = None  # in exports with a set of columns for each frequency


def unit_key(unit: str) -> str:
    """A unit as it is spelt in `UNITS`: without brackets, letter case or degree sign.

    All other signs are dropped too, since exports garble them in many encodings.
    """
    unit = re.sub(r"MPa(?=\W*s)", "megapa", unit)  # the one prefix whose case matters
    if unit.strip("()[] ") in ("°", "º"):
        return "deg"
    folded = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("−", "-")
    key = re.sub(r"[^a-z0-9/%-]", "", re.sub(r"[\s_]per[\s_]|(?<=w)_(?=m?g)", "/", folded))
    if inverse := re.fullmatch(r"(.*?)(mg|g|s|min)-1", key):
        return f"{inverse[1] or 1}/{inverse[2]}"
    return "1" + key if key.startswith("/") else key.strip("-")


def unit_at_end(header: str, signal: str) -> str:
    """The unit of this signal with which a header ends, as written; empty if there is none."""
    header = header[:200].translate(BRACKETS)
    endings = (header[gap.end() :] for gap in GAP.finditer(header))
    return next((ending for ending in endings if unit_key(ending) in UNITS[signal]), "")


def is_per_mass(unit: str) -> bool:
    """Whether this is a unit of heat flow per mass, such as W/g."""
    return unit_key(unit) in _PER_MASS


@lru_cache(maxsize=4096)
def recognise(header: str) -> Heading | None:
    """The signal and unit in a header such as 'Temp./°C'; None if it names no known signal."""
    text = DIRECTION.sub("", header[:200].translate(PRIMES | BRACKETS))
    frequency = AT_FREQUENCY.search(text)
    text = re.sub(r"[(\[]\s*[)\]]", "", AT_FREQUENCY.sub("", text)).strip("# \t")
    frequency_hz = None
    if frequency:
        per_unit = UNITS["frequency"][unit_key(frequency[2])]
        frequency_hz = float(frequency[1].replace(",", ".")) * per_unit
    # The whole header is tried last, or 't [s]' would be read as Ts.
    splits = [(text[: gap.start()], text[gap.end() :]) for gap in GAP.finditer(text)]
    named = [
        (signal, rank, name, unit)
        for name, unit in [*splits[::-1], (text, "")]
        for signal, patterns in NAMES.items()
        for rank, pattern in enumerate(patterns)
        if re.fullmatch(pattern, name_key(re.sub(r"[()\[\],]", "", name)))
    ]
    for signal, rank, name, unit in named:
        key = unit_key(unit)
        if signal == "frequency" and rank and key in ("", "1/s"):
            return Heading(signal, "rad/s", rank)
        if signal == "phase" and key not in UNITS[signal]:
            continue  # the same words name other things
        if key in UNITS[signal] or (not key and (signal, name) != ("time", "T")):
            return Heading(signal, unit if key else "", rank, frequency_hz)
    for signal, rank, name, unit in named:
        # A unit we do not know, such as a DSC signal in µV. One letter alone proves nothing.
        if len(name) > 1 and signal != "phase" and re.match(r"\s*[(\[/]", text[len(name) :]):
            return Heading(signal, unit.strip("()[] "), BY_UNIT_ALONE + 1 + rank, frequency_hz)
    for name, unit in splits:
        for signal, symbol in SYMBOLS.items():
            if unit_key(unit) in UNITS[signal] and re.fullmatch(symbol, name.strip()):
                return Heading(signal, unit, len(NAMES[signal]), frequency_hz)
        for signal, units in TELLING_UNITS.items():
            if unit_key(unit) in units.split() and not NOT_THE_SIGNAL.search(name):
                return Heading(signal, unit, BY_UNIT_ALONE)
    return None
