"""What a column of a log or a table holds, by its name."""

import re
from typing import Literal

import numpy as np

from campaign_md.analysis.curves import Floats

Role = Literal["temperature", "density", "specific volume", "volume"]

_LAMMPS_PREFIX = r"(?:[cfv]_)?(?:(?:thermo|my|mean|avg|ave|average|box|mass)[\s_]*)?"
_NAMES: dict[Role, str] = {
    "temperature": r"temperature|temp|t(?![a-z])",
    "density": r"density|dens|rho|ρ",
    "specific volume": r"(?:specific|spec|sp)[\s_.\-]*vol(?:ume)?|v_?sp",
    "volume": r"volume|vol|v(?![a-z_])",
}
_SPREAD = re.compile(r"(?<![a-z])(sd|std|stdev|stddev|sem?|err|error|sigma|var|ci)(?![a-z])")
_TIME_UNIT = re.compile(r"[\s_/(\[][fpn]?s(?![a-z])")
_UNIT_PER_MASS = re.compile(r"/\s*k?g|[\s_]k?g(?![a-z])")


def role_of(header: str) -> Role | None:
    """'Temp', 'T (K)', 'density_2', 'v_rho' and the like; not their errors, nor 't (ps)'."""
    name = header.strip().lower()[:200]
    if _SPREAD.search(name) or _TIME_UNIT.search(name):
        return None
    for role, pattern in _NAMES.items():
        if re.match(f"{_LAMMPS_PREFIX}(?:{pattern})(?![a-z])", name):
            return "specific volume" if role == "volume" and _UNIT_PER_MASS.search(name) else role
    return None


def in_g_cm3(density: Floats) -> Floats:
    """The size tells kg/m³ from g/cm³: no polymer is near 30 in either."""
    return density if np.any(density <= 30) else density / 1000
