"""What the user can state about an export when the file itself does not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from typer import Option

from campaign.plugin import CampaignError, Remedy, choices_hint
from campaign.plugin.tables import looks_numeric, parse_number

Word = TypeVar("Word", bound=str)


@dataclass(frozen=True)
class ReadOptions:
    """The options that every command which reads an instrument file shares.

    None or empty means that the option was not given, and the file must say.
    """

    columns: Sequence[str] = ()  # --column heat_flow=Value (a header, or a position from 1)
    units: Sequence[str] = ()  # --unit time=min
    mass_mg: float | None = None  # --mass
    exotherm: Literal["up", "down"] | None = None  # --exotherm
    rate_k_min: float | None = None  # --rate, for a ramp exported without its time
    sheet: str | None = None  # --sheet
    hold_c: float | None = None  # --hold, for an isotherm exported without its temperature

    def for_another_sample(self) -> "ReadOptions":
        """These options for a blank or a reference run, which has its own mass and sheet."""
        return replace(self, mass_mg=None, sheet=None)


ColumnOption = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="SIGNAL=COLUMN",
        help="Where a signal is, by header or position: temperature=Ts, heat_flow=3.",
    ),
]
UnitOption = Annotated[
    list[str] | None,
    Option("--unit", metavar="SIGNAL=UNIT", help="A signal's unit: time=min, heat_flow=W/g."),
]
MassOption = Annotated[float | None, Option("--mass", metavar="MG", help="Sample mass in mg.")]
ExothermOption = Annotated[
    Literal["up", "down"] | None,
    Option("--exotherm", case_sensitive=False, help="Which way released heat points in the file."),
]
RateOption = Annotated[
    float | None,
    Option("--rate", metavar="K_MIN", help="Heating rate of a file with no time column."),
]
HoldOption = Annotated[
    float | None,
    Option("--hold", metavar="C", help="Temperature of an isotherm with no temperature column."),
]
SheetOption = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="Read only this sheet or named result.")
]
SegmentOption = Annotated[
    int | None,
    Option("--segment", metavar="N", min=1, help="Use only this leg of the programme."),
]
PlotOption = Annotated[
    Path | None,
    Option("--plot", metavar="FILE", help="Draw the curves and picked points (.png, .svg, .pdf)."),
]
BaselineOption = Annotated[
    Literal["conversion", "straight"],
    Option("--baseline", help="Under an exotherm: weighted by conversion, or a straight line."),
]
LimitsOption = Annotated[
    str | None,
    Option(
        "--limits",
        metavar="LOW..HIGH",
        help="Integrate between these: °C on a ramp, minutes into a hold.",
    ),
]
WindowOption = Annotated[
    str | None,
    Option("--window", metavar="LOW..HIGH", help="Take Tg from the step between these, in °C."),
]
TotalHeatOption = Annotated[
    str | None,
    Option(
        "--total-heat",
        metavar="J_G|FILE",
        help="The uncured resin's heat in J/g, or its DSC export. Gives the degree of cure.",
    ),
]
BlankOption = Annotated[
    Path | None,
    Option("--blank", metavar="FILE", help="Subtract this run of the same programme."),
]


def parse_limits(typed: str | None, option: str = "limits") -> tuple[float, float] | None:
    """The two numbers of a range typed as LOW..HIGH for an `option`; None if nothing was typed.

    Raises CampaignError unless LOW is below HIGH.
    """
    if typed is None:
        return None
    low, dots, high = typed.partition("..")
    if dots and looks_numeric(low) and looks_numeric(high):
        try:
            limits = parse_number(low), parse_number(high)
        except CampaignError as error:
            raise error.at(field=option) from error
        if limits[0] < limits[1]:
            return limits
    raise CampaignError(f"'{typed[:40]}' is not a range.", "Write it like 90..120.", field=option)


def around(at_c: float, reach_k: float = 10) -> Remedy:
    """The remedy that takes Tg from near this temperature."""
    return Remedy("window", f"{at_c - reach_k:.0f}..{at_c + reach_k:.0f}")


def record_number(options: Mapping[str, str], name: str) -> float | None:
    """The number given for `--NAME` of `record`, whose options are all text; None if absent."""
    try:
        return parse_number(options[name]) if name in options else None
    except CampaignError as error:
        raise error.at(field=name) from error


def record_word(options: Mapping[str, str], name: str, words: Sequence[Word]) -> Word | None:
    """Which of `words` was given for `--NAME` of `record`, in any letter case; None if absent."""
    if name not in options:
        return None
    for word in words:
        if word == options[name].casefold():
            return word
    raise CampaignError(
        f"'{options[name][:40]}' is not a choice.", choices_hint(options[name], words), field=name
    )


def record_segment(options: Mapping[str, str]) -> int | None:
    """The whole number given for `--segment` of `record`; None if absent."""
    number = record_number(options, "segment")
    if number is not None and not number.is_integer():
        raise CampaignError("A segment is a whole number.", field="segment")
    return None if number is None else int(number)


def from_record(options: Mapping[str, str]) -> ReadOptions:
    """The reading options among those of `record`. Commas or line breaks part repeated values."""
    directions: tuple[Literal["up", "down"], ...] = ("up", "down")
    return ReadOptions(
        columns=re.split("[,\n]", options["column"]) if "column" in options else (),
        units=re.split("[,\n]", options["unit"]) if "unit" in options else (),
        mass_mg=record_number(options, "mass"),
        exotherm=record_word(options, "exotherm", directions),
        rate_k_min=record_number(options, "rate"),
        sheet=options.get("sheet"),
        hold_c=record_number(options, "hold"),
    )
