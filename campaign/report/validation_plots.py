"""Plots of the models' errors, and the four panels of the amino-acid paper's Fig. 8.

Each public function draws on an empty Matplotlib figure. `runs` are in the order of their results,
and a Replay holds each result's prediction from those before it.
"""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.document import COLOURS, GREY, MARKERS, number
from campaign.domain.titles import spelt_out
from campaign.models import BASELINE
from campaign.report.axis import Axis, shortened
from campaign.report.plots import IN_ORDER, arrows_at_limits, points_by_phase
from campaign.report.runs import Run
from campaign.report.summary import Analysis
from campaign.report.words import rough
from campaign.validation.replay import FIRST_FIT_RESULTS, WINDOW, Replay
from campaign.validation.scores import score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _measured_over_predicted(steps: Replay) -> np.ndarray:
    """Return each miss as a ratio. It is NaN where a model predicted 0 or less."""
    predicted = np.where(steps.predicted > 0, steps.predicted, np.nan)
    return (predicted - steps.errors) / predicted


def by_lot(
    figure: "Figure", outcome: Axis, runs: Sequence[Run], steps: Replay, materials: Sequence[str]
) -> None:
    """Draw each result against its prediction, by lot, in a panel for each of the `materials`.

    The prediction is taken out so that an odd lot stands out, and a good recipe does not.
    """
    by_id = {run.id: run for run in runs}
    misses = _measured_over_predicted(steps) if outcome.is_log else -steps.errors
    panels = figure.subplots(len(materials), sharex=True, squeeze=False).flat
    for axes, material in zip(panels, materials, strict=True):
        lots = np.array([by_id[id].lots.get(material, "") for id in steps.ids])
        axes.axhline(1 if outcome.is_log else 0, color="k", lw=0.8)
        for lot, marker in zip(filter(None, dict.fromkeys(lots)), cycle(MARKERS)):
            axes.plot(steps.ids[lots == lot], misses[lots == lot], marker, label=shortened(lot))
        axes.set_yscale("log" if outcome.is_log else "linear")
        axes.legend(
            title=f"Lot of {shortened(material)}", loc="upper left", bbox_to_anchor=(1.02, 1)
        )
        axes.locator_params(axis="x", integer=True)
    figure.supxlabel("Run", fontsize=9)
    if outcome.is_log:
        figure.supylabel(f"Measured ÷ predicted {outcome.term}", fontsize=9)
    else:
        figure.supylabel(f"Measured less predicted {outcome.difference_title}", fontsize=9)


def _parity_frame(axes: Any, outcome: Axis, measured: np.ndarray, predicted: np.ndarray) -> None:
    """Make square axes that hold these values, with the line on which the two agree."""
    both = np.r_[measured, predicted]
    if outcome.is_log:
        ends = both[both > 0].min() / 1.5, both.max() * 1.5
    elif outcome.levels:
        ends = -0.25, len(outcome.levels) - 0.75
    else:
        margin = 0.12 * (np.ptp(both) or 1)
        ends = both.min() - margin, both.max() + margin
    axes.plot(ends, ends, "k-", lw=0.8, zorder=1)
    outcome.apply(axes, "x", "Measured ")
    outcome.apply(axes, "y", "Predicted ")
    axes.set(xlim=ends, ylim=ends, box_aspect=1)


def parity(figure: "Figure", outcome: Axis, runs: Sequence[Run], steps: Replay) -> None:
    """Draw each prediction and its 95 % interval against the result that followed."""
    axes = figure.subplots()
    by_id = {run.id: run for run in runs}
    predicted_runs, x = [by_id[id] for id in steps.ids], steps.measured
    if outcome.levels:  # side by side, or they would hide each other
        x = x + 0.06 * (np.arange(len(x)) % 5 - 2)
    else:
        axes.vlines(x, steps.low, steps.high, color="#cccccc", lw=0.7, label="95% interval")
    points_by_phase(axes, predicted_runs, x, steps.predicted, runs)
    arrows_at_limits(axes, predicted_runs, outcome.name, x, steps.predicted, along="x")
    _parity_frame(axes, outcome, steps.measured, steps.predicted)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))


def _miss_factors(steps: Replay) -> tuple[np.ndarray, np.ndarray]:
    """Return the factor by which each prediction was off, and its moving geometric mean."""
    logs = np.abs(np.log(_measured_over_predicted(steps)))
    moving = [logs[max(0, end - WINDOW) : end].mean() for end in range(1, len(logs) + 1)]
    return np.exp(logs), np.exp(moving)


def _misses_and_trend(steps: Replay, as_factors: bool) -> tuple[np.ndarray, np.ndarray]:
    return _miss_factors(steps) if as_factors else (np.abs(steps.errors), steps.moving_mae)


def _misses(axes: Any, outcome: Axis, x: Any, steps: Replay, as_factors: bool = False) -> None:
    """Draw a bar at `x` for each miss, and their moving mean."""
    misses, trend = _misses_and_trend(steps, as_factors)
    title = f"Error of {outcome.difference_title}"
    if as_factors:
        title = f"Factor by which {outcome.term} was missed"
        axes.set_yscale("log")
    style = {"color": COLOURS[5], "alpha": 0.6, "lw": min(4, 300 / len(x))}
    axes.vlines(x, 1 if as_factors else 0, misses, label="each prediction", **style)
    axes.plot(x, trend, color=COLOURS[0], label=f"mean of the last {WINDOW}")
    axes.set(xlabel=IN_ORDER, ylabel=fill(title, 24))
    axes.locator_params(axis="x", integer=True)


def errors(
    figure: "Figure", outcome: Axis, runs: Sequence[Run], own: Replay, guess: Replay
) -> None:
    """Draw each miss of the outcome's `own` model, and its trend beside that of guessing the mean.

    On a log scale a miss is a factor, or the largest results would drown all the others.
    """
    axes = figure.subplots()
    position = {run.id: i for i, run in enumerate(runs, 1)}
    x = [position[id] for id in own.ids]
    _misses(axes, outcome, x, own, outcome.is_log)
    guess_trend = _misses_and_trend(guess, outcome.is_log)[1]
    axes.plot(x, guess_trend, "--", color=GREY, label="the same, guessing the mean")
    figure.legend(loc="outside upper center", ncols=3)


def model_comparison(figure: "Figure", outcome: Axis, analysis: Analysis) -> None:
    """Draw bars of each model's mean error: one step ahead, in cross-validation and in training."""
    axes = figure.subplots()
    ahead = {model: steps.mae or 0.0 for model, steps in analysis.one_step_ahead.items()}
    models = sorted(ahead, key=ahead.__getitem__)
    series = {"one step ahead": [ahead[model] for model in models]}
    spreads = {}
    if analysis.cross_validation:
        tests = [analysis.cross_validation[model][-1] for model in models]
        tested = f"{tests[0].folds}-fold test"
        series[tested] = [test.mae for test in tests]
        series["training"] = [test.train_mae for test in tests]
        spreads[tested] = [test.mae_sd for test in tests]
        spreads["training"] = [test.train_mae_sd for test in tests]
    height = 0.8 / len(series)
    for i, (label, values) in enumerate(series.items()):
        places = np.arange(len(models)) + (i - (len(series) - 1) / 2) * height
        colour, whiskers = (*COLOURS[:2], "#bbbbbb")[i], {"elinewidth": 0.8}
        axes.barh(
            places,
            values,
            height,
            xerr=spreads.get(label),
            error_kw=whiskers,
            label=label,
            color=colour,
        )
    axes.axvline(ahead[BASELINE], color="k", ls=":", lw=0.8)
    axes.set_yticks(range(len(models)), [spelt_out(model) for model in models])
    axes.invert_yaxis()
    axes.set_xlabel(f"Mean absolute error of {outcome.difference_title}")
    figure.legend(loc="outside upper center", ncols=3)


def error_by_folds(figure: "Figure", outcome: Axis, analysis: Analysis) -> None:
    """Draw each model's cross-validated error against the number of folds."""
    axes = figure.subplots()
    for (model, tests), marker in zip(analysis.cross_validation.items(), cycle(MARKERS[:7])):
        folds, values = [test.folds for test in tests], [test.mae for test in tests]
        axes.plot(folds, values, marker=marker, label=spelt_out(model))
    axes.set(xlabel="Folds, k", ylabel=f"Mean absolute error of {outcome.difference_title}")
    figure.legend(loc="outside right upper")


def _scored_parity(
    axes: Any, title: str, outcome: Axis, measured: np.ndarray, predicted: np.ndarray
) -> None:
    found = score(measured, predicted)
    axes.plot(measured, predicted, "o", ms=4, color=COLOURS[0])
    _parity_frame(axes, outcome, measured, predicted)
    axes.set_title(f"{title}\nmean error {rough(found.mae, 3)}, R² {number(found.r2, 2)}")


def lasso_panels(figure: "Figure", outcome: Axis, analysis: Analysis) -> None:
    """Draw LASSO one step ahead, its errors, one cross-validation, and the closing random runs.

    A test that the campaign has too few results for, or no closing phase for, is left blank.
    """
    ahead, missed, folded, closing = figure.subplots(2, 2).flat
    steps = analysis.one_step_ahead["lasso"]
    _scored_parity(
        ahead, "(a) One step ahead", outcome, steps.predicted - steps.errors, steps.predicted
    )
    _misses(missed, outcome, FIRST_FIT_RESULTS + 1 + np.arange(steps.n), steps)
    missed.set_title("(b) The errors in (a)")
    missed.legend()
    if tests := analysis.cross_validation.get("lasso"):
        test = max(tests, key=lambda each: each.folds)
        title = f"(c) One {test.folds}-fold cross-validation"
        _scored_parity(folded, title, outcome, test.first.measured, test.first.predicted)
    else:
        folded.set_axis_off()
    if last := analysis.closing_check.get("lasso"):
        _scored_parity(
            closing, "(d) The closing random runs", outcome, last.measured, last.predicted
        )
    else:
        closing.set_axis_off()
