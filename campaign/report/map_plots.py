"""Maps of the model's prediction. Each public function draws on an empty Matplotlib figure."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.document import GREY
from campaign.domain import SearchSpace
from campaign.report.axis import Axis, shortened
from campaign.report.runs import Run
from campaign.report.words import first_few, rough
from campaign.spec import Settings
from campaign.validation.maps import PairMap, Slice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CORNERS = np.array([[0.5, np.sqrt(3) / 2], [0, 0], [1, 0]])
VEIL, HATCH = "#ffffffb0", "//"
STAR: Any = {
    "marker": "*",
    "ms": 14,
    "mfc": "w",
    "mec": "k",
    "ls": "",
    "clip_on": False,
    "zorder": 5,
}


def _colour_scale(outcome: Axis, values: np.ndarray) -> Any:
    """Return Matplotlib's norm for these values: all of a rating's levels, or their own range."""
    from matplotlib.colors import LogNorm, Normalize

    if outcome.levels:
        return Normalize(0, len(outcome.levels) - 1)
    low, high = np.nanmin(values), np.nanmax(values)
    if outcome.is_log and high > 3 * low > 0:
        return LogNorm(low, high)
    return Normalize(low, high)


def _colour_bar(figure: "Figure", axes: Any, coloured: Any, outcome: Axis, title: str) -> None:
    bar = figure.colorbar(coloured, ax=axes, label=title, shrink=0.85)
    if outcome.levels:
        bar.set_ticks(range(len(outcome.levels)), labels=list(map(shortened, outcome.levels)))


def _contours(
    figure: "Figure", axes: Any, xy: np.ndarray, values: np.ndarray, outcome: Axis
) -> None:
    """Fill contours of `values` at the points `xy` (points, 2), leaving NaN blank."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LogNorm
    from matplotlib.tri import Triangulation

    mesh = Triangulation(xy[:, 0], xy[:, 1])
    unknown = np.isnan(values)
    mesh.set_mask(blank := unknown[mesh.triangles].any(axis=1))
    if blank.all():
        return
    norm = _colour_scale(outcome, values)
    filled = np.where(unknown, np.nanmean(values), values)
    if outcome.levels or isinstance(norm, LogNorm):
        steps = norm.inverse(np.linspace(-1e-9, 1 + 1e-9, 13))
        axes.tricontourf(mesh, filled, levels=steps, norm=norm)
        coloured = ScalarMappable(norm)
    else:
        coloured = axes.tricontourf(mesh, filled, levels=12)
    _colour_bar(figure, axes, coloured, outcome, f"Predicted {outcome.term_with_unit}")


def _shade_ruled_out(axes: Any, xy: np.ndarray, cut: Slice, settings: Settings) -> None:
    """Veil where some limit should be missed, and name the limit along each border."""
    from matplotlib.tri import Triangulation

    mesh = Triangulation(xy[:, 0], xy[:, 1])
    mesh.set_mask(blank := np.isnan(cut.predicted)[mesh.triangles].any(axis=1))
    if blank.all() or not cut.ruled_out.any():
        return
    nearest = np.min(list(cut.margins.values()), axis=0)
    veil = axes.tricontourf(mesh, nearest, [nearest.min() - 1, 0], colors=[VEIL], hatches=[HATCH])
    veil.set(edgecolor=GREY, linewidth=0)
    for name, margin in cut.margins.items():
        if (inside := margin[~np.isnan(cut.predicted)]).min() < 0 < inside.max():
            border = axes.tricontour(mesh, margin, [0], colors="k", linewidths=0.9)
            axes.clabel(border, fmt={0: shortened(settings.term(name), 22)}, fontsize=7.5)


def _triangle(axes: Any, cut: Slice, least: np.ndarray, free: float) -> None:
    """Frame and label a ternary map, where each share runs from its `least` to `free` more."""
    for corner, name in enumerate(cut.axes):
        top, left, right = CORNERS[corner], CORNERS[corner - 2], CORNERS[corner - 1]
        place = top + (top - CORNERS.mean(axis=0)) * [0, 0.1 if corner == 0 else 0.25]
        label = f"{shortened(name)} {100 * (least[corner] + free):.3g}%"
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


def slice_caption(cut: Slice, settings: Settings) -> str:
    """Say how to read the map of a slice."""
    caption = "The prediction around the best run (star), with all else as in that run."
    if cut.kind == "ternary":
        caption += " Each corner's share rises along the side that leads anticlockwise to it."
    is_star_off_map = (cut.best < cut.points.min(axis=0) - 1e-9).any()
    if np.isnan(cut.predicted).any() or is_star_off_map:
        caption += " Blank areas lie outside the campaign's ranges or constraints."
    if cut.ruled_out.any():
        caption += " Hatched areas should miss a limit."
        is_shown = ~np.isnan(cut.predicted)
        if never := [name for name, each in cut.margins.items() if each[is_shown].max() < 0]:
            caption += f" All of this map should miss {first_few([*map(settings.term, never)])}."
    return caption


def slice_map(figure: "Figure", outcome: Axis, cut: Slice, settings: Settings) -> None:
    """Draw the prediction over a slice as a triangle, a plane or a curve, starring the best run."""
    axes = figure.subplots()
    if cut.kind == "ternary":
        least, free = cut.points.min(axis=0), float(np.ptp(cut.points[:, 0]))
        _contours(figure, axes, xy := (cut.points - least) / free @ CORNERS, cut.predicted, outcome)
        _shade_ruled_out(axes, xy, cut, settings)
        _triangle(axes, cut, least, free)
        axes.plot(*(cut.best - least) / free @ CORNERS, **STAR)
    elif cut.kind == "plane":
        _contours(figure, axes, cut.points, cut.predicted, outcome)
        _shade_ruled_out(axes, cut.points, cut, settings)
        axes.plot(*cut.best, **STAR)
        axes.set(xlabel=settings.title(cut.axes[0]), ylabel=settings.title(cut.axes[1]))
    else:
        x, best = cut.points[:, 0], cut.best[0]
        if len(cut.axes) == 1:
            axes.set_xlabel(settings.title(cut.axes[0]))
        else:
            x, best = 100 * x, 100 * best
            axes.set_xlabel(f"Share of {cut.axes[0]} (%), in place of {cut.axes[1]}")
        axes.plot(x, cut.predicted)
        style: Any = {"fc": VEIL, "ec": GREY, "lw": 0, "hatch": HATCH, "zorder": 0}
        axes.fill_between(x, 0, 1, cut.ruled_out, transform=axes.get_xaxis_transform(), **style)
        axes.plot(best, np.interp(best, x, cut.predicted), **STAR)
        outcome.apply(axes, "y", "Predicted ")


def _cell_text(outcome: Axis, mean: float, runs: Sequence[Run]) -> str:
    """Write the mean of a pair's results as a level, or as a limit if one of them is."""
    if outcome.levels:
        return shortened(outcome.levels[int(mean)], 6)
    signs = {run.limit_sign(outcome.name) for run in runs} - {""}
    sign = signs.pop() if len(signs) == 1 else ""
    if abs(mean) >= 1e4:
        return f"{sign}{rough(mean / 1000, 3)}k"
    return f"{sign}{mean:.0f}" if abs(mean) >= 100 else f"{sign}{mean:.3g}"


def pair_map(
    figure: "Figure", outcome: Axis, grid: PairMap, runs: Sequence[Run], space: SearchSpace
) -> None:
    """Draw resins against hardeners, coloured by the result or else by the prediction."""
    axes = figure.subplots()
    is_measured = ~np.isnan(grid.measured)
    values = np.where(is_measured, grid.measured, grid.predicted)
    norm = _colour_scale(outcome, values)
    image = axes.imshow(values, norm=norm, aspect="auto")
    parts = {part.role: part.name for part in space.parts if part.is_choice}
    runs_of_pair = defaultdict(list)
    for run in runs:
        runs_of_pair[run.inputs.get(parts["resin"]), run.inputs.get(parts["hardener"])].append(run)
    cell_width_pt = 340 / len(grid.hardeners)
    for row, column in np.argwhere(is_measured):
        mean = grid.measured[row, column]
        text = _cell_text(outcome, mean, runs_of_pair[grid.resins[row], grid.hardeners[column]])
        ink = "k" if norm(mean) > 0.55 else "w"
        size_pt = np.clip(cell_width_pt / (0.68 * len(text)), 4.5, 8)
        axes.text(column, row, text, color=ink, ha="center", va="center", fontsize=size_pt)
    for axis, names in ((axes.xaxis, grid.hardeners), (axes.yaxis, grid.resins)):
        axis.set_ticks(range(len(names)), [shortened(name, 20) for name in names], fontsize=7)
    axes.tick_params(axis="x", labelrotation=90)
    axes.set(xlabel="Hardener", ylabel="Resin")
    _colour_bar(figure, axes, image, outcome, outcome.title)
