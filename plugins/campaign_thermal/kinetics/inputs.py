"""What the kinetic analysis is given."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from campaign.plugin import Setting
from campaign_thermal import settings
from campaign_thermal.bounds import HEAT_BOUNDS_J_G
from campaign_thermal.settings import MODEL

Baseline = Literal["fitted", "conversion", "straight"]
ModelKey = Literal[
    "nth-order", "sestak-berggren", "kamal-sourour", "kamal-sourour-2e", "model-free"
]


def _per_file(setting: Setting) -> Setting:
    return replace(setting, help=f"{setting.help} One for all files, or one for each.".strip())


@dataclass(frozen=True)
class KineticsInputs:
    """Find the activation energy and a cure model from three or more heating rates or holds.

    Nth order, Šesták-Berggren and Kamal-Sourour are each fitted to all runs at once, and a
    model-free law covers cures of several steps. The one that best predicts a run it has not seen
    is chosen, and --save keeps it for `gel` and `cure-cycle`.
    """

    files: Annotated[
        list[Path],
        Setting(
            "DSC exports",
            "The uncured resin at three or more heating rates. Holds and conversion tables serve "
            "too.",
        ),
    ]
    model: Annotated[
        ModelKey | None, Setting("Rate law", "Usually the one that predicts best.", group=MODEL)
    ] = None
    ea: Annotated[
        float | None, Setting("Fixed activation energy", "", "kJ/mol", (10, 390), MODEL)
    ] = None
    full_heat: Annotated[
        float | None, Setting("Heat of full cure", "For holds.", "J/g", HEAT_BOUNDS_J_G, MODEL)
    ] = None
    segment: settings.Segment = None
    limits: settings.Limits = None
    baseline: Annotated[
        Baseline,
        Setting(
            "Baseline",
            "Fitted with the model, weighted by conversion, or straight.",
            group=settings.PICKING,
        ),
    ] = "fitted"
    blank: Annotated[list[Path] | None, _per_file(settings.BLANK)] = None
    mass: Annotated[list[float] | None, _per_file(settings.MASS)] = None
    exotherm: settings.Exotherm = None
    rate: Annotated[list[float] | None, _per_file(settings.RATE)] = None
    hold: Annotated[list[float] | None, _per_file(settings.HOLD)] = None
    column: settings.Columns = None
    unit: settings.Units = None
    sheet: settings.Sheet = None
