"""What the analysis of a cure cycle is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from campaign.plugin import Setting
from campaign_thermal import bounds, settings
from campaign_thermal.settings import MODEL, temperature

OWN, SEARCH, PART = "Your own schedule", "More targets and limits", "A thick part"
THICK_SEARCH, GEL = "Limits for a thick part", "Gel and pot life"
_RAMP_BOUNDS_K_MIN = (0.001, 1000.0)


@dataclass(frozen=True)
class CycleInputs:
    """Predict conversion and Tg along an oven schedule, or find the shortest schedule to a target.

    Give Tg against cure (--tg-curve, or --tg0, --tg-inf and --lambda) so that the cure slows as the
    resin turns to glass. Without --thickness, the part is taken to follow the oven.
    """

    model: Annotated[
        Path, Setting("Cure model", "As the kinetic analysis saved it.", takes=settings.CURE_MODEL)
    ]
    target_alpha: Annotated[
        float | None,
        Setting(
            "Degree of cure wanted",
            "The shortest schedule to it is found.",
            "fraction",
            (0.01, bounds.HIGHEST_TARGET_ALPHA),
            SEARCH,
            example="95%",
        ),
    ] = None
    max_temperature: Annotated[
        float | None,
        temperature("Hottest oven", "The most that part and mould can take.", SEARCH, "160 °C"),
    ] = None
    target_tg: Annotated[
        float | None, temperature("Tg wanted", "It needs Tg against cure.", SEARCH)
    ] = None
    max_ramp: Annotated[float, Setting("Fastest ramp", "", "K/min", _RAMP_BOUNDS_K_MIN, SEARCH)] = (
        5.0
    )
    max_heat: Annotated[
        float | None, Setting("Most heat release", "", "W/g", (1e-6, 1e4), SEARCH)
    ] = None
    max_holds: Annotated[int, Setting("Most holds", between=(1, 6), group=SEARCH)] = 3
    max_peak: Annotated[
        float | None,
        temperature("Limit inside the part", "Without one, it is the hottest oven.", THICK_SEARCH),
    ] = None
    schedule: Annotated[
        str | None,
        Setting(
            "Oven schedule",
            "Holds and ramps, such as: 2 h at 120 °C, ramp 2 K/min to 170 °C, 1 h.",
            group=OWN,
            metavar="STEPS",
        ),
    ] = None
    ramp: Annotated[
        float | None,
        Setting(
            "Ramp between holds", "Without one, the oven jumps.", "K/min", _RAMP_BOUNDS_K_MIN, OWN
        ),
    ] = None
    thickness: Annotated[
        float | None,
        Setting("Thickness", "Of a slab that heats itself as it cures.", "mm", (0.01, 500), PART),
    ] = None
    heat_transfer: Annotated[
        list[str] | None,
        Setting(
            "Heat transfer at the faces",
            "10 in an oven's still air, 30 with a fan, 0 if insulated, or the word held in a "
            "heated metal mould. Give two if the faces differ.",
            "W/(m² K)",
            group=PART,
            metavar="NUMBER|held",
        ),
    ] = None
    conductivity: Annotated[
        float | None,
        Setting("Conductivity", "Unfilled resin has about 0.2.", "W/(m K)", (0.01, 100), PART),
    ] = None
    heat_capacity: Annotated[
        float | None,
        Setting("Heat capacity", "Unfilled resin has about 1.8.", "J/(g K)", (0.2, 5), PART),
    ] = None
    density: Annotated[
        float | None, Setting("Density", "Unfilled resin has about 1150.", "kg/m³", (20, 1e4), PART)
    ] = None
    tg_curve: Annotated[
        Path | None,
        Setting(
            "Tg against cure",
            "With it, the cure slows as the resin turns to glass.",
            group=settings.ENDS,
            takes=settings.TG_CURVE,
        ),
    ] = None
    tg0: settings.Tg0 = None
    tg_inf: settings.TgInf = None
    lambda_: Annotated[
        float | None,
        Setting(
            "DiBenedetto's λ",
            "With both Tg values, in place of a curve.",
            between=bounds.LAMBDA_BOUNDS,
            group=settings.ENDS,
        ),
    ] = None
    start: Annotated[
        float,
        temperature("Fresh resin's temperature", "For the first ramp and pot life.", settings.ENDS),
    ] = bounds.ROOM_C
    gel_point: Annotated[
        Path | None,
        Setting("Gel point", "As the gel analysis saved it.", group=GEL, takes=settings.GEL_POINT),
    ] = None
    gel_alpha: Annotated[
        float | None,
        Setting(
            "Conversion at gel", "In place of a file.", "fraction", bounds.GEL_ALPHA_BOUNDS, GEL
        ),
    ] = None
    pot_life_alpha: Annotated[
        float, Setting("Conversion that ends the pot life", "", "fraction", (0.01, 0.9), GEL)
    ] = 0.1
    enthalpy: Annotated[
        float | None,
        Setting(
            "Heat of full cure", "In place of the model's.", "J/g", bounds.HEAT_BOUNDS_J_G, MODEL
        ),
    ] = None
    allow_poor_fit: settings.AllowPoorFit = False
