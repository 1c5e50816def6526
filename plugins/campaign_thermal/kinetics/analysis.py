"""The whole kinetic analysis of a set of runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics import checks
from campaign_thermal.kinetics.cure_run import CureRun, count_programmes, programmes
from campaign_thermal.kinetics.families import families
from campaign_thermal.kinetics.fitting import Fit, choose_fit, fit_families, reference_temperature_k
from campaign_thermal.kinetics.isoconversional import (
    ALPHA_LEVELS,
    EnergyCurve,
    Estimate,
    Kissinger,
    friedman,
    kas,
    kissinger,
    starink,
    vyazovkin,
)
from campaign_thermal.kinetics.landmarks import landmarks
from campaign_thermal.kinetics.malek import Malek, malek
from campaign_thermal.kinetics.misfit import CurveMisfit, Misfit, PointMisfit
from campaign_thermal.kinetics.model_free_fit import ModelFreeFit, fit_model_free
from campaign_thermal.kinetics.refinement import FittedRun, refine
from campaign_thermal.kinetics.regression import LEAST_PROGRAMMES, Regression
from campaign_thermal.kinetics.scores import RunScore, left_out_rmse_conversion, score_runs

_MOST_TAIL_SHARE = 0.06  # of the heat
MODEL_FREE = "model-free"
# A rate law that passes is the safer to extrapolate, so it yields only to a clear gain.
_CLEAR_GAIN_RATIO = 0.6
_NEGLIGIBLE_ERROR = 0.005  # in conversion
ENERGY_METHODS = {"friedman": friedman, "kas": kas, "starink": starink, "vyazovkin": vyazovkin}


@dataclass(frozen=True)
class FitOptions:
    """What the user fixed about the analysis."""

    model: str | None = None  # a family's key, or MODEL_FREE; None compares them all
    fixed_ea_kj_mol: float | None = None
    heat_is_given: bool = False  # the user stated the full heat by which isotherms are divided


@dataclass(frozen=True, eq=False)
class Candidate:
    """One fitted rate law, with its score on each run."""

    fit: Fit
    scores: Sequence[RunScore]

    @property
    def left_out_rate_error(self) -> float | None:
        """The rate's relative error in programmes left out of the fit; None with too few."""
        return None if self.fit.left_out_laws is None else self.fit.score**0.5

    @property
    def left_out_rmse_conversion(self) -> float | None:
        """The error in α in programmes left out of the fit; None with too few."""
        return left_out_rmse_conversion(self.scores)


@dataclass(frozen=True, eq=False)
class Modelling:
    """The rate laws that were fitted, the best of them, and whether it may be used to predict."""

    candidates: Sequence[Candidate]
    chosen: Candidate
    runs: Sequence[FittedRun]
    adequate: bool


@dataclass(frozen=True, eq=False)
class Kinetics:
    """All that the analysis found about one resin.

    A result that the runs do not support is None or empty, and `warnings` says why.
    """

    runs: Sequence[CureRun]
    excluded: Sequence[tuple[str, str]] = ()  # a run's name, and the reason
    warnings: Sequence[str] = ()
    kissinger: Kissinger | None = None
    energies: dict[str, EnergyCurve] = field(default_factory=dict)
    ea_kj_mol: Estimate | None = None  # Friedman's median from α = 0.1 to 0.9
    malek: Malek | None = None
    modelling: Modelling | None = None
    model_free: ModelFreeFit | None = None
    predicts_model_free: bool = False  # whether `--save` keeps that, in place of the rate law

    @property
    def enthalpy_j_g(self) -> float | None:
        """The runs' median heat of full cure; None if none has heat flow and a mass."""
        heats = [run.full_heat for run in self.runs if run.per_mass]
        return float(np.median(heats)) if heats else None


def analyse(runs: Sequence[CureRun], settings: FitOptions) -> Kinetics:
    """Find the activation energies, rate laws and model-free law of one resin's runs.

    Runs that support no model raise nothing: the result then holds the runs and a warning.
    """
    if refusal := _refusal(runs, settings):
        if checks.too_few_programmes(runs):
            runs = _with_tails(runs)
        return _without_model(runs, refusal)
    fits = _fit_models(runs, settings)
    best = choose_fit(fits)
    fitted = refine(runs, best)
    if cut := [each.run for each in fitted if checks.is_cut_too_short(each)]:
        kept = [run for run, each in zip(runs, fitted, strict=True) if each.run not in cut]
        rest = analyse(kept, settings)
        excluded = [(run.name, checks.CUT_SHORT_REASON) for run in cut]
        return replace(rest, excluded=[*excluded, *rest.excluded])
    runs = [each.run for each in fitted]
    if refusal := checks.never_cured(runs) or _mixed_materials(runs):
        return _without_model(runs, refusal)

    fits = [best if fit.family == best.family else fit for fit in fits]
    candidates = [Candidate(fit, score_runs(fitted, fit)) for fit in fits]
    chosen = candidates[fits.index(best)]
    chemical = [replace(f.run, rows=f.run.chemical_rows) if f.stall else f.run for f in fitted]
    peaks = _kissinger(runs)
    has_stray = checks.has_stray_peak(_straightest_line(runs))
    peak_jumps = checks.has_stray_peak(peaks) and not has_stray
    # Among three programmes there is no telling which one strays.
    ramps = [run for run in runs if run.is_ramp]
    robust = has_stray and count_programmes(ramps) > LEAST_PROGRAMMES
    regression = Regression(programmes(runs), robust)
    curves = {
        name: method(chemical, ALPHA_LEVELS, regression) for name, method in ENERGY_METHODS.items()
    }
    energies = {name: curve for name, curve in curves.items() if curve.median()}
    overall = energies["friedman"].median() if "friedman" in energies else None
    poor = checks.poor_fit_reason(runs, chosen.scores)
    model_free = None if checks.too_few_programmes(runs) else fit_model_free(fitted, robust)
    predicts_model_free = model_free is not None and _prefers_model_free(
        model_free, chosen, poor is None, settings
    )
    predicted_runs = model_free.runs if model_free and predicts_model_free else fitted
    warnings = [
        _prediction_warning(poor, model_free if predicts_model_free else None),
        checks.stray_peak_warning(peaks, robust) if peaks and has_stray else None,
        checks.PEAK_JUMPS_WARNING if peak_jumps else None,
        checks.several_steps_warning(energies["friedman"]) if overall else None,
        *checks.enthalpy_warnings(runs),
        *map(checks.unfinished_warning, predicted_runs),
        *map(checks.fast_start_warning, fitted),
    ]
    shape = _malek(chemical, settings.fixed_ea_kj_mol or (overall.value if overall else 0.0))
    if shape and poor and settings.model in (None, MODEL_FREE):
        shape = replace(shape, points_to=None)  # the test presumes a single step
    return Kinetics(
        runs=runs,
        warnings=[warning for warning in warnings if warning],
        kissinger=None if peak_jumps else _kissinger(runs, robust),
        energies=energies,
        ea_kj_mol=overall,
        malek=shape,
        modelling=Modelling(candidates, chosen, fitted, adequate=poor is None),
        model_free=model_free,
        predicts_model_free=predicts_model_free,
    )


def _malek(runs: Sequence[CureRun], ea_kj_mol: float) -> Malek | None:
    """Málek's test on the runs that show the whole cure; None without any, or without an energy."""
    whole = [
        run
        for run in runs
        if run.final_conversion > checks.LEAST_FINAL_ALPHA and not run.starts_cured
    ]
    return malek(whole, ea_kj_mol) if whole and ea_kj_mol > 0 else None


def _prefers_model_free(
    model_free: ModelFreeFit, best: Candidate, is_adequate: bool, settings: FitOptions
) -> bool:
    """Whether predictions should be model-free rather than by the best rate law."""
    if settings.model or settings.fixed_ea_kj_mol:
        return settings.model == MODEL_FREE
    model_free_error = left_out_rmse_conversion(model_free.scores)
    law_error = best.left_out_rmse_conversion
    if model_free_error is None or law_error is None:
        return False
    if not is_adequate:
        return model_free.adequate or model_free_error < law_error
    gains_clearly = model_free_error < _CLEAR_GAIN_RATIO * law_error
    return model_free.adequate and law_error > _NEGLIGIBLE_ERROR and gains_clearly


def _prediction_warning(poor_fit: str | None, model_free: ModelFreeFit | None) -> str | None:
    """What to say of the law that predicts: `model_free` if given, or else the rate law."""
    if model_free is None:
        return f"{poor_fit} Do not plan a cure on it." if poor_fit else None
    if model_free.adequate:
        if poor_fit is None:
            return None
        return f"{poor_fit} Predictions are model-free, and do not use that law."
    return (
        f"{poor_fit or ''} The model-free prediction misses the times of a run that it has not "
        f"seen by a factor of {model_free.time_factor:.1f}. Do not plan a cure on these runs."
    ).strip()


def _refusal(runs: Sequence[CureRun], settings: FitOptions) -> str | None:
    """Why no model should be fitted to these runs; None if one may be."""
    too_few = checks.too_few_programmes(runs)
    if too_few and not (runs and settings.fixed_ea_kj_mol):
        return too_few
    # The conversion of a calorimeter's run that is cut short is known only once it is fitted.
    are_tables = all(run.heat_flow is None for run in runs)
    if are_tables and (refusal := checks.never_cured(runs)):
        return refusal
    return _mixed_materials([run for run in runs if run.ends_on_baseline])


def _mixed_materials(runs: Sequence[CureRun]) -> str | None:
    if checks.too_few_programmes(runs):
        return None
    return checks.mixed_materials(runs, _straightest_line(runs))


def _without_model(runs: Sequence[CureRun], reason: str) -> Kinetics:
    """The result that holds only the complete runs, and the reason why it holds no more."""
    kept = [run for run in runs if run.ends_on_baseline]
    return Kinetics(
        runs=kept,
        excluded=[(run.name, checks.CUT_SHORT_REASON) for run in runs if run not in kept],
        warnings=[reason, *checks.enthalpy_warnings(kept)],
    )


def _with_tails(runs: Sequence[CureRun]) -> list[CureRun]:
    """Each ramp fitted alone, to recover the heat in the tails that its limits cut off."""

    def completed(run: CureRun) -> CureRun:
        if run.baseline_is_given or run.heat_flow is None or not run.is_ramp:
            return run
        (fitted,) = refine([run], _fit_models([run], FitOptions("kamal-sourour"))[0])
        change = abs(fitted.run.full_heat / run.full_heat - 1)
        return fitted.run if change < _MOST_TAIL_SHARE else run

    return [completed(run) if run.ends_on_baseline else run for run in runs]


def _fit_models(runs: Sequence[CureRun], settings: FitOptions) -> list[Fit]:
    misfit: Misfit
    if all(run.rate_is_given for run in runs) or any(run.starts_cured for run in runs):
        misfit = PointMisfit.of_tables(runs)
    else:
        misfit = CurveMisfit.of(runs, settings.heat_is_given)
    key = None if settings.model == MODEL_FREE else settings.model
    offered = families(key, reference_temperature_k(runs), settings.fixed_ea_kj_mol)
    return fit_families(offered, runs, misfit)


def _kissinger(runs: Sequence[CureRun], robust: bool = False) -> Kissinger | None:
    """Kissinger's line through the ramps' peaks; None with under three heating rates."""
    ramps = [run for run in runs if run.is_ramp]
    if checks.too_few_programmes(ramps):
        return None
    return kissinger(ramps, np.array([landmarks(run).peak_c + ZERO_C_K for run in ramps]), robust)


def _straightest_line(runs: Sequence[CureRun]) -> Kissinger | None:
    """Kissinger's line through the ramps' peaks, or through their mean temperatures of cure.

    A stray run or another material moves both. In a cure of several steps only the peak jumps,
    as one step or another comes out highest.
    """
    if (peaks := _kissinger(runs)) is None:
        return None
    ramps = [run for run in runs if run.is_ramp]
    means_k = [np.nanmean(run.curve.at(ALPHA_LEVELS, run.curve.temperature_k)) for run in ramps]
    lines = filter(None, (peaks, kissinger(ramps, np.array(means_k))))
    return min(lines, key=lambda line: float(np.abs(line.off_line_k).max()))
