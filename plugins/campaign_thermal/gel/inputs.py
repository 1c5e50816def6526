"""What the analysis of gel points is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from campaign.plugin import Setting
from campaign_thermal import settings
from campaign_thermal.read_options import ReadOptions

HISTORY = "The sample's history, for the conversion at gel"


@dataclass(frozen=True)
class GelInputs:
    """Find the gel time by three criteria: G' = G'', Winter-Chambon, and diverging viscosity.

    Winter-Chambon needs three or more frequencies, in one file or in a file each.
    Times are on the file's own clock. With --model, --save keeps the conversion at gel for
    `cure-cycle`.
    """

    files: Annotated[
        list[Path],
        Setting("Rheometer exports", "Time sweeps of a curing sample, as text or Excel."),
    ]
    model: Annotated[
        Path | None,
        Setting(
            "Cure model", "With one, you get the conversion at gel.", takes=settings.CURE_MODEL
        ),
    ] = None
    delay: Annotated[
        float, Setting("Delay", "From mixing to the run's time 0.", "s", (0, 1e8), HISTORY)
    ] = 0.0
    delay_temperature: Annotated[
        float | None,
        settings.temperature("Temperature during the delay", "Usually the run's first.", HISTORY),
    ] = None
    hold: Annotated[
        float | None,
        settings.temperature("Temperature of the run", "In place of the file's.", HISTORY),
    ] = None
    column: settings.Columns = None
    unit: settings.Units = None
    sheet: settings.Sheet = None
    allow_poor_fit: settings.AllowPoorFit = False

    @property
    def reading(self) -> ReadOptions:
        """What the user states about the files."""
        return ReadOptions(self.column or (), self.unit or (), sheet=self.sheet)
