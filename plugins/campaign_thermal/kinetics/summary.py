"""A kinetic analysis as plain values: for `--json`, and as the saved model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics.analysis import Candidate, Kinetics, Modelling
from campaign_thermal.kinetics.isoconversional import ALPHA_LEVELS, Estimate
from campaign_thermal.kinetics.landmarks import landmarks
from campaign_thermal.kinetics.malek import Malek
from campaign_thermal.kinetics.model_file import KineticModel, ModelFreeModel, RateLawModel
from campaign_thermal.kinetics.model_free_fit import ModelFreeFit
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.kinetics.scores import left_out_rmse_conversion


def as_json(result: Kinetics) -> dict[str, Any]:
    """What `--json` prints. A result that the runs do not support is None or empty."""
    modelling = result.modelling
    peaks = result.kissinger.ea_kj_mol if result.kissinger else None
    model, prediction = None, None
    if modelling:
        prediction = "model-free" if result.predicts_model_free else "rate-law"
        saved = _rate_law_model(result, modelling).model_dump(exclude={"files", "made_with"})
        model = saved | _candidate(modelling.chosen)
    return {
        "runs": [_run(result, index) for index in range(len(result.runs))],
        "excluded": [{"file": name, "reason": reason} for name, reason in result.excluded],
        "enthalpy_j_g": result.enthalpy_j_g,
        "kissinger_kj_mol": peaks.value if peaks else None,
        "kissinger_interval_kj_mol": _interval(peaks),
        "ea_kj_mol": result.ea_kj_mol.value if result.ea_kj_mol else None,
        "ea_interval_kj_mol": _interval(result.ea_kj_mol),
        "isoconversional": {
            method: [
                {"alpha": alpha, "ea_kj_mol": value, "low": value - margin, "high": value + margin}
                for alpha, value, margin in zip(c.alpha, c.ea_kj_mol, c.margin_kj_mol, strict=True)
            ]
            for method, c in result.energies.items()
        },
        "malek": _malek(result.malek) if result.malek else None,
        "model": model,
        "models": [_candidate(each) for each in modelling.candidates] if modelling else [],
        "model_free": _model_free(result, result.model_free) if result.model_free else None,
        "prediction": prediction,
        "warnings": all_warnings(result),
    }


def as_model(result: Kinetics) -> KineticModel | None:
    """What `--save` keeps: whichever law predicts; None if the runs gave none."""
    if result.model_free and result.predicts_model_free:
        return _model_free_model(result, result.model_free)
    return _rate_law_model(result, result.modelling) if result.modelling else None


def _rate_law_model(result: Kinetics, modelling: Modelling) -> RateLawModel:
    fit = modelling.chosen.fit
    context = _common_fields(result, modelling.runs, modelling.adequate)
    return RateLawModel(name=fit.family.name, **asdict(fit.law), **context)


def _model_free_model(result: Kinetics, free: ModelFreeFit) -> ModelFreeModel:
    return ModelFreeModel(
        time_factor=round(free.time_factor, 3),
        end_order=round(free.law.end_order, 3),
        alpha=free.law.alpha.round(6).tolist(),
        ea_kj_mol=free.law.ea_kj_mol.round(5).tolist(),
        log_a_per_s=free.law.log_a_per_s.round(5).tolist(),
        **_common_fields(result, free.runs, free.adequate),
    )


def _common_fields(result: Kinetics, fitted: Sequence[FittedRun], adequate: bool) -> dict[str, Any]:
    seen = [run.curve.at(ALPHA_LEVELS, run.curve.temperature_k) - ZERO_C_K for run in result.runs]
    return {
        "enthalpy_j_g": result.enthalpy_j_g,
        "temperature_range_c": [round(float(end(seen)), 1) for end in (np.nanmin, np.nanmax)],
        "adequate": adequate,
        "stalls": tuple(each.stall for each in fitted if each.stall),
        "files": tuple(Path(run.name).name for run in result.runs),
    }


def _model_free(result: Kinetics, free: ModelFreeFit) -> dict[str, Any]:
    return _model_free_model(result, free).model_dump(exclude={"files", "made_with"}) | {
        "left_out_rmse_conversion": left_out_rmse_conversion(free.scores),
        "r2_conversion": [score.r2_conversion for score in free.scores],
        "r2_rate": [score.r2_rate for score in free.scores],
    }


def all_warnings(result: Kinetics) -> list[str]:
    """A sentence for each run that was left out, and then the other warnings."""
    return [*(f"{name} is left out. {why}" for name, why in result.excluded), *result.warnings]


def _run(result: Kinetics, index: int) -> dict[str, Any]:
    run, modelling = result.runs[index], result.modelling
    return {
        "file": run.name,
        "heating_rate_k_min": run.heating_rate_k_min,
        "hold_c": None if run.is_ramp else run.hold_c,
        **asdict(landmarks(run)),
        "enthalpy_j_g": run.enthalpy_j_g,
        "final_conversion": min(run.final_conversion, 1.0),
        "baseline_is_fitted": bool(modelling and modelling.runs[index].baseline_is_fitted),
        **(asdict(modelling.chosen.scores[index]) if modelling else {}),
    }


def _candidate(candidate: Candidate) -> dict[str, Any]:
    fit = candidate.fit
    shared = fit.law.e1_kj_mol == fit.law.e2_kj_mol
    return {
        "name": fit.family.name,
        "option": fit.family.key,
        "ea_kj_mol": fit.law.e1_kj_mol if shared else None,
        **asdict(fit.law),
        "intervals": {name: _interval(estimate) for name, estimate in fit.parameters.items()},
        "left_out_rate_error": candidate.left_out_rate_error,
        "left_out_rmse_conversion": candidate.left_out_rmse_conversion,
        "r2_conversion": [score.r2_conversion for score in candidate.scores],
        "r2_rate": [score.r2_rate for score in candidate.scores],
    }


def _malek(malek: Malek) -> dict[str, Any]:
    names = ("alpha_p", "alpha_m", "alpha_p_inf", "m", "n", "a_per_s")
    return {
        "points_to": malek.points_to,
        "m": malek.m,
        "n": malek.n,
        "a_per_s": malek.a_per_s,
        "runs": [
            {"file": each.run.name} | {name: getattr(each, name) for name in names}
            for each in malek.runs
        ],
    }


def _interval(estimate: Estimate | None) -> list[float] | None:
    return [estimate.low, estimate.high] if estimate else None
