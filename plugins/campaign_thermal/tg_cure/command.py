"""`campaign analyze tg-cure`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from campaign.plugin import CampaignError
from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.dsc.degree import total_heat_j_g
from campaign_thermal.kinetics.delivery import SaveOption, Tg0Option, TgInfOption, deliver
from campaign_thermal.read_options import (
    ExothermOption,
    MassOption,
    ReadOptions,
    SheetOption,
    TotalHeatOption,
)
from campaign_thermal.tg_cure.dibenedetto import LAMBDA_BOUNDS
from campaign_thermal.tg_cure.fusion import ALPHA, FusedCurve, fuse
from campaign_thermal.tg_cure.loading import Choices, load_points
from campaign_thermal.tg_cure.model_file import TgCurve
from campaign_thermal.tg_cure.points import End, Points
from campaign_thermal.tg_cure.views import as_json, document


def analyze_tg_cure(
    tables: Annotated[
        list[Path],
        Argument(help="Tables with the columns alpha and tg_c, or DSC exports of partial cures."),
    ],
    tg0: Tg0Option = None,
    tg_inf: TgInfOption = None,
    alpha_column: Annotated[str | None, Option(help="The header of the conversions.")] = None,
    tg_column: Annotated[str | None, Option(help="The header of the Tg values.")] = None,
    total_heat: TotalHeatOption = None,
    mass: MassOption = None,
    exotherm: ExothermOption = None,
    sheet: SheetOption = None,
    allow_smoke: Annotated[
        bool, Option("--allow-smoke", help="Use rows from a 'smoke' simulation, as a rehearsal.")
    ] = False,
    save: SaveOption = None,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Fit Tg against the degree of cure: DiBenedetto's curve, corrected where the points ask.

    With --total-heat, each DSC export (hold, cool, reheat) gives a point from its reheating.
    Rows whose `source` column says `md` are simulated: they get their own noise and offset.
    The ends of the curve are --tg0 and --tg-inf, or else the values measured at α = 0 and 1,
    or else fitted.
    """
    reading = ReadOptions(mass_mg=mass, exotherm=exotherm, sheet=sheet)
    total_j_g = None if total_heat is None else total_heat_j_g(total_heat, reading)
    choices = Choices(alpha_column, tg_column, sheet, allow_smoke, total_j_g, reading)
    points, notes = load_points(tables, choices)
    ends = (End.of(points, 0.0, tg0), End.of(points, 1.0, tg_inf))
    _check(points, ends, tables, notes)
    curve = fuse(points, ends)
    warnings = [*notes, *_cautions(points, ends, curve)]
    saved = TgCurve(alpha=tuple(ALPHA), tg_c=tuple(curve.tg_c))
    view = document(points, curve, warnings)
    deliver(view, as_json(points, curve, warnings) if json else None, html, saved, save)


def _check(
    points: Points, ends: tuple[End, End], tables: Sequence[Path], notes: Sequence[str]
) -> None:
    inside = (points.alpha > 0.001) & (points.alpha < 0.999)
    levels = len(np.unique(np.round(points.alpha[inside], 2)))
    needed = 2 + sum(end.repeats == 0 for end in ends)
    if levels < needed:
        raise CampaignError(
            " ".join(
                [f"The curve needs Tg at {needed} or more partial cures, and has {levels}.", *notes]
            ),
            "Measure more" + (", or give the ends with --tg0 and --tg-inf." if needed > 2 else "."),
            tables[0],
        )
    lab = ~points.is_md if len(np.unique(points.alpha[~points.is_md])) > 1 else slice(None)
    if ends[0].tg_c >= ends[1].tg_c or np.cov(points.alpha[lab], points.tg_c[lab])[0, 1] <= 0:
        raise CampaignError("Tg does not rise with cure here.", "Check the columns.", tables[0])
    measured = points.tg_c[~points.is_md]
    if (measured < ends[0].tg_c - 20).any() or (measured > ends[1].tg_c + 20).any():
        raise CampaignError(
            "Some measured values lie far outside the curve's ends.",
            "Check those rows, and that all values, --tg0 and --tg-inf are in °C.",
            tables[0],
        )


def _cautions(points: Points, ends: tuple[End, End], curve: FusedCurve) -> list[str]:
    cautions = [
        f"{name} was not measured, so it is extrapolated. If you know it, give {option}."
        for end, name, option in zip(ends, ("Tg0", "Tg∞"), ("--tg0", "--tg-inf"), strict=True)
        if end.repeats == 0
    ]
    if points.is_md.all():
        cautions.append("All points are simulated, and simulation puts Tg tens of kelvin high.")
    at_bound = not 1.05 * LAMBDA_BOUNDS[0] < curve.trend.lambda_ < LAMBDA_BOUNDS[1] / 1.05
    if at_bound or max(curve.lab_noise_k, curve.cv_rmse_k) > 0.08 * (
        curve.trend.tg_inf_c - curve.trend.tg0_c
    ):
        cautions.append("The points follow DiBenedetto's curve poorly. Are they of one material?")
    return cautions
