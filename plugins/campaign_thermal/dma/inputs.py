"""What the analysis of DMA sweeps is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from campaign.plugin import Setting
from campaign_thermal import settings
from campaign_thermal.read_options import ReadOptions

MODULI = "Moduli"


@dataclass(frozen=True)
class DmaInputs:
    """Find Tg, the glassy and rubbery moduli and the crosslink density in DMA temperature sweeps.

    Tg comes as the tan δ peak, the loss-modulus peak, and the onset and inflection of the storage
    modulus, for each frequency of the first heating.
    """

    files: Annotated[list[Path], Setting("DMA exports", "Text or Excel, one or several.")]
    frequency: Annotated[
        float, Setting("Frequency", "Tg is taken at the nearest.", "Hz", group=settings.PICKING)
    ] = 1.0
    window: settings.Window = None
    segment: settings.Segment = None
    glassy_at: Annotated[
        float | None, Setting("Glassy modulus at", "Usually 25 °C.", "°C", group=MODULI)
    ] = None
    rubbery_at: Annotated[
        float | None, Setting("Rubbery modulus at", "Usually Tg + 40 K.", "°C", group=MODULI)
    ] = None
    modulus: Annotated[
        settings.ModulusKind | None,
        Setting("Modulus", "E′ (tension, bending) or G′ (shear).", group=settings.READING),
    ] = None
    rate: settings.Rate = None
    column: settings.Columns = None
    unit: settings.Units = None
    sheet: settings.Sheet = None

    @property
    def reading(self) -> ReadOptions:
        """What the user states about the files."""
        columns, units = self.column or (), self.unit or ()
        return ReadOptions(columns, units, rate_k_min=self.rate, sheet=self.sheet)
