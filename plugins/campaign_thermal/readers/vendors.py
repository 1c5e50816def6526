"""What is particular to each vendor's header, and the facts that any header may state."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from campaign_thermal.readers.signals import DIRECTION, UNITS, unit_key
from campaign_thermal.settings import Direction

NUMBER = r"(?P<value>\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)"
MASS_UNIT = r"(?P<unit>[mµμu]?g)"
RATE_UNIT = r"(?P<unit>[CK]/min)"


def _stating(name: str, unit: str) -> tuple[str, ...]:
    """Patterns for a quantity that is stated as 'Name: 10 unit' or as 'Name (unit): 10'."""
    return (
        rf"{name}[^\w\n-]{{1,20}}{NUMBER}[^\w\n]{{0,5}}{unit}\b",
        rf"{name}(?:[\W_]{{1,5}}| in \W?){unit}[^\w\n-]{{1,20}}{NUMBER}",
    )


# The surest first: a bare "Weight" may be the pan's.
SAMPLE_MASS = _stating(
    r"(?:(?:sample|specimen|initial)[ _]*(?:mass|weight|size)|einwaage|probenmasse)", MASS_UNIT
)
ANY_MASS = (
    *_stating(r"(?:^[#\s]*|(?<!pan)(?<!ence)(?<!ible)[,;]\s+)(?:mass|weight|size)", MASS_UNIT),
    rf"^\W*(?:sample|specimen)\b(?:(?!pan|crucible).)*?[\s(,;]{NUMBER} ?(?P<unit>mg)\b(?!/)",
)
FREQUENCY = _stating(r"(?:^\W*|[,;]\s*)(?:test |angular )?freq(?:uency)?", "(?P<unit>Hz|rad/s)")
RATE = (
    *_stating(r"\b(?:(?:heating|ramp|scan)[ _]rate|ramp)", RATE_UNIT),
    rf"^#(?:RANGE|SEG\.).*?/{NUMBER}\({RATE_UNIT}\)",
)


@dataclass(frozen=True)
class Vendor:
    """How one vendor's software lays out an export. `signature` is the pattern that identifies it.

    Patterns are searched, ignoring case, in the lines of text around the numbers. An empty one
    matches nothing.
    """

    name: str
    signature: str = ""
    units: Mapping[str, str] = field(default_factory=dict)  # of signals whose header has none
    column_line: str = ""  # the first cell of lines that list the columns in place of a header
    titles: Sequence[str] = ()  # lines that name a result; a new title starts a new run
    steps_are_one_run: bool = False  # for DSC and DMA, a title starts only a new step
    mass: Sequence[str] = ()  # tried before the general patterns
    row_count: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)  # what its own short headers mean
    counts_per_mw: str = ""  # where the header calibrates a heat flow that is given in counts

    def full_headers(self, headers: Sequence[str]) -> list[str]:
        """A table's headers in the usual words, if it has the first of this vendor's short ones."""
        if next(iter(self.headers)) not in headers:
            return list(headers)
        return [self.headers.get(header, header) for header in headers]


PLAIN_TABLE = Vendor("plain table")
VENDORS = (
    Vendor("TA Universal Analysis", r"^StartOfData", column_line=r"Sig\d+"),
    Vendor(
        "TA TRIOS",
        r"^proceduresegments|^\[step\]",
        titles=(r"^\[step\]\n(.+)",),
        steps_are_one_run=True,
    ),
    Vendor("NETZSCH Proteus", r"^#FORMAT:\W*NETZSCH|^#EXPORTTYPE"),
    Vendor(
        "Mettler STARe",
        r"^Curve Values:|STARe SW",
        titles=(r"^Curve Name:\n(.+)",),
        mass=(rf"^(?:Curve Name|Sample):\n(?:.*[,;\s])?(?<!\d,){NUMBER}\s*(?P<unit>mg)\b",),
    ),
    Vendor(
        "PerkinElmer Pyris",
        r"^Time\W+Unsubtracted",
        units={"time": "min", "temperature": "°C", "program": "°C", "heat_flow": "mW"},
        row_count=rf"^Total Points in Run\W+{NUMBER}",
        # The first of its two header rows, where the second is missing.
        headers={
            "Unsubtracted": "Unsubtracted Heat Flow",
            "Baseline": "Baseline Heat Flow",
            "Program": "Program Temperature",
            "Sample": "Sample Temperature",
            "Heat Flow": "Calibration",
        },
    ),
    Vendor(
        "Mettler FP90",
        r"^E In\b.*/mW",
        units={"heat_flow": "mW"},
        headers={"X-value": "Heat Flow"},
        counts_per_mw=rf"^E In\W+{NUMBER}\W*/mW",
    ),
    Vendor("Hitachi", r"^Temperature Program\W+Cel"),
    Vendor(
        "Anton Paar RheoCompass",
        r"^Interval data:",
        titles=(r"^Test:\W*(.+)", r"^Result:\W*(.+)"),
    ),
)


def search(pattern: str, text: str) -> re.Match[str] | None:
    """The first match in any line and any letter case; None if there is none, or no pattern."""
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) if pattern else None


def vendor_of(text: str) -> Vendor:
    """The first vendor whose signature is in an export's text, or else `PLAIN_TABLE`."""
    return next((vendor for vendor in VENDORS if search(vendor.signature, text)), PLAIN_TABLE)


def number(text: str) -> float:
    """A number in a header, with either decimal mark."""
    return float(text.replace(",", "."))


def stated_number(pattern: str, text: str) -> float | None:
    """The number in the group `value` of the pattern's first match; None if there is no match."""
    found = search(pattern, text)
    return number(found["value"]) if found else None


def _stated(patterns: Sequence[str], text: str, units: Mapping[str, float]) -> list[float]:
    """The different values above zero that the text gives, in the order of the patterns."""
    values = (
        number(found["value"]) * units[unit_key(found["unit"])]
        for pattern in patterns
        for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE)
    )
    return list(dict.fromkeys(filter(None, values)))


def stated_mass_mg(text: str, vendor: Vendor) -> float | None:
    """The sample's mass that the text states, by the surest pattern; None if it states none."""
    return next(iter(_stated((*vendor.mass, *SAMPLE_MASS, *ANY_MASS), text, UNITS["mass"])), None)


def stated_frequency_hz(text: str) -> float | None:
    """The frequency that the text states; None if it states none, or several that differ."""
    values = _stated(FREQUENCY, text, UNITS["frequency"])
    return values[0] if values and max(values) < 1.01 * min(values) else None


def stated_rate_k_min(text: str) -> float | None:
    """The heating rate that the text states; None if it states none or several."""
    values = _stated(RATE, text, {"c/min": 1.0, "k/min": 1.0})
    return values[0] if len(values) == 1 else None


def stated_direction(text: str) -> Direction | None:
    """Which way the text says an exotherm points; None if it does not say.

    It knows forms such as 'Exotherm Up', 'Endo Down' and NETZSCH's '#EXO:+1'.
    """
    if found := DIRECTION.search(text):
        return "up" if (found["heat"].lower() == "exo") == bool(found["up"]) else "down"
    if found := search(r"^#EXO\W*?([-+]?)1", text):
        return "down" if found[1] == "-" else "up"
    return None
