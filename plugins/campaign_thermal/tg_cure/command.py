"""`campaign analyze tg-cure`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.dsc.degree import total_heat_j_g
from campaign_thermal.kinetics.delivery import deliver
from campaign_thermal.kinetics.options import SaveOption, Tg0Option, TgInfOption
from campaign_thermal.read_options import (
    ExothermOption,
    MassOption,
    ReadOptions,
    SheetOption,
    TotalHeatOption,
)
from campaign_thermal.tg_cure.checks import check_points, curve_cautions
from campaign_thermal.tg_cure.from_md import MdLeg
from campaign_thermal.tg_cure.from_table import TableOptions
from campaign_thermal.tg_cure.fusion import CURVE_ALPHA, fuse
from campaign_thermal.tg_cure.loading import TgSources, load_points
from campaign_thermal.tg_cure.model_file import TgCurve
from campaign_thermal.tg_cure.points import End
from campaign_thermal.tg_cure.views import as_json, document


def analyze_tg_cure(
    tables: Annotated[
        list[Path],
        Argument(
            help="Tables with the columns alpha and tg_c, DSC exports of partial cures, or the "
            "JSON output of `analyze md-tg`."
        ),
    ],
    uncured: Annotated[
        Path | None,
        Option(metavar="FILE", help="The fresh resin's DSC export. Gives its heat, Tg0 and Tg∞."),
    ] = None,
    tg0: Tg0Option = None,
    tg_inf: TgInfOption = None,
    alpha_column: Annotated[str | None, Option(help="The header of the conversions.")] = None,
    tg_column: Annotated[str | None, Option(help="The header of the Tg values.")] = None,
    total_heat: TotalHeatOption = None,
    mass: MassOption = None,
    exotherm: ExothermOption = None,
    sheet: SheetOption = None,
    md_leg: Annotated[
        MdLeg | None, Option(help="Which legs of MD scans to use (default: cooling, if any).")
    ] = None,
    allow_smoke: Annotated[
        bool, Option("--allow-smoke", help="Use rows from a 'smoke' simulation, as a rehearsal.")
    ] = False,
    save: SaveOption = None,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Fit Tg against the degree of cure: DiBenedetto's curve, corrected where the points ask.

    With --uncured or --total-heat, each DSC export (hold, cool, reheat) gives a point from its
    reheating. MD results, and rows whose `source` says `md`, get their own noise and offset.
    The ends of the curve are --tg0 and --tg-inf, or else the values measured at α = 0 and 1,
    or else fitted.
    """
    reading = ReadOptions(mass_mg=mass, exotherm=exotherm, sheet=sheet)
    sources = TgSources(
        paths=tables,
        table_options=TableOptions(alpha_column, tg_column, sheet, allow_smoke),
        dsc_options=reading,
        uncured=uncured,
        total_j_g=None if total_heat is None else total_heat_j_g(total_heat, reading),
        tg_inf_c=tg_inf,
        md_leg=md_leg,
    )
    points, notes = load_points(sources)
    ends = (End.of(points, 0.0, tg0), End.of(points, 1.0, tg_inf))
    check_points(points, ends, tables[0], notes)
    curve = fuse(points, ends)
    warnings = [*notes, *curve_cautions(points, ends, curve)]
    saved = TgCurve(alpha=tuple(CURVE_ALPHA), tg_c=tuple(curve.tg_c))
    view = document(points, curve, warnings)
    deliver(view, as_json(points, curve, warnings) if json else None, html, saved, save)
