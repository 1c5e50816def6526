"""What is particular to each vendor's header, and the facts that any header may state."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from campaign_thermal.readers.signals import DIRECTION
from campaign_thermal.run import Direction

NUMBER = r"(?P<value>\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)"
MASS_NAME = r"(?:^[#\s]*|sample[\s_]*|[,;]\s+)(?:mass|weight|size|einwaage|probenmasse)"
MASS = (
    rf"{MASS_NAME}[^\w-]{{1,20}}{NUMBER}\W{{0,5}}(?P<unit>m?g)\b",
    rf"{MASS_NAME}[\W_]{{1,5}}(?P<unit>m?g)[^\w-]{{1,20}}{NUMBER}",
)
FREQUENCY = rf"^\W*(?:test )?frequency\W{{1,20}}{NUMBER}\W{{0,5}}Hz"
RATE = rf"^\W*(?:heating|ramp|scan) rate\W{{1,20}}{NUMBER}\W{{0,5}}[CK]/min"


@dataclass(frozen=True)
class Vendor:
    """Patterns are searched, ignoring case, in the lines of text around the numbers."""

    name: str
    signature: str = ""
    units: Mapping[str, str] = field(default_factory=dict)  # of signals whose header has none
    column_line: str = ""  # the first cell of lines that list the columns in place of a header
    titles: Sequence[str] = ()  # lines that name a result; a new title starts a new run
    steps_are_one_run: bool = False  # for DSC and DMA, a title starts only a new step
    mass: Sequence[str] = ()
    row_count: str = ""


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
        mass=(rf"[,;\s]{NUMBER}\s*(?P<unit>mg)\b",),
    ),
    Vendor(
        "PerkinElmer Pyris",
        r"^Time\W+Unsubtracted",
        units={"time": "min", "temperature": "°C", "program": "°C", "heat_flow": "mW"},
        row_count=rf"^Total Points in Run\W+{NUMBER}",
    ),
    Vendor("Hitachi", r"^Temperature Program\W+Cel"),
    Vendor(
        "Anton Paar RheoCompass",
        r"^Interval data:",
        titles=(r"^Test:\W*(.+)", r"^Result:\W*(.+)"),
    ),
)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) if pattern else None


def vendor_of(text: str) -> Vendor:
    return next((vendor for vendor in VENDORS if search(vendor.signature, text)), PLAIN_TABLE)


def stated_number(pattern: str, text: str) -> float | None:
    found = search(pattern, text)
    return float(found["value"].replace(",", ".")) if found else None


def stated_mass_mg(text: str, vendor: Vendor) -> float | None:
    for pattern in (*MASS, *vendor.mass):
        if (found := search(pattern, text)) and (mass := stated_number(pattern, text)):
            return mass * (1e3 if found["unit"].lower() == "g" else 1)
    return None


def stated_direction(text: str) -> Direction | None:
    """Which way an exotherm points: 'Exotherm Up', 'Endo Down', or NETZSCH's '#EXO:+1'."""
    if found := DIRECTION.search(text):
        return "up" if (found[1].lower() == "exo") == (found[2].lower() == "up") else "down"
    if found := search(r"^#EXO\W*?([-+]?)1", text):
        return "down" if found[1] == "-" else "up"
    return None
