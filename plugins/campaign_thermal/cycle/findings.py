"""The analysis `cure-cycle`: from a cure model to oven schedules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.analyses import Findings, Step
from campaign_thermal.bounds import HIGHEST_TARGET_ALPHA
from campaign_thermal.cycle.cautions import cautions
from campaign_thermal.cycle.document import answers, document
from campaign_thermal.cycle.inputs import CycleInputs
from campaign_thermal.cycle.part_inputs import needs_thickness, part_of
from campaign_thermal.cycle.prediction import (
    PredictedCure,
    pot_life,
    predict_cure,
    predict_thick_cure,
    ttt_diagram,
)
from campaign_thermal.cycle.resin import GlassModel, Resin
from campaign_thermal.cycle.schedule import Leg, parse_schedule, schedule_words
from campaign_thermal.cycle.shortest import OvenLimits, shortest_schedule
from campaign_thermal.cycle.shortest_thick import shortest_thick_schedule
from campaign_thermal.cycle.summary import CycleResults, as_json
from campaign_thermal.gel.model_file import read_gel_alpha
from campaign_thermal.kinetics.model_file import KineticModel, read_model
from campaign_thermal.tg_cure.dibenedetto import DiBenedetto
from campaign_thermal.tg_cure.model_file import read_tg_curve

_ASK_FOR_HEAT = Message(Remedy("enthalpy", example="J_G"), ".")


def analyze_cure_cycle(inputs: CycleInputs) -> Findings:
    """What a schedule does to a resin, the shortest one to a target, and the TTT diagram.

    Raises CampaignError if a saved file is damaged, the inputs contradict each other, or no
    schedule reaches the target.
    """
    cycles = _cycles(inputs)
    return Findings(
        document(cycles),
        as_json(cycles),
        answers(cycles),
        cycles.warnings,
        next_steps=list(_next_steps(cycles)),
    )


def _next_steps(cycles: CycleResults) -> Iterator[Step]:
    main = cycles.asked or cycles.shortest
    if main and not main.part:
        schedule = {"schedule": schedule_words(main.legs)}
        yield Step("thick-part", "This is for a thin layer. Try it on a casting.", schedule)
    elif not cycles.shortest and main:
        yield Step("thick-schedule", "Keep the inside of this part below a limit.")
    if cycles.resin.glass is None:
        yield Step("tg-cure", "Allow for the resin turning to glass, and see the Tg it reaches.")
    if cycles.resin.gel_alpha is None:
        yield Step("gel", "See when in the schedule the resin gels.")


def _cycles(inputs: CycleInputs) -> CycleResults:
    kinetics = read_model(inputs.model, inputs.allow_poor_fit)
    glass = _glass(inputs.tg_curve, (inputs.tg0, inputs.tg_inf, inputs.lambda_))
    if inputs.gel_point and inputs.gel_alpha:
        hint = Message("Give ", Field("gel-point"), " or ", Field("gel-alpha"), ".")
        raise CampaignError("The gel point is given twice.", hint, field="gel-alpha")
    resin = Resin(
        kinetics.law,
        glass.fitted_to(kinetics.stalls) if glass else None,
        read_gel_alpha(inputs.gel_point) if inputs.gel_point else inputs.gel_alpha,
        inputs.enthalpy or kinetics.enthalpy_j_g,
    )
    part = part_of(inputs)
    if part and resin.enthalpy_j_g is None:
        raise CampaignError("A thick part needs the heat of cure.", _ASK_FOR_HEAT, field="enthalpy")
    if inputs.max_peak is not None and part is None:
        raise needs_thickness("max-peak")

    def prediction(legs: Sequence[Leg]) -> PredictedCure:
        return (
            predict_thick_cure(resin, part, legs, inputs.start)
            if part
            else predict_cure(resin, legs)
        )

    asked = (
        None
        if inputs.schedule is None
        else prediction(parse_schedule(inputs.schedule, inputs.start, inputs.ramp))
    )
    shortest = None
    if (target := _target(resin, inputs.target_alpha, inputs.target_tg)) is not None:
        oven_c = _hottest_oven_c(inputs.start, inputs.max_temperature, inputs.max_peak)
        limits = OvenLimits(
            start_c=inputs.start,
            max_c=oven_c,
            ramp_k_min=inputs.max_ramp,
            max_rate_per_s=_max_rate(resin, inputs.max_heat),
            holds=inputs.max_holds,
            max_peak_c=oven_c if inputs.max_peak is None else inputs.max_peak,
        )
        if part:
            shortest = prediction(shortest_thick_schedule(resin, part, target, limits))
        else:
            shortest = prediction(shortest_schedule(resin, target, limits))
    elif (inputs.max_temperature, inputs.max_heat, inputs.max_peak) != (None, None, None):
        hint = Message("Give ", Field("target-alpha"), " or ", Field("target-tg"), ".")
        raise CampaignError("Limits need a target.", hint, field="target-alpha")
    predictions = [each for each in (asked, shortest) if each]
    if part and not predictions:
        hint = Message("Give ", Field("schedule"), ", or a target.")
        raise CampaignError("A thick part needs a schedule.", hint, field="schedule")
    return CycleResults(
        model=kinetics,
        resin=resin,
        asked=asked,
        shortest=shortest,
        diagram=ttt_diagram(
            resin, *_diagram_range_c(kinetics, resin, predictions), inputs.pot_life_alpha
        ),
        pot_life=pot_life(resin, inputs.start, inputs.pot_life_alpha),
        warnings=cautions(kinetics, resin, predictions),
    )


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
        if not 0 < targets[-1] <= HIGHEST_TARGET_ALPHA:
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
    kinetics: KineticModel, resin: Resin, predictions: Sequence[PredictedCure]
) -> tuple[float, float]:
    """From room temperature to past the runs, the schedules and Tg∞."""
    marks = [20.0, *(kinetics.temperature_range_c or (150.0,))]
    marks += [leg.end_c for prediction in predictions for leg in prediction.legs]
    if resin.glass:
        marks += [max(resin.glass.tg_c[0], -20.0), resin.glass.tg_c[-1] + 10]
    return min(marks), max(marks)
