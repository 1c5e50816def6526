"""The runs against the goal's limits. Each public function draws on an empty Matplotlib figure."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.document import COLOURS, number
from campaign.domain import windows
from campaign.report.axis import Axis, shortened
from campaign.report.map_plots import STAR
from campaign.report.plots import arrows_at_limits
from campaign.report.runs import Run
from campaign.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREEN = COLOURS[:3]
WITHIN: Any = {"color": GREEN, "alpha": 0.14, "lw": 0, "zorder": 0}
PASSES, MISSES, OTHERS = "meets every limit", "misses this limit", "other runs"
DOTS: dict[str, Any] = {
    OTHERS: {"marker": "o", "color": "#999999"},
    MISSES: {"marker": "X", "color": ORANGE},
    PASSES: {"marker": "o", "color": GREEN},
}
PAST_THE_DOTS = 0.22  # of a level
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, however many there are


def _dots(axes: Any, runs: list[Run], kinds: list[str], x: np.ndarray, y: np.ndarray) -> None:
    size = 5 if len(runs) < 200 else 2.5
    for kind, style in DOTS.items():
        if (chosen := np.array(kinds) == kind).any():
            axes.plot(x[chosen], y[chosen], ls="", ms=size, mew=0, alpha=0.85, label=kind, **style)


def _mark_best(axes: Any, summary: Summary, runs: list[Run], x: np.ndarray, y: np.ndarray) -> None:
    if (best := summary.status.best_run) and best.id in (ids := [run.id for run in runs]):
        label = f"{'nearest miss' if best.misses else 'best run'} ({best.id})"
        axes.plot(x[ids.index(best.id)], y[ids.index(best.id)], label=label, **STAR | {"ms": 11})


def _legend(figure: "Figure", columns: int) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        style: Any = {"ncols": columns, "handletextpad": 0.6, "columnspacing": 0.8}
        figure.legend(entries.values(), entries, loc="outside upper center", **style)


def _recommended(summary: Summary, aim: Axis) -> list[float]:
    """The recommendation's value and the ends of its interval, as places on the axis; or none."""
    if not (advice := summary.recommendation):
        return []
    if predicted := advice.predicted.get(aim.name):
        return [aim.place(each) for each in (predicted.mean, predicted.low, predicted.high)]
    value = advice.quantities.get(aim.name, advice.inputs.get(aim.name))
    return [] if value is None else [float(value)] * 3


def _strip(axes: Any, summary: Summary, aim: Axis, passing: set[int]) -> None:
    runs = [run for run in summary.runs if run.value(aim.name) is not None]
    x = np.array([run.value(aim.name) for run in runs], dtype=float)
    count = np.arange(len(runs))
    if aim.levels:
        x += 0.4 * (count * 2**0.5 % 1 - 0.5)
    y, own = count * GOLDEN % 1, {aim.name: aim.window} if aim.window else {}
    kinds = [PASSES if r.id in passing else OTHERS if r.meets(own) else MISSES for r in runs]
    _dots(axes, runs, kinds, x, y)
    arrows_at_limits(axes, runs, aim.name, x, y, along="x")
    _mark_best(axes, summary, runs, x, y)
    if ends := _recommended(summary, aim):
        axes.plot(ends[1:], [-0.45] * 2, color=BLUE, lw=1.5)
        axes.plot(ends[0], -0.45, "D", color=BLUE, ms=4.5, label=f"{summary.proposal} (95%)")
    for edge in aim.edges:
        axes.axvline(edge, color=GREEN, lw=1)
    aim.apply(axes, "x")
    if aim.window:
        axes.axvspan(*aim.within(axes.set_xlim(axes.get_xlim())), **WITHIN)
        met = f"{len(runs) - kinds.count(MISSES)} of {len(runs)}" if runs else "not tested"
        axes.text(1.01, 0.5, met, transform=axes.transAxes, va="center", fontsize=8)
    axes.set(xlabel="", ylim=(-0.85, 1.3), yticks=[])
    weight = "bold" if aim.name == summary.status.blocker else "normal"
    title = fill(shortened(aim.title, 36), 18)
    axes.set_ylabel(title, rotation=0, ha="right", va="center", weight=weight)
    axes.tick_params(labelsize=7, length=2, pad=1)
    axes.spines["left"].set_visible(False)


def against_the_goal(figure: "Figure", summary: Summary) -> None:
    """Draw a strip for each aim: its limits, every run, the best one and the recommendation."""
    limits = windows(summary.aims)
    passing = {run.id for run in summary.runs if limits and run.meets(limits)}
    strips = figure.subplots(len(summary.aims), squeeze=False).flat
    for axes, name in zip(strips, summary.aims, strict=True):
        _strip(axes, summary, Axis.of(summary, name), passing)
    _legend(figure, 5)


def conflict(figure: "Figure", summary: Summary, across: Axis, up: Axis) -> None:
    """Draw the runs against two limits, with a dashed line where either would have to move to."""
    axes, pair = figure.subplots(), (across.name, up.name)
    runs = [run for run in summary.runs if None not in map(run.value, pair)]
    x, y = (np.array([run.value(name) for run in runs], dtype=float) for name in pair)
    for aim, values in ((across, x), (up, y)):
        if aim.levels:
            values += 0.3 * (np.arange(len(runs)) * GOLDEN % 1 - 0.5)
    rest = {name: each for name, each in windows(summary.aims).items() if name not in pair}
    is_fair = np.array([not run.breaks(rest) for run in runs], dtype=bool)
    if is_fair.any():
        axes.plot(x[is_fair], y[is_fair], "o", color=BLUE, label="runs")
    if not is_fair.all():
        label = "runs that miss another limit"
        axes.plot(x[~is_fair], y[~is_fair], "o", mfc="none", color="#999999", label=label)
    arrows_at_limits(axes, runs, across.name, x, y, along="x")
    arrows_at_limits(axes, runs, up.name, x, y)
    _mark_best(axes, summary, runs, x, y)
    eased = {each.outcome: each.to for each in summary.advice.relax} if summary.advice else {}
    for aim, line, dashes in ((across, axes.axvline, "--"), (up, axes.axhline, "-.")):
        for edge in aim.edges:
            line(edge, color=GREEN, lw=1)
        if (to := eased.get(aim.name)) is not None:
            label = f"{shortened(aim.term)} eased to {to if aim.levels else number(float(to))}"
            place = aim.place(to)
            if aim.levels:
                place += PAST_THE_DOTS * np.sign(place - aim.edges[0])
            line(place, color=ORANGE, lw=1, ls=dashes, label=label)
    axes.margins(0.12)
    across.apply(axes, "x")
    up.apply(axes, "y")
    wide = across.within(axes.set_xlim(axes.get_xlim()))
    high = up.within(axes.set_ylim(axes.get_ylim()))
    axes.fill_between(wide, *high, label="meets both", **WITHIN)
    _legend(figure, 3)
