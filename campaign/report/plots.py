"""Plots of the results and of the model's errors. Each draws on an empty figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, cycle
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.document import COLOURS, GREY, MARKERS
from campaign.domain import Recipe, SearchSpace
from campaign.models import BASELINE
from campaign.report.runs import Run
from campaign.report.summary import Analysis
from campaign.validation.effects import Effect
from campaign.validation.replay import WINDOW, Replay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STRATEGY_COLOURS = dict(zip(("optimize", "explore", "steer", "random"), COLOURS, strict=False))
SHOWN_COMPONENTS = 8


@dataclass(frozen=True)
class Axis:
    """How an outcome is drawn: as it is, on a log scale, or as a rating's levels."""

    title: str
    is_log: bool = False
    levels: tuple[str, ...] = ()

    def dress(self, axes: Any, which: str, prefix: str = "") -> None:
        axis = getattr(axes, f"{which}axis")
        axis.set_label_text(f"{prefix}{self.title}")
        if self.is_log:
            axes.set(**{f"{which}scale": "log"})
        if self.levels:
            axis.set_ticks(range(len(self.levels)), list(map(short, self.levels)))


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _by_phase(
    axes: Any, runs: Sequence[Run], x: np.ndarray, y: np.ndarray, order: list[str]
) -> None:
    """A colour for each strategy, and a marker for each of its phases."""
    labels = np.array([run.origin for run in runs])
    earlier: list[str] = []
    for label in order:
        colour = STRATEGY_COLOURS.get(label.split()[-1], COLOURS[4])
        marker = MARKERS[earlier.count(colour) % len(MARKERS)]
        earlier.append(colour)
        if (chosen := labels == label).any():
            size = 6.5 if len(runs) < 200 else 3
            axes.plot(
                x[chosen],
                y[chosen],
                marker,
                color=colour,
                ms=size,
                mec="w",
                mew=0.4,
                label=short(label),
            )


def _order(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(run.origin for run in runs))


def _limits(axes: Any, limits: Sequence[float]) -> None:
    for i, limit in enumerate(limits):
        axes.axhline(limit, color=GREY, ls=":", lw=1, label=None if i else "limit")


def progress(
    figure: "Figure", runs: Sequence[Run], name: str, outcome: Axis, limits: Sequence[float]
) -> None:
    axes = figure.subplots()
    _limits(axes, limits)
    y = np.array([run.numbers[name] for run in runs])
    x = np.arange(1, len(y) + 1)
    axes.step(x, np.maximum.accumulate(y), "k-", where="post", lw=0.9, label="highest so far")
    axes.step(x, np.minimum.accumulate(y), "k--", where="post", lw=0.9, label="lowest so far")
    _by_phase(axes, runs, x, y, _order(runs))
    for sign, words in ((">", "more than this"), ("<", "less than this")):
        if (open_ended := np.array([str(run.values[name])[0] == sign for run in runs])).any():
            axes.plot(
                x[open_ended],
                y[open_ended],
                "k",
                marker={">": 6, "<": 7}[sign],
                ls="",
                mfc="none",
                ms=9,
                label=words,
            )
    axes.set_xlabel("Result, in the order recorded")
    outcome.dress(axes, "y")
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right upper")


def by_lot(
    figure: "Figure", runs: Sequence[Run], steps: Replay, materials: Sequence[str], title: str
) -> None:
    """Each result less its prediction, so that a lot stands out and a good recipe does not."""
    by_id = {run.id: run for run in runs}
    panels = figure.subplots(len(materials), sharex=True, squeeze=False).flat
    for axes, material in zip(panels, materials, strict=True):
        lots = np.array([by_id[i].lots.get(material, "") for i in steps.ids])
        axes.axhline(0, color="k", lw=0.8)
        for lot, marker in zip(filter(None, dict.fromkeys(lots)), cycle(MARKERS)):
            axes.plot(steps.ids[lots == lot], -steps.errors[lots == lot], marker, label=short(lot))
        axes.legend(title=short(material), loc="upper left", bbox_to_anchor=(1.02, 1))
        axes.locator_params(axis="x", integer=True)
    figure.supxlabel("Experiment", fontsize=9)
    figure.supylabel(f"Measured less predicted {title}", fontsize=9)


def parity(figure: "Figure", runs: Sequence[Run], steps: Replay, outcome: Axis) -> None:
    axes = figure.subplots()
    by_id = {run.id: run for run in runs}
    axes.vlines(
        steps.measured, steps.low, steps.high, color="#cccccc", lw=0.7, label="95% interval"
    )
    _by_phase(axes, [by_id[i] for i in steps.ids], steps.measured, steps.predicted, _order(runs))
    both = np.r_[steps.measured, steps.predicted]
    pad = 0.12 * (np.ptp(both) or 1)
    ends = both.min() - pad, both.max() + pad
    if outcome.is_log:
        ends = both[both > 0].min() / 1.5, both.max() * 1.5
    axes.plot(ends, ends, "k-", lw=0.8, zorder=1)
    outcome.dress(axes, "x", "Measured ")
    outcome.dress(axes, "y", "Predicted ")
    axes.set(xlim=ends, ylim=ends, box_aspect=1)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))


def errors(figure: "Figure", runs: Sequence[Run], own: Replay, guess: Replay, title: str) -> None:
    axes = figure.subplots()
    position = {run.id: i for i, run in enumerate(runs, 1)}
    x = [position[i] for i in own.ids]
    width = min(4, 300 / len(x))
    axes.vlines(
        x, 0, np.abs(own.errors), color=COLOURS[5], alpha=0.6, lw=width, label="each prediction"
    )
    axes.plot(x, own.moving_mae, color=COLOURS[0], label=f"mean of the last {WINDOW}")
    axes.plot(x, guess.moving_mae, "--", color=GREY, label="the same, guessing the mean")
    axes.set(xlabel="Result, in the order recorded", ylabel=fill(f"Error of {title}", 24))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=3)


def comparison(figure: "Figure", analysis: Analysis, title: str) -> None:
    axes = figure.subplots()
    names = sorted(analysis.one_step_ahead, key=lambda name: analysis.one_step_ahead[name].mae or 0)
    series = {"one step ahead": [analysis.one_step_ahead[name].mae or 0.0 for name in names]}
    if analysis.cross_validation:
        tests = [analysis.cross_validation[name][-1] for name in names]
        series[f"{tests[0].folds}-fold test"] = [test.mae for test in tests]
        series["training"] = [test.train_mae for test in tests]
    height = 0.8 / len(series)
    for i, (label, values) in enumerate(series.items()):
        places = np.arange(len(names)) + (i - (len(series) - 1) / 2) * height
        axes.barh(places, values, height, label=label, color=(*COLOURS[:2], "#bbbbbb")[i])
    axes.axvline(analysis.one_step_ahead[BASELINE].mae or 0, color="k", ls=":", lw=0.8)
    axes.set_yticks(range(len(names)), [name.replace("_", " ") for name in names])
    axes.invert_yaxis()
    axes.set_xlabel(f"Mean absolute error of {title}")
    figure.legend(loc="outside upper center", ncols=3)


def sweep(figure: "Figure", analysis: Analysis, title: str) -> None:
    axes = figure.subplots()
    for (name, tests), marker in zip(analysis.cross_validation.items(), cycle(MARKERS[:7])):
        folds, values = [test.folds for test in tests], [test.mae for test in tests]
        axes.plot(folds, values, marker=marker, label=name.replace("_", " "))
    axes.set(xlabel="Folds, k", ylabel=f"Mean absolute error of {title}")
    figure.legend(loc="outside right upper")


def composition(
    figure: "Figure", runs: Sequence[Run], space: SearchSpace, labels: Sequence[str]
) -> None:
    """Shares where only the base varies, and else per cent of the batch's mass."""
    axes = figure.subplots()
    if is_one_blend := all(part.is_additive for part in space.parts[1:]):
        found = [space.parts[0].portion(run.inputs).shares for run in runs]
    else:
        recipes = (Recipe.of(space, run.inputs) for run in runs)
        found = [{n: g / r.total_g for n, g in r.grams.items()} if r else {} for r in recipes]
    components = [name for name in space.materials if any(each.get(name) for each in found)]
    shares = {name: np.array([100 * each.get(name, 0) for each in found]) for name in components}
    largest = sorted(shares, key=lambda name: -shares[name].sum())[:SHOWN_COMPONENTS]
    shown = [name for name in components if name in largest and shares[name].any()]
    start = np.zeros(len(runs))
    bars: list[Any] = []
    for name in shown:
        colour = COLOURS[components.index(name) if len(components) <= len(COLOURS) else len(bars)]
        bars.append(
            axes.barh(labels, shares[name], left=start, color=colour, edgecolor="w", lw=0.5)
        )
        start = start + shares[name]
    if start.min() < 99.99:
        bars.append(axes.barh(labels, 100 - start, left=start, color="#cccccc"))
        shown.append("others")
    axes.invert_yaxis()
    axes.set(xlim=(0, 100), xlabel="Share (%)" if is_one_blend else "Of the batch (wt%)")
    figure.legend(bars, list(map(short, shown)), loc="outside right upper")


def effects(figure: "Figure", found: Sequence[Effect], title: str) -> None:
    axes = figure.subplots()
    places = range(len(found))
    axes.axvline(0, color="k", lw=0.8)
    for place, effect in enumerate(found):
        colour = COLOURS[0] if effect.low > 0 else COLOURS[1] if effect.high < 0 else GREY
        axes.plot([effect.low, effect.high], [place, place], color=colour)
        axes.plot(effect.mean, place, "o", color=colour)
    axes.set_yticks(places, [f"{short(each.input)}: {short(each.change)}" for each in found])
    axes.set(ylim=(len(found) - 0.5, -0.5), xlabel=f"Change in {title}")


def cost(
    figure: "Figure",
    runs: Sequence[Run],
    name: str,
    outcome: Axis,
    cheapest: Sequence[int],
    limits: Sequence[float],
) -> None:
    axes = figure.subplots()
    _limits(axes, limits)
    whole = runs[0].cost is not None
    x = np.array([run.cost if whole else run.agent_cost for run in runs], dtype=float)
    y = np.array([run.numbers[name] for run in runs])
    _by_phase(axes, runs, x, y, _order(runs))
    if (ringed := np.isin([run.id for run in runs], cheapest)).any():
        axes.plot(
            x[ringed], y[ringed], "ko", mfc="none", ms=10, mew=0.7, label="cheapest good runs"
        )
    axes.set_xlabel(f"Cost per kg of {'mixture' if whole else 'curing agent'}")
    outcome.dress(axes, "y")
    figure.legend(loc="outside right upper")


def pareto(
    figure: "Figure", runs: Sequence[Run], front: Sequence[Run], titles: dict[str, str]
) -> None:
    pairs = list(combinations(titles, 2))
    grid = figure.subplots((len(pairs) + 2) // 3, min(len(pairs), 3), squeeze=False)
    for axes, names in zip(grid.flat, pairs, strict=False):
        for chosen, style in ((runs, {"color": "#bbbbbb"}), (front, {"color": COLOURS[1]})):
            axes.plot(
                *np.array([[r.value(n) for r in chosen] for n in names], dtype=float), "o", **style
            )
        for run in front if len(front) <= 30 else ():
            point = tuple(map(run.value, names))
            axes.annotate(str(run.id), point, (4, 4), textcoords="offset points", fontsize=7)
        axes.set(xlabel=fill(titles[names[0]], 24), ylabel=fill(titles[names[1]], 24))
    figure.legend(
        grid[0, 0].lines, ["other runs", "Pareto front"], loc="outside upper center", ncols=2
    )
