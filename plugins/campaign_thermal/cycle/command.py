"""`campaign analyze cure-cycle`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.cycle.cautions import cautions
from campaign_thermal.cycle.outcome import (
    Outcome,
    outcome_of,
    pot_life,
    thick_outcome_of,
    ttt_diagram,
)
from campaign_thermal.cycle.part_options import (
    ConductivityOption,
    DensityOption,
    HeatCapacityOption,
    HeatTransferOption,
    ThicknessOption,
    needs_thickness,
    part_from_options,
)
from campaign_thermal.cycle.resin import GlassModel, Resin
from campaign_thermal.cycle.schedule import ROOM_C, Leg, parse_schedule
from campaign_thermal.cycle.shortest import Limits, shortest_schedule
from campaign_thermal.cycle.shortest_thick import shortest_thick_schedule
from campaign_thermal.cycle.views import CycleResults, as_json, document
from campaign_thermal.gel.model_file import GEL_ALPHA_BOUNDS, read_gel_alpha
from campaign_thermal.kinetics.delivery import deliver
from campaign_thermal.kinetics.model_file import KineticModel, read_model
from campaign_thermal.kinetics.options import (
    PoorFitOption,
    Tg0Option,
    TgInfOption,
    number_option,
    temperature_option,
)
from campaign_thermal.tg_cure.dibenedetto import LAMBDA_BOUNDS, DiBenedetto
from campaign_thermal.tg_cure.model_file import read_tg_curve

_HIGHEST_TARGET = 0.9999
_USUAL_RAMP_K_MIN = 5.0
_USUAL_POT_LIFE_ALPHA = 0.1
_ASK_FOR_HEAT = Message(Remedy("enthalpy", example="J_G"), ".")


def analyze_cure_cycle(
    model: Annotated[Path, Argument(help="A model saved by the kinetic analysis.")],
    schedule: Annotated[
        str | None, Option(metavar="STEPS", help='Such as "2 h at 120 °C, 2 h at 170 °C".')
    ] = None,
    tg_curve: Annotated[
        Path | None,
        Option(metavar="FILE", help="A curve saved by the analysis of Tg against cure."),
    ] = None,
    tg0: Tg0Option = None,
    tg_inf: TgInfOption = None,
    lambda_: Annotated[
        float | None,
        number_option("LAMBDA", *LAMBDA_BOUNDS, "DiBenedetto's λ, with the ends.", "--lambda"),
    ] = None,
    gel_point: Annotated[
        Path | None, Option(metavar="FILE", help="A gel point saved by the gel analysis.")
    ] = None,
    gel_alpha: Annotated[
        float | None, number_option("ALPHA", *GEL_ALPHA_BOUNDS, "Or the conversion at gel.")
    ] = None,
    pot_life_alpha: Annotated[
        float, number_option("ALPHA", 0.01, 0.9, "The conversion that ends the pot life.")
    ] = _USUAL_POT_LIFE_ALPHA,
    start: Annotated[
        float, temperature_option("Of the fresh resin: for the first ramp, and the pot life.")
    ] = ROOM_C,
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
    thickness: ThicknessOption = None,
    conductivity: ConductivityOption = None,
    heat_capacity: HeatCapacityOption = None,
    density: DensityOption = None,
    heat_transfer: HeatTransferOption = None,
    max_peak: Annotated[
        float | None,
        temperature_option("The hottest allowed inside a thick part, if not the same."),
    ] = None,
    allow_poor_fit: PoorFitOption = False,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Predict conversion and Tg along an oven schedule, or find the shortest schedule to a target.

    Give Tg against cure (--tg-curve, or --tg0, --tg-inf and --lambda) so that the cure slows as the
    resin turns to glass. Without --thickness, the part is taken to follow the oven.
    """
    kinetics = read_model(model, allow_poor_fit)
    glass = _glass(tg_curve, (tg0, tg_inf, lambda_))
    if gel_point and gel_alpha:
        hint = Message("Give ", Field("gel-point"), " or ", Field("gel-alpha"), ".")
        raise CampaignError("The gel point is given twice.", hint, field="gel-alpha")
    resin = Resin(
        kinetics.law,
        glass.fitted_to(kinetics.stalls) if glass else None,
        read_gel_alpha(gel_point) if gel_point else gel_alpha,
        enthalpy or kinetics.enthalpy_j_g,
    )
    part = part_from_options(thickness, conductivity, heat_capacity, density, heat_transfer)
    if part and resin.enthalpy_j_g is None:
        raise CampaignError("A thick part needs the heat of cure.", _ASK_FOR_HEAT, field="enthalpy")
    if max_peak is not None and part is None:
        raise needs_thickness("max-peak")

    def outcome(legs: Sequence[Leg]) -> Outcome:
        return thick_outcome_of(resin, part, legs, start) if part else outcome_of(resin, legs)

    asked = None if schedule is None else outcome(parse_schedule(schedule, start, ramp))
    shortest = None
    if (target := _target(resin, target_alpha, target_tg)) is not None:
        oven_c = _hottest_oven_c(start, max_temperature, max_peak)
        limits = Limits(
            start_c=start,
            max_c=oven_c,
            ramp_k_min=max_ramp,
            max_rate_per_s=_max_rate(resin, max_heat),
            holds=max_holds,
            max_peak_c=oven_c if max_peak is None else max_peak,
        )
        if part:
            shortest = outcome(shortest_thick_schedule(resin, part, target, limits))
        else:
            shortest = outcome(shortest_schedule(resin, target, limits))
    elif (max_temperature, max_heat, max_peak) != (None, None, None):
        hint = Message("Give ", Field("target-alpha"), " or ", Field("target-tg"), ".")
        raise CampaignError("Limits need a target.", hint, field="target-alpha")
    outcomes = [each for each in (asked, shortest) if each]
    if part and not outcomes:
        hint = Message("Give ", Field("schedule"), ", or a target.")
        raise CampaignError("A thick part needs a schedule.", hint, field="schedule")
    cycles = CycleResults(
        model=kinetics,
        resin=resin,
        asked=asked,
        shortest=shortest,
        diagram=ttt_diagram(resin, *_diagram_range_c(kinetics, resin, outcomes), pot_life_alpha),
        pot_life=pot_life(resin, start, pot_life_alpha),
        warnings=cautions(kinetics, resin, outcomes),
    )
    deliver(document(cycles), as_json(cycles) if json else None, html)


def _hottest_oven_c(start_c: float, max_c: float | None, max_peak_c: float | None) -> float:
    given = [limit_c for limit_c in (max_c, max_peak_c) if limit_c is not None]
    if not given or min(given) < start_c:
        option = "max-temperature"
        if max_peak_c is not None and max_peak_c < start_c:
            option = "max-peak"
        raise CampaignError(
            "The shortest schedule needs a limit on temperature.",
            Message("Give ", Field(option), f", at or above the starting {start_c:g} °C."),
            field=option,
        )
    return min(given)


def _glass(path: Path | None, stated: tuple[float | None, ...]) -> GlassModel | None:
    given = [value for value in stated if value is not None]
    ends = Message(Field("tg0"), ", ", Field("tg-inf"), " and ", Field("lambda"))
    remedy = Message("Give ", Field("tg-curve"), ", or all of ", ends, ".")
    if path and given:
        raise CampaignError("Tg against cure is given twice.", remedy)
    if 0 < len(given) < len(stated):
        raise CampaignError("Tg against cure is incomplete.", remedy)
    if path:
        curve = read_tg_curve(path)
        return GlassModel(np.array(curve.alpha), np.array(curve.tg_c))
    if not given:
        return None
    if given[0] >= given[1]:
        hint = Message(Field("tg-inf"), " has to be above ", Field("tg0"), ".")
        raise CampaignError("Tg must rise with cure.", hint, field="tg-inf")
    alpha = np.linspace(0, 1, 2001)
    return GlassModel(alpha, DiBenedetto(*given).tg_c(alpha))


def _target(resin: Resin, alpha: float | None, tg_c: float | None) -> float | None:
    """The conversion that meets every target given."""
    targets = [] if alpha is None else [alpha]
    if tg_c is not None:
        if resin.glass is None:
            cause = Message(Field("target-tg"), " needs Tg against cure.")
            hint = Message(Remedy("tg-curve", example="FILE"), ".")
            raise CampaignError(cause, hint, field="tg-curve")
        targets.append(float(resin.glass.alpha_at(tg_c)))
        if not 0 < targets[-1] <= _HIGHEST_TARGET:
            low, high = resin.glass.tg_c[[0, -1]]
            raise CampaignError(
                f"This resin's Tg starts at {low:.1f} °C and only approaches {high:.1f} °C.",
                "Give a target between the two.",
                field="target-tg",
            )
    if targets and max(targets) <= resin.law.alpha0:
        raise CampaignError("The model starts beyond this target.", "Raise the target.")
    return max(targets, default=None)


def _max_rate(resin: Resin, max_heat_w_g: float | None) -> float:
    if max_heat_w_g is None:
        return math.inf
    if resin.enthalpy_j_g is None:
        cause = Message(Field("max-heat"), " needs the heat of cure.")
        raise CampaignError(cause, _ASK_FOR_HEAT, field="enthalpy")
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
