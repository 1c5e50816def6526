"""The command-line options that several cure commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from campaign_thermal.kinetics.law import TEMPERATURE_BOUNDS_C

SaveOption = Annotated[
    Path | None,
    Option("--save", metavar="FILE", help="Keep the fit as JSON, for the other cure commands."),
]
PoorFitOption = Annotated[
    bool, Option("--allow-poor-fit", help="Use a kinetic model that did not describe its runs.")
]


def number_option(metavar: str, low: float, high: float, help: str, *names: str) -> Any:
    """A Typer option for a number from `low` to `high`. `names` replace its usual flag.

    Typer's own `min` and `max` would let NaN through.
    """

    def check(value: float | None) -> float | None:
        if value is not None and not low <= value <= high:
            raise BadParameter(f"{value:g} is not between {low:g} and {high:g}.")
        return value

    return Option(*names, metavar=metavar, callback=check, help=help)


def temperature_option(help: str, *names: str) -> Any:
    """An option in °C, within what an oven or a Tg can be."""
    return number_option("C", *TEMPERATURE_BOUNDS_C, help, *names)


Tg0Option = Annotated[float | None, temperature_option("Tg of the uncured resin.", "--tg0")]
TgInfOption = Annotated[float | None, temperature_option("Tg at full cure.", "--tg-inf")]
