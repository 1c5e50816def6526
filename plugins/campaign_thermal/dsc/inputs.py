"""What the analysis of DSC scans is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from campaign.plugin import Setting
from campaign_thermal import settings
from campaign_thermal.read_options import ReadOptions


@dataclass(frozen=True)
class DscInputs:
    """Find the glass transition and the cure exotherm in DSC runs.

    Explains each heating and cooling as a baseline with steps and peaks, and names them. Gives Tg
    (onset, midpoint, inflection, Δcp) and the cure's onset, peak, end and enthalpy; in doubt, it
    lists the candidates instead.
    """

    files: Annotated[list[Path], Setting("DSC exports", "Text or Excel, one or several.")]
    total_heat: settings.TotalHeat = None
    segment: settings.Segment = None
    window: settings.Window = None
    limits: settings.Limits = None
    baseline: Annotated[
        settings.BaselineKind,
        Setting(
            "Baseline",
            "Under an exotherm: weighted by conversion, or straight.",
            group=settings.PICKING,
        ),
    ] = "conversion"
    blank: Annotated[Path | None, settings.BLANK] = None
    mass: settings.Mass = None
    exotherm: settings.Exotherm = None
    rate: settings.Rate = None
    hold: Annotated[float | None, settings.HOLD] = None
    column: settings.Columns = None
    unit: settings.Units = None
    sheet: settings.Sheet = None

    @property
    def reading(self) -> ReadOptions:
        """What the user states about the files."""
        stated = (self.mass, self.exotherm, self.rate, self.sheet, self.hold)
        return ReadOptions(self.column or (), self.unit or (), *stated)
