"""LASSO's predictions in the four panels of the amino-acid paper's Fig. 8."""

from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.document import COLOURS, number
from campaign.report.axis import Axis
from campaign.report.summary import Analysis
from campaign.report.words import rough
from campaign.validation.replay import FIRST_FIT_RESULTS, WINDOW
from campaign.validation.scores import score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _parity(
    axes: Any, title: str, outcome: Axis, measured: np.ndarray, predicted: np.ndarray
) -> None:
    found = score(measured, predicted)
    axes.plot(measured, predicted, "o", ms=4, color=COLOURS[0])
    axes.axline((measured.mean(), measured.mean()), slope=1, color="k", lw=0.8, zorder=1)
    axes.set_title(f"{title}\nmean error {rough(found.mae, 3)}, R² {number(found.r2, 2)}")
    axes.set(xlabel=f"Measured {outcome.title}", ylabel=f"Predicted {outcome.title}")
    axes.set_aspect("equal", adjustable="datalim")
    axes.locator_params(nbins=5)


def lasso_panels(figure: "Figure", outcome: Axis, analysis: Analysis) -> None:
    """Draw LASSO one step ahead, its errors, one cross-validation, and the closing random runs.

    A test that the campaign has too few results for, or no closing phase for, is left blank.
    """
    ahead, errors, folded, closing = figure.subplots(2, 2).flat
    steps = analysis.one_step_ahead["lasso"]
    _parity(ahead, "(a) One step ahead", outcome, steps.predicted - steps.errors, steps.predicted)
    order = FIRST_FIT_RESULTS + 1 + np.arange(steps.n)
    errors.bar(order, np.abs(steps.errors), color=COLOURS[5], alpha=0.6)
    errors.plot(order, steps.moving_mae, color=COLOURS[0], label=f"mean of the last {WINDOW}")
    errors.set(title="(b) The errors in (a)", ylabel=f"Error of {outcome.difference_title}")
    errors.set_xlabel("Result, in the order recorded")
    errors.locator_params(axis="x", integer=True)
    errors.legend()
    if tests := analysis.cross_validation.get("lasso"):
        test = max(tests, key=lambda each: each.folds)
        title = f"(c) One {test.folds}-fold cross-validation"
        _parity(folded, title, outcome, test.first.measured, test.first.predicted)
    else:
        folded.set_axis_off()
    if last := analysis.closing_check.get("lasso"):
        _parity(closing, "(d) The closing random runs", outcome, last.measured, last.predicted)
    else:
        closing.set_axis_off()
