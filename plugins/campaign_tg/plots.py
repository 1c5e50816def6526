"""The figures of the HTML page. Each function fills the empty figure that it is given."""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY
from campaign_tg.ensemble.validation import Validation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS_IN_A_ROW = 3
LABEL_CHARACTERS = 24
BIN_WIDTHS_K = (2, 5, 10, 20)
MOST_BINS = 20


def draw_map(
    resins: list[str],
    hardeners: list[str],
    predicted_c: np.ndarray,
    measured_c: np.ndarray,
    figure: "Figure",
) -> None:
    """Draw Tg as a grid of coloured cells, with the measured ones framed.

    Both arrays are (resins, hardeners), in °C, with NaN where there is no value. A measured value
    hides a predicted one.
    """
    from matplotlib.patches import Rectangle

    is_measured = np.isfinite(measured_c)
    tg_c = np.where(is_measured, measured_c, predicted_c)
    axes = figure.subplots()
    image = axes.imshow(tg_c, aspect="auto", interpolation="none")
    figure.colorbar(image, label="Tg, °C", fraction=0.04)
    is_light = np.asarray(image.norm(tg_c)) > 0.55
    for row, column in np.argwhere(np.isfinite(tg_c)):
        ink = "black" if is_light[row, column] else "white"
        weight = "bold" if is_measured[row, column] else "normal"
        text = f"{tg_c[row, column]:z.0f}"
        axes.text(column, row, text, ha="center", va="center", size=6, color=ink, weight=weight)
        if is_measured[row, column]:
            corner = (column - 0.45, row - 0.43)
            axes.add_patch(Rectangle(corner, 0.9, 0.86, fill=False, edgecolor=ink, linewidth=0.8))
    axes.set_xticks(range(len(hardeners)), map(_shortened, hardeners), rotation=90)
    axes.set_yticks(range(len(resins)), map(_shortened, resins))
    axes.set(xlabel="Hardener", ylabel="Resin")


def _shortened(label: str) -> str:
    return label if len(label) <= LABEL_CHARACTERS else f"{label[: LABEL_CHARACTERS - 1]}…"


def draw_held_out(panels: dict[str, Validation], figure: "Figure") -> None:
    """Draw held-out predictions against their results: a panel for each test, under its title."""
    rows, columns = ceil(len(panels) / PANELS_IN_A_ROW), min(len(panels), PANELS_IN_A_ROW)
    every_c = np.concatenate([[*v.measured_c, *v.predicted_c] for v in panels.values()])
    for position, (title, validation) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, position + 1)
        _draw_agreement_line(axes, every_c)
        axes.scatter(
            validation.measured_c, validation.predicted_c, 9, COLOURS[0], alpha=0.45, linewidths=0
        )
        axes.set_title(title)
        if position % PANELS_IN_A_ROW == 0:
            axes.set_ylabel("Predicted Tg, °C")


def draw_comparison(
    measured_c: np.ndarray,
    predicted_c: np.ndarray,
    low_c: np.ndarray,
    high_c: np.ndarray,
    figure: "Figure",
) -> None:
    """Draw predictions and their intervals against later measurements. Arrays are (mixtures,)."""
    axes = figure.subplots()
    _draw_agreement_line(axes, np.concatenate([measured_c, low_c, high_c]))
    axes.vlines(measured_c, low_c, high_c, color=COLOURS[0], linewidth=0.8, alpha=0.5)
    axes.scatter(measured_c, predicted_c, 16, COLOURS[0], linewidths=0)
    axes.set_ylabel("Predicted Tg, °C")


def _draw_agreement_line(axes: "Axes", every_c: np.ndarray) -> None:
    """Make square axes that hold these values, with the line on which predicted = measured."""
    span_c = (every_c.min() - 10, every_c.max() + 10)
    axes.plot(span_c, span_c, color=GREY, linewidth=0.8)
    axes.set(xlim=span_c, ylim=span_c, aspect="equal", xlabel="Measured Tg, °C")


def draw_histograms(values_c: dict[str, list[float]], figure: "Figure") -> None:
    """Draw a histogram of each list of Tg, under its title, with a kernel density estimate.

    The panels share their bins, so that they can be compared.
    """
    from scipy.stats import gaussian_kde

    every_c = np.concatenate(list(values_c.values()))
    width_k = next((w for w in BIN_WIDTHS_K if np.ptp(every_c) <= MOST_BINS * w), BIN_WIDTHS_K[-1])
    edges_c = width_k * np.arange(every_c.min() // width_k, every_c.max() // width_k + 2)
    line_c = np.linspace(edges_c[0], edges_c[-1], 200)
    panels = figure.subplots(1, len(values_c), sharex=True, squeeze=False)[0]
    for axes, colour, (title, each) in zip(panels, COLOURS, values_c.items(), strict=False):
        axes.hist(each, edges_c, color=colour, edgecolor="white", linewidth=0.5)
        # Values much closer than a bin would give a spike that dwarfs the bars; equal ones, none.
        if np.std(each) >= width_k / 2:
            axes.plot(line_c, len(each) * width_k * gaussian_kde(each)(line_c), color="black")
        axes.set(title=f"{title} ({len(each)})", xlabel="Tg, °C", ylabel="Count")
        axes.yaxis.get_major_locator().set_params(integer=True)
