"""Telling from its name which quantity a column of a log or a table holds."""

import re
from typing import Literal

import numpy as np

from campaign_md.arrays import Floats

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
    """The quantity that a column's header names; None for any other column.

    It knows spellings such as 'Temp', 'T (K)', 'density_2' and 'v_rho'. A column of errors, such as
    'density_std', and a time, such as 't (ps)', give None.
    """
    name = header.strip().lower()[:200]
    if _SPREAD.search(name) or _TIME_UNIT.search(name):
        return None
    for role, pattern in _NAMES.items():
        if re.match(f"{_LAMMPS_PREFIX}(?:{pattern})(?![a-z])", name):
            return "specific volume" if role == "volume" and _UNIT_PER_MASS.search(name) else role
    return None


def in_g_cm3(density: Floats) -> Floats:
    """Densities in g/cm³, from values in g/cm³ or kg/m³. No polymer is near 30 in either unit."""
    return density if np.any(density <= 30) else density / 1000
