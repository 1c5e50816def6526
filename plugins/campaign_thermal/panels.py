"""One figure with a row for each run, for `--plot`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.output import Plot, save_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Item = TypeVar("Item")
MOST_PANELS = 24


def save_panels(items: Sequence[Item], draw: "Callable[[Axes, Item], None]", path: Path) -> None:
    """Save a figure in which `draw(axes, item)` fills one panel for each item.

    The ending of `path` sets the format. Raises CampaignError for more than `MOST_PANELS` items.
    """
    if len(items) > MOST_PANELS:
        raise CampaignError(
            f"One figure holds {MOST_PANELS} panels, and these files need {len(items)}.",
            Message("Plot fewer files at a time, or ", Remedy("segment", example="N"), "."),
            field="plot",
        )

    def fill(figure: "Figure") -> None:
        for axes, item in zip(figure.subplots(len(items), squeeze=False).flat, items, strict=True):
            draw(axes, item)

    save_plot(Plot(path.stem, "", fill, (7.5, 3.6 * len(items))), path)
