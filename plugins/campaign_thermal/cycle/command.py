"""`campaign analyze cure-cycle`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from campaign.plugin import CampaignError
from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.cycle.outcome import Outcome, outcome_of, ttt_diagram
from campaign_thermal.cycle.resin import Glass, Resin
from campaign_thermal.cycle.schedule import ROOM_C, parse_schedule
from campaign_thermal.cycle.shortest import Limits, shortest_schedule
from campaign_thermal.cycle.views import Cycles, as_json, document
from campaign_thermal.kinetics.delivery import (
    PoorFitOption,
    Tg0Option,
    TgInfOption,
    deliver,
    number_option,
    temperature_option,
)
from campaign_thermal.kinetics.model_file import KineticModel, read_model
from campaign_thermal.tg_cure.dibenedetto import LAMBDA_BOUNDS, DiBenedetto
from campaign_thermal.tg_cure.model_file import read_tg_curve

_HIGHEST_TARGET = 0.9999
_USUAL_RAMP_K_MIN = 5.0
_FAR_OUTSIDE_K = 30.0


def analyze_cure_cycle(
    model: Annotated[Path, Argument(help="A model saved by `analyze kinetics --save`.")],
    schedule: Annotated[
        str | None, Option(metavar="STEPS", help='Such as "2 h at 120 °C, 2 h at 170 °C".')
    ] = None,
    tg_curve: Annotated[
        Path | None, Option(metavar="FILE", help="A curve saved by `analyze tg-cure --save`.")
    ] = None,
    tg0: Tg0Option = None,
    tg_inf: TgInfOption = None,
    lambda_: Annotated[
        float | None,
        number_option("LAMBDA", *LAMBDA_BOUNDS, "DiBenedetto's λ, with the ends.", "--lambda"),
    ] = None,
    gel_alpha: Annotated[
        float | None, number_option("ALPHA", 0.001, 0.999, "Conversion at gel.")
    ] = None,
    start: Annotated[float, temperature_option("Where the first ramp starts.")] = ROOM_C,
    ramp: Annotated[
        float | None, number_option("K_MIN", 0.001, 1000, "Between your holds (default: at once).")
    ] = None,
    target_alpha: Annotated[
        float | None,
        number_option(
            "ALPHA", 0.01, _HIGHEST_TARGET, "Find the shortest schedule to this conversion."
        ),
    ] = None,
    target_tg: Annotated[float | None, temperature_option("Or to this Tg.")] = None,
    max_temperature: Annotated[float | None, temperature_option("The hottest allowed.")] = None,
    max_ramp: Annotated[
        float, number_option("K_MIN", 0.001, 1000, "The fastest ramp allowed.")
    ] = _USUAL_RAMP_K_MIN,
    max_heat: Annotated[
        float | None, number_option("W_G", 1e-6, 1e4, "The most heat release allowed.")
    ] = None,
    max_holds: Annotated[int, Option(min=1, max=6, help="The most hold temperatures.")] = 3,
    enthalpy: Annotated[
        float | None, number_option("J_G", 0.1, 5000, "The heat of cure, in place of the model's.")
    ] = None,
    allow_poor_fit: PoorFitOption = False,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Predict conversion and Tg along an oven schedule, or find the shortest schedule to a target.

    Give Tg against cure (--tg-curve, or --tg0, --tg-inf and --lambda) so that the cure slows as the
    resin turns to glass. The part is taken to be thin enough to follow the oven.
    """
    kinetics = read_model(model, allow_poor_fit)
    glass = _glass(tg_curve, (tg0, tg_inf, lambda_))
    resin = Resin(
        kinetics.law,
        glass and glass.fitted_to(kinetics.stalls),
        gel_alpha,
        enthalpy or kinetics.enthalpy_j_g,
    )
    asked = None if schedule is None else outcome_of(resin, parse_schedule(schedule, start, ramp))
    shortest = None
    if (target := _target(resin, target_alpha, target_tg)) is not None:
        if max_temperature is None or max_temperature < start:
            raise CampaignError(
                "The shortest schedule needs a limit on temperature.",
                f"Give --max-temperature, at or above the starting {start:g} °C.",
            )
        limits = Limits(start, max_temperature, max_ramp, _max_rate(resin, max_heat), max_holds)
        shortest = outcome_of(resin, shortest_schedule(resin, target, limits))
    elif max_temperature is not None or max_heat is not None:
        raise CampaignError("Limits need a target.", "Give --target-alpha or --target-tg.")
    outcomes = [outcome for outcome in (asked, shortest) if outcome]
    diagram = ttt_diagram(resin, *_diagram_range_c(kinetics, resin, outcomes))
    cycles = Cycles(resin, asked, shortest, diagram, _cautions(kinetics, resin, outcomes))
    deliver(document(cycles), as_json(cycles) if json else None, html)


def _glass(path: Path | None, stated: tuple[float | None, ...]) -> Glass | None:
    given = [value for value in stated if value is not None]
    if len(given) not in ((0,) if path else (0, 3)):
        cause = "Tg against cure is given twice." if path else "Tg against cure is incomplete."
        raise CampaignError(cause, "Give --tg-curve, or all of --tg0, --tg-inf and --lambda.")
    if path:
        curve = read_tg_curve(path)
        return Glass(np.array(curve.alpha), np.array(curve.tg_c))
    if not given:
        return None
    if given[0] >= given[1]:
        raise CampaignError("Tg must rise with cure.", "--tg-inf has to be above --tg0.")
    alpha = np.linspace(0, 1, 2001)
    return Glass(alpha, DiBenedetto(*given).tg_c(alpha))


def _target(resin: Resin, alpha: float | None, tg_c: float | None) -> float | None:
    """The conversion that meets every target given."""
    targets = [] if alpha is None else [alpha]
    if tg_c is not None:
        if resin.glass is None:
            raise CampaignError("--target-tg needs Tg against cure.", "Give --tg-curve.")
        targets.append(float(resin.glass.alpha_at(tg_c)))
        if not 0 < targets[-1] <= _HIGHEST_TARGET:
            low, high = resin.glass.tg_c[[0, -1]]
            raise CampaignError(
                f"This resin's Tg starts at {low:.1f} °C and only approaches {high:.1f} °C.",
                "Give a --target-tg between the two.",
            )
    if targets and max(targets) <= resin.law.alpha0:
        raise CampaignError("The model starts beyond this target.", "Raise the target.")
    return max(targets, default=None)


def _max_rate(resin: Resin, max_heat_w_g: float | None) -> float:
    if max_heat_w_g is None:
        return math.inf
    if resin.enthalpy_j_g is None:
        raise CampaignError("--max-heat needs the heat of cure.", "Give --enthalpy, in J/g.")
    return max_heat_w_g / resin.enthalpy_j_g


def _diagram_range_c(
    kinetics: KineticModel, resin: Resin, outcomes: Sequence[Outcome]
) -> tuple[float, float]:
    """From room temperature to past the runs, the schedules and Tg∞."""
    marks = [20.0, *(kinetics.temperature_range_c or (150.0,))]
    marks += [leg.end_c for outcome in outcomes for leg in outcome.legs]
    if resin.glass:
        marks += [max(resin.glass.tg_c[0], -20.0), resin.glass.tg_c[-1] + 10]
    return min(marks), max(marks)


def _cautions(kinetics: KineticModel, resin: Resin, outcomes: Sequence[Outcome]) -> list[str]:
    cautions = kinetics.warnings
    if resin.glass is None:
        cautions.append(
            "Every conversion here is an upper bound, and every time a lower one: cure nearly "
            "stops once Tg passes the oven's temperature. Give --tg-curve to allow for that."
        )
    elif not resin.glass.is_fitted and any(o.vitrification_s is not None for o in outcomes):
        cautions.append(
            "How fast the glass goes on curing is a typical value, not this resin's. To fit it, "
            "add an isotherm that vitrifies to the kinetic analysis."
        )
    if kinetics.temperature_range_c:
        low, high = kinetics.temperature_range_c
        for history in (outcome.history for outcome in outcomes):
            beyond_k = np.maximum(low - history.temperature_c, history.temperature_c - high)
            if np.diff(history.conversion)[beyond_k[1:] > _FAR_OUTSIDE_K].sum() > 0.1:
                cautions.append(
                    f"The model was fitted to cure from {low:.0f} to {high:.0f} °C, and much of "
                    "this cure happens far outside that. Check it with one isotherm."
                )
    return list(dict.fromkeys(cautions))
