"""What the user can state about an export when the file itself does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option


@dataclass(frozen=True)
class ReadOptions:
    """The options that every command reading an instrument file shares, as typed."""

    columns: Sequence[str] = ()  # --column heat_flow=Value (a header, or a position from 1)
    units: Sequence[str] = ()  # --unit time=min
    mass_mg: float | None = None  # --mass
    exotherm: Literal["up", "down"] | None = None  # --exotherm
    rate_k_min: float | None = None  # --rate, for a ramp exported without its time
    sheet: str | None = None  # --sheet
    hold_c: float | None = None  # --hold, for an isotherm exported without its temperature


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
