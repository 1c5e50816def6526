"""What the analysis of Tg against cure is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from campaign.plugin import Setting
from campaign_thermal import settings

MdLeg = Literal["cooling", "heating"]
SIMULATED = "Simulated points"


@dataclass(frozen=True)
class TgCureInputs:
    """Fit Tg against the degree of cure: DiBenedetto's curve, corrected where the points ask.

    With --uncured or --total-heat, each DSC export (hold, cool, reheat) gives a point from its
    reheating. MD results, and rows whose `source` says `md`, get their own noise and offset.
    The ends of the curve are --tg0 and --tg-inf, or else the values measured at α = 0 and 1,
    or else fitted.
    """

    tables: Annotated[
        list[Path],
        Setting(
            "Partial cures",
            "A table of conversion and Tg, a DSC export of each partly cured sample, or saved MD "
            "scans.",
            takes=settings.MD_SCANS,
        ),
    ]
    uncured: Annotated[
        Path | None,
        Setting(
            "DSC export of the uncured resin",
            "For DSC exports above: it gives the heat of full cure, and Tg before and after.",
        ),
    ] = None
    tg0: settings.Tg0 = None
    tg_inf: settings.TgInf = None
    total_heat: settings.TotalHeat = None
    alpha_column: Annotated[
        str | None, Setting("Header of the conversions", group=settings.READING)
    ] = None
    tg_column: Annotated[str | None, Setting("Header of Tg", group=settings.READING)] = None
    mass: settings.Mass = None
    exotherm: settings.Exotherm = None
    sheet: settings.Sheet = None
    md_leg: Annotated[
        MdLeg | None, Setting("Leg of MD scans", "Usually cooling, if any.", group=SIMULATED)
    ] = None
    allow_smoke: Annotated[
        bool,
        Setting("Allow a smoke run", "Use a 'smoke' simulation, as a rehearsal.", group=SIMULATED),
    ] = False
