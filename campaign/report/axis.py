"""How an outcome is put on a plot: on a linear or a log scale, or as a rating's levels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from campaign.document import Plot
from campaign.domain import windows
from campaign.report.summary import Summary

WIDTH_IN = 6.8


def shortened(text: str, most: int = 28) -> str:
    """Cut a label to `most` characters, ending it in an ellipsis if anything was lost."""
    return text if len(text) <= most else text[: most - 1] + "…"


@dataclass(frozen=True)
class Axis:
    """One outcome, or the cost, as the plots draw it.

    `title` is the name with its unit. A rating's `levels` stand at 0, 1, 2 and so on. `limits` are
    the finite ends of the goal's window for it.
    """

    name: str
    title: str
    is_log: bool = False
    levels: tuple[str, ...] = ()
    limits: tuple[float, ...] = ()

    @classmethod
    def of(cls, summary: Summary, name: str) -> "Axis":
        """Make the axis of an outcome, on the scale that its model uses, or that of 'cost'."""
        if name not in summary.outcomes:
            return cls(name, summary.titles[name])
        window = windows(summary.aims).get(name)
        return cls(
            name,
            summary.titles[name],
            is_log=summary.outcomes[name].scale == "log",
            levels=summary.declared[name].levels,
            limits=tuple(filter(math.isfinite, (window.low, window.high))) if window else (),
        )

    @property
    def difference_title(self) -> str:
        """The title for errors and effects, which for a rating are counted in levels."""
        return f"{self.name} (levels)" if self.levels else self.title

    def apply(self, axes: Any, which: Literal["x", "y"], prefix: str = "") -> None:
        """Give one side of Matplotlib's `axes` this scale, these ticks, and the title."""
        axis = axes.xaxis if which == "x" else axes.yaxis
        axis.set_label_text(f"{prefix}{self.title}")
        if self.is_log:
            axes.set(**{f"{which}scale": "log"})
        if self.levels:
            axis.set_ticks(range(len(self.levels)), list(map(shortened, self.levels)))
            axes.set(**{f"{which}lim": (-0.25, len(self.levels) - 0.75)})

    def plot(
        self, key: str, caption: str, draw: Callable, *given: Any, height_in: float = 3.6
    ) -> Plot:
        """Make a Plot named after this outcome, which calls `draw(figure, self, *given)`."""
        size_in = WIDTH_IN, height_in
        return Plot(f"{self.name} {key}", caption, lambda f: draw(f, self, *given), size_in)
