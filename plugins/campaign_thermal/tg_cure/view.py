"""The fused Tg curve for the terminal, the page and `--json`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.plugin.output import (
    COLOURS,
    GREY,
    Block,
    Document,
    Grid,
    Plot,
    Section,
    number,
)
from campaign_thermal.tg_cure.fusion import CURVE_ALPHA, FusedCurve
from campaign_thermal.tg_cure.points import Points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LISTED = 30  # more points are only plotted


def as_json(points: Points, curve: FusedCurve, warnings: Sequence[str]) -> dict[str, Any]:
    """What `--json` prints: the fit's figures, the curve with its band, and the points."""
    columns = np.column_stack([CURVE_ALPHA, curve.tg_c, curve.low_c, curve.high_c]).tolist()
    return {
        "lambda": curve.trend.lambda_,
        "lambda_interval": curve.lambda_interval,
        "lambda_least_squares": curve.least_squares_lambda,
        "r2": curve.r2,
        "r2_measured": curve.r2_measured,
        "r2_md": curve.r2_md,
        "tg0_c": curve.trend.tg0_c,
        "tg_inf_c": curve.trend.tg_inf_c,
        "dsc_noise_k": curve.lab_noise_k,
        "md_noise_k": curve.md_noise_k,
        "md_offset_k": curve.md_offset_k,
        "cv_rmse_k": curve.cv_rmse_k,
        "curve": [dict(zip(("alpha", "tg_c", "low", "high"), row, strict=True)) for row in columns],
        "points": [
            {"alpha": alpha, "tg_c": tg_c, "source": "md" if is_md else "measured"}
            for alpha, tg_c, is_md in zip(points.alpha, points.tg_c, points.is_md, strict=True)
        ],
        "warnings": list(warnings),
    }


def document(points: Points, curve: FusedCurve) -> Document:
    """The points, the fit in words, and the curve as a table and a plot."""
    trend, (low, high) = curve.trend, curve.lambda_interval
    blocks: list[Block] = [
        f"Tg rises from {trend.tg0_c:.1f} to {trend.tg_inf_c:.1f} °C, with DiBenedetto's "
        f"λ = {trend.lambda_:.3f} (95 %: {low:.3f} to {high:.3f}). A cure level left out of the "
        f"fit is predicted within {curve.cv_rmse_k:.1f} K (root mean square)."
    ]
    if curve.r2 is not None:
        blocks.append(_r2_words(curve))
    if measured := np.count_nonzero(~points.is_md):
        blocks.append(f"{measured} measured points scatter by {curve.lab_noise_k:.1f} K.")
    if curve.md_offset_k is not None:
        blocks.append(
            f"{np.count_nonzero(points.is_md)} simulated points lie {abs(curve.md_offset_k):.1f} K "
            f"{'above' if curve.md_offset_k > 0 else 'below'} the curve, which is allowed for, and "
            f"are given a noise of {number(curve.md_noise_k, 1)} K."
        )
    columns = np.column_stack([CURVE_ALPHA, curve.tg_c, curve.low_c, curve.high_c])[::10]
    blocks += [
        Plot(
            "tg-against-cure", "Tg against cure, with its 95 % band.", partial(_draw, points, curve)
        ),
        Grid(["α", "Tg °C", "95 % from", "to"], [[number(x, 1) for x in row] for row in columns]),
    ]
    sections = [Section("Curve", blocks)]
    if len(points.alpha) <= _MOST_LISTED:
        sections.insert(0, Section("Points", [_point_table(points)]))
    return Document("Tg against cure", sections)


def _point_table(points: Points) -> Grid:
    rows = [
        ["MD" if is_md else "Measured", number(alpha, 3), number(tg_c, 1)]
        for is_md, alpha, tg_c in sorted(zip(points.is_md, points.alpha, points.tg_c, strict=True))
    ]
    return Grid(["Source", "α", "Tg °C"], rows)


def _r2_words(curve: FusedCurve) -> str:
    text = f"DiBenedetto's equation alone has R² = {number(curve.r2, 4)}"
    if curve.md_offset_k is not None:
        text += ", with the simulated points less their offset"
    if curve.r2_measured is not None and curve.r2_md is not None:
        text += f" (measured points {curve.r2_measured:.4f}, simulated ones {curve.r2_md:.4f})"
    return f"{text}."


def _draw(points: Points, curve: FusedCurve, figure: Figure) -> None:
    axes = figure.subplots()
    equation = f"DiBenedetto alone: λ = {curve.trend.lambda_:.3f}, R² = {number(curve.r2, 4)}"
    axes.fill_between(CURVE_ALPHA, curve.low_c, curve.high_c, alpha=0.2, linewidth=0)
    axes.plot(CURVE_ALPHA, curve.tg_c, label="Fitted curve")
    axes.plot(
        CURVE_ALPHA,
        curve.trend.tg_c(CURVE_ALPHA),
        "--",
        color=GREY,
        lw=0.9,
        label=equation,
    )
    lab, md = ~points.is_md, points.is_md
    if lab.any():
        axes.plot(points.alpha[lab], points.tg_c[lab], "o", color="black", ms=3, label="Measured")
    if md.any():
        alpha, tg_c, margin = points.alpha[md], points.tg_c[md], 1.96 * points.error_k[md]
        label = "Simulated (MD)"
        if curve.md_offset_k is not None:
            label += f", with a fitted offset of {curve.md_offset_k:+.1f} K"
        axes.errorbar(alpha, tg_c, margin, fmt="s", color=COLOURS[1], ms=4, label=label)
    axes.set(xlabel="Conversion α", ylabel="Tg, °C")
    axes.legend()
