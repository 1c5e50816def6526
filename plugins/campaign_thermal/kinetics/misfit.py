"""How far a rate law is from a set of runs, as residuals of shape (runs, points).

The residuals are of rates: those of conversion are so correlated that they give intervals ten
times too narrow. Each run's are divided by the norm of its own rates, so all runs weigh the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.law import Histories, RateLaw, solve
from campaign_thermal.kinetics.smoothing import reaction_progress
from campaign_thermal.run import Floats
from campaign_thermal.shapes import integral

Mask = NDArray[np.bool_]

_BINS = 160
_LEAD_IN_STEPS = 20  # unweighted steps before the fitted rows, so that earlier cure still counts
_TABLE_ROWS = 800


@dataclass(frozen=True, eq=False)
class Misfit:
    """The runs' rates and weights; a subclass says how a law predicts them."""

    signal: Floats
    weight: Floats  # 0 pads a short run

    def residuals(self, law: RateLaw) -> Floats:
        """Measured less predicted rates, weighted; shape (runs, points)."""
        raise NotImplementedError

    def objective(self, law: RateLaw) -> Floats:
        """What a fit minimises: the residuals, and then any further columns."""
        return self.residuals(law)

    def with_drawn_baselines(self, unexplained: Mask) -> Self:
        """A copy in which the runs marked `unexplained` keep the baseline drawn beforehand.

        They are the runs that no model fits within their noise. Here there is no baseline to keep.
        """
        return self

    def only(self, kept: Mask) -> Self:
        """A copy that holds only the runs marked in `kept`, of shape (runs,)."""
        return _rows_of(self, kept)

    def with_outlier_weights(self, outlier_weights: Floats) -> Self:
        """A copy that weights each point, from 0 to 1, when it solves for heat and baseline."""
        return self


@dataclass(frozen=True, eq=False)
class PointMisfit(Misfit):
    """The law evaluated at known conversions and temperatures: nothing is integrated."""

    conversion: Floats
    temperature_k: Floats

    @classmethod
    def of_smoothed(cls, runs: Sequence[CureRun]) -> PointMisfit:
        """The misfit at 40 points of each smoothed run: cheap, and good for finding a start."""
        points = []
        for run in runs:
            curve = run.curve
            last = min(curve.conversion[-1], run.conversion[run.chemical_rows].max())
            alpha = np.linspace(curve.conversion[0], last, 42)[1:-1]
            points.append(
                (curve.at(alpha, curve.rate_per_s), alpha, curve.at(alpha, curve.temperature_k))
            )
        return cls._of(points)

    @classmethod
    def of_tables(cls, runs: Sequence[CureRun]) -> PointMisfit:
        """The misfit at the rows of tables that give the rate too, or start after the cure did."""
        points = []
        for run in runs:
            rows = _fitted_rows(run)
            rows = rows[(run.conversion[rows] > 1e-4) & (run.conversion[rows] < 0.995)]
            rows = rows[:: len(rows) // _TABLE_ROWS + 1]
            points.append((run.rate_per_s[rows], run.conversion[rows], run.temperature_k[rows]))
        return cls._of(points)

    @classmethod
    def _of(cls, points: Sequence[tuple[Floats, Floats, Floats]]) -> PointMisfit:
        rates, conversions, temperatures = zip(*points, strict=True)
        weights = [np.full(len(rate), 1 / np.linalg.norm(rate)) for rate in rates]
        return cls(
            _stack(rates), _stack(weights), _stack(conversions), _stack(temperatures, "edge")
        )

    def residuals(self, law: RateLaw) -> Floats:
        """Measured less predicted rates, weighted; shape (runs, points)."""
        return self.weight * (self.signal - law.rate_per_s(self.conversion, self.temperature_k))


@dataclass(frozen=True, eq=False)
class CurveMisfit(Misfit):
    """The law integrated along each run, against the run's signal averaged in bins.

    A calorimeter's signal is heat × rate + baseline, and the baseline of a ramp is a quadratic plus
    a step in α; that of a hold is a line. Heat and baseline are linear, so they are solved for at
    each trial of the law (variable projection). Limits chosen beforehand would cut the tails and
    bias m and n.
    """

    histories: Histories
    net_rate: Floats  # the signal less the baseline drawn beforehand
    conversion: Floats  # at the bins' ends, by that baseline
    conversion_weight: Floats  # of those conversions, where they are matched
    keeps_drawn_baseline: Mask  # (runs,): whose conversion the fit must match too
    clock: Floats  # each bin's middle, from -1 to 1 over the fitted rows
    outlier_weights: Floats  # from 0 to 1, for each bin
    free: Mask  # (runs, 5): which of the coefficients of `signal_terms` are solved for
    heat: Floats  # (runs,), what the signal was divided by
    shares_heat: Mask  # (runs,): cannot show its own full heat, so takes that of the others

    @classmethod
    def of(cls, runs: Sequence[CureRun], heat_is_given: bool = False) -> CurveMisfit:
        """The misfit of the runs in bins. With `heat_is_given`, no hold's full heat is fitted."""
        bins = _Bins(*map(_stack, zip(*map(_bin, runs), strict=True)))
        calorimetric = np.array([run.heat_flow is not None for run in runs])
        ramp = np.array([run.is_ramp for run in runs])
        movable = np.array([not run.baseline_is_given for run in runs]) & calorimetric
        partial = np.array([run.is_partial_hold for run in runs]) & calorimetric
        own_heat = movable & ~partial & (ramp | (not heat_is_given))
        has_slope, has_bend = movable & ~partial, movable & ramp
        coldness = _stack([row[row > 0] for row in bins.coldness], "edge")
        return cls(
            signal=bins.signal,
            weight=bins.weight,
            histories=Histories(coldness, bins.mean_coldness, bins.step_s),
            net_rate=bins.net_rate,
            conversion=bins.conversion,
            conversion_weight=bins.conversion_weight,
            keeps_drawn_baseline=np.zeros(len(runs), dtype=bool),
            clock=bins.clock,
            outlier_weights=np.ones_like(bins.weight),
            free=np.column_stack([own_heat, movable, has_slope, has_bend, has_bend]),
            heat=np.array([run.full_heat for run in runs]),
            shares_heat=partial & (not heat_is_given),
        )

    def with_outlier_weights(self, outlier_weights: Floats) -> Self:
        """A copy that weights each bin, from 0 to 1, when it solves for heat and baseline."""
        return replace(self, outlier_weights=outlier_weights)

    def with_drawn_baselines(self, unexplained: Mask) -> Self:
        """A copy in which the runs marked `unexplained` keep the baseline drawn beforehand.

        A free baseline would swallow the model's error in them. Their conversion counts beside
        their rate: a small error of rate that keeps its sign adds up to a large error in the time
        to cure.
        """
        return replace(
            self,
            signal=np.where(unexplained[:, np.newaxis], self.net_rate, self.signal),
            free=self.free & ~unexplained[:, np.newaxis],
            shares_heat=self.shares_heat & ~unexplained,
            keeps_drawn_baseline=unexplained,
        )

    def residuals(self, law: RateLaw) -> Floats:
        """The signal less the best multiple of the law's rate and the best baseline, weighted.

        The shape is (runs, bins).
        """
        return self.objective(law)[:, : self.signal.shape[1]]

    def objective(self, law: RateLaw) -> Floats:
        """The residuals, and then those of conversion if any run keeps its drawn baseline."""
        alpha = solve(law, self.histories)
        terms, coefficients = self._project(alpha)
        rates = self.weight * (self.signal - np.einsum("rk,rkp->rp", coefficients, terms))
        if not self.keeps_drawn_baseline.any():
            return rates
        weight = self.conversion_weight * self.keeps_drawn_baseline[:, np.newaxis]
        return np.hstack([rates, weight * (self.conversion - alpha)])

    def coefficients(self, law: RateLaw) -> Floats:
        """The best multiple of each of `signal_terms`; shape (runs, 5)."""
        return self._project(solve(law, self.histories))[1]

    def _project(self, alpha: Floats) -> tuple[Floats, Floats]:
        """The terms of the signal for these conversions, and their least-squares coefficients."""
        rate = np.diff(alpha) / np.maximum(self.histories.step_s, 1e-12)
        terms = signal_terms(rate, (alpha[:, 1:] + alpha[:, :-1]) / 2, self.clock)
        weights = self.weight**2 * self.outlier_weights
        weighted = terms * weights[:, np.newaxis] * self.free[..., np.newaxis]
        normal = weighted @ terms.transpose(0, 2, 1) * self.free[:, np.newaxis]
        diagonal = np.einsum("rkk->rk", normal)
        # A view: this ridge keeps `normal` solvable, and pins the fixed terms to zero.
        diagonal += 1e-10 * diagonal + 1e-20 + ~self.free

        def solved(scale: Floats) -> Floats:
            left = self.signal - scale[:, np.newaxis] * rate
            found = np.linalg.solve(normal, weighted @ left[..., np.newaxis])[..., 0]
            found[:, 0] += scale
            return np.asarray(found, dtype=float)

        coefficients = solved(np.ones(len(rate)))
        known = self.free[:, 0]
        if self.shares_heat.any() and known.any():
            full_heat = np.median((coefficients[:, 0] * self.heat)[known])
            coefficients = solved(np.where(self.shares_heat, full_heat / self.heat, 1.0))
        return terms, coefficients


def signal_terms(rate_per_s: Floats, conversion: Floats, clock: Floats) -> Floats:
    """The five terms that add up to a calorimeter's signal; shape (..., 5, points).

    They are the reaction's rate, and then the baseline's constant, slope, bend and step with
    conversion. `clock` is from `scaled_time`.
    """
    return np.stack([rate_per_s, np.ones_like(clock), clock, clock**2, conversion], axis=-2)


def scaled_time(run: CureRun, time_s: Floats) -> Floats:
    """Times scaled so that the run's fitted rows span -1 to 1."""
    start_s, end_s = run.time_s[run.rows][[0, -1]]
    return np.asarray(2 * (time_s - start_s) / (end_s - start_s) - 1)


def _fitted_rows(run: CureRun) -> NDArray[np.intp]:
    return np.arange(len(run.time_s))[run.chemical_rows]


class _Bins(NamedTuple):
    signal: Floats
    net_rate: Floats
    weight: Floats
    clock: Floats
    step_s: Floats
    mean_coldness: Floats
    coldness: Floats  # these three at the bins' ends
    conversion: Floats
    conversion_weight: Floats


def _bin(run: CureRun) -> _Bins:
    """Average a run in bins that are narrow where it cures fast."""
    rows = _fitted_rows(run)
    progress = reaction_progress(run.time_s[rows], run.conversion[rows])
    fitted = rows[np.searchsorted(progress, np.linspace(0, 1, _BINS + 1))]
    edges = np.union1d(np.linspace(0, rows[0], _LEAD_IN_STEPS).astype(int), fitted)
    step_s = np.diff(run.time_s[edges])
    coldness = 1 / (GAS_CONSTANT_KJ * run.temperature_k)

    def mean(signal: Floats) -> Floats:
        return np.diff(integral(run.time_s, signal)[edges]) / step_s

    rate = np.diff(run.conversion[edges]) / step_s
    signal = rate
    if run.heat_flow is not None and not run.baseline_is_given:
        signal = mean(run.heat_flow / run.full_heat)
    weight = np.where(edges[:-1] >= rows[0], np.sqrt(step_s), 0.0)
    clock = scaled_time(run, run.time_s[edges[:-1]] + step_s / 2)
    weight /= np.linalg.norm(weight * rate)
    alpha = run.conversion[edges]
    is_mid_cure = (np.abs(alpha - 0.5) < 0.45) & (edges > rows[0])
    middle = np.where(is_mid_cure, np.sqrt(np.append(0, step_s)), 0.0)
    spread = np.linalg.norm(middle * (alpha - np.average(alpha, weights=middle**2 + 1e-30)))
    at_ends = (coldness[edges], alpha, middle / (spread or 1.0))
    return _Bins(signal, rate, weight, clock, step_s, mean(coldness), *at_ends)


def _stack(rows: Sequence[Floats], mode: Any = "constant") -> Floats:
    """Rows of different lengths as one array, padded at the end as by `np.pad`."""
    length = max(map(len, rows))
    return np.array([np.pad(row, (0, length - len(row)), mode) for row in rows])


def _rows_of(value: Any, kept: Mask) -> Any:
    """An array, or every array in a dataclass, cut down to the runs that are kept."""
    if isinstance(value, np.ndarray):
        return value[kept]
    return replace(value, **{f.name: _rows_of(getattr(value, f.name), kept) for f in fields(value)})
