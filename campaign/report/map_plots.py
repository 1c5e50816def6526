"""Maps of the model's prediction."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.report.plots import Axis, short
from campaign.report.words import rough
from campaign.validation.maps import PairMap, Slice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CORNERS = np.array([[0.5, np.sqrt(3) / 2], [0, 0], [1, 0]])
STAR: Any = {
    "marker": "*",
    "ms": 14,
    "mfc": "w",
    "mec": "k",
    "ls": "",
    "clip_on": False,
    "zorder": 5,
}


def _contours(
    figure: "Figure", axes: Any, xy: np.ndarray, values: np.ndarray, outcome: Axis
) -> None:
    from matplotlib.tri import Triangulation

    mesh = Triangulation(xy[:, 0], xy[:, 1])
    unknown = np.isnan(values)
    mesh.set_mask(blank := unknown[mesh.triangles].any(axis=1))
    if not blank.all():
        low, high = np.nanmin(values), np.nanmax(values)
        is_log = outcome.is_log and high > 3 * low > 0
        style: Any = (
            {"levels": np.geomspace(low, high, 13), "norm": "log"} if is_log else {"levels": 12}
        )
        filled = axes.tricontourf(mesh, np.where(unknown, np.nanmean(values), values), **style)
        bar = figure.colorbar(filled, ax=axes, label=f"Predicted {outcome.title}", shrink=0.85)
        if is_log:
            ticks = filled.levels[::2]
            bar.set_ticks(ticks, labels=list(map(rough, ticks)))
            bar.minorticks_off()
        elif outcome.levels:
            bar.set_ticks(range(len(outcome.levels)), labels=list(map(short, outcome.levels)))


def _triangle(axes: Any, cut: Slice, least: np.ndarray, free: float) -> None:
    for corner, name in enumerate(cut.axes):
        top, left, right = CORNERS[corner], CORNERS[corner - 2], CORNERS[corner - 1]
        place = top + (top - CORNERS.mean(axis=0)) * [0, 0.1 if corner == 0 else 0.25]
        label = f"{short(name)} {100 * (least[corner] + free):.3g}%"
        axes.text(*place, label, ha="center", va="center")
        for part in (0.2, 0.4, 0.6, 0.8):
            ends = np.array([part * top + (1 - part) * left, part * top + (1 - part) * right])
            axes.plot(*ends.T, color="#999999", lw=0.4, alpha=0.6)
            tick = f"{100 * (least[corner] + free * part):.3g}%"
            axes.text(
                *(ends[1] + 0.05 * (right - left)), tick, fontsize=7, ha="center", va="center"
            )
    axes.fill(*CORNERS.T, facecolor="none", edgecolor="k", lw=0.8, zorder=4)
    axes.set(xlim=(-0.15, 1.15), ylim=(-0.12, 0.97), aspect="equal")
    axes.set_axis_off()


def slice_map(figure: "Figure", cut: Slice, outcome: Axis, titles: Mapping[str, str]) -> None:
    axes = figure.subplots()
    if cut.kind == "ternary":
        least, free = cut.points.min(axis=0), float(np.ptp(cut.points[:, 0]))
        _contours(figure, axes, (cut.points - least) / free @ CORNERS, cut.predicted, outcome)
        _triangle(axes, cut, least, free)
        axes.plot(*(cut.best - least) / free @ CORNERS, **STAR)
    elif cut.kind == "plane":
        _contours(figure, axes, cut.points, cut.predicted, outcome)
        axes.plot(*cut.best, **STAR)
        axes.set(xlabel=titles[cut.axes[0]], ylabel=titles[cut.axes[1]])
    else:
        axes.plot(cut.points[:, 0], cut.predicted)
        axes.plot(cut.best[0], np.interp(cut.best[0], cut.points[:, 0], cut.predicted), **STAR)
        across = titles.get(cut.axes[0]) or f"Share of {cut.axes[0]}, in place of {cut.axes[1]}"
        axes.set_xlabel(across)
        outcome.dress(axes, "y", "Predicted ")


def pair_map(figure: "Figure", grid: PairMap, title: str) -> None:
    axes = figure.subplots()
    known = ~np.isnan(grid.measured)
    image = axes.imshow(np.where(known, grid.measured, grid.predicted), aspect="auto")
    low, high = image.get_clim()
    for row, column in np.argwhere(known):
        value = grid.measured[row, column]
        ink = "k" if value > 0.45 * low + 0.55 * high else "w"
        axes.text(column, row, f"{value:.3g}", color=ink, ha="center", va="center", fontsize=6.5)
    for axis, names in ((axes.xaxis, grid.hardeners), (axes.yaxis, grid.resins)):
        axis.set_ticks(range(len(names)), [short(name, 20) for name in names], fontsize=7)
    axes.tick_params(axis="x", labelrotation=90)
    axes.set(xlabel="Hardener", ylabel="Resin")
    figure.colorbar(image, ax=axes, label=title)
