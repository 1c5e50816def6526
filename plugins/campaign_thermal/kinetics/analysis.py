"""The whole kinetic analysis of a set of runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from campaign_thermal.kinetics import checks
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.families import families
from campaign_thermal.kinetics.fitting import Fit, choose, fit_families, reference_temperature_k
from campaign_thermal.kinetics.isoconversional import (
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
from campaign_thermal.kinetics.law import ZERO_C_K
from campaign_thermal.kinetics.malek import Malek, malek
from campaign_thermal.kinetics.misfit import CurveMisfit, Misfit, PointMisfit
from campaign_thermal.kinetics.refinement import FittedRun, refine
from campaign_thermal.kinetics.scores import RunScore, left_out_rmse_conversion, score_runs

_MOST_TAILS = 0.06  # of the heat
METHODS = {"friedman": friedman, "kas": kas, "starink": starink, "vyazovkin": vyazovkin}


@dataclass(frozen=True)
class Settings:
    model: str | None = None  # a family's key; None compares them all
    fixed_ea_kj_mol: float | None = None
    heat_is_given: bool = False  # the user stated the full heat by which isotherms are divided


@dataclass(frozen=True, eq=False)
class Candidate:
    fit: Fit
    scores: Sequence[RunScore]

    @property
    def left_out_rate_error(self) -> float | None:
        return None if self.fit.left_out_laws is None else self.fit.score**0.5

    @property
    def left_out_rmse_conversion(self) -> float | None:
        return left_out_rmse_conversion(self.scores)


@dataclass(frozen=True, eq=False)
class Modelling:
    candidates: Sequence[Candidate]
    chosen: Candidate
    runs: Sequence[FittedRun]
    adequate: bool


@dataclass(frozen=True, eq=False)
class Kinetics:
    """Whatever the runs do not support is None or empty, and `warnings` says why."""

    runs: Sequence[CureRun]
    excluded: Sequence[tuple[str, str]] = ()  # a run's name, and the reason
    warnings: Sequence[str] = ()
    kissinger: Kissinger | None = None
    energies: dict[str, EnergyCurve] = field(default_factory=dict)
    ea_kj_mol: Estimate | None = None  # Friedman's median from α = 0.1 to 0.9
    malek: Malek | None = None
    modelling: Modelling | None = None

    @property
    def enthalpy_j_g(self) -> float | None:
        """The median heat of full cure."""
        heats = [run.full_heat for run in self.runs if run.per_mass]
        return float(np.median(heats)) if heats else None


def analyse(runs: Sequence[CureRun], settings: Settings) -> Kinetics:
    if refusal := _refusal(runs, settings):
        return _without_model(_with_tails(runs) if checks.too_few(runs) else runs, refusal)
    fits = _fit_all(runs, settings)
    best = choose(fits)
    fitted = refine(runs, best)
    if cut := [each.run for each in fitted if checks.is_cut_too_short(each)]:
        kept = [run for run, each in zip(runs, fitted, strict=True) if each.run not in cut]
        rest = analyse(kept, settings)
        return replace(rest, excluded=[*((r.name, checks.CUT_SHORT) for r in cut), *rest.excluded])
    runs = [each.run for each in fitted]
    if refusal := checks.never_cured(runs) or _mixed(runs):
        return _without_model(runs, refusal)

    fits = [best if fit.family == best.family else fit for fit in fits]
    candidates = [Candidate(fit, score_runs(fitted, fit)) for fit in fits]
    chosen = candidates[fits.index(best)]
    chemical = [replace(f.run, rows=f.run.chemical_rows) if f.stall else f.run for f in fitted]
    energies = {name: curve for name, by in METHODS.items() if (curve := by(chemical)).median()}
    overall = energies["friedman"].median() if "friedman" in energies else None
    poor = checks.poor_fit(runs, chosen.scores)
    warnings = [
        poor,
        checks.several_steps(energies["friedman"]) if overall else None,
        *checks.odd_enthalpies(runs),
        *map(checks.unfinished, fitted),
        *map(checks.started_early, fitted),
    ]
    energy = settings.fixed_ea_kj_mol or (overall.value if overall else 0.0)
    cured = [
        run
        for run in chemical
        if run.final_conversion > checks.ENOUGH_CURE and not run.starts_cured
    ]
    return Kinetics(
        runs=runs,
        warnings=[warning for warning in warnings if warning],
        kissinger=_kissinger(runs),
        energies=energies,
        ea_kj_mol=overall,
        malek=malek(cured, energy) if cured and energy > 0 else None,
        modelling=Modelling(candidates, chosen, fitted, adequate=poor is None),
    )


def _refusal(runs: Sequence[CureRun], settings: Settings) -> str | None:
    too_few = checks.too_few(runs)
    if too_few and not (runs and settings.fixed_ea_kj_mol):
        return too_few
    # The conversion of a calorimeter's run that is cut short is known only once it is fitted.
    known = [run for run in runs if run.ends_on_baseline]
    is_final = all(run.heat_flow is None for run in runs)
    return (checks.never_cured(runs) if is_final else None) or _mixed(known)


def _mixed(runs: Sequence[CureRun]) -> str | None:
    return None if checks.too_few(runs) else checks.mixed_materials(runs, _kissinger(runs))


def _without_model(runs: Sequence[CureRun], reason: str) -> Kinetics:
    kept = [run for run in runs if run.ends_on_baseline]
    return Kinetics(
        runs=kept,
        excluded=[(run.name, checks.CUT_SHORT) for run in runs if run not in kept],
        warnings=[reason, *checks.odd_enthalpies(kept)],
    )


def _with_tails(runs: Sequence[CureRun]) -> list[CureRun]:
    """Too few ramps for a model still show their own shape, and so the heat that limits cut off."""

    def completed(run: CureRun) -> CureRun:
        if run.baseline_is_given or run.heat_flow is None or not run.is_ramp:
            return run
        (fitted,) = refine([run], _fit_all([run], Settings("kamal-sourour"))[0])
        return fitted.run if abs(fitted.run.full_heat / run.full_heat - 1) < _MOST_TAILS else run

    return [completed(run) if run.ends_on_baseline else run for run in runs]


def _fit_all(runs: Sequence[CureRun], settings: Settings) -> list[Fit]:
    misfit: Misfit
    if all(run.rate_is_given for run in runs) or any(run.starts_cured for run in runs):
        misfit = PointMisfit.of_tables(runs)
    else:
        misfit = CurveMisfit.of(runs, settings.heat_is_given)
    offered = families(settings.model, reference_temperature_k(runs), settings.fixed_ea_kj_mol)
    return fit_families(offered, runs, misfit)


def _kissinger(runs: Sequence[CureRun]) -> Kissinger | None:
    ramps = [run for run in runs if run.is_ramp]
    if checks.too_few(ramps):
        return None
    return kissinger(ramps, np.array([landmarks(run).peak_c + ZERO_C_K for run in ramps]))
