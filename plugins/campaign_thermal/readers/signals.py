"""Which signal a column holds, and in what unit, from its header."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from campaign.plugin.tables import name_key

# Full matches on `name_key`, the most trusted first.
NAMES = {
    "time": ("time|zeit|temps|t", "(elapsed|test|run|total)time", "(step|interval|cure)time"),
    "temperature": (
        "sampletemp(erature)?|ts|tsample|probentemperatur",
        "temp(erature?|érature)?|t",
    ),
    "program": ("(program(me)?|reference|set(point)?)temp(erature)?|tr", "furnacetemp(erature)?"),
    "heat_flow": (
        "(total)?heat(flow|flux)(normali[sz]ed)?|normali[sz]edheatflow|dsc(signal)?|wärmestrom",
        "(unsubtracted|corrected|specific)heatflow|hf|q",
    ),
    "instrument_baseline": ("baselineheatflow",),
    "mass": ("(sample)?(mass|weight)",),
    "storage": ("storage(mod(ulus)?)?([eg]')?|[egm]'([eg]')?|[eg](prime|stor(age)?|1)",),
    "loss": ("loss(mod(ulus)?)?([eg]'')?|[egm]''([eg]'')?|[eg](doubleprime|loss|2)",),
    "tan_delta": ("tan(d|delta|δ)|(loss|damping)(factor|tangent)(tan(d|delta|δ))?|damping",),
    "frequency": ("freq(uency|uenz)?|f", "ang(ular)?freq(uency)?|omega|ω"),
    "viscosity": (r"complexviscosity|\|?(eta|η)\*\|?", "viscosity|eta|η"),
    "conversion": ("conversion|extent(of(cure|reaction))?|alpha|α|(degreeof)?cure|doc",),
    "conversion_rate": ("(conversion|cure|reaction)?rate|d(alpha|α|a)/?dt",),
}
_PER_MASS = {"w/g": 1.0, "mw/mg": 1.0, "mw/g": 1e-3, "w/kg": 1e-3, "uw/mg": 1e-3}
_POWER = {"mw": 1.0, "w": 1e3, "uw": 1e-3, "mj/s": 1.0, "mcal/s": 4.184, "mcal/sec": 4.184}
_DEGREES = dict.fromkeys(("c", "degc", "oc", "cel", "celsius", "k", "kelvin"), 1.0)
_DEGREES |= {"f": 5 / 9, "degf": 5 / 9}
_MODULI = {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "gpa": 1e9, "n/mm2": 1e6, "n/m2": 1.0}
_MODULI |= {"psi": 6894.757, "dyn/cm2": 0.1}
# What to multiply by for s, °C, mW or W/g, mg, Pa, Hz, Pa·s, and fractions.
UNITS: dict[str, dict[str, float]] = {
    "time": dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
    | dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0)
    | dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0)
    | {"ms": 1e-3},
    "temperature": _DEGREES,
    "program": _DEGREES,
    "heat_flow": _POWER | _PER_MASS,
    "instrument_baseline": _POWER | _PER_MASS,
    "mass": {"mg": 1.0, "g": 1e3, "ug": 1e-3},
    "storage": _MODULI,
    "loss": _MODULI,
    "tan_delta": {"1": 1.0},
    "frequency": {"hz": 1.0, "rad/s": 1 / math.tau, "rad/sec": 1 / math.tau, "1/s": 1.0},
    "viscosity": {"pas": 1.0, "mpas": 1e-3, "cp": 1e-3, "p": 0.1, "kpas": 1e3, "megapas": 1e6},
    "conversion": {"1": 1.0, "%": 0.01},
    "conversion_rate": {"1/s": 1.0, "1/min": 1 / 60, "%/s": 0.01, "%/min": 0.01 / 60},
}
ZERO_C = {"k": 273.15, "kelvin": 273.15, "f": 32.0, "degf": 32.0}
# Units that give away a column whose name is unknown, such as Mettler's "Value [mW]".
TELLING_UNITS = {"time": "s min", "temperature": "c", "heat_flow": "mw w/g mw/mg"}
BY_UNIT_ALONE = 9

PRIMES = str.maketrans({"″": "''", '"': "''", "”": "''", "′": "'", "’": "'", "´": "'"})
DIRECTION = re.compile(r"\b(exo|endo)[a-z]*(?:[ _]direction)?[\W_]{1,5}(up|down)\b", re.IGNORECASE)
AT_FREQUENCY = re.compile(r"(?:@|\bat\b)?\s*(\d+(?:[.,]\d+)?)\s*Hz", re.IGNORECASE)
GAP = re.compile(r"\s+in\s+|[\s_/,(\[]+|(?=[%°])")


@dataclass(frozen=True)
class Heading:
    signal: str
    unit: str  # as written; empty if there is none
    rank: int  # of several columns with one signal, the lowest is used
    frequency_hz: float | None = None  # in exports with a set of columns for each frequency


def unit_key(unit: str) -> str:
    """A unit without brackets, case or its degree sign, which arrives in many wrong encodings."""
    unit = re.sub(r"MPa(?=\W*s)", "megapa", unit)  # the one prefix whose case matters
    folded = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("−", "-")
    key = re.sub(r"[^a-z0-9/%-]", "", re.sub(r"[\s_]per[\s_]|(?<=w)_(?=m?g)", "/", folded))
    if inverse := re.fullmatch(r"(.*?)(mg|g|s|min)-1", key):
        return f"{inverse[1] or 1}/{inverse[2]}"
    return "1" + key if key.startswith("/") else key.strip("-")


def is_per_mass(unit: str) -> bool:
    return unit_key(unit) in _PER_MASS


@lru_cache(maxsize=4096)
def recognise(header: str) -> Heading | None:
    """The signal that a header such as 'Temp./°C' or 'Heat Flow (Normalized) W/g' names."""
    text = DIRECTION.sub("", header[:200].translate(PRIMES))
    frequency = AT_FREQUENCY.search(text)
    text = re.sub(r"[(\[]\s*[)\]]", "", AT_FREQUENCY.sub("", text)).strip("# \t")
    frequency_hz = float(frequency[1].replace(",", ".")) if frequency else None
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
        if key in UNITS[signal] or (not key and (signal, name) != ("time", "T")):
            return Heading(signal, unit if key else "", rank, frequency_hz)
    for signal, rank, name, unit in named:
        # A unit we do not know, such as a DSC signal in µV. One letter alone proves nothing.
        if len(name) > 1 and re.match(r"\s*[(\[/]", text[len(name) :]):
            return Heading(signal, unit.strip("()[] "), BY_UNIT_ALONE + 1 + rank, frequency_hz)
    for name, unit in splits:
        for signal, units in TELLING_UNITS.items():
            if unit_key(unit) in units.split() and not re.search(r"[(\[/]|\d", name):
                return Heading(signal, unit, BY_UNIT_ALONE)
    return None
