"""A simulation as a document."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from campaign.document import COLOURS, GREY, Block, Document, Grid, Note, Plot, Section, number
from campaign.report.words import counted
from campaign.simulation.compare import Band, Progress, Simulation

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(figure: "Figure", progress: list[Progress]) -> None:
    for axes, each in zip(
        figure.subplots(len(progress), squeeze=False).flat, progress, strict=True
    ):
        x = np.arange(1, len(each.plan.median) + 1)
        for band, colour, label in (
            (each.random, GREY, "random choice"),
            (each.plan, COLOURS[0], "this plan"),
        ):
            axes.fill_between(x, band.low, band.high, step="post", color=colour, alpha=0.2, lw=0)
            axes.step(x, band.median, where="post", color=colour, label=label)
        axes.set(xlabel="Runs", ylabel=each.title)
        axes.locator_params(axis="x", integer=True)
    figure.axes[0].legend()


def _saving(each: Progress, runs: int) -> str:
    level = number(each.random.median[-1])
    if np.isnan(each.random.median[-1]):
        return f"{each.title}: random choice finds nothing within the limits in {runs} runs."
    if each.needed is None or each.saved is None:
        return f"{each.title}: the plan does not reach random choice's {level}, and saves nothing."
    saved = counted(each.saved, "run") if each.saved > 0 else "no runs"
    return (
        f"{each.title}: random choice ends at {level}, reached after "
        f"{counted(each.needed + each.saved, 'run')}. The plan takes {each.needed}: "
        f"{saved} saved."
    )


def _after(band: Band, step: int) -> str:
    median, low, high = (number(each[step - 1]) for each in (band.median, band.low, band.high))
    return f"{median} ({low} to {high})"


def simulation_document(result: Simulation) -> Document:
    """The runs saved, a table of progress and its plot, for the terminal or a page."""
    blocks: list[Block] = [Note(_saving(each, result.runs)) for each in result.progress]
    if result.plan_runs < result.runs:
        blocks.append(f"The plan typically ends after {result.plan_runs:g} runs.")
    steps = sorted({*range(0, result.runs, max(5, result.runs // 35 * 5))[1:], result.runs})
    for each in result.progress:
        rows = [[str(step), _after(each.plan, step), _after(each.random, step)] for step in steps]
        blocks.append(Grid(["Runs", "This plan", "Random choice"], rows, f"{each.title} so far."))
    caption = "Simulated progress: the median over the seeds, and their middle 80%."
    size = 6.8, 0.8 + 2.6 * len(result.progress)
    blocks.append(Plot("progress", caption, partial(_draw, progress=result.progress), size))
    subtitle = f"Simulated, over {result.seeds} seeds: medians, with the middle 80% in brackets."
    return Document(result.campaign, [Section("", blocks)], subtitle)
