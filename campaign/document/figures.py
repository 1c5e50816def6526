"""The one plot style."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from campaign.document.blocks import Document, Plot
from campaign.errors import CampaignError
from campaign.files import write_file, writing

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
GREY = "#777777"
MARKERS = "os^DvPX*"
FORMATS = ("svg", "png", "pdf")
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
    "savefig.dpi": 200,
    "svg.hashsalt": "campaign",
    "text.parse_math": False,  # a $ in a name is a dollar
}


def render(plot: Plot, kind: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler
    from matplotlib.ticker import LogFormatter, LogFormatterSciNotation

    style = STYLE | {"axes.prop_cycle": cycler(color=COLOURS)}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure = Figure(figsize=plot.size_in, layout="constrained")
        plot.draw(figure)
        # Logarithmic ticks are written in maths markup, which is switched off.
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(LogFormatter())
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return picture.getvalue()


def figure_format(path: Path) -> str:
    if (kind := path.suffix[1:].lower()) not in FORMATS:
        raise CampaignError("A figure cannot be saved so.", "End it in .svg, .png or .pdf.", path)
    return kind


def save_plot(plot: Plot, path: Path) -> None:
    """Write a plot as SVG, PNG or PDF, by the file's ending."""
    write_file(path, render(plot, figure_format(path)))


def save_plots(document: Document, folder: Path, kind: str) -> list[Path]:
    """Write each plot of a document into a folder, named after the plot."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for position, plot in enumerate(document.plots, 1):
        stem = re.sub(r"\W+", "-", plot.name)
        paths.append(folder / f"{position:02}-{stem}.{kind}")
        save_plot(plot, paths[-1])
    return paths
