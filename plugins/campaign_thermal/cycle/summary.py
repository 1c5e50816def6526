"""Cure cycles as plain values, for `--json`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from campaign_thermal.cycle.cautions import extrapolates, is_outside_fitted_range
from campaign_thermal.cycle.conduction import PartHistory
from campaign_thermal.cycle.prediction import PotLife, PredictedCure, TttDiagram
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import schedule_words
from campaign_thermal.kinetics.model_file import KineticModel


@dataclass(frozen=True, eq=False)
class CycleResults:
    """All that one call of `analyze cure-cycle` found.

    `asked` is the user's schedule and `shortest` the one to their target; each is None if not
    requested.
    """

    model: KineticModel
    resin: Resin
    asked: PredictedCure | None
    shortest: PredictedCure | None
    diagram: TttDiagram
    pot_life: PotLife
    warnings: Sequence[str]


def as_json(cycles: CycleResults) -> dict[str, Any]:
    """What `--json` prints. Its top level describes the user's schedule, or else the shortest."""
    glass, diagram = cycles.resin.glass, cycles.diagram
    main = cycles.asked or cycles.shortest
    diffusion = None
    if glass:
        diffusion = {"lead_k": glass.lead_k, "width_k": glass.width_k, "fitted": glass.is_fitted}
    return {
        **(_prediction_json(cycles, main) if main else {}),
        "gel_alpha": cycles.resin.gel_alpha,
        "gel_tg_c": cycles.resin.gel_tg_c,
        "upper_bound": glass is None,
        "diffusion": diffusion,
        "shortest": _prediction_json(cycles, cycles.shortest) if cycles.shortest else None,
        "temperature_range_c": cycles.model.temperature_range_c,
        "pot_life": asdict(cycles.pot_life)
        | {
            "extrapolates": bool(
                is_outside_fitted_range(cycles.model, cycles.pot_life.temperature_c)
            )
        },
        "ttt": {
            "temperature_c": diagram.temperature_c,
            "conversion_s": diagram.conversion_s,
            "gel_s": diagram.gel_s,
            "vitrification_s": diagram.vitrification_s,
            "pot_life_s": diagram.pot_life_s,
        },
        "warnings": list(cycles.warnings),
    }


def _prediction_json(cycles: CycleResults, prediction: PredictedCure) -> dict[str, Any]:
    resin, history, peak = cycles.resin, prediction.history, float(prediction.rate_per_s.max())
    tg_c = [None] * len(history.time_s) if prediction.tg_c is None else prediction.tg_c.tolist()
    columns = zip(history.time_s, history.temperature_c, history.conversion, tg_c, strict=True)
    return {
        "schedule": schedule_words(prediction.legs),
        "steps": list(prediction.legs),
        "duration_s": history.time_s[-1],
        "final_alpha": history.conversion[-1],
        "final_tg_c": tg_c[-1],
        "gel_s": prediction.gel_s,
        "vitrification_s": prediction.vitrification_s,
        "peak_rate_per_s": peak,
        "peak_heat_w_g": peak * resin.enthalpy_j_g if resin.enthalpy_j_g else None,
        "extrapolates": extrapolates(cycles.model, prediction),
        "part": _part_json(resin, prediction.part) if prediction.part else None,
        "later_peak_c": prediction.later_peak_c,
        "curve": [
            dict(zip(("time_s", "temperature_c", "alpha", "tg_c"), row, strict=True))
            for row in columns
        ],
    }


def _part_json(resin: Resin, part: PartHistory) -> dict[str, Any]:
    peaks_c, final = part.temperature_c.max(axis=0), part.conversion[-1]
    centre_peak_c, centre_peak_s = part.peak_of(part.centre)
    return {
        "centre_peak_c": centre_peak_c,
        "centre_peak_s": centre_peak_s,
        "peak_c": peaks_c.max(),
        "peak_depth_mm": part.depth_mm[peaks_c.argmax()],
        "profile": {
            "depth_mm": part.depth_mm,
            "peak_c": peaks_c,
            "final_alpha": final,
            "final_tg_c": resin.glass.tg_at(final) if resin.glass else None,
        },
        "centre": {
            "time_s": part.time_s,
            "temperature_c": part.temperature_c[:, part.centre],
            "alpha": part.conversion[:, part.centre],
        },
    }
