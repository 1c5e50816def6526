"""What the user can state about an export when the file itself does not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """The options that every command reading an instrument file shares, as typed."""

    columns: Sequence[str] = ()  # --column heat_flow=Value (a header, or a position from 1)
    units: Sequence[str] = ()  # --unit time=min
    mass_mg: float | None = None  # --mass
    exotherm: Literal["up", "down"] | None = None  # --exotherm
    rate_k_min: float | None = None  # --rate, for a ramp exported without its time
    sheet: str | None = None  # --sheet
