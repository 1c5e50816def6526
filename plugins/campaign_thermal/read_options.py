"""What the user can state about an export when the file itself does not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from campaign.plugin import Remedy
from campaign_thermal.settings import Direction


@dataclass(frozen=True)
class ReadOptions:
    """The options that every command which reads an instrument file shares.

    None or empty means that the option was not given, and the file must say.
    """

    columns: Sequence[str] = ()  # --column heat_flow=Value (a header, or a position from 1)
    units: Sequence[str] = ()  # --unit time=min
    mass_mg: float | None = None  # --mass
    exotherm: Direction | None = None  # --exotherm
    rate_k_min: float | None = None  # --rate, for a ramp exported without its time
    sheet: str | None = None  # --sheet
    hold_c: float | None = None  # --hold, for an isotherm exported without its temperature

    def for_another_sample(self) -> "ReadOptions":
        """These options for a blank or a reference run, which has its own mass and sheet."""
        return replace(self, mass_mg=None, sheet=None)


def around(at_c: float, reach_k: float = 10) -> Remedy:
    """The remedy that takes Tg from near this temperature."""
    return Remedy("window", f"{at_c - reach_k:.0f}..{at_c + reach_k:.0f}")
