"""What the analysis of MD scans is given. Every command loads this, so it imports no numerics."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from campaign.plugin import Setting

Quantity = Literal["density", "volume"]
FIT = "The fit"


@dataclass(frozen=True)
class MdTgInputs:
    """Tg and the expansion coefficients from density or volume against temperature.

    Cooling and heating legs are fitted apart. The interval covers the noise, the choice of
    window and the scatter of replicas. A scan with no break, or an unsteady one, gives no Tg.
    """

    files: Annotated[list[Path], Setting("Scans", "LAMMPS logs, or CSV or Excel tables.")]
    replicas: Annotated[
        int | None,
        Setting(
            "Replicas",
            "So many scans in a row are of one system.",
            between=(2, math.inf),
            group=FIT,
        ),
    ] = None
    by: Annotated[Quantity, Setting("Fit by", "Density, or specific volume.", group=FIT)] = (
        "density"
    )
    window: Annotated[
        tuple[float, float] | None,
        Setting("Range to fit", unit="K", group=FIT, example="250..550", metavar="LOW HIGH"),
    ] = None
