"""The figures of the page."""

from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import COLOURS, GREY
from campaign_tg.ensemble.validation import Validation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS_IN_A_ROW = 3
LABEL_CHARACTERS = 24


def draw_map(
    resins: list[str],
    hardeners: list[str],
    predicted_c: np.ndarray,
    measured_c: np.ndarray,
    figure: "Figure",
) -> None:
    """Both arrays are (resins, hardeners), with NaN where there is no value."""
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
    rows = -(-len(panels) // PANELS_IN_A_ROW)
    values_c = np.concatenate([[*v.measured_c, *v.predicted_c] for v in panels.values()])
    span_c = (values_c.min() - 10, values_c.max() + 10)
    for position, (title, validation) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, min(len(panels), PANELS_IN_A_ROW), position + 1)
        axes.plot(span_c, span_c, color=GREY, linewidth=0.8)
        axes.scatter(
            validation.measured_c, validation.predicted_c, 9, COLOURS[0], alpha=0.45, linewidths=0
        )
        axes.set(title=title, xlim=span_c, ylim=span_c, aspect="equal", xlabel="Measured Tg, °C")
        if position % PANELS_IN_A_ROW == 0:
            axes.set_ylabel("Predicted Tg, °C")


def draw_histograms(values_c: dict[str, list[float]], figure: "Figure") -> None:
    """One panel for each list of Tg, on the same bins."""
    every_c = np.concatenate(list(values_c.values()))
    width_k = next((w for w in (2, 5, 10) if np.ptp(every_c) <= 20 * w), 20)
    edges_c = width_k * np.arange(every_c.min() // width_k, every_c.max() // width_k + 2)
    panels = figure.subplots(1, len(values_c), sharex=True, squeeze=False)[0]
    for axes, colour, (title, each) in zip(panels, COLOURS, values_c.items(), strict=False):
        axes.hist(each, edges_c, color=colour, edgecolor="white", linewidth=0.5)
        axes.set(title=f"{title} ({len(each)})", xlabel="Tg, °C", ylabel="Count")
        axes.yaxis.get_major_locator().set_params(integer=True)
