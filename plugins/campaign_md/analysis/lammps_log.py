"""Temperature and density from the thermo output in a LAMMPS log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from campaign.plugin import CampaignError
from campaign_md.analysis.columns import Role, in_g_cm3, role_of
from campaign_md.analysis.curves import Floats
from campaign_md.analysis.scan import Record

_BLOCK_START = ("Per MPI rank memory", "Memory usage per processor")
_BLOCK_END = "Loop time of"
_LEAST_RAMP_K = 30.0
_HINT = "Log an NPT ramp with `thermo_style custom step temp density`."


@dataclass
class _Block:
    header: list[str]
    rows: list[list[float]] = field(default_factory=list)

    def column(self, role: Role) -> Floats | None:
        found = [i for i, name in enumerate(self.header) if role_of(name) == role]
        # LAMMPS capitalises its own columns, which go before a user's variables.
        found.sort(key=lambda i: self.header[i][0].islower())
        return np.array([row[found[0]] for row in self.rows]) if found else None


def is_log(text: str) -> bool:
    """Whether this is LAMMPS's output, with or without its banner."""
    return text.startswith("LAMMPS (") or any(mark in text for mark in (*_BLOCK_START, _BLOCK_END))


def read_log(name: str, text: str) -> Record:
    """Every ramp's rows and one mean for each hold, leaving out runs at constant volume."""
    if re.search(r"^[ \t]*units[ \t]+lj\b", text, re.MULTILINE):
        raise CampaignError("The log is in reduced units.", "Convert it to a table in kelvin.")
    runs = [(block.column("temperature"), _density(block)) for block in _blocks(text)]
    # Densities and box volumes cannot be joined, so a log with both gives its densities.
    absolute = any(found and found[1] for _, found in runs)
    usable = [
        (temperature_k, found[0])
        for temperature_k, found in runs
        if temperature_k is not None and found and found[1] == absolute
    ]
    if not usable:
        raise CampaignError("No thermo table has a temperature and a density or volume.", _HINT)
    # A minimisation leaves the temperature as it was.
    moving = [_reduced(t, density) for t, density in usable if np.ptp(t) and np.ptp(density)]
    if not moving:
        raise CampaignError("The volume is constant in every run.", _HINT)
    temperature_k, density = np.hstack(moving)
    return Record(name, temperature_k, in_g_cm3(density) if absolute else density, absolute)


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


def _density(block: _Block) -> tuple[Floats, bool] | None:
    """The density, and whether it has a unit."""
    if (density := block.column("density")) is not None:
        return density, True
    if (volume := block.column("volume")) is None and {"Lx", "Ly", "Lz"} <= set(block.header):
        edges = [block.header.index(edge) for edge in ("Lx", "Ly", "Lz")]
        volume = np.array(block.rows)[:, edges].prod(axis=1)
    return (1 / volume, False) if volume is not None and volume.all() else None


def _reduced(temperature_k: Floats, density: Floats) -> Floats:
    """A ramp as it is; a hold as the mean of its second half. (2, points)."""
    rows = np.array([temperature_k, density])
    # The first row repeats the end of the run before, and the next few still settle.
    settled_k = temperature_k[1 + len(temperature_k) // 10 :]
    means_k = [part.mean() for part in np.array_split(settled_k, min(8, len(settled_k)))]
    if np.ptp(means_k) > _LEAST_RAMP_K:
        return rows[:, 1:]
    return rows[:, len(temperature_k) // 2 :].mean(axis=1, keepdims=True)
