"""How far a cure schedule lets Tg rise: the reaction stops soon after the glass forms."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from campaign.domain.units import convert, convert_difference
from campaign.laws.law import Coefficients, Law
from campaign.spaces.space import UNKNOWN, Space

USUAL_HOLD_H = 4.0
ROUNDING_K = 8.0  # how gradually the one limit gives way to the other
SKIPPED_C = -200.0  # stands for a step of no length


def _setting(space: Space, given: float | str, unit: str, rows: np.ndarray) -> np.ndarray:
    if not isinstance(given, str):
        return np.full(len(rows), given)
    variable, values = space.spec.variables[given], rows[:, space.column[given]]
    values = np.where(values == UNKNOWN, sum(variable.span) / 2, values)
    return convert(0, variable.unit, unit) + convert_difference(1, variable.unit, unit) * values


def under_cure(full: Law, space: Space) -> Law:
    """The law for the fully cured Tg in °C, held back to a little above the hottest step."""
    if not (steps := space.spec.cure):
        return full
    prior, count = Coefficients(full.coefficients), len(full.coefficients)
    lead = prior.own("lead of Tg over the cure", 20.0, 8.0)
    gain = prior.own("gain in Tg from a longer cure", 4.0, 2.5)  # K for each factor of e
    follows = prior.own("rise of Tg with the cure's temperature", 1.0, 0.15)
    # The lead is known best in the middle of the temperatures that it was taken from.
    middle_c = 100.0

    def inputs(rows: np.ndarray) -> np.ndarray:
        degrees = np.column_stack([_setting(space, step.c, "°C", rows) for step in steps])
        hours = np.column_stack([_setting(space, step.h, "h", rows) for step in steps])
        holds = np.log(hours.clip(0.01)) - math.log(USUAL_HOLD_H)
        return np.hstack([full.inputs(rows), np.where(hours > 0, degrees, SKIPPED_C), holds])

    def value(x: Tensor, theta: Tensor) -> Tensor:
        own, degrees, holds = x.split([full.width, len(steps), len(steps)], -1)
        reached = theta[..., follows, None] * (degrees - middle_c) + theta[..., gain, None] * holds
        cap = middle_c + theta[..., lead] + reached.amax(-1)
        limits = torch.stack([full.value(own, theta[..., :count]), cap])
        return -ROUNDING_K * torch.logsumexp(-limits / ROUNDING_K, 0)

    return replace(
        full,
        name=f"{full.name}, held back by the cure",
        coefficients=prior,
        width=full.width + 2 * len(steps),
        inputs=inputs,
        value=value,
    )
