"""How well a fitted law reproduces each run, from α = 0.05 to 0.95."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign.plugin.scoring import r_squared
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.fitting import Fit
from campaign_thermal.kinetics.holds import fit_hold
from campaign_thermal.kinetics.law import RateLaw
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.run import Floats


@dataclass(frozen=True)
class RunScore:
    """How well one run is predicted. The left-out errors are None where none could be found."""

    r2_conversion: float
    r2_rate: float
    left_out_rmse_conversion: float | None  # with the run's programme left out of the fit
    left_out_rate_error: float | None = None  # the norm of the rate's error over that of the rate


def score_runs(fitted: Sequence[FittedRun], fit: Fit) -> list[RunScore]:
    """A fitted rate law's score on each run."""
    return [_score(each, fit, index) for index, each in enumerate(fitted)]


def left_out_rmse_conversion(scores: Sequence[RunScore]) -> float | None:
    """The root mean square of the runs' left-out errors in α; None if there are none."""
    errors = [s.left_out_rmse_conversion for s in scores if s.left_out_rmse_conversion is not None]
    return float(np.mean(np.square(errors)) ** 0.5) if errors else None


def score_prediction(run: CureRun, predicted: Floats, left_out: Floats | None) -> RunScore:
    """Score the conversion that a law predicts at each row of a run.

    `left_out` is the same prediction by a law that was fitted without the run, or None.
    """
    rows = np.arange(len(run.time_s))[run.rows]
    # Hours spent on a plateau would leave no variance for a model to explain.
    last = 0.95 * (run.final_conversion if run.is_partial_hold else 1.0)
    middle = rows[(run.conversion[rows] >= 0.05) & (run.conversion[rows] <= last)]
    rows = middle if len(middle) > 2 else rows
    rmse = None
    if left_out is not None:
        rmse = float(np.sqrt(np.mean((left_out - run.conversion)[rows] ** 2)))
    return RunScore(
        r2_conversion=r_squared(run.conversion[rows], predicted[rows]) or 0.0,
        r2_rate=r_squared(run.rate_per_s[rows], np.gradient(predicted, run.time_s)[rows]) or 0.0,
        left_out_rmse_conversion=rmse,
    )


def _score(fitted: FittedRun, fit: Fit, index: int) -> RunScore:
    run = fitted.run

    def predict(law: RateLaw) -> Floats:
        if fitted.stall:
            return fit_hold(run, law).conversion
        return run.predicted_conversion(law)

    if fit.left_out_laws is None or fit.left_out_residuals is None:
        return score_prediction(run, predict(fit.law), None)
    score = score_prediction(run, predict(fit.law), predict(fit.left_out_laws[index]))
    return replace(score, left_out_rate_error=float(np.linalg.norm(fit.left_out_residuals[index])))
