"""One instrument run in known units, whichever vendor exported it."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from campaign.plugin import CampaignError
from campaign_thermal.settings import Direction, ModulusKind

Floats = NDArray[np.float64]
SegmentKind = Literal["heating", "cooling", "isothermal"]


@dataclass(frozen=True)
class Segment:
    """One leg of the temperature programme: rows `start` to `stop` (exclusive) of its run."""

    number: int  # from 1, as shown to the user and as `--segment` takes it
    kind: SegmentKind
    start: int
    stop: int
    start_c: float
    end_c: float
    rate_k_min: float | None  # measured, negative when cooling; None if the run has no time
    duration_s: float | None

    @property
    def rows(self) -> slice:
        """The slice that cuts this leg out of any signal of its run."""
        return slice(self.start, self.stop)


@dataclass(frozen=True, eq=False)
class Run:
    """One measurement: signals of shape (rows,) in the order measured, None where not exported.

    Time, temperature, heat flow and conversion are always finite, and time never runs backwards.
    The other signals hold NaN where the instrument left a cell empty.
    """

    source: str  # the file, as the user named it
    name: str = ""  # which of the file's results this is; empty if the file does not say
    vendor: str = "plain table"

    time_s: Floats | None = None
    time_unit_known: bool = True  # False only for a rheometer table that names none: as exported
    temperature_c: Floats | None = None  # of the sample
    program_c: Floats | None = None  # what the furnace was told, where exported

    # Heat flow keeps the file's sign. `dsc.prepare.curves_of` turns it exotherm up.
    heat_flow_mw: Floats | None = None
    heat_flow_w_g: Floats | None = None  # present if exported per mass, or if the mass is known
    reversing: Floats | None = None  # of a modulated run: in W/g if the heat flow is, else mW
    mass_mg: float | None = None
    exotherm: Direction | None = None  # None if neither the file nor an option states it

    # E' and E'' from a DMA, G' and G'' from a rheometer. If the file names no unit they are as
    # exported (`modulus_unit_known` is False): peaks and crossings do not depend on the scale.
    storage_pa: Floats | None = None
    loss_pa: Floats | None = None
    modulus_unit_known: bool = True
    modulus_kind: ModulusKind | None = None  # None if the file does not say, or is not a DMA's
    tan_delta: Floats | None = None  # any one of these three is derived from the other two
    frequency_hz: Floats | None = None
    viscosity_pa_s: Floats | None = None

    conversion: Floats | None = None  # 0 to 1
    conversion_rate_per_s: Floats | None = None

    segments: tuple[Segment, ...] = ()  # empty if there is no temperature
    notes: tuple[str, ...] = ()  # what the reader assumed or left out; show these to the user

    @property
    def label(self) -> str:
        """How messages name the run: its file, and its name there if it has one."""
        return f"{self.source} ({self.name})" if self.name else self.source

    def segment_numbered(self, number: int) -> Segment:
        """The segment that `--segment` names, from 1. Raises CampaignError if there is none."""
        if not 1 <= number <= len(self.segments):
            hint = f"Choose from 1 to {len(self.segments)}."
            raise CampaignError(f"There is no segment {number}.", hint, self.label, "segment")
        return self.segments[number - 1]

    def part(self, segment: Segment) -> Run:
        """The run cut down to one of its segments."""
        signals: dict[str, Any] = {
            field.name: value[segment.rows]
            for field in fields(self)
            if isinstance(value := getattr(self, field.name), np.ndarray)
        }
        whole = replace(segment, start=0, stop=segment.stop - segment.start)
        return replace(self, segments=(whole,), **signals)
