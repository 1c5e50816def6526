"""The model-free law of a set of runs, and how well it predicts a run that it has not seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import CureRun, programmes
from campaign_thermal.kinetics.holds import fit_hold
from campaign_thermal.kinetics.isoconversional import log_reduced_times, vyazovkin
from campaign_thermal.kinetics.model_free import ModelFreeLaw
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.kinetics.regression import Regression
from campaign_thermal.kinetics.scores import RunScore, score_prediction
from campaign_thermal.run import Floats

# Outside these conversions the baseline's errors swamp the slope of an Arrhenius line.
_FIRST_ALPHA, _LAST_ALPHA = 0.05, 0.95
_EDGES = np.concatenate(
    [
        [0.0],
        np.geomspace(0.005, _FIRST_ALPHA, 11)[:-1],
        np.linspace(_FIRST_ALPHA, _LAST_ALPHA, 91),
        1 - np.geomspace(1 - _LAST_ALPHA, 0.01, 9)[1:],
    ]
)
_MIDDLES = (_EDGES[1:] + _EDGES[:-1]) / 2
_IS_START = _MIDDLES < _FIRST_ALPHA
_SAMPLES = 9  # of a run's time and temperature across one step of conversion
_ENERGY_BOUNDS_KJ_MOL = (5.0, 500.0)
_USUAL_SPREAD_KJ_MOL = 25.0  # of the energy about its median, over a cure of several steps
_POOLED_STEPS = 9
_END_ORDER_BOUNDS = (1.0, 3.0)
_CHECKED_LEVELS = np.linspace(0.1, 0.9, 9)
WORST_TIME_FACTOR = 2.0


@dataclass(frozen=True, eq=False)
class ModelFreeFit:
    """The law from all runs, with each run's prediction and score."""

    law: ModelFreeLaw
    runs: Sequence[FittedRun]
    scores: Sequence[RunScore]
    time_factor: float  # by which the time to a conversion typically misses in a run left out

    @property
    def adequate(self) -> bool:
        """Whether it times left-out runs well enough for a cure to be planned on it."""
        return self.time_factor <= WORST_TIME_FACTOR


def fit_model_free(fitted: Sequence[FittedRun], robust: bool) -> ModelFreeFit | None:
    """Fit Friedman's line at each conversion, and test it on each programme left out in turn.

    The runs need three or more heating rates and holds. With `robust` the lines are by repeated
    medians. None if the runs share too little of the cure.
    """
    # The end of a hold that stops short may be slowed by the glass, which is no chemistry.
    chemical = [replace(each.run, rows=each.run.chemical_rows) for each in fitted]
    labels = programmes(chemical)
    law = _law_of(chemical, Regression(labels, robust))
    unseen_laws = {}
    for label in set(labels):
        kept = [run for run, own in zip(chemical, labels, strict=True) if own != label]
        unseen_laws[label] = _law_of(kept, Regression(programmes(kept), robust, least_programmes=2))
    runs, scores, log_factors = [], [], []
    for each, run, label in zip(fitted, chemical, labels, strict=True):
        if law is None or (unseen := unseen_laws[label]) is None:
            return None
        predicted, left_out, stall = (
            each.run.predicted_conversion(law),
            run.predicted_conversion(unseen),
            None,
        )
        if each.run.is_partial_hold and (hold := fit_hold(each.run, law)).stall:
            predicted, stall = hold.conversion, hold.stall
            left_out = fit_hold(each.run, unseen).conversion
        runs.append(replace(each, predicted=predicted, stall=stall))
        scores.append(score_prediction(each.run, predicted, left_out))
        log_factors += _log_time_factors(run, unseen)
    if law is None or not log_factors:
        return None
    return ModelFreeFit(law, runs, scores, float(np.exp(np.sqrt(np.mean(np.square(log_factors))))))


def _law_of(runs: Sequence[CureRun], regression: Regression) -> ModelFreeLaw | None:
    """Friedman's line through each run's mean rate over each small step of conversion."""
    levels = np.linspace(_EDGES[:-1], _EDGES[1:], _SAMPLES, axis=1)
    time_s = np.array([run.curve.at(levels, run.curve.time_s) for run in runs])
    kelvin = np.array([run.curve.at(levels, run.curve.temperature_k) for run in runs])
    coldness = 1 / (GAS_CONSTANT_KJ * kelvin)  # (runs, steps, samples)
    duration_s = time_s[..., -1] - time_s[..., 0]
    duration_s[~(duration_s > 0)] = np.nan
    mean_coldness = np.trapezoid(coldness, time_s) / duration_s
    slope, error, _ = regression.slopes_with_errors(mean_coldness, -np.log(duration_s))
    known = np.isfinite(slope) & ~_IS_START & (_MIDDLES < _LAST_ALPHA)
    if known.sum() < 10:
        return None
    overall = vyazovkin(runs, regression=regression).median()
    energy = (
        _shrunk_energies(-slope[known], error[known], overall.value) if overall else -slope[known]
    )
    energy = np.clip(np.interp(_MIDDLES, _MIDDLES[known], energy), *_ENERGY_BOUNDS_KJ_MOL)

    # An induction period releases too little heat to show a rate. Its length is known all the
    # same, so the start takes the integral method's energy, and that method's time in all.
    whole = [run for run in runs if not run.starts_cured and run.curve.conversion[0] < _FIRST_ALPHA]
    start_energy = np.nan
    if whole:
        starts = replace(regression, labels=programmes(whole))
        start_energy = vyazovkin(whole, np.array([_FIRST_ALPHA]), starts).ea_kj_mol[0]
    if np.isfinite(start_energy):
        energy[_IS_START] = np.clip(start_energy, *_ENERGY_BOUNDS_KJ_MOL)

    reduced_s = np.trapezoid(np.exp(-energy[:, np.newaxis] * coldness), time_s)
    log_reduced = regression.centres(np.log(np.where(reduced_s > 0, reduced_s, np.nan)))
    seen = np.isfinite(log_reduced)
    log_a = np.log(np.diff(_EDGES)) - log_reduced
    # A step that no run shows takes the nearest rate at a typical temperature.
    typical = float(np.nanmean(coldness))
    log_rate = np.interp(_MIDDLES, _MIDDLES[seen], (log_a - energy * typical)[seen])
    log_a = log_rate + energy * typical
    if whole:
        log_a[_IS_START] = _matched_start(whole, log_a[_IS_START], energy[0], regression)

    rows = slice(int(np.flatnonzero(seen)[-1]) + 1)
    late = seen & (_MIDDLES[rows][-1] - 0.08 < _MIDDLES)
    order = np.polyfit(np.log(1 - _MIDDLES[late]), log_rate[late], 1)[0] if late.sum() > 2 else 1.0
    # The first step's rate holds to its end, since it stands for the whole induction period.
    alpha = np.append(_EDGES[1], _MIDDLES[rows][1:])
    return ModelFreeLaw(alpha, energy[rows], log_a[rows], float(np.clip(order, *_END_ORDER_BOUNDS)))


def _shrunk_energies(energy_kj_mol: Floats, error_kj_mol: Floats, overall_kj_mol: float) -> Floats:
    """Each step's energy, drawn towards the overall one as far as the runs leave it uncertain.

    Where runs differ in shape, Friedman's slope swings by hundreds of kJ/mol, and extrapolates
    wildly. An error from so few runs is itself rough, so it is pooled with its neighbours'.
    """
    padded = np.pad(np.nan_to_num(error_kj_mol) ** 2, _POOLED_STEPS // 2, "edge")
    variance = np.convolve(padded, np.ones(_POOLED_STEPS) / _POOLED_STEPS, "valid")
    trust = _USUAL_SPREAD_KJ_MOL**2 / (_USUAL_SPREAD_KJ_MOL**2 + variance)
    return np.asarray(overall_kj_mol + trust * (energy_kj_mol - overall_kj_mol))


def _matched_start(
    runs: Sequence[CureRun], log_a: Floats, energy_kj_mol: float, regression: Regression
) -> Floats:
    """The first steps' intercepts, changed so that together they take as long as the runs do."""
    level, energy = np.array([_FIRST_ALPHA]), np.array([energy_kj_mol])
    logs = np.array([log_reduced_times(run, level, energy)[0] for run in runs])
    if not np.isfinite(log_total := float(regression.centres(logs)[0])):
        return log_a
    steps = np.diff(_EDGES)[_IS_START]
    shares = steps * np.exp(-log_a - log_total)
    shares[0] = max(shares[0], 1 - shares[1:].sum())
    return np.asarray(np.log(steps * shares.sum() / shares) - log_total)


def _log_time_factors(run: CureRun, law: ModelFreeLaw) -> list[float]:
    """ln (predicted time / the run's time) to each level, both as if held where the run met it."""
    cured = np.clip(np.maximum.accumulate(run.conversion), 0.0, 1.0)
    energy = np.interp(cured, law.alpha, law.ea_kj_mol)
    coldness = 1 / (GAS_CONSTANT_KJ * run.temperature_k)
    reached = (cured[0] + 0.04 < _CHECKED_LEVELS) & (run.curve.conversion[-1] > _CHECKED_LEVELS)
    factors = []
    for row in np.searchsorted(cured, _CHECKED_LEVELS[reached]).tolist():
        past = slice(row + 1)
        pace = np.exp(np.minimum(energy[past] * (coldness[row] - coldness[past]), 100))
        alpha = np.linspace(cured[0], cured[row], 1000)
        slowness = 1 / (law.rate_per_s(alpha, run.temperature_k[row]) + 1e-200)
        taken_s = np.trapezoid(pace, run.time_s[past])
        factors.append(float(np.log(np.trapezoid(slowness, alpha) / taken_s)))
    return factors
