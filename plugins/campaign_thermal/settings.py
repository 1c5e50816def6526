"""The inputs that several analyses share. Every command loads this, so it imports no numerics."""

import math
from pathlib import Path
from typing import Annotated, Literal

from campaign.plugin import Setting
from campaign_thermal.bounds import TEMPERATURE_BOUNDS_C

Direction = Literal["up", "down"]
ModulusKind = Literal["tensile", "shear"]  # E′ or G′
BaselineKind = Literal["conversion", "straight"]

CURE_MODEL, TG_CURVE, GEL_POINT, MD_SCANS = "cure model", "Tg curve", "gel point", "MD scans"
"""The kinds of file that one analysis saves for another."""
READING, PICKING = "If the file does not say", "What is picked from the curve"
ENDS, MODEL = "The resin, uncured and fully cured", "The model"


def temperature(title: str, help: str = "", group: str = "", example: str = "") -> Setting:
    """A setting in °C, within what an oven or a Tg can be."""
    return Setting(title, help, "°C", TEMPERATURE_BOUNDS_C, group, example=example)


MASS = Setting("Sample mass", "", "mg", group=READING)
RATE = Setting("Heating rate", "For a ramp with no time column.", "K/min", group=READING)
HOLD = Setting("Hold temperature", "For a hold with no temperature column.", "°C", group=READING)
BLANK = Setting("Blank run", "Of the same programme, to subtract.", group=PICKING)

Columns = Annotated[
    list[str] | None,
    Setting(
        "Columns",
        "Where a signal is, by header or position.",
        group=READING,
        example="temperature=Ts",
        metavar="SIGNAL=COLUMN",
    ),
]
Units = Annotated[
    list[str] | None,
    Setting(
        "Units", "A signal's unit.", group=READING, example="heat_flow=W/g", metavar="SIGNAL=UNIT"
    ),
]
Sheet = Annotated[str | None, Setting("Sheet", "Or the named result to read.", group=READING)]
Mass = Annotated[float | None, MASS]
Rate = Annotated[float | None, RATE]
Exotherm = Annotated[
    Direction | None, Setting("Exotherm", "Which way released heat points.", group=READING)
]
Segment = Annotated[
    int | None,
    Setting("Segment", "Use only this leg of the programme.", between=(1, math.inf), group=PICKING),
]
Window = Annotated[
    tuple[float, float] | None,
    Setting("Range of Tg", "Look for Tg only here.", "°C", group=PICKING, example="90..120"),
]
Limits = Annotated[
    tuple[float, float] | None,
    Setting(
        "Integration limits",
        "Temperatures on a ramp, or minutes into a hold.",
        "°C or min",
        group=PICKING,
        example="90..220",
    ),
]
TotalHeat = Annotated[
    float | Path | None,
    Setting(
        "Heat of full cure",
        "The uncured resin's, as a number or its DSC export. It gives the degree of cure.",
        "J/g",
        between=(0.1, math.inf),
        group=ENDS,
    ),
]
Tg0 = Annotated[float | None, temperature("Tg uncured", group=ENDS)]
TgInf = Annotated[float | None, temperature("Tg at full cure", group=ENDS)]
AllowPoorFit = Annotated[
    bool, Setting("Allow a poor fit", "Use a model that did not describe its runs.", group=MODEL)
]
