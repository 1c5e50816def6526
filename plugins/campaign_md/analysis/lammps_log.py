"""Temperature and density from the thermo output in a LAMMPS log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from campaign.plugin import CampaignError
from campaign_md.analysis.columns import Role, in_g_cm3, role_of
from campaign_md.analysis.scan import Record
from campaign_md.arrays import Floats

_BLOCK_START = ("Per MPI rank memory", "Memory usage per processor")
_BLOCK_END = "Loop time of"
_LEAST_RAMP_K = 30.0
_HINT = "Log an NPT ramp with `thermo_style custom step temp density`."


@dataclass(frozen=True)
class _Density:
    values: Floats
    has_unit: bool  # otherwise it is one over the box volume


@dataclass
class _Block:
    """The thermo table of one `run` or `minimize` command."""

    header: list[str]
    rows: list[list[float]] = field(default_factory=list)

    def column(self, role: Role) -> Floats | None:
        found = [i for i, name in enumerate(self.header) if role_of(name) == role]
        # LAMMPS capitalises its own columns, which go before a user's variables.
        found.sort(key=lambda i: self.header[i][0].islower())
        return np.array([row[found[0]] for row in self.rows]) if found else None


def is_log(text: str) -> bool:
    """Whether the text is a LAMMPS log or screen output, with or without its banner."""
    return text.startswith("LAMMPS (") or any(mark in text for mark in (*_BLOCK_START, _BLOCK_END))


def read_log(name: str, text: str) -> Record:
    """The temperatures and densities in a LAMMPS log, as one record with this name.

    A ramp gives its rows, and a hold gives one mean. Minimisations and runs at constant volume are
    left out. Raises CampaignError if nothing is left, or if the log is in reduced units.
    """
    if re.search(r"^[ \t]*units[ \t]+lj\b", text, re.MULTILINE):
        raise CampaignError("The log is in reduced units.", "Convert it to a table in kelvin.")
    runs = [(block.column("temperature"), _density(block)) for block in _blocks(text)]
    # Densities and box volumes cannot be joined, so a log with both gives its densities.
    has_unit = any(density.has_unit for _, density in runs if density)
    usable = [
        (temperature_k, density.values)
        for temperature_k, density in runs
        if temperature_k is not None and density and density.has_unit == has_unit
    ]
    if not usable:
        raise CampaignError("No thermo table has a temperature and a density or volume.", _HINT)
    # A minimisation leaves the temperature as it was.
    moving = [_scan_points(t, density) for t, density in usable if np.ptp(t) and np.ptp(density)]
    if not moving:
        raise CampaignError("The volume is constant in every run.", _HINT)
    temperature_k, density = np.hstack(moving)
    return Record(name, temperature_k, in_g_cm3(density) if has_unit else density, has_unit)


def _blocks(text: str) -> Iterator[_Block]:
    block: _Block | None = None
    # What follows the last line break was cut off while it was being written.
    for line in text.split("\n")[:-1]:
        words = line.split()
        row = _numbers(words)
        if block and row and len(row) == len(block.header):
            block.rows.append(row)
        elif line.lstrip().startswith(_BLOCK_END) or (not row and _is_header(words)):
            if block and len(block.rows) > 1:
                yield block
            block = _Block(words) if _is_header(words) else None
    if block and len(block.rows) > 1:
        yield block


def _numbers(words: list[str]) -> list[float]:
    try:
        row = [float(word) for word in words]
    except ValueError:
        return []
    return row if np.isfinite(sum(row)) else []


def _is_header(words: list[str]) -> bool:
    """Thermo headers start with a capital or name a compute, unlike echoed commands."""
    named = all(re.fullmatch(r"[A-Z]\w*|[cfv]_\S+", word) for word in words)
    return bool(words) and (words[0] == "Step" or (named and "Temp" in words))


def _density(block: _Block) -> _Density | None:
    """The density at each row; None if the table has no density, volume or box edges."""
    if (density := block.column("density")) is not None:
        return _Density(density, has_unit=True)
    if (volume := block.column("volume")) is None and {"Lx", "Ly", "Lz"} <= set(block.header):
        edges = [block.header.index(edge) for edge in ("Lx", "Ly", "Lz")]
        volume = np.array(block.rows)[:, edges].prod(axis=1)
    if volume is None or not volume.all():
        return None
    return _Density(1 / volume, has_unit=False)


def _scan_points(temperature_k: Floats, density: Floats) -> Floats:
    """Temperature and density, (2, points): the rows of a ramp, or the late mean of a hold."""
    rows = np.array([temperature_k, density])
    # The first row repeats the end of the run before, and the next few still settle.
    settled_k = temperature_k[1 + len(temperature_k) // 10 :]
    means_k = [part.mean() for part in np.array_split(settled_k, min(8, len(settled_k)))]
    if np.ptp(means_k) > _LEAST_RAMP_K:
        return rows[:, 1:]
    return rows[:, len(temperature_k) // 2 :].mean(axis=1, keepdims=True)
