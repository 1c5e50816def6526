"""Errors on held-out results, and the width of interval that they call for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from campaign.plugin.scoring import r_squared, variance_calibration
from campaign_tg.ensemble.folds import (
    CASES,
    NEW_BOTH,
    NEW_HARDENER,
    NEW_RESIN,
    NEW_SOURCE,
    Fold,
    case_of_rows,
)
from campaign_tg.ensemble.rows import Estimate, Method, Rows

# A model's own error estimate counts as this many held-out pairs, which steadies a small table.
OWN_WEIGHT = 3
# One that stands on the built-in prior has been tested on other papers, so it counts for more.
OWN_WEIGHT_WITH_PRIOR = 10


@dataclass(frozen=True)
class HeldOut:
    """One fold's predictions, for the rows with these numbers."""

    rows: np.ndarray
    estimate: Estimate
    training_mean_c: float


@dataclass(frozen=True)
class Score:
    """The errors of one test. `mae` and `mae_of_mean` are in K. Its fields are keys of --json."""

    mae: float
    mape: float | None
    """Per cent of Tg in °C, as in the paper; None if a Tg is within 1 K of 0 °C."""
    r2: float | None
    """None if all the results are equal."""
    mae_of_mean: float
    """The error of always guessing the mean of the training rows."""
    coverage: float
    """The share of results in their 95 % interval, each sized without that fold's errors."""
    pairs: int
    """How many different mixtures were predicted."""


def hold_out(method: Method, mixtures: Rows, tg_c: np.ndarray, job: tuple[str, Fold]) -> HeldOut:
    """Fit the method to a fold's training rows, and predict its test rows.

    `job` is the name of the test and the fold. For one of CASES, only the test rows that are truly
    in that case are predicted, which may be none.
    """
    scheme, fold = job
    training, rows = mixtures.take(fold.train), fold.test
    if scheme in CASES:
        # Holding out a pair can take a molecule's only result with it, and that is another case.
        rows = rows[case_of_rows(mixtures.take(rows), training) == scheme]
    estimate = (
        method(training, tg_c[fold.train]).predict(mixtures.take(rows))
        if len(rows)
        else Estimate(np.empty(0), np.empty(0))
    )
    return HeldOut(rows, estimate, float(tg_c[fold.train].mean()))


def _independent_groups(scheme: str, mixtures: Rows) -> np.ndarray:
    """A label for each row. Rows of one new molecule or source share its error, and count once."""
    if scheme == NEW_SOURCE:
        return mixtures.sources
    if scheme == NEW_RESIN:
        return mixtures.resins.molecule_of_row
    if scheme == NEW_HARDENER:
        return mixtures.hardeners.molecule_of_row
    if scheme == NEW_BOTH:
        return min(mixtures.sides, key=lambda side: len(side.identities)).molecule_of_row
    return mixtures.mixture_of_row


class Validation:
    """One test's held-out predictions, pooled over its folds and repeats.

    `rows`, `measured_c` and `predicted_c` have an entry for each prediction. `own_weight` is how
    many held-out mixtures the model's own standard deviation counts for in an interval.
    """

    def __init__(
        self,
        scheme: str,
        held_out: Sequence[HeldOut],
        mixtures: Rows,
        tg_c: np.ndarray,
        own_weight: int = OWN_WEIGHT,
    ) -> None:
        self._own_weight = own_weight
        self._held_out = [each for each in held_out if len(each.rows)]
        self.rows = np.array([row for each in held_out for row in each.rows], dtype=int)
        self.measured_c = tg_c[self.rows]
        self.predicted_c = np.array([tg for each in held_out for tg in each.estimate.tg_c])
        sd_k = np.array([sd for each in held_out for sd in each.estimate.sd_k])
        self._z = (self.predicted_c - self.measured_c) / sd_k
        self._mixture_of_row = mixtures.mixture_of_row[self.rows]
        self._evidence = _independent_groups(scheme, mixtures)[self.rows]

    def interval_factor(self, without_rows: Sequence[int] | np.ndarray = ()) -> float:
        """Return half the width of a 95 % interval, in the model's standard deviations.

        It is the root mean square of the standardised errors, leaving out `without_rows`, times
        Student's t for the number of independent mixtures, molecules or sources.
        """
        used = ~np.isin(self.rows, without_rows)
        count = len(np.unique(self._mixture_of_row[used]))
        scale = np.sqrt(variance_calibration(self._z[used], self._own_weight, count))
        freedom = len(np.unique(self._evidence[used])) + self._own_weight
        return float(scale * stdtrit(freedom, 0.975))  # the quantile of Student's t

    def member_score(self, model: str) -> tuple[float | None, float | None]:
        """Return the MAE in K and the R² of one of the paper's models alone.

        Both are None where nothing could be held out.
        """
        if not len(self.rows):
            return None, None
        predicted_c = np.concatenate([each.estimate.members_c[model] for each in self._held_out])
        mae_k = float(np.abs(predicted_c - self.measured_c).mean())
        return mae_k, r_squared(self.measured_c, predicted_c)

    def score(self) -> Score | None:
        """Return the test's errors, or None if there were too few molecules to run it."""
        if not len(self.rows):
            return None
        sizes = [len(each.rows) for each in self._held_out]
        factors = np.repeat([self.interval_factor(each.rows) for each in self._held_out], sizes)
        means_c = np.repeat([each.training_mean_c for each in self._held_out], sizes)
        errors_k, size_c = np.abs(self.predicted_c - self.measured_c), np.abs(self.measured_c)
        return Score(
            mae=float(errors_k.mean()),
            mape=float(100 * np.mean(errors_k / size_c)) if size_c.min() >= 1 else None,
            r2=r_squared(self.measured_c, self.predicted_c),
            mae_of_mean=float(np.abs(means_c - self.measured_c).mean()),
            coverage=float(np.mean(np.abs(self._z) <= factors)),
            pairs=len(np.unique(self._mixture_of_row)),
        )
